"""What the moderator decides has happened in the story. Each event is a row: Power, Event, Subject, Detail, Reason."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from loe.modules.attached import cleanse, outcomes
from loe.rules import limits
from loe.rules.amounts import parse_amounts, show_amounts
from loe.rules.calendar import show_turn
from loe.rules.house import HouseRules
from loe.rules.numbers import Mark, parse_positive, show
from loe.rules.problems import Problem, Unreadable
from loe.rules.quote import Account
from loe.rules.ranks import parse_rank
from loe.rules.rows import Cells, Row
from loe.rules.text import choose, fold, listing, parse_name, plural, unknown
from loe.turn.batches import NUMBERED, has_room, parse_batches, show_batches, take_batches, with_batches
from loe.turn.castings import names, remove_all
from loe.turn.holdings import Casting, Form, Mage, State, Unit
from loe.turn.losses import lose_mage
from loe.turn.power import Power
from loe.turn.records import Release
from loe.turn.world import World

T = TypeVar("T")


class _Fault(Exception):
    """The event's row has faults, which its cells hold."""


class Happening(NamedTuple):
    """An event under way. A handler reads all that it needs, and only then changes the power."""

    world: World
    rules: HouseRules
    power: Power
    cells: Cells
    recalled: Sequence[Release]

    def read(self, column: str, parse: Callable[[str], T]) -> T:
        value = self.cells.get(column, parse, None)
        if value is None:
            raise _Fault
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


def _with_it(lost: Sequence[Casting]) -> str:
    return f", and {names(lost)} went too" if lost else ""


def _kill(event: Happening) -> str:
    [mage] = event.mages("active", "captive")
    return f"{mage.name} was killed{_with_it(lose_mage(event.power, event.world.turn, mage, 'dead'))}"


def _capture(event: Happening) -> str:
    [mage] = event.mages("active")
    return f"{mage.name} was captured{_with_it(lose_mage(event.power, event.world.turn, mage, 'captive'))}"


def _free(event: Happening) -> str:
    [mage] = event.mages("captive", "dead")
    event.power.put(replace(mage, status="active"))
    return f"{mage.name} is back in service"


def _promote(event: Happening) -> str:
    rank = event.cells.get("Detail", parse_rank, None)
    mages = event.mages("active", "captive", circle=True)
    if rank is None:
        raise _Fault
    for mage in mages:
        event.power.put(replace(mage, rank=rank))
    return f"{event.cells.text('Subject') if mages[1:] else mages[0].name} now holds the rank of {rank}"


def _move(event: Happening) -> str:
    name, power, place = event.cells.text("Subject"), event.power, event.read("Detail", parse_name)
    if fold(name) not in power.units and not power.members(name):
        event.cells.fault(
            "Subject", unknown("mage or unit", name, [*power.mage_names(), *(u.name for u in power.units.values())])
        )
        raise _Fault
    moved: Sequence[Mage | Unit] = (
        event.mages("active", "captive", circle=True) if power.members(name) else [event.unit()]
    )
    for each in moved:
        power.put(replace(each, place=place))
    return f"{name} moved to {place}"


def _lose(event: Happening) -> str:
    unit = event.unit()

    def numbered(text: str) -> dict[int, Fraction]:
        if not NUMBERED.search(fold(text)):
            raise Unreadable(
                f"'{text}' could be a count or a number; say which batches, as in batch 2 or #1-3, #4 (1/2)"
            )
        shares = parse_batches(text)
        if missing := [number for number in shares if number not in unit.batches]:
            has = show_batches({number: batch.share for number, batch in unit.batches.items()}) or "none"
            raise Unreadable(f"{unit.name} has no batch {missing[0]}; it has {has}")
        return {number: min(share, unit.batches[number].share) for number, share in shares.items()}

    shares = event.read("Detail", numbered)
    return (
        f"{unit.name} lost {show_batches(shares)}{_with_it(take_batches(event.power, event.world.turn, unit, shares))}"
    )


