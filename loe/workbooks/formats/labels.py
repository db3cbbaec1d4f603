"""A grid read as labels in one column with their values beside them, which make a single row."""

from collections import defaultdict

from loe.rules.problems import Unreadable
from loe.rules.rows import Row
from loe.rules.text import listing
from loe.workbooks.formats.grid import Cell, Grid, GridRow, Origin, address
from loe.workbooks.formats.headings import Headings
from loe.workbooks.formats.table import Table, hidden_row
from loe.workbooks.formats.values import decimal_mark, is_blank, read_cells
from loe.workbooks.spec import Column


def read_labels(grid: Grid, headings: Headings, origin: Origin) -> Table:
    """The row is number 1, and its `letters` hold each value's whole address."""
    if all(is_blank(cell) for line in grid.lines for cell in line.cells.values()):
        return Table([Row({}, 1, origin.file, origin.sheet)])
    left = _label_column(grid, headings)
    lines = {address(line.number, left): line for line in grid.lines if left in line.cells}
    labels = {at: line.cells[left] for at, line in lines.items()}
    matched, problems = headings.match(labels, origin, "label")
    known = {column: lines[at] for at, column in matched.items()}
    right = _value_column(known, left)

    cells: dict[str, Cell] = {}
    addresses: dict[str, str] = {}
    warnings = []
    for column, line in known.items():
        beside = max(right, grid.merges.get((line.number, left), (0, left))[1] + 1)
        addresses[column.name] = address(line.number, beside)
        if not column.shown and (cell := line.cells.get(beside)) and not is_blank(cell):
            cells[column.name] = cell
            if line.hidden:
                warnings.append(hidden_row(origin, addresses[column.name]))
    if len(known) == 1 and headings.named(cells.values()):
        raise Unreadable("the labels run across this sheet; put them down one column, with their values in the next")

    mark = decimal_mark(cells.items(), grid.mark)
    texts, faults = read_cells(cells, addresses, origin, mark)
    row = Row(texts, 1, origin.file, origin.sheet, addresses, mark, tuple(faults), tuple(warnings))
    problems += headings.missing(labels, origin, "label")
    return Table([row], frozenset(addresses), problems, headings.near_misses(labels, origin, "label"))


def _label_column(grid: Grid, headings: Headings) -> int:
    named: dict[int, set[str]] = defaultdict(set)
    for line in grid.lines:
        for at, cell in line.cells.items():
            if column := headings.find(cell.text):
                named[at].add(column.name)
    if not named:
        names = listing(headings.required or [headings.columns[0].name])
        raise Unreadable(f"no labels were found; put labels such as {names} in one column and their values in the next")
    return max(sorted(named), key=lambda at: (len(named[at].intersection(headings.required)), len(named[at])))


def _value_column(known: dict[Column, GridRow], left: int) -> int:
    """The nearest column with anything beside a label, unless that is the labels' own help and no value is filled."""
    nearest = min((at for line in known.values() for at in line.cells if at > left), default=left + 1)
    helps = (
        column.help in line.cells[nearest].text
        for column, line in known.items()
        if column.help and nearest in line.cells
    )
    return left + 1 if any(helps) else nearest
