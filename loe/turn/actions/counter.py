"""`counter` sets a watch. What it meets is found only when every power's orders are in."""

from loe.rules.text import fold
from loe.rules.units import Kind
from loe.turn.actions.action import Action
from loe.turn.actions.stored import check_user, is_for_a_batch, take
from loe.turn.crew import qualified
from loe.turn.holdings import Form, State
from loe.turn.job import Job
from loe.turn.records import Watch


def counter(job: Job) -> None:
    order, power = job.order, job.power
    target = job.other_power() if order.target else 0
    mages, means, number = job.mages(), "", 0
    lasting = next((c for c in power.named(order.name, State.ACTIVE) if c.form is Form.ENCHANTMENT), None)
    if order.name and order.unit:
        job.stop("not-applicable", "one counter has one opposed effect; clear the Name or the Unit", "Unit")
    if order.unit:
        unit = job.unit()
        if unit.design.kind not in (Kind.TECHNOLOGICAL, Kind.TECHNOMAGICAL) or not unit.batches:
            message = (
                f"{unit.name} is not a technology that the power fields; put an enchantment's name in Name instead"
            )
            job.fault("not-applicable", message, "Unit")
        means = unit.name
    elif lasting:
        means, number = lasting.name, lasting.number
    elif order.name:
        watching = sum(fold(watch.means) == fold(order.name) for watch in power.log.watches)
        held = power.count(order.name, State.STORED)
        effect = take(job, max(1, min(watching + 1, held)), State.STORED)[-1]
        if is_for_a_batch(effect):
            message = f"{effect.name} needs a batch to lie on; use it first, and it is then a lasting opposed effect"
            job.stop("not-applicable", message, "Name")
        mages = qualified(job, lambda mage: check_user(mage, [effect]))
        means, number = effect.name, effect.number
        job.took = [effect]
    elif "trigger" in order.options:
        job.stop("not-applicable", "a trigger fires an opposed effect; give its Name, or use Repeat instead", "Options")
    job.accept()
    watch = Watch(job.id, tuple(mage.name for mage in mages), order.phase, order.place, target, means, number)
    power.log.watches.append(watch)
    if order.phase:
        power.log.fought |= dict.fromkeys(watch.mages, order.phase)
    job.outcome += "On watch; the moderator judges each casting that it meets."


COUNTER = Action(
    "counter",
    counter,
    "Watch a phase, a place or a power. A Name, or a technological Unit, makes it an opposed effect.",
    ("Mage", ("Phase", "Place", "Target")),
    ("Name", "Unit"),
    ("trigger",),
)
