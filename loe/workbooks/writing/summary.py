"""The sheet that a power's workbook opens on: the month in plain words."""

from collections import Counter
from collections.abc import Iterable, Sequence

from loe.engine.model.power import Power
from loe.engine.model.records import Notice, Release, Result, Status
from loe.engine.orders.order import describe
from loe.engine.preview import MonthPreview
from loe.reports.data import WorkbookData
from loe.rules.amounts import ETHER, GEODES, ZERO, show_amounts, total
from loe.rules.calendar import month_of, show_turn, year_end, year_of
from loe.rules.numbers import show
from loe.rules.quote import Account
from loe.rules.text import listing, plural
from loe.workbooks.writing.builder import Value, WorkbookBuilder
from loe.workbooks.writing.page import ALARM, CAUTION, QUIET, Page
from loe.workbooks.writing.wording import cost_of, faults, released, sentence

_WIDTHS = (20, 17, 17, 17, 17, 17)
_MOST_LINES = 12
"""Of orders that went well, and of releases. The Results sheet has them all."""
_LABELS = {Status.RULING: "awaiting a ruling", Status.SCHEDULED: "held for later"}
_NOTICES = {"": "News", "module": "For the moderator"}


def write_summary(builder: WorkbookBuilder, data: WorkbookData, previews: Sequence[MonthPreview]) -> None:
    power, turn, report = data.power_view.power, data.power_view.situation.turn, data.report
    page = Page(builder, "Summary", _WIDTHS)
    asks = "This power has retired." if power.retired else f"This workbook takes your orders for {show_turn(turn)}."
    page.title(power.name, f"The report for {show_turn(report.turn)}. {asks}" if report else asks)
    _at_a_glance(page, data, previews)
    _balances(page, data, previews)
    if not power.retired:
        _next_steps(page, power, turn)
    if power.log.opened:
        page.heading(f"{show_turn(turn)} so far")
        page.say("Battle", "A battle has been settled this month. These results stand when the month is run.")
        _happenings(page, power.log.notices, power.log.results, power.log.releases)
    elif power.log.notices:
        page.heading(f"Since {show_turn(report.turn)} was run" if report else "So far")
        _happenings(page, power.log.notices, (), ())
    if report and (report.notices or report.results or report.releases):
        page.heading(f"What happened in {show_turn(report.turn)}")
        _happenings(page, report.notices, report.results, report.releases)
    page.heading("About this workbook")
    page.say(
        "Tabs",
        "Blue tabs are reports, gold ones are for you to fill in, and green ones list what you have. "
        "Edits to green sheets go to the moderator as proposals. Select any header for help.",
        QUIET,
    )
    page.say("Ledger", str(data.stamp), QUIET)


def _at_a_glance(page: Page, data: WorkbookData, previews: Sequence[MonthPreview]) -> None:
    power, turn = data.power_view.power, data.power_view.situation.turn
    page.heading("At a glance")
    if report := data.report:
        page.say(
            "Orders",
            _tally(report.results),
            CAUTION if any(r.status is Status.REFUSED for r in report.results) else None,
        )
    if arrears := {name: -balance for name, balance in power.balances.items() if balance < 0}:
        page.say(
            "Arrears", f"You owe {show_amounts(arrears)}. A resource in arrears buys nothing until it recovers.", ALARM
        )
    if previews:
        page.say("Forecast", *outlook(previews))
    if power.allowance:
        left = f" This month {show(power.allowance_left)} PP of it is left." if power.log.opened else ""
        page.say(
            "Allowance", f"{show(power.allowance)} PP a month for artificing, until {show_turn(year_end(turn))}.{left}"
        )
    elif month_of(turn) == 1 and previews and not previews[0].power.allowance:
        page.say("Allowance", "No artificing allowance yet. To have one this year, allot Research this month.")
    for row in power.deferred:
        page.say("Deferred order", f"{sentence(describe(row.cells))} It waits, unpaid, for the moderator's ruling.")
    for change in power.proposals:
        page.say("Deferred proposal", f"{sentence(change.text)} It waits for the moderator's ruling.")


def _tally(results: Sequence[Result]) -> str:
    if not results:
        return "No orders were run."
    counts = Counter(result.status for result in results)
    statuses = listing(f"{counts[status]} {_LABELS.get(status, status)}" for status in Status if counts[status])
    cost = total(item for result in results if result.accepted for item in result.spent.items())
    return f"{plural(len(results), 'order')}: {statuses}. {'They' if results[1:] else 'It'} cost {show_amounts(cost)}."


def outlook(previews: Sequence[MonthPreview]) -> tuple[str, dict[str, str]]:
    """A sentence that names the first month in which something runs short, and its tone."""
    if short := next((preview for preview in previews if preview.short_of), None):
        return f"Something runs short in {show_turn(short.report.turn)}: {shortage(short)}.", ALARM
    last = show_turn(previews[-1].report.turn)
    return f"On income, upkeep and standing orders, nothing runs short up to the end of {last}.", {}


