"""Commands that read, export and back up the books."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from msgspec.structs import asdict

from loe.cli.arguments import Json, Options, campaign
from loe.cli.output import answer, date_json, emit, numbers, post_lines, problem_lines, progress_bar
from loe.reports.budget import Flow, PowerBudget, recap_budget
from loe.reports.document import (
    Bullets,
    ColumnKind,
    Document,
    Paragraph,
    ReportColumn,
    ReportRow,
    ReportTable,
    RowKind,
    Section,
)
from loe.reports.forecast import Forecast
from loe.reports.markup import Markup
from loe.reports.statement import BalanceChange, ResourceHistory, Statement, history_table, statement_document
from loe.reports.summary import month_report
from loe.rules.amounts import GEODES, ZERO
from loe.rules.calendar import show_turn
from loe.rules.numbers import format_number
from loe.rules.problems import Problem, Refused
from loe.rules.quote import Account
from loe.rules.text import join_with_and

if TYPE_CHECKING:
    from loe.campaign.books import Comparison, GeodeTrail
    from loe.workbooks.audit.findings import PairedLine


class Format(StrEnum):
    XLSX = "xlsx"
    CSV = "csv"
    LEDGER = "ledger"
    BEANCOUNT = "beancount"


OwnWorkbook = Annotated[Path | None, typer.Option(help="Your workbook, in place of a campaign.")]

_ENDINGS = (*Format, "journal", "bean")
_FOR_THE_MODERATOR = (
    "an audit needs the campaign's ledger, so the moderator runs it, with loe -C DIR audit FILE; as a player, use "
    "loe check FILE, which compares your Claims and Claimed costs with the workbook's own figures"
)


def audit(
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="A workbook of any month, or a player's own budget.")
    ] = None,
    power: Annotated[str, typer.Option(metavar="NAME", help="Whose budget it is, if the file does not say.")] = "",
    replay: Annotated[bool, typer.Option("--replay", help="Also play every act again from its inputs.")] = False,
    as_json: Json = False,
) -> None:
    """Check every hash, sum and snapshot in the books. With a file, find where its figures differ."""
    if power and not file:
        raise typer.BadParameter("--power needs the FILE that holds that power's budget")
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
    lines: list[str | Document] = [
        *(problem_lines(found.problems) or [clean]),
        *problem_lines(found.warnings, "warning"),
    ]
    data = asdict(found)
    if file:
        try:
            compared = game.books.compare(file, power=power)
        except Refused as refusal:
            raise Refused(*found.problems, *refusal.problems) from None
        lines += ["", compared.document(is_sound=not found.problems), ""]
        first = [difference.problem for difference in compared.differences[:1]]
        lines += [*problem_lines(compared.warnings, "warning"), *problem_lines([*compared.faults, *first])]
        data |= {
            "problems": found.problems + compared.problems,
            "warnings": found.warnings + compared.warnings,
            "workbook": _comparison_json(compared),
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
    emit(as_json, _statement_json(found) if as_json else {}, [statement_document(found)])


def budget(
    power: Annotated[str, typer.Argument(metavar="[POWER]", help="Whose. With none, every power's.")] = "",
    year: Annotated[
        str | None, typer.Option(metavar="Y", help="A year, or all for all years side by side. By default, this one.")
    ] = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Write it as CSV, under exports.")] = False,
    out: Annotated[Path | None, typer.Option(metavar="PATH", help="Write it as CSV, to this file or folder.")] = None,
    markup: Annotated[Markup | None, typer.Option("--format", help="Print it to post, in this markup.")] = None,
    workbook: OwnWorkbook = None,
    as_json: Json = False,
) -> None:
    """Show a year's budget by month, or all years side by side, with income and upkeep by source."""
    if (as_csv or out) and (markup or workbook):
        raise typer.BadParameter("--csv and --out go with neither --format nor --workbook")
    if as_csv or out:
        path = campaign().books.export_budgets(out, power=power, year=year)
        emit(as_json, {"file": path}, [f"Wrote {path}"])
        return
    if workbook:
        own = recap_budget(_forecast_in(workbook, power), year)
        chosen, budgets = own.year, [own]
    else:
        found = campaign().books.budgets(power=power, year=year)
        chosen, budgets = found.year, found.powers
    data: dict[str, Any] = {"year": chosen, "powers": {each.power: _budget_json(each) for each in budgets}}
    documents = [each.document() for each in budgets] or [Document("", [Paragraph("", "No power has joined yet.")])]
    if markup:
        data["messages"] = [message for each in documents for message in each.messages(markup)]
        emit(as_json, data, (line for each in documents for line in post_lines(each, markup)))
    else:
        emit(as_json, data, ["\n\n".join(each.as_text(coloured=True) for each in documents)])


