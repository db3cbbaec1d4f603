"""A power's month in plain words, for the sheet that its workbook opens on and as a report to post."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from msgspec.structs import replace

from loe.engine.model.power import Power
from loe.engine.model.records import Entry, Notice, Release, Report, Result, Status
from loe.engine.orders.actions import summarise
from loe.modules.attached import meaning
from loe.reports.budget import condensed
from loe.reports.calendar import Heading, calendar_sections
from loe.reports.corrections import current_notices
from loe.reports.data import PowerView, Recap, WorkbookData
from loe.reports.document import Block, Bullets, Document, Paragraph, Reference, Section, list_section
from loe.reports.forecast import Forecast, forecast_of
from loe.reports.markup import Tone
from loe.reports.table import ReportTable, figure_columns
from loe.rules.amounts import ETHER, GEODES, ZERO, Account, Amounts, show_amounts, total
from loe.rules.calendar import month_of, show_turn, year_end, year_of
from loe.rules.numbers import format_number
from loe.rules.problems import Refused, faults
from loe.rules.text import join_with_and, joined, plural, sentence, some_names

_MOST_LINES = 12
"""How many orders that went well are listed, and how many releases. The Results sheet has them all."""
_NEED_ATTENTION = (Status.REFUSED, Status.RULING, Status.VOIDED)
_STATUS_LABELS = {Status.RULING: "awaiting a ruling", Status.SCHEDULED: "held for later"}


def summary_of(data: WorkbookData, forecast: Forecast) -> Document:
    """A power's month: its outlook, its balances, what to do next and what happened."""
    power = data.power_view.power
    turn = data.power_view.situation.turn
    subtitle = "This power has retired." if power.retired else f"This workbook takes your orders for {show_turn(turn)}."
    glance = list(_at_a_glance(forecast))
    if data.report:
        subtitle = f"The report for {show_turn(data.report.turn)}. {subtitle}"
        glance.append(_tally(data.report.results))
    balances = _balances(forecast, _changes(data), (line.entry for line in data.lines))
    sections = [Section("At a glance", glance), Section("Balances", [balances])]
    if not power.retired:
        has_sent = bool(data.submission and data.submission.is_sent)
        sections.append(Section("What to do next", list(_next_steps(power, turn, has_sent=has_sent))))
    sections += (Section(heading, lines) for heading, lines in _months(data, _MOST_LINES))
    return Document(power.name, sections, subtitle)


def with_recap(data: WorkbookData) -> PowerView:
    """The power's view, with all of its past that `month_report` and `recap_budget` need."""
    months = _months(data, most=sys.maxsize)
    happenings = {heading: [line for line in lines if isinstance(line, Paragraph)] for heading, lines in months}
    entries = condensed(line.entry for line in data.lines)
    return replace(data.power_view, recap=Recap(data.since, data.brought_forward, entries, _changes(data), happenings))


def forecast_with_recap(data: WorkbookData) -> Forecast:
    """The orders that the power has sent, played ahead from that view."""
    return forecast_of(with_recap(data), data.submission)


def month_report(forecast: Forecast) -> Document:
    """A power's private month to post: its outlook, all of its results, its balances and what is coming."""
    view = forecast.power_view
    past = view.past()
    coming = list(calendar_sections(forecast, without=[Heading.LEFT_OUT]))
    sections = [
        *list_section("At a glance", _at_a_glance(forecast)),
        *(Section(heading, [Bullets(lines)]) for heading, lines in past.happenings.items()),
        Section("Balances", [_balances(forecast, past.changes, past.entries)]),
        *([Section("What is coming", coming)] if coming else []),
    ]
    return Document(f"{view.power.name}, as {show_turn(view.situation.turn)} opens", sections, "A private report.")


