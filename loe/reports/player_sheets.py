"""A player's own sheets and own columns on Orders, as they are kept from one workbook for the next.

Rows and columns count from 1.
"""

from typing import TypeAlias

from msgspec import Struct, field

from loe.rules.rows import Row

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
"""A formula in Excel's spelling, without its `=`."""


class OwnFormula(Struct, frozen=True, omit_defaults=True):
    """An array formula has the `size`, in rows and columns, of the block that it fills."""

    parts: Parts
    size: tuple[int, int] | None = None
    spills: bool = False


class OwnCell(Struct, frozen=True, array_like=True):
    """`look` is an index into the sheet's looks. Beside a formula, `value` is its saved result."""

    row: int
    column: int
    value: str | float | bool = ""
    look: int = 0
    formula: OwnFormula | None = None


class Band(Struct, frozen=True, array_like=True):
    """A row or a column. Its size is in points or in characters, or 0 for the usual one."""

    size: float = 0
    look: int = 0
    hidden: bool = False


class OwnSheet(Struct, omit_defaults=True):
    name: str
    cells: list[OwnCell] = field(default_factory=list)
    looks: list[Look] = field(default_factory=lambda: [{}])
    rows: dict[int, Band] = field(default_factory=dict)
    columns: dict[int, Band] = field(default_factory=dict)
    merges: list[tuple[int, int, int, int]] = field(default_factory=list)
    """Top, left, bottom and right."""
    frozen: tuple[int, int] = (0, 0)
    hidden: bool = False


class Fill(Struct, frozen=True):
    """A formula that is filled down from its `first` cell."""

    first: OwnCell
    last_row: int


class Beside(Struct, frozen=True):
    """An order as it was typed, and the player's cells in its row."""

    order: Row
    cells: tuple[OwnCell, ...]


class OwnColumns(Struct, frozen=True, omit_defaults=True):
    """The columns are numbered from 1, as `headings` lists them. `sheet` has the cells that belong to no order."""

    headings: tuple[str, ...]
    sheet: OwnSheet
    fills: tuple[Fill, ...] = ()
    orders: tuple[Beside, ...] = ()
    turn: int = 0
    """The month for which the orders were typed."""


class OwnWork(Struct, frozen=True, omit_defaults=True):
    sheets: tuple[OwnSheet, ...] = ()
    columns: OwnColumns | None = None
    names: dict[str, Parts] = field(default_factory=dict)
    """The workbook's named ranges and formulas."""
