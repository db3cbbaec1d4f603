"""Voiding an order or an event, and restating what the months since would have brought in and cost without it.

No order's outcome changes. Each month's opening is worked out twice, on the world as the ledger has it then: once with
the correction made and once without. The differences are carried through each closing, to see what would have expired.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.acts import Decide, Void, VoidEvent
from loe.engine.corrections.books import Adjustment, Restatement, net_changes
from loe.engine.corrections.events import refuse
from loe.engine.corrections.orders import relied_on, share_a_casting
from loe.engine.events.command import EventCommand
from loe.engine.model.event_records import EventRecord, PowerDiff, event_id, turn_of_event
from loe.engine.model.holdings import Purchase
from loe.engine.model.parcels import unpack
from loe.engine.model.power import Power
from loe.engine.model.records import EntryKind, Line, NoticeKind, Report, Result, Source, Status, turn_of_order
from loe.engine.model.world import World
from loe.engine.old_formats import with_batches_taken
from loe.engine.orders.action import Aftermath
from loe.engine.orders.actions import ACTIONS
from loe.engine.phases.closing import charge_gift_upkeep
from loe.engine.phases.plan import begin_month, plan
from loe.ledger.journal import Seal
from loe.reports.corrections import month_so_far
from loe.rules.amounts import ZERO, Account, total
from loe.rules.calendar import show_turn
from loe.rules.house import HouseRules
from loe.rules.problems import Problem, Refused
from loe.rules.remedies import WayOut
from loe.rules.text import join_with_and, name_key, nearest

Correction: TypeAlias = Void | VoidEvent
RESTATED = (EntryKind.INCOME, EntryKind.UPKEEP)
"""The entries that are put right here, and so are not reversed with an order."""
_AT_OR_AFTER_EXPIRY = (EntryKind.EXPIRY, EntryKind.DELIVERY, EntryKind.CORRECTION)


def perform_restated(uow: UnitOfWork, act: Correction, since: int) -> None:
    """Make the correction, with its restatement of the months from `since` on."""
    seals = [seal for seal in uow.journal.standing("void", "void-event", "settle", "turn") if seal.turn >= since]
    corrections = [(seal.number, uow.act_of(seal)) for seal in seals if seal.act in ("void", "void-event")]
    adjustments: list[Adjustment] = []
    missed = defaultdict[int, list[Purchase]](list)
    undue = defaultdict[int, list[Purchase]](list)
    for seal in (seal for seal in seals if seal.act in ("settle", "turn")):
        turn = seal.turn
        made_since = [each for at, each in corrections if at > seal.number and isinstance(each, Correction)]
        rules = uow.archive.get(uow.record_at(seal.number).rules, HouseRules)
        before = uow.world_at(seal.number - 1)
        after = uow.world_at(seal.number)
        situation = before.situation(rules)
        for actual, twin in _twins(before, rules, made_since, act):
            if actual.log.opened or not (seal.act == "turn" or after.powers[actual.id].log.opened):
                continue
            trainings, twins_trainings = _trainings_due(actual, turn), _trainings_due(twin, turn)
            missed[actual.id] += [each for each, takes in twins_trainings if takes and (each, False) in trainings]
            undue[actual.id] += [each for each, takes in trainings if takes and (each, False) in twins_trainings]
            for power in (actual, twin):
                begin_month(power, before.submission(power), situation)
            adjustments += _differences(actual, twin, turn)
        if seal.act != "turn":
            continue
        if heard := {power.id for power in before.playing if power.unasked and before.submission(power).is_sent}:
            pairs = _twins(_at_closing(before, rules), rules, made_since, act)
            for actual, twin in (pair for pair in pairs if pair[0].id in heard):
                charge_gift_upkeep(actual, turn)
                charge_gift_upkeep(twin, turn)
                adjustments += _differences(actual, twin, turn)
        earlier = [each for correction in made_since for each in correction.adjustments]
        closed = [after.powers[power.id] for power in before.playing]
        adjustments += _expiry_differences(uow, seal, closed, earlier, own=[*act.adjustments, *adjustments])
    uow.perform(replace(act, restatement=Restatement(tuple(adjustments), dict(missed), dict(undue))))


def _twins(
    past: World, rules: HouseRules, made_since: Sequence[Correction], act: Correction
) -> list[tuple[Power, Power]]:
    """Return each power that the correction changes in a past world: as the others have left it, and with this too."""
    actual = past.copy()
    for correction in made_since:
        correction.undo_in(actual, rules)
    twin = actual.copy()
    act.undo_in(twin, rules)
    return [(power, twin.powers[power.id]) for power in actual.playing if power != twin.powers[power.id]]


def _at_closing(before: World, rules: HouseRules) -> World:
    """Return the world after the month's orders, when given batches are charged. The ledger has no snapshot of it."""
    world = before.copy()
    for power in world.playing:
        plan(power, world.submission(power), world.situation(rules))
        unpack(power, power.log.parcels)
        power.log.parcels = []
    return world


