"""Finds the tables in a grid or a text: stacked or side by side, with their records running down or across."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TypeAlias

from msgspec import Struct, field

from loe.importer.findings import Fact, ParsedRecord, PowerFindings, SourceCell
from loe.importer.vocabulary import DASHES, FIGURE, LEVEL, RESOURCE, TOTAL, Vocabulary, is_rank
from loe.rules.remedies import Remap
from loe.workbooks.layout import ASSETS, BUDGET, MAGES, SPELLBOOK, UNITS
from loe.workbooks.read.table import totals_row

Strip: TypeAlias = dict[int, SourceCell]
"""The cells of one row by column or, where records run across, of one column by row."""
Strips: TypeAlias = dict[int, Strip]
_RECORDS_TRIED = 3
"""How many of the strips under a possible header are looked at."""


class _Table(Struct):
    """A table of one sheet's records. `key` is the position of their names, which may have no header."""

    sheet: str
    header: Strip
    columns: dict[int, str]
    key: int | None
    last: int
    """The number of its last strip so far."""
    body: dict[int, Strip] = field(default_factory=dict)
    remarks: list[Strip] = field(default_factory=list)
    """Where records run across, a last column that is no record."""

    @property
    def span(self) -> range:
        """The positions from its first column to its last."""
        positions = [*self.header, *self.columns]
        return range(min(positions), max(positions) + 1)


def take_tables(rows: Strips, findings: PowerFindings, section: str) -> None:
    """Move the tables from the rows to the findings. `section` is the sheet that the tab is named for."""
    vocabulary = findings.vocabulary
    down = _Scan(rows, vocabulary, section, across=False).tables()
    columns: Strips = defaultdict(dict)
    for number, row in rows.items():
        for at, source in row.items() if len(row) > 1 else ():
            columns[at][number] = source
    across = _Scan(dict(columns), vocabulary, section, across=True).tables()
    for strip in (strip for table in across for strip in (table.header, *table.body.values(), *table.remarks)):
        for number, at in (source.position for source in strip.values()):
            del rows[number][at]
    for table in down + across:
        findings.has_table = True
        _add_records(table, findings)


