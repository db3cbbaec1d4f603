"""The books for an auditor: a power's statement, its budgets, and where every geode came from and went."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import TYPE_CHECKING

from msgspec import Struct, field

from loe.campaign.services.submissions import power_view
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.model.power import Power
from loe.engine.model.records import Entry, Line, SourceKind
from loe.reports.budget import Accounts, Flow, PowerBudget, read_year
from loe.reports.forecast import Forecast, forecast_of
from loe.reports.statement import BalanceChange, Statement, statement_of
from loe.rules.amounts import GEODES, ZERO, Account, total
from loe.rules.calendar import MONTHS_PER_YEAR, show_turn, year_of, year_start
from loe.rules.numbers import format_number
from loe.rules.problems import Problem
from loe.rules.remedies import WayOut

if TYPE_CHECKING:
    import pandas


def whole_statement(uow: UnitOfWork, power: Power) -> Statement:
    """Return every entry of the power's that stands."""
    lines = list(uow.journal.lines(power=power.id))
    now = uow.world.turn
    joined = next((line.entry.turn for line in lines if line.entry.change), now)
    return statement_of(power.name, lines, dict.fromkeys(power.balances, ZERO), joined, now)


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


class Budgets:
    """The named power's budget, or that of each that had joined by then, for a `year`: by default the open one.

    With `all`, the year is None and each of the `periods` is a year. A latecomer lacks the first of them.
    """

    def __init__(self, uow: UnitOfWork, name: str, year: int | str | None) -> None:
        now = uow.world.turn
        named = uow.power(name, retired_too=True) if name else None
        entries = defaultdict[int, list[Entry]](list)
        for line in uow.journal.lines(power=named.id if named else None):
            entries[line.entry.power].append(line.entry)
        powers = [named] if named else list(uow.world.powers.values())
        starts = {power.id: year_start(entries[power.id][0].turn if entries[power.id] else now) for power in powers}
        years = range(year_of(min(starts.values(), default=now)), year_of(now) + 1)
        self.year = wanted = read_year(year, years, whose=named.name if named else "the campaign")

        self.powers: list[PowerBudget] = []
        for power in powers:
            if wanted is None or year_of(starts[power.id]) <= wanted:
                view = power_view(uow, power)
                forecast = (
                    forecast_of(view, uow.world.submission(power)) if wanted in (None, years[-1]) else Forecast(view)
                )
                self.powers.append(Accounts(entries[power.id], starts[power.id], {}, forecast).budget(wanted))
        months = [f"M{month}" for month in range(1, MONTHS_PER_YEAR + 1)]
        self.periods = months if wanted else [f"Y{each}" for each in years]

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


def _lines(flow: Flow) -> Iterator[tuple[tuple[str, str, str], list[Decimal], Decimal]]:
    """Each row's account, kind and name; its figures; and the figure for all of its periods together."""
    yield ("opening", "", ""), flow.openings, flow.opening
    for account, figures in flow.accounts.items():
        parts = {(source.kind.value, source.name): part for source, part in flow.sources.get(account, {}).items()}
        for (kind, name), part in (parts or {("", ""): figures}).items():
            yield (account, kind, name), part, sum(part, ZERO)
    yield ("closing", "", ""), flow.closings, flow.closings[-1]


_BETWEEN_POWERS = (Account.GIFTS, Account.TRADES)


class Transfer(Struct, frozen=True):
    """Geodes that passed between powers, by gift or trade. `entries` are the sender's and the receiver's."""

    turn: int
    sender: str
    receiver: str
    amount: Decimal
    account: Account
    entries: tuple[int, int]


class Investment(Struct, frozen=True):
    """Geodes paid for an item of the catalogue. `now` says what has become of it."""

    turn: int
    power: str
    amount: Decimal
    order: str
    entry: int
    now: str


class GeodeHolding(Struct):
    """One power's geodes. `gains` are by account, and negative where it lost them."""

    held: Decimal
    gains: dict[str, Decimal] = field(default_factory=dict)
    moves: list[BalanceChange] = field(default_factory=list)


class GeodeTrail:
    """Where all geodes came from and went. Sources and sinks come from the entries, holdings from the snapshot."""

    def __init__(self, uow: UnitOfWork) -> None:
        powers = uow.world.powers.values()
        self.powers = {power.name: GeodeHolding(power.balance(GEODES)) for power in powers}
        self.transfers: list[Transfer] = []
        self.investments: list[Investment] = []
        balances = defaultdict[str, Decimal](Decimal)
        outside: list[tuple[str, Decimal]] = []
        sent: dict[str, tuple[str, int]] = {}
        yields: list[tuple[str, Decimal]] = []
        whereabouts = _whereabouts(powers)
        for name, line in named_lines(uow, None, undone=False):
            entry = line.entry
            holding = self.powers[name]
            for account, gain in [(p.account, -p.amount) for p in entry.postings if p.resource == GEODES]:
                if account is Account.HOLDINGS:
                    balances[name] -= gain
                    holding.moves.append(BalanceChange(line.number, entry, -gain, balances[name]))
                    continue
                holding.gains[account.value] = holding.gains.get(account, ZERO) + gain
                if account is Account.ASSETS:
                    now = "; ".join(whereabouts.get(entry.order, ["nothing is left of it"]))
                    self.investments.append(Investment(entry.turn, name, -gain, entry.memo, line.number, now))
                elif entry.source and entry.source.kind is SourceKind.ASSET:
                    yields.append((entry.source.name, gain))
                if account not in _BETWEEN_POWERS:
                    outside.append((account.value, gain))
                elif gain < 0:
                    sent[entry.order] = name, line.number
                else:
                    sender, number = sent.pop(entry.order, (name, 0))
                    if sender != name:
                        self.transfers.append(Transfer(entry.turn, sender, name, gain, account, (number, line.number)))
        self.yields = total(yields)
        """By item of the catalogue, all powers' income from it less their upkeep for it."""
        self.sources = total((account, gain) for account, gain in outside if gain > 0)
        self.sinks = total((account, -gain) for account, gain in outside if gain < 0)
        self.entered = sum(self.sources.values(), ZERO)
        self.left = sum(self.sinks.values(), ZERO)
        self.held = sum((holding.held for holding in self.powers.values()), ZERO)
        parcels = (parcel for power in powers for parcel in power.log.parcels)
        self.in_transit = sum((parcel.amounts.get(GEODES, ZERO) for parcel in parcels), ZERO)
        """Set aside for another power by an order that a settled battle has played, until the month closes."""

    @property
    def problems(self) -> list[Problem]:
        """A problem if the entries and the holdings disagree."""
        remaining = self.entered - self.left
        found = self.held + self.in_transit
        message = f"the entries leave {format_number(remaining)} Geodes and the powers have {format_number(found)}"
        return [] if remaining == found else [Problem("balance-differs", message, remedy=WayOut.AUDIT)]


def _whereabouts(powers: Iterable[Power]) -> dict[str, list[str]]:
    """By the id of an order, who has what it bought."""
    found = defaultdict[str, list[str]](list)
    for power in powers:
        for asset in power.assets:
            found[asset.origin].append(f"{power.name} holds {asset}")
        for purchase in power.purchases:
            found[purchase.asset.origin].append(f"{power.name} gets {purchase} in {show_turn(purchase.due)}")
        for gain in power.gains:
            found[gain.origin].append(f"{gain.mage} was {'recruited' if gain.recruited else 'trained'}")
        for order in power.voided:
            found[order].append("the order was voided")
    return dict(found)
