"""Values as the cells that read back as exactly those values."""

from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import TypeAlias

from loe.rules.numbers import SCALE, round_up, show

RowValues: TypeAlias = dict[str, str | int | Decimal]
"""One row to write, by column name. A blank cell is left out."""


def line(cells: Mapping[str, str | int | Decimal | Fraction | None]) -> RowValues:
    """None and empty text are blanks. A number that no decimal holds, such as 1/3, is written as text."""
    return {column: _cell(value) for column, value in cells.items() if value is not None and value != ""}


def _cell(value: str | int | Decimal | Fraction) -> str | int | Decimal:
    if isinstance(value, str):
        return str(value)
    if isinstance(value, int):
        return value
    number = Fraction(value)
    if number.denominator == 1:
        return number.numerator
    return show(number) if SCALE % number.denominator else round_up(number)
