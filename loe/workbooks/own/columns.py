"""A player's own columns on Orders: which cells go with an order, which fill a column, and which stay put."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from loe.reports.own_work import Beside, Fill, OwnCell, OwnColumns, OwnSheet, Parts
from loe.rules.rows import Row
from loe.workbooks.formats import SheetTable
from loe.workbooks.own.formulas import LAST_ROW, copied

_FAR_DOWN = LAST_ROW // 2
"""Formulas are compared as they would read in this row."""


def own_columns(sheet: OwnSheet, headings: Mapping[int, str], table: SheetTable, turn: int) -> OwnColumns:
    """`sheet` has the cells of the columns in `headings`, where they were in the file."""
    numbers = {column: number for number, column in enumerate(headings, 1)}
    above = table.header - 1
    orders = {row.number - above: Row(row.cells, mark=row.mark) for row in table.rows}
    by_column = defaultdict(list)
    for cell in sheet.cells:
        if cell.row > above:
            by_column[cell.column].append(replace(cell, row=cell.row - above, column=numbers[cell.column]))

    fills = []
    fixed = []
    beside = defaultdict(list)
    for cells in by_column.values():
        filled = _filled_down(cells, only_order=len(orders) == 1)
        if filled:
            fills.append(Fill(filled[0], filled[-1].row))
        in_fill = {cell.row for cell in filled}
        for cell in (cell for cell in cells if cell.row not in in_fill):
            starts_a_running_total = cell.formula and filled and cell.row == filled[0].row - 1
            is_array = cell.formula and cell.formula.size not in (None, (1, 1))
            is_empty = not cell.formula and cell.value == ""
            if cell.row in orders and not (starts_a_running_total or is_array or is_empty):
                beside[cell.row].append(cell)
            else:
                fixed.append(cell)
    bands = {numbers[column]: band for column, band in sheet.columns.items()}
    return OwnColumns(
        headings=tuple(headings.values()),
        sheet=OwnSheet(sheet.name, fixed, sheet.looks, columns=bands),
        fills=tuple(fills),
        orders=tuple(Beside(order, tuple(beside.get(row, ()))) for row, order in orders.items()) if beside else (),
        turn=turn if beside else 0,
    )


def _filled_down(cells: Sequence[OwnCell], *, only_order: bool) -> list[OwnCell]:
    """The most cells that hold copies of one formula. One is enough if there is only one order to fill it down."""
    copies: defaultdict[Parts, list[OwnCell]] = defaultdict(list)
    for cell in cells:
        if cell.row > 1 and cell.formula and cell.formula.size in (None, (1, 1)):
            copies[copied(cell.formula.parts, _FAR_DOWN - cell.row)].append(cell)
    most: list[OwnCell] = max(copies.values(), key=len, default=[])
    return most if len(most) > 1 or (only_order and most and most[0].row == 2) else []
