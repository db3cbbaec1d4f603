"""Sheets of an xlsx file, read from its XML.

openpyxl takes longer to import than a whole check takes, builds every style and string before the first cell, needs a
second pass to tell an uncalculated formula from a blank, and in read-only mode shows neither hidden rows nor merges.
"""

import posixpath
import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cache, cached_property
from xml.etree.ElementTree import Element, fromstring

from loe.rules.problems import Unreadable
from loe.workbooks.files.archive import Archive, elements
from loe.workbooks.files.grid import Cell, Grid, Line, Merges, filled, number_cell, text_cell, truth_cell

_NS = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_ID = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_ROW, _CELL, _VALUE, _FORMULA, _INLINE, _MERGE, _TEXT, _RUN = (
    _NS + tag for tag in ("row", "c", "v", "f", "is", "mergeCell", "t", "r")
)
_DIGITS = "0123456789"
_TRUE = ("1", "true")
_BLOCK = re.compile(r"([A-Z]+)(\d+):([A-Z]+)(\d+)")
_ESCAPED = re.compile("_x([0-9A-Fa-f]{4})_")
_EMPTY_CELL = re.compile(rb'<c r="[^<>]*/>(?=<c r=|</row>)')
_EMPTY_ROW = re.compile(rb'<row r="[^<>]*(?:/>|></row>)(?=<row r=|</sheetData>)')
"""Formatting alone is most of what LibreOffice and Google Sheets save, and is quicker to cut out than to parse."""
_BUILT_IN_DATES = frozenset((*range(14, 23), *range(27, 37), *range(45, 48), *range(50, 59)))
_NOT_CODES = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\[\]]*\]', re.IGNORECASE)
"""The literal text, padding, colours and conditions of a number format."""


class Xlsx:
    def __init__(self, archive: Archive) -> None:
        main = next(part for kind, part in _relations(archive, "").values() if kind == "officeDocument")
        if not (outline := fromstring(archive.read(main))).tag.startswith(_NS):
            raise Unreadable("this is a Strict Open XML file; save it again as an ordinary Excel Workbook (.xlsx)")
        relations = _relations(archive, main)
        tabs = [(tab.attrib["name"], *relations[tab.attrib[_ID]]) for tab in outline.iterfind(f"{_NS}sheets/*")]
        self.names = [name for name, kind, _ in tabs if kind == "worksheet"]
        self._archive = archive
        self._sheets = {name: part for name, _, part in tabs}
        self._parts = dict(relations.values())
        settings = {name: value for element in outline for name, value in element.items()}
        self._epoch = datetime(1904, 1, 1) if settings.get("date1904") in _TRUE else datetime(1899, 12, 30)
        # Programs that cannot calculate ask for it on loading, and save 0 for each formula meanwhile.
        self._never_calculated = settings.get("fullCalcOnLoad") in _TRUE

    def grid(self, name: str) -> Grid:
        merges: Merges = {}
        xml = _EMPTY_ROW.sub(b"", _EMPTY_CELL.sub(b"", self._archive.read(self._sheets[name])))
        return Grid(filled(self._lines(xml, merges)), merges)

    def _lines(self, xml: bytes, merges: Merges) -> Iterator[Line]:
        number = 0
        for element in elements(xml, _ROW, _MERGE):
            if element.tag == _MERGE:
                if block := _BLOCK.fullmatch(element.attrib["ref"]):
                    merges[int(block[2]), _column(block[1])] = int(block[4]), _column(block[3])
                continue
            number, column, cells = int(float(element.get("r", number + 1))), 0, {}
            for child in element.findall(_CELL):
                column = _column(at.rstrip(_DIGITS)) if (at := child.get("r")) else column + 1
                if len(child) and (cell := self._cell(child)):
                    cells[column] = cell
            yield Line(number, cells, element.get("hidden") in _TRUE or element.get("ht") == "0")

    def _cell(self, element: Element) -> Cell | None:
        kind, value = element.get("t", "n"), element.findtext(_VALUE)
        if kind == "e":
            return Cell("error", value or "#N/A")
        if kind == "inlineStr" and (inline := element.find(_INLINE)) is not None:
            return _text(_string(inline))
        if kind == "str":
            return _text(value or "")
        unsaved = not value or (kind == "n" and self._never_calculated and float(value) == 0)
        if unsaved and element.find(_FORMULA) is not None:
            return Cell("unsaved")
        if not value:
            return None
        match kind:
            case "s":
                return _text(_string(self._strings[int(value)]))
            case "b":
                return truth_cell(value in _TRUE)
            case "d":
                return Cell("date", value)
        number = int(value) if value.isdigit() else float(value)
        return self._date(number) if int(element.get("s", 0)) in self._date_styles else number_cell(number)

    def _date(self, days: float) -> Cell:
        try:
            moment = self._epoch + timedelta(seconds=round(days * 86_400))
        except (OverflowError, ValueError):
            return Cell("date", str(days))
        return Cell("date", str(moment.time() if 0 <= days < 1 else moment).removesuffix(" 00:00:00"))

    @cached_property
    def _strings(self) -> Element:
        return fromstring(self._archive.read(self._parts["sharedStrings"]))

    @cached_property
    def _date_styles(self) -> frozenset[int]:
        if "styles" not in self._parts:
            return frozenset()
        styles = fromstring(self._archive.read(self._parts["styles"]))
        own = {int(f.attrib["numFmtId"]): f.get("formatCode", "") for f in styles.iterfind(f"{_NS}numFmts/*")}
        dates = (_BUILT_IN_DATES - own.keys()) | {key for key, code in own.items() if _shows_dates(code)}
        used = (int(style.get("numFmtId", 0)) for style in styles.iterfind(f"{_NS}cellXfs/*"))
        return frozenset(index for index, key in enumerate(used) if key in dates)


def _relations(archive: Archive, part: str) -> dict[str, tuple[str, str]]:
    """By id, the kind and the path of each part that this one points to."""
    folder, name = posixpath.split(part)
    return {
        link.attrib["Id"]: (
            link.attrib["Type"].rpartition("/")[2],
            posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/"),
        )
        for link in fromstring(archive.read(posixpath.join(folder, "_rels", f"{name}.rels")))
    }


@cache
def _column(letters: str) -> int:
    if not re.fullmatch("[A-Za-z]{1,3}", letters):
        raise ValueError(letters)
    return sum(26**place * (ord(letter) - ord("A") + 1) for place, letter in enumerate(reversed(letters.upper())))


def _string(item: Element) -> str:
    return item.findtext(_TEXT) or "".join(run.findtext(_TEXT, "") for run in item.findall(_RUN))


def _text(text: str) -> Cell | None:
    if "_x" in text:
        text = _ESCAPED.sub(lambda code: chr(int(code[1], 16)), text)
    return text_cell(text) if text else None


def _shows_dates(code: str) -> bool:
    return any(letter in "dmyhs" for letter in _NOT_CODES.sub("", code).partition(";")[0].lower())
