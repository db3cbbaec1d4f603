"""`end`: an enchantment or a summoning ends early."""

from loe.engine.events.context import EventContext
from loe.engine.events.event import Event
from loe.engine.model.batches import parse_batches
from loe.engine.model.castings import names, remove_all
from loe.engine.model.holdings import State
from loe.rules.text import choose

_LASTING = (State.ACTIVE, State.DORMANT)


def end(context: EventContext) -> str:
    power = context.power
    lasting = {casting.name: casting.name for casting in power.castings.values() if casting.state in _LASTING}
    name = context.read("Subject", lambda text: choose("active or dormant casting", text, lasting))
    ending = list(power.named(name, *_LASTING))
    if context.cells.has("Detail"):
        batches = context.read("Detail", parse_batches)
        ending = [casting for casting in ending if casting.batch in batches]
        if not ending:
            context.stop("Detail", f"{name} is on none of those batches; leave Detail blank to end it everywhere")
    numbers = {casting.number for casting in ending}
    ended = remove_all(power, context.turn, lambda casting: casting.number in numbers)
    return f"{names(ended)} ended early"


END = Event(
    name="end",
    handler=end,
    help="An enchantment or a summoning ends early.",
    subject="its name",
    detail="(only on these batches)",
    is_loss=True,
)
