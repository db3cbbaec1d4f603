"""Finds the tables in a grid or a text: stacked or side by side, with their records running down or across."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import TypeAlias

from msgspec import Struct, field

from loe.importer.findings import SourceCell
from loe.importer.vocabulary import FIGURE, LEVEL, RESOURCE, HeaderVocabulary, is_rank
from loe.rules import limits
from loe.workbooks.layout import ASSETS, BUDGET, MAGES, SPELLBOOK, UNITS

Strip: TypeAlias = dict[int, SourceCell]
"""The pieces of one row by column or, where records run across, of one column by row."""
Strips: TypeAlias = dict[int, Strip]

_RECORDS_TRIED = 3
"""How many of the strips under a possible header are looked at."""


class Block(Struct):
    """A table. `key` is the position of its records' names, which may have no header."""

    sheet: str
    header: Strip
    columns: dict[int, str]
    key: int | None
    last: int
    """The strip of its latest record."""
    records: dict[int, Strip] = field(default_factory=dict)
    remarks: list[Strip] = field(default_factory=list)
    """Where records run across, a last column that is no record."""

    @property
    def span(self) -> range:
        positions = [*self.header, *self.columns]
        return range(min(positions), max(positions) + 1)


def find_blocks(rows: Strips, vocabulary: HeaderVocabulary, section: str) -> list[Block]:
    """Takes each table's pieces out of the rows. `section` is the sheet that the tab's name announces, if any."""
    down = _Scan(rows, vocabulary, section, across=False).blocks()
    columns: Strips = defaultdict(dict)
    for number, row in rows.items():
        for at, piece in row.items() if len(row) > 1 else ():
            columns[at][number] = piece
    across = _Scan(dict(columns), vocabulary, section, across=True).blocks()
    for block in across:
        for at, strip in ((block.last, block.header), *block.records.items()):
            for number in strip:
                del rows[number][at]
        for remarks in block.remarks:
            for piece in remarks.values():
                del rows[piece.spot[0]][piece.spot[1]]
    return down + across


def runs(strip: Strip) -> Iterator[Strip]:
    """Each stretch of neighbouring pieces."""
    run: Strip = {}
    for at in sorted(strip):
        if run and at - 1 not in run:
            yield run
            run = {}
        run[at] = strip[at]
    if run:
        yield run


