"""Opens a file that someone sent, and gives the tables in it."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from copy import copy
from pathlib import Path

from loe.formats.file_types import STANDARD_INPUT, Sheets, unpack
from loe.formats.grid import Cell, Grid, Origin, is_report
from loe.rules import limits
from loe.rules.problems import Problem, Refused, Unreadable
from loe.rules.rows import Row
from loe.rules.sheet_names import ADDED_SINCE_RELEASE, LEFT_OUT, MAY_BE_LEFT_OUT, OTHER_NAMES, STATE
from loe.rules.text import join_with_and, name_key, tidy
from loe.workbooks.layout import MODERATOR_SHEETS, POWER, Sheet
from loe.workbooks.read.cells import is_blank, unread
from loe.workbooks.read.headings import Headings, TabTitles, heading_key, misspelling_message
from loe.workbooks.read.table import SheetTable, read_labels, read_table

_MOST_OPENED = 30
"""Sheets that are opened only to see what they hold. Any more are taken to be filled."""
_DAMAGED = "this file is damaged or cut short; save, send or download it again"
_TOO_BIG = (
    f"this file is over {limits.FILE_BYTES // 10**6} MB, the most that loe reads; delete pictures or spare sheets"
)


class Spreadsheet:
    """A workbook or a CSV file. A sheet is parsed when it is asked for, and sheets are found in any letter case.

    `mapping` takes a player's own names for sheets, columns and labels to loe's, or to nothing.
    """

    def __init__(self, name: str, content: Sheets | str, mapping: Mapping[str, str] | None = None) -> None:
        self.name = name
        self.is_csv = isinstance(content, str)
        self.mapping = {heading_key(theirs): ours for theirs, ours in (mapping or {}).items()}
        self.content = content
        self._titles = TabTitles([] if isinstance(content, str) else content.names, self.mapping)
        self.grids: dict[str, Grid] = {}
        """The sheets that have been parsed so far, by title."""
        self._tables: dict[tuple[Sheet, str], SheetTable] = {}
        self._given: Mapping[str, SheetTable] = {}

    def mapped(self, mapping: Mapping[str, str]) -> "Spreadsheet":
        """Return the same file, read with these names too. Those that it has already come first."""
        added = {heading_key(theirs): ours for theirs, ours in mapping.items()}
        if added.keys() <= self.mapping.keys():
            return self
        twin = copy(self)
        twin.mapping = added | self.mapping
        twin._tables = {}
        twin._titles = TabTitles(self._titles.all, twin.mapping, self._titles.lacking)
        return twin

    def with_own(self, sheet: Sheet) -> "Spreadsheet":
        """Return the same file, in which a tab of that sheet's name is the player's own if it is filled in."""
        table = SheetTable() if self.written_by_loe else self.named_table(sheet)
        if not (table.rows or table.problems or table.warnings):
            return self
        twin = copy(self)
        twin._titles = TabTitles(self._titles.all, self.mapping, (*self._titles.lacking, sheet.name))
        return twin

    def with_tables(self, tables: Mapping[str, SheetTable]) -> "Spreadsheet":
        """Return the same file, in which these tables stand for the sheets of their names."""
        twin = copy(self)
        twin._given = tables
        return twin

    @property
    def text(self) -> str | None:
        """All of a text file; None for a workbook."""
        return self.content if isinstance(self.content, str) else None

    @property
    def sheet_names(self) -> list[str]:
        """The titles of the tabs, in order."""
        return self._titles.distinct

    @property
    def written_by_loe(self) -> bool:
        """Whether it has the hidden sheet that loe adds to its workbooks."""
        return self._titles.written_by_loe

    @property
    def is_moderators(self) -> bool:
        """Whether it is the moderator's workbook."""
        return not self.has(POWER.name) and any(self.has(sheet.name) for sheet in MODERATOR_SHEETS)

    @property
    def own_sheets(self) -> list[str]:
        """The titles of the tabs that loe neither reads nor wrote."""
        try:
            state = self.texts(STATE) or [[]]
        except Refused:
            state = [[]]
        left_out = state[0][1:] if LEFT_OUT in state[0] or not state[0] else ADDED_SINCE_RELEASE
        return self._titles.own(left_out=[name for name in left_out if name in MAY_BE_LEFT_OUT])

    def own_columns(self, sheet: Sheet) -> dict[int, str]:
        """Return the headings of the columns that loe neither reads nor wrote, by where they stand."""
        table = self.table(sheet)
        return table.own if table else {}

    def titles_of(self, sheet_name: str) -> list[str]:
        """Return the titles of the tabs that could be the sheet of that name."""
        return self._titles.of(sheet_name)

    def has(self, sheet_name: str) -> bool:
        """Whether there is a sheet of that name. The one sheet of a CSV file has no name."""
        return sheet_name in self._given or bool(self._titles.of(sheet_name))

    def table(self, sheet: Sheet) -> SheetTable | None:
        """Return a sheet's rows and faults, or None if it is absent. A CSV file is whichever sheet is asked for."""
        if sheet.name in self._given:
            return self._given[sheet.name]
        if self.is_csv:
            return self._table(sheet, "")
        titles = self._titles.of(sheet.name)
        if not titles:
            return None
        tables = {title: self._table(sheet, title) for title in titles}
        filled = [title for title, table in tables.items() if table.problems or any(row.cells for row in table.rows)]
        if len(set(map(name_key, titles))) < len(titles):
            message = f"the sheets {join_with_and(map(repr, titles))} have one name; rename or delete all but one"
        elif len(filled) > 1:
            named = join_with_and(map(repr, filled))
            message = f"the sheets {named} could each be {sheet.name}; keep only one, or rename it"
        else:
            return tables[(filled or titles)[0]]
        origin = Origin(self.name, tidy(titles[0]))
        return _faulty(sheet, origin, [origin.problem(message)])

    def named_table(self, sheet: Sheet) -> SheetTable:
        """Return the table of the sheet with that name, or an empty one. Unlike `table`, it is never a CSV file."""
        return (self.table(sheet) if self.has(sheet.name) else None) or SheetTable()

    def _table(self, sheet: Sheet, title: str) -> SheetTable:
        if (sheet, title) not in self._tables:
            self._tables[sheet, title] = self._read_table(sheet, title)
        return self._tables[sheet, title]

    def _read_table(self, sheet: Sheet, title: str) -> SheetTable:
        keeps_own = sheet.name == "Orders" and not self.is_csv
        origin = Origin(self.name, tidy(title), takes_mapping=sheet.name in OTHER_NAMES, keeps_own=keeps_own)
        headings = Headings(sheet, self.mapping, written_by_loe=self.written_by_loe)
        read = read_labels if sheet.labelled else read_table
        try:
            return read(self.grid(title, headings.candidates), headings, origin)
        except Unreadable as error:
            return _faulty(sheet, origin, [origin.problem(str(error))])
        except Refused as refusal:
            return _faulty(sheet, origin, list(refusal.problems))

    def grid(self, title: str = "", is_heading: Callable[[str], object] = bool) -> Grid:
        """The filled cells of the sheet with exactly this one of the `sheet_names`. Refused if it is damaged.

        A CSV file is split at the separator that gives the most cells of which `is_heading` is true.
        """
        if isinstance(self.content, str):
            from loe.formats.delimited import read_grid

            with refusing(Origin(self.name)):
                return read_grid(self.content, is_heading)
        if title not in self.grids:
            with refusing(Origin(self.name, tidy(title))):
                self.grids[title] = self.content.grid(title)
        return self.grids[title]

    def texts(self, sheet_name: str) -> list[list[str]] | None:
        """A sheet's filled rows from column A on, untidied and uncut. Refused if the sheet is damaged."""
        if not self.has(sheet_name):
            return None
        blank = Cell("text")
        return [
            [line.cells.get(at, blank).text for at in range(1, min(max(line.cells), limits.COLUMNS) + 1)]
            for line in self.grid(self._titles.of(sheet_name)[0]).lines
        ]

    def near_misses(self, known_sheet_names: Iterable[str]) -> list[Problem]:
        """A warning for each unknown sheet whose name resembles that of a known one which is absent."""
        return [
            Origin(self.name, tidy(title)).problem(misspelling_message("sheet", title, name), code="unknown-sheet")
            for title, name in self._titles.misspellings(list(known_sheet_names)).items()
        ]

    def unread_sheets(self, *, kept: bool = True) -> list[Problem]:
        """Return a warning for each tab of a power's workbook that is misspelt, or filled in and not read."""
        misspellings = self._titles.misspellings(OTHER_NAMES)
        unknown = [title for title in self._titles.unknown(OTHER_NAMES) if title not in misspellings]
        return self.near_misses(OTHER_NAMES) + [
            unread(Origin(self.name, tidy(title), takes_mapping=True, keeps_own=kept), "sheet", title)
            for count, title in enumerate(unknown)
            if count >= _MOST_OPENED or self._is_filled(title)
        ]

    def _is_filled(self, title: str) -> bool:
        try:
            return any(not is_blank(cell) for line in self.grid(title).lines for cell in line.cells.values())
        except Refused:
            return True

    def mentions(self, name: str) -> bool:
        """Whether a sheet or a cell has this name."""
        key = heading_key(name)
        if isinstance(self.content, str):
            return any(key in heading_key(line[: limits.TEXT_LENGTH]) for line in self.content.splitlines())
        if key in map(heading_key, self.sheet_names):
            return True
        for title in [title for title in self.sheet_names if not is_report(title)][:_MOST_OPENED]:
            with suppress(Refused):
                texts = (cell.text for line in self.grid(title).lines for cell in line.cells.values())
                if any(key == heading_key(text) for text in texts if len(text) <= limits.TEXT_LENGTH):
                    return True
        return False


