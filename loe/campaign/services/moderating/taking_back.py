"""Finding an event by its id, and taking it back."""

from collections.abc import Iterator

from loe.campaign.services.moderating.asset_income import income_left
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.acts import Decide, VoidEvent
from loe.engine.events.command import EventCommand
from loe.engine.events.taking_back import TAKEN_BACK, refuse
from loe.engine.model.event_records import EventRecord, PowerDiff, event_id, turn_of_event
from loe.engine.model.records import Line, Result
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem, Refused
from loe.rules.text import fold, nearest


def void_event(uow: UnitOfWork, id: str, reason: str) -> list[str]:
    """One that still waits for the orders is withdrawn. Returns what was done."""
    world = uow.world
    id = fold(id)
    for key, row in world.inbox.events.items():
        if event_id(world.turn, key) == id:
            uow.perform(Decide(events={key: None}))
            return [f"withdrawn: {EventCommand.from_row(row)}"]

    record = find_record(uow, id)
    for effect in record.effects:
        if effect.after.retired and record.next_month < world.turn:
            refuse(record, f"a month has been run without {effect.after.name}")
        _refuse_if_an_order_needed_it(uow, record, effect)
    income = list(income_left(uow, record))
    told_before = {power.id: len(power.log.notices) for power in world.powers.values()}
    uow.perform(VoidEvent(record, lines=tuple(_lines_of(uow, record)), reason=reason))
    if record.next_month < world.turn:
        uow.warn("months-stand", "the months run since stand as they were played, and no income is moved")
    for sentence in income:
        uow.warn("months-stand", f"{sentence}; to correct that, use loe adjust")
    done = [f"Taken back, for {world.powers[record.power].name}: {record.told}"]
    for power in uow.world.powers.values():
        told = (notice.text for notice in power.log.notices[told_before[power.id] :])
        done += [f"{power.name}: {text}" for text in told if not text.startswith(TAKEN_BACK)]
    return done


def find_record(uow: UnitOfWork, id: str) -> EventRecord:
    world = uow.world
    if id in world.voided_events:
        raise Refused(Problem("already-void", f"event {id} has been taken back already"))
    turn = turn_of_event(id)
    month = uow.month(turn, powers=()) if turn is not None and turn < world.turn else None
    records = {record.id: record for record in (month.events if month else world.events)}
    if id not in records:
        guess = nearest(id, records, cutoff=0.8)
        way_out = f"did you mean {guess}?" if guess else "the Events sheet and page give each event's id"
        raise Refused(Problem("unknown-event", f"no event '{id}'; {way_out}"))
    return records[id]


def _refuse_if_an_order_needed_it(uow: UnitOfWork, record: EventRecord, effect: PowerDiff) -> None:
    """An order may leave no trace on them, and yet owe its acceptance to a new design or a mage's freedom or rank."""
    power = uow.world.powers[effect.after.id]
    mages = set() if record.is_loss else effect.after.mages.keys()
    designs = effect.after.units.keys() - effect.before.units.keys()
    if not mages and not designs:
        return
    for result in _later_results(uow, record, effect):
        members = power.members(result.row.cells.get("Mage", ""))
        needed_it = fold(result.unit) in designs or any(fold(mage.name) in mages for mage in members)
        if result.accepted and needed_it:
            refuse(record, f"in {show_turn(result.turn)} row {result.row.number} ordered {result.summary}")


def _later_results(uow: UnitOfWork, record: EventRecord, effect: PowerDiff) -> Iterator[Result]:
    power = uow.world.powers[effect.after.id]
    for turn in range(record.turn, uow.world.turn + 1):
        played = power.log if turn == uow.world.turn else uow.report(turn, power.id)
        results = [result for result in played.results if not result.is_held] if played else []
        first = effect.played if turn == record.turn else 0
        yield from (result for result in results[first:] if result.id not in power.voided)


def _lines_of(uow: UnitOfWork, record: EventRecord) -> Iterator[Line]:
    """Like events make like entries, so each takes the latest that has not been taken back."""
    entries = [entry for effect in record.effects for entry in effect.entries]
    lines = list(uow.journal.lines(since=record.turn)) if entries else []
    taken = {line.entry.reverses for line in lines}
    for entry in entries:
        line = next(line for line in reversed(lines) if line.entry == entry and line.number not in taken)
        taken.add(line.number)
        yield line
