"""The figures that loe itself prints in a workbook, on its Budget and Statement sheets, beside the ledger's."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from loe.engine.model.power import Power
from loe.reports.statement import first_month_shown
from loe.rules.amounts import ZERO
from loe.rules.calendar import show_turn, year_start
from loe.rules.numbers import show
from loe.rules.problems import Problem, Unreadable
from loe.rules.rows import Row
from loe.rules.text import fold
from loe.workbooks.auditing.findings import Comparison, Difference
from loe.workbooks.auditing.moves import BalanceChange, balance_after, cite, own_resource
from loe.workbooks.layout import STATEMENT
from loe.workbooks.reading.proofs import Balance, StatementRow


class WrittenAt(NamedTuple):
    """The open turn, and the last entry that a workbook could know of."""

    turn: int
    entry: int


def compare_budget(
    found: Comparison,
    power: Power,
    moves: dict[str, list[BalanceChange]],
    moment: WrittenAt,
    balances: Sequence[Balance],
) -> None:
    for stated in balances:
        try:
            name = own_resource(power, stated.resource)
        except Unreadable as error:
            if stated.balance:
                found.faults.append(stated.row.locate(Problem("unreadable", str(error), "Resource")))
            continue
        found.count(stated.row)
        known = [move for move in moves[name] if move.number <= moment.entry]
        if stated.balance == (held := balance_after(known)):
            continue
        message = f"{show(stated.balance)} {name} here for {show_turn(moment.turn)}, and {show(held)} in the ledger"
        last = next((move for move in reversed(known) if move.balance == stated.balance), None)
        if unseen := [move for move in known if last and move.number > last.number][:1]:
            message += f"; it was {show(stated.balance)} until {cite(unseen[0])}"
        elif known:
            message += f", which last changed with {cite(known[-1])}"
        found.differences.append(
            Difference(
                unseen[0].entry.turn if unseen else moment.turn,
                tuple(move.number for move in unseen),
                {name: stated.balance},
                {name: held},
                stated.row.locate(Problem("budget-differs", message, "Balance")),
            )
        )


def compare_statement(
    found: Comparison,
    power: Power,
    moves: dict[str, list[BalanceChange]],
    moment: WrittenAt,
    rows: Sequence[StatementRow],
    *,
    whole: bool,
) -> None:
    """A wrong running balance is named where it starts. Missing rows are sought only if the sheet was read `whole`."""
    unmatched = {(move.number, fold(name)): (name, move) for name in moves for move in moves[name]}
    dates = sorted((move.number, move.entry.turn) for _, move in unmatched.values()) or [(0, moment.turn)]
    real = set(unmatched)
    drift = defaultdict[str, Decimal](Decimal)

    def differs(
        row: Row, column: str, message: str, *, entry: int, name: str, stated: Decimal, ledger: Decimal
    ) -> None:
        problem = row.locate(Problem("statement-differs", message, column, found.file, STATEMENT.name))
        _, turn = dates[min(bisect_left(dates, (entry,)), len(dates) - 1)]
        found.differences.append(
            Difference(turn, (entry,), stated={name: stated}, ledger={name: ledger}, problem=problem)
        )

    for stated in sorted(rows, key=lambda stated: stated.entry):
        row = stated.row
        found.count(row)
        key = (stated.entry, fold(stated.resource))
        number = stated.entry
        if key not in unmatched:
            message = f"the books of {power.name} have no entry {number} that moves {stated.resource}"
            message = f"entry {number} is here twice" if key in real else message
            differs(row, "Entry", message, entry=number, name=stated.resource, stated=stated.amount, ledger=ZERO)
            continue
        name, move = unmatched.pop(key)
        off = ZERO if stated.balance is None else stated.balance - move.balance
        if stated.amount != move.amount:
            message = f"{show(stated.amount)} {name} here; the ledger has {cite(move)}"
            differs(row, "Amount", message, entry=number, name=name, stated=stated.amount, ledger=move.amount)
        elif off and off != drift[name]:
            message = (
                f"{show(move.balance + off)} {name} here, and {show(move.balance)} in the ledger, after {cite(move)}"
            )
            differs(row, "Balance", message, entry=number, name=name, stated=move.balance + off, ledger=move.balance)
        drift[name] = off

    known = (turn for number, turn in dates if number <= moment.entry)
    since = first_month_shown(known, year_start(moment.turn - 1))
    for name, move in unmatched.values() if whole else ():
        if move.entry.turn >= since and move.number <= moment.entry:
            message = f"there is no {name} row for {cite(move)}"
            differs(Row({}), "", message, entry=move.number, name=name, stated=ZERO, ledger=move.amount)
