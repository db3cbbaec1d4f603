"""Taking back one order of an earlier month, now.

Once an order and all that relied on it are voided, in any order, its power holds no more than if it had given only its
other accepted orders.
"""

from collections.abc import Sequence

from loe.engine.model.marching import arrive_overdue
from loe.engine.model.records import Line, Result
from loe.engine.model.world import World
from loe.engine.orders.actions import ACTIONS
from loe.engine.orders.voiding import VoidContext
from loe.engine.void.belongings import remove_what_it_made, restore_castings, return_batches_taken
from loe.engine.void.refund import refund
from loe.rules.amounts import show_amounts
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem, Refused
from loe.rules.text import listing


def void(context: VoidContext, lines: Sequence[Line], reason: str) -> None:
    """Reverses the order's entries and removes what remains of its effect, wherever that has gone since."""
    owner = context.owner
    result = context.result
    _refuse_if_set_aside(context.world, owner.id, result)

    effects = [
        *refund(context, lines, reason),
        *remove_what_it_made(context),
        *restore_castings(context),
        *ACTIONS[result.action].void.undo(context),
    ]
    if result.batches:
        effects += return_batches_taken(context, result.batches)
    owner.sort_castings()
    owner.voided.append(result.id)

    text = f"Voided, from {show_turn(result.turn)} row {result.row.number}: {result.summary}; {listing(effects)}."
    if upkeep := context.sequel.upkeep:
        text += f" The upkeep of {show_amounts(upkeep)} already paid for those batches is not returned."
    owner.tell(f"{text} ({reason})")
    for power in context.world.playing:
        arrive_overdue(power, context.world.turn)


def _refuse_if_set_aside(world: World, owner: int, result: Result) -> None:
    """After a settled battle, what the order made may be on its way to another power."""
    for power in world.playing:
        taken = {casting.number for casting in result.took} if power.id == owner else set()
        for parcel in power.log.parcels:
            castings = (*parcel.castings, *parcel.enchantments)
            origins = {order for casting in castings for order in (casting.origin, casting.via)}
            if parcel.unit:
                origins |= {batch.origin for batch in parcel.unit.batches.values()}
            if result.id in origins or any(casting.number in taken for casting in castings):
                message = (
                    f"{power.name} has set its effect aside for a gift or a trade; void it after this month's turn"
                )
                raise Refused(Problem("set-aside", message))
