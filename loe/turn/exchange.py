"""Gifts and trades between powers, at the closing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction

from msgspec.structs import replace

from loe.rules import limits
from loe.rules.amounts import show_amounts
from loe.rules.calendar import show_turn
from loe.rules.numbers import show
from loe.rules.quote import Account
from loe.rules.text import fold, listing, plural
from loe.turn.batches import with_batches
from loe.turn.castings import names
from loe.turn.holdings import Batch, Casting, Form, Unit
from loe.turn.power import Power
from loe.turn.records import Parcel


def match_trades(powers: Sequence[Power], turn: int) -> None:
    """A trade is made if the other power's row mirrors it. An offer that nobody mirrors comes back."""
    waiting: dict[object, list[tuple[Power, Parcel]]] = {}
    for power in powers:
        for parcel in (parcel for parcel in power.log.parcels if parcel.wanted):
            offered, wanted = frozenset(_offered(parcel).items()), frozenset(parcel.wanted.items())
            if mirrors := waiting.get((parcel.to, power.id, wanted, offered)):
                other, theirs = mirrors.pop(0)
                _note(power, parcel, "The trade was made.", theirs.order)
                _note(other, theirs, "The trade was made.", parcel.order)
            else:
                waiting.setdefault((power.id, parcel.to, offered, wanted), []).append((power, parcel))
    for unmatched in waiting.values():
        for power, parcel in unmatched:
            _take_back(power, parcel, turn)


def _offered(parcel: Parcel) -> dict[str, Fraction]:
    offered = {fold(name): Fraction(amount) for name, amount in parcel.amounts.items()}
    offered |= {name: Fraction(count) for name, count in Counter(fold(c.name) for c in parcel.castings).items()}
    return offered | ({fold(parcel.unit.name): parcel.unit.owned} if parcel.unit else {})


def _note(power: Power, parcel: Parcel, outcome: str, partner: str = "") -> None:
    power.log.results = [
        replace(result, outcome=outcome, partner=partner) if result.id == parcel.order else result
        for result in power.log.results
    ]


def _take_back(power: Power, parcel: Parcel, turn: int) -> None:
    power.log.parcels.remove(parcel)
    power.receive(
        turn, Account.TRADES, parcel.amounts, "trade not matched: returned", show_turn(turn), order=parcel.order
    )
    for casting in (*parcel.castings, *parcel.enchantments):
        power.put(casting)
    if parcel.unit:
        unit = power.units[fold(parcel.unit.name)]
        batches = dict(unit.batches)
        for number, batch in parcel.unit.batches.items():
            batches[number] = replace(batch, share=batch.share + batches.get(number, Batch(Fraction(0))).share)
        power.put(replace(unit, batches=dict(sorted(batches.items()))))
    _note(power, parcel, "No matching trade was ordered, so the offer came back.")
    power.tell(
        f"No matching trade was ordered for your offer of {_contents(parcel)}, so it came back.", "trade-unmatched"
    )


def deliver(sender: Power, receiver: Power, parcel: Parcel, turn: int) -> None:
    """The receiver learns what arrived and from whom, and nothing else about the sender."""
    kind, account = ("trade with", Account.TRADES) if parcel.wanted else ("gift from", Account.GIFTS)
    cause = f"{show_turn(turn)}, an order of {sender.name}"
    receiver.receive(turn, account, parcel.amounts, f"{kind} {sender.name}", cause, order=parcel.order)
    for casting in parcel.castings:
        receiver.put(_in_new_hands(casting, receiver.next_casting(), sender, parcel))
    if parcel.unit:
        receiver.put(with_batches(_matching_unit(receiver, parcel.unit, sender), parcel.unit.owned, parcel.order))
    receiver.tell(f"Received by {kind} {sender.name}: {_contents(parcel)}.")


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


def _contents(parcel: Parcel) -> str:
    batches = f"{plural(show(parcel.unit.owned), 'batch')} of {parcel.unit.name}" if parcel.unit else ""
    return listing(filter(None, (parcel.amounts and show_amounts(parcel.amounts), names(parcel.castings), batches)))
