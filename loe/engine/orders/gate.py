"""The one gate that every order passes, and the limits on how much a power may hold.

A handler looks things up and notes every fault, calls `accept`, and only then changes the power. That is why a refused
order changes nothing.
"""

import math
from fractions import Fraction

from msgspec.structs import replace

from loe.engine.model.batches import check_fineness
from loe.engine.model.holdings import Unit
from loe.engine.model.questions import Answer
from loe.engine.model.records import Status
from loe.engine.orders.context import Halt, OrderContext
from loe.engine.orders.payment import check_funds, pay
from loe.engine.orders.rulings import apply_waiver, ask, hear_rulings
from loe.rules import limits
from loe.rules.problems import Unreadable
from loe.rules.quote import Quote

FREE = Quote()


def accept(context: OrderContext, quote: Quote = FREE, *, envoy: str = "", makes: Unit | None = None) -> None:
    """Pay the price; or halt, with nothing changed, if there is a fault, a question or too little to pay with.

    The `envoy` is the mage whom a ruling of "mage lost" would mean. `makes` is the design that it builds or summons.
    """
    if makes and makes.is_foreign:
        ask(context, "design", f"the design of {makes.name} is another power's, and has never been made by this one")
    context.check(quote.problems)
    apply_waiver(context)
    check_funds(context, quote)
    if context.problems:
        context.questions = [
            question for question in context.questions if question.topic == "refusal" or question.answer is Answer.PRICE
        ]
        raise Halt
    hear_rulings(context, quote, envoy=envoy)
    context.status = Status.DONE
    pay(context, quote)
    if makes and makes.is_foreign:
        context.power.put(replace(makes, is_foreign=False))


def check_room_for_castings(context: OrderContext, count: int) -> None:
    """Stop the order if that many more castings would pass the limit."""
    power = context.power
    if max(len(power.castings), len(power.log.releases)) + count > limits.CASTINGS:
        message = f"a power holds, or releases in a month, at most {limits.CASTINGS:,} castings; order fewer"
        context.stop("over-limit", message, "Quantity")


def check_room_for_batches(context: OrderContext, unit: Unit, count: Fraction) -> None:
    """Stop the order if that many more batches would pass the unit's limit."""
    check_batch_parts(context, count)
    coming = sum(math.ceil(build.batches) for build in context.power.builds if build.unit == unit.name)
    if len(unit.batches) + coming + count > limits.BATCHES:
        message = f"a unit has at most {limits.BATCHES:,} batches, counting those being built; order fewer"
        context.stop("over-limit", message, "Quantity")


def check_batch_parts(context: OrderContext, count: Fraction) -> None:
    """Stop the order if the count is too fine a fraction of a batch."""
    try:
        check_fineness(count)
    except Unreadable as error:
        context.stop("over-limit", str(error), "Quantity")
