"""Sending batches, mages and summoned beings to another place, and their arrival."""

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import TypeVar

from msgspec.structs import replace

from loe.engine.model.batches import least_enchanted, show_batches
from loe.engine.model.holdings import Casting, Journey, Mage, Unit
from loe.engine.model.places import on_the_road
from loe.engine.model.power import Power
from loe.rules.text import listing

T = TypeVar("T", Mage, Casting)


def whole_batches(power: Power, unit: Unit, among: Mapping[int, Fraction], count: Fraction) -> dict[int, Fraction]:
    """Up to that many of those, with none split: the largest, then the least enchanted, then the newest."""
    in_turn = [number for number in least_enchanted(power, unit, newest_first=True) if number in among]
    chosen = {}
    for number in sorted(in_turn, key=among.__getitem__, reverse=True):
        if among[number] <= count:
            chosen[number] = among[number]
            count -= among[number]
    return chosen


def send_batches(power: Power, unit: Unit, numbers: Iterable[int], to: str | Journey) -> None:
    """Their enchantments go with them."""
    sent = {number: unit.placed(unit.batches[number], to) for number in numbers}
    power.put(replace(unit, batches=unit.batches | sent))
    for number, batch in sent.items():
        for enchantment in tuple(power.index.on_batch.get((unit.name, number), ())):
            power.put(replace(power.castings[enchantment], place=unit.place_of(batch)))


def send(power: Power, travellers: Iterable[T], to: str | Journey) -> None:
    for each in travellers:
        power.put(
            replace(each, place="", journey=to) if isinstance(to, Journey) else replace(each, place=to, journey=None)
        )


def arrive(power: Power, turn: int) -> Iterator[str]:
    """Ends the journeys that are due, with a sentence for each place reached."""
    arrivals: dict[str, list[str]] = {}
    for key in list(power.units):
        for journey, shares in on_the_road(power.units[key]).items():
            if journey.due <= turn:
                send_batches(power, power.units[key], shares, journey.to)
                arrivals.setdefault(journey.to, []).append(f"{power.units[key].name} {show_batches(shares)}")
    for mage in list(power.mages.values()):
        if mage.journey and mage.journey.due <= turn:
            send(power, [mage], mage.journey.to)
            arrivals.setdefault(mage.journey.to, []).append(mage.circle or mage.name)
    for being in list(power.castings.values()):
        if being.journey and being.journey.due <= turn:
            send(power, [being], being.journey.to)
            arrivals.setdefault(being.journey.to, []).append(being.name)
    for place, names in arrivals.items():
        yield f"Arrived at {place}: {listing(dict.fromkeys(names))}."


def arrive_overdue(power: Power, open_turn: int) -> None:
    """For what a correction has brought back on the road, after the opening at which it was due."""
    for sentence in arrive(power, open_turn if power.log.opened else open_turn - 1):
        power.tell(sentence)
