"""The sheets of an xlsx file, as grids.

openpyxl's `load_workbook` would take ten times as long, since it builds every cell of every sheet. Read-only, it shows
neither hidden rows nor merges. Importing it takes as long as reading ten workbooks, so that waits until it is needed.
"""

import posixpath
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from typing import NamedTuple, TypeAlias
from xml.etree.ElementTree import Element

from msgspec.structs import replace

from loe.formats.archive import ZipParts, elements
from loe.formats.grid import EPOCH, Cell, Grid, GridRow, Merges, bounds, column_number, filled, struck_share
from loe.rules.problems import Unreadable

NS = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_RELATION_ID = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_ROW = NS + "row"
_CELL = NS + "c"
_VALUE = NS + "v"
_FORMULA = NS + "f"
_MERGE = NS + "mergeCell"
_TEXT = NS + "t"
YES = ("1", "true")
_EMPTY_CELL = re.compile(rb'<c r="[^<>]*/>(?=<c r=|</row>)')
_EMPTY_ROW = re.compile(rb'<row r="[^<>]*(?:/>|></row>)(?=<row r=|</sheetData>)')
"""Formatting alone is most of what LibreOffice saves, and is quicker to cut out than to parse."""
_FORMULA_TAG = re.compile(rb"<(?:\w+:)?f[ >]")
_DATE_FORMATS = frozenset((*range(14, 23), *range(27, 37), *range(45, 48), *range(50, 59)))
_TIME_FORMATS = frozenset((*range(18, 22), 45, 46))
"""Of the formats that a file gives by number alone (ECMA-376, part 1, 18.8.30)."""
_DATE_CODE = re.compile(r"(?<!_)[dmhys]", re.IGNORECASE)
_CODED = re.compile("_x([0-9A-Fa-f]{4})_")
_NEEDS_CODE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_MAC_EPOCH = datetime(1904, 1, 1)
_NOT_CODES = re.compile(r'"[^"]*"|\[(?!hh?\]|mm?\]|ss?\])[^\]]*\]|\\.')

_Runs: TypeAlias = list[tuple[str, bool | None]]
"""The pieces of a text, each with whether it is struck through: None if that is left to the cell's style."""


class Relation(NamedTuple):
    """A part that another points to, and what it is to that one."""

    kind: str
    part: str


class _Style(NamedTuple):
    is_date: bool = False
    is_time: bool = False
    is_struck: bool = False


_PLAIN = _Style()


