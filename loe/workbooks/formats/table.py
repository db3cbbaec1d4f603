"""A grid read as a table: a header, wherever it is, and the rows under it."""

from collections.abc import Iterator

from msgspec import Struct, field

from loe.rules import limits
from loe.rules.numbers import Mark
from loe.rules.problems import Problem, Unreadable
from loe.rules.rows import Row
from loe.rules.text import fold, listing
from loe.workbooks.formats.grid import TITLE_ROWS, TOO_LONG, Cell, Grid, GridRow, Merges, Origin, address, letter
from loe.workbooks.formats.headings import Headings
from loe.workbooks.formats.totals import Totals
from loe.workbooks.formats.values import decimal_mark, is_blank, read_cells
from loe.workbooks.spec import Column


class Table(Struct, frozen=True):
    """The rows of a sheet, the known columns that it has, and whatever concerns the sheet as a whole."""

    rows: list[Row] = field(default_factory=list)
    columns: frozenset[str] = frozenset()
    problems: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)


class _Entry(Struct, frozen=True):
    """A line's cells by column name, and the names of those that a merge brought down from above."""

    line: GridRow
    cells: dict[str, Cell]
    merged: list[str]


def read_table(grid: Grid, headings: Headings, origin: Origin) -> Table:
    start = _find_header(grid.lines, headings)
    if start is None:
        if all(is_blank(cell) for line in grid.lines for cell in line.cells.values()):
            return Table()
        names = listing(headings.required or [headings.columns[0].name])
        raise Unreadable(f"no header row was found; above the rows, add one that names the columns, such as {names}")
    header, body = grid.lines[start], grid.lines[start + 1 :]
    titles = {address(header.number, at): cell for at, cell in header.cells.items()}
    matched, problems = headings.match(titles, origin, "column")
    columns = {at: column for at in sorted(header.cells) if (column := matched.get(address(header.number, at)))}
    letters = {column.name: letter(at) for at, column in columns.items()}
    inputs = {at: column for at, column in columns.items() if not column.shown}
    warnings = headings.near_misses(titles, origin, "column")
    for line in grid.lines[:start]:
        if _looks_like_data(line, inputs):
            message = "this row is above the header, so it is not read; if it should be, move it below"
            warnings.append(origin.problem(message, address(line.number, min(line.cells)), code="skipped-row"))

    ignored = columns.keys() - inputs.keys()
    if any(at not in ignored and not is_blank(cell) for line in body for at, cell in line.cells.items()):
        problems += headings.missing(titles, origin, "column")

    entries = [entry for entry in _entries(body, inputs, grid.merges) if not _repeats_header(entry, headings)]
    mark = decimal_mark((item for entry in entries for item in entry.cells.items()), grid.mark)
    totals = Totals(headings.required, mark)
    rows = []
    for entry in entries:
        first = min(entry.line.cells)
        verdict = totals.judge(entry.cells, entry.line.cells[first])
        if verdict == "data":
            rows.append(_row(entry, header, letters, origin, mark))
        elif verdict == "doubtful":
            message = "this was taken for a row of totals and is not read; if it is not one, give it another name"
            warnings.append(origin.problem(message, address(entry.line.number, first), code="skipped-row"))
    if len(rows) > limits.ROWS:
        raise Unreadable(TOO_LONG)
    return Table(rows, frozenset(letters), problems, warnings)


def _find_header(lines: list[GridRow], headings: Headings) -> int | None:
    """The first line that names every required column and one more; failing that, the one that comes closest."""
    required = set(headings.required)
    best, most = None, (0, 1 if required else 0)
    for index, line in enumerate(lines[:TITLE_ROWS]):
        named = headings.named(line.cells.values())
        if named >= required and len(named) > 1:
            return index
        if (score := (len(named & required), len(named))) > most:
            best, most = index, score
    return best


def _looks_like_data(line: GridRow, inputs: dict[int, Column]) -> bool:
    """Whether a line above the header is more than a title, as after a sort that took the header along."""
    required = {at: column for at, column in inputs.items() if column.required}
    if not required or not required.keys() <= line.cells.keys():
        return False
    if choices := {at: column.choices for at, column in required.items() if column.choices}:
        return any(fold(line.cells[at].text) in map(fold, words) for at, words in choices.items())
    return any(line.cells[at].text.isdigit() for at in inputs.keys() & line.cells.keys())


def _entries(lines: list[GridRow], inputs: dict[int, Column], merges: Merges) -> Iterator[_Entry]:
    """The lines with something in a column that is read. A cell merged down several of them counts in each."""
    spans: dict[str, tuple[int, Cell]] = {}
    for line in lines:
        own = {at: cell for at, cell in line.cells.items() if at in inputs and not is_blank(cell)}
        if not own:
            continue
        cells = {inputs[at].name: cell for at, cell in own.items()}
        merged = {name: cell for name, (last, cell) in spans.items() if line.number <= last and name not in cells}
        for at, cell in own.items():
            if corner := merges.get((line.number, at)):
                spans[inputs[at].name] = corner[0], cell
        yield _Entry(line, cells | merged, list(merged))


def _repeats_header(entry: _Entry, headings: Headings) -> bool:
    return all(name in entry.cells for name in headings.required) and all(
        (column := headings.find(cell.text)) and column.name == name for name, cell in entry.cells.items()
    )


def _row(entry: _Entry, header: GridRow, letters: dict[str, str], origin: Origin, mark: Mark) -> Row:
    line = entry.line
    addresses = {name: f"{letters[name]}{line.number}" for name in entry.cells}
    cells, problems = read_cells(entry.cells, addresses, origin, mark)
    if header.fields and (last := max(line.cells)) > header.fields:
        message = "this row has more cells than the header; put quotes around any cell that holds a comma or semicolon"
        problems.append(origin.problem(message, address(line.number, last)))
    warnings = [
        origin.problem(f"this {name} is merged with the one above, and counts for each row", at, name, "merged-cell")
        for name, at in addresses.items()
        if name in entry.merged
    ]
    if line.hidden:
        warnings.append(hidden_row(origin, next(iter(addresses.values()))))
    return Row(cells, line.number, origin.file, origin.sheet, letters, mark, tuple(problems), tuple(warnings))


def hidden_row(origin: Origin, cell: str) -> Problem:
    message = "this row is hidden or filtered out, and still counts; if it should not, delete it"
    return origin.problem(message, cell, code="hidden-row")
