"""An order's questions for the moderator, and what her answers do to it."""

from msgspec.structs import replace

from loe.engine.model.codec import fingerprint
from loe.engine.model.questions import Answer, Question
from loe.engine.model.records import Status
from loe.engine.orders.context import Halt, OrderContext
from loe.engine.orders.payment import stated_price
from loe.rules.amounts import show_amounts
from loe.rules.quote import Account, Quote


def ask(context: OrderContext, topic: str, facts: str) -> Question:
    """Puts a question to the moderator, which holds the order up unless it is refused anyway."""
    id = fingerprint(context.power.id, context.key, topic)
    question = context.situation.question(id, topic, context.power.name, f"{context.summary}: {facts}")
    context.questions.append(question)
    return question


def ruled_price(context: OrderContext, quote: Quote, account: Account) -> Quote:
    """The moderator's price for the whole row, if one was set, in place of the quote's."""
    for question in context.questions:
        if question.ruling and question.answer is Answer.PRICE:
            ruled = stated_price(context, account, question.ruling.price, working="priced by the moderator")
            return replace(ruled, problems=quote.problems)
    return quote


def apply_waiver(context: OrderContext) -> None:
    """Any fault but a lack of funds can be waived."""
    waivable = [problem for problem in context.problems if problem.code != "cannot-afford"]
    if not waivable:
        return
    refusal = ask(context, "refusal", "; ".join(problem.message for problem in waivable))
    if refusal.ruling and refusal.answer is Answer.WAIVE:
        context.problems = [problem for problem in context.problems if problem not in waivable]
        causes = "; ".join(problem.message.partition(";")[0] for problem in waivable)
        context.warn("waived", f"the moderator let it through although {causes} ({refusal.ruling.reason})")


def hear_rulings(context: OrderContext, quote: Quote, *, envoy: str = "") -> None:
    """Halts the order unless each of its questions has been answered in its favour."""
    asked = [question for question in context.questions if question.topic != "refusal"]
    for question in asked:
        if question.ruling and question.answer in (Answer.DENY, Answer.MAGE_LOST):
            lost = f", and {envoy} was lost" if question.answer is Answer.MAGE_LOST else ""
            reason = question.ruling.reason
            context.stop("denied", f"the moderator ruled against the {question.topic}{lost}: {reason}")
    for question in sorted(asked, key=lambda question: not question.is_open):
        if question.answer in (None, Answer.DEFER):
            _wait(context, question, quote)
    for question in asked:
        if question.ruling:
            context.outcome += f"The moderator allowed the {question.topic} ({question.ruling.reason}). "


def _wait(context: OrderContext, question: Question, quote: Quote) -> None:
    context.status = Status.RULING
    if question.ruling and question.answer:
        context.outcome = f"Carried to next month, unpaid. ({question.ruling.reason})"
    else:
        context.outcome = f"Waits, unpaid, for the moderator's ruling on the {question.topic}."
    if quote.cost:
        context.outcome += f" If approved it costs {show_amounts(quote.cost)}."
    raise Halt