def _trainings_due(power: Power, turn: int) -> list[tuple[Purchase, bool]]:
    """Return each training that ends at this opening, and whether its mage is in service to take it."""
    serving = {key for key, mage in power.mages.items() if mage.status == "active"}
    return [(each, name_key(each.trainee) in serving) for each in power.purchases if each.trainee and each.due <= turn]


def _differences(actual: Power, twin: Power, turn: int) -> Iterator[Adjustment]:
    """Yield each difference between the income and upkeep that the two have just posted."""
    terms = defaultdict[tuple[EntryKind, Source], list[tuple[str, Decimal]]](list)
    for power, sign in ((twin, 1), (actual, -1)):
        for entry in power.unposted:
            if entry.kind in RESTATED and entry.source:
                terms[entry.kind, entry.source] += ((name, sign * amount) for name, amount in entry.change.items())
    for (kind, source), amounts in terms.items():
        if change := total(amounts):
            yield Adjustment(actual.id, turn, change, f"put right for {show_turn(turn)}: {kind} {source.label(kind)}")


def _expiry_differences(
    uow: UnitOfWork, run: Seal, closed: Sequence[Power], earlier: Sequence[Adjustment], own: Sequence[Adjustment]
) -> Iterator[Adjustment]:
    """Yield how much more or less would have expired at that run's closing.

    `earlier` are the adjustments of the corrections made since then, and `own` are this one's so far.
    """
    turn = run.turn
    already = net_changes(each for each in earlier if each.closing <= turn)
    further = net_changes(each for each in own if each.closing <= turn)
    for power in closed:
        names = [name for name in power.expiring(turn) if name in further[power.id]]
        if not names:
            continue
        previous = uow.journal.seal_at(run.number - 1)
        lines = uow.journal.lines(power=power.id, until=turn, after=previous.number if previous else 0)
        late_entries = (line.entry for line in lines if line.entry.kind in _AT_OR_AFTER_EXPIRY)
        late = total(term for entry in late_entries for term in entry.change.items())
        unspent = {
            name: power.balance(name) - late.get(name, ZERO) + already[power.id].get(name, ZERO) for name in names
        }
        spared = ((name, max(ZERO, held) - max(ZERO, held + further[power.id][name])) for name, held in unspent.items())
        if change := total(spared):
            yield Adjustment(power.id, turn + 1, change, f"put right for {show_turn(turn)}: expiry", Account.EXPIRED)


class Voided(Struct, frozen=True):
    """What a void did, and the `dependents` that relied on the order. Those stand until they are voided too."""

    effects: tuple[str, ...]
    dependents: tuple[str, ...]


