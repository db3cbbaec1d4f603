"""Commands that read, export and back up the books."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from msgspec.structs import asdict
from typer import Argument, BadParameter, Option

from loe.cli.terminal import Options, answer, campaign, date_json, emit, pick, post_lines, problem_lines
from loe.reports.budget import Flow, PowerBudget, recap_budget
from loe.reports.document import Bullets, Document, Paragraph, Section
from loe.reports.forecast import Forecast
from loe.reports.markup import Markup
from loe.reports.statement import BalanceChange, ResourceHistory, Statement
from loe.reports.summary import month_report
from loe.reports.table import CellValue, ColumnKind, ReportColumn, ReportRow, ReportTable, RowKind, figure_columns
from loe.rules.amounts import GEODES, ZERO, Account
from loe.rules.calendar import show_turn
from loe.rules.numbers import format_number
from loe.rules.problems import Problem, Refused
from loe.rules.text import join_with_and

if TYPE_CHECKING:
    from loe.campaign.books import Comparison, GeodeTrail
    from loe.workbooks.audit.findings import PairedLine


class Format(StrEnum):
    """What the ledger can be exported as."""

    XLSX = "xlsx"
    CSV = "csv"
    LEDGER = "ledger"
    BEANCOUNT = "beancount"


OwnWorkbook = Annotated[Path | None, Option(help="Your workbook, in place of a campaign.")]

_ENDINGS = (*Format, "journal", "bean")
_FOR_THE_MODERATOR = (
    "an audit needs the campaign's ledger, so the moderator runs it, with loe -C DIR audit FILE; as a player, use "
    "loe check FILE, which compares your Claims and Claimed costs with the workbook's own figures"
)


def audit(
    file: Annotated[
        Path | None, Argument(metavar="[FILE]", help="A workbook of any month, or a player's own budget.")
    ] = None,
    power: Annotated[str, Option(metavar="NAME", help="Whose budget it is, if the file does not say.")] = "",
    replay: Annotated[bool, Option("--replay", help="Also play every act again from its inputs.")] = False,
) -> None:
    """Check every hash, sum and snapshot in the books. With a file, find where its figures differ."""
    if power and not file:
        raise BadParameter("--power needs the FILE that holds that power's budget")
    try:
        game = campaign(for_workers="loe.campaign.services.replay" if replay else "")
        found = game.audit(replay=replay)
    except Refused as refusal:
        if file and refusal.problems[0].code == "no-campaign":
            raise Refused(Problem("no-campaign", _FOR_THE_MODERATOR)) from None
        raise
    replayed = f", and {found.replayed:,} acts play again to the same result" if found.replayed else ""
    clean = f"The books are sound: {found.entries:,} entries and {found.documents:,} documents{replayed}."
    lines: list[str | Document] = [*(problem_lines(found.problems) or [clean])]
    lines += problem_lines(found.warnings, "warning")
    data = asdict(found)
    if file:
        try:
            compared = game.books.compare(file, power=power)
        except Refused as refusal:
            raise Refused(*found.problems, *refusal.problems) from None
        lines += ["", compared.document(is_sound=not found.problems), ""]
        first = [difference.problem for difference in compared.differences[:1]]
        lines += [*problem_lines(compared.warnings, "warning"), *problem_lines([*compared.faults, *first])]
        data |= {"problems": found.problems + compared.problems, "warnings": found.warnings + compared.warnings}
        data["workbook"] = _comparison_json(compared)
    emit(data, lines, has_failed=bool(data["problems"]))


def statement(
    power: Annotated[str, Argument(help="Whose books.")],
    resource: Annotated[str, Option(metavar="R", help="Only this one, as in Ether or Geodes.")] = "",
    since: Annotated[str, Option("--from", metavar="MONTH", help='The first month, as in "Y1 M1".')] = "",
    until: Annotated[str, Option("--to", metavar="MONTH", help="The last month.")] = "",
) -> None:
    """Show a power's entries, each with its cause, its working and the balance after it."""
    found = campaign().books.statement(power, resource=resource, since=since, until=until)
    emit(_statement_json(found) if Options.as_json else {}, [found.document()])


