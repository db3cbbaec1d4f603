"""Castings, Builds and Assets in a file of orders. Once a power has joined, only orders and events change them."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial

from loe.engine.model.power import Power
from loe.rules.catalogue import Catalogue
from loe.rules.problems import Problem, Refused
from loe.rules.text import fold, plural, tidy
from loe.workbooks.formats import Spreadsheet
from loe.workbooks.formats.grid import Cell, number_cell
from loe.workbooks.formats.unread import UNREAD
from loe.workbooks.layout import ASSETS, BUILDS, CASTINGS
from loe.workbooks.reading.roster.assets import asset_lines
from loe.workbooks.reading.roster.castings import casting_lines
from loe.workbooks.reading.roster.figures import RowValues
from loe.workbooks.reading.roster.units import build_lines
from loe.workbooks.spec import Sheet

_WAY_OUT = "the ledger stands, and only an order or the moderator can change it"


def with_own_records(book: Spreadsheet) -> Spreadsheet:
    """In a workbook that loe did not write, these tabs are the player's own."""
    return book.with_own(CASTINGS).with_own(BUILDS).with_own(ASSETS)


def unread_records(book: Spreadsheet) -> Iterator[Problem]:
    own = with_own_records(book)
    for sheet in (CASTINGS, BUILDS, ASSETS):
        for title in map(tidy, [] if own.has(sheet.name) else book.titles_of(sheet.name)):
            message = f"the sheet '{title}' is not read with orders, though loe keeps it as your own; {_WAY_OUT}"
            yield Problem(UNREAD, message, title, file=book.name, sheet=title)


def edits_to_records(book: Spreadsheet, power: Power, catalogue: Catalogue) -> Iterator[Problem]:
    """`power` is as it was when the workbook was written. Sorting the rows or deleting the sheet is no edit."""
    records = ((CASTINGS, casting_lines), (BUILDS, build_lines), (ASSETS, partial(asset_lines, catalogue=catalogue)))
    for sheet, lines_of in records:
        if not book.has(sheet.name) or not set(book.titles_of(sheet.name)).isdisjoint(book.own_sheets):
            continue
        lines = lines_of(power)
        table = None if _is_as_written(book, sheet, lines) else book.table(sheet)
        if not table or not table.columns:
            continue
        columns = [column.name for column in sheet.columns if column.name in table.columns and not column.shown]
        unmatched = Counter(_words(line, columns) for line in lines)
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


def _is_as_written(book: Spreadsheet, sheet: Sheet, lines: list[RowValues]) -> bool:
    """Cell for cell. It nearly always is, and this is much quicker than reading it as a table."""
    position = {column.name: at for at, column in enumerate(sheet.columns, 1)}
    header: RowValues = {name: name for name in position}
    written = [{position[name]: _as_read(value) for name, value in line.items()} for line in (header, *lines)]
    with suppress(Refused):
        return [[row.cells for row in book.grid(title).lines] for title in book.titles_of(sheet.name)] == [written]
    return False


def _as_read(value: object) -> Cell:
    return Cell("text", value) if isinstance(value, str) else number_cell(float(str(value)))


def _words(cells: Mapping[str, object], columns: list[str]) -> tuple[str, ...]:
    return tuple(fold(_as_read(cells.get(column, "")).text) for column in columns)
