"""Orders that were sent already, as cells that loe will read in the same way when they come back."""

from collections.abc import Iterator, Sequence

from loe.rules.rows import Row
from loe.workbooks.respelling import respelled
from loe.workbooks.writing.rows import Formula

_LOST = Formula("NA()", "#N/A")
"""In place of a cell that gave no text, such as a date. Left empty, it would let a refused order run."""


def retyped(rows: Sequence[Row]) -> Iterator[dict[str, str | Formula]]:
    for row, cells in zip(rows, respelled(rows), strict=True):
        yield {**cells, **{problem.column or "Note": _LOST for problem in row.problems}}
