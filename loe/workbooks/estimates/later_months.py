"""The balance in each month that is left of the year, which a plan can overdraw and yet end the year in credit."""

from collections.abc import Mapping
from contextlib import suppress
from typing import TypeAlias

from msgspec.structs import replace

from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.engine.preview import forecast
from loe.rules.amounts import ETHER, GEODES, ZERO, Amounts
from loe.rules.calendar import MONTHS_PER_YEAR, year_end
from loe.rules.problems import Refused
from loe.rules.quote import Account
from loe.rules.text import fold
from loe.workbooks.estimates.notation import Computed, Table, Value, exact

FOLLOWED = (ETHER, GEODES)
"""What PP will be left turns on each month's instalments, which only loe follows."""

Closings: TypeAlias = Mapping[int, Amounts]
"""What each month from the open one to M12 ends with, before anything expires."""


def closings_without_orders(power: Power, situation: Situation) -> Closings:
    m12 = year_end(situation.turn)
    closings = {turn: dict(power.balances) for turn in range(situation.turn, m12 + 1)}
    with suppress(Refused):
        for month in forecast(replace(power, standing=[]), situation, m12):
            balances = dict(month.power.balances)
            for posting in (posting for entry in month.entries for posting in entry.postings):
                if posting.account is Account.EXPIRED:
                    balances[posting.resource] += posting.amount
            closings[month.report.turn] = balances
    return closings


def expires_monthly(power: Power, resource: str) -> bool:
    """If so, only what is spent in a month bears on that month's balance."""
    row = power.resources.get(fold(resource))
    return row is not None and row.expires == "month"


def months_table(power: Power, closings: Closings) -> dict[str, Table]:
    """For each resource: what all the rows spend in that month, and the first month from then on that is overdrawn."""
    table: Table = {}
    never = max(closings) + 1
    for position, (turn, balances) in enumerate(closings.items(), 1):
        row: dict[str, Value] = {"turn": turn}
        table[str(turn)] = row
        for resource in FOLLOWED:
            name = resource.lower()
            so_far = "" if expires_monthly(power, resource) else "<="
            spent = f'SUMIF([closing.turn:],"{so_far}{turn}",[closing.{name}_spent:])'
            balance = exact(f"({balances.get(resource, ZERO):f})-{spent}")
            onwards = (f"INDEX([closing.{name}_short:],{later})" for later in range(position, len(closings) + 1))
            row[f"{name}_spent"] = Computed(f'SUMIFS([{name}#],[first#],"<={turn}",[last#],">={turn}")')
            row[f"{name}_short"] = Computed(f"IF({balance}<0,{turn},{never})")
            row[f"{name}_next_short"] = Computed(f"MIN({','.join(onwards)})")
    return {"closing": table}


def first_overdrawn(resource: str, now: int) -> tuple[str, str]:
    """Formulas for whether the row spends it in a later month that is overdrawn, and for the first such month."""
    name = resource.lower()
    start = f"MAX([first],{now + 1})"
    last = f"MIN([last],{year_end(now)})"
    turn = f"INDEX([closing.{name}_next_short:],{start}-{now}+1)"
    return f"IF(AND([{name}]>0,{start}<={last}),{turn}<={last},FALSE)", f"(MOD({turn},{MONTHS_PER_YEAR})+1)"
