"""A player's own cells, with their references pointed at this month's layout."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from msgspec.structs import replace
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from loe.reports.own_work import Band, CellReference, Look, OwnCell, Parts
from loe.rules.text import fold
from loe.workbooks.own.formulas import moved, spell, with_references
from loe.workbooks.writing.style import Style


class Gone(Exception):
    """A reference's row or column is no longer there, or its columns are no longer side by side."""


class CellWriter:
    """It must be told where things are before it writes. `cited` gathers the sheets that formulas refer to."""

    def __init__(self, style: Style) -> None:
        self.cited: set[str] = set()
        self._style = style
        self._columns: dict[str, dict[str, int]] = {}
        self._rows: dict[str, dict[str, int]] = {}

    def note_columns(self, sheet: str, headings: Iterable[str]) -> None:
        self._columns[sheet] = {heading: column for column, heading in enumerate(headings, 1)}

    def note_rows(self, sheet: str, labels: Mapping[int, str]) -> None:
        self._rows[sheet] = {fold(label): row for row, label in labels.items()}

    def format(self, look: Look, **more: Any) -> Format:
        return self._style.format(**look, **more)

    def set_column(self, sheet: Worksheet, column: int, band: Band, look: Look) -> None:
        cells = self.format(look) if look else None
        sheet.set_column(column - 1, column - 1, band.size or None, cells, {"hidden": band.hidden})

    def write(self, sheet: Worksheet, cell: OwnCell, look: Look) -> None:
        place = (cell.row - 1, cell.column - 1)
        if cell.formula:
            try:
                self._write_formula(sheet, cell, self.format(look))
            except Gone:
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

    def _write_formula(self, sheet: Worksheet, cell: OwnCell, look: Format) -> None:
        assert cell.formula
        text = self.spell(cell.formula.parts, sheet.name)
        top = cell.row - 1
        left = cell.column - 1
        if not cell.formula.size:
            sheet.write_formula(top, left, text, look, cell.value)
            return
        height, width = cell.formula.size
        write = sheet.write_dynamic_array_formula if cell.formula.spills else sheet.write_array_formula
        write(top, left, top + height - 1, left + width - 1, text, look, "")
        for at in range(1, height * width):  # XlsxWriter put a 0 in each, which would be taken for its result.
            down, across = divmod(at, width)
            sheet.write_blank(top + down, left + across, None, look)

    def spell(self, parts: Parts, home: str) -> str:
        return f"={spell(with_references(parts, partial(self._placed, home=home)))}"

    def _placed(self, reference: CellReference, home: str) -> CellReference | str:
        sheet = reference.sheet or home
        self.cited.add(sheet)
        columns = self._columns.get(sheet, {})
        rows = self._rows.get(sheet, {})
        try:
            was = enumerate(reference.headings, reference.corners[0].column)
            shifts = {columns[heading] - column for column, heading in was if heading}
            corners = tuple(replace(each, row=rows[each.label]) if each.label else each for each in reference.corners)
        except KeyError:
            raise Gone from None
        if len(shifts) > 1:
            raise Gone
        return moved(replace(reference, corners=corners), down=0, across=sum(shifts))
