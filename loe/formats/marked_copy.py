"""A copy of an xlsx workbook with each problem and warning on its cell."""

import io
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable
from html import escape
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.cell.cell import MergedCell
from openpyxl.comments import Comment
from openpyxl.styles import PatternFill

from loe.formats.archive import ZipParts, elements, rewritten
from loe.formats.grid import bounds
from loe.formats.xlsx import NS, Xlsx, relations_of
from loe.rules.problems import Problem, Unreadable
from loe.rules.text import name_key

MOST_MERGED = 100_000
"""openpyxl makes an object of each merged cell, so a column merged to its last row takes a minute and a gigabyte."""

_AUTHOR = "loe check"
_RED = PatternFill("solid", fgColor="FFFFB3B3")
_AMBER = PatternFill("solid", fgColor="FFFFD580")
_MERGE = re.compile(rb'<(?:\w+:)?mergeCell ref="([^"]+)"')
_FORMULA_CELL = re.compile(r'<c r="(\w+)"( s="\d+")?>(<f[^<>]*/>|<f[^<>]*>[^<>]*</f>)(?:<v ?/>|<v></v>)')
_ONLY_SPACES = re.compile(r"<t>(?=\s+</t>)")
"""openpyxl leaves `xml:space` off a text of spaces alone, as between two bold words. Excel calls that damage."""
_COMMENT_WIDTH = 340
_LINE_HEIGHT = 20
_LINE_LENGTH = 45
"""About how many characters fit across a comment."""


def marked(data: bytes, problems: Iterable[Problem], remarks: Iterable[Problem], *, macros: bool = False) -> bytes:
    """Return a copy that opens at its Orders, with problems in red and remarks in amber, each with a comment.

    The marks of an earlier check are cleared. Every formula keeps its saved value.
    """
    source = Xlsx(ZipParts(data))
    _check_merges(source)
    with warnings.catch_warnings(action="ignore"):
        book = load_workbook(io.BytesIO(data), keep_vba=macros, rich_text=True)
    sheets: dict[str, Any] = {name_key(sheet.title): sheet for sheet in book.worksheets}
    orders = sheets.get("orders") or book.worksheets[0]
    for sheet in book.worksheets:
        _clear_marks(sheet, source)
        sheet.sheet_view.tabSelected = sheet is orders
    book.active = orders

    notes: dict[Any, list[str]] = defaultdict(list)
    for fill, lead, found in ((_RED, "Problem", problems), (_AMBER, "Warning", remarks)):
        for problem in found:
            cell = _cell(sheets.get(name_key(problem.sheet)) or orders, problem.cell or "A1")
            if problem.cell and not notes[cell]:
                cell.fill = fill
            notes[cell].append(f"{lead}: {problem.message}")
    for cell, lines in notes.items():
        _add_comment(cell, lines)

    if book.calculation:
        book.calculation.fullCalcOnLoad = source.never_calculated
    book.save(saved := io.BytesIO())
    with ZipFile(saved) as copy:
        parts = {sheet.path.lstrip("/"): sheet.title for sheet in sheets.values()}
        return rewritten(
            copy, {part: _mended(copy.read(part).decode(), source, title) for part, title in parts.items()}
        )


def _check_merges(source: Xlsx) -> None:
    merges = (block for part in source.sheet_parts.values() for block in _MERGE.findall(source.archive.read(part)))
    blocks = (bounds(block.decode()) for block in merges)
    if sum((bottom - top + 1) * (right - left + 1) for top, left, bottom, right in blocks) > MOST_MERGED:
        raise Unreadable(f"a workbook with over {MOST_MERGED:,} merged cells cannot be marked; unmerge the largest")


def _clear_marks(sheet: Any, source: Xlsx) -> None:
    """The comments are looked up in the file, since `iter_rows` could make a million cells to find them."""
    relations = relations_of(source.archive, source.sheet_parts[sheet.title]).values()
    for part in (relation.part for relation in relations if relation.kind == "comments"):
        for comment in source.archive.tree(part).iter(NS + "comment"):
            cell = sheet[comment.attrib["ref"]]
            if cell.comment and cell.comment.author == _AUTHOR:
                cell.comment = None
                cell.fill = PatternFill()


def _cell(sheet: Any, address: str) -> Any:
    """Return the cell, or the first of the merged block that it is in."""
    cell = sheet[address]
    if isinstance(cell, MergedCell):
        return next(block.start_cell for block in sheet.merged_cells.ranges if address in block)
    return cell


def _add_comment(cell: Any, lines: list[str]) -> None:
    """A comment of the player's own stays, at the top."""
    paragraphs = list(dict.fromkeys(lines))
    author = _AUTHOR
    if cell.comment:
        paragraphs.insert(0, cell.comment.text)
        author = cell.comment.author
    text = "\n\n".join(paragraphs)
    line_count = len(text) // _LINE_LENGTH + text.count("\n") + 2
    cell.comment = Comment(text, author, height=_LINE_HEIGHT * line_count, width=_COMMENT_WIDTH)


def _mended(xml: str, source: Xlsx, title: str) -> str:
    """Return a sheet that openpyxl saved, with the formulas' values that it dropped put back from the source."""
    saved = {}
    for cell in elements(source.archive.read(source.sheet_parts[title]), NS + "c"):
        if cell.find(NS + "f") is not None and (value := cell.findtext(NS + "v")) is not None:
            saved[cell.get("r")] = ("str", source.text(cell)) if cell.get("t") == "s" else (cell.get("t", "n"), value)

    def with_value(cell: re.Match[str]) -> str:
        address, style, formula = cell.groups("")
        kind, value = saved.get(address, ("n", ""))
        return f'<c r="{address}"{style} t="{escape(kind)}">{formula}<v>{escape(value)}</v>'

    return _ONLY_SPACES.sub('<t xml:space="preserve">', _FORMULA_CELL.sub(with_value, xml))
