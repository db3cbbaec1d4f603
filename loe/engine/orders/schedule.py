"""Starting a spell, an enchantment or a summoning: which mage does each casting, and when."""

import heapq
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import replace

from loe.engine.model.assets import training_ends
from loe.engine.model.batches import loads
from loe.engine.model.castings import finish
from loe.engine.model.holdings import NONE, Casting, Form, Mage, State, show_position
from loe.engine.model.places import same_place
from loe.engine.model.records import Status, Tally
from loe.engine.orders.context import OrderContext
from loe.rules import limits
from loe.rules.calendar import first_week, show_duration, show_turn, show_week, turn_of
from loe.rules.catalogue import show_assets
from loe.rules.enchantments import MOST_PER_BATCH
from loe.rules.magic import show_magic
from loe.rules.numbers import format_number
from loe.rules.problems import Problem
from loe.rules.ranks import reach
from loe.rules.spells import at_speed
from loe.rules.text import join_with_and, name_key, plural

_APART = "mage-elsewhere"


class Booking(NamedTuple):
    """One casting's place in a mage's calendar, in weeks."""

    mage: Mage
    starts: int
    ends: int
    work: int
    """The weeks that it would take at speed 1, if an asset speeds it up."""


def qualified(context: OrderContext, faults: Callable[[Mage], Sequence[Problem]]) -> list[Mage]:
    """Return the order's mages who have no `faults`. If all have some, note the first one's and return them all."""
    mages = context.mages()
    alike = (list(group) for _, group in groupby(mages, attrgetter("rank", "magic", "place", "journey")))
    able = [mage for group in alike if not faults(group[0]) for mage in group]
    if not able:
        context.check(faults(mages[0]))
    return able or mages


def assign(
    context: OrderContext, mages: Sequence[Mage], *, count: int, weeks: int = 0, major: bool, released: bool
) -> list[Booking]:
    """Share the castings out among the mages, and note any fault in the timing or range. It books nothing."""
    order = context.order
    in_battle = released and bool(order.phase)
    one_each = False
    if in_battle and major:
        done = set(context.power.log.majors.get(name_key(order.phase), ()))
        fresh = [mage for mage in mages if mage.name not in done]
        if one_each := len(fresh) >= count:
            mages = fresh
        else:
            message = (
                f"a mage releases one major casting a phase: this needs {plural(count, 'mage')} and {order.mage} has "
                f"{len(fresh)} left in {order.phase}; use other mages or another phase"
            )
            context.fault("one-major-per-phase", message, "Phase")

    bookings = _share_out(context, mages, count=count, weeks=weeks, one_each=one_each)
    _check_start(context, bookings)
    if in_battle and (ready := turn_of(max(booking.ends for booking in bookings))) > context.turn:
        message = f"it would be ready in {show_turn(ready)}, too late for this battle; prepare it ahead and use it"
        context.fault("not-ready", message, "Phase")
    if released:
        casters = [booking.mage for booking in bookings]
        _check_range(context, casters)
        _ask_if_off_the_field(context)
        _warn_if_apart(context, casters)
    return bookings


def _ask_if_off_the_field(context: OrderContext) -> None:
    """Ask the moderator if a Place takes a casting out of its battle, as in `casts at the Lancers`."""
    order = context.order
    field = context.situation.place_of_phase(order.phase)
    if field and order.place and not same_place(order.place, field):
        facts = (
            f"{order.phase} is fought at {field}, but this is cast at '{order.place}', out of reach of the jamming and "
            "counters there"
        )
        if context.ask("distance", facts).is_open:
            way_out = f"if that is what it is aimed at, make it the Target, as in against {order.place}"
            context.warn(_APART, f"{facts}; {way_out}", "Place")


def _warn_if_apart(context: OrderContext, mages: Sequence[Mage]) -> None:
    """Point out a mage who is not where the casting is. With a Range, the distance is meant."""
    absence = _absence(mages, context.place, "the casting")
    if absence and context.order.range is None and not any(each.code == _APART for each in context.warnings):
        context.warn(_APART, f"{absence}; move her, or give a Range", "Mage")


def ask_if_absent(context: OrderContext, mages: Sequence[Mage], *, place: str, what: str) -> None:
    """Ask the moderator about a mage who is not where she enchants. No Range makes up for that."""
    if absence := _absence(mages, place, what):
        context.ask("distance", f"{absence}, and a mage must be in the area to enchant")


def _absence(mages: Sequence[Mage], place: str, what: str) -> str:
    """Say where the first mage is who is not at the place, if there is one."""
    away = (mage for mage in mages if mage.journey or (mage.place and not same_place(mage.place, place)))
    mage = next(away, None) if place else None
    return f"{mage.name} is {show_position(mage.journey or mage.place)} but {what} is at {place}" if mage else ""


def ask_if_target_is_full(context: OrderContext) -> None:
    """Ask the moderator about a casting that is aimed at a unit whose batches can carry no more enchantments."""
    unit = context.power.units.get(name_key(context.order.unit or context.order.target))
    if not unit or not unit.batches:
        return
    carried = loads(context.power, unit)
    if all(carried[number] >= MOST_PER_BATCH for number in unit.batches):
        context.ask("third casting", f"every batch of {unit.name} carries two castings, and a third usually fails")


