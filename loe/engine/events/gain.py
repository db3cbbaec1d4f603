"""`gain`: batches are added to a unit."""

from functools import partial

from msgspec.structs import replace

from loe.engine.events.context import EventContext
from loe.engine.events.event import Event
from loe.engine.model.batches import show_batches, with_batches
from loe.engine.model.holdings import Batch, Unit
from loe.engine.model.places import at_place, known_places
from loe.engine.model.which import Which, parse_which
from loe.rules import limits
from loe.rules.numbers import Mark, show
from loe.rules.problems import Unreadable
from loe.rules.text import fold, plural
from loe.rules.units import Kind


def gain(context: EventContext) -> str:
    unit = context.unit()
    which = context.figure(partial(_parse_new_batches, unit))
    if unit.design.kind is Kind.SUMMONED:
        context.stop("Subject", f"{unit.name} is summoned, and so has no batches; beings come by a summon order")
    place = known_places(context.power).get(fold(which.place), which.place)
    if which.count:
        larger = with_batches(unit, which.count, place=place)
    else:
        gained = {number: unit.placed(Batch(share), place) for number, share in which.numbers.items()}
        larger = replace(unit, batches=dict(sorted((unit.batches | gained).items())))
    context.power.put(larger)
    context.seen.destination = place
    return f"{unit.name} gained {plural(show(larger.owned - unit.owned), 'batch')}{at_place(place)}"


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
    name="gain", handler=gain, help="Batches are gained.", subject="a unit", detail="3 batches at Ford, or #7-9"
)
