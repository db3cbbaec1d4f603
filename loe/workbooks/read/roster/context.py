"""What the readers and writers of a power's sheets share."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import TypeAlias, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from loe.engine.model.holdings import Journey
from loe.engine.model.power import Power
from loe.rules.calendar import coming_turn, show_turn
from loe.rules.house import HouseRules
from loe.rules.magic import Skill, parse_skill
from loe.rules.numbers import SCALE, Mark, format_number, parse_decimal, parse_non_negative, round_up
from loe.rules.problems import Problem
from loe.rules.rows import Cells, Row
from loe.rules.text import name_key, parse_name
from loe.workbooks.layout import Sheet
from loe.workbooks.read.spreadsheet import Spreadsheet

RowValues: TypeAlias = dict[str, str | int | Decimal]
"""One row to write, by column name. A blank cell is left out."""
T = TypeVar("T")
D = TypeVar("D")
S = TypeVar("S", bound=Struct)


class Roster:
    """A power as its sheets state it, with the id 0, and every fault met in reading them.

    A row with a fault adds nothing to the power. For an update, `before` is the power that the rows amend.
    """

    def __init__(self, book: Spreadsheet, rules: HouseRules, turn: int, before: Power | None = None) -> None:
        self.book = book
        self.rules = rules
        self.turn = turn
        self.is_update = before is not None
        self.before = before or Power(0, "")
        self.power = Power(0, "")
        self.columns: dict[str, frozenset[str]] = {}
        """By sheet, the columns that the file has."""
        self.named: dict[str, dict[str, Row]] = defaultdict(dict)
        """By sheet and folded name, the row that gave each name."""
        self.broken: set[str] = set()
        """The sheets that have a fault as a whole."""
        self.problems: list[Problem] = []
        self.warnings: list[Problem] = []

    def table(self, sheet: Sheet) -> list[Row]:
        """Return a sheet's rows, noting its columns and the faults of the sheet as a whole."""
        if not self.book.has(sheet.name):
            return []
        table = self.book.named_table(sheet)
        self.columns[sheet.name] = table.columns
        self.problems += table.problems
        self.warnings += table.warnings
        if table.problems:
            self.broken.add(sheet.name)
        return table.rows

    def rows(self, sheet: Sheet, what: str) -> Iterator[Cells]:
        """Yield each row with its required cells checked, and collect the faults that the caller notes in it.

        Of an update's rows only the name is required here; `require_of_new` asks for the rest.
        """
        name, *others = sheet.columns
        lenient = replace(sheet, columns=(name, *(replace(column, required=False) for column in others)))
        read = lenient if self.is_update else sheet
        rows = self.table(read)
        required = [column for column in read.required if column in self.columns.get(sheet.name, ())]
        for row in rows:
            cells = _UpdateCells(row, sheet) if self.is_update else Cells(row)
            cells.require(*required, by=what)
            yield cells
            self.problems += dict.fromkeys(cells.problems)
            self.warnings += row.warnings

    def require_of_new(self, sheet: Sheet, cells: Cells, what: str) -> None:
        """In an update, require the remaining cells of a row that describes something new."""
        if self.is_update:
            cells.require(*sheet.required[1:], by=f"{what} that {self.before.name} lacks")

    def skill(self, cells: Cells) -> Skill:
        """Read the levels in a row's Magic."""
        return cells.get("Magic", partial(parse_skill, categories=self.rules.categories), Skill())

    def position(self, cells: Cells) -> str | Journey:
        """Read the row's Place or, if it has an Arrives, the journey to that place."""
        place = cells.get("Place", parse_name, "")
        if (due := cells.get("Arrives", partial(coming_turn, now=self.turn), None)) is None:
            return place
        cells.require("Place", by="a row with an Arrives")
        return Journey(place, due)

    def is_faultless(self, sheet: Sheet, cells: Cells) -> bool:
        """Whether the row and its sheet have no fault so far."""
        return not cells.problems and sheet.name not in self.broken

    def claim_names(self, sheet: Sheet, cells: Cells, column: str, names: Iterable[str]) -> None:
        """Give the names to this row, or note a fault if another row of the sheet has one of them."""
        taken = self.named[sheet.name]
        for name in filter(None, names):
            if (first := taken.setdefault(name_key(name), cells.row)) is not cells.row:
                cells.fault(column, f"{name} is in row {first.number} already; rename or delete one of them")
                return

    def was_faulty(self, sheet: Sheet, name: str) -> bool:
        """Whether a name that the power lacks may be missing only for a fault that has been reported."""
        return sheet.name in self.broken or name_key(name) in self.named[sheet.name]

    def warn(self, row: Row, column: str, code: str, message: str) -> None:
        """Add a warning at the row's cell in that column."""
        self.warnings.append(row.problem(code, message, column))


class _UpdateCells(Cells):
    """A row of an update. A blank leaves a value as it is, so `none` stands for a blank where one is allowed."""

    def __init__(self, row: Row, sheet: Sheet) -> None:
        super().__init__(row)
        self._cleared = {name for name, text in row.cells.items() if name_key(text) == "none"} - set(sheet.required)

    def get(self, column: str, parse: Callable[[str], T], default: D) -> T | D:
        return default if column in self._cleared else super().get(column, parse, default)


def apply_update(was: S | None, stated: S, cells: Cells, fields: Mapping[str, str]) -> S:
    """Return the record as it was, with those fields taken from `stated` whose columns the row fills."""
    if was is None:
        return stated
    return replace(was, **{name: getattr(stated, name) for name, column in fields.items() if cells.has(column)})


def parse_figure(text: str, mark: Mark) -> Decimal:
    """Read an amount of 0 or more."""
    parse_non_negative(text, mark)
    return parse_decimal(text, mark)


def position_cells(position: str | Journey) -> RowValues:
    """Return the cells that `Roster.position` reads back."""
    if isinstance(position, Journey):
        return {"Place": position.to, "Arrives": show_turn(position.due)}
    return {"Place": position}


def row_values(cells: Mapping[str, object]) -> RowValues:
    """Return a row to write, without None and empty text. A number that no decimal holds, such as 1/3, is text."""
    return {column: _cell(value) for column, value in cells.items() if value is not None and value != ""}


def _cell(value: object) -> str | int | Decimal:
    if not isinstance(value, Decimal | Fraction):
        return value if type(value) is int else str(value)
    number = Fraction(value)
    if number.denominator == 1:
        return number.numerator
    return format_number(number) if SCALE % number.denominator else round_up(number)
