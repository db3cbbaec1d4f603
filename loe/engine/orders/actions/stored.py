"""Orders on castings that already exist: `use`, `charge`, `activate` and `dispel`."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from operator import attrgetter
from typing import NoReturn

from msgspec.structs import replace

from loe.engine.model.castings import counts_as_major, finish, is_within, names, remove, whereabouts
from loe.engine.model.holdings import Casting, Form, Mage, State
from loe.engine.orders.actions.action import AIMING, Action
from loe.engine.orders.actions.enchant import batch_count, place_on, price_on, ruled_price, warn_if_lapsing
from loe.engine.orders.actions.spells import warn_if_target_is_full
from loe.engine.orders.context import OrderContext
from loe.engine.orders.scheduling import assign, qualified
from loe.rules.amounts import ETHER, ZERO
from loe.rules.area import CLASSES, check_area
from loe.rules.calendar import show_turn, turn_of
from loe.rules.enchantments import check_enchantable
from loe.rules.magic import check_skill
from loe.rules.numbers import show
from loe.rules.problems import Problem
from loe.rules.quote import Quote
from loe.rules.ranks import Rank
from loe.rules.requirements import check_rank
from loe.rules.spells import quote_charge
from loe.rules.text import listing, unknown


def take(context: OrderContext, count: int, *states: State) -> list[Casting]:
    """That many castings of the order's Name, oldest first. Those within a captive are out of reach."""
    power, name = context.power, context.order.name
    if len(taken := list(islice(_in_reach(context, *states), count))) == count:
        return taken
    found = power.count(name, *states)
    coming = list(power.named(name, State.PREPARING)) if State.PREPARING not in states else []
    if found >= count:
        captive = next(casting.mage for casting in power.named(name, *states) if is_within(power, casting, "captive"))
        context.stop("not-ready", f"{name} is stored within {captive}, a captive; wait until she is freed", "Name")
    if found + len(coming) >= count:
        _stop_for_preparation(context, coming, count - found, states)
    wanted = listing(states, "or")
    if found:
        context.stop(
            "unknown-casting", f"only {found} of {name} can be had, not {count}; lower the Quantity", "Quantity"
        )
    if other := next(power.named(name, *State), None):
        context.stop("unknown-casting", f"{name} is {other.state}, and this order needs one that is {wanted}", "Name")
    known = (casting.name for casting in power.castings.values() if casting.state in states)
    what = f"{wanted} casting" if len(states) == 1 else "casting"
    return context.stop("unknown-casting", unknown(what, name, known), "Name")


def _stop_for_preparation(
    context: OrderContext, coming: Sequence[Casting], short: int, states: Sequence[State]
) -> NoReturn:
    awaited = sorted([casting for casting in coming if casting.then in states], key=attrgetter("ready"))
    if len(awaited) < short:
        then = next(casting.then for casting in coming if casting.then not in states)
        fate, option = "released" if then is State.ACTIVE else then, "store" if State.STORED in states else "dormant"
        advice = f"and will be {fate} when it is ready; order one with the option {option}"
        context.stop("not-ready", f"{context.order.name} is still being prepared, {advice}", "Name")
    if context.order.action in ("use", "charge", "counter"):
        qualified(context, lambda mage: check_user(mage, awaited[:short]))
    ready = show_turn(turn_of(awaited[short - 1].ready))
    context.stop("not-ready", f"{context.order.name} is still being prepared; order this in {ready} or later", "Name")


def _in_reach(context: OrderContext, *states: State) -> Iterator[Casting]:
    return (c for c in context.power.named(context.order.name, *states) if not is_within(context.power, c, "captive"))


def is_for_a_batch(casting: Casting) -> bool:
    return casting.form is Form.ENCHANTMENT and not casting.place


