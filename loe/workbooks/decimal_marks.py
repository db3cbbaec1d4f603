"""Gives rows that came from several files one decimal mark, so that they can be written to one sheet."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from loe.formats.grid import Cell
from loe.rules.numbers import Mark, format_number, parse_number
from loe.rules.problems import Unreadable
from loe.rules.rows import Row
from loe.workbooks.read.cells import decimal_mark, unambiguous_figure

_WITH_FIGURES = ("Quantity", "Capabilities", "ML", "Amount", "For")
_FIGURE = re.compile(r"\d+(?:[.,]\d+)+")


def respelled(rows: Sequence[Row]) -> Iterator[dict[str, str]]:
    """Yield each row's cells as typed, but for a figure such as 1,500 whose meaning would change."""
    mark = decimal_mark(((name, Cell("text", text)) for row in rows for name, text in row.cells.items()), "")
    for row in rows:
        respell = partial(_respell, was=row.mark, now=mark)
        figures = {name: _FIGURE.sub(respell, text) for name, text in row.cells.items() if name in _WITH_FIGURES}
        yield row.cells | figures


def _respell(figure: re.Match[str], was: Mark, now: Mark) -> str:
    try:
        number = parse_number(figure[0], was)
    except Unreadable:
        return figure[0]
    with suppress(Unreadable):
        if parse_number(figure[0], now) == number:
            return figure[0]
    return unambiguous_figure(format_number(number)).replace(".", now or ".")
