"""Events by which a power wins or loses assets, vessels and captured batches: `destroy`, `grant` and `transfer`."""

import re
from collections.abc import Sequence
from fractions import Fraction
from functools import partial

from msgspec.structs import replace

from loe.engine.events.context import Event, EventContext, with_losses
from loe.engine.model.assets import add_assets, count_with_purchases, take_assets, take_purchases
from loe.engine.model.batches import count_batches, show_batches, take_batches
from loe.engine.model.castings import names, remove_all
from loe.engine.model.holdings import Batch, Casting, Form, Purchase, State, Unit
from loe.engine.model.parcels import Room, contents, hand_over
from loe.engine.model.places import at_place, same_place
from loe.engine.model.power import Power
from loe.engine.model.records import Parcel
from loe.engine.model.selection import select_mages
from loe.rules import limits
from loe.rules.catalogue import Asset, Item, by_place, show_assets
from loe.rules.magic import parse_magic
from loe.rules.numbers import parse_whole
from loe.rules.problems import Unreadable, parsed
from loe.rules.ranks import parse_aoe, required_rank
from loe.rules.remedies import WayOut
from loe.rules.text import choose, join_with_and, name_key, parse_name, unknown
from loe.rules.units import Kind

_AT_A_PLACE = re.compile(r"(?:all |all assets |assets |everything )?at (.+)", re.IGNORECASE)
_DETAIL = re.compile(r"(?:(\d\S*|all)(?: |$))?(?:at (.+))?", re.IGNORECASE)
_CASTING = "Destruction 4 class III in Orb, or Movement 2 for Guard"
_PARTS = re.compile(
    r"(?P<magic>.+?)(?:,? class (?P<aoe>.+?))?(?:,? for (?P<unit>.+?))?(?:,? (?:kept )?in (?P<holder>.+))?",
    re.IGNORECASE,
)


def _asset_subjects(power: Power) -> list[str]:
    """Return the Subjects that would name the power's assets, to suggest after a misspelling."""
    return [*(asset.name for asset in power.assets), *(f"all at {each.place}" for each in power.assets if each.place)]


def _named_place(context: EventContext) -> str:
    """Return the place in a Subject such as `all at Spire`."""
    parts = _AT_A_PLACE.fullmatch(context.subject)
    if parts and not context.world.catalogue:
        message = f"'{context.subject}' means the assets there, and this campaign has none; name one unit or vessel"
        context.stop("Subject", message)
    return parts[1] if parts else ""


def _named_item(context: EventContext) -> Item | None:
    return context.world.catalogue.get(name_key(context.subject))


def _parse_detail(text: str) -> tuple[int | None, str]:
    """Read `2`, `at Spire` or `2 at Spire` as a count and a place."""
    if not (parts := _DETAIL.fullmatch(text)):
        raise Unreadable(f"'{text}' does not say how many or where; type 2, at Spire, or 2 at Spire")
    figure, place = parts.groups("")
    count = None if name_key(figure) in ("", "all") else parse_whole(figure, least=1, most=limits.ASSETS)
    return count, parse_name(place) if place else ""


def _detail(context: EventContext) -> tuple[int | None, str]:
    return context.read("Detail", _parse_detail) if context.cells.has("Detail") else (None, "")


def _take(context: EventContext, receiver: Power | None = None) -> tuple[list[Asset], list[Purchase]]:
    """Remove and return the assets that the row names. With no count, that includes those still being built."""
    power = context.power
    name = context.subject if _named_item(context) else ""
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
        _check_room_for_assets(context, receiver, count or there, column="To")
    assets = take_assets(power, is_meant, count)
    context.places += (asset.place for asset in meant)
    return assets, take_purchases(power, is_being_built)


def _check_room_for_assets(context: EventContext, power: Power, count: int, *, column: str) -> None:
    if count_with_purchases(power) + count > limits.ASSETS:
        context.stop(column, f"a power holds at most {limits.ASSETS:,} assets; give {power.name} fewer")


def _describe(assets: list[Asset], purchases: list[Purchase]) -> str:
    return join_with_and([*by_place(assets), *(f"the unfinished {purchase}" for purchase in purchases)])


