"""`buy` orders an item of the moderator's catalogue."""

from collections.abc import Iterator
from fractions import Fraction

from msgspec.structs import replace

from loe.engine.model.assets import complete, take_assets, take_purchases
from loe.engine.model.purchases import Purchase
from loe.engine.model.records import Status
from loe.engine.model.training import release_trainee, take_back_gains
from loe.engine.orders import buying
from loe.engine.orders.action import Action
from loe.engine.orders.context import OrderContext
from loe.engine.orders.estimate import PART_CASTING, Estimate, Sign
from loe.engine.orders.gate import accept
from loe.engine.orders.lookups import find_catalogue_item
from loe.engine.orders.voiding import VoidContext, VoidRule
from loe.rules.amounts import show_amounts
from loe.rules.assets import Asset, show_assets
from loe.rules.calendar import first_week, show_turn
from loe.rules.catalogue import Item
from loe.rules.effects.new_mage import NewMage
from loe.rules.numbers import show
from loe.rules.quote import Account, Posting, Quote
from loe.rules.text import fold, listing, plural


def buy(context: OrderContext) -> None:
    power = context.power
    item = find_catalogue_item(context)
    count = _count(context)
    if item.price is None:
        context.fault("not-applicable", f"{item.name} has no price, as only the moderator grants it; ask her", "Name")
    buying.check_limit(context, item, count)
    buying.check_needed_items(context, item)
    purchases = _purchases(context, item, count)
    accept(context, _price(context, item, count))

    if not item.months:
        context.outcome += " ".join([complete(power, purchase) for purchase in purchases])
        return
    power.purchases += purchases
    for purchase in purchases:
        if purchase.trainee:
            mage = power.mages[fold(purchase.trainee)]
            power.put(replace(mage, busy_until=max(mage.busy_until, first_week(purchase.due))))
    context.status = Status.STARTED
    context.outcome += f"{listing(purchases)}: due in {show_turn(context.turn + item.months)}."


def _count(context: OrderContext) -> int:
    quantity = context.order.quantity or Fraction(1)
    if quantity.denominator != 1:
        context.stop("unreadable", f"{show(quantity)} is not a whole number of items; type one", "Quantity")
    return int(quantity)


def _purchases(context: OrderContext, item: Item, count: int) -> list[Purchase]:
    order = context.order
    purchase = Purchase(Asset(item.name, count, order.place, origin=context.id), due=context.turn + item.months)
    if item.can_be_held:
        _ignore(context, item, "Mage", "Magic")
        buying.check_needs_of_power(context, item)
        return [purchase]

    purchase = replace(purchase, effects=item.effects)
    if recruits := sum(isinstance(effect, NewMage) for effect in item.effects):
        buying.check_needs_of_power(context, item)
        circle = buying.choose_circle(context, item, recruits * count)
        return [replace(purchase, mage=circle, magic={name: Fraction(level) for name, level in order.magic.items()})]

    _ignore(context, item, "Magic", "Place")
    one = Asset(item.name, origin=context.id)
    return [replace(purchase, asset=one, mage=mage.name) for mage in buying.choose_trainees(context, item, count)]


def _ignore(context: OrderContext, item: Item, *columns: str) -> None:
    for column in columns:
        if context.order.value(column):
            context.warn("ignored", f"{item.name} does not use {column}, so it was ignored", column)


def _price(context: OrderContext, item: Item, count: int) -> Quote:
    rows = context.power.resources
    each = {rows[fold(name)].name if fold(name) in rows else name: n for name, n in (item.price or {}).items()}
    price = Quote(tuple(Posting(Account.ASSETS, name, amount * count) for name, amount in each.items()))
    times = f", × {count} = {show_amounts(price.cost)}" if count > 1 else ""
    working = [f"the catalogue's price: {show_amounts(each)}{times}"]
    if item.months:
        working.append(f"the catalogue's time: {plural(item.months, 'month')}")
    return replace(price, working=tuple(working))


def take_back(void: VoidContext) -> Iterator[str]:
    """From whoever has it now."""
    order = void.result.id
    for power in void.world.powers.values():
        cancelled = take_purchases(power, lambda purchase: purchase.asset.origin == order)
        for purchase in cancelled:
            release_trainee(power, purchase)
        removed = take_assets(power, lambda asset: asset.origin == order)
        if power is void.owner:
            yield from (f"{purchase} cancelled" for purchase in cancelled)
            yield from (f"{asset} removed" for asset in removed)
        elif gone := [*removed, *(purchase.asset for purchase in cancelled)]:
            power.tell(f"An order of {void.owner.name} was voided, which takes back {show_assets(gone)}.")
    yield from take_back_gains(void.owner, void.world.turn, order)


_ESTIMATE = Estimate(
    ether="[count]*[item.ether]",
    geodes="[count]*[item.geodes]",
    pp="[count]*[item.pp]",
    ready="[item.months]",
    assets="[count]",
    faults=(
        Sign("[item.is_for_sale]=0", "only the moderator grants it"),
        PART_CASTING,
        Sign("AND([count]>[item.room],[item.is_held]=1)", "at its limit"),
    ),
    doubts=(
        Sign("[item.is_plain]=0", "? Its needs are not checked"),
        Sign("[item.costs_more]=1", "? Not all its price is checked"),
    ),
)

BUY = Action(
    name="buy",
    aliases=("purchase", "buying"),
    shared_verbs={"recruit": "Name"},
    carry_out=buy,
    help="Buy an item of the moderator's catalogue: a building, a trait, training or a new mage.",
    needs=("Name",),
    takes=("Quantity", "Place", "Mage", "Magic"),
    column_help={
        "Name": "The item, as the catalogue calls it.",
        "Mage": "Whom it trains, or the circle that a new mage joins.",
        "Magic": "A new mage's levels.",
        "Place": "Where it stands.",
    },
    phrases={"Mage": ("for {}",)},
    void=VoidRule(undo=take_back),
    estimate=_ESTIMATE,
)
