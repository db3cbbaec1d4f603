"""A power's yearly budgets as figures: what the ledger holds so far, and a forecast for the rest."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import accumulate, product
from typing import NamedTuple, TypeAlias

from msgspec import Struct, field
from msgspec.structs import replace

from loe.engine.model.power import Power
from loe.engine.model.records import Entry, EntryKind, Source, SourceKind
from loe.engine.model.situation import Situation
from loe.reports.data import PowerView, WorkbookData
from loe.reports.document import Document, Paragraph
from loe.reports.forecast import Forecast, forecast_of
from loe.reports.markup import Tone
from loe.reports.table import ColumnKind, ReportColumn, ReportRow, ReportTable, RowKind, figure_columns
from loe.rules.amounts import ETHER, GEODES, ZERO, Account, Amounts, Posting, total
from loe.rules.calendar import MONTHS_PER_YEAR, month_of, show_turn, year_of, year_start
from loe.rules.house import HouseRules
from loe.rules.problems import Problem, Refused
from loe.rules.text import plain_key


class BudgetLine(NamedTuple):
    """An account's figures, and the lines of the sources that add up to them."""

    label: str
    figures: list[Decimal]
    parts: Sequence["BudgetLine"] = ()


class Flow(Struct, frozen=True):
    """One resource over some months, or some years. Each account has a figure for each: in, or out if negative.

    An account that went both ways has two lines, as in `gifts in` and `gifts out`, so that neither hides the other.
    """

    resource: str
    opening: Decimal
    accounts: dict[str, list[Decimal]]
    closings: list[Decimal]
    sources: dict[str, dict[Source, list[Decimal]]] = field(default_factory=dict)
    """What income and upkeep are made of."""

    @property
    def openings(self) -> list[Decimal]:
        """The balance at the start of each period."""
        return [self.opening, *self.closings[:-1]]

    @property
    def lines(self) -> list[BudgetLine]:
        """The accounts as a reader sees them. One that is all from the Budget sheet is not itemised."""
        lines = []
        for account, figures in self.accounts.items():
            sources = self.sources.get(account, {})
            parts = [BudgetLine(source.label(account), part) for source, part in sources.items()]
            is_typed = list(sources) == [Source(SourceKind.BUDGET)]
            lines.append(BudgetLine(account.capitalize(), figures, () if is_typed else parts))
        return lines


class Budget(Struct, frozen=True):
    """One year's flows. Its `turns` run to M12 from M1, or from the month in which the power joined."""

    turns: range
    flows: list[Flow]

    def year_table(self, now: int) -> ReportTable:
        """A year's budget, in which each figure from before the turn `now` leads to its entries."""

        def column(name: str, last: int, **query: int) -> ReportColumn:
            entries = {"year": year_of(last), **query} if last < now else None
            return ReportColumn(name, ColumnKind.FIGURE, is_forecast=not entries, query=entries)

        months = [column(f"M{month_of(turn)}", turn, month=month_of(turn)) for turn in self.turns]
        return _table(self.flows, [*months, column("Year", self.turns[-1])])


class PowerBudget(Struct, frozen=True):
    """One power's budget. Each flow has a figure for each of `periods`: the months of a `year`, or else years."""

    power: str
    year: int | None
    periods: list[str]
    flows: list[Flow]
    forecast_from: int | None
    """The first turn that has not been run, if the figures reach it."""
    stopped: str = ""
    """Why the forecast ends early."""

    def document(self) -> Document:
        """Each resource's accounts under a header of its own, with a column for each period and one for them all."""
        period = f"year {self.year}" if self.year else "all years"
        forecast = "" if self.forecast_from is None else f" (a forecast from {show_turn(self.forecast_from)} on)"
        stopped = [Paragraph("", self.stopped, Tone.CAUTION)] if self.stopped else []
        columns = figure_columns(*self.periods, "Year" if self.year else "All")
        return Document(f"{self.power}, {period}{forecast}", [*stopped, _table(self.flows, columns)])


