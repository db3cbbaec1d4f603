"""Sheets of an xlsx file.

openpyxl finds the sheets and types the cells. Its parsers are driven directly because `load_workbook` builds every
style and string first, needs a second pass to tell an uncalculated formula from a blank, and in read-only mode shows
neither hidden rows nor merges.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any
from xml.etree.ElementTree import Element, fromstring

from openpyxl.packaging.relationship import get_dependents
from openpyxl.reader.workbook import WorkbookParser
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.utils.cell import range_boundaries
from openpyxl.utils.datetime import from_excel
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import WorkSheetParser
from openpyxl.xml.constants import ARC_ROOT_RELS, SHEET_MAIN_NS

from loe.rules.problems import Unreadable
from loe.workbooks.formats.archive import ZipParts, elements
from loe.workbooks.formats.grid import Cell, Grid, GridRow, Merges, filled, number_cell, text_cell, truth_cell

_NS = f"{{{SHEET_MAIN_NS}}}"
_ROW, _CELL, _FORMULA, _MERGE, _TEXT, _RUN = (_NS + tag for tag in ("row", "c", "f", "mergeCell", "t", "r"))
_EMPTY_CELL = re.compile(rb'<c r="[^<>]*/>(?=<c r=|</row>)')
_EMPTY_ROW = re.compile(rb'<row r="[^<>]*(?:/>|></row>)(?=<row r=|</sheetData>)')
"""Formatting alone is most of what LibreOffice saves, and is quicker to cut out than to parse."""
_EAST_ASIAN_DATES = (*range(27, 37), *range(50, 59))


class Xlsx:
    def __init__(self, archive: ZipParts) -> None:
        main = next(rel for rel in get_dependents(archive, ARC_ROOT_RELS) if rel.Type.endswith("/officeDocument"))
        if SHEET_MAIN_NS not in fromstring(outline := archive.read(main.Target)).tag:
            raise Unreadable("this is a Strict Open XML file; save it again as an ordinary Excel Workbook (.xlsx)")
        workbook: Any = WorkbookParser(archive, main.Target, keep_links=False)
        workbook.parse()
        tabs = [(sheet.name, workbook.rels[sheet.id]) for sheet in workbook.sheets]
        sheets = [(name, rel.Target) for name, rel in tabs if rel.Type.endswith("/worksheet")]
        self.names: list[str] = [name for name, _ in sheets]
        self._archive = archive
        self._sheets = dict(sheets)
        self._parts = {rel.Type.rpartition("/")[2]: rel.Target for rel in workbook.rels.values()}
        self._epoch = workbook.wb.epoch
        # Programs that cannot calculate ask for it on loading, and save 0 for each formula meanwhile.
        self._never_calculated = b'fullCalcOnLoad="1"' in outline

    def grid(self, name: str) -> Grid:
        merges: Merges = {}
        xml = _EMPTY_ROW.sub(b"", _EMPTY_CELL.sub(b"", self._archive.read(self._sheets[name])))
        return Grid(filled(self._lines(xml, merges)), merges)

    def _lines(self, xml: bytes, merges: Merges) -> Iterator[GridRow]:
        parser: Any = WorkSheetParser(None, self._strings, data_only=True)  # type: ignore[arg-type]
        number = 0
        for element in elements(xml, _ROW, _MERGE):
            if element.tag == _MERGE:
                left, top, right, bottom = range_boundaries(element.attrib["ref"])
                if left and top and right and bottom:
                    merges[top, left] = bottom, right
                continue
            number = int(float(element.get("r", number + 1)))
            parser.col_counter = 0
            cells = {}
            for child in element:
                if child.tag == _CELL and (len(child) or "r" not in child.attrib):
                    parsed = parser.parse_cell(child)
                    if cell := self._cell(child, parsed["value"], parsed["style_id"]):
                        cells[parsed["column"]] = cell
            yield GridRow(number, cells, element.get("hidden") in ("1", "true") or element.get("ht") == "0")

    def _cell(self, element: Element, value: object, style: int) -> Cell | None:
        kind = element.get("t", "n")
        if kind == "e":
            return Cell("error", str(value or "#N/A"))
        if isinstance(value, str):
            return text_cell(unescape(value) if "_x" in value else value) if value else None
        if isinstance(value, bool):
            return truth_cell(value)
        if value is None or (value == 0 and self._never_calculated):
            if kind != "str" and element.find(_FORMULA) is not None:
                return Cell("unsaved")
            if value is None:
                return None
        if not isinstance(value, int | float):
            return _date(value)
        if style not in self._date_styles:
            return number_cell(value)
        try:
            return _date(from_excel(value, self._epoch))
        except (OverflowError, ValueError):
            return _date(value)

    @cached_property
    def _strings(self) -> list[str]:
        if "sharedStrings" not in self._parts:
            return []
        return [
            item.findtext(_TEXT) or "".join(run.findtext(_TEXT, "") for run in item.findall(_RUN))
            for item in fromstring(self._archive.read(self._parts["sharedStrings"])).findall(_NS + "si")
        ]

    @cached_property
    def _date_styles(self) -> frozenset[int]:
        if "styles" not in self._parts:
            return frozenset()
        styles = fromstring(self._archive.read(self._parts["styles"]))
        own = {int(f.attrib["numFmtId"]): f.get("formatCode", "") for f in styles.iterfind(f"{_NS}numFmts/*")}
        formats = dict.fromkeys(_EAST_ASIAN_DATES, "yyyy") | dict(BUILTIN_FORMATS) | own
        dates = {key for key, code in formats.items() if is_date_format(code)}
        used = (int(style.get("numFmtId", 0)) for style in styles.iterfind(f"{_NS}cellXfs/*"))
        return frozenset(index for index, key in enumerate(used) if key in dates)


def _date(moment: object) -> Cell:
    return Cell("date", str(moment).removesuffix(" 00:00:00"))