def _at_a_glance(forecast: Forecast) -> Iterator[Paragraph]:
    power = forecast.power_view.power
    turn = forecast.power_view.situation.turn
    if forecast.months:
        yield forecast.outlook()
    if arrears := {name: -balance for name, balance in power.balances.items() if balance < 0}:
        text = f"You owe {show_amounts(arrears)}. A resource in arrears buys nothing until it recovers."
        yield Paragraph("Arrears", text, Tone.ALARM)
    for setback in forecast.setbacks:
        yield Paragraph(setback.label, str(setback), Tone.CAUTION)
    if power.allowance:
        monthly = f"{format_number(power.allowance)} PP a month for artificing, until {show_turn(year_end(turn))}."
        left = f"This month {format_number(power.allowance_left)} PP of it is left." if power.log.opened else ""
        yield Paragraph("Allowance", joined(monthly, left))
    elif month_of(turn) == 1 and forecast.months and not forecast.months[0].power.allowance:
        yield Paragraph("Allowance", "No artificing allowance yet. To have one this year, allot Research this month.")
    for row in power.deferred:
        order = sentence(summarise(row.cells))
        yield Paragraph("Deferred order", f"{order} It waits, unpaid, for the moderator's ruling.")
    for change in power.proposals:
        yield Paragraph("Deferred proposal", f"{sentence(change.text)} It waits for the moderator's ruling.")


def _tally(results: Sequence[Result]) -> Paragraph:
    if not results:
        return Paragraph("Orders", "No orders were run.")
    counts = Counter(result.status for result in results)
    statuses = join_with_and(
        f"{counts[status]} {_STATUS_LABELS.get(status, status)}" for status in Status if counts[status]
    )
    cost = total(item for result in results if result.accepted for item in result.spent.items())
    they = "It" if len(results) == 1 else "They"
    text = f"{plural(len(results), 'order')}: {statuses}. {they} cost {show_amounts(cost)}."
    return Paragraph("Orders", text, Tone.CAUTION if counts[Status.REFUSED] else Tone.PLAIN)


def _balances(forecast: Forecast, changes: dict[str, Amounts], past: Iterable[Entry]) -> ReportTable:
    power = forecast.power_view.power
    columns = changes | {"Now": power.balances}
    if forecast.months:
        last = forecast.this_year[-1].report
        columns[f"{show_turn(last.turn)} forecast"] = last.balances

    entries = [entry for entry in past if entry.turn >= forecast.power_view.situation.turn - 1]
    entries += [entry for month in forecast.this_year for entry in month.entries]
    in_use = {ETHER, GEODES, *(posting.resource for entry in entries for posting in entry.postings)}
    rows: list[tuple[str | Decimal, ...]] = []
    for name in dict.fromkeys((ETHER, GEODES, *power.balances)):
        figures = [amounts.get(name, ZERO) for amounts in columns.values()]
        if any(figures) or name in in_use:
            rows.append((name, *figures))
    return ReportTable.of(["Resource", *figure_columns(*columns)], rows)


def _changes(data: WorkbookData) -> dict[str, Amounts]:
    if not (report := data.report):
        return {}
    entries = (line.entry for line in data.lines if line.entry.turn == report.turn)
    played = (entry for entry in entries if all(posting.account is not Account.OPENING for posting in entry.postings))
    moved = total(item for entry in played for item in entry.change.items())
    columns = {f"Before {show_turn(report.turn)}": _less(report.balances, moved), "Change": moved}
    now = data.power_view.power.balances
    if total(report.balances.items()) != total(now.items()):
        columns["Change since"] = _less(now, report.balances)
    return columns


def _less(balances: Amounts, taken: Amounts) -> Amounts:
    return {name: balance - taken.get(name, ZERO) for name, balance in balances.items()}


def _next_steps(power: Power, turn: int, *, has_sent: bool) -> Iterator[Reference]:
    if month_of(turn) == 1 and power.confirmed < year_of(turn):
        yield Reference("Budget", f"A new year begins. Update your income and upkeep for year {year_of(turn)}.")
        yield Reference("Power", "Then set Figures confirmed to yes, whether or not you changed anything.")
    text = f"Type your orders for {show_turn(turn)}, one to a row, then save this file and send it to the moderator."
    if has_sent:
        text = f"{text} Those that you have sent so far are filled in."
    elif power.standing:
        text = f"{text} {plural(len(power.standing), 'standing order')} came back filled in: delete a row to cancel it."
    yield Reference("Orders", text)


