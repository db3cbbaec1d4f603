"""Applying decisions in order: take-backs, battles, places, events that happen now, then all that waits."""

from collections.abc import Mapping, Sequence

from msgspec import Struct, field
from msgspec.structs import replace

from loe.campaign.services.intake import collecting
from loe.campaign.services.moderating import battles, events, places, rulings
from loe.campaign.services.moderating.battles import BattleCommand
from loe.campaign.services.moderating.places import PlaceCommand
from loe.campaign.services.moderating.reported_losses import report_warnings
from loe.campaign.services.moderating.rulings import RulingCommand
from loe.campaign.services.moderating.taking_back import void_event
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.acts import Decide
from loe.engine.events.command import EventCommand
from loe.engine.model.event_records import event_id
from loe.rules.problems import Problem, Refused, refuse_if
from loe.rules.rows import Row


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
            done += places.set_place(uow, command)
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
