"""Running a month, and settling a battle phase before it."""

from collections.abc import Iterable, Iterator

from loe.campaign.desk import Desk
from loe.campaign.intake import File, collecting, open_files
from loe.campaign.moderating import apply_workbook, is_moderators
from loe.campaign.settings import FILE as SETTINGS
from loe.campaign.submitting import take_orders
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem, Refused, refuse_if
from loe.rules.text import fold, nearest
from loe.turn.acts import Settle, Turn
from loe.turn.month import Month, settle_phase, unanswered
from loe.turn.questions import Question
from loe.turn.world import Referee, World


def hand_in(desk: Desk, files: Iterable[File], *, again: bool, add: bool = False) -> None:
    """Players' files first, so that the moderator's workbook is checked against their orders."""
    problems = list(_lost_categories(desk))
    opened = open_files(files, problems)
    for taken in take_orders(desk, [f for f in opened if not is_moderators(f)], problems, again=again, add=add):
        desk.warnings += taken.warnings
    for file in filter(is_moderators, opened):
        with collecting(problems):
            apply_workbook(desk, file, again=again)
    refuse_if(problems)
    desk.warnings += _misspelt_phases(desk.world)


def _lost_categories(desk: Desk) -> Iterator[Problem]:
    """A slip in the house rules would otherwise refuse good orders, and blame the players."""
    mages = [mage for power in desk.world.playing for mage in power.mages.values() if mage.status != "dead"]
    for category in sorted({name for mage in mages for name in mage.magic} - desk.settings.rules.categories.keys()):
        message = f"mages hold {category}, which is not under [rules.categories]; put it back, or update those mages"
        yield Problem("unreadable", message, file=SETTINGS)


def _misspelt_phases(world: World) -> Iterator[Problem]:
    """For the moderator alone: a counter in a phase that no other power names, beside one that reads much like it."""
    rows = [(p, row) for p in world.playing for row in world.submission(p).rows(p) if "Phase" in row.cells]
    users: dict[str, set[int]] = {}
    for power, row in rows:
        users.setdefault(fold(row.cells["Phase"]), set()).add(power.id)
    for power, row in rows:
        phase = row.cells["Phase"]
        if fold(row.cells.get("Action", "")) == "counter" and users[fold(phase)] == {power.id}:
            others = (name for name, ids in users.items() if ids != {power.id})
            if guess := nearest(phase, others, cutoff=0.8):
                message = f"no other power fights in '{phase}', so this counter meets nothing; was '{guess}' meant?"
                yield row.locate(Problem("unknown-phase", message, "Phase"))


def expect_turn(desk: Desk, turn: int | None) -> None:
    if turn not in (None, desk.world.turn):
        message = f"the open turn is {show_turn(desk.world.turn)}, not {show_turn(turn or 0)}; see loe status"
        raise Refused(Problem("wrong-turn", message))


def absentees(world: World) -> Iterator[Problem]:
    for power in world.missing:
        message = (
            f"{power.name} has sent no orders for {show_turn(world.turn)}; wait, use loe pass, or add --allow-missing"
        )
        yield Problem("missing-orders", message)


def run_turn(desk: Desk, *, allow_missing: bool) -> Month:
    if not desk.world.playing:
        raise Refused(Problem("no-powers", "no power is in play; add some with loe import"))
    missing = [] if allow_missing else list(absentees(desk.world))
    month = desk.perform(Turn(desk.world.turn))
    assert month
    refuse_if(missing + unanswered(month.questions))
    desk.warnings += month.warnings
    return month


def settle(desk: Desk, phase: str) -> list[Question]:
    """Returns the phase's questions if it is only a rehearsal; a real settling refuses while any is open."""
    if desk.rehearsal:
        return settle_phase(desk.world, Referee(desk.settings.rules), phase)
    desk.perform(Settle(phase))
    return []
