"""The moderator's workbook: reports on the open month, and the sheets that are read back."""

from collections.abc import Iterator

from xlsxwriter.utility import xl_range_abs, xl_rowcol_to_cell

from loe.engine.events import EVENTS
from loe.engine.model.battles import Battle
from loe.engine.model.event_records import event_id
from loe.engine.model.questions import Question
from loe.engine.model.world import Place
from loe.reports.data import ModeratorData
from loe.reports.document import Tone
from loe.reports.dry_run import balance_changes, imminent_releases, prospects, warnings_of
from loe.reports.forces import forces_of
from loe.reports.overview import overview_of
from loe.reports.wording import cost_of, faults, released
from loe.rules import limits
from loe.rules.amounts import show_amounts
from loe.rules.calendar import show_turn
from loe.rules.text import plural
from loe.workbooks import layout
from loe.workbooks.layout import DRY_RUN
from loe.workbooks.layout.spec import Column, Sheet
from loe.workbooks.write.builder import Tab, WorkbookBuilder
from loe.workbooks.write.listings import FIGURE, Listing, offer, write_form, write_labels
from loe.workbooks.write.page import Page
from loe.workbooks.write.report_sheets import write_catalogue, write_forces
from loe.workbooks.write.style import ALARM, CELL, PAPER, STATUS_COLOURS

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


OVERVIEW = "Overview"
_WIDTHS = (24, 24, 12, 12, 13, 13, 20)


def write_overview(builder: WorkbookBuilder, data: ModeratorData) -> range:
    """Returns the rows whose first cells name the powers in play."""
    page = Page(builder, OVERVIEW, _WIDTHS)
    page.document(overview_of(data))
    _contents(page, data)
    return page.last_table


def _contents(page: Page, data: ModeratorData) -> None:
    page.heading("To fill in")
    for spec in (layout.RULINGS, layout.EVENTS_SHEET, layout.PLACES):
        page.point_to(spec.name, spec.help)
    page.heading("To read")
    for spec in (RELEASES, DRY_RUN, BALANCES):
        page.point_to(spec.name, spec.help)
    page.point_to(WARNINGS.name, f"{plural(len(warnings_of(data)), 'warning')} from the dry run and last month.")
    page.point_to("Guide", "What each event does, and what its row needs.")
    page.say("Ledger", str(data.stamp), Tone.QUIET)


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
    world = data.world
    builder = WorkbookBuilder(f"Moderator, {show_turn(world.turn)}")
    powers = write_overview(builder, data)
    _write_rulings(builder, data.questions[: limits.ROWS - 1])
    events = write_form(builder, layout.EVENTS_SHEET, _event_cells(data), Tab.INPUT)
    if powers:
        offer(events, (1, 0, limits.ROWS, 0), f"={OVERVIEW}!{xl_range_abs(powers[0], 0, powers[-1], 0)}")
    write_form(builder, layout.BATTLES, map(_battle_cells, world.battles), Tab.INPUT)
    write_form(builder, layout.PLACES, map(_place_cells, world.places.values()), Tab.INPUT)
    write_forces(builder, forces_of(world.playing, world.situation(data.rules), data.preview.reports.values()))
    for write in (write_releases, write_dry_run, write_warnings, write_balances):
        write(builder, data)
    write_catalogue(builder, world.catalogue)
    guide = Listing(builder, _GUIDE, Tab.REFERENCE)
    for name, event in EVENTS.items():
        guide.add(name, event.help, event.subject, event.detail)
    labels = {"Turn": show_turn(world.turn), "Ledger": str(data.stamp)}
    write_labels(builder, layout.MODERATOR, labels, Tab.REFERENCE)
    return builder.close()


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
    if question.answer and (ruling := question.ruling):
        price = show_amounts(ruling.price) if ruling.price else ""
        cells |= {"Answer": ruling.answer.value, "Price": price, "Reason": ruling.reason}
        cells["How many"] = str(ruling.count or "")
    return cells


def _event_cells(data: ModeratorData) -> Iterator[dict[str, str]]:
    """Those that happened last month and this, and then those that wait."""
    world = data.world
    for record in (*(data.last.events if data.last else ()), *world.events):
        yield record.cells | {"When": layout.HAPPENED, "Id": record.id}
    for key, row in world.inbox.events.items():
        yield row.cells | {"Id": event_id(world.turn, key)}


def _battle_cells(battle: Battle) -> dict[str, str]:
    return {"Battle": battle.name, "Place": battle.place, "Phases": ", ".join(battle.phases)}


def _place_cells(place: Place) -> dict[str, str]:
    return {"Place": place.name, "Weave": place.weave, "Jamming": ", ".join(place.jams)}
