"""`transfer`: captured batches or assets, or a vessel with its castings, pass to another power."""

from collections.abc import Sequence

from msgspec.structs import replace

from loe.engine.events.assets import asset_subjects, names_assets, transfer_assets
from loe.engine.events.context import Event, EventContext, with_losses
from loe.engine.model.batches import count_batches, show_batches, take_batches
from loe.engine.model.castings import names, remove_all
from loe.engine.model.holdings import Batch, Casting, State, Unit
from loe.engine.model.parcels import Room, contents, hand_over
from loe.engine.model.places import at_place
from loe.engine.model.power import Power
from loe.engine.model.records import Parcel
from loe.rules import limits
from loe.rules.text import join_with_and, name_key, unknown


def _transfer(context: EventContext) -> str:
    power = context.power
    receiver = context.read("To", context.world.power)
    if receiver is power:
        context.stop("To", f"{power.name} has it already; name the power that takes it")
    name = context.cells.text("Subject")
    stored = (casting for casting in power.castings.values() if casting.state is State.STORED)
    vessels = {name_key(casting.vessel): casting.vessel for casting in stored if casting.vessel}
    if name_key(name) in power.units:
        return _transfer_batches(context, receiver)
    if name_key(name) not in vessels and names_assets(context):
        return transfer_assets(context, receiver)
    if name_key(name) not in vessels:
        known = [*(unit.name for unit in power.units.values()), *vessels.values(), *asset_subjects(power)]
        context.stop("Subject", unknown("unit, vessel or asset" if power.assets else "unit or vessel", name, known))
    return _transfer_vessel(context, receiver, vessels[name_key(name)])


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
    context.tell_receiver(receiver, join_with_and(f"{contents(parcel)}{at_place(parcel.place)}" for parcel in parcels))
    count = count_batches(sum(shares.values()))
    context.seen.public = f"{count} of {unit.name} taken by {receiver.name}"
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
    context.tell_receiver(receiver, f"{new_name}, holding {names(stored)}")
    holders = (power.mages.get(name_key(casting.mage)) for casting in stored)
    context.seen.places += (mage.place for mage in holders if mage)
    context.seen.public = f"a vessel taken by {receiver.name}"
    unfinished = [casting for casting in gone if casting.state is not State.STORED]
    return with_losses(f"{vessel} passed to {receiver.name}, holding {names(stored)}", unfinished)


def _check_room(context: EventContext, receiver: Power, parcels: Sequence[Parcel]) -> None:
    room = Room(receiver)
    for parcel in parcels:
        if lacking := room.lacking_for(parcel, context.power):
            context.stop("To", f"{receiver.name} has no room for more {lacking}; transfer less")
        room.reserve(parcel, context.power)


TRANSFER = Event(
    name="transfer",
    handler=_transfer,
    help="Batches pass to another power with their design, a vessel with its castings, or assets.",
    subject="a unit, a vessel, an asset, or all at Spire",
    detail="(which batches or how many, if not all)",
    to="the power that takes it",
    is_loss=True,
)