class _Gain(Struct, frozen=True):
    account: Account
    is_incoming: bool
    source: Source | None


_Gains: TypeAlias = dict[_Gain, dict[int, Decimal]]
"""What a power gained of one resource, by turn or by year."""


class Accounts:
    """Sums a power's entries by month or by year, from the turn `since` to the end of the open year's forecast."""

    def __init__(self, entries: Iterable[Entry], since: int, brought_forward: Amounts, forecast: Forecast) -> None:
        self._power = forecast.power_view.power
        self._now = forecast.power_view.situation.turn
        self._stopped = forecast.stopped
        self._entries = list(entries)
        self._first = since
        self._opening = brought_forward
        while self._entries and self._entries[0].kind is EntryKind.OPENING and not any(brought_forward.values()):
            joining = self._entries.pop(0)
            self._first = joining.turn
            self._opening = total([*self._opening.items(), *joining.change.items()])
        self._entries += (entry for month in forecast.this_year for entry in month.entries)

    @property
    def years(self) -> range:
        """The years that it covers."""
        return range(year_of(self._first), year_of(self._now) + 1)

    def by_month(self) -> list[Budget]:
        """Return a budget for each year."""
        moved = self._gains(period_of=lambda turn: turn)
        balances = self._opening
        years = []
        for start in range(year_start(self._first), self._now + 1, MONTHS_PER_YEAR):
            turns = range(max(self._first, start), start + MONTHS_PER_YEAR)
            flows = [_flow(resource, balances, gains, turns) for resource, gains in moved.items()]
            balances = {flow.resource: flow.closings[-1] for flow in flows}
            years.append(Budget(turns, _worth_showing(flows)))
        return years

    def budget(self, year: int | None) -> PowerBudget:
        """Return one of `years` by month or, for None, all of them side by side."""
        if year is None:
            moved = self._gains(period_of=year_of).items()
            flows = _worth_showing(_flow(resource, self._opening, gains, self.years) for resource, gains in moved)
            periods = [f"Y{each}" for each in self.years]
        else:
            budget = self.by_month()[self.years.index(year)]
            flows = budget.flows
            periods = [f"M{month_of(turn)}" for turn in budget.turns]
        if year in (None, self.years[-1]) and not self._power.retired:
            return PowerBudget(self._power.name, year, periods, flows, self._now, self._stopped)
        return PowerBudget(self._power.name, year, periods, flows, forecast_from=None)

    def _gains(self, period_of: Callable[[int], int]) -> dict[str, _Gains]:
        known = (ETHER, GEODES, *self._power.balances, *self._opening)
        moved = defaultdict[str, _Gains](dict, {resource: {} for resource in known})
        for entry in self._entries:
            period = period_of(entry.turn)
            for posting in entry.postings:
                if posting.account is not Account.HOLDINGS:
                    gain = _Gain(posting.account, is_incoming=posting.amount < 0, source=entry.source)
                    figures = moved[posting.resource].setdefault(gain, {})
                    figures[period] = figures.get(period, ZERO) - posting.amount
        return moved


def accounts_of(data: WorkbookData, forecast: Forecast) -> Accounts:
    """Return a workbook's accounts: for the year of the last month run, and the new year if that month was M12."""
    return Accounts((line.entry for line in data.lines), data.since, data.brought_forward, forecast)


def recap_budget(forecast: Forecast, year: int | str | None = None) -> PowerBudget:
    """Return a budget from the recap in the forecast's view: by default that of the open year."""
    past = forecast.power_view.past()
    accounts = Accounts(past.entries, past.since, past.brought_forward, forecast)
    return accounts.budget(read_year(year, accounts.years, whose="this workbook"))


