"""Orders on castings that already exist: `use`, `charge`, `activate` and `dispel`."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from operator import attrgetter
from typing import NoReturn

from msgspec.structs import replace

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
from loe.turn.actions.action import AIMING, Action
from loe.turn.actions.enchant import batch_count, place_on, price_on, ruled_price, warn_if_lapsing
from loe.turn.actions.spells import warn_if_target_is_full
from loe.turn.castings import counts_as_major, finish, is_within, names, remove, whereabouts
from loe.turn.crew import assign, qualified
from loe.turn.holdings import Casting, Form, Mage, State
from loe.turn.job import Job


def take(job: Job, count: int, *states: State) -> list[Casting]:
    """That many castings of the order's Name, oldest first. Those within a captive are out of reach."""
    power, name = job.power, job.order.name
    if len(taken := list(islice(_in_reach(job, *states), count))) == count:
        return taken
    found = power.count(name, *states)
    coming = list(power.named(name, State.PREPARING)) if State.PREPARING not in states else []
    if found >= count:
        captive = next(casting.mage for casting in power.named(name, *states) if is_within(power, casting, "captive"))
        job.stop("not-ready", f"{name} is stored within {captive}, a captive; wait until she is freed", "Name")
    if found + len(coming) >= count:
        _stop_for_preparation(job, coming, count - found, states)
    wanted = listing(states, "or")
    if found:
        job.stop("unknown-casting", f"only {found} of {name} can be had, not {count}; lower the Quantity", "Quantity")
    if other := next(power.named(name, *State), None):
        job.stop("unknown-casting", f"{name} is {other.state}, and this order needs one that is {wanted}", "Name")
    known = (casting.name for casting in power.castings.values() if casting.state in states)
    what = f"{wanted} casting" if len(states) == 1 else "casting"
    return job.stop("unknown-casting", unknown(what, name, known), "Name")


def _stop_for_preparation(job: Job, coming: Sequence[Casting], short: int, states: Sequence[State]) -> NoReturn:
    awaited = sorted([casting for casting in coming if casting.then in states], key=attrgetter("ready"))
    if len(awaited) < short:
        then = next(casting.then for casting in coming if casting.then not in states)
        fate, option = "released" if then is State.ACTIVE else then, "store" if State.STORED in states else "dormant"
        advice = f"and will be {fate} when it is ready; order one with the option {option}"
        job.stop("not-ready", f"{job.order.name} is still being prepared, {advice}", "Name")
    if job.order.action in ("use", "charge", "counter"):
        qualified(job, lambda mage: check_user(mage, awaited[:short]))
    ready = show_turn(turn_of(awaited[short - 1].ready))
    job.stop("not-ready", f"{job.order.name} is still being prepared; order this in {ready} or later", "Name")


def _in_reach(job: Job, *states: State) -> Iterator[Casting]:
    return (c for c in job.power.named(job.order.name, *states) if not is_within(job.power, c, "captive"))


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


def use(job: Job) -> None:
    order = job.order
    oldest = next(_in_reach(job, State.STORED), None)
    on_batches = oldest is not None and is_for_a_batch(oldest)
    stored = take(job, batch_count(job) if on_batches else job.count(), State.STORED)
    if any(is_for_a_batch(casting) != on_batches for casting in stored):
        job.stop("not-applicable", f"different kinds of casting are named {order.name}; use one at a time", "Quantity")
    then = State.DORMANT if "dormant" in order.options else State.ACTIVE
    castings = [_aimed(job, casting, then) for casting in stored]
    job.room_for(0 if then is State.DORMANT else len(castings))
    crew = qualified(job, lambda mage: check_user(mage, stored))
    major = any(counts_as_major(casting, job.rules) for casting in castings)
    mages = [shift.mage for shift in assign(job, crew, len(castings), 0, major=major, released=then is State.ACTIVE)]
    if on_batches:
        castings = _fit(job, castings, mages)
    else:
        warn_if_target_is_full(job)
        if order.unit and stored[0].form is not Form.SPELL:
            job.warn("ignored", f"{order.name} does not go on a unit, so this was ignored", "Unit")
    if then is State.DORMANT:
        warn_if_lapsing(job, job.turn)
    if job.problems:
        _point_to_the_others(job, stored)
    job.accept(ruled_price(job, Quote()))
    job.took = stored
    _let_loose(job, [replace(casting, mage=mage.name) for casting, mage in zip(castings, mages, strict=True)])


def _point_to_the_others(job: Job, taken: Sequence[Casting]) -> None:
    later = islice(_in_reach(job, State.STORED), len(taken), None)
    if other := next((casting for casting in later if casting.aoe != taken[0].aoe), None):
        message = (
            f"an order takes the oldest {other.name}, so the one at class {CLASSES[other.aoe]} comes after it; "
            "use the older first, and give castings that will differ names of their own"
        )
        job.warn("oldest-first", message, "Name")


