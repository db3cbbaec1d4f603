"""The limits on how much one power may hold."""

import math
from fractions import Fraction

from loe.engine.model.batches import check_fineness
from loe.engine.model.holdings import Unit
from loe.engine.orders.context import OrderContext
from loe.rules import limits
from loe.rules.problems import Unreadable


def check_room_for_castings(context: OrderContext, count: int) -> None:
    power = context.power
    if max(len(power.castings), len(power.log.releases)) + count > limits.CASTINGS:
        message = f"a power holds, or releases in a month, at most {limits.CASTINGS:,} castings; order fewer"
        context.stop("over-limit", message, "Quantity")


def check_room_for_batches(context: OrderContext, unit: Unit, count: Fraction) -> None:
    check_batch_parts(context, count)
    coming = sum(math.ceil(build.batches) for build in context.power.builds if build.unit == unit.name)
    if len(unit.batches) + coming + count > limits.BATCHES:
        message = f"a unit has at most {limits.BATCHES:,} batches, counting those being built; order fewer"
        context.stop("over-limit", message, "Quantity")


def check_batch_parts(context: OrderContext, count: Fraction) -> None:
    try:
        check_fineness(count)
    except Unreadable as error:
        context.stop("over-limit", str(error), "Quantity")
