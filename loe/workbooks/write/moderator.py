"""The moderator's workbook: reports on the open month, and the sheets that are read back."""

from collections.abc import Iterator

from xlsxwriter.utility import xl_range_abs, xl_rowcol_to_cell

from loe.engine.events import EVENTS
from loe.engine.model.event_records import event_id
from loe.engine.model.situation import Question
from loe.reports.data import ModeratorData
from loe.reports.dry_run import balances_table, overview_of, releases_table, warnings_table
from loe.reports.forces import forces_of
from loe.reports.markup import Tone
from loe.rules import limits
from loe.rules.calendar import show_turn
from loe.rules.problems import faults
from loe.rules.text import plural
from loe.workbooks import layout
from loe.workbooks.layout import DRY_RUN, Column, Sheet
from loe.workbooks.write.builder import PAPER, Tab, WorkbookBuilder
from loe.workbooks.write.report_sheets import result_cells, write_catalogue, write_forces
from loe.workbooks.write.sheets import CELL, Listing, Page, offer, write_form, write_labels, write_listing

_OVERVIEW = "Overview"
_WIDTHS = (24, 24, 12, 12, 13, 13, 20)


_GUIDE = Sheet(
    "Guide",
    "What each event does, and what its row needs.",
    (
        Column("Event", "", width=11),
        Column("What it does", "", width=70),
        Column("Subject", "", width=30),
        Column("Detail", "One in parentheses may be left blank.", width=30),
    ),
)


def moderator_workbook(data: ModeratorData) -> bytes:
    """Write the moderator's workbook for the open month."""
    world = data.world
    builder = WorkbookBuilder(f"Moderator, {show_turn(world.turn)}")
    warnings = warnings_table(data)
    powers = _write_overview(builder, data, len(warnings.rows))
    _write_rulings(builder, data.questions[: limits.ROWS - 1])
    events = write_form(builder, layout.EVENTS_SHEET, _event_cells(data), Tab.INPUT)
    if powers:
        offer(events, (1, 0, limits.ROWS, 0), f"={_OVERVIEW}!{xl_range_abs(powers[0], 0, powers[-1], 0)}")
    battles = ({"Battle": each.name, "Place": each.place, "Phases": ", ".join(each.phases)} for each in world.battles)
    write_form(builder, layout.BATTLES, battles, Tab.INPUT)
    places = ({"Place": at.name, "Weave": at.weave, "Jamming": ", ".join(at.jams)} for at in world.places.values())
    write_form(builder, layout.PLACES, places, Tab.INPUT)
    write_forces(builder, forces_of(world.all_powers, world.situation(data.rules), data.preview.reports.values()))
    write_listing(builder, "Releases", releases_table(data), "Nothing will be released this month or next.")
    _write_dry_run(builder, data)
    write_listing(builder, "Warnings", warnings, "There are no warnings.")
    write_listing(builder, "Balances", balances_table(data), "No power has joined yet.")
    write_catalogue(builder, world.catalogue)
    guide = Listing(builder, _GUIDE, Tab.REFERENCE)
    for name, event in EVENTS.items():
        guide.add(name, event.help, event.subject, event.detail)
    labels = {"Turn": show_turn(world.turn), "Ledger": str(data.stamp)}
    write_labels(builder, layout.MODERATOR, labels, Tab.REFERENCE)
    return builder.close()


def _write_overview(builder: WorkbookBuilder, data: ModeratorData, warnings: int) -> range:
    """Returns the rows whose first cells name the powers in play."""
    page = Page(builder, _OVERVIEW, _WIDTHS)
    page.document(overview_of(data))
    page.heading("To fill in")
    for spec in (layout.RULINGS, layout.EVENTS_SHEET, layout.PLACES):
        page.point_to(spec.name, spec.help)
    page.heading("To read")
    page.point_to("Releases", "What will be released this month and next, doomsday first.")
    page.point_to(DRY_RUN.name, DRY_RUN.help)
    page.point_to("Balances", "Every resource of every power, now and after the dry run.")
    page.point_to("Warnings", f"{plural(warnings, 'warning')} from the dry run and last month.")
    page.point_to(_GUIDE.name, _GUIDE.help)
    page.say("Ledger", str(data.stamp), Tone.QUIET)
    return page.last_table


def _write_dry_run(builder: WorkbookBuilder, data: ModeratorData) -> None:
    table = Listing(builder, DRY_RUN, filtered=True, centred=["Row"])
    to_fill_in = {"Tell": table.style.format(**CELL, num_format="@", bg_color=PAPER)}
    for report in data.preview.reports.values():
        for result in report.results:
            said = faults(result.problems) or result.outcome
            table.add(report.name, *result_cells(result), said, result.row.cells.get("Note", ""), looks=to_fill_in)
    table.finish("No orders have been handed in.")


def _write_rulings(builder: WorkbookBuilder, questions: list[Question]) -> None:
    """An open question's row is amber until it has an answer. Any past the sheet's limit wait their turn."""
    answer = next(at for at, column in enumerate(layout.RULINGS.columns) if column.name == "Answer")
    sheet = write_form(builder, layout.RULINGS, map(_ruling_cells, questions), Tab.INPUT, dropdowns=False)
    for row, question in enumerate(questions, 1):
        offer(sheet, (row, answer, row, answer), [choice.value for choice in question.answers])
    if still_open := sum(question.is_open for question in questions):
        blank = f'={xl_rowcol_to_cell(1, answer, col_abs=True)}=""'
        rule = {"type": "formula", "criteria": blank, "format": builder.style.doubtful}
        sheet.conditional_format(1, 0, still_open, answer, rule)


def _ruling_cells(question: Question) -> dict[str, str]:
    cells = {
        "Question": question.id,
        "Power": question.power,
        "Topic": question.topic,
        "Facts": question.facts,
        "Choices": ", ".join(question.answers),
    }
    return cells | question.cells if question.answer else cells


def _event_cells(data: ModeratorData) -> Iterator[dict[str, str]]:
    """Those that happened last month and this, and then those that wait."""
    world = data.world
    for record in (*(data.last.events if data.last else ()), *world.events):
        yield record.cells | {"When": layout.HAPPENED, "Id": record.id}
    for key, row in world.inbox.events.items():
        yield row.cells | {"Id": event_id(world.turn, key)}
