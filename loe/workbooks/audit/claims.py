"""A player's own balances beside the ledger's or the Statement's, and the likeliest slip behind each difference."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from loe.engine.model.power import Power
from loe.engine.model.records import Entry, Result, Status
from loe.engine.old_formats import price_inputs
from loe.rules.amounts import ZERO, Amounts, show_amounts
from loe.rules.calendar import show_turn, year_start
from loe.rules.numbers import format_number
from loe.rules.problems import Problem, Unreadable
from loe.rules.quote import Account
from loe.rules.rows import Cells, Row
from loe.rules.text import join_with_and
from loe.workbooks.audit.costs import claimed_cost, compare_costs, mispricings
from loe.workbooks.audit.findings import BalanceChange, Comparison, Difference, cite, own_resource
from loe.workbooks.layout import STATEMENT
from loe.workbooks.read.proofs import Claim, read_brought_forward, read_claims, read_statement
from loe.workbooks.read.spreadsheet import Spreadsheet

_SHOWN = 5
"""The most entries that one message cites."""


class _Slip(NamedTuple):
    """A mistake that would put a balance out by just the difference."""

    text: str
    turn: int
    entries: tuple[int, ...]


def compare_claims(
    found: Comparison,
    power: Power,
    moves: Mapping[str, list[BalanceChange]],
    claims: Sequence[Claim],
    results: Callable[[int], Sequence[Result] | None],
    opening: Amounts,
) -> None:
    """A difference is named in the month in which it appears or changes, and not while it is only carried forward.

    `results` gives a month's orders, or None if the power has not played it. `opening` was held before the `moves`.
    """
    by_resource = defaultdict[str, list[Claim]](list)
    for claim in sorted(claims, key=lambda claim: claim.turn):
        try:
            name = own_resource(power, claim.resource)
        except Unreadable as error:
            found.faults.append(claim.row.locate(Problem("unreadable", str(error), "Resource")))
            continue
        if results(claim.turn) is None:
            found.skip(claim.row, "Month", f"{power.name} has not played {show_turn(claim.turn)}")
        else:
            found.count(claim.row)
            by_resource[name].append(claim)
    for name, own in by_resource.items():
        found.differences += _differences(
            power, name, opening=opening.get(name, ZERO), moves=moves[name], claims=own, results=results
        )


def _differences(
    power: Power,
    name: str,
    opening: Decimal,
    moves: list[BalanceChange],
    claims: list[Claim],
    results: Callable[[int], Sequence[Result] | None],
) -> Iterator[Difference]:
    turns = [move.entry.turn for move in moves]
    since = min([*turns[:1], claims[0].turn])
    start = 0
    carried = ZERO
    for claim in claims:
        end = bisect_right(turns, claim.turn)
        held = moves[end - 1].balance if end else opening
        off = claim.balance - held
        if off and off != carried:
            between = moves[start:end]
            orders = [(turn, result) for turn in range(since, claim.turn + 1) for result in results(turn) or ()]
            gap = off - carried
            slips = list(_misjudged(power, name, gap, between, orders)) or _miscounted(name, gap, between)
            beyond = f", or {_out_by(gap)} beyond the earlier difference" if carried else ""
            message = (
                f"{format_number(claim.balance)} {name} claimed after {show_turn(claim.turn)}, "
                f"and the ledger has {format_number(held)}: "
                f"{_out_by(off)}{beyond}. "
                f"{_explanation(name, slips, between, orders if gap < 0 else ())}"
            )
            entries = [n for slip in slips for n in slip.entries] if slips else [move.number for move in between]
            yield Difference(
                slips[0].turn if len(slips) == 1 else claim.turn,
                tuple(dict.fromkeys(entries)),
                {name: claim.balance},
                {name: held},
                claim.row.locate(Problem("claim-differs", message, "Balance")),
            )
        since = claim.turn + 1
        start = end
        carried = off


def _misjudged(
    power: Power, name: str, gap: Decimal, moves: list[BalanceChange], orders: list[tuple[int, Result]]
) -> Iterator[_Slip]:
    """The orders whose Claimed cost, as it was sent in, was out by the gap."""
    for turn, result in orders:
        claimed = claimed_cost(Cells(result.row), power)
        if claimed is not None and result.cost.get(name, ZERO) - claimed.get(name, ZERO) == gap:
            paid = next((move for move in moves if move.entry.order == result.id), None)
            order = cite(paid) if paid else f"{_order(turn, result)}, which cost no {name}"
            yield _Slip(
                f"counting the claimed {show_amounts(claimed)} for {order}", turn, (paid.number,) if paid else ()
            )


def _miscounted(name: str, gap: Decimal, moves: list[BalanceChange]) -> list[_Slip]:
    """Each rule whose misreading fits the gap, and the simplest slip on one entry that does; failing those, on two."""
    mispriced = [
        _slip(f"{mispricing.words} {cite(move)}", move)
        for move in moves
        for mispricing in mispricings(move, name)
        if mispricing.price and -move.amount - mispricing.price == gap
    ]
    miscopied = (
        [_slip(f"leaving out {cite(move)}", move) for move in moves if move.amount == -gap]
        or [_slip(f"counting twice {cite(move)}", move) for move in moves if move.amount == gap]
        or list(_parts_left_out(name, gap, moves))
        or [_slip(f"the wrong sign on {cite(move)}", move) for move in moves if 2 * move.amount == -gap]
    )
    return mispriced + miscopied or list(_pairs_left_out(gap, moves))


def _parts_left_out(name: str, gap: Decimal, moves: list[BalanceChange]) -> Iterator[_Slip]:
    for move in moves:
        for posting in move.entry.postings:
            if posting.account is not Account.HOLDINGS and posting.resource == name and posting.amount == gap:
                yield _slip(f"leaving out the {format_number(abs(gap))} for {posting.account} in {cite(move)}", move)


def _pairs_left_out(gap: Decimal, moves: list[BalanceChange]) -> Iterator[_Slip]:
    earlier: dict[Decimal, BalanceChange] = {}
    for move in moves:
        if other := earlier.get(-gap - move.amount):
            yield _slip(f"leaving out both {cite(other)} and {cite(move)}", other, move)
        earlier[move.amount] = move


def _slip(text: str, *cited: BalanceChange) -> _Slip:
    return _Slip(text, cited[0].entry.turn, tuple(move.number for move in cited))


def _explanation(
    name: str, slips: list[_Slip], moves: list[BalanceChange], orders: Sequence[tuple[int, Result]]
) -> str:
    if slips:
        text = f"That would come of {_some([slip.text for slip in slips], 'or')}."
    elif moves:
        text = f"No simple slip fits; it lies among {_some([cite(move) for move in moves], 'and')}."
    else:
        text = f"No entry moved {name} in that time."
    if refused := [_order(turn, result) for turn, result in orders if result.status is Status.REFUSED]:
        text += f" Nothing was paid for {_some(refused, 'and')}."
    return text


def _order(turn: int, result: Result) -> str:
    return f"the {result.status} order in {show_turn(turn)} row {result.row.number} ({result.summary})"


def _out_by(gap: Decimal) -> str:
    return f"{format_number(abs(gap))} too {'many' if gap > 0 else 'few'}"


def _some(texts: list[str], last: str) -> str:
    more = len(texts) - _SHOWN
    return join_with_and([*texts[:_SHOWN], f"{more} more"] if more > 0 else texts, last)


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
        entry = Entry(power.id, row.turn, memo=row.what, postings=(), inputs=price_inputs(row.working))
        moves[row.resource].append(BalanceChange(row.entry, entry, row.amount, left[row.resource]))
        left[row.resource] -= row.amount
    return None if faults or not book.has(STATEMENT.name) else {name: own[::-1] for name, own in moves.items()}
