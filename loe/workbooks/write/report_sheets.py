"""The sheets of a workbook that present a report."""

from loe.engine.model.records import Report, Result
from loe.modules.dice import commitment
from loe.reports.calendar import Calendar, Heading
from loe.reports.data import WorkbookData
from loe.reports.forces import FORCES_COLUMNS, Forces
from loe.reports.forecast import Forecast
from loe.reports.markup import Tone, Toned
from loe.reports.statement import first_month_shown, workbook_statement
from loe.reports.summary import summary_of
from loe.rules.calendar import show_turn
from loe.rules.catalogue import Catalogue
from loe.rules.problems import faults
from loe.rules.text import joined
from loe.workbooks import layout
from loe.workbooks.layout import CATALOGUE, Column, Sheet
from loe.workbooks.read.catalogue import catalogue_lines
from loe.workbooks.read.proofs import SEE_DICE, show_dice
from loe.workbooks.write.builder import Tab, WorkbookBuilder
from loe.workbooks.write.sheets import STATUS_TONES, Listing, Page, listing_for, write_form

_WIDTHS = (20, 17, 17, 17, 17, 17)
_TABS = (
    "Blue tabs are reports, gold ones are for you to fill in, and green ones list what you have. "
    "Edits to green sheets go to the moderator as proposals. Select any header for help."
)


def write_summary(builder: WorkbookBuilder, data: WorkbookData, forecast: Forecast) -> None:
    """Write the sheet that a power's workbook opens on."""
    page = Page(builder, "Summary", _WIDTHS)
    page.document(summary_of(data, forecast))
    page.heading("About this workbook")
    if address := data.power_view.situation.rules.check_page:
        page.say("Check it", "To see what the turn will make of your orders, drop this file on the check page.")
        page.link("Check page", address)
    page.say("Tabs", _TABS, Tone.QUIET)
    page.say("Ledger", str(data.stamp), Tone.QUIET)
    if data.news_stamp and data.news_stamp != data.stamp:
        page.say("Ledger in the news", str(data.news_stamp), Tone.QUIET)


_CALENDAR = (Column("Who or what", "", width=24), Column("Doing", "", width=46), Column("When", "", width=30))
_COLOURS = {
    Heading.WORK: "#C9D8EE",
    Heading.EFFECTS: "#E2D5EF",
    Heading.BUILDS: "#CFE6D4",
    Heading.JOURNEYS: "#D3E8EA",
    Heading.HELD: "#FFEFC2",
    Heading.LEFT_OUT: "#F6C6CB",
}


def write_calendar(builder: WorkbookBuilder, forecast: Forecast) -> None:
    """Write a bar over the coming months for each thing that is under way, if anything is."""
    calendar = Calendar(forecast)
    if not any(period.mark for periods in calendar.sections.values() for period in periods):
        return
    months = {turn: show_turn(turn) for turn in calendar.turns}
    columns = _CALENDAR + tuple(Column(month, "", width=9) for month in months.values())
    table = Listing(builder, Sheet("Calendar", "", columns), centred=months.values())
    for section, periods in calendar.sections.items():
        table.band(section.value)
        bar = builder.style.format(
            bg_color=_COLOURS[section], align="center", valign="vcenter", top=2, bottom=2, border_color="#FFFFFF"
        )
        for period in periods:
            marks = (period.mark if turn == period.last else "" for turn in months)
            bars = {month: bar for turn, month in months.items() if period.first <= turn <= period.last}
            table.add(period.who, period.what, period.when, *marks, looks=bars)


def write_forces(builder: WorkbookBuilder, forces: Forces) -> None:
    """Write what is at each place as the month's orders begin."""
    listing_for(builder, "Forces", FORCES_COLUMNS, filtered=False).add_blocks(forces.document().blocks)


