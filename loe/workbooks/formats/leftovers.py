"""The filled cells of a table that no column takes."""

from collections import defaultdict

from loe.rules.problems import Problem
from loe.workbooks.formats.grid import GridRow, Origin, address
from loe.workbooks.formats.headings import Headings
from loe.workbooks.formats.unread import unread, unread_block
from loe.workbooks.formats.values import is_blank
from loe.workbooks.spec import Column


def by_column(lines: list[GridRow]) -> dict[int, list[GridRow]]:
    """For each column that holds anything, the lines that fill it."""
    filling = defaultdict(list)
    for line in lines:
        for at, cell in line.cells.items():
            if not is_blank(cell):
                filling[at].append(line)
    return dict(sorted(filling.items()))


def unread_titles(lines: list[GridRow], headings: Headings, origin: Origin) -> list[Problem]:
    """One warning for all that is above the header."""
    cells = [
        (line.number, at, cell.text)
        for line in lines
        for at, cell in line.cells.items()
        if not is_blank(cell) and not headings.is_silenced(cell.text)
    ]
    if not cells:
        return []
    rows, columns, texts = zip(*cells, strict=True)
    first = address(min(rows), min(columns))
    last = address(max(rows), max(columns))
    return [unread_block(origin, texts[0], first, last, is_title=True)]


def familiar_columns(columns: dict[int, Column], headings: Headings) -> dict[int, str]:
    """The names of those that are read or that loe filled in."""
    has_estimates = _has_shown_columns(columns, headings)
    return {at: column.name for at, column in columns.items() if has_estimates or not column.shown}


def unread_columns(
    header: GridRow, body: list[GridRow], familiar: dict[int, str], headings: Headings, origin: Origin
) -> list[Problem]:
    """A warning for each column of the body that is filled, and is neither read nor loe's own."""
    warnings = []
    for at, lines in by_column(body).items():
        title = header.cells.get(at)
        if title is None or is_blank(title):
            text = lines[0].cells[at].text
            if not headings.is_silenced(text):
                warnings.append(unread_block(origin, text, address(lines[0].number, at), address(lines[-1].number, at)))
        elif at not in familiar and not headings.is_silenced(title.text):
            warnings.append(unread(origin, "column", title.text, address(header.number, at)))
    return warnings


def _has_shown_columns(columns: dict[int, Column], headings: Headings) -> bool:
    """Whether the sheet is loe's own or a copy of it, and not a player's that happens to have an `Ether cost`."""
    present = sum(column.shown for column in columns.values())
    return headings.written_by_loe or 2 * present > sum(column.shown for column in headings.columns)
