"""The sheets of an ods file: as grids, or with their formulas and formatting as an xlsx file would have them."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterator
from datetime import datetime
from functools import cache, cached_property
from itertools import product
from xml.etree.ElementTree import Element, fromstring

from msgspec.structs import replace

from loe.formats.archive import ZipParts, elements
from loe.formats.formulas import NEWER_FUNCTIONS
from loe.formats.grid import EPOCH, TOO_WIDE, Cell, Grid, GridRow, Merges, days_since, filled, struck_share
from loe.formats.styled import SIDES, CellFormula, Collector, Look, StyledCell, farthest_kept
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
_WHITE_SPACE = {_TEXT + "s": " ", _TEXT + "tab": "\t", _TEXT + "line-break": "\n"}
_MOST_SPACES = 100
_DEEPEST_STYLE = 20
_EXCELS_LEAP_DAY = 60
"""Excel counts a 29 February 1900, so its numbers up to here stand for a day later than the standard's."""

_LOST = {
    b"<draw:frame": "charts and pictures",
    b"<office:annotation": "comments",
    b"<calcext:conditional-format": "conditional formats",
    b"table:content-validation-name=": "dropdowns",
    b"<text:a ": "links",
}
_SHEET_NAME = r"\$?(?:'(?:[^']|''){1,200}'|[^\s.'\[\]#:]{0,200})"
_CELL = r"[$A-Z0-9]+"
_TOKEN = re.compile(
    rf""" "(?:[^"]|"")*"?
    | \[ (?P<sheet>{_SHEET_NAME}) \. (?P<first>{_CELL}) (?: : (?:(?P=sheet))? \. (?P<last>{_CELL}) )? \]
    | (?<![\w.]) (?:COM\.MICROSOFT\.)? (?P<function>[A-Z][A-Z0-9.]*) \( | (?P<array>\{{[^{{}}"]*\}}) | ;""",
    re.VERBOSE,
)
_DURATION = re.compile(r"PT(\d+)H(\d+)M([\d.]+)S")
_COLOUR = re.compile(r"#[0-9A-Fa-f]{6}")
_LENGTH = re.compile(r"(\d+(?:\.\d+)?)(cm|mm|in|pt)")
_POINTS = {"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "pt": 1}
_POINTS_PER_CHARACTER = 5.6
_ACROSS = {"start": "left", "left": "left", "center": "center", "end": "right", "right": "right"}
_DOWN = {"top": "top", "middle": "vcenter"}
_MOST_DIGITS = 15
_PLAIN_CODES = {"number": "General", "text-content": "@", "fraction": "# ?/?", "scientific-number": "0.00E+00"}
_DATE_CODES = {
    "year": ("yy", "yyyy"),
    "month": ("m", "mm"),
    "day": ("d", "dd"),
    "day-of-week": ("ddd", "dddd"),
    "hours": ("h", "hh"),
    "minutes": ("m", "mm"),
    "seconds": ("s", "ss"),
    "am-pm": ("AM/PM", "AM/PM"),
}
"""Short and long."""


class Ods:
    """An ods file. Its sheets share one XML part, from which only the sheet asked for is parsed."""

    def __init__(self, archive: ZipParts) -> None:
        self._archive = archive
        self._xml = archive.read("content.xml")
        self._root = next(_ROOT.finditer(self._xml))[0]
        tags = list(_SHEET.finditer(self._xml))
        empty_sheets = fromstring(self._document(b"".join(tag[0].rstrip(b"/>") + b"/>" for tag in tags)))
        self.names = [sheet.get(TABLE + "name", "") for sheet in empty_sheets]
        self._tags = dict(zip(self.names, tags, strict=True))
        null_date = _NULL_DATE.search(self._xml)
        self._epoch = datetime.fromisoformat(null_date[1].decode()) if null_date else EPOCH
        self._is_excels = "meta.xml" in archive and b"generator>MicrosoftOffice" in archive.read("meta.xml")
        self._style = cache(self._read_style)
        self._look = cache(self._read_look)

    def grid(self, name: str) -> Grid:
        merges: Merges = {}
        return Grid(filled(self._lines(_OdsSheet(self._sheet_xml(name)), merges), name), merges)

    def has_formulas(self, name: str) -> bool:
        return b" table:formula=" in self._sheet_xml(name)

    def defined_names(self) -> dict[str, str]:
        """Return the named ranges and formulas that hold for the whole workbook, in Excel's spelling."""
        after_sheets = self._xml.rpartition(_SHEET_END)[2].partition(b"</office:spreadsheet>")[0]
        defined = elements(self._document(after_sheets), TABLE + "named-range", TABLE + "named-expression")
        return {
            settings["name"]: _in_excel(settings.get("expression") or f"[{settings['cell-range-address']}]")
            for settings in map(_settings_of, defined)
        }

    def collect(self, title: str, into: Collector) -> None:
        """Give the collector all that the sheet has."""
        xml = self._sheet_xml(title)
        into.lost |= {what for mark, what in _LOST.items() if mark in xml}
        sheet = _OdsSheet(xml)
        for rows, row in sheet.rows():
            style = self._style(row.get(TABLE + "style-name", ""))
            is_set = style.get("use-optimal-row-height") == "false" and len(rows) == 1
            into.set_row(rows[0], _points(style.get("row-height", "")) if is_set else 0, hidden=_is_hidden(row))
            for columns, cell in _cells_of(row):
                bottom, right = farthest_kept(is_filled=len(cell) > 0 or TABLE + "formula" in cell.attrib)
                if (last := _merged_to(cell, rows[0], columns[0])) != (rows[0], columns[0]):
                    into.merge(rows[0], columns[0], *last)
                if rows[0] <= bottom and (wanted := list(filter(into.wants, _up_to(columns, right)))):
                    value, formula = self._value(cell), _formula(_settings_of(cell))
                    for number, column in product(_up_to(rows, bottom), wanted):
                        look = self._look(sheet.style_of(cell, row, column))
                        into.add(StyledCell(number, column, value, formula=formula), look)
        for columns, element in sheet.columns:
            width = _points(self._style(element.get(TABLE + "style-name", "")).get("column-width", ""))
            into.set_columns(columns[0], columns[-1], width / _POINTS_PER_CHARACTER, {}, hidden=_is_hidden(element))
        into.sheet.hidden = self._style(sheet.style).get("display") == "false"

    def _sheet_xml(self, name: str) -> bytes:
        """Return a document that holds just that sheet."""
        tag = self._tags[name]
        if tag[0].endswith(b"/>"):
            return self._document(tag[0])
        return self._document(self._xml[tag.start() : self._xml.index(_SHEET_END, tag.end())] + _SHEET_END)

    def _days(self, date: str) -> float:
        """Return the number that the spreadsheet held for a date in ISO form."""
        days = days_since(self._epoch, datetime.fromisoformat(date))
        return days - 1 if self._is_excels and self._epoch == EPOCH and 1 <= days < _EXCELS_LEAP_DAY + 1 else days

    @cached_property
    def _styles(self) -> dict[str, Element]:
        """Every style and number format, by name."""
        parts = [self._archive.read("styles.xml")] if "styles.xml" in self._archive else []
        parts.append(self._document(self._xml[: self._xml.index(b"<office:body")].partition(self._root)[2]))
        styles = (each for part in parts for each in fromstring(part).iter() if each.tag.endswith("style"))
        return {name: style for style in styles if (name := _settings_of(style).get("name"))}

    def _read_style(self, name: str) -> dict[str, str]:
        """Return a style's settings with those that it inherits. `struck` stands for the two that may say so."""
        settings: dict[str, str] = {}
        for _ in range(_DEEPEST_STYLE):
            if (style := self._styles.get(name)) is None:
                break
            for own in map(_settings_of, (style, *style)):
                if lines := [own[setting] for setting in _LINE_THROUGH if setting in own]:
                    own["struck"] = "no" if "none" in lines else "yes"
                settings = own | settings
            name = _settings_of(style).get("parent-style-name", "")
        return settings

    def _document(self, body: bytes) -> bytes:
        return self._root + body + b"</office:document-content>"

    def _lines(self, sheet: "_OdsSheet", merges: Merges) -> Iterator[GridRow]:
        for rows, row in sheet.rows():
            cells: dict[int, Cell] = {}
            for columns, element in _cells_of(row):
                if not (cell := self._cell(element)):
                    continue
                if len(cells) + len(columns) > limits.COLUMNS:
                    raise Unreadable(TOO_WIDE)
                for column in columns:
                    is_struck = self._style(sheet.style_of(element, row, column)).get("struck") == "yes"
                    runs = (run for text in element.findall(_TEXT + "p") for run in self._runs(text, is_struck))
                    cells[column] = replace(cell, struck=struck_share(runs))
                if (last := _merged_to(element, rows[0], columns[0])) != (rows[0], columns[0]):
                    merges[rows[0], columns[0]] = last
            if cells:
                yield from (GridRow(number, cells, _is_hidden(row)) for number in rows)

    def _runs(self, element: Element, is_struck: bool) -> Iterator[tuple[str, bool]]:
        """Yield the pieces of a text, each with whether it is struck through."""
        if struck := self._style(element.get(_TEXT + "style-name", "")).get("struck"):
            is_struck = struck == "yes"
        yield element.text or "", is_struck
        for child in element:
            yield from self._runs(child, is_struck)
            yield child.tail or "", is_struck

    def _cell(self, element: Element) -> Cell | None:
        text = _text_of(element)
        if element.get(_CALC_TYPE) == "error":
            return Cell("error", text)
        match element.get(OFFICE + "value-type"):
            case "float" | "percentage" | "currency" if value := element.get(OFFICE + "value"):
                shown = Cell.of_text(text)
                return shown if shown.kind == "error" else Cell.of_number(float(value))
            case "boolean":
                return Cell.of_truth(element.get(OFFICE + "boolean-value") in ("true", "1"))
            case "date":
                date = element.get(OFFICE + "date-value", text)
                try:
                    return Cell.of_date(self._days(date), date)
                except ValueError:
                    return Cell("date", date)
            case "time":
                return Cell("date", text)
            case kind if kind != "string" and element.find(_TEXT + "p") is None and element.get(TABLE + "formula"):
                return Cell("unsaved")
        text = element.get(OFFICE + "string-value") or text
        return Cell.of_text(text) if text else None

    def _value(self, cell: Element) -> str | float | bool:
        settings = _settings_of(cell)
        if "date-value" in settings:
            return self._days(settings["date-value"]) + days_since(EPOCH, self._epoch)
        if "boolean-value" in settings:
            return settings["boolean-value"] in ("true", "1")
        if time := _DURATION.fullmatch(settings.get("time-value", "")):
            hours, minutes, seconds = map(float, time.groups())
            return (hours + minutes / 60 + seconds / 3600) / 24
        if "value" in settings and math.isfinite(number := float(settings["value"])):
            return number
        return settings.get("string-value") or _text_of(cell)

    def _read_look(self, name: str) -> Look:
        style = self._style(name)
        look: Look = {
            "bold": style.get("font-weight") == "bold",
            "italic": style.get("font-style") == "italic",
            "underline": int(style.get("text-underline-style", "none") != "none"),
            "font_strikeout": style.get("struck") == "yes",
            "font_size": _points(style.get("font-size", "")),
            "font_color": _colour(style.get("color", "")),
            "bg_color": _colour(style.get("background-color", "")),
            "align": _ACROSS.get(style.get("text-align", ""), ""),
            "valign": _DOWN.get(style.get("vertical-align", ""), ""),
            "text_wrap": style.get("wrap-option") == "wrap",
            "num_format": self._number_format(style.get("data-style-name", "")),
        }
        for side in SIDES:
            line = style.get(f"border-{side}") or style.get("border", "none")
            look |= {side: int(line != "none"), f"{side}_color": _colour(line)}
        return {name: value for name, value in look.items() if value}

    def _number_format(self, name: str) -> str:
        """Return Excel's code. Where figures below 0 have a format of their own, that of the others serves for all."""
        if (style := self._styles.get(name)) is None:
            return ""
        for condition in style.findall("{*}map")[:1]:
            style = self._styles.get(_settings_of(condition).get("apply-style-name", ""), style)
        code = "".join(_code(part, is_percentage=style.tag.endswith("percentage-style")) for part in style)
        return "" if code == "General" else code


class _OdsSheet:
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


def _cells_of(row: Element) -> Iterator[tuple[range, Element]]:
    """Yield a row's cells with their columns. What a merge covers is left out, as it is out of sight."""
    column = 1
    for element in row:
        columns = range(column, column := column + _count(element, "number-columns-repeated"))
        if element.tag == TABLE + "table-cell":
            yield columns, element


def _merged_to(cell: Element, row: int, column: int) -> tuple[int, int]:
    """Return the last row and column that the cell at this place spans."""
    return row + _count(cell, "number-rows-spanned") - 1, column + _count(cell, "number-columns-spanned") - 1


def _is_hidden(row_or_column: Element) -> bool:
    return row_or_column.get(TABLE + "visibility", "visible") != "visible"


def _settings_of(element: Element) -> dict[str, str]:
    """Return an element's attributes, without their namespaces."""
    return {name.rpartition("}")[2]: value for name, value in element.attrib.items()}


def _text_of(cell: Element) -> str:
    return "\n".join(map(_text, cell.iterfind(_TEXT + "p")))


def _text(element: Element) -> str:
    if element.tag in _WHITE_SPACE:
        return _WHITE_SPACE[element.tag] * min(int(element.get(_TEXT + "c", 1)), _MOST_SPACES)
    return (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)


def _count(element: Element, attribute: str) -> int:
    return max(1, int(element.get(TABLE + attribute, 1)))


def _up_to(numbers: range, last: int) -> range:
    return range(numbers.start, min(numbers.stop, last + 1))


def _points(length: str) -> float:
    found = _LENGTH.fullmatch(length)
    return float(found[1]) * _POINTS[found[2]] if found else 0


def _colour(setting: str) -> str:
    found = _COLOUR.search(setting)
    return found[0].upper() if found else ""


def _code(part: Element, *, is_percentage: bool) -> str:
    """Return Excel's code for one part of a number format. A bare `%` multiplies by 100."""
    kind = part.tag.rpartition("}")[2]
    settings = _settings_of(part)
    if kind in _DATE_CODES:
        code = _DATE_CODES[kind][settings.get("style") == "long"]
        return f"mm{code}" if settings.get("textual") == "true" else code
    if kind in ("text", "currency-symbol"):
        bare = "%-/: " if is_percentage else "-/: "
        return "".join(sign if sign in bare else f"\\{sign}" for sign in part.text or "")
    if kind != "number" or "decimal-places" not in settings:
        return _PLAIN_CODES.get(kind, "")
    places = min(int(settings["decimal-places"]), _MOST_DIGITS)
    always_shown = int(settings.get("min-decimal-places", 0 if "decimal-replacement" in settings else places))
    whole = "0" * min(int(settings.get("min-integer-digits", 1)), _MOST_DIGITS) or "#"
    if settings.get("grouping") == "true":
        whole = whole.rjust(4, "#")
        whole = f"{whole[:-3]},{whole[-3:]}"
    return f"{whole}.{('0' * min(always_shown, places)).ljust(places, '#')}" if places else whole


def _formula(settings: dict[str, str]) -> CellFormula | None:
    if "formula" not in settings:
        return None
    rows, columns = (int(settings.get(f"number-matrix-{way}-spanned", 0)) for way in ("rows", "columns"))
    return CellFormula((_in_excel(settings["formula"]),), (rows, columns) if rows else None)


def _in_excel(formula: str) -> str:
    """Respell OpenFormula as Excel does. What has no plain counterpart is left as it is, and so is later refused."""
    if formula.startswith("msoxl:"):  # Excel saves its own spelling.
        return formula.removeprefix("msoxl:=")
    return _TOKEN.sub(_token_in_excel, formula.removeprefix("of:").removeprefix("="))


def _token_in_excel(token: re.Match[str]) -> str:
    if token["first"]:
        cells = f"{token['first']}:{token['last']}" if token["last"] else token["first"]
        sheet = token["sheet"].removeprefix("$")
        return f"{sheet}!{cells}" if sheet else cells
    if name := token["function"]:
        return f"_xlfn.{name}(" if name in NEWER_FUNCTIONS else f"{name}("
    if token["array"]:
        return token["array"].replace(";", ",").replace("|", ";")
    return "," if token[0] == ";" else token[0]
