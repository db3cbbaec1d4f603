"""The orders for castings that a power has already: `use`, `charge`, `activate` and `dispel`."""

from collections.abc import Sequence

from msgspec.structs import replace

from loe.engine.model.castings import counts_as_major, names, remove
from loe.engine.model.holdings import Casting, Form, Mage, State, Unit
from loe.engine.orders.action import AIMING, Action, VoidContext, VoidRule, bring_back, store_again
from loe.engine.orders.actions.enchant import batch_count, place_on, price_on, warn_if_lapsing
from loe.engine.orders.context import OrderContext
from loe.engine.orders.estimate import CLASS_TOO_HIGH, COSTS_NOTHING, MAGE_IS_GONE, PART_CASTING, Estimate, FormCheck
from loe.engine.orders.gate import FREE, accept, ask, check_room_for_castings, own_price, ruled_price
from loe.engine.orders.schedule import ask_if_target_is_full, assign, qualified
from loe.engine.orders.speech import KEPT_IN, Idiom, Sense
from loe.engine.orders.stored_castings import (
    able_to_use,
    check_reach,
    check_user,
    in_reach,
    point_to_the_others,
    release,
    take,
)
from loe.rules.amounts import ETHER, ZERO
from loe.rules.area import CLASSES, check_area
from loe.rules.catalogue import Priced
from loe.rules.enchantments import check_enchantable
from loe.rules.numbers import format_number
from loe.rules.quote import Account, Quote
from loe.rules.ranks import check_rank
from loe.rules.spells import quote_charge
from loe.rules.text import join_with_and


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
    check_room_for_castings(context, 0 if dormant else count)
    major = any(counts_as_major(casting, context.rules) for casting in castings)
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
    accept(context, ruled_price(context, FREE, Account.ENCHANTMENTS))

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
            "cast, utilise, utilize, employ, release, unleash, fire, fire off, trigger, discharge, expend, invoke, "
            "set off, let loose, pop"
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


def charge(context: OrderContext) -> None:
    """Pay for the classes between each spell's present area and the order's."""
    order = context.order
    aoe = order.aoe or 0
    if order.phase:
        context.fault("not-applicable", "charging comes before the battle; clear the Phase and put it above", "Phase")
    stored = take(context, context.count(), State.STORED, to_use=True)
    for casting in stored:
        if casting.form is not Form.SPELL:
            context.stop("not-applicable", f"only spells take an area, and {casting.name} is not one", "Name")
        if casting.aoe >= aoe:
            point_to_the_others(context, stored)
            message = f"{casting.name} is already at class {CLASSES[casting.aoe]}; charge it to a higher class"
            context.stop("not-applicable", message, "AoE")

    uncharged = [replace(casting, aoe=0) for casting in stored]
    mages = qualified(
        context,
        lambda mage: check_user(mage, uncharged) + check_area(aoe, mage.rank) + check_reach(context, mage, stored),
    )
    if all(mage.name in context.power.log.fought for mage in mages):
        ask(context, "late charge", f"{order.mage} has a battle order above it, and charging must come first")
    accept(context, own_price(context, _charge_price(stored, aoe), Priced.SPELLS))

    context.took = stored
    for casting in stored:
        context.power.put(replace(casting, aoe=aoe))
    context.outcome += f"{names(stored)}: now class {CLASSES[aoe]}."


def _charge_price(spells: Sequence[Casting], aoe: int) -> Quote:
    quotes = [quote_charge(spell.level, spell.aoe, aoe, spell.free, doomsday=spell.doomsday) for spell in spells]
    working = list(dict.fromkeys(line for quote in quotes for line in quote.working))
    if len(spells) > 1:
        working.append(f"for each of {len(spells)}")
    charges = tuple(charge for quote in quotes for charge in quote.charges)
    return Quote(charges, tuple(working), inputs=quotes[0].inputs)


def _lower_again(void: VoidContext, before: Casting, now: Casting | None) -> Casting | None:
    if now and now.state is State.STORED:
        return replace(now, aoe=min(now.aoe, before.aoe))
    return now


