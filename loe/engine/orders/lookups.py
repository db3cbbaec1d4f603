"""Finding what an order names. Each lookup stops the order, with a way out, if there is no such thing."""

from fractions import Fraction

from loe.engine.model.batches import parse_batches
from loe.engine.model.holdings import Mage, Unit
from loe.engine.model.power import Power
from loe.engine.orders.context import OrderContext
from loe.rules.catalogue import Item, find_item
from loe.rules.numbers import format_number
from loe.rules.problems import Unreadable
from loe.rules.text import name_key, unknown


def find_mages(context: OrderContext) -> list[Mage]:
    """Return the order's Mage, or the members of its circle who are in service."""
    name = context.order.mage
    members = context.power.members(name)
    if not members:
        _stop_if_proposed(context, name, code="unknown-mage", column="Mage")
        context.stop("unknown-mage", unknown("mage", name, context.power.mage_names()), "Mage")
    serving = [mage for mage in members if mage.status == "active"]
    if not serving:
        context.stop("mage-unavailable", f"{name} is {members[0].status}; choose another mage", "Mage")
    if context.power.gains:
        names = {mage.name for mage in serving}
        context.relied_on.update(gain.origin for gain in context.power.gains if gain.mage in names)
    return serving


def find_unit(context: OrderContext, name: str = "") -> Unit:
    """Return the unit of that name, or else the order's Unit."""
    name = name or context.order.unit
    units = context.power.units
    if name_key(name) not in units:
        _stop_if_proposed(context, name, code="unknown-unit", column="Unit")
        context.stop("unknown-unit", unknown("unit", name, (unit.name for unit in units.values())), "Unit")
    return units[name_key(name)]


def find_catalogue_item(context: OrderContext) -> Item:
    """Return the item that the order's Name gives."""
    try:
        return find_item(context.situation.catalogue, context.order.name)
    except Unreadable as error:
        context.stop("unknown-item", str(error), "Name")


def proposed_names(power: Power) -> set[str]:
    """Return the folded names of the mages, circles and units in edits that wait for the moderator."""
    mages = [name for change in power.proposals for mage in change.mages for name in (mage.name, mage.circle)]
    units = [unit.name for change in power.proposals for unit in change.units]
    return {name_key(name) for name in (*mages, *units)}


def _stop_if_proposed(context: OrderContext, name: str, *, code: str, column: str) -> None:
    if name_key(name) in proposed_names(context.power):
        context.stop(code, f"{name} is only proposed so far; this row runs if the moderator approves it", column)


def find_other_power(context: OrderContext) -> int:
    """Return the id of the power in the order's Target."""
    target = context.order.target
    situation = context.situation
    found = situation.power_id(target)
    if found == context.power.id:
        context.stop("not-applicable", f"{target} is your own power; name another", "Target")
    if found is not None:
        return found
    if name_key(target) in map(name_key, situation.retired):
        context.stop("unknown-power", f"{target} has left the game; name a power that is in play", "Target")
    present_names = {id: name for name, id in reversed(situation.powers.items())}
    others = sorted(name for id, name in present_names.items() if id != context.power.id)
    return context.stop("unknown-power", unknown("power", target, others), "Target")


def casting_count(context: OrderContext) -> int:
    """Return the Quantity as a whole number of castings."""
    quantity = context.order.quantity or Fraction(1)
    if quantity.denominator != 1:
        context.stop("unreadable", f"{format_number(quantity)} is not a whole number of castings; type one", "Quantity")
    return int(quantity)


def named_batches(context: OrderContext) -> list[int]:
    """Return the batch numbers in the order's Target, if it has one."""
    if not context.order.target:
        return []
    try:
        return list(parse_batches(context.order.target))
    except Unreadable as error:
        context.stop("unreadable", str(error), "Target")
