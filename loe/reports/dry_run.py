"""The moderator's view of the open month: where it stands, and the releases, warnings and balances of its dry run."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from decimal import Decimal

from msgspec import Struct

from loe.engine.acts import ApplyEvents
from loe.engine.model.batches import count_batches
from loe.engine.model.holdings import Casting, Form, State
from loe.engine.model.power import Power
from loe.engine.model.records import Release, Status, Tally
from loe.engine.model.world import World
from loe.engine.phases.month import Month
from loe.reports.data import ModeratorData
from loe.reports.document import Bullets, Document, Paragraph, Section
from loe.reports.markup import Tone, Toned
from loe.reports.table import ColumnKind, ReportColumn, ReportTable, figure_columns
from loe.rules.amounts import ETHER, GEODES, show_amounts
from loe.rules.calendar import show_turn, turn_of
from loe.rules.catalogue import show_assets
from loe.rules.numbers import format_number
from loe.rules.problems import Problem
from loe.rules.text import join_with_and, joined, plural

_MONTH = ReportColumn("Month", width=10)
_POWER = ReportColumn("Power", width=22)


class _UpcomingRelease(Struct, frozen=True):
    """A casting that is on its way. One that the dry run let loose has its `release`."""

    turn: int
    power: str
    casting: Casting
    release: Release | None = None


def _upcoming_releases(data: ModeratorData) -> list[_UpcomingRelease]:
    """All that the dry run releases or leaves in preparation for release: doomsday first, then by month."""
    this_month = [
        _UpcomingRelease(data.world.turn, report.name, release.casting, release)
        for report in data.preview.reports.values()
        for release in report.releases
    ]
    later = [
        _UpcomingRelease(turn_of(casting.ready), power.name, casting)
        for power in data.ahead.playing
        for casting in power.castings.values()
        if casting.state is State.PREPARING and casting.then is State.ACTIVE
    ]
    return sorted(this_month + later, key=lambda each: (not each.casting.doomsday, each.turn))


def releases_table(data: ModeratorData, power: str = "") -> ReportTable:
    """What will be released this month and next: any doomsday, and then all else or that one power's."""
    note = "Next month's are those in preparation once this month's orders have run."
    odds = ReportColumn("Odds", ColumnKind.DETAIL, width=60, help="From the mage's module. A dry run never rolls.")
    columns = (_MONTH, _POWER, ReportColumn("Casting", width=60, help=note), "Phase", odds)
    rows: list[list[str | Toned]] = []
    for each in _upcoming_releases(data):
        if each.turn <= data.world.turn + 1 and (each.casting.doomsday or power in ("", each.power)):
            casting = Toned(each.casting.in_full, Tone.ALARM if each.casting.doomsday else Tone.PLAIN)
            known = (each.release.phase, _prospects(each.release)) if each.release else ()
            rows.append([show_turn(each.turn), each.power, casting, *known])
    return ReportTable.of(columns, rows, reads_as_list=True)


def _prospects(release: Release) -> str:
    """What is known already of how a release goes, and its odds."""
    known = release.verdict in ("countered", "weakened") or release.jammed or release.text or not release.resolved
    return joined(str(release) if known else "", f"{release.module}: {release.risk}" if release.odds else "")


def warnings_table(data: ModeratorData, power: str = "", word: Callable[[Problem], str] = str) -> ReportTable:
    """The dry run's warnings and then last month's, each once, less those of others than `power`.

    A page gives its own way to `word` them.
    """
    warnings = [(show_turn(data.world.turn), "", word(problem)) for problem in data.warnings]
    for month in filter(None, (data.preview, data.last)):
        found = ((whose, problem) for whose, problem in _warnings(month) if not power or whose in ("", power))
        warnings += [(show_turn(month.turn), whose, word(problem)) for whose, problem in found]
    columns = (_MONTH, _POWER, ReportColumn("Warning", width=110))
    return ReportTable.of(columns, dict.fromkeys(warnings), reads_as_list=True)


def _warnings(month: Month) -> Iterator[tuple[str, Problem]]:
    """Each after its power's name, if it concerns just one."""
    yield from (("", problem) for problem in month.warnings)
    for report in month.reports.values():
        yield from ((report.name, Problem(notice.code, notice.text)) for notice in report.notices if notice.code)
        yield from ((report.name, problem) for result in report.results for problem in result.warnings)


def balances_table(data: ModeratorData) -> ReportTable:
    """Every resource of every power, now and after the dry run."""
    after = ReportColumn("After", ColumnKind.FIGURE, help="After the dry run.")
    rows = (
        (power.name, resource, power.balance(resource), left - power.balance(resource), left)
        for power in data.world.playing
        for resource, left in data.ahead.powers[power.id].balances.items()
    )
    change = ReportColumn("Change", ColumnKind.CHANGE)
    return ReportTable.of([_POWER, "Resource", *figure_columns("Now"), change, after], rows)


