"""Who does the work, and when."""

import heapq
from collections.abc import Callable, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import replace

from loe.rules.calendar import first_week, show_turn, show_week, turn_of
from loe.rules.preparation import at_speed
from loe.rules.problems import Problem
from loe.rules.ranks import reach
from loe.rules.text import fold, plural
from loe.turn.holdings import Mage
from loe.turn.job import Job


class Shift(NamedTuple):
    """One casting's place in a mage's calendar, in weeks."""

    mage: Mage
    starts: int
    ends: int


def qualified(job: Job, faults: Callable[[Mage], Sequence[Problem]]) -> list[Mage]:
    """The named mages who can do it, by rank and magic. If none can, all of them, with the first one's faults noted."""
    mages = job.mages()
    alike = (list(run) for _, run in groupby(mages, attrgetter("rank", "magic")))
    if able := [mage for run in alike if not faults(run[0]) for mage in run]:
        return able
    job.check(faults(mages[0]))
    return mages


def assign(job: Job, crew: Sequence[Mage], count: int, weeks: int, *, major: bool, released: bool) -> list[Shift]:
    """Gives each casting to whoever is free soonest, the lowest number on a tie. Changes nothing."""
    opens = first_week(job.turn)
    in_battle = released and bool(job.order.phase)
    one_each = in_battle and major
    if one_each:
        fresh = without_a_major(job, crew)
        if one_each := len(fresh) >= count:
            crew = fresh
        else:
            _too_few_for_the_phase(job, count, len(fresh))

    takes_turns = weeks > 0 and job.rules.one_preparation_at_a_time
    queue = [(mage.busy_until if mage.busy_until > opens else opens, number) for number, mage in enumerate(crew)]
    heapq.heapify(queue)
    shifts = []
    for _ in range(count):
        free, number = heapq.heappop(queue)
        starts = free if takes_turns else opens
        shifts.append(Shift(crew[number], starts, starts + at_speed(weeks, crew[number].speed)))
        if not one_each:
            heapq.heappush(queue, (shifts[-1].ends if takes_turns else free, number))

    if late := [shift for shift in shifts if turn_of(shift.starts) > job.turn]:
        fit = f", so only {count - len(late)} of {count} could start this month" if count > 1 else ""
        message = (
            f"{late[0].mage.name} is busy until {show_week(late[0].starts)}{fit}; use another mage or a later month"
        )
        job.fault("mage-busy", message, "Mage")
    if in_battle and (ready := turn_of(max(shift.ends for shift in shifts))) > job.turn:
        message = f"it would be ready in {show_turn(ready)}, too late for this battle; prepare it ahead and use it"
        job.fault("not-ready", message, "Phase")
    if released:
        check_range(job, [shift.mage for shift in shifts])
    return shifts


def book(job: Job, shift: Shift) -> None:
    """Work that takes no time changes no calendar."""
    if shift.ends > shift.starts and job.rules.one_preparation_at_a_time:
        job.power.put(replace(job.power.mages[fold(shift.mage.name)], busy_until=shift.ends))


def without_a_major(job: Job, crew: Sequence[Mage]) -> list[Mage]:
    """Those who have not yet released a major casting in the order's phase."""
    done = set(job.power.log.majors.get(fold(job.order.phase), ()))
    return [mage for mage in crew if mage.name not in done]


def _too_few_for_the_phase(job: Job, count: int, fresh: int) -> None:
    message = (
        f"a mage releases one major casting a phase: this needs {plural(count, 'mage')} and {job.order.mage} has "
        f"{fresh} left in {job.order.phase}; use other mages or another phase"
    )
    job.fault("one-major-per-phase", message, "Phase")


def check_range(job: Job, mages: Sequence[Mage]) -> None:
    """A range beyond the table is for the moderator, since the game lists exceptions."""
    if job.order.range is None or any(question.topic == "range" for question in job.questions):
        return
    detection = "detection" in job.order.options
    weakest = min(mages, key=lambda mage: mage.rank)
    if job.order.range > (limit := reach(weakest.rank, detection=detection)):
        use = "detection" if detection else "offensive"
        job.ask("range", f"{job.order.range} is beyond the {use} range of {weakest.name} ({weakest.rank}), {limit}")