@Event(
    "destroy",
    subject="an asset, all assets at Spire, a vessel or a mage",
    names_mages="sometimes",
    detail="(how many of an asset and where: 2 at Spire)",
    is_loss=True,
)
def destroy(context: EventContext) -> str:
    """Assets are destroyed, or a vessel with its castings, or the castings within a mage."""
    # A mage named as the vessel loses the castings stored within her, and lives.
    vessels = {vessel: vessel for vessel in map(_vessel_of, context.power.castings.values()) if vessel}
    subject = context.subject
    is_vessel = name_key(subject) in map(name_key, vessels)
    if (not is_vessel or context.cells.has("Detail")) and (_named_item(context) or _named_place(context)):
        assets, purchases = _take(context)
        context.public = f"{show_assets(assets)} destroyed" if assets else ""
        return f"Destroyed: {_describe(assets, purchases)}"
    if context.power.assets and not is_vessel:
        context.stop("Subject", unknown("vessel or asset", subject, [*vessels, *_asset_subjects(context.power)]))
    vessel = context.read("Subject", lambda name: choose("vessel", name, vessels))
    if context.cells.has("Detail"):
        context.stop("Detail", f"{vessel} goes whole, with all that is stored in it; clear the Detail")
    lost = remove_all(context.power, context.turn, lambda casting: name_key(_vessel_of(casting)) == name_key(vessel))
    if any(casting.vessel for casting in lost):
        return with_losses(f"{vessel} was destroyed", lost)
    return f"{vessel} lost what was stored within her: {names(lost)}"


def _vessel_of(casting: Casting) -> str:
    return casting.vessel or (casting.mage if casting.state is State.STORED else "")


@Event("grant", subject="an item, or a name for the casting", detail=f"(2 at Spire; for a casting, {_CASTING})")
def grant(context: EventContext) -> str:
    """An asset is found or won; or a stored spell, or with a unit an enchantment or a summoning."""
    if (item := _named_item(context)) and not _names_magic(context):
        return _grant_assets(context, item)
    if not context.cells.has("Detail"):
        if items := [item.name for item in context.world.catalogue.values()]:
            context.stop("Subject", f"{unknown('item', context.subject, items)} (a casting needs its Detail)")
        context.stop("Detail", f"grant needs its Detail: {_CASTING}")
    power = context.power
    name = context.read("Subject", parse_name)
    casting = context.read("Detail", partial(_parse_casting, context, name))
    if len(power.castings) >= limits.CASTINGS:
        context.stop("Subject", f"a power holds at most {limits.CASTINGS:,} castings; end some first")
    number = power.next_casting()
    vessel = casting.vessel or ("" if casting.mage else f"vessel {number}")
    power.put(replace(casting, number=number, vessel=vessel))
    return f"{casting} was granted, stored in {vessel or casting.mage}"


def _grant_assets(context: EventContext, item: Item) -> str:
    """Give the power assets, whatever the item's Needs and Limit."""
    count, place = _detail(context)
    if not item.can_be_held:
        message = f"{item.name} is never held; promote the mage, or change the power itself"
        context.stop("Subject", message, WayOut.UPDATE_POWER)
    asset = Asset(item.name, count or 1, context.arrive_at(place))
    _check_room_for_assets(context, context.power, asset.count, column="Detail")
    add_assets(context.power, [asset])
    return f"Granted: {asset}"


def _names_magic(context: EventContext) -> bool:
    """Return whether the Detail describes a casting, which may have the same name as an item."""
    parts = _PARTS.fullmatch(context.cells.text("Detail"))
    return parsed(parse_magic, parts["magic"] if parts else "", context.rules.categories) is not None


def _parse_casting(context: EventContext, name: str, text: str) -> Casting:
    parts = _PARTS.fullmatch(text)
    assert parts, "every part but the first may be missing"
    magic = parse_magic(parts["magic"], context.rules.categories)
    casting = Casting(0, name, Form.SPELL, magic, state=State.STORED, then=State.STORED)
    if parts["aoe"] and parts["unit"]:
        raise Unreadable("only a spell has a class, and one for a unit is an enchantment or a summoning; drop one")
    if parts["aoe"]:
        casting = replace(casting, aoe=parse_aoe(parts["aoe"]))
    if parts["unit"]:
        units = {unit.name: unit for unit in context.power.units.values()}
        casting = _for_unit(context, casting, choose("unit", parts["unit"], units))
    holder = parts["holder"]
    if holder and context.power.members(holder):
        return replace(casting, mage=select_mages(context.power, holder, ["active"])[0].name)
    return replace(casting, vessel=parse_name(holder) if holder else "")


def _for_unit(context: EventContext, casting: Casting, unit: Unit) -> Casting:
    """Make the casting a summoning of one batch, or an enchantment of one capability at its highest level."""
    design = unit.design
    if design.kind is Kind.SUMMONED:
        rank = required_rank(design.base_cost, design.advancement, context.rules)
        return replace(casting, form=Form.SUMMONING, unit=unit.name, rank=rank)
    level = Fraction(max(casting.magic.values()))
    rank = required_rank(design.base_cost, level, context.rules)
    return replace(casting, form=Form.ENCHANTMENT, unit=unit.name, rank=rank, capabilities=1, magic_level=level)


