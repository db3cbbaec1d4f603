"""A month as it stands now. The stored month never changes, so reports apply later corrections to it.

A result is written when its order is paid for: before any counter or die, and before any void or overruling. Every
report is restated here, once, on its way out of the ledger or the engine.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from msgspec import Struct, field
from msgspec.structs import replace

from loe.engine.model.holdings import Casting
from loe.engine.model.places import at_place
from loe.engine.model.power import Power
from loe.engine.model.records import Notice, NoticeKind, Release, Report, Result, Status
from loe.engine.phases.month import Month, public_releases
from loe.rules.calendar import show_turn
from loe.rules.text import joined


class VoidedOrder(Struct, frozen=True):
    """`turn` was open when the order was voided."""

    turn: int
    reason: str


class OverruledRoll(Struct, frozen=True):
    """What the moderator put in place of a roll, and why."""

    outcome: str
    fails: bool
    reason: str


class Corrections(Struct, frozen=True):
    """One power's."""

    voided: dict[str, VoidedOrder] = field(default_factory=dict)
    """By the order's id."""
    overruled: dict[str, OverruledRoll] = field(default_factory=dict)
    """By the casting's number and the order that released it, as text, since a worker is sent these as JSON."""
    withdrawn: set[str] = field(default_factory=set)
    """What it was told of the events that have been taken back."""

    def overrule(self, release: Release, overruling: OverruledRoll) -> None:
        """The latest word stands, and one that brings back the outcome rolled leaves nothing to mark."""
        key = _key(release)
        self.overruled[key] = overruling
        if overruling.outcome == release.outcome:
            del self.overruled[key]

    def overruling_of(self, release: Release) -> OverruledRoll | None:
        """The overruling of that release's roll, if there is one."""
        return self.overruled.get(_key(release)) if release.outcome else None


def _key(release: Release) -> str:
    return f"{release.casting.number} {release.order}"


def restated_month(month: Month, corrections: Mapping[int, Corrections]) -> Month:
    """Restate the reports that the month holds, and add the news of their releases. `corrections` are by power."""
    news = list(month.news)
    for id, report in month.reports.items():
        news += _news_of(report, corrections.get(id, Corrections()))
    reports = {id: restated(report, corrections.get(id)) for id, report in month.reports.items()}
    return replace(month, reports=reports, news=news)


def month_so_far(power: Power, turn: int, corrections: Corrections | None) -> Report:
    """The open month's notices, and whatever a settled battle has played of it."""
    log = power.log
    report = Report(
        power=power.id,
        name=power.name,
        turn=turn,
        balances=power.balances,
        notices=tuple(log.notices),
        results=tuple(log.results),
        releases=tuple(log.releases),
    )
    return restated(report, corrections)


def restated(report: Report, corrections: Corrections | None = None) -> Report:
    """The report with its counters, dice and corrections carried into its results and notices."""
    corrections = corrections or Corrections()
    releases = tuple(_release(release, corrections) for release in report.releases)
    by_order = defaultdict[str, list[Release]](list)
    for release in releases:
        by_order[release.order].append(release)
    results = tuple(_result(result, by_order.pop(result.id, []), corrections) for result in report.results)

    prepared_earlier = defaultdict[str, list[Release]](list)
    for release in chain.from_iterable(by_order.values()):
        prepared_earlier[release.casting.name].append(release)
    notices = tuple(_notice(notice, prepared_earlier, corrections) for notice in report.notices)
    return replace(report, notices=notices, results=results, releases=releases)


def _release(release: Release, corrections: Corrections) -> Release:
    """The dice, and the module's account of them, stay on the record."""
    marks = []
    if voiding := corrections.voided.get(release.order):
        marks.append(f"Its order was voided in {show_turn(voiding.turn)}.")
    if overruling := corrections.overruling_of(release):
        marks.append(f"The moderator overruled {release.outcome} to {overruling.outcome} ({overruling.reason}).")
        release = replace(release, outcome=overruling.outcome, fails=overruling.fails)
    if not marks:
        return release
    return replace(release, text=joined(*marks, f"As rolled: {release.text}" if release.text else ""))


def _result(result: Result, releases: Sequence[Release], corrections: Corrections) -> Result:
    if voiding := corrections.voided.get(result.id):
        remarks = f"Voided in {show_turn(voiding.turn)} ({voiding.reason}). The Statement shows what came back."
        return replace(result, status=Status.VOIDED, tally=None, remarks=remarks)
    if result.tally and (lost := _lost(releases)):
        result = replace(result, tally=result.tally.losing(lost))
    if any(map(corrections.overruling_of, releases)):
        result = replace(result, remarks=joined(result.remarks, "The moderator overruled the dice."))
    return result


def _notice(notice: Notice, prepared_earlier: Mapping[str, Sequence[Release]], corrections: Corrections) -> Notice:
    if notice.text in corrections.withdrawn:
        return replace(notice, text=f"{notice.text} The moderator has since taken this back.")
    if notice.tally and (lost := _lost(prepared_earlier.get(notice.subject, ()))):
        return Notice.prepared(notice.tally.losing(lost))
    return notice


def _lost(releases: Sequence[Release]) -> list[Casting]:
    return [release.casting for release in releases if release.spoiled]


def _news_of(report: Report, corrections: Corrections) -> Iterator[str]:
    """The public lines on a power's releases. The mark of a correction names no power and gives no reason."""
    for release in public_releases(report):
        mark = ""
        if release.order in corrections.voided:
            mark = "The moderator has since voided the order behind this."
        elif corrections.overruling_of(release):
            mark = "The moderator has since overruled this."
        if release.news:
            yield joined(release.rumour, mark)
        if release.casting.doomsday:
            yield joined(f"{report.name} released a doomsday spell{at_place(release.casting.place)}.", mark)


def current_notices(notices: Sequence[Notice]) -> list[Notice]:
    """Drops each notice about a battle that a later one has changed or withdrawn."""
    last = {notice.subject: at for at, notice in enumerate(notices) if notice.kind is NoticeKind.BATTLE}
    return [each for at, each in enumerate(notices) if each.kind is not NoticeKind.BATTLE or last[each.subject] == at]
