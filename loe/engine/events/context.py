"""An event under way, and the reading of its row."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NoReturn, TypeVar

from loe.engine.events.command import When, read_when
from loe.engine.events.selecting import select_batches, select_mages
from loe.engine.model.castings import names
from loe.engine.model.holdings import Casting, Mage, Unit
from loe.engine.model.power import Power
from loe.engine.model.records import Release
from loe.engine.model.which import parse_which
from loe.engine.model.world import World
from loe.rules.house import HouseRules
from loe.rules.numbers import Mark
from loe.rules.rows import Cells
from loe.rules.text import choose

T = TypeVar("T")


class Fault(Exception):
    """The event's row has faults, which its cells hold."""


@dataclass(frozen=True, kw_only=True)
class EventContext:
    """A handler reads all that it needs, and only then changes the power."""

    world: World
    rules: HouseRules
    power: Power
    cells: Cells
    past_rolls: Sequence[Release]
    """The power's rolled releases of last month, if the event needs them."""

    @property
    def turn(self) -> int:
        return self.world.turn

    @property
    def is_after_orders(self) -> bool:
        return read_when(self.cells) is When.AFTER_ORDERS

    def stop(self, column: str, message: str) -> NoReturn:
        self.cells.fault(column, message)
        raise Fault

    def read(self, column: str, parse: Callable[[str], T]) -> T:
        value = self.cells.get(column, parse, None)
        if value is None:
            raise Fault
        return value

    def figure(self, parse: Callable[[str, Mark], T]) -> T:
        """The Detail, for a parser that needs the file's decimal mark."""
        return self.read("Detail", lambda text: parse(text, self.cells.row.mark))

    def mage(self, *statuses: str) -> Mage:
        """The one mage that the Subject names, who must have one of those statuses."""
        mages = self.mages(*statuses, whole_circle=False)
        if len(mages) > 1:
            self.stop("Subject", f"this is for one mage at a time; name one member, as in {mages[0].name}")
        return mages[0]

    def mages(self, *statuses: str, whole_circle: bool = True) -> list[Mage]:
        """The mages that the Subject means. Without `whole_circle`, a circle's bare name is not enough."""
        name = self.cells.text("Subject")
        members = self.power.members(name)
        if len(members) > 1 and not whole_circle:
            self.stop("Subject", f"{name} is a circle; name one member, as in {members[0].name}, or say 2 {name}")
        return self.read("Subject", lambda text: select_mages(self.power, text, statuses))

    def batches(self, unit: Unit) -> dict[int, Fraction]:
        """The share of each batch that the Detail means."""
        return self.figure(lambda text, mark: select_batches(self.power, unit, parse_which(text, mark)))

    def unit(self) -> Unit:
        """The unit that the Subject names."""
        units = {unit.name: unit for unit in self.power.units.values()}
        return self.read("Subject", lambda name: choose("unit", name, units))


def with_losses(sentence: str, lost: Sequence[Casting]) -> str:
    """The sentence, followed by the castings that went too."""
    return f"{sentence}, and {names(lost)} went too" if lost else sentence
