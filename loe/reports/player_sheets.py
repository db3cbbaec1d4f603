"""A player's own sheets, columns and formulas, as they are kept from one workbook for the next."""

from msgspec import Struct, field

from loe.formats.styled import Parts, StyledCell, StyledSheet
from loe.rules.rows import Row


class Fill(Struct, frozen=True):
    """A formula that is filled down from its `first` cell."""

    first: StyledCell
    last_row: int


class Beside(Struct, frozen=True):
    """An order as it was typed, and the player's cells in its row."""

    order: Row
    cells: tuple[StyledCell, ...]


class OwnColumns(Struct, frozen=True, omit_defaults=True):
    """A player's columns on Orders, numbered from 1 as `headings` lists them. `sheet` has the cells beside no order."""

    headings: tuple[str, ...]
    sheet: StyledSheet
    fills: tuple[Fill, ...] = ()
    orders: tuple[Beside, ...] = ()
    turn: int = 0
    """The month for which the orders were typed."""


class OwnWork(Struct, frozen=True, omit_defaults=True):
    """All that is kept for one power."""

    sheets: tuple[StyledSheet, ...] = ()
    columns: OwnColumns | None = None
    names: dict[str, Parts] = field(default_factory=dict)
    """The workbook's named ranges and formulas."""
    claims: tuple[StyledCell, ...] = ()
    """The cells of the Claims sheet that hold formulas."""
