"""Applying the moderator's decisions in order: take-backs, battles, places, events, then all that waits."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct, field
from msgspec.structs import replace

from loe.campaign.services import battles, events, rulings
from loe.campaign.services.battles import BattleCommand, report_warnings
from loe.campaign.services.intake import collecting
from loe.campaign.services.rulings import RulingCommand
from loe.campaign.services.voids import void_event
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.acts import Decide, SetPlace
from loe.engine.events.command import EventCommand
from loe.engine.model.event_records import event_id
from loe.engine.model.world import Place, World
from loe.rules.problems import Problem, Refused, refuse_if
from loe.rules.rows import Row
from loe.rules.text import name_key, nearest


class PlaceCommand(Struct, frozen=True, kw_only=True):
    """A weave or a jamming of None stays as it is."""

    name: str
    weave: str | None = None
    jams: tuple[str, ...] | None = None
    reason: str
    source: Row = Row({})
    """The row that it was read from, at whose cells its faults are shown."""

    def applied_to(self, world: World) -> Place:
        old = _place_called(world, self.name)
        return Place(old.name, weave=self.weave or old.weave, jams=old.jams if self.jams is None else self.jams)


def set_place(uow: UnitOfWork, command: PlaceCommand) -> list[str]:
    """Returns what was done, which is nothing if the place is like that already."""
    place = command.applied_to(uow.world)
    if place == _place_called(uow.world, command.name):
        return []
    if not command.reason:
        message = "a change to a place needs its Reason; fill it in"
        raise Refused(command.source.locate(Problem("unreadable", message, "Reason")))
    uow.warnings += map(command.source.locate, _if_misspelt(uow.world, command.name))
    uow.perform(SetPlace(place, command.reason))
    return [f"{place}. ({command.reason})"]


def _place_called(world: World, name: str) -> Place:
    return world.places.get(name_key(name), Place(name))


def _if_misspelt(world: World, name: str) -> Iterator[Problem]:
    """A place needs no introduction, so a slip would otherwise make a new one unnoticed."""
    known = world.known_places()
    if name_key(name) not in known and (guess := nearest(name, known.values())):
        yield Problem("new-place", f"{name} is charted as a new place; did you mean {guess}?", "Place")


class Decisions(Struct, frozen=True, kw_only=True):
    rulings: Sequence[RulingCommand] = ()
    events: Sequence[EventCommand] = ()
    places: Sequence[PlaceCommand] = ()
    battles: Sequence[BattleCommand] = ()
    workbook: str = ""
    """What tells one workbook from another; empty for a command."""
    listed: frozenset[str] = frozenset()
    """The keys of the waiting events that the workbook has held."""
    taken_back: Mapping[str, Row] = field(default_factory=dict)
    """By event id, the workbook's row that asks for it, in the order in which the events happened."""


def decide(uow: UnitOfWork, decisions: Decisions) -> list[str]:
    """Returns what was done, a line for each thing. What is in force already is left alone."""
    problems: list[Problem] = []
    done: list[str] = []
    decisions = replace(decisions, events=[events.with_full_names(uow, command) for command in decisions.events])
    for id, row in reversed(list(decisions.taken_back.items())):
        try:
            done += void_event(uow, id, reason=row.cells["Take back"])
        except Refused as refusal:
            problems += (row.locate(replace(problem, column="Take back")) for problem in refusal.problems)
    with collecting(problems):
        done += battles.declare(uow, decisions.battles)
    for command in decisions.places:
        with collecting(problems):
            done += set_place(uow, command)
    if immediate := events.not_yet_applied(uow, decisions.events, decisions.workbook):
        with collecting(problems):
            done += events.apply_events(uow, immediate)
    done += _store_for_the_month(uow, decisions, problems)
    refuse_if(problems)
    return done


def _store_for_the_month(uow: UnitOfWork, decisions: Decisions, problems: list[Problem]) -> list[str]:
    """Stores the rulings and the waiting events, and tries them on a dry run."""
    waiting = events.changes_to_waiting(uow, decisions.events, decisions.workbook, decisions.listed)
    commands = rulings.coherent(decisions.rulings, problems)
    changed = rulings.changed_rulings(uow, commands)
    if not changed and not waiting:
        return []
    asked_before = uow.preview()[0].questions if changed and uow.world.inbox.rulings else []
    uow.perform(Decide(rulings=changed, events=waiting))
    month, _ = uow.preview()
    problems += [fault for key in waiting for fault in month.dropped_events.get(key, ())]
    if waiting:
        entered = {event_id(month.turn, key): str(EventCommand.from_row(row)) for key, row in waiting.items() if row}
        uow.entered |= entered
        uow.warnings += month.warnings
        records = [record for record in month.events if record.id in entered]
        uow.warnings += events.doubtful_destinations(uow.world, records)
        uow.warnings += report_warnings(uow, records)
    problems += rulings.check_rulings(uow, commands, month.questions)
    uow.warnings += rulings.lapsed_rulings(asked_before, month.questions, changed)
    return [
        *(rulings.describe_ruling(question, ruling) for question, ruling in changed.items()),
        *map(events.describe_waiting, waiting.values()),
    ]
