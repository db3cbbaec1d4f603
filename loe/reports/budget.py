"""A power's yearly budgets as figures: what the ledger holds so far, and a forecast for the rest."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from itertools import accumulate
from typing import TypeAlias

from msgspec import Struct

from loe.engine.model.power import Power
from loe.engine.model.records import Entry
from loe.engine.model.situation import Situation
from loe.reports.data import PowerView, Stamp, WorkbookData
from loe.reports.forecast import Forecast, forecast_of
from loe.rules.amounts import ETHER, GEODES, ZERO, Amounts
from loe.rules.calendar import MONTHS_PER_YEAR, year_start
from loe.rules.house import HouseRules
from loe.rules.quote import Account

_Gains: TypeAlias = dict[tuple[Account, bool], dict[int, Decimal]]
"""What a power gained of one resource: by account and whether it came in, and then by turn."""


class Flow(Struct, frozen=True):
    """One resource's year. Each account has a figure for each month: in, or out if negative.

    An account that went both ways has two lines, as in `gifts in` and `gifts out`, so that neither hides the other.
    """

    resource: str
    opening: Decimal
    accounts: dict[str, list[Decimal]]
    closings: list[Decimal]


class Budget(Struct, frozen=True):
    """`turns` run to M12 from M1, or from the month in which the power joined."""

    turns: range
    flows: list[Flow]


def budgets(data: WorkbookData, forecast: Forecast) -> list[Budget]:
    """The year of the last month run, and the new one too if that month was M12."""
    entries = [line.entry for line in data.lines]
    first = data.since
    balances = dict(data.brought_forward)
    if entries and not any(balances.values()) and entries[0].postings[-1].account is Account.OPENING:
        joining = entries.pop(0)
        first = joining.turn
        balances = joining.change
    moved = _by_month([*entries, *(entry for month in forecast.this_year for entry in month.entries)])
    resources = dict.fromkeys((ETHER, GEODES, *data.power_view.power.balances, *balances, *moved))

    years = []
    for start in range(year_start(first), data.power_view.situation.turn + 1, MONTHS_PER_YEAR):
        turns = range(max(first, start), start + MONTHS_PER_YEAR)
        flows = [_flow(resource, balances, moved[resource], turns) for resource in resources]
        balances = {flow.resource: flow.closings[-1] for flow in flows}
        years.append(Budget(turns, [f for f in flows if f.opening or f.accounts or f.resource in (ETHER, GEODES)]))
    return years


def first_year(power: Power, rules: HouseRules, turn: int) -> Budget:
    """Of a power that is in no campaign yet, from that turn to M12."""
    power_view = PowerView(power, Situation(turn, rules))
    data = WorkbookData(power_view, Stamp("", 0, ""), commitment="", since=turn, brought_forward=dict(power.balances))
    return budgets(data, forecast_of(power_view))[0]


def _by_month(entries: Iterable[Entry]) -> defaultdict[str, _Gains]:
    moved = defaultdict[str, _Gains](dict)
    for entry in entries:
        for posting in entry.postings:
            if posting.account is not Account.HOLDINGS:
                gain = -posting.amount
                months = moved[posting.resource].setdefault((posting.account, gain > 0), {})
                months[entry.turn] = months.get(entry.turn, ZERO) + gain
    return moved


def _flow(resource: str, balances: Amounts, gains: _Gains, turns: range) -> Flow:
    accounts = {}
    for account in Account:
        incoming = [gains.get((account, True), {}).get(turn, ZERO) for turn in turns]
        outgoing = [gains.get((account, False), {}).get(turn, ZERO) for turn in turns]
        if any(incoming) and any(outgoing):
            accounts[f"{account} in"] = incoming
            accounts[f"{account} out"] = outgoing
        elif any(incoming) or any(outgoing):
            accounts[account.value] = incoming if any(incoming) else outgoing
    opening = balances.get(resource, ZERO)
    changes = (sum((figures[n] for figures in accounts.values()), ZERO) for n in range(len(turns)))
    return Flow(resource, opening, accounts, closings=list(accumulate(changes, initial=opening))[1:])
