"""The life of a casting: prepared, then stored, laid dormant or released, and at last ended or lost."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Literal

from msgspec.structs import replace

from loe.engine.model.holdings import NONE, Casting, Form, Mage, State
from loe.engine.model.power import Power
from loe.engine.model.records import Release, counted_names
from loe.engine.model.situation import Situation
from loe.rules.calendar import first_week, show_turn, turn_of
from loe.rules.spells import last_month_present
from loe.rules.text import name_key


def finish(
    power: Power, situation: Situation, casting: Casting, phase: str = "", order: str = "", *, unaided: bool = False
) -> Casting:
    """Stores a ready casting, lays it dormant or releases it, as it was ordered. A released spell is gone at once."""
    week = max(casting.ready, first_week(situation.turn))
    casting = replace(casting, state=casting.then, starts=0, ready=0, work=NONE)
    if casting.state is State.ACTIVE:
        if casting.form is Form.ENCHANTMENT:
            benefits = power.benefits(situation.catalogue)
            last_month = benefits.last_active_month(situation.turn, situation.rules, year=casting.year)
            casting = replace(casting, last_month=last_month)
        elif casting.form is Form.SUMMONING:
            casting = replace(casting, last_month=last_month_present(situation.turn, year=casting.year))
        mage = power.mages.get(name_key(casting.mage))
        place = casting.place or situation.place_of_phase(phase) or (mage.place if mage else "")
        casting = replace(casting, vessel="", place=place)
        major = casting.counts_as_major(situation.rules)
        power.log.releases.append(Release(casting, week, major, phase, order or casting.origin, unaided=unaided))
        if mage and mage.module:
            power.log.risked[mage.name] = power.log.risked.get(mage.name, 0) + 1
        if phase and not unaided:
            power.log.fought[casting.mage] = phase
            if major:
                power.log.majors[name_key(phase)] = (*power.log.majors.get(name_key(phase), ()), casting.mage)
    if casting.state is State.ACTIVE and casting.form is Form.SPELL:
        power.drop(casting.number)
    else:
        power.put(casting)
    return casting


def slow_unaided_work(power: Power, situation: Situation) -> Iterator[str]:
    """Puts back the work of each mage who has left the asset that sped it up, and says when it is now ready."""
    now = first_week(situation.turn)
    benefits = power.benefits(situation.catalogue)
    delays: dict[str, int] = {}
    slowed: dict[str, int] = {}
    for casting in [each for each in power.castings.values() if each.state is State.PREPARING and each.ready > now]:
        if not casting.work and casting.mage not in delays:
            continue
        mage = power.mages[name_key(casting.mage)]
        starts = max(now, casting.starts)
        weeks = casting.ready - starts
        left = casting.work * weeks / (casting.ready - casting.starts or 1)
        weeks = max(weeks, math.ceil(left / benefits.speed_at(mage.place, mage.speed).value))
        starts += delays.get(mage.name, 0)
        if starts + weeks == casting.ready:
            continue
        power.put(replace(casting, starts=starts, ready=starts + weeks, work=left))
        slowed[casting.name] = turn_of(starts + weeks)
        if situation.rules.one_preparation_at_a_time:
            delays[mage.name] = starts + weeks - casting.ready
            power.put(replace(mage, busy_until=max(mage.busy_until, starts + weeks)))
    for name, month in slowed.items():
        yield f"{name} is no longer sped up, and will be ready in {show_turn(month)}."


def remove(power: Power, turn: int, casting: Casting) -> None:
    """Ends a casting, and frees its mage if she was still preparing it."""
    power.drop(casting.number)
    abandon(power, turn, casting)


def abandon(power: Power, turn: int, casting: Casting) -> None:
    """Frees the mage of an unfinished casting from the start of this month, or from when it would have begun."""
    mage = power.mages.get(name_key(casting.mage))
    if casting.state is State.PREPARING and mage and mage.busy_until == casting.ready:
        power.put(replace(mage, busy_until=max(first_week(turn), casting.starts)))


def remove_all(power: Power, turn: int, doomed: Callable[[Casting], bool]) -> list[Casting]:
    """Ends and returns every casting that is `doomed`."""
    gone = [casting for casting in power.castings.values() if doomed(casting)]
    for casting in reversed(gone):
        remove(power, turn, casting)
    return gone


def is_within(power: Power, casting: Casting, status: str) -> bool:
    """Whether the casting is stored with no vessel but its mage, and she has that status."""
    holder = power.mages.get(name_key(casting.mage))
    return casting.state is State.STORED and not casting.vessel and holder is not None and holder.status == status


def names(castings: Sequence[Casting]) -> str:
    """Lists the castings by name, as in `Hush × 3 and Gate`."""
    return counted_names(Counter(casting.name for casting in castings))


def lose_mages(power: Power, turn: int, mages: Sequence[Mage], status: Literal["captive", "dead"]) -> list[Casting]:
    """Marks the mages as captive or dead, and returns the castings that were lost with them."""
    for mage in mages:
        power.put(replace(mage, status=status, busy_until=0))
    lost = {mage.name for mage in mages}
    return remove_all(power, turn, lambda casting: casting.mage in lost and went_with_its_mage(power, casting))


def went_with_its_mage(power: Power, casting: Casting) -> bool:
    """Whether the casting is lost: unfinished when its mage was lost, or stored within her when she died."""
    if casting.state is State.PREPARING:
        return (mage := power.mages.get(name_key(casting.mage))) is not None and mage.status != "active"
    return is_within(power, casting, "dead")
