"""The month's orders in the order in which they run, each with the result that it has already, if any."""

from collections.abc import Sequence
from typing import NamedTuple

from loe.engine.model.codec import fingerprint
from loe.engine.model.power import Power
from loe.engine.model.records import Status, order_id
from loe.engine.model.situation import Situation
from loe.engine.orders.identity import Meanings
from loe.engine.orders.reading import ReadOrder, read_orders
from loe.rules.rows import Row


class Queued(NamedTuple):
    id: str
    order: ReadOrder | None
    """None if a settled battle has played it."""


def line_up(power: Power, rows: Sequence[Row], situation: Situation) -> list[Queued]:
    """The orders that the moderator carried over, unless they were sent again, and then those sent."""
    orders = [*not_among(power, power.deferred, rows, situation), *read_orders(power, rows, situation)]
    played = _played_ids(power, orders, situation)
    taken = {result.id for result in power.log.results}
    return [
        Queued(played[index], None) if index in played else _with_own_id(order, taken)
        for index, order in enumerate(orders)
    ]


def not_among(power: Power, rows: Sequence[Row], sent: Sequence[Row], situation: Situation) -> list[ReadOrder]:
    """The orders of those rows that were not sent in any spelling."""
    sent_as_they_are = set(map(id, sent))
    if all(id(row) in sent_as_they_are for row in rows):
        return []
    repeated = Meanings(power, situation).repeating(rows, sent)
    return [order for index, order in enumerate(read_orders(power, rows, situation)) if index not in repeated]


def _played_ids(power: Power, orders: Sequence[ReadOrder], situation: Situation) -> dict[int, str]:
    """By each order's index. It is known by what the played row means now, or else by what that meant when it ran.

    The refusal of a Spellbook's spell stands only for the same reading, so that it runs once its line is mended.
    """
    results = power.log.results
    meanings = Meanings(power, situation)
    mendable = {result.id for result in results if result.status is Status.REFUSED and meanings.of(result.row).spell}
    played = {index: order.context.id for index, order in enumerate(orders) if order.context.id in mendable}

    others = [result for result in results if result.id not in mendable]
    unmatched = [index for index in range(len(orders)) if index not in played]
    pairs = meanings.repeating([orders[index].context.row for index in unmatched], [result.row for result in others])
    played |= {unmatched[position]: others[twin].id for position, twin in pairs.items()}

    unclaimed = {result.id for result in results} - set(played.values())
    for index, order in enumerate(orders):
        if index not in played and order.context.id in unclaimed:
            played[index] = order.context.id
            unclaimed.remove(order.context.id)
    return played


def _with_own_id(order: ReadOrder, taken: set[str]) -> Queued:
    """A new order may read as a played one did before the Spellbook changed."""
    context = order.context
    while context.id in taken:
        context.key = fingerprint(context.key, "again")
        context.id = order_id(context.power.id, context.turn, context.key)
    taken.add(context.id)
    return Queued(context.id, order)
