"""A formula as its references and the text between them."""

import re
from collections.abc import Callable, Iterator, Mapping

from msgspec.structs import replace

from loe.reports.own_work import CellReference, Corner, Parts
from loe.rules.text import fold
from loe.workbooks.formats.grid import column_number, letter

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
            labels[top] = fold(resource)
        if resource:
            labels[row] = fold(f"{resource}: {text}")
        if text == "Closing":
            resource = ""
    return labels
