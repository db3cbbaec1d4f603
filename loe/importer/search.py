"""A tab or a text as rows of pieces, and all that can be found in them."""

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from loe.engine.orders.sentences.verbs import verbs_for
from loe.formats.grid import Grid, Origin, address, text_cell
from loe.formats.markup import TextLine, read_markup
from loe.importer.findings import Fact, ParsedRecord, PowerFindings, SourceCell, is_story
from loe.importer.lines import DASHES, LineReader, as_line
from loe.importer.outline import Outline, death_marks, point_out_marks, refuse_struck_names, set_apart
from loe.importer.phrases import PhraseReader
from loe.importer.tables import Block, Strips, find_blocks, is_numbering, with_bars
from loe.importer.vocabulary import FIGURE, TOTAL, HeaderVocabulary
from loe.rules import limits
from loe.workbooks.layout import BUDGET, UNITS
from loe.workbooks.read.cells import is_blank
from loe.workbooks.read.posts import titled_lines

_FENCE = re.compile(r"```\w*")


def search_grid(grid: Grid, origin: Origin, vocabulary: HeaderVocabulary) -> PowerFindings:
    findings = PowerFindings(mark=grid.mark)
    rows: Strips = {}
    for line in grid.lines:
        row = {
            at: SourceCell(cell, origin, address(line.number, at), line.number, hidden=line.hidden)
            for at, cell in line.cells.items()
            if not is_blank(cell) and not _FENCE.fullmatch(cell.text)
        }
        if row and all(piece.cell.struck == "all" for piece in row.values()):
            _leave_out(row[min(row)], "is struck through", findings)
        elif row:
            rows[line.number] = row
    _merge_down(rows, grid)
    _search(rows, vocabulary, origin, findings)
    return findings


def _merge_down(rows: Strips, grid: Grid) -> None:
    """A cell that is merged down the rows of a table counts in each."""
    spans: dict[int, tuple[int, SourceCell]] = {}
    for number, row in rows.items():
        spans = {at: span for at, span in spans.items() if number <= span[0]}
        if len(row) > 1:
            for at, (_, piece) in spans.items():
                row.setdefault(at, replace(piece, number=number))
        for at, piece in row.items():
            if corner := grid.merges.get((number, at)):
                spans[at] = (corner[0], piece)


def search_text(text: str, origin: Origin, vocabulary: HeaderVocabulary) -> PowerFindings:
    """A line with bars or tabs in it is a row of cells, whether or not it is marked up as a table."""
    findings = PowerFindings()
    rows: Strips = {}
    position = 0
    table = 0
    spoilers: tuple[str, ...] = ()
    partly_struck = set()
    phrases = PhraseReader(vocabulary)
    lines = list(read_markup(with_bars(text)))
    orders = set(filter(_has_a_verb, titled_lines(lines, titles=(), is_order=_has_a_verb)))
    for line in lines:
        piece = _line_piece(line, line.text, origin)
        if line in orders:
            message = f"'{piece.text[: limits.NAME_LENGTH]}' is an order; submit it once the power has joined"
            findings.warnings.append(piece.problem(message, "skipped-row"))
            continue
        if line.spoilers and line.spoilers != spoilers[: len(line.spoilers)] and not line.quoted:
            position += 2
            rows[position] = {1: replace(_line_piece(line, line.spoilers[-1], origin), stands_out=True, italic=False)}
        spoilers = line.spoilers
        position += 2 if line.after_gap or line.table != table else 1
        table = line.table
        if line.struck or line.quoted:
            if not is_story(piece, vocabulary):
                _leave_out(piece, "is struck through" if line.struck else "is quoted", findings)
                if line.struck and not line.table and phrases.describe(line.text[: limits.NAME_LENGTH]).name:
                    rows[position] = {}  # The lines under it are not those of the thing above it.
        elif not line.comment:
            if line.struck_words:
                partly_struck.add(piece.address)
                _leave_out(_line_piece(line, line.struck_words, origin), "is struck through", findings)
            cells = line.cells or line.text.split("|", limits.COLUMNS)
            row = {at: _line_piece(line, cell.strip(), origin) for at, cell in enumerate(cells, 1) if cell.strip()}
            rows[position] = row
    _search(rows, vocabulary, origin, findings, is_text=True)
    refuse_struck_names(findings, partly_struck, vocabulary)
    return findings


