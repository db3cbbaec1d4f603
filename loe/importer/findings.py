"""What is found in a file before it becomes rows: records, the facts about each, and where they stand."""

import re
from collections.abc import Iterable
from typing import TypeAlias

from msgspec import Struct, field
from msgspec.structs import replace

from loe.formats.grid import Cell, Origin
from loe.importer.vocabulary import Vocabulary
from loe.rules import limits
from loe.rules.numbers import Mark
from loe.rules.problems import Problem
from loe.rules.remedies import Remap
from loe.rules.rows import Row
from loe.rules.text import tidy, without_symbols
from loe.rules.units import Kind
from loe.workbooks.read.table import UNREAD, quoted

UnreadHeaders: TypeAlias = dict[tuple[str, str, str], list[str]]
"""By a row's tab, its address and a required column that it lacks, the unknown headers that it has values under."""

_LABEL = re.compile(r"([^\d:|,]{1,40}):")


class SourceCell(Struct, frozen=True):
    """A filled cell or a line of text, and its place in the file. The `address` is as in `B7` or `line 7`."""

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
    width: int = 0
    """In a text, how many cells its line has."""
    position: tuple[int, int] = (0, 0)
    """Its row and column in the search. Lines that a `<br>` parts share an address, but never a position."""

    @property
    def text(self) -> str:
        """The text, tidied."""
        return tidy(self.cell.text)

    def problem(self, message: str, code: str = "unreadable", column: str = "", remedy: Remap | None = None) -> Problem:
        """Return a problem located at this cell."""
        return self.origin.problem(message, self.address, column, code).with_remedy(remedy)

    def with_text(self, text: str) -> "SourceCell":
        """Return the same place in the file, holding other text."""
        return replace(self, cell=Cell("text", text))


class Fact(Struct, frozen=True):
    """A value under the label that the player gave it. In a table, that label is at the `header`."""

    label: str
    cell: Cell
    source: SourceCell
    header: SourceCell | None = None

    @property
    def text(self) -> str:
        """The value."""
        return self.cell.text

    def with_text(self, text: str) -> "Fact":
        """Return the same place in the file, with another value."""
        return Fact(self.label, Cell("text", text), self.source, self.header)


class ParsedRecord(Struct):
    """One row to be: the power itself, a resource, a mage, a unit or a spell."""

    sheet: str
    sources: list[SourceCell] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    columns: set[str] = field(default_factory=set)
    """Those that its table has, or that its lines fill."""
    kind: Kind | None = None
    """What a heading such as `Summons` says of a design."""

    def add(self, source: SourceCell, facts: Iterable[tuple[str, str]]) -> "ParsedRecord":
        """Add a line and the labelled values that were read from it."""
        self.sources.append(source)
        self.facts += [Fact(label, Cell("text", value), source) for label, value in facts]
        return self


class HeadedRecords(Struct, frozen=True):
    """Records in play under a heading. With a `sheet`, the heading speaks only of that sheet's records."""

    heading: SourceCell
    records: list[ParsedRecord]
    sheet: str = ""


class PowerFindings(Struct):
    """All that has been found in one tab or text. Each step of the import adds to it."""

    origin: Origin
    vocabulary: Vocabulary
    mark: Mark = ""
    has_table: bool = False
    has_inactive: bool = False
    """Some records are under a heading such as `Dead mages`."""
    records: list[ParsedRecord] = field(default_factory=list)
    rows: dict[str, list[Row]] = field(default_factory=dict)
    """The records as rows, by the name of their sheet."""
    headed: list[HeadedRecords] = field(default_factory=list)
    title: SourceCell | None = None
    """It names the power, unless something else does."""
    army_totals: list[Fact] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """How the file was taken, wherever it did not say outright."""
    heading_notes: dict[str, str] = field(default_factory=dict)
    """By address, a note on each heading that may have been meant as a name."""
    unread_headers: UnreadHeaders = field(default_factory=dict)
    death_marks: dict[int, str] = field(default_factory=dict)
    """By line or row, a sign such as a dagger."""

    def values(self, record: ParsedRecord, column: str) -> list[str]:
        """Return what a record gives for a column, under whatever labels."""
        return [tidy(fact.text) for fact in record.facts if self.vocabulary.column(record.sheet, fact.label) == column]

    def add(self, sheet: str, source: SourceCell, *facts: tuple[str, str]) -> None:
        """Add a record that is whole in one line."""
        self.records.append(ParsedRecord(sheet).add(source, facts))

    def list_unread(self, source: SourceCell, text: str = "", way_out: str = "reword it") -> None:
        """Warn that a cell or a line is not read, or just that `text` of it."""
        text = text or source.text
        message = f"'{quoted(text)}' is not read; if it should count, {way_out}"
        remedy = Remap(label[1], ("COLUMN",)) if (label := _LABEL.match(text)) else None
        self.warnings.append(source.problem(message, UNREAD, text[: limits.NAME_LENGTH], remedy))

    def list_skipped(self, source: SourceCell, why: str, remedy: Remap | None = None) -> None:
        """Warn that a line is left out on purpose. `why` ends the sentence that begins with its text."""
        self.warnings.append(source.problem(f"'{quoted(source.text)}' {why}", "skipped-row", remedy=remedy))

    def accept_heading(self, heading: SourceCell) -> None:
        """Withdraw what was said of a line before it was known for a heading."""
        words = without_symbols(heading.text)
        self.warnings = [
            warning
            for warning in self.warnings
            if warning.cell != heading.address or warning.code != UNREAD or warning.column not in words
        ]
        self.heading_notes.pop(heading.address, None)
