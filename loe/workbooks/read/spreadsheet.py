"""Opens a file that someone sent, and gives the tables in it, under any names that `--map "Theirs=Ours"` explains."""

import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager, suppress
from copy import copy
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, TypeAlias

from loe.engine.model.power import Power
from loe.engine.old_formats import with_left_out
from loe.formats.file_types import STANDARD_INPUT, Sheets, unpack
from loe.formats.grid import Cell, Grid, Origin, is_report
from loe.rules import limits
from loe.rules.house import HouseRules
from loe.rules.problems import Problem, Refused, Unreadable, refuse_if
from loe.rules.rows import Row
from loe.rules.sheet_names import MAY_BE_LEFT_OUT, OTHER_NAMES, READ_ME, STATE
from loe.rules.text import join_with_and, name_key, tidy, unknown
from loe.workbooks.layout import MODERATOR_SHEETS, POWER, POWER_SHEETS, Sheet
from loe.workbooks.read.headings import Headings, heading_key, misspelling_message, proper_sheet_name, resembled
from loe.workbooks.read.table import UNREAD, SheetTable, is_blank, quoted, read_labels, read_table, subject, unread

_MOST_OPENED = 30
"""Sheets that are opened only to see what they hold. Any more are taken to be filled."""
_PROPER_NAMES = frozenset(map(heading_key, OTHER_NAMES))
_LEFT_OUT_IF_EMPTY = ("assets", "castings", "builds")
"""loe may write none of these, so in its workbooks a tab with one of their other names is the player's own."""
_LONGEST_NAME = 200
_DAMAGED = "this file is damaged or cut short; save, send or download it again"
_TOO_BIG = (
    f"this file is over {limits.FILE_BYTES // 10**6} MB, the most that loe reads; delete pictures or spare sheets"
)
Maps: TypeAlias = Iterable[str] | Mapping[str, str]
"""Each as `Theirs=Ours`, or a dict from theirs to ours. With nothing for ours, theirs is ignored."""

_BAD_MAP = "bad-map"
_STATUSES = ("captive", "dead")
"""A heading over mages may be mapped to one of these, as a column of theirs may be to a school."""


class Upload(NamedTuple):
    """A file that is not on the disk."""

    name: str
    data: bytes


File: TypeAlias = Path | str | tuple[str, bytes]
"""A file on the disk, `-` for the standard input, or a name and some bytes."""


