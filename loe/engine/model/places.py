"""Where a power's batches, mages and summoned beings are, and how they travel between places."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction

from msgspec.structs import replace

from loe.engine.model.batches import show_batches
from loe.engine.model.holdings import Casting, Journey, Mage, Unit, show_position
from loe.engine.model.power import Power
from loe.rules.numbers import format_number
from loe.rules.text import join_with_and, name_key, nearest

_NEARLY = 0.75
"""How alike two names of places must be for one to be suggested for the other."""


def same_place(one: str, other: str) -> bool:
    """Whether two spellings name one place."""
    return name_key(one) == name_key(other)


def known_places(power: Power) -> dict[str, str]:
    """By folded name, where the power has something or is sending something. It shows nothing of any other power."""
    places = []
    for unit in power.units.values():
        places += [unit.place, *(batch.journey.to if batch.journey else batch.place for batch in unit.batches.values())]
    places += (each.journey.to if each.journey else each.place for each in _travellers(power))
    places += (build.place for build in power.builds)
    places += (asset.place for asset in (*power.assets, *(purchase.asset for purchase in power.purchases)))
    known: dict[str, str] = {}
    for place in filter(None, dict.fromkeys(places)):
        known.setdefault(name_key(place), place)
    return known


def _travellers(power: Power) -> list[Mage | Casting]:
    return [*power.mages.values(), *power.castings.values()]


def similar_place(place: str, known: Mapping[str, str]) -> str | None:
    """The known place that an unknown one may be a slip for."""
    return None if name_key(place) in known else nearest(place, known.values(), cutoff=_NEARLY)


def at_place(place: str) -> str:
    """The end of a phrase, such as ` at Ford`; nothing if there is no place."""
    return f" at {place}" if place else ""


def where_they_are(travellers: Iterable[Mage | Casting]) -> str:
    """Words for where some mages are, or some summonings by their shares of a batch."""
    counts = defaultdict[str, Fraction](Fraction)
    for each in travellers:
        counts[show_position(each.journey or each.place)] += each.share if isinstance(each, Casting) else 1
    return join_with_and(f"{format_number(count)} {position}" for position, count in counts.items()) or "none"


def send_batches(power: Power, unit: Unit, numbers: Iterable[int], to: str | Journey) -> None:
    """Puts those batches at a place or on a journey. Their enchantments go with them."""
    sent = {number: unit.placed(unit.batches[number], to) for number in numbers}
    power.put(replace(unit, batches=unit.batches | sent))
    for number, batch in sent.items():
        for enchantment in tuple(power.index.on_batch.get((unit.name, number), ())):
            power.put(replace(power.castings[enchantment], place=unit.place_of(batch)))


def send(power: Power, travellers: Iterable[Mage | Casting], to: str | Journey) -> None:
    """Puts mages or summoned beings at a place or on a journey."""
    place, journey = ("", to) if isinstance(to, Journey) else (to, None)
    for each in travellers:
        power.put(replace(each, place=place, journey=journey))


def arrive(power: Power, turn: int) -> Iterator[str]:
    """Ends the journeys that are due, with a sentence for each place reached."""
    arrivals: dict[str, list[str]] = {}
    for key in list(power.units):
        for journey, shares in power.units[key].on_the_road().items():
            if journey.due <= turn:
                send_batches(power, power.units[key], shares, journey.to)
                arrivals.setdefault(journey.to, []).append(f"{power.units[key].name} {show_batches(shares)}")
    for each in _travellers(power):
        if each.journey and each.journey.due <= turn:
            send(power, [each], each.journey.to)
            circle = each.circle if isinstance(each, Mage) else ""
            arrivals.setdefault(each.journey.to, []).append(circle or each.name)
    for place, names in arrivals.items():
        yield f"Arrived at {place}: {join_with_and(dict.fromkeys(names))}."
