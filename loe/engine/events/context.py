"""An event under way, and the reading of its row."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from loe.engine.model.castings import names
from loe.engine.model.holdings import Casting, Mage, Unit
from loe.engine.model.power import Power
from loe.engine.model.records import Release
from loe.engine.model.world import World
from loe.rules.house import HouseRules
from loe.rules.numbers import Mark
from loe.rules.problems import Unreadable
from loe.rules.rows import Cells
from loe.rules.text import choose, listing, unknown

T = TypeVar("T")
WHEN = {"now": False, "after orders": True}


class Fault(Exception):
    """The event's row has faults, which its cells hold."""


class EventContext(NamedTuple):
    """An event under way. A handler reads all that it needs, and only then changes the power."""

    world: World
    rules: HouseRules
    power: Power
    cells: Cells
    recalled: Sequence[Release]

    def read(self, column: str, parse: Callable[[str], T]) -> T:
        value = self.cells.get(column, parse, None)
        if value is None:
            raise Fault
        return value

    def figure(self, parse: Callable[[str, Mark], T]) -> T:
        return self.read("Detail", lambda text: parse(text, self.cells.row.mark))

    def mages(self, *statuses: str, circle: bool = False) -> list[Mage]:
        def find(name: str) -> list[Mage]:
            if not (members := self.power.members(name)):
                known = (name for mage in self.power.mages.values() for name in (mage.circle, mage.name) if name)
                raise Unreadable(unknown("mage", name, known))
            if len(members) > 1 and not circle:
                raise Unreadable(f"{name} is a circle; name one member, as in {members[0].name}")
            if not (found := [mage for mage in members if mage.status in statuses]):
                raise Unreadable(f"{name} is {members[0].status}; this is for a mage who is {listing(statuses, 'or')}")
            return found

        return self.read("Subject", find)

    def unit(self) -> Unit:
        return self.read("Subject", lambda name: choose("unit", name, {u.name: u for u in self.power.units.values()}))


def with_it(lost: Sequence[Casting]) -> str:
    return f", and {names(lost)} went too" if lost else ""


def is_after_orders(cells: Cells) -> bool:
    return cells.get("When", lambda text: choose("time", text, WHEN), False)