class Spreadsheet:
    """A workbook or a CSV file. A sheet is parsed when it is asked for, and sheets are found in any letter case.

    `mapping` takes a player's own names for sheets, columns and labels to loe's, or to nothing.
    """

    def __init__(self, name: str, content: Sheets | str, data: bytes = b"") -> None:
        self.name = name
        self.data = data
        self.digest = sha256(data).hexdigest()
        self.content = content
        self.text = content if isinstance(content, str) else None
        """All of a text file; None for a workbook."""
        self.is_csv = self.text is not None
        self._titles = [] if isinstance(content, str) else content.names
        self.sheet_names = list({name_key(title): title for title in reversed(self._titles)}.values())[::-1]
        """The titles of the tabs, in order. Of two that differ only in letter case, the first."""
        self.written_by_loe = name_key(STATE) in map(name_key, self._titles)
        self.grids: dict[str, Grid] = {}
        """The sheets that have been parsed so far, by title."""
        self._given: Mapping[str, SheetTable] = {}
        self._lacking: set[str] = set()
        self._map({})

    def _map(self, mapping: dict[str, str]) -> None:
        """Settle which tab is which sheet. The mapping comes first, except for the proper names that loe wrote."""
        self.mapping = mapping
        self._tables: dict[tuple[Sheet, str], SheetTable] = {}
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._ignored: list[str] = []
        unmapped = []
        for title in self._titles:
            key = heading_key(title)
            is_loes = self.written_by_loe and (key in _PROPER_NAMES or is_report(title))
            ours = None if is_loes else mapping.get(key)
            if ours == "":
                self._ignored.append(title)
            elif name := proper_sheet_name(ours or ""):
                self._by_name[name_key(name)].append(title)
            else:
                self._by_name[name_key(title)].append(title)
                unmapped.append(title)
        taken = set(self._by_name).union(_LEFT_OUT_IF_EMPTY if self.written_by_loe else ())
        for title in unmapped:
            if (name := proper_sheet_name(title)) and name_key(name) not in taken:
                self._by_name[name_key(name)].append(title)

    def mapped(self, mapping: Mapping[str, str]) -> "Spreadsheet":
        """Return the same file, read with these names too. Those that it has already come first."""
        added = {heading_key(theirs): ours for theirs, ours in mapping.items()}
        if added.keys() <= self.mapping.keys():
            return self
        twin = copy(self)
        twin._map(added | self.mapping)
        return twin

    def with_own(self, sheet: Sheet) -> "Spreadsheet":
        """Return the same file, in which a tab of that sheet's name is the player's own if it is filled in."""
        table = SheetTable() if self.written_by_loe else self.named_table(sheet)
        if not (table.rows or table.problems or table.warnings):
            return self
        twin = copy(self)
        twin._lacking = self._lacking | {sheet.name}
        return twin

    def with_tables(self, tables: Mapping[str, SheetTable]) -> "Spreadsheet":
        """Return the same file, in which these tables stand for the sheets of their names."""
        twin = copy(self)
        twin._given = tables
        return twin

    @property
    def is_moderators(self) -> bool:
        """Whether it is the moderator's workbook."""
        return not self.has(POWER.name) and any(self.has(sheet.name) for sheet in MODERATOR_SHEETS)

    @property
    def own_sheets(self) -> list[str]:
        """The titles of the tabs that loe neither reads nor wrote, or that are named like a sheet that it left out."""
        own = [*self._unknown(OTHER_NAMES), *self._ignored]
        with suppress(Refused):
            for heading in (self.texts(STATE) or [])[:1]:
                left_out = set(with_left_out(heading)).intersection(MAY_BE_LEFT_OUT)
                own += (title for name in left_out for title in self.titles_of(name))
        keys = set(map(name_key, own))
        return [title for title in dict.fromkeys(self._titles) if name_key(title) in keys]

    def _unknown(self, known: Collection[str]) -> list[str]:
        """Return the titles that are none of the known sheets, not loe's own, and not to be ignored."""
        familiar = set(self._ignored).union(*map(self.titles_of, (*known, READ_ME)))
        # A player may delete the hidden sheets, and the reports are loe's all the same.
        has_reports = self.written_by_loe or all(map(self.titles_of, ("Summary", "Year", "Power")))
        return [title for title in self.sheet_names if title not in familiar and not (has_reports and is_report(title))]

    def titles_of(self, sheet_name: str) -> list[str]:
        """Return the titles of the tabs that could be the sheet of that name."""
        return [] if sheet_name in self._lacking else self._by_name.get(name_key(sheet_name), [])

    def has(self, sheet_name: str) -> bool:
        """Whether there is a sheet of that name. The one sheet of a CSV file has no name."""
        return sheet_name in self._given or bool(self.titles_of(sheet_name))

    def table(self, sheet: Sheet) -> SheetTable | None:
        """Return a sheet's rows and faults, or None if it is absent. A CSV file is whichever sheet is asked for."""
        if sheet.name in self._given:
            return self._given[sheet.name]
        if self.is_csv:
            return self._table(sheet, "")
        if not (titles := self.titles_of(sheet.name)):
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
        return _faulty(sheet, origin, origin.problem(message))

    def named_table(self, sheet: Sheet) -> SheetTable:
        """Return the table of the sheet with that name, or an empty one. Unlike `table`, it is never a CSV file."""
        return (self.table(sheet) if self.has(sheet.name) else None) or SheetTable()

    def _table(self, sheet: Sheet, title: str) -> SheetTable:
        if table := self._tables.get((sheet, title)):
            return table
        keeps_own = sheet.name == "Orders" and not self.is_csv
        origin = Origin(self.name, tidy(title), takes_mapping=sheet.name in OTHER_NAMES, keeps_own=keeps_own)
        headings = Headings(sheet, self.mapping, written_by_loe=self.written_by_loe)
        read = read_labels if sheet.labelled else read_table
        try:
            table = read(self.grid(title, headings.candidates), headings, origin)
        except Unreadable as error:
            table = _faulty(sheet, origin, origin.problem(str(error)))
        except Refused as refusal:
            table = _faulty(sheet, origin, *refusal.problems)
        return self._tables.setdefault((sheet, title), table)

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
            for line in self.grid(self.titles_of(sheet_name)[0]).lines
        ]

    def near_misses(self, known_sheet_names: Iterable[str]) -> list[Problem]:
        """A warning for each unknown sheet whose name resembles that of a known one which is absent."""
        known = list(known_sheet_names)
        absent = [name for name in known if not self.titles_of(name) and name not in self._lacking]
        return [
            Origin(self.name, tidy(title)).problem(misspelling_message("sheet", title, name), code="unknown-sheet")
            for title in self._unknown(known)
            if (name := resembled(title, absent))
        ]

    def unread_sheets(self, *, kept: bool = True) -> list[Problem]:
        """Return a warning for each tab of a power's workbook that is misspelt, or filled in and not read."""
        warnings = self.near_misses(OTHER_NAMES)
        misspelt = {warning.sheet for warning in warnings}
        unknown = (title for title in self._unknown(OTHER_NAMES) if tidy(title) not in misspelt)
        return warnings + [
            unread(Origin(self.name, tidy(title), takes_mapping=True, keeps_own=kept), "sheet", title)
            for count, title in enumerate(unknown)
            if count >= _MOST_OPENED or self._is_filled(title)
        ]

    def _is_filled(self, title: str) -> bool:
        with suppress(Refused):
            return any(not is_blank(cell) for line in self.grid(title).lines for cell in line.cells.values())
        return True

    def mentions(self, theirs: str) -> bool:
        """Whether a tab or a cell has this name from a mapping."""
        key = heading_key(_sheet_and_header(theirs)[1])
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


