"""Running a month, and settling a battle phase before it."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from loe.campaign.services.changes import changed_dice, rules_changed_since_last_month
from loe.campaign.services.intake import File, collecting, open_files
from loe.campaign.services.moderator_workbook import apply_workbook
from loe.campaign.services.submissions import take_orders
from loe.campaign.settings import FILE as SETTINGS
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.acts import Settle, Turn
from loe.engine.model.battles import PhaseLabels, similar_phases
from loe.engine.model.questions import Question
from loe.engine.model.world import GameConfig, World
from loe.engine.orders.action import Trait
from loe.engine.orders.actions import action_named
from loe.engine.phases.month import Month, settle_phase, unanswered
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem, Refused, refuse_if
from loe.rules.remedies import Step
from loe.rules.rows import Row
from loe.rules.text import name_key, nearest
from loe.workbooks.read.column_mappings import uses

_MOST_PHASES_COMPARED = 20
"""For each power, since each comparison is slow."""


def hand_in(
    uow: UnitOfWork, files: Iterable[File], *, again: bool, add: bool = False, mapping: Mapping[str, str] | None = None
) -> None:
    """Players' files first, so that the moderator's workbook is checked against their orders.

    A file that was submitted already is left alone, and so does not replace what was added after it, unless a map
    changes how it is read.
    """
    problems = list(lost_categories(uow))
    opened = open_files(files, problems)
    stored = {sent.digest for each in uow.world.inbox.submissions.values() for sent in each.main_files}
    stored -= {file.digest for file in opened if any(uses(file.book, theirs) for theirs in mapping or {})}
    players = [file for file in opened if not file.is_moderators and file.digest not in stored]
    for taken in take_orders(uow, players, problems, again=again, add=add, mapping=mapping):
        uow.warnings += taken.warnings
    for file in (file for file in opened if file.is_moderators):
        with collecting(problems):
            apply_workbook(uow, file, again=again)
    refuse_if(problems)
    if not uow.world.battles:
        uow.warnings += _misspelt_phases(uow.world)
        uow.warnings += _phases_spelt_two_ways(uow.world)


def lost_categories(uow: UnitOfWork) -> Iterator[Problem]:
    """A slip in the house rules would otherwise refuse good orders, and blame the players."""
    mages = [mage for power in uow.world.playing for mage in power.mages.values() if mage.status != "dead"]
    held = {category for mage in mages for category in mage.magic}
    for category in sorted(held - uow.settings.rules.categories.keys()):
        message = f"mages hold {category}, which is not under [rules.categories]; put it back, or update those mages"
        yield Problem("unreadable", message, file=SETTINGS)


def _misspelt_phases(world: World) -> Iterator[Problem]:
    """For the moderator alone: a counter in a phase that no other power names, beside one that reads much like it."""
    rows = {
        power.id: [row for row in world.submission(power).rows(power) if "Phase" in row.cells]
        for power in world.playing
    }
    phases = {id: dict.fromkeys(name_key(row.cells["Phase"]) for row in own) for id, own in rows.items()}
    for id, own in rows.items():
        others = {phase: None for other, named in phases.items() if other != id for phase in named}
        alone = (row for row in own if _watches(row) and name_key(row.cells["Phase"]) not in others)
        for row in islice(alone, _MOST_PHASES_COMPARED):
            phase = row.cells["Phase"]
            if guess := nearest(phase, others, cutoff=0.8):
                message = f"no other power fights in '{phase}', so this counter meets nothing; was '{guess}' meant?"
                yield row.locate(Problem("unknown-phase", message, "Phase"))


def _phases_spelt_two_ways(world: World) -> Iterator[Problem]:
    """For the moderator alone: a label that nearly matches another power's. A power is told of its own."""
    labels = PhaseLabels()
    for power in world.playing:
        rows = {
            name_key(row.cells["Phase"]): row for row in world.submission(power).rows(power) if "Phase" in row.cells
        }
        for row in rows.values():
            other = labels.add(row.cells["Phase"])
            if other and name_key(other) not in rows:
                yield row.locate(Problem("similar-phase", similar_phases(row.cells["Phase"], other), "Phase"))


def _watches(row: Row) -> bool:
    action = action_named(row.cells.get("Action", ""))
    return action is not None and Trait.WATCHES in action.traits


def expect_turn(uow: UnitOfWork, turn: int | None) -> None:
    if turn not in (None, uow.world.turn):
        message = f"the open turn is {show_turn(uow.world.turn)}, not {show_turn(turn or 0)}"
        raise Refused(Problem("wrong-turn", message, remedy=Step.SEE_STATUS))


def absentees(world: World) -> Iterator[Problem]:
    for power in world.missing:
        message = f"{power.name} has sent no orders for {show_turn(world.turn)}"
        yield Problem("missing-orders", message, remedy=Step.ALLOW_MISSING)


def run_turn(uow: UnitOfWork, *, allow_missing: bool) -> Month:
    if not uow.world.playing:
        raise Refused(Problem("no-powers", "no power is in play", remedy=Step.IMPORT_POWERS))
    missing = [] if allow_missing else list(absentees(uow.world))
    uow.warnings += rules_changed_since_last_month(uow)
    month = uow.perform(Turn(uow.world.turn))
    assert month
    refuse_if(missing + unanswered(month.questions))
    uow.warnings += month.warnings
    uow.warnings += changed_dice(uow, month)
    return month


def settle(uow: UnitOfWork, phase: str) -> list[Question]:
    """Returns the phase's questions if it is only a rehearsal; a real settling refuses while any is open."""
    uow.warnings += rules_changed_since_last_month(uow)
    if uow.rehearsal:
        return settle_phase(uow.world, GameConfig(uow.settings.rules), phase)
    uow.perform(Settle(phase))
    return []
