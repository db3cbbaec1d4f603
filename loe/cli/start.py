"""Commands that start a campaign and bring things into it."""

from pathlib import Path
from typing import Annotated, Any

import typer

from loe.cli.arguments import Json, Map, campaign
from loe.cli.output import answer, date_json, emit, numbers, progress_bar
from loe.reports.document import Bullets, Document
from loe.rules.amounts import show_amounts
from loe.rules.calendar import parse_turn, show_turn
from loe.rules.catalogue import Catalogue, Item
from loe.rules.text import plural


def demo(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder for it.")] = Path("loe-demo"),
    as_json: Json = False,
) -> None:
    """Play the example campaign for a year, and say which workbook to open."""
    from loe.campaign.demo import play_demo

    with progress_bar() as progress:
        outcome = play_demo(folder, progress)
    lines = [*outcome.value, f"Open {next(iter(outcome.files.workbooks.values()))} to see what a player gets."]
    lines.append(f"Then try: loe -C {folder} status")
    answer(as_json, outcome, {"folder": folder}, lines)


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder for the new campaign.")],
    start: Annotated[str, typer.Option(help="The first month to be played.")] = "Y1 M1",
    rules: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="A house rule; campaign.toml lists them all."),
    ] = None,
    name: Annotated[str, typer.Option(help="The campaign's name, if not the folder's.")] = "",
    as_json: Json = False,
) -> None:
    """Start a campaign."""
    from loe.campaign import Campaign

    Campaign.create(folder, start=start, rules=rules or (), name=name)
    turn = parse_turn(start)
    lines = [
        f"Started a campaign in {folder}, open for {show_turn(turn)}. Its house rules are in campaign.toml there.",
        f"Next: fill in a copy of `loe template power.xlsx` for each power, then `loe -C {folder} import FILE...`",
    ]
    emit(as_json, {"folder": folder, **date_json(turn)}, lines)


def import_powers(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="Each a workbook, CSV, wiki page or post. - is standard input."),
    ],
    update: Annotated[
        bool,
        typer.Option(
            "--update",
            help="Replace a power that has not played yet. Later, change its mages, designs and income.",
        ),
    ] = False,
    power: Annotated[str, typer.Option(metavar="NAME", help="The power's name, if its file does not give it.")] = "",
    maps: Map = None,
    reason: Annotated[str, typer.Option(help="Why. It goes into the ledger and the power's workbook.")] = "",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would happen, and change nothing.")] = False,
    as_json: Json = False,
) -> None:
    """Add powers from their files, show each as it was read, and write its first order form."""
    from loe.reports.profile import profile_document

    with progress_bar() as progress:
        outcome = campaign(progress).import_powers(
            files, update=update, power=power, mapping=maps or (), reason=reason, dry_run=dry_run
        )
    lines: list[str | Document] = ["A dry run: nothing was changed."] if dry_run else []
    for each in outcome.value:
        joins = f"{each.power} {'would join' if dry_run else 'joins'} the campaign."
        title = f"{each.power}: {plural(len(each.changes), 'change')}" if update else joins
        profile = profile_document(each.profile).blocks if each.profile else ()
        lines.append(Document(title, [Bullets.of(each.changes if update else ()), *profile]))
    powers = {
        each.power: {"starting_army": numbers(each.army), "changes": each.changes, "profile": each.profile}
        for each in outcome.value
    }
    answer(as_json, outcome, {"powers": powers}, lines)


def table(
    name: Annotated[str, typer.Argument(help="Which table, as in aethyr-severe or wild-destruction.")],
    file: Annotated[
        Path, typer.Argument(help="CSV, xlsx or ods with Roll and Result columns, or a Foundry RollTable.")
    ],
    as_json: Json = False,
) -> None:
    """Import a result table that a module's text points to."""
    outcome = campaign().import_table(name, file)
    imported = outcome.value
    lines = [f"Imported {imported.name}, with {plural(len(imported.entries), 'result')}."]
    answer(as_json, outcome, {"table": imported.name, "results": len(imported.entries)}, lines)


def catalogue(
    file: Annotated[
        Path | None, typer.Argument(help="xlsx, ods or CSV with a Catalogue sheet. With none, it is only shown.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check the file, and change nothing.")] = False,
    as_json: Json = False,
) -> None:
    """Import what powers can hold and buy, in place of any earlier catalogue."""
    if file is None:
        items = campaign().catalogue()
        lines = [_item_line(item) for item in items.values()] or ["There is no catalogue; give this command its file."]
        emit(as_json, _catalogue_json(items), lines)
        return
    with progress_bar() as progress:
        outcome = campaign(progress).import_catalogue(file, dry_run=dry_run)
    count = plural(len(outcome.value), "item")
    headline = f"A dry run: the catalogue would have {count}." if dry_run else f"The catalogue has {count}."
    answer(
        as_json,
        outcome,
        _catalogue_json(outcome.value),
        [headline, *(f"  {_item_line(item)}" for item in outcome.value.values())],
    )


def _item_line(item: Item) -> str:
    facts = (
        "only granted" if item.price is None else f"costs {show_amounts(item.price)}",
        f"takes {plural(item.months, 'month')}" if item.months else "",
        item.gives,
        f"needs {item.needs}" if str(item.needs) else "",
        "" if item.limit is None else f"at most {item.limit}",
    )
    return f"{item.name}: {'; '.join(filter(None, facts))}"


def _catalogue_json(items: Catalogue) -> dict[str, Any]:
    return {"items": {item.name: _item_json(item) for item in items.values()}}


def _item_json(item: Item) -> dict[str, Any]:
    return {
        "price": None if item.price is None else numbers(item.price),
        "months": item.months,
        "yearly_income": numbers(item.yearly_income),
        "monthly_income": numbers(item.monthly_income),
        "yearly_upkeep": numbers(item.yearly_upkeep),
        "monthly_upkeep": numbers(item.monthly_upkeep),
        "effects": [str(effect) for effect in item.effects],
        "needs": str(item.needs),
        "limit": item.limit,
    }