class _Scan(Struct):
    """One pass over the strips, in which each open table takes what lies under its header."""

    strips: Strips
    vocabulary: Vocabulary
    section: str
    across: bool

    def tables(self) -> list[_Table]:
        found: list[_Table] = []
        active: list[_Table] = []
        numbers = sorted(self.strips)
        for index, number in enumerate(numbers):
            strip = self.strips[number]
            below = [self.strips[n] for n in numbers[index + 1 : index + 1 + _RECORDS_TRIED]]
            for table in list(self._headers(strip, below, number)):
                span = table.span
                active = [other for other in active if other.span.stop <= span.start or span.stop <= other.span.start]
                active.append(table)
                found.append(table)
                for at in table.header:
                    del strip[at]
            active = [table for table in active if table.last == number or self._continues(table, strip, number)]
            if len(strip) == 1:
                self.section = self.vocabulary.section(next(iter(strip.values())).text) or self.section
        for table in found:
            while self.across and table.body and self._is_remarks(table, table.body[max(table.body)]):
                table.remarks.append(table.body.pop(max(table.body)))
        # Labels down a column with one value each are lines, and are read as such.
        return [table for table in found if not self.across or len(table.body) > 1]

    def _is_remarks(self, table: _Table, strip: Strip) -> bool:
        """Whether nothing in the strip is as a record would have it. A resource with blank figures is a record."""
        if table.sheet != BUDGET.name:
            return not self._fits(table, strip)
        values = [source.text for at, source in strip.items() if at != table.key]
        is_resource = table.key in strip and RESOURCE.fullmatch(strip[table.key].text)
        return not is_resource and any(map(str.isalpha, "".join(values))) and not any(map(FIGURE.fullmatch, values))

    def _continues(self, table: _Table, strip: Strip, number: int) -> bool:
        """Take the strip's record, if it has one, and return whether the table is still open.

        After a gap, only what looks like a record is one.
        """
        span = table.span
        record = {at: source for at, source in strip.items() if at in span}
        if not record:
            return not self.across
        if len(record) == 1 and not self._fits(table, record):
            return not self.across and not self.vocabulary.section(next(iter(record.values())).text)
        if number != table.last + 1 and not self._fits(table, record):
            return False
        table.body[number] = record
        table.last = number
        for at in record:
            del strip[at]
        return True

    def _headers(self, strip: Strip, below: list[Strip], number: int) -> Iterator[_Table]:
        """Yield a table for each header in the strip, of the sheet that knows most of its columns."""
        if len(strip) == 1 and not (below and min(strip) - 1 in below[0]):
            return
        for header in self._groups(strip, below):
            if any(FIGURE.fullmatch(source.text) for source in header.values()):
                continue
            readings = (self._as_header(sheet.name, header, below, number) for sheet in self.vocabulary.tables)
            if tables := [table for table in readings if table]:
                yield max(tables, key=lambda table: (len(table.columns), table.sheet == self.section))

    def _groups(self, strip: Strip, below: list[Strip]) -> Iterator[Strip]:
        """Split a strip into possible headers: at each header for names, and at a gap unless more headers follow."""
        group: Strip = {}
        keys = {at for at, source in strip.items() if self.vocabulary.is_key(source.text)}
        for run in ({at: strip[at] for at in stretch} for stretch in runs(strip)):
            carries_on = not keys.isdisjoint(group) and keys.isdisjoint(run) and self._is_more_headers(run)
            if group and not (carries_on or self._is_spaced_budget(group, run, below)):
                yield group
                group = {}
            for at, source in run.items():
                if at in keys and not keys.isdisjoint(group) and at - 2 in group and at + 1 in run:
                    yield group
                    group = {}
                group[at] = source
        if group:
            yield group

    def _is_more_headers(self, run: Strip) -> bool:
        texts = [source.text for source in run.values()]
        if self.across or any(map(FIGURE.fullmatch, texts)):
            return False
        return self.vocabulary.is_label(texts[0]) or bool(self.vocabulary.column(BUDGET.name, texts[0]))

    def _is_spaced_budget(self, group: Strip, run: Strip, below: list[Strip]) -> bool:
        """Whether the gap is only an empty row in a budget that has its resources across."""
        gap = range(max(group) + 1, min(run))
        if not self.across or len(gap) > 1 or any(gap[0] in strip for strip in below):
            return False
        columns = [self.vocabulary.column(BUDGET.name, source.text) for source in (group[max(group)], run[min(run)])]
        return all(columns) and columns[1] != "Resource"

    def _as_header(self, sheet: str, header: Strip, below: list[Strip], number: int) -> _Table | None:
        columns = {at: name for at, source in header.items() if (name := self.vocabulary.column(sheet, source.text))}
        if not columns:
            return None
        key_name = "Resource" if sheet == BUDGET.name else "Name"
        key = next((at for at, name in columns.items() if name == key_name), None)
        is_named = key is not None
        if key is None and below:  # The names are in the first column, under a blank or an unknown word.
            unknown = (at for at in (min(header) - 1, min(header)) if at not in columns and at in below[0])
            key = next((at for at in unknown if not FIGURE.fullmatch(below[0][at].text)), None)
        if key is not None:
            columns[key] = key_name
        table = _Table(sheet, header, columns, key, number)
        if len(set(columns.values())) < 2:
            return None
        if is_named and sheet in (self.section, BUDGET.name):
            return table
        if sheet == SPELLBOOK.name:
            return table if "Magic" in columns.values() and "spell" in header[min(header)].text.lower() else None
        if sheet == BUDGET.name and not any(key in strip and RESOURCE.fullmatch(strip[key].text) for strip in below):
            return None
        if sheet == MAGES.name and "Rank" not in columns.values() and sheet != self.section:
            return None
        return table if any(self._fits(table, strip) for strip in below) else None

    def _fits(self, table: _Table, record: Strip) -> bool:
        """Whether some cell holds what only a record of that sheet would hold."""
        cells = [(name, record[at].text) for at, name in table.columns.items() if at in record]
        if table.sheet == BUDGET.name:
            has_figure = any(FIGURE.match(text) for name, text in cells if name != "Resource")
            return has_figure and table.key in record and not FIGURE.fullmatch(record[table.key].text)
        if table.sheet == ASSETS.name:
            return any(self.vocabulary.item(text) for name, text in cells if name == "Name")
        if table.sheet == UNITS.name:
            figures = (text for name, text in cells if name in ("Base cost", "TL", "ML"))
            return any(map(FIGURE.fullmatch, figures)) or any(LEVEL.fullmatch(text) for _, text in cells)
        ranks = (text for name, text in cells if name == "Rank")
        magic = (text for name, text in cells if name == "Magic")
        return any(map(is_rank, ranks)) or any(map(self.vocabulary.is_magic, magic))


