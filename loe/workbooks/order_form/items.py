"""The lookup table of the catalogue's items, as one power could buy them."""

from loe.engine.model.assets import count_with_purchases
from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.formats.grid import Formula
from loe.rules import limits
from loe.rules.amounts import ZERO
from loe.rules.catalogue import Item, Needs
from loe.rules.text import name_key
from loe.workbooks.order_form.closings import FOLLOWED
from loe.workbooks.order_form.flows import asset_flow
from loe.workbooks.order_form.notation import Table, Value

NEVER = 10**6
"""A month later than any that a row can name."""


def item_table(power: Power, situation: Situation) -> Table:
    items = (Item(""), *situation.catalogue.values())
    return {item.name: _item(item, power) | _arrival(item, at, situation.turn) for at, item in enumerate(items, 1)}


def _item(item: Item, power: Power) -> dict[str, Value]:
    """`room` is how many more its Limit allows. A plain item asks nothing that the form cannot check.

    One that `costs_more` has a part of its price in a resource of which the form keeps no balance.
    """
    price = item.price or {}
    return {
        "is_for_sale": item.price is not None,
        **{resource.lower(): price.get(resource, ZERO) for resource in FOLLOWED},
        **{f"{resource.lower()}_flow": asset_flow(resource, item) for resource in FOLLOWED},
        "costs_more": any(resource not in FOLLOWED for resource in price),
        "months": item.months,
        "is_held": item.can_be_held,
        "room": limits.ASSETS if item.limit is None else item.limit - count_with_purchases(power, item.name),
        "is_plain": item.can_be_held and item.needs == Needs(),
    }


def _arrival(item: Item, position: int, now: int) -> dict[str, Value]:
    """The month from which its effects count, if a row buys it. If several rows do, the earliest that there can be."""
    cells: dict[str, Value] = {"repriced": NEVER, "trained": NEVER}
    if item.effects and item.price is not None:
        rows = f'[name#],INDEX([item.key:],{position}),[first#],">=0"'
        bought = f"CHOOSE(1+MIN(2,COUNTIFS({rows})),{NEVER},SUMIFS([first#],{rows}),{now})"
        cells[_change(item)] = Formula(f"{bought}+{item.months}")
    return cells


def _change(item: Item) -> str:
    return "repriced" if item.can_be_held else "trained"


def coming(power: Power, situation: Situation) -> dict[str, int]:
    """The first month in which an earlier purchase changes prices or times, and that in which one changes mages."""
    months = {"repriced": NEVER, "trained": NEVER}
    for purchase in power.purchases:
        item = situation.catalogue.get(name_key(purchase.asset.name))
        if item and item.effects:
            months[_change(item)] = min(months[_change(item)], purchase.due)
    return months


def plan_cells(power: Power, situation: Situation) -> dict[str, Value]:
    """As `coming`, with what the rows buy too."""
    return {name: Formula(f"MIN({turn},[item.{name}:])") for name, turn in coming(power, situation).items()}
