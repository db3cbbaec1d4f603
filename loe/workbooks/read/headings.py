"""Matches headers, labels and the titles of tabs to the columns and sheets that they mean."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from typing import TypeAlias

from loe.formats.grid import Cell, Origin
from loe.rules import limits
from loe.rules.problems import Problem
from loe.rules.remedies import Remap
from loe.rules.sheet_names import OTHER_NAMES
from loe.rules.text import join_with_and, name_key, nearest, tidy
from loe.workbooks.layout import Column, Sheet

_DECORATION = str.maketrans({"/": "per"} | dict.fromkeys(" _-:*.?()[]`", ""))
_NEAR = 0.75
_Matching: TypeAlias = tuple[dict[str, Column], list[Problem], list[Problem]]


@lru_cache(maxsize=4096)
def heading_key(text: str) -> str:
    """Return a header without its letter case, spacing and punctuation, so `Income/month` is `Income (per month)`."""
    return name_key(unicodedata.normalize("NFKC", text)).translate(_DECORATION)


_SHEET_NAMES = {heading_key(other): name for name, others in OTHER_NAMES.items() for other in (name, *others)}


class Headings:
    """The ways in which a sheet's columns may be named.

    A `mapping` takes a player's name, or `Sheet!name`, to a column, or to nothing if it is to be ignored. It comes
    before any other meaning of that name, except for the proper names in a workbook that was `written_by_loe`.
    """

    def __init__(self, sheet: Sheet, mapping: Mapping[str, str] | None = None, *, written_by_loe: bool = False) -> None:
        self.columns = sheet.columns
        self.required = sheet.required
        self.written_by_loe = written_by_loe
        self.examples = join_with_and(self.required or [self.columns[0].name])
        """The columns to name in a message that asks for a header."""
        self._what = "label" if sheet.labelled else "column"
        self._meanings: dict[str, list[Column]] = {}
        for column in sheet.columns:
            for key in dict.fromkeys(map(heading_key, column.aliases)):
                self._meanings.setdefault(key, []).append(column)
        proper = {heading_key(column.name): [column] for column in sheet.columns}
        self._meanings |= proper
        mapped = self._mapped(sheet, mapping or {})
        self._meanings |= mapped | proper if written_by_loe else mapped
        self._firm = proper.keys() | mapped.keys()

    def _mapped(self, sheet: Sheet, mapping: Mapping[str, str]) -> dict[str, list[Column]]:
        """Return the mapping's meanings on this sheet. A column that it lacks is meant for another sheet."""
        anywhere: dict[str, list[Column]] = {}
        here: dict[str, list[Column]] = {}
        prefix = f"{heading_key(sheet.name)}!"
        for theirs, ours in mapping.items():
            columns = self.candidates(ours) if ours else []
            if columns or not ours:
                key = heading_key(theirs)
                scope = here if key.startswith(prefix) else anywhere
                scope[key.removeprefix(prefix)] = columns
        return anywhere | here

    def candidates(self, text: str) -> list[Column]:
        """Return every column that the text could name."""
        return self._meanings.get(heading_key(text), []) if len(text) <= limits.NAME_LENGTH else []

    def find(self, text: str) -> Column | None:
        """Return the column that the text names beyond doubt, or None."""
        columns = self.candidates(text)
        return columns[0] if len(columns) == 1 else None

    def is_silenced(self, text: str) -> bool:
        """Whether the mapping says to ignore it."""
        return len(text) <= limits.TEXT_LENGTH and self._meanings.get(heading_key(text)) == []

    def is_unknown(self, text: str) -> bool:
        """Whether it names no column and is not silenced."""
        return not self.candidates(text) and not self.is_silenced(text)

    def named(self, cells: Iterable[Cell]) -> set[str]:
        """Return the names of the columns that these cells name beyond doubt."""
        return {column.name for cell in cells if (column := self.find(cell.text))}

    def match(self, cells: dict[str, Cell], origin: Origin, filled: Collection[str]) -> _Matching:
        """Return the column that each cell heads, by address; the problems; and a warning for each misspelling.

        `filled` are the addresses of those that head anything. Where two name one column, an empty one gives way, and
        so does another spelling to the proper name. An empty table may lack required columns.
        """
        present = self.named(cells.values())
        absent = [column.name for column in self.columns if column.name not in present and not column.shown]
        claims: dict[Column, list[str]] = defaultdict(list)
        problems, warnings = [], []
        for at, cell in cells.items():
            names = [column.name for column in self.candidates(cell.text)]
            if column := self.find(cell.text):
                claims[column].append(at)
            elif at in filled and not present.issuperset(names):
                text = tidy(cell.text)
                message = f"'{text}' could be {join_with_and(names, 'or')}; rename it to the one that you mean"
                problems.append(origin.problem(message, at).with_remedy(remap(origin, text, names[0])))
            elif self.is_unknown(cell.text) and (name := resembled(cell.text, absent)):
                message = misspelling_message(self._what, cell.text, name)
                warnings.append(origin.problem(message, at, name, "unknown-column"))
        matched = {at: column for column, addresses in claims.items() if column.shown for at in addresses}
        is_in_use = self._what == "label" or any(at not in matched for at in filled)
        for column in (column for column in claims if not column.shown):
            in_use = [at for at in claims[column] if at in filled] or claims[column][:1]
            first, *others = [at for at in in_use if heading_key(cells[at].text) in self._firm] or in_use
            matched[first] = column
            problems += [self._twice(column.name, cells, (first, at), origin) for at in others]
        if is_in_use:
            near = {warning.column: warning.cell for warning in warnings}
            problems += (self._missing(name, cells, near.get(name), origin) for name in self.required if name in absent)
        return matched, problems, warnings

    def _twice(self, name: str, cells: dict[str, Cell], addresses: tuple[str, str], origin: Origin) -> Problem:
        message = f"two {self._what}s are named {name}, at {join_with_and(addresses)}; rename or delete one"
        spellings = [tidy(cells[at].text) for at in addresses if heading_key(cells[at].text) != heading_key(name)]
        remedy = remap(origin, spellings[-1], "") if spellings else None
        return origin.problem(message, addresses[1], name).with_remedy(remedy)

    def _missing(self, name: str, cells: dict[str, Cell], misspelt: str | None, origin: Origin) -> Problem:
        way_out = f"if you meant it by '{tidy(cells[misspelt].text)}', rename that" if misspelt else "add it"
        message = f"this sheet has no {name} {self._what}; {way_out}"
        problem = origin.problem(message, misspelt or next(iter(cells)), name)
        return problem if misspelt else problem.with_remedy(remap(origin, "", name))


def remap(origin: Origin, theirs: str, *ours: str) -> Remap | None:
    """Return the remedy of reading `theirs` as one of `ours`, if mappings apply to that sheet."""
    return Remap(theirs, ours) if origin.takes_mapping else None


def resembled(text: str, names: Collection[str]) -> str | None:
    """Return the name that the text misspells or adds a remark to, as `Quantity (batches)` does; or None."""
    stem = name_key(text.partition("(")[0]) if len(text) <= limits.NAME_LENGTH else ""
    return nearest(stem, names, _NEAR) if stem and names else None


def misspelling_message(what: str, text: str, name: str) -> str:
    """Say that a sheet, column or label is not read, and which name it resembles."""
    return f"the {what} '{tidy(text)}' is not read; if you meant {name}, rename it"


def proper_sheet_name(text: str) -> str | None:
    """Return loe's name for the sheet that a title such as `Army` stands for, or None."""
    return _SHEET_NAMES.get(heading_key(text))
