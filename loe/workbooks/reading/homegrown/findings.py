"""What is found in a file before it becomes rows: things, the facts given about each, and all that was left over."""

import re
from typing import TypeAlias

from msgspec import Struct, field

from loe.rules import limits
from loe.rules.numbers import Mark
from loe.rules.problems import Problem
from loe.rules.text import tidy
from loe.workbooks.formats.grid import Cell, Origin
from loe.workbooks.formats.unread import UNREAD, quoted, unread
from loe.workbooks.reading.homegrown.symbols import without_symbols
from loe.workbooks.reading.homegrown.vocabulary import HeaderVocabulary

UnreadHeaders: TypeAlias = dict[tuple[str, str, str], list[str]]
"""By a row's tab, its address and a required column that it lacks, the unknown headers that it has values under."""

_LABEL = re.compile(r"([^\d:|,]{1,40}):")


class Piece(Struct, frozen=True):
    """A filled cell, or a line of text. Its `address` is as in `B7` or `line 7`."""

    cell: Cell
    origin: Origin
    address: str
    number: int
    stands_out: bool = False
    """It is a heading, or bold."""
    italic: bool = False
    hidden: bool = False
    level: int = 0
    """A heading's, from 1, where the markup gives it."""
    spot: tuple[int, int] = (0, 0)
    """Its row and column among the pieces. Lines that a `<br>` parts share an address, and never a spot."""

    @property
    def text(self) -> str:
        return tidy(self.cell.text)

    def problem(self, message: str, code: str = "unreadable") -> Problem:
        return self.origin.problem(message, self.address, code=code)


class Fact(Struct, frozen=True):
    """A value under the label that the player gave it. In a table, that label is at the `header`."""

    label: str
    cell: Cell
    piece: Piece
    header: Piece | None = None


class Thing(Struct):
    """One row to be: the power itself, a resource, a mage, a unit or a spell."""

    sheet: str
    pieces: list[Piece]
    facts: list[Fact] = field(default_factory=list)

    def values(self, column: str, vocabulary: HeaderVocabulary) -> list[str]:
        return [tidy(fact.cell.text) for fact in self.facts if vocabulary.column(self.sheet, fact.label) == column]


class Headed(Struct, frozen=True):
    """Things in play under a heading. With a `sheet`, the heading sets apart only the things of that one."""

    heading: Piece
    things: list[Thing]
    sheet: str = ""


class PowerFindings(Struct):
    mark: Mark = ""
    has_table: bool = False
    sets_apart: bool = False
    """Some things are under a heading such as `Dead mages`."""
    things: list[Thing] = field(default_factory=list)
    headed: list[Headed] = field(default_factory=list)
    title: Piece | None = None
    """It names the power, unless something else does."""
    army_totals: list[Fact] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """How the file was taken, wherever it did not say outright."""
    unread_headers: UnreadHeaders = field(default_factory=dict)

    def skip(self, piece: Piece, text: str = "") -> None:
        """Lists a piece that is not read, or that `text` of it."""
        text = text or piece.text
        message = f"'{quoted(text)}' is not read; if it should count, reword it"
        if label := _LABEL.match(text):
            message += f' or add --map "{label[1]}=COLUMN"'
        self.warnings.append(piece.origin.problem(message, piece.address, text[: limits.NAME_LENGTH], UNREAD))

    def forget(self, heading: Piece) -> None:
        """It was listed as a line that is not read, and has since been taken for a heading."""
        words = without_symbols(heading.text)
        self.warnings = [
            warning
            for warning in self.warnings
            if warning.cell != heading.address or warning.code != UNREAD or warning.column not in words
        ]
        self.notes = [note for note in self.notes if not note.startswith(f"'{words}'")]

    def skip_fact(self, fact: Fact) -> None:
        if fact.header:
            self.warnings.append(unread(fact.header.origin, "column", fact.label, fact.header.address))
        else:
            self.skip(fact.piece, f"{fact.label}: {tidy(fact.cell.text)}")


def fact(label: str, value: str, piece: Piece) -> Fact:
    return Fact(label, Cell("text", value), piece)
