"""Reads a power from a file in any layout: `recast` gives the file loe's own sheets, and `read_recast` reads them."""

import re
from collections.abc import Iterator, Set
from contextlib import suppress
from pathlib import PurePath

from msgspec import Struct, field
from msgspec.structs import replace

from loe.engine.model.power import Power
from loe.engine.orders.sentences.wordings import names_an_action
from loe.formats.grid import Cell, Grid, Origin, address
from loe.formats.markup import TextLine, read_markup
from loe.importer.findings import PowerFindings, SourceCell
from loe.importer.lines import LineReader
from loe.importer.outline import DEATH_MARK, Outline, point_out_headings, point_out_signs
from loe.importer.phrases import PhraseReader
from loe.importer.rows import count_in_name, rows_of
from loe.importer.tables import Strips, runs, take_tables
from loe.importer.vocabulary import Vocabulary
from loe.reports.budget import first_year
from loe.reports.profile import PowerCheck, PowerProfile
from loe.rules import limits
from loe.rules.amounts import PP, ZERO
from loe.rules.calendar import parse_turn
from loe.rules.catalogue import Catalogue
from loe.rules.house import HouseRules
from loe.rules.magic import Categories
from loe.rules.numbers import format_number, round_up
from loe.rules.problems import Problem, Refused, parsed, refuse_if
from loe.rules.remedies import Remap, WayOut
from loe.rules.rows import Cells, Row
from loe.rules.sheet_names import READ_ME
from loe.rules.text import join_with_and, name_key, tidy
from loe.workbooks.layout import ASSETS, BUDGET, BUILDS, CASTINGS, MAGES, POWER, SPELLBOOK, UNITS, Sheet
from loe.workbooks.read.headings import heading_key, proper_sheet_name
from loe.workbooks.read.post_outline import settings
from loe.workbooks.read.roster.context import Roster
from loe.workbooks.read.roster.sheets import no_catalogue, read_roster
from loe.workbooks.read.roster.units import parse_cost
from loe.workbooks.read.spreadsheet import Spreadsheet, refusing
from loe.workbooks.read.submission import read_header
from loe.workbooks.read.table import UNREAD, SheetTable, is_blank, quoted

_MOST_HEADERS = 5
_FIRST_TURN = parse_turn("Y1 M1")
_SEARCHED_SHEETS = {sheet.name: sheet for sheet in (POWER, BUDGET, MAGES, UNITS, SPELLBOOK, ASSETS)}
"""The sheets whose records are found in any layout."""
_MOST_TABS = 30
"""Any more are listed as unread."""
_STRUCK = "is struck through, so it is not read; if it should count, type it plainly"
_QUOTED = "is quoted, so it is not read; if it should count, type it plainly"
_FENCE = re.compile(r"```\w*")
_TABBED_LINE = re.compile(r"^[ \t]*+\S[^\t\n]*+\t[^\r\n]*", re.MULTILINE)
_CODE_MARK = re.compile(r"(```|\[/?code\]|</?pre>)", re.IGNORECASE)
_CELL = re.compile(r"\S+(?: \S+)*")


class RecastFile(Struct, frozen=True):
    """A file whose `book` now has the sheets that `read_roster` takes, and the findings that went into those."""

    book: Spreadsheet
    catalogue: Catalogue | None
    tabs: list[PowerFindings] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)

    @property
    def notes(self) -> list[str]:
        """How the file was taken, wherever it did not say outright."""
        return [note for tab in self.tabs for note in (*tab.heading_notes.values(), *tab.notes)]


