"""A grid read as labels in one column with their values beside them, which make a single row."""

from collections import defaultdict
from collections.abc import Iterator

from loe.rules.problems import Problem, Unreadable
from loe.rules.rows import Row
from loe.rules.text import listing
from loe.workbooks.formats.grid import Grid, GridRow, Origin, address
from loe.workbooks.formats.headings import Headings
from loe.workbooks.formats.leftovers import by_column
from loe.workbooks.formats.remarks import is_remark
from loe.workbooks.formats.table import SheetTable, hidden_row
from loe.workbooks.formats.unread import unread, unread_block
from loe.workbooks.formats.values import decimal_mark, is_blank, read_cells


def read_labels(grid: Grid, headings: Headings, origin: Origin) -> SheetTable:
    """The row is number 1, and its `letters` hold each value's whole address."""
    if all(is_blank(cell) for line in grid.lines for cell in line.cells.values()):
        return SheetTable([Row({}, 1, origin.file, origin.sheet)])
    left = _label_column(grid, headings)
    lines = {address(line.number, left): line for line in grid.lines if left in line.cells}
    labels = {at: line.cells[left] for at, line in lines.items()}
    right = _value_column([line for line in lines.values() if headings.find(line.cells[left].text)], left, headings)
    places = {at: max(right, _last_merged(grid, line, left) + 1) for at, line in lines.items()}
    values = {at: cell for at, line in lines.items() if (cell := line.cells.get(places[at])) and not is_blank(cell)}
    matched, problems = headings.match(labels, origin, "label", values.keys())

    addresses = {column.name: address(lines[at].number, places[at]) for at, column in matched.items()}
    given = {at: column.name for at, column in matched.items() if at in values and not column.shown}
    cells = {name: values[at] for at, name in given.items()}
    hidden = tuple(hidden_row(origin, addresses[name]) for at, name in given.items() if lines[at].hidden)
    if len(matched) == 1 and headings.named(cells.values()):
        raise Unreadable("the labels run across this sheet; put them down one column, with their values in the next")

    mark = decimal_mark(cells.items(), grid.mark)
    texts, faults = read_cells(cells, addresses, origin, mark)
    row = Row(texts, 1, origin.file, origin.sheet, addresses, mark, tuple(faults), hidden)
    problems += headings.missing(labels, origin, "label")

    warnings = headings.near_misses(labels, origin, "label")
    named_already = {fault.cell for fault in (*warnings, *problems)}
    warnings += [
        unread(origin, "label", labels[at].text, at)
        for at in values
        if at not in named_already and at not in matched and not headings.is_silenced(labels[at].text)
    ]
    accounted = {at for at, label in labels.items() if at in values or not headings.is_unknown(label.text)}
    accounted |= named_already | {address(lines[at].number, places[at]) for at in values}
    warnings += _stray_cells(grid, accounted, headings, origin)
    return SheetTable([row], frozenset(addresses), problems, warnings)


def _last_merged(grid: Grid, line: GridRow, column: int) -> int:
    """The last column that the cell covers."""
    return grid.merges.get((line.number, column), (line.number, column))[1]


def _stray_cells(grid: Grid, accounted: set[str], headings: Headings, origin: Origin) -> Iterator[Problem]:
    """One warning for each column with cells that are no label, value or help."""
    helps = {column.help for column in headings.columns}
    for column, lines in by_column([line for line in grid.lines if not is_remark(line, {})]).items():
        texts = {address(line.number, column): line.cells[column].text for line in lines}
        if not helps.isdisjoint(texts.values()):
            # Another version may word some of the help differently, so its place beside a label is what counts.
            lines = [line for line in lines if not headings.named(line.cells.values())]
        places = (address(line.number, column) for line in lines)
        stray = [at for at in places if at not in accounted and not headings.is_silenced(texts[at])]
        if stray:
            yield unread_block(origin, texts[stray[0]], stray[0], stray[-1])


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


def _value_column(labelled: list[GridRow], left: int, headings: Headings) -> int:
    """The nearest column with anything beside a label, unless that is the labels' own help and no value is filled."""
    nearest = min((at for line in labelled for at in line.cells if at > left), default=left + 1)
    texts = [line.cells[nearest].text for line in labelled if nearest in line.cells]
    is_help = any(column.help in text for column in headings.columns if column.help for text in texts)
    return left + 1 if is_help else nearest
