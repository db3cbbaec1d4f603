"""A power's plan, played ahead, and whether it goes through."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from decimal import Decimal
from operator import itemgetter
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from loe.engine.model.records import Result, Status
from loe.engine.model.submission import Submission
from loe.engine.orders.queue import HELD_IN_DOUBT
from loe.engine.preview import MonthPreview, months_after, preview_month
from loe.reports.corrections import Corrections, restated
from loe.reports.data import PowerView
from loe.reports.document import Paragraph
from loe.reports.markup import Tone
from loe.rules import limits
from loe.rules.amounts import ETHER, GEODES, ZERO, Amounts, show_amounts
from loe.rules.calendar import parse_turn, show_turn, year_end
from loe.rules.numbers import format_number
from loe.rules.problems import Problem, Refused, Unreadable
from loe.rules.text import joined, plural, sentence

RUNS_SHORT = "Something runs short in "
_NOTHING_SENT = Submission()
_CHANGE_BY_THE_MONTH = ("Month", "Repeat", "Delivery")


class Setback(Struct, frozen=True):
    """An order that the forecast leaves out: it will be refused, or it turns on a ruling.

    `result` is from the first of the `turns` in which that happens. There are several if the order repeats.
    """

    result: Result
    turns: tuple[int, ...]
    short: Amounts
    """How much more it would take to pay for it in the first of them."""

    @property
    def is_refusal(self) -> bool:
        """Whether it will be refused, rather than wait for a ruling."""
        return self.result.status is Status.REFUSED

    @property
    def when(self) -> str:
        """Its months, as in `Y1 M8 and 2 later months`."""
        first, *later = self.turns
        return f"{show_turn(first)} and {plural(len(later), 'later month')}" if later else show_turn(first)

    @property
    def fate(self) -> str:
        """What becomes of it, as in `will be refused in Y1 M8, 4 Ether short`."""
        if not self.is_refusal:
            return f"needs the moderator's ruling in {self.when}, and is not counted"
        short = f"{show_amounts(self.short)} short" if self.short else ""
        return joined(f"will be refused in {self.when}", short, separator=", ")

    @property
    def causes(self) -> list[str]:
        """Why it is refused, or what the moderator must rule on."""
        if self.is_refusal:
            return [problem.message for problem in self.result.problems]
        return [question.facts for question in self.result.questions]

    @property
    def label(self) -> str:
        """Which order of the open month's list it is, as in `Order 4`."""
        return self.result.label.capitalize()

    def __str__(self) -> str:
        return joined(sentence(f"{self.result.summary}: {self.fate}"), *map(sentence, self.causes))


