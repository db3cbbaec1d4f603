"""`capture`: a mage is taken."""

from loe.engine.events.context import EventContext, with_losses
from loe.engine.events.event import Event
from loe.engine.events.selecting import name_mages
from loe.engine.model.losses import lose_mages


def capture(context: EventContext) -> str:
    mages = context.mages("active", whole_circle=False)
    lost = lose_mages(context.power, context.turn, mages, "captive")
    context.seen.public = f"{name_mages(mages, numbered=False)} captured"
    were = "were" if len(mages) > 1 else "was"
    return with_losses(f"{name_mages(mages)} {were} captured", lost)


CAPTURE = Event(
    name="capture",
    handler=capture,
    help="A mage is taken: her work ends and castings within her are out of reach.",
    subject="a mage, or 3 Choir, or Choir 2-4",
    names_mages="always",
    is_loss=True,
)
