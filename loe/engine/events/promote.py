"""`promote`: a mage or a circle takes a new rank."""

from msgspec.structs import replace

from loe.engine.events.context import EventContext, Fault
from loe.engine.events.event import Event
from loe.rules.ranks import parse_rank


def promote(context: EventContext) -> str:
    rank = context.cells.get("Detail", parse_rank, None)
    mages = context.mages("active", "captive")
    if rank is None:
        raise Fault
    for mage in mages:
        context.power.put(replace(mage, rank=rank))
    who = context.cells.text("Subject") if len(mages) > 1 else mages[0].name
    return f"{who} now holds the rank of {rank}"


PROMOTE = Event(
    name="promote",
    handler=promote,
    help="A mage or a circle takes a new rank.",
    subject="a mage or circle",
    names_mages="always",
    detail="the rank",
)
