"""Matches headers, labels and the titles of tabs to the columns and sheets that they mean."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache

from loe.formats.grid import Cell, Origin, is_report
from loe.rules import limits
from loe.rules.problems import Problem
from loe.rules.remedies import Remap
from loe.rules.sheet_names import OTHER_NAMES, READ_ME, STATE
from loe.rules.text import join_with_and, name_key, nearest, tidy
from loe.workbooks.layout import Column, Sheet

_DECORATION = str.maketrans({"/": "per"} | dict.fromkeys(" _-:*.?()[]`", ""))
_NEAR = 0.75
_LEFT_OUT_IF_EMPTY = ("assets", "castings", "builds")
"""loe may write none of these, so in its workbooks a tab with one of their other names is the player's own."""


@lru_cache(maxsize=4096)
def heading_key(text: str) -> str:
    """Return a header without its letter case, spacing and punctuation, so `Income/month` is `Income (per month)`."""
    return name_key(unicodedata.normalize("NFKC", text)).translate(_DECORATION)


class Headings:
    """The ways in which a sheet's columns may be named.

    A `mapping` takes a player's name, or `Sheet!name`, to a column, or to nothing if it is to be ignored. It comes
    before any other meaning of that name, except for the proper names in a workbook that was `written_by_loe`.
    """

    def __init__(self, sheet: Sheet, mapping: Mapping[str, str] | None = None, *, written_by_loe: bool = False) -> None:
        self.columns = sheet.columns
        self.required = sheet.required
        self.written_by_loe = written_by_loe
        self._meanings: dict[str, list[Column]] = {}
        for column in sheet.columns:
            for key in dict.fromkeys(map(heading_key, column.aliases)):
                self._meanings.setdefault(key, []).append(column)
        proper = {heading_key(column.name): [column] for column in sheet.columns}
        self._meanings |= proper
        mapped = self._mapped(sheet, mapping or {})
        self._meanings |= mapped
        self._firm = proper.keys() | mapped.keys()
        if written_by_loe:
            self._meanings |= proper

    @property
    def examples(self) -> str:
        """The columns to name in a message that asks for a header."""
        return join_with_and(self.required or [self.columns[0].name])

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

    def match(
        self, cells: dict[str, Cell], origin: Origin, what: str, filled: Collection[str] | None = None
    ) -> tuple[dict[str, Column], list[Problem]]:
        """Return the column that each cell heads, by address, and a problem wherever two readings are possible.

        `filled` are the addresses of those that head anything. Where two name one column, an empty one gives way, and
        so does another spelling to the proper name.
        """
        filled = cells.keys() if filled is None else filled
        present = self.named(cells.values())
        claims: dict[Column, list[str]] = defaultdict(list)
        problems = []
        for at, cell in cells.items():
            if column := self.find(cell.text):
                claims[column].append(at)
            elif at in filled and any(column.name not in present for column in self.candidates(cell.text)):
                problems.append(self._which(cell.text, origin, at))
        matched: dict[str, Column] = {}
        for column, addresses in claims.items():
            if column.shown:
                matched |= dict.fromkeys(addresses, column)
                continue
            in_use = [at for at in addresses if at in filled] or addresses[:1]
            first, *others = [at for at in in_use if heading_key(cells[at].text) in self._firm] or in_use
            matched[first] = column
            problems += [_twice(column, cells, (first, at), origin, what) for at in others]
        return matched, problems

    def _which(self, text: str, origin: Origin, cell: str) -> Problem:
        names = [column.name for column in self.candidates(text)]
        message = f"'{tidy(text)}' could be {join_with_and(names, 'or')}; rename it to the one that you mean"
        return origin.problem(message, cell).with_remedy(remap(origin, tidy(text), names[0]))

    def missing(self, cells: dict[str, Cell], origin: Origin, what: str) -> list[Problem]:
        """A problem for each required heading that is absent: at its misspelling, if there is one."""
        present = self.named(cells.values())
        near = {warning.column: warning.cell for warning in self.near_misses(cells, origin, what)}
        problems = []
        for name in (name for name in self.required if name not in present):
            at = near.get(name) or next(iter(cells))
            way_out = f"if you meant it by '{tidy(cells[at].text)}', rename that" if name in near else "add it"
            problem = origin.problem(f"this sheet has no {name} {what}; {way_out}", at, name)
            problems.append(problem.with_remedy(None if name in near else remap(origin, "", name)))
        return problems

    def near_misses(self, cells: dict[str, Cell], origin: Origin, what: str) -> list[Problem]:
        """A warning for each unknown heading that resembles one which is absent."""
        present = self.named(cells.values())
        absent = [column.name for column in self.columns if column.name not in present and not column.shown]
        return [
            origin.problem(misspelling_message(what, cell.text, name), at, name, "unknown-column")
            for at, cell in cells.items()
            if self.is_unknown(cell.text) and (name := resembled(cell.text, absent))
        ]


