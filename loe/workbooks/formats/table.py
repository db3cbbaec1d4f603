"""A grid read as a table: a header, wherever it is, and the rows under it."""

from collections.abc import Iterator
from itertools import chain, pairwise

from msgspec import Struct, field

from loe.rules.numbers import Mark
from loe.rules.problems import Problem, Unreadable
from loe.rules.rows import Row
from loe.rules.text import fold, listing, tidy
from loe.workbooks.formats.grid import TITLE_ROWS, Cell, Grid, GridRow, Merges, Origin, address, check_length, letter
from loe.workbooks.formats.headings import Headings
from loe.workbooks.formats.leftovers import by_column, familiar_columns, unread_columns, unread_titles
from loe.workbooks.formats.remarks import is_remark, is_struck_out
from loe.workbooks.formats.totals import Totals
from loe.workbooks.formats.values import decimal_mark, is_blank, read_cells
from loe.workbooks.spec import Column


class SheetTable(Struct, frozen=True):
    """The rows of a sheet, the known columns that it has, and whatever concerns the sheet as a whole."""

    rows: list[Row] = field(default_factory=list)
    columns: frozenset[str] = frozenset()
    problems: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    header: int = 0
    """The number of its row."""
    headings: dict[int, str] = field(default_factory=dict)
    """By where they stand, the proper names of loe's columns."""
    own: dict[int, str] = field(default_factory=dict)
    """By where they stand, the headings of the other columns that hold anything."""


class _Entry(Struct, frozen=True):
    """A line's cells by column name, and the names of those that a merge brought down from above."""

    line: GridRow
    cells: dict[str, Cell]
    merged: list[str]

    @property
    def address(self) -> str:
        return address(self.line.number, min(self.line.cells))


def read_table(grid: Grid, headings: Headings, origin: Origin) -> SheetTable:
    start = _find_header(grid.lines, headings)
    if start is None:
        if all(is_remark(line, {}) for line in grid.lines):
            return SheetTable()
        names = listing(headings.required or [headings.columns[0].name])
        message = f"no header row was found; above the rows, add one that names the columns, such as {names}"
        if origin.takes_mapping:
            message += ', or say what yours are with --map "YOURS=COLUMN"'
        raise Unreadable(message)
    header = grid.lines[start]
    titles = {address(header.number, at): cell for at, cell in header.cells.items()}
    named = {at: column for at, cell in header.cells.items() if (column := headings.find(cell.text))}
    body = [line for line in grid.lines[start + 1 :] if not is_remark(line, named)]

    filled = by_column(body).keys()
    matched, problems = headings.match(titles, origin, "column", {address(header.number, at) for at in filled})
    columns = {at: named[at] for at in sorted(named) if address(header.number, at) in matched}
    inputs = {at: column for at, column in columns.items() if not column.shown}
    letters = {column.name: letter(at) for at, column in columns.items()}
    shown = columns.keys() - inputs.keys()
    if filled - shown:
        problems += headings.missing(titles, origin, "column")

    misspellings = headings.near_misses(titles, origin, "column")
    warnings = misspellings + _above_header(grid.lines[:start], inputs, headings, origin)
    entries = list(_entries(body, inputs, grid.merges))
    kept, mark = _data_entries(entries, headings, origin, grid.mark, warnings)
    check_length(len(kept), origin.sheet)

    skipped = {entry.line.number for entry in entries} - {entry.line.number for entry in kept}
    counted = [line for line in body if line.number not in skipped]
    named_already = {fault.cell for fault in (*misspellings, *problems)}
    familiar = familiar_columns(columns, headings)
    warnings += [w for w in unread_columns(header, counted, familiar, headings, origin) if w.cell not in named_already]
    rows = [_row(entry, header, letters, origin, mark) for entry in kept]
    others = sorted((filled | header.cells.keys()) - familiar.keys())
    own = {at: tidy(header.cells.get(at, Cell("text")).text) for at in others}
    return SheetTable(rows, frozenset(letters), problems, warnings, header.number, familiar, own)


def _above_header(lines: list[GridRow], inputs: dict[int, Column], headings: Headings, origin: Origin) -> list[Problem]:
    warnings = []
    titles = []
    for line in lines:
        if _looks_like_data(line, inputs):
            message = "this row is above the header, so it is not read; if it should be, move it below"
            warnings.append(origin.problem(message, address(line.number, min(line.cells)), code="skipped-row"))
        elif not is_remark(line, {}):
            titles.append(line)
    return warnings + unread_titles(titles, headings, origin)


def _data_entries(
    entries: list[_Entry], headings: Headings, origin: Origin, implied: Mark, warnings: list[Problem]
) -> tuple[list[_Entry], Mark]:
    """All but repeated headers, totals and what is struck out; and the decimal mark of their figures."""
    standing = []
    for entry in entries:
        if is_struck_out({name: cell for name, cell in entry.cells.items() if name not in entry.merged}):
            message = "this row is struck through, so it does not count; if it should, take the line off"
            warnings.append(origin.problem(message, entry.address, code="struck-through"))
        elif not _repeats_header(entry, headings):
            standing.append(entry)
    mark = decimal_mark((item for entry in standing for item in entry.cells.items()), implied)
    totals = Totals(headings.required, mark)
    kept = []
    for entry in standing:
        verdict = totals.judge(entry.cells, entry.line.cells[min(entry.line.cells)])
        if verdict == "data":
            kept.append(entry)
        elif verdict == "doubtful":
            message = "this was taken for a row of totals and is not read; if it is not one, give it another name"
            warnings.append(origin.problem(message, entry.address, code="skipped-row"))
    return kept, mark


def _find_header(lines: list[GridRow], headings: Headings) -> int | None:
    """The first line that names every required column and one more; failing that, the one that comes closest.

    A title or a pair of labels may name two columns too, so a line gives way to the next if that names more.
    """
    required = set(headings.required)
    namings = (headings.named(line.cells.values()) for line in lines[:TITLE_ROWS])
    best = None
    best_score = (0, 1 if required else 0)
    for index, (named, following) in enumerate(pairwise(chain(namings, [set[str]()]))):
        if named >= required and len(named) > 1 and not following > named:
            return index
        score = (len(named & required), len(named))
        if score > best_score:
            best = index
            best_score = score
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
    if any(name not in entry.cells for name in headings.required):
        return False
    return all(headings.named([cell]) == {name} for name, cell in entry.cells.items())


def _row(entry: _Entry, header: GridRow, letters: dict[str, str], origin: Origin, mark: Mark) -> Row:
    line = entry.line
    addresses = {name: f"{letters[name]}{line.number}" for name in entry.cells}
    cells, problems = read_cells(entry.cells, addresses, origin, mark)
    last = max(line.cells)
    if header.fields and last > header.fields:
        message = "this row has more cells than the header; put quotes around any cell that holds a comma or semicolon"
        problems.append(origin.problem(message, address(line.number, last)))
    warnings = [
        origin.problem(f"this {name} is merged with the one above, and counts for each row", at, name, "merged-cell")
        for name, at in addresses.items()
        if name in entry.merged
    ]
    if line.hidden:
        warnings.append(hidden_row(origin, next(iter(addresses.values()))))
    return Row(
        cells,
        number=line.number,
        file=origin.file,
        sheet=origin.sheet,
        letters=letters,
        mark=mark,
        problems=tuple(problems),
        warnings=tuple(warnings),
    )


def hidden_row(origin: Origin, cell: str) -> Problem:
    message = "this row is hidden or filtered out, and still counts; if it should not, delete it"
    return origin.problem(message, cell, code="hidden-row")
