"""One sheet being gathered from a file, within the limits."""

from typing import Protocol

from msgspec.structs import replace

from loe.reports.player_sheets import Band, Look, OwnCell, OwnSheet
from loe.rules import limits
from loe.rules.problems import Unreadable
from loe.workbooks.player_sheets.formulas import LAST_COLUMN, LAST_ROW

TOO_MUCH = f"loe keeps at most {limits.OWN_CELLS:,} cells and {limits.OWN_TEXT:,} characters of your own"

_SEEN_WHEN_EMPTY = {"bg_color", "left", "right", "top", "bottom", "num_format"}
_LAST_FORMATTED_ROW = 200
LAST_FORMATTED_COLUMN = 52
"""Formatting often runs to the sheet's end. Past these, only a filled cell keeps its own."""


class Quota:
    """What is left of one power's limits."""

    def __init__(self) -> None:
        self.cells = limits.OWN_CELLS
        self.text = limits.OWN_TEXT

    def take(self, cells: int, text: int = 0) -> None:
        self.cells -= cells
        self.text -= text
        if self.cells < 0 or self.text < 0:
            raise Unreadable(TOO_MUCH)

    def take_cell(self, cell: OwnCell) -> None:
        text = len(cell.value) if isinstance(cell.value, str) else 0
        if cell.formula:
            text += sum(len(part) if isinstance(part, str) else 2 for part in cell.formula.parts)
        if cell.formula or cell.value != "":
            self.take(1, text)


class Collector:
    """`only` are the columns that are wanted, if not all. `lost` names what the sheet has that is not kept."""

    def __init__(self, name: str, room: Quota, only: frozenset[int] | None = None) -> None:
        self.sheet = OwnSheet(name)
        self.lost: set[str] = set()
        self._room = room
        self._only = only
        self._looks: dict[frozenset[object], int] = {frozenset(): 0}
        self._in_arrays: set[tuple[int, int]] = set()
        self._in_merges: set[tuple[int, int]] = set()

    def wants(self, column: int) -> bool:
        return self._only is None or column in self._only

    def add(self, cell: OwnCell, look: Look) -> None:
        """The cells that an array formula fills keep only their look."""
        if not (1 <= cell.row <= LAST_ROW and 1 <= cell.column <= LAST_COLUMN and self.wants(cell.column)):
            return
        if (cell.row, cell.column) in self._in_arrays:
            cell = OwnCell(cell.row, cell.column)
        if cell.formula and cell.formula.size:
            height, width = cell.formula.size
            self._in_arrays |= self._block(cell.row, cell.column, cell.row + height - 1, cell.column + width - 1)
        self._room.take_cell(cell)
        is_filled = cell.formula or cell.value != ""
        if is_filled or (keeps_formatting(cell.row, cell.column) and look.keys() & _SEEN_WHEN_EMPTY):
            self.sheet.cells.append(replace(cell, look=self._number(look)))

    def merge(self, top: int, left: int, bottom: int, right: int) -> None:
        if self._only is not None:
            return
        block = self._block(top, left, bottom, right)
        if len(block) > 1 and block.isdisjoint(self._in_merges):
            self._in_merges |= block
            self.sheet.merges.append((top, left, bottom, right))

    def set_columns(self, first: int, last: int, width: float, look: Look, *, hidden: bool) -> None:
        for column in filter(self.wants, range(max(first, 1), min(last, limits.COLUMNS) + 1)):
            self.sheet.columns[column] = Band(round(width, 2), self._number(look), hidden)

    def set_row(self, row: int, height: float, *, hidden: bool) -> None:
        if (height or hidden) and 1 <= row <= limits.ROWS and self._only is None:
            self.sheet.rows[row] = Band(round(height, 2), hidden=hidden)

    def _block(self, top: int, left: int, bottom: int, right: int) -> set[tuple[int, int]]:
        if not (1 <= top <= bottom <= LAST_ROW and 1 <= left <= right <= LAST_COLUMN):
            raise ValueError("the range is not on the sheet")
        self._room.take((bottom - top + 1) * (right - left + 1) - 1)
        return {(row, column) for row in range(top, bottom + 1) for column in range(left, right + 1)}

    def _number(self, look: Look) -> int:
        number = self._looks.setdefault(frozenset(look.items()), len(self._looks))
        if number == len(self.sheet.looks):
            if number > limits.OWN_LOOKS:
                raise Unreadable(f"loe keeps at most {limits.OWN_LOOKS:,} different cell formats on a sheet")
            self.sheet.looks.append(look)
        return number


def keeps_formatting(row: int, column: int) -> bool:
    return row <= _LAST_FORMATTED_ROW and column <= LAST_FORMATTED_COLUMN


class OwnWorkbook(Protocol):
    """A workbook in one format."""

    def collect(self, title: str, into: Collector) -> None: ...

    def names(self) -> dict[str, str]:
        """The named ranges and formulas that hold for the whole workbook, in Excel's spelling."""