def _faulty(sheet: Sheet, origin: Origin, problems: list[Problem]) -> SheetTable:
    rows = [Row({}, 1, origin.file, origin.sheet)] if sheet.labelled else []
    return SheetTable(rows, problems=problems)


def open_spreadsheet(name: str, data: bytes) -> Spreadsheet:
    """Open a file from its base name and its bytes. It is refused unless it is the kind that its name says."""
    with refusing(Origin(name)):
        if len(data) > limits.FILE_BYTES:
            raise Unreadable(_TOO_BIG)
        return Spreadsheet(name, unpack(name, data))


def read_bytes(path: Path) -> bytes:
    """Return a file's bytes. It is refused if it cannot be read or is over the limit."""
    origin = Origin(str(path))
    try:
        if path.is_dir():
            raise Refused(origin.problem("this is a folder; name the files in it"))
        with path.open("rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
    except FileNotFoundError:
        raise Refused(origin.problem("there is no such file; check its name and folder")) from None
    except OSError as error:
        cause = f"this file cannot be read ({error.strerror}); close it if it is open, and check that you may read it"
        raise Refused(origin.problem(cause)) from None
    if len(data) > limits.FILE_BYTES:
        raise Refused(origin.problem(_TOO_BIG))
    return data


def read_standard_input() -> tuple[str, bytes]:
    """Return a name for standard input, and its bytes up to one past the limit, so that opening refuses."""
    return STANDARD_INPUT, sys.stdin.buffer.read(limits.FILE_BYTES + 1)


@contextmanager
def refusing(origin: Origin) -> Iterator[None]:
    """Turn whatever goes wrong in parsing a file into a refusal that names it."""
    try:
        yield
    except Unreadable as error:
        raise Refused(origin.problem(str(error))) from None
    except Exception as error:  # zipfile, zlib, expat and openpyxl each raise their own many kinds on damaged bytes.
        raise Refused(origin.problem(_DAMAGED)) from error
