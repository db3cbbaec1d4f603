"""The open month: handing files in, running it or settling one phase, and its passes, deadline and news."""

from collections.abc import Iterable, Iterator, Mapping

from msgspec.structs import replace

from loe.campaign.services.decisions import apply_workbook
from loe.campaign.services.house_rules import lost_categories, rules_changed_since_last_month
from loe.campaign.services.intake import collecting, open_files
from loe.campaign.services.submissions import take_orders
from loe.campaign.services.undo import changed_dice
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.acts import Announce, Decide, Settle, Turn
from loe.engine.model.battles import PhaseLabels, similar_phases
from loe.engine.model.power import Power
from loe.engine.model.situation import Question
from loe.engine.model.world import GameConfig, World
from loe.engine.orders.actions import summarise
from loe.engine.orders.arrivals import Intent, Merge
from loe.engine.phases.month import Month, settle_phase, unanswered
from loe.rules.calendar import month_of, show_turn, year_of
from loe.rules.problems import Problem, Refused, Unreadable, refuse_if
from loe.rules.remedies import WayOut
from loe.rules.text import choose, name_key, plural
from loe.workbooks.read.spreadsheet import File

_ONLY_STANDING = "Unless its orders come in, only its standing ones will run."


def run_turn(uow: UnitOfWork, *, allow_missing: bool, allow_unread: bool) -> Month:
    """Run the open month, unless it lacks a power's orders, a ruling or the answer to an unread line.

    Nor does it run if the orders forestall a waiting event. One that only the dice forestall is dropped.
    """
    if not uow.world.playing:
        raise Refused(Problem("no-powers", "no power is in play", remedy=WayOut.IMPORT_POWERS))
    missing = [] if allow_missing else list(absentees(uow.world))
    missing += () if allow_unread else unread_lines(uow.world)
    if uow.world.inbox.events:
        missing += (problem.with_remedy(WayOut.WITHDRAW_EVENT) for problem in uow.preview()[0].warnings)
    uow.warnings += rules_changed_since_last_month(uow)
    month = uow.perform(Turn(uow.world.turn))
    assert month
    refuse_if(missing + unanswered(month.questions))
    uow.warnings += month.warnings
    uow.warnings += changed_dice(uow, month)
    return month


def settle(uow: UnitOfWork, phase: str, *, allow_unread: bool, allow_new_dice: bool) -> list[Question]:
    """Settle one battle phase. A rehearsal returns its questions; a real settling is refused while any is open.

    No undo takes a settling back, so a roll that has changed since one stops it too.
    """
    unread = [] if allow_unread else list(unread_lines(uow.world))
    dice = list(changed_dice(uow, past=uow.world.settled))
    uow.warnings += (*unread, *rules_changed_since_last_month(uow), *dice)
    if uow.rehearsal:
        return settle_phase(uow.world, GameConfig(uow.settings.rules), phase)
    untold = [] if allow_new_dice else [replace(problem, remedy=WayOut.ALLOW_NEW_DICE) for problem in dice]
    refuse_if([*unread, *untold, *_unconfirmed(uow.world)])
    uow.perform(Settle(phase))
    return []


def _unconfirmed(world: World) -> Iterator[Problem]:
    """A problem for each power whose new yearly figures would come too late, if a settling opened the year now."""
    for power in world.missing if month_of(world.turn) == 1 else ():
        if not power.log.opened and power.confirmed < year_of(world.turn):
            fact = f"settling pays every power's yearly income, and {power.name} has not confirmed its figures"
            yield Problem("missing-orders", f"{fact}; take in its workbook first, or pass it")


def expect_turn(uow: UnitOfWork, turn: int | None) -> None:
    """Refuse unless that month, if one is given, is the open one."""
    if turn not in (None, uow.world.turn):
        message = f"the open turn is {show_turn(uow.world.turn)}, not {show_turn(turn or 0)}"
        raise Refused(Problem("wrong-turn", message, remedy=WayOut.SEE_STATUS))


