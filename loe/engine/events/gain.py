"""`gain`: batches are added to a unit."""

from loe.engine.events.context import EventContext
from loe.engine.events.event import Event
from loe.engine.model.batches import with_batches
from loe.rules import limits
from loe.rules.numbers import parse_positive, show
from loe.rules.text import plural
from loe.rules.units import Kind


def gain(context: EventContext) -> str:
    unit = context.unit()
    count = context.figure(parse_positive)
    if unit.design.kind is Kind.SUMMONED:
        context.stop("Subject", f"{unit.name} is summoned, and so has no batches; beings come by a summon order")
    if len(unit.batches) + count > limits.BATCHES:
        context.stop("Detail", f"a unit has at most {limits.BATCHES:,} batches; add fewer")
    context.power.put(with_batches(unit, count))
    return f"{unit.name} gained {plural(show(count), 'batch')}"


GAIN = Event(name="gain", handler=gain, help="Batches are gained.", subject="a unit", detail="how many")
