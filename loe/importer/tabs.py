"""Chooses how each part of a file is read: as one of loe's own sheets, or by searching it for records."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePath

from loe.formats.grid import Origin
from loe.importer.findings import PowerFindings
from loe.importer.rows import count_in_name
from loe.importer.search import search_grid, search_text
from loe.importer.vocabulary import HeaderVocabulary
from loe.rules.problems import Refused
from loe.rules.rows import Cells, Row
from loe.rules.sheet_names import READ_ME
from loe.rules.text import name_key, tidy
from loe.workbooks.layout import ASSETS, BUDGET, MAGES, POWER, SPELLBOOK, UNITS, Sheet
from loe.workbooks.read.cells import UNREAD
from loe.workbooks.read.headings import heading_key, proper_sheet_name
from loe.workbooks.read.spreadsheet import Spreadsheet, refusing
from loe.workbooks.read.table import SheetTable

SEARCHED_SHEETS = {sheet.name: sheet for sheet in (POWER, BUDGET, MAGES, UNITS, SPELLBOOK, ASSETS)}
"""The sheets whose records are found in any layout."""
_MOST_TABS = 30
"""Any more are listed as unread."""


def search_text_file(book: Spreadsheet, vocabulary: HeaderVocabulary) -> PowerFindings:
    """Search a file of text. It is CSV if its name says so, or if only that reading finds a table."""
    origin = Origin(book.name, takes_mapping=True)
    if PurePath(book.name).suffix.lower() in (".csv", ".tsv"):
        return search_grid(book.grid(is_heading=vocabulary.is_heading), origin, vocabulary)
    with refusing(origin):
        findings = search_text(book.text or "", origin, vocabulary)
    if not findings.has_table:
        with suppress(Refused):
            grid = book.grid(is_heading=vocabulary.is_heading)
            has_header = any(sum(vocabulary.is_heading(c.text) for c in line.cells.values()) > 1 for line in grid.lines)
            if has_header and (as_csv := search_grid(grid, origin, vocabulary)).has_table:
                return as_csv
    return findings


def search_tabs(book: Spreadsheet, vocabulary: HeaderVocabulary) -> Iterator[PowerFindings]:
    """Search the tabs of a workbook, and yield those that are better read so than as one of loe's sheets."""
    is_template = book.has(POWER.name)
    misspelt = {warning.sheet for warning in book.near_misses(SEARCHED_SHEETS)} if is_template else set()
    for title in book.sheet_names[:_MOST_TABS]:
        meant = book.mapping.get(heading_key(title), title)
        name = proper_sheet_name(meant)
        sheet = SEARCHED_SHEETS.get(name or "")
        if not meant or name_key(title) == name_key(READ_ME) or tidy(title) in misspelt or (name and not sheet):
            continue
        own = book.table(sheet) if sheet else None
        if sheet and own and _is_plain(own, sheet, vocabulary):
            continue
        try:
            findings = search_grid(book.grid(title), Origin(book.name, tidy(title), takes_mapping=True), vocabulary)
        except Refused:  # A damaged tab is reported by the sheet's own reader, or listed as unread.
            continue
        if sheet and own:
            is_wanted = _is_better(findings, own, sheet)
        elif is_template:
            # Beside loe's own sheets, another list of the same things may be a draft or an old copy.
            is_wanted = bool(findings.rows) and not any(
                book.named_table(SEARCHED_SHEETS[s]).rows for s in findings.rows
            )
        else:
            is_wanted = bool(findings.rows) or sheet is not ASSETS  # The first line of Assets is no power's title.
        if is_wanted:
            yield findings


def _is_plain(table: SheetTable, sheet: Sheet, vocabulary: HeaderVocabulary) -> bool:
    """Whether the sheet's own reader takes all of a tab, so that no search could find more."""
    is_whole = not table.problems and not table.warnings and len(_complete(table.rows, sheet)) == len(table.rows)
    may_count_heads = any(row.cells.keys() & {"Batch size", "Total cost"} for row in table.rows)
    lists_others = sheet is ASSETS and not all(vocabulary.item(row.cells.get("Name", "")) for row in table.rows)
    return is_whole and not (may_count_heads or lists_others or _counted_names(table.rows))


def _is_better(findings: PowerFindings, own: SheetTable, sheet: Sheet) -> bool:
    """Whether the search found more in a tab than the sheet's `own` reader did."""
    if findings.has_inactive or findings.rows.keys() - {sheet.name, POWER.name}:
        return True
    if sheet is POWER:
        return False
    headers = [fact.header for record in findings.records for fact in record.facts if fact.header]
    own_rows = {row.number for row in own.rows}
    faulty = own_rows - {row.number for row in _complete(own.rows, sheet)}
    headings = {headed.heading.number for headed in findings.headed}
    if any(header.number in own_rows for header in headers) or (faulty and faulty <= headings):
        return True  # The own reader took headers or headings for rows.
    rows = findings.rows.get(sheet.name, [])
    complete = 0 if own.problems else len(_complete(own.rows, sheet))
    if len(_complete(rows, sheet)) != complete:
        return len(_complete(rows, sheet)) > complete
    read = {header.address for header in headers} - {warning.cell for warning in findings.warnings}
    reads_more = any(warning.code == UNREAD and warning.cell in read for warning in own.warnings)
    counts_heads = [row.cells.get("Batches") for row in rows] != [row.cells.get("Batches") for row in own.rows]
    finds_counts = _counted_names(rows) < _counted_names(own.rows)
    return reads_more or finds_counts or (counts_heads and bool(complete and findings.notes))


def _complete(rows: list[Row], sheet: Sheet) -> list[Row]:
    return [row for row in rows if all(map(Cells(row).has, sheet.required))]


def _counted_names(rows: list[Row]) -> int:
    return sum(count_in_name(row.cells.get("Name", "")) is not None for row in rows)
