"""`capture`: a mage is taken."""

from loe.engine.events.context import EventContext, with_losses
from loe.engine.events.event import Event
from loe.engine.model.losses import lose_mage


def capture(context: EventContext) -> str:
    mage = context.mage("active")
    lost = lose_mage(context.power, context.turn, mage, "captive")
    return with_losses(f"{mage.name} was captured", lost)


CAPTURE = Event(
    name="capture",
    handler=capture,
    help="A mage is taken: her work ends and castings within her are out of reach.",
    subject="a mage",
    is_loss=True,
)