def void_order(
    uow: UnitOfWork, name: str, turn: int, row: int | None, reason: str, file: str = "", number: int | None = None
) -> Voided:
    """Void a past month's order by its `number` on the list or by its row, with the other side if it is a trade."""
    power = uow.power(name, retired_too=True)
    month = uow.month(turn)
    if not month or power.id not in month.reports:
        message = f"{power.name} has not played {show_turn(turn)}; name a month that has been run"
        raise Refused(Problem("wrong-turn", message))
    result = _find(month.reports[power.id], row, file, number)
    if result.id in power.voided:
        raise Refused(Problem("already-void", f"that order ({result.summary}) has been voided already"))

    sides = [(month.reports[power.id], result)]
    sides += [(each, other) for each in month.reports.values() for other in each.results if other.id == result.partner]
    lines = (line for line in uow.journal.lines(since=turn) if line.entry.kind not in RESTATED)
    orders = [_PastOrder(uow, report, side) for report, side in sides]
    dependents = tuple(dependent for order in orders for dependent in order.dependents())
    ids = {side.id for _, side in sides}
    act = Void(
        turn=turn,
        results={order.power: order.result() for order in orders},
        lines=tuple(line for line in lines if line.entry.order in ids),
        reason=reason,
        sequels={order.power: order.sequel() for order in orders},
    )

    before = uow.world.copy()
    perform_restated(uow, act, since=turn)
    return Voided(tuple(uow.notices_since(before)), dependents)


class _PastOrder:
    """An order that is to be voided, and what the ledger knows of what followed it."""

    def __init__(self, uow: UnitOfWork, report: Report, result: Result) -> None:
        self.power = report.power
        self._uow = uow
        self._report = report
        self._result = result
        self._before = self._world_before()

    def _later(self, powers: Sequence[int] | None = None) -> Iterator[Report]:
        """Yield the reports since then, a month at a time, as years of them would fill the memory."""
        world = self._uow.world
        months = (self._uow.month(turn, powers) for turn in range(self._report.turn + 1, world.turn))
        yield from (report for month in months if month for report in month.reports.values())
        yield from (month_so_far(each, world.turn, None) for each in world.playing)

    def _world_before(self) -> World:
        """Return the world just before the turn, or the settled phase, that played the order."""
        seals = self._uow.journal.standing("settle", "turn", turn=self._report.turn)
        worlds = (self._uow.world_at(seal.number - 1) for seal in reversed(seals))
        id = self._result.id
        return next(world for world in worlds if all(each.id != id for each in world.powers[self.power].log.results))

    def result(self) -> Result:
        return with_batches_taken(self._result, self._before, self.power, self._uow.settings.rules)

    def dependents(self) -> Iterator[str]:
        found = list(relied_on(self._result, self._report, self._later()))
        if ACTIONS[self._result.action].void.gives_allowance:
            unpaid = (build.origin for build in self._before.powers[self.power].builds if build.owed)
            found[:0] = self._look_up(dict.fromkeys(unpaid))
        for report, other in found:
            if other.id not in self._uow.world.powers[report.power].voided:
                yield f"{report.name}, {show_turn(report.turn)} {other.label}: {other.summary}"

    def sequel(self) -> Aftermath:
        reports = [report for report in (self._report, *self._later([self.power])) if report.power == self.power]
        releases = (release for report in reports for release in report.releases if release.order == self._result.id)
        released = tuple(release.casting.number for release in releases)
        return Aftermath(released=released, voided_since=self._voided_since())

    def _voided_since(self) -> tuple[Result, ...]:
        voided_then = set(self._before.powers[self.power].voided)
        since = [id for id in self._uow.world.powers[self.power].voided if id not in voided_then]
        earlier = [
            (report.turn, report.results.index(other), other)
            for report, other in self._look_up(since if self._result.took else ())
            if share_a_casting(other, self._result)
        ]
        own_place = (self._report.turn, self._report.results.index(self._result))
        earlier.sort(key=lambda each: each[:2], reverse=True)
        return tuple(other for turn, position, other in earlier if (turn, position) < own_place)

    def _look_up(self, ids: Iterable[str]) -> Iterator[tuple[Report, Result]]:
        """Yield the power's own orders with those ids. A build that came with its import has no id."""
        for id in filter(None, ids):
            report = self._uow.report(turn_of_order(id), self.power)
            if report:
                yield from ((report, other) for other in report.results if other.id == id)


