"""Which losses a battle's public report may tell of."""

from collections.abc import Sequence
from enum import Enum

from loe.engine.model.battles import Battle, battle_of
from loe.engine.model.event_records import EventRecord
from loe.rules.text import name_key

PRIVATE = "Private:"
"""A Reason that begins so keeps its loss out of every report."""


class LeftOut(Enum):
    """Why a loss at a battle's place is not in its report."""

    TOO_EARLY = "it comes before the fighting"
    SCATTERED = "part of it was somewhere else"


def battles_near(loss: EventRecord, battles: Sequence[Battle]) -> list[Battle]:
    """Those at a place where onlookers could have seen it. A private loss has none."""
    if not loss.is_loss or not loss.public or name_key(loss.cells.get("Reason", "")).startswith(name_key(PRIVATE)):
        return []
    places = set(map(name_key, loss.places))
    return [battle for battle in battles if name_key(battle.place) in places]


def battle_behind(loss: EventRecord, turn: int, battles: Sequence[Battle]) -> Battle | LeftOut | None:
    """The last of that month's battles to have been fought where the loss was. None if it concerns none of them."""
    near = battles_near(loss, battles)
    if not near or (loss.turn > turn and not _follows_at_once(loss, turn)):
        return None
    if len(set(map(name_key, loss.places))) > 1:
        return LeftOut.SCATTERED
    if loss.next_month > turn:
        return near[-1]
    fought = (battle_of(near, phase) for phase in reversed(loss.settled))
    return next(filter(None, fought), LeftOut.TOO_EARLY)


def _follows_at_once(loss: EventRecord, turn: int) -> bool:
    """Whether it was entered between that month's turn and any play of the next."""
    return loss.next_month == turn + 1 and not loss.settled
