"""Events that change a unit's batches: `lose` and `gain`."""

from functools import partial

from msgspec.structs import replace

from loe.engine.events.context import Event, EventContext, with_losses
from loe.engine.model.batches import count_batches, show_batches, take_batches, with_batches
from loe.engine.model.castings import lose_beings
from loe.engine.model.holdings import Batch, Unit
from loe.engine.model.places import at_place, known_places
from loe.engine.model.selection import Which, parse_which
from loe.rules import limits
from loe.rules.numbers import Mark
from loe.rules.problems import Unreadable
from loe.rules.text import name_key
from loe.rules.units import Kind


def lose(context: EventContext) -> str:
    """Remove the batches or summoned beings that the row selects."""
    if context.names_beings:
        name = context.cells.text("Subject")
        beings = context.beings()
        lose_beings(context.power, beings)
        context.seen.public = f"{count_batches(sum(beings.values()))} of summoned beings lost"
        return f"{name} lost {count_batches(sum(beings.values()))}"
    unit = context.unit()
    shares = context.batches(unit)
    lost = take_batches(context.power, context.turn, unit, shares)
    context.seen.public = f"{count_batches(sum(shares.values()))} of {unit.name} lost"
    return with_losses(f"{unit.name} lost {show_batches(shares)}", lost)


LOSE = Event(
    name="lose",
    handler=lose,
    help="Batches are lost, with their enchantments; or some summoned beings are.",
    subject="a unit or summoning",
    detail="3 batches at Ford, or batch 2, or #1-3, #4 (1/2), or all",
    is_loss=True,
)


def _gain(context: EventContext) -> str:
    unit = context.unit()
    which = context.figure(partial(_parse_new_batches, unit))
    if unit.design.kind is Kind.SUMMONED:
        context.stop("Subject", f"{unit.name} is summoned, and so has no batches; beings come by a summon order")
    place = known_places(context.power).get(name_key(which.place), which.place)
    if which.count:
        larger = with_batches(unit, which.count, place=place)
    else:
        gained = {number: unit.placed(Batch(share), place) for number, share in which.numbers.items()}
        larger = replace(unit, batches=dict(sorted((unit.batches | gained).items())))
    context.power.put(larger)
    context.seen.destination = place
    return f"{unit.name} gained {count_batches(larger.owned - unit.owned)}{at_place(place)}"


def _parse_new_batches(unit: Unit, text: str, mark: Mark) -> Which:
    which = parse_which(text, mark, bare="count")
    if which.count is None and not which.numbers:
        raise Unreadable(f"'{text}' does not say how many; type, say, 3 batches, and they are numbered for you")
    if taken := {number: batch.share for number, batch in unit.batches.items() if number in which.numbers}:
        raise Unreadable(f"{unit.name} has {show_batches(taken)} already; give a count, and they are numbered for you")
    if len(unit.batches) + (which.count or len(which.numbers)) > limits.BATCHES:
        raise Unreadable(f"a unit has at most {limits.BATCHES:,} batches; add fewer")
    return which


GAIN = Event(
    name="gain", handler=_gain, help="Batches are gained.", subject="a unit", detail="3 batches at Ford, or #7-9"
)
