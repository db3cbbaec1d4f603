"""`destroy`: assets go, or a vessel does with the castings in it."""

from loe.engine.events.assets import asset_subjects, destroy_assets, names_assets
from loe.engine.events.context import Event, EventContext, with_losses
from loe.engine.model.castings import names, remove_all
from loe.engine.model.holdings import Casting, State
from loe.rules.text import choose, name_key, unknown


def destroy(context: EventContext) -> str:
    """A mage can be named as the vessel, as when her captors dispel what is stored within her. She lives."""
    vessels = {vessel: vessel for vessel in map(_vessel_of, context.power.castings.values()) if vessel}
    subject = context.cells.text("Subject")
    is_vessel = name_key(subject) in map(name_key, vessels)
    if names_assets(context) and (not is_vessel or context.cells.has("Detail")):
        return destroy_assets(context)
    if context.power.assets and not is_vessel:
        context.stop("Subject", unknown("vessel or asset", subject, [*vessels, *asset_subjects(context.power)]))
    vessel = context.read("Subject", lambda name: choose("vessel", name, vessels))
    if context.cells.has("Detail"):
        context.stop("Detail", f"{vessel} goes whole, with all that is stored in it; clear the Detail")
    lost = remove_all(context.power, context.turn, lambda casting: name_key(_vessel_of(casting)) == name_key(vessel))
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
    help="Assets are destroyed, or a vessel with its castings, or the castings within a mage.",
    subject="an asset, all at Spire, a vessel or a mage",
    names_mages="sometimes",
    detail="(how many of an asset and where: 2 at Spire)",
    is_loss=True,
)
