"""The builder that every workbook is written with, and the look that every sheet shares."""

from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal
from enum import Enum
from functools import lru_cache
from io import BytesIO
from math import ceil
from typing import Any, TypeAlias

from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from loe.engine.model.records import Status
from loe.formats.grid import Formula
from loe.formats.xlsx import escape_text
from loe.formats.xlsx_bulk import BulkSheet
from loe.reports.markup import Tone

INK = "#1F3552"
MUTED = "#5F6B7A"
RULE = "#D0D5DD"
PALE = "#EEF1F5"
PAPER = "#FFFBE6"
GOLD = "#E0A526"
RED = "#9C0006"
BLUSH = "#FFC7CE"

_A4 = 9
_HEADER = {"bold": True, "text_wrap": True, "valign": "vcenter", "border": 1, "border_color": RULE}
HEADER = {**_HEADER, "bg_color": INK, "font_color": "#FFFFFF"}
CELL = {"text_wrap": True, "align": "left", "indent": 1, "valign": "top", "bottom": 1, "bottom_color": PALE}
"""In the body of a report."""
_INPUT = {"bg_color": PAPER, "border": 1, "border_color": RULE, "valign": "top"}


class Style:
    """One workbook's formats. Cream cells are for typing in, and grey ones are filled in by loe.

    Numbers are left in the General format, the only one that shows 2.5 and 3 without a trailing point or zeros.
    """

    def __init__(self, book: Workbook) -> None:
        self._book = book
        self._formats: dict[frozenset[tuple[str, Any]], Format] = {}
        self.header = self.format(**HEADER)
        self.header_shown = self.format(**_HEADER, bg_color="#D9DEE6", font_color=INK)
        self.input = self.format(**_INPUT)
        self.bad = self.format(bg_color=BLUSH, font_color=RED)
        self.doubtful = self.format(bg_color="#FFE9B3")

    def format(self, **properties: Any) -> Format:
        """The format with these XlsxWriter properties, made once for each workbook."""
        key = frozenset(properties.items())
        if key not in self._formats:
            self._formats[key] = self._book.add_format(properties)
        return self._formats[key]


def prepare_for_print(sheet: Worksheet, *, landscape: bool = True) -> None:
    """Make a sheet print one page wide, with its name and the page number at the foot."""
    if landscape:
        sheet.set_landscape()
    sheet.set_paper(_A4)
    sheet.fit_to_pages(1, 0)
    sheet.set_margins(left=0.4, right=0.4, top=0.7, bottom=0.7)
    sheet.set_footer("&L&A&RPage &P of &N")


ALARM = {"font_color": RED, "bg_color": "#FDE7E9"}
CAUTION = {"font_color": "#7A4B00", "bg_color": "#FFF4D6"}
QUIET = {"font_color": MUTED}

TONE_COLOURS: dict[Tone, dict[str, str]] = {
    Tone.PLAIN: {},
    Tone.QUIET: QUIET,
    Tone.GOOD: {"font_color": "#1E6B34"},
    Tone.BUSY: {"font_color": "#1558B0"},
    Tone.CAUTION: CAUTION,
    Tone.ALARM: ALARM,
}
STATUS_TONES = {
    Status.DONE: Tone.GOOD,
    Status.STARTED: Tone.BUSY,
    Status.REFUSED: Tone.ALARM,
    Status.RULING: Tone.CAUTION,
    Status.SCHEDULED: Tone.QUIET,
    Status.VOIDED: Tone.CAUTION,
}


Value: TypeAlias = str | int | Decimal
"""An empty string is an empty cell."""

_CREATED = datetime(2000, 1, 1)
_HEADER_LENGTH = 100
_TALLEST_ROW = 409
LINE_HEIGHT = 15


class Tab(Enum):
    """What a sheet is for, and the colour of its tab."""

    REPORT = INK
    INPUT = GOLD
    ROSTER = "#5B9A68"
    REFERENCE = "#98A2B3"
    OWN = "#8E6BBF"


class WorkbookBuilder:
    """A workbook being written. Sheets appear in the order in which they are added, and it opens on the first."""

    def __init__(self, title: str) -> None:
        self._file = BytesIO()
        self._header = _print_header(title)
        self.book = Workbook(self._file, {"in_memory": True})
        self.book.set_properties({"title": title, "author": "loe", "created": _CREATED})
        self.book.set_size(2400, 1400)
        self.book.set_tab_ratio(85)
        self.style = Style(self.book)

    @property
    def names(self) -> list[str]:
        return [sheet.name for sheet in self.book.worksheets()]

    def add(self, name: str, tab: Tab | None, *, landscape: bool = True) -> Worksheet:
        """Add a sheet that is written cell by cell. With no tab it is hidden."""
        sheet = self.book.add_worksheet(name)
        self._set_up(sheet, tab, landscape=landscape)
        return sheet

    def add_bulk(self, name: str, tab: Tab | None) -> BulkSheet:
        """Add a sheet that is written row by row, which is much quicker. With no tab it is hidden."""
        sheet: BulkSheet = self.book.add_worksheet(name, BulkSheet)
        self._set_up(sheet, tab, landscape=True)
        return sheet

    def close(self) -> bytes:
        """Finish the workbook and return its file."""
        self.book.close()
        vars(self.book).clear()  # It and its sheets refer to each other, and would otherwise wait for the collector.
        return self._file.getvalue()

    def _set_up(self, sheet: Worksheet, tab: Tab | None, *, landscape: bool) -> None:
        if tab:
            sheet.set_tab_color(tab.value)
            sheet.set_header(self._header)
            prepare_for_print(sheet, landscape=landscape)
        else:
            sheet.hide()


def put(sheet: Worksheet, row: int, column: int, value: Value | Formula, look: Format | None = None) -> None:
    """Write one cell. Text stays text, whatever it looks like. With no `look`, the cell takes its column's."""
    if isinstance(value, Formula):
        saved = "" if value.saved is None else value.saved  # XlsxWriter does not escape this text, as it does others.
        sheet.write_formula(row, column, value.text, look, escape_text(saved) if isinstance(saved, str) else saved)
    elif not isinstance(value, str):
        sheet.write_number(row, column, float(value), look)
    elif value:
        sheet.write_string(row, column, value, look)
    elif look:
        sheet.write_blank(row, column, None, look)


def height_of(values: Iterable[Value | Formula], widths: Iterable[int], padding: int = 0) -> int:
    """The height of a row that shows all its wrapped text. Spreadsheets do not reliably work this out on opening."""
    lines = 1
    for text, width in zip(values, widths, strict=False):
        if isinstance(text, str) and (len(text) > width or "\n" in text):
            lines = max(lines, _lines(text, width))
    return min(_TALLEST_ROW, lines * LINE_HEIGHT + padding)


@lru_cache(maxsize=1024)
def _lines(text: str, width: int) -> int:
    letters = max(width * 1.12 - 4, width * 0.85)
    return sum(ceil(len(line) / letters) or 1 for line in text.split("\n"))


def _print_header(title: str) -> str:
    """An ampersand is doubled. XlsxWriter would still find codes in &&G and &&[, so bold goes on and off between."""
    parts = ["&&&B&B" if character == "&" else character for character in title[:_HEADER_LENGTH]]
    while sum(map(len, parts)) > 2 * _HEADER_LENGTH:
        parts.pop()
    return "&L" + "".join(parts)
