"""A power's yearly budgets as figures: what the ledger holds so far, and a forecast for the rest."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import accumulate

from msgspec import Struct

from loe.rules.amounts import ETHER, GEODES, ZERO, Amounts
from loe.rules.calendar import MONTHS_PER_YEAR, year_end, year_start
from loe.rules.problems import Refused
from loe.rules.quote import Account
from loe.turn.alone import Prospect, forecast
from loe.turn.records import Entry
from loe.workbooks.dossier import Dossier, Standpoint


class Flow(Struct, frozen=True):
    """One resource's year. Each account has a figure for each month: in, or out if negative."""

    resource: str
    opening: Decimal
    accounts: dict[Account, list[Decimal]]
    closings: list[Decimal]


class Budget(Struct, frozen=True):
    """`turns` run to M12 from M1, or from the month in which the power joined."""

    turns: range
    flows: list[Flow]


def look_ahead(standpoint: Standpoint) -> list[Prospect]:
    """The months from the open one to M12, or to the last that can be played within loe's limits."""
    power, setting = standpoint.power, standpoint.setting
    prospects: list[Prospect] = []
    with suppress(Refused):
        prospects.extend(() if power.retired else forecast(power, setting, year_end(setting.turn)))
    return prospects


def budgets(dossier: Dossier, prospects: Sequence[Prospect]) -> list[Budget]:
    """The year of the last month run, and the new one too if that month was M12."""
    entries = [line.entry for line in dossier.lines]
    first, balances = dossier.since, dict(dossier.brought_forward)
    if entries and not any(balances.values()) and entries[0].postings[-1].account is Account.OPENING:
        joining = entries.pop(0)
        first, balances = joining.turn, joining.change
    moved = _by_month([*entries, *(entry for prospect in prospects for entry in prospect.entries)])
    resources = dict.fromkeys((ETHER, GEODES, *dossier.standpoint.power.balances, *balances, *moved))

    years = []
    for start in range(year_start(first), dossier.standpoint.setting.turn + 1, MONTHS_PER_YEAR):
        turns = range(max(first, start), start + MONTHS_PER_YEAR)
        flows = [_flow(resource, balances, moved[resource], turns) for resource in resources]
        balances = {flow.resource: flow.closings[-1] for flow in flows}
        years.append(Budget(turns, [f for f in flows if f.opening or f.accounts or f.resource in (ETHER, GEODES)]))
    return years


def _by_month(entries: Iterable[Entry]) -> defaultdict[str, dict[str, dict[int, Decimal]]]:
    """By resource, account and turn, what the power gained."""
    import pandas as pd

    postings = [
        (posting.resource, posting.account.value, entry.turn, -posting.amount)
        for entry in entries
        for posting in entry.postings
        if posting.account is not Account.HOLDINGS
    ]
    frame = pd.DataFrame(postings, columns=["resource", "account", "turn", "amount"], dtype=object)
    sums = frame.groupby(["resource", "account", "turn"], sort=False)["amount"].sum()
    moved = defaultdict[str, dict[str, dict[int, Decimal]]](dict)
    for (resource, account, turn), amount in zip(sums.index, sums, strict=True):
        moved[resource].setdefault(account, {})[turn] = amount
    return moved


def _flow(resource: str, balances: Amounts, moved: dict[str, dict[int, Decimal]], turns: range) -> Flow:
    rows = {account: [moved[account].get(turn, ZERO) for turn in turns] for account in Account if account in moved}
    accounts = {account: figures for account, figures in rows.items() if any(figures)}
    opening = balances.get(resource, ZERO)
    changes = (sum((figures[n] for figures in accounts.values()), ZERO) for n in range(len(turns)))
    return Flow(resource, opening, accounts, list(accumulate(changes, initial=opening))[1:])
