"""Sheets of an ods file. They share one XML part, from which only the sheet asked for is cut and parsed."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cached_property
from xml.etree.ElementTree import Element, fromstring

from msgspec.structs import replace

from loe.formats.archive import LOCKED, ZipParts, elements
from loe.formats.grid import (
    TOO_WIDE,
    Cell,
    Grid,
    GridRow,
    Merges,
    Struck,
    dated_cell,
    filled,
    number_cell,
    struck_share,
    text_cell,
    truth_cell,
)
from loe.rules import limits
from loe.rules.problems import Unreadable

_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_DEFAULT_STYLE = TABLE + "default-cell-style-name"
_LINE_THROUGH = (_STYLE + "text-line-through-style", _STYLE + "text-line-through-type")
"""LibreOffice gives both for a cell, and only the second for part of one."""
_CALC_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_ROOT = re.compile(rb"<office:document-content\s[^<>]*>")
_SHEET = re.compile(rb"<table:table\s[^<>]*>")
_SHEET_END = b"</table:table>"
_MOST_SPACES = 100
_DEEPEST_STYLE = 20
_DAY_ZERO = datetime(1899, 12, 30)


class Ods:
    def __init__(self, archive: ZipParts) -> None:
        if "content.xml" not in archive or b"encryption-data" in archive.read("META-INF/manifest.xml"):
            raise Unreadable(LOCKED)
        self._archive = archive
        self._xml = archive.read("content.xml")
        self._root = next(_ROOT.finditer(self._xml))[0]
        tags = list(_SHEET.finditer(self._xml))
        empty_sheets = fromstring(self._document(b"".join(tag[0].rstrip(b"/>") + b"/>" for tag in tags)))
        self.names = [sheet.get(TABLE + "name", "") for sheet in empty_sheets]
        self._tags = dict(zip(self.names, tags, strict=True))

    def grid(self, name: str) -> Grid:
        reader = _SheetReader(self._strikes)
        return Grid(filled(reader.lines(self.sheet_xml(name)), name), reader.merges)

    def sheet_xml(self, name: str) -> bytes:
        tag = self._tags[name]
        if tag[0].endswith(b"/>"):
            return self._document(tag[0])
        return self._document(self._xml[tag.start() : self._xml.index(_SHEET_END, tag.end())] + _SHEET_END)

    def after_sheets(self) -> bytes:
        """What holds for the whole workbook, such as its named ranges."""
        return self._document(self._xml.rpartition(_SHEET_END)[2].partition(b"</office:spreadsheet>")[0])

    @cached_property
    def style_documents(self) -> list[Element]:
        parts = [self._archive.read("styles.xml")] if "styles.xml" in self._archive else []
        parts.append(self._document(self._xml[: self._xml.index(b"<office:body")].partition(self._root)[2]))
        return [fromstring(part) for part in parts]

    def _document(self, body: bytes) -> bytes:
        return self._root + body + b"</office:document-content>"

    @cached_property
    def _strikes(self) -> dict[str, bool]:
        """For each style that says either way, itself or through its parents, whether text is struck through."""
        found = (style for document in self.style_documents for style in document.iter(_STYLE + "style"))
        styles = {style.get(_STYLE + "name", ""): style for style in found}
        verdicts = {name: _is_struck(style, styles) for name, style in styles.items()}
        return {name: verdict for name, verdict in verdicts.items() if verdict is not None}


def _is_struck(style: Element, styles: dict[str, Element]) -> bool | None:
    for _ in range(_DEEPEST_STYLE):
        for properties in style.iterfind(_STYLE + "text-properties"):
            if lines := [properties.attrib[name] for name in _LINE_THROUGH if name in properties.attrib]:
                return "none" not in lines
        parent = styles.get(style.get(_STYLE + "parent-style-name", ""))
        if parent is None:
            break
        style = parent
    return None


class _SheetReader:
    """Reads one sheet's rows, and notes its merges on the way."""

    def __init__(self, strikes: dict[str, bool]) -> None:
        self.merges: Merges = {}
        self._strikes = strikes
        self._column_ends: list[int] = []
        self._column_styles: list[str] = []

    def lines(self, xml: bytes) -> Iterator[GridRow]:
        number = 1
        for element in elements(xml, TABLE + "table-row", TABLE + "table-column"):
            if element.tag == TABLE + "table-column":
                before = self._column_ends[-1] if self._column_ends else 0
                self._column_ends.append(before + _count(element, "number-columns-repeated"))
                self._column_styles.append(element.get(_DEFAULT_STYLE, ""))
                continue
            repeats = _count(element, "number-rows-repeated")
            if cells := self._cells(element, number):
                hidden = element.get(TABLE + "visibility", "visible") != "visible"
                yield from (GridRow(number + repeat, cells, hidden) for repeat in range(repeats))
            number += repeats

    def _cells(self, row: Element, number: int) -> dict[int, Cell]:
        """What lies covered by a merge is left out, as it is out of sight."""
        cells: dict[int, Cell] = {}
        column = 1
        for element in row:
            repeats = _count(element, "number-columns-repeated")
            if element.tag == TABLE + "table-cell" and (cell := _cell(element)):
                if len(cells) + repeats > limits.COLUMNS:
                    raise Unreadable(TOO_WIDE)
                for at in range(column, column + repeats):
                    cells[at] = replace(cell, struck=self._struck(element, row, at))
                height = _count(element, "number-rows-spanned")
                width = _count(element, "number-columns-spanned")
                if height > 1 or width > 1:
                    self.merges[number, column] = (number + height - 1, column + width - 1)
            column += repeats
        return cells

    def _struck(self, cell: Element, row: Element, column: int) -> Struck:
        """A cell with no style of its own has its row's, or else its column's."""
        index = bisect_left(self._column_ends, column)
        of_column = self._column_styles[index] if index < len(self._column_styles) else ""
        style = cell.get(TABLE + "style-name") or row.get(_DEFAULT_STYLE) or of_column
        is_struck = self._strikes.get(style, False)
        return struck_share(run for text in cell.findall(_TEXT + "p") for run in self._runs(text, is_struck=is_struck))

    def _runs(self, element: Element, *, is_struck: bool) -> Iterator[tuple[str, bool]]:
        is_struck = self._strikes.get(element.get(_TEXT + "style-name", ""), is_struck)
        yield element.text or "", is_struck
        for child in element:
            yield from self._runs(child, is_struck=is_struck)
            yield child.tail or "", is_struck


