"""Reversing a voided order's entries, and charging what the order had spared its power."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction

from loe.engine.model.holdings import Unit
from loe.engine.model.power import Power
from loe.engine.model.records import Line
from loe.engine.orders.voiding import VoidContext
from loe.rules.amounts import show_amounts, total
from loe.rules.calendar import show_turn, year_of
from loe.rules.numbers import round_up
from loe.rules.quote import Account, Posting
from loe.rules.text import fold
from loe.rules.units import upkeep_per_batch


def refund(context: VoidContext, lines: Sequence[Line], reason: str) -> Iterator[str]:
    """What would have expired unspent in the meantime expires now, so that a void carries nothing forward."""
    world = context.world
    owner = context.owner
    returned: list[tuple[str, Decimal]] = []
    overdue: list[tuple[str, Decimal]] = []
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
            overdue += [term for term in back.items() if _has_expired(owner, term[0], entry.turn, world.turn)]
        else:
            power.tell(f"An order of {owner.name} was voided, which takes back {show_amounts(entry.change)}.")
    yield f"{show_amounts(total(returned))} returned"

    expired = {name: amount for name, amount in total(overdue).items() if amount > 0}
    if expired:
        charges = [Posting(Account.EXPIRED, name, amount) for name, amount in expired.items()]
        owner.pay(world.turn, charges, memo="returned by a void, and expired", cause=reason)
        yield f"{show_amounts(expired)} of that expired, as it would have if unspent"


def _has_expired(power: Power, resource: str, paid: int, now: int) -> bool:
    expires = power.resources[fold(resource)].expires
    return (expires == "month" and paid < now) or (expires == "year" and year_of(paid) < year_of(now))


def charge_missed_upkeep(context: VoidContext, unit: Unit, batches: Fraction) -> Iterator[str]:
    """For batches that come back: the upkeep of each opening for which they were away, at today's figures."""
    owner = context.owner
    turn = context.world.turn
    last_opened = turn if owner.log.opened else turn - 1
    months_away = range(context.result.turn + 1, last_opened + 1)
    missed = sum(context.rules.units_pay_upkeep(month) for month in months_away)
    owed = {
        owner.resources[fold(name)].name: round_up(figure * batches) * missed
        for name, figure in upkeep_per_batch(unit.design).items()
        if fold(name) in owner.resources
    }
    if any(owed.values()):
        charges = [Posting(Account.CORRECTIONS, name, amount) for name, amount in owed.items()]
        cause = f"the void of {show_turn(context.result.turn)} row {context.result.row.number}"
        owner.pay(turn, charges, memo=f"upkeep missed by restored batches of {unit.name}", cause=cause)
        yield f"{show_amounts(owed)} charged for the upkeep that they missed"
