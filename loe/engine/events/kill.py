"""`kill`: a mage dies."""

from loe.engine.events.context import EventContext, with_losses
from loe.engine.events.event import Event
from loe.engine.events.selecting import name_mages
from loe.engine.model.losses import lose_mages


def kill(context: EventContext) -> str:
    mages = context.mages("active", "captive", whole_circle=False)
    lost = lose_mages(context.power, context.turn, mages, "dead")
    context.seen.public = f"{name_mages(mages, numbered=False)} killed"
    were = "were" if len(mages) > 1 else "was"
    return with_losses(f"{name_mages(mages)} {were} killed", lost)


KILL = Event(
    name="kill",
    handler=kill,
    help="A mage dies, with her work and the castings stored within her.",
    subject="a mage, or 3 Choir, or Choir 2-4",
    names_mages="always",
    is_loss=True,
)
