"""How much of what an order brought in has expired unspent, and so is no longer there to take back."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from loe.engine.model.delivery import is_delivery
from loe.engine.model.records import UNSPENT_AND_EXPIRED, Entry, Line
from loe.engine.model.world import World
from loe.rules.amounts import ZERO, Amounts, total
from loe.rules.calendar import year_start
from loe.rules.text import fold


class _Stock(NamedTuple):
    """One power's resource in one of the periods at whose end it expires."""

    power: int
    resource: str
    first_turn: int


def expired_income(world: World, order: str, lines: Sequence[Line]) -> dict[int, Amounts]:
    """By power. `lines` are all those from the start of the order's year.

    Without the order, less would have expired. What an earlier void has counted is not counted again.
    """
    voided_in = {line.entry.reverses: line.entry.turn for line in lines if line.entry.reverses}
    brought = defaultdict[_Stock, Decimal](Decimal)
    expired = defaultdict[_Stock, Decimal](Decimal)
    for line in lines:
        entry = line.entry
        for stock, amount in _changes(world, entry):
            if entry.order == order:
                brought[stock] += amount
            elif entry.memo == UNSPENT_AND_EXPIRED:
                expired[stock] -= amount
            elif entry.order and line.number in voided_in:
                void_period = _first_turn(world, stock.power, stock.resource, voided_in[line.number])
                expired[stock] -= amount if void_period != stock.first_turn else ZERO

    found = defaultdict[int, list[tuple[str, Decimal]]](list)
    for stock, amount in brought.items():
        if (unspent := min(amount, expired[stock])) > 0:
            found[stock.power].append((stock.resource, unspent))
    return {power: total(terms) for power, terms in found.items()}


def _changes(world: World, entry: Entry) -> list[tuple[_Stock, Decimal]]:
    """Of the resources that expire. What is delivered at a month's end counts with the next month."""
    changes = []
    turn = entry.turn + 1 if is_delivery(entry) else entry.turn
    for name, amount in entry.change.items():
        first_turn = _first_turn(world, entry.power, name, turn)
        if first_turn is not None:
            changes.append((_Stock(entry.power, name, first_turn), amount))
    return changes


def _first_turn(world: World, power: int, resource: str, turn: int) -> int | None:
    """Of the period that holds the turn. None if the resource never expires."""
    row = world.powers[power].resources.get(fold(resource))
    if row and row.expires == "month":
        return turn
    return year_start(turn) if row and row.expires == "year" else None
