"""Rows that hold no data on purpose: comments, the markup around a pasted table, and rows that are struck out."""

import re

from loe.workbooks.formats.grid import Cell, GridRow
from loe.workbooks.formats.values import NOTE, is_blank
from loe.workbooks.spec import Column

_OPENINGS = ("//", "```", "~~~")
_RULE = re.compile(r"[-=:|+ ]+")


def is_remark(line: GridRow, columns: dict[int, Column]) -> bool:
    """A `// comment`, a code fence, or the `|---|` line of a Markdown table. A Note may start in any way."""
    texts = {at: cell.text.strip() for at, cell in sorted(line.cells.items()) if not is_blank(cell)}
    if not texts:
        return True
    at, first = next(iter(texts.items()))
    if first.startswith(_OPENINGS):
        return at not in columns or columns[at].name != NOTE
    return all(_RULE.fullmatch(text) for text in texts.values()) and any(len(text) > 1 for text in texts.values())


def is_struck_out(cells: dict[str, Cell]) -> bool:
    """Whether all of a row is struck through. A Note beside it may say why."""
    deciding = [cell for name, cell in cells.items() if name != NOTE] or list(cells.values())
    return all(cell.struck == "all" for cell in deciding)
