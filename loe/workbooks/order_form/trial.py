"""What comes of an order that has a free mage and plenty of everything."""

from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from msgspec.structs import replace

from loe.engine.model.batches import with_batches
from loe.engine.model.holdings import State
from loe.engine.model.power import Power
from loe.engine.model.records import Result
from loe.engine.model.situation import Situation
from loe.engine.orders.estimate import Estimate
from loe.engine.orders.order import Order
from loe.engine.orders.queue import read_orders, run_order
from loe.rules import limits
from loe.rules.amounts import ZERO
from loe.rules.calendar import turn_of
from loe.rules.catalogue import Item
from loe.rules.rows import Row
from loe.rules.text import name_key

_PLENTY = Decimal(limits.NUMBER)
_TIMING = ("Month", "Repeat")


class IdealRun(NamedTuple):
    order: Order
    estimate: Estimate | None
    result: Result
    turn: int
    """The month in which it was tried."""
    ready: int
    instalments: Decimal
    batches: Fraction
    """Of its unit, added or taken."""
    item: Item | None
    """Of the catalogue, if it buys one."""


def try_order(power: Power, row: Row, order: Order, situation: Situation) -> IdealRun:
    """The power keeps what the order stores or builds, so that a later row can charge or enchant it."""
    turn = max(situation.turn, order.month or 0)
    _give_plenty(power, order)
    at_once = replace(row, cells={column: text for column, text in row.cells.items() if column not in _TIMING})
    [(context, action)] = read_orders(power, [at_once], replace(situation, turn=turn))
    made_before = power.castings_made
    owned_before = _owned(power, order.unit)
    with _room_on_batches(power, order):
        result = run_order(context, action)

    made = (power.castings.get(number + 1) for number in range(made_before, power.castings_made))
    turns = [turn, *(turn_of(casting.ready) for casting in made if casting), *(build.due for build in power.builds)]
    turns += (purchase.due for purchase in power.purchases)
    if action and "Delivery" in action.columns and order.delivery is not None:
        turns.append(order.delivery)
    for build in power.builds:
        power.put(with_batches(power.units[name_key(build.unit)], build.batches, build.origin, build.place))
    batches = _owned(power, order.unit) - owned_before
    estimate = action.estimate if action else None
    item = situation.catalogue.get(name_key(order.name)) if estimate and estimate.assets else None
    return IdealRun(order, estimate, result, turn, max(turns), power.log.allowance_used, batches, item)


def _give_plenty(power: Power, order: Order) -> None:
    power.balances = dict.fromkeys(power.balances, _PLENTY)
    power.allowance = _PLENTY
    power.log.allowance_used = ZERO
    power.builds = []
    power.purchases = []
    power.log.majors.clear()
    for mage in power.members(order.mage):
        if mage.busy_until:
            power.put(replace(mage, busy_until=0))
    for casting in list(power.named(order.name, State.PREPARING)):
        power.put(replace(casting, state=casting.then))


@contextmanager
def _room_on_batches(power: Power, order: Order) -> Iterator[None]:
    """The enchantments that its unit carries may have ended by its month."""
    unit = name_key(order.unit) if order.magic else ""
    carried = [c for c in power.castings.values() if c.batch and name_key(c.unit) == unit] if unit else []
    for casting in carried:
        power.drop(casting.number)
    yield
    for casting in carried:
        power.put(casting)


def _owned(power: Power, name: str) -> Fraction:
    unit = power.units.get(name_key(name))
    return unit.owned if unit else Fraction(0)