def _faulty(sheet: Sheet, origin: Origin, *problems: Problem) -> SheetTable:
    rows = [Row({}, 1, origin.file, origin.sheet)] if sheet.labelled else []
    return SheetTable(rows, problems=list(problems))


def open_spreadsheet(name: str, data: bytes) -> Spreadsheet:
    """Open a file from its base name and its bytes. It is refused unless it is the kind that its name says."""
    with refusing(Origin(name)):
        if len(data) > limits.FILE_BYTES:
            raise Unreadable(_TOO_BIG)
        return Spreadsheet(name, unpack(name, data), data)


def open_file(file: File) -> Spreadsheet:
    """Read a file and open it."""
    return open_spreadsheet(*load(file))


def load(file: File) -> Upload:
    """Read a file's name and bytes. The standard input is read to one past the limit, so that opening refuses it."""
    if file in ("-", Path("-")):
        return Upload(STANDARD_INPUT, sys.stdin.buffer.read(limits.FILE_BYTES + 1))
    name, data = file if isinstance(file, tuple) else (Path(file).name, read_bytes(Path(file)))
    return Upload(tidy(name)[-_LONGEST_NAME:], data)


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


@contextmanager
def refusing(origin: Origin) -> Iterator[None]:
    """Turn whatever goes wrong in parsing a file into a refusal that names it."""
    try:
        yield
    except Unreadable as error:
        raise Refused(origin.problem(str(error))) from None
    except Exception as error:  # zipfile, zlib, expat and openpyxl each raise their own many kinds on damaged bytes.
        raise Refused(origin.problem(_DAMAGED)) from error


