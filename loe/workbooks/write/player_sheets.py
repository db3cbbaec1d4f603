"""A player's own sheets and columns, given back with their references pointed at this month's layout."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from msgspec.structs import replace
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from loe.engine.orders.columns import MONTHLY
from loe.engine.orders.identity import OrderMatcher
from loe.formats.formulas import copied, cut_title, spell, with_references
from loe.formats.grid import Formula
from loe.formats.styled import LAST_COLUMN, Band, CellReference, Look, Parts, StyledCell, StyledSheet
from loe.reports.data import Beside, OwnColumns, OwnWork, PowerView
from loe.rules.rows import Row
from loe.rules.text import name_key
from loe.workbooks.layout import CLAIMS
from loe.workbooks.write.builder import Style, Tab, WorkbookBuilder
from loe.workbooks.write.sheets import put

_FIRST_ROW = 2


class _Gone(Exception):
    """A reference's row or column is no longer there, or its columns are no longer side by side."""


class CellWriter:
    """Writes a player's cells, once told where loe's rows and columns are. `cited` gathers the sheets referred to."""

    def __init__(self, style: Style) -> None:
        self.cited: set[str] = set()
        self._style = style
        self._columns: dict[str, dict[str, int]] = {}
        self._rows: dict[str, dict[str, int]] = {}

    def note_columns(self, sheet: str, headings: Iterable[str]) -> None:
        self._columns[sheet] = {heading: column for column, heading in enumerate(headings, 1)}

    def note_rows(self, sheet: str, labels: Mapping[int, str]) -> None:
        self._rows[sheet] = {name_key(label): row for row, label in labels.items()}

    def format(self, look: Look, **more: Any) -> Format:
        return self._style.format(**look, **more)

    def set_column(self, sheet: Worksheet, column: int, band: Band, look: Look) -> None:
        cells = self.format(look) if look else None
        sheet.set_column(column - 1, column - 1, band.size or None, cells, {"hidden": band.hidden})

    def write(self, sheet: Worksheet, cell: StyledCell, look: Look) -> None:
        place = (cell.row - 1, cell.column - 1)
        if cell.formula:
            try:
                self._write_formula(sheet, cell, self.format(look))
            except _Gone:
                self.write(sheet, replace(cell, value=f"={spell(cell.formula.parts)}", formula=None), look)
        elif isinstance(cell.value, bool):
            sheet.write_boolean(*place, cell.value, self.format(look))
        elif not isinstance(cell.value, str):
            sheet.write_number(*place, cell.value, self.format(look))
        elif cell.value:
            # The prefix keeps it text even when the cell is edited.
            sheet.write_string(*place, cell.value, self.format(look, quote_prefix=cell.value[0] in "=+-@"))
        else:
            sheet.write_blank(*place, None, self.format(look))

    def _write_formula(self, sheet: Worksheet, cell: StyledCell, look: Format) -> None:
        assert cell.formula
        text = "=" + self.spell(cell.formula.parts, sheet.name)  # Or `{1,2}` would lose its braces.
        top = cell.row - 1
        left = cell.column - 1
        if not cell.formula.size:
            put(sheet, top, left, Formula(text, cell.value), look)
            return
        height, width = cell.formula.size
        write = sheet.write_dynamic_array_formula if cell.formula.spills else sheet.write_array_formula
        write(top, left, top + height - 1, left + width - 1, text, look, "")
        for at in range(1, height * width):  # XlsxWriter put a 0 in each, which would be taken for its result.
            down, across = divmod(at, width)
            sheet.write_blank(top + down, left + across, None, look)

    def spell(self, parts: Parts, home: str) -> str:
        """Return a formula of the sheet `home`, without its `=`, pointed at where things now are."""
        return spell(with_references(parts, partial(self._placed, home=home)))

    def _placed(self, reference: CellReference, home: str) -> CellReference:
        sheet = reference.sheet or home
        self.cited.add(cut_title(sheet))
        columns = self._columns.get(sheet, {})
        rows = self._rows.get(sheet, {})
        try:
            was = enumerate(reference.headings, reference.corners[0].column)
            shifts = {columns[heading] - column for column, heading in was if heading}
            corners = tuple(replace(each, row=rows[each.label]) if each.label else each for each in reference.corners)
        except KeyError:
            raise _Gone from None
        if len(shifts) > 1:
            raise _Gone
        corners = tuple(replace(each, column=each.column + sum(shifts)) if each.column else each for each in corners)
        if shifts and not all(1 <= each.column <= LAST_COLUMN for each in corners):
            raise _Gone
        return CellReference(cut_title(reference.sheet), corners)


