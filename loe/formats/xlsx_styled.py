"""The sheets of an xlsx file with their formulas and formatting. This is what loads openpyxl."""

import colorsys
import math
from contextlib import suppress
from datetime import datetime
from functools import cache
from xml.etree.ElementTree import Element

from openpyxl.formula.tokenizer import TokenizerError
from openpyxl.formula.translate import Translator, TranslatorError
from openpyxl.styles.colors import COLOR_INDEX, Color
from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.styles.stylesheet import Stylesheet

from loe.formats.archive import elements
from loe.formats.grid import EPOCH, address, bounds, days_since, position
from loe.formats.styled import LAST_FORMATTED_COLUMN, SIDES, CellFormula, Collector, Look, StyledCell
from loe.formats.xlsx import NS, YES, Xlsx, relations_of

_LOST_ELEMENTS = {"conditionalFormatting": "conditional formats", "dataValidation": "dropdowns", "hyperlink": "links"}
_LOST_PARTS = {"comments": "comments", "table": "tables", "pivotTable": "pivot tables"}
_TAGS = [NS + tag for tag in ("row", "col", "mergeCell", "pane", "sheetFormatPr", *_LOST_ELEMENTS)]
_MARGIN = 0.71
"""Of a character. The file counts it in a column's width, and XlsxWriter adds it again."""
_THEME_COLOURS = ("lt1", "dk1", "lt2", "dk2", *(f"accent{n}" for n in range(1, 7)), "hlink", "folHlink")
_BORDER_NUMBERS = {"medium": 2, "dashed": 3, "dotted": 4, "thick": 5, "double": 6, "hair": 7}
_LOCAL_FORMATS = (14, 22)
"""Shown as the reader's own country writes dates, so they are kept by number."""


class StyledXlsx:
    """An xlsx file, from which sheets are read with their formulas and formatting."""

    def __init__(self, file: Xlsx) -> None:
        self._file = file
        self._looks = _Looks(file)
        self._look = cache(self._looks.look)
        self._shared: dict[str | None, Translator] = {}

    def defined_names(self) -> dict[str, str]:
        """Return the named ranges and formulas that hold for the whole workbook."""
        defined = list(self._file.workbook.iter(NS + "definedName"))
        local = {each.attrib["name"] for each in defined if "localSheetId" in each.attrib}
        return {each.attrib["name"]: each.text or "" for each in defined if each.attrib["name"] not in local}

    def collect(self, title: str, into: Collector) -> None:
        """Give the collector all that the sheet has."""
        archive = self._file.archive
        part = self._file.sheet_parts[title]
        into.sheet.hidden = title in self._file.hidden
        if not self._looks.are_readable:
            into.lost.add("formatting")
        self._shared = {}
        row = 0
        for element in elements(archive.read(part), *_TAGS):
            hidden = element.get("hidden") in YES
            match element.tag.removeprefix(NS):
                case "row":
                    row = int(float(element.get("r", row + 1)))
                    height = float(element.get("ht", 0)) if element.get("customHeight") in YES else 0
                    into.set_row(row, height, hidden=hidden)
                    self._collect_row(element, row, into)
                case "sheetFormatPr" if width := float(element.get("defaultColWidth", 0)):
                    into.set_columns(1, LAST_FORMATTED_COLUMN, width - _MARGIN, {}, hidden=False)
                case "col":
                    width = max(0, float(element.get("width", 0)) - _MARGIN)
                    look = self._look(int(element.get("style", 0)))
                    into.set_columns(int(element.attrib["min"]), int(element.attrib["max"]), width, look, hidden=hidden)
                case "mergeCell":
                    into.merge(*bounds(element.attrib["ref"]))
                case "pane" if element.get("state", "").startswith("frozen"):
                    into.sheet.frozen = (int(float(element.get("ySplit", 0))), int(float(element.get("xSplit", 0))))
                case tag if tag in _LOST_ELEMENTS:
                    into.lost.add(_LOST_ELEMENTS[tag])
        for relation in relations_of(archive, part).values():
            if relation.kind in _LOST_PARTS:
                into.lost.add(_LOST_PARTS[relation.kind])
            elif relation.kind == "drawing" and len(archive.tree(relation.part)):  # Google Sheets adds empty ones.
                into.lost.add("charts and pictures")

    def _collect_row(self, cells: Element, row: int, into: Collector) -> None:
        column = 0
        for element in cells.iterfind(NS + "c"):
            column = position(element.attrib["r"])[1] if "r" in element.attrib else column + 1
            formula = element.find(NS + "f")
            if formula is not None and formula.get("t") == "shared" and formula.text:
                with suppress(TokenizerError, IndexError):  # Its copies then keep only their saved values.
                    self._shared[formula.get("si")] = Translator(f"={formula.text}", address(row, column))
            if into.wants(column):
                worked = None if formula is None else self._formula(formula, row, column, spills="cm" in element.attrib)
                look = self._look(int(element.get("s") or 0))
                into.add(StyledCell(row, column, self._value(element), formula=worked), look)

    def _formula(self, element: Element, row: int, column: int, *, spills: bool) -> CellFormula | None:
        """A formula that is filled down is stored once, in its first cell."""
        if element.text and element.get("t") == "array":
            top, left, bottom, right = bounds(element.attrib["ref"])
            return CellFormula((element.text,), (bottom - top + 1, right - left + 1), spills)
        if element.text:
            return CellFormula((element.text,))
        if not (first := self._shared.get(element.get("si"))):
            return None
        try:
            return CellFormula((first.translate_formula(address(row, column)).removeprefix("="),))
        except TranslatorError:
            return CellFormula(("#REF!",))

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
            return days_since(EPOCH, datetime.fromisoformat(value))
        number = float(value)
        if not math.isfinite(number):
            return "#NUM!"
        is_day = number >= 1 and self._file.is_date(element)
        return number + days_since(EPOCH, self._file.epoch) if is_day else number