def report(
    power: Annotated[str, typer.Argument(metavar="[POWER]", help="Whose.")] = "",
    markup: Annotated[Markup, typer.Option("--format", help="The forum's markup.")] = Markup.BBCODE,
    workbook: OwnWorkbook = None,
    as_json: Json = False,
) -> None:
    """Print a power's private month, to post: its results, its balances and what is coming."""
    if not (power or workbook):
        raise typer.BadParameter("give a POWER, or else --workbook")
    post = month_report(_forecast_in(workbook, power) if workbook else campaign().books.forecast(power))
    emit(as_json, {"title": post.title, "messages": post.messages(markup)}, post_lines(post, markup))


def _forecast_in(workbook: Path, power: str) -> Forecast:
    from loe import player

    if power:
        raise typer.BadParameter("a workbook says whose it is; leave out POWER")
    return player.forecast(workbook)


def geodes(as_json: Json = False) -> None:
    """Show where every geode in the game came from and went. It is for the moderator's eyes."""
    trail = campaign().books.geodes()
    verdict = problem_lines(trail.problems) or ["Every geode is accounted for."]
    emit(as_json, _geodes_json(trail) if as_json else {}, [_geodes_document(trail), *verdict])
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


def backup(
    out: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="A new zip, or a folder; by default, backups/.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Save the campaign as one zip. It is safe while the campaign is in use. The zip holds every secret."""
    path = campaign().backup(out)
    emit(as_json, {"backup": path}, [f"Wrote {path}. Keep a copy on another disk."])


def restore(
    file: Annotated[Path, typer.Argument(help="A zip made by loe backup.")],
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="Where to put it; by default, the -C folder.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace the campaign there, keeping it under backups/.")
    ] = False,
    keep_dice: Annotated[
        bool, typer.Option("--keep-dice", help="To hand a game over: only if nothing was played after the backup.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Bring a campaign back from a backup, after auditing it. It gets new dice and new workbooks."""
    from loe.campaign import Campaign

    folder = folder or Options.folder
    kept, warnings = Campaign.restore(file, folder, replace=replace, keep_dice=keep_dice)
    lines = [f"Restored {folder}."]
    if kept:
        lines.append(f"The campaign that was there is in {kept}.")
    lines += problem_lines(warnings, "warning")
    emit(as_json, {"folder": folder, "replaced": kept, "warnings": warnings}, lines)


def _statement_json(statement: Statement) -> dict[str, Any]:
    resources = {
        s.resource: numbers({"opening": s.opening, "closing": s.closing}) | {"entries": list(map(_move_json, s.moves))}
        for s in statement.sections
    }
    period = {"from": date_json(statement.since), "to": date_json(statement.until)}
    return {"power": statement.power, **period, "resources": resources}


def _geodes_json(trail: "GeodeTrail") -> dict[str, Any]:
    return {
        "problems": trail.problems,
        **numbers({"entered": trail.entered, "left": trail.left, "held": trail.held, "in_transit": trail.in_transit}),
        "sources": numbers(trail.sources),
        "sinks": numbers(trail.sinks),
        "transfers": [
            date_json(t.turn)
            | {"from": t.sender, "to": t.receiver, "account": t.account, "entries": t.entries}
            | numbers({"amount": t.amount})
            for t in trail.transfers
        ],
        "investments": [
            date_json(each.turn)
            | {"power": each.power, "order": each.order, "entry": each.entry, "now": each.now}
            | numbers({"amount": each.amount})
            for each in trail.investments
        ],
        "yields": numbers(trail.yields),
        "powers": {
            name: numbers({"held": h.held}) | {"gains": numbers(h.gains), "entries": list(map(_move_json, h.moves))}
            for name, h in trail.powers.items()
        },
    }


def _comparison_json(compared: "Comparison") -> dict[str, Any]:
    differences = [
        date_json(each.turn)
        | {"entries": each.entries, "stated": numbers(each.stated), "ledger": numbers(each.ledger)}
        | {"problem": each.problem, "guesses": each.guesses, "lines": list(map(_line_json, each.lines))}
        for each in compared.differences
    ]
    fields = {name: getattr(compared, name) for name in ("file", "power", "stamp", "entry", "compared")}
    return fields | {"differences": differences}


def _line_json(line: "PairedLine") -> dict[str, Any]:
    figures = numbers({"stated": line.stated, "ledger": line.ledger})
    return {"label": line.figure and line.figure.label, **figures, "entries": [move.number for move in line.moves]}


def _move_json(move: BalanceChange) -> dict[str, Any]:
    entry = move.entry
    words = {"memo": entry.memo, "cause": entry.cause, "working": entry.working, "reverses": entry.reverses}
    figures = numbers({"amount": move.amount, "balance": move.balance})
    return {"entry": move.number, **date_json(entry.turn), **figures, **words}


def _budget_json(budget: PowerBudget) -> dict[str, Any]:
    return {
        "forecast_from": None if budget.forecast_from is None else date_json(budget.forecast_from),
        "stopped": budget.stopped,
        "resources": {flow.resource: _flow_json(flow, budget.periods) for flow in budget.flows},
    }


def _flow_json(flow: Flow, periods: Sequence[str]) -> dict[str, Any]:
    def by_period(figures: Sequence[Decimal]) -> dict[str, Decimal]:
        return numbers(dict(zip(periods, figures, strict=True)))

    return {
        "opening": by_period(flow.openings),
        "accounts": {account: by_period(figures) for account, figures in flow.accounts.items()},
        "sources": [
            {"account": account, "kind": source.kind, "name": source.name, "amounts": by_period(figures)}
            for account, sources in flow.sources.items()
            for source, figures in sources.items()
        ],
        "closing": by_period(flow.closings),
    }


def _geodes_document(trail: "GeodeTrail") -> Document:
    """The totals come last, where a terminal leaves them in sight."""
    tables = [
        (name, history_table(ResourceHistory(GEODES, ZERO, each.moves, each.held)))
        for name, each in trail.powers.items()
        if each.moves
    ]
    sections = [Section(heading, [table]) for heading, table in (*tables, *_geode_tables(trail)) if table.rows]
    totals = {
        "Entered the game": _itemised(trail.entered, trail.sources),
        "Left the game": _itemised(trail.left, trail.sinks),
        "On the way to another power": format_number(trail.in_transit) if trail.in_transit else "",
        "Held": format_number(trail.held),
    }
    return Document("", [*sections, Bullets([Paragraph(label, text) for label, text in totals.items() if text])])


def _geode_tables(trail: "GeodeTrail") -> Iterator[tuple[str, ReportTable]]:
    month, power, geodes = ReportColumn("Month"), ReportColumn("Power"), ReportColumn("Geodes", ColumnKind.FIGURE)
    columns = [month, geodes, *map(ReportColumn, ("From", "To", "Kind", "Entries"))]
    rows = [
        ReportRow(
            [show_turn(each.turn), each.amount, each.sender, each.receiver, each.account, join_with_and(each.entries)]
        )
        for each in trail.transfers
    ]
    yield "Between powers", ReportTable(columns, rows)

    columns = [month, geodes, power, ReportColumn("Entry", ColumnKind.SERIAL), *map(ReportColumn, ("Order", "Now"))]
    rows = [
        ReportRow([show_turn(each.turn), each.amount, each.power, str(each.entry), each.order, each.now])
        for each in trail.investments
    ]
    yield "Into assets", ReportTable(columns, rows)

    columns = [ReportColumn("Item"), ReportColumn("Geodes", ColumnKind.CHANGE)]
    yield "From assets, less their upkeep", ReportTable(columns, list(map(ReportRow, trail.yields.items())))

    if used := [account for account in Account if any(account in holding.gains for holding in trail.powers.values())]:
        figures = {
            name: [*(each.gains.get(account, ZERO) for account in used), each.held]
            for name, each in trail.powers.items()
        }
        sums = [sum(column, ZERO) for column in zip(*figures.values(), strict=True)]
        gains = (ReportColumn(account.capitalize(), ColumnKind.CHANGE) for account in used)
        rows = [*(ReportRow([name, *row]) for name, row in figures.items()), ReportRow(["All", *sums], RowKind.TOTAL)]
        yield "By power", ReportTable([power, *gains, ReportColumn("Held", ColumnKind.FIGURE)], rows)


def _itemised(amount: Decimal, parts: Mapping[str, Decimal]) -> str:
    each = ", ".join(f"{name} {format_number(part)}" for name, part in parts.items())
    return f"{format_number(amount)} ({each})" if parts else format_number(amount)
