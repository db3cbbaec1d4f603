"""A sheet with its formulas and formatting, in the same shape whatever the file's format. Cells count from 1."""

from typing import TypeAlias

from msgspec import Struct, field
from msgspec.structs import replace

from loe.rules import limits
from loe.rules.problems import Unreadable

LAST_ROW = 1_048_576
LAST_COLUMN = 16_384
_LAST_FORMATTED_ROW = 200
LAST_FORMATTED_COLUMN = 52
"""Formatting often runs to the sheet's end. Past these, only a filled cell keeps its own."""
SIDES = ("left", "right", "top", "bottom")

_SEEN_WHEN_EMPTY = {"bg_color", "num_format", *SIDES}

Look: TypeAlias = dict[str, str | int | float | bool]
"""A cell's formatting, by XlsxWriter's names for it."""


class Corner(Struct, frozen=True, array_like=True):
    """One end of a range. A whole column has the row 0, and a whole row the column 0."""

    row: int
    column: int
    fixed_row: bool = False
    fixed_column: bool = False
    label: str = ""
    """What its row is called, on a sheet of loe's whose rows move from month to month."""


class CellReference(Struct, frozen=True, array_like=True):
    """A cell or a range. With no `sheet`, it is on the formula's own."""

    sheet: str
    corners: tuple[Corner, ...]
    headings: tuple[str, ...] = ()
    """What its columns are called, from the left, on a sheet of loe's whose columns may move."""


Parts: TypeAlias = tuple[str | CellReference, ...]
"""A formula in Excel's spelling, without its `=`. It is read as one text, from which references are then picked out."""


class CellFormula(Struct, frozen=True, omit_defaults=True):
    """A cell's formula. An array formula has the `size`, in rows and columns, of the block that it fills."""

    parts: Parts
    size: tuple[int, int] | None = None
    spills: bool = False


class StyledCell(Struct, frozen=True, array_like=True):
    """One cell. `look` is an index into the sheet's looks. Beside a formula, `value` is its saved result."""

    row: int
    column: int
    value: str | float | bool = ""
    look: int = 0
    formula: CellFormula | None = None

    @property
    def is_filled(self) -> bool:
        """Whether it has a value or a formula."""
        return bool(self.formula) or self.value != ""


class Band(Struct, frozen=True, array_like=True):
    """A row or a column. Its size is in points or in characters, or 0 for the usual one."""

    size: float = 0
    look: int = 0
    hidden: bool = False


class StyledSheet(Struct, omit_defaults=True):
    """All that is kept of one sheet. Each of the `merges` is its top, left, bottom and right."""

    name: str
    cells: list[StyledCell] = field(default_factory=list)
    looks: list[Look] = field(default_factory=lambda: [{}])
    rows: dict[int, Band] = field(default_factory=dict)
    columns: dict[int, Band] = field(default_factory=dict)
    merges: list[tuple[int, int, int, int]] = field(default_factory=list)
    frozen: tuple[int, int] = (0, 0)
    hidden: bool = False


class Quota(Struct):
    """How many more cells and characters of one power's own sheets may be kept. Unreadable once it runs out."""

    cells: int = field(default_factory=lambda: limits.OWN_CELLS)
    text: int = field(default_factory=lambda: limits.OWN_TEXT)

    def take(self, cells: int, text: int = 0) -> None:
        self.cells -= cells
        self.text -= text
        if self.cells < 0 or self.text < 0:
            most = f"{limits.OWN_CELLS:,} cells and {limits.OWN_TEXT:,} characters"
            raise Unreadable(f"loe keeps at most {most} of your own")

    def take_cell(self, cell: StyledCell) -> None:
        """Count a cell and its text against the limits."""
        if cell.is_filled:
            parts = (cell.value, *(cell.formula.parts if cell.formula else ()))
            self.take(1, sum(len(part) for part in parts if isinstance(part, str)))


def farthest_kept(*, is_filled: bool) -> tuple[int, int]:
    """Return the last row and column in which a filled cell is kept, or one that has only formatting."""
    return (LAST_ROW, LAST_COLUMN) if is_filled else (_LAST_FORMATTED_ROW, LAST_FORMATTED_COLUMN)


class Collector:
    """Builds a `sheet` within the limits, of `only` some columns or of all. `lost` names what cannot be kept of it."""

    def __init__(self, name: str, quota: Quota, only: frozenset[int] | None = None) -> None:
        self.sheet = StyledSheet(name)
        self.lost: set[str] = set()
        self._quota = quota
        self._only = only
        self._looks: dict[frozenset[object], int] = {frozenset(): 0}
        self._in_arrays: set[tuple[int, int]] = set()
        self._in_merges: set[tuple[int, int]] = set()

    def wants(self, column: int) -> bool:
        """Whether that column is being kept."""
        return self._only is None or column in self._only

    def add(self, cell: StyledCell, look: Look) -> None:
        """Keep a cell if it shows anything. Those that an array formula fills keep only their look."""
        if (cell.row, cell.column) in self._in_arrays:
            cell = StyledCell(cell.row, cell.column)
        bottom, right = farthest_kept(is_filled=cell.is_filled)
        if not (1 <= cell.row <= bottom and 1 <= cell.column <= right and self.wants(cell.column)):
            return
        if cell.formula and cell.formula.size:
            height, width = cell.formula.size
            self._in_arrays |= self._block(cell.row, cell.column, cell.row + height - 1, cell.column + width - 1)
        self._quota.take_cell(cell)
        if cell.is_filled or look.keys() & _SEEN_WHEN_EMPTY:
            self.sheet.cells.append(replace(cell, look=self._look_number(look)))

    def merge(self, top: int, left: int, bottom: int, right: int) -> None:
        """Keep a merged block, unless it overlaps an earlier one."""
        block = self._block(top, left, bottom, right) if self._only is None else set()
        if len(block) > 1 and block.isdisjoint(self._in_merges):
            self._in_merges |= block
            self.sheet.merges.append((top, left, bottom, right))

    def set_columns(self, first: int, last: int, width: float, look: Look, *, hidden: bool) -> None:
        """Keep the width and look of a run of columns."""
        for column in filter(self.wants, range(max(first, 1), min(last, limits.COLUMNS) + 1)):
            self.sheet.columns[column] = Band(round(width, 2), self._look_number(look), hidden)

    def set_row(self, row: int, height: float, *, hidden: bool) -> None:
        """Keep a row's height, and whether it is hidden."""
        if (height or hidden) and 1 <= row <= limits.ROWS and self._only is None:
            self.sheet.rows[row] = Band(round(height, 2), hidden=hidden)

    def _block(self, top: int, left: int, bottom: int, right: int) -> set[tuple[int, int]]:
        if not (1 <= top <= bottom <= LAST_ROW and 1 <= left <= right <= LAST_COLUMN):
            raise ValueError("the range is not on the sheet")
        self._quota.take((bottom - top + 1) * (right - left + 1) - 1)
        return {(row, column) for row in range(top, bottom + 1) for column in range(left, right + 1)}

    def _look_number(self, look: Look) -> int:
        number = self._looks.setdefault(frozenset(look.items()), len(self._looks))
        if number == len(self.sheet.looks):
            if number > limits.OWN_LOOKS:
                raise Unreadable(f"loe keeps at most {limits.OWN_LOOKS:,} different cell formats on a sheet")
            self.sheet.looks.append(look)
        return number
