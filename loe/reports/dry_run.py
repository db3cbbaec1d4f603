"""The moderator's lists, from the dry run: releases, warnings and balances."""

from collections.abc import Iterator
from decimal import Decimal

from msgspec import Struct

from loe.engine.model.holdings import Casting, State
from loe.engine.model.records import Release
from loe.engine.phases.month import Month
from loe.reports.data import ModeratorData
from loe.reports.wording import joined
from loe.rules.amounts import ZERO
from loe.rules.calendar import turn_of


class UpcomingRelease(Struct, frozen=True):
    """A casting that is on its way. One that the dry run let loose has its `release`."""

    turn: int
    power: str
    casting: Casting
    release: Release | None = None


class MonthWarning(Struct, frozen=True):
    """`power` is empty for a warning that concerns no single power."""

    turn: int
    power: str
    text: str


class MonthBalance(Struct, frozen=True):
    power: str
    resource: str
    now: Decimal
    after: Decimal


def upcoming_releases(data: ModeratorData) -> list[UpcomingRelease]:
    """All that the dry run releases or leaves in preparation for release: doomsday first, then by month."""
    this_month = [
        UpcomingRelease(data.world.turn, report.name, release.casting, release)
        for report in data.preview.reports.values()
        for release in report.releases
    ]
    later = [
        UpcomingRelease(turn_of(casting.ready), power.name, casting)
        for power in data.ahead.playing
        for casting in power.castings.values()
        if casting.state is State.PREPARING and casting.then is State.ACTIVE
    ]
    return sorted(this_month + later, key=lambda each: (not each.casting.doomsday, each.turn))


def imminent_releases(data: ModeratorData) -> list[UpcomingRelease]:
    """Those of this month and the next."""
    return [each for each in upcoming_releases(data) if each.turn <= data.world.turn + 1]


def prospects(release: Release) -> str:
    """What is known already of how a release goes, and its odds."""
    known = release.verdict in ("countered", "weakened") or release.jammed or release.text or not release.resolved
    return joined(str(release) if known else "", f"{release.module}: {release.risk}" if release.odds else "")


def warnings_of(data: ModeratorData) -> list[MonthWarning]:
    """Those of the dry run, then last month's, each once."""
    warnings = [MonthWarning(data.world.turn, "", str(problem)) for problem in data.warnings]
    warnings += _warnings(data.preview)
    if data.last:
        warnings += _warnings(data.last)
    return list(dict.fromkeys(warnings))


def _warnings(month: Month) -> Iterator[MonthWarning]:
    for problem in month.warnings:
        yield MonthWarning(month.turn, "", str(problem))
    for report in month.reports.values():
        texts = [notice.text for notice in report.notices if notice.code]
        texts += [str(problem) for result in report.results for problem in result.warnings]
        for text in texts:
            yield MonthWarning(month.turn, report.name, text)


def balance_changes(data: ModeratorData) -> Iterator[MonthBalance]:
    """Every resource of every power, now and after the dry run."""
    for power in data.world.playing:
        for resource, after in data.ahead.powers[power.id].balances.items():
            yield MonthBalance(power.name, resource, now=power.balances.get(resource, ZERO), after=after)
