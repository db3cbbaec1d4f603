"""Events that befall a power's forces: its mages, its batches and its summoned beings."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Literal

from msgspec.structs import replace

from loe.engine.events.context import Event, EventContext, EventHalted, with_losses
from loe.engine.model.assets import training_ends
from loe.engine.model.batches import count_batches, show_batches, take_batches, with_batches
from loe.engine.model.castings import lose_mages, names
from loe.engine.model.holdings import Batch, Mage, Unit
from loe.engine.model.places import at_place, send, send_batches
from loe.engine.model.selection import Which, name_mages, parse_which
from loe.rules import limits
from loe.rules.numbers import Mark, format_number, parse_positive
from loe.rules.problems import Unreadable
from loe.rules.ranks import parse_rank
from loe.rules.text import name_key, parse_name, unknown
from loe.rules.units import Kind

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
        return replace(mage, memory=mage.module.cleanse(mage.memory, amount))

    context.power.put(context.read("Subject", cleansed))
    return f"{mage.name} was cleansed of up to {format_number(amount)} residue"


_WHICH_AND_WHERE = re.compile(r"(?:((?:[\d#.½]|(?:all|at|from|batch|batches)\b).*?) )?to (.+)", re.IGNORECASE)
_FROM = re.compile(r"\bfrom\b", re.IGNORECASE)


@Event(
    "lose",
    subject="a unit or summoning",
    detail="3 batches at Ford, or batch 2, or #1-3, #4 (1/2), or all",
    is_loss=True,
)
def lose(context: EventContext) -> str:
    """Batches are lost, with their enchantments; or some summoned beings are."""
    if context.names_beings:
        beings = context.beings()
        for number, share in beings.items():
            being = context.power.castings[number]
            if share < being.share:
                context.power.put(replace(being, share=being.share - share))
            else:
                context.power.drop(number)
        context.public = f"{count_batches(sum(beings.values()))} of summoned beings lost"
        return f"{context.subject} lost {count_batches(sum(beings.values()))}"
    unit = context.unit()
    shares = context.batches(unit)
    lost = take_batches(context.power, context.turn, unit, shares)
    context.public = f"{count_batches(sum(shares.values()))} of {unit.name} lost"
    return with_losses(f"{unit.name} lost {show_batches(shares)}", lost)


@Event("gain", subject="a unit", detail="3 batches at Ford, or #7-9")
def gain(context: EventContext) -> str:
    """Batches are gained."""
    unit = context.unit()
    which = context.figure(partial(_parse_new_batches, unit))
    if unit.design.kind is Kind.SUMMONED:
        context.stop("Subject", f"{unit.name} is summoned, and so has no batches; beings come by a summon order")
    place = context.arrive_at(which.place)
    if which.count:
        larger = with_batches(unit, which.count, place=place)
    else:
        gained = {number: unit.placed(Batch(share), place) for number, share in which.numbers.items()}
        larger = replace(unit, batches=unit.batches | dict(sorted(gained.items())))
    context.power.put(larger)
    return f"{unit.name} gained {count_batches(larger.owned - unit.owned)}{at_place(place)}"


def _parse_new_batches(unit: Unit, text: str, mark: Mark) -> Which:
    which = parse_which(text, mark, bare="count")
    if which.count is None and not which.numbers:
        raise Unreadable(f"'{text}' does not say how many; type, say, 3 batches, and they are numbered for you")
    if any(number <= unit.highest_number for number in which.numbers):
        used = f"{unit.name} has used the numbers up to #{unit.highest_number}"
        raise Unreadable(f"{used}; give a count, and they are numbered for you, or take back the loss")
    if len(unit.batches) + (which.count or len(which.numbers)) > limits.BATCHES:
        raise Unreadable(f"a unit has at most {limits.BATCHES:,} batches; add fewer")
    return which


@Event(
    "move",
    subject="a mage, circle, unit or summoning",
    names_mages="sometimes",
    detail="the place, or #1-8 to Keep, or 3 batches at Ford to Keep",
)
def move(context: EventContext) -> str:
    """Mages, batches or summoned beings are at another place, at once."""
    power = context.power
    which, typed = context.figure(_parse_move)
    place = context.arrive_at(typed)
    name = context.subject
    if context.names_mages:
        mages = context.mages("active", "captive", which=which)
        send(power, mages, place)
        return f"{name if len(mages) == len(power.members(name)) else name_mages(mages)} moved to {place}"
    if context.names_beings:
        shares = context.beings(which)
        beings = [power.castings[number] for number in shares]
        if any(shares[being.number] != being.share for being in beings):
            context.stop("Detail", "a summoning moves whole; name all of it")
        send(power, beings, place)
        return f"{names(beings)} moved to {place}"
    if not (unit := power.units.get(name_key(name))):
        known = [*power.mage_names(), *(unit.name for unit in power.units.values())]
        context.stop("Subject", unknown("mage or unit", name, known))
    if which == Which():
        # The whole unit is named, so its home moves too.
        send_batches(power, replace(unit, place=place), unit.batches, place)
        return f"{unit.name} moved to {place}"
    shares = context.batches(unit, which, bound_for=place)
    if any(share != unit.batches[number].share for number, share in shares.items()):
        context.stop("Detail", "a batch is never split between places; name whole batches")
    send_batches(power, unit, shares, place)
    return f"{unit.name} {show_batches(shares)} moved to {place}"


def _parse_move(text: str, mark: Mark) -> tuple[Which, str]:
    """Read `Keep`, `#1-8 to Keep` or `3 batches from Ford to Keep`."""
    parts = _WHICH_AND_WHERE.fullmatch(text)
    if not parts:
        return Which(), parse_name(text)
    which = _FROM.sub("at", parts[1] or "", count=1)
    return parse_which(which, mark, bare="count"), parse_name(parts[2])
