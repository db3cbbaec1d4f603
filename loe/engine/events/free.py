"""`free`: a mage returns to service."""

from msgspec.structs import replace

from loe.engine.events.context import EventContext
from loe.engine.events.event import Event


def free(context: EventContext) -> str:
    mage = context.mage("captive", "dead")
    context.power.put(replace(mage, status="active"))
    return f"{mage.name} is back in service"


FREE = Event(name="free", handler=free, help="A captive, or a mage believed dead, returns.", subject="a mage")
