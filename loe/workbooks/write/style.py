"""The look that every sheet shares: colours, cell formats and page set-up."""

from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from loe.engine.model.records import Status
from loe.reports.document import Tone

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
