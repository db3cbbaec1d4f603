"""The sheets of an ods file with their formulas and formatting, as an xlsx file would have them."""

import math
import re
from functools import cache
from itertools import product
from xml.etree.ElementTree import Element

from loe.formats.archive import elements
from loe.formats.excel_functions import NEWER_FUNCTIONS
from loe.formats.grid import EPOCH, days_since
from loe.formats.ods import TABLE, Ods, OdsSheet, cells_of, is_hidden, merged_to, settings_of, text_of
from loe.formats.styled import (
    LAST_COLUMN,
    LAST_FORMATTED_COLUMN,
    LAST_FORMATTED_ROW,
    LAST_ROW,
    SIDES,
    CellFormula,
    Collector,
    Look,
    StyledCell,
)

_LOST = {
    b"<draw:frame": "charts and pictures",
    b"<office:annotation": "comments",
    b"<calcext:conditional-format": "conditional formats",
    b"table:content-validation-name=": "dropdowns",
    b"<text:a ": "links",
}
_SHEET = r"\$?(?:'(?:[^']|''){1,200}'|[^\s.'\[\]#:]{0,200})"
_CELL = r"[$A-Z0-9]+"
_TOKEN = re.compile(
    rf""" "(?:[^"]|"")*"?
    | \[ (?P<sheet>{_SHEET}) \. (?P<first>{_CELL}) (?: : (?:(?P=sheet))? \. (?P<last>{_CELL}) )? \]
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


class StyledOds:
    """The `StyledWorkbook` of an ods file."""

    def __init__(self, file: Ods) -> None:
        self._file = file
        self._look = cache(self._read_look)

    def names(self) -> dict[str, str]:
        defined = elements(self._file.after_sheets(), TABLE + "named-range", TABLE + "named-expression")
        return {
            settings["name"]: _in_excel(settings.get("expression") or f"[{settings['cell-range-address']}]")
            for settings in map(settings_of, defined)
        }

    def collect(self, title: str, into: Collector) -> None:
        xml = self._file.sheet_xml(title)
        into.lost |= {what for mark, what in _LOST.items() if mark in xml}
        sheet = OdsSheet(xml)
        for rows, row in sheet.rows():
            style = self._file.style(row.get(TABLE + "style-name", ""))
            is_set = style.get("use-optimal-row-height") == "false" and len(rows) == 1
            into.set_row(rows[0], _points(style.get("row-height", "")) if is_set else 0, hidden=is_hidden(row))
            for columns, cell in cells_of(row):
                is_filled = len(cell) or TABLE + "formula" in cell.attrib
                bottom, right = (LAST_ROW, LAST_COLUMN) if is_filled else (LAST_FORMATTED_ROW, LAST_FORMATTED_COLUMN)
                if (last := merged_to(cell, rows[0], columns[0])) != (rows[0], columns[0]):
                    into.merge(rows[0], columns[0], *last)
                if rows[0] <= bottom and (wanted := list(filter(into.wants, _up_to(columns, right)))):
                    value, formula = self._value(cell), _formula(settings_of(cell))
                    for number, column in product(_up_to(rows, bottom), wanted):
                        look = self._look(sheet.style_of(cell, row, column))
                        into.add(StyledCell(number, column, value, formula=formula), look)
        for columns, element in sheet.columns:
            width = _points(self._file.style(element.get(TABLE + "style-name", "")).get("column-width", ""))
            into.set_columns(columns[0], columns[-1], width / _POINTS_PER_CHARACTER, {}, hidden=is_hidden(element))
        into.sheet.hidden = self._file.style(sheet.style).get("display") == "false"

    def _value(self, cell: Element) -> str | float | bool:
        settings = settings_of(cell)
        if "date-value" in settings:
            return self._file.days(settings["date-value"]) + days_since(EPOCH, self._file.epoch)
        if "boolean-value" in settings:
            return settings["boolean-value"] in ("true", "1")
        if time := _DURATION.fullmatch(settings.get("time-value", "")):
            hours, minutes, seconds = map(float, time.groups())
            return (hours + minutes / 60 + seconds / 3600) / 24
        if "value" in settings and math.isfinite(number := float(settings["value"])):
            return number
        return settings.get("string-value") or text_of(cell)

    def _read_look(self, name: str) -> Look:
        style = self._file.style(name)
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
        if (style := self._file.styles.get(name)) is None:
            return ""
        for condition in style.findall("{*}map")[:1]:
            style = self._file.styles.get(settings_of(condition).get("apply-style-name", ""), style)
        code = "".join(_code(part, is_percentage=style.tag.endswith("percentage-style")) for part in style)
        return "" if code == "General" else code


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
    settings = settings_of(part)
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