def parse_maps(maps: Maps, schools: Iterable[str] | None = None) -> dict[str, str]:
    """Return a dict from their names to ours, or refuse with every fault. `schools` are the campaign's."""
    words = {*map(name_key, HouseRules().categories if schools is None else schools), *_STATUSES}
    if isinstance(maps, Mapping):
        texts = [f"{theirs}={ours}" for theirs, ours in maps.items()]
    else:
        texts = [maps] if isinstance(maps, str) else list(maps)
    mapping = {}
    meanings: dict[str, str] = {}
    problems = []
    for text in texts:
        try:
            theirs, ours = _parse_map(text, words)
            earlier = meanings.setdefault(heading_key(theirs), ours)
            if heading_key(earlier) != heading_key(ours):
                raise Unreadable(f'{theirs} is mapped twice; keep one, or give each its sheet, as in "Units!{theirs}"')
            mapping[theirs] = ours
        except Unreadable as error:
            problems.append(Problem(_BAD_MAP, f'the mapping "{quoted(text)}": {error}'))
    refuse_if(problems)
    return mapping


def _parse_map(text: str, words: Set[str]) -> tuple[str, str]:
    left, equals, right = text.rpartition("=")
    theirs = tidy(left)
    ours = tidy(right)
    if not equals or not heading_key(theirs):
        raise Unreadable('write it as "Their header=Our column", or as "Their header=" to ignore that column')
    if len(theirs) > limits.NAME_LENGTH:
        raise Unreadable(f"a name has at most {limits.NAME_LENGTH} characters; shorten it in the file")
    sheet, header = _sheet_and_header(theirs)
    if sheet:
        theirs = f"{sheet.name}!{header}"
    if ours and (sheet or name_key(ours) not in words):
        _check_ours(ours, sheet)
    return theirs, ours


def _sheet_and_header(theirs: str) -> tuple[Sheet | None, str]:
    """Return the sheet and the header of `Units!Lvl`. The sheet is None if it names none."""
    title, _, header = theirs.partition("!")
    sheet = next((sheet for sheet in POWER_SHEETS if sheet.name == proper_sheet_name(title)), None)
    return (sheet, header.strip()) if sheet and header.strip() else (None, theirs)


def _check_ours(ours: str, only: Sheet | None) -> None:
    sheets = [only] if only else POWER_SHEETS
    readings = [[column for column in Headings(sheet).candidates(ours) if not column.shown] for sheet in sheets]
    if any(len(columns) == 1 for columns in readings) or (proper_sheet_name(ours) and not only):
        return
    if doubtful := next(filter(None, readings), None):
        either = join_with_and((column.name for column in doubtful), "or")
        raise Unreadable(f"{ours} could be {either}; name one of them")
    columns = [column for sheet in sheets for column in sheet.columns if not column.shown]
    names = [column.name for column in columns] + [alias for column in columns for alias in column.aliases]
    if only:
        raise Unreadable(unknown(f"{only.name} column", ours, names))
    raise Unreadable(unknown("column or sheet", ours, [*(sheet.name for sheet in sheets), *names]))


def unused_maps(mapping: Mapping[str, str], books: Sequence[Spreadsheet]) -> list[Problem]:
    """Return a problem for each mapped name that no file has: it is a slip, and what was meant would go unread."""
    absent = {theirs: ours for theirs, ours in mapping.items() if not any(book.mentions(theirs) for book in books)}
    message = "the mapping \"{0}={1}\": no file given has a header or sheet '{0}'; check its spelling"
    return [Problem(_BAD_MAP, message.format(theirs, ours)) for theirs, ours in absent.items()]


def without_repeats(warnings: Iterable[Problem], power: Power) -> list[Problem]:
    """Return the warnings without each `unread` that the power has been given before."""
    told = set(power.told_unread)
    return [warning for warning in warnings if warning.code != UNREAD or subject(warning) not in told]
