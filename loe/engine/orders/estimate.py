"""How an action is priced on the order form: spreadsheet formulas, written as plain text.

A name in square brackets is a quantity of the row, such as `[level]`, `[mage.rank]` or `[option.year]`.
`loe/workbooks/estimates/` defines them all. Use only scalar functions that every spreadsheet has. A price that comes
out as an error, say through `NA()`, makes the form say that it cannot price the row.
"""

from typing import NamedTuple

from msgspec import Struct

from loe.rules.effects.cost_factor import Priced


class Sign(NamedTuple):
    """What the form says of a row for which the formula `when` is true.

    Signs are tried in turn, and one that cannot be worked out ends the search, so put such a one last.
    """

    when: str
    words: str


class Estimate(Struct, frozen=True, kw_only=True):
    ether: str = "0"
    geodes: str = "0"
    pp: str = "0"
    instalments: str = "0"
    """PP to be paid out of the artificing allowance."""
    factor: Priced | None = None
    """The kind of cost factor by which those four are multiplied."""
    allowance: str = "0"
    """PP a month that it adds to that allowance."""
    weeks: str = "0"
    """The preparation of one casting. The quantity `[weeks]` is this at the mage's speed."""
    ready: str = ""
    """How many months after its own all of it is ready. Empty if it makes nothing."""
    stores: str = "0"
    """How many spells it stores under the row's name, which a later row may charge."""
    covers: str = "0"
    """How many classes of area it adds to those that such a spell is charged with, or has free."""
    rate: str = "0"
    """The Ether for each class that a later row charges such a spell with."""
    counts_batches: bool = False
    """Whether batches listed in Target stand for a blank Quantity."""
    faults: tuple[Sign, ...] = ()
    """What the row alone shows will refuse it. Such a row is left out of the balances."""
    doubts: tuple[Sign, ...] = ()
    """What the player should know of a row that is counted."""


COSTS_ITS_AMOUNT = Estimate(ether="[amount.Ether]", geodes="[amount.Geodes]", pp="[amount.PP]")
COSTS_NOTHING = Estimate(doubts=(Sign("TRUE", "Free; not checked"),))

MAGE_IS_GONE = Sign("[mage.active]=0", "the mage is dead or captive")
LACKS_MAGIC = Sign("[lacks_magic]", "lacks the magic")
CLASS_TOO_HIGH = Sign("[aoe]>[mage.rank]", "class above the mage's rank")
PART_CASTING = Sign("[count]<>[quantity]", "not a whole Quantity")
MAGE_IS_BUSY = Sign("AND([weeks]>0,[mage.free_in]>[month])", "? The mage is busy then")

UPKEEP_NOT_COUNTED = "? Its upkeep is not counted"
BATCHES_HAVE_UPKEEP = Sign("AND([unit.has_upkeep]=1,[ready]<=[power.m12])", UPKEEP_NOT_COUNTED)

CASTINGS_READY = "INT([rounds]*[weeks]/4)"
TOO_MANY_CASTINGS = Sign("([rounds]-1)*[weeks]>=4", "too many to start in a month")