@Event(
    "transfer",
    subject="a unit, a vessel, an asset, or all assets at Spire",
    detail="(which batches or how many, if not all)",
    to="the power that takes it",
    is_loss=True,
)
def transfer(context: EventContext) -> str:
    """Batches pass to another power with their design, a vessel with its castings, or assets."""
    power = context.power
    receiver = context.read("To", context.world.power)
    if receiver is power:
        context.stop("To", f"{power.name} has it already; name the power that takes it")
    name = context.subject
    stored = (casting for casting in power.castings.values() if casting.state is State.STORED)
    vessels = {name_key(casting.vessel): casting.vessel for casting in stored if casting.vessel}
    if name_key(name) in power.units:
        return _transfer_batches(context, receiver)
    if name_key(name) in vessels:
        return _transfer_vessel(context, receiver, vessels[name_key(name)])
    if not (_named_item(context) or _named_place(context)):
        known = [*(unit.name for unit in power.units.values()), *vessels.values(), *_asset_subjects(power)]
        context.stop("Subject", unknown("unit, vessel or asset" if power.assets else "unit or vessel", name, known))
    assets, purchases = _take(context, receiver)
    add_assets(receiver, assets)
    receiver.purchases += purchases
    what = _describe(assets, purchases)
    _tell_receiver(context, receiver, what)
    context.public = f"{show_assets(assets)} taken by {receiver.name}" if assets else ""
    return f"{what} passed to {receiver.name}"


def _tell_receiver(context: EventContext, receiver: Power, what: str) -> None:
    receiver.tell(f"Taken from {context.power.name}: {what}. ({context.reason})")


def _transfer_batches(context: EventContext, receiver: Power) -> str:
    """Pass batches on. They keep their place and their origin, and their enchantments end, as in a gift."""
    unit = context.unit()
    shares = context.batches(unit)
    alike: dict[tuple[str, str], dict[int, Batch]] = {}
    for number, share in shares.items():
        batch = unit.batches[number]
        alike.setdefault((unit.place_of(batch), batch.origin), {})[number] = replace(batch, share=share)
    parcels = [
        Parcel(order=origin, to=receiver.id, unit=replace(unit, batches=batches), place=place)
        for (place, origin), batches in alike.items()
    ]
    _check_room(context, receiver, parcels)

    ended = take_batches(context.power, context.turn, unit, shares)
    known = set(receiver.units)
    for parcel in parcels:
        hand_over(context.power, receiver, parcel)
    for key in receiver.units.keys() - known:
        receiver.put(_at_home_in(receiver.units[key], parcels[0].place))
    taken = join_with_and(f"{contents(parcel)}{at_place(parcel.place)}" for parcel in parcels)
    _tell_receiver(context, receiver, taken)
    context.public = f"{count_batches(sum(shares.values()))} of {unit.name} taken by {receiver.name}"
    return with_losses(f"{unit.name} {show_batches(shares)} passed to {receiver.name}", ended)


def _at_home_in(unit: Unit, place: str) -> Unit:
    """Give a design that is new to its captor a home, unless one of its batches has no place."""
    if not all(batch.place for batch in unit.batches.values()):
        return unit
    homed = replace(unit, place=place)
    return replace(homed, batches={number: homed.placed(batch, batch.place) for number, batch in unit.batches.items()})


def _transfer_vessel(context: EventContext, receiver: Power, vessel: str) -> str:
    """Pass on a vessel with its stored castings. Work that was being prepared for it ends."""
    power = context.power
    if context.cells.has("Detail"):
        context.stop("Detail", f"{vessel} passes whole, with all that is stored in it; clear the Detail")

    def is_in_it(casting: Casting) -> bool:
        return name_key(casting.vessel) == name_key(vessel)

    stored = [casting for casting in power.castings.values() if is_in_it(casting) and casting.state is State.STORED]
    parcel = Parcel(order="", to=receiver.id, castings=tuple(stored))
    _check_room(context, receiver, [parcel])

    gone = remove_all(power, context.turn, is_in_it)
    has_namesake = any(map(is_in_it, receiver.castings.values()))
    new_name = f"{vessel} from {power.name}"[: limits.NAME_LENGTH] if has_namesake else vessel
    hand_over(power, receiver, parcel, vessel=new_name)
    _tell_receiver(context, receiver, f"{new_name}, holding {names(stored)}")
    holders = (power.mages.get(name_key(casting.mage)) for casting in stored)
    context.places += (mage.place for mage in holders if mage)
    context.public = f"a vessel taken by {receiver.name}"
    unfinished = [casting for casting in gone if casting.state is not State.STORED]
    return with_losses(f"{vessel} passed to {receiver.name}, holding {names(stored)}", unfinished)


def _check_room(context: EventContext, receiver: Power, parcels: Sequence[Parcel]) -> None:
    room = Room(receiver)
    for parcel in parcels:
        if lacking := room.lacking_for(parcel, context.power):
            context.stop("To", f"{receiver.name} has no room for more {lacking}; transfer less")
        room.reserve(parcel, context.power)
