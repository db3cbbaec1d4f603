"""What a forecast wants to know of a month, and the ledger does not keep."""

from msgspec import Struct, field

from loe.engine.model.holdings import Casting
from loe.rules.amounts import Amounts


class Trace(Struct):
    begun: list[Casting] = field(default_factory=list)
    """The castings that orders began, each with the weeks of its preparation."""
    shortfalls: dict[str, Amounts] = field(default_factory=dict)
    """By the order's id, how much more it would have taken to pay for it."""