class Xlsx:
    """An xlsx file. `main` names its workbook part, and `epoch` is the day from which it counts dates."""

    def __init__(self, archive: ZipParts) -> None:
        self.archive = archive
        self.main = main_part(archive)
        self.workbook = archive.tree(self.main)
        if not self.workbook.tag.startswith(NS):
            raise Unreadable("this is a Strict Open XML file; save it again as an ordinary Excel Workbook (.xlsx)")
        relations = relations_of(archive, self.main)
        self.parts = {relation.kind: relation.part for relation in relations.values()}
        tabs = [(tab, relations[tab.attrib[_RELATION_ID]]) for tab in self.workbook.iter(NS + "sheet")]
        self.names = [tab.attrib["name"] for tab, relation in tabs if relation.kind == "worksheet"]
        self.sheet_parts = {tab.attrib["name"]: relation.part for tab, relation in tabs}
        self.hidden = {tab.attrib["name"] for tab, _ in tabs if tab.get("state", "visible") != "visible"}
        self.epoch = _MAC_EPOCH if _is_set(self.workbook, "workbookPr", "date1904") else EPOCH
        # Programs that cannot calculate ask for it on loading, and save 0 for each formula meanwhile.
        self.never_calculated = _is_set(self.workbook, "calcPr", "fullCalcOnLoad")
        self._shared_cells: dict[tuple[int, bool], Cell | None] = {}

    def grid(self, name: str) -> Grid:
        merges: Merges = {}
        xml = _EMPTY_ROW.sub(b"", _EMPTY_CELL.sub(b"", self.archive.read(self.sheet_parts[name])))
        return Grid(_uncovered(filled(self._lines(xml, merges), name), merges), merges)

    def has_formulas(self, name: str) -> bool:
        return bool(_FORMULA_TAG.search(self.archive.read(self.sheet_parts[name])))

    def part(self, kind: str) -> Element:
        """Return the workbook's styles, theme or the like. Empty if it has none."""
        return self.archive.tree(self.parts[kind]) if kind in self.parts else Element(kind)

    def text(self, element: Element) -> str:
        """Return the text of a cell's element."""
        cell = self._cell(element)
        return cell.text if cell else ""

    def _lines(self, xml: bytes, merges: Merges) -> Iterator[GridRow]:
        number = 0
        for element in elements(xml, _ROW, _MERGE):
            if element.tag == _MERGE:
                top, left, bottom, right = bounds(element.attrib["ref"])
                if top and left and bottom and right:
                    merges[top, left] = (bottom, right)
                continue
            number = int(float(element.get("r", number + 1)))
            hidden = element.get("hidden") in YES or element.get("ht") == "0"
            yield GridRow(number, self._cells(element), hidden)

    def _cells(self, row: Element) -> dict[int, Cell]:
        cells = {}
        column = 0
        for element in row.findall(_CELL):
            reference = element.get("r")
            column = column_number(reference.rstrip("0123456789")) if reference else column + 1
            if cell := self._cell(element):
                cells[column] = cell
        return cells

    def _cell(self, element: Element) -> Cell | None:
        kind = element.get("t", "n")
        value = element.findtext(_VALUE, "")
        style = self._styles.get(int(element.get("s") or 0), _PLAIN)
        if kind == "s" and value:
            return self._shared(int(value), style)
        if kind == "inlineStr" and (inline := element.find(NS + "is")) is not None:
            return _text(_runs(inline), style)
        if kind == "str":
            return _text([(value, None)], style) if value else None
        cell = self._value(kind, value, style, is_formula=element.find(_FORMULA) is not None)
        return replace(cell, struck="all") if cell and style.is_struck else cell

    def is_date(self, element: Element) -> bool:
        """Whether a cell's element is formatted as a date."""
        return self._styles.get(int(element.get("s") or 0), _PLAIN).is_date

    def _shared(self, index: int, style: _Style) -> Cell | None:
        """Most of the shared texts are those of reports, which are never asked for."""
        key = (index, style.is_struck)
        if key not in self._shared_cells:
            self._shared_cells[key] = _text(_runs(self._strings[index]), style)
        return self._shared_cells[key]

    def _value(self, kind: str, value: str, style: _Style, *, is_formula: bool) -> Cell | None:
        if kind == "e":
            return Cell("error", value or "#N/A")
        if not value:
            return Cell("unsaved") if is_formula else None
        if kind == "b":
            return Cell.of_truth(value in YES)
        if kind == "d":
            return Cell("date", value.removesuffix("T00:00:00"))
        number = int(value) if value.lstrip("-").isdigit() else float(value)
        if number == 0 and is_formula and self.never_calculated:
            return Cell("unsaved")
        if style.is_time:
            return Cell("date", self._moment(number))
        if style.is_date:
            return Cell.of_date(number, self._moment(number))
        return Cell.of_number(number)

    def _moment(self, days: float) -> str:
        from openpyxl.utils.datetime import from_excel

        try:
            return str(from_excel(days, self.epoch)).removesuffix(" 00:00:00")
        except (OverflowError, ValueError):
            return str(days)

    @cached_property
    def _strings(self) -> Element:
        return self.part("sharedStrings")

    @cached_property
    def _styles(self) -> dict[int, _Style]:
        sheet = self.part("styles")
        own = {int(each.attrib["numFmtId"]): each.get("formatCode", "") for each in sheet.iterfind(f"{NS}numFmts/*")}
        kinds = {key: (True, key in _TIME_FORMATS) for key in _DATE_FORMATS}
        kinds |= {key: _is_date_and_time(code) for key, code in own.items()}
        struck = {index for index, font in enumerate(sheet.iterfind(f"{NS}fonts/*")) if _is_struck(font)}
        styles = {}
        for index, style in enumerate(sheet.iterfind(f"{NS}cellXfs/*")):
            is_date, is_time = kinds.get(int(style.get("numFmtId", 0)), (False, False))
            styles[index] = _Style(is_date, is_time, is_struck=int(style.get("fontId", 0)) in struck)
        return styles


