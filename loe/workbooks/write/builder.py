"""The builder that every workbook is written with, and the look that every sheet shares."""

from datetime import datetime
from enum import Enum
from io import BytesIO
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from loe.formats.xlsx_bulk import BulkSheet, QuickBook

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


_CREATED = datetime(2000, 1, 1)
_HEADER_LENGTH = 100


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
        self.book: Workbook = QuickBook(self._file)
        self.book.set_properties({"title": title, "author": "loe", "created": _CREATED})
        self.book.set_size(2400, 1400)
        self.book.set_tab_ratio(85)
        self.style = Style(self.book)

    @property
    def names(self) -> list[str]:
        """Those of its sheets so far."""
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


def _print_header(title: str) -> str:
    """An ampersand is doubled. XlsxWriter would still find codes in &&G and &&[, so bold goes on and off between."""
    parts = ["&&&B&B" if character == "&" else character for character in title[:_HEADER_LENGTH]]
    while sum(map(len, parts)) > 2 * _HEADER_LENGTH:
        parts.pop()
    return "&L" + "".join(parts)
