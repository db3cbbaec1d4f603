"""Cells that span rows or columns, without which the cells after them would slide under the wrong headers."""

import re
from collections.abc import Iterable

from loe.rules import limits

_SPAN = re.compile(r"(row|col)span ?= ?[\"']?(\d{1,4})", re.IGNORECASE | re.ASCII)


class Merges:
    """Those of one table. A cell counts in each row that it spans, and in the first of its columns."""

    def __init__(self) -> None:
        self._hanging: dict[int, tuple[str, int]] = {}
        """By column, a text and the number of rows that it has still to cover."""

    def laid_out(self, cells: Iterable[tuple[str, str]]) -> list[str]:
        """The next row's texts, one for each column. Each cell is its text and its attributes."""
        above = self._hanging
        self._hanging = {at: (text, rows - 1) for at, (text, rows) in above.items() if rows > 1}
        row = {at: text for at, (text, _) in above.items()}
        at = 0
        for text, attributes in cells:
            spans = {way.lower(): int(length) for way, length in _SPAN.findall(attributes)}
            width = min(spans.get("col") or 1, max(limits.COLUMNS - at, 1))
            for shown in (text, *[""] * (width - 1)):
                while at in row:
                    at += 1
                row[at] = shown
                if spans.get("row", 1) > 1:
                    self._hanging[at] = (shown, spans["row"] - 1)
        return [row.get(at, "") for at in range(max(row, default=-1) + 1)]
