"""Which batches, beings or mages an event means: a count, numbers or all, at a place if it says so."""

import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Literal, Self

from msgspec import Struct, field
from msgspec.structs import replace

from loe.engine.model.batches import (
    check_fineness,
    count_batches,
    least_enchanted,
    parse_batches,
    show_batches,
    spare_batches,
)
from loe.engine.model.holdings import Casting, Mage, Unit, show_position
from loe.engine.model.places import at_place, same_place, similar_place, where_they_are
from loe.engine.model.power import Power
from loe.rules.numbers import Mark, format_number, parse_number, parse_positive
from loe.rules.problems import Unreadable, parsed
from loe.rules.text import join_with_and, name_key, parse_name, tidy, unknown

_AT = re.compile(r"(?:^| )at (.+)", re.IGNORECASE)
_ALL = re.compile(r"all(?: (?:the |its )?batches)?")
_COUNT = re.compile(r"(?!#|batch|no\.)(.+?) ?(?:of a )?batch(?:es)?")
_COUNT_OF_CIRCLE = re.compile(r"(all|\d{1,6}) (?:of )?(.+)", re.IGNORECASE | re.ASCII)
_NUMBERS_IN_CIRCLE = re.compile(r"(.+?) (#?\d(?:[-\d ,#]|and)*)", re.ASCII)


class Which(Struct, frozen=True, kw_only=True):
    """A choice of batches, beings or mages. With neither a count nor numbers, it is all of them."""

    count: Fraction | None = None
    numbers: dict[int, Fraction] = field(default_factory=dict)
    """The share that is meant of each."""
    place: str = ""

    def near(self, battlefield: str, places: Iterable[str]) -> Self:
        """Narrow a bare count to the battlefield, if that is one of the places that there are to choose from."""
        is_there = battlefield and any(same_place(place, battlefield) for place in places)
        return replace(self, place=battlefield) if is_there and self.count and not self.place else self


def parse_which(text: str, mark: Mark = "", *, bare: Literal["count", "number"] | None = None) -> Which:
    """Reads `3 batches`, `batch 2`, `#1-3, #4 (1/2)` or `all`, any of them followed by `at Ford`.

    `bare` says what a figure by itself is. Without that it is refused, since it could be either.
    """
    words, place = _split_place(text)
    words = name_key(words)
    if not words or _ALL.fullmatch(words):
        return Which(place=place)
    if counted := _COUNT.fullmatch(words):
        return Which(count=_parse_count(counted[1], mark), place=place)
    if bare != "number" and _is_figure(words, mark):
        if bare is None:
            message = f"'{words}' could be a count or a number; say which batches, as in 2 batches, batch 2 or #1-3"
            raise Unreadable(message)
        return Which(count=_parse_count(words, mark), place=place)
    return Which(numbers=parse_batches(words), place=place)


def parse_members(text: str) -> tuple[str, Which]:
    """Reads `30 Acolytes`, `all Acolytes` or `Acolytes 3-7, 9`, and `at Ford`, as the circle's name and which."""
    words, place = _split_place(text)
    which = Which(place=place)
    if counted := _COUNT_OF_CIRCLE.fullmatch(words):
        figure, name = counted.groups()
        return name, which if name_key(figure) == "all" else replace(which, count=parse_positive(figure))
    if numbered := _NUMBERS_IN_CIRCLE.fullmatch(name_key(words)):
        name, numbers = numbered.groups()
        return name, replace(which, numbers=parse_batches(numbers))
    return words, which


def _split_place(text: str) -> tuple[str, str]:
    text = tidy(text)
    if at := _AT.search(text):
        return text[: at.start()], parse_name(at[1])
    return text, ""


def _parse_count(figure: str, mark: Mark) -> Fraction:
    count = parse_positive(figure, mark)
    check_fineness(count)
    return count


def _is_figure(text: str, mark: Mark) -> bool:
    """Whether the text might be one number, even if it cannot be told which: `1,500` is no list of batches."""
    return parsed(parse_number, text, mark) is not None or bool(re.fullmatch(r"[\d.,]+", text))


def select_batches(power: Power, unit: Unit, which: Which, *, bound_for: str = "") -> dict[int, Fraction]:
    """The share of each batch that is meant. A count passes over any that are already where they are `bound_for`."""
    held = {number: batch.share for number, batch in unit.batches.items()}
    if not held:
        raise Unreadable(f"{unit.name} has no batches")
    there = unit.batches_at(which.place) if which.place else held
    if not there:
        whereabouts = f"it has {unit.whereabouts}"
        way_out = _way_out(which.place, unit.garrisons())
        raise Unreadable(f"{unit.name} is not at {which.place}: {whereabouts}; {way_out}")
    for number in which.numbers:
        if number not in held:
            raise Unreadable(f"{unit.name} has no batch {number}; it has {show_batches(held)}")
        if number not in there:
            batch = unit.batches[number]
            position = show_position(batch.journey or unit.place_of(batch))
            raise Unreadable(f"batch {number} of {unit.name} is {position}; {which.place} has {show_batches(there)}")
    if which.numbers:
        return {number: min(share, held[number]) for number, share in which.numbers.items()}
    if which.count is None:
        return there

    arrived = unit.batches_at(bound_for) if bound_for else {}
    among = {number: share for number, share in there.items() if number not in arrived}
    if which.count > sum(among.values()):
        has = f"{unit.name} has {count_batches(sum(among.values()))}{at_place(which.place)}"
        in_all = "" if among == held else f" (in all, {unit.whereabouts})"
        raise Unreadable(f"{has}{' to move' if arrived else ''}, not {format_number(which.count)}{in_all}; name fewer")
    if bound_for:
        whole = whole_batches(power, unit, among, which.count)
        if sum(whole.values()) == which.count:
            return whole
    return _spare(power, unit, among, which.count)


