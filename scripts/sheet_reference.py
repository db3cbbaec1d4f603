"""Writes docs/reference/sheets.md from the descriptions that drive the readers: `python -m scripts.sheet_reference`."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from loe.engine.events import EVENTS
from loe.engine.orders.actions import ACTIONS
from loe.rules.sheet_names import OTHER_NAMES
from loe.rules.text import join_with_and
from loe.workbooks import layout
from loe.workbooks.layout import Column, Sheet

PAGE = Path(__file__).parents[1] / "docs" / "reference" / "sheets.md"

_OPENING = """\
# Sheets, actions and events

<!-- Written by `python -m scripts.sheet_reference`. Change the descriptions in the code, not this page. -->

Sheets and columns are found by name, in any order. Where two columns share another spelling, loe asks which you mean.
A **bold** column is required. One in *italics* is filled in by loe and never read. [Files](files.md) covers formats and
names of your own, and [Limits](limits.md) sizes."""
_POWER = """\
## A power's workbook

An import needs only the Power sheet. To submit takes only Orders, and the power's name on Power or with `--power`.
From a returned workbook the Orders and the Spellbook count; an edit to Budget, Mages, Units or the power's Magic is a
proposal to the moderator."""
_ACTIONS = """\
## Actions

Every order may also have a Month, a Repeat, a Claimed cost and a Note."""
_EVENTS = """\
## Events

Every event also needs its Power and its Reason. What is in (parentheses) may be left blank."""


def reference() -> str:
    return "\n\n".join(_blocks()) + "\n"


def _blocks() -> Iterator[str]:
    yield from (_OPENING, _POWER, *map(_sheet, layout.POWER_SHEETS), _ACTIONS, _actions())
    yield from ("## Sheets that `audit` and `verify` read", *map(_sheet, (layout.STATEMENT, layout.DICE, layout.SEALS)))
    yield from ("## The moderator's workbook", *map(_sheet, layout.MODERATOR_SHEETS), _EVENTS, _events())
    yield from ("## The moderator's catalogue", _sheet(layout.CATALOGUE))
    yield from ("## Result tables", _sheet(layout.TABLE))


def _sheet(sheet: Sheet) -> str:
    header = ("Label" if sheet.labelled else "Column", "Holds")
    help = sheet.help
    if others := OTHER_NAMES.get(sheet.name):
        help += f" The sheet may be called {join_with_and(others, 'or')}."
    return f"### {sheet.name}\n\n{help}\n\n{_table(header, map(_column, sheet.columns))}"


def _column(column: Column) -> tuple[str, str]:
    emphasis = "**" if column.required else "*" if column.shown else ""
    holds = [column.help]
    if any(choice not in column.help for choice in column.choices):
        holds.append(f"Choices: {_code(column.choices)}.")
    if column.aliases:
        holds.append(f"May be headed {join_with_and(column.aliases, 'or')}.")
    return f"{emphasis}{column.name}{emphasis}", " ".join(holds)


def _actions() -> str:
    rows = (
        (
            f"`{name}`",
            action.help,
            "; ".join(join_with_and(choice, "or") for choice in action.choices),
            ", ".join(action.takes),
            _code(action.options),
        )
        for name, action in ACTIONS.items()
    )
    return _table(("Action", "Does", "Needs", "Takes", "Options"), rows)


def _events() -> str:
    rows = ((f"`{name}`", event.help, event.subject, event.detail) for name, event in EVENTS.items())
    return _table(("Event", "Means", "Subject", "Detail"), rows)


def _code(words: Iterable[str]) -> str:
    return ", ".join(f"`{word}`" for word in words)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    top, *body = ("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in (header, *rows))
    return "\n".join([top, "|---" * len(header) + "|", *body])


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
