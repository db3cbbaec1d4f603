"""`loe catalogue`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from loe.cli.answers import answer
from loe.cli.output import Json, campaign, emit, numbers, progress_bar
from loe.rules.amounts import show_amounts
from loe.rules.catalogue import Catalogue, Item
from loe.rules.text import plural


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
        lines = [_line(item) for item in items.values()] or ["There is no catalogue; give this command its file."]
        emit(as_json, _json(items), lines)
        return
    with progress_bar() as progress:
        outcome = campaign(progress).import_catalogue(file, dry_run=dry_run)
    count = plural(len(outcome.value), "item")
    headline = f"A dry run: the catalogue would have {count}." if dry_run else f"The catalogue has {count}."
    answer(as_json, outcome, _json(outcome.value), [headline, *(f"  {_line(item)}" for item in outcome.value.values())])


def _line(item: Item) -> str:
    facts = (
        "only granted" if item.price is None else f"costs {show_amounts(item.price)}",
        f"takes {plural(item.months, 'month')}" if item.months else "",
        item.gives,
        f"needs {item.needs}" if str(item.needs) else "",
        "" if item.limit is None else f"at most {item.limit}",
    )
    return f"{item.name}: {'; '.join(filter(None, facts))}"


def _json(items: Catalogue) -> dict[str, Any]:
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
