"""`give` sends things to another power at the closing, or hands stored castings to one of the power's own mages."""

from fractions import Fraction

from msgspec.structs import replace

from loe.engine.model.batches import shrink
from loe.engine.model.castings import names, went_with_its_mage
from loe.engine.model.holdings import Casting, State
from loe.engine.model.records import Parcel
from loe.engine.orders.action import COSTS_ITS_AMOUNT, Action, Trait, VoidContext, VoidRule
from loe.engine.orders.actions.disband import batches_to_part_with, parts_of
from loe.engine.orders.context import OrderContext
from loe.engine.orders.speech import FOR_MONTHS, KEPT_IN, Idiom, Sense
from loe.engine.orders.stored_castings import check_reach, take
from loe.rules.amounts import Account
from loe.rules.text import join_with_and, nearest


def give(context: OrderContext) -> None:
    """Set a gift aside for the power in Target, or hand castings to the mage whom it names."""
    order = context.order
    if order.name and not (order.amount or order.unit) and context.situation.power_id(order.target) is None:
        if context.power.members(order.target):
            _hand_over(context)
            return
        powers = context.situation.powers
        if (guess := nearest(order.target, [*powers, *context.power.mage_names()])) and guess not in powers:
            context.stop("unknown-mage", f"no mage or power '{order.target}'; did you mean {guess}?", "Target")
    set_aside(context, Account.GIFTS, wanted={})
    context.outcome += f"It reaches {order.target} at the month's end."


def set_aside(context: OrderContext, account: Account, *, wanted: dict[str, Fraction]) -> None:
    """Accept a gift or a trade, and move its amounts, castings and batches into a parcel."""
    order = context.order
    power = context.power
    if order.name and order.unit:
        context.stop("not-applicable", "one row offers castings or batches, not both; use two rows", "Unit")
    receiver = context.other_power()
    unit = context.unit() if order.unit else None
    if not order.name and not unit and order.quantity not in (None, 1):
        context.stop("not-applicable", "Quantity counts castings or batches; put the whole sum in Amount", "Quantity")
    castings = take(context, context.count(), State.STORED) if order.name else []
    shares = batches_to_part_with(context, unit) if unit else {}
    price = context.stated_price(account, order.amount)
    if expiring := [name for name in price.cost if name in power.expiring(context.turn)]:
        context.ask("transfer", f"unspent {join_with_and(expiring)} would expire this month, and this gets round that")
    context.accept(price)

    context.took = castings
    parcel = Parcel(order=context.id, to=receiver, amounts=price.cost, castings=tuple(castings), wanted=wanted)
    if unit:
        context.took_batches = parts_of(unit, shares)
        enchantments = tuple(shrink(power, unit, shares))
        context.took = list(enchantments)
        offered = replace(unit, batches=context.took_batches)
        parcel = replace(parcel, unit=offered, enchantments=enchantments, place=order.place)
    for casting in (*parcel.castings, *parcel.enchantments):
        power.drop(casting.number)
    power.log.parcels.append(parcel)


def _hand_over(context: OrderContext) -> None:
    order = context.order
    holder = next((mage for mage in context.power.members(order.target) if mage.status == "active"), None)
    if not holder:
        context.stop("mage-unavailable", f"{order.target} is dead or a captive; choose another mage", "Target")
    stored = take(context, context.count(), State.STORED)
    context.check(check_reach(context, holder, stored))
    context.accept()

    context.took = stored
    for casting in stored:
        context.power.put(replace(casting, mage=holder.name, vessel=order.vessel or casting.vessel))
    context.outcome += f"{names(stored)}: now held by {holder.name}."


def _hand_back(void: VoidContext, before: Casting, now: Casting | None) -> Casting | None:
    if not now or now.state is not State.STORED or now.mage == before.mage or went_with_its_mage(void.owner, before):
        return now
    return replace(now, mage=before.mage, vessel=before.vessel)


GIVE = Action(
    name="give",
    aliases=("gift",),
    idiom=Idiom(
        verbs="send, pay, transfer, hand, hand over, donate, grant, pass, ship, deliver, present, cede, wire, remit",
        loose_verbs=(
            "lend, loan, offer, get, receive, take, go, return, repay, entrust, bestow, forward, move, provide, "
            "bear, carry, dispatch, disburse, payment, tribute"
        ),
        idle="as gift, as present, as a present, as a gift, as tribute, as aid, over, stored",
        reads={"Repeat": FOR_MONTHS, "Name": KEPT_IN, "Target": "->"},
        wants={"Name": Sense.STORED | Sense.IN_VESSEL, "Target": Sense.POWER | Sense.MAGE},
        sure_with=("Amount", "Name"),
        implied=True,
        directed=True,
    ),
    carry_out=give,
    help="Send resources, stored castings or batches to another power, or hand castings to one of your mages.",
    needs=("Target", ("Amount", "Name", "Unit")),
    example={"Amount": "4 Ether", "Target": "Oshkai"},
    takes=("Quantity", "Vessel", "Place"),
    column_help={
        "Target": "The power to send it to, or your own mage who takes the castings.",
        "Place": "Where the batches are handed over.",
    },
    traits=frozenset({Trait.TARGETS_A_POWER}),
    void=VoidRule(restore=_hand_back),
    estimate=replace(COSTS_ITS_AMOUNT, batches="-[quantity]"),
)