def overview_of(data: ModeratorData) -> Document:
    """The open month at a glance, which the moderator's workbook opens on."""
    figures = figure_columns("Ether now", "Ether after", "Geodes now", "Geodes after")
    rows = (_row_of(power, data) for power in data.world.playing)
    powers = ReportTable.of(["Power", "Orders", *figures, "Arrears after"], rows)
    sections = [
        Section("Before the month can be run", list(_readiness(data))),
        Section("Powers, now and after the dry run", [powers]),
        Section("Doomsday", list(_doomsday(data))),
        Section("Year-long beings", list(_beings(data))),
    ]
    return Document(
        title=f"{show_turn(data.world.turn)}: the moderator's workbook",
        subtitle="From a dry run of all that has been handed in. Keep it from the players.",
        blocks=[section for section in sections if section.blocks],
    )


def _readiness(data: ModeratorData) -> Iterator[Paragraph]:
    if missing := data.world.missing:
        yield Paragraph("Orders missing", f"{join_with_and(power.name for power in missing)}.", Tone.CAUTION)
    if still_open := sum(question.is_open for question in data.questions):
        yield Paragraph("Rulings open", f"Answer {plural(still_open, 'question')} on the Rulings sheet.", Tone.CAUTION)
    if not missing and not still_open:
        yield Paragraph("Ready", "No orders are missing and no ruling is open.")
    if settled := data.world.settled:
        yield Paragraph("Settled", f"What came of {join_with_and(settled)} stands.")


def _row_of(power: Power, data: ModeratorData) -> tuple[str | Decimal, ...]:
    after = data.ahead.powers[power.id]
    arrears = {name: -balance for name, balance in after.balances.items() if balance < 0}
    figures = (each.balance(resource) for resource in (ETHER, GEODES) for each in (power, after))
    return power.name, _orders_of(power, data), *figures, show_amounts(arrears) if arrears else ""


def _orders_of(power: Power, data: ModeratorData) -> str:
    submission = data.world.submission(power)
    if submission.is_sent:
        heard = f"{len(submission.rows(power))} submitted"
    else:
        heard = "passed" if power.id in data.world.inbox.passes else "missing"
    report = data.preview.reports.get(power.id)
    refused = sum(result.status is Status.REFUSED for result in report.results) if report else 0
    return f"{heard}, {refused} refused" if refused else heard


def _doomsday(data: ModeratorData) -> Iterator[Paragraph]:
    for each in _upcoming_releases(data):
        if each.casting.doomsday:
            tone = Tone.ALARM if each.turn <= data.world.turn + 1 else Tone.PLAIN
            yield Paragraph(each.power, f"{show_turn(each.turn)}: {each.casting.in_full}", tone)


def _beings(data: ModeratorData) -> Iterator[Paragraph]:
    """Each once, as the dry run leaves it."""
    beings = {
        (power.id, casting.number): Paragraph(power.name, f"{casting.unit}, from {Tally.of([casting])}")
        for world in (data.world, data.ahead)
        for power in world.playing
        for casting in power.castings.values()
        if casting.form is Form.SUMMONING and casting.year and casting.state is not State.STORED
    }
    yield from beings.values()


def status_document(world: World) -> Document:
    """The open month, and then a section for each power in play. It is for the moderator alone."""
    powers = (
        Section(f"{power.name} ({_orders(world, power)})", [Bullets.of(_holdings(power))]) for power in world.playing
    )
    return Document("", [Bullets.of(_month(world)), *powers])


def _month(world: World) -> Iterator[str]:
    deadline = f", until {world.inbox.deadline}" if world.inbox.deadline else ""
    yield f"{show_turn(world.turn)} is open{deadline}."
    if world.missing:
        yield f"Waiting for {join_with_and(power.name for power in world.missing)}."
    yield from (f"Battle: {battle}." for battle in world.battles)
    if world.settled:
        yield f"Settled: {join_with_and(world.settled)}."
    yield from (f"After the orders: {ApplyEvents((row,))}" for row in world.inbox.events.values())


def _orders(world: World, power: Power) -> str:
    submission = world.submission(power)
    if submission.is_sent:
        unread = len(submission.unread)
        waiting = plural(unread, "unread line") if unread else ""
        return joined(f"{plural(len(submission.rows(power)) - unread, 'order')} in", waiting, separator=", ")
    return "passed" if power.id in world.inbox.passes else "no orders yet"


def _holdings(power: Power) -> Iterator[Paragraph | str]:
    yield show_amounts(power.balances)
    for unit in power.units.values():
        if unit.batches:
            batches = count_batches(unit.owned, unit.design.batch_size)
            yield Paragraph(unit.name, joined(batches, unit.design.capability_names, separator=", "))
    if power.assets:
        yield Paragraph("assets", show_assets(power.assets))
    if held := Counter(casting.state for casting in power.castings.values() if casting.state is not State.PREPARING):
        yield Paragraph("castings", join_with_and(f"{count} {state}" for state, count in held.items()))
    yield from (f"buying {purchase}: due in {show_turn(purchase.due)}." for purchase in power.purchases)
    by_name = defaultdict[str, list[Casting]](list)
    for casting in power.castings.values():
        if casting.state is State.PREPARING:
            by_name[casting.name].append(casting)
    yield from (f"preparing {Tally.of(castings)}" for castings in by_name.values())
    for build in power.builds:
        owed = f", {format_number(build.owed)} PP owed" if build.owed else ""
        yield f"building {count_batches(build.batches)} of {build.unit}: due in {show_turn(build.due)}{owed}."
