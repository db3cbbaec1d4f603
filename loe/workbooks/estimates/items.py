"""The lookup table of the catalogue's items, as one power could buy them."""

from loe.engine.model.assets import count_with_purchases
from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.rules import limits
from loe.rules.amounts import ETHER, GEODES, PP, ZERO
from loe.rules.catalogue import Item, Needs
from loe.rules.running_costs import new_asset_costs
from loe.workbooks.estimates.later_months import FOLLOWED
from loe.workbooks.estimates.notation import Table, Value


def item_table(power: Power, situation: Situation) -> Table:
    return {item.name: _item(item, power) for item in (Item(""), *situation.catalogue.values())}


def _item(item: Item, power: Power) -> dict[str, Value]:
    """`room` is how many more its Limit allows. A plain item asks nothing that the form cannot check."""
    price = item.price or {}
    return {
        "is_for_sale": item.price is not None,
        **{resource.lower(): price.get(resource, ZERO) for resource in (ETHER, GEODES, PP)},
        "months": item.months,
        "is_held": item.can_be_held,
        "room": limits.ASSETS if item.limit is None else item.limit - count_with_purchases(power, item.name),
        "changes_prices": bool(item.effects) and not item.months,
        "has_upkeep": any(new_asset_costs(resource, item) for resource in FOLLOWED),
        "is_plain": item.can_be_held and item.needs == Needs(),
    }
