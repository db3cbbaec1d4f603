"""The geometry of a bar chart of one resource's year. The template draws it as SVG."""

import math
from decimal import Decimal
from typing import NamedTuple

from loe.reports.budget import Flow
from loe.rules.amounts import ZERO

_WIDTH = 420
_TOP = 10
_BOTTOM = 150
_DIGIT_WIDTH = 7
_MOST_STEPS = 5


class Bar(NamedTuple):
    """One month's bar, in the chart's coordinates."""

    turn: int
    value: Decimal
    x: float
    y: float
    width: float
    height: float


class Chart:
    """A resource's closing balances, a bar to a month. `ticks` give the height at which each round figure lies."""

    width = _WIDTH
    bottom = _BOTTOM

    def __init__(self, flow: Flow, turns: range) -> None:
        low = min(ZERO, *flow.closings)
        high = max(ZERO, *flow.closings)
        step = _round_step((high - low) / _MOST_STEPS or Decimal(1))
        first = math.floor(low / step)
        figures = [step * n for n in range(first, max(math.ceil(high / step), first + 1) + 1)]

        def y(value: Decimal) -> float:
            return round(_BOTTOM - float((value - figures[0]) / (figures[-1] - figures[0])) * (_BOTTOM - _TOP), 1)

        self.ticks = {figure: y(figure) for figure in figures}
        self.left = _DIGIT_WIDTH * (1 + max(len(f"{figure:,f}") for figure in figures))
        slot = (_WIDTH - self.left) / len(turns)
        self.bars = []
        for n, (turn, value) in enumerate(zip(turns, flow.closings, strict=True)):
            x = round(self.left + slot * (n + 0.15), 1)
            self.bars.append(Bar(turn, value, x, y(max(value, ZERO)), width=slot * 0.7, height=abs(y(value) - y(ZERO))))


def _round_step(least: Decimal) -> Decimal:
    """The smallest 1, 2 or 5 times a power of ten that is no less."""
    unit = Decimal(10) ** least.adjusted()
    return next(unit * digit for digit in (1, 2, 5, 10) if unit * digit >= least)
