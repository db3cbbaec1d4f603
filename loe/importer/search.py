"""Searches a tab or a text for the records of a power. Both are first laid out as rows of cells."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from loe.engine.orders.sentences.wordings import names_an_action
from loe.formats.grid import Grid, Origin, address, text_cell
from loe.formats.markup import TextLine, read_markup
from loe.importer.findings import PowerFindings, SourceCell
from loe.importer.lines import LineReader
from loe.importer.outline import DEATH_MARK, Outline
from loe.importer.phrases import PhraseReader
from loe.importer.rows import rows_of
from loe.importer.tables import Strips, runs, take_tables
from loe.importer.vocabulary import Vocabulary
from loe.rules import limits
from loe.workbooks.layout import MAGES
from loe.workbooks.read.cells import is_blank
from loe.workbooks.read.post_outline import settings

_STRUCK = "is struck through, so it is not read; if it should count, type it plainly"
_QUOTED = "is quoted, so it is not read; if it should count, type it plainly"
_FENCE = re.compile(r"```\w*")
_TABBED_LINE = re.compile(r"^[ \t]*+\S[^\t\n]*+\t[^\r\n]*", re.MULTILINE)
_CODE_MARK = re.compile(r"(```|\[/?code\]|</?pre>)", re.IGNORECASE)
_CELL = re.compile(r"\S+(?: \S+)*")


def search_grid(grid: Grid, origin: Origin, vocabulary: Vocabulary) -> PowerFindings:
    """Return all that can be found in one tab of a workbook, or in a CSV file."""
    findings = PowerFindings(origin, vocabulary, grid.mark)
    rows: Strips = {}
    for line in grid.lines:
        row = {
            at: SourceCell(cell, origin, address(line.number, at), line.number, hidden=line.hidden)
            for at, cell in line.cells.items()
            if not is_blank(cell) and not _FENCE.fullmatch(cell.text)
        }
        if row and all(source.cell.struck == "all" for source in row.values()):
            findings.list_skipped(row[min(row)], _STRUCK)
        elif row:
            rows[line.number] = row
    _merge_down(rows, grid)
    _search(rows, findings)
    return findings


def _merge_down(rows: Strips, grid: Grid) -> None:
    """Copy a cell that is merged down the rows of a table into each of them."""
    spans: dict[int, tuple[int, SourceCell]] = {}
    for number, row in rows.items():
        spans = {at: span for at, span in spans.items() if number <= span[0]}
        if len(row) > 1:
            for at, (_, source) in spans.items():
                row.setdefault(at, replace(source, number=number))
        for at, source in row.items():
            if corner := grid.merges.get((number, at)):
                spans[at] = (corner[0], source)


def _search(rows: Strips, findings: PowerFindings, *, is_text: bool = False) -> None:
    """Read the tables, then the lines that are left, and then apply the headings to both."""
    rows = {n: {at: replace(source, position=(n, at)) for at, source in row.items()} for n, row in rows.items()}
    section = findings.vocabulary.section(findings.origin.sheet)
    outline = Outline(rows, {} if is_text else _lane_of_each_column(rows), findings)
    signs = ((cell.number, DEATH_MARK.search(cell.cell.text)) for row in rows.values() for cell in row.values())
    findings.death_marks = {number: sign[0] for number, sign in signs if sign}  # Reading the rows drops emoji.
    take_tables(rows, findings, section)
    for lane in [rows] if is_text else _lanes(rows):
        LineReader(findings, section).read_rows([row[at] for at in sorted(row)] for _, row in sorted(lane.items()))
    outline.apply()
    findings.rows = rows_of(findings)


def _lane_of_each_column(rows: Strips) -> dict[int, int]:
    """Map each filled column to the first of its lane: the neighbouring columns up to an empty one."""
    return {at: run[0] for run in runs({at for row in rows.values() for at in row}) for at in run}


def _lanes(rows: Strips) -> list[Strips]:
    """Return the rows of each lane, so that lists which stand side by side are read one after the other."""
    lane_of = _lane_of_each_column(rows)
    opening_ends = [number for number, row in rows.items() if len(row) != 1][:1]
    lanes: dict[int, Strips] = {start: {number: {} for number in opening_ends} for start in lane_of.values()}
    for number, row in rows.items():
        for at, source in row.items():
            lanes[lane_of[at]].setdefault(number, {})[at] = source
    return list(lanes.values())


def search_text(text: str, origin: Origin, vocabulary: Vocabulary) -> PowerFindings:
    """Return all that can be found in a page or a post. A line with bars or tabs in it is a row of cells."""
    findings = PowerFindings(origin, vocabulary)
    rows: Strips = {}
    position = 0
    table = 0
    spoilers: tuple[str, ...] = ()
    partly_struck = set()
    phrases = PhraseReader(vocabulary)
    lines = list(read_markup(_columns_as_bars(text)))
    orders = {each.line for each in settings(lines, (), _has_a_verb) if each.is_under_orders and _has_a_verb(each.line)}
    for line in lines:
        cell, stands_out = text_cell(line.text), bool(line.heading or line.bold)
        where = f"line {line.number}"
        source = SourceCell(cell, origin, where, line.number, stands_out, line.italic, level=line.heading)
        if line in orders:
            findings.list_skipped(source, "is an order; submit it once the power has joined")
            continue
        if line.spoilers and line.spoilers != spoilers[: len(line.spoilers)] and not line.quoted:
            position += 2
            rows[position] = {1: replace(source.with_text(line.spoilers[-1]), stands_out=True, italic=False)}
        spoilers = line.spoilers
        position += 2 if line.after_gap or line.table != table else 1
        table = line.table
        if line.struck or line.quoted:
            if not phrases.is_story(source):
                findings.list_skipped(source, _STRUCK if line.struck else _QUOTED)
                if line.struck and not line.table and phrases.describe(line.text[: limits.NAME_LENGTH]).name:
                    rows[position] = {}  # The lines under it are not those of the record above it.
        elif not line.comment:
            if line.struck_words:
                partly_struck.add(source.address)
                findings.list_skipped(source.with_text(line.struck_words), _STRUCK)
            cells = line.cells or line.text.split("|", limits.COLUMNS)
            source = replace(source, width=len(cells))
            rows[position] = {at: source.with_text(cell.strip()) for at, cell in enumerate(cells, 1) if cell.strip()}
    _search(rows, findings, is_text=True)
    for record in findings.records:
        first = record.sources[0]
        if record.sheet == MAGES.name and first.address in partly_struck and not findings.values(record, "Name"):
            message = "this mage's name may be what is struck through; strike out the whole line, or type it plainly"
            findings.problems.append(first.problem(message))
    return findings


def _columns_as_bars(text: str) -> str:
    """Put bars between cells that tabs part, or that spaces line up in a code block. Lines keep their numbers."""
    parts = _CODE_MARK.split(_TABBED_LINE.sub(_tabs_as_bars, text))
    for at in range(2, len(parts), 4):
        parts[at] = "\n".join(_aligned(parts[at].split("\n")))
    return "".join(parts)


def _tabs_as_bars(line: re.Match[str]) -> str:
    """Rewrite a row that was pasted from a spreadsheet, whose first cell may be empty."""
    cells = line[0].split("\t")
    return " | ".join(cells) if cells[0] else _framed(cells)


def _framed(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _aligned(lines: list[str]) -> Iterator[str]:
    """Rewrite lined-up rows. In one with fewer cells than the header, each goes to the column where it starts."""
    starts: list[int] = []
    for line in lines:
        cells = {cell.start(): cell[0] for cell in _CELL.finditer(line)}
        if not 1 < len(cells) <= limits.COLUMNS or "|" in line:
            starts = []
            yield line
        elif len(cells) < len(starts) and cells.keys() <= set(starts):
            yield _framed([cells.get(start, "") for start in starts])
        elif len(cells) < len(starts):
            yield line
        else:
            has_blank_corner = not starts and min(cells) > 1
            starts = [0, *cells] if has_blank_corner else list(cells)
            yield _framed([cells.get(start, "") for start in starts])


def _has_a_verb(line: TextLine) -> bool:
    return names_an_action(line.text)
