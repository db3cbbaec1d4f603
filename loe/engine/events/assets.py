"""The event `destroy`, and what `grant` and `transfer` do with assets."""

import re

from loe.engine.events.context import Event, EventContext, with_losses
from loe.engine.model.assets import add_assets, count_with_purchases, take_assets, take_purchases
from loe.engine.model.castings import names, remove_all
from loe.engine.model.holdings import Casting, Purchase, State
from loe.engine.model.places import at_place, known_places, same_place
from loe.engine.model.power import Power
from loe.rules import limits
from loe.rules.assets import Asset, by_place, show_assets
from loe.rules.numbers import parse_whole
from loe.rules.problems import Unreadable
from loe.rules.remedies import WayOut
from loe.rules.text import choose, join_with_and, name_key, parse_name, unknown

_AT_A_PLACE = re.compile(r"(?:all |all assets |assets |everything )?at (.+)", re.IGNORECASE)
_DETAIL = re.compile(r"(?:(\d\S*|all)(?: |$))?(?:at (.+))?", re.IGNORECASE)


def names_item(context: EventContext) -> bool:
    """Return whether the Subject is an item of the catalogue."""
    return name_key(context.cells.text("Subject")) in context.world.catalogue


def names_assets(context: EventContext) -> bool:
    """Return whether the Subject is an item, or all the assets at a place."""
    return names_item(context) or bool(_named_place(context))


def asset_subjects(power: Power) -> list[str]:
    """Return the Subjects that would name the power's assets, to suggest after a misspelling."""
    return [*(asset.name for asset in power.assets), *(f"all at {each.place}" for each in power.assets if each.place)]


def _named_place(context: EventContext) -> str:
    """Return the place in a Subject such as `all at Spire`."""
    parts = _AT_A_PLACE.fullmatch(context.cells.text("Subject"))
    return parts[1] if parts and context.world.catalogue else ""


def _parse_detail(text: str) -> tuple[int | None, str]:
    """Read `2`, `at Spire` or `2 at Spire` as a count and a place."""
    if not (parts := _DETAIL.fullmatch(text)):
        raise Unreadable(f"'{text}' does not say how many or where; type 2, at Spire, or 2 at Spire")
    figure, place = parts.groups("")
    count = None if name_key(figure) in ("", "all") else parse_whole(figure, least=1, most=limits.ASSETS)
    return count, parse_name(place) if place else ""


def _detail(context: EventContext) -> tuple[int | None, str]:
    return context.read("Detail", _parse_detail) if context.cells.has("Detail") else (None, "")


def grant_assets(context: EventContext) -> str:
    """Give the power assets, whatever the item's Needs and Limit."""
    item = context.world.catalogue[name_key(context.cells.text("Subject"))]
    count, place = _detail(context)
    if not item.can_be_held:
        context.stop(
            "Subject", f"{item.name} is never held; promote the mage, or change the power itself", WayOut.UPDATE_POWER
        )
    asset = Asset(item.name, count or 1, known_places(context.power).get(name_key(place), place))
    _check_room(context, context.power, asset.count, column="Detail")
    add_assets(context.power, [asset])
    context.seen.destination = asset.place
    return f"Granted: {asset}"


def transfer_assets(context: EventContext, receiver: Power) -> str:
    """Pass assets to the receiver. They stay where they are, and pay it from the next opening."""
    assets, purchases = _take(context, receiver)
    add_assets(receiver, assets)
    receiver.purchases += purchases
    what = _describe(assets, purchases)
    context.tell_receiver(receiver, what)
    context.seen.public = f"{show_assets(assets)} taken by {receiver.name}" if assets else ""
    return f"{what} passed to {receiver.name}"


def _take(context: EventContext, receiver: Power | None = None) -> tuple[list[Asset], list[Purchase]]:
    """Remove and return the assets that the row names. With no count, that includes those still being built."""
    power = context.power
    name = context.cells.text("Subject") if names_item(context) else ""
    if not name and context.cells.has("Detail"):
        context.stop("Detail", "this takes all the assets at the place; clear the Detail, or name one item")
    count, place = _detail(context) if name else (None, _named_place(context))

    def is_meant(asset: Asset) -> bool:
        return (not name or name_key(asset.name) == name_key(name)) and (not place or same_place(asset.place, place))

    def is_being_built(purchase: Purchase) -> bool:
        return count is None and not purchase.effects and is_meant(purchase.asset)

    held = list(filter(is_meant, power.assets))
    meant = [*held, *(purchase.asset for purchase in power.purchases if is_being_built(purchase))]
    there = sum(asset.count for asset in meant)
    if there < (count or 1):
        alike = [asset for asset in power.assets if not name or name_key(asset.name) == name_key(name)]
        has = f"{power.name} has {f'only {there} of' if there else 'no'} {name or 'assets'}{at_place(place)}"
        way_out = f"choose from {show_assets(by_place(alike)[:20])}" if alike else "see its Assets sheet"
        context.stop("Detail" if context.cells.has("Detail") else "Subject", f"{has}; {way_out}")
    if count and count < there and len({name_key(asset.place) for asset in held}) > 1:
        context.stop("Detail", f"{power.name} has {show_assets(held)}; say where, as in {count} at a place")
    if receiver:
        _check_room(context, receiver, count or there, column="To")
    assets = take_assets(power, is_meant, count)
    context.seen.places += (asset.place for asset in meant)
    return assets, take_purchases(power, is_being_built)


def _check_room(context: EventContext, power: Power, count: int, *, column: str) -> None:
    if count_with_purchases(power) + count > limits.ASSETS:
        context.stop(column, f"a power holds at most {limits.ASSETS:,} assets; give {power.name} fewer")


def _describe(assets: list[Asset], purchases: list[Purchase]) -> str:
    return join_with_and([*by_place(assets), *(f"the unfinished {purchase}" for purchase in purchases)])


def _destroy(context: EventContext) -> str:
    """Destroy assets or a vessel. A mage named as the vessel loses the castings stored within her, and lives."""
    vessels = {vessel: vessel for vessel in map(_vessel_of, context.power.castings.values()) if vessel}
    subject = context.cells.text("Subject")
    is_vessel = name_key(subject) in map(name_key, vessels)
    if names_assets(context) and (not is_vessel or context.cells.has("Detail")):
        assets, purchases = _take(context)
        context.seen.public = f"{show_assets(assets)} destroyed" if assets else ""
        return f"Destroyed: {_describe(assets, purchases)}"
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
    handler=_destroy,
    help="Assets are destroyed, or a vessel with its castings, or the castings within a mage.",
    subject="an asset, all at Spire, a vessel or a mage",
    names_mages="sometimes",
    detail="(how many of an asset and where: 2 at Spire)",
    is_loss=True,
)
