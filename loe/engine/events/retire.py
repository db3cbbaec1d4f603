"""`retire`: a power leaves the game."""

from loe.engine.events.context import EventContext
from loe.engine.events.event import Event
from loe.rules.calendar import show_turn


def retire(context: EventContext) -> str:
    power = context.power
    if power.log.opened and not context.is_after_orders:
        context.stop("When", f"{power.name} has fought this month already; retire it after orders")
    power.retired = True
    context.world.news.append(f"{power.name} has left the game.")
    return f"{power.name} retired in {show_turn(context.turn)}"


RETIRE = Event(name="retire", handler=retire, help="The power leaves the game. Its books are kept.")
