"""The colours in which a workbook shows a report's tones and an order's status."""

from loe.engine.model.records import Status
from loe.reports.document import Tone
from loe.workbooks.writing.style import MUTED, RED

ALARM = {"font_color": RED, "bg_color": "#FDE7E9"}
CAUTION = {"font_color": "#7A4B00", "bg_color": "#FFF4D6"}
QUIET = {"font_color": MUTED}

TONE_COLOURS: dict[Tone, dict[str, str]] = {
    Tone.PLAIN: {},
    Tone.QUIET: QUIET,
    Tone.CAUTION: CAUTION,
    Tone.ALARM: ALARM,
}
STATUS_COLOURS = {
    Status.DONE: {"font_color": "#1E6B34"},
    Status.STARTED: {"font_color": "#1558B0"},
    Status.REFUSED: ALARM,
    Status.RULING: CAUTION,
    Status.SCHEDULED: QUIET,
    Status.VOIDED: CAUTION,
}
