"""Headers and labels, matched to the columns that they name."""

from collections.abc import Collection, Iterable

from loe.rules import limits
from loe.rules.problems import Problem
from loe.rules.text import fold, nearest, tidy
from loe.workbooks.formats.grid import Cell, Origin
from loe.workbooks.spec import Column, Sheet

_DECORATION = str.maketrans("", "", " _-:*")
_NEAR = 0.75


class Headings:
    """Letter case, spacing and a colon or star make no difference to a heading."""

    def __init__(self, sheet: Sheet) -> None:
        self.columns = sheet.columns
        self.required = [column.name for column in sheet.columns if column.required]
        self._known = {_key(alias): column for column in sheet.columns for alias in column.aliases}
        self._known |= {_key(column.name): column for column in sheet.columns}

    def find(self, text: str) -> Column | None:
        return self._known.get(_key(text)) if len(text) <= limits.NAME_LENGTH else None

    def named(self, cells: Iterable[Cell]) -> set[str]:
        return {column.name for cell in cells if (column := self.find(cell.text))}

    def match(self, cells: dict[str, Cell], origin: Origin, what: str) -> tuple[dict[str, Column], list[Problem]]:
        """Of cells by address, those that are headings; and a problem for each that repeats another."""
        first: dict[Column, str] = {}
        problems = []
        for at, cell in cells.items():
            column = self.find(cell.text)
            if column and first.setdefault(column, at) != at and not column.shown:
                message = f"two {what}s are named {column.name}, at {first[column]} and {at}; rename or delete one"
                problems.append(origin.problem(message, at, column.name))
        return {at: column for column, at in first.items()}, problems

    def missing(self, cells: dict[str, Cell], origin: Origin, what: str) -> list[Problem]:
        """A problem for each required heading that is absent: at its misspelling, if there is one."""
        present = self.named(cells.values())
        near = {warning.column: warning.cell for warning in self.near_misses(cells, origin, what)}
        problems = []
        for name in (name for name in self.required if name not in present):
            at = near.get(name) or next(iter(cells))
            way_out = f"if you meant it by '{tidy(cells[at].text)}', rename that" if name in near else "add it"
            problems.append(origin.problem(f"this sheet has no {name} {what}; {way_out}", at, name))
        return problems

    def near_misses(self, cells: dict[str, Cell], origin: Origin, what: str) -> list[Problem]:
        """A warning for each unknown heading that resembles one which is absent."""
        present = self.named(cells.values())
        absent = [column.name for column in self.columns if column.name not in present and not column.shown]
        return [
            origin.problem(misspelt(what, cell.text, name), at, name, "unknown-column")
            for at, cell in cells.items()
            if not self.find(cell.text) and (name := resembled(cell.text, absent))
        ]


def resembled(text: str, names: Collection[str]) -> str | None:
    """The name that the text misspells, or merely adds a remark to, as `Quantity (batches)` does."""
    if not names or len(text) > limits.NAME_LENGTH:
        return None
    stem = fold(text.partition("(")[0])
    return nearest(stem, names, _NEAR) if stem else None


def misspelt(what: str, text: str, name: str) -> str:
    return f"the {what} '{tidy(text)}' is not read; if you meant {name}, rename it"


def _key(text: str) -> str:
    return fold(text).translate(_DECORATION)