def _count(element: Element, attribute: str) -> int:
    return max(1, int(element.get(TABLE + attribute, 1)))


def _cell(element: Element) -> Cell | None:
    paragraphs = element.findall(_TEXT + "p")
    text = paragraphs_of(element)
    if element.get(_CALC_TYPE) == "error":
        return Cell("error", text)
    match element.get(_OFFICE + "value-type"):
        case "float" | "percentage" | "currency" if value := element.get(_OFFICE + "value"):
            shown = text_cell(text)
            return shown if shown.kind == "error" else number_cell(float(value))
        case "boolean":
            return truth_cell(element.get(_OFFICE + "boolean-value") in ("true", "1"))
        case "date":
            return _date(element.get(_OFFICE + "date-value", text))
        case "time":
            return Cell("date", text)
        case kind if kind != "string" and not paragraphs and element.get(TABLE + "formula"):
            return Cell("unsaved")
    text = element.get(_OFFICE + "string-value") or text
    return text_cell(text) if text else None


def _date(value: str) -> Cell:
    try:
        moment = datetime.fromisoformat(value).replace(tzinfo=None)
    except ValueError:
        return Cell("date", value)
    return dated_cell((moment - _DAY_ZERO) / timedelta(days=1), value)


def paragraphs_of(cell: Element) -> str:
    return "\n".join(map(_text, cell.iterfind(_TEXT + "p")))


def _text(element: Element) -> str:
    if element.tag == _TEXT + "s":
        return " " * min(int(element.get(_TEXT + "c", 1)), _MOST_SPACES)
    if element.tag == _TEXT + "tab":
        return "\t"
    if element.tag == _TEXT + "line-break":
        return "\n"
    return (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)
