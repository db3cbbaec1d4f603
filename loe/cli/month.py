"""The commands of an ordinary month."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from loe.cli.answers import answer
from loe.cli.output import Json, Map, campaign, emit, problem_lines, progress_bar
from loe.cli.results import flagged, month_json, order_lines, question_json, question_lines
from loe.engine.model.records import Report
from loe.reports.markup import Markup
from loe.rules.amounts import show_amounts, total
from loe.rules.calendar import show_turn
from loe.rules.text import join_with_and

Again = Annotated[
    bool, typer.Option("--again", help="Accept last month's file once more, or a workbook from a run that was undone.")
]
Format = Annotated[Markup, typer.Option("--format", help="The forum's markup.")]


def submit(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="Orders as xlsx, ods or CSV, or a post as .txt or .md; - is stdin."),
    ],
    power: Annotated[str, typer.Option(help="Whose they are, for a file that does not say.")] = "",
    add: Annotated[
        bool, typer.Option("--add", help="Add them to what the power has sent, as for battle orders.")
    ] = False,
    again: Again = False,
    maps: Map = None,
    markup: Format = Markup.BBCODE,
    as_json: Json = False,
) -> None:
    """Take orders for the open turn, and print a receipt to send back.

    A later file replaces all that came before it, and a later post replaces the earlier post.
    """
    from loe.campaign.services.receipts import receipt_lines

    game = campaign()
    receipts = game.submit(files, power=power, again=again, add=add, mapping=maps or ())
    latest = {receipt.power: receipt for receipt in receipts}
    private = {name: "\n".join(receipt_lines(last, receipts, problem_lines)) for name, last in latest.items()}
    public = {
        name: "\n".join(each.public.render(markup) for each in receipts if each.power == name and each.public)
        for name, last in latest.items()
        if last.public
    }
    data = month_json(
        receipts[0].turn if receipts else game.status().value.turn,
        reports=[receipt.prospect.report for receipt in latest.values()],
        questions=[question for receipt in latest.values() for question in receipt.prospect.questions],
        warnings=[warning for receipt in receipts for warning in receipt.warnings],
        sentences={id: text for receipt in latest.values() for id, text in receipt.sentences.items()},
    )
    data["receipts"] = {name: re.sub(r"\x1b\[\d+m", "", text) for name, text in private.items()}
    data["public_receipts"] = public
    lines = [f"{text}\n" for text in private.values()]
    lines += [f"Private receipts show balances. This one is safe to post:\n\n{text}" for text in public.values()]
    emit(as_json, data, lines)


def turn(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="Players' workbooks and posts, and the moderator's workbook."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Change nothing and roll no dice: show the month and write your workbook.")
    ] = False,
    allow_missing: Annotated[
        bool, typer.Option("--allow-missing", help="Go on without powers that sent nothing.")
    ] = False,
    only: Annotated[str, typer.Option("--turn", metavar='"Y1 M3"', help="Only if this is the open turn.")] = "",
    again: Again = False,
    maps: Map = None,
    as_json: Json = False,
) -> None:
    """Submit the files, if any, run the month, and write every power's workbook."""
    with progress_bar() as progress:
        outcome = campaign(progress).turn(
            files or (), dry_run=dry_run, allow_missing=allow_missing, turn=only, again=again, mapping=maps or ()
        )
    month = outcome.value
    reports = list(month.reports.values())
    lines = [
        f"A dry run of {show_turn(month.turn)}: nothing was changed." if dry_run else f"Ran {show_turn(month.turn)}."
    ]
    for report in reports if not as_json else ():
        lines += [report.name, *order_lines(report, waivers=True)] if dry_run else _summary(report)
        lines += problem_lines(flagged(report), "warning", "  ")
    answer(
        as_json, outcome, month_json(month.turn, reports, month.questions, outcome.warnings) if as_json else {}, lines
    )


def _summary(report: Report) -> Iterator[str]:
    counts = join_with_and(f"{n} {status}" for status, n in Counter(result.status for result in report.results).items())
    spent = total(term for result in report.results for term in result.spent.items())
    yield f"{report.name}: {counts or 'no orders'}; spent {show_amounts(spent)}; has {show_amounts(report.balances)}"
    for result in report.results:
        yield from problem_lines(result.problems, "refused", "  ")
        yield from problem_lines(result.warnings, "warning", "  ")


def settle(
    phase: Annotated[str, typer.Argument(help="The label in the orders' Phase column.")],
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="Battle orders to add, and the moderator's workbook."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Change nothing: list its questions and write your workbook.")
    ] = False,
    markup: Format = Markup.BBCODE,
    as_json: Json = False,
) -> None:
    """Resolve one battle phase before the month is run, and print a report to post. What it settles stands."""
    with progress_bar() as progress:
        outcome = campaign(progress).settle(phase, files or (), dry_run=dry_run)
    post, questions = outcome.value
    report = post.render(markup)
    lines = ["A dry run: nothing was changed.", *post.items, *question_lines(questions)] if dry_run else [report]
    answer(as_json, outcome, {"report": report, "questions": [question_json(q) for q in questions]}, lines)


def news(
    only: Annotated[str, typer.Option("--turn", metavar='"Y1 M3"', help="That month, and not the last one run.")] = "",
    markup: Format = Markup.BBCODE,
    as_json: Json = False,
) -> None:
    """Print a month's public news, to post on the forum."""
    post = campaign().news(only)
    text = post.render(markup)
    emit(as_json, {"title": post.title, "items": post.items, "text": text}, [text])
