"""The hidden sheet: a row of steps for each row of the Orders sheet, and the lookup tables below them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from xlsxwriter.utility import xl_col_to_name

from loe.workbooks.estimates.steps import UNKNOWN, Step, Table, Value
from loe.workbooks.layout import ORDERS
from loe.workbooks.writing.rows import Formula, RowSheet

NAME = "Workings"

_REFERENCE = re.compile(r"\[([^\]]+)\]")
_THIS, _ABOVE = "\0", "\1"
"""Stand for the numbers of a formula's row and of the one above."""


class Workings:
    """Row n reads row n of the Orders sheet by position, so deleting, sorting or moving orders breaks no reference.

    The first step is the length of what the order's row holds: the others are skipped where that is 0.
    """

    def __init__(self, steps: Sequence[Step], tables: Mapping[str, Table], columns: Sequence[str], rows: int) -> None:
        self._steps, self._rows = steps, rows
        self._letters = {step.name: xl_col_to_name(at) for at, step in enumerate(steps)}
        self._inputs = {name: xl_col_to_name(at) for at, name in enumerate(columns)}
        self._lookups: list[Sequence[Value]] = []
        self._ranges: dict[str, str] = {}
        self._tops: dict[str, str] = {}
        for name, table in tables.items():
            self._lay_out(name, table)

    def write(self, sheet: RowSheet) -> None:
        """The formulas have no saved values, which makes every spreadsheet work them out on opening."""
        sheet.append([step.name if step.opening is None else step.opening for step in self._steps])
        formulas = list(self._formulas())
        for number in range(2, self._rows + 2):
            this, above = str(number), str(number - 1)
            sheet.append([Formula(formula.replace(_THIS, this).replace(_ABOVE, above)) for formula in formulas])
        for row in self._lookups:
            sheet.append(row)

    def list_of(self, table: str) -> str:
        """The source of a dropdown."""
        return f"={NAME}!{self._ranges[f'{table}.key']}"

    def shown(self, step: str) -> str:
        """The formula that shows a step. It is the same in every row, so it can be sorted, moved or copied."""
        letter = self._letters[step]
        return f"IFERROR(INDEX({NAME}!${letter}$1:${letter}${self._rows + 1},ROW()),{UNKNOWN})"

    def _lay_out(self, name: str, table: Table) -> None:
        """Under the last table, below a header. One with no rows has an empty one."""
        figures = list(dict.fromkeys(column for row in table.values() for column in row))
        header = [f"{name}.{column}" for column in ("key", "id", *figures)]
        body = [[key, id, *[row.get(c) or "" for c in figures]] for id, (key, row) in enumerate(table.items(), 1)]
        top = 1 + self._rows + len(self._lookups) + 1
        self._lookups += [header, *(body or [[]])]
        self._tops[f"{name}.top"] = str(top)
        for at, column in enumerate(header):
            letter = xl_col_to_name(at)
            self._ranges[column] = f"${letter}${top + 1}:${letter}${top + max(1, len(body))}"

    def _formulas(self) -> Iterator[str]:
        address, gate = cache(self._address), self._steps[0]
        for step in self._steps:
            formula = f"IFERROR({step.formula},{UNKNOWN})"
            parts = _REFERENCE.split(formula if step is gate else f"IF([{gate.name}]=0,{step.empty},{formula})")
            parts[1::2] = map(address, parts[1::2])
            yield "".join(parts)

    def _address(self, name: str) -> str:
        if name.startswith("@"):
            letter = self._inputs[name[1:]]
            return f"INDEX({ORDERS.name}!${letter}:${letter},{_THIS})"
        if name in self._tops:
            return self._tops[name]
        if "." in name:
            column = self._ranges[name.removesuffix(":")]
            return column if name.endswith(":") else f"INDEX({column},{self._address(name.partition('.')[0])})"
        letter = self._letters[name.rstrip("^:")]
        above = f"{letter}{_ABOVE}"
        return {"^": above, ":": f"{letter}$1:{above}"}.get(name[-1], f"{letter}{_THIS}")
