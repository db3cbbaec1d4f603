"""One power's months played with no other in sight: a player's check, the forecast, and the trial of a casting."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from loe.engine.model.castings import counts_as_major, names
from loe.engine.model.holdings import Casting, Form, Mage, State, Unit
from loe.engine.model.parcels import contents
from loe.engine.model.power import Power
from loe.engine.model.questions import Answer, Question, Ruling
from loe.engine.model.records import Entry, Log, NoticeKind, Release, Report, Result
from loe.engine.model.situation import Situation
from loe.engine.model.submission import Submission
from loe.engine.model.world import GameConfig, Place, World
from loe.engine.phases.closing import close_month, file_report, take_back_offers
from loe.engine.phases.plan import plan
from loe.engine.phases.resolution import resolve_releases
from loe.modules.attached import find_module
from loe.modules.risk import Risk
from loe.rules import limits
from loe.rules.calendar import first_week, show_turn, turn_of
from loe.rules.problems import Problem, Refused
from loe.rules.quote import Account, Quote
from loe.rules.rows import Row
from loe.rules.text import name_key


class MonthPreview(Struct, frozen=True):
    """A month as it will go if no die, event or other power intervenes. `power` is its state afterwards."""

    report: Report
    entries: tuple[Entry, ...]
    questions: tuple[Question, ...]
    power: Power
    castings: Mapping[int, Casting] = {}
    """By number, as they stand before the closing."""
    released: frozenset[int] = frozenset()
    """The numbers of the castings that it releases."""


def for_player(power: Power) -> Power:
    """A copy of the power without what only the moderator is told."""
    power = power.copy()
    power.log.notices = [notice for notice in power.log.notices if notice.is_for_player]
    return power


def preview_month(
    power: Power, submission: Submission, situation: Situation, places: Mapping[str, Place] | None
) -> MonthPreview:
    """Plays the open month on a copy of the power. Given the places, each release shows its odds."""
    power = for_player(power)
    power.unposted.clear()
    world = World(situation.turn, {power.id: power}, places=dict(places or {}))
    world.inbox.battles = situation.battles
    occupied = set(power.whereabouts)
    questions = plan(power, submission, situation)
    released = frozenset(release.casting.number for release in power.log.releases)
    if places is None:
        power.log.releases.clear()
    else:
        resolve_releases(world, GameConfig(situation.rules))
        _warn_of_unknown_weaves(power, occupied)
        _warn_of_short_stays(power, situation.turn)
    for offer in take_back_offers(power, situation.turn):
        text = f"These figures count your offer of {contents(offer)} as returned. If the trade is made, it goes."
        power.tell(text, kind=NoticeKind.OFFER, subject=offer.order)
    castings = dict(power.castings)
    close_month(world, situation.rules)
    report = file_report(power, situation.turn, situation.rules, (), ())
    return MonthPreview(report, tuple(power.unposted), tuple(questions), power, castings, released)


def _warn_of_unknown_weaves(power: Power, occupied: set[str]) -> None:
    """Warns where the odds assume a weave, since a power knows it only where it had forces before the orders."""
    places = (r.casting.place for r in power.log.releases if r.odds and find_module(r.module).feels_weave)
    for place in dict.fromkeys(places):
        if place and name_key(place) not in occupied:
            text = f"The odds at {place} assume a stable weave: you have nobody there to tell you otherwise."
            power.tell(text, "weave-unknown")


def _warn_of_short_stays(power: Power, turn: int) -> None:
    """Warns of beings that leave at the end of the month of their release, and not a month after it."""
    released = (release.casting for release in power.log.releases if not release.spoiled)
    leaving = [casting for casting in released if casting.form is Form.SUMMONING and casting.last_month <= turn]
    if leaving:
        month = show_turn(turn)
        power.tell(f"{names(leaving)}: released in {month}, and gone at the end of that same month.", "ends-at-once")

    ordered = {result.id for result in power.log.results}
    by_month = defaultdict[int, list[Casting]](list)
    for casting in power.castings.values():
        is_on_its_way = casting.state is State.PREPARING and casting.then is State.ACTIVE
        if casting.form is Form.SUMMONING and is_on_its_way and casting.origin in ordered and not casting.year:
            by_month[turn_of(casting.ready)].append(casting)
    for ready, castings in by_month.items():
        text = (
            f"{names(castings)}: to be released in {show_turn(ready)}, and gone at the end of that same month. "
            "The option year keeps the beings longer, and store keeps the summoning until it is needed."
        )
        power.tell(text, "ends-at-once")


def months_after(month: MonthPreview, situation: Situation, through: int) -> Iterator[MonthPreview]:
    """The months that follow if the player sends nothing more."""
    for turn in range(month.report.turn + 1, through + 1):
        power = replace(month.power, standing=list(_where_typed(month)))
        month = preview_month(power, Submission(), situation.in_month(turn), None)
        yield month


def _where_typed(month: MonthPreview) -> Iterator[Row]:
    """The standing orders that it leaves, each in the place of the row that gave it, so that a fault points there."""
    results = iter(month.report.results)
    for row in month.power.standing:
        typed = next(result.row for result in results if result.again == row.cells)
        yield replace(row, number=typed.number, file=typed.file, sheet=typed.sheet, letters=typed.letters)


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
        major = counts_as_major(casting, situation.rules)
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
            tried = replace(booked.copy(), standing=[], deferred=[], proposals=[], unposted=[], log=log)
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
        """Whether a later month would accept fewer of the held and repeating orders, with its mages at this work."""
        situation, _, closed = self._month(trial.turn)
        if not (closed.power.standing and situation.rules.one_preparation_at_a_time):
            return False
        power = closed.power.copy()
        for casting in trial.castings:
            mage = power.mages[name_key(casting.mage)]
            power.put(replace(mage, busy_until=max(mage.busy_until, casting.ready)))
        later = months_after(replace(closed, power=power), situation, turn_of(trial.ready))
        return any(_accepted(month) < _accepted(self._month(month.report.turn).closed) for month in later)


def _planned(power: Power, situation: Situation, orders: Submission) -> _PlannedMonth:
    booked = power.copy()
    plan(booked, orders, situation)
    return _PlannedMonth(situation, booked, preview_month(power, orders, situation, None))


def _accepted(month: MonthPreview) -> int:
    return sum(result.accepted for result in month.report.results)
