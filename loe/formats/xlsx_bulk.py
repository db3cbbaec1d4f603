"""Fast writing of the sheets that hold most of a workbook's cells (ECMA-376, part 1, 18.3.1).

XlsxWriter writes all the rest, and these rows are then put into its file. It takes several times as long over a cell,
and cannot store a column's formula just once, as a spreadsheet does when one is filled down. This relies on the XML
that XlsxWriter writes, which is why its version has an upper bound.
"""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from html import escape
from io import BytesIO
from itertools import repeat
from zipfile import ZipFile

from xlsxwriter.format import Format
from xlsxwriter.utility import xl_col_to_name, xl_range
from xlsxwriter.worksheet import Worksheet

from loe.formats.archive import rewritten
from loe.formats.grid import Formula
from loe.formats.xlsx import escape_text

_LONGEST_TEXT = 32_767
_SHEET_DATA = re.compile(r"<sheetData>.*</sheetData>", re.DOTALL)
_STYLE = re.compile(r'<c r="\w+"( s="\d+")?')
_DIMENSION = re.compile(r'<dimension ref="[^"]*"/>')
_BLANK = "/>"

Cell = str | int | float | Decimal | Fraction | Formula


class BulkSheet:
    """A sheet that is written a row at a time. Widths, panes, validations and the like are set on its `sheet`."""

    def __init__(self, sheet: Worksheet) -> None:
        self.sheet = sheet
        self.last_row = -1
        self._rows: list[str] = []
        self._merged: list[str] = []
        self._letters: list[str] = []
        self._looks: dict[Format | None, str] = {None: ""}
        """Until XlsxWriter has numbered the formats, each is a field to be filled in, which no escaped text can be."""
        self._row_looks: dict[tuple[Format | None, ...], list[str]] = {}

    def append(
        self,
        values: Sequence[Cell],
        looks: Sequence[Format | None] = (),
        height: float | None = None,
        *,
        hidden: bool = False,
    ) -> None:
        """Add a row. Text stays text, whatever it looks like."""
        self.last_row += 1
        number = str(self.last_row + 1)
        fields = self._fields(tuple(looks)) if looks else repeat("")
        cells = []
        for letter, value, look in zip(self._first_letters(len(values)), values, fields, strict=False):
            content = _text(value) if isinstance(value, str) else _figure(value)
            if look or content != _BLANK:
                cells.append(f'<c r="{letter}{number}"{look}{content}')
        size = f' ht="{height}" customHeight="1"' if height else ""
        hiding = ' hidden="1"' if hidden else ""
        self._rows.append(f'<row r="{number}"{size}{hiding}>{"".join(cells)}</row>')

    def merge(self, first: int, last: int) -> None:
        """Merge those columns of the last row. Not for a sheet with a filter, which the file must list first."""
        self._merged.append(f'<mergeCell ref="{xl_range(self.last_row, first, self.last_row, last)}"/>')

    def fill_down(self, formulas: Sequence[str], rows: int) -> None:
        """Add rows that each hold a copy of the first one's formulas, for a spreadsheet to work out on opening."""
        letters = self._first_letters(len(formulas))
        first = self.last_row + 2
        self.last_row += rows
        last = self.last_row + 1
        written = "".join(
            f'<c r="{letter}{first}"><f t="shared" ref="{letter}{first}:{letter}{last}" si="{at}">{_xml(text)}</f></c>'
            for at, (letter, text) in enumerate(zip(letters, formulas, strict=False))
        )
        shared = "".join(f'<c r="{letters[at]}#"><f t="shared" si="{at}"/></c>' for at in range(len(formulas)))
        self._rows.append(f'<row r="{first}">{written}</row>')
        self._rows += (f'<row r="#">{shared}</row>'.replace("#", str(row)) for row in range(first + 1, last + 1))

    def list_formats(self) -> None:
        """Give XlsxWriter one cell in each format, so that its XML shows the number that each format got."""
        for row, look in enumerate(self._looks):
            self.sheet.write_number(row, 0, 0, look)

    def into(self, xml: str) -> str:
        """Return XlsxWriter's XML for the sheet, with these rows in place of the list of formats."""
        before, after = _SHEET_DATA.split(xml)
        styles = _STYLE.findall(xml)
        assert len(styles) == len(self._looks), "a cell was written past the BulkSheet"
        extent = f'<dimension ref="A1:{self._letters[-1]}{self.last_row + 1}"/>'
        rows = "".join(self._rows).format(*styles)
        merged = f"<mergeCells>{''.join(self._merged)}</mergeCells>" if self._merged else ""
        return f"{_DIMENSION.sub(extent, before)}<sheetData>{rows}</sheetData>{merged}{after}"

    def _first_letters(self, count: int) -> list[str]:
        """Return the letters of at least that many columns."""
        if count > len(self._letters):
            self._letters = [xl_col_to_name(at) for at in range(count)]
        return self._letters

    def _fields(self, looks: tuple[Format | None, ...]) -> list[str]:
        if looks not in self._row_looks:
            self._row_looks[looks] = [self._looks.setdefault(look, f"{{{len(self._looks)}}}") for look in looks]
        return self._row_looks[looks]


def _xml(text: str) -> str:
    return escape(text, quote=False).replace("{", "&#123;").replace("}", "&#125;")


def _coded(text: str) -> str:
    return _xml(escape_text(text[:_LONGEST_TEXT]))


@lru_cache(maxsize=4096)
def _text(text: str) -> str:
    """Return the XML of a text, from after the cell's address and format."""
    return f' t="inlineStr"><is><t xml:space="preserve">{_coded(text)}</t></is></c>' if text else _BLANK


def _figure(value: int | float | Decimal | Fraction | Formula) -> str:
    """Return the XML of a number or a formula, from after the cell's address and format."""
    if not isinstance(value, Formula):
        return f"><v>{float(value):.16G}</v></c>"
    if value.saved is None:
        return f"><f>{_xml(value.text)}</f></c>"
    if isinstance(value.saved, str):
        return f' t="str"><f>{_xml(value.text)}</f><v>{_coded(value.saved)}</v></c>'
    return f"><f>{_xml(value.text)}</f><v>{value.saved:.16G}</v></c>"


def with_rows(workbook: bytes, sheets: Mapping[int, BulkSheet]) -> bytes:
    """Return XlsxWriter's file with the rows of these sheets put in. Their keys are their places in it, from 1."""
    by_part = {f"xl/worksheets/sheet{number}.xml": sheet for number, sheet in sheets.items()}
    with ZipFile(BytesIO(workbook)) as archive:
        return rewritten(archive, {part: sheet.into(archive.read(part).decode()) for part, sheet in by_part.items()})
