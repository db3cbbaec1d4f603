"""`give` sends things to another power at the closing, or hands stored castings to one of the power's own mages."""

from msgspec.structs import replace

from loe.engine.model.castings import names, went_with_its_mage
from loe.engine.model.holdings import Casting, State
from loe.engine.orders.action import Action, Trait
from loe.engine.orders.context import OrderContext
from loe.engine.orders.estimate import COSTS_ITS_AMOUNT
from loe.engine.orders.gate import accept
from loe.engine.orders.lookups import casting_count
from loe.engine.orders.speech import FOR_MONTHS, KEPT_IN, Idiom, Sense
from loe.engine.orders.stored_castings import check_reach, take
from loe.engine.orders.transfers import set_aside
from loe.engine.orders.void_rule import Supply, VoidContext, VoidRule
from loe.rules.quote import Account
from loe.rules.text import nearest


def give(context: OrderContext) -> None:
    """Set a gift aside for the power in Target, or hand castings to the mage whom it names."""
    order = context.order
    could_be_for_a_mage = (
        order.name and not (order.amount or order.unit) and context.situation.power_id(order.target) is None
    )
    if could_be_for_a_mage and context.power.members(order.target):
        _hand_over(context)
        return
    if could_be_for_a_mage:
        _stop_if_misspelt_mage(context)
    set_aside(context, Account.GIFTS, wanted={})
    context.outcome += f"It reaches {order.target} at the month's end."


def _stop_if_misspelt_mage(context: OrderContext) -> None:
    target = context.order.target
    powers = context.situation.powers
    guess = nearest(target, [*powers, *context.power.mage_names()])
    if guess and guess not in powers:
        context.stop("unknown-mage", f"no mage or power '{target}'; did you mean {guess}?", "Target")


def _hand_over(context: OrderContext) -> None:
    order = context.order
    holder = next((mage for mage in context.power.members(order.target) if mage.status == "active"), None)
    if not holder:
        context.stop("mage-unavailable", f"{order.target} is dead or a captive; choose another mage", "Target")
    stored = take(context, casting_count(context), State.STORED)
    context.check(check_reach(context, holder, stored))
    accept(context)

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
            "dispatch, disburse, payment, tribute"
        ),
        idle="as a gift, as tribute, as aid, over, stored",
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
    void=VoidRule(restore=_hand_back, draws_on=Supply.BATCHES),
    estimate=replace(COSTS_ITS_AMOUNT, batches="-[quantity]"),
)