_IS_ONE_KIND = "AND([named.sources]=1,OR([named.copies]=1,[named.charges]=0))"
"""Otherwise only the engine can tell which spells are charged."""
_CLASSES = "MAX(0,[aoe]-[named.covered])"
_CHARGE_ESTIMATE = Estimate(
    ether=f"IF({_IS_ONE_KIND},[count]*[named.rate]*{_CLASSES},NA())",
    factor=Priced.SPELLS,
    covers=_CLASSES,
    faults=(MAGE_IS_GONE, CLASS_TOO_HIGH, PART_CASTING, FormCheck("[count]>[named.copies]", "too few are stored")),
)

CHARGE = Action(
    name="charge",
    aliases=("charging",),
    idiom=Idiom(
        verbs="charge up, recharge, overcharge, boost, power up, top up, pump up, widen, enlarge",
        loose_verbs="raise, increase, upgrade, bump, pump, expand, pour, feed, add, bring, take, put, empower, swell",
        idle="stored, prepared, up, it",
        reads={"Name": KEPT_IN},
        wants={"AoE": Sense.AREA | Sense.SIZE | Sense.NUMBER, "Name": Sense.STORED | Sense.IN_VESSEL},
    ),
    carry_out=charge,
    help="Raise a stored spell's class of area.",
    needs=("Mage", "Name", "AoE"),
    example={"Mage": "Ysolde", "Name": "Sunfall", "AoE": "IV"},
    takes=("Quantity",),
    void=VoidRule(restore=_lower_again),
    estimate=_CHARGE_ESTIMATE,
)


def activate(context: OrderContext) -> None:
    """Start the time of the oldest dormant enchantments of that Name."""
    dormant = take(context, context.count(), State.DORMANT)
    castings = [replace(casting, then=State.ACTIVE) for casting in dormant]
    check_room_for_castings(context, 0)
    if context.order.mage:
        bookings = assign(context, context.mages(), count=len(castings), major=True, released=True)
        castings = [
            replace(casting, mage=booking.mage.name) for casting, booking in zip(castings, bookings, strict=True)
        ]
    accept(context)

    context.took = dormant
    release(context, castings)


def _lay_dormant_again(void: VoidContext, before: Casting, now: Casting | None) -> Casting | None:
    """Undo an activation. After the year's end the enchantment goes, as a dormant one would have lapsed."""
    if not now or now.state is not State.ACTIVE:
        return now
    return replace(before, batch=now.batch) if void.same_year else None


ACTIVATE = Action(
    name="activate",
    aliases=("activation",),
    idiom=Idiom(
        verbs="wake, wake up, awaken, trigger, turn on, switch on, enable, use, set off, make active",
        loose_verbs="start, fire, ignite, light, release, unleash, rouse, cast, turn, switch, pop, invoke",
        idle="dormant, enchantment",
        reads={"Name": "on"},
        wants={"Name": Sense.DORMANT},
    ),
    carry_out=activate,
    help="Start a dormant enchantment's time.",
    needs=("Name",),
    example={"Name": "Mirror Mail"},
    takes=("Mage", "Quantity"),
    void=VoidRule(restore=_lay_dormant_again),
    estimate=COSTS_NOTHING,
)


def dispel(context: OrderContext) -> None:
    """End the oldest castings of that Name."""
    if context.order.mage:
        context.mages()
    ended = take(context, context.count(), State.STORED, State.PREPARING, State.DORMANT, State.ACTIVE)
    accept(context)

    context.took = ended
    for casting in reversed(ended):
        remove(context.power, context.turn, casting)
    states = join_with_and(dict.fromkeys(casting.state for casting in ended))
    context.outcome += f"{names(ended)} ({states}): dispelled."


DISPEL = Action(
    name="dispel",
    idiom=Idiom(
        verbs="dismiss, unmake, banish, unsummon, discard, dissolve, unravel, disenchant, get rid of",
        loose_verbs=(
            "end, stop, cancel, drop, remove, destroy, scrap, dump, abandon, lift, undo, erase, clear, empty, delete, "
            "let go, disband, fade, lapse, expire, dissipate, terminate"
        ),
        idle="stored, prepared, dormant, active, enchantment, casting, summoning",
        reads={"Name": f"{KEPT_IN}, on"},
        wants={"Name": Sense.CASTING | Sense.IN_VESSEL},
    ),
    carry_out=dispel,
    help="End a casting or abandon its preparation.",
    needs=("Name",),
    example={"Name": "Sunfall"},
    takes=("Mage", "Quantity"),
    void=VoidRule(restore=bring_back, uses_up=True),
    estimate=COSTS_NOTHING,
)
