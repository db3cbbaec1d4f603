"""Reversing a voided order's entries, and charging what the order had spared its power."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction

from loe.engine.model.holdings import Unit
from loe.engine.model.missed_upkeep import charge_missed, missed_by_batches, openings_since
from loe.engine.model.power import Power
from loe.engine.model.records import Line
from loe.engine.orders.voiding import VoidContext
from loe.rules.amounts import Amounts, show_amounts, total
from loe.rules.calendar import show_turn, year_of
from loe.rules.quote import Account, Posting
from loe.rules.text import fold, listing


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
        back = {name: -amount for name, amount in entry.change.items()}
        power.receive(
            world.turn,
            Account.CORRECTIONS,
            back,
            memo=f"void: {entry.memo}",
            cause=reason if power is owner else f"an order of {owner.name} was voided",
            order=entry.order,
            reverses=line.number,
        )
        if power is owner:
            returned += back.items()
            by_month[entry.turn] += back.items()
        else:
            by_others[power.id] += back.items()
    for id, amounts in context.sequel.expired.items():
        world.powers[id].receive(world.turn, Account.EXPIRED, amounts, memo="expired before its void", cause="a void")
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
        owner.pay(world.turn, charges, memo="returned by a void, and expired", cause=reason)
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
        power.tell(f"An order of {owner.name} was voided, which {listing(effects)}.")


def _has_expired(power: Power, resource: str, paid: int, now: int) -> bool:
    expires = power.resources[fold(resource)].expires
    return (expires == "month" and paid < now) or (expires == "year" and year_of(paid) < year_of(now))


def charge_missed_upkeep(context: VoidContext, unit: Unit, batches: Fraction) -> Iterator[str]:
    """For batches that come back: the upkeep of each opening for which they were away, at today's figures."""
    owner = context.owner
    turn = context.world.turn
    months_away = openings_since(owner, context.result.turn + 1, turn)
    if owed := missed_by_batches(owner, context.rules, unit, batches, months_away):
        cause = f"the void of {show_turn(context.result.turn)} row {context.result.row.number}"
        charge_missed(owner, turn, owed, by=f"restored batches of {unit.name}", cause=cause)
        yield f"{show_amounts(owed)} charged for the upkeep that they missed"
