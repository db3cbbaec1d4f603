"""The one gate that every order passes: its faults, its questions for the moderator, and its price.

A handler looks things up and notes every fault, calls `accept`, and only then changes the power. That is why a refused
order changes nothing.
"""

from collections.abc import Sequence
from functools import partial
from itertools import combinations

from msgspec.structs import replace

from loe.engine.model.codec import fingerprint
from loe.engine.model.holdings import Unit
from loe.engine.model.records import EntryKind, Status
from loe.engine.model.situation import Answer, Question
from loe.engine.orders.context import Halt, OrderContext
from loe.rules import limits
from loe.rules.amounts import Amounts, show_amounts, total
from loe.rules.catalogue import Priced
from loe.rules.numbers import format_number
from loe.rules.quote import Account, Posting, Quote
from loe.rules.text import name_key, unknown

FREE = Quote()


def accept(context: OrderContext, quote: Quote = FREE, *, envoy: str = "", makes: Unit | None = None) -> None:
    """Pay the price; or halt, with nothing changed, if there is a fault, a question or too little to pay with.

    The `envoy` is the mage whom a ruling of "mage lost" would mean. `makes` is the design that it builds or summons.
    """
    if makes and makes.is_foreign:
        ask(context, "design", f"the design of {makes.name} is another power's, and has never been made by this one")
    context.check(quote.problems)
    _apply_waivers(context)
    for resource, price in quote.cost.items():
        if (lacking := price - context.power.balance(resource)) > 0:
            cannot_afford(context, resource, need=f"it costs {show_amounts({resource: price})}")
            context.power.trace.shortfalls.setdefault(context.id, {})[resource] = lacking
    if context.problems:
        context.questions = [
            question for question in context.questions if question.topic == "refusal" or question.answer is Answer.PRICE
        ]
        raise Halt
    _hear_rulings(context, quote, envoy)

    context.status = Status.DONE
    context.paid = quote
    pay = partial(context.power.pay, context.turn, memo=context.summary, cause=context.cause, order=context.id)
    pay(quote.charges, kind=EntryKind.PAYMENT, working="; ".join(quote.working), inputs=quote.inputs)
    if makes and makes.is_foreign:
        context.power.put(replace(makes, is_foreign=False))


def check_room_for_castings(context: OrderContext, count: int) -> None:
    """Stop the order if that many more castings would pass the limit."""
    power = context.power
    if max(len(power.castings), len(power.log.releases)) + count > limits.CASTINGS:
        message = f"a power holds, or releases in a month, at most {limits.CASTINGS:,} castings; order fewer"
        context.stop("over-limit", message, "Quantity")


def cannot_afford(
    context: OrderContext, resource: str, *, need: str, way_out: str = "spend less above it, or order it later"
) -> None:
    """Note that the power has too little of the resource, with its balance and a way out."""
    held = context.power.balance(resource)
    arrears = " (in arrears)" if held < 0 else ""
    message = f"{need} and the balance at this row is {format_number(held)}{arrears}; {way_out}"
    context.fault("cannot-afford", message, "Amount" if context.order.amount else "Action")


def own_price(context: OrderContext, quote: Quote, kind: Priced) -> Quote:
    """Return the rules' price with the power's cost factors applied."""
    if not (factors := context.benefits.factors_on(kind)) or not quote.cost:
        return quote
    context.rely_on(asset for _, asset in factors)
    return context.benefits.with_factors(quote, kind)


def stated_price(context: OrderContext, account: Account, amounts: Amounts, *, working: str = "") -> Quote:
    """Return a quote for a price that somebody typed, or stop the order if the budget has no row for a resource."""
    rows = context.power.resources
    for name in amounts:
        if name_key(name) not in rows:
            context.stop("unreadable", unknown("resource", name, (row.name for row in rows.values())), "Amount")
    cost = total((rows[name_key(name)].name, amount) for name, amount in amounts.items())
    charges = tuple(Posting(account, name, amount) for name, amount in cost.items())
    return Quote(charges, working=(f"{working}: {show_amounts(amounts)}",) if working else ())


def ruled_price(context: OrderContext, quote: Quote, account: Account) -> Quote:
    """Return the moderator's price for the whole row if she has set one, and else the quote."""
    for question in context.questions:
        if question.ruling and question.answer is Answer.PRICE:
            ruled = stated_price(context, account, question.ruling.price, working="priced by the moderator")
            return replace(ruled, problems=quote.problems)
    return quote


def ask(context: OrderContext, topic: str, facts: str) -> Question:
    """Put a question to the moderator, which holds the order up unless it is refused anyway.

    Whatever rests on the player's word alone comes here. An order asks once on each topic.
    """
    question = _question(context, topic, facts)
    if all(asked.topic != topic for asked in context.questions):
        context.questions.append(question)
    return question


def _question(context: OrderContext, topic: str, facts: str, codes: Sequence[str] = ()) -> Question:
    key = fingerprint(context.power.id, context.key, topic)
    facts = f"{context.summary}: {facts}"
    return context.situation.question(fingerprint(key, codes) if codes else key, topic, context.power.name, facts)


def _apply_waivers(context: OrderContext) -> None:
    """Lift the faults that the moderator has waived, and offer her the rest. A lack of funds is never waived."""
    faults = [problem for problem in context.problems if problem.code != "cannot-afford"]
    codes = sorted({fault.code for fault in faults})

    def refusal_for(some: Sequence[str]) -> Question:
        return _question(context, "refusal", "; ".join(fault.message for fault in faults if fault.code in some), some)

    waived: set[str] = set()
    for size in range(len(codes), 0, -1) if context.situation.rulings else ():
        for some in combinations(codes, size):
            refusal = refusal_for(some)
            if refusal.ruling and refusal.answer is Answer.WAIVE and not waived.issuperset(some):
                waived.update(some)
                context.questions.append(refusal)
                causes = "; ".join(fault.cause for fault in faults if fault.code in some)
                context.warn("waived", f"the moderator waived this refusal ({refusal.ruling.reason}): {causes}")

    context.problems = [problem for problem in context.problems if problem.code not in waived]
    if left := [code for code in codes if code not in waived]:
        refusal = refusal_for(left)
        context.questions.append(refusal)
        if refusal.ruling and refusal.answer is Answer.DENY:
            context.warn("not-waived", f"the moderator let the refusal stand ({refusal.ruling.reason})")


def _hear_rulings(context: OrderContext, quote: Quote, envoy: str) -> None:
    """Halt the order unless each of its questions has been answered in its favour."""
    asked = [question for question in context.questions if question.topic != "refusal"]
    answered = [(question.topic, question.ruling) for question in asked if question.ruling and question.answer]
    for topic, ruling in answered:
        if ruling.answer in (Answer.DENY, Answer.MAGE_LOST):
            lost = f", and {envoy} was lost" if ruling.answer is Answer.MAGE_LOST else ""
            context.stop("denied", f"the moderator ruled against the {topic}{lost}: {ruling.reason}")
    waits = [f"Waits, unpaid, for the moderator's ruling on the {each.topic}." for each in asked if each.is_open]
    waits += [f"Carried to next month, unpaid. ({each.reason})" for _, each in answered if each.answer is Answer.DEFER]
    if waits:
        context.status = Status.RULING
        context.outcome = f"{waits[0]} If approved it costs {show_amounts(quote.cost)}." if quote.cost else waits[0]
        raise Halt
    for topic, ruling in answered:
        context.outcome += f"The moderator allowed the {topic} ({ruling.reason}). "
