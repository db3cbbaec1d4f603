"""The moderator's sheets from the dry run: releases, orders, warnings and balances."""

from loe.reports.data import ModeratorData
from loe.reports.dry_run import balance_changes, imminent_releases, prospects, warnings_of
from loe.reports.wording import cost_of, faults, released
from loe.rules.calendar import show_turn
from loe.workbooks.layout import DRY_RUN
from loe.workbooks.spec import Column, Sheet
from loe.workbooks.writing.builder import WorkbookBuilder
from loe.workbooks.writing.listings import FIGURE, Listing
from loe.workbooks.writing.style import CELL, PAPER
from loe.workbooks.writing.tones import ALARM, STATUS_COLOURS

_POWER = Column("Power", "", width=22)
_MONTH = Column("Month", "", width=10)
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
WARNINGS = Sheet(
    "Warnings", "Those of the dry run, and last month's.", (_MONTH, _POWER, Column("Warning", "", width=110))
)
BALANCES = Sheet(
    "Balances",
    "Every resource of every power, now and after the dry run.",
    (_POWER, Column("Resource", ""), Column("Now", ""), Column("Change", ""), Column("After", "After the dry run.")),
)


def write_releases(builder: WorkbookBuilder, data: ModeratorData) -> None:
    table = Listing(builder, RELEASES, filtered=True)
    doomsday = {"Casting": builder.style.format(**CELL, bold=True, **ALARM)}
    for each in imminent_releases(data):
        told = (each.release.phase, prospects(each.release)) if each.release else ()
        looks = doomsday if each.casting.doomsday else None
        table.add(show_turn(each.turn), each.power, released(each.casting), *told, looks=looks)
    table.finish("Nothing will be released this month or next.")


def write_dry_run(builder: WorkbookBuilder, data: ModeratorData) -> None:
    table = Listing(builder, DRY_RUN, filtered=True, centred=["Row"])
    looks = {status: table.style.format(**CELL, bold=True, **colours) for status, colours in STATUS_COLOURS.items()}
    to_fill_in = table.style.format(**CELL, num_format="@", bg_color=PAPER)
    for report in data.preview.reports.values():
        for result in report.results:
            cost = cost_of(result)
            if result.action == "build" and result.cost:
                cost = f"{cost} (the player's own price)"
            table.add(
                report.name,
                result.row.number or "",
                result.summary,
                result.status.value,
                cost,
                faults(result.problems) or result.outcome,
                result.row.cells.get("Note", ""),
                looks={"Status": looks[result.status], "Tell": to_fill_in},
            )
    table.finish("No orders have been handed in.")


def write_warnings(builder: WorkbookBuilder, data: ModeratorData) -> None:
    table = Listing(builder, WARNINGS, filtered=True)
    for warning in warnings_of(data):
        table.add(show_turn(warning.turn), warning.power, warning.text)
    table.finish("There are no warnings.")


def write_balances(builder: WorkbookBuilder, data: ModeratorData) -> None:
    table = Listing(builder, BALANCES, filtered=True, figures=["Now", "Change", "After"])
    arrears = builder.style.format(**CELL | FIGURE | ALARM)
    for each in balance_changes(data):
        looks = {column: arrears for column, figure in (("Now", each.now), ("After", each.after)) if figure < 0}
        table.add(each.power, each.resource, each.now, each.after - each.now, each.after, looks=looks)
    table.finish("No power has joined yet.")
