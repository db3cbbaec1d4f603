"""Who does the work, and when."""

import heapq
from collections.abc import Callable, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import replace

from loe.engine.model.holdings import Mage
from loe.engine.orders.context import OrderContext
from loe.rules.calendar import first_week, show_turn, show_week, turn_of
from loe.rules.preparation import at_speed
from loe.rules.problems import Problem
from loe.rules.ranks import reach
from loe.rules.text import fold, plural


class Booking(NamedTuple):
    """One casting's place in a mage's calendar, in weeks."""

    mage: Mage
    starts: int
    ends: int


def qualified(context: OrderContext, faults: Callable[[Mage], Sequence[Problem]]) -> list[Mage]:
    """The named mages who can do it, by rank and magic. If none can, all of them, with the first one's faults noted."""
    mages = context.mages()
    alike = (list(run) for _, run in groupby(mages, attrgetter("rank", "magic")))
    if able := [mage for run in alike if not faults(run[0]) for mage in run]:
        return able
    context.check(faults(mages[0]))
    return mages


def assign(
    context: OrderContext, candidates: Sequence[Mage], count: int, weeks: int, *, major: bool, released: bool
) -> list[Booking]:
    """Gives each casting to whoever is free soonest, the lowest number on a tie. Changes nothing."""
    opens = first_week(context.turn)
    in_battle = released and bool(context.order.phase)
    one_each = in_battle and major
    if one_each:
        fresh = without_a_major(context, candidates)
        if one_each := len(fresh) >= count:
            candidates = fresh
        else:
            _too_few_for_the_phase(context, count, len(fresh))

    takes_turns = weeks > 0 and context.rules.one_preparation_at_a_time
    queue = [(mage.busy_until if mage.busy_until > opens else opens, number) for number, mage in enumerate(candidates)]
    heapq.heapify(queue)
    bookings = []
    for _ in range(count):
        free, number = heapq.heappop(queue)
        starts = free if takes_turns else opens
        bookings.append(Booking(candidates[number], starts, starts + at_speed(weeks, candidates[number].speed)))
        if not one_each:
            heapq.heappush(queue, (bookings[-1].ends if takes_turns else free, number))

    if late := [booking for booking in bookings if turn_of(booking.starts) > context.turn]:
        fit = f", so only {count - len(late)} of {count} could start this month" if count > 1 else ""
        message = (
            f"{late[0].mage.name} is busy until {show_week(late[0].starts)}{fit}; use another mage or a later month"
        )
        context.fault("mage-busy", message, "Mage")
    if in_battle and (ready := turn_of(max(booking.ends for booking in bookings))) > context.turn:
        message = f"it would be ready in {show_turn(ready)}, too late for this battle; prepare it ahead and use it"
        context.fault("not-ready", message, "Phase")
    if released:
        check_range(context, [booking.mage for booking in bookings])
    return bookings


def book(context: OrderContext, booking: Booking) -> None:
    """Work that takes no time changes no calendar."""
    if booking.ends > booking.starts and context.rules.one_preparation_at_a_time:
        context.power.put(replace(context.power.mages[fold(booking.mage.name)], busy_until=booking.ends))


def without_a_major(context: OrderContext, candidates: Sequence[Mage]) -> list[Mage]:
    """Those who have not yet released a major casting in the order's phase."""
    done = set(context.power.log.majors.get(fold(context.order.phase), ()))
    return [mage for mage in candidates if mage.name not in done]


def _too_few_for_the_phase(context: OrderContext, count: int, fresh: int) -> None:
    message = (
        f"a mage releases one major casting a phase: this needs {plural(count, 'mage')} and {context.order.mage} has "
        f"{fresh} left in {context.order.phase}; use other mages or another phase"
    )
    context.fault("one-major-per-phase", message, "Phase")


def check_range(context: OrderContext, mages: Sequence[Mage]) -> None:
    """A range beyond the table is for the moderator, since the game lists exceptions."""
    if context.order.range is None or any(question.topic == "range" for question in context.questions):
        return
    detection = "detection" in context.order.options
    weakest = min(mages, key=lambda mage: mage.rank)
    if context.order.range > (limit := reach(weakest.rank, detection=detection)):
        use = "detection" if detection else "offensive"
        context.ask(
            "range", f"{context.order.range} is beyond the {use} range of {weakest.name} ({weakest.rank}), {limit}"
        )
