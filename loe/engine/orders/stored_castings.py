"""What the orders on existing castings share: finding them, who may use them, and releasing them."""

from collections.abc import Iterator, Sequence
from itertools import islice
from operator import attrgetter
from typing import NoReturn

from msgspec.structs import replace

from loe.engine.model.batches import best_first
from loe.engine.model.castings import finish, is_within
from loe.engine.model.holdings import Casting, Mage, State, show_position
from loe.engine.model.places import same_place
from loe.engine.model.records import Tally
from loe.engine.orders.context import OrderContext
from loe.engine.orders.schedule import qualified
from loe.rules.calendar import show_turn, turn_of
from loe.rules.magic import check_skill
from loe.rules.problems import Problem
from loe.rules.ranks import CLASSES, Rank, check_area
from loe.rules.text import join_with_and, name_key, unknown


def in_reach(context: OrderContext, *states: State) -> Iterator[Casting]:
    """Yield the castings of the order's Name, oldest first, except those within a captive.

    One that is within a mage comes last if she is away from the order's own mages, and next to last if from its Place.
    """
    power = context.power
    users = {(name_key(mage.place), mage.journey): mage for mage in power.members(context.order.mage)}.values()

    def drawbacks(number: int) -> tuple[bool, ...]:
        holder = _living_vessel(context, power.castings[number])
        if not holder or not users:
            return ()
        is_off_the_field = bool(context.place) and not same_place(holder.place, context.place)
        return not any(_are_together(holder, user) for user in users), len(users) > 1 and is_off_the_field

    named = power.named(context.order.name, *states)
    numbers = (casting.number for casting in named if not is_within(power, casting, "captive"))
    return (power.castings[number] for number in best_first(numbers, drawbacks))


def _living_vessel(context: OrderContext, casting: Casting) -> Mage | None:
    return context.power.mages[name_key(casting.mage)] if is_within(context.power, casting, "active") else None


def _are_together(one: Mage, other: Mage) -> bool:
    return one.journey == other.journey and same_place(one.place, other.place)


def check_reach(context: OrderContext, mage: Mage, castings: Sequence[Casting]) -> list[Problem]:
    """Return a fault if one of the castings is stored within another mage, who is somewhere else."""
    for casting in castings:
        if (holder := _living_vessel(context, casting)) and not _are_together(holder, mage):
            message = (
                f"{casting.name} is within {holder.name}, who is {show_position(holder.journey or holder.place)}, and "
                f"{mage.name} is {show_position(mage.journey or mage.place)}; move one of them first"
            )
            return [Problem("out-of-reach", message, "Name")]
    return []


def take(context: OrderContext, count: int, *states: State, to_use: bool = False) -> list[Casting]:
    """Return that many castings of the order's Name; or stop the order, and say why they cannot be had.

    With `to_use`, an order that comes too early is also told if its mage could not use them anyway.
    """
    taken = list(islice(in_reach(context, *states), count))
    if len(taken) == count:
        return taken

    power = context.power
    name = context.order.name
    held = list(power.named(name, *states))
    coming = [] if State.PREPARING in states else list(power.named(name, State.PREPARING))
    if len(held) >= count:
        captive = next(casting.mage for casting in held if is_within(power, casting, "captive"))
        context.stop("not-ready", f"{name} is stored within {captive}, a captive; wait until she is freed", "Name")
    if len(held) + len(coming) >= count:
        _stop_for_preparation(context, coming, states, short=count - len(held), to_use=to_use)
    if held:
        message = f"only {len(held)} of {name} can be had, not {count}; lower the Quantity"
        context.stop("unknown-casting", message, "Quantity")
    wanted = join_with_and(states, "or")
    if other := next(power.named(name, *State), None):
        context.stop("unknown-casting", f"{name} is {other.state}, and this order needs one that is {wanted}", "Name")
    known = (casting.name for casting in power.castings.values() if casting.state in states)
    what = f"{wanted} casting" if len(states) == 1 else "casting"
    return context.stop("unknown-casting", unknown(what, name, known), "Name")


def _stop_for_preparation(
    context: OrderContext, coming: Sequence[Casting], states: Sequence[State], *, short: int, to_use: bool
) -> NoReturn:
    name = context.order.name
    awaited = sorted((casting for casting in coming if casting.then in states), key=attrgetter("ready"))
    if len(awaited) < short:
        then = next(casting.then for casting in coming if casting.then not in states)
        fate = "released" if then is State.ACTIVE else then
        option = "store" if State.STORED in states else "dormant"
        advice = f"and will be {fate} when it is ready; order one with the option {option}"
        context.stop("not-ready", f"{name} is still being prepared, {advice}", "Name")
    if to_use:
        qualified(context, lambda mage: check_user(mage, awaited[:short]))
    ready = show_turn(turn_of(awaited[short - 1].ready))
    context.stop("not-ready", f"{name} is still being prepared; order this in {ready} or later", "Name")


def check_user(mage: Mage, castings: Sequence[Casting]) -> list[Problem]:
    """Return why the mage cannot use the castings. She needs the class that each is charged to, even to use less."""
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


def able_to_use(context: OrderContext, castings: Sequence[Casting]) -> list[Mage]:
    """Return the order's mages who can use the castings and have them in reach."""
    return qualified(context, lambda mage: check_user(mage, castings) + check_reach(context, mage, castings))


def point_to_the_others(context: OrderContext, taken: Sequence[Casting]) -> None:
    """Warn a refused order of a later casting of the same name, which its player may have meant."""
    later = islice(in_reach(context, State.STORED), len(taken), None)
    if other := next((casting for casting in later if casting.aoe != taken[0].aoe), None):
        message = (
            f"an order takes the oldest {other.name}, so the one at class {CLASSES[other.aoe]} comes after it; "
            "use the older first, and give castings that will differ names of their own"
        )
        context.warn("oldest-first", message, "Name")


def release(context: OrderContext, castings: Sequence[Casting]) -> None:
    """Let the castings loose, or lay them dormant, and record what became of them."""
    order = context.order
    finished = []
    for casting in castings:
        if casting.then is State.ACTIVE:
            casting = replace(casting, label=context.dice_label(casting))
        finished.append(
            finish(context.power, context.situation, casting, order.phase, order=context.id, unaided=not order.mage)
        )
    context.tally = Tally.of(finished)
