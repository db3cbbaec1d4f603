"""A power being put together from its sheets, with every fault met on the way."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import TypeAlias, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from loe.engine.model.power import Power
from loe.rules.house import HouseRules
from loe.rules.numbers import SCALE, Mark, format_number, parse_decimal, parse_non_negative, round_up
from loe.rules.problems import Problem
from loe.rules.rows import Cells, Row
from loe.rules.text import choose, name_key
from loe.workbooks.layout.spec import Sheet
from loe.workbooks.read.spreadsheet import Spreadsheet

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
    return format_number(number) if SCALE % number.denominator else round_up(number)


T = TypeVar("T")
D = TypeVar("D")
S = TypeVar("S", bound=Struct)


class _Amendment(Cells):
    """A row of an update. A blank leaves a value as it is, so `none` stands for a blank where one is allowed."""

    def __init__(self, row: Row, sheet: Sheet) -> None:
        super().__init__(row)
        optional = (column.name for column in sheet.columns if not column.required)
        self._cleared = {name for name in optional if name_key(row.cells.get(name, "")) == "none"}

    def get(self, column: str, parse: Callable[[str], T], default: D) -> T | D:
        return default if column in self._cleared else super().get(column, parse, default)


class RosterReading:
    """A row with a fault adds nothing to the power. For an update, `before` is the power that the rows amend."""

    def __init__(self, book: Spreadsheet, rules: HouseRules, turn: int, before: Power | None = None) -> None:
        self.book = book
        self.rules = rules
        self.turn = turn
        self.is_update = before is not None
        self.before = before or Power(0, "")
        self.power = Power(0, "")
        self.columns: dict[str, frozenset[str]] = {}
        self.named: dict[str, dict[str, Row]] = defaultdict(dict)
        """By sheet and folded name, the row that gave each name."""
        self.broken: set[str] = set()
        """The sheets that have a fault as a whole."""
        self.problems: list[Problem] = []
        self.warnings: list[Problem] = []

    def table(self, sheet: Sheet) -> list[Row]:
        if not self.book.has(sheet.name) or not (table := self.book.table(sheet)):
            return []
        self.columns[sheet.name] = table.columns
        self.problems += table.problems
        self.warnings += table.warnings
        if table.problems:
            self.broken.add(sheet.name)
        return table.rows

    def rows(self, sheet: Sheet, what: str) -> Iterator[Cells]:
        """Each row, with its required cells checked. The faults that the caller notes in it are collected too.

        Of an update's rows only the name is required here; `require_of_new` asks for the rest.
        """
        name, *others = sheet.columns
        read = (
            replace(sheet, columns=(name, *(replace(c, required=False) for c in others))) if self.is_update else sheet
        )
        rows = self.table(read)
        required = [c.name for c in read.columns if c.required and c.name in self.columns.get(sheet.name, ())]
        for row in rows:
            cells = _Amendment(row, sheet) if self.is_update else Cells(row)
            cells.require(*required, by=what)
            yield cells
            self.problems += cells.problems
            self.warnings += row.warnings

    def require_of_new(self, sheet: Sheet, cells: Cells, what: str) -> None:
        if self.is_update:
            cells.require(
                *(c.name for c in sheet.columns[1:] if c.required), by=f"{what} that {self.before.name} lacks"
            )

    def is_sound(self, sheet: Sheet, cells: Cells) -> bool:
        return not cells.problems and sheet.name not in self.broken

    def claim(self, sheet: Sheet, cells: Cells, column: str, names: Iterable[str]) -> None:
        """Gives the names to this row, unless another row of the sheet has one of them."""
        taken = self.named[sheet.name]
        for name in filter(None, names):
            if (first := taken.setdefault(name_key(name), cells.row)) is not cells.row:
                cells.fault(column, f"{name} is in row {first.number} already; rename or delete one of them")
                return

    def was_faulty(self, sheet: Sheet, name: str) -> bool:
        """Whether a name that the power lacks may be missing only for a fault that has been reported."""
        return sheet.name in self.broken or name_key(name) in self.named[sheet.name]

    def warn(self, row: Row, column: str, code: str, message: str) -> None:
        self.warnings.append(row.locate(Problem(code, message, column)))


def amended(was: S | None, stated: S, cells: Cells, fields: Mapping[str, str]) -> S:
    """The record as it was, with those fields taken from `stated` whose columns the row fills."""
    if was is None:
        return stated
    return replace(was, **{name: getattr(stated, name) for name, column in fields.items() if cells.has(column)})


def one_of(what: str, choices: Iterable[T], **synonyms: T) -> Callable[[str], T]:
    known = {str(choice): choice for choice in choices}
    return lambda text: synonyms[name_key(text)] if name_key(text) in synonyms else choose(what, text, known)


def parse_figure(text: str, mark: Mark) -> Decimal:
    """An amount of 0 or more."""
    parse_non_negative(text, mark)
    return parse_decimal(text, mark)
