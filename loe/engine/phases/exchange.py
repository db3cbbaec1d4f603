"""Gifts and trades between powers, at the closing."""

from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction

from msgspec.structs import replace

from loe.engine.model.castings import abandon
from loe.engine.model.parcels import Room, contents, unpack
from loe.engine.model.power import Power
from loe.engine.model.records import EntryKind, Parcel
from loe.engine.model.situation import Situation
from loe.rules.amounts import DRAFT, INDUSTRY, WEALTH
from loe.rules.calendar import show_turn
from loe.rules.magic import parse_magic
from loe.rules.problems import Unreadable
from loe.rules.quote import Account
from loe.rules.text import name_key
from loe.rules.units import Kind

_MADE = "The trade was made."
_UNMATCHED = "No trade matched it, so the offer came back."
_UNDELIVERABLE = "It could not be delivered, so it came back."


def settle_exchanges(powers: Sequence[Power], situation: Situation) -> None:
    """Matches the trades. An offer that nobody mirrors goes back, as does whatever its receiver has no room for."""
    partners = _match_trades(powers, situation)
    undeliverable = set(_without_room(powers, partners))
    for power in powers:
        if power.log.parcels:
            _conclude_parcels(power, partners, undeliverable, situation.turn)


def _match_trades(powers: Sequence[Power], situation: Situation) -> dict[str, Parcel]:
    """By order, the other power's offer that mirrors it."""
    waiting: dict[object, deque[Parcel]] = {}
    partners = {}
    by_id = {power.id: power for power in powers}
    for power in powers:
        for parcel in power.log.parcels:
            receiver = by_id.get(parcel.to)
            if not parcel.wanted or not receiver or _passes_for_another_thing(parcel, power, receiver, situation):
                continue
            offered = frozenset(_offered(parcel).items())
            wanted = frozenset(parcel.wanted.items())
            if mirrors := waiting.get((parcel.to, power.id, wanted, offered)):
                theirs = mirrors.popleft()
                partners[parcel.order] = theirs
                partners[theirs.order] = parcel
            else:
                waiting.setdefault((power.id, parcel.to, offered, wanted), deque()).append(parcel)
    return partners


def _passes_for_another_thing(parcel: Parcel, sender: Power, receiver: Power, situation: Situation) -> bool:
    """Whether the offer has something under a name by which its receiver would be asking for something else.

    A name means a resource if it can, then batches or an asset, then a spell in the receiver's Spellbook.
    """
    resources = {*map(name_key, (WEALTH, INDUSTRY, DRAFT)), *sender.resources, *receiver.resources}
    if parcel.unit:
        return name_key(parcel.unit.name) in resources
    if not parcel.castings:
        return False
    name = name_key(parcel.castings[0].name)
    units = (power.units[name] for power in (sender, receiver) if name in power.units)
    if name in resources or name in situation.catalogue or any(unit.design.kind is not Kind.SUMMONED for unit in units):
        return True
    with suppress(KeyError, Unreadable):
        magic = parse_magic(receiver.spellbook[name].magic, situation.rules.categories)
        return any(casting.magic != magic for casting in parcel.castings)
    return False


def _offered(parcel: Parcel) -> dict[str, Fraction]:
    offered = {name_key(name): Fraction(amount) for name, amount in parcel.amounts.items()}
    castings = Counter(name_key(casting.name) for casting in parcel.castings)
    offered |= {name: Fraction(count) for name, count in castings.items()}
    if parcel.unit:
        offered[name_key(parcel.unit.name)] = parcel.unit.owned
    return offered


def _without_room(powers: Sequence[Power], partners: Mapping[str, Parcel]) -> Iterator[str]:
    """The orders whose parcels would take a receiver past a limit. A trade fails on both sides or on neither."""
    senders = {parcel.order: power for power in powers for parcel in power.log.parcels}
    rooms = {power.id: Room(power) for power in powers}
    decided: set[str] = set()
    for parcel in (parcel for power in powers for parcel in power.log.parcels):
        partner = partners.get(parcel.order)
        if parcel.order in decided or parcel.to not in rooms or (parcel.wanted and not partner):
            continue
        sides = [parcel, partner] if partner else [parcel]
        decided.update(side.order for side in sides)
        crowded = False
        for side in sides:
            room = rooms[side.to]
            sender = senders[side.order]
            if lacking := room.lacking_for(side, sender):
                crowded = True
                text = f"{sender.name} sent you {contents(side)}, which went back: you have no room for more {lacking}."
                room.power.tell(text, code="no-room")
        for side in sides:
            if crowded:
                yield side.order
            else:
                rooms[side.to].reserve(side, senders[side.order])


def _conclude_parcels(power: Power, partners: Mapping[str, Parcel], undeliverable: set[str], turn: int) -> None:
    parcels = {parcel.order: parcel for parcel in power.log.parcels}
    returning = []
    for position, result in enumerate(power.log.results):
        parcel = parcels.get(result.id)
        if not parcel:
            continue
        if result.id in undeliverable:
            power.log.results[position] = replace(result, remarks=_UNDELIVERABLE, returned=True)
            power.tell(f"Your {contents(parcel)} could not be delivered, and came back.", code="not-delivered")
            returning.append(parcel)
        elif result.id in partners:
            power.log.results[position] = replace(result, remarks=_MADE, partner=partners[result.id].order)
            _abandon_enchantments(power, parcel, turn)
        elif not parcel.wanted:
            _abandon_enchantments(power, parcel, turn)
        else:
            power.log.results[position] = replace(result, remarks=_UNMATCHED, returned=True)
            returning.append(parcel)
            if offer := contents(parcel):
                text = f"No matching trade was ordered for your offer of {offer}, so it came back."
                power.tell(text, code="trade-unmatched")
    _take_back(power, returning, turn)


def _abandon_enchantments(power: Power, parcel: Parcel, turn: int) -> None:
    for casting in reversed(parcel.enchantments):
        abandon(power, turn, casting)


def take_back_offers(power: Power, turn: int) -> list[Parcel]:
    """Gives the power back its trade offers, as if nobody had matched them, and returns them."""
    offers = [parcel for parcel in power.log.parcels if parcel.wanted]
    _take_back(power, offers, turn)
    return offers


def _take_back(power: Power, parcels: list[Parcel], turn: int) -> None:
    if not parcels:
        return
    orders = {parcel.order for parcel in parcels}
    power.log.parcels = [parcel for parcel in power.log.parcels if parcel.order not in orders]
    for parcel in reversed(parcels):
        account = Account.TRADES if parcel.wanted else Account.GIFTS
        memo = "trade not matched: returned" if parcel.wanted else "gift not delivered: returned"
        power.receive(turn, account, parcel.amounts, memo, show_turn(turn), kind=EntryKind.RETURN, order=parcel.order)
    unpack(power, parcels)
