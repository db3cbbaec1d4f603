"""`rename`: a power takes a new name."""

from loe.engine.events.context import EventContext
from loe.engine.events.event import Event
from loe.rules.text import fold, parse_name


def rename(context: EventContext) -> str:
    power = context.power
    old = power.name
    new = context.read("Detail", parse_name)
    namesake = context.world.find(new)
    if namesake and namesake is not power:
        context.stop("Detail", f"{new} is, or was, the name of another power; choose a new one")
    context.world.news.append(f"{old} is now called {new}.")
    power.former_names = [former for former in (*power.former_names, old) if fold(former) != fold(new)]
    power.name = new
    return f"{old} was renamed {new}"


RENAME = Event(
    name="rename",
    handler=rename,
    help="The power takes a new name; the old one still works in orders.",
    detail="the new name",
)
