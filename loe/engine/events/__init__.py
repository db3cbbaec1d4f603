"""What the moderator decides has happened in the story. Each event is a row: Power, Event, Subject, Detail, Reason."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from loe.engine.events.belongings import destroy, end, gain, lose, overrule
from loe.engine.events.context import WHEN, EventContext, Fault, is_after_orders
from loe.engine.events.mages import capture, cleanse, free, kill, move, promote
from loe.engine.events.powers import adjust, rename, retire
from loe.engine.model.records import Release
from loe.engine.model.world import World
from loe.rules.house import HouseRules
from loe.rules.problems import Problem
from loe.rules.rows import Cells, Row
from loe.rules.text import choose

__all__ = ["EVENTS", "WHEN", "Event", "happen", "is_after_orders"]


class Event(NamedTuple):
    happen: Callable[[EventContext], str]
    help: str
    subject: str = ""
    detail: str = ""
    """What those two cells hold; in (parentheses) if it may be left blank."""


EVENTS = {
    "kill": Event(kill, "A mage dies, with her work and the castings stored within her.", "a mage"),
    "capture": Event(capture, "A mage is taken: her work ends and castings within her are out of reach.", "a mage"),
    "free": Event(free, "A captive, or a mage believed dead, returns.", "a mage"),
    "promote": Event(promote, "A mage or a circle takes a new rank.", "a mage or circle", "the rank"),
    "move": Event(move, "A mage, a circle or a unit moves.", "a mage, circle or unit", "the place"),
    "lose": Event(lose, "Batches are lost, with their enchantments.", "a unit", "batch 2, or #1-3, #4 (1/2)"),
    "gain": Event(gain, "Batches are gained.", "a unit", "how many"),
    "destroy": Event(
        destroy, "A vessel is destroyed with its castings; or those within a mage are.", "a vessel or mage"
    ),
    "end": Event(end, "An enchantment or a summoning ends early.", "its name", "(only on these batches)"),
    "overrule": Event(overrule, "A module's outcome is replaced.", "the casting's name or number", "the outcome"),
    "cleanse": Event(cleanse, "An Essence spell clears residue.", "a mage", "how much"),
    "add": Event(lambda event: adjust(event, 1), "Resources are added.", detail="5 Ether, 2 Geodes"),
    "remove": Event(lambda event: adjust(event, -1), "Resources are removed.", detail="5 Ether, 2 Geodes"),
    "rename": Event(rename, "The power takes a new name; the old one still works in orders.", detail="the new name"),
    "retire": Event(retire, "The power leaves the game. Its books are kept."),
}


def happen(world: World, rules: HouseRules, row: Row, recalled: Sequence[Release] = ()) -> list[Problem]:
    """Applies one event and tells its power; or changes nothing and returns the faults."""
    cells = Cells(row)
    cells.require("Power", "Event", "Reason", by="an event")
    power = cells.get("Power", world.power, None)
    event = cells.get("Event", lambda word: choose("event", word, EVENTS), None)
    is_after_orders(cells)
    for column, wanted in (("Subject", event.subject), ("Detail", event.detail)) if event else ():
        if wanted and not wanted.startswith("(") and not cells.has(column):
            cells.fault(column, f"{cells.text('Event')} needs its {column}: {wanted}")
        elif not wanted and cells.has(column):
            cells.fault(column, f"{cells.text('Event')} takes no {column}; clear it")
    reason = cells.text("Reason")
    if power and event and not cells.problems:
        with suppress(Fault):
            power.tell(f"{event.happen(EventContext(world, rules, power, cells, recalled))}. ({reason})")
    return cells.problems
