"""The cell formats, widths and heights of an ods file."""

import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element

from loe.reports.player_sheets import Look

_DEEPEST_STYLE = 20
_COLOUR = re.compile(r"#[0-9A-Fa-f]{6}")
_LENGTH = re.compile(r"(\d+(?:\.\d+)?)(cm|mm|in|pt)")
_POINTS = {"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "pt": 1}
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


def local(name: str) -> str:
    return name.rpartition("}")[2]


def settings_of(element: Element) -> dict[str, str]:
    return {local(name): value for name, value in element.attrib.items()}


def points(length: str) -> float:
    found = _LENGTH.fullmatch(length)
    return float(found[1]) * _POINTS[found[2]] if found else 0


class OdsLooks:
    def __init__(self, documents: Iterable[Element]) -> None:
        styles = (each for document in documents for each in document.iter() if each.tag.endswith("style"))
        self._styles = {settings_of(style).get("name", ""): style for style in styles}
        self._styles.pop("", None)
        self._looks: dict[str, Look] = {}

    def settings(self, name: str) -> dict[str, str]:
        """A style's own, and those that it inherits."""
        settings: dict[str, str] = {}
        for _ in range(_DEEPEST_STYLE):
            style = self._styles.get(name)
            if style is None:
                break
            for element in (style, *style):
                settings = settings_of(element) | settings
            name = settings_of(style).get("parent-style-name", "")
        return settings

    def look(self, name: str) -> Look:
        if name not in self._looks:
            self._looks[name] = self._look(self.settings(name))
        return self._looks[name]

    def _look(self, settings: dict[str, str]) -> Look:
        look: Look = {
            "bold": settings.get("font-weight") == "bold",
            "italic": settings.get("font-style") == "italic",
            "underline": int(settings.get("text-underline-style", "none") != "none"),
            "font_strikeout": settings.get("text-line-through-style", "none") != "none",
            "font_size": points(settings.get("font-size", "")),
            "align": _ACROSS.get(settings.get("text-align", ""), ""),
            "valign": _DOWN.get(settings.get("vertical-align", ""), ""),
            "text_wrap": settings.get("wrap-option") == "wrap",
            "num_format": self._number_format(settings.get("data-style-name", "")),
        }
        for name, setting in (("font_color", "color"), ("bg_color", "background-color")):
            if _COLOUR.fullmatch(settings.get(setting, "")):
                look[name] = settings[setting].upper()
        for side in ("left", "right", "top", "bottom"):
            line = settings.get(f"border-{side}") or settings.get("border", "none")
            look[side] = int(line != "none")
            look[f"{side}_color"] = "".join(_COLOUR.findall(line)[:1]).upper()
        return {name: value for name, value in look.items() if value}

    def _number_format(self, name: str) -> str:
        """Where figures below 0 have a format of their own, that of the others serves for all."""
        style = self._styles.get(name)
        if style is None:
            return ""
        for condition in style.findall("{*}map")[:1]:
            style = self._styles.get(settings_of(condition).get("apply-style-name", ""), style)
        return "".join(map(_code, style)).removeprefix("General")


def _code(element: Element) -> str:
    kind = local(element.tag)
    settings = settings_of(element)
    if kind in _DATE_CODES:
        code = _DATE_CODES[kind][settings.get("style") == "long"]
        return f"mm{code}" if settings.get("textual") == "true" else code
    if kind in ("text", "currency-symbol"):
        return "".join(sign if sign in "%-/: " else f"\\{sign}" for sign in element.text or "")
    if kind == "number" and "decimal-places" in settings:
        whole = "#,##0" if settings.get("grouping") == "true" else "0"
        decimals = "0" * min(int(settings["decimal-places"]), _MOST_DIGITS)
        return f"{whole}.{decimals}" if decimals else whole
    return _PLAIN_CODES.get(kind, "")
