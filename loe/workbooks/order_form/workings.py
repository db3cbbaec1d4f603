"""The hidden sheet, with a row of steps for each row of Orders and lookup tables below, and its formulas' notation.

In a formula, a name in square brackets stands for a reference:

    [level]        that step or shorthand, for this row
    [level^]       that step, for the row above
    [level:]       that step, for all the rows above
    [level*]       that step, for this row and all above it
    [level#]       that step, for every row
    [mage.rank]    a column of the lookup table `mage`, at the position that the step `mage` found
    [mage.rank:]   that whole column
    [months.pp@7]  that column, in the row whose key is 7
    [row]          this row's number
    [@Magic]       the row's cell on the Orders sheet
    [@Magic#]      that whole column, with its header

A step that fails gives the text "?". Arithmetic on it fails in turn, but a comparison, MAX or MIN does not.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache
from typing import NamedTuple, TypeAlias

from xlsxwriter.utility import xl_col_to_name

from loe.formats.grid import Formula
from loe.rules.numbers import PLACES, SCALE
from loe.rules.sheet_names import WORKINGS
from loe.workbooks.layout import ORDERS

Value: TypeAlias = str | int | Decimal | Fraction | Formula
Table: TypeAlias = dict[str, dict[str, Value]]
"""Rows by the text that finds them. Every row has every column."""

UNKNOWN = "?"
WILDCARDS = {"~": "¬", "*": "×", "?": "¿"}
"""MATCH, COUNTIF and SUMIF take the first of each pair for a pattern, so a key has the second in its place."""
_TAMED = str.maketrans(WILDCARDS)
_REFERENCE = re.compile(r"\[([^\]]+)\]")
_ROW_ON_ORDERS = "ROW()-ROW($A$1)+1"
"""Counted from the header, in case rows are inserted above it."""
_ORDER_ROWS = 9999
"""Not every spreadsheet can take a cell from a whole column beyond its last filled row."""


class Step(NamedTuple):
    """A column of formulas, with its values beside an `empty` row, where it has `failed`, and above the first row."""

    name: str
    formula: str
    empty: str = "0"
    failed: str = f'"{UNKNOWN}"'
    opening: Value | None = None


class Shorthand(NamedTuple):
    """A formula that has no column, and is written out wherever it is named."""

    name: str
    formula: str


Quantity: TypeAlias = Step | Shorthand


def first(*cases: tuple[str, str], otherwise: str = '""') -> str:
    """Give the result of the first (condition, result) that holds. Nothing after it is worked out."""
    opened = "".join(f"IF({condition},{result}," for condition, result in cases)
    return f"{opened}{otherwise}{')' * len(cases)}"


def quoted(text: str) -> str:
    """Write loe's own words into a formula. A player's words go in a table instead."""
    return f'"{text}"'


def swap(text: str, replacements: dict[str, str]) -> str:
    """Make each replacement in a text, in turn."""
    for old, new in replacements.items():
        text = f'SUBSTITUTE({text},"{old}","{new}")'
    return text


@lru_cache(maxsize=4096)
def key_of(text: str) -> str:
    """Return a text as a lookup table holds it. With the colon, no key passes for a number or a comparison."""
    return f":{text.lower().translate(_TAMED)}"


def exact(amount: str) -> str:
    """Round a sum of amounts, to be rid of the noise of binary fractions."""
    return f"ROUND({amount},{PLACES})"


def rounded_up(price: str) -> str:
    """Round a price up to four places, as the rules do."""
    return f"ROUNDUP(ROUND(({price})*{SCALE},5),0)/{SCALE}"


class Workings:
    """Lays out steps and tables on the hidden sheet, and turns the notation's names into references.

    Row n reads row n of the Orders sheet by position, so deleting, sorting or moving orders breaks no reference.
    The first step is 0 beside an empty row, and the others are then skipped.
    """

    def __init__(
        self, quantities: Iterable[Quantity], tables: Mapping[str, Table], columns: Sequence[str], rows: int
    ) -> None:
        quantities = list(quantities)
        self._steps = [quantity for quantity in quantities if isinstance(quantity, Step)]
        self._shorthands = {q.name: q.formula for q in quantities if isinstance(q, Shorthand)}
        self._letters = {step.name: xl_col_to_name(at) for at, step in enumerate(self._steps)}
        self._inputs = {name: xl_col_to_name(at) for at, name in enumerate(columns)}
        self.last_row = rows + 1
        self.lookups: list[list[Value]] = []
        self._tables = tables
        self._tops: dict[str, int] = {}
        self._address = cache(self._located)
        for name, table in tables.items():
            headings = list(next(iter(table.values())))
            self.lookups.append([f"{name}.{heading}" for heading in ("key", *headings)])
            self._tops[name] = self.last_row + len(self.lookups) + 1
            self.lookups += ([key_of(key), *(row[heading] for heading in headings)] for key, row in table.items())
        for cells in self.lookups:
            if Formula in map(type, cells):
                cells[:] = [Formula(self._resolved(c.text)) if isinstance(c, Formula) else c for c in cells]

    @property
    def header(self) -> list[Value]:
        """Row 1: each step's name, or the value that it has above the first order."""
        return [step.name if step.opening is None else step.opening for step in self._steps]

    @property
    def formulas(self) -> list[str]:
        """Row 2, to be filled down to `last_row`. The `lookups` come after that."""
        return [self._formula(step) for step in self._steps]

    def add_list(self, names: Sequence[str]) -> str:
        """Add names below the tables, and return the source for a dropdown of them."""
        top = self.last_row + len(self.lookups) + 1
        self.lookups += ([name] for name in names or [""])
        return f"={WORKINGS}!$A${top}:$A${self.last_row + len(self.lookups)}"

    def shown(self, formula: str) -> str:
        """Resolve a formula for the Orders sheet. It is the same in every row, so rows can be sorted or copied."""
        return self.from_outside(f'IFERROR(IF([{self._steps[0].name}]=0,"",{formula}),{quoted(UNKNOWN)})')

    def from_outside(self, formula: str) -> str:
        """Resolve a formula for a cell of another sheet."""
        return _REFERENCE.sub(lambda reference: self._address_from_outside(reference[1]), formula)

    def _address_from_outside(self, name: str) -> str:
        if name == "row":
            return _ROW_ON_ORDERS
        if name in self._shorthands:
            return f"({self.from_outside(self._shorthands[name])})"
        if "." in name:
            return f"{WORKINGS}!${self._in_a_table(name)}"
        letter = self._letters[name.rstrip("*#")]
        column = f"{WORKINGS}!${letter}$1:${letter}${self.last_row}"
        return column if name.endswith(("*", "#")) else f"INDEX({column},{_ROW_ON_ORDERS})"

    def _formula(self, step: Step) -> str:
        gate = self._steps[0]
        formula = f"IFERROR({step.formula},{step.failed})"
        return self._resolved(formula if step is gate else f"IF([{gate.name}]=0,{step.empty},{formula})")

    def _resolved(self, formula: str) -> str:
        parts = _REFERENCE.split(formula)
        parts[1::2] = map(self._address, parts[1::2])
        return "".join(parts)

    def _located(self, name: str) -> str:
        if name in self._shorthands:
            return f"({self._resolved(self._shorthands[name])})"
        if name == "row":
            return "ROW()"
        if name.startswith("@"):
            letter = self._inputs[name.strip("@#")]
            column = f"{ORDERS.name}!{letter}$1:{letter}${_ORDER_ROWS}"
            return column if name.endswith("#") else f"INDEX({column},ROW())"
        if "." in name:
            return self._in_a_table(name)
        letter = self._letters[name.rstrip("^:*#")]
        if name.endswith("#"):
            return f"{letter}$1:{letter}${self.last_row}"
        addresses = {"^": f"{letter}1", ":": f"{letter}$1:{letter}1", "*": f"{letter}$1:{letter}2"}
        return addresses.get(name[-1], f"{letter}2")

    def _in_a_table(self, name: str) -> str:
        """Locate a cell or a column of a table. One with no quantity of its name has just one row."""
        name, _, key = name.partition("@")
        table, _, heading = name.partition(".")
        rows, top = self._tables[table], self._tops[table]
        letter = xl_col_to_name(["key", *next(iter(rows.values()))].index(heading.removesuffix(":")))
        column = f"{letter}${top}:{letter}${top + len(rows) - 1}"
        if heading.endswith(":"):
            return column
        if key:
            return f"{letter}${top + list(rows).index(key)}"
        if table in self._letters or table in self._shorthands:
            return f"INDEX({column},{self._address(table)})"
        return f"{letter}${top}"
