"""The sheet that a power's workbook opens on."""

from loe.reports.data import WorkbookData
from loe.reports.document import Tone
from loe.reports.forecast import Forecast
from loe.reports.summary import summary_of
from loe.workbooks.writing.builder import WorkbookBuilder
from loe.workbooks.writing.page import Page

_WIDTHS = (20, 17, 17, 17, 17, 17)
_TABS = (
    "Blue tabs are reports, gold ones are for you to fill in, and green ones list what you have. "
    "Edits to green sheets go to the moderator as proposals. Select any header for help."
)


def write_summary(builder: WorkbookBuilder, data: WorkbookData, forecast: Forecast) -> None:
    summary = summary_of(data, forecast)
    page = Page(builder, "Summary", _WIDTHS)
    page.title(summary.title, summary.subtitle)
    for section in summary.sections:
        page.section(section)
    page.heading("About this workbook")
    if address := data.power_view.situation.rules.check_page:
        page.say("Check it", "To see what the turn will make of your orders, drop this file on the check page.")
        page.link("Check page", address)
    page.say("Tabs", _TABS, Tone.QUIET)
    page.say("Ledger", str(data.stamp), Tone.QUIET)
