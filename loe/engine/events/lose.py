"""`lose`: batches are lost."""

from loe.engine.events.context import EventContext, with_losses
from loe.engine.events.event import Event
from loe.engine.model.batches import show_batches, take_batches


def lose(context: EventContext) -> str:
    unit = context.unit()
    shares = context.batches(unit)
    lost = take_batches(context.power, context.turn, unit, shares)
    return with_losses(f"{unit.name} lost {show_batches(shares)}", lost)


LOSE = Event(
    name="lose",
    handler=lose,
    help="Batches are lost, with their enchantments.",
    subject="a unit",
    detail="3 batches, or batch 2, or #1-3, #4 (1/2), or all",
    is_loss=True,
)
