"""`give` and `trade` set things aside; they reach the other power at the closing."""

from msgspec.structs import replace

from loe.engine.model.batches import shrink
from loe.engine.model.castings import names
from loe.engine.model.holdings import State
from loe.engine.model.records import Parcel
from loe.engine.orders.actions.action import Action
from loe.engine.orders.actions.ordinary import batches_to_part_with
from loe.engine.orders.actions.stored import take
from loe.engine.orders.context import OrderContext
from loe.rules.quote import Account
from loe.rules.text import fold, nearest


def give(context: OrderContext) -> None:
    order, powers = context.order, context.situation.powers
    if order.name and not order.amount and context.situation.power_id(order.target) is None:
        if context.power.members(order.target):
            return _hand_over(context)
        if (guess := nearest(order.target, [*powers, *context.power.mage_names()])) and guess not in powers:
            context.stop("unknown-mage", f"no mage or power '{order.target}'; did you mean {guess}?", "Target")
    _set_aside(context, Account.GIFTS)
    context.outcome += f"It reaches {order.target} at the month's end."
    return None


def _hand_over(context: OrderContext) -> None:
    holders = [mage for mage in context.power.members(context.order.target) if mage.status == "active"]
    if not holders:
        context.stop("mage-unavailable", f"{context.order.target} is dead or a captive; choose another mage", "Target")
    stored = take(context, context.count(), State.STORED)
    context.accept()
    context.took = stored
    for casting in stored:
        context.power.put(replace(casting, mage=holders[0].name, vessel=context.order.vessel or casting.vessel))
    context.outcome += f"{names(stored)}: now held by {holders[0].name}."


def trade(context: OrderContext) -> None:
    if context.order.name and context.order.unit:
        context.stop("not-applicable", "one row offers castings or batches, not both; use two rows", "Unit")
    _set_aside(context, Account.TRADES)
    context.outcome += (
        f"Set aside: exchanged at the month's end if {context.order.target} orders the same trade, else returned."
    )


def _set_aside(context: OrderContext, account: Account) -> None:
    order, power, to = context.order, context.power, context.other_power()
    unit = context.unit() if order.unit and account is Account.TRADES else None
    if not order.name and not unit and order.quantity not in (None, 1):
        context.stop("not-applicable", "Quantity counts castings or batches; put the whole sum in Amount", "Quantity")
    castings = take(context, context.count(), State.STORED) if order.name else []
    shares = batches_to_part_with(context, unit) if unit else {}
    amounts = context.amount()
    context.accept(context.stated(account, amounts))

    context.took = castings
    wanted = {fold(name): count for name, count in order.wanted.items()} if account is Account.TRADES else {}
    parcel = Parcel(context.id, to, amounts, tuple(castings), wanted=wanted)
    if unit:
        offered = replace(unit, batches={n: replace(unit.batches[n], share=share) for n, share in shares.items()})
        parcel = replace(parcel, unit=offered, enchantments=tuple(shrink(power, unit, shares)))
    for casting in (*parcel.castings, *parcel.enchantments):
        power.drop(casting.number)
    power.log.parcels.append(parcel)


GIVE = Action(
    "give",
    give,
    "Send resources or stored castings to another power, or hand castings to one of your mages.",
    ("Target", ("Amount", "Name")),
    ("Quantity", "Vessel"),
)
TRADE = Action(
    "trade",
    trade,
    "Offer resources, castings or batches for what you list in For. The other power must order the mirror of it.",
    ("Target", ("Amount", "Name", "Unit"), "For"),
    ("Quantity",),
)
