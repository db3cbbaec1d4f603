"""`lose`: batches are lost."""

from fractions import Fraction

from loe.engine.events.context import EventContext, with_losses
from loe.engine.events.event import Event
from loe.engine.model.batches import NUMBERED, parse_batches, show_batches, take_batches
from loe.engine.model.holdings import Unit
from loe.rules.problems import Unreadable
from loe.rules.text import fold


def lose(context: EventContext) -> str:
    unit = context.unit()
    shares = context.read("Detail", lambda text: _shares_of(unit, text))
    lost = take_batches(context.power, context.turn, unit, shares)
    return with_losses(f"{unit.name} lost {show_batches(shares)}", lost)


def _shares_of(unit: Unit, text: str) -> dict[int, Fraction]:
    if not NUMBERED.search(fold(text)):
        raise Unreadable(f"'{text}' could be a count or a number; say which batches, as in batch 2 or #1-3, #4 (1/2)")
    shares = parse_batches(text)
    held = {number: batch.share for number, batch in unit.batches.items()}
    for number in shares:
        if number not in held:
            raise Unreadable(f"{unit.name} has no batch {number}; it has {show_batches(held) or 'none'}")
    return {number: min(share, held[number]) for number, share in shares.items()}


LOSE = Event(
    name="lose",
    handler=lose,
    help="Batches are lost, with their enchantments.",
    subject="a unit",
    detail="batch 2, or #1-3, #4 (1/2)",
    is_loss=True,
)
