"""`destroy`: a vessel goes, with the castings in it."""

from loe.engine.events.context import EventContext, with_losses
from loe.engine.events.event import Event
from loe.engine.model.castings import names, remove_all
from loe.engine.model.holdings import Casting, State
from loe.rules.text import choose, fold


def destroy(context: EventContext) -> str:
    """A mage can be named as the vessel, as when her captors dispel what is stored within her. She lives."""
    vessels = {vessel: vessel for vessel in map(_vessel_of, context.power.castings.values()) if vessel}
    vessel = context.read("Subject", lambda name: choose("vessel", name, vessels))
    lost = remove_all(context.power, context.turn, lambda casting: fold(_vessel_of(casting)) == fold(vessel))
    if any(casting.vessel for casting in lost):
        return with_losses(f"{vessel} was destroyed", lost)
    return f"{vessel} lost what was stored within her: {names(lost)}"


def _vessel_of(casting: Casting) -> str:
    if casting.vessel:
        return casting.vessel
    return casting.mage if casting.state is State.STORED else ""


DESTROY = Event(
    name="destroy",
    handler=destroy,
    help="A vessel is destroyed with its castings; or those within a mage are.",
    subject="a vessel or mage",
    is_loss=True,
)
