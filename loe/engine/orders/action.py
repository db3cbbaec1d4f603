"""The definition of an action, from which its checks, its void, the order forms and the manual are all made."""

from collections.abc import Callable, Mapping
from enum import Enum, auto

from msgspec import Struct, field

from loe.engine.model.power import Power
from loe.engine.model.records import Result
from loe.engine.orders.columns import OwnPhrases
from loe.engine.orders.context import OrderContext
from loe.engine.orders.estimate import Estimate
from loe.engine.orders.speech import Idiom
from loe.engine.orders.void_rule import VoidRule

AIMING = ("Target", "Phase", "Range", "Place")


class Trait(Enum):
    """What code outside an action's own file may need to know of it."""

    TARGETS_A_POWER = auto()
    """Its Target is the name of a power, and not free text."""
    WATCHES = auto()
    """It waits for other powers' castings."""


class Action(Struct, frozen=True, kw_only=True):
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

    @property
    def choices(self) -> list[tuple[str, ...]]:
        """What it needs, as groups of columns of which at least one must be filled."""
        return [(need,) if isinstance(need, str) else need for need in self.needs]

    @property
    def columns(self) -> frozenset[str]:
        """All the columns that it needs or takes."""
        return frozenset(self.takes).union(*self.choices)
