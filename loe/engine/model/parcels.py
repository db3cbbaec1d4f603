"""What a power has set aside for gifts and trades. It is still the power's until the closing."""

from collections.abc import Iterator, Set
from contextlib import contextmanager

from msgspec.structs import replace

from loe.engine.model.batches import return_batches, shrink
from loe.engine.model.castings import names
from loe.engine.model.losses import went_with_its_mage
from loe.engine.model.power import Power
from loe.engine.model.records import Parcel
from loe.rules.amounts import show_amounts
from loe.rules.numbers import show
from loe.rules.text import fold, listing, plural


def contents(parcel: Parcel) -> str:
    things = []
    if parcel.amounts:
        things.append(show_amounts(parcel.amounts))
    if parcel.castings:
        things.append(names(parcel.castings))
    if parcel.unit:
        things.append(f"{plural(show(parcel.unit.owned), 'batch')} of {parcel.unit.name}")
    return listing(things)


def unpack(power: Power, parcels: list[Parcel]) -> list[Parcel]:
    """Puts their castings and batches back in the power's hands, and returns them with the batches' present numbers.

    A casting that was countered or lost with its mage meanwhile stays gone.
    """
    spoiled = {release.casting.number for release in power.log.releases if release.spoiled}
    unpacked = [_unpack(power, parcel, spoiled) for parcel in reversed(parcels)]
    power.sort_castings()
    return unpacked[::-1]


def _unpack(power: Power, parcel: Parcel, spoiled: Set[int]) -> Parcel:
    castings = list(parcel.castings)
    if parcel.unit:
        numbers = return_batches(power, parcel.unit)
        batches = {numbers[number]: batch for number, batch in parcel.unit.batches.items()}
        parcel = replace(parcel, unit=replace(parcel.unit, batches=batches))
        castings += [
            replace(casting, batch=numbers[casting.batch])
            for casting in parcel.enchantments
            if casting.number not in spoiled
        ]
    for casting in castings:
        if not went_with_its_mage(power, casting):
            power.put(casting)
    return parcel


@contextmanager
def parcels_at_hand(power: Power) -> Iterator[None]:
    """Within the block the power holds all that it has set aside. What is left of that is then set aside again."""
    if power.log.parcels:
        power.log.parcels = unpack(power, power.log.parcels)
    try:
        yield
    finally:
        repacked = [_repack(power, parcel) for parcel in power.log.parcels]
        power.log.parcels = [parcel for parcel in repacked if parcel.wanted or contents(parcel)]


def _repack(power: Power, parcel: Parcel) -> Parcel:
    castings = tuple(casting for casting in parcel.castings if casting.number in power.castings)
    parcel = replace(parcel, castings=castings)
    if parcel.unit:
        unit = power.units[fold(parcel.unit.name)]
        batches = {
            number: replace(batch, share=min(batch.share, unit.batches[number].share))
            for number, batch in parcel.unit.batches.items()
            if number in unit.batches
        }
        enchantments = shrink(power, unit, {number: batch.share for number, batch in batches.items()})
        offered = replace(parcel.unit, batches=batches) if batches else None
        parcel = replace(parcel, unit=offered, enchantments=tuple(enchantments))
    for casting in (*parcel.castings, *parcel.enchantments):
        power.drop(casting.number)
    return parcel
