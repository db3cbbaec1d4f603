"""Events that befall a mage: `kill`, `capture`, `free`, `promote` and `cleanse`."""

from msgspec.structs import replace

from loe.engine.events.context import Event, EventContext, Fault, with_losses
from loe.engine.model.castings import lose_mages
from loe.engine.model.holdings import Mage
from loe.engine.model.selection import name_mages
from loe.engine.model.training import training_ends
from loe.modules import attached
from loe.rules.numbers import format_number, parse_positive
from loe.rules.problems import Unreadable
from loe.rules.ranks import parse_rank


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


def cleanse(context: EventContext) -> str:
    mage = context.mage("active", "captive")
    amount = context.figure(parse_positive)

    def cleansed(name: str) -> Mage:
        if not mage.module:
            raise Unreadable(f"{name} has no module; choose a mage whose module is residue")
        return replace(mage, memory=attached.cleanse(mage.module, mage.memory, amount))

    context.power.put(context.read("Subject", cleansed))
    return f"{mage.name} was cleansed of up to {format_number(amount)} residue"


CLEANSE = Event(
    name="cleanse",
    handler=cleanse,
    help="An Essence spell clears residue.",
    subject="a mage",
    names_mages="always",
    detail="how much",
)
