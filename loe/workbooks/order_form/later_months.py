"""The balance in each month that is left of the year, which a plan can overdraw and yet end the year in credit."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.formats.grid import Formula
from loe.rules.amounts import PP, ZERO
from loe.rules.calendar import MONTHS_PER_YEAR, year_end
from loe.workbooks.order_form.closings import FOLLOWED, Closings, expires_monthly
from loe.workbooks.order_form.flows import Flows
from loe.workbooks.order_form.instalments import month_cells, still_owed
from loe.workbooks.order_form.notation import Table, Value, exact, figure, in_month, quoted

SHORT = "Short of "
NO_INSTALMENT = f"{SHORT}PP or allowance"


class LaterFault(NamedTuple):
    """Something that can go wrong in a later month, and the rows running in that month on which it is said."""

    name: str
    words: str
    rows: str
    month: Callable[[int], str]


def _overdrawn(resource: str) -> LaterFault:
    name = resource.lower()
    return LaterFault(name, f"{SHORT}{resource}", f"[{name}]>0", lambda turn: f"{in_month(name, turn)}<0")


def _older_builds_take_all(turn: int) -> str:
    return f"{in_month('paid', turn)}<={still_owed(turn - 1)}"


def _builds_compete(turn: int) -> str:
    builds = f'COUNTIFS([instalments#],">0",[first#],"<={turn}",[last#],">={turn}")'
    return f"IF({still_owed(turn)}>0,{builds}>1,FALSE)"


def _a_new_build_wants_more(turn: int) -> str:
    return f"AND({in_month('new', turn)}>0,{in_month('is_starved', turn)}=1)"


SHORTAGES = (
    *map(_overdrawn, FOLLOWED),
    LaterFault("instalment", NO_INSTALMENT, "[instalments]>0", _older_builds_take_all),
)
RISKS = (
    LaterFault(
        "share", "? No allowance may be left", "[instalments]>0,[last]>[first],[follows_a_build]", _builds_compete
    ),
    LaterFault("rest", "? No PP may be left", "[pp]>0,[follows_a_build]", _a_new_build_wants_more),
)
"""A build in a row above may take what the row needs. The table has each month's totals, and not their order."""


def months_table(power: Power, situation: Situation, closings: Closings, flows: Flows) -> Table:
    """For each month: its balances with all the rows paid for, and the next month in which each watch has news."""
    now = situation.turn
    m12 = year_end(now)
    table: Table = {}
    for turn in closings:
        row = table[str(turn)] = {}
        for resource in FOLLOWED:
            row |= _balance_cells(power, situation, closings, flows, resource=resource, turn=turn)
        for watch in (*SHORTAGES, *RISKS):
            later = in_month(f"next_{watch.name}", turn + 1) if turn < m12 else m12 + 1
            row[f"next_{watch.name}"] = Formula(f"IF({watch.month(turn)},{turn},{later})") if turn > now else 0
    return table


def _balance_cells(
    power: Power, situation: Situation, closings: Closings, flows: Flows, *, resource: str, turn: int
) -> dict[str, Value]:
    name = resource.lower()
    is_later = turn > situation.turn
    cells: dict[str, Value] = {}
    opening = figure(closings[turn].get(resource, ZERO))
    if is_later and not expires_monthly(power, resource):
        opening += f"-{figure(closings[turn - 1].get(resource, ZERO))}+{in_month(name, turn - 1)}"
    if resource in flows.resources:
        flow = f"{name}_flow"
        cells[flow] = Formula(f"{in_month(flow, turn - 1)}+{flows.beginning(resource, turn)}") if is_later else 0
        opening += f"+{in_month(flow, turn)}+{flows.on_arrival(resource, turn)}"
    spent = f'SUMIFS([{name}#],[first#],"<={turn}",[last#],">={turn}")'
    if resource == PP:
        cells |= month_cells(power, situation, turn, opening, spent)
        if situation.rules.artificing_draws_pp:
            spent += f"-{in_month('paid', turn)}"
    return cells | {name: Formula(exact(f"{opening}-{spent}"))}


def watched(watches: tuple[LaterFault, ...], now: int) -> Iterator[tuple[str, str]]:
    """For each: whether it has news for the row in one of the row's later months, and the words for that."""
    start = f"MAX([first],{now + 1})"
    last = f"MIN([last],{year_end(now)})"
    for watch in watches:
        turn = f"INDEX([closing.next_{watch.name}:],{start}-{now}+1)"
        yield f"IF(AND({watch.rows},{start}<={last}),{turn}<={last},FALSE)", in_that_month(watch.words, turn)


def in_that_month(words: str, turn: str) -> str:
    return f"{quoted(f'{words} in M')}&(MOD({turn},{MONTHS_PER_YEAR})+1)"