def condensed(entries: Iterable[Entry]) -> list[Entry]:
    """Return fewer entries, with no words, that give the same budget."""
    sums = defaultdict[Entry, dict[tuple[Account, str, bool], Decimal]](dict)
    for entry in entries:
        alike = sums[Entry(entry.power, entry.turn, "", (), kind=entry.kind, source=entry.source)]
        for posting in entry.postings:
            line = (posting.account, posting.resource, posting.amount < 0)
            alike[line] = alike.get(line, ZERO) + posting.amount
    return [
        replace(entry, postings=tuple(Posting(account, name, amount) for (account, name, _), amount in lines.items()))
        for entry, lines in sums.items()
    ]


def read_year(year: int | str | None, years: range, *, whose: str) -> int | None:
    """Read which of those years is asked for: by default the last, and None for `all`."""
    if year is None:
        return years[-1]
    text = plain_key(str(year))
    if text == "all":
        return None
    if not (parts := re.fullmatch(r"(?:y(?:ear)? ?)?([0-9]{1,9})", text)):
        raise Refused(Problem("unreadable", f"'{year}' is not a year; type one as in Y{years[-1]}, or all"))
    if int(parts[1]) not in years:
        span = f"Y{years[0]} to Y{years[-1]}" if len(years) > 1 else f"Y{years[0]}"
        raise Refused(Problem("wrong-turn", f"{whose} has no budget for Y{int(parts[1])}; ask for {span}"))
    return int(parts[1])


def first_year(power: Power, rules: HouseRules, turn: int) -> Budget:
    """Forecast the budget of a power that is in no campaign yet, from that turn to M12."""
    forecast = forecast_of(PowerView(power, Situation(turn, rules)))
    return Accounts((), turn, dict(power.balances), forecast).by_month()[0]


def _worth_showing(flows: Iterable[Flow]) -> list[Flow]:
    return [flow for flow in flows if flow.opening or flow.accounts or flow.resource in (ETHER, GEODES)]


def _flow(resource: str, balances: Amounts, gains: _Gains, periods: range) -> Flow:
    lines = defaultdict[tuple[Account, bool], dict[Source | None, list[Decimal]]](dict)
    for gain, by_period in gains.items():
        if any(figures := [by_period.get(period, ZERO) for period in periods]):
            lines[gain.account, gain.is_incoming][gain.source] = figures
    accounts = {}
    sources = {}
    for account, is_incoming in product(Account, (True, False)):
        if parts := lines.get((account, is_incoming)):
            way = "in" if is_incoming else "out"
            name = f"{account} {way}" if (account, not is_incoming) in lines else account.value
            accounts[name] = _added(parts.values(), periods)
            if itemised := sorted(filter(None, parts), key=lambda source: source.position):
                sources[name] = {source: parts[source] for source in itemised}
    opening = balances.get(resource, ZERO)
    closings = list(accumulate(_added(accounts.values(), periods), initial=opening))[1:]
    return Flow(resource, opening, accounts, closings, sources)


def _added(rows: Iterable[list[Decimal]], periods: range) -> list[Decimal]:
    return [sum(column, ZERO) for column in zip([ZERO] * len(periods), *rows, strict=True)]


def _table(flows: Sequence[Flow], columns: Sequence[ReportColumn]) -> ReportTable:
    names = [column.name for column in columns]
    return ReportTable([ReportColumn("Account"), *columns], [row for flow in flows for row in _rows(flow, names)])


def _rows(flow: Flow, periods: Sequence[str]) -> Iterator[ReportRow]:
    def changes(figures: Sequence[Decimal]) -> list[Decimal | str]:
        return [figure or "" for figure in (*figures, sum(figures, ZERO))]

    resource = {"resource": flow.resource}
    yield ReportRow([flow.resource, *periods], RowKind.HEADER)
    yield ReportRow(["Opening", *flow.openings, flow.opening])
    for line in flow.lines:
        account = resource | {"account": line.label.lower()}
        yield ReportRow([line.label, *changes(line.figures)], RowKind.CHANGE, account)
        for part in line.parts:
            yield ReportRow([part.label, *changes(part.figures)], RowKind.PART, account | {"source": part.label})
    yield ReportRow(["Closing", *flow.closings, flow.closings[-1]], RowKind.TOTAL, resource)
