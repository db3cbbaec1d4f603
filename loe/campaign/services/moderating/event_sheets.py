"""Reading the events of the moderator's workbook: new rows, rows to take back, and words beside an order."""

from collections.abc import Iterable, Iterator

from msgspec import Struct, field
from msgspec.structs import replace

from loe.campaign.services.intake import Opened, collecting
from loe.campaign.services.moderating.taking_back import find_record
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.events.command import EventCommand
from loe.engine.events.tell import TELL
from loe.rules.problems import Problem, Refused
from loe.rules.rows import Row
from loe.rules.text import fold
from loe.workbooks.layout import DRY_RUN, HAPPENED


class EventRows(Struct, frozen=True):
    commands: list[EventCommand] = field(default_factory=list)
    taken_back: dict[str, Row] = field(default_factory=dict)
    """By event id, the row that asks for it."""


def read_events(uow: UnitOfWork, rows: Iterable[Row], problems: list[Problem]) -> EventRows:
    """A waiting event that is to be taken back or whose row is cleared is left out, which withdraws it."""
    read = EventRows()
    for row in rows:
        if row.cells.keys() == {"Id"}:
            continue
        if fold(row.cells.get("When", "")) == HAPPENED:
            with collecting(problems):
                _read_happened(uow, row, read)
        elif "Take back" not in row.cells:
            cells = {column: text for column, text in row.cells.items() if column != "Id"}
            read.commands.append(EventCommand.from_row(replace(row, cells=cells)))
        elif "Id" not in row.cells:
            message = "only an event that has an Id can be taken back; clear this, or delete the row"
            problems.append(row.locate(Problem("unknown-event", message, "Take back")))
    return read


def _read_happened(uow: UnitOfWork, row: Row, read: EventRows) -> None:
    id = fold(row.cells.get("Id", ""))
    if id in uow.world.voided_events:
        return
    try:
        record = find_record(uow, id)
    except Refused as refusal:
        raise Refused(*(row.locate(replace(problem, column="Id")) for problem in refusal.problems)) from None
    if EventCommand.from_row(row).key() != EventCommand.from_row(Row(record.cells)).key():
        message = f"event {id} has happened and cannot be edited; use Take back, or for a new event clear When and Id"
        raise Refused(row.locate(Problem("unreadable", message, "When")))
    if "Take back" in row.cells:
        read.taken_back[id] = row


def read_words(uow: UnitOfWork, file: Opened) -> Iterator[EventCommand]:
    """What is typed in the Tell column of the Dry run."""
    table = None if file.book.is_csv else file.book.table(DRY_RUN)
    if not table or "Tell" not in table.columns:
        return
    uow.warnings += table.problems
    for row in table.rows:
        faults = tuple(problem for problem in row.problems if problem.column == "Tell")
        if "Tell" in row.cells or faults:
            sources = {"Power": "Power", "Subject": "Order", "Detail": "Tell"}
            cells = {ours: row.cells[theirs] for ours, theirs in sources.items() if theirs in row.cells}
            letters = {ours: row.letters[theirs] for ours, theirs in sources.items() if theirs in row.letters}
            told = replace(row, cells=cells | {"Event": TELL.name}, letters=letters, problems=faults, warnings=())
            yield EventCommand.from_row(told)
