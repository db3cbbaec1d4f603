"""A price with its working, and the accounts that it is booked to."""

from decimal import Decimal
from enum import StrEnum
from fractions import Fraction

from msgspec import Struct
from msgspec.structs import replace

from loe.rules.amounts import Amounts, show_amounts, total
from loe.rules.problems import Problem


class Account(StrEnum):
    """Where a resource is. Everything moves between a power's holdings and one of the others."""

    HOLDINGS = "holdings"
    OPENING = "opening balance"
    INCOME = "income"
    UPKEEP = "upkeep"
    SPELLS = "spells"
    AREA = "area of effect"
    DOOMSDAY = "doomsday"
    ENCHANTMENTS = "enchantments"
    SUMMONINGS = "summonings"
    ARTIFICING = "artificing"
    UNITS = "units"
    ASSETS = "assets and training"
    SPENDING = "other spending"
    GIFTS = "gifts"
    TRADES = "trades"
    EXPIRED = "expired"
    CORRECTIONS = "corrections"


class Posting(Struct, frozen=True, array_like=True):
    """An amount that arrives in an account, or leaves it if negative."""

    account: Account
    resource: str
    amount: Decimal


class PriceInputs(Struct, frozen=True, omit_defaults=True):
    """The figures behind a price that players often miscount, from which an audit names the slip."""

    batches: Fraction = Fraction(1)
    level_gap: Fraction = Fraction(0)
    """An enchantment's ML − TL."""
    capabilities: int = 1
    doubled: bool = False
    """Whether an enchantment lasts to the year's end."""
    doomsday_level: int = 0
    classes: tuple[int, int] = (0, 0)
    """A doomsday spell's class of area, before this payment and after it."""


class Quote(Struct, frozen=True):
    """What something costs, how long it takes, how both were worked out, and which limits it breaks."""

    charges: tuple[Posting, ...] = ()
    working: tuple[str, ...] = ()
    weeks: int = 0
    problems: tuple[Problem, ...] = ()
    exact: tuple[Fraction, ...] = ()
    """Each charge before it was rounded, if it may have been."""
    inputs: PriceInputs = PriceInputs()

    @property
    def cost(self) -> Amounts:
        """The charges added up by resource."""
        return total((charge.resource, charge.amount) for charge in self.charges)

    def times(self, count: int) -> "Quote":
        """Return the price of that many. The time is still that of one."""
        if count == 1:
            return self
        many = replace(self, charges=tuple(replace(charge, amount=charge.amount * count) for charge in self.charges))
        exact = tuple(amount * count for amount in self.exact)
        return replace(many, exact=exact, working=(*self.working, f"× {count} = {show_amounts(many.cost)}"))