def check_user(mage: Mage, castings: Sequence[Casting]) -> list[Problem]:
    """She must hold its magic, its rank, and the class that it is charged with even when using less."""
    problems = []
    for casting in castings:
        problems += check_skill(mage.name, mage.magic, casting.magic, "Mage")
        if check_area(casting.aoe, mage.rank):
            message = (
                f"{casting.name} is charged to class {CLASSES[casting.aoe]}, which needs the rank of "
                f"{Rank(casting.aoe)} even to use less; use a mage of higher rank"
            )
            problems.append(Problem("aoe-over-rank", message, "Mage"))
        if mage.rank < casting.rank:
            message = f"{casting.name} needs the rank of {casting.rank}, not {mage.rank}; use a mage of higher rank"
            problems.append(Problem("rank-too-low", message, "Mage"))
    return problems


def use(context: OrderContext) -> None:
    order = context.order
    oldest = next(_in_reach(context, State.STORED), None)
    on_batches = oldest is not None and is_for_a_batch(oldest)
    stored = take(context, batch_count(context) if on_batches else context.count(), State.STORED)
    if any(is_for_a_batch(casting) != on_batches for casting in stored):
        context.stop(
            "not-applicable", f"different kinds of casting are named {order.name}; use one at a time", "Quantity"
        )
    then = State.DORMANT if "dormant" in order.options else State.ACTIVE
    castings = [_aimed(context, casting, then) for casting in stored]
    context.room_for(0 if then is State.DORMANT else len(castings))
    candidates = qualified(context, lambda mage: check_user(mage, stored))
    major = any(counts_as_major(casting, context.rules) for casting in castings)
    mages = [
        booking.mage
        for booking in assign(context, candidates, len(castings), 0, major=major, released=then is State.ACTIVE)
    ]
    if on_batches:
        castings = _fit(context, castings, mages)
    else:
        warn_if_target_is_full(context)
        if order.unit and stored[0].form is not Form.SPELL:
            context.warn("ignored", f"{order.name} does not go on a unit, so this was ignored", "Unit")
    if then is State.DORMANT:
        warn_if_lapsing(context, context.turn)
    if context.problems:
        _point_to_the_others(context, stored)
    context.accept(ruled_price(context, Quote()))
    context.took = stored
    _let_loose(context, [replace(casting, mage=mage.name) for casting, mage in zip(castings, mages, strict=True)])


def _point_to_the_others(context: OrderContext, taken: Sequence[Casting]) -> None:
    later = islice(_in_reach(context, State.STORED), len(taken), None)
    if other := next((casting for casting in later if casting.aoe != taken[0].aoe), None):
        message = (
            f"an order takes the oldest {other.name}, so the one at class {CLASSES[other.aoe]} comes after it; "
            "use the older first, and give castings that will differ names of their own"
        )
        context.warn("oldest-first", message, "Name")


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
    target = order.target if casting.form is not Form.ENCHANTMENT else ""
    return replace(casting, then=then, aoe=aoe, vessel="", target=target, place=order.place or casting.place)


def _fit(context: OrderContext, castings: Sequence[Casting], mages: Sequence[Mage]) -> list[Casting]:
    """A stored enchantment fits the unit that it was priced for; another power's, any that is no dearer."""
    first = castings[0]
    if not context.order.unit and not first.unit:
        context.stop("unreadable", f"{first.name} came from another power; say in Unit which unit it goes on", "Unit")
    unit = context.unit(context.order.unit or first.unit)
    context.check(check_enchantable(unit.name, unit.design))
    for casting, mage in zip(castings, mages, strict=True):
        if casting.unit and casting.unit != unit.name:
            context.fault(
                "not-applicable", f"{casting.name} was priced for {casting.unit} and fits nothing else", "Unit"
            )
        elif not casting.unit:
            quote = price_on(context, casting, unit)
            context.check(
                [*quote.problems, *check_rank(mage.rank, unit.design.base_cost, casting.magic_level, context.rules)]
            )
            if (price := quote.cost.get(ETHER, ZERO)) > casting.price:
                message = f"{casting.name} was paid at {show(casting.price)} Ether and {unit.name} needs {show(price)}"
                context.fault("not-applicable", f"{message}; choose a unit that is no dearer to enchant", "Unit")
    return place_on(context, [replace(casting, price=ZERO) for casting in castings], unit, mages)


