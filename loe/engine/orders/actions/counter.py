"""`counter` sets a watch. What it meets is found only when every power's orders are in."""

from loe.engine.model.holdings import Form, State
from loe.engine.model.records import Watch
from loe.engine.orders.actions.action import Action
from loe.engine.orders.actions.stored import check_user, is_for_a_batch, take
from loe.engine.orders.context import OrderContext
from loe.engine.orders.scheduling import qualified
from loe.rules.text import fold
from loe.rules.units import Kind


def counter(context: OrderContext) -> None:
    order, power = context.order, context.power
    target = context.other_power() if order.target else 0
    mages, means, number = context.mages(), "", 0
    lasting = next((c for c in power.named(order.name, State.ACTIVE) if c.form is Form.ENCHANTMENT), None)
    if order.name and order.unit:
        context.stop("not-applicable", "one counter has one opposed effect; clear the Name or the Unit", "Unit")
    if order.unit:
        unit = context.unit()
        if unit.design.kind not in (Kind.TECHNOLOGICAL, Kind.TECHNOMAGICAL) or not unit.batches:
            message = (
                f"{unit.name} is not a technology that the power fields; put an enchantment's name in Name instead"
            )
            context.fault("not-applicable", message, "Unit")
        means = unit.name
    elif lasting:
        means, number = lasting.name, lasting.number
    elif order.name:
        watching = sum(fold(watch.means) == fold(order.name) for watch in power.log.watches)
        held = power.count(order.name, State.STORED)
        effect = take(context, max(1, min(watching + 1, held)), State.STORED)[-1]
        if is_for_a_batch(effect):
            message = f"{effect.name} needs a batch to lie on; use it first, and it is then a lasting opposed effect"
            context.stop("not-applicable", message, "Name")
        mages = qualified(context, lambda mage: check_user(mage, [effect]))
        means, number = effect.name, effect.number
        context.took = [effect]
    elif "trigger" in order.options:
        context.stop(
            "not-applicable", "a trigger fires an opposed effect; give its Name, or use Repeat instead", "Options"
        )
    context.accept()
    watch = Watch(context.id, tuple(mage.name for mage in mages), order.phase, order.place, target, means, number)
    power.log.watches.append(watch)
    if order.phase:
        power.log.fought |= dict.fromkeys(watch.mages, order.phase)
    context.outcome += "On watch; the moderator judges each casting that it meets."


COUNTER = Action(
    "counter",
    counter,
    "Watch a phase, a place or a power. A Name, or a technological Unit, makes it an opposed effect.",
    ("Mage", ("Phase", "Place", "Target")),
    ("Name", "Unit"),
    ("trigger",),
)