def absentees(world: World) -> Iterator[Problem]:
    """A problem for each power that the month still waits for."""
    for power in world.missing:
        message = f"{power.name} has sent no orders for {show_turn(world.turn)}"
        yield Problem("missing-orders", message, remedy=WayOut.ALLOW_MISSING)


def unread_lines(world: World) -> Iterator[Problem]:
    """A problem for each line of a post that was not understood, and that the month waits to have answered."""
    for power in world.playing:
        for order in world.submission(power).unread:
            message = f"order {order.number} of {power.name} was not understood: {summarise(order.row.cells)}"
            yield order.row.problem("unread-lines", message, remedy=WayOut.ALLOW_UNREAD)


def hand_in(
    uow: UnitOfWork,
    files: Iterable[File],
    *,
    again: bool,
    add: bool = False,
    mapping: Mapping[str, str] | None = None,
) -> None:
    """Store the players' files, and then apply the moderator's workbook, which is checked against their orders.

    A file that was submitted this month is left alone, unless it still counts and a mapping changes how it is read.
    """
    problems = list(lost_categories(uow))
    opened = open_files(files, problems)
    inbox = uow.world.inbox
    remapped = {file.digest for file in opened if any(file.mentions(theirs) for theirs in mapping or {})}
    stored = {digest for each in (*inbox.submissions.values(), *inbox.set_aside.values()) for digest in each.digests}
    stored -= remapped & {file.digest for each in inbox.submissions.values() for file in each.files}
    players = [file for file in opened if not file.is_moderators and file.digest not in stored]
    for taken in take_orders(uow, players, problems, Intent(Merge.ADD if add else None), again=again, mapping=mapping):
        uow.warnings += taken.warnings
    for file in (file for file in opened if file.is_moderators):
        with collecting(problems):
            apply_workbook(uow, file, again=again)
    refuse_if(problems)
    if not uow.world.battles:
        uow.warnings += _phases_spelt_two_ways(uow.world)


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
                yield row.problem("similar-phase", similar_phases(row.cells["Phase"], other), "Phase")


def pass_power(uow: UnitOfWork, power: Power, reason: str, *, set_aside: bool) -> str:
    """Let the month run without waiting for the power, and return a sentence on what will run for it."""
    sent = uow.world.submission(power)
    setting_aside = (power.id,) if sent.is_sent and set_aside else ()
    uow.perform(Decide(passes={power.id: reason}, set_aside=setting_aside))
    if setting_aside:
        played = " What a settled phase has played stands." if power.log.results else ""
        return f"What {power.name} has sent is set aside. {_ONLY_STANDING}{played}"
    if sent.is_sent:
        message = f"a pass does not stop the orders that {power.name} has sent"
        uow.warn("orders-stand", message, remedy=WayOut.SET_ASIDE)
        return f"The orders of {power.name} are in, and they stand: {plural(len(sent.rows(power)), 'order')} will run."
    return f"This month will not wait for {power.name}. {_ONLY_STANDING}"


def withdraw_pass(uow: UnitOfWork, power: Power) -> str:
    """Have the month wait for the power again, and return a sentence that says so."""
    inbox = uow.world.inbox
    if power.id not in inbox.passes:
        raise Refused(Problem("nothing-to-withdraw", f"{power.name} has not been passed this month"))
    returning = power.id in inbox.set_aside and power.id not in inbox.submissions
    uow.perform(Decide(passes={power.id: None}))
    if returning:
        return f"{power.name} is no longer passed, and the orders that were set aside will run."
    return f"{power.name} is no longer passed."


def withdraw_deadline(uow: UnitOfWork) -> None:
    """Remove the month's deadline."""
    if not uow.world.inbox.deadline:
        raise Refused(Problem("nothing-to-withdraw", "this month has no deadline"))
    uow.perform(Decide(deadline=None))


def withdraw_news(uow: UnitOfWork, text: str) -> None:
    """Take a line out of the month's news."""
    try:
        line = choose("line in this month's news", text, {line: line for line in uow.world.news})
    except Unreadable as error:
        raise Refused(Problem("nothing-to-withdraw", str(error))) from None
    uow.perform(Announce(line, withdrawn=True))