def _share_out(
    context: OrderContext, mages: Sequence[Mage], *, count: int, weeks: int, one_each: bool
) -> list[Booking]:
    """Give long work to whoever is free soonest, and other work to each in turn. The first mage wins a tie.

    Those at the order's Place come first, for as long as they can start this month.
    """
    opens = first_week(context.turn)
    takes_turns = weeks > 0 and context.rules.one_preparation_at_a_time
    risked = context.power.log.risked
    place = context.place

    def entry(number: int, *, castings: int, free: int) -> tuple[bool, bool, int, int, int]:
        is_late = takes_turns and turn_of(free) > context.turn
        is_elsewhere = bool(place) and not same_place(mages[number].place, place)
        return is_late, is_elsewhere, 0 if takes_turns else castings, free, number

    queue = [
        entry(number, castings=risked.get(mage.name, 0), free=max(mage.busy_until, opens))
        for number, mage in enumerate(mages)
    ]
    heapq.heapify(queue)
    training = training_ends(context.power) if weeks else {}
    bookings = []
    for _ in range(count):
        *_, castings, free, number = heapq.heappop(queue)
        mage = mages[number]
        starts = max(free if takes_turns else opens, training.get(mage.name, 0))
        speed = context.benefits.speed_at(mage.place, mage.speed)
        context.rely_on(speed.assets if weeks else ())
        ends = starts + at_speed(weeks, speed.value)
        bookings.append(Booking(mage, starts, ends, work=weeks if speed.assets else 0))
        if not one_each:
            heapq.heappush(queue, entry(number, castings=castings + 1, free=ends if takes_turns else free))
    return bookings


def _check_start(context: OrderContext, bookings: Sequence[Booking]) -> None:
    late = [booking for booking in bookings if turn_of(booking.starts) > context.turn]
    if not late:
        return
    first_late = late[0]
    message = f"{first_late.mage.name} is busy until {show_week(first_late.starts)}; use another mage or a later month"
    if fit := len(bookings) - len(late):
        each = show_duration(first_late.ends - first_late.starts)
        message = (
            f"only {fit} of {len(bookings)} could start this month, since each takes {first_late.mage.name} {each}; "
            f"order {fit} now, and the rest from another mage or in a later month"
        )
    context.fault("mage-busy", message, "Mage")


def _check_range(context: OrderContext, mages: Sequence[Mage]) -> None:
    """Ask the moderator about a range beyond the table, since the game lists exceptions."""
    order = context.order
    if order.range is None:
        return
    detection = "detection" in order.options
    weakest = min(mages, key=attrgetter("rank"))
    limit = reach(weakest.rank, detection=detection)
    if order.range > limit:
        use = "detection" if detection else "offensive"
        context.ask("range", f"{order.range} is beyond the {use} range of {weakest.name} ({weakest.rank}), {limit}")


def new_casting(context: OrderContext, form: Form, *, store: bool = False) -> Casting:
    """Return the casting that the order describes, before it has a number or a mage."""
    order = context.order
    stored = store or "store" in order.options
    dormant = "dormant" in order.options
    if stored and dormant:
        context.stop("not-applicable", "a casting is stored or dormant, not both; remove one option", "Options")
    casting = Casting(0, order.name or order.spell, form, order.magic, year="year" in order.options, origin=context.id)
    if stored:
        return replace(casting, then=State.STORED, vessel=order.vessel)
    if order.vessel:
        context.warn("ignored", "only a stored casting has a vessel; add the option store to keep this one", "Vessel")
    return replace(casting, then=State.DORMANT if dormant else State.ACTIVE, place=order.place, target=order.target)


def begin(context: OrderContext, work: Sequence[tuple[Booking, Casting]]) -> None:
    """Book the accepted work, and finish what is ready this month."""
    power = context.power
    _, first = work[0]
    what = first.unit if first.form is Form.SUMMONING else show_magic(context.order.magic)
    number = f" no. {power.castings_made + 1}"
    name = first.name or what[: limits.NAME_LENGTH - len(number)] + number
    made = []
    for booking, casting in work:
        if booking.ends > booking.starts and context.rules.one_preparation_at_a_time:
            power.put(replace(power.mages[name_key(booking.mage.name)], busy_until=booking.ends))
        casting = replace(
            casting,
            number=power.next_casting(),
            name=name,
            mage=booking.mage.name,
            starts=booking.starts,
            ready=booking.ends,
            work=Fraction(booking.work) if booking.work else NONE,
            label=context.dice_label(casting) if casting.then is State.ACTIVE else "",
        )
        power.trace.begun.append(casting)
        if turn_of(booking.ends) > context.turn:
            context.status = Status.STARTED
            power.put(casting)
            made.append(casting)
        else:
            made.append(finish(power, context.situation, casting, context.order.phase))

    if weeks := max(booking.ends - booking.starts for booking, _ in work):
        speeds = (context.benefits.speed_at(booking.mage.place, booking.mage.speed) for booking, _ in work)
        aided = dict.fromkeys(f"{format_number(speed)} ({show_assets(assets)})" for speed, assets in speeds if assets)
        speed = f", at speed {join_with_and(aided, 'or')}" if aided else ""
        working = (*context.paid.working, f"preparation: {show_duration(weeks)}{speed}")
        context.paid = replace(context.paid, working=working)
    context.tally = Tally.of(made)
