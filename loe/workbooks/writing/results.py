"""What came of each order and each release, and the dice behind them."""

from collections.abc import Sequence

from loe.engine.model.records import Release, Report, Result
from loe.modules.dice import commitment
from loe.reports.data import WorkbookData
from loe.reports.wording import cost_of, faults, joined, released
from loe.rules.calendar import show_turn
from loe.workbooks import layout
from loe.workbooks.reading.proofs import SEE_DICE, show_dice
from loe.workbooks.writing.builder import Tab, WorkbookBuilder
from loe.workbooks.writing.listings import Listing
from loe.workbooks.writing.style import CELL
from loe.workbooks.writing.tones import ALARM, STATUS_COLOURS


def write_results(builder: WorkbookBuilder, data: WorkbookData) -> None:
    so_far = data.so_far
    report = data.report
    is_opened = data.power_view.power.log.opened
    months = [month for month in (so_far if is_opened else None, report) if month]
    if not any(month.results or month.releases for month in months):
        return
    table = Listing(builder, layout.RESULTS, centred=["Row"])
    if is_opened:
        month = show_turn(so_far.turn)
        _orders(table, f"{month}: orders played already in a settled battle. They stand.", so_far.results)
        _releases(table, f"{month}: releases so far", so_far.releases, dice_are_listed=False)
    if report:
        _orders(table, f"{show_turn(report.turn)}: orders", report.results)
        _releases(table, f"{show_turn(report.turn)}: releases", report.releases, dice_are_listed=True)


def _orders(table: Listing, heading: str, results: Sequence[Result]) -> None:
    if results:
        table.band(heading)
    looks = {status: table.style.format(**CELL, bold=True, **colours) for status, colours in STATUS_COLOURS.items()}
    for result in results:
        warnings = faults(result.warnings)
        table.add(
            result.row.number or "",
            result.summary,
            result.status.value,
            cost_of(result),
            result.outcome,
            "\n".join(result.working),
            joined(faults(result.problems), f"Warning: {warnings}" if warnings else "", separator="\n"),
            looks={"Status": looks[result.status]},
        )


def _releases(table: Listing, heading: str, releases: Sequence[Release], *, dice_are_listed: bool) -> None:
    """A settled battle's dice are not on the Dice sheet, since their secret is not out until the month is run."""
    if releases:
        table.band(heading)
    spoiled = {"Status": table.style.format(**CELL, bold=True, **ALARM)}
    for release in releases:
        status = "failed" if release.spoiled else "released" if release.resolved else "waiting"
        dice = show_dice(release.rolls)
        if dice and dice_are_listed:
            dice.append(f"{SEE_DICE} {release.casting.number} on the Dice sheet.")
        looks = spoiled if release.spoiled else None
        table.add("", released(release.casting), status, "", str(release), "\n".join(dice), looks=looks)


def write_dice(builder: WorkbookBuilder, report: Report) -> None:
    table = Listing(builder, layout.DICE, Tab.REFERENCE, centred=["Die", "Sides", "Face"])
    for release in report.releases:
        casting = release.casting
        name = f"{casting.number} {casting.name}"
        for position, roll in enumerate(release.rolls, 1):
            table.add(
                name, position, roll.purpose, roll.sides, roll.face, casting.label, report.secrets[release.secret]
            )


def write_seals(builder: WorkbookBuilder, data: WorkbookData) -> None:
    table = Listing(builder, layout.SEALS, Tab.REFERENCE)
    if report := data.report:
        for secret in report.secrets:
            table.add(show_turn(report.turn), commitment(secret), secret)
    table.add(show_turn(data.power_view.situation.turn), data.commitment)
