"""The commands of an ordinary month: taking orders, mending them, and running the turn."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from loe.campaign.workers import JOBS_PER_CORE, RECEIPTS, WRITER
from loe.cli.results import month_json, question_json
from loe.cli.terminal import Again, Map, Options, answer, campaign, date_json, emit, pick, post_lines, problem_lines
from loe.engine.model.power import Power
from loe.engine.model.world import World
from loe.engine.orders.order_list import Edit, Verb
from loe.reports.dry_run import status_document
from loe.reports.markup import Markup
from loe.reports.order_list import dry_run_document, month_document
from loe.rules.calendar import show_turn
from loe.rules.catalogue import by_place, counts
from loe.rules.numbers import parse_whole
from loe.rules.problems import Problem, Refused
from loe.rules.units import Design

AllowUnread = Annotated[bool, Option("--allow-unread", help="Go on without lines that were not understood.")]
Format = Annotated[Markup, Option("--format", help="The forum's markup.")]


def turn(
    files: Annotated[
        list[Path] | None,
        Argument(metavar="[FILE]...", help="Players' workbooks and posts, and the moderator's workbook."),
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Change nothing and roll no dice: show the month and write your workbook.")
    ] = False,
    allow_missing: Annotated[bool, Option("--allow-missing", help="Go on without powers that sent nothing.")] = False,
    allow_unread: AllowUnread = False,
    only: Annotated[str, Option("--turn", metavar='"Y1 M3"', help="Only if this is the open turn.")] = "",
    again: Again = False,
    maps: Map = None,
) -> None:
    """Submit the files, if any, run the month, and write every power's workbook."""
    outcome = campaign(for_workers="" if dry_run else WRITER).turn(
        files or (),
        dry_run=dry_run,
        allow_missing=allow_missing,
        allow_unread=allow_unread,
        turn=only,
        again=again,
        mapping=maps or (),
    )
    month = outcome.value
    reports = list(month.reports.values())
    data = month_json(month.turn, reports, month.questions, outcome.warnings) if Options.as_json else {}
    answer(outcome, data, [] if data else [dry_run_document(month) if dry_run else month_document(month)])


def settle(
    phase: Annotated[str, Argument(help="The label in the orders' Phase column.")],
    files: Annotated[
        list[Path] | None, Argument(metavar="[FILE]...", help="Battle orders to add, and the moderator's workbook.")
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Change nothing: list its questions and write your workbook.")
    ] = False,
    allow_unread: AllowUnread = False,
    new_dice: Annotated[bool, Option("--allow-new-dice", help="Go on though a roll changed after an undo.")] = False,
    markup: Format = Markup.BBCODE,
) -> None:
    """Resolve one battle phase before the month is run, and print a report to post. What it settles stands."""
    outcome = campaign().settle(phase, files or (), dry_run=dry_run, allow_unread=allow_unread, allow_new_dice=new_dice)
    post, questions = outcome.value
    report = post.render(markup)
    asked = (f"Question {q.id} ({' | '.join(q.answers)}), {q.power}: {q.facts}" for q in questions if q.is_open)
    lines = ["A dry run: nothing was changed.", *post.items, *asked] if dry_run else [report]
    data = {"report": report, "questions": [question_json(q) for q in questions]}
    answer(outcome, data, lines, warnings_first=True)


def news(
    only: Annotated[str, Option("--turn", metavar='"Y1 M3"', help="That month, and not the last one run.")] = "",
    markup: Format = Markup.BBCODE,
) -> None:
    """Print a month's public news, to post on the forum."""
    post = campaign().news(only)
    emit(pick(post, "title", "items") | {"text": post.render(markup)}, post_lines(post, markup))


def status() -> None:
    """Show the open turn, who has submitted, balances and work in progress."""
    outcome = campaign().status()
    world = outcome.value
    data = date_json(world.turn) | {
        "deadline": world.inbox.deadline,
        "powers": {power.name: _power_json(world, power) for power in world.playing},
        "missing": [power.name for power in world.missing],
        "retired": [power.name for power in world.powers.values() if power.retired],
        **pick(world, "settled", "battles"),
    }
    hint = [] if world.playing else ["No power is in play; add some with loe import."]
    answer(outcome, data, [status_document(world), *hint])


def _power_json(world: World, power: Power) -> dict[str, Any]:
    return {
        "submitted": world.submission(power).is_sent,
        "unread": len(world.submission(power).unread),
        "balances": power.balances,
        "allowance": {"PP": power.allowance},
        "units": {unit.name: unit.owned for unit in power.units.values()},
        "designs": {unit.name: _design_json(unit.design) for unit in power.units.values()},
        "mages": {mage.name: {"rank": str(mage.rank), "status": mage.status} for mage in power.mages.values()},
        "assets": dict(counts(power.assets)),
        "assets_by_place": [pick(asset, "name", "count", "place") for asset in by_place(power.assets)],
        "purchases": [
            pick(each.asset, "name", "count", "place") | {"mage": each.mage, "due": show_turn(each.due)}
            for each in power.purchases
        ],
        "castings": [pick(casting, "name", "state", "mage", kind="form") for casting in power.castings.values()],
        "builds": [
            pick(b, "unit", "batches") | {"due": show_turn(b.due), "owed": {"PP": b.owed}} for b in power.builds
        ],
    }


def _design_json(design: Design) -> dict[str, Any]:
    figures = pick(design, "kind", "base_cost", "capabilities", level="advancement")
    return figures | {"named_capabilities": design.capability_names, "batch_size": design.batch_size or None}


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
    from loe.campaign.services.submissions import private_receipt

    game = campaign(for_workers=RECEIPTS if len(files) >= JOBS_PER_CORE else "")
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
    add: Annotated[str, Option(metavar="TEXT", help="Add that sentence to the list.")] = "",
    retype: Annotated[
        tuple[int, str] | None, Option("--set", metavar="N TEXT", help="Put that sentence in order N's place.")
    ] = None,
    accept: Annotated[str, Option(metavar="N|all", help="Take the suggestion for an unread line.")] = "",
    remove: Annotated[int | None, Option(metavar="N", help="Remove order N.")] = None,
    back: Annotated[bool, Option("--back", help="Take back the last edit, file or post.")] = False,
) -> None:
    """Show a power's list of orders for the open turn, or make one edit to it."""
    edits = [Edit(Verb.ADD, text=add)] if add else []
    edits += [Edit(Verb.RETYPE, *retype)] if retype else []
    edits += [Edit(Verb.ACCEPT, None if accept.lower() == "all" else parse_whole(accept))] if accept else []
    edits += [] if remove is None else [Edit(Verb.REMOVE, remove)]
    edits += [Edit(Verb.BACK)] if back else []
    if len(edits) > (1 if power else 0):
        raise Refused(
            Problem("not-applicable", "name the power, and give one of --add, --set, --accept, --remove, --back")
        )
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
