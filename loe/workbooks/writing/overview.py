"""The sheet that the moderator's workbook opens on."""

from loe.reports.data import ModeratorData
from loe.reports.document import Tone
from loe.reports.dry_run import warnings_of
from loe.reports.overview import POWERS, overview_of
from loe.rules.text import plural
from loe.workbooks import layout
from loe.workbooks.layout import DRY_RUN
from loe.workbooks.writing.builder import WorkbookBuilder
from loe.workbooks.writing.page import Page
from loe.workbooks.writing.preview import BALANCES, RELEASES, WARNINGS

OVERVIEW = "Overview"
_WIDTHS = (24, 24, 12, 12, 13, 13, 20)


def write_overview(builder: WorkbookBuilder, data: ModeratorData) -> range:
    """Returns the rows whose first cells name the powers in play."""
    overview = overview_of(data)
    page = Page(builder, OVERVIEW, _WIDTHS)
    page.title(overview.title, overview.subtitle)
    ends = {}
    for section in overview.sections:
        page.section(section)
        ends[section.heading] = page.row
    _contents(page, data)
    return range(ends[POWERS] - len(data.world.playing), ends[POWERS])


def _contents(page: Page, data: ModeratorData) -> None:
    page.heading("To fill in")
    for spec in (layout.RULINGS, layout.EVENTS_SHEET, layout.PLACES):
        page.point_to(spec.name, spec.help)
    page.heading("To read")
    for spec in (RELEASES, DRY_RUN, BALANCES):
        page.point_to(spec.name, spec.help)
    page.point_to(WARNINGS.name, f"{plural(len(warnings_of(data)), 'warning')} from the dry run and last month.")
    page.point_to("Guide", "What each event does, and what its row needs.")
    page.say("Ledger", str(data.stamp), Tone.QUIET)
