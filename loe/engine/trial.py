"""Trying a casting beside a power's other orders: its price and risk, and the months in which it would fit."""

from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from loe.engine.model.holdings import Casting, Mage, Unit
from loe.engine.model.power import Power
from loe.engine.model.records import Log, Release, Result
from loe.engine.model.situation import Answer, Ruling, Situation
from loe.engine.model.submission import Submission
from loe.engine.model.world import GameConfig, Place, World
from loe.engine.phases.plan import plan
from loe.engine.phases.resolution import resolve_releases
from loe.engine.preview import MonthPreview, preview_month
from loe.modules.risk import Risk
from loe.rules import limits
from loe.rules.amounts import Account, Quote
from loe.rules.calendar import MONTHS_PER_YEAR, first_week, turn_of
from loe.rules.problems import Problem, Refused
from loe.rules.rows import Row
from loe.rules.text import name_key

_AMPLE = Decimal(limits.AMOUNT // 2)
_MOST_TRIES = 3
"""As it stands, with its faults waived, and with its questions answered."""


class Trial(Struct, frozen=True):
    """An order as one more row of the month `turn`. Its `result` may be a refusal; it is priced all the same.

    The quote's problems are the limits that it breaks, not counting the balance or a mage who is busy.
    """

    turn: int
    result: Result
    quote: Quote
    warnings: tuple[Problem, ...]
    mage: Mage
    """Whoever does its first casting, with the free classes of the power's assets added to her own."""
    castings: tuple[Casting, ...]

    @property
    def ready(self) -> int:
        """The week in which its last casting is ready."""
        return max(casting.ready for casting in self.castings)


class _PlannedMonth(NamedTuple):
    situation: Situation
    booked: Power
    """With the month's orders given, before its closing."""
    closed: MonthPreview


class TrialBench:
    """A power's orders, played ahead as far as the trials on it need. A `unit` is lent to the power for each trial."""

    def __init__(self, power: Power, situation: Situation, orders: Submission, unit: Unit | None = None) -> None:
        self._now = situation.turn
        self._unit = unit
        self._months = [_planned(power, situation, orders)]

    def trial(self, cells: dict[str, str], turn: int | None = None) -> Trial:
        """Try an order below those of that month, by default the open one. It is refused if it cannot be priced."""
        situation, booked, _ = self._month(self._now if turn is None else turn)
        first, last, tried = self._run(cells, situation, booked)
        castings = tuple(tried.trace.begun)
        starts = min(casting.starts for casting in castings)
        passing = ("cannot-afford", "mage-busy") if starts > first_week(situation.turn) else ("cannot-afford",)
        charges = (posting for entry in tried.unposted for posting in entry.postings)
        quote = Quote(
            charges=tuple(charge for charge in charges if charge.account is not Account.HOLDINGS),
            working=last.working,
            weeks=max(casting.ready for casting in castings) - starts,
            problems=tuple(problem for problem in first.problems if problem.code not in passing),
        )
        warnings = [warning for warning in last.warnings if warning.code != "waived"]
        warnings += [Problem("needs-ruling", asked.facts) for asked in last.questions if asked.topic != "refusal"]
        warnings += [problem for problem in first.problems if problem.code in passing[1:]]
        mage = booked.mages[name_key(castings[0].mage)]
        free_aoe = booked.benefits(situation.catalogue).free_aoe_at(mage.place, mage.free_aoe).value
        return Trial(situation.turn, first, quote, tuple(warnings), replace(mage, free_aoe=free_aoe), castings)

    def months(self) -> Iterator[int]:
        """The months worth trying: up to a year after all work has ended but that of unchanging monthly orders."""
        turn = last = self._now
        while turn <= min(last + MONTHS_PER_YEAR, self._now + limits.FORECAST_MONTHS - 1):
            yield turn
            closed = self._month(turn).closed
            if turn == self._now or any(each.is_held or each.again != each.row.cells for each in closed.report.results):
                last = max([turn, *(turn_of(mage.busy_until) for mage in closed.power.mages.values())])
            turn += 1

    def first_free(self, cells: dict[str, str], turns: Iterable[int], by: int | None = None) -> Trial | None:
        """Try those months until the order starts in one, is ready `by` then, and is in no later order's way."""
        for turn in turns:
            trial = self.trial(cells, turn)
            is_able = all(problem.code == "cannot-afford" for problem in trial.result.problems)
            if is_able and (by is None or turn_of(trial.ready) <= by) and not self._is_in_the_way(trial):
                return trial
        return None

    def risk(self, trial: Trial, places: Mapping[str, Place]) -> Risk | None:
        """The odds of the trial's first casting, where its mage is, after the releases of its month."""
        if not trial.mage.module:
            return None
        situation, booked, _ = self._month(trial.turn)
        power = booked.copy()
        casting = replace(trial.castings[0], place=trial.castings[0].place or trial.mage.place)
        major = casting.counts_as_major(situation.rules)
        power.log.results.append(replace(trial.result, id="trial"))
        power.log.releases.append(Release(casting, week=casting.ready, major=major, order="trial"))
        resolve_releases(World(trial.turn, powers={power.id: power}, places=dict(places)), GameConfig(situation.rules))
        return power.log.releases[-1].risk

    def _month(self, turn: int) -> _PlannedMonth:
        while len(self._months) <= turn - self._now:
            situation, _, closed = self._months[-1]
            self._months.append(_planned(closed.power, situation.in_month(situation.turn + 1), Submission()))
        return self._months[turn - self._now]

    def _run(self, cells: dict[str, str], situation: Situation, booked: Power) -> tuple[Result, Result, Power]:
        """Return the order's result as things stand, and its result and power once it is afforded and allowed."""
        rulings: dict[str, Ruling] = {}
        results: list[Result] = []
        for _ in range(_MOST_TRIES):
            log = Log(opened=True, risked=dict(booked.log.risked))
            tried = replace(_no_orders(booked.copy()), unposted=[], log=log)
            if results:
                tried.balances = dict.fromkeys(tried.balances, _AMPLE)
            if self._unit:
                tried.put(self._unit)
            plan(tried, Submission.of([Row(cells)]), replace(situation, rulings=rulings))
            results.append(tried.log.results[-1])
            if results[-1].accepted:
                return results[0], results[-1], tried
            for question in results[-1].questions:
                rulings[question.id] = Ruling(Answer.WAIVE if question.topic == "refusal" else Answer.APPROVE, "")
        raise Refused(*results[0].problems)

    def _is_in_the_way(self, trial: Trial) -> bool:
        """Whether a later month would accept fewer of its mages' held and repeating orders, with them at this work."""
        situation, _, closed = self._month(trial.turn)
        if not (closed.power.standing and situation.rules.one_preparation_at_a_time):
            return False
        idle, busy = closed.power, closed.power.copy()
        for casting in trial.castings:
            mage = busy.mages[name_key(casting.mage)]
            busy.put(replace(mage, busy_until=max(mage.busy_until, casting.ready)))
        team = trial.mage.circle or trial.mage.name
        names = {name_key(name) for name in (team, *(mage.name for mage in idle.members(team)))}
        for turn in range(trial.turn + 1, turn_of(trial.ready) + 1):
            situation, _, expected = self._month(turn)
            rows = (each.row for each in expected.report.results if _bears_on(names, each.row) and each.accepted)
            theirs = Submission.of(rows)
            without, beside = (preview_month(_no_orders(each), theirs, situation, None) for each in (idle, busy))
            if _accepted(beside) < _accepted(without):
                return True
            idle, busy = without.power, beside.power
        return False


def _bears_on(mages: set[str], row: Row) -> bool:
    """Whether an order can matter to those mages' calendars. Another mage's does not, nor does a payment."""
    return name_key(row.cells["Mage"]) in mages if "Mage" in row.cells else "Amount" not in row.cells


def _no_orders(power: Power) -> Power:
    return replace(power, standing=[], deferred=[], proposals=[])


def _planned(power: Power, situation: Situation, orders: Submission) -> _PlannedMonth:
    booked = power.copy()
    plan(booked, orders, situation)
    return _PlannedMonth(situation, booked, preview_month(power, orders, situation, None))


def _accepted(month: MonthPreview) -> int:
    return sum(result.accepted for result in month.report.results)
