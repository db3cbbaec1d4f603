"""The commands that take orders onto a power's list, show it and mend it."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from loe.cli.arguments import Again, Map, campaign
from loe.cli.month import Format
from loe.cli.output import emit, problem_lines
from loe.cli.results import month_json
from loe.engine.orders.order_list import Edit, Verb
from loe.reports.markup import Markup
from loe.rules.numbers import parse_whole
from loe.rules.problems import Problem, Refused


def submit(
    files: Annotated[
        list[Path],
        Argument(metavar="FILE...", help="Orders as xlsx, ods or CSV, or a post as .txt or .md; - is stdin."),
    ],
    power: Annotated[str, Option(help="Whose they are, for a file that does not say.")] = "",
    add: Annotated[bool, Option("--add", help="Add them to the power's list, as for battle orders.")] = False,
    replace: Annotated[bool, Option("--replace", help="Put this post in the place of earlier posts.")] = False,
    again: Again = False,
    maps: Map = None,
    markup: Format = Markup.BBCODE,
) -> None:
    """Take orders for the open turn, and print a receipt to send back.

    A file becomes the power's list, and a post adds to it. A later post that might be a corrected copy needs --add or
    --replace.
    """
    from loe.campaign.services.receipts import private_receipt

    game = campaign()
    receipts = game.submit(files, power=power, again=again, add=add, replace=replace, mapping=maps or ())
    latest = {receipt.power: receipt for receipt in receipts}
    private = {name: private_receipt(last, receipts) for name, last in latest.items()}
    public = {
        name: [part for each in receipts if each.power == name and each.public for part in each.public.messages(markup)]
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
    data["changes"] = {name: receipt.notes for name, receipt in latest.items()}
    data["receipts"] = {name: receipt.as_text() for name, receipt in private.items()}
    data["public_receipts"] = {name: "\n".join(parts) for name, parts in public.items()}
    data["public_receipt_parts"] = public
    lines = [f"{receipt.as_text(coloured=True)}\n" for receipt in private.values()]
    for first, *others in public.values():
        lines.append(f"Private receipts show balances. This one is safe to post:\n\n{first}")
        lines += [f"And in another message:\n\n{part}" for part in others]
    emit(data, lines)


def orders(
    power: Annotated[str, Argument(help="Whose list. Without it, every power's unread lines.")] = "",
    retype: Annotated[
        tuple[int, str] | None, Option("--set", metavar="N TEXT", help="Put that sentence in order N's place.")
    ] = None,
    accept: Annotated[str, Option(metavar="N|all", help="Take the suggestion for an unread line.")] = "",
    remove: Annotated[int | None, Option(metavar="N", help="Remove order N.")] = None,
    back: Annotated[bool, Option("--back", help="Take back the last edit, file or post.")] = False,
) -> None:
    """Show a power's list of orders for the open turn, or make one edit to it."""
    edits = [Edit(Verb.RETYPE, *retype)] if retype else []
    edits += [Edit(Verb.ACCEPT, None if accept.lower() == "all" else parse_whole(accept))] if accept else []
    edits += [] if remove is None else [Edit(Verb.REMOVE, remove)]
    edits += [Edit(Verb.BACK)] if back else []
    if len(edits) > (1 if power else 0):
        raise Refused(Problem("not-applicable", "name the power, and give one of --set, --accept, --remove or --back"))
    game = campaign()
    warnings = game.edit_orders(power, edits[0]).warnings if edits else []
    lists = game.orders(power)
    data = month_json(
        game.status().value.turn,
        reports=[listed.check.report for listed in lists],
        questions=[question for listed in lists for question in listed.check.questions],
        warnings=warnings,
        sentences={id: text for listed in lists for id, text in listed.sentences.items()},
    )
    shown = [(listed, result) for listed in lists for result in listed.check.report.results]
    for order, (listed, result) in zip(data["orders"], shown, strict=True):
        if offer := listed.suggested.get(result.number):
            order["suggestion_cost"] = offer.cost
    data["orders"] = [
        order for order, (_, result) in zip(data["orders"], shown, strict=True) if power or result.row.is_unread
    ]
    data["changes"] = {listed.power.name: listed.changes for listed in lists}
    documents = [listed.document(unread_only=not power) for listed in lists]
    emit(data, [*documents, *problem_lines(warnings, "warning")] or ["No line is unread."])
