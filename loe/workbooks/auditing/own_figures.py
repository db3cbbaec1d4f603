"""As much of an audit as takes no ledger: claimed costs beside a check, and Claims beside the Statement sheet."""

from collections.abc import Sequence

from loe.engine.model.power import Power
from loe.engine.model.records import Entry, Result
from loe.rules.calendar import year_start
from loe.rules.problems import Problem
from loe.rules.rows import Row
from loe.workbooks.auditing.claims import compare_claims
from loe.workbooks.auditing.costs import compare_costs
from loe.workbooks.auditing.findings import Comparison
from loe.workbooks.auditing.moves import BalanceChange
from loe.workbooks.formats import Spreadsheet
from loe.workbooks.layout import STATEMENT
from loe.workbooks.reading.proofs import read_brought_forward, read_claims, read_statement


def compare_own_figures(
    book: Spreadsheet, power: Power, turn: int, orders: Sequence[Row], results: Sequence[Result]
) -> Comparison:
    """`results` are the check of the workbook's `orders`, for the open `turn`."""
    found = Comparison(book.name)
    compare_costs(found, power, orders, results, turn)
    _compare_claims(found, book, power, turn)
    return found


def _compare_claims(found: Comparison, book: Spreadsheet, power: Power, turn: int) -> None:
    """Claims from before the Statement's first month are left to the moderator's audit."""
    claims = list(read_claims(book, turn, []))
    if claims:
        since = min(read_brought_forward(book), default=year_start(turn - 1))
        claims = [claim for claim in claims if claim.turn >= since]
    if not claims:
        return
    if (moves := _moves(book, power)) is None:
        found.skip(claims[0].row, "Balance", "the Statement sheet is missing or edited; the moderator can audit these")
        return
    opening = {name: own[0].balance - own[0].amount if own else power.balance(name) for name, own in moves.items()}
    compare_claims(found, power, moves, claims, lambda month: () if month < turn else None, opening)


def _moves(book: Spreadsheet, power: Power) -> dict[str, list[BalanceChange]] | None:
    """By resource, oldest first. None unless they lead, row by row, to the balances that the workbook carries."""
    faults: list[Problem] = []
    moves: dict[str, list[BalanceChange]] = {name: [] for name in power.balances}
    left = dict(power.balances)
    for row in sorted(read_statement(book, faults), key=lambda row: -row.entry):
        if row.resource not in left or row.balance != left[row.resource] or row.turn is None:
            return None
        entry = Entry(power.id, row.turn, memo=row.what, postings=(), working=row.working)
        moves[row.resource].append(BalanceChange(row.entry, entry, row.amount, left[row.resource]))
        left[row.resource] -= row.amount
    return None if faults or not book.has(STATEMENT.name) else {name: own[::-1] for name, own in moves.items()}
