"""`kill`: a mage dies."""

from loe.engine.events.context import EventContext, with_losses
from loe.engine.events.event import Event
from loe.engine.model.losses import lose_mage


def kill(context: EventContext) -> str:
    mage = context.mage("active", "captive")
    lost = lose_mage(context.power, context.turn, mage, "dead")
    return with_losses(f"{mage.name} was killed", lost)


KILL = Event(
    name="kill",
    handler=kill,
    help="A mage dies, with her work and the castings stored within her.",
    subject="a mage",
    is_loss=True,
)