def budget(
    power: Annotated[str, Argument(metavar="[POWER]", help="Whose. With none, every power's.")] = "",
    year: Annotated[
        str | None, Option(metavar="Y", help="A year, or all for all years side by side. By default, this one.")
    ] = None,
    as_csv: Annotated[bool, Option("--csv", help="Write it as CSV, under exports.")] = False,
    out: Annotated[Path | None, Option(metavar="PATH", help="Write it as CSV, to this file or folder.")] = None,
    markup: Annotated[Markup | None, Option("--format", help="Print it to post, in this markup.")] = None,
    workbook: OwnWorkbook = None,
) -> None:
    """Show a year's budget by month, or all years side by side, with income and upkeep by source."""
    if (as_csv or out) and (markup or workbook):
        raise BadParameter("--csv and --out go with neither --format nor --workbook")
    if as_csv or out:
        _wrote(campaign().books.export_budgets(out, power=power, year=year))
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
        emit(data, (line for each in documents for line in post_lines(each, markup)))
    else:
        emit(data, ["\n\n".join(each.as_text(coloured=True) for each in documents)])


def report(
    power: Annotated[str, Argument(metavar="[POWER]", help="Whose.")] = "",
    markup: Annotated[Markup, Option("--format", help="The forum's markup.")] = Markup.BBCODE,
    workbook: OwnWorkbook = None,
) -> None:
    """Print a power's private month, to post: its results, its balances and what is coming."""
    if not (power or workbook):
        raise BadParameter("give a POWER, or else --workbook")
    post = month_report(_forecast_in(workbook, power) if workbook else campaign().books.forecast(power))
    emit({"title": post.title, "messages": post.messages(markup)}, post_lines(post, markup))


def _forecast_in(workbook: Path, power: str) -> Forecast:
    from loe import player

    if power:
        raise BadParameter("a workbook says whose it is; leave out POWER")
    return player.forecast(workbook)


def geodes() -> None:
    """Show where every geode in the game came from and went. It is for the moderator's eyes."""
    trail = campaign().books.geodes()
    verdict = problem_lines(trail.problems) or ["Every geode is accounted for."]
    emit(
        _geodes_json(trail) if Options.as_json else {},
        [_geodes_document(trail), *verdict],
        has_failed=bool(trail.problems),
    )


def export(
    format: Annotated[Format, Option(help="xlsx is the workbooks; the others are the ledger.")] = Format.XLSX,
    out: Annotated[
        Path | None,
        Option(metavar="PATH", help="A folder, or a file for the ledger. By default, in the campaign's folder."),
    ] = None,
    power: Annotated[str, Option(metavar="NAME", help="Only this power's, so its player can have it.")] = "",
    undone: Annotated[
        bool, Option("--undone", help="Include the entries that an undo took back, and their reversals.")
    ] = False,
) -> None:
    """Write the workbooks again, or the ledger as CSV or as a journal for hledger, Ledger or Beancount."""
    if format is not Format.XLSX:
        _wrote(campaign().books.export(format.value, out, power=power, undone=undone))
    elif undone:
        raise BadParameter("--undone needs --format csv, ledger or beancount")
    elif out and out.suffix[1:].lower() in _ENDINGS:
        raise BadParameter("workbooks go into a folder; name one with --out, or give another --format")
    elif power:
        _wrote(campaign().books.workbook(power, out))
    else:
        answer(campaign().export(out), {}, ())


def _wrote(path: Path) -> None:
    emit({"file": path}, [f"Wrote {path}"])


def backup(
    out: Annotated[
        Path | None, Argument(metavar="[FILE]", help="A new zip, or a folder; by default, backups/.")
    ] = None,
) -> None:
    """Save the campaign as one zip. It is safe while the campaign is in use. The zip holds every secret."""
    path = campaign().backup(out)
    emit({"backup": path}, [f"Wrote {path}. Keep a copy on another disk."])


def restore(
    file: Annotated[Path, Argument(help="A zip made by loe backup.")],
    folder: Annotated[
        Path | None, Argument(metavar="[DIR]", help="Where to put it; by default, the -C folder.")
    ] = None,
    replace: Annotated[
        bool, Option("--replace", help="Replace the campaign there, keeping it under backups/.")
    ] = False,
    keep_dice: Annotated[
        bool, Option("--keep-dice", help="To hand a game over: only if nothing was played after the backup.")
    ] = False,
) -> None:
    """Bring a campaign back from a backup, after auditing it. It gets new dice and new workbooks."""
    from loe.campaign import Campaign

    folder = folder or Options.folder
    kept, warnings = Campaign.restore(file, folder, replace=replace, keep_dice=keep_dice)
    lines = [f"Restored {folder}."]
    if kept:
        lines.append(f"The campaign that was there is in {kept}.")
    lines += problem_lines(warnings, "warning")
    emit({"folder": folder, "replaced": kept, "warnings": warnings}, lines)