def _find(report: Report, row: int | None, file: str, number: int | None) -> Result:
    on_row = by_file([each for each in report.results if (each.number == number if number else each.row.number == row)])
    found = {name: result for name, result in on_row.items() if not file or name_key(name) == name_key(file)}
    accepted = {name: result for name, result in found.items() if result.accepted}
    if len(accepted) == 1:
        return next(iter(accepted.values()))

    where = f"{f'order {number}' if number else f'row {row}'} of {report.name}'s orders for {show_turn(report.turn)}"
    if accepted:
        orders = join_with_and((f"{each.label} in '{name}' ({each.summary})" for name, each in accepted.items()), "or")
        raise Refused(Problem("unknown-order", f"{where} could be {orders}", remedy=WayOut.CHOOSE_FILE))
    if not found:
        message = f"{where} does not exist; see that month's Results sheet"
    elif (status := next(iter(found.values())).status) in (Status.RULING, Status.SCHEDULED):
        message = (
            f"{where} was carried over unpaid; void it in the month in which it ran, under its number on that "
            "Results sheet"
        )
    else:
        message = f"{where} was {status} and cost nothing"
    raise Refused(Problem("unknown-order", message))


def by_file(results: Sequence[Result]) -> dict[str, Result]:
    """Return the results by their file's name. A second from a file of the same name is under `NAME #2`."""
    seen: Counter[str] = Counter()
    labelled = {}
    for result in results:
        name = result.row.file
        seen[name] += 1
        labelled[name if seen[name] == 1 else f"{name} #{seen[name]}"] = result
    return labelled


def void_event(uow: UnitOfWork, id: str, reason: str) -> list[str]:
    """Take back an event, or withdraw one that still waits for the orders. Return what was done."""
    world = uow.world
    id = name_key(id)
    for key, row in world.inbox.events.items():
        if event_id(world.turn, key) == id:
            uow.perform(Decide(events={key: None}))
            return [f"withdrawn: {EventCommand.from_row(row)}"]

    record = find_record(uow, id)
    for effect in record.effects:
        power = world.powers[effect.after.id]
        if effect.after.retired != effect.before.retired and (record.next_month < world.turn or power.log.opened):
            refuse(record, f"a month has been played {'without' if effect.after.retired else 'with'} {power.name}")
        _refuse_if_an_order_needed_it(uow, record, effect)
    before = world.copy()
    perform_restated(uow, VoidEvent(record, tuple(_lines_of(uow, record)), reason), since=record.turn)
    told = uow.notices_since(before, without=NoticeKind.TAKEN_BACK)
    return [f"Taken back, for {world.powers[record.power].name}: {record.told}", *told]


def find_record(uow: UnitOfWork, id: str) -> EventRecord:
    """Return the record of the event with that id, or refuse if it is unknown or taken back."""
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
    """Refuse if a later order named a design or a mage that the event gave, freed or changed."""
    power = uow.world.powers[effect.after.id]
    mages = set() if record.is_loss else effect.after.mages.keys()
    designs = effect.after.units.keys() - effect.before.units.keys()
    if not mages and not designs:
        return
    for result in _later_results(uow, record, effect):
        members = power.members(result.row.cells.get("Mage", ""))
        needed_it = name_key(result.unit) in designs or any(name_key(mage.name) in mages for mage in members)
        if result.accepted and needed_it:
            refuse(record, f"in {show_turn(result.turn)} {result.label} ordered {result.summary}")


def _later_results(uow: UnitOfWork, record: EventRecord, effect: PowerDiff) -> Iterator[Result]:
    power = uow.world.powers[effect.after.id]
    for turn in range(record.turn, uow.world.turn + 1):
        played = power.log if turn == uow.world.turn else uow.report(turn, power.id)
        results = [result for result in played.results if not result.is_held] if played else []
        first = effect.played if turn == record.turn else 0
        yield from (result for result in results[first:] if result.id not in power.voided)


def _lines_of(uow: UnitOfWork, record: EventRecord) -> Iterator[Line]:
    """Yield the event's ledger entries. Of entries that are alike, it takes the latest not yet reversed."""
    entries = [entry for effect in record.effects for entry in effect.entries]
    lines = list(uow.journal.lines(since=record.turn)) if entries else []
    taken = {line.entry.reverses for line in lines}
    for entry in entries:
        line = next(line for line in reversed(lines) if line.entry == entry and line.number not in taken)
        taken.add(line.number)
        yield line