def write_results(builder: WorkbookBuilder, data: WorkbookData) -> None:
    """Write what came of each order and release, in a settled battle and in the last month run."""
    so_far = [data.so_far] if data.power_view.power.log.opened else []
    months = [month for month in (*so_far, data.report) if month and (month.results or month.releases)]
    if not months:
        return
    table = Listing(builder, layout.RESULTS, centred=["Row", "No."])
    for month in months:
        when, is_run = show_turn(month.turn), month is data.report
        if month.results:
            table.band(f"{when}: {'orders' if is_run else 'orders played already in a settled battle. They stand.'}")
        for result in month.results:
            warnings = f"Warning: {faults(result.warnings)}" if result.warnings else ""
            problems = joined(faults(result.problems), warnings, separator="\n")
            row, order, fate, cost = result_cells(result)
            working = "\n".join(result.working)
            table.add(row, order, result.number or "", fate, cost, result.outcome, working, problems)
        if month.releases:
            table.band(f"{when}: releases" if is_run else f"{when}: releases so far")
        for release in month.releases:
            dice = show_dice(release.rolls)
            if dice and is_run:  # A settled battle's secret is not out until the month is run.
                dice.append(f"{SEE_DICE} {release.casting.number} on the Dice sheet.")
            status = "released" if release.resolved else "waiting"
            shown = Toned("failed", Tone.ALARM) if release.spoiled else status
            table.add("", release.casting.in_full, "", shown, "", str(release), "\n".join(dice))


def result_cells(result: Result) -> tuple[int | str, str, Toned, str]:
    """An order's Row, Order, Status and Cost."""
    status = Toned(result.status.value, STATUS_TONES[result.status])
    return result.row.number or "", result.summary, status, result.spending


def write_dice(builder: WorkbookBuilder, report: Report) -> None:
    """Write every die of a month, with all that is needed to derive it again."""
    table = Listing(builder, layout.DICE, Tab.REFERENCE, centred=["Die", "Sides", "Face"])
    for release in report.releases:
        casting = release.casting
        for position, roll in enumerate(release.rolls, 1):
            die = (position, roll.purpose, roll.sides, roll.face)
            table.add(f"{casting.number} {casting.name}", *die, casting.label, report.secrets[release.secret])


def write_seals(builder: WorkbookBuilder, data: WorkbookData) -> None:
    """Write the last month's secrets, and the commitment to the open month's."""
    table = Listing(builder, layout.SEALS, Tab.REFERENCE)
    if report := data.report:
        for secret in report.secrets:
            table.add(show_turn(report.turn), commitment(secret), secret)
    table.add(show_turn(data.power_view.situation.turn), data.commitment)


def write_statement(builder: WorkbookBuilder, data: WorkbookData) -> None:
    """Write every change to a balance this year, if there was any."""
    whole = workbook_statement(data)
    since = first_month_shown((move.entry.turn for section in whole.sections for move in section.moves), data.since)
    statement = whole.between(since, whole.until)
    if not statement.sections:
        return
    table = Listing(builder, layout.STATEMENT, filtered=True, centred=["Entry"], figures=["Amount", "Balance"])
    cut = ": earlier months are in earlier workbooks, since this one has no room for them"
    note = "" if since == data.since else cut
    for section in statement.sections:
        if section.opening:
            table.add("", show_turn(since), section.resource, "", section.opening, "", f"brought forward{note}")
    for resource, move in statement.in_ledger_order():
        entry = move.entry
        accounts = ", ".join(dict.fromkeys(posting.account for posting in move.postings(resource)))
        figures = (resource, move.amount, move.balance)
        table.add(move.number, show_turn(entry.turn), *figures, accounts, move.what, entry.cause, entry.working)
    table.finish()


def write_catalogue(builder: WorkbookBuilder, catalogue: Catalogue) -> None:
    """Write the campaign's catalogue, if it has one."""
    if catalogue:
        write_form(builder, CATALOGUE, catalogue_lines(catalogue), Tab.REFERENCE, editable=False)


def catalogue_workbook(catalogue: Catalogue) -> bytes:
    """A workbook of the Catalogue sheet alone, for the moderator to fill in or change."""
    builder = WorkbookBuilder(CATALOGUE.name)
    write_form(builder, CATALOGUE, catalogue_lines(catalogue), Tab.INPUT)
    return builder.close()
