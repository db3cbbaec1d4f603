"""Writes docs/reference/sheets.md from the descriptions that drive the readers: `python -m scripts.sheet_reference`."""

from collections.abc import Iterable
from pathlib import Path

from loe.engine.orders.actions import ACTIONS
from loe.rules.sheet_names import OTHER_NAMES
from loe.rules.text import join_with_and
from loe.workbooks import layout
from loe.workbooks.layout import Column, Sheet

PAGE = Path(__file__).parents[1] / "docs" / "reference" / "sheets.md"

_OPENING = """\
# Actions and columns

<!-- Written by `python -m scripts.sheet_reference`. Change the descriptions in the code, not this page. -->

## Actions

Every order may also have a Month, a Repeat, an If, a Claimed cost and a Note."""
_COLUMNS = """\
## Columns

Select a header in a workbook to see what its column holds. A **bold** column is required. Other names that loe reads
are in parentheses, and [`--map`](files.md#columns-and-sheets-of-your-own) adds your own."""


def reference() -> str:
    """Return the page: every action, and the columns of each sheet that people fill in."""
    sheets = (*layout.POWER_SHEETS, layout.CATALOGUE, *layout.MODERATOR_SHEETS, layout.TABLE)
    return "\n\n".join((_OPENING, _actions(), _COLUMNS, *map(_sheet, sheets))) + "\n"


def _sheet(sheet: Sheet) -> str:
    others = OTHER_NAMES.get(sheet.name)
    names = f" The sheet may be called {join_with_and(others, 'or')}." if others else ""
    columns = "; ".join(_column(column) for column in sheet.columns if not column.shown)
    return f"### {sheet.name}\n\n{sheet.help}{names}\n\n{columns}."


def _column(column: Column) -> str:
    name = f"**{column.name}**" if column.required else column.name
    if column.aliases:
        name += f" ({', '.join(column.aliases)})"
    return f"{name}: {_code(column.choices)}" if column.choices else name


def _code(words: Iterable[str]) -> str:
    return ", ".join(f"`{word}`" for word in words)


def _actions() -> str:
    lines = ["| Action | Does | Needs | Takes | Options |", "|---|---|---|---|---|"]
    for name, action in ACTIONS.items():
        needs = "; ".join(join_with_and(choice, "or") for choice in action.choices)
        lines.append(f"| `{name}` | {action.help} | {needs} | {', '.join(action.takes)} | {_code(action.options)} |")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
