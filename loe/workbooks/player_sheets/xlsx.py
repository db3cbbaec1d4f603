"""A sheet of an xlsx file, with its formulas and formatting."""

import math
from datetime import datetime, timedelta
from xml.etree.ElementTree import Element, fromstring

from loe.formats.archive import elements
from loe.formats.grid import position
from loe.formats.xlsx import EPOCH, NS, YES, Xlsx, relations_of
from loe.reports.player_sheets import OwnCell, OwnFormula
from loe.workbooks.player_sheets.collector import LAST_FORMATTED_COLUMN, Collector
from loe.workbooks.player_sheets.formulas import copied, parse
from loe.workbooks.player_sheets.xlsx_looks import XlsxLooks

_LOST_ELEMENTS = {
    NS + "conditionalFormatting": "conditional formats",
    NS + "dataValidation": "dropdowns",
    NS + "hyperlink": "links",
}
_LOST_PARTS = {"comments": "comments", "table": "tables", "pivotTable": "pivot tables"}
_TAGS = (*(NS + tag for tag in ("row", "col", "mergeCell", "pane", "sheetFormatPr")), *_LOST_ELEMENTS)
_MARGIN = 0.71
"""Of a character. The file counts it in a column's width, and XlsxWriter adds it again."""


class XlsxSource:
    def __init__(self, file: Xlsx) -> None:
        self._file = file
        self._looks = XlsxLooks(file.part("styles"), file.part("theme"))
        self._shared: dict[str | None, OwnCell] = {}

    def names(self) -> dict[str, str]:
        defined = list(self._file.workbook.iter(NS + "definedName"))
        local = {each.attrib["name"] for each in defined if "localSheetId" in each.attrib}
        return {each.attrib["name"]: each.text or "" for each in defined if each.attrib["name"] not in local}

    def collect(self, title: str, into: Collector) -> None:
        part = self._file.sheet_parts[title]
        tab = next(tab for tab in self._file.workbook.iter(NS + "sheet") if tab.get("name") == title)
        into.sheet.hidden = tab.get("state", "visible") != "visible"
        self._shared = {}
        row = 0
        for element in elements(self._file.archive.read(part), *_TAGS):
            hidden = element.get("hidden") in YES
            match element.tag.removeprefix(NS):
                case "row":
                    row = int(float(element.get("r", row + 1)))
                    height = float(element.get("ht", 0)) if element.get("customHeight") in YES else 0
                    into.set_row(row, height, hidden=hidden)
                    self._collect_row(element, row, into)
                case "sheetFormatPr":
                    if width := float(element.get("defaultColWidth", 0)):
                        into.set_columns(1, LAST_FORMATTED_COLUMN, width - _MARGIN, {}, hidden=False)
                case "col":
                    width = max(0, float(element.get("width", 0)) - _MARGIN)
                    look = self._looks.look(int(element.get("style", 0)))
                    into.set_columns(int(element.attrib["min"]), int(element.attrib["max"]), width, look, hidden=hidden)
                case "mergeCell":
                    into.merge(*_bounds(element.attrib["ref"]))
                case "pane":
                    if element.get("state", "").startswith("frozen"):
                        into.sheet.frozen = (int(float(element.get("ySplit", 0))), int(float(element.get("xSplit", 0))))
                case _:
                    into.lost.add(_LOST_ELEMENTS[element.tag])
        self._note_attachments(part, into)

    def _note_attachments(self, part: str, into: Collector) -> None:
        """Google Sheets gives every sheet a drawing, which is empty."""
        archive = self._file.archive
        for relation in relations_of(archive, part).values():
            if relation.kind in _LOST_PARTS:
                into.lost.add(_LOST_PARTS[relation.kind])
            elif relation.kind == "drawing" and len(fromstring(archive.read(relation.part))):
                into.lost.add("charts and pictures")

    def _collect_row(self, cells: Element, row: int, into: Collector) -> None:
        column = 0
        for element in cells.iterfind(NS + "c"):
            column = position(element.attrib["r"])[1] if "r" in element.attrib else column + 1
            formula = element.find(NS + "f")
            if into.wants(column) or (formula is not None and formula.get("t") == "shared" and formula.text):
                look = self._looks.look(int(element.get("s") or 0))
                worked = None if formula is None else self._formula(formula, row, column, spills="cm" in element.attrib)
                into.add(OwnCell(row, column, self._value(element), formula=worked), look)

    def _formula(self, element: Element, row: int, column: int, *, spills: bool) -> OwnFormula | None:
        """A formula that is filled down is stored once, in its first cell."""
        if not element.text:
            first = self._shared.get(element.get("si"))
            if not first or not first.formula:
                return None
            return OwnFormula(copied(first.formula.parts, row - first.row, column - first.column))
        parts = parse(element.text)
        if element.get("t") == "array":
            top, left, bottom, right = _bounds(element.attrib["ref"])
            return OwnFormula(parts, (bottom - top + 1, right - left + 1), spills)
        if element.get("t") == "shared":
            self._shared[element.get("si")] = OwnCell(row, column, formula=OwnFormula(parts))
        return OwnFormula(parts)

    def _value(self, element: Element) -> str | float | bool:
        kind = element.get("t", "n")
        value = element.findtext(NS + "v", "")
        if kind in ("s", "str", "inlineStr"):
            return self._file.text(element)
        if kind == "e" or not value:
            return value
        if kind == "b":
            return value in YES
        if kind == "d":
            return days_of(value)
        number = float(value)
        if not math.isfinite(number):
            return "#NUM!"
        is_day = number >= 1 and self._file.is_date(element)
        return number + (self._file.epoch - EPOCH).days if is_day else number


def days_of(moment: str) -> float:
    """The number that a spreadsheet holds for a date in ISO form."""
    return float((datetime.fromisoformat(moment).replace(tzinfo=None) - EPOCH) / timedelta(days=1))


def _bounds(cells: str) -> tuple[int, int, int, int]:
    corners = [position(address) for address in cells.split(":")]
    return *corners[0], *corners[-1]
