"""Entering events: those that happen now, and those that wait for the month's orders."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Set

from msgspec.structs import replace

from loe.campaign.services.battle_losses import report_warnings, with_battles
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.acts import ApplyEvents, Decide
from loe.engine.events import EVENTS
from loe.engine.events.command import EventCommand, new_ids
from loe.engine.events.context import with_full_mage_name
from loe.engine.model.codec import fingerprint
from loe.engine.model.event_records import EventRecord
from loe.engine.model.places import known_places, similar_place
from loe.engine.model.world import World
from loe.rules.amounts import ZERO, show_amounts
from loe.rules.problems import Problem, Refused
from loe.rules.rows import Row
from loe.rules.text import name_key, taken_as, unknown


def with_full_names(uow: UnitOfWork, command: EventCommand) -> EventCommand:
    """Complete a power's or a mage's name that was given in part, with a warning."""
    situation = uow.situation
    row = command.to_row()
    completed = {}
    for column in ("Power", "To"):
        typed = row.cells.get(column, "")
        for warning in situation.short_name_warnings(typed) if typed else ():
            uow.warnings.append(row.locate(replace(warning, column=column)))
            completed[column] = situation.full_name(typed) or typed
    power = uow.world.find(completed.get("Power", command.power))
    event = EVENTS.get(name_key(command.event))
    if power and event and event.names_mages != "never" and command.subject:
        subject = with_full_mage_name(power, command.subject, only_mages=event.names_mages == "always")
        if subject != command.subject:
            uow.warnings.append(row.locate(Problem("short-name", taken_as(command.subject, subject), "Subject")))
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
            uow.warnings.append(command.to_row().locate(Problem("before-orders", message, "When")))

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


def describe_waiting(row: Row | None) -> str:
    """One line on a waiting event that is stored or, for None, withdrawn."""
    if row is None:
        return "An event that waited for the orders is withdrawn."
    return f"After the orders: {EventCommand.from_row(row)}"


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
