"""`lose`: batches are lost, or summoned beings."""

from loe.engine.events.context import EventContext, with_losses
from loe.engine.events.event import Event
from loe.engine.model.batches import show_batches, take_batches
from loe.engine.model.losses import lose_beings
from loe.rules.numbers import show
from loe.rules.text import plural


def lose(context: EventContext) -> str:
    if context.names_beings:
        name = context.cells.text("Subject")
        beings = context.beings()
        lose_beings(context.power, beings)
        context.seen.public = f"{plural(show(sum(beings.values())), 'batch')} of summoned beings lost"
        return f"{name} lost {plural(show(sum(beings.values())), 'batch')}"
    unit = context.unit()
    shares = context.batches(unit)
    lost = take_batches(context.power, context.turn, unit, shares)
    context.seen.public = f"{plural(show(sum(shares.values())), 'batch')} of {unit.name} lost"
    return with_losses(f"{unit.name} lost {show_batches(shares)}", lost)


LOSE = Event(
    name="lose",
    handler=lose,
    help="Batches are lost, with their enchantments; or some summoned beings are.",
    subject="a unit or summoning",
    detail="3 batches at Ford, or batch 2, or #1-3, #4 (1/2), or all",
    is_loss=True,
)
