"""The commands of an ordinary month."""

from pathlib import Path
from typing import Annotated, Any

import typer

from loe.cli.arguments import Again, Json, Map, campaign
from loe.cli.output import answer, date_json, emit, numbers, post_lines, progress_bar
from loe.cli.results import month_json, question_json
from loe.engine.model.holdings import Purchase
from loe.engine.model.power import Power
from loe.engine.model.world import World
from loe.reports.markup import Markup
from loe.reports.results import dry_run_document, month_document
from loe.reports.status import status_document
from loe.rules.assets import by_place, counts
from loe.rules.calendar import show_turn
from loe.rules.units import Design, show_capabilities

AllowUnread = Annotated[bool, typer.Option("--allow-unread", help="Go on without lines that were not understood.")]
Format = Annotated[Markup, typer.Option("--format", help="The forum's markup.")]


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
    allow_unread: AllowUnread = False,
    only: Annotated[str, typer.Option("--turn", metavar='"Y1 M3"', help="Only if this is the open turn.")] = "",
    again: Again = False,
    maps: Map = None,
    as_json: Json = False,
) -> None:
    """Submit the files, if any, run the month, and write every power's workbook."""
    with progress_bar() as progress:
        outcome = campaign(progress).turn(
            files or (),
            dry_run=dry_run,
            allow_missing=allow_missing,
            allow_unread=allow_unread,
            turn=only,
            again=again,
            mapping=maps or (),
        )
    month = outcome.value
    if as_json:
        answer(
            as_json,
            outcome,
            month_json(month.turn, list(month.reports.values()), month.questions, outcome.warnings),
            (),
        )
    else:
        answer(as_json, outcome, {}, [dry_run_document(month) if dry_run else month_document(month)])


def settle(
    phase: Annotated[str, typer.Argument(help="The label in the orders' Phase column.")],
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="Battle orders to add, and the moderator's workbook."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Change nothing: list its questions and write your workbook.")
    ] = False,
    allow_unread: AllowUnread = False,
    markup: Format = Markup.BBCODE,
    as_json: Json = False,
) -> None:
    """Resolve one battle phase before the month is run, and print a report to post. What it settles stands."""
    with progress_bar() as progress:
        outcome = campaign(progress).settle(phase, files or (), dry_run=dry_run, allow_unread=allow_unread)
    post, questions = outcome.value
    report = post.render(markup)
    asked = (f"Question {q.id} ({' | '.join(q.answers)}), {q.power}: {q.facts}" for q in questions if q.is_open)
    lines = ["A dry run: nothing was changed.", *post.items, *asked] if dry_run else [report]
    data = {"report": report, "questions": [question_json(q) for q in questions]}
    answer(as_json, outcome, data, lines, warnings_first=True)


def news(
    only: Annotated[str, typer.Option("--turn", metavar='"Y1 M3"', help="That month, and not the last one run.")] = "",
    markup: Format = Markup.BBCODE,
    as_json: Json = False,
) -> None:
    """Print a month's public news, to post on the forum."""
    post = campaign().news(only)
    text = post.render(markup)
    emit(as_json, {"title": post.title, "items": post.items, "text": text}, post_lines(post, markup))


def status(as_json: Json = False) -> None:
    """Show the open turn, who has submitted, balances and work in progress."""
    outcome = campaign().status()
    world = outcome.value
    data = date_json(world.turn) | {
        "deadline": world.inbox.deadline,
        "powers": {power.name: _power_json(world, power) for power in world.playing},
        "missing": [power.name for power in world.missing],
        "retired": [power.name for power in world.powers.values() if power.retired],
        "settled": world.settled,
        "battles": world.battles,
    }
    hint = [] if world.playing else ["No power is in play; add some with loe import."]
    answer(as_json, outcome, data, [status_document(world), *hint])


def _power_json(world: World, power: Power) -> dict[str, Any]:
    return {
        "submitted": world.submission(power).is_sent,
        "unread": len(world.submission(power).unread),
        "balances": numbers(power.balances),
        "allowance": numbers({"PP": power.allowance}),
        "units": {unit.name: unit.owned for unit in power.units.values()},
        "designs": {unit.name: _design_json(unit.design) for unit in power.units.values()},
        "mages": {mage.name: {"rank": str(mage.rank), "status": mage.status} for mage in power.mages.values()},
        "assets": dict(counts(power.assets)),
        "assets_by_place": [{"name": a.name, "count": a.count, "place": a.place} for a in by_place(power.assets)],
        "purchases": [_purchase_json(purchase) for purchase in power.purchases],
        "castings": [
            {"name": c.name, "state": c.state, "kind": c.form, "mage": c.mage} for c in power.castings.values()
        ],
        "builds": [
            {"unit": b.unit, "batches": b.batches, "due": show_turn(b.due), "owed": numbers({"PP": b.owed})}
            for b in power.builds
        ],
    }


def _purchase_json(purchase: Purchase) -> dict[str, Any]:
    asset = purchase.asset
    return {
        "name": asset.name,
        "count": asset.count,
        "place": asset.place,
        "mage": purchase.mage,
        "due": show_turn(purchase.due),
    }


def _design_json(design: Design) -> dict[str, Any]:
    return {
        "kind": design.kind,
        "base_cost": design.base_cost,
        "level": design.advancement,
        "capabilities": design.capabilities,
        "named_capabilities": show_capabilities(design.named),
        "batch_size": design.batch_size or None,
    }