def recast(
    book: Spreadsheet,
    categories: Categories,
    name: str = "",
    catalogue: Catalogue | None = None,
    known: Set[str] = frozenset(),
) -> RecastFile:
    """Turn a file in any layout into loe's own sheets. `name` is the power's, for a file with none or only a title."""
    if book.written_by_loe:
        labels = _named(book.named_table(POWER), name, None, book.name)
        return RecastFile(book.with_tables({POWER.name: labels}), catalogue)
    vocabulary = Vocabulary(categories, book.mapping, catalogue or {}, known)
    asset_tabs = [] if catalogue else book.titles_of(ASSETS.name)
    if asset_tabs:
        book = book.with_own(ASSETS)
    tabs = [_search_text_file(book, vocabulary)] if book.is_csv else list(_search_tabs(book, vocabulary))
    title = next((tab.title for tab in tabs if tab.title), None)
    is_only_tab = sum(bool(tab.rows) for tab in tabs) == 1 and not any(map(book.has, _SEARCHED_SHEETS))
    tabs = [tab for tab in tabs if tab.rows or tab.has_inactive or book.is_csv or tab.title is title]
    if asset_tabs and not book.has(ASSETS.name):
        searched = {tab.origin.sheet for tab in tabs}
        origins = [Origin(book.name, tidy(each)) for each in asset_tabs if tidy(each) not in searched]
        tabs += [PowerFindings(origin, vocabulary, warnings=[no_catalogue(origin)]) for origin in origins]

    replaced = {proper_sheet_name(book.mapping.get(heading_key(tab.origin.sheet), tab.origin.sheet)) for tab in tabs}
    tables = {}
    for sheet in _SEARCHED_SHEETS.values():
        found = [row for tab in tabs for row in tab.rows.get(sheet.name, [])]
        if found or sheet.name in replaced or sheet is POWER:
            own = SheetTable() if sheet.name in replaced else book.named_table(sheet)
            tables[sheet.name] = _extended(own, found, sheet, book.name)
    tables[POWER.name] = _named(tables[POWER.name], name, title, book.name)
    for tab in tabs:
        point_out_headings(tab, tables[POWER.name].rows[0].cells.get("Name", ""), is_only_tab=is_only_tab)
    warnings = [warning for tab in tabs for warning in dict.fromkeys(tab.warnings)]
    if book.is_csv and not tabs[0].rows:
        message = "no budget, mages or units were found here; lay them out as in loe's template, or one to a line"
        raise Refused(Problem("no-power", message, file=book.name), *tabs[0].problems, *warnings)
    for sheet in (MAGES, UNITS, ASSETS, CASTINGS, BUILDS):
        table = tables.get(sheet.name) or book.named_table(sheet)
        if (rows := list(map(_with_plain_place, table.rows))) != table.rows:
            tables[sheet.name] = replace(table, rows=rows)
    book = book.with_tables(tables)
    return RecastFile(book, catalogue, tabs, [*warnings, *point_out_signs(book, tabs, vocabulary)])


def _search_text_file(book: Spreadsheet, vocabulary: Vocabulary) -> PowerFindings:
    """Search a file of text. It is CSV if its name says so, or if only that reading finds a table."""
    origin = Origin(book.name, takes_mapping=True)
    if PurePath(book.name).suffix.lower() in (".csv", ".tsv"):
        return _search_grid(book.grid(is_heading=vocabulary.is_heading), origin, vocabulary)
    with refusing(origin):
        findings = _search_text(book.text or "", origin, vocabulary)
    if not findings.has_table:
        with suppress(Refused):
            grid = book.grid(is_heading=vocabulary.is_heading)
            has_header = any(sum(vocabulary.is_heading(c.text) for c in line.cells.values()) > 1 for line in grid.lines)
            if has_header and (as_csv := _search_grid(grid, origin, vocabulary)).has_table:
                return as_csv
    return findings


def _search_tabs(book: Spreadsheet, vocabulary: Vocabulary) -> Iterator[PowerFindings]:
    """Search the tabs of a workbook, and yield those that are better read so than as one of loe's sheets."""
    is_template = book.has(POWER.name)
    misspelt = {warning.sheet for warning in book.near_misses(_SEARCHED_SHEETS)} if is_template else set()
    for title in book.sheet_names[:_MOST_TABS]:
        meant = book.mapping.get(heading_key(title), title)
        name = proper_sheet_name(meant)
        sheet = _SEARCHED_SHEETS.get(name or "")
        if not meant or name_key(title) == name_key(READ_ME) or tidy(title) in misspelt or (name and not sheet):
            continue
        own = book.table(sheet) if sheet else None
        if sheet and own and _is_plain(own, sheet, vocabulary):
            continue
        try:
            findings = _search_grid(book.grid(title), Origin(book.name, tidy(title), takes_mapping=True), vocabulary)
        except Refused:  # A damaged tab is reported by the sheet's own reader, or listed as unread.
            continue
        if sheet and own:
            is_wanted = _is_better(findings, own, sheet)
        elif is_template:
            # Beside loe's own sheets, another list of the same things may be a draft or an old copy.
            tables = (book.named_table(_SEARCHED_SHEETS[found]) for found in findings.rows)
            is_wanted = bool(findings.rows) and not any(table.rows for table in tables)
        else:
            is_wanted = bool(findings.rows) or sheet is not ASSETS  # The first line of Assets is no power's title.
        if is_wanted:
            yield findings


def _is_plain(table: SheetTable, sheet: Sheet, vocabulary: Vocabulary) -> bool:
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


def _named(table: SheetTable, name: str, title: SourceCell | None, file: str) -> SheetTable:
    """Return the Power sheet as one row. The Name is the sheet's own, or else the one given, or else the title."""
    rows = table.rows or [Row({}, 0, file)]
    row = replace(rows[0], cells={column: text for each in reversed(rows) for column, text in each.cells.items()})
    problems = list(table.problems)
    stated = row.cells.get("Name", "")
    for other in rows[1:]:
        for column in (column for column, text in other.cells.items() if name_key(text) != name_key(row.cells[column])):
            message = f"the {column} is {other.cells[column]} here and {row.cells[column]} on an earlier tab; keep one"
            problems.append(other.problem("unreadable", message, column))
    if stated and name and name_key(stated) != name_key(name):
        message = f"this file is for {stated}, not {name}; correct the name here"
        problems.append(row.problem("unknown-power", message, "Name", remedy=WayOut.CLEAR_NAME))
    elif name and not stated:
        row = replace(row, cells=row.cells | {"Name": name})
        problems = [problem for problem in problems if problem.column != "Name"]
    elif title and not stated:
        row = replace(row, cells=row.cells | {"Name": title.text}, letters=row.letters | {"Name": title.address})
        row = row if row.number else replace(row, number=title.number, sheet=title.origin.sheet)
    return SheetTable([row], table.columns, problems, table.warnings)


