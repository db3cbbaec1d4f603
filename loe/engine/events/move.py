"""`move`: a mage, a circle or a unit goes to another place."""

from msgspec.structs import replace

from loe.engine.events.context import EventContext
from loe.engine.events.event import Event
from loe.rules.text import fold, parse_name, unknown


def move(context: EventContext) -> str:
    power = context.power
    name = context.cells.text("Subject")
    place = context.read("Detail", parse_name)
    if power.members(name):
        for mage in context.mages("active", "captive"):
            power.put(replace(mage, place=place))
    elif fold(name) in power.units:
        power.put(replace(context.unit(), place=place))
    else:
        known = [*power.mage_names(), *(unit.name for unit in power.units.values())]
        context.stop("Subject", unknown("mage or unit", name, known))
    return f"{name} moved to {place}"


MOVE = Event(
    name="move",
    handler=move,
    help="A mage, a circle or a unit moves.",
    subject="a mage, circle or unit",
    detail="the place",
)
