"""A formula as its references and the text between them, and whether it is harmless enough to keep."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import lru_cache

from msgspec.structs import replace
from openpyxl.utils import FORMULAE

from loe.formats.grid import column_number, letter
from loe.reports.player_sheets import CellReference, Corner, Parts
from loe.rules.problems import Unreadable
from loe.rules.text import name_key

LAST_ROW = 1_048_576
LAST_COLUMN = 16_384
STRING = r'"(?:[^"]|"")*"?'

_LETTERS = r"\$?[A-Za-z]{1,3}"
_DIGITS = r"\$?[1-9][0-9]{0,6}"
_TOKEN = re.compile(
    rf"""{STRING}
    | (?<![\w.\]$#!])
      (?: (?: '(?P<quoted>(?:[^']|''){{1,200}})' | (?P<plain>[\w.]+) ) ! )?
      (?P<range> {_LETTERS}{_DIGITS}(?::{_LETTERS}{_DIGITS})? | {_LETTERS}:{_LETTERS} | {_DIGITS}:{_DIGITS} )
      (?![\w.(\[!])""",
    re.VERBOSE,
)
_CORNER = re.compile(r"(?:(\$?)([A-Za-z]+))?(?:(\$?)(\d+))?")
_BROKEN = "#REF!"


def parse(text: str) -> Parts:
    parts: list[str | CellReference] = []
    done = 0
    for token in _TOKEN.finditer(text):
        if not token["range"]:
            continue
        sheet = token["plain"] or (token["quoted"] or "").replace("''", "'")
        reference = CellReference(sheet, tuple(map(corner_at, token["range"].split(":"))))
        if all(corner.column <= LAST_COLUMN and corner.row <= LAST_ROW for corner in reference.corners):
            parts += (text[done : token.start()], reference)
            done = token.end()
    return tuple(part for part in (*parts, text[done:]) if part)


def corner_at(address: str) -> Corner:
    found = _CORNER.fullmatch(address)
    if not found:
        raise ValueError(address)
    column_sign, letters, row_sign, digits = found.groups("")
    return Corner(int(digits or 0), column_number(letters.upper()), bool(row_sign), bool(column_sign))


def spell(parts: Parts) -> str:
    return "".join(part if isinstance(part, str) else _spell_reference(part) for part in parts)


def _spell_reference(reference: CellReference) -> str:
    cells = ":".join(map(_spell_corner, reference.corners))
    quoted = reference.sheet.replace("'", "''")
    return f"'{quoted}'!{cells}" if quoted else cells


def _spell_corner(corner: Corner) -> str:
    column = f"${letter(corner.column)}" if corner.fixed_column else letter(corner.column)
    row = f"${corner.row}" if corner.fixed_row else str(corner.row)
    return (column if corner.column else "") + (row if corner.row else "")


def references(parts: Parts) -> Iterator[CellReference]:
    return (part for part in parts if isinstance(part, CellReference))


def with_references(parts: Parts, change: Callable[[CellReference], CellReference | str]) -> Parts:
    return tuple(part if isinstance(part, str) else change(part) for part in parts)


def copied(parts: Parts, down: int, across: int = 0) -> Parts:
    """As it reads when it is copied to another cell."""
    return with_references(parts, lambda reference: moved(reference, down, across, fixed_too=False))


def moved(reference: CellReference, down: int, across: int, *, fixed_too: bool = True) -> CellReference | str:
    """An error if it would leave the sheet."""
    corners = []
    for corner in reference.corners:
        row = corner.row + down if corner.row and (fixed_too or not corner.fixed_row) else corner.row
        column = corner.column + across if corner.column and (fixed_too or not corner.fixed_column) else corner.column
        if (corner.row and row < 1) or (corner.column and not 1 <= column <= LAST_COLUMN):
            return _BROKEN
        label = corner.label if row == corner.row else ""
        corners.append(replace(corner, row=min(row, LAST_ROW), column=column, label=label))
    return replace(reference, corners=tuple(corners))


def budget_labels(first_column: Mapping[int, str]) -> dict[int, str]:
    """What the rows of a Year sheet are called. Each resource has the same lines, so its name goes before theirs."""
    labels = {}
    resource = ""
    for row, text in sorted(first_column.items()):
        if text == "Opening":
            top = row - 2 if row - 2 in first_column else row - 1  # A chart's row may lie between.
            resource = first_column.get(top, "")
            labels[top] = name_key(resource)
        if resource:
            labels[row] = name_key(f"{resource}: {text}")
        if text == "Closing":
            resource = ""
    return labels


NEWER_FUNCTIONS = frozenset(
    """
    ARABIC BASE BINOM.DIST BINOM.DIST.RANGE BINOM.INV BITAND BITOR BITXOR BYCOL BYROW CEILING.MATH CEILING.PRECISE
    CHOOSECOLS CHOOSEROWS COMBINA CONCAT DAYS DECIMAL DROP EXPAND FILTER FLOOR.MATH FLOOR.PRECISE FORECAST.LINEAR
    FORMULATEXT HSTACK HYPGEOM.DIST IFNA IFS ISFORMULA ISOWEEKNUM LAMBDA LET MAKEARRAY MAP MAXIFS MINIFS MODE.MULT
    MODE.SNGL NORM.DIST NORM.INV NORM.S.DIST NORM.S.INV NUMBERVALUE PERCENTILE.EXC PERCENTILE.INC POISSON.DIST
    QUARTILE.EXC QUARTILE.INC RANDARRAY RANK.AVG RANK.EQ REDUCE SCAN SEQUENCE SHEET SHEETS SORT SORTBY STDEV.P STDEV.S
    SWITCH TAKE TEXTAFTER TEXTBEFORE TEXTJOIN TEXTSPLIT TOCOL TOROW UNICHAR UNICODE UNIQUE VAR.P VAR.S VSTACK WRAPCOLS
    WRAPROWS XLOOKUP XMATCH XOR AGGREGATE ANCHORARRAY SINGLE
    """.split()  # noqa: SIM905
)
"""Than the standard of 2006. An xlsx file writes `_xlfn.` before them."""

_REACHING_OUT = {"CALL", "CELL", "HYPERLINK", "INDIRECT", "INFO", "REGISTER.ID", "RTD", "SQL.REQUEST"}
_FUNCTIONS = NEWER_FUNCTIONS.union(name for name in FORMULAE if not name.startswith("CUBE")) - _REACHING_OUT
_PREFIX = re.compile(r"^(?:_XLFN\.|_XLWS\.|_XLETA\.)+")
_VARIABLE = "_XLPM."
_VETTED_TOKEN = re.compile(
    rf"""{STRING} | \#(?:REF!|N/A|DIV/0!|VALUE!|NAME\?|NUM!|NULL!) | [0-9.]+(?:[Ee][+-]?[0-9]+)?
    | [-+*/^&=<>%(),;:{{}}\s] | (?P<word>[^\W\d][\w.]*) (?P<call>\s*\()? | (?P<other>.)""",
    re.VERBOSE,
)


def vet(parts: Parts, names: Collection[str]) -> None:
    """Unreadable, with the cause, unless all but its references stays inside the workbook. `names` are in capitals."""
    for name in names_in(parts):
        if name not in names:
            raise Unreadable(f"it uses the name {name}, which loe does not keep")


def names_in(parts: Parts) -> Iterator[str]:
    return (name for part in parts if isinstance(part, str) for name in _names_in(part))


@lru_cache(maxsize=4096)
def _names_in(text: str) -> tuple[str, ...]:
    names = []
    for token in _VETTED_TOKEN.finditer(text):
        if token["other"] or (token["word"] and text.startswith(("[", "|", "!"), token.end("word"))):
            raise Unreadable("it refers to another file, a program, a table or a sheet that is not here")
        word = (token["word"] or "").upper()
        bare = _PREFIX.sub("", word)
        if not word or word.startswith(_VARIABLE) or word in ("TRUE", "FALSE"):
            continue
        if not token["call"] and bare == word:
            names.append(word)
        elif bare not in _FUNCTIONS:
            raise Unreadable(f"{bare} could reach outside the workbook")
    return tuple(names)