def relations_of(archive: ZipParts, part: str) -> dict[str, Relation]:
    """Return, by id, the parts that this part points to. The whole file's belong to the part with no name."""
    folder, name = posixpath.split(part)
    listing = posixpath.join(folder, "_rels", f"{name}.rels")
    relations = {}
    for element in archive.tree(listing) if listing in archive else ():
        target = posixpath.normpath(posixpath.join(folder, element.attrib["Target"].replace("\\", "/"))).lstrip("/")
        relations[element.attrib["Id"]] = Relation(posixpath.basename(element.attrib["Type"]), target)
    return relations


def main_part(archive: ZipParts) -> str:
    """Return the name of an Office file's main part, such as its workbook. Empty if the zip is no Office file."""
    return next((each.part for each in relations_of(archive, "").values() if each.kind == "officeDocument"), "")


def _uncovered(lines: list[GridRow], merges: Merges) -> list[GridRow]:
    """Return the lines without the values that lie out of sight under a merged cell."""
    if not merges:
        return lines
    cells = {line.number: line.cells for line in lines}
    rows_by_column = defaultdict(list)
    for number in sorted(cells):
        for column in cells[number]:
            rows_by_column[column].append(number)
    columns = sorted(rows_by_column)
    for (top, left), (bottom, right) in merges.items():
        for column in columns[bisect_left(columns, left) : bisect_right(columns, right)]:
            rows = rows_by_column[column]
            covered = slice(bisect_left(rows, top + 1 if column == left else top), bisect_right(rows, bottom))
            for number in rows[covered]:
                del cells[number][column]
            del rows[covered]
    return [line for line in lines if line.cells]


def _unescape_text(text: str) -> str:
    """Undo `escape_text`. The codes are UTF-16's, so an emoji takes two, and half of one becomes U+FFFD."""
    if "_x" not in text:
        return text
    units = _CODED.sub(lambda code: chr(int(code[1], 16)), text)
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def escape_text(text: str) -> str:
    """Write what XML cannot hold as a code, such as `_x000B_`, and so too an underscore that would start one."""
    return _NEEDS_CODE.sub(lambda character: f"_x{ord(character[0]):04X}_", text)


def _is_set(workbook: Element, tag: str, attribute: str) -> bool:
    return any(element.get(attribute) in YES for element in workbook.iterfind(NS + tag))


def _is_date_and_time(code: str) -> tuple[bool, bool]:
    """Tell whether a number format shows a date or a time, and whether it is a time."""
    is_date = bool(_DATE_CODE.search(_NOT_CODES.sub("", code.partition(";")[0])))
    return is_date, is_date and ":" in _NOT_CODES.sub("", code) and "y" not in code.lower()


def _is_struck(font: Element) -> bool:
    return any(strike.get("val", "1") in YES for strike in font.iterfind(NS + "strike"))


def _runs(item: Element) -> _Runs:
    runs: _Runs = [(item.findtext(_TEXT, ""), None)]
    for run in item.findall(NS + "r"):
        font = run.find(NS + "rPr")
        runs.append((run.findtext(_TEXT, ""), None if font is None else _is_struck(font)))
    return runs


def _text(runs: _Runs, style: _Style) -> Cell | None:
    text = "".join(piece for piece, _ in runs)
    if not text:
        return None
    cell = Cell.of_text(_unescape_text(text))
    struck = struck_share((piece, style.is_struck if own is None else own) for piece, own in runs)
    return replace(cell, struck=struck) if struck else cell
