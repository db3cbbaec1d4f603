"""What a correction does to the books. It is the same for an order and for an event."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from msgspec import Struct, field

from loe.engine.model.assets import complete, finish_overdue, take_back_gains
from loe.engine.model.holdings import Purchase
from loe.engine.model.power import Power
from loe.engine.model.records import EntryKind, Line
from loe.engine.model.world import World
from loe.rules.amounts import Account, Amounts, show_amounts, total


class Adjustment(Struct, frozen=True, omit_defaults=True):
    """A change to one power's balances that belongs to an earlier month."""

    power: int
    closing: int
    """The first month at whose closing it would have been in hand."""
    change: Amounts
    memo: str = ""
    account: Account = Account.CORRECTIONS


class Restatement(Struct, frozen=True, omit_defaults=True):
    """How the openings and closings since an order or an event would have gone without it."""

    adjustments: tuple[Adjustment, ...] = ()
    """The differences in income, upkeep and expiry."""
    trainings_missed: dict[int, list[Purchase]] = field(default_factory=dict)
    """By power, those that came to nothing only because of it."""
    trainings_undue: dict[int, list[Purchase]] = field(default_factory=dict)
    """By power, those that would have come to nothing without it."""


def reversal_of(line: Line) -> Adjustment:
    """Return the opposite of a ledger entry. What is delivered at a month's end counts with the next month."""
    entry = line.entry
    closing = entry.turn + 1 if entry.kind is EntryKind.DELIVERY else entry.turn
    return Adjustment(entry.power, closing, {name: -amount for name, amount in entry.change.items()})


def net_changes(adjustments: Iterable[Adjustment]) -> defaultdict[int, Amounts]:
    """Return what the adjustments come to, by power."""
    net = defaultdict[int, Amounts](dict)
    for each in adjustments:
        net[each.power] = total([*net[each.power].items(), *each.change.items()])
    return net


def put_right(world: World, lines: Iterable[Line], restatement: Restatement, cause: Callable[[Power], str]) -> None:
    """Reverse the ledger `lines`, post the restatement, and complete what would have arrived by now.

    `cause` gives what each power's statement says of why.
    """
    turn = world.turn
    for line in lines:
        entry = line.entry
        power = world.powers[entry.power]
        power.receive(
            turn,
            Account.CORRECTIONS,
            reversal_of(line).change,
            f"void: {entry.memo}",
            cause(power),
            kind=EntryKind.REVERSAL,
            order=entry.order,
            reverses=line.number,
        )
    for each in restatement.adjustments:
        power = world.powers[each.power]
        power.receive(turn, each.account, each.change, each.memo, cause(power), kind=EntryKind.CORRECTION)
    for power in world.powers.values():
        for training in restatement.trainings_undue.get(power.id, ()):
            for phrase in take_back_gains(power, turn, training.asset.origin, training.mage):
                power.tell(f"{phrase}.")
        for training in restatement.trainings_missed.get(power.id, ()):
            power.tell(complete(power, training))
    for power in world.playing:
        finish_overdue(power, turn)


def describe_change(before: Amounts, power: Power, restatement: Restatement) -> list[str]:
    """Return phrases for how a correction has moved the power's balances from `before`."""
    change = total([*power.balances.items(), *((name, -held) for name, held in before.items())])
    returned = {name: amount for name, amount in change.items() if amount > 0}
    taken = {name: -amount for name, amount in change.items() if amount < 0}
    phrases = [f"{show_amounts(some)} {verb}" for some, verb in ((returned, "returned"), (taken, "taken back")) if some]
    if any(each.power == power.id for each in restatement.adjustments):
        phrases = phrases or ["nothing returned"]
        phrases[-1] += " (counting the income, upkeep and expiry since)"
    return phrases
