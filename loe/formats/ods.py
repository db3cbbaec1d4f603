"""The sheets of an ods file, as grids. They share one XML part, from which only the sheet asked for is parsed."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from datetime import datetime
from functools import cache, cached_property
from xml.etree.ElementTree import Element, fromstring

from msgspec.structs import replace

from loe.formats.archive import ZipParts, elements
from loe.formats.grid import (
    EPOCH,
    TOO_WIDE,
    Cell,
    Grid,
    GridRow,
    Merges,
    dated_cell,
    days_since,
    filled,
    number_cell,
    struck_share,
    text_cell,
    truth_cell,
)
from loe.rules import limits
from loe.rules.problems import Unreadable

OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_CALC_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_LINE_THROUGH = ("text-line-through-style", "text-line-through-type")
"""LibreOffice gives both for a cell, and only the second for part of one."""
_ROOT = re.compile(rb"<office:document-content\s[^<>]*>")
_SHEET = re.compile(rb"<table:table\s[^<>]*>")
_SHEET_END = b"</table:table>"
_NULL_DATE = re.compile(rb'<table:null-date [^<>]*?date-value="([\d-]{10})')
_MOST_SPACES = 100
_DEEPEST_STYLE = 20
_EXCELS_LEAP_DAY = 60
"""Excel counts a 29 February 1900, so its numbers up to here stand for a day later than the standard's."""


class Ods:
    """An ods file. `epoch` is the day from which it counts dates."""

    def __init__(self, archive: ZipParts) -> None:
        self._archive = archive
        self._xml = archive.read("content.xml")
        self._root = next(_ROOT.finditer(self._xml))[0]
        tags = list(_SHEET.finditer(self._xml))
        empty_sheets = fromstring(self._document(b"".join(tag[0].rstrip(b"/>") + b"/>" for tag in tags)))
        self.names = [sheet.get(TABLE + "name", "") for sheet in empty_sheets]
        self._tags = dict(zip(self.names, tags, strict=True))
        null_date = _NULL_DATE.search(self._xml)
        self.epoch = datetime.fromisoformat(null_date[1].decode()) if null_date else EPOCH
        self._is_excels = "meta.xml" in archive and b"generator>MicrosoftOffice" in archive.read("meta.xml")
        self.style = cache(self._style)

    def grid(self, name: str) -> Grid:
        merges: Merges = {}
        return Grid(filled(self._lines(OdsSheet(self.sheet_xml(name)), merges), name), merges)

    def has_formulas(self, name: str) -> bool:
        return b" table:formula=" in self.sheet_xml(name)

    def sheet_xml(self, name: str) -> bytes:
        """Return a document that holds just that sheet."""
        tag = self._tags[name]
        if tag[0].endswith(b"/>"):
            return self._document(tag[0])
        return self._document(self._xml[tag.start() : self._xml.index(_SHEET_END, tag.end())] + _SHEET_END)

    def after_sheets(self) -> bytes:
        """Return a document of what holds for the whole workbook, such as its named ranges."""
        return self._document(self._xml.rpartition(_SHEET_END)[2].partition(b"</office:spreadsheet>")[0])

    def days(self, date: str) -> float:
        """Return the number that the spreadsheet held for a date in ISO form."""
        days = days_since(self.epoch, datetime.fromisoformat(date))
        return days - 1 if self._is_excels and self.epoch == EPOCH and 1 <= days < _EXCELS_LEAP_DAY + 1 else days

    @cached_property
    def styles(self) -> dict[str, Element]:
        """Every style and number format, by name."""
        parts = [self._archive.read("styles.xml")] if "styles.xml" in self._archive else []
        parts.append(self._document(self._xml[: self._xml.index(b"<office:body")].partition(self._root)[2]))
        styles = (each for part in parts for each in fromstring(part).iter() if each.tag.endswith("style"))
        return {name: style for style in styles if (name := settings_of(style).get("name"))}

    def _style(self, name: str) -> dict[str, str]:
        """Return a style's settings with those that it inherits. `struck` stands for the two that may say so."""
        settings: dict[str, str] = {}
        for _ in range(_DEEPEST_STYLE):
            if (style := self.styles.get(name)) is None:
                break
            for own in map(settings_of, (style, *style)):
                if lines := [own[setting] for setting in _LINE_THROUGH if setting in own]:
                    own["struck"] = "no" if "none" in lines else "yes"
                settings = own | settings
            name = settings_of(style).get("parent-style-name", "")
        return settings

    def _document(self, body: bytes) -> bytes:
        return self._root + body + b"</office:document-content>"

    def _lines(self, sheet: "OdsSheet", merges: Merges) -> Iterator[GridRow]:
        for rows, row in sheet.rows():
            cells: dict[int, Cell] = {}
            for columns, element in cells_of(row):
                if not (cell := self._cell(element)):
                    continue
                if len(cells) + len(columns) > limits.COLUMNS:
                    raise Unreadable(TOO_WIDE)
                for column in columns:
                    is_struck = self.style(sheet.style_of(element, row, column)).get("struck") == "yes"
                    runs = (run for text in element.findall(_TEXT + "p") for run in self._runs(text, is_struck))
                    cells[column] = replace(cell, struck=struck_share(runs))
                if (last := merged_to(element, rows[0], columns[0])) != (rows[0], columns[0]):
                    merges[rows[0], columns[0]] = last
            if cells:
                yield from (GridRow(number, cells, is_hidden(row)) for number in rows)

    def _runs(self, element: Element, is_struck: bool) -> Iterator[tuple[str, bool]]:
        """Yield the pieces of a text, each with whether it is struck through."""
        if struck := self.style(element.get(_TEXT + "style-name", "")).get("struck"):
            is_struck = struck == "yes"
        yield element.text or "", is_struck
        for child in element:
            yield from self._runs(child, is_struck)
            yield child.tail or "", is_struck

    def _cell(self, element: Element) -> Cell | None:
        text = text_of(element)
        if element.get(_CALC_TYPE) == "error":
            return Cell("error", text)
        match element.get(OFFICE + "value-type"):
            case "float" | "percentage" | "currency" if value := element.get(OFFICE + "value"):
                shown = text_cell(text)
                return shown if shown.kind == "error" else number_cell(float(value))
            case "boolean":
                return truth_cell(element.get(OFFICE + "boolean-value") in ("true", "1"))
            case "date":
                date = element.get(OFFICE + "date-value", text)
                try:
                    return dated_cell(self.days(date), date)
                except ValueError:
                    return Cell("date", date)
            case "time":
                return Cell("date", text)
            case kind if kind != "string" and element.find(_TEXT + "p") is None and element.get(TABLE + "formula"):
                return Cell("unsaved")
        text = element.get(OFFICE + "string-value") or text
        return text_cell(text) if text else None