def _statement_json(statement: Statement) -> dict[str, Any]:
    resources = {
        each.resource: pick(each, "opening", "closing") | {"entries": list(map(_move_json, each.moves))}
        for each in statement.sections
    }
    period = {"from": date_json(statement.since), "to": date_json(statement.until)}
    return {"power": statement.power, **period, "resources": resources}


def _geodes_json(trail: "GeodeTrail") -> dict[str, Any]:
    return pick(trail, "problems", "entered", "left", "held", "in_transit", "sources", "sinks", "yields") | {
        "transfers": [
            date_json(each.turn) | {"from": each.sender} | pick(each, "account", "entries", "amount", to="receiver")
            for each in trail.transfers
        ],
        "investments": [
            date_json(each.turn) | pick(each, "power", "order", "entry", "now", "amount") for each in trail.investments
        ],
        "powers": {
            name: pick(each, "held", "gains") | {"entries": list(map(_move_json, each.moves))}
            for name, each in trail.powers.items()
        },
    }


def _comparison_json(compared: "Comparison") -> dict[str, Any]:
    facts = ("entries", "stated", "ledger", "problem", "guesses")
    differences = [
        date_json(each.turn) | pick(each, *facts) | {"lines": list(map(_line_json, each.lines))}
        for each in compared.differences
    ]
    return pick(compared, "file", "power", "stamp", "entry", "compared") | {"differences": differences}


def _line_json(line: "PairedLine") -> dict[str, Any]:
    figures = pick(line, "stated", "ledger")
    return {"label": line.figure and line.figure.label, **figures, "entries": [move.number for move in line.moves]}


def _move_json(move: BalanceChange) -> dict[str, Any]:
    words = pick(move.entry, "memo", "cause", "working", "reverses")
    return pick(move, "amount", "balance", entry="number") | date_json(move.entry.turn) | words


def _budget_json(budget: PowerBudget) -> dict[str, Any]:
    return {
        "forecast_from": None if budget.forecast_from is None else date_json(budget.forecast_from),
        "stopped": budget.stopped,
        "resources": {flow.resource: _flow_json(flow, budget.periods) for flow in budget.flows},
    }


def _flow_json(flow: Flow, periods: Sequence[str]) -> dict[str, Any]:
    def by_period(figures: Sequence[Decimal]) -> dict[str, Decimal]:
        return dict(zip(periods, figures, strict=True))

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
        (name, ResourceHistory(GEODES, ZERO, each.moves, each.held).table())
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
    when: list[str | ReportColumn] = ["Month", *figure_columns("Geodes")]
    rows: list[list[CellValue]] = [
        [show_turn(each.turn), each.amount, each.sender, each.receiver, each.account, join_with_and(each.entries)]
        for each in trail.transfers
    ]
    yield "Between powers", ReportTable.of([*when, "From", "To", "Kind", "Entries"], rows)
    rows = [[show_turn(i.turn), i.amount, i.power, str(i.entry), i.order, i.now] for i in trail.investments]
    yield (
        "Into assets",
        ReportTable.of([*when, "Power", ReportColumn("Entry", ColumnKind.SERIAL), "Order", "Now"], rows),
    )
    yields = ReportTable.of(["Item", ReportColumn("Geodes", ColumnKind.CHANGE)], trail.yields.items())
    yield "From assets, less their upkeep", yields

    if used := [account for account in Account if any(account in holding.gains for holding in trail.powers.values())]:
        figures = {
            name: [*(each.gains.get(account, ZERO) for account in used), each.held]
            for name, each in trail.powers.items()
        }
        sums = [sum(column, ZERO) for column in zip(*figures.values(), strict=True)]
        gains = (ReportColumn(account.capitalize(), ColumnKind.CHANGE) for account in used)
        body = [*(ReportRow([name, *row]) for name, row in figures.items()), ReportRow(["All", *sums], RowKind.TOTAL)]
        yield "By power", ReportTable([ReportColumn("Power"), *gains, *figure_columns("Held")], body)


def _itemised(amount: Decimal, parts: Mapping[str, Decimal]) -> str:
    each = ", ".join(f"{name} {format_number(part)}" for name, part in parts.items())
    return f"{format_number(amount)} ({each})" if parts else format_number(amount)
