"""Events that befall a mage: `kill`, `capture`, `free`, `promote` and `cleanse`."""

from collections.abc import Sequence
from typing import Literal

from msgspec.structs import replace

from loe.engine.events.context import Event, EventContext, EventHalted, with_losses
from loe.engine.model.assets import training_ends
from loe.engine.model.castings import lose_mages
from loe.engine.model.holdings import Mage
from loe.engine.model.selection import name_mages
from loe.modules import attached
from loe.rules.numbers import format_number, parse_positive
from loe.rules.problems import Unreadable
from loe.rules.ranks import parse_rank

_SOME_MAGES = "a mage, or 3 Choir, or Choir 2-4"


def _lose(context: EventContext, mages: Sequence[Mage], status: Literal["captive", "dead"], verb: str) -> str:
    lost = lose_mages(context.power, context.turn, mages, status)
    context.public = f"{name_mages(mages, numbered=False)} {verb}"
    were = "were" if len(mages) > 1 else "was"
    return with_losses(f"{name_mages(mages)} {were} {verb}", lost)


@Event("kill", subject=_SOME_MAGES, names_mages="always", is_loss=True)
def kill(context: EventContext) -> str:
    """A mage dies, with her work and the castings stored within her."""
    return _lose(context, context.mages("active", "captive", whole_circle=False), "dead", "killed")


@Event("capture", subject=_SOME_MAGES, names_mages="always", is_loss=True)
def capture(context: EventContext) -> str:
    """A mage is taken: her work ends and castings within her are out of reach."""
    return _lose(context, context.mages("active", whole_circle=False), "captive", "captured")


@Event("free", subject=_SOME_MAGES, names_mages="always")
def free(context: EventContext) -> str:
    """A captive, or a mage believed dead, returns."""
    mages = context.mages("captive", "dead", whole_circle=False)
    in_training_until = training_ends(context.power)
    for mage in mages:
        context.power.put(replace(mage, status="active", busy_until=in_training_until.get(mage.name, 0)))
    are = "are" if len(mages) > 1 else "is"
    return f"{name_mages(mages)} {are} back in service"


@Event("promote", subject="a mage or circle", names_mages="always", detail="the rank")
def promote(context: EventContext) -> str:
    """A mage or a circle takes a new rank."""
    rank = context.cells.get("Detail", parse_rank, None)
    mages = context.mages("active", "captive")
    if rank is None:
        raise EventHalted
    for mage in mages:
        context.power.put(replace(mage, rank=rank))
    who = context.subject if len(mages) > 1 else mages[0].name
    return f"{who} now holds the rank of {rank}"


@Event("cleanse", subject="a mage", names_mages="always", detail="how much")
def cleanse(context: EventContext) -> str:
    """An Essence spell clears residue."""
    mage = context.mage("active", "captive")
    amount = context.figure(parse_positive)

    def cleansed(name: str) -> Mage:
        if not mage.module:
            raise Unreadable(f"{name} has no module; choose a mage whose module is residue")
        return replace(mage, memory=attached.cleanse(mage.module, mage.memory, amount))

    context.power.put(context.read("Subject", cleansed))
    return f"{mage.name} was cleansed of up to {format_number(amount)} residue"
