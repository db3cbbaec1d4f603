"""How an action is priced on the order form: spreadsheet formulas, written as plain text.

A name in square brackets is a quantity of the row, such as `[level]`, `[mage.rank]` or `[option.year]`.
`loe/workbooks/order_form/` defines them all. Use only scalar functions that every spreadsheet has. A price that comes
out as an error, say through `NA()`, makes the form say that it cannot price the row.
"""

from typing import NamedTuple

from msgspec import Struct

from loe.rules.catalogue import Priced


class FormCheck(NamedTuple):
    """What the form says of a row for which the formula `when` is true.

    Checks are tried in turn, and one that cannot be worked out ends the search, so put such a one last.
    """

    when: str
    words: str


class Estimate(Struct, frozen=True, kw_only=True):
    """The formulas by which the form prices one action, and follows what it makes."""

    ether: str = "0"
    geodes: str = "0"
    pp: str = "0"
    instalments: str = "0"
    """PP to be paid out of the artificing allowance."""
    factor: Priced | None = None
    """The kind of cost factor by which those four are multiplied."""
    applies_its_factor: bool = False
    """Whether the formulas name a cost factor themselves, since it does not apply to all that they price."""
    allowance: str = "0"
    """PP a month that it adds to that allowance."""
    weeks: str = "0"
    """The preparation of one casting. The quantity `[weeks]` is this at the mage's speed."""
    ready: str = ""
    """How many months after its own all of it is ready. Empty if it makes nothing."""
    ends: str = "NA()"
    """The last month in which what it makes is in effect, if the order alone decides that."""
    stores: str = "0"
    """How many spells it stores under the row's name, which a later row may charge."""
    covers: str = "0"
    """How many classes of area it adds to those that such a spell is charged with, or has free."""
    rate: str = "0"
    """The Ether for each class that a later row charges such a spell with."""
    batches: str = ""
    """How many batches of the row's Unit it adds when it is ready, whose upkeep then counts; or takes, if below 0."""
    assets: str = ""
    """How many of the row's item it adds when it is ready, whose income and upkeep then count."""
    counts_batches: bool = False
    """Whether batches listed in Target stand for a blank Quantity."""
    faults: tuple[FormCheck, ...] = ()
    """What the row alone shows will refuse it. Such a row is left out of the balances."""
    doubts: tuple[FormCheck, ...] = ()
    """What the player should know of a row that is counted."""

    @property
    def is_changed_by_assets(self) -> bool:
        """Whether an asset can change its price."""
        return self.factor is not None or self.applies_its_factor


COSTS_ITS_AMOUNT = Estimate(ether="[amount.Ether]", geodes="[amount.Geodes]", pp="[amount.PP]")
COSTS_NOTHING = Estimate(doubts=(FormCheck("TRUE", "Free; not checked"),))

MAGE_IS_GONE = FormCheck("[mage.active]=0", "the mage is dead or captive")
LACKS_MAGIC = FormCheck("[lacks_magic]", "lacks the magic")
CLASS_TOO_HIGH = FormCheck("[aoe]>[mage.rank]", "class above the mage's rank")
PART_CASTING = FormCheck("[count]<>[quantity]", "not a whole Quantity")
MAGE_IS_BUSY = FormCheck("AND([weeks]>0,[mage.free_in]>[month])", "? The mage is busy then")
TOO_MANY_CASTINGS = FormCheck("([rounds]-1)*[weeks]>=4", "too many to start in a month")


CASTS = Estimate(
    weeks="[level.weeks]", ready="INT([rounds]*[weeks]/4)", faults=(MAGE_IS_GONE, LACKS_MAGIC), doubts=(MAGE_IS_BUSY,)
)
"""What spells and enchantments have in common."""
