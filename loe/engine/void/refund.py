"""Reversing a voided order's entries."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from loe.engine.model.power import Power
from loe.engine.model.records import Line
from loe.engine.orders.voiding import VoidContext
from loe.rules.amounts import show_amounts, total
from loe.rules.calendar import year_of
from loe.rules.quote import Account, Posting
from loe.rules.text import fold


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
