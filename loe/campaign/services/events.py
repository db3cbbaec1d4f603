"""Entering events, now or for after the month's orders, and giving each loss its battle."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set

from msgspec.structs import replace

from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.acts import ApplyEvents, Decide
from loe.engine.events import EVENTS, apply_event
from loe.engine.events.command import BATTLEFIELD, PRIVATE, EventCommand, new_ids
from loe.engine.events.context import with_full_mage_name
from loe.engine.model.battles import Battle, battle_named
from loe.engine.model.codec import fingerprint
from loe.engine.model.event_records import EventRecord, event_id
from loe.engine.model.places import known_places, similar_place
from loe.engine.model.power import Power
from loe.engine.model.records import Release
from loe.engine.model.world import GameConfig, World
from loe.engine.phases.month import Month, run_month
from loe.rules.amounts import ZERO, show_amounts
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem, Refused, refuse_if
from loe.rules.rows import Row
from loe.rules.text import ShortNames, name_key, taken_as, unknown


def with_battles(uow: UnitOfWork, rows: Mapping[str, Row], *, waiting: bool) -> dict[str, Row]:
    """Fill in the Battle of each loss among these events, so that nothing entered later can make it public.

    One that the moderator gave none belongs to the battle in which its power cast or was a target: of several, the last
    at the loss's place. Any other is private.
    """
    losses = {key: row for key, row in rows.items() if _is_loss(row)}
    if not losses:
        return dict(rows)
    fronts = _Fronts(uow, rows, waiting=waiting)
    refuse_if(problem for row in losses.values() for problem in fronts.check(row))
    return {**rows, **{key: fronts.placed(key, row) for key, row in losses.items()}}


def _is_loss(row: Row) -> bool:
    event = EVENTS.get(name_key(row.cells.get("Event", "")))
    return event is not None and event.is_loss


class _Fronts:
    """The battles that a loss can belong to: the open month's, and last month's until any of this one is fought."""

    def __init__(self, uow: UnitOfWork, rows: Mapping[str, Row], *, waiting: bool) -> None:
        self._uow = uow
        self._world = world = uow.world
        last = None if waiting else uow.month(world.turn - 1, powers=())
        self._last_months = last.battles if last else ()
        self._is_before_the_fighting = not waiting and not world.settled
        self._fought = self._last_months if self._is_before_the_fighting else world.battles
        self._releases: dict[int, Sequence[Release]] = {}
        self._records: dict[str, EventRecord] = {}
        if self._fought:
            self._rehearse(rows, waiting=waiting)

    def _rehearse(self, rows: Mapping[str, Row], *, waiting: bool) -> None:
        """Find what will have been released by the time of the events, and where each loss will be."""
        trial = self._world.copy()
        rules = self._uow.settings.rules
        month: Month | None
        if waiting:
            trial.inbox.events |= rows
            month = run_month(trial, GameConfig(rules))
            records = month.events
        else:
            for key, row in rows.items():
                apply_event(trial, rules, row, id=event_id(trial.turn, key))
            month = self._uow.month(trial.turn - 1) if self._is_before_the_fighting else None
            records = trial.events
        self._records = {record.id: record for record in records}
        if month:
            self._releases = {id: report.releases for id, report in month.reports.items()}
        else:
            self._releases = {p.id: [each for each in p.log.releases if each.resolved] for p in trial.powers.values()}

    def check(self, row: Row) -> Iterator[Problem]:
        """Find a Battle that names none."""
        name = row.cells.get("Battle", PRIVATE)
        battles = (*self._world.battles, *self._last_months)
        if name_key(name) != PRIVATE and not battle_named(battles, name):
            message = unknown("battle", name, (battle.name for battle in battles))
            yield row.problem("unknown-battle", message, "Battle")

    def placed(self, key: str, row: Row) -> Row:
        """The row with its Battle and, if that was last month's, its Month and its place."""
        name = row.cells.get("Battle") or self._usual_battle(key, row)
        cells = {"Battle": name}
        if name_key(name) != PRIVATE:
            earlier, current = battle_named(self._last_months, name), battle_named(self._world.battles, name)
            if earlier and (self._is_before_the_fighting or not current):
                cells = {"Battle": earlier.name, "Month": show_turn(self._world.turn - 1), BATTLEFIELD: earlier.place}
        return replace(row, cells=row.cells | cells)

    def _usual_battle(self, key: str, row: Row) -> str:
        if loss := self._records.get(event_id(self._world.turn, key)):
            battles = [battle for battle in self._fought if loss.power in self._sides(battle)]
            if len(battles) > 1:
                battles = [battle for battle in battles if name_key(battle.place) in map(name_key, loss.places)]
            if battles:
                return battles[-1].name
        if self._fought or self._world.battles:
            fact = f"no battle's report will show this ({EventCommand.from_row(row)})"
            self._uow.warn("loss-unreported", f"{fact}; if one should, take it back and enter it with its battle")
        return PRIVATE

    def _sides(self, battle: Battle) -> set[int]:
        """The powers that cast in the battle, or were a casting's target."""
        phases = set(map(name_key, battle.phases))
        aims = {
            (caster, release.casting.target)
            for caster, releases in self._releases.items()
            for release in releases
            if name_key(release.phase) in phases
        }
        return {side for caster, target in aims for side in (caster, *_aimed_at(self._world, caster, target))}


