"""A copy of a workbook with each problem and warning on its cell."""

import io
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from openpyxl import load_workbook
from openpyxl.cell.cell import MergedCell
from openpyxl.comments import Comment
from openpyxl.styles import PatternFill
from openpyxl.worksheet.cell_range import CellRange

from loe.rules.problems import Problem, Unreadable
from loe.rules.text import fold
from loe.workbooks.formats.archive import ZipParts
from loe.workbooks.formats.headings import Headings
from loe.workbooks.layout import DICE, ORDERS, POWER_SHEETS, SEALS, STATEMENT
from loe.workbooks.spec import Sheet

_AUTHOR = "loe check"
_RED, _AMBER = (PatternFill("solid", fgColor=colour) for colour in ("FFFFB3B3", "FFFFD580"))
_READ = {fold(sheet.name): sheet for sheet in (*POWER_SHEETS, STATEMENT, DICE, SEALS)}
MOST_MERGED = 100_000
"""openpyxl makes an object of each merged cell, so a column merged to its last row takes a minute and a gigabyte."""
_MERGE = re.compile(rb'<mergeCell ref="([^"]+)"')
_LINE = 45
"""About how many characters fit across a comment."""


def marked(data: bytes, problems: Iterable[Problem], remarks: Iterable[Problem], *, macros: bool = False) -> bytes:
    """Problems are red and remarks amber, each with a comment. The marks of an earlier check are cleared.

    Saving drops every formula's value, so in the cells that loe reads the value takes the formula's place. Other
    formulas stay, and are worked out again when the copy is opened, which is at its Orders.
    """
    _check_merges(ZipParts(data))
    with warnings.catch_warnings(action="ignore"):
        book = load_workbook(io.BytesIO(data), keep_vba=macros, rich_text=True)
        values = load_workbook(io.BytesIO(data), data_only=True)
    sheets = {fold(sheet.title): sheet for sheet in book.worksheets}
    for key, sheet in sheets.items():
        _clear_marks(sheet)
        if key in _READ:
            _keep_values(sheet, values[sheet.title], _READ[key])

    orders: Any = sheets[fold(ORDERS.name)]
    notes: dict[Any, list[str]] = defaultdict(list)
    for fill, lead, found in ((_RED, "Problem", problems), (_AMBER, "Warning", remarks)):
        for problem in found:
            cell = _cell(sheets.get(fold(problem.sheet)) or orders, problem.cell or "A1")
            if problem.cell and not notes[cell]:
                cell.fill = fill
            notes[cell].append(f"{lead}: {problem.message}")
    for cell, lines in notes.items():
        own = cell.comment
        text = "\n\n".join([*([own.text] if own else []), *dict.fromkeys(lines)])
        height = 20 * (len(text) // _LINE + text.count("\n") + 2)
        cell.comment = Comment(text, own.author if own else _AUTHOR, height, width=340)
    book.active = orders
    for sheet in book.worksheets:
        sheet.sheet_view.tabSelected = sheet is orders
    book.save(copy := io.BytesIO())
    return copy.getvalue()


def _check_merges(archive: ZipParts) -> None:
    sheets = (archive.read(part) for part in archive.namelist() if part.startswith("xl/worksheets/"))
    sizes = (CellRange(block.decode()).size for sheet in sheets for block in _MERGE.findall(sheet))
    if sum(size["rows"] * size["columns"] for size in sizes) > MOST_MERGED:
        raise Unreadable(f"a workbook with over {MOST_MERGED:,} merged cells cannot be marked; unmerge the largest")


def _filled(sheet: Any) -> list[Any]:
    """The cells that exist. `iter_rows` would make a million more on a sheet that is formatted to its last row."""
    return list(sheet._cells.values())


def _clear_marks(sheet: Any) -> None:
    for cell in _filled(sheet):
        if cell.comment and cell.comment.author == _AUTHOR:
            cell.comment, cell.fill = None, PatternFill()


def _keep_values(sheet: Any, values: Any, layout: Sheet) -> None:
    headings, cells = Headings(layout), _filled(sheet)
    named = ((cell.column, headings.find(str(cell.value))) for cell in cells if cell.data_type == "s")
    inputs = {at for at, column in named if column and not column.shown}
    for cell in cells:
        if cell.data_type == "f" and (layout.labelled or cell.column in inputs):
            saved = values[cell.coordinate]
            if saved.value is not None:
                cell.value, cell.data_type = saved.value, saved.data_type
            elif saved.data_type != "n":
                cell.value = None


def _cell(sheet: Any, address: str) -> Any:
    """The cell, or the first of the merged block that it is in."""
    if isinstance(cell := sheet[address], MergedCell):
        return next(block.start_cell for block in sheet.merged_cells.ranges if address in block)
    return cell
