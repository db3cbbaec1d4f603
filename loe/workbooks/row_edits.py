"""Adding, changing, moving and removing the rows of an Orders sheet, as a page does one at a time."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from loe.rules import limits
from loe.rules.problems import Problem, Refused, refuse_if
from loe.rules.rows import Cells, Row
from loe.rules.text import tidy
from loe.workbooks.layout import ORDERS

FORM = "web form"
"""Stands where a file's name would."""

COLUMNS = tuple(column for column in ORDERS.columns if not column.shown)

CHANGED = Problem(
    "changed", "your orders have changed since that page was shown; look at them as they are now, and try again"
)


class Edit(NamedTuple):
    """`cells` alone add an order, `row` alone removes one, and both change one. Nothing at all changes nothing.

    With `to`, the new order or that `row` takes the place of the row with that number.
    """

    row: int = 0
    cells: Mapping[str, str] | None = None
    to: int = 0


def edited(rows: Sequence[Row], edit: Edit) -> list[Row]:
    """In their new order, under their old numbers. A new row has the number 0 until it is `renumbered`."""
    positions = {row.number: position for position, row in enumerate(rows)}
    if any(number and number not in positions for number in (edit.row, edit.to)):
        raise Refused(CHANGED)
    after = list(rows)
    row = after.pop(positions[edit.row]) if edit.row else None
    if edit.cells is not None:
        row = _typed(edit.cells, row or Row({}))
    elif not edit.to:
        row = None
    if row:
        after.insert(positions.get(edit.to or edit.row, len(after)), row)
    if len(after) > limits.ROWS:
        raise Refused(Problem("over-limit", f"a month takes at most {limits.ROWS:,} orders; remove some"))
    return after


def renumbered(rows: Iterable[Row], numbers: Iterable[int]) -> tuple[Row, ...]:
    return tuple(_at(row, number) for row, number in zip(rows, numbers, strict=False))


def _at(row: Row, number: int) -> Row:
    """A moved row's problems move with it. Its warnings, such as that it is hidden, were about its old place."""
    if row.file == FORM:
        row = replace(row, letters={"Action": f"row {number}"})
    if row.number == number:
        return row
    moved = replace(row, number=number, warnings=())
    return replace(moved, problems=tuple(moved.locate(replace(problem, cell="")) for problem in row.problems))


def _typed(typed: Mapping[str, str], old: Row) -> Row:
    """A changed row keeps its number, and the decimal mark of the file that it came from."""
    texts = {column.name: text for column in COLUMNS if (text := tidy(typed.get(column.name, "")))}
    cells = Cells(Row(texts))
    cells.require("Action", by="an order")
    for column in texts:
        cells.text(column)
    refuse_if(cells.problems)
    return Row(texts, old.number, FORM, mark=old.mark)