def shortage(preview: MonthPreview) -> str:
    balances = preview.report.balances
    causes = [
        f"{what} falls to {show(balances[what])}" if what in balances else f"you cannot afford to {what}"
        for what in dict.fromkeys(preview.short_of)
    ]
    return "; ".join(causes[:3]) + ("; and more" if causes[3:] else "")


def _balances(page: Page, data: WorkbookData, previews: Sequence[MonthPreview]) -> None:
    power, report = data.power_view.power, data.report
    columns = {"Now": power.balances}
    if report:
        entries = (line.entry for line in data.lines if line.entry.turn == report.turn)
        played = (entry for entry in entries if all(p.account is not Account.OPENING for p in entry.postings))
        moved = total(item for entry in played for item in entry.change.items())
        before = {name: balance - moved.get(name, ZERO) for name, balance in report.balances.items()}
        columns = {f"Before {show_turn(report.turn)}": before, "Change": moved} | columns
        if total(report.balances.items()) != total(power.balances.items()):
            since = {name: balance - report.balances.get(name, ZERO) for name, balance in power.balances.items()}
            columns |= {"Change since": since, "Now": columns.pop("Now")}
    if previews:
        columns[f"{show_turn(previews[-1].report.turn)} forecast"] = previews[-1].report.balances
    recent = [line.entry for line in data.lines if not report or line.entry.turn >= report.turn]
    coming = (entry for preview in previews for entry in preview.entries)
    in_use = {ETHER, GEODES, *(posting.resource for entry in (*recent, *coming) for posting in entry.postings)}
    rows: list[Sequence[Value]] = []
    for name in dict.fromkeys((ETHER, GEODES, *power.balances)):
        figures = [amounts.get(name, ZERO) for amounts in columns.values()]
        if any(figures) or name in in_use:
            rows.append((name, *figures))
    page.heading("Balances")
    page.table(("Resource", *columns), rows, figures=range(1, len(_WIDTHS)))


def _next_steps(page: Page, power: Power, turn: int) -> None:
    page.heading("What to do next")
    if month_of(turn) == 1 and power.confirmed < year_of(turn):
        page.point_to("Budget", f"A new year begins. Update your income and upkeep for year {year_of(turn)}.")
        page.point_to("Power", "Then set Figures confirmed to yes, whether or not you changed anything.")
    text = f"Type your orders for {show_turn(turn)}, one to a row, then save this file and send it to the moderator."
    if power.standing:
        text += f" {plural(len(power.standing), 'standing order')} came back filled in: delete a row to cancel it."
    page.point_to("Orders", text)


def _happenings(page: Page, notices: Iterable[Notice], results: Sequence[Result], releases: Sequence[Release]) -> None:
    """Whatever needs attention comes first, and is never cut short."""
    for result in results:
        if result.status is Status.REFUSED:
            page.say(_label(result), f"{sentence(result.summary)}\n{faults(result.problems)}", ALARM)
        elif result.status is Status.RULING:
            page.say(_label(result), _told(result), CAUTION)
        if result.warnings:
            page.say(_label(result, "warning"), faults(result.warnings), CAUTION)
    for notice in sorted(notices, key=lambda notice: not notice.code):
        label = _NOTICES.get(notice.code, "Warning")
        page.say(label, notice.text, CAUTION if notice.code else None)
    well = [result for result in results if result.status not in (Status.REFUSED, Status.RULING)]
    for result in well[: _shown(well)]:
        page.say(_label(result), _told(result))
    if more := len(well[_shown(well) :]):
        page.point_to("Results", f"{plural(more, 'more order')} went through.")
    notable = sorted(releases, key=lambda release: (not release.spoiled, release.outcome in ("", "none")))
    alike = Counter((f"{released(each.casting)}. {each}", each.spoiled) for each in notable[: _shown(notable)])
    for (text, spoiled), count in alike.items():
        page.say("Release" if count == 1 else f"{count} releases", text, CAUTION if spoiled else None)
    if more := len(notable[_shown(notable) :]):
        page.point_to("Results", f"What came of {plural(more, 'more release')}.")


def _shown(lines: Sequence[object]) -> int:
    """A line that points to the rest must save more than the one that it takes."""
    return len(lines) if len(lines) <= _MOST_LINES + 1 else _MOST_LINES


def _label(result: Result, what: str = "") -> str:
    what = what or result.status
    return f"Row {result.row.number}: {what}" if result.row.number else what.title()


def _told(result: Result) -> str:
    cost = cost_of(result) if result.accepted else ""
    cost = cost and sentence(f"It cost {cost}" if result.spent else cost)
    return " ".join(filter(None, (sentence(result.summary), result.outcome, cost)))
