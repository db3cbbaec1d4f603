"""`move`: mages, batches or summoned beings are at another place, at once, even from the road."""

import re

from msgspec.structs import replace

from loe.engine.events.context import Event, EventContext
from loe.engine.model.batches import show_batches
from loe.engine.model.castings import names
from loe.engine.model.places import known_places, send, send_batches
from loe.engine.model.selection import Which, name_mages, parse_which
from loe.rules.numbers import Mark
from loe.rules.text import name_key, parse_name, unknown

_WHICH_AND_WHERE = re.compile(r"(?:((?:[\d#.½]|(?:all|at|from|batch|batches)\b).*?) )?to (.+)", re.IGNORECASE)
_FROM = re.compile(r"\bfrom\b", re.IGNORECASE)


def _move(context: EventContext) -> str:
    power = context.power
    which, typed = context.figure(_parse_move)
    place = known_places(power).get(name_key(typed), typed)
    context.seen.destination = place
    name = context.cells.text("Subject")
    if context.names_mages:
        mages = context.mages("active", "captive", which=which)
        send(power, mages, place)
        return f"{name if len(mages) == len(power.members(name)) else name_mages(mages)} moved to {place}"
    if context.names_beings:
        return f"{_move_beings(context, which, place)} moved to {place}"
    if name_key(name) not in power.units:
        known = [*power.mage_names(), *(unit.name for unit in power.units.values())]
        context.stop("Subject", unknown("mage or unit", name, known))
    return f"{_move_batches(context, which, place)} moved to {place}"


def _parse_move(text: str, mark: Mark) -> tuple[Which, str]:
    """Read `Keep`, `#1-8 to Keep` or `3 batches from Ford to Keep`."""
    parts = _WHICH_AND_WHERE.fullmatch(text)
    if not parts:
        return Which(), parse_name(text)
    which = _FROM.sub("at", parts[1] or "", count=1)
    return parse_which(which, mark, bare="count"), parse_name(parts[2])


def _move_beings(context: EventContext, which: Which, place: str) -> str:
    shares = context.beings(which)
    beings = [context.power.castings[number] for number in shares]
    if any(shares[being.number] != being.share for being in beings):
        context.stop("Detail", "a summoning moves whole; name all of it")
    send(context.power, beings, place)
    return names(beings)


def _move_batches(context: EventContext, which: Which, place: str) -> str:
    """Move the selected batches. If the whole unit is named, its home moves too."""
    unit = context.unit()
    if which == Which():
        send_batches(context.power, replace(unit, place=place), unit.batches, place)
        return unit.name
    shares = context.batches(unit, which, bound_for=place)
    if any(share != unit.batches[number].share for number, share in shares.items()):
        context.stop("Detail", "a batch is never split between places; name whole batches")
    send_batches(context.power, unit, shares, place)
    return f"{unit.name} {show_batches(shares)}"


MOVE = Event(
    name="move",
    handler=_move,
    help="Mages, batches or summoned beings are at another place, at once.",
    subject="a mage, circle, unit or summoning",
    names_mages="sometimes",
    detail="the place, or #1-8 to Keep, or 3 batches at Ford to Keep",
)
