"""A sheet of an ods file, with its formulas and formatting, as an xlsx file would have them."""

import math
import re
from bisect import bisect_left
from itertools import product, takewhile
from xml.etree.ElementTree import Element

from loe.formats.archive import elements
from loe.formats.ods import TABLE, Ods, paragraphs_of
from loe.reports.player_sheets import OwnCell, OwnFormula
from loe.workbooks.player_sheets.collector import Collector, keeps_formatting
from loe.workbooks.player_sheets.formulas import LAST_COLUMN, LAST_ROW, NEWER_FUNCTIONS, STRING, parse
from loe.workbooks.player_sheets.ods_looks import OdsLooks, local, points, settings_of
from loe.workbooks.player_sheets.xlsx import days_of

_POINTS_PER_CHARACTER = 5.6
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
    rf"""{STRING} | \[ (?P<sheet>{_SHEET}) \. (?P<first>{_CELL}) (?: : (?:(?P=sheet))? \. (?P<last>{_CELL}) )? \]
    | (?<![\w.]) (?:COM\.MICROSOFT\.)? (?P<function>[A-Z][A-Z0-9.]*) \( | (?P<array>\{{[^{{}}"]*\}}) | ;""",
    re.VERBOSE,
)
_DURATION = re.compile(r"PT(\d+)H(\d+)M([\d.]+)S")
_SECONDS_A_DAY = 86_400


class OdsSource:
    def __init__(self, file: Ods) -> None:
        self._file = file
        self._looks = OdsLooks(file.style_documents)
        self._column_ends: list[int] = []
        self._column_styles: list[str] = []

    def names(self) -> dict[str, str]:
        names = {}
        for element in elements(self._file.after_sheets(), TABLE + "named-range", TABLE + "named-expression"):
            settings = settings_of(element)
            names[settings["name"]] = _in_excel(settings.get("expression") or f"[{settings['cell-range-address']}]")
        return names

    def collect(self, title: str, into: Collector) -> None:
        xml = self._file.sheet_xml(title)
        into.lost |= {what for mark, what in _LOST.items() if mark in xml}
        self._column_ends = [0]
        self._column_styles = [""]
        row = 1
        for element in elements(xml, TABLE + "table-row", TABLE + "table-column", TABLE + "table"):
            settings = settings_of(element)
            style = self._looks.settings(settings.get("style-name", ""))
            hidden = settings.get("visibility", "visible") != "visible"
            match local(element.tag):
                case "table":
                    into.sheet.hidden = style.get("display") == "false"
                case "table-column":
                    first = self._column_ends[-1] + 1
                    self._column_ends.append(first + int(settings.get("number-columns-repeated", 1)) - 1)
                    self._column_styles.append(settings.get("default-cell-style-name", ""))
                    width = points(style.get("column-width", "")) / _POINTS_PER_CHARACTER
                    into.set_columns(first, self._column_ends[-1], width, {}, hidden=hidden)
                case _:
                    rows = range(row, min(row + int(settings.get("number-rows-repeated", 1)), LAST_ROW + 1))
                    is_set = style.get("use-optimal-row-height") == "false" and len(rows) == 1
                    into.set_row(row, points(style.get("row-height", "")) if is_set else 0, hidden=hidden)
                    self._collect_rows(element, rows, into)
                    row = max(row, rows.stop)

    def _collect_rows(self, cells: Element, rows: range, into: Collector) -> None:
        column = 1
        for element in cells:
            settings = settings_of(element)
            columns = range(column, min(column + int(settings.get("number-columns-repeated", 1)), LAST_COLUMN + 1))
            column = max(column, columns.stop)
            if element.tag == TABLE + "table-cell" and rows and columns:
                self._collect_cells(element, rows, columns, into)

    def _collect_cells(self, element: Element, rows: range, columns: range, into: Collector) -> None:
        """One element stands for a block of equal cells."""
        settings = settings_of(element)
        height = int(settings.get("number-rows-spanned", 1))
        width = int(settings.get("number-columns-spanned", 1))
        into.merge(rows[0], columns[0], rows[0] + height - 1, columns[0] + width - 1)
        wanted = list(filter(into.wants, columns)) if len(element) or "formula" in settings else []
        if not wanted:
            wanted = list(filter(into.wants, takewhile(lambda column: keeps_formatting(rows[0], column), columns)))
            rows = rows[: sum(1 for _ in takewhile(lambda row: keeps_formatting(row, 1), rows))]
        if not wanted:
            return
        value = _value(element, settings)
        formula = _formula(settings)
        for row, column in product(rows, wanted):
            style = settings.get("style-name") or self._column_style(column)
            into.add(OwnCell(row, column, value, formula=formula), self._looks.look(style))

    def _column_style(self, column: int) -> str:
        index = bisect_left(self._column_ends, column)
        return self._column_styles[index] if index < len(self._column_styles) else ""


def _value(element: Element, settings: dict[str, str]) -> str | float | bool:
    if "date-value" in settings:
        return days_of(settings["date-value"])
    if "boolean-value" in settings:
        return settings["boolean-value"] in ("true", "1")
    if time := _DURATION.fullmatch(settings.get("time-value", "")):
        hours, minutes, seconds = map(float, time.groups())
        return (hours * 3600 + minutes * 60 + seconds) / _SECONDS_A_DAY
    if "value" in settings and math.isfinite(number := float(settings["value"])):
        return number
    return settings.get("string-value") or paragraphs_of(element)


def _formula(settings: dict[str, str]) -> OwnFormula | None:
    if "formula" not in settings:
        return None
    parts = parse(_in_excel(settings["formula"]))
    if "number-matrix-rows-spanned" not in settings:
        return OwnFormula(parts)
    return OwnFormula(
        parts, (int(settings["number-matrix-rows-spanned"]), int(settings["number-matrix-columns-spanned"]))
    )


def _in_excel(formula: str) -> str:
    """From OpenFormula. What has no plain counterpart is left as it is, and so is later refused."""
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
