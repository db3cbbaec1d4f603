"""The filled cells of one sheet, in the same shape whatever the file's format."""

import math
import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

from msgspec import Struct, field

from loe.rules import limits
from loe.rules.numbers import SCALE, Mark, format_number, without_float_noise
from loe.rules.problems import Problem, Unreadable
from loe.rules.sheet_names import WRITTEN_SHEETS
from loe.rules.text import name_key

EPOCH = datetime(1899, 12, 30)
"""The day from which spreadsheets usually count dates."""
TITLE_ROWS = 50
"""How many filled rows are searched for the header."""
TOO_WIDE = f"this sheet has over {limits.COLUMNS} filled columns, the most that loe reads; delete some"

_ERROR = re.compile(
    r"#[¡¿]?[^\W\d_]{3,}[!?]|#[¡¿]?\w+/0!"  # In any language: #REF!, #BEZUG!, #¿NOMBRE?, #DIV/0!
    r"|#(?:N/A|NV|N/B|N/D|N/V|I/T|Н/Д)|#{4,}"  # noqa: RUF001 - "Not available" has no mark, nor has a narrow column.
    r"|(?:Err|Fehler) ?:\d{3}"
)
_LETTERS = re.compile("[A-Za-z]{0,3}")
_REPORTS = frozenset(map(name_key, WRITTEN_SHEETS))
_LARGEST_DATED_NUMBER = 5_000
"""As a date this is in 1913, and typing a date into a spreadsheet gives none so early."""

Struck: TypeAlias = Literal["", "part", "all"]

Merges: TypeAlias = dict[tuple[int, int], tuple[int, int]]
"""From the row and column of a merged block's first cell to those of its last."""


class Cell(Struct, frozen=True):
    """What one cell holds. `unsaved` is a formula that was saved without its value."""

    kind: Literal["text", "number", "date", "error", "unsaved"]
    text: str = ""
    struck: Struck = ""
    """How much of it is struck through."""

    @staticmethod
    def of_text(text: str) -> "Cell":
        """The cell for a text. An error that was pasted as a value, or saved as CSV, is still an error."""
        return Cell("error" if _ERROR.fullmatch(text) else "text", text)

    @staticmethod
    def of_truth(truth: bool) -> "Cell":
        """The cell for a spreadsheet's TRUE or FALSE."""
        return Cell("text", "yes" if truth else "no")

    @staticmethod
    @lru_cache(maxsize=4096)
    def of_number(number: float) -> "Cell":
        """The cell for the number that the spreadsheet meant, spelled with a decimal point or as a fraction."""
        if isinstance(number, int):
            return Cell("number", str(number))
        if not math.isfinite(number):
            return Cell("error", "#NUM!")
        digits = Decimal(f"{number:.15g}")
        meant = without_float_noise(Fraction(digits))
        return Cell("number", format_number(meant) if meant.denominator <= SCALE else f"{digits:f}")

    @staticmethod
    def of_date(days: float, shown: str) -> "Cell":
        """The cell for a count of days that is formatted as a date. A small one was typed as a number."""
        return Cell.of_number(days) if abs(days) <= _LARGEST_DATED_NUMBER else Cell("date", shown)


class Formula(NamedTuple):
    """A formula to be written, without its leading `=`. `saved` is shown until a spreadsheet works it out."""

    text: str
    saved: str | float | None = None


class GridRow(Struct, frozen=True):
    """A row's filled cells by column, counted from 1. Only a CSV record has a number of `fields`."""

    number: int
    cells: dict[int, Cell]
    hidden: bool = False
    fields: int = 0


class Grid(Struct, frozen=True):
    """A sheet's filled rows. `mark` is the decimal mark that the form of the file implies."""

    lines: list[GridRow]
    merges: Merges = field(default_factory=dict)
    mark: Mark = ""


class Origin(Struct, frozen=True):
    """The file and sheet that a grid came from."""

    file: str
    sheet: str = ""
    takes_mapping: bool = False
    """Whether `--map` is a way out of a fault here."""
    keeps_own: bool = False
    """Whether a sheet or a column that is not read here comes back in the next workbook."""

    def problem(self, message: str, cell: str = "", column: str = "", code: str = "unreadable") -> Problem:
        """A problem on this sheet."""
        return Problem(code, message, column, self.file, self.sheet, cell)


def is_report(sheet: str) -> bool:
    """Whether loe itself fills in the sheet of that name."""
    return name_key(sheet) in _REPORTS


def check_length(rows: int, sheet: str) -> None:
    """Raise Unreadable if the sheet has more rows than loe reads."""
    most = limits.REPORT_ROWS if is_report(sheet) else limits.ROWS
    if rows > most:
        raise Unreadable(f"this sheet has over {most:,} filled rows, the most that loe reads; delete some")


def filled(lines: Iterable[GridRow], sheet: str = "") -> list[GridRow]:
    """Return the lines that hold anything. Reading stops as soon as there are too many or one is too wide."""
    kept = []
    for line in lines:
        if line.cells:
            kept.append(line)
            check_length(len(kept) - TITLE_ROWS, sheet)
            if len(line.cells) > limits.COLUMNS:
                raise Unreadable(TOO_WIDE)
    return kept


def days_since(epoch: datetime, moment: datetime) -> float:
    """Return the number that a spreadsheet holds for a date."""
    return (moment.replace(tzinfo=None) - epoch) / timedelta(days=1)


def struck_share(parts: Iterable[tuple[str, bool]]) -> Struck:
    """Return how much of a text is struck through, given its pieces and whether each is."""
    states = {is_struck for text, is_struck in parts if text.strip()}
    if True not in states:
        return ""
    return "part" if False in states else "all"


def letter(column: int) -> str:
    """Return a column's letters: A for 1, AA for 27."""
    before, last = divmod(column - 1, 26)
    return (letter(before) if before > 0 else "") + chr(ord("A") + last)


@lru_cache(maxsize=1024)
def column_number(letters: str) -> int:
    """Return a column's number: 1 for A, 27 for AA, and 0 for no letters."""
    if not _LETTERS.fullmatch(letters):
        raise ValueError(f"{letters} is no column")
    return sum((ord(each) - ord("A") + 1) * 26**place for place, each in enumerate(reversed(letters.upper())))


def position(address: str) -> tuple[int, int]:
    """Return the row and the column of an address such as `B7`. Either is 0 if it is not given."""
    letters = address.rstrip("0123456789")
    return int(address.removeprefix(letters) or 0), column_number(letters.replace("$", ""))


def bounds(cells: str) -> tuple[int, int, int, int]:
    """Return the top, left, bottom and right of a range such as `B7:C9`, or of one cell."""
    corners = [position(corner) for corner in cells.split(":")]
    return *corners[0], *corners[-1]


def address(row: int, column: int) -> str:
    """Return a cell's address, such as `B7`."""
    return f"{letter(column)}{row}"
