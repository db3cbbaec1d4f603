"""A row in the making, whose values can be moved between columns before the row is read."""

from collections import defaultdict
from typing import NamedTuple

from loe.importer.findings import Fact, ParsedRecord, PowerFindings
from loe.rules.numbers import Mark
from loe.rules.problems import Problem
from loe.rules.remedies import Remap
from loe.rules.rows import Row
from loe.rules.text import name_key, tidy
from loe.workbooks.read.cells import hidden_row, read_cells, unread

_JOINED_BY = {"Magic": " + ", "Capabilities": ", ", "Schools": ", "}
"""The columns that are lists, and so may be given a part at a time."""


class DraftValue(NamedTuple):
    """The text for a cell, and the fact that it came from."""

    text: str
    fact: Fact


class RowDraft:
    """A record's values by column. A column may have several until `row` checks that they agree."""

    def __init__(self, record: ParsedRecord, mark: Mark, findings: PowerFindings) -> None:
        vocabulary = findings.vocabulary
        self.mark = mark
        self.unread_headers: list[str] = []
        self.record = record
        self._findings = findings
        self._values: dict[str, list[DraftValue]] = defaultdict(list)
        self._faults: list[Problem] = []
        for fact in record.facts:
            if column := vocabulary.column(record.sheet, fact.label):
                texts, faults = read_cells({column: fact.cell}, {column: fact.source.address}, fact.source.origin, mark)
                self._faults += faults
                if "{{" in fact.cell.text:
                    self.fault(
                        fact, "this holds a wiki template, which loe cannot show; type what it stands for", column
                    )
                elif texts:
                    self.put(column, texts[column], fact)
            elif not vocabulary.is_silenced(fact.label, record.sheet):
                self._list_unread(fact)

    def _list_unread(self, fact: Fact) -> None:
        if fact.header:
            self.unread_headers.append(fact.label)
            self._findings.warnings.append(unread(fact.header.origin, "column", fact.label, fact.header.address))
        else:
            self._findings.list_unread(fact.source, f"{fact.label}: {tidy(fact.cell.text)}")

    @property
    def columns(self) -> list[str]:
        """The columns that have a value."""
        return list(self._values)

    def has(self, column: str) -> bool:
        """Whether the column has a value."""
        return column in self._values

    def put(self, column: str, text: str, fact: Fact) -> None:
        """Add a value to a column."""
        self._values[column].append(DraftValue(text, fact))

    def value(self, column: str) -> DraftValue | None:
        """Return the column's first value, if it has any."""
        return self._values[column][0] if self.has(column) else None

    def text(self, column: str) -> str:
        """Return the column's values, joined."""
        return _JOINED_BY.get(column, ", ").join(value.text for value in self._values.get(column, ()))

    def take_all(self, column: str) -> list[DraftValue]:
        """Remove a column, and return its values."""
        return self._values.pop(column, [])

    def take(self, column: str) -> DraftValue | None:
        """Remove a column that may be given only once, and return its value."""
        values = self.take_all(column)
        self._check_agreed(column, values)
        return values[0] if values else None

    def fault(self, fact: Fact, message: str, column: str = "", remedy: Remap | None = None) -> None:
        """Refuse the row, pointing at the fact."""
        self._faults.append(fact.source.problem(message, column=column, remedy=remedy))

    def warn(self, fact: Fact, message: str, code: str) -> None:
        """Warn about the row by its name, pointing at the fact."""
        self._findings.warnings.append(fact.source.problem(f"{self.text('Name')}: {message}", code))

    def note(self, text: str) -> None:
        """Tell the moderator how the row was taken."""
        self._findings.notes.append(f"{self.text('Name')}: {text}.")

    def row(self) -> Row:
        """Return the finished row, with each cell's own address."""
        first = self.record.sources[0]
        cells = {}
        for column, values in self._values.items():
            if column not in _JOINED_BY:
                self._check_agreed(column, values)
            cells[column] = self.text(column) if column in _JOINED_BY else values[0].text
        addresses = {"": first.address} | {name: values[0].fact.source.address for name, values in self._values.items()}
        warnings = (hidden_row(first.origin, first.address),) if first.hidden else ()
        origin = first.origin
        return Row(cells, first.number, origin.file, origin.sheet, addresses, self.mark, tuple(self._faults), warnings)

    def _check_agreed(self, column: str, values: list[DraftValue]) -> None:
        for value in values[1:]:
            if name_key(value.text) != name_key(values[0].text):
                earlier = f"{values[0].text} in {values[0].fact.source.address}"
                self.fault(value.fact, f"the {column} is {value.text} here and {earlier}; keep only one of them")
