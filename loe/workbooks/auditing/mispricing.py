"""The usual ways to misprice an order, worked out from the working that its entry shows."""

import re
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from loe.rules.amounts import ETHER
from loe.rules.area import CLASSES
from loe.rules.numbers import round_up
from loe.workbooks.auditing.moves import BalanceChange

_FIGURE = r"(\d{1,12}(?:\.\d{1,12}|/[1-9]\d{0,11})?)"
_BATCHES = re.compile(rf"\b{_FIGURE} batches\b")
_CAPABILITIES = re.compile(r"\b(\d{1,12}) capabilities\b")
_ADVANCEMENT = re.compile(rf"\(ML {_FIGURE} − TL {_FIGURE}\)")
_DOUBLED = "× 2 to the year's end"
_DOOMSDAY = re.compile(rf"doomsday level ([1-9]\d?):.*? × class ({'|'.join(CLASSES[1:])}) = ")
_DOOMSDAY_CHARGE = re.compile(r"level ([1-9]\d?) × \(([1-9]) − (\d)\)")


class Mispricing(NamedTuple):
    """`words` lead up to the entry, and `price` is what would have been counted for it."""

    words: str
    price: Decimal


def mispricings(move: BalanceChange, resource: str) -> Iterator[Mispricing]:
    paid = -Fraction(move.amount)
    if paid <= 0:
        return
    prices = _by_the_batch(move, paid)
    if resource == ETHER:
        prices |= _of_an_enchantment(move.entry.working, paid) | _of_doomsday(move.entry.working, paid)
    for words, price in prices.items():
        yield Mispricing(words, round_up(price))


def _by_the_batch(move: BalanceChange, paid: Fraction) -> dict[str, Fraction]:
    batches = _figure(_BATCHES, move.entry.working) or _figure(_BATCHES, move.entry.memo)
    if not batches or batches <= 1:
        return {}
    each = paid / batches
    return {"counting one batch too few in": paid - each, "counting one batch too many in": paid + each}


def _of_an_enchantment(working: str, paid: Fraction) -> dict[str, Fraction]:
    if not (levels := _ADVANCEMENT.search(working)):
        return {}
    term = Fraction(levels[1]) - Fraction(levels[2])
    times = (_figure(_CAPABILITIES, working) or 1) * (_figure(_BATCHES, working) or 1)
    if _DOUBLED in working:
        times *= 2
    return {"leaving out the ML − TL term in": paid - term * times}


def _of_doomsday(working: str, paid: Fraction) -> dict[str, Fraction]:
    """Doomsday pays its level for each class, and has none free."""
    if cast := _DOOMSDAY.search(working):
        level = int(cast[1])
        before = 0
        after = CLASSES.index(cast[2])
    elif charge := _DOOMSDAY_CHARGE.search(working):
        level, after, before = map(int, charge.groups())
    else:
        return {}
    prices = {f"counting 1 Ether for each class of doomsday, and not {level}, in": paid / level}
    if before == 0:
        prices["taking a free class, which doomsday never has, in"] = paid - paid / after
    return prices


def _figure(pattern: re.Pattern[str], text: str) -> Fraction | None:
    found = pattern.search(text)
    return Fraction(found[1]) if found else None
