"""The definition of an action, from which its checks, its void, the order forms and the manual are all made."""

from collections.abc import Callable, Iterable, Mapping
from enum import Enum, auto
from functools import cached_property

from msgspec import Struct, field

from loe.engine.model.batches import has_room
from loe.engine.model.castings import went_with_its_mage
from loe.engine.model.holdings import Casting, State
from loe.engine.model.power import Power
from loe.engine.model.records import Result
from loe.engine.model.world import World
from loe.engine.orders.columns import OwnPhrases
from loe.engine.orders.context import OrderContext
from loe.engine.orders.estimate import Estimate
from loe.engine.orders.speech import Idiom
from loe.rules.calendar import year_of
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
