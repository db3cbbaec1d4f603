"""The next twelve months: who works on what, and what ends or arrives when."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from loe.engine.model.castings import names
from loe.engine.model.holdings import Casting, Form, State
from loe.engine.model.power import Power
from loe.engine.orders.order import describe
from loe.reports.data import PowerView
from loe.rules.calendar import MONTHS_PER_YEAR, parse_turn, show_turn, show_week, turn_of, year_end
from loe.rules.numbers import show
from loe.rules.text import listing, plural
from loe.workbooks.spec import Column, Sheet
from loe.workbooks.writing.builder import WorkbookBuilder
from loe.workbooks.writing.listings import Listing

CALENDAR = Sheet(
    "Calendar",
    "Your mages' work, and what ends or arrives when.",
    (Column("Who or what", "", width=28), Column("Doing", "", width=46), Column("When", "", width=24)),
)
_COLOURS = {
    "Mages' work": "#C9D8EE",
    "Enchantments and summonings": "#E2D5EF",
    "Builds": "#CFE6D4",
    "Orders held for later": "#FFEFC2",
}
_THEN = {State.ACTIVE: "released", State.STORED: "stored", State.DORMANT: "laid dormant"}
_MOST_NAMES = 12


class Period(NamedTuple):
    """A row, with a bar over the turns from `first` to `last` and a mark in the last."""

    who: str
    what: str
    when: str
    first: int
    last: int
    mark: str = ""


def sections(power_view: PowerView) -> dict[str, list[Period]]:
    """By heading, what is under way, soonest first. Empty sections are left out."""
    power, now = power_view.power, power_view.situation.turn
    found = ([*_work(power), *_idle(power)], [*_effects(power_view)], [*_builds(power, now)], [*_held(power, now)])
    return {
        heading: sorted(spans, key=lambda span: (not span.mark, span.last))
        for heading, spans in zip(_COLOURS, found, strict=True)
        if spans
    }


def write_calendar(builder: WorkbookBuilder, power_view: PowerView) -> None:
    now = power_view.situation.turn
    months = {turn: show_turn(turn) for turn in range(now, now + MONTHS_PER_YEAR)}
    columns = CALENDAR.columns + tuple(Column(month, "", width=8) for month in months.values())
    table = Listing(builder, Sheet(CALENDAR.name, CALENDAR.help, columns), centred=months.values())
    for heading, spans in sections(power_view).items():
        table.band(heading)
        bar = builder.style.format(
            bg_color=_COLOURS[heading], align="center", valign="vcenter", top=2, bottom=2, border_color="#FFFFFF"
        )
        for span in spans:
            marks = (span.mark if turn == span.last else "" for turn in months)
            bars = {month: bar for turn, month in months.items() if span.first <= turn <= span.last}
            table.add(span.who, span.what, span.when, *marks, looks=bars)
    table.finish("Nothing is under way.")


def _work(power: Power) -> Iterator[Period]:
    """Members of a circle who do the same work at the same time share a row."""
    work = defaultdict[tuple[str, int, int, State], list[Casting]](list)
    for casting in power.castings.values():
        if casting.state is State.PREPARING:
            work[casting.name, casting.starts, casting.ready, casting.then].append(casting)
    for (_, starts, ready, then), castings in work.items():
        who = _some(list(dict.fromkeys(casting.mage for casting in castings)))
        what = f"preparing {names(castings)}, to be {_THEN[then]}"
        yield Period(who, what, f"ready in {show_week(ready)}", turn_of(starts), turn_of(ready), "ready")


def _idle(power: Power) -> Iterator[Period]:
    busy = {casting.mage for casting in power.castings.values() if casting.state is State.PREPARING}
    resting = defaultdict[int, list[str]](list)
    for mage in power.mages.values():
        if mage.status == "active" and mage.name not in busy:
            resting[mage.busy_until].append(mage.name)
    for week, mages in resting.items():
        yield Period(
            _some(mages), "nothing in preparation", f"free from {show_week(week)}" if week else "free now", 0, -1
        )


def _effects(power_view: PowerView) -> Iterator[Period]:
    now, stored_lapse = power_view.situation.turn, power_view.situation.rules.stored_enchantments_lapse
    effects = defaultdict[tuple[str, str, int], list[Casting]](list)
    for casting in power_view.power.castings.values():
        lapses = casting.state is State.DORMANT or (
            stored_lapse and casting.state is State.STORED and casting.form is Form.ENCHANTMENT
        )
        if lapses or casting.state is State.ACTIVE:
            what = f"{casting.state} {casting.form}{f': {casting.unit}' if casting.unit else ''}"
            effects[casting.name, what, year_end(now) if lapses else casting.last_month].append(casting)
    for (_, what, last), castings in effects.items():
        verb = "ends" if castings[0].state is State.ACTIVE else "lapses"
        yield Period(names(castings), what, f"{verb} after {show_turn(last)}", now, last, verb)


def _builds(power: Power, now: int) -> Iterator[Period]:
    for build in power.builds:
        what = plural(show(build.batches), "batch") + (f", with {show(build.owed)} PP still owed" if build.owed else "")
        when = f"once paid, from {show_turn(max(build.due, now))}" if build.owed else f"due in {show_turn(build.due)}"
        yield Period(build.unit, what, when, now, max(build.due, now), "due")


def _held(power: Power, now: int) -> Iterator[Period]:
    for row in power.standing:
        if month := row.cells.get("Month"):
            turn = parse_turn(month, now)
            yield Period(f"Orders row {row.number}", describe(row.cells), f"runs in {month}", turn, turn, "runs")


def _some(mages: list[str]) -> str:
    more = len(mages) - _MOST_NAMES
    return listing([*mages[:_MOST_NAMES], f"{more} more"] if more > 1 else mages)
