"""What each batch of a unit carries, and its room for more."""

from collections import defaultdict
from fractions import Fraction

from msgspec import Struct

from loe.engine.model.batches import loads, show_batches
from loe.engine.model.holdings import ONE, Casting, State, Unit
from loe.engine.model.power import Power
from loe.rules.calendar import show_turn, turn_of, year_end
from loe.rules.enchantments import MOST_PER_BATCH, check_enchantable


class Enchanted(Struct, frozen=True):
    """A unit's enchantments, one to a line, and the room that its batches have for more."""

    enchantments: str
    free_slots: str


def enchanted(power: Power, unit: Unit, turn: int) -> Enchanted:
    carrying = defaultdict[str, dict[int, Fraction]](dict)
    room = defaultdict[int, dict[int, Fraction]](dict)
    carried = loads(power, unit)
    for batch in unit.batches:
        room[max(0, MOST_PER_BATCH - carried.get(batch, 0))][batch] = ONE
        for number in sorted(power.index.on_batch.get((unit.name, batch), ())):
            carrying[_enchantment(power.castings[number], turn)][batch] = ONE
    enchantments = "\n".join(f"{show_batches(batches)}: {text}" for text, batches in carrying.items())
    if check_enchantable(unit.name, unit.design):
        return Enchanted(enchantments, "cannot be enchanted")
    slots = (_free_slots(free, batches) for free, batches in sorted(room.items(), reverse=True))
    return Enchanted(enchantments, "\n".join(slots))


def _free_slots(free: int, batches: dict[int, Fraction]) -> str:
    """As in `2 each on #3-4`."""
    each = " each" if free and len(batches) > 1 else ""
    return f"{free or 'none'}{each} on {show_batches(batches)}"


def _enchantment(casting: Casting, turn: int) -> str:
    name = casting.name if casting.capabilities == 1 else f"{casting.name} ({casting.capabilities} slots)"
    match casting.state:
        case State.PREPARING:
            return f"{name}, ready in {show_turn(turn_of(casting.ready))}"
        case State.DORMANT:
            return f"{name}, dormant, lapses after {show_turn(year_end(turn))}"
        case _:
            return f"{name}, ends after {show_turn(casting.last_month)}"