def _gain(event: Happening) -> str:
    unit, count = event.unit(), event.figure(parse_positive)
    if len(unit.batches) + count > limits.BATCHES:
        event.cells.fault("Detail", f"a unit has at most {limits.BATCHES:,} batches; add fewer")
        raise _Fault
    event.power.put(with_batches(unit, count))
    return f"{unit.name} gained {plural(show(count), 'batch')}"


def _destroy(event: Happening) -> str:
    vessels = {casting.vessel: casting.vessel for casting in event.power.castings.values() if casting.vessel}
    vessel = event.read("Subject", lambda name: choose("vessel", name, vessels))
    lost = remove_all(event.power, event.world.turn, lambda casting: fold(casting.vessel) == fold(vessel))
    return f"{vessel} was destroyed{_with_it(lost)}"


def _end(event: Happening) -> str:
    lasting = [c for c in event.power.castings.values() if c.state in (State.ACTIVE, State.DORMANT)]
    name = event.read(
        "Subject", lambda text: choose("active or dormant casting", text, {c.name: c.name for c in lasting})
    )
    doomed = event.power.named(name, State.ACTIVE, State.DORMANT)
    if event.cells.has("Detail"):
        batches = event.read("Detail", parse_batches)
        if not (doomed := [casting for casting in doomed if casting.batch in batches]):
            event.cells.fault("Detail", f"{name} is on none of those batches; leave Detail blank to end it everywhere")
            raise _Fault
    numbers = {casting.number for casting in doomed}
    return f"{names(remove_all(event.power, event.world.turn, lambda c: c.number in numbers))} ended early"


def _overrule(event: Happening) -> str:
    """The dice stand on the record. An enchantment or a summoning ends or returns to match the new outcome."""
    power = event.power

    def find(text: str) -> Release:
        rolled = {r.casting.number: r for r in (*event.recalled, *power.log.releases) if r.outcome}
        found = [r for number, r in rolled.items() if fold(text).lstrip("#") in (str(number), fold(r.casting.name))]
        if len(found) > 1:
            numbers = listing((release.casting.number for release in found), "or")
            raise Unreadable(f"{text} was rolled {len(found)} times; give its number: {numbers}")
        if not found:
            raise Unreadable(
                unknown("casting rolled this month or last", text, (r.casting.name for r in rolled.values()))
            )
        return found[0]

    release = event.read("Subject", find)
    casting, fails = release.casting, outcomes(release.module)
    outcome = event.read("Detail", lambda text: choose("outcome", text, {name: name for name in fails}))
    effect = ""
    if fails[outcome] and casting.form is not Form.SPELL and casting.number in power.castings:
        del power.castings[casting.number]
        effect = ", so it ends"
    elif release.fails and not fails[outcome] and release.verdict != "countered" and _can_return(event, casting):
        power.put(casting)
        effect = ", so it takes effect"
    return f"The outcome of {casting.name} was overruled from {release.outcome} to {outcome}{effect}"


def _can_return(event: Happening, casting: Casting) -> bool:
    if casting.form is Form.SPELL or casting.last_month < event.world.turn:
        return False
    return not casting.batch or has_room(event.power, casting)


def _cleanse(event: Happening) -> str:
    [mage] = event.mages("active", "captive")
    amount = event.figure(parse_positive)

    def cleansed(name: str) -> Mage:
        if not mage.module:
            raise Unreadable(f"{name} has no module; choose a mage whose module is residue")
        return replace(mage, memory=cleanse(mage.module, mage.memory, amount))

    event.power.put(event.read("Subject", cleansed))
    return f"{mage.name} was cleansed of up to {show(amount)} residue"


def _adjust(event: Happening, sign: int) -> str:
    power, amounts = event.power, event.figure(parse_amounts)
    for name in (name for name in amounts if fold(name) not in power.resources):
        problem = unknown("resource", name, (resource.name for resource in power.resources.values()))
        event.cells.fault("Detail", f"{problem} (import --update adds a new one)")
    if event.cells.problems:
        raise _Fault
    text = f"The moderator {'added' if sign > 0 else 'removed'} {show_amounts(amounts)}"
    signed = {name: sign * amount for name, amount in amounts.items()}
    power.receive(event.world.turn, Account.CORRECTIONS, signed, text, event.cells.text("Reason"))
    return text