def runs(positions: Iterable[int]) -> list[list[int]]:
    """Return each stretch of neighbouring positions."""
    stretches = groupby(enumerate(sorted(positions)), lambda each: each[1] - each[0])
    return [[at for _, at in stretch] for _, stretch in stretches]


def _add_records(table: _Table, findings: PowerFindings) -> None:
    """Add a table's records to the findings, and list whatever else it holds."""
    vocabulary = findings.vocabulary
    for at, header in table.header.items():
        label = header.text
        if table.columns.get(at) == "Count" and not vocabulary.is_mapped(label) and _is_numbering(table, at):
            message = f"'{label}' could count or only number the rows; rename it to Count, or delete it"
            findings.problems.append(header.problem(message, remedy=Remap(label, ("Count", ""))))
        is_listed_later = at != table.key and any(at in strip for strip in table.body.values())
        if FIGURE.search(label) and not is_listed_later and not vocabulary.column(table.sheet, label):
            findings.list_unread(header)
    for remarks in table.remarks:
        findings.list_unread(remarks[min(remarks)], " | ".join(remarks[at].text for at in sorted(remarks)))
    width = max(header.position[1] for header in table.header.values())
    for strip in table.body.values():
        record = _record(table, strip, findings)
        first = record.sources[0]
        if not TOTAL.fullmatch(first.text) and not (table.key in strip and TOTAL.fullmatch(strip[table.key].text)):
            findings.records.append(record)
            if 0 < first.width < width and FIGURE.fullmatch(record.sources[-1].text):
                message = "this row is shorter than its header, so its last cells are taken to be blank; check that"
                findings.warnings.append(first.problem(message, "short-row"))
        elif totals := [fact for fact in record.facts if vocabulary.column(UNITS.name, fact.label) == "Total cost"]:
            findings.army_totals += totals
        elif table.sheet != BUDGET.name or len(strip) > 1:
            findings.warnings.append(totals_row(first.origin, first.address))


def _is_numbering(table: _Table, at: int) -> bool:
    """Whether a column before the names only counts the records off: 1, 2, 3."""
    figures = [record[at].text for record in table.body.values() if at in record]
    counts_off = len(figures) > 1 and figures == [str(number) for number in range(1, len(figures) + 1)]
    return counts_off and table.key is not None and at < table.key


def _record(table: _Table, strip: Strip, findings: PowerFindings) -> ParsedRecord:
    record = ParsedRecord(table.sheet, [strip[at] for at in sorted(strip)], columns=set(table.columns.values()))
    for at, source in sorted(strip.items()):
        header = table.header.get(at)
        label = table.columns[at] if at == table.key else header and header.text
        if source.text in DASHES:
            continue
        if label:
            record.facts.append(Fact(label, source.cell, source, header))
        else:
            findings.list_unread(source)
    return record
