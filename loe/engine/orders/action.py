"""The definition of an action, from which its checks, its void, the order forms and the manual are all made."""

from collections.abc import Callable, Iterable, Mapping
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct, field

from loe.engine.model.batches import has_room
from loe.engine.model.castings import went_with_its_mage
from loe.engine.model.holdings import Casting, State
from loe.engine.model.power import Power
from loe.engine.model.records import Result
from loe.engine.model.world import World
from loe.engine.orders.columns import OwnPhrases
from loe.engine.orders.context import OrderContext
from loe.engine.orders.speech import Idiom
from loe.rules.calendar import year_of
from loe.rules.catalogue import Priced
from loe.rules.house import HouseRules


class Aftermath(Struct, frozen=True, omit_defaults=True):
    """What followed an order, as far as its void needs to know and the present state does not show."""

    released: tuple[int, ...] = ()
    """The numbers of the castings that it released."""
    voided_since: tuple[Result, ...] = ()
    """Orders that had changed its castings before it took them, and have been voided since. The latest first."""


class VoidContext(Struct, frozen=True):
    """An order while it is being voided."""

    world: World
    rules: HouseRules
    owner: Power
    result: Result
    sequel: Aftermath = Aftermath()

    @property
    def same_year(self) -> bool:
        """Whether the order is voided in the year in which it ran."""
        return year_of(self.result.turn) == year_of(self.world.turn)

    def can_come_back(self, casting: Casting) -> bool:
        """Return whether a casting would still be there: not voided, lapsed, or lost with its mage."""
        if any(casting.origin in each.voided or casting.via in each.voided for each in self.world.powers.values()):
            return False
        if casting.has_lapsed(self.rules, since=self.result.turn, turn=self.world.turn):
            return False
        return not went_with_its_mage(self.owner, casting)


def bring_back(void: VoidContext, before: Casting, now: Casting | None) -> Casting | None:
    """Restore the casting if it would still be there, and its batch has room. Abandoned work stays abandoned."""
    if now or before.state is State.PREPARING or not void.can_come_back(before):
        return now
    return before if not before.batch or has_room(void.owner, before) else None


def store_again(void: VoidContext, before: Casting, now: Casting | None) -> Casting | None:
    """Restore a casting that the order used up."""
    return before if void.can_come_back(before) else None


class VoidRule(Struct, frozen=True, kw_only=True):
    """What voiding one action takes, beyond what every void does.

    Every void reverses the order's entries, removes whatever has it as its origin, and returns the batches it took.
    """

    restore: Callable[[VoidContext, Casting, Casting | None], Casting | None] = lambda void, before, now: now
    """Given a casting that the order took, as it was and as it is now, what it should be. None is gone."""
    uses_up: bool = False
    """Whether the order ends the castings that it takes, so that the power is told of any that stay gone."""
    undo: Callable[[VoidContext], Iterable[str]] = lambda void: ()
    """Takes back anything else, and says what it did."""
    gives_allowance: bool = False
    draws_on_allowance: bool = False
    """An order that does has relied on any earlier one of that year that gave some."""


class FormCheck(NamedTuple):
    """What the form says of a row for which the formula `when` is true.

    Checks are tried in turn, and one that cannot be worked out ends the search, so put such a one last.
    """

    when: str
    words: str


class Estimate(Struct, frozen=True, kw_only=True):
    """The spreadsheet formulas by which the order form prices one action, and follows what it makes.

    A name in square brackets is a quantity of the row, such as `[level]`, `[mage.rank]` or `[option.year]`.
    `loe/workbooks/order_form/` defines them all. Use only scalar functions that every spreadsheet has. A price that
    comes out as an error, say through `NA()`, makes the form say that it cannot price the row.
    """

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

AIMING = ("Target", "Phase", "Range", "Place")


class Trait(Enum):
    """What code outside an action's own file may need to know of it."""

    TARGETS_A_POWER = auto()
    """Its Target is the name of a power, and not free text."""
    WATCHES = auto()
    """It waits for other powers' castings."""


class Action(Struct, frozen=True, kw_only=True, dict=True):
    """One kind of order: its handler, the columns that it takes, its wording and how it is voided."""

    name: str
    carry_out: Callable[[OrderContext], None]
    help: str
    needs: tuple[str | tuple[str, ...], ...]
    """Columns that must be filled; of a tuple, at least one."""
    takes: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    """Other words that players put in the Action column for it."""
    column_help: Mapping[str, str] = field(default_factory=dict)
    """What a column holds for this action, where the column's own help is too general."""
    phrases: OwnPhrases = field(default_factory=dict)
    """Its own wordings, which no other column may then use in its sentences."""
    idiom: Idiom = field(default_factory=Idiom)
    """Its everyday verbs, and how else players say it."""
    example: Mapping[str, str] = field(default_factory=dict)
    """The other cells of a typical row, for the order form and the template to show."""
    traits: frozenset[Trait] = frozenset()
    void: VoidRule = VoidRule()
    estimate: Estimate | None = None
    """Its formulas on the order form. Without them the form says that it cannot price the row."""
    is_spent: Callable[[Power, Result], bool] = lambda power, result: False
    """Whether a standing order has nothing left to do, and so leaves the order form."""

    @cached_property
    def choices(self) -> list[tuple[str, ...]]:
        """What it needs, as groups of columns of which at least one must be filled."""
        return [(need,) if isinstance(need, str) else need for need in self.needs]

    @cached_property
    def columns(self) -> frozenset[str]:
        """All the columns that it needs or takes."""
        return frozenset(self.takes).union(*self.choices)