class OdsSheet:
    """Walks through one sheet. An element may stand for many equal rows or columns, so each comes with its range."""

    def __init__(self, xml: bytes) -> None:
        self._xml = xml
        self.columns: list[tuple[range, Element]] = []
        self.style = ""
        """The sheet's own, known once its rows have been read."""

    def rows(self) -> Iterator[tuple[range, Element]]:
        row = column = 1
        for element in elements(self._xml, TABLE + "table-row", TABLE + "table-column", TABLE + "table"):
            if element.tag == TABLE + "table-row":
                rows = range(row, row := row + _count(element, "number-rows-repeated"))
                yield rows, element
            elif element.tag == TABLE + "table-column":
                columns = range(column, column := column + _count(element, "number-columns-repeated"))
                self.columns.append((columns, Element(element.tag, element.attrib)))
            else:
                self.style = element.get(TABLE + "style-name", "")

    def style_of(self, cell: Element, row: Element, column: int) -> str:
        """Return the name of a cell's own style, or else its row's, or else its column's."""
        default = TABLE + "default-cell-style-name"
        if name := cell.get(TABLE + "style-name") or row.get(default):
            return name
        index = bisect_right(self.columns, column, key=lambda entry: entry[0].stop)
        return self.columns[index][1].get(default, "") if index < len(self.columns) else ""


def cells_of(row: Element) -> Iterator[tuple[range, Element]]:
    """Yield a row's cells with their columns. What a merge covers is left out, as it is out of sight."""
    column = 1
    for element in row:
        columns = range(column, column := column + _count(element, "number-columns-repeated"))
        if element.tag == TABLE + "table-cell":
            yield columns, element


def merged_to(cell: Element, row: int, column: int) -> tuple[int, int]:
    """Return the last row and column that the cell at this place spans."""
    return row + _count(cell, "number-rows-spanned") - 1, column + _count(cell, "number-columns-spanned") - 1


def is_hidden(row_or_column: Element) -> bool:
    return row_or_column.get(TABLE + "visibility", "visible") != "visible"


def settings_of(element: Element) -> dict[str, str]:
    """Return an element's attributes, without their namespaces."""
    return {name.rpartition("}")[2]: value for name, value in element.attrib.items()}


def text_of(cell: Element) -> str:
    return "\n".join(map(_text, cell.iterfind(_TEXT + "p")))


def _text(element: Element) -> str:
    if element.tag == _TEXT + "s":
        return " " * min(int(element.get(_TEXT + "c", 1)), _MOST_SPACES)
    if element.tag == _TEXT + "tab":
        return "\t"
    if element.tag == _TEXT + "line-break":
        return "\n"
    return (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)


def _count(element: Element, attribute: str) -> int:
    return max(1, int(element.get(TABLE + attribute, 1)))