class _Looks:
    """openpyxl's styles, by XlsxWriter's names for them."""

    def __init__(self, file: Xlsx) -> None:
        try:
            self._styles = Stylesheet.from_tree(file.part("styles"))  # type: ignore[arg-type]
            self.are_readable = True
        except (TypeError, ValueError, IndexError):  # openpyxl is stricter than spreadsheets are.
            self._styles = Stylesheet()
            self.are_readable = False
        self._codes = dict(BUILTIN_FORMATS) | self._styles.custom_formats
        theme = file.part("theme")
        scheme = (theme.find(f".//{{*}}clrScheme/{{*}}{name}/*") for name in _THEME_COLOURS)
        themed = ("" if each is None else each.get("lastClr") or each.get("val", "") for each in scheme)
        indexed = (self._styles.colors and self._styles.colors.index) or COLOR_INDEX[:64]
        self._palettes = {"theme": dict(enumerate(themed)), "indexed": dict(enumerate(indexed))}

    def look(self, index: int) -> Look:
        """Return that cell format, without whatever is the default."""
        styles = self._styles
        if index >= len(styles.cellXfs.xf):
            return {}
        style = styles.cellXfs.xf[index]
        font = styles.fonts[style.fontId]
        fill = styles.fills[style.fillId]
        code = style.numFmtId if style.numFmtId in _LOCAL_FORMATS else self._codes.get(style.numFmtId)
        look = {
            "num_format": None if code == "General" else code,
            "bold": font.b,
            "italic": font.i,
            "font_strikeout": font.strike,
            "underline": int(bool(font.u)),
            "font_name": font.name,
            "font_size": font.sz,
            "font_color": self._colour(font.color),
            "bg_color": self._colour(fill.fgColor) if getattr(fill, "patternType", None) == "solid" else None,
        }
        for side in SIDES:
            if (line := getattr(styles.borders[style.borderId], side)) and line.style:
                look |= {side: _BORDER_NUMBERS.get(line.style, 1), f"{side}_color": self._colour(line.color)}
        if place := style.alignment:
            look["align"] = place.horizontal if place.horizontal in ("left", "center", "right", "justify") else None
            look["valign"] = {"top": "top", "center": "vcenter"}.get(place.vertical)
            look |= {"text_wrap": place.wrapText, "indent": int(place.indent)}
        return {name: value for name, value in look.items() if value}

    def _colour(self, colour: Color | None) -> str:
        """Return it as `#RRGGBB`, or nothing if it is automatic. A tint below 0 darkens, and one above lightens."""
        if colour is None:
            return ""
        palette = self._palettes.get(colour.type, {})
        rgb = colour.rgb if colour.type == "rgb" else palette.get(int(colour.value))
        if not rgb:
            return ""
        hue, light, saturation = colorsys.rgb_to_hls(*(part / 255 for part in bytes.fromhex(rgb[-6:])))
        light += colour.tint * (light if colour.tint < 0 else 1 - light)
        return "#" + bytes(round(part * 255) for part in colorsys.hls_to_rgb(hue, light, saturation)).hex().upper()
