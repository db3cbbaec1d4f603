"""A file that someone sent, and the tables in it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from loe.rules import limits
from loe.rules.problems import Problem, Refused, Unreadable
from loe.rules.rows import Row
from loe.rules.text import fold, listing, tidy
from loe.workbooks.formats.file_types import Sheets, unpack
from loe.workbooks.formats.grid import Cell, Grid, Origin
from loe.workbooks.formats.headings import Headings, misspelt, resembled
from loe.workbooks.formats.labels import read_labels
from loe.workbooks.formats.table import Table, read_table
from loe.workbooks.spec import Sheet

_DAMAGED = "this file is damaged or cut short; save, send or download it again"
_TOO_BIG = (
    f"this file is over {limits.FILE_BYTES // 10**6} MB, the most that loe reads; delete pictures or spare sheets"
)


class Spreadsheet:
    """A workbook or a CSV file. A sheet is parsed when it is asked for, and sheets are found in any letter case."""

    def __init__(self, name: str, content: Sheets | str) -> None:
        self.name = name
        self.is_csv = isinstance(content, str)
        self._content = content
        self._titles: dict[str, list[str]] = {}
        for title in [] if isinstance(content, str) else content.names:
            self._titles.setdefault(fold(title), []).append(title)

    @property
    def sheet_names(self) -> list[str]:
        return [titles[0] for titles in self._titles.values()]

    def has(self, sheet_name: str) -> bool:
        """Never true of a CSV file, whose one sheet has no name."""
        return fold(sheet_name) in self._titles

    def table(self, sheet: Sheet) -> Table | None:
        """None if there is no such sheet. A CSV file is whichever sheet is asked for. Faults are in the table."""
        if not self.is_csv and not self.has(sheet.name):
            return None
        origin, headings = self._origin(sheet.name), Headings(sheet)
        try:
            with refusing(origin):
                grid = self._grid(sheet.name, headings)
            return (read_labels if sheet.labelled else read_table)(grid, headings, origin)
        except Unreadable as error:
            problems = [origin.problem(str(error))]
        except Refused as refusal:
            problems = list(refusal.problems)
        return Table([Row({}, 1, origin.file, origin.sheet)] if sheet.labelled else [], problems=problems)

    def texts(self, sheet_name: str) -> list[list[str]] | None:
        """A sheet's filled rows from column A on, untidied and uncut. Refused if the sheet is damaged."""
        if isinstance(self._content, str) or not self.has(sheet_name):
            return None
        with refusing(self._origin(sheet_name)):
            lines = self._content.grid(self._title(sheet_name)).lines
        blank = Cell("text")
        return [
            [line.cells.get(at, blank).text for at in range(1, min(max(line.cells), limits.COLUMNS) + 1)]
            for line in lines
        ]

    def near_misses(self, known_sheet_names: Iterable[str]) -> list[Problem]:
        """A warning for each unknown sheet whose name resembles that of a known one which is absent."""
        known = {fold(name): name for name in known_sheet_names}
        absent = [name for key, name in known.items() if key not in self._titles]
        return [
            self._origin(key).problem(misspelt("sheet", titles[0], name), code="unknown-sheet")
            for key, titles in self._titles.items()
            if key not in known and (name := resembled(key, absent))
        ]

    def _origin(self, sheet_name: str) -> Origin:
        return Origin(self.name, "" if self.is_csv else tidy(self._titles[fold(sheet_name)][0]))

    def _title(self, sheet_name: str) -> str:
        titles = self._titles[fold(sheet_name)]
        if len(titles) > 1:
            raise Unreadable(f"the sheets {listing(map(repr, titles))} have one name; rename or delete all but one")
        return titles[0]

    def _grid(self, sheet_name: str, headings: Headings) -> Grid:
        if isinstance(self._content, str):
            from loe.workbooks.formats.delimited import read_grid

            return read_grid(self._content, headings.find)
        return self._content.grid(self._title(sheet_name))


def open_spreadsheet(name: str, data: bytes) -> Spreadsheet:
    """`name` is the file's base name. Refused, with the cause, unless the bytes are the kind of file that it says."""
    with refusing(Origin(name)):
        if len(data) > limits.FILE_BYTES:
            raise Unreadable(_TOO_BIG)
        return Spreadsheet(name, unpack(name, data))


def read_bytes(path: Path) -> bytes:
    """Refused if the file cannot be read or is over the limit."""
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
    """Whatever goes wrong in parsing a file becomes a refusal that names it."""
    try:
        yield
    except Unreadable as error:
        raise Refused(origin.problem(str(error))) from None
    except Exception as error:  # zipfile, zlib, expat and openpyxl each raise their own many kinds on damaged bytes.
        raise Refused(origin.problem(_DAMAGED)) from error