class _Scan:
    """One pass over the strips, in which each open table takes what lies under its header."""

    def __init__(self, strips: Strips, vocabulary: HeaderVocabulary, section: str, *, across: bool) -> None:
        self._strips = strips
        self._numbers = sorted(strips)
        self._vocabulary = vocabulary
        self._section = section
        self._across = across

    def blocks(self) -> list[Block]:
        found: list[tuple[int, Block]] = []
        active: list[Block] = []
        for index, number in enumerate(self._numbers):
            strip = self._strips[number]
            below = [self._strips[n] for n in self._numbers[index + 1 : index + 1 + _RECORDS_TRIED]]
            for block in list(self._headers(strip, below, number)):
                span = block.span
                active = [other for other in active if other.span.stop <= span.start or span.stop <= other.span.start]
                active.append(block)
                found.append((number, block))
                for at in block.header:
                    del strip[at]
            active = [block for block in active if block.last == number or self._continues(block, strip, number)]
            if len(strip) == 1:
                self._section = self._vocabulary.section(next(iter(strip.values())).text) or self._section
        for number, block in found:
            block.last = number
            while self._across and block.records and self._is_remarks(block, block.records[max(block.records)]):
                block.remarks.append(block.records.pop(max(block.records)))
        # Labels down a column with one value each are lines, and are read as such.
        return [block for _, block in found if not self._across or len(block.records) > 1]

    def _is_remarks(self, block: Block, strip: Strip) -> bool:
        """Nothing in it is as a record would have it, and it is not a resource whose figures are left blank."""
        if block.sheet != BUDGET.name:
            return not self._fits(block, strip)
        values = [piece.text for at, piece in strip.items() if at != block.key]
        is_resource = block.key in strip and RESOURCE.fullmatch(strip[block.key].text)
        return not is_resource and any(map(str.isalpha, "".join(values))) and not any(map(FIGURE.fullmatch, values))

    def _continues(self, block: Block, strip: Strip, number: int) -> bool:
        """Takes the strip's record, if it has one. After a gap, only what looks like a record is one."""
        span = block.span
        record = {at: piece for at, piece in strip.items() if at in span}
        if not record:
            return not self._across
        is_next = number == block.last + 1
        if len(record) == 1 and not self._fits(block, record):
            return not self._across and not self._vocabulary.section(next(iter(record.values())).text)
        if not is_next and not self._fits(block, record):
            return False
        block.records[number] = record
        block.last = number
        for at in record:
            del strip[at]
        return True

    def _headers(self, strip: Strip, below: list[Strip], number: int) -> Iterator[Block]:
        if len(strip) == 1 and not (below and min(strip) - 1 in below[0]):
            return
        for header in self._groups(strip, below):
            if any(FIGURE.fullmatch(piece.text) for piece in header.values()):
                continue
            readings = (self._as_header(sheet.name, header, below, number) for sheet in self._vocabulary.tables)
            if blocks := [block for block in readings if block]:
                yield max(blocks, key=lambda block: (len(block.columns), block.sheet == self._section))

    def _groups(self, strip: Strip, below: list[Strip]) -> Iterator[Strip]:
        """A table starts at each header for names. It goes on past an empty column only if more headers follow."""
        group: Strip = {}
        has_key = False
        for run in runs(strip):
            if group and not (self._carries_on(run, has_key=has_key) or self._is_spaced_budget(group, run, below)):
                yield group
                group = {}
                has_key = False
            for at, piece in run.items():
                is_key = self._vocabulary.is_key(piece.text)
                if is_key and has_key and at - 2 in group and at + 1 in run:
                    yield group
                    group = {}
                group[at] = piece
                has_key = has_key or is_key
        if group:
            yield group

    def _carries_on(self, run: Strip, *, has_key: bool) -> bool:
        texts = [piece.text for piece in run.values()]
        if self._across or not has_key or any(self._vocabulary.is_key(t) or FIGURE.fullmatch(t) for t in texts):
            return False
        return self._vocabulary.is_label(texts[0]) or bool(self._vocabulary.column(BUDGET.name, texts[0]))

    def _is_spaced_budget(self, group: Strip, run: Strip, below: list[Strip]) -> bool:
        """A budget with its resources across may have an empty row between its lines."""
        gap = range(max(group) + 1, min(run))
        if not self._across or len(gap) > 1 or any(gap[0] in strip for strip in below):
            return False
        columns = [self._vocabulary.column(BUDGET.name, piece.text) for piece in (group[max(group)], run[min(run)])]
        return all(columns) and columns[1] != "Resource"

    def _as_header(self, sheet: str, header: Strip, below: list[Strip], number: int) -> Block | None:
        columns = {at: name for at, piece in header.items() if (name := self._vocabulary.column(sheet, piece.text))}
        if not columns:
            return None
        key_name = "Resource" if sheet == BUDGET.name else "Name"
        key = next((at for at, name in columns.items() if name == key_name), None)
        is_named = key is not None
        if key is None:
            key = _unheaded_key(header, columns, below)
        if key is not None:
            columns[key] = key_name
        block = Block(sheet, header, columns, key, number)
        if len(set(columns.values())) < 2:
            return None
        if is_named and sheet in (self._section, BUDGET.name):
            return block
        if sheet == SPELLBOOK.name:
            return block if "Magic" in columns.values() and "spell" in header[min(header)].text.lower() else None
        if sheet == BUDGET.name and not any(key in strip and RESOURCE.fullmatch(strip[key].text) for strip in below):
            return None
        if sheet == MAGES.name and "Rank" not in columns.values() and sheet != self._section:
            return None
        return block if any(self._fits(block, strip) for strip in below) else None

    def _fits(self, block: Block, record: Strip) -> bool:
        """Whether some cell holds what only a record of that sheet would hold."""
        cells = [(name, record[at].text) for at, name in block.columns.items() if at in record]
        if block.sheet == BUDGET.name:
            has_figure = any(FIGURE.match(text) for name, text in cells if name != "Resource")
            return has_figure and block.key in record and not FIGURE.fullmatch(record[block.key].text)
        if block.sheet == ASSETS.name:
            return any(self._vocabulary.item(text) for name, text in cells if name == "Name")
        if block.sheet == UNITS.name:
            figures = (text for name, text in cells if name in ("Base cost", "TL", "ML"))
            return any(map(FIGURE.fullmatch, figures)) or any(LEVEL.fullmatch(text) for _, text in cells)
        ranks = (text for name, text in cells if name == "Rank")
        magic = (text for name, text in cells if name == "Magic")
        return any(map(is_rank, ranks)) or any(map(self._vocabulary.is_magic, magic))


def _unheaded_key(header: Strip, columns: dict[int, str], below: list[Strip]) -> int | None:
    """Names with no known header are in the first column: under a blank corner, or under a word of the player's."""
    first = min(header)
    for at in (first - 1, first):
        if at not in columns and below and at in below[0] and not FIGURE.fullmatch(below[0][at].text):
            return at
    return None


def is_numbering(block: Block, at: int) -> bool:
    """Whether a column before the names only counts the records off: 1, 2, 3."""
    figures = [record[at].text for record in block.records.values() if at in record]
    if block.key is None or at > block.key or len(figures) < 2 or figures[0] != "1":
        return False
    return all(a.isdecimal() and len(a) < 9 and b == str(int(a) + 1) for a, b in pairwise(figures))


_TABBED_LINE = re.compile(r"^[ \t]*+\S[^\t\n]*+\t[^\r\n]*", re.MULTILINE)
_CODE_MARK = re.compile(r"(```|\[/?code\]|</?pre>)", re.IGNORECASE)
_CELL = re.compile(r"\S+(?: \S+)*")


def with_bars(text: str) -> str:
    """Every line keeps its number. Spaces line cells up only in a code block, whose letters are equally wide."""
    parts = _CODE_MARK.split(_TABBED_LINE.sub(_tabs_as_bars, text))
    for at in range(2, len(parts), 4):
        parts[at] = "\n".join(_aligned(parts[at].split("\n")))
    return "".join(parts)


def _tabs_as_bars(line: re.Match[str]) -> str:
    """Of cells that were pasted from a spreadsheet, the first may be empty."""
    cells = line[0].rstrip().split("\t")
    return " | ".join(cells) if cells[0] else _framed(cells)


def _aligned(lines: list[str]) -> Iterator[str]:
    """A line with fewer cells than the one that began its table has each under the column that starts where it does."""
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


def _framed(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"
