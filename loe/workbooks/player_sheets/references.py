"""The references in a player's formulas: reading, moving and spelling them, and the sheet names that they hold."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache

from msgspec.structs import replace

from loe.formats.grid import column_number, letter
from loe.formats.styled import LAST_COLUMN, LAST_ROW, CellReference, Corner, Parts
from loe.rules.text import name_key

LONGEST_TITLE = 31

_LETTERS = r"\$?[A-Za-z]{1,3}"
_DIGITS = r"\$?[1-9][0-9]{0,6}"
_REFERENCE = re.compile(
    rf"""(?: (?: '(?P<quoted>(?:[^']|'')+)' | (?P<plain>[^'\[\]:!|]+) ) ! )?
    (?P<range> {_LETTERS}{_DIGITS}(?::{_LETTERS}{_DIGITS})? | {_LETTERS}:{_LETTERS} | {_DIGITS}:{_DIGITS} )""",
    re.VERBOSE,
)
_CORNER = re.compile(r"(?=.)(?:(\$?)([A-Za-z]+))?(?:(\$?)(\d+))?")


@lru_cache(maxsize=4096)
def reference_to(text: str) -> CellReference | None:
    """Return the reference that a text such as `'My plan'!$A1:B2` is, or None if it is anything else."""
    if not (found := _REFERENCE.fullmatch(text)):
        return None
    corners = tuple(
        Corner(int(digits or 0), column_number(letters), bool(row_sign), bool(column_sign))
        for end in found["range"].split(":")
        for column_sign, letters, row_sign, digits in _CORNER.findall(end)
    )
    if any(corner.column > LAST_COLUMN or corner.row > LAST_ROW for corner in corners):
        return None
    return CellReference(found["plain"] or (found["quoted"] or "").replace("''", "'"), corners)


def spell(parts: Parts) -> str:
    """Return a formula as Excel spells it, without its `=`."""
    return "".join(part if isinstance(part, str) else _spell_reference(part) for part in parts)


def _spell_reference(reference: CellReference) -> str:
    cells = ":".join(map(_spell_corner, reference.corners))
    quoted = reference.sheet.replace("'", "''")
    return f"'{quoted}'!{cells}" if quoted else cells


def _spell_corner(corner: Corner) -> str:
    column = f"${letter(corner.column)}" if corner.fixed_column else letter(corner.column)
    row = f"${corner.row}" if corner.fixed_row else str(corner.row)
    return (column if corner.column else "") + (row if corner.row else "")


def with_references(parts: Parts, change: Callable[[CellReference], CellReference | str]) -> Parts:
    """Return the formula with each reference changed."""
    return tuple(part if isinstance(part, str) else change(part) for part in parts)


def copied(parts: Parts, down: int) -> Parts:
    """Return the formula as it reads when it is copied that many rows down."""

    def lowered(reference: CellReference) -> CellReference | str:
        rows = [each.row + down if each.row and not each.fixed_row else each.row for each in reference.corners]
        if any(row < 1 for row, corner in zip(rows, reference.corners, strict=True) if corner.row):
            return "#REF!"
        corners = (
            corner if row == corner.row else replace(corner, row=min(row, LAST_ROW), label="")
            for row, corner in zip(rows, reference.corners, strict=True)
        )
        return replace(reference, corners=tuple(corners))

    return with_references(parts, lowered)


def budget_labels(first_column: Mapping[int, str]) -> dict[int, str]:
    """Return what each row of a Year sheet is called. Every resource has the same lines, so its name goes first."""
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


def utf16_length(text: str) -> int:
    """Return a text's length as Excel counts it, which is two for most emoji."""
    return len(text.encode("utf-16-le")) // 2


def cut_title(title: str, length: int = LONGEST_TITLE) -> str:
    """Return as much of a sheet's name as Excel allows."""
    return title.encode("utf-16-le")[: 2 * length].decode("utf-16-le", "ignore").strip("' ")
