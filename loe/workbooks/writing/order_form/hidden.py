"""The hidden sheet: a row of steps for each row of the Orders sheet, and the lookup tables below them."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from html import escape

from xlsxwriter.utility import quote_sheetname, xl_col_to_name
from xlsxwriter.worksheet import Worksheet

from loe.workbooks.writing.order_form.steps import UNKNOWN, Step, Table, Value

NAME = "Workings"

_REFERENCE = re.compile(r"\[([^\]]+)\]")
_THIS, _ABOVE = "\0", "\1"


class Workings(Worksheet):  # type: ignore[misc]
    """Row n reads row n of the Orders sheet by position, so deleting, sorting or moving orders breaks no reference.

    The formulas have no saved values, which makes every spreadsheet work them out on opening.
    """

    def lay_out(self, tables: Mapping[str, Table], last_row: int) -> None:
        self._last_row, self._top = last_row, last_row + 2
        self._ranges: dict[str, str] = {}
        for name, table in tables.items():
            rows = [{"key": key, "id": id, **row} for id, (key, row) in enumerate(table.items(), 1)]
            for column in dict.fromkeys(("key", "id", *(column for row in rows for column in row))):
                self._add_column(f"{name}.{column}", [row.get(column, 0) for row in rows])

    def _add_column(self, name: str, values: Sequence[Value]) -> None:
        at = len(self._ranges)
        letter = xl_col_to_name(at)
        self._ranges[name] = f"${letter}${self._top + 1}:${letter}${self._top + max(1, len(values))}"
        for row, value in enumerate(values, self._top):
            if value and isinstance(value, str):
                self.write_string(row, at, value)
            elif value:
                self.write_number(row, at, float(value))

    def work_out(self, steps: Sequence[Step], orders: Worksheet, columns: Sequence[str]) -> None:
        """The first step is the length of what the row holds: the others are skipped where that is 0."""
        self._letters = {step.name: xl_col_to_name(at) for at, step in enumerate(steps)}

        @cache
        def address(name: str) -> str:
            if name.startswith("@"):
                letter = xl_col_to_name(columns.index(name[1:]))
                return f"INDEX({quote_sheetname(orders.name)}!${letter}:${letter},{_THIS})"
            return self._address(name)

        heads, cells = [], []
        for step in steps:
            letter, formula = self._letters[step.name], f"IFERROR({step.formula},{UNKNOWN})"
            if cells:
                formula = f"IF([{steps[0].name}]=0,{step.empty},{formula})"
            formula = _REFERENCE.sub(lambda found: address(found[1]), escape(formula, quote=False))
            cells.append(f'<c r="{letter}{_THIS}"><f>{formula}</f></c>')
            head = f' t="inlineStr"><is><t>{step.name}</t></is>' if step.opening is None else f"><v>{step.opening}</v>"
            heads.append(f'<c r="{letter}1"{head}</c>')
        self._heads, self._row = f'<row r="1">{"".join(heads)}</row>', f'<row r="{_THIS}">{"".join(cells)}</row>'
        self.dim_rowmin, self.dim_colmax = 0, max(self.dim_colmax, len(steps) - 1)

    def _address(self, name: str) -> str:
        if name == "top":
            return str(self._top)
        if "." in name:
            column = self._ranges[name.removesuffix(":")]
            return column if name.endswith(":") else f"INDEX({column},{self._address(name.partition('.')[0])})"
        letter = self._letters[name.rstrip("^:")]
        return {"^": f"{letter}{_ABOVE}", ":": f"{letter}$1:{letter}{_ABOVE}"}.get(name[-1], f"{letter}{_THIS}")

    def list_of(self, table: str) -> str:
        """The source of a dropdown."""
        return f"={NAME}!{self._ranges[f'{table}.key']}"

    def shown(self, step: str) -> str:
        """The formula that shows a step. It is the same in every row, so it can be sorted, moved or copied."""
        letter = self._letters[step]
        return f"=IFERROR(INDEX({NAME}!${letter}$1:${letter}${self._last_row},ROW()),{UNKNOWN})"

    def _write_rows(self) -> None:
        """Stamps the rows out of one template, which is some twenty times faster than `write_formula`."""
        self.fh.write(self._heads)
        for row in range(2, self._last_row + 1):
            self.fh.write(self._row.replace(_THIS, str(row)).replace(_ABOVE, str(row - 1)))
        super()._write_rows()