def _aimed_at(world: World, caster: int, target: str) -> list[int]:
    """The powers that a Target names or, failing that, the only one that has a unit or a mage that it names."""
    words = ShortNames([target, name_key(target).replace("'s", "")])
    others = [power for power in world.powers.values() if power.id != caster]
    named = [power.id for power in others if any(map(words.having, (power.name, *power.former_names)))]
    owners = [power.id for power in others if any(map(words.having, _forces(power)))]
    return named or (owners if len(owners) == 1 else [])


def _forces(power: Power) -> set[str]:
    return {*(unit.name for unit in power.units.values()), *(mage.circle or mage.name for mage in power.mages.values())}


def report_warnings(world: World, events: Iterable[EventRecord]) -> Iterator[Problem]:
    """Give the words with which a battle's public report will list each of these losses."""
    for loss in events:
        if loss.battle and loss.public:
            told = f"{world.powers[loss.power].name}: {loss.public}"
            fact = f"the public report of {loss.battle.battle} will show this ({told})"
            yield Problem("loss-reported", f"{fact}; to keep it out, take it back and enter it as private")


def with_full_names(uow: UnitOfWork, command: EventCommand) -> EventCommand:
    """Complete a power's name that was given in part, and a mage's with a warning."""
    situation = uow.situation
    row = command.to_row()
    completed = {}
    for column in ("Power", "To"):
        typed = row.cells.get(column, "")
        if typed and situation.power_id(typed) is None:
            completed[column] = situation.full_name(typed) or typed
    power = uow.world.find(completed.get("Power", command.power))
    event = EVENTS.get(name_key(command.event))
    if power and event and event.names_mages != "never" and command.subject:
        subject = with_full_mage_name(power, command.subject, only_mages=event.names_mages == "always")
        if subject != command.subject:
            uow.warnings.append(row.problem("short-name", taken_as(command.subject, subject), "Subject"))
            completed["Subject"] = subject
    return EventCommand.from_row(replace(row, cells=row.cells | completed)) if completed else command


def not_yet_applied(uow: UnitOfWork, commands: Iterable[EventCommand], workbook: str) -> dict[str, EventCommand]:
    """The events that happen now, by key, less any that this workbook has applied before."""
    seen: Counter[str] = Counter()
    fresh = {}
    for command in commands:
        if command.waits:
            continue
        seen[command.key()] += 1
        key = fingerprint(workbook or uow.stamp, command.key(seen[command.key()]))
        if key not in uow.world.applied:
            fresh[key] = command
    return fresh