def _extended(table: SheetTable, found: list[Row], sheet: Sheet, file: str) -> SheetTable:
    """Return the table with the rows that were found after its own."""
    rows = table.rows + found
    problems = list(table.problems)
    if len(rows) > limits.ROWS:
        problems.append(Problem("over-limit", f"loe reads at most {limits.ROWS:,} rows of {sheet.name}", file=file))
    columns = table.columns.union(sheet.required if found else (), *(row.cells for row in found))
    return SheetTable(rows, columns, problems, table.warnings)


def _with_plain_place(row: Row) -> Row:
    """Drop the punctuation at the end of a Place, so that `Karsk.` is Karsk."""
    place = row.cells.get("Place", "").rstrip(".,;:!… ")
    return replace(row, cells=row.cells | {"Place": place}) if place else row


def read_recast(
    file: RecastFile, rules: HouseRules, turn: int, *, whole: bool = True, before: Power | None = None
) -> Roster:
    """Read the power as `read_roster` does, adding all that the search refused or left out."""
    roster = read_roster(file.book, rules, turn, whole=whole, before=before, catalogue=file.catalogue)
    searched = {tab.origin.sheet for tab in file.tabs}
    of_tabs = [w for w in roster.warnings if not w.cell and w.code in (UNREAD, "unknown-sheet") and w.sheet in searched]
    roster.warnings = [warning for warning in roster.warnings if warning not in of_tabs] + file.warnings
    if not roster.problems:
        roster.warnings += _check_army_totals(file, roster.power)
    found = [problem for tab in file.tabs for problem in tab.problems]
    roster.problems = found + [_with_unread_headers(problem, file) for problem in roster.problems]
    return roster


def _check_army_totals(file: RecastFile, power: Power) -> Iterator[Problem]:
    price = sum((unit.design.quote_artifice(unit.owned).cost.get(PP, ZERO) for unit in power.units.values()), ZERO)
    for total in (total for tab in file.tabs for total in tab.army_totals):
        if (stated := parsed(parse_cost, total.text)) is None:
            message = f"this total is not read; if it is the army's, type it as {format_number(price)} PP"
            yield total.source.problem(message, UNREAD)
        elif round_up(stated) != price:
            formula = f"the formula gives {format_number(price)} for the whole army"
            message = f"a total of {format_number(round_up(stated))} PP is stated, where {formula}"
            yield total.source.problem(message, "cost-differs")


def _with_unread_headers(problem: Problem, file: RecastFile) -> Problem:
    """Add to a problem about a missing value the unknown headers that it may be under."""
    key = (problem.sheet, problem.cell, problem.column)
    headers = [header for tab in file.tabs for header in tab.unread_headers.get(key, ())]
    if not headers:
        return problem
    named = join_with_and([f"'{quoted(header)}'" for header in headers[:_MOST_HEADERS]], "or")
    cause = f"{problem.cause}, or if it is under {named}, rename that"
    return problem.with_cause(cause).with_remedy(Remap(quoted(headers[0]), (problem.column,)))


def check_new_power(book: Spreadsheet, rules: HouseRules) -> PowerCheck | None:
    """Price a power that is in no campaign. Return None if the file came from one, or describes no power."""
    try:
        file = recast(book, rules.categories)
    except Refused as refusal:
        if refusal.problems[0].code == "no-power":
            return None
        raise
    header = read_header(file.book, _FIRST_TURN)
    tables = map(file.book.named_table, (BUDGET, MAGES, UNITS))
    if header.stamp or not any(table.problems or any(len(row.cells) > 1 for row in table.rows) for table in tables):
        return None  # The blank template has only the names of the resources.
    if not header.name:
        file = recast(book, rules.categories, PurePath(book.name).stem[: limits.NAME_LENGTH])
        header = read_header(file.book, _FIRST_TURN)
    turn = _FIRST_TURN if header.turn is None else header.turn
    roster = read_recast(file, rules, turn)
    refuse_if(dict.fromkeys([*header.problems, *roster.problems]))
    profile = PowerProfile(roster.power, file.notes, roster.warnings)
    return PowerCheck(profile, first_year(roster.power, rules, turn), roster.warnings)


def _search_grid(grid: Grid, origin: Origin, vocabulary: Vocabulary) -> PowerFindings:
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


def _search_text(text: str, origin: Origin, vocabulary: Vocabulary) -> PowerFindings:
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
        cell, stands_out = Cell.of_text(line.text), bool(line.heading or line.bold)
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
