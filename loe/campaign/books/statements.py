"""A power's books for an auditor: its statement, and its budget for any year or for all years side by side."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import TYPE_CHECKING

from msgspec import Struct

from loe.campaign.services.receipts import power_view
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.model.power import Power
from loe.engine.model.records import Entry, Line
from loe.reports.budget import Accounts, Flow, PowerBudget, read_year
from loe.reports.forecast import Forecast, forecast_of
from loe.reports.statement import Statement, statement_of
from loe.rules.amounts import ZERO
from loe.rules.calendar import MONTHS_PER_YEAR, parse_turn, show_turn, year_of, year_start
from loe.rules.problems import Problem, Refused, Unreadable
from loe.workbooks.audit.findings import own_resource

if TYPE_CHECKING:
    import pandas


def whole_statement(uow: UnitOfWork, power: Power) -> Statement:
    """Return every entry of the power's that stands."""
    lines = list(uow.journal.lines(power=power.id))
    now = uow.world.turn
    joined = next((line.entry.turn for line in lines if line.entry.change), now)
    return statement_of(power.name, lines, dict.fromkeys(power.balances, ZERO), joined, now)


def statement(uow: UnitOfWork, power: Power, resource: str, since: str, until: str) -> Statement:
    """A statement for the months and the resource as they were typed. Each that is left blank means all."""
    whole = whole_statement(uow, power)
    now = whole.until
    try:
        name = own_resource(power, resource) if resource else ""
        last = min(now, parse_turn(until, now)) if until else now
        first = parse_turn(since, now) if since else min(whole.since, last)
    except Unreadable as error:
        raise Refused(Problem("unreadable", str(error))) from None
    if first > last:
        end = "the open turn" if last == now else "the statement's last month"
        raise Refused(Problem("wrong-turn", f"{show_turn(first)} is after {end}, {show_turn(last)}; start earlier"))
    return whole.between(first, last, name)


def named_lines(uow: UnitOfWork, power: Power | None, *, undone: bool) -> Iterator[tuple[str, Line]]:
    """Yield each entry with its power's present name, or the name that it had if an undo took back its import."""
    names = {id: each.name for id, each in uow.world.powers.items()}
    for line in uow.journal.lines(power=power.id if power else None, undone=undone):
        if (id := line.entry.power) not in names:
            names[id] = uow.world_at(uow.journal.seals(after=line.number)[0].number).powers[id].name
        yield names[id], line


WHOLE_YEAR = "Year"
LABELS = ("power", "resource", "account", "kind", "name", "forecast_from")
"""The columns of the frame and of the CSV file, before those of the figures."""


class Budgets(Struct, frozen=True):
    """Some powers' budgets for a `year`, or for all years if it is None. A latecomer lacks the first `periods`."""

    year: int | None
    periods: list[str]
    powers: list[PowerBudget]

    @property
    def columns(self) -> list[str]:
        """The headers of `rows`."""
        return [*LABELS, *self.periods, *([WHOLE_YEAR] if self.year else [])]

    def rows(self) -> Iterator[list[str | Decimal | None]]:
        """Flatten the budgets into a table. For each power and resource, the rows above `closing` add up to it."""
        for budget in self.powers:
            not_joined = [None] * (len(self.periods) - len(budget.periods))
            forecast_from = "" if budget.forecast_from is None else show_turn(budget.forecast_from)
            for flow in budget.flows:
                for labels, figures, whole in _lines(flow):
                    cells = [*not_joined, *figures, *([whole] if self.year else [])]
                    yield [budget.power, flow.resource, *labels, forecast_from, *cells]

    def frame(self) -> "pandas.DataFrame":
        """Return that table as a pandas frame."""
        import pandas

        return pandas.DataFrame(self.rows(), columns=self.columns)


def budgets_of(uow: UnitOfWork, name: str, year: int | str | None) -> Budgets:
    """Work out the named power's budget, or that of each that had joined by then. The open year is the default."""
    now = uow.world.turn
    named = uow.power(name, retired_too=True) if name else None
    entries = defaultdict[int, list[Entry]](list)
    for line in uow.journal.lines(power=named.id if named else None):
        entries[line.entry.power].append(line.entry)
    powers = [named] if named else list(uow.world.powers.values())
    starts = {power.id: year_start(entries[power.id][0].turn if entries[power.id] else now) for power in powers}
    years = range(year_of(min(starts.values(), default=now)), year_of(now) + 1)
    wanted = read_year(year, years, whose=named.name if named else "the campaign")

    found = []
    for power in powers:
        if wanted is None or year_of(starts[power.id]) <= wanted:
            view = power_view(uow, power)
            forecast = forecast_of(view, uow.world.submission(power)) if wanted in (None, years[-1]) else Forecast(view)
            found.append(Accounts(entries[power.id], starts[power.id], {}, forecast).budget(wanted))
    months = [f"M{month}" for month in range(1, MONTHS_PER_YEAR + 1)]
    return Budgets(wanted, months if wanted else [f"Y{each}" for each in years], found)


def _lines(flow: Flow) -> Iterator[tuple[tuple[str, str, str], list[Decimal], Decimal]]:
    """Each row's account, kind and name; its figures; and the figure for all of its periods together."""
    yield ("opening", "", ""), flow.openings, flow.opening
    for account, figures in flow.accounts.items():
        parts = {(source.kind.value, source.name): part for source, part in flow.sources.get(account, {}).items()}
        for (kind, name), part in (parts or {("", ""): figures}).items():
            yield (account, kind, name), part, sum(part, ZERO)
    yield ("closing", "", ""), flow.closings, flow.closings[-1]
