"""A worksheet that is written a row at a time."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet


class Formula(NamedTuple):
    """`text` has no leading =. `saved` is shown until a spreadsheet works it out; an empty one asks it to."""

    text: str
    saved: str | float = ""


class RowSheet(Worksheet):  # type: ignore[misc]
    last_row = -1

    def append(
        self,
        values: Sequence[str | float | Decimal | Fraction | Formula],
        looks: Mapping[int, Format] | None = None,
        height: float | None = None,
    ) -> None:
        """Text stays text, whatever it looks like. A cell that has no format in `looks` takes its column's."""
        self.last_row += 1
        row = self.last_row
        if height:
            self.set_row(row, height)
        for at, value in enumerate(values):
            look = looks.get(at) if looks else None
            if isinstance(value, Formula):
                self.write_formula(row, at, value.text, look, value.saved)
            elif not isinstance(value, str):
                self.write_number(row, at, float(value), look)
            elif value:
                self.write_string(row, at, value, look)
            elif look:
                self.write_blank(row, at, None, look)