def _months(data: WorkbookData, most: int) -> Iterator[tuple[str, list[Block]]]:
    """The open month so far, and then the last one run, each with its heading."""
    so_far = data.so_far
    report = data.report
    if data.power_view.power.log.opened:
        battle = Paragraph("Battle", "A battle has been settled this month. These results stand when the month is run.")
        yield f"{show_turn(so_far.turn)} so far", [battle, *_happenings(so_far, most)]
    elif so_far.notices:
        yield f"Since {show_turn(report.turn)} was run" if report else "So far", list(_notices(so_far.notices))
    if report and (blocks := list(_happenings(report, most))):
        yield f"What happened in {show_turn(report.turn)}", blocks


def _happenings(report: Report, most: int) -> Iterator[Block]:
    """A month's orders, notices and releases. What needs attention comes first, and is never cut short."""
    for result in report.results:
        if result.status is Status.REFUSED:
            yield Paragraph(_label(result), f"{sentence(result.summary)}\n{faults(result.problems)}", Tone.ALARM)
        elif result.status in _NEED_ATTENTION:
            yield Paragraph(_label(result), _told(result), Tone.CAUTION)
        if result.warnings:
            yield Paragraph(_label(result, "warning"), faults(result.warnings), Tone.CAUTION)
    yield from _notices(report.notices)
    yield from _other_orders(report.results, most)
    yield from _releases(report.releases, most)


def _notices(notices: Sequence[Notice]) -> Iterator[Paragraph]:
    for notice in sorted(current_notices(notices), key=lambda notice: not notice.code):
        tone = Tone.CAUTION if notice.code else Tone.PLAIN
        yield Paragraph("Warning" if notice.code else "News", notice.text, tone)


def _other_orders(results: Iterable[Result], most: int) -> Iterator[Block]:
    others = [result for result in results if result.status not in _NEED_ATTENTION]
    shown = _how_many_to_show(others, most)
    yield from (Paragraph(_label(result), _told(result)) for result in others[:shown])
    if more := len(others) - shown:
        yield Reference("Results", f"{plural(more, 'more order')} went through.")


def _releases(releases: Iterable[Release], most: int) -> Iterator[Block]:
    """A line for each set of like castings that came to the same, whoever released them."""
    alike = defaultdict[tuple[object, ...], list[Release]](list)
    for release in sorted(releases, key=lambda release: (not release.spoiled, not _is_eventful(release))):
        casting = release.casting
        alike[str(casting), casting.target, casting.place, _fate(release)].append(release)
    groups = list(alike.values())
    shown = _how_many_to_show(groups, most)
    for group in groups[:shown]:
        first = group[0]
        mages = some_names(list(dict.fromkeys(release.casting.mage for release in group)))
        label, fate = (f"{len(group)} releases", _fate(first)) if len(group) > 1 else ("Release", str(first))
        yield Paragraph(label, f"{replace(first.casting, mage=mages).in_full}. {fate}", _tone(first))
    if more := sum(map(len, groups[shown:])):
        yield Reference("Results", f"What came of {plural(more, 'more release')}.")


def _fate(release: Release) -> str:
    """What came of it, less a module's account of a plain success."""
    is_plain = release.outcome and _tone(release) is Tone.PLAIN
    return str(replace(release, text="") if is_plain else release)


def _tone(release: Release) -> Tone:
    return Tone.CAUTION if release.spoiled or _is_eventful(release) else Tone.PLAIN


def _is_eventful(release: Release) -> bool:
    """Whether its dice gave more than a plain success, which is assumed if its module is no longer installed."""
    try:
        return bool(release.outcome) and meaning(release.module, release.outcome) != "works"
    except Refused:
        return True


def _how_many_to_show(lines: Sequence[object], most: int) -> int:
    """All the lines, unless a line that points to the rest would stand for at least two."""
    return len(lines) if len(lines) <= most + 1 else most


def _label(result: Result, what: str = "") -> str:
    what = what or result.status
    return f"{result.label.capitalize()}: {what}" if result.number or result.row.number else what.title()


def _told(result: Result) -> str:
    cost = result.spending if result.accepted else ""
    if cost:
        cost = sentence(f"It cost {cost}" if result.spent else cost)
    return joined(sentence(result.summary), result.outcome, cost)
