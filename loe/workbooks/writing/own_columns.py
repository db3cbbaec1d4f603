"""A player's own columns, given back to the right of loe's on the Orders sheet."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterator, Sequence

from msgspec.structs import replace
from xlsxwriter.worksheet import Worksheet

from loe.engine.orders.identity import Meanings
from loe.engine.orders.order import MONTHLY
from loe.reports.data import PowerView
from loe.reports.own_work import Beside, OwnCell, OwnColumns
from loe.rules.rows import Row
from loe.workbooks.own.formulas import copied
from loe.workbooks.writing.own_cells import CellWriter

_FIRST_ROW = 2


def write_own_columns(
    sheet: Worksheet, own: OwnColumns, after: int, orders: Sequence[Row], view: PowerView, writer: CellWriter
) -> None:
    """`after` is how many columns loe has, and `orders` are the rows that the form is filled in with."""
    looks = own.sheet.looks
    for column, band in own.sheet.columns.items():
        writer.set_column(sheet, after + column, band, looks[band.look])

    cells = {(cell.row, cell.column): cell for cell in own.sheet.cells if not _is_filled(cell)}
    for fill in own.fills:
        for row in range(fill.first.row, max(fill.last_row, len(orders) + 1) + 1):
            cells[row, fill.first.column] = _copy(fill.first, row)
    following = {
        (row, cell.column): _copy(cell, row) for row, beside in _paired(own, orders, view) for cell in beside.cells
    }
    staying = {(cell.row, cell.column): cell for cell in own.sheet.cells if _is_filled(cell)}
    cells |= staying | following
    taken = staying.keys() | following.keys()
    for row, column in sorted(staying.keys() & following.keys()):
        displaced = staying[row, column]
        if displaced.formula:
            continue
        while (row, column) in taken:
            row += 1
        taken.add((row, column))
        cells[row, column] = replace(displaced, row=row)
    for _, cell in sorted(cells.items()):
        writer.write(sheet, replace(cell, column=after + cell.column), looks[cell.look])


def _is_filled(cell: OwnCell) -> bool:
    return bool(cell.formula) or cell.value != ""


def _copy(cell: OwnCell, row: int) -> OwnCell:
    if not cell.formula:
        return replace(cell, row=row)
    formula = replace(cell.formula, parts=copied(cell.formula.parts, row - cell.row))
    return replace(cell, row=row, value="", formula=formula)


def _paired(own: OwnColumns, orders: Sequence[Row], view: PowerView) -> Iterator[tuple[int, Beside]]:
    """Each row of the form that holds an order as it was typed. Of equal orders, one that is due then comes first."""
    if not own.orders:
        return
    now = view.situation.turn
    then = Meanings(view.power, replace(view.situation, turn=own.turn))
    waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    for index, beside in enumerate(own.orders):
        meaning = then.of(beside.order)
        first = meaning.held_until or own.turn
        if meaning.repeat == MONTHLY or first + meaning.repeat > now:
            waiting[meaning.in_any_month, max(first, now)].append(index)
        else:
            waiting[meaning.in_any_month, None].append(index)
    meanings = Meanings(view.power, view.situation)
    for row, order in enumerate(orders, _FIRST_ROW):
        meaning = meanings.of(order)
        if equals := waiting[meaning.in_any_month, meaning.held_until or now] or waiting[meaning.in_any_month, None]:
            yield row, own.orders[equals.popleft()]
