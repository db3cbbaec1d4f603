"""What is kept of a player's own work once a file has been sent."""

from loe.reports.player_sheets import OwnWork
from loe.rules.problems import Problem
from loe.workbooks.layout import ORDERS
from loe.workbooks.read.spreadsheet import Spreadsheet


def own_work_after(book: Spreadsheet, turn: int, kept: OwnWork, *, add: bool = False) -> tuple[OwnWork, list[Problem]]:
    """Only a whole workbook that loe wrote can take anything away, since only that held all that was kept."""
    if book.is_csv:
        return kept, []
    replaces = book.written_by_loe and not add
    if not book.own_sheets and not book.own_columns(ORDERS):
        return OwnWork() if replaces else kept, []
    from loe.workbooks.player_sheets.reader import OwnReader

    reader = OwnReader(book, turn)
    return reader.read(kept, replaces=replaces), reader.warnings
