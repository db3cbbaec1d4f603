"""The Claimed cost column beside what each order cost, and the usual ways to misprice an order."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from loe.engine.model.power import Power
from loe.engine.model.records import Result, Status
from loe.reports.statement import BalanceChange
from loe.rules.amounts import ETHER, Amounts, show_amounts, split_terms, total
from loe.rules.calendar import show_turn
from loe.rules.numbers import Mark, parse_decimal, parse_non_negative, round_up
from loe.rules.problems import Problem
from loe.rules.quote import Account
from loe.rules.rows import Cells, Row
from loe.rules.text import name_key
from loe.workbooks.audit.findings import Comparison, Difference, own_resource


class Mispricing(NamedTuple):
    """`words` lead up to the entry, and `price` is what would have been counted for it."""

    words: str
    price: Decimal


def mispricings(move: BalanceChange, resource: str) -> Iterator[Mispricing]:
    """What a player would have counted for a payment, under each usual misreading of its rule."""
    paid = -Fraction(move.amount)
    if paid <= 0:
        return
    inputs = move.entry.inputs
    prices = {}
    if inputs.batches > 1:
        prices["counting one batch too few in"] = paid - paid / inputs.batches
        prices["counting one batch too many in"] = paid + paid / inputs.batches
    if resource == ETHER and inputs.level_gap:
        times = inputs.capabilities * inputs.batches * (2 if inputs.doubled else 1)
        prices["leaving out the ML − TL term in"] = paid - inputs.level_gap * times
    if resource == ETHER and (level := inputs.doomsday_level):
        prices[f"counting 1 Ether for each class of doomsday, and not {level}, in"] = paid / level
        before, after = inputs.classes
        if before == 0:
            prices["taking a free class, which doomsday never has, in"] = paid - paid / after
    if any(part.account is Account.AREA for part in move.postings(resource)):
        prices["taking a free class that the mage does not have, in"] = paid - 1
    for words, price in prices.items():
        yield Mispricing(words, round_up(price))


CLAIMED_COST = "Claimed cost"
_FREE = ("0", "nothing", "none", "free")


def claimed_cost(cells: Cells, power: Power) -> Amounts | None:
    """Read an order's Claimed cost. None if the cell is blank, or if it cannot be read, which is then noted."""

    def parse(text: str, mark: Mark) -> Amounts:
        terms = [] if name_key(text) in _FREE else split_terms(text)
        for figure, _ in terms:
            parse_non_negative(figure, mark)
        return total((own_resource(power, name), parse_decimal(figure, mark)) for figure, name in terms)

    return cells.number(CLAIMED_COST, parse, None)


def compare_costs(
    found: Comparison,
    power: Power,
    rows: Iterable[Row],
    results: Iterable[Result],
    turn: int,
    entries: Mapping[str, int] | None = None,
    *,
    run: bool = False,
) -> None:
    """Set each row's Claimed cost beside what that order cost, or will cost.

    `results` are the turn's if it has been `run`, else a check's. `entries` has each paid order's first entry.
    """
    by_words = defaultdict[object, deque[Result]](deque)
    for result in results:
        by_words[_words(result.row)].append(result)
    for row in rows:
        cells = Cells(row)
        alike = by_words[_words(row)]
        claimed = claimed_cost(cells, power)
        match = alike.popleft() if alike else None
        found.faults += [problem for problem in cells.problems if problem.column == CLAIMED_COST]
        if claimed is None:
            continue
        if match and match.status in (Status.SCHEDULED, Status.RULING):
            waits = "a later month" if match.is_held else "a ruling"
            found.skip(row, CLAIMED_COST, f"this order waits for {waits}, and has no cost yet")
            continue
        found.count(row)
        if not match or claimed != match.cost:
            number = entries.get(match.id, 0) if match and entries else 0
            truth = _truth(match, turn, number, run=run)
            problem = row.locate(Problem("cost-differs", f"{show_amounts(claimed)} claimed, but {truth}", CLAIMED_COST))
            cost = match.cost if match else {}
            found.differences.append(Difference(turn, (number,) if number else (), claimed, cost, problem))


def _words(row: Row) -> frozenset[tuple[str, str]]:
    """An order is known by what it says, so rows may have been moved and claims added since it was sent."""
    return frozenset(
        (column, name_key(text)) for column, text in row.cells.items() if column not in ("Note", CLAIMED_COST)
    )


def _truth(result: Result | None, turn: int, entry: int, *, run: bool) -> str:
    month = show_turn(turn)
    if not result:
        return f"no order in these words ran in {month}; audit the workbook that was sent for that month"
    if not result.accepted:
        why = "; ".join(problem.message for problem in result.problems) or result.outcome
        return f"this order {'was' if run else 'will be'} refused in {month}, which costs nothing ({why})"
    cost = f"this order {'cost' if run else 'will cost'} {show_amounts(result.cost)} in {month}"
    if entry:
        cost = f"{cost}, entry {entry}"
    return f"{cost} ({'; '.join(result.working)})" if result.working else cost
