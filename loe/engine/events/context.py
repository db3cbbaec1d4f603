"""An event under way, and the reading of its row."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NoReturn, TypeVar

from loe.engine.events.command import When, read_when
from loe.engine.events.selecting import select_batches, select_beings, select_mages
from loe.engine.model.castings import names
from loe.engine.model.holdings import Casting, Mage, Unit
from loe.engine.model.places import beings
from loe.engine.model.power import Power
from loe.engine.model.records import Release
from loe.engine.model.which import Which, parse_part_of_circle, parse_which
from loe.engine.model.world import World
from loe.rules.house import HouseRules
from loe.rules.numbers import Mark
from loe.rules.problems import Unreadable
from loe.rules.rows import Cells
from loe.rules.text import choose, fold

T = TypeVar("T")


class Fault(Exception):
    """The event's row has faults, which its cells hold."""


@dataclass
class Seen:
    """What the handler notes for the event's record."""

    public: str = ""
    places: list[str] = field(default_factory=list)
    destination: str = ""


@dataclass(frozen=True, kw_only=True)
class EventContext:
    """A handler reads all that it needs, and only then changes the power."""

    world: World
    rules: HouseRules
    power: Power
    cells: Cells
    past_rolls: Sequence[Release]
    """The power's rolled releases of last month, if the event needs them."""
    seen: Seen = field(default_factory=Seen)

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

    def mages(self, *statuses: str, whole_circle: bool = True, which: Which | None = None) -> list[Mage]:
        """The mages that the Subject means. Without `whole_circle`, a circle's bare name is not enough."""
        name = self.cells.text("Subject")
        members = self.power.members(name)
        if len(members) > 1 and not whole_circle:
            self.stop("Subject", f"{name} is a circle; name one member, as in {members[0].name}, or say 2 {name}")
        mages = self.read("Subject", lambda text: select_mages(self.power, text, statuses, which))
        self.seen.places += (mage.place for mage in mages)
        return mages

    def batches(self, unit: Unit, which: Which | None = None, *, bound_for: str = "") -> dict[int, Fraction]:
        """The share of each batch that is meant: by `which`, or else by the Detail."""
        shares = self._select(lambda meant: select_batches(self.power, unit, meant, bound_for=bound_for), which)
        self.seen.places += (unit.place_of(unit.batches[number]) for number in shares)
        return shares

    def beings(self, which: Which | None = None) -> dict[int, Fraction]:
        """Likewise of the summonings that the Subject names, by their numbers."""
        name = self.cells.text("Subject")
        shares = self._select(lambda meant: select_beings(name, self._named_beings(), meant), which)
        self.seen.places += (self.power.castings[number].place for number in shares)
        return shares

    def _select(self, select: Callable[[Which], T], which: Which | None) -> T:
        try:
            return select(which or (self.figure(parse_which) if self.cells.has("Detail") else Which()))
        except Unreadable as error:
            self.stop("Detail", str(error))

    @property
    def names_mages(self) -> bool:
        """Whether the Subject is a mage, a circle or a part of one."""
        name = self.cells.text("Subject")
        if self.power.members(name):
            return True
        is_something_else = fold(name) in self.power.units or self.names_beings
        return not is_something_else and bool(self.power.members(self.read("Subject", parse_part_of_circle)[0]))

    @property
    def names_beings(self) -> bool:
        """Whether the Subject is a summoning that is present, or the unit of one. Batches come first."""
        unit = self.power.units.get(fold(self.cells.text("Subject")))
        return not (unit and unit.batches) and bool(self._named_beings())

    def _named_beings(self) -> list[Casting]:
        key = fold(self.cells.text("Subject"))
        return [being for being in beings(self.power) if key in (fold(being.name), fold(being.unit))]

    def unit(self) -> Unit:
        """The unit that the Subject names."""
        units = {unit.name: unit for unit in self.power.units.values()}
        return self.read("Subject", lambda name: choose("unit", name, units))


def with_losses(sentence: str, lost: Sequence[Casting]) -> str:
    """The sentence, followed by the castings that went too."""
    return f"{sentence}, and {names(lost)} went too" if lost else sentence
