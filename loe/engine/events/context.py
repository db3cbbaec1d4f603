"""What an event's handler works with: its definition, its row, and what that row names."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Literal, NoReturn, Self, TypeVar

from loe.engine.events.command import BATTLEFIELD, PRIVATE, When, read_when
from loe.engine.model.battles import battle_named
from loe.engine.model.castings import names
from loe.engine.model.holdings import Casting, Mage, Unit
from loe.engine.model.places import known_places, same_place
from loe.engine.model.power import Power
from loe.engine.model.records import Release
from loe.engine.model.selection import Which, parse_members, parse_which, select_batches, select_beings, select_mages
from loe.engine.model.world import World
from loe.rules.house import HouseRules
from loe.rules.numbers import Mark
from loe.rules.problems import Unreadable
from loe.rules.remedies import WayOut
from loe.rules.rows import Cells
from loe.rules.text import ShortNames, choose, name_key

T = TypeVar("T")


class EventHalted(Exception):
    """The event cannot happen. The faults are on its row's cells."""


class EventContext:
    """An event while it happens. A handler reads all that it needs from here, and only then changes the power."""

    def __init__(
        self, world: World, rules: HouseRules, power: Power, cells: Cells, past_rolls: Sequence[Release]
    ) -> None:
        self.world = world
        self.turn = world.turn
        self.rules = rules
        self.power = power
        self.cells = cells
        self.past_rolls = past_rolls
        """The power's rolled releases of last month, if the event needs them."""
        self.reason = cells.text("Reason")
        named = cells.text("Battle")
        self.battle = None if name_key(named) == PRIVATE else battle_named(world.battles, named)
        """The open month's battle that the row names. One withdrawn since counts as none."""
        self._battlefield = cells.text(BATTLEFIELD) or (self.battle.place if self.battle else "")
        self.is_after_orders = read_when(cells) is When.AFTER_ORDERS
        self.next_month = world.turn + 1 if self.is_after_orders else world.turn
        """The first month that will be run after the event."""

        # What the handler notes for the `EventRecord`.
        self.public = ""
        self.places: list[str] = []
        self.destination = ""

    @property
    def subject(self) -> str:
        """The text of the row's Subject."""
        return self.cells.text("Subject")

    def arrive_at(self, place: str) -> str:
        """Note where the event puts something, and return that place as the power spells it."""
        self.destination = known_places(self.power).get(name_key(place), place)
        return self.destination

    def stop(self, column: str, message: str, remedy: WayOut | None = None) -> NoReturn:
        """Halt the event with a fault in that column."""
        self.cells.fault(column, message, remedy=remedy)
        raise EventHalted

    def read(self, column: str, parse: Callable[[str], T]) -> T:
        """Return the parsed cell, or halt the event if it cannot be read."""
        value = self.cells.get(column, parse, None)
        if value is None:
            raise EventHalted
        return value

    def figure(self, parse: Callable[[str, Mark], T]) -> T:
        """Return the parsed Detail, for a parser that needs the file's decimal mark."""
        return self.read("Detail", lambda text: parse(text, self.cells.row.mark))

    def mage(self, *statuses: str) -> Mage:
        """Return the one mage that the Subject names, who must have one of those statuses."""
        mages = self.mages(*statuses, whole_circle=False)
        if len(mages) > 1:
            self.stop("Subject", f"this is for one mage at a time; name one member, as in {mages[0].name}")
        return mages[0]

    def mages(self, *statuses: str, whole_circle: bool = True, which: Which | None = None) -> list[Mage]:
        """Return the mages that the Subject names. Without `whole_circle`, a circle's bare name is refused."""
        name = self.subject
        members = self.power.members(name)
        if len(members) > 1 and not whole_circle:
            self.stop("Subject", f"{name} is a circle; name one member, as in {members[0].name}, or say 2 {name}")
        mages = self.read("Subject", lambda text: select_mages(self.power, text, statuses, which, self._battlefield))
        self.places += (mage.place for mage in mages)
        return mages

    def batches(self, unit: Unit, which: Which | None = None, *, bound_for: str = "") -> dict[int, Fraction]:
        """Return the share of each batch that `which`, or else the Detail, selects."""
        shares = self._select(partial(select_batches, self.power, unit, bound_for=bound_for), which, unit.garrisons())
        self.places += (unit.place_of(unit.batches[number]) for number in shares)
        return shares

    def beings(self, which: Which | None = None) -> dict[int, Fraction]:
        """Return the selected share of each summoning that the Subject names, by its number."""
        beings = self._named_beings()
        shares = self._select(partial(select_beings, self.subject, beings), which, (being.place for being in beings))
        self.places += (self.power.castings[number].place for number in shares)
        return shares

    def _select(self, select: Callable[[Which], T], which: Which | None, places: Iterable[str]) -> T:
        which = which or (self.figure(parse_which) if self.cells.has("Detail") else Which())
        try:
            return select(which.near(self._battlefield, places))
        except Unreadable as error:
            self.stop("Detail", f"{error}{self._march_to(which.place)}")

    def _march_to(self, place: str) -> str:
        """Advice to add to a fault, if an order that has yet to be played takes the Subject to that place."""
        played = {result.number for result in self.power.log.results}
        for order in self.world.submission(self.power).listed(self.power):
            action, unit, goal = (order.row.cells.get(column, "") for column in ("Action", "Unit", "Place"))
            is_march = name_key(action) == "move" and name_key(unit) == name_key(self.subject)
            if is_march and place and same_place(goal, place) and order.number not in played:
                return f". Order {order.number} marches there but is not played yet, so this may belong 'after orders'"
        return ""

    @property
    def names_mages(self) -> bool:
        """Whether the Subject is a mage, a circle or a part of one."""
        if self.power.members(self.subject):
            return True
        is_something_else = name_key(self.subject) in self.power.units or self.names_beings
        return not is_something_else and bool(self.power.members(self.read("Subject", parse_members)[0]))

    @property
    def names_beings(self) -> bool:
        """Whether the Subject is a summoning that is present, or the unit of one. Batches come first."""
        unit = self.power.units.get(name_key(self.subject))
        return not (unit and unit.batches) and bool(self._named_beings())

    def _named_beings(self) -> list[Casting]:
        key = name_key(self.subject)
        beings = (casting for casting in self.power.castings.values() if casting.is_being)
        return [being for being in beings if key in (name_key(being.name), name_key(being.unit))]

    def unit(self) -> Unit:
        """Return the unit that the Subject names."""
        units = {unit.name: unit for unit in self.power.units.values()}
        return self.read("Subject", lambda name: choose("unit", name, units))


