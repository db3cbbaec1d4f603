"""`gain`: batches are added to a unit."""

from fractions import Fraction
from functools import partial

from loe.engine.events.context import EventContext
from loe.engine.events.event import Event
from loe.engine.events.selecting import check_place
from loe.engine.model.batches import with_batches
from loe.engine.model.holdings import Unit
from loe.engine.model.which import parse_which
from loe.rules import limits
from loe.rules.numbers import Mark, show
from loe.rules.problems import Unreadable
from loe.rules.text import plural
from loe.rules.units import Kind


def gain(context: EventContext) -> str:
    unit = context.unit()
    count = context.figure(partial(_parse_count, unit))
    if unit.design.kind is Kind.SUMMONED:
        context.stop("Subject", f"{unit.name} is summoned, and so has no batches; beings come by a summon order")
    if len(unit.batches) + count > limits.BATCHES:
        context.stop("Detail", f"a unit has at most {limits.BATCHES:,} batches; add fewer")
    context.power.put(with_batches(unit, count))
    return f"{unit.name} gained {plural(show(count), 'batch')}"


def _parse_count(unit: Unit, text: str, mark: Mark) -> Fraction:
    which = parse_which(text, mark, bare="count")
    if which.count is None:
        raise Unreadable(f"'{text}' does not say how many; type, say, 3 batches, and they are numbered for you")
    check_place(unit, which)
    return which.count


GAIN = Event(name="gain", handler=gain, help="Batches are gained.", subject="a unit", detail="how many")
