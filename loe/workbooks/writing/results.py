"""What came of each order and each release, and the dice behind them."""

from collections.abc import Sequence
from itertools import groupby

from loe.modules.dice import commitment
from loe.rules.calendar import show_turn
from loe.turn.records import Release, Report, Result
from loe.workbooks import layout
from loe.workbooks.dossier import Dossier
from loe.workbooks.spec import Column, Sheet
from loe.workbooks.writing.binder import Binder, Tab
from loe.workbooks.writing.page import ALARM
from loe.workbooks.writing.style import CELL
from loe.workbooks.writing.tables import Listing
from loe.workbooks.writing.wording import TONES, cost_of, faults, released

RESULTS = Sheet(
    "Results",
    "What came of each order and each release, with the working behind every cost.",
    (
        Column("Row", "Its row on the Orders sheet that you sent.", width=6),
        Column("Order", "What was ordered, or released.", width=38),
        Column("Status", "Done, started, refused, scheduled for later, or waiting for a ruling.", width=12),
        Column("Cost", "A refused order costs nothing.", width=20),
        Column("Outcome", "What came of it.", width=52),
        Column("Working", "How the cost was reached, or the dice that were rolled.", width=44),
        Column("Problems and warnings", "Each names its cell in the file that you sent.", width=40),
    ),
)


def write_results(binder: Binder, dossier: Dossier) -> None:
    table, log = Listing(binder, RESULTS, centred=["Row"]), dossier.standpoint.power.log
    if log.opened:
        month = show_turn(dossier.standpoint.setting.turn)
        _orders(table, f"{month}: orders played already in a settled battle. They stand.", log.results)
        _releases(table, f"{month}: releases so far", log.releases, dice_are_listed=False)
    if report := dossier.report:
        _orders(table, f"{show_turn(report.turn)}: orders", report.results)
        _releases(table, f"{show_turn(report.turn)}: releases", report.releases, dice_are_listed=True)
    table.finish("No orders were run last month." if report else "No month has been run yet.")


def _orders(table: Listing, heading: str, results: Sequence[Result]) -> None:
    if results:
        table.band(heading)
    looks = {status: {"Status": table.style.format(**CELL, bold=True, **tone)} for status, tone in TONES.items()}
    for result in results:
        warnings = faults(result.warnings)
        table.add(
            result.row.number or "",
            result.summary,
            result.status.value,
            cost_of(result),
            result.outcome,
            "\n".join(result.working),
            "\n".join(filter(None, (faults(result.problems), warnings and f"Warning: {warnings}"))),
            looks=looks[result.status],
        )


def _releases(table: Listing, heading: str, releases: Sequence[Release], *, dice_are_listed: bool) -> None:
    """A settled battle's dice are not on the Dice sheet, since their secret is not out until the month is run."""
    if releases:
        table.band(heading)
    spoiled = {"Status": table.style.format(**CELL, bold=True, **ALARM)}
    for release in releases:
        status = "failed" if release.spoiled else "released" if release.resolved else "waiting"
        throws = groupby(release.rolls, lambda roll: f"{roll.purpose}, d{roll.sides}")
        dice = [f"{throw}: {', '.join(str(roll.face) for roll in rolls)}" for throw, rolls in throws]
        if dice and dice_are_listed:
            dice.append(f"To check them, see casting {release.casting.number} on the Dice sheet.")
        looks = spoiled if release.spoiled else None
        table.add("", released(release.casting), status, "", str(release), "\n".join(dice), looks=looks)


def write_dice(binder: Binder, report: Report) -> None:
    table = Listing(binder, layout.DICE, Tab.REFERENCE, centred=["Die", "Sides", "Face"])
    for release in report.releases:
        casting = release.casting
        name = f"{casting.number} {casting.name}"
        for position, roll in enumerate(release.rolls, 1):
            table.add(
                name, position, roll.purpose, roll.sides, roll.face, casting.label, report.secrets[release.secret]
            )


def write_seals(binder: Binder, dossier: Dossier) -> None:
    table = Listing(binder, layout.SEALS, Tab.REFERENCE)
    if report := dossier.report:
        for secret in report.secrets:
            table.add(show_turn(report.turn), commitment(secret), secret)
    table.add(show_turn(dossier.standpoint.setting.turn), dossier.commitment)
