"""What has changed under a month without any order or ruling saying so: the house rules, and dice after an undo."""

from collections.abc import Iterator

import msgspec

from loe.campaign.settings import FILE as SETTINGS
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.model.records import Report
from loe.engine.phases.month import Month
from loe.ledger.journal import Seal
from loe.rules.house import HouseRules
from loe.rules.problems import Problem


def changed_rules(uow: UnitOfWork, since: Seal | None) -> Iterator[Problem]:
    """Each house rule that differs from what it was when that act was stored."""
    if not since:
        return
    before = uow.archive.get(uow.archive.record(since.record).rules, HouseRules)
    if before == uow.settings.rules:
        return
    for change in rule_changes(before, uow.settings.rules):
        yield Problem("rules-changed", f"the house rule {change}", file=SETTINGS)


def rule_changes(before: HouseRules, after: HouseRules) -> Iterator[str]:
    old = dict(_settings_in(msgspec.to_builtins(before, str_keys=True)))
    new = dict(_settings_in(msgspec.to_builtins(after, str_keys=True)))
    for name in old | new:
        if old.get(name) != new.get(name):
            yield f"{name} was {old.get(name, 'not set')}, and is now {new.get(name, 'not set')}"


def _settings_in(table: dict[str, object], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Each value as it is written, under its dotted name."""
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _settings_in(value, prefix=f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", msgspec.json.encode(value).decode()


def rules_changed_since_last_month(uow: UnitOfWork) -> Iterator[Problem]:
    """What has been stored since, such as a player's upload, may have gone unseen by the moderator."""
    journal = uow.journal
    return changed_rules(uow, journal.run_of(uow.world.turn - 1) or journal.seal_at(1))


def changed_dice(uow: UnitOfWork, month: Month) -> Iterator[Problem]:
    """The orders that do not roll as they did in the run of that month that was last undone.

    A player has seen those dice, and could escape a bad roll by changing or dropping its order.
    """
    undone = [seal for seal in uow.journal.seals(act="turn", turn=month.turn) if uow.journal.is_undone(seal.number)]
    if not undone:
        return
    for id, before in uow.month_of(undone[-1], month.reports).reports.items():
        now = month.reports[id]
        for order in _rolling_only_in(now, before):
            yield Problem("dice-changed", f"{now.name}: {order} has other dice than before the undo")
        for order in _rolling_only_in(before, now):
            yield Problem("dice-dropped", f"{now.name}: the dice that {order} rolled before the undo no longer count")


def _rolling_only_in(report: Report, other: Report) -> list[str]:
    """The orders with a roll that the other report lacks."""
    labels = {release.casting.label for release in other.releases if release.module}
    orders = {result.id: f"row {result.row.number} ({result.summary})" for result in report.results}
    rolls = (release for release in report.releases if release.module and release.casting.label not in labels)
    return list(dict.fromkeys(orders.get(release.order, release.casting.name) for release in rolls))