def _rename(event: Happening) -> str:
    power, name = event.power, event.read("Detail", parse_name)
    if (other := event.world.find(name)) and other is not power:
        event.cells.fault("Detail", f"{name} is, or was, the name of another power; choose a new one")
        raise _Fault
    event.world.news.append(f"{power.name} is now called {name}.")
    power.former_names = [former for former in (*power.former_names, power.name) if fold(former) != fold(name)]
    old, power.name = power.name, name
    return f"{old} was renamed {name}"


def _retire(event: Happening) -> str:
    if event.power.log.opened and not is_after_orders(event.cells):
        event.cells.fault("When", f"{event.power.name} has fought this month already; retire it after orders")
        raise _Fault
    event.power.retired = True
    event.world.news.append(f"{event.power.name} has left the game.")
    return f"{event.power.name} retired in {show_turn(event.world.turn)}"


class Event(NamedTuple):
    happen: Callable[[Happening], str]
    help: str
    subject: str = ""
    detail: str = ""
    """What those two cells hold; in (parentheses) if it may be left blank."""


EVENTS = {
    "kill": Event(_kill, "A mage dies, with her work and the castings stored within her.", "a mage"),
    "capture": Event(_capture, "A mage is taken: her work ends and castings within her are out of reach.", "a mage"),
    "free": Event(_free, "A captive, or a mage believed dead, returns.", "a mage"),
    "promote": Event(_promote, "A mage or a circle takes a new rank.", "a mage or circle", "the rank"),
    "move": Event(_move, "A mage, a circle or a unit moves.", "a mage, circle or unit", "the place"),
    "lose": Event(_lose, "Batches are lost, with their enchantments.", "a unit", "batch 2, or #1-3, #4 (1/2)"),
    "gain": Event(_gain, "Batches are gained.", "a unit", "how many"),
    "destroy": Event(_destroy, "A vessel is destroyed, with the castings in it.", "the vessel"),
    "end": Event(_end, "An enchantment or a summoning ends early.", "its name", "(only on these batches)"),
    "overrule": Event(_overrule, "A module's outcome is replaced.", "the casting's name or number", "the outcome"),
    "cleanse": Event(_cleanse, "An Essence spell clears residue.", "a mage", "how much"),
    "add": Event(lambda event: _adjust(event, 1), "Resources are added.", detail="5 Ether, 2 Geodes"),
    "remove": Event(lambda event: _adjust(event, -1), "Resources are removed.", detail="5 Ether, 2 Geodes"),
    "rename": Event(_rename, "The power takes a new name; the old one still works in orders.", detail="the new name"),
    "retire": Event(_retire, "The power leaves the game. Its books are kept."),
}
WHEN = {"now": False, "after orders": True}


def is_after_orders(cells: Cells) -> bool:
    return cells.get("When", lambda text: choose("time", text, WHEN), False)


def happen(world: World, rules: HouseRules, row: Row, recalled: Sequence[Release] = ()) -> list[Problem]:
    """Applies one event and tells its power; or changes nothing and returns the faults."""
    cells = Cells(row)
    cells.require("Power", "Event", "Reason", by="an event")
    power = cells.get("Power", world.power, None)
    event = cells.get("Event", lambda word: choose("event", word, EVENTS), None)
    is_after_orders(cells)
    for column, wanted in (("Subject", event.subject), ("Detail", event.detail)) if event else ():
        if wanted and not wanted.startswith("(") and not cells.has(column):
            cells.fault(column, f"{cells.text('Event')} needs its {column}: {wanted}")
        elif not wanted and cells.has(column):
            cells.fault(column, f"{cells.text('Event')} takes no {column}; clear it")
    reason = cells.text("Reason")
    if power and event and not cells.problems:
        with suppress(_Fault):
            power.tell(f"{event.happen(Happening(world, rules, power, cells, recalled))}. ({reason})")
    return cells.problems
