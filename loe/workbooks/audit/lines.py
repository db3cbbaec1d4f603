"""Sets a month's lines, under a player's own labels, beside the ledger's entries."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from decimal import Decimal
from itertools import combinations

from loe.reports.statement import BalanceChange
from loe.rules.quote import Account
from loe.rules.text import name_key
from loe.workbooks.audit.findings import PairedLine, amount_of
from loe.workbooks.read.own_budget import OwnFigure

_MOST_COMBINED = 12
"""Entries among which sums of two to four are tried."""
_STEM = re.compile(r"\b(?!the\b|and\b|for\b)[^\W\d]{3,4}")


def pair_lines(
    lines: Sequence[OwnFigure],
    moves: Sequence[BalanceChange],
    regular: Container[tuple[str, Decimal]],
    *,
    is_signed: bool,
) -> list[PairedLine]:
    """Give each entry to the line that it belongs to, or to a line of its own if there is none.

    A line first takes the entries that share words with its label, if they add up to its figure; else any that do.
    An entry that is left goes to a blank line if both are `regular` at its amount, or else by its words, if possible
    to a line that has none. Unless the month `is_signed`, a cost may be written above zero.
    """
    labels = {at: _stems(line.label) for at, line in enumerate(lines)}
    named = {move.number: _likeliest(move, labels) for move in moves}
    by_name = defaultdict[int | None, list[BalanceChange]](list)
    for move in moves:
        by_name[named[move.number]].append(move)

    def readings(at: int) -> list[Decimal]:
        return [lines[at].amount] if is_signed else [lines[at].amount, -lines[at].amount]

    given = {at: own for at, own in by_name.items() if at is not None and amount_of(own) in readings(at)}
    left = by_name[None] + [move for move in moves if named[move.number] not in (None, *given)]
    unmatched = {}
    sums = _sums(left)
    for at in sorted(
        (at for at, line in enumerate(lines) if line.amount and at not in given), key=by_name.__contains__
    ):
        if own := next((sums[amount] for amount in readings(at) if amount in sums), ()):
            given[at] = list(own)
            left = [move for move in left if move not in own]
            sums = _sums(left)
        else:
            unmatched[at] = labels[at]

    strays = []
    for move in left:
        size = abs(move.amount)
        blank = [at for at, line in enumerate(lines) if not line.amount and (line.label, size) in regular]
        usual = blank if (move.entry.memo, size) in regular else []
        homes = [*usual, _likeliest(move, unmatched), named[move.number], *(unmatched if len(unmatched) == 1 else ())]
        home = next((at for at in homes if at is not None), None)
        if home is None:
            strays.append(PairedLine(None, move.amount, (move,)))
        else:
            given.setdefault(home, []).append(move)
    paired = []
    for at, line in enumerate(lines):
        own = tuple(sorted(given.get(at, ()), key=lambda move: move.number))
        is_cost = not is_signed and amount_of(own) < 0 < line.amount
        paired.append(PairedLine(line._replace(amount=-line.amount) if is_cost else line, amount_of(own), own))
    return paired + strays


def regulars(months: Sequence[tuple[Iterable[OwnFigure], Iterable[BalanceChange]]]) -> set[tuple[str, Decimal]]:
    """Return each label and each memo that has the same amount in most months, with that amount."""
    seen = Counter((line.label, abs(line.amount)) for lines, _ in months for line in lines)
    seen.update((move.entry.memo, abs(move.amount)) for _, moves in months for move in moves)
    return {key for key, count in seen.items() if 2 * count > len(months)}


def _likeliest(move: BalanceChange, labels: dict[int, set[str]]) -> int | None:
    """Return the position of the label that shares most words with the entry and its accounts, if any shares one."""
    accounts = (Account.SPELLS if p.account is Account.AREA else p.account for p in move.entry.postings)
    words = _stems(" ".join([move.entry.memo, *(account for account in accounts if account is not Account.HOLDINGS)]))
    shared = {at: len(words & label) for at, label in labels.items() if words & label}
    return max(shared, key=shared.__getitem__, default=None)


def _stems(text: str) -> set[str]:
    return set(_STEM.findall(name_key(text)))


def _sums(moves: Sequence[BalanceChange]) -> dict[Decimal, tuple[BalanceChange, ...]]:
    """Return the fewest and earliest entries, all in or all out, that make each sum."""
    sums: dict[Decimal, tuple[BalanceChange, ...]] = {}
    for alike in ([move for move in moves if move.amount > 0], [move for move in moves if move.amount < 0]):
        some = (group for size in (2, 3, 4) for group in combinations(alike[:_MOST_COMBINED], size))
        for group in (*combinations(alike, 1), *some, tuple(alike)):
            sums.setdefault(amount_of(group), group)
    return sums
