"""The open month at a glance, which the moderator's workbook opens on."""

from collections.abc import Iterator
from decimal import Decimal

from loe.engine.model.castings import whereabouts
from loe.engine.model.holdings import Form, State
from loe.engine.model.power import Power
from loe.engine.model.records import Status
from loe.reports.data import ModeratorData
from loe.reports.document import ColumnKind, Document, Paragraph, ReportColumn, ReportRow, ReportTable, Section, Tone
from loe.reports.dry_run import upcoming_releases
from loe.reports.wording import released
from loe.rules.amounts import ETHER, GEODES, show_amounts
from loe.rules.calendar import show_turn
from loe.rules.text import join_with_and, plural


def overview_of(data: ModeratorData) -> Document:
    figures = (
        ReportColumn(name, ColumnKind.FIGURE) for name in ("Ether now", "Ether after", "Geodes now", "Geodes after")
    )
    columns = [ReportColumn("Power"), ReportColumn("Orders"), *figures, ReportColumn("Arrears after")]
    powers = ReportTable(columns, [ReportRow(_row_of(power, data)) for power in data.world.playing])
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
    return (
        power.name,
        _orders_of(power, data),
        power.balance(ETHER),
        after.balance(ETHER),
        power.balance(GEODES),
        after.balance(GEODES),
        show_amounts(arrears) if arrears else "",
    )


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
    for each in upcoming_releases(data):
        if each.casting.doomsday:
            tone = Tone.ALARM if each.turn <= data.world.turn + 1 else Tone.PLAIN
            yield Paragraph(each.power, f"{show_turn(each.turn)}: {released(each.casting)}", tone)


def _beings(data: ModeratorData) -> Iterator[Paragraph]:
    """Each once, as the dry run leaves it."""
    beings = {
        (power.id, casting.number): Paragraph(power.name, f"{casting.unit}, from {whereabouts([casting])}")
        for world in (data.world, data.ahead)
        for power in world.playing
        for casting in power.castings.values()
        if casting.form is Form.SUMMONING and casting.year and casting.state is not State.STORED
    }
    yield from beings.values()