def whole_batches(power: Power, unit: Unit, among: Mapping[int, Fraction], count: Fraction) -> dict[int, Fraction]:
    """Picks up to `count` of those batches, splitting none: the largest, then the least enchanted, then the newest."""
    in_turn = [number for number in least_enchanted(power, unit, newest_first=True) if number in among]
    chosen = {}
    for number in sorted(in_turn, key=among.__getitem__, reverse=True):
        if among[number] <= count:
            chosen[number] = among[number]
            count -= among[number]
    return chosen


def _spare(power: Power, unit: Unit, among: Iterable[int], count: Fraction) -> dict[int, Fraction]:
    """Picks batches as `disband` does, but takes those offered in a trade last."""
    offers = (parcel.unit for parcel in power.log.parcels if parcel.unit and parcel.unit.name == unit.name)
    on_offer = {number for offer in offers for number in offer.batches}
    staying = {number: unit.batches[number] for number in among if number not in on_offer}
    shares = spare_batches(power, replace(unit, batches=staying), count)
    if short := count - sum(shares.values()):
        offered = {number: unit.batches[number] for number in among if number in on_offer}
        shares |= spare_batches(power, replace(unit, batches=offered), short)
    return shares


def _way_out(place: str, known: Iterable[str]) -> str:
    guess = similar_place(place, {name_key(each): each for each in known if each})
    return f"did you mean {guess}?" if guess else "correct the place, or leave it out"


def select_beings(name: str, beings: Sequence[Casting], which: Which) -> dict[int, Fraction]:
    """By summoning, the share of a batch that is meant. A count takes the newest first."""
    if which.numbers:
        raise Unreadable(f"summoned beings have no batch numbers; say how much of {name}, as in 1/2 batch")
    there = [being for being in beings if not which.place or same_place(being.place, which.place)]
    if not there:
        way_out = _way_out(which.place, (being.place for being in beings))
        raise Unreadable(f"{name} is not at {which.place}: it has {where_they_are(beings)}; {way_out}")
    present = sum(being.share for being in there)
    left = which.count or present
    if left > present:
        raise Unreadable(
            f"{name} has {where_they_are(beings)}, not {format_number(left)}{at_place(which.place)}; name less"
        )
    shares = {}
    for being in reversed(there):
        if left:
            shares[being.number] = min(being.share, Fraction(left))
            left -= shares[being.number]
    return shares


def select_mages(
    power: Power, text: str, statuses: Sequence[str], narrowed: Which | None = None, battlefield: str = ""
) -> list[Mage]:
    """The mages meant by a name, a circle or a part of one, with one of the statuses. A count takes the last."""
    name, which = (text, Which()) if power.members(text) else parse_members(text)
    if narrowed and narrowed != Which():
        if which != Which() or (narrowed.count or 1).denominator != 1:
            raise Unreadable(f"say once, and in whole members, which of {name} are meant")
        which = narrowed
    members = power.members(name)
    if not members:
        known = (name for mage in power.mages.values() for name in (mage.circle, mage.name) if name)
        raise Unreadable(unknown("mage", text, known))

    def having_status(called: str, some: Sequence[Mage]) -> list[Mage]:
        if fitting := [mage for mage in some if mage.status in statuses]:
            return fitting
        raise Unreadable(f"{called} is {some[0].status}; this is for a mage who is {join_with_and(statuses, 'or')}")

    circle = members[0].circle or name
    everyone = [] if which.numbers else having_status(name, members)
    for number in which.numbers:
        if not (member := power.mages.get(name_key(f"{circle} {number}"))):
            raise Unreadable(f"{circle} has no member {number}; see the Mages sheet")
        everyone += having_status(member.name, [member])
    which = which.near(battlefield, (mage.place for mage in everyone))
    found = [mage for mage in everyone if not which.place or same_place(mage.place, which.place)]
    needed = int(which.count or len(which.numbers) or 1)
    if len(found) < needed:
        has = f"{name} has {len(found)} who are {join_with_and(statuses, 'or')}{at_place(which.place)}, not {needed}"
        in_all = f" (in all, {where_they_are(everyone)})" if which.place else ""
        way_out = "name fewer" if found else _way_out(which.place, (mage.place for mage in everyone))
        raise Unreadable(f"{has}{in_all}; {way_out}")
    return found[-needed:] if which.count else found


def name_mages(mages: Sequence[Mage], *, numbered: bool = True) -> str:
    """Names some mages, as in `Ysolde` or `3 of Choir (#2-4)`."""
    if len(mages) == 1:
        return mages[0].name
    circle = mages[0].circle
    if not numbered:
        return f"{len(mages)} of {circle}"
    numbers = [mage.name.removeprefix(f"{circle} ") for mage in mages]
    if all(number.isdecimal() for number in numbers):
        return f"{len(mages)} of {circle} ({show_batches(dict.fromkeys(map(int, numbers), Fraction(1)))})"
    return join_with_and(mage.name for mage in mages)
