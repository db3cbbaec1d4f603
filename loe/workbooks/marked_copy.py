"""A copy of a workbook with each problem and warning on its cell."""

import io
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.cell.cell import MergedCell
from openpyxl.comments import Comment
from openpyxl.styles import PatternFill
from openpyxl.worksheet.cell_range import CellRange

from loe.formats.archive import ZipParts
from loe.formats.xlsx import Xlsx
from loe.rules.problems import Problem, Unreadable
from loe.rules.text import name_key
from loe.workbooks.layout import DICE, ORDERS, POWER_SHEETS, SEALS, STATEMENT
from loe.workbooks.layout.spec import Sheet
from loe.workbooks.read.headings import Headings

MOST_MERGED = 100_000
"""openpyxl makes an object of each merged cell, so a column merged to its last row takes a minute and a gigabyte."""

_AUTHOR = "loe check"
_RED = PatternFill("solid", fgColor="FFFFB3B3")
_AMBER = PatternFill("solid", fgColor="FFFFD580")
_READ = {name_key(sheet.name): sheet for sheet in (*POWER_SHEETS, STATEMENT, DICE, SEALS)}
_MERGE = re.compile(rb'<mergeCell ref="([^"]+)"')
_COMMENT = re.compile(rb'<(?:\w+:)?comment [^<>]*?\bref="([A-Z]+[0-9]+)"')
_ONLY_SPACES = re.compile(rb"<t>(?=\s+</t>)")
_COMMENT_WIDTH = 340
_LINE_HEIGHT = 20
_LINE_LENGTH = 45
"""About how many characters fit across a comment."""


def marked(data: bytes, problems: Iterable[Problem], remarks: Iterable[Problem], *, macros: bool = False) -> bytes:
    """Problems are red and remarks amber, each with a comment. The marks of an earlier check are cleared.

    Saving drops every formula's value, so in the cells that loe reads the value takes the formula's place. Other
    formulas stay, and are worked out again when the copy is opened, which is at its Orders.
    """
    archive = ZipParts(data)
    _check_merges(archive)
    with warnings.catch_warnings(action="ignore"):
        book = load_workbook(io.BytesIO(data), keep_vba=macros, rich_text=True)
        values = load_workbook(io.BytesIO(data), data_only=True)
    sheets: dict[str, Any] = {name_key(sheet.title): sheet for sheet in book.worksheets}
    commented = _commented(archive)
    source = Xlsx(archive)
    for key, sheet in sheets.items():
        _clear_marks(sheet, commented)
        if key in _READ:
            cells = [sheet[address] for address in source.addresses(sheet.title)]
            _keep_values(cells, values[sheet.title], _READ[key])

    orders = sheets.get(name_key(ORDERS.name)) or book.worksheets[0]
    notes: dict[Any, list[str]] = defaultdict(list)
    for fill, lead, found in ((_RED, "Problem", problems), (_AMBER, "Warning", remarks)):
        for problem in found:
            cell = _cell(sheets.get(name_key(problem.sheet)) or orders, problem.cell or "A1")
            if problem.cell and not notes[cell]:
                cell.fill = fill
            notes[cell].append(f"{lead}: {problem.message}")
    for cell, lines in notes.items():
        _add_comment(cell, lines)
    book.active = orders
    for sheet in book.worksheets:
        sheet.sheet_view.tabSelected = sheet is orders
    copy = io.BytesIO()
    book.save(copy)
    return _with_spaces_kept(copy)


def _check_merges(archive: ZipParts) -> None:
    sheets = (archive.read(part) for part in archive.namelist() if part.startswith("xl/worksheets/"))
    sizes = (CellRange(block.decode()).size for sheet in sheets for block in _MERGE.findall(sheet))
    if sum(size["rows"] * size["columns"] for size in sizes) > MOST_MERGED:
        raise Unreadable(f"a workbook with over {MOST_MERGED:,} merged cells cannot be marked; unmerge the largest")


def _commented(archive: ZipParts) -> set[str]:
    """The addresses that have a comment on any sheet. `iter_rows` would make a million cells to find them."""
    parts = (archive.read(part) for part in archive.namelist() if "comment" in part and part.endswith(".xml"))
    return {address.decode() for part in parts for address in _COMMENT.findall(part)}


def _clear_marks(sheet: Any, addresses: Iterable[str]) -> None:
    for address in addresses:
        cell = sheet[address]
        if cell.comment and cell.comment.author == _AUTHOR:
            cell.comment = None
            cell.fill = PatternFill()


def _keep_values(cells: list[Any], values: Any, layout: Sheet) -> None:
    headings = Headings(layout)
    named = ((cell.column, headings.find(str(cell.value))) for cell in cells if cell.data_type == "s")
    inputs = {at for at, column in named if column and not column.shown}
    for cell in cells:
        if cell.data_type == "f" and (layout.labelled or cell.column in inputs):
            saved = values[cell.coordinate]
            if saved.value is not None:
                cell.value = saved.value
                cell.data_type = saved.data_type
            elif saved.data_type != "n":
                cell.value = None


def _cell(sheet: Any, address: str) -> Any:
    """The cell, or the first of the merged block that it is in."""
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


def _with_spaces_kept(saved: io.BytesIO) -> bytes:
    """openpyxl leaves `xml:space` off a text of spaces alone, as between two bold words. Excel calls that damage."""
    mended = io.BytesIO()
    with ZipFile(saved) as source, ZipFile(mended, "w") as target:
        for part in source.infolist():
            content = source.read(part)
            if part.filename.endswith(".xml"):
                content = _ONLY_SPACES.sub(b'<t xml:space="preserve">', content)
            target.writestr(part, content)
    return mended.getvalue()
