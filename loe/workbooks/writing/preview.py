"""The moderator's lists, from the dry run: releases, orders, warnings and balances."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from loe.engine.model.holdings import Casting, State
from loe.engine.model.records import Release
from loe.engine.phases.month import Month
from loe.reports.data import ModeratorData
from loe.rules.amounts import ZERO
from loe.rules.calendar import show_turn, turn_of
from loe.workbooks.spec import Column, Sheet
from loe.workbooks.writing.builder import WorkbookBuilder
from loe.workbooks.writing.listings import FIGURE, Listing
from loe.workbooks.writing.page import ALARM
from loe.workbooks.writing.style import CELL
from loe.workbooks.writing.wording import TONES, cost_of, faults, released

_POWER, _MONTH = Column("Power", "", width=22), Column("Month", "", width=10)
RELEASES = Sheet(
    "Releases",
    "What will be released this month and next, doomsday first.",
    (
        _MONTH,
        _POWER,
        Column("Casting", "Next month's are those in preparation once this month's orders have run.", width=60),
        Column("Phase", ""),
        Column("Odds", "From the mage's module. A dry run never rolls.", width=60),
    ),
)
DRY_RUN = Sheet(
    "Dry run",
    "Every order handed in so far, with the status and cost that the turn will give it.",
    (
        _POWER,
        Column("Row", "", width=6),
        Column("Order", "", width=44),
        Column("Status", "", width=12),
        Column("Cost", "A build is at the player's own price, which loe cannot check.", width=22),
        Column("Outcome", "", width=54),
        Column("Note", "The player's.", width=30),
    ),
)
WARNINGS = Sheet(
    "Warnings", "Those of the dry run, and last month's.", (_MONTH, _POWER, Column("Warning", "", width=110))
)
BALANCES = Sheet(
    "Balances",
    "Every resource of every power, now and after the dry run.",
    (_POWER, Column("Resource", ""), Column("Now", ""), Column("Change", ""), Column("After", "After the dry run.")),
)


class Coming(NamedTuple):
    """A casting that is on its way. One that the dry run let loose has its `release`."""

    turn: int
    power: str
    casting: Casting
    release: Release | None = None


def coming(briefing: ModeratorData) -> list[Coming]:
    """All that the dry run releases or leaves in preparation for release: doomsday first, then by month."""
    now = briefing.world.turn
    found = [
        Coming(now, report.name, r.casting, r) for report in briefing.preview.reports.values() for r in report.releases
    ]
    found += [
        Coming(turn_of(casting.ready), power.name, casting)
        for power in briefing.ahead.playing
        for casting in power.castings.values()
        if casting.state is State.PREPARING and casting.then is State.ACTIVE
    ]
    return sorted(found, key=lambda each: (not each.casting.doomsday, each.turn))


def warnings_of(briefing: ModeratorData) -> list[tuple[str, str, str]]:
    """Each with its month and its power."""
    general = [(show_turn(briefing.world.turn), "", str(problem)) for problem in briefing.warnings]
    months = (month for month in (briefing.preview, briefing.last) if month)
    return list(dict.fromkeys([*general, *(warning for month in months for warning in _warnings(month))]))


def _warnings(month: Month) -> Iterator[tuple[str, str, str]]:
    when = show_turn(month.turn)
    yield from ((when, "", str(problem)) for problem in month.warnings)
    for report in month.reports.values():
        yield from ((when, report.name, notice.text) for notice in report.notices if notice.code)
        yield from ((when, report.name, str(problem)) for result in report.results for problem in result.warnings)


def write_releases(builder: WorkbookBuilder, briefing: ModeratorData) -> None:
    table = Listing(builder, RELEASES, filtered=True)
    doomsday = {"Casting": builder.style.format(**CELL, bold=True, **ALARM)}
    for turn, power, casting, release in coming(briefing):
        if turn <= briefing.world.turn + 1:
            told = (release.phase, _prospects(release)) if release else ()
            table.add(show_turn(turn), power, released(casting), *told, looks=doomsday if casting.doomsday else None)
    table.finish("Nothing will be released this month or next.")


def _prospects(release: Release) -> str:
    odds = ", ".join(f"{outcome} {_percent(chance)}" for outcome, chance in release.odds.items() if chance)
    known = release.verdict in ("countered", "weakened") or release.jammed or release.text or not release.resolved
    return " ".join(filter(None, (str(release) if known else "", odds and f"{release.module}: {odds}")))


def _percent(chance: Fraction) -> str:
    """Never rounded to a certainty."""
    if 0 < min(chance, 1 - chance) < Fraction(1, 1000):
        return "under 0.1%" if chance < Fraction(1, 2) else "over 99.9%"
    return f"{round(float(chance) * 100, 1):g}%"


def write_dry_run(builder: WorkbookBuilder, briefing: ModeratorData) -> None:
    table = Listing(builder, DRY_RUN, filtered=True, centred=["Row"])
    looks = {status: {"Status": table.style.format(**CELL, bold=True, **tone)} for status, tone in TONES.items()}
    for report in briefing.preview.reports.values():
        for result in report.results:
            cost = cost_of(result) + (" (the player's own price)" if result.action == "build" and result.cost else "")
            outcome, note = faults(result.problems) or result.outcome, result.row.cells.get("Note", "")
            row, status = result.row.number or "", result.status
            table.add(report.name, row, result.summary, status.value, cost, outcome, note, looks=looks[status])
    table.finish("No orders have been handed in.")


def write_warnings(builder: WorkbookBuilder, briefing: ModeratorData) -> None:
    table = Listing(builder, WARNINGS, filtered=True)
    for warning in warnings_of(briefing):
        table.add(*warning)
    table.finish("There are no warnings.")


def write_balances(builder: WorkbookBuilder, briefing: ModeratorData) -> None:
    table = Listing(builder, BALANCES, filtered=True, figures=["Now", "Change", "After"])
    arrears = builder.style.format(**CELL | FIGURE | ALARM)
    for power in briefing.world.playing:
        for resource, after in briefing.ahead.powers[power.id].balances.items():
            now = power.balances.get(resource, ZERO)
            looks = {column: arrears for column, figure in (("Now", now), ("After", after)) if figure < 0}
            table.add(power.name, resource, now, after - now, after, looks=looks)
    table.finish("No power has joined yet.")
