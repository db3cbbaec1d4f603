"""Events: what the moderator decides has happened in the story.

Start at `apply_event`. To add an event, decorate its handler with an `Event`, and list it in `EVENTS`.
"""

from collections.abc import Sequence
from contextlib import nullcontext, suppress
from functools import partial

from loe.engine.events import castings, forces, possessions, powers
from loe.engine.events.command import When, read_when
from loe.engine.events.context import Event, EventContext, EventHalted
from loe.engine.model.assets import finish_overdue
from loe.engine.model.battles import BattlePhase
from loe.engine.model.event_records import EventRecord, diff_of
from loe.engine.model.parcels import parcels_at_hand
from loe.engine.model.records import Release
from loe.engine.model.world import World
from loe.rules.calendar import parse_turn
from loe.rules.house import HouseRules
from loe.rules.problems import Problem
from loe.rules.rows import Cells, Row
from loe.rules.text import choose, name_key

_ON_MAGES = (forces.kill, forces.capture, forces.free, forces.promote)
_ON_HOLDINGS = (forces.move, forces.lose, forces.gain, possessions.transfer, possessions.grant, possessions.destroy)
_ON_MAGIC = (castings.end, castings.overrule, forces.cleanse)
_ON_POWERS = (powers.add, powers.remove, powers.tell, powers.rename, powers.retire, powers.return_to_play)
EVENTS = {event.name: event for event in (*_ON_MAGES, *_ON_HOLDINGS, *_ON_MAGIC, *_ON_POWERS)}
WHEN = tuple(when.value for when in When)


def find_event(word: str) -> Event:
    """Return the event of that name, or raise Unreadable with a suggestion."""
    return choose("event", word, EVENTS)


def apply_event(
    world: World, rules: HouseRules, row: Row, past_rolls: Sequence[Release] = (), *, id: str
) -> list[Problem]:
    """Applies one event, tells its power and records it; or changes nothing and returns the faults.

    An event with no id leaves no record.
    """
    cells = Cells(row)
    cells.require("Power", "Event", by="an event")
    power = cells.get("Power", partial(world.power, retired_too=True), None)
    event = cells.get("Event", find_event, None)
    if not cells.text("Reason") and not (event and event.is_private_word):
        cells.require("Reason", by="an event")
    read_when(cells)
    if event:
        _check_cells(event, cells)
    if power and event and not cells.problems:
        with suppress(EventHalted):
            record = _run_and_record(event, EventContext(world, rules, power, cells, past_rolls), id)
            if id:
                world.events.append(record)
    return cells.problems


def _run_and_record(event: Event, context: EventContext, id: str) -> EventRecord:
    world = context.world
    power = context.power
    receiver = world.find(context.cells.text("To"))
    touched = [power, receiver] if receiver else [power]
    copies = [each.copy() for each in touched]
    old_news = len(world.news)
    with parcels_at_hand(power) if event.is_loss else nullcontext():
        told = event.handler(context)
    sentence = told if event.is_private_word else f"{told}."
    power.tell(f"{sentence} ({context.reason})" if context.reason else sentence)
    for each in (each for each in touched if not each.retired):  # What was a retired power's may be overdue.
        finish_overdue(each, world.turn if each.log.opened else context.next_month)
    return EventRecord(
        id=id,
        turn=world.turn,
        next_month=context.next_month,
        power=power.id,
        event=event.name,
        cells=context.cells.row.cells,
        told=told,
        is_loss=event.is_loss,
        public=context.public,
        places=tuple(dict.fromkeys(context.places)) if any(context.places) else (),
        destination=context.destination,
        effects=tuple(map(diff_of, copies, touched)),
        battle=_battle_of_loss(context),
        news=tuple(world.news[old_news:]),
        settled=tuple(world.settled),
    )


def _battle_of_loss(context: EventContext) -> BattlePhase | None:
    """What the row's Battle names: the open month's, unless it has a Month."""
    world = context.world
    name = context.cells.text("Battle")
    if context.cells.has("Month"):
        return BattlePhase(parse_turn(context.cells.text("Month")), name)
    if not (battle := context.battle):
        return None
    phases = {name_key(phase): phase for phase in battle.phases}
    over = [] if context.is_after_orders else [key for key in map(name_key, world.settled) if key in phases]
    return BattlePhase(world.turn, battle.name, phases.get(name_key(name)) or (phases[over[-1]] if over else ""))


def _check_cells(event: Event, cells: Cells) -> None:
    if cells.has("Battle") and not event.is_loss:
        cells.fault("Battle", f"{event.name} is no loss, so it takes no Battle; clear it")
    for column, held in event.cells.items():
        required = held and not held.startswith("(")
        if required and not cells.has(column):
            cells.fault(column, f"{event.name} needs its {column}: {held}")
        elif not held and cells.has(column):
            could_be_subject = column == "Detail" and event.subject
            way_out = "say all in the Subject, as in 3 Choir at Ford" if could_be_subject else "clear it"
            cells.fault(column, f"{event.name} takes no {column}; {way_out}")
