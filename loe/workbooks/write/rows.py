"""A worksheet that is written a row at a time."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from html import escape
from typing import NamedTuple

from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet


class Formula(NamedTuple):
    """`text` has no leading =. `saved` is shown until a spreadsheet works it out; an empty one asks it to."""

    text: str
    saved: str | float = ""


class RowSheet(Worksheet):  # type: ignore[misc]
    """XlsxWriter scans each formula that it is given, which for an order form's took an eighth of a turn.

    So it is given a number in brackets, which is no formula of anyone's, and `into` puts the formula in its place.
    """

    def __init__(self) -> None:
        super().__init__()
        self.last_row = -1
        self._formula_numbers: dict[str, int] = {}

    def into(self, xml: str) -> str:
        """The sheet as XlsxWriter wrote it, with its formulas."""
        for text, number in self._formula_numbers.items():
            xml = xml.replace(f"<f>[{number}]</f>", f"<f>{escape(text, quote=False)}</f>")
        return xml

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
                number = self._formula_numbers.setdefault(value.text, len(self._formula_numbers))
                self.write_formula(row, at, f"[{number}]", look, value.saved)
            elif not isinstance(value, str):
                self.write_number(row, at, float(value), look)
            elif value:
                self.write_string(row, at, value, look)
            elif look:
                self.write_blank(row, at, None, look)