class Forecast(Struct, frozen=True):
    """Each month from the open one, as it will go if no die, event or other power intervenes.

    A held or repeating order keeps its number, its file and its row. `stopped` says why the months end early.
    """

    power_view: PowerView
    months: tuple[MonthPreview, ...] = ()
    setbacks: tuple[Setback, ...] = ()
    stopped: str = ""

    @property
    def this_year(self) -> tuple[MonthPreview, ...]:
        """The months up to the end of the open year."""
        now = self.power_view.situation.turn
        return self.months[: year_end(now) - now + 1]

    @property
    def balances(self) -> dict[str, list[Decimal]]:
        """Each resource at the end of each month, but for those that stay at nothing. Those that run short lead."""
        closings = [month.report.balances for month in self.months]
        names = dict.fromkeys(name for balances in closings for name in balances)
        short = dict.fromkeys(name for balances in closings for name, left in balances.items() if left < 0)
        short |= dict.fromkeys(name for setback in self.setbacks for name in setback.short)
        figures = {name: [balances.get(name, ZERO) for balances in closings] for name in (*short, *names)}
        return {name: row for name, row in figures.items() if any(row) or name in (ETHER, GEODES, *short)}

    @property
    def later_orders(self) -> list[list[Result]]:
        """The results after the open month. Those of an order that goes the same way month after month are together."""
        runs: list[list[Result]] = []
        latest: dict[object, list[Result]] = {}
        for result in (result for month in self.months[1:] for result in month.report.results):
            if result.is_held:
                continue
            key = (order_key(result), result.status, result.spending, result.warnings)
            if key not in latest or latest[key][-1].turn != result.turn - 1:
                latest[key] = []
                runs.append(latest[key])
            latest[key].append(result)
        return runs

    def open_month(self, corrections: Corrections | None = None) -> MonthPreview:
        """The first month, restated, with a warning on each order that a later one will refuse."""
        month = self.months[0]
        later = defaultdict[Hashable, list[Setback]](list)
        for setback in self.setbacks:
            if setback.is_refusal and setback.turns[0] > month.report.turn:
                later[order_key(setback.result)].append(setback)
        results = tuple(self._warned(each, later) if each.again else each for each in month.report.results)
        return replace(month, report=restated(replace(month.report, results=results), corrections))

    def first_shortage(self) -> str:
        """The first shortage in any of its months, and then what it leaves out. Empty if all goes through."""
        arrears = [(month.report.turn, falls(month.report.balances)) for month in self.months]
        unpaid = [
            (each.turns[0], f"you cannot afford to {each.result.summary}") for each in self.setbacks if each.short
        ]
        turn, what = min((each for each in arrears + unpaid if each[1]), key=itemgetter(0), default=(0, ""))
        return joined(shortage(turn, what) if what else "", _left_out(self), self.stopped)

    def outlook(self) -> Paragraph:
        """Say whether the plan goes through, with an alarm if it does not."""
        if warning := self.first_shortage():
            return Paragraph("Forecast", warning, Tone.ALARM)
        until = f"the end of {show_turn(self.months[-1].report.turn)}"
        return Paragraph("Forecast", f"On income, upkeep and your orders so far, nothing runs short up to {until}.")

    def _warned(self, result: Result, refusals: Mapping[Hashable, list[Setback]]) -> Result:
        found = [
            problem.with_cause(f"it {setback.fate}: {problem.cause}", HELD_IN_DOUBT)
            for setback in refusals.get(order_key(result), ())
            for problem in setback.result.problems
        ]
        if held_until(result) - self.power_view.situation.turn >= limits.FORECAST_MONTHS:
            message = f"it is not checked, since loe looks at most {limits.FORECAST_MONTHS} months ahead"
            found.append(result.row.problem(HELD_IN_DOUBT, message, "Month"))
        if not found:
            return result
        others = [warning for warning in result.warnings if warning.code != HELD_IN_DOUBT]
        return replace(result, warnings=(*others, *found))


class Checked(NamedTuple):
    """The open month as it will go, and a forecast if one was asked for."""

    month: MonthPreview
    """With its odds, and with a warning on each held or repeating order that will be refused."""
    forecast: Forecast | None


def forecast_of(view: PowerView, submission: Submission | None = None) -> Forecast:
    """Play a power's orders ahead, to the year's end or the month of its last held order, whichever is later."""
    if view.power.retired:
        return Forecast(view)
    try:
        first = preview_month(view.power, submission or _NOTHING_SENT, view.situation, None)
    except Refused as refusal:
        return Forecast(view, stopped=_why_stopped(view.situation.turn, refusal))
    return _play_on(view, first, _horizon(first))


def check_month(
    view: PowerView, submission: Submission, through: int | None = None, corrections: Corrections | None = None
) -> Checked:
    """Check the open month, and forecast `through` a later one if that is given.

    The warnings look as far ahead as `forecast_of` does, however soon `through` is.
    """
    first = preview_month(view.power, submission, view.situation, view.places)
    now = view.situation.turn
    horizon = _horizon(first) if first.power.standing else now
    whole = _play_on(view, first, max(horizon, through or now))
    month = whole.open_month(corrections)
    if through is None:
        return Checked(month, None)
    months = (month, *whole.months[1 : through - now + 1])
    stopped = whole.stopped if months[-1].report.turn < through else ""
    return Checked(month, Forecast(view, months, tuple(_setbacks(months)), stopped))


