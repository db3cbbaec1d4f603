"""Undoing the latest turn, and noticing changed dice afterwards. New entries point to those that they reverse.

A player who has seen a bad roll could escape it by changing or dropping its order.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.acts import Undo
from loe.engine.model.records import Entry, EntryKind, Line, Release, Report
from loe.engine.model.world import World
from loe.engine.phases.month import Month
from loe.ledger.journal import Seal
from loe.reports.corrections import month_so_far
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem, Refused, refuse_if
from loe.rules.remedies import WayOut
from loe.rules.text import join_with_and, name_key


def undo(uow: UnitOfWork, reason: str, *, discard_later: bool, expected: int | None = None) -> int:
    """Take back the latest turn, and return its number, which is open again."""
    turn = uow.world.turn - 1
    journal = uow.journal
    if not (run := journal.run_of(turn)):
        raise Refused(Problem("nothing-to-undo", "no turn has been run, so there is none to undo"))
    if expected not in (None, turn):
        raise Refused(Problem("wrong-turn", f"the latest turn is now {show_turn(turn)}; look again before undoing it"))
    lost = _lost_with(uow, run)
    if not discard_later:
        refuse_if(
            Problem("later-acts", f"this would also take back: {seal.memo}", remedy=WayOut.DISCARD_LATER)
            for seal in lost
        )
    for seal in lost:
        uow.warn("discarded", f"taken back with the turn: {seal.memo}")
    if early := _early(uow.world):
        message = (
            f"the orders that {join_with_and(early)} sent for {show_turn(turn + 1)} are kept, with the standing orders "
            "that they held; if the month comes out differently, have them look again"
        )
        uow.warn("orders-kept", message)

    before = journal.seal_at(run.number - 1)
    assert before, "a campaign is founded before its first turn"
    act = Undo(turn, before.number, reason)
    entries = reversals(journal.lines(after=act.back_to), act)
    uow.world = rewound(uow, act, uow.world)
    uow.store(act, turn, entries)
    return turn


def _lost_with(uow: UnitOfWork, run: Seal) -> list[Seal]:
    later = uow.journal.standing(after=run.number)
    return [seal for seal in later if seal.act != "undo" and not uow.act_of(seal).survives_undo]


def _early(world: World) -> list[str]:
    return [power.name for power in world.playing if world.submission(power).is_sent]


class UndoPreview(NamedTuple):
    """What an undo would take back besides the turn, and what it would leave."""

    lost: list[str]
    """What has been done since the turn."""
    leaving: list[str]
    """The powers that have joined since."""
    early: list[str]
    """The powers whose orders for the open month are kept."""
    reopened: World


def preview_undo(uow: UnitOfWork) -> UndoPreview | None:
    """Try undoing the latest turn, if there is one."""
    now = uow.world
    if not (run := uow.journal.run_of(now.turn - 1)):
        return None
    reopened = uow.world_at(run.number - 1)
    leaving = [power.name for id, power in now.powers.items() if id not in reopened.powers]
    return UndoPreview([seal.memo for seal in _lost_with(uow, run)], leaving, _early(now), reopened)


def rewound(uow: UnitOfWork, act: Undo, now: World) -> World:
    """Return the world as the undo leaves it."""
    run = uow.journal.seals("turn", turn=act.turn, after=act.back_to)[0]
    return act.rewind(now, uow.world_at(act.back_to), uow.month_of(run).reports)


def reversals(lines: Iterable[Line], act: Undo) -> list[Entry]:
    """Return the opposite of each entry, the latest first."""
    return [
        Entry(
            line.entry.power,
            line.entry.turn,
            memo=f"undo: {line.entry.memo}",
            postings=tuple(replace(posting, amount=-posting.amount) for posting in line.entry.postings),
            cause=act.reason,
            order=line.entry.order,
            reverses=line.number,
            kind=EntryKind.REVERSAL,
        )
        for line in reversed(list(lines))
    ]


def changed_dice(uow: UnitOfWork, month: Month | None = None, *, past: Iterable[str] = ()) -> Iterator[Problem]:
    """Warn of each order that does not roll as it did in a turn or a settled phase that was undone.

    `month` is by default the open month's dry run. The rolls of the phases in `past` are left out.
    """
    seals = _last_undone_rolls(uow, month.turn if month else uow.world.turn)
    if not seals:
        return
    settled = set(map(name_key, past))
    month = month or uow.preview()[0]
    for seal in seals:
        if seal.act == "turn":
            seen = uow.month_of(seal).reports
            phases = None
        else:
            then = uow.world_at(seal.number)
            seen = {power.id: month_so_far(power, then.turn, None) for power in then.playing}
            phases = set(map(name_key, then.settled))
        for id in sorted(seen.keys() & month.reports.keys()):
            now = month.reports[id]
            for order in _rolling_only_in(now, seen[id], settled, phases):
                yield Problem("dice-changed", f"{now.name}: {order} has other dice than before the undo")
            for order in _rolling_only_in(seen[id], now, settled):
                message = f"{now.name}: the dice that {order} rolled before the undo no longer count"
                yield Problem("dice-dropped", message)


def _last_undone_rolls(uow: UnitOfWork, turn: int) -> list[Seal]:
    """That month's last undone run, and any settling that was undone after it."""
    seals: list[Seal] = []
    for act in ("turn", "settle"):
        later = uow.journal.seals(act, turn=turn, after=seals[-1].number if seals else 0)
        seals += [seal for seal in later if uow.journal.is_undone(seal.number)][-1:]
    return seals


def _rolling_only_in(report: Report, other: Report, settled: set[str], phases: set[str] | None = None) -> list[str]:
    """The orders with a roll that the other report lacks: in those phases, or else in the whole month."""
    labels = {release.casting.label for release in other.releases if release.module}

    def is_new(release: Release) -> bool:
        phase = name_key(release.phase)
        is_covered = phase not in settled and (phases is None or phase in phases)
        return is_covered and bool(release.module) and release.casting.label not in labels

    orders = {result.id: f"{result.label} ({result.summary})" for result in report.results}
    return list(dict.fromkeys(orders.get(each.order, each.casting.name) for each in filter(is_new, report.releases)))
