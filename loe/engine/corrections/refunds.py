"""What a correction pays back or charges: reversed entries, less expired income, and missed upkeep."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from loe.engine.model.power import Power
from loe.engine.model.records import Entry, EntryKind, Line
from loe.engine.model.world import World
from loe.engine.orders.void_rule import VoidContext
from loe.rules.amounts import ETHER, ZERO, Amounts, show_amounts, total
from loe.rules.calendar import month_of, year_of, year_start
from loe.rules.house import HouseRules
from loe.rules.numbers import round_up
from loe.rules.quote import Account, Posting
from loe.rules.text import join_with_and, name_key
from loe.rules.units import upkeep_per_batch


class _Stock(NamedTuple):
    """One power's resource in one of the periods at whose end it expires."""

    power: int
    resource: str
    first_turn: int


def expired_income(world: World, order: str, lines: Sequence[Line]) -> dict[int, Amounts]:
    """By power. `lines` are all those from the start of the order's year.

    Without the order, less would have expired. What an earlier void has counted is not counted again.
    """
    voided_in = {line.entry.reverses: line.entry.turn for line in lines if line.entry.reverses}
    brought = defaultdict[_Stock, Decimal](Decimal)
    expired = defaultdict[_Stock, Decimal](Decimal)
    for line in lines:
        entry = line.entry
        for stock, amount in _changes(world, entry):
            if entry.order == order:
                brought[stock] += amount
            elif entry.kind is EntryKind.EXPIRY:
                expired[stock] -= amount
            elif entry.order and line.number in voided_in:
                void_period = _first_turn(world, stock.power, stock.resource, voided_in[line.number])
                expired[stock] -= amount if void_period != stock.first_turn else ZERO

    found = defaultdict[int, list[tuple[str, Decimal]]](list)
    for stock, amount in brought.items():
        if (unspent := min(amount, expired[stock])) > 0:
            found[stock.power].append((stock.resource, unspent))
    return {power: total(terms) for power, terms in found.items()}


def _changes(world: World, entry: Entry) -> list[tuple[_Stock, Decimal]]:
    """Of the resources that expire. What is delivered at a month's end counts with the next month."""
    changes = []
    turn = entry.turn + 1 if entry.kind is EntryKind.DELIVERY else entry.turn
    for name, amount in entry.change.items():
        first_turn = _first_turn(world, entry.power, name, turn)
        if first_turn is not None:
            changes.append((_Stock(entry.power, name, first_turn), amount))
    return changes


def _first_turn(world: World, power: int, resource: str, turn: int) -> int | None:
    """Of the period that holds the turn. None if the resource never expires."""
    row = world.powers[power].resources.get(name_key(resource))
    if row and row.expires == "month":
        return turn
    return year_start(turn) if row and row.expires == "year" else None


def refund(context: VoidContext, lines: Sequence[Line], reason: str) -> Iterator[str]:
    """What would have expired unspent in the meantime expires now, so that a void carries nothing forward.

    Income that did expire unspent is not taken back, since it is gone already.
    """
    world = context.world
    owner = context.owner
    returned: list[tuple[str, Decimal]] = []
    by_month = defaultdict[int, list[tuple[str, Decimal]]](list)
    by_others = defaultdict[int, list[tuple[str, Decimal]]](list)
    for line in lines:
        entry = line.entry
        if entry.order != context.result.id:
            continue
        power = world.powers[entry.power]
        back = reverse(power, world.turn, line, reason if power is owner else f"an order of {owner.name} was voided")
        if power is owner:
            returned += back.items()
            by_month[entry.turn] += back.items()
        else:
            by_others[power.id] += back.items()
    for id, amounts in context.sequel.expired.items():
        world.powers[id].receive(
            world.turn, Account.EXPIRED, amounts, "expired before its void", "a void", kind=EntryKind.CORRECTION
        )
        if id == owner.id:
            returned += amounts.items()
        else:
            by_others[id] += amounts.items()
    for id, changes in by_others.items():
        _tell_other_power(world.powers[id], owner, total(changes))
    given, taken = _by_sign(total(returned))
    yield f"{show_amounts(given)} returned"
    if taken:
        yield f"{show_amounts(taken)} taken back"

    expired = total(
        (name, amount)
        for month, changes in by_month.items()
        for name, amount in total(changes).items()
        if amount > 0 and _has_expired(owner, name, month, world.turn)
    )
    if expired:
        charges = [Posting(Account.EXPIRED, name, amount) for name, amount in expired.items()]
        owner.pay(world.turn, charges, "returned by a void, and expired", reason, kind=EntryKind.CORRECTION)
        yield f"{show_amounts(expired)} of that expired, as it would have if unspent"


def _by_sign(change: Amounts) -> tuple[Amounts, Amounts]:
    """What is gained and what is lost, both as positive figures."""
    gained = {name: amount for name, amount in change.items() if amount > 0}
    lost = {name: -amount for name, amount in change.items() if amount < 0}
    return gained, lost


def _tell_other_power(power: Power, owner: Power, change: Amounts) -> None:
    given, taken = _by_sign(change)
    effects = [f"{verb} {show_amounts(some)}" for verb, some in (("takes back", taken), ("returns", given)) if some]
    if effects:
        power.tell(f"An order of {owner.name} was voided, which {join_with_and(effects)}.")


def _has_expired(power: Power, resource: str, paid: int, now: int) -> bool:
    expires = power.resources[name_key(resource)].expires
    return (expires == "month" and paid < now) or (expires == "year" and year_of(paid) < year_of(now))


def charge_missed_upkeep(power: Power, was: Power, rules: HouseRules, *, since: int, turn: int, cause: str) -> Amounts:
    """Charge the batches and mages that the power has and `was` lacks for each opening from the month `since` on."""
    months = range(since, turn + 1 if was.log.opened else turn)
    times = sum(map(rules.units_pay_upkeep, months))
    owed = [
        (power.resources[name_key(name)].name, round_up(figure * (unit.owned - was.units[key].owned)) * times)
        for key, unit in power.units.items()
        for name, figure in upkeep_per_batch(unit.design).items()
        if unit.owned > was.units[key].owned and name_key(name) in power.resources
    ]
    new_years = sum(month_of(month) == 1 for month in months)
    revived = (mage for key, mage in power.mages.items() if mage.status != "dead" == was.mages[key].status)
    missed = total([*owed, *((ETHER, mage.upkeep * new_years) for mage in revived)])
    charges = [Posting(Account.CORRECTIONS, name, amount) for name, amount in missed.items()]
    power.pay(turn, charges, "upkeep missed by what came back", cause, kind=EntryKind.CORRECTION)
    return missed


def reverse(power: Power, turn: int, line: Line, cause: str) -> Amounts:
    """Post the opposite of a ledger entry, and return what that does to the power's balances."""
    entry = line.entry
    back = {name: -amount for name, amount in entry.change.items()}
    memo = f"void: {entry.memo}"
    kind = EntryKind.REVERSAL
    power.receive(turn, Account.CORRECTIONS, back, memo, cause, kind=kind, order=entry.order, reverses=line.number)
    return back