def check_plan(view: PowerView, submission: Submission) -> Checked:
    """What `check_month` and `forecast_of` give, with the months played only once."""
    first = preview_month(view.power, submission, view.situation, view.places)
    whole = _play_on(view, first, _horizon(first))
    return Checked(whole.open_month(), whole)


def _play_on(view: PowerView, first: MonthPreview, last: int) -> Forecast:
    months = [first]
    stopped = ""
    try:
        months.extend(months_after(first, view.situation, last))
    except Refused as refusal:
        stopped = _why_stopped(months[-1].report.turn + 1, refusal)
    return Forecast(view, tuple(months), tuple(_setbacks(months)), stopped)


def parse_through(text: str, now: int, what: str) -> int:
    """Read the last month of a forecast, which must be neither past nor too far ahead. A fault starts with `what`."""
    furthest = now + limits.FORECAST_MONTHS - 1
    try:
        turn = parse_turn(text, now)
        if turn < now:
            raise Unreadable(f"{show_turn(turn)} is past; give {show_turn(now)} or a later month, with its year")
        if turn > furthest:
            limit = f"a forecast covers at most {limits.FORECAST_MONTHS} months"
            raise Unreadable(f"{limit}; give {show_turn(furthest)} or an earlier month")
    except Unreadable as error:
        raise Refused(Problem("unreadable", f"{what}: {error}")) from None
    return turn


def held_until(result: Result) -> int:
    """The month in which a held order runs. For any other, the month of the result."""
    month = result.again.get("Month")
    return parse_turn(month) if month else result.turn


def order_key(result: Result) -> Hashable:
    """A key that is the same for an order in every month of a forecast. One line of a post may hold several orders."""
    row = result.row
    cells = result.again or row.cells
    return row.file, row.number, *(text for column, text in cells.items() if column not in _CHANGE_BY_THE_MONTH)


def _horizon(first: MonthPreview) -> int:
    """The last month to forecast. A held order that repeats is followed to the end of the year in which it starts."""
    now = first.report.turn
    last = year_end(now)
    for result in first.report.results:
        starts = held_until(result)
        if starts - now < limits.FORECAST_MONTHS:
            last = max(last, year_end(starts) if "Repeat" in result.again else starts)
    return min(last, now + limits.FORECAST_MONTHS - 1)


def _setbacks(months: Sequence[MonthPreview]) -> Iterable[Setback]:
    """The orders that are left out. One that fails for the same reason in several later months is one setback."""
    found: dict[object, Setback] = {}
    for month in months:
        for result in month.report.results:
            if result.status not in (Status.REFUSED, Status.RULING):
                continue
            codes = frozenset(problem.code for problem in result.problems)
            key = (order_key(result), codes, month is months[0])
            short = month.power.trace.shortfalls.get(result.id, {})
            setback = found.get(key, Setback(result, turns=(), short=short))
            found[key] = replace(setback, turns=(*setback.turns, month.report.turn))
    return found.values()


def _why_stopped(turn: int, refusal: Refused) -> str:
    return f"The forecast stops before {show_turn(turn)}: {refusal}."


def falls(balances: Amounts) -> str:
    """Name the balances that are below zero."""
    return "; ".join(f"{name} falls to {format_number(left)}" for name, left in balances.items() if left < 0)


def shortage(turn: int, what: str) -> str:
    """Say what runs short in that month."""
    return f"{RUNS_SHORT}{show_turn(turn)}: {what}."


def _left_out(forecast: Forecast) -> str:
    """Name the first order that the figures leave out, a refused one before others, and count the rest."""
    if not forecast.setbacks:
        return ""
    first = min(forecast.setbacks, key=lambda setback: not setback.is_refusal)
    more = len(forecast.setbacks) - 1
    others = f"The figures leave out that and {plural(more, 'more order')}." if more else ""
    return joined(f"{first.label} {first.fate}: {first.result.summary}.", others)
