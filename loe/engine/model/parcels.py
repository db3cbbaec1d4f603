"""Gifts and trades on their way: what a power has set aside until the closing, and its delivery."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Set
from contextlib import contextmanager
from decimal import Decimal
from itertools import chain, count

from msgspec.structs import replace

from loe.engine.model.batches import count_batches, return_batches, shrink, with_batches
from loe.engine.model.castings import names, went_with_its_mage
from loe.engine.model.holdings import Casting, Form, State, Unit
from loe.engine.model.power import Power
from loe.engine.model.records import EntryKind, Parcel
from loe.rules import limits
from loe.rules.amounts import Account, show_amounts
from loe.rules.calendar import show_turn
from loe.rules.text import join_with_and, name_key


def contents(parcel: Parcel) -> str:
    """Lists what a parcel holds, in words."""
    things = []
    if parcel.amounts:
        things.append(show_amounts(parcel.amounts))
    if parcel.castings:
        things.append(names(parcel.castings))
    if parcel.unit:
        things.append(f"{count_batches(parcel.unit.owned)} of {parcel.unit.name}")
    return join_with_and(things)


def unpack(power: Power, parcels: list[Parcel]) -> list[Parcel]:
    """Puts the parcels' castings and batches back in the power's hands.

    Returns the parcels with the batches' present numbers. A casting that was countered or lost meanwhile stays gone.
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
    """Gives the power back all that it has set aside, and after the block sets aside what is left of it.

    A unit that the block leaves alone is split just as it was, since taking a part back can renumber it.
    """
    packed = power.copy()
    if power.log.parcels:
        power.log.parcels = unpack(power, power.log.parcels)
    at_hand = dict(power.units)
    try:
        yield
    finally:
        untouched = {key for key, unit in packed.units.items() if power.units[key] == at_hand[key]}
        repacked = [_repack(power, parcel) for parcel in power.log.parcels]
        for position, parcel in enumerate(packed.log.parcels):
            if parcel.unit and (key := name_key(parcel.unit.name)) in untouched:
                power.units[key] = packed.units[key]
                repacked[position] = replace(repacked[position], unit=parcel.unit)
        power.log.parcels = [parcel for parcel in repacked if parcel.wanted or contents(parcel)]


def _repack(power: Power, parcel: Parcel) -> Parcel:
    castings = tuple(casting for casting in parcel.castings if casting.number in power.castings)
    parcel = replace(parcel, castings=castings)
    if parcel.unit:
        unit = power.units[name_key(parcel.unit.name)]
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


class Room:
    """What a power holds against each limit, counting all that is on its way in or may yet come back."""

    def __init__(self, power: Power) -> None:
        self.power = power
        self._castings = len(power.castings)
        self._balances = defaultdict(Decimal, {name_key(name): balance for name, balance in power.balances.items()})
        self._batches = Counter({unit.name: len(unit.batches) for unit in power.units.values()})
        for build in power.builds:
            self._batches[build.unit] += math.ceil(build.batches)
        for parcel in power.log.parcels:
            self.reserve(parcel, power)

    def lacking_for(self, parcel: Parcel, sender: Power) -> str:
        """Names what the parcel would take past its limit, if anything. A gift comes unasked, so must leave room."""
        most_castings = limits.CASTINGS if parcel.wanted else limits.CASTINGS_AFTER_A_GIFT
        if parcel.castings and self._castings + len(parcel.castings) > most_castings:
            return "castings"
        new = {name_key(name) for name in parcel.amounts if name_key(name) not in self._balances}
        if new and len(self._balances) + len(new) > limits.RESOURCES:
            return "kinds of resource"
        for name, amount in parcel.amounts.items():
            if self._balances.get(name_key(name), 0) + amount > limits.AMOUNT:
                return name
        if parcel.unit:
            name = _matching_unit(self.power, parcel.unit, sender).name
            if self._batches[name] + len(parcel.unit.batches) > limits.BATCHES:
                return f"batches of {name}"
        return ""

    def reserve(self, parcel: Parcel, sender: Power) -> None:
        """Counts the parcel as held."""
        self._castings += len(parcel.castings)
        for name, amount in parcel.amounts.items():
            self._balances[name_key(name)] += amount
        if parcel.unit:
            self._batches[_matching_unit(self.power, parcel.unit, sender).name] += len(parcel.unit.batches)


def deliver(sender: Power, receiver: Power, parcel: Parcel, turn: int) -> None:
    """Gives a parcel to its receiver, who learns what arrived and from whom, and nothing else about the sender."""
    account = Account.TRADES if parcel.wanted else Account.GIFTS
    memo = f"trade with {sender.name}" if parcel.wanted else f"gift from {sender.name}"
    cause = f"{show_turn(turn)}, an order of {sender.name}"
    receiver.receive(turn, account, parcel.amounts, memo, cause, kind=EntryKind.DELIVERY, order=parcel.order)
    hand_over(sender, receiver, parcel)
    receiver.tell(f"Received by {memo}: {contents(parcel)}.")


def hand_over(sender: Power, receiver: Power, parcel: Parcel, vessel: str = "") -> None:
    """Gives the receiver a parcel's castings and batches. With no `vessel`, each casting comes in one of its own."""
    for casting in parcel.castings:
        received = _in_new_hands(casting, sender, receiver, parcel)
        receiver.put(replace(received, vessel=vessel or received.vessel))
    if parcel.unit:
        unit = _matching_unit(receiver, parcel.unit, sender)
        receiver.put(with_batches(unit, parcel.unit.owned, origin=parcel.order, place=parcel.place))


def _in_new_hands(casting: Casting, sender: Power, receiver: Power, parcel: Parcel) -> Casting:
    """A summoning brings the design of its beings. A casting is kept apart from a different one of its name."""
    number = receiver.next_casting()
    unit = casting.unit if casting.form is Form.SUMMONING else ""
    if beings := sender.units.get(name_key(unit)):
        receiver.put(matching := _matching_unit(receiver, beings, sender))
        unit = matching.name
    own = next(receiver.named(casting.name, *State), casting)
    is_alike = (own.description, own.rank) == (casting.description, casting.rank)
    name = casting.name if is_alike else f"{casting.name[:60]} ({sender.name[:30]})"
    vessel = f"vessel {number} from {sender.name}"[: limits.NAME_LENGTH]
    return replace(casting, number=number, name=name, mage="", vessel=vessel, unit=unit, via=parcel.order)


def _matching_unit(receiver: Power, unit: Unit, sender: Power) -> Unit:
    """The receiver's unit of that name and design; a different design of that name is kept apart."""
    suffixes = (f" {n}" if n > 1 else "" for n in count(1))
    candidates = chain([unit.name], (f"{unit.name[:60]} ({sender.name[:30]}{suffix})" for suffix in suffixes))
    owned = (receiver.units.get(name_key(name), Unit(name, unit.design, is_foreign=True)) for name in candidates)
    return next(mine for mine in owned if mine.design == unit.design)
