"""`counter` sets a watch. What it meets is found only when every power's orders are in."""

from loe.engine.model.holdings import Casting, Form, State
from loe.engine.model.power import Power
from loe.engine.model.records import Result, Status, Watch
from loe.engine.orders.action import COSTS_NOTHING, Action, Trait, VoidContext, VoidRule, store_again
from loe.engine.orders.context import OrderContext
from loe.engine.orders.speech import FOR_MONTHS, Idiom, Sense
from loe.engine.orders.stored_castings import able_to_use, take
from loe.rules.text import name_key
from loe.rules.units import Kind


def counter(context: OrderContext) -> None:
    """Put the mages on watch, with standard countermagic or an opposed effect."""
    order = context.order
    target = context.other_power() if order.target else 0
    mages = context.mages()
    effect = None
    technology = ""
    if order.name and order.unit:
        context.stop("not-applicable", "one counter has one opposed effect; clear the Name or the Unit", "Unit")
    if order.unit:
        unit = context.unit()
        technology = unit.name
        if unit.design.kind not in (Kind.TECHNOLOGICAL, Kind.TECHNOMAGICAL) or not unit.batches:
            way_out = "put an enchantment's name in Name instead"
            context.fault("not-applicable", f"{unit.name} is not a technology that the power fields; {way_out}", "Unit")
    elif order.name:
        active = context.power.named(order.name, State.ACTIVE)
        effect = next((casting for casting in active if casting.form is Form.ENCHANTMENT), None)
        if not effect:
            effect = _stored_effect(context)
            mages = able_to_use(context, [effect])
            context.took = [effect]
    elif "trigger" in order.options:
        message = "a trigger fires an opposed effect; give its Name, or use Repeat instead"
        context.stop("not-applicable", message, "Options")
    context.accept()

    watch = Watch(
        order=context.id,
        mages=tuple(mage.name for mage in mages),
        phase=order.phase,
        place=order.place,
        target=target,
        means=effect.name if effect else technology,
        casting=effect.number if effect else 0,
    )
    context.power.log.watches.append(watch)
    if order.phase:
        context.power.log.fought |= dict.fromkeys(watch.mages, order.phase)
    context.stands = "trigger" in order.options
    context.outcome += "On watch; the moderator judges each casting that it meets."


def _stored_effect(context: OrderContext) -> Casting:
    """Return a stored casting of the order's Name. Each watch takes its own, for as long as there are copies."""
    name = context.order.name
    watching = sum(name_key(watch.means) == name_key(name) for watch in context.power.log.watches)
    held = context.power.count(name, State.STORED)
    effect = take(context, max(1, min(watching + 1, held)), State.STORED, to_use=True)[-1]
    if effect.is_for_a_batch:
        message = f"{effect.name} needs a batch to lie on; use it first, and it is then a lasting opposed effect"
        context.stop("not-applicable", message, "Name")
    return effect


def _return_if_fired(void: VoidContext, before: Casting, now: Casting | None) -> Casting | None:
    return store_again(void, before, now) if before.number in void.sequel.released else now


def _has_fired(power: Power, result: Result) -> bool:
    """Return whether a trigger's effect is used up, so that the order leaves the order form."""
    name = result.again.get("Name")
    if not name or "trigger" not in result.again.get("Options", "") or result.status is not Status.DONE:
        return False
    return not power.count(name, State.STORED, State.ACTIVE)


COUNTER = Action(
    name="counter",
    aliases=("countermagic", "counterspell"),
    idiom=Idiom(
        verbs="counter magic, counter-spell, counter-magic, countercast",
        loose_verbs=(
            "watch, guard, block, oppose, ward, defend, stand ready, stand guard, intercept, negate, disrupt, make"
        ),
        idle="magic, magics, sorcery, sorceries, any, anything, castings, casting, on watch",
        reads={"Repeat": FOR_MONTHS, "Target": "{} magic, {} spells, {} castings, from, of"},
        wants={"Target": Sense.POWER},
    ),
    carry_out=counter,
    help="Watch a phase, a place or a power. A Name, or a technological Unit, makes it an opposed effect.",
    needs=("Mage", ("Phase", "Place", "Target")),
    example={"Mage": "Ysolde", "Place": "Ford"},
    takes=("Name", "Unit"),
    options=("trigger",),
    column_help={"Target": "The power whose castings to watch for."},
    traits=frozenset({Trait.TARGETS_A_POWER, Trait.WATCHES}),
    void=VoidRule(restore=_return_if_fired),
    is_spent=_has_fired,
    estimate=COSTS_NOTHING,
)
