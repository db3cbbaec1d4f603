"""`build` buys ordinary units."""

from msgspec.structs import replace

from loe.engine.model.batches import with_batches
from loe.engine.model.holdings import ONE, Build
from loe.engine.model.places import at_place
from loe.engine.model.records import Status
from loe.engine.orders.action import Action, Trait
from loe.engine.orders.building import quote_draft
from loe.engine.orders.capacity import check_room_for_batches
from loe.engine.orders.context import OrderContext
from loe.engine.orders.estimate import COSTS_ITS_AMOUNT, Sign
from loe.engine.orders.gate import accept
from loe.engine.orders.lookups import find_unit
from loe.engine.orders.payment import stated_amount, stated_price
from loe.engine.orders.voiding import Supply, VoidRule
from loe.rules.amounts import show_amounts
from loe.rules.calendar import show_turn
from loe.rules.numbers import show
from loe.rules.quote import Account, Quote
from loe.rules.text import plural
from loe.rules.units import Kind


def build(context: OrderContext) -> None:
    power = context.power
    unit = find_unit(context)
    batches = context.order.quantity or ONE
    place = context.order.place
    due = context.order.delivery or context.turn
    if unit.design.kind in (Kind.ARTIFICED, Kind.SUMMONED):
        instead = "artifice" if unit.design.kind is Kind.ARTIFICED else "summon"
        context.fault("not-applicable", f"{unit.name} is {unit.design.kind}; use the {instead} order", "Unit")
    check_room_for_batches(context, unit, batches)
    amount = stated_amount(context)
    price = stated_price(context, Account.UNITS, amount, working="the player's own price, for the whole row")
    draft = quote_draft(power, unit, batches, Account.UNITS)
    accept(context, Quote(price.charges + draft.charges, price.working + draft.working))

    what = f"{plural(show(batches), 'batch')} of {unit.name}"
    context.warn("stated-price", f"{what} for {show_amounts(amount)} is the player's price, not the rules'", "Amount")
    if due > context.turn:
        power.builds.append(Build(unit.name, batches, due, origin=context.id, cause=context.cause, place=place))
        context.status = Status.STARTED
    else:
        power.put(with_batches(unit, batches, context.id, place))
    context.outcome += f"{what} due{at_place(place)} in {show_turn(due)}."


_ESTIMATE = replace(
    COSTS_ITS_AMOUNT,
    ready="MAX(0,[delivery]-[month])",
    faults=(Sign(f'OR([unit.kind]="{Kind.ARTIFICED}",[unit.kind]="{Kind.SUMMONED}")', "not an ordinary unit"),),
)

BUILD = Action(
    name="build",
    aliases=("building",),
    carry_out=build,
    help="Buy ordinary units at the total price that you state.",
    needs=("Unit", "Amount", "Delivery"),
    takes=("Quantity", "Place"),
    column_help={"Place": "Where the batches arrive."},
    traits=frozenset({Trait.OWN_PRICE}),
    void=VoidRule(supplies=Supply.BATCHES),
    estimate=_ESTIMATE,
)
