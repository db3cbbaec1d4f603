"""What an action says about its own void.

Every void reverses the order's entries and removes whatever names the order as its origin. A rule covers the rest.
"""

from collections.abc import Callable, Iterable
from enum import Enum, auto

from msgspec import Struct

from loe.engine.model.holdings import Casting
from loe.engine.model.losses import went_with_its_mage
from loe.engine.model.power import Power
from loe.engine.model.records import Result
from loe.engine.model.world import World
from loe.rules.calendar import year_of


class Supply(Enum):
    """What one order can provide for another, apart from castings and resources."""

    ALLOWANCE = auto()
    BATCHES = auto()


class VoidContext(Struct, frozen=True, kw_only=True):
    """An order of the month `turn`, while it is being voided."""

    world: World
    owner: Power
    turn: int
    result: Result

    @property
    def same_year(self) -> bool:
        return year_of(self.turn) == year_of(self.world.turn)

    def can_come_back(self, casting: Casting) -> bool:
        """Not if its own making has been voided, nor into a mage who has died since."""
        voided = self.owner.voided
        return not (casting.origin in voided or casting.via in voided or went_with_its_mage(self.owner, casting))


def leave(void: VoidContext, before: Casting, now: Casting | None) -> Casting | None:
    return now


def nothing_more(void: VoidContext) -> Iterable[str]:
    return ()


class VoidRule(Struct, frozen=True, kw_only=True):
    restore: Callable[[VoidContext, Casting, Casting | None], Casting | None] = leave
    """Given a casting that the order took, as it was and as it is now, what it should be. None is gone."""
    uses_up: bool = False
    """Whether the order ends the castings that it takes, so that the power is told of any that stay gone."""
    undo: Callable[[VoidContext], Iterable[str]] = nothing_more
    """Takes back anything else, and says what it did."""
    supplies: Supply | None = None
    draws_on: Supply | None = None
    """A later order that draws on what this one supplied has relied on it."""