def _has_a_verb(line: TextLine) -> bool:
    return any(map(verbs_for, line.text.split()))


def _line_piece(line: TextLine, text: str, origin: Origin) -> SourceCell:
    stands_out = bool(line.heading or line.bold)
    return SourceCell(
        text_cell(text), origin, f"line {line.number}", line.number, stands_out, line.italic, level=line.heading
    )


def _leave_out(piece: SourceCell, why: str, findings: PowerFindings) -> None:
    message = f"'{piece.text[: limits.NAME_LENGTH]}' {why}, so it is not read; if it should count, type it plainly"
    findings.warnings.append(piece.problem(message, "skipped-row"))


def _search(
    rows: Strips, vocabulary: HeaderVocabulary, origin: Origin, findings: PowerFindings, *, is_text: bool = False
) -> None:
    rows = {n: {at: replace(piece, spot=(n, at)) for at, piece in row.items()} for n, row in rows.items()}
    section = vocabulary.section(origin.sheet)
    outline = Outline(rows, {} if is_text else _lane_of_each_column(rows), origin, vocabulary)
    marks = death_marks(rows)
    blocks = find_blocks(rows, vocabulary, section)
    for block in blocks:
        _take_block(block, vocabulary, findings)
    findings.has_table = bool(blocks)
    phrases = PhraseReader(vocabulary)
    for lane in [rows] if is_text else _lanes(rows):
        reader = LineReader(findings, vocabulary, section)
        for row in lane.values():
            if row:
                reader.read(as_line([row[at] for at in sorted(row)], findings, vocabulary, phrases))
            else:
                reader.pass_table()
        reader.finish()
    set_apart(outline.parts(findings), findings, vocabulary)
    point_out_marks(findings, marks, vocabulary)


def _lane_of_each_column(rows: Strips) -> dict[int, int]:
    lane_of: dict[int, int] = {}
    for at in sorted({at for row in rows.values() for at in row}):
        lane_of[at] = lane_of.get(at - 1, at)
    return lane_of


def _lanes(rows: Strips) -> Iterator[Strips]:
    """Lists that stand side by side have an empty column between them, and are read one after the other."""
    lane_of = _lane_of_each_column(rows)
    lanes: dict[int, Strips] = defaultdict(dict)
    first_data = next((number for number, row in rows.items() if len(row) != 1), None)
    for number, row in rows.items():
        for at, piece in row.items():
            lanes[lane_of[at]].setdefault(number, {})[at] = piece
    for start in sorted(lanes):
        marked = lanes[start] if first_data is None else {first_data: {}} | lanes[start]
        yield dict(sorted(marked.items()))


def _take_block(block: Block, vocabulary: HeaderVocabulary, findings: PowerFindings) -> None:
    for at, name in block.columns.items():
        if name == "Count" and not vocabulary.is_mapped(block.header[at].text) and is_numbering(block, at):
            label = block.header[at].text
            message = (
                f'\'{label}\' could count or only number the rows; say which, with --map "{label}=Count" or "{label}="'
            )
            findings.problems.append(block.header[at].problem(message))
    for at, piece in block.header.items():
        is_reported = at != block.key and any(at in record for record in block.records.values())
        if FIGURE.search(piece.text) and not is_reported and not vocabulary.column(block.sheet, piece.text):
            findings.skip(piece)
    for remarks in block.remarks:
        findings.skip(remarks[min(remarks)], " | ".join(remarks[at].text for at in sorted(remarks)))
    for record in block.records.values():
        thing = ParsedRecord(block.sheet, [record[at] for at in sorted(record)])
        for at, piece in sorted(record.items()):
            header = block.header.get(at)
            if piece.text in DASHES:
                continue
            if at == block.key:
                thing.facts.append(Fact(block.columns[at], piece.cell, piece, header))
            elif header:
                thing.facts.append(Fact(header.text, piece.cell, piece, header))
            else:
                findings.skip(piece)
        if not TOTAL.fullmatch(thing.pieces[0].text):
            findings.things.append(thing)
        elif totals := [f for f in thing.facts if vocabulary.column(UNITS.name, f.label) == "Total cost"]:
            findings.army_totals += totals
        elif block.sheet != BUDGET.name or len(record) > 1:
            message = "this was taken for a row of totals and is not read; if it is not one, give it another name"
            findings.warnings.append(thing.pieces[0].problem(message, "skipped-row"))
