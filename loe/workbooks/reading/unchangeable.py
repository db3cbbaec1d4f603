"""Edits to the Castings and Builds sheets of a returned workbook, which only orders and events can change."""

from collections import Counter
from collections.abc import Iterator, Mapping

from loe.engine.model.power import Power
from loe.rules.problems import Problem
from loe.rules.text import fold, plural
from loe.workbooks.formats import Spreadsheet
from loe.workbooks.formats.grid import number_cell
from loe.workbooks.layout import BUILDS, CASTINGS
from loe.workbooks.reading.roster.castings import casting_lines
from loe.workbooks.reading.roster.units import build_lines

_WAY_OUT = "the ledger stands, and only an order or the moderator can change it"


def edits_to_records(book: Spreadsheet, power: Power) -> Iterator[Problem]:
    """`power` is as it was when the workbook was written. Sorting the rows or deleting the sheet is no edit."""
    for sheet, lines in ((CASTINGS, casting_lines), (BUILDS, build_lines)):
        table = book.table(sheet) if book.has(sheet.name) else None
        if not table or not table.columns:
            continue
        columns = [column.name for column in sheet.columns if column.name in table.columns and not column.shown]
        unmatched = Counter(_words(line, columns) for line in lines(power))
        edited = []
        for row in table.rows:
            words = _words(row.cells, columns)
            unmatched[words] -= 1
            if unmatched[words] < 0:
                edited.append(row)
        if edited:
            more = f" (and {plural(len(edited) - 1, 'other')})" if edited[1:] else ""
            yield edited[0].locate(Problem("ledger-stands", f"this row{more} is not as the ledger has it; {_WAY_OUT}"))
        elif missing := unmatched.total():
            message = f"this sheet lacks {plural(missing, 'row')} that the ledger has; {_WAY_OUT}"
            yield Problem("ledger-stands", message, file=book.name, sheet=sheet.name)


def _words(cells: Mapping[str, object], columns: list[str]) -> tuple[str, ...]:
    values = (cells.get(column, "") for column in columns)
    return tuple(fold(value) if isinstance(value, str) else number_cell(float(str(value))).text for value in values)
