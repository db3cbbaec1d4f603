"""A player's own workbook with other orders on its Orders sheet, and all else as it was."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from loe.formats.grid import Origin
from loe.formats.xlsx import Xlsx
from loe.formats.xlsx_patch import SheetPatch
from loe.rules.problems import Problem, Refused, Unreadable
from loe.rules.rows import Row
from loe.rules.sheet_names import WORKINGS
from loe.rules.text import tidy
from loe.workbooks.layout import ORDERS
from loe.workbooks.read.spreadsheet import Spreadsheet, open_spreadsheet, refusing
from loe.workbooks.read.table import SheetTable, respelled

_INPUTS = tuple(column.name for column in ORDERS.columns if not column.shown)
_ONLY_XLSX = "only an Excel workbook can be changed here; take the orders as a post, or save it as .xlsx"


class OrdersSheet:
    """The Orders sheet of a workbook that has been checked, and so has one that can be read."""

    def __init__(self, book: Spreadsheet) -> None:
        self._book = book
        self.table = book.table(ORDERS) or SheetTable()
        titles = book.titles_of(ORDERS.name)
        self._title = max(titles, key=lambda title: any(row.sheet == tidy(title) for row in self.table.rows))
        self._columns = {name: at for at, name in self.table.headings.items() if name in _INPUTS}

    def numbers(self) -> Iterator[int]:
        """The rows that can take an order: those that have one, then the empty ones below. Remarks are left alone."""
        used = [row.number for row in self.table.rows]
        yield from used
        lines = self._book.grid(self._title).lines
        filled = {line.number for line in lines if line.cells.keys() & self._columns.values()}
        below = count(max(used, default=self._header) + 1)
        yield from (number for number in below if number not in filled)

    def rewritten(self, rows: Sequence[Row], origins: Mapping[int, int]) -> bytes:
        """`rows` have `numbers`, and `origins` says which row each was at first: the player's notes go with it.

        Refused unless the new file reads back as just these orders.
        """
        texts = dict(zip((row.number for row in rows), respelled(rows), strict=True))
        with refusing(Origin(self._book.name)):
            data = self._patched(texts, origins)
        table = open_spreadsheet(self._book.name, data).mapped(self._book.mapping).table(ORDERS)
        if not table or {row.number: row.cells for row in table.rows} != texts:
            message = (
                "the Orders sheet would not read back as these orders, perhaps for merged or struck-through cells; "
                "take them as a post, or make the changes in your spreadsheet"
            )
            raise Refused(Problem("unwritable", message, file=self._book.name))
        return data

    @property
    def _header(self) -> int:
        return self.table.header or 1

    def _patched(self, texts: Mapping[int, Mapping[str, str]], origins: Mapping[int, int]) -> bytes:
        source = self._book.content
        if not isinstance(source, Xlsx):
            raise Unreadable(_ONLY_XLSX)
        patch = SheetPatch(source, self._title)
        columns = self._with_headings(patch, {name for cells in texts.values() for name in cells})
        before = {row.number: row for row in self.table.rows}
        for number in sorted(before.keys() | texts.keys()):
            old = before.get(number, Row({}))
            unreadable = {problem.column for problem in old.problems}
            for name, at in columns.items():
                text = texts.get(number, {}).get(name, "")
                if text != old.cells.get(name, "") or name in unreadable:
                    patch.write(number, at, text)

        notes = {number: patch.take_values(number, self.table.own) for number in before}
        for number, origin in origins.items():
            for at, cell in notes[origin].items():
                patch.put(number, at, cell)
        patch.outdate(self.table.headings.keys() - columns.values())
        return patch.save(outdated_sheets=self._book.titles_of(WORKINGS))

    def _with_headings(self, patch: SheetPatch, needed: set[str]) -> dict[str, int]:
        """A column that the sheet lacks is added at its right."""
        columns = dict(self._columns)
        last = max((*self.table.headings, *self.table.own), default=0)
        lacking = [name for name in _INPUTS if name in needed and name not in columns]
        for at, name in enumerate(lacking, last + 1):
            patch.write(self._header, at, name)
            columns[name] = at
        return columns
