"""Commands that read the books."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import asdict

from loe.cli import book_views as views
from loe.cli.answers import answer
from loe.cli.budget_views import budgets_json, budgets_lines
from loe.cli.output import Json, campaign, emit, problem_lines, progress_bar
from loe.rules.problems import Problem, Refused


class Format(StrEnum):
    XLSX = "xlsx"
    CSV = "csv"
    LEDGER = "ledger"
    BEANCOUNT = "beancount"


_ENDINGS = (*Format, "journal", "bean")
_FOR_THE_MODERATOR = (
    "an audit needs the campaign's ledger, so the moderator runs it, with loe -C DIR audit FILE; as a player, use "
    "loe check FILE, which compares your Claims and Claimed costs with the workbook's own figures"
)


def audit(
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="A workbook of any month, to set beside the ledger.")
    ] = None,
    replay: Annotated[bool, typer.Option("--replay", help="Also play every act again from its inputs.")] = False,
    as_json: Json = False,
) -> None:
    """Check every hash, sum and snapshot in the books. With a workbook, find where its figures differ."""
    try:
        with progress_bar() as progress:
            game = campaign(progress)
            found = game.audit(replay=replay)
    except Refused as refusal:
        if file and refusal.problems[0].code == "no-campaign":
            raise Refused(Problem("no-campaign", _FOR_THE_MODERATOR)) from None
        raise
    replayed = f", and {found.replayed:,} acts play again to the same result" if found.replayed else ""
    clean = f"The books are sound: {found.entries:,} entries and {found.documents:,} documents{replayed}."
    lines = [*(problem_lines(found.problems) or [clean]), *problem_lines(found.warnings, "warning")]
    data = asdict(found)
    if file:
        try:
            compared = game.books.compare(file)
        except Refused as refusal:
            raise Refused(*found.problems, *refusal.problems) from None
        lines += views.comparison_lines(compared, sound=not found.problems)
        data |= {
            "problems": found.problems + compared.problems,
            "warnings": found.warnings + compared.warnings,
            "workbook": views.comparison_json(compared),
        }
    emit(as_json, data, lines)
    if data["problems"]:
        raise typer.Exit(1)


def statement(
    power: Annotated[str, typer.Argument(help="Whose books.")],
    resource: Annotated[str, typer.Option(metavar="R", help="Only this one, as in Ether or Geodes.")] = "",
    since: Annotated[str, typer.Option("--from", metavar="MONTH", help='The first month, as in "Y1 M1".')] = "",
    until: Annotated[str, typer.Option("--to", metavar="MONTH", help="The last month.")] = "",
    as_json: Json = False,
) -> None:
    """Show a power's entries, each with its cause, its working and the balance after it."""
    found = campaign().books.statement(power, resource=resource, since=since, until=until)
    emit(as_json, views.statement_json(found) if as_json else {}, views.statement_lines(found))


def budget(
    power: Annotated[str, typer.Argument(metavar="[POWER]", help="Whose. With none, every power's.")] = "",
    year: Annotated[
        str | None, typer.Option(metavar="Y", help="A year, or all for all years side by side. By default, this one.")
    ] = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Write it as CSV, under exports.")] = False,
    out: Annotated[Path | None, typer.Option(metavar="PATH", help="Write it as CSV, to this file or folder.")] = None,
    as_json: Json = False,
) -> None:
    """Show a year's budget by month, or all years side by side, with income and upkeep by source."""
    books = campaign().books
    if as_csv or out:
        path = books.export_budgets(out, power=power, year=year)
        emit(as_json, {"file": path}, [f"Wrote {path}"])
    else:
        budgets = books.budgets(power=power, year=year)
        emit(as_json, budgets_json(budgets) if as_json else {}, budgets_lines(budgets))


def geodes(as_json: Json = False) -> None:
    """Show where every geode in the game came from and went. It is for the moderator's eyes."""
    trail = campaign().books.geodes()
    emit(as_json, views.geodes_json(trail) if as_json else {}, views.geodes_lines(trail))
    if trail.problems:
        raise typer.Exit(1)


def export(
    format: Annotated[Format, typer.Option(help="xlsx is the workbooks; the others are the ledger.")] = Format.XLSX,
    out: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="A folder, or a file for the ledger. By default, in the campaign's folder."),
    ] = None,
    power: Annotated[str, typer.Option(metavar="NAME", help="Only this power's, so its player can have it.")] = "",
    undone: Annotated[
        bool, typer.Option("--undone", help="Include the entries that an undo took back, and their reversals.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Write the workbooks again, or the ledger as CSV or as a journal for hledger, Ledger or Beancount."""
    if format is not Format.XLSX:
        path = campaign().books.export(format.value, out, power=power, undone=undone)
        emit(as_json, {"file": path}, [f"Wrote {path}"])
    elif undone:
        raise typer.BadParameter("--undone needs --format csv, ledger or beancount")
    elif out and out.suffix[1:].lower() in _ENDINGS:
        raise typer.BadParameter("workbooks go into a folder; name one with --out, or give another --format")
    elif power:
        path = campaign().books.workbook(power, out)
        emit(as_json, {"file": path}, [f"Wrote {path}"])
    else:
        with progress_bar() as progress:
            outcome = campaign(progress).export(out)
        answer(as_json, outcome, {}, ())
