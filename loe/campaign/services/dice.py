"""Telling the moderator of rolls that differ from those that players saw before an undo.

A player who has seen a bad roll could escape it by changing or dropping its order.
"""

from collections.abc import Iterator

from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.model.records import Release, Report
from loe.engine.phases.month import Month
from loe.ledger.journal import Seal
from loe.reports.corrections import month_so_far
from loe.rules.problems import Problem
from loe.rules.text import name_key


def changed_dice(uow: UnitOfWork, month: Month | None = None) -> Iterator[Problem]:
    """Warn of each order that does not roll as it did in a turn or a settled phase that was undone.

    `month` is by default the open month's dry run.
    """
    seals = _last_undone_rolls(uow, month.turn if month else uow.world.turn)
    if not seals:
        return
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
            for order in _rolling_only_in(now, seen[id], phases):
                yield Problem("dice-changed", f"{now.name}: {order} has other dice than before the undo")
            for order in _rolling_only_in(seen[id], now):
                message = f"{now.name}: the dice that {order} rolled before the undo no longer count"
                yield Problem("dice-dropped", message)


def _last_undone_rolls(uow: UnitOfWork, turn: int) -> list[Seal]:
    """That month's last undone run, and any settling that was undone after it."""
    seals: list[Seal] = []
    for act in ("turn", "settle"):
        later = uow.journal.seals(act, turn=turn, after=seals[-1].number if seals else 0)
        seals += [seal for seal in later if uow.journal.is_undone(seal.number)][-1:]
    return seals


def _rolling_only_in(report: Report, other: Report, phases: set[str] | None = None) -> list[str]:
    """The orders with a roll that the other report lacks: in those phases, or else in the whole month."""
    labels = {release.casting.label for release in other.releases if release.module}

    def is_new(release: Release) -> bool:
        is_covered = phases is None or name_key(release.phase) in phases
        return is_covered and bool(release.module) and release.casting.label not in labels

    orders = {result.id: f"row {result.row.number} ({result.summary})" for result in report.results}
    return list(dict.fromkeys(orders.get(each.order, each.casting.name) for each in filter(is_new, report.releases)))
