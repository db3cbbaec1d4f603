"""`free`: a mage returns to service."""

from msgspec.structs import replace

from loe.engine.events.context import EventContext
from loe.engine.events.event import Event
from loe.engine.events.selecting import name_mages
from loe.engine.model.training import training_ends


def free(context: EventContext) -> str:
    mages = context.mages("captive", "dead", whole_circle=False)
    in_training_until = training_ends(context.power)
    for mage in mages:
        context.power.put(replace(mage, status="active", busy_until=in_training_until.get(mage.name, 0)))
    are = "are" if len(mages) > 1 else "is"
    return f"{name_mages(mages)} {are} back in service"


FREE = Event(
    name="free",
    handler=free,
    help="A captive, or a mage believed dead, returns.",
    subject="a mage, or 3 Choir, or Choir 2-4",
    names_mages="always",
)