def _aimed(job: Job, casting: Casting, then: State) -> Casting:
    order = job.order
    if casting.form is not Form.SPELL and order.aoe:
        job.stop("not-applicable", f"only spells take an area, and {casting.name} is not one; clear the AoE", "AoE")
    if casting.form is not Form.ENCHANTMENT and then is State.DORMANT:
        job.stop("not-applicable", f"only enchantments lie dormant, and {casting.name} is not one", "Options")
    aoe = casting.aoe if order.aoe is None else order.aoe
    if aoe > casting.aoe:
        message = f"{casting.name} is charged to class {CLASSES[casting.aoe]}, not {CLASSES[aoe]}; charge it first"
        job.fault("aoe-over-charge", message, "AoE")
    target = order.target if casting.form is not Form.ENCHANTMENT else ""
    return replace(casting, then=then, aoe=aoe, vessel="", target=target, place=order.place or casting.place)


def _fit(job: Job, castings: Sequence[Casting], mages: Sequence[Mage]) -> list[Casting]:
    """A stored enchantment fits the unit that it was priced for; another power's, any that is no dearer."""
    first = castings[0]
    if not job.order.unit and not first.unit:
        job.stop("unreadable", f"{first.name} came from another power; say in Unit which unit it goes on", "Unit")
    unit = job.unit(job.order.unit or first.unit)
    job.check(check_enchantable(unit.name, unit.design))
    for casting, mage in zip(castings, mages, strict=True):
        if casting.unit and casting.unit != unit.name:
            job.fault("not-applicable", f"{casting.name} was priced for {casting.unit} and fits nothing else", "Unit")
        elif not casting.unit:
            quote = price_on(job, casting, unit)
            job.check([*quote.problems, *check_rank(mage.rank, unit.design.base_cost, casting.magic_level, job.rules)])
            if (price := quote.cost.get(ETHER, ZERO)) > casting.price:
                message = f"{casting.name} was paid at {show(casting.price)} Ether and {unit.name} needs {show(price)}"
                job.fault("not-applicable", f"{message}; choose a unit that is no dearer to enchant", "Unit")
    return place_on(job, [replace(casting, price=ZERO) for casting in castings], unit, mages)


def _let_loose(job: Job, castings: Sequence[Casting]) -> None:
    labelled = [replace(c, label=job.dice_label(c)) if c.then is State.ACTIVE else c for c in castings]
    release = partial(finish, job.power, job.setting, phase=job.order.phase, order=job.id, unaided=not job.order.mage)
    job.outcome += whereabouts([release(casting) for casting in labelled])


def charge(job: Job) -> None:
    order, aoe = job.order, job.order.aoe or 0
    if order.phase:
        job.fault("not-applicable", "charging comes before the battle; clear the Phase and put it above", "Phase")
    stored = take(job, job.count(), State.STORED)
    for casting in stored:
        if casting.form is not Form.SPELL:
            job.stop("not-applicable", f"only spells take an area, and {casting.name} is not one", "Name")
        if casting.aoe >= aoe:
            _point_to_the_others(job, stored)
            message = f"{casting.name} is already at class {CLASSES[casting.aoe]}; charge it to a higher class"
            job.stop("not-applicable", message, "AoE")
    charged = [replace(casting, aoe=aoe) for casting in stored]
    uncharged = [replace(casting, aoe=0) for casting in stored]
    crew = qualified(job, lambda mage: check_user(mage, uncharged) + check_area(aoe, mage.rank))
    if all(mage.name in job.power.log.fought for mage in crew):
        job.warn(
            "charge-after-battle", f"{order.mage} charges after a battle order, but charging must come first", "Mage"
        )
    quotes = [quote_charge(c.level, c.aoe, aoe, c.free, doomsday=c.doomsday) for c in stored]
    working = [*dict.fromkeys(line for quote in quotes for line in quote.working)]
    charges = tuple(charge for quote in quotes for charge in quote.charges)
    job.accept(Quote(charges, (*working, f"for each of {len(stored)}") if stored[1:] else tuple(working)))
    job.took = stored
    for casting in charged:
        job.power.put(casting)
    job.outcome += f"{names(charged)}: now class {CLASSES[aoe]}."


def activate(job: Job) -> None:
    """Activation is the enchantment's release: by the mage named, or else by the one who laid it."""
    dormant = take(job, job.count(), State.DORMANT)
    castings = [replace(casting, then=State.ACTIVE) for casting in dormant]
    job.room_for(0)
    if job.order.mage:
        shifts = assign(job, job.mages(), len(castings), 0, major=True, released=True)
        castings = [replace(casting, mage=shift.mage.name) for casting, shift in zip(castings, shifts, strict=True)]
    job.accept()
    job.took = dormant
    _let_loose(job, castings)


def dispel(job: Job) -> None:
    if job.order.mage:
        job.mages()
    doomed = take(job, job.count(), State.STORED, State.PREPARING, State.DORMANT, State.ACTIVE)
    job.accept()
    job.took = doomed
    for casting in reversed(doomed):
        remove(job.power, job.turn, casting)
    job.outcome += f"{names(doomed)} ({listing(dict.fromkeys(casting.state for casting in doomed))}): dispelled."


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
