"""The cell formats of an xlsx file (ECMA-376, part 1, 18.8)."""

import colorsys
import re
from xml.etree.ElementTree import Element

from openpyxl.styles.colors import COLOR_INDEX
from openpyxl.styles.numbers import BUILTIN_FORMATS

from loe.formats.xlsx import YES
from loe.reports.player_sheets import Look

_THEME_ORDER = ("lt1", "dk1", "lt2", "dk2", *(f"accent{n}" for n in range(1, 7)), "hlink", "folHlink")
_RGB = re.compile(r"[0-9A-Fa-f]{6}")
_FLAGS = {"b": "bold", "i": "italic", "strike": "font_strikeout"}
_ACROSS = {"left": "left", "center": "center", "right": "right", "justify": "justify"}
_DOWN = {"top": "top", "center": "vcenter"}
_LINES = {"medium": 2, "dashed": 3, "dotted": 4, "thick": 5, "double": 6, "hair": 7}
_LOCAL_FORMATS = (14, 22)
"""Shown as the reader's own country writes dates, so they are kept by number."""


class XlsxLooks:
    def __init__(self, styles: Element, theme: Element) -> None:
        self._styles = styles.findall("{*}cellXfs/*")
        self._fonts = styles.findall("{*}fonts/*")
        self._fills = styles.findall("{*}fills/*")
        self._borders = styles.findall("{*}borders/*")
        own = {int(each.attrib["numFmtId"]): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/*")}
        self._codes = dict(BUILTIN_FORMATS) | own
        self._indexed = [each.get("rgb", "") for each in styles.iterfind(".//{*}rgbColor")] or list(COLOR_INDEX[:64])
        scheme = (theme.find(f".//{{*}}clrScheme/{{*}}{name}/*") for name in _THEME_ORDER)
        self._theme = ["" if each is None else each.get("lastClr") or each.get("val", "") for each in scheme]
        self._looks: dict[int, Look] = {}

    def look(self, index: int) -> Look:
        if index not in self._looks:
            self._looks[index] = self._look(self._styles[index]) if index < len(self._styles) else {}
        return self._looks[index]

    def _look(self, style: Element) -> Look:
        """Without whatever is the default."""
        number = int(style.get("numFmtId", 0))
        code = self._codes.get(number, "")
        look: Look = {"num_format": number if number in _LOCAL_FORMATS else code.removeprefix("General")}
        look |= self._font(self._fonts[int(style.get("fontId", 0))])
        for fill in self._fills[int(style.get("fillId", 0))].iterfind("{*}patternFill[@patternType='solid']"):
            look["bg_color"] = self._colour(fill.find("{*}fgColor"))
        for side in ("left", "right", "top", "bottom"):
            for line in self._borders[int(style.get("borderId", 0))].iterfind(f"{{*}}{side}[@style]"):
                if line.attrib["style"] != "none":
                    look[side] = _LINES.get(line.attrib["style"], 1)
                    look[f"{side}_color"] = self._colour(line.find("{*}color"))
        for alignment in style.iterfind("{*}alignment"):
            look["align"] = _ACROSS.get(alignment.get("horizontal", ""), "")
            look["valign"] = _DOWN.get(alignment.get("vertical", ""), "")
            look["text_wrap"] = alignment.get("wrapText") in YES
            look["indent"] = int(alignment.get("indent", 0))
        return {name: value for name, value in look.items() if value}

    def _font(self, font: Element) -> Look:
        settings = {each.tag.rpartition("}")[2]: each.get("val", "1") for each in font}
        look: Look = {name: settings.get(tag) in YES for tag, name in _FLAGS.items()}
        look["underline"] = int(settings.get("u", "none") != "none")
        look["font_name"] = settings.get("name", "")
        look["font_size"] = float(settings.get("sz", 0))
        look["font_color"] = self._colour(font.find("{*}color"))
        return look

    def _colour(self, colour: Element | None) -> str:
        if colour is None:
            return ""
        rgb = colour.get("rgb", "")
        for attribute, palette in (("indexed", self._indexed), ("theme", self._theme)):
            if 0 <= (index := int(colour.get(attribute, -1))) < len(palette):
                rgb = palette[index]
        if not _RGB.fullmatch(rgb[-6:]):
            return ""
        return _tinted(bytes.fromhex(rgb[-6:]), float(colour.get("tint", 0)))


def _tinted(rgb: bytes, tint: float) -> str:
    """A tint below 0 darkens, and one above lightens."""
    hue, light, saturation = colorsys.rgb_to_hls(*(part / 255 for part in rgb))
    light = light * (1 + tint) if tint < 0 else light * (1 - tint) + tint
    return "#" + bytes(round(part * 255) for part in colorsys.hls_to_rgb(hue, light, saturation)).hex().upper()