def remap(origin: Origin, theirs: str, *ours: str) -> Remap | None:
    """Return the remedy of reading `theirs` as one of `ours`, if mappings apply to that sheet."""
    return Remap(theirs, ours) if origin.takes_mapping else None


def _twice(column: Column, cells: dict[str, Cell], addresses: tuple[str, str], origin: Origin, what: str) -> Problem:
    message = f"two {what}s are named {column.name}, at {join_with_and(addresses)}; rename or delete one"
    spellings = [tidy(cells[at].text) for at in addresses if heading_key(cells[at].text) != heading_key(column.name)]
    remedy = remap(origin, spellings[-1], "") if spellings else None
    return origin.problem(message, addresses[1], column.name).with_remedy(remedy)


_PROPER_NAMES = {heading_key(name): name for name in OTHER_NAMES}
_ALL_NAMES = {heading_key(other): name for name, others in OTHER_NAMES.items() for other in (name, *others)}


class TabTitles:
    """Says which tab of a workbook is which of loe's sheets.

    A mapping comes before a title's usual meaning, except for the proper names in a workbook that loe wrote. No title
    stands for a sheet that is `lacking`, whatever it is called.
    """

    def __init__(self, titles: list[str], mapping: Mapping[str, str], lacking: Collection[str] = ()) -> None:
        self.lacking = lacking
        self.all = titles
        self.distinct = list({name_key(title): title for title in reversed(titles)}.values())[::-1]
        self.written_by_loe = name_key(STATE) in map(name_key, titles)
        self._silenced: set[str] = set()
        self._by_name: dict[str, list[str]] = defaultdict(list)
        unmapped = []
        for title in titles:
            key = heading_key(title)
            is_loes = self.written_by_loe and (key in _PROPER_NAMES or is_report(title))
            ours = None if is_loes else mapping.get(key)
            if ours == "":
                self._silenced.add(title)
            elif name := proper_sheet_name(ours or ""):
                self._by_name[name_key(name)].append(title)
            else:
                self._by_name[name_key(title)].append(title)
                unmapped.append(title)
        taken = set(self._by_name).union(_LEFT_OUT_IF_EMPTY if self.written_by_loe else ())
        for title in unmapped:
            name = proper_sheet_name(title)
            if name and name_key(name) not in taken:
                self._by_name[name_key(name)].append(title)
        for name in lacking:
            self._by_name.pop(name_key(name), None)

    def of(self, name: str) -> list[str]:
        """Return the titles of the tabs that could be the sheet of that name."""
        return self._by_name.get(name_key(name), [])

    def unknown(self, known: Collection[str]) -> list[str]:
        """Return the titles that are none of the known sheets, not loe's own, and not silenced."""
        familiar = self._silenced.union(*map(self.of, (*known, READ_ME)))
        # A player may delete the hidden sheets, and the reports are loe's all the same.
        has_reports = self.written_by_loe or all(map(self.of, ("Summary", "Year", "Power")))
        return [title for title in self.distinct if title not in familiar and not (has_reports and is_report(title))]

    def own(self, left_out: Collection[str]) -> list[str]:
        """Return the titles of the player's own tabs. One named like a sheet that loe `left_out` is among them."""
        own = {*self.unknown(OTHER_NAMES), *self._silenced, *(title for name in left_out for title in self.of(name))}
        keys = set(map(name_key, own))
        return [title for title in dict.fromkeys(self.all) if name_key(title) in keys]

    def misspellings(self, known: Collection[str]) -> dict[str, str]:
        """Map each unknown title that resembles a known but absent sheet to that sheet's name."""
        absent = [name for name in known if not self.of(name) and name not in self.lacking]
        return {title: name for title in self.unknown(known) if (name := resembled(title, absent))}


def resembled(text: str, names: Collection[str]) -> str | None:
    """Return the name that the text misspells or adds a remark to, as `Quantity (batches)` does; or None."""
    if not names or len(text) > limits.NAME_LENGTH:
        return None
    stem = name_key(text.partition("(")[0])
    return nearest(stem, names, _NEAR) if stem else None


def misspelling_message(what: str, text: str, name: str) -> str:
    """Say that a sheet, column or label is not read, and which name it resembles."""
    return f"the {what} '{tidy(text)}' is not read; if you meant {name}, rename it"


def proper_sheet_name(text: str) -> str | None:
    """Return loe's name for the sheet that a title such as `Army` stands for, or None."""
    return _ALL_NAMES.get(heading_key(text))
