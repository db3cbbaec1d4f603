"""Short cuts through XlsxWriter: long tables go in by the row, and the file is compressed lightly.

All use of its private methods is here. A test holds the result against what XlsxWriter would write by itself.
"""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from html import escape
from io import BytesIO, StringIO
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.packager import Packager
from xlsxwriter.utility import xl_col_to_name
from xlsxwriter.worksheet import Worksheet

THIS_ROW, ROW_ABOVE = "\0", "\1"
"""Stand for row numbers in the formulas of `fill_down`."""

_LETTERS = [xl_col_to_name(at) for at in range(1000)]
_CELL_LENGTH = 32_767
_FASTEST = 1
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
"""What the format writes as _x0007_, and the underscore of text that looks like that."""
_NAMESPACE = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"


class Formula(NamedTuple):
    """`text` has no leading =. `saved` is shown until a spreadsheet works it out."""

    text: str
    saved: str | float


class BulkSheet(Worksheet):  # type: ignore[misc]
    """Takes whole rows, one under another, in place of single cells."""

    def __init__(self) -> None:
        super().__init__()
        self.last_row = -1
        self._last_column = 0
        self._rows: list[str] = []
        self._styles = [""] * len(_LETTERS)

    def column(self, at: int, width: float, look: Format | None = None) -> None:
        self.set_column(at, at, width, look)
        self._styles[at] = _style(look) if look else ""

    def append(
        self,
        values: Sequence[str | float | Decimal | Fraction | Formula],
        looks: Mapping[int, Format] | None = None,
        height: float | None = None,
    ) -> None:
        """Text stays text. A cell that has no format in `looks` takes its column's."""
        self.last_row += 1
        self._last_column = max(self._last_column, len(values) - 1)
        number, styles, share = str(self.last_row + 1), self._styles, self.str_table._get_shared_string_index
        if looks:
            styles = [_style(looks[at]) if at in looks else styles[at] for at in range(len(values))]
        parts = [f'<row r="{number}" ht="{height}" customHeight="1">' if height else f'<row r="{number}">']
        for at, value in enumerate(values):
            if isinstance(value, str):
                if value:
                    index = share(value[:_CELL_LENGTH])
                    parts.append(f'<c r="{_LETTERS[at]}{number}"{styles[at]} t="s"><v>{index}</v></c>')
                elif looks and at in looks:
                    parts.append(f'<c r="{_LETTERS[at]}{number}"{styles[at]}/>')
            elif isinstance(value, Formula):
                parts.append(f'<c r="{_LETTERS[at]}{number}"{styles[at]}{_formula(*value)}</c>')
            else:
                parts.append(f'<c r="{_LETTERS[at]}{number}"{styles[at]}><v>{float(value):.16g}</v></c>')
        self._rows.append("".join(parts) + "</row>")

    def fill_down(self, formulas: Sequence[str], rows: int) -> None:
        """The same formulas in each row, with no saved values."""
        cells = [f'<c r="{_LETTERS[at]}{THIS_ROW}"><f>{_escaped(text)}</f></c>' for at, text in enumerate(formulas)]
        pieces = f'<row r="{THIS_ROW}">{"".join(cells)}</row>'.split(THIS_ROW)
        for above in range(self.last_row + 1, self.last_row + 1 + rows):
            self._rows.append(str(above + 1).join(pieces).replace(ROW_ABOVE, str(above)))
        self.last_row += rows
        self._last_column = max(self._last_column, len(cells) - 1)

    def _write_dimension(self) -> None:
        self._xml_empty_tag("dimension", [("ref", f"A1:{_LETTERS[self._last_column]}{max(1, self.last_row + 1)}")])

    def _write_sheet_data(self) -> None:
        self.fh.writelines(("<sheetData>", *self._rows, "</sheetData>"))


def _style(look: Format) -> str:
    return f' s="{look._get_xf_index()}"'


def _escaped(text: str) -> str:
    return escape(text, quote=False).encode("ascii", "xmlcharrefreplace").decode()


@lru_cache(maxsize=256)
def _formula(text: str, saved: str | float) -> str:
    kind, value = (' t="str"', _escaped(saved)) if isinstance(saved, str) else ("", f"{saved:.16g}")
    return f"{kind}><f>{_escaped(text)}</f><v>{value}</v>"


class _Parts(Packager):  # type: ignore[misc]
    """Keeps the parts of the file, and leaves XlsxWriter none to compress."""

    def _create_package(self) -> list[Any]:
        self.parts: list[tuple[StringIO, str, bool]] = super()._create_package()
        return []

    def _write_shared_strings_file(self) -> None:
        texts = (escape(text, quote=False) for text in self.workbook.str_table.string_array)
        items = "".join([f'<si><t xml:space="preserve">{text}</t></si>' for text in texts])
        items = _NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", items)
        declaration = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>'
        self._filename("xl/sharedStrings.xml").write(f'{declaration}\n<sst xmlns="{_NAMESPACE}">{items}</sst>')


class BulkBook(Workbook):  # type: ignore[misc]
    """Made in memory, and compressed at zlib's fastest level, which XlsxWriter has no option for."""

    def __init__(self) -> None:
        super().__init__(BytesIO(), {"in_memory": True})
        self._packager = _Parts()

    def _get_packager(self) -> Packager:
        return self._packager

    def to_bytes(self) -> bytes:
        self.close()
        with ZipFile(file := BytesIO(), "w") as archive:
            for part, name, _ in self._packager.parts:
                archive.writestr(ZipInfo(name), part.getvalue(), ZIP_DEFLATED, _FASTEST)
        return file.getvalue()
