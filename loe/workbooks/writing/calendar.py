"""The Calendar sheet."""

from loe.reports.calendar import Heading, calendar_of
from loe.reports.forecast import Forecast
from loe.rules.calendar import show_turn
from loe.workbooks.spec import Column, Sheet
from loe.workbooks.writing.builder import WorkbookBuilder
from loe.workbooks.writing.listings import Listing

CALENDAR = Sheet(
    "Calendar",
    "Your mages' work, and what ends or arrives when.",
    (Column("Who or what", "", width=24), Column("Doing", "", width=46), Column("When", "", width=30)),
)
_COLOURS = {
    Heading.WORK: "#C9D8EE",
    Heading.EFFECTS: "#E2D5EF",
    Heading.BUILDS: "#CFE6D4",
    Heading.JOURNEYS: "#D3E8EA",
    Heading.HELD: "#FFEFC2",
    Heading.LEFT_OUT: "#F6C6CB",
}


def write_calendar(builder: WorkbookBuilder, forecast: Forecast) -> None:
    calendar = calendar_of(forecast)
    if not any(period.mark for periods in calendar.sections.values() for period in periods):
        return
    months = {turn: show_turn(turn) for turn in calendar.turns}
    columns = CALENDAR.columns + tuple(Column(month, "", width=9) for month in months.values())
    table = Listing(builder, Sheet(CALENDAR.name, CALENDAR.help, columns), centred=months.values())
    for heading, periods in calendar.sections.items():
        table.band(heading.value)
        bar = builder.style.format(
            bg_color=_COLOURS[heading], align="center", valign="vcenter", top=2, bottom=2, border_color="#FFFFFF"
        )
        for period in periods:
            marks = (period.mark if turn == period.last else "" for turn in months)
            bars = {month: bar for turn, month in months.items() if period.first <= turn <= period.last}
            table.add(period.who, period.what, period.when, *marks, looks=bars)
