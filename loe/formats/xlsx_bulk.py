"""Fast writing of the sheets that hold most of a workbook's cells (ECMA-376, part 1, 18.3.1).

XlsxWriter takes several times as long over a cell, and cannot store a column's formula just once, as a spreadsheet
does when one is filled down. This relies on its private methods, which is why its version has an upper bound.
"""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from html import escape
from io import BytesIO
from itertools import repeat
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.packager import Packager
from xlsxwriter.utility import xl_col_to_name
from xlsxwriter.worksheet import Worksheet

from loe.formats.grid import Formula
from loe.formats.xlsx import escape_text

_LONGEST_TEXT = 32_767
_BLANK = "/>"

Cell = str | int | float | Decimal | Fraction | Formula


class QuickBook(Workbook):  # type: ignore[misc]
    """A workbook that is zipped into `file` in under half the usual time, and comes out an eighth larger."""

    def __init__(self, file: BytesIO) -> None:
        super().__init__(BytesIO(), {"in_memory": True})
        self.file = file

    def _get_packager(self) -> Packager:
        return _QuickPackager()


class _QuickPackager(Packager):  # type: ignore[misc]
    def _create_package(self) -> list[object]:
        with ZipFile(self.workbook.file, "w") as archive:
            for part, name, _ in super()._create_package():
                archive.writestr(ZipInfo(name), part.getvalue(), ZIP_DEFLATED, compresslevel=2)
        return []


class BulkSheet(Worksheet):  # type: ignore[misc]
    """A sheet whose cells are written a row at a time. Its widths, panes and the like are set as on any other."""

    def __init__(self) -> None:
        super().__init__()
        self.last_row = -1
        self._rows: list[str] = []
        self._letters: list[str] = []
        self._styles: dict[Format | None, str] = {None: ""}
        self._row_styles: dict[tuple[Format | None, ...], list[str]] = {}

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
        styles = self._styles_of(tuple(looks)) if looks else repeat("")
        cells = []
        for letter, value, look in zip(self._first_letters(len(values)), values, styles, strict=False):
            content = _text(value) if isinstance(value, str) else _figure(value)
            if look or content != _BLANK:
                cells.append(f'<c r="{letter}{number}"{look}{content}')
        size = f' ht="{height}" customHeight="1"' if height else ""
        hiding = ' hidden="1"' if hidden else ""
        self._rows.append(f'<row r="{number}"{size}{hiding}>{"".join(cells)}</row>')

    def merge_last(self, first: int, last: int) -> None:
        """Merge those columns of the last row."""
        self.merge.append([self.last_row, first, self.last_row, last])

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

    def _write_dimension(self) -> None:
        self._xml_empty_tag("dimension", [("ref", f"A1:{self._letters[-1]}{self.last_row + 1}")])

    def _write_sheet_data(self) -> None:
        assert not self.table, "a cell was written past the BulkSheet"
        self.fh.write(f"<sheetData>{''.join(self._rows)}</sheetData>")

    def _first_letters(self, count: int) -> list[str]:
        """Return the letters of at least that many columns."""
        if count > len(self._letters):
            self._letters = [xl_col_to_name(at) for at in range(count)]
        return self._letters

    def _styles_of(self, looks: tuple[Format | None, ...]) -> list[str]:
        """Return each format's XML attribute."""
        if looks not in self._row_styles:
            self._styles |= {
                look: f' s="{look._get_xf_index()}"' for look in looks if look and look not in self._styles
            }
            self._row_styles[looks] = [self._styles[look] for look in looks]
        return self._row_styles[looks]


def repeat_formula(sheet: Worksheet, column: int, saved: Sequence[str | float]) -> None:
    """Copy the formula in a column's second row, letter for letter, into one more row for each saved value.

    XlsxWriter would search every copy for the names of new functions, which is a fifth of a workbook's time.
    """
    first = sheet.table[1][column]
    for row, value in enumerate(saved, 2):
        sheet.table[row][column] = first._replace(value=escape_text(value) if isinstance(value, str) else value)
    sheet._check_dimensions(len(saved) + 1, column)


def _xml(text: str) -> str:
    return escape(text, quote=False)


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
