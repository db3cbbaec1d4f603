"""Voiding an order: finding it in the months that have been run, with all that followed from it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction

from msgspec import Struct
from msgspec.structs import replace

from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.acts import Void
from loe.engine.model.records import Line, Report, Result, Status, turn_of_order
from loe.engine.model.world import World
from loe.engine.orders.actions import ACTIONS
from loe.engine.orders.voiding import Aftermath, Supply
from loe.engine.phases.opening import unit_upkeep_memo
from loe.engine.phases.plan import plan
from loe.engine.void.dependents import relied_on, share_a_casting
from loe.engine.void.expired_income import expired_income
from loe.rules.amounts import total
from loe.rules.calendar import show_turn, year_start
from loe.rules.numbers import round_up
from loe.rules.problems import Problem, Refused
from loe.rules.text import fold, listing


class Voided(Struct, frozen=True):
    """`dependents` are the other orders that relied on it. They stand until they are voided too."""

    effects: tuple[str, ...]
    dependents: tuple[str, ...]


def void_order(uow: UnitOfWork, name: str, turn: int, row: int, reason: str, file: str = "") -> Voided:
    power = uow.power(name, retired_too=True)
    month = uow.month(turn)
    if not month or power.id not in month.reports:
        message = f"{power.name} has not played {show_turn(turn)}; name a month that has been run"
        raise Refused(Problem("wrong-turn", message))
    result = _find(month.reports[power.id], row, file)
    if result.id in power.voided:
        raise Refused(Problem("already-void", f"that order ({result.summary}) has been voided already"))

    sides = [(month.reports[power.id], result)]
    sides += [
        (report, other) for report in month.reports.values() for other in report.results if other.id == result.partner
    ]
    lines = list(uow.journal.lines(since=year_start(turn)))
    later = list(_reports_after(uow, turn))
    orders = [_PastOrder(uow, report, side, later) for report, side in sides]
    dependents = tuple(dependent for order in orders for dependent in order.dependents())
    ids = {side.id for _, side in sides}
    act = Void(
        turn=turn,
        results={order.power: order.with_batches_taken() for order in orders},
        lines=tuple(line for line in lines if line.entry.order in ids),
        reason=reason,
        sequels={order.power: order.sequel(lines) for order in orders},
    )

    told = {id: len(each.log.notices) for id, each in uow.world.powers.items()}
    uow.perform(act)
    effects = (
        f"{each.name}: {notice.text}"
        for id, each in uow.world.powers.items()
        for notice in each.log.notices[told[id] :]
    )
    return Voided(tuple(effects), dependents)


def _reports_after(uow: UnitOfWork, turn: int) -> Iterator[Report]:
    """The open month's are as far as it has been played."""
    for later in range(turn + 1, uow.world.turn):
        if month := uow.month(later):
            yield from month.reports.values()
    for power in uow.world.playing:
        log = power.log
        yield Report(power.id, power.name, uow.world.turn, {}, results=tuple(log.results), releases=tuple(log.releases))


class _PastOrder:
    def __init__(self, uow: UnitOfWork, report: Report, result: Result, later: Sequence[Report]) -> None:
        self.power = report.power
        self._uow = uow
        self._report = report
        self._result = result
        self._later = later
        self._supplies = ACTIONS[result.action].void.supplies
        self._before = self._world_before()

    def _world_before(self) -> World:
        """As it stood before the turn, or the settled phase, that played the order."""
        journal = self._uow.journal
        seals = [seal for act in ("settle", "turn") for seal in journal.seals(act=act, turn=self._report.turn)]
        worlds = (self._uow.world_at(seal.number - 1) for seal in reversed(seals) if not journal.is_undone(seal.number))
        return next(
            world
            for world in worlds
            if all(played.id != self._result.id for played in world.powers[self.power].log.results)
        )

    def with_batches_taken(self) -> Result:
        """Version 0.1 did not record which batches an order took, so its month is planned again to see."""
        result = self._result
        if result.took_batches or not result.unit:
            return result
        power = self._before.powers[self.power].copy()
        plan(power, self._before.submission(power), self._before.situation(self._uow.settings.rules), result.id)
        again = next((played for played in power.log.results if played.id == result.id), result)
        return replace(result, took_batches=again.took_batches)

    def dependents(self) -> Iterator[str]:
        found = list(relied_on(self._result, self._report, self._later))
        if self._supplies is Supply.ALLOWANCE:
            unpaid = (build.origin for build in self._before.powers[self.power].builds if build.owed)
            found[:0] = self._look_up(dict.fromkeys(unpaid))
        for report, other in found:
            if other.id not in self._uow.world.powers[report.power].voided:
                yield f"{report.name}, {show_turn(report.turn)} row {other.row.number}: {other.summary}"

    def sequel(self, lines: Sequence[Line]) -> Aftermath:
        reports = [report for report in (self._report, *self._later) if report.power == self.power]
        releases = (release for report in reports for release in report.releases if release.order == self._result.id)
        return Aftermath(
            released=tuple(release.casting.number for release in releases),
            voided_since=self._voided_since(),
            upkeep=total(self._upkeep(lines)) if self._supplies is Supply.BATCHES else {},
            expired=expired_income(self._uow.world, self._result.id, lines),
        )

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
        """The power's own orders. A build that came with its import has none."""
        for id in filter(None, ids):
            report = self._uow.report(turn_of_order(id), self.power)
            if report:
                yield from ((report, other) for other in report.results if other.id == id)

    def _upkeep(self, lines: Sequence[Line]) -> Iterator[tuple[str, Decimal]]:
        """Its batches' share of each charge for their unit."""
        key = fold(self._result.unit)
        memo = unit_upkeep_memo(self._uow.world.powers[self.power].units[key])
        for line in lines:
            if line.entry.power != self.power or line.entry.memo != memo or line.entry.turn < self._report.turn:
                continue
            unit = self._uow.world_at(line.number).powers[self.power].units[key]
            built = sum(batch.share for batch in unit.batches.values() if batch.origin == self._result.id)
            for resource, change in line.entry.change.items():
                yield resource, round_up(Fraction(-change) * built / unit.owned)


def _find(report: Report, row: int, file: str) -> Result:
    on_row = by_file([result for result in report.results if result.row.number == row])
    found = {name: result for name, result in on_row.items() if not file or fold(name) == fold(file)}
    accepted = {name: result for name, result in found.items() if result.accepted}
    if len(accepted) == 1:
        return next(iter(accepted.values()))

    where = f"row {row} of {report.name}'s orders for {show_turn(report.turn)}"
    if accepted:
        files = listing((f"'{name}' ({result.summary})" for name, result in accepted.items()), "or")
        message = f"several files have a {where}; add --file with {files}"
    elif not found:
        message = f"{where} does not exist; see that month's Results sheet"
    elif (status := next(iter(found.values())).status) in (Status.RULING, Status.SCHEDULED):
        message = (
            f"{where} was carried over unpaid; void it in the month in which it ran, under its row on that "
            "Results sheet"
        )
    else:
        message = f"{where} was {status} and cost nothing"
    raise Refused(Problem("unknown-order", message))


def by_file(results: Sequence[Result]) -> dict[str, Result]:
    """A second result from a file of the same name is under `NAME #2`."""
    seen: Counter[str] = Counter()
    labelled = {}
    for result in results:
        name = result.row.file
        seen[name] += 1
        labelled[name if seen[name] == 1 else f"{name} #{seen[name]}"] = result
    return labelled
