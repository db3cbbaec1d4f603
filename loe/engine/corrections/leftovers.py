"""Clearing away whatever came by an order that is void, from whichever power has it now."""

from collections import defaultdict
from collections.abc import Iterator, Set
from fractions import Fraction

from msgspec.structs import replace

from loe.engine.model.assets import take_assets, take_purchases
from loe.engine.model.batches import count_batches, return_batches, take_batches, total_share
from loe.engine.model.castings import names, remove_all
from loe.engine.model.holdings import Batch
from loe.engine.model.power import Power
from loe.engine.model.training import release_trainee
from loe.engine.model.world import World
from loe.rules.text import name_key


def remove_voided(world: World) -> defaultdict[int, list[str]]:
    """Remove everything whose order is void, and return phrases for what happened to each power.

    A batch that came by a void gift or trade goes back to the sender, who awaits it. It may have reached the sender by
    a void order too, and then it goes further back.
    """
    voided = world.voided_orders
    told = defaultdict[int, list[str]](list)
    unchecked = list(world.powers.values())
    while unchecked:
        power = unchecked.pop()
        told[power.id] += _remove_works(power, world.turn, voided)
        for unit in list(power.units.values()):
            gone = {number: batch for number, batch in unit.batches.items() if batch.origin in voided}
            if not gone:
                continue
            take_batches(power, world.turn, unit, {number: batch.share for number, batch in gone.items()})
            told[power.id].append(f"{count_batches(total_share(gone.values()))} of {unit.name} removed")
            for sender in world.powers.values():
                for order in [order for order in sender.awaited if any(b.origin == order for b in gone.values())]:
                    count = total_share(batch for batch in gone.values() if batch.origin == order)
                    told[sender.id].append(_return_awaited(sender, order, count))
                    unchecked.append(sender)
    return told


def _remove_works(power: Power, turn: int, voided: Set[str]) -> Iterator[str]:
    """Remove the power's builds, purchases, assets and castings that came by those orders."""
    if any(build.origin in voided for build in power.builds):
        power.builds = [build for build in power.builds if build.origin not in voided]
        yield "the build cancelled"
    for purchase in take_purchases(power, lambda purchase: purchase.asset.origin in voided):
        release_trainee(power, purchase)
        yield f"{purchase} cancelled"
    yield from (f"{asset} removed" for asset in take_assets(power, lambda asset: asset.origin in voided))
    if castings := remove_all(power, turn, lambda casting: casting.origin in voided or casting.via in voided):
        yield f"{names(castings)} removed"


def _return_awaited(sender: Power, order: str, count: Fraction) -> str:
    """Give the sender that many of the batches that the order sent away. It goes on awaiting the rest."""
    sent = sender.awaited.pop(order)
    back = {}
    rest = {}
    for number, batch in sent.took_batches.items():
        share = min(batch.share, count)
        count -= share
        if share:
            back[number] = replace(batch, share=share)
        if share < batch.share:
            rest[number] = replace(batch, share=batch.share - share)
    if rest:
        sender.awaited[order] = replace(sent, took_batches=rest)
    return restore_batches(sender, sent.unit, back)


def restore_batches(power: Power, unit_name: str, batches: dict[int, Batch]) -> str:
    """Put the batches back in the unit, and return a phrase that says so."""
    unit = power.units[name_key(unit_name)]
    return_batches(power, replace(unit, batches=batches))
    return f"{count_batches(total_share(batches.values()))} of {unit.name} restored"