def with_losses(sentence: str, lost: Sequence[Casting]) -> str:
    """Return the sentence, followed by the castings that were lost too."""
    return f"{sentence}, and {names(lost)} went too" if lost else sentence


@dataclass
class Event:
    """One kind of event. The command line, the workbook, the pages and the manual all describe it from this.

    It decorates its handler, which changes the power and returns what it is told, as a sentence with no full stop.
    The handler's docstring is the event's `help`.
    """

    name: str
    subject: str = ""
    """What the Subject holds: empty if it takes none, and in (parentheses) if it may be left blank."""
    names_mages: Literal["always", "sometimes", "never"] = "never"
    """Whether the Subject is a mage or a circle, for whom part of a name will then do."""
    detail: str = ""
    """Likewise for the Detail."""
    to: str = ""
    """Likewise for To, which names a second power."""
    is_loss: bool = False
    """Whether it takes something away, so that it matters whether it comes before or after the month's orders.

    It can also take what has been set aside for a gift or a trade.
    """
    needs_past_rolls: bool = False
    """Whether its handler looks at last month's rolls, which are then stored with it."""
    is_private_word: bool = False
    """Whether all that it does is to tell the power something, which needs no reason."""

    def __call__(self, handler: Callable[[EventContext], str]) -> Self:
        self.handler = handler
        self.help = str(handler.__doc__)
        return self

    @property
    def cells(self) -> dict[str, str]:
        """What each of its own columns holds."""
        return {"Subject": self.subject, "Detail": self.detail, "To": self.to}

    @property
    def usage(self) -> str:
        """Its form on the command line, as in `promote <a mage or circle> <the rank>`."""
        arguments = [f"<{held}>" for held in (self.subject, self.detail) if held]
        if self.to:
            arguments.append(f"--to <{self.to}>")
        return " ".join([self.name, *arguments])


def with_full_mage_name(power: Power, subject: str, *, only_mages: bool) -> str:
    """Complete a short name in the Subject, as in `2 Embers`, if it can mean only one mage or circle."""
    try:
        typed = parse_members(subject)[0]
    except Unreadable:
        return subject
    if power.members(subject) or power.members(typed):
        return subject
    others = [unit.name for unit in power.units.values()]
    others += (name for casting in power.castings.values() for name in (casting.name, casting.vessel))
    others += (asset.name for asset in (*power.assets, *(purchase.asset for purchase in power.purchases)))
    if not only_mages and ShortNames(others).having(typed):
        return subject
    name = ShortNames(mage.circle or mage.name for mage in power.mages.values()).only(typed)
    return re.sub(re.escape(typed), lambda _: name, subject, count=1, flags=re.IGNORECASE) if name else subject
