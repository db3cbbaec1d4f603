"""Gifts and trades between powers, at the closing."""

from collections import Counter, deque
from collections.abc import Container, Iterator, Mapping, Sequence
from fractions import Fraction

from msgspec.structs import replace

from loe.engine.model.batches import return_batches, with_batches
from loe.engine.model.castings import abandon, names
from loe.engine.model.holdings import Casting, Form, Unit
from loe.engine.model.losses import went_with_its_mage
from loe.engine.model.power import Power
from loe.engine.model.records import Parcel
from loe.rules import limits
from loe.rules.amounts import show_amounts
from loe.rules.calendar import show_turn
from loe.rules.numbers import show
from loe.rules.quote import Account
from loe.rules.text import fold, listing, plural


def match_trades(powers: Sequence[Power], turn: int) -> None:
    """A trade is made if the other power's row mirrors it. An offer that nobody mirrors comes back."""
    waiting: dict[object, deque[Parcel]] = {}
    partners: dict[str, str] = {}
    for power in powers:
        for parcel in (parcel for parcel in power.log.parcels if parcel.wanted):
            offered, wanted = frozenset(_offered(parcel).items()), frozenset(parcel.wanted.items())
            if mirrors := waiting.get((parcel.to, power.id, wanted, offered)):
                theirs = mirrors.popleft()
                partners |= {parcel.order: theirs.order, theirs.order: parcel.order}
            else:
                waiting.setdefault((power.id, parcel.to, offered, wanted), deque()).append(parcel)
    for power in powers:
        if offers := {parcel.order: parcel for parcel in power.log.parcels if parcel.wanted}:
            _conclude(power, offers, partners, turn)


def _conclude(power: Power, offers: Mapping[str, Parcel], partners: Mapping[str, str], turn: int) -> None:
    for position, result in enumerate(power.log.results):
        if result.id in partners:
            power.log.results[position] = replace(result, outcome="The trade was made.", partner=partners[result.id])
            for casting in reversed(offers[result.id].enchantments):
                abandon(power, turn, casting)
        elif result.id in offers:
            outcome = "No trade matched it, so the offer came back."
            power.log.results[position] = replace(result, outcome=outcome, returned=True)
    for parcel in take_back(power, turn, partners):
        text = f"No matching trade was ordered for your offer of {contents(parcel)}, so it came back."
        power.tell(text, "trade-unmatched")


def _offered(parcel: Parcel) -> dict[str, Fraction]:
    offered = {fold(name): Fraction(amount) for name, amount in parcel.amounts.items()}
    offered |= {name: Fraction(count) for name, count in Counter(fold(c.name) for c in parcel.castings).items()}
    return offered | ({fold(parcel.unit.name): parcel.unit.owned} if parcel.unit else {})


def take_back(power: Power, turn: int, matched: Container[str] = ()) -> list[Parcel]:
    """Returns its other offers to the power, less any casting that was countered or lost with its mage meanwhile."""
    unmatched = [parcel for parcel in power.log.parcels if parcel.wanted and parcel.order not in matched]
    if not unmatched:
        return []
    power.log.parcels = [parcel for parcel in power.log.parcels if not parcel.wanted or parcel.order in matched]
    spoiled = {release.casting.number for release in power.log.releases if release.spoiled}
    for parcel in reversed(unmatched):
        memo = "trade not matched: returned"
        power.receive(turn, Account.TRADES, parcel.amounts, memo, show_turn(turn), order=parcel.order)
        numbers = return_batches(power, parcel.unit) if parcel.unit else {}
        enchantments = (replace(c, batch=numbers[c.batch]) for c in parcel.enchantments if c.number not in spoiled)
        for casting in (*parcel.castings, *enchantments):
            if not went_with_its_mage(power, casting):
                power.put(casting)
    power.sort_castings()
    return unmatched


def deliver(sender: Power, receiver: Power, parcel: Parcel, turn: int) -> None:
    """The receiver learns what arrived and from whom, and nothing else about the sender."""
    kind, account = ("trade with", Account.TRADES) if parcel.wanted else ("gift from", Account.GIFTS)
    cause = f"{show_turn(turn)}, an order of {sender.name}"
    receiver.receive(turn, account, parcel.amounts, f"{kind} {sender.name}", cause, order=parcel.order)
    for casting in parcel.castings:
        receiver.put(_in_new_hands(casting, receiver.next_casting(), sender, parcel))
    if parcel.unit:
        receiver.put(with_batches(_matching_unit(receiver, parcel.unit, sender), parcel.unit.owned, parcel.order))
    receiver.tell(f"Received by {kind} {sender.name}: {contents(parcel)}.")


def _in_new_hands(casting: Casting, number: int, sender: Power, parcel: Parcel) -> Casting:
    unit = casting.unit if casting.form is Form.SUMMONING else ""
    vessel = f"vessel {number} from {sender.name}"[: limits.NAME_LENGTH]
    return replace(casting, number=number, mage="", vessel=vessel, unit=unit, via=parcel.order)


def _matching_unit(receiver: Power, unit: Unit, sender: Power) -> Unit:
    """The receiver's unit of that name and design; a different design of that name is kept apart."""

    def candidates() -> Iterator[str]:
        yield unit.name
        for n in range(1, len(receiver.units) + 2):
            yield f"{unit.name[:60]} ({sender.name[:30]}{f' {n}' if n > 1 else ''})"

    owned = (receiver.units.get(fold(name), Unit(name, unit.design)) for name in candidates())
    return next(mine for mine in owned if mine.design == unit.design)


def contents(parcel: Parcel) -> str:
    batches = f"{plural(show(parcel.unit.owned), 'batch')} of {parcel.unit.name}" if parcel.unit else ""
    return listing(filter(None, (parcel.amounts and show_amounts(parcel.amounts), names(parcel.castings), batches)))
