"""Rows of totals, told apart from rows that only look like them."""

import re
from collections import defaultdict
from fractions import Fraction
from typing import Literal, TypeAlias

from loe.rules import limits
from loe.rules.numbers import Mark, parse_number
from loe.rules.problems import Unreadable
from loe.rules.text import fold
from loe.workbooks.formats.grid import Cell

Verdict: TypeAlias = Literal["data", "totals", "doubtful"]

_LABEL = re.compile(r"(?:grand |sub[- ]?)?(?:totals?|sum)\b[ :]*(.*)")
_FIGURE = re.compile(r"([-+\u2212]?\d[\d.,/ ]*)[^\W\d]*")


class Totals:
    """Watches a table's rows go by, and judges each against the sums of those above it."""

    def __init__(self, required: list[str], mark: Mark) -> None:
        self._required = required
        self._mark = mark
        self._unsummed: list[dict[str, Cell]] = []
        self._sums: dict[str, Fraction] = defaultdict(Fraction)
        self._rows = 0

    def judge(self, cells: dict[str, Cell], first: Cell) -> Verdict:
        """`first` is the row's leftmost cell, in whatever column. A doubtful row is skipped too, but with a warning."""
        verdict = self._verdict(cells, first) if self._rows else "data"
        if verdict == "data":
            self._unsummed.append(cells)
            self._rows += 1
        return verdict

    def _verdict(self, cells: dict[str, Cell], first: Cell) -> Verdict:
        label = _LABEL.fullmatch(fold(first.text[: limits.NAME_LENGTH]))
        if not label and (self._rows < 2 or any(name in cells for name in self._required)):
            return "data"
        rest = {name: cell for name, cell in cells.items() if not (label and cell is first)}
        figures = {name: self._figure(cell) for name, cell in rest.items() if cell.kind != "unsaved"}
        if None in figures.values():
            return "data"
        adds_up = all(figure == self._sum(name) for name, figure in figures.items())
        if label and not label[1]:
            return "totals" if adds_up else "doubtful"
        return "doubtful" if figures and adds_up else "data"

    def _sum(self, name: str) -> Fraction:
        while self._unsummed:
            for column, cell in self._unsummed.pop().items():
                self._sums[column] += round(self._figure(cell) or Fraction(), 8)
        return self._sums[name]

    def _figure(self, cell: Cell) -> Fraction | None:
        found = _FIGURE.fullmatch(cell.text) if len(cell.text) <= limits.NAME_LENGTH else None
        if not found:
            return None
        try:
            return parse_number(found[1], "." if cell.kind == "number" else self._mark)
        except Unreadable:
            return None
