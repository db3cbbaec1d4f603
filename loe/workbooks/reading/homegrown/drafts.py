"""A row in the making: one thing's facts, sorted into columns."""

from collections import defaultdict
from typing import NamedTuple

from loe.rules.numbers import Mark
from loe.rules.problems import Problem
from loe.rules.rows import Row
from loe.rules.text import fold
from loe.workbooks.formats.table import hidden_row
from loe.workbooks.formats.values import read_cells
from loe.workbooks.reading.homegrown.findings import Fact, PowerFindings, Thing
from loe.workbooks.reading.homegrown.vocabulary import HeaderVocabulary

_JOINED_BY = {"Magic": " + ", "Capabilities": ", ", "Schools": ", "}
"""The columns that are lists, and so may be given a part at a time."""


class Value(NamedTuple):
    text: str
    fact: Fact


class RowDraft:
    def __init__(self, thing: Thing, mark: Mark, findings: PowerFindings, vocabulary: HeaderVocabulary) -> None:
        self.mark = mark
        self.unread_headers: list[str] = []
        self._thing = thing
        self._findings = findings
        self._values: dict[str, list[Value]] = defaultdict(list)
        self._faults: list[Problem] = []
        for fact in thing.facts:
            if column := vocabulary.column(thing.sheet, fact.label):
                texts, faults = read_cells({column: fact.cell}, {column: fact.piece.address}, fact.piece.origin, mark)
                self._faults += faults
                if texts:
                    self.put(column, texts[column], fact)
            elif not vocabulary.is_silenced(fact.label, thing.sheet):
                findings.skip_fact(fact)
                if fact.header:
                    self.unread_headers.append(fact.label)

    @property
    def columns(self) -> list[str]:
        return list(self._values)

    def has(self, column: str) -> bool:
        return column in self._values

    def put(self, column: str, text: str, fact: Fact) -> None:
        self._values[column].append(Value(text, fact))

    def value(self, column: str) -> Value | None:
        return self._values[column][0] if self.has(column) else None

    def text(self, column: str) -> str:
        return _JOINED_BY.get(column, ", ").join(value.text for value in self._values.get(column, ()))

    def take_all(self, column: str) -> list[Value]:
        return self._values.pop(column, [])

    def take(self, column: str) -> Value | None:
        """Removes a column that may be given only once."""
        values = self.take_all(column)
        self._check_agreed(column, values)
        return values[0] if values else None

    def fault(self, fact: Fact, message: str, column: str = "") -> None:
        self._faults.append(fact.piece.origin.problem(message, fact.piece.address, column))

    def warn(self, fact: Fact, message: str, code: str) -> None:
        self._findings.warnings.append(fact.piece.problem(f"{self.text('Name')}: {message}", code))

    def note(self, text: str) -> None:
        self._findings.notes.append(f"{self.text('Name')}: {text}.")

    def row(self) -> Row:
        first = self._thing.pieces[0]
        cells = {}
        for column, values in self._values.items():
            if column not in _JOINED_BY:
                self._check_agreed(column, values)
            cells[column] = self.text(column) if column in _JOINED_BY else values[0].text
        addresses = {"": first.address} | {name: values[0].fact.piece.address for name, values in self._values.items()}
        warnings = (hidden_row(first.origin, first.address),) if first.hidden else ()
        origin = first.origin
        return Row(cells, first.number, origin.file, origin.sheet, addresses, self.mark, tuple(self._faults), warnings)

    def _check_agreed(self, column: str, values: list[Value]) -> None:
        for value in values[1:]:
            if fold(value.text) != fold(values[0].text):
                earlier = f"{values[0].text} in {values[0].fact.piece.address}"
                self.fault(value.fact, f"the {column} is {value.text} here and {earlier}; keep only one of them")
