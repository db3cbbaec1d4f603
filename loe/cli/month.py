"""The commands of an ordinary month."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from loe.cli.arguments import Again, Map, campaign
from loe.cli.output import Options, answer, date_json, emit, pick, post_lines
from loe.cli.results import month_json, question_json
from loe.engine.model.power import Power
from loe.engine.model.world import World
from loe.reports.markup import Markup
from loe.reports.results import dry_run_document, month_document
from loe.reports.status import status_document
from loe.rules.calendar import show_turn
from loe.rules.catalogue import by_place, counts
from loe.rules.units import Design, show_capabilities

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
    outcome = campaign().turn(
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
    markup: Format = Markup.BBCODE,
) -> None:
    """Resolve one battle phase before the month is run, and print a report to post. What it settles stands."""
    outcome = campaign().settle(phase, files or (), dry_run=dry_run, allow_unread=allow_unread)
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
    return figures | {"named_capabilities": show_capabilities(design.named), "batch_size": design.batch_size or None}
