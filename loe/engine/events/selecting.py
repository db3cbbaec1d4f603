"""Picking the batches and the mages that an event means. Each function raises Unreadable if they are not there."""

from collections.abc import Sequence
from fractions import Fraction

from msgspec.structs import replace

from loe.engine.model.batches import show_batches, spare_batches
from loe.engine.model.holdings import Mage, Unit
from loe.engine.model.power import Power
from loe.engine.model.which import Which, parse_part_of_circle
from loe.rules.numbers import show
from loe.rules.problems import Unreadable
from loe.rules.text import fold, listing, plural, unknown


def select_batches(power: Power, unit: Unit, which: Which) -> dict[int, Fraction]:
    """The share that is meant of each. A count takes them as `disband` does, and those offered in a trade last."""
    check_place(unit, which)
    held = {number: batch.share for number, batch in unit.batches.items()}
    for number in which.numbers:
        if number not in held:
            raise Unreadable(f"{unit.name} has no batch {number}; it has {show_batches(held) or 'none'}")
    if which.numbers:
        return {number: min(share, held[number]) for number, share in which.numbers.items()}
    if not held:
        raise Unreadable(f"{unit.name} has no batches")
    if which.count is None:
        return held
    if which.count > unit.owned:
        raise Unreadable(f"{unit.name} has {plural(show(unit.owned), 'batch')}, not {show(which.count)}; name fewer")

    offers = (parcel.unit for parcel in power.log.parcels if parcel.unit and parcel.unit.name == unit.name)
    offered = {number: unit.batches[number] for offer in offers for number in offer.batches}
    staying = {number: batch for number, batch in unit.batches.items() if number not in offered}
    shares = spare_batches(power, replace(unit, batches=staying), which.count)
    if short := which.count - sum(shares.values()):
        shares |= spare_batches(power, replace(unit, batches=offered), short)
    return shares


def check_place(unit: Unit, which: Which) -> None:
    if which.place and fold(which.place) != fold(unit.place):
        where = f"it is at {unit.place}" if unit.place else "it has no place"
        raise Unreadable(f"{unit.name} is not at {which.place}: {where}; correct the place, or leave it out")


def select_mages(power: Power, text: str, statuses: Sequence[str]) -> list[Mage]:
    """Of a mage, a circle or a part of one, those with one of the statuses. A count takes the highest numbers."""
    name, which = (text, Which()) if power.members(text) else parse_part_of_circle(text)
    members = power.members(name)
    if not members:
        known = (name for mage in power.mages.values() for name in (mage.circle, mage.name) if name)
        raise Unreadable(unknown("mage", text, known))
    if which.numbers:
        members = [_member(power, members[0].circle or name, number, statuses) for number in which.numbers]
    found = [mage for mage in members if mage.status in statuses]
    if not found:
        raise _wrong_status(name, members[0], statuses)

    found = [mage for mage in found if not which.place or fold(mage.place) == fold(which.place)]
    needed = int(which.count or len(which.numbers) or 1)
    if len(found) < needed:
        where = f" at {which.place}" if which.place else ""
        raise Unreadable(f"{name} has {len(found)} who are {listing(statuses, 'or')}{where}, not {needed}; name fewer")
    return found[-needed:] if which.count else found


def _member(power: Power, circle: str, number: int, statuses: Sequence[str]) -> Mage:
    mage = power.mages.get(fold(f"{circle} {number}"))
    if not mage:
        raise Unreadable(f"{circle} has no member {number}; see the Mages sheet")
    if mage.status not in statuses:
        raise _wrong_status(mage.name, mage, statuses)
    return mage


def _wrong_status(name: str, mage: Mage, statuses: Sequence[str]) -> Unreadable:
    return Unreadable(f"{name} is {mage.status}; this is for a mage who is {listing(statuses, 'or')}")


def name_mages(mages: Sequence[Mage]) -> str:
    """As in `Ysolde`, or `3 of Choir (#2-4)`."""
    if len(mages) == 1:
        return mages[0].name
    circle = mages[0].circle
    numbers = [mage.name.removeprefix(f"{circle} ") for mage in mages]
    if all(number.isdecimal() for number in numbers):
        return f"{len(mages)} of {circle} ({show_batches(dict.fromkeys(map(int, numbers), Fraction(1)))})"
    return listing(mage.name for mage in mages)