def _let_loose(context: OrderContext, castings: Sequence[Casting]) -> None:
    labelled = [replace(c, label=context.dice_label(c)) if c.then is State.ACTIVE else c for c in castings]
    release = partial(
        finish,
        context.power,
        context.situation,
        phase=context.order.phase,
        order=context.id,
        unaided=not context.order.mage,
    )
    context.outcome += whereabouts([release(casting) for casting in labelled])


def charge(context: OrderContext) -> None:
    order, aoe = context.order, context.order.aoe or 0
    if order.phase:
        context.fault("not-applicable", "charging comes before the battle; clear the Phase and put it above", "Phase")
    stored = take(context, context.count(), State.STORED)
    for casting in stored:
        if casting.form is not Form.SPELL:
            context.stop("not-applicable", f"only spells take an area, and {casting.name} is not one", "Name")
        if casting.aoe >= aoe:
            _point_to_the_others(context, stored)
            message = f"{casting.name} is already at class {CLASSES[casting.aoe]}; charge it to a higher class"
            context.stop("not-applicable", message, "AoE")
    charged = [replace(casting, aoe=aoe) for casting in stored]
    uncharged = [replace(casting, aoe=0) for casting in stored]
    candidates = qualified(context, lambda mage: check_user(mage, uncharged) + check_area(aoe, mage.rank))
    if all(mage.name in context.power.log.fought for mage in candidates):
        context.warn(
            "charge-after-battle", f"{order.mage} charges after a battle order, but charging must come first", "Mage"
        )
    quotes = [quote_charge(c.level, c.aoe, aoe, c.free, doomsday=c.doomsday) for c in stored]
    working = [*dict.fromkeys(line for quote in quotes for line in quote.working)]
    charges = tuple(charge for quote in quotes for charge in quote.charges)
    context.accept(Quote(charges, (*working, f"for each of {len(stored)}") if stored[1:] else tuple(working)))
    context.took = stored
    for casting in charged:
        context.power.put(casting)
    context.outcome += f"{names(charged)}: now class {CLASSES[aoe]}."


def activate(context: OrderContext) -> None:
    """Activation is the enchantment's release: by the mage named, or else by the one who laid it."""
    dormant = take(context, context.count(), State.DORMANT)
    castings = [replace(casting, then=State.ACTIVE) for casting in dormant]
    context.room_for(0)
    if context.order.mage:
        bookings = assign(context, context.mages(), len(castings), 0, major=True, released=True)
        castings = [
            replace(casting, mage=booking.mage.name) for casting, booking in zip(castings, bookings, strict=True)
        ]
    context.accept()
    context.took = dormant
    _let_loose(context, castings)


def dispel(context: OrderContext) -> None:
    if context.order.mage:
        context.mages()
    doomed = take(context, context.count(), State.STORED, State.PREPARING, State.DORMANT, State.ACTIVE)
    context.accept()
    context.took = doomed
    for casting in reversed(doomed):
        remove(context.power, context.turn, casting)
    context.outcome += f"{names(doomed)} ({listing(dict.fromkeys(casting.state for casting in doomed))}): dispelled."


USE = Action(
    "use",
    use,
    "Release a stored casting, at its charged class or a lower one.",
    ("Mage", "Name"),
    ("AoE", "Quantity", "Unit", *AIMING),
    ("dormant", "detection"),
)
CHARGE = Action("charge", charge, "Raise a stored spell's class of area.", ("Mage", "Name", "AoE"), ("Quantity",))
ACTIVATE = Action("activate", activate, "Start a dormant enchantment's time.", ("Name",), ("Mage", "Quantity"))
DISPEL = Action("dispel", dispel, "End a casting or abandon its preparation.", ("Name",), ("Mage", "Quantity"))
