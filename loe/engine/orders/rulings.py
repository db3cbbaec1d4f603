"""An order's questions for the moderator, and what her answers do to it."""

from collections.abc import Iterator
from itertools import combinations

from msgspec.structs import replace

from loe.engine.model.codec import fingerprint
from loe.engine.model.questions import Answer, Question
from loe.engine.model.records import Status
from loe.engine.orders.context import Halt, OrderContext
from loe.engine.orders.payment import stated_price
from loe.rules.amounts import show_amounts
from loe.rules.problems import Problem
from loe.rules.quote import Account, Quote


def ask(context: OrderContext, topic: str, facts: str) -> Question:
    """Put a question to the moderator, which holds the order up unless it is refused anyway.

    Whatever rests on the player's word alone comes here. An order asks once on each topic.
    """
    question = _question(context, _question_id(context, topic), topic, facts)
    if not has_asked(context, topic):
        context.questions.append(question)
    return question


def has_asked(context: OrderContext, topic: str) -> bool:
    """Return whether the order has put a question on that topic."""
    return any(question.topic == topic for question in context.questions)


def _question_id(context: OrderContext, topic: str) -> str:
    return fingerprint(context.power.id, context.key, topic)


def _question(context: OrderContext, id: str, topic: str, facts: str) -> Question:
    return context.situation.question(id, topic, context.power.name, f"{context.summary}: {facts}")


def ruled_price(context: OrderContext, quote: Quote, account: Account) -> Quote:
    """Return the moderator's price for the whole row if she has set one, and else the quote."""
    for question in context.questions:
        if question.ruling and question.answer is Answer.PRICE:
            ruled = stated_price(context, account, question.ruling.price, working="priced by the moderator")
            return replace(ruled, problems=quote.problems)
    return quote


def apply_waiver(context: OrderContext) -> None:
    """Lift the faults that the moderator has waived, and offer her the rest. A lack of funds is never waived."""
    faults = [problem for problem in context.problems if problem.code != "cannot-afford"]
    for refusal, lifted in list(_waivers(context, faults)):
        context.questions.append(refusal)
        context.problems = [problem for problem in context.problems if problem not in lifted]
        assert refusal.ruling
        causes = "; ".join(problem.cause for problem in lifted)
        context.warn("waived", f"the moderator waived this refusal ({refusal.ruling.reason}): {causes}")

    if left := [problem for problem in faults if problem in context.problems]:
        refusal = _refusal(context, left)
        context.questions.append(refusal)
        if refusal.ruling and refusal.answer is Answer.DENY:
            context.warn("not-waived", f"the moderator let the refusal stand ({refusal.ruling.reason})")


def _waivers(context: OrderContext, faults: list[Problem]) -> Iterator[tuple[Question, list[Problem]]]:
    """Each waiver that has been given for some of these faults, with those faults."""
    if not faults or not context.situation.rulings:
        return
    left = {fault.code for fault in faults}
    for size in range(len(left), 0, -1):
        for codes in combinations(sorted({fault.code for fault in faults}), size):
            listed = [fault for fault in faults if fault.code in codes]
            refusal = _refusal(context, listed)
            if refusal.answer is Answer.WAIVE and left.intersection(codes):
                left -= set(codes)
                yield refusal, listed


def _refusal(context: OrderContext, faults: list[Problem]) -> Question:
    id = fingerprint(_question_id(context, "refusal"), sorted({fault.code for fault in faults}))
    return _question(context, id, "refusal", facts="; ".join(fault.message for fault in faults))


def hear_rulings(context: OrderContext, quote: Quote, *, envoy: str = "") -> None:
    """Halt the order unless each of its questions has been answered in its favour."""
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
