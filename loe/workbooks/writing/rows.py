"""A worksheet that is written a row at a time."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from xlsxwriter.format import Format
from xlsxwriter.worksheet import CellFormulaTuple, Worksheet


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
        row = self.last_row = self.last_row + 1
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

    def write_formula(self, row: int, col: int, formula: str, cell_format: Format | None, value: str | float) -> None:
        """Skips XlsxWriter's search for functions newer than Excel 2007. We use none, and it doubles a book's time."""
        self._check_dimensions(row, col)
        self.table[row][col] = CellFormulaTuple(formula, cell_format, value)
