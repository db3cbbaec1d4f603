"""A row of text that knows where it was typed, and the reading of its cells as values."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from msgspec import Struct, field
from msgspec.structs import replace

from loe.rules import limits
from loe.rules.numbers import Mark
from loe.rules.problems import Problem, Unreadable
from loe.rules.remedies import Remedy
from loe.rules.text import tidy

T = TypeVar("T")
D = TypeVar("D")
UNREAD_LINE = "Line"
"""The one cell of a row that holds a line which was not understood."""


class Row(Struct, frozen=True, omit_defaults=True):
    """One row of a sheet, a form or a command line.

    `cells` holds the tidied text of each filled cell under its column's proper name, and `letters` each column's
    letter (or whole address, on a sheet of labels). A cell that gave no text (an error, a date, an uncalculated
    formula) is in `problems` instead.
    """

    cells: dict[str, str]
    number: int = 0
    file: str = ""
    sheet: str = ""
    letters: dict[str, str] = field(default_factory=dict)
    mark: Mark = ""
    problems: tuple[Problem, ...] = ()
    warnings: tuple[Problem, ...] = ()
    suggestion: str = ""
    """For a line that was not understood, the full sentence of the likeliest order."""
    left_out: tuple[str, ...] = ()
    """The line's words that the suggestion leaves out."""

    said: str = ""
    """The player's own words, for an order that was given as a line of text."""
    is_reworded: bool = False
    """Whether the moderator put the order in other words than those."""

    @classmethod
    def typed(cls, cells: Mapping[str, str]) -> "Row":
        """The row for the fields of a form, or a command's arguments. Blank ones are left out."""
        return cls({column: text for column, typed in cells.items() if (text := tidy(typed))})

    @property
    def is_unread(self) -> bool:
        """Whether it is a line that was not understood."""
        return UNREAD_LINE in self.cells

    @property
    def citation(self) -> str:
        """The row's place with the player's own words, as a statement cites them."""
        cited = f"{self.where}: “{self.said}”" if self.said else self.where
        return f"{cited}, reworded by the moderator" if self.is_reworded else cited

    @property
    def is_line(self) -> bool:
        """Whether it is a line of a post."""
        return self.letters.get("Action", "").startswith("line ")

    @property
    def where(self) -> str:
        """The row's place, as in `Vael.xlsx Orders row 7`."""
        place = f"{'line' if self.is_line else 'row'} {self.number}" if self.number else ""
        return " ".join(filter(None, (self.file, self.sheet, place)))

    def in_place_of(self, other: "Row") -> "Row":
        """The same row, as if it had been typed where the other was."""
        return replace(self, number=other.number, file=other.file, sheet=other.sheet, letters=other.letters)

    def locate(self, problem: Problem) -> Problem:
        """Place a problem at its column's cell, or at the row's first cell if the sheet has no such column."""
        if problem.cell or not self.number:
            return problem
        letter = self.letters.get(problem.column) or next(iter(self.letters.values()), "A")
        cell = letter if letter[-1].isdigit() else f"{letter}{self.number}"
        return replace(problem, file=self.file, sheet=self.sheet, cell=cell)

    def problem(self, code: str, cause: str, column: str = "", remedy: Remedy | None = None) -> Problem:
        """A problem at that column's cell."""
        return self.locate(Problem(code, cause, column, remedy=remedy))


class Cells:
    """Reads a row cell by cell, collecting every fault instead of stopping at the first."""

    def __init__(self, row: Row) -> None:
        self.row = row
        self.problems = [row.locate(problem) for problem in row.problems]

    def fault(self, column: str, message: str, code: str = "unreadable", remedy: Remedy | None = None) -> None:
        """Note a problem at the column's cell."""
        self.problems.append(self.row.problem(code, message, column, remedy=remedy))

    def text(self, column: str) -> str:
        """Return the cell's text, which is empty if the cell is blank."""
        return self.get(column, str, "")

    def get(self, column: str, parse: Callable[[str], T], default: D) -> T | D:
        """Parse a cell. Return the default if it is blank, or if it is unreadable, which is noted as a fault."""
        if not (text := self.row.cells.get(column)):
            return default
        try:
            if len(text) > limits.TEXT_LENGTH:
                raise Unreadable(f"a cell holds at most {limits.TEXT_LENGTH:,} characters; shorten it")
            return parse(text)
        except Unreadable as error:
            self.fault(column, str(error))
            return default

    def number(self, column: str, parse: Callable[[str, Mark], T], default: D) -> T | D:
        """Like `get`, for a parser that needs the file's decimal mark."""
        return self.get(column, lambda text: parse(text, self.row.mark), default)

    def has(self, column: str) -> bool:
        """Whether the cell holds anything, readable or not."""
        return column in self.row.cells or any(problem.column == column for problem in self.row.problems)

    def require(self, *columns: str, by: str = "this row") -> None:
        """Note a fault for each of these cells that is blank."""
        for column in columns:
            if not self.has(column):
                self.fault(column, f"{by} needs its {column}; fill it in")