def write_own_columns(
    sheet: Worksheet, own: OwnColumns, after: int, orders: Sequence[Row], view: PowerView, writer: CellWriter
) -> None:
    """Write the player's columns `after` that many of loe's, each cell beside its order if that is among `orders`."""
    looks = own.sheet.looks
    for column, band in own.sheet.columns.items():
        writer.set_column(sheet, after + column, band, looks[band.look])

    cells = {(cell.row, cell.column): cell for cell in own.sheet.cells if not cell.is_filled}
    for fill in own.fills:
        for row in range(fill.first.row, max(fill.last_row, len(orders) + 1) + 1):
            cells[row, fill.first.column] = _copy(fill.first, row)
    following = {
        (row, cell.column): _copy(cell, row) for row, beside in _paired(own, orders, view) for cell in beside.cells
    }
    staying = {(cell.row, cell.column): cell for cell in own.sheet.cells if cell.is_filled}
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


def _copy(cell: StyledCell, row: int) -> StyledCell:
    if not cell.formula:
        return replace(cell, row=row)
    formula = replace(cell.formula, parts=copied(cell.formula.parts, row - cell.row))
    return replace(cell, row=row, value="", formula=formula)


def _paired(own: OwnColumns, orders: Sequence[Row], view: PowerView) -> Iterator[tuple[int, Beside]]:
    """Yield each row of the form with the cells typed beside its order. Of equal orders, one due then comes first."""
    if not own.orders:
        return
    now = view.situation.turn
    then = OrderMatcher(view.power, replace(view.situation, turn=own.turn))
    waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    for index, beside in enumerate(own.orders):
        meaning = then.of(beside.order)
        first = meaning.held_until or own.turn
        if meaning.repeat == MONTHLY or first + meaning.repeat > now:
            waiting[meaning.in_any_month, max(first, now)].append(index)
        else:
            waiting[meaning.in_any_month, None].append(index)
    meanings = OrderMatcher(view.power, view.situation)
    for row, order in enumerate(orders, _FIRST_ROW):
        meaning = meanings.of(order)
        if equals := waiting[meaning.in_any_month, meaning.held_until or now] or waiting[meaning.in_any_month, None]:
            yield row, own.orders[equals.popleft()]


def with_formulas(
    claims: Sequence[Mapping[str, str]], work: OwnWork, writer: CellWriter
) -> list[dict[str, str | Formula]]:
    """Return the rows of Claims with the player's formulas. Each shows its last result until it is worked out."""
    rows = {number: dict[str, str | Formula](claim) for number, claim in enumerate(claims, _FIRST_ROW)}
    for cell in work.claims:
        if cell.formula and (row := rows.get(cell.row)):
            name = CLAIMS.columns[cell.column - 1].name
            with suppress(_Gone):
                row[name] = Formula(writer.spell(cell.formula.parts, CLAIMS.name), str(row.get(name, "")))
    return list(rows.values())


def write_own_sheets(builder: WorkbookBuilder, work: OwnWork, writer: CellWriter) -> None:
    """Write the player's sheets and names. A report that they refer to but that is left out is added, empty."""
    for own in work.sheets:
        _write_sheet(builder.add(cut_title(own.name), Tab.OWN), own, writer)
    for name, parts in work.names.items():
        try:
            builder.book.define_name(name, "=" + writer.spell(parts, home=""))
        except _Gone:
            builder.book.define_name(name, "=#REF!")
    present = {name.casefold() for name in builder.names}
    for name in sorted(writer.cited):
        if name.casefold() not in present:
            builder.add(name, None)


def _write_sheet(sheet: Worksheet, own: StyledSheet, writer: CellWriter) -> None:
    if own.hidden:
        sheet.hide()
    if any(own.frozen):
        sheet.freeze_panes(*own.frozen)
    for column, band in own.columns.items():
        writer.set_column(sheet, column, band, own.looks[band.look])
    for row, band in own.rows.items():
        sheet.set_row(row - 1, band.size or None, options={"hidden": band.hidden})
    looks = {(cell.row, cell.column): own.looks[cell.look] for cell in own.cells}
    for top, left, bottom, right in own.merges:
        sheet.merge_range(top - 1, left - 1, bottom - 1, right - 1, "", writer.format(looks.get((top, left), {})))
    for cell in own.cells:
        writer.write(sheet, cell, own.looks[cell.look])