def apply_events(uow: UnitOfWork, commands: Mapping[str, EventCommand]) -> list[str]:
    """Make the events happen, and return what each power is told, so that the moderator sees all that a loss took."""
    past_rolls = {}
    for command in commands.values():
        event = EVENTS.get(name_key(command.event))
        power = uow.world.find(command.power)
        if not event or not power:
            continue
        if event.needs_past_rolls and (report := uow.report(uow.world.turn - 1, power.id)):
            past_rolls[power.id] = tuple(release for release in report.releases if release.outcome)
        is_early_loss = event.is_loss and command.when is None and not uow.world.settled
        if is_early_loss and len(uow.world.submission(power).rows(power)) > len(power.log.results):
            message = f"this comes before the month's orders of {power.name}; a loss in their course is 'after orders'"
            uow.warnings.append(command.to_row().problem("before-orders", message, "When"))

    before = uow.world.copy()
    rows = with_battles(uow, {key: command.to_row() for key, command in commands.items()}, waiting=False)
    ids = new_ids(uow.world, commands.values())
    uow.perform(ApplyEvents(tuple(rows.values()), keys=tuple(commands), recalled=past_rolls, ids=ids))
    uow.entered |= zip(ids, map(str, commands.values()), strict=True)
    records = uow.world.events[len(before.events) :]
    uow.warnings += doubtful_destinations(before, records)
    uow.warnings += report_warnings(uow.world, records)
    for power in uow.world.powers.values():
        was = before.powers[power.id]
        owed = {name: -balance for name, balance in power.balances.items() if balance < min(ZERO, was.balance(name))}
        if owed:
            uow.warn("arrears", f"this leaves {power.name} in arrears by {show_amounts(owed)}")
    return uow.notices_since(before)


def doubtful_destinations(world: World, records: Iterable[EventRecord]) -> Iterator[Problem]:
    """Warn the moderator of a destination that is nearly the name of any power's place."""
    destinations = [record.destination for record in records if record.destination]
    known = {key: place.name for key, place in world.places.items()}
    for power in world.playing if destinations else ():
        known |= known_places(power)
    for place in destinations:
        if guess := similar_place(place, known):
            yield Problem("unknown-place", f"'{place}' is a new place; did you mean {guess}?")


def changes_to_waiting(
    uow: UnitOfWork, commands: Iterable[EventCommand], workbook: str, listed: Set[str]
) -> dict[str, Row | None]:
    """The waiting events to store by key, and None for each that the workbook has `listed` and holds no longer.

    A command adds to those that wait, where a workbook's rows stand for the ones that read the same.
    """
    waiting = uow.world.inbox.events
    seen: Counter[str] = Counter()
    entered = {}
    for command in commands:
        if not command.waits:
            continue
        words = command.key()
        seen[words] += 1
        while not workbook and command.key(seen[words]) in waiting:
            seen[words] += 1
        entered[command.key(seen[words])] = command.to_row()

    entered = with_battles(uow, entered, waiting=True)
    changes: dict[str, Row | None] = {
        key: row for key, row in entered.items() if key not in waiting or waiting[key].cells != row.cells
    }
    for key, row in waiting.items():
        if key in listed and key not in entered:
            changes[key] = None
            uow.warn("event-withdrawn", f"withdrawn, since its row is gone: {EventCommand.from_row(row)}")
    return changes


def withdraw_event(uow: UnitOfWork, command: EventCommand) -> list[str]:
    """Take back a waiting event: of several that read the same, the last."""
    command = with_full_names(uow, command)
    waiting = {key: EventCommand.from_row(row) for key, row in uow.world.inbox.events.items()}
    matching = [key for key, event in waiting.items() if event.key() == command.key()]
    if not matching:
        raise Refused(Problem("unknown-event", unknown("waiting event", str(command), map(str, waiting.values()))))
    key = matching[-1]
    uow.perform(Decide(events={key: None}))
    return [f"withdrawn: {waiting[key]}"]
