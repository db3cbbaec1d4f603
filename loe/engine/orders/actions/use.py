"""`use` releases stored castings, or lays a stored enchantment dormant."""

from collections.abc import Sequence

from msgspec.structs import replace

from loe.engine.model.holdings import Casting, Form, Mage, State, Unit
from loe.engine.orders.action import AIMING, COSTS_NOTHING, Action, VoidRule, store_again
from loe.engine.orders.actions.enchant import batch_count, place_on, price_on, warn_if_lapsing
from loe.engine.orders.context import FREE, OrderContext
from loe.engine.orders.schedule import ask_if_target_is_full, assign
from loe.engine.orders.speech import KEPT_IN, Idiom, Sense
from loe.engine.orders.stored_castings import able_to_use, in_reach, point_to_the_others, release, take
from loe.rules.amounts import ETHER, ZERO, Account
from loe.rules.enchantments import check_enchantable
from loe.rules.numbers import format_number
from loe.rules.ranks import CLASSES, check_rank


def use(context: OrderContext) -> None:
    """Release the oldest stored castings of that Name."""
    order = context.order
    oldest = next(in_reach(context, State.STORED), None)
    on_batches = oldest is not None and oldest.is_for_a_batch
    count = batch_count(context) if on_batches else context.count()
    stored = take(context, count, State.STORED, to_use=True)
    if any(casting.is_for_a_batch != on_batches for casting in stored):
        message = f"different kinds of casting are named {order.name}; use one at a time"
        context.stop("not-applicable", message, "Quantity")

    dormant = "dormant" in order.options
    castings = [_aimed(context, casting, State.DORMANT if dormant else State.ACTIVE) for casting in stored]
    context.check_room_for_castings(0 if dormant else count)
    major = any(casting.counts_as_major(context.rules) for casting in castings)
    bookings = assign(context, able_to_use(context, stored), count=count, major=major, released=not dormant)
    mages = [booking.mage for booking in bookings]
    if on_batches:
        castings = _fit(context, castings, mages)
    else:
        ask_if_target_is_full(context)
        if order.unit and stored[0].form is not Form.SPELL:
            context.warn("ignored", f"{order.name} does not go on a unit, so this was ignored", "Unit")
    if dormant:
        warn_if_lapsing(context, context.turn)
    if context.problems:
        point_to_the_others(context, stored)
    context.accept(context.ruled_price(FREE, Account.ENCHANTMENTS))

    context.took = stored
    release(context, [replace(casting, mage=mage.name) for casting, mage in zip(castings, mages, strict=True)])


def _aimed(context: OrderContext, casting: Casting, then: State) -> Casting:
    order = context.order
    if casting.form is not Form.SPELL and order.aoe:
        context.stop("not-applicable", f"only spells take an area, and {casting.name} is not one; clear the AoE", "AoE")
    if casting.form is not Form.ENCHANTMENT and then is State.DORMANT:
        context.stop("not-applicable", f"only enchantments lie dormant, and {casting.name} is not one", "Options")
    aoe = casting.aoe if order.aoe is None else order.aoe
    if aoe > casting.aoe:
        message = f"{casting.name} is charged to class {CLASSES[casting.aoe]}, not {CLASSES[aoe]}; charge it first"
        context.fault("aoe-over-charge", message, "AoE")
    target = "" if casting.form is Form.ENCHANTMENT else order.target
    return replace(casting, then=then, aoe=aoe, vessel="", target=target, place=order.place or casting.place)


def _fit(context: OrderContext, castings: Sequence[Casting], mages: Sequence[Mage]) -> list[Casting]:
    """Put stored enchantments on the unit that they were priced for. Another power's fit any that is no dearer."""
    first = castings[0]
    if not context.order.unit and not first.unit:
        context.stop("unreadable", f"{first.name} came from another power; say in Unit which unit it goes on", "Unit")
    unit = context.unit(first.unit)
    context.check(check_enchantable(unit.name, unit.design))
    for casting, mage in zip(castings, mages, strict=True):
        if not casting.unit:
            _check_no_dearer(context, casting, unit, mage)
        elif casting.unit != unit.name:
            message = f"{casting.name} was priced for {casting.unit} and fits nothing else"
            context.fault("not-applicable", message, "Unit")
    return place_on(context, [replace(casting, price=ZERO) for casting in castings], unit, mages)


def _check_no_dearer(context: OrderContext, casting: Casting, unit: Unit, mage: Mage) -> None:
    quote = price_on(context, casting, unit)
    context.check(quote.problems)
    context.check(check_rank(mage.rank, unit.design.base_cost, casting.magic_level, context.rules))
    price = quote.cost.get(ETHER, ZERO)
    if price > casting.price:
        message = (
            f"{casting.name} was paid at {format_number(casting.price)} Ether and {unit.name} needs "
            f"{format_number(price)}; choose a unit that is no dearer to enchant"
        )
        context.fault("not-applicable", message, "Unit")


USE = Action(
    name="use",
    idiom=Idiom(
        verbs=(
            "cast, utilise, utilize, employ, release, unleash, fire, fire off, trigger, discharge, expend, "
            "invoke, set off, "
            "let loose, pop"
        ),
        loose_verbs=(
            "activate, loose, launch, hurl, throw, spend, burn, break, crack, open, draw, wield, deploy, drop, empty"
        ),
        idle="stored, prepared, it",
        reads={"Name": KEPT_IN},
        wants={"Name": Sense.STORED | Sense.IN_VESSEL},
        implied=True,
    ),
    carry_out=use,
    help="Release a stored casting, at its charged class or a lower one.",
    needs=("Mage", "Name"),
    example={"Mage": "Ysolde", "Name": "Sunfall"},
    takes=("AoE", "Quantity", "Unit", *AIMING),
    options=("dormant", "detection"),
    column_help={"Target": "What it is aimed at; for an enchantment, the batches, as in #1-3."},
    void=VoidRule(restore=store_again, uses_up=True),
    estimate=COSTS_NOTHING,
)
