"""Sheets of an ods file. They share one XML part, from which only the sheet asked for is cut and parsed."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring

from loe.rules import limits
from loe.rules.problems import Unreadable
from loe.workbooks.formats.archive import LOCKED, ZipParts, elements
from loe.workbooks.formats.grid import TOO_WIDE, Cell, Grid, GridRow, Merges, filled, number_cell, text_cell, truth_cell

_OFFICE, _TABLE, _TEXT = (f"{{urn:oasis:names:tc:opendocument:xmlns:{n}:1.0}}" for n in ("office", "table", "text"))
_CALC_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_ROOT = re.compile(rb"<office:document-content\s[^<>]*>")
_SHEET = re.compile(rb"<table:table\s[^<>]*>")
_SHEET_END = b"</table:table>"
_MOST_SPACES = 100


class Ods:
    def __init__(self, archive: ZipParts) -> None:
        if "content.xml" not in archive or b"encryption-data" in archive.read("META-INF/manifest.xml"):
            raise Unreadable(LOCKED)
        self._xml = archive.read("content.xml")
        self._root = next(_ROOT.finditer(self._xml))[0]
        tags = list(_SHEET.finditer(self._xml))
        empty_sheets = fromstring(self._document(b"".join(tag[0].rstrip(b"/>") + b"/>" for tag in tags)))
        self.names = [sheet.get(_TABLE + "name", "") for sheet in empty_sheets]
        self._tags = dict(zip(self.names, tags, strict=True))

    def grid(self, name: str) -> Grid:
        tag = self._tags[name]
        if tag[0].endswith(b"/>"):
            return Grid([])
        sheet = self._xml[tag.start() : self._xml.index(_SHEET_END, tag.end())] + _SHEET_END
        merges: Merges = {}
        return Grid(filled(_lines(self._document(sheet), merges)), merges)

    def _document(self, body: bytes) -> bytes:
        return self._root + body + b"</office:document-content>"


def _lines(xml: bytes, merges: Merges) -> Iterator[GridRow]:
    number = 1
    for row in elements(xml, _TABLE + "table-row"):
        repeats = _count(row, "number-rows-repeated")
        if cells := _cells(row, number, merges):
            hidden = row.get(_TABLE + "visibility", "visible") != "visible"
            yield from (GridRow(number + repeat, cells, hidden) for repeat in range(repeats))
        number += repeats


def _cells(row: Element, number: int, merges: Merges) -> dict[int, Cell]:
    """What lies covered by a merge is left out, as it is out of sight."""
    cells: dict[int, Cell] = {}
    column = 1
    for element in row:
        repeats = _count(element, "number-columns-repeated")
        if element.tag == _TABLE + "table-cell" and (cell := _cell(element)):
            if len(cells) + repeats > limits.COLUMNS:
                raise Unreadable(TOO_WIDE)
            cells.update(dict.fromkeys(range(column, column + repeats), cell))
            height, width = _count(element, "number-rows-spanned"), _count(element, "number-columns-spanned")
            if height > 1 or width > 1:
                merges[number, column] = number + height - 1, column + width - 1
        column += repeats
    return cells


def _count(element: Element, attribute: str) -> int:
    return max(1, int(element.get(_TABLE + attribute, 1)))


def _cell(element: Element) -> Cell | None:
    paragraphs = element.findall(_TEXT + "p")
    text = "\n".join(map(_text, paragraphs))
    if element.get(_CALC_TYPE) == "error":
        return Cell("error", text)
    match element.get(_OFFICE + "value-type"):
        case "float" | "percentage" | "currency" if value := element.get(_OFFICE + "value"):
            return shown if (shown := text_cell(text)).kind == "error" else number_cell(float(value))
        case "boolean":
            return truth_cell(element.get(_OFFICE + "boolean-value") in ("true", "1"))
        case "date" | "time":
            return Cell("date", element.get(_OFFICE + "date-value", text))
        case kind if kind != "string" and not paragraphs and element.get(_TABLE + "formula"):
            return Cell("unsaved")
    text = element.get(_OFFICE + "string-value") or text
    return text_cell(text) if text else None


def _text(element: Element) -> str:
    if element.tag == _TEXT + "s":
        return " " * min(int(element.get(_TEXT + "c", 1)), _MOST_SPACES)
    if element.tag == _TEXT + "tab":
        return "\t"
    if element.tag == _TEXT + "line-break":
        return "\n"
    return (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)
