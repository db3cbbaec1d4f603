"""A file in any layout, recast as loe's own sheets and read as a power."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePath

from msgspec import Struct, field
from msgspec.structs import replace

from loe.engine.model.power import Power
from loe.formats.grid import Origin
from loe.importer.designs import count_in
from loe.importer.findings import Fact, PowerFindings, SourceCell, UnreadHeaders
from loe.importer.outline import point_out_headings, signs_in_names
from loe.importer.rows import rows_of
from loe.importer.search import search_grid, search_text
from loe.importer.vocabulary import HeaderVocabulary
from loe.reports.budget import first_year
from loe.reports.profile import PowerCheck, profile_of
from loe.rules import limits
from loe.rules.amounts import PP, ZERO
from loe.rules.artificing import quote_artifice
from loe.rules.calendar import parse_turn
from loe.rules.catalogue import Catalogue
from loe.rules.house import HouseRules
from loe.rules.magic import Categories
from loe.rules.numbers import format_number, round_up
from loe.rules.problems import Problem, Refused, Unreadable, refuse_if
from loe.rules.rows import Cells, Row
from loe.rules.sheet_names import READ_ME
from loe.rules.text import join_with_and, name_key, tidy
from loe.workbooks.layout import ASSETS, BUDGET, BUILDS, CASTINGS, MAGES, POWER, SPELLBOOK, UNITS
from loe.workbooks.read.cells import UNREAD, quoted
from loe.workbooks.read.headings import heading_key, proper_sheet_name
from loe.workbooks.read.roster.assets import no_catalogue
from loe.workbooks.read.roster.sheets import Roster, read_roster
from loe.workbooks.read.roster.units import parse_cost
from loe.workbooks.read.spreadsheet import Spreadsheet, refusing
from loe.workbooks.read.submission import read_header
from loe.workbooks.read.table import SheetTable

_SHEETS = {sheet.name: sheet for sheet in (POWER, BUDGET, MAGES, UNITS, SPELLBOOK, ASSETS)}
_MOST_TABS = 30
"""Any more are listed as unread."""


class Recast(Struct):
    """`book` has the sheets that `read_roster` takes. `tabs` are those whose blocks and lines went into them."""

    book: Spreadsheet
    tabs: set[str] = field(default_factory=set)
    army_totals: list[Fact] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unread_headers: UnreadHeaders = field(default_factory=dict)


class _Tab(Struct, frozen=True):
    title: str
    findings: PowerFindings
    rows: dict[str, list[Row]]


def recast(book: Spreadsheet, categories: Categories, name: str = "", catalogue: Catalogue | None = None) -> Recast:
    """`name` is the power's, for a file that gives none or has only a title."""
    if book.written_by_loe:
        return Recast(book.with_tables({POWER.name: _named(book.table(POWER), name, None, book.name)}))
    vocabulary = HeaderVocabulary(categories, book.mapping, catalogue)
    asset_tabs = [] if catalogue else book.titles_of(ASSETS.name)
    if asset_tabs:
        book = book.with_own(ASSETS)
    tabs = [_text(book, vocabulary)] if book.is_csv else _tabs(book, vocabulary)
    title = next((tab.findings.title for tab in tabs if tab.findings.title), None)
    result = Recast(book)
    rows: dict[str, list[Row]] = defaultdict(list)
    power = _power_name(book, tabs, name, title)
    is_only_tab = sum(bool(tab.rows) for tab in tabs) == 1 and not any(map(book.has, _SHEETS))
    for tab in tabs:
        point_out_headings(tab.findings, vocabulary, power, is_only_tab=is_only_tab)
        if not (tab.rows or tab.findings.sets_apart or book.is_csv) and tab.findings.title is not title:
            continue
        result.tabs.add(tidy(tab.title))
        result.army_totals += tab.findings.army_totals
        result.problems += tab.findings.problems
        result.warnings += dict.fromkeys(tab.findings.warnings)
        result.notes += tab.findings.notes
        result.unread_headers |= tab.findings.unread_headers
        for sheet, found in tab.rows.items():
            rows[sheet] += found
    for unread in asset_tabs if not book.has(ASSETS.name) else ():
        if tidy(unread) not in result.tabs:
            result.tabs.add(tidy(unread))
            result.warnings.append(no_catalogue(book.name, tidy(unread)))
    replaced = {proper_sheet_name(book.mapping.get(heading_key(tab), tab)) for tab in result.tabs}
    tables = {
        sheet: _table(book, sheet, rows.get(sheet, []), keeps_own=sheet not in replaced)
        for sheet in _SHEETS
        if sheet in rows or sheet in replaced or sheet == POWER.name
    }
    if book.is_csv and not rows:
        message = "no budget, mages or units were found here; lay them out as in loe's template, or one to a line"
        raise Refused(Problem("no-power", message, file=book.name), *result.problems, *result.warnings)
    tables[POWER.name] = _named(tables[POWER.name], name, title, book.name)
    result.book = book.with_tables(tables | _with_plain_places(book.with_tables(tables)))
    result.warnings += signs_in_names(result.book, vocabulary)
    return result


def _power_name(book: Spreadsheet, tabs: list[_Tab], name: str, title: SourceCell | None) -> str:
    found = [row for tab in tabs for row in tab.rows.get(POWER.name, [])]
    table = _named(_table(book, POWER.name, found, keeps_own=True), name, title, book.name)
    return table.rows[0].cells.get("Name", "")


def _with_plain_places(book: Spreadsheet) -> dict[str, SheetTable]:
    """The tables in which a Place ends as a sentence would, corrected so that `Karsk.` is Karsk."""

    def plain(row: Row) -> Row:
        place = row.cells.get("Place", "").rstrip(".,;:!… ")
        return replace(row, cells=row.cells | {"Place": place}) if place else row

    corrected = {}
    for sheet in (MAGES, UNITS, ASSETS, CASTINGS, BUILDS):
        table = book.table(sheet) if book.has(sheet.name) else None
        if table and (rows := list(map(plain, table.rows))) != table.rows:
            corrected[sheet.name] = replace(table, rows=rows)
    return corrected


def _text(book: Spreadsheet, vocabulary: HeaderVocabulary) -> _Tab:
    """Text is CSV if its name says so, or if only that reading finds a table."""
    origin = Origin(book.name, takes_mapping=True)
    if PurePath(book.name).suffix.lower() in (".csv", ".tsv"):
        findings = search_grid(book.grid(is_heading=vocabulary.is_heading), origin, vocabulary)
    else:
        with refusing(origin):
            findings = search_text(book.text or "", origin, vocabulary)
        if not findings.has_table:
            findings = _as_csv(book, origin, vocabulary) or findings
    return _Tab("", findings, rows_of(findings, vocabulary))


def _as_csv(book: Spreadsheet, origin: Origin, vocabulary: HeaderVocabulary) -> PowerFindings | None:
    with suppress(Refused):
        grid = book.grid(is_heading=vocabulary.is_heading)
        if any(sum(vocabulary.is_heading(cell.text) for cell in line.cells.values()) > 1 for line in grid.lines):
            findings = search_grid(grid, origin, vocabulary)
            return findings if findings.has_table else None
    return None


def _tabs(book: Spreadsheet, vocabulary: HeaderVocabulary) -> list[_Tab]:
    """Those that are better read by their blocks and lines than as one of loe's sheets."""
    is_template = book.has(POWER.name)
    misspelt = {warning.sheet for warning in book.near_misses(_SHEETS)} if is_template else set()
    tabs = []
    for title in book.sheet_names[:_MOST_TABS]:
        meant = book.mapping.get(heading_key(title), title)
        sheet = proper_sheet_name(meant)
        if (
            not meant
            or name_key(title) == name_key(READ_ME)
            or tidy(title) in misspelt
            or (sheet and sheet not in _SHEETS)
        ):
            continue
        own = book.table(_SHEETS[sheet]) if sheet else None
        if own and _is_plain(own, sheet or "") and _names_items(own, sheet, vocabulary):
            continue
        with suppress(Refused):  # A damaged tab is reported by the sheet's own reader, or listed as unread.
            findings = search_grid(book.grid(title), Origin(book.name, tidy(title), takes_mapping=True), vocabulary)
            tab = _Tab(title, findings, rows_of(findings, vocabulary))
            if sheet == ASSETS.name and not own and not tab.rows:
                continue  # Its first line is not the power's title.
            if _is_better(tab, own, sheet) if own and sheet else not (is_template and _repeats_a_sheet(tab, book)):
                tabs.append(tab)
    return tabs


def _is_plain(table: SheetTable, sheet: str) -> bool:
    is_whole = not table.problems and _complete_rows(table.rows, sheet) == len(table.rows)
    may_count_heads = any(row.cells.keys() & {"Batch size", "Total cost"} for row in table.rows)
    return is_whole and not may_count_heads and not table.warnings and not _counted_names(table.rows)


def _counted_names(rows: list[Row]) -> int:
    return sum(count_in(row.cells.get("Name", "")) is not None for row in rows)


def _names_items(table: SheetTable, sheet: str | None, vocabulary: HeaderVocabulary) -> bool:
    """A tab called Assets may well list a power's mages or units instead."""
    return sheet != ASSETS.name or all(vocabulary.item(row.cells.get("Name", "")) for row in table.rows)


def _is_better(tab: _Tab, own: SheetTable, sheet: str) -> bool:
    if tab.findings.sets_apart or tab.rows.keys() - {sheet, POWER.name}:
        return True
    rows = tab.rows.get(sheet, [])
    if sheet != POWER.name and _takes_headings_for_rows(own, sheet, tab.findings):
        return True
    complete = 0 if own.problems else _complete_rows(own.rows, sheet)
    if sheet == POWER.name or _complete_rows(rows, sheet) != complete:
        return sheet != POWER.name and _complete_rows(rows, sheet) > complete
    skipped = {warning.cell for warning in tab.findings.warnings}
    headers = {fact.header.address for thing in tab.findings.things for fact in thing.facts if fact.header}
    reads_more = any(w.code == UNREAD and w.cell in headers - skipped for w in own.warnings)
    counts_heads = [row.cells.get("Batches") for row in rows] != [row.cells.get("Batches") for row in own.rows]
    finds_counts = _counted_names(rows) < _counted_names(own.rows)
    return reads_more or finds_counts or (counts_heads and bool(complete and tab.findings.notes))


def _takes_headings_for_rows(own: SheetTable, sheet: str, findings: PowerFindings) -> bool:
    """Some of its rows are the headers of a table that runs across, or all of its faulty ones are headings."""
    headers = {fact.header.number for thing in findings.things for fact in thing.facts if fact.header}
    headings = {headed.heading.number for headed in findings.headed}
    incomplete = {row.number for row in own.rows if not _complete_rows([row], sheet)}
    return any(row.number in headers for row in own.rows) or bool(incomplete and incomplete <= headings)


def _complete_rows(rows: list[Row], sheet: str) -> int:
    required = [column.name for column in _SHEETS[sheet].columns if column.required]
    return sum(all(map(Cells(row).has, required)) for row in rows)


def _repeats_a_sheet(tab: _Tab, book: Spreadsheet) -> bool:
    """Beside loe's own sheets, another list of the same things may be a draft or an old copy."""
    tables = (book.table(_SHEETS[sheet]) for sheet in tab.rows if book.has(sheet))
    return not tab.rows or any(table and table.rows for table in tables)


def _table(book: Spreadsheet, sheet: str, found: list[Row], *, keeps_own: bool) -> SheetTable:
    """The rows that were found, after those of the sheet of that name unless it was itself recast."""
    own = book.table(_SHEETS[sheet]) if book.has(sheet) and keeps_own else None
    own = own or SheetTable()
    rows = own.rows + found
    problems = list(own.problems)
    if len(rows) > limits.ROWS:
        problems.append(Problem("over-limit", f"loe reads at most {limits.ROWS:,} rows of {sheet}", file=book.name))
    required = [column.name for column in _SHEETS[sheet].columns if column.required and found]
    columns = own.columns.union(required, *(row.cells for row in found))
    return SheetTable(rows, columns, problems, own.warnings)


def _named(table: SheetTable | None, name: str, title: SourceCell | None, file: str) -> SheetTable:
    """The Power sheet as one row. Its own Name comes first, then the name given, then the file's title."""
    table = table or SheetTable()
    rows = table.rows or [Row({}, 0, file)]
    row = replace(rows[0], cells={column: text for each in reversed(rows) for column, text in each.cells.items()})
    problems = list(table.problems)
    stated = row.cells.get("Name", "")
    for other in rows[1:]:
        for column in (column for column, text in other.cells.items() if name_key(text) != name_key(row.cells[column])):
            message = f"the {column} is {other.cells[column]} here and {row.cells[column]} on an earlier tab; keep one"
            problems.append(other.locate(Problem("unreadable", message, column)))
    if stated and name and name_key(stated) != name_key(name):
        message = f"this file is for {stated}, not {name}; correct the name here, or leave out --power"
        problems.append(row.locate(Problem("unknown-power", message, "Name")))
    elif name and not stated:
        row = replace(row, cells=row.cells | {"Name": name})
        problems = [problem for problem in problems if problem.column != "Name"]
    elif title and not stated:
        row = replace(row, cells=row.cells | {"Name": title.text}, letters=row.letters | {"Name": title.address})
        row = row if row.number else replace(row, number=title.number, sheet=title.origin.sheet)
    return SheetTable([row], table.columns, problems, table.warnings)


_MOST_HEADERS = 5


def read_recast(
    file: Recast,
    rules: HouseRules,
    turn: int,
    *,
    whole: bool = True,
    before: Power | None = None,
    catalogue: Catalogue | None = None,
) -> Roster:
    """As `read_roster`, with all that recasting refused or left out."""
    roster = read_roster(file.book, rules, turn, whole=whole, before=before, catalogue=catalogue)
    warnings = [warning for warning in roster.warnings if not _is_of_recast_tab(warning, file)]
    warnings += file.warnings
    if not roster.problems:
        warnings += _check_army_totals(file, roster.power)
    problems = [_with_unread_headers(problem, file) for problem in roster.problems]
    return replace(roster, problems=file.problems + problems, warnings=warnings)


def _with_unread_headers(problem: Problem, file: Recast) -> Problem:
    headers = file.unread_headers.get((problem.sheet, problem.cell, problem.column))
    if not headers:
        return problem
    named = join_with_and([f"'{quoted(header)}'" for header in headers[:_MOST_HEADERS]], "or")
    way_out = f'or if it is under {named}, say so, as in --map "{quoted(headers[0])}={problem.column}"'
    return replace(problem, message=f"{problem.message}, {way_out}")


def _is_of_recast_tab(warning: Problem, file: Recast) -> bool:
    """Whether it says that a tab is not read, though its blocks were."""
    return warning.code in ("unread", "unknown-sheet") and not warning.cell and warning.sheet in file.tabs


def _check_army_totals(file: Recast, power: Power) -> Iterator[Problem]:
    price = sum((quote_artifice(unit.design, unit.owned).cost.get(PP, ZERO) for unit in power.units.values()), ZERO)
    for total in file.army_totals:
        try:
            stated = round_up(parse_cost(total.cell.text))
        except Unreadable:
            yield total.piece.problem(
                f"this total is not read; if it is the army's, type it as {format_number(price)} PP", "unread"
            )
            continue
        if stated != price:
            message = (
                f"a total of {format_number(stated)} PP is stated, "
                f"where the formula gives {format_number(price)} for the whole army"
            )
            yield total.piece.problem(message, "cost-differs")


_FIRST_TURN = parse_turn("Y1 M1")


def check_new_power(book: Spreadsheet, rules: HouseRules) -> PowerCheck | None:
    """None if the file came from a campaign, or describes no power. One with no name takes its file's."""
    try:
        sheets = recast(book, rules.categories)
    except Refused as refusal:
        if refusal.problems[0].code == "no-power":
            return None
        raise
    header = read_header(sheets.book, _FIRST_TURN)
    if header.stamp or not _describes_a_power(sheets.book):
        return None
    if not header.name:
        sheets = recast(book, rules.categories, PurePath(book.name).stem[: limits.NAME_LENGTH])
        header = read_header(sheets.book, _FIRST_TURN)
    turn = _FIRST_TURN if header.turn is None else header.turn
    roster = read_recast(sheets, rules, turn)
    refuse_if(dict.fromkeys([*header.problems, *roster.problems]))
    profile = profile_of(roster.power, sheets.notes, roster.warnings)
    return PowerCheck(profile, first_year(roster.power, rules, turn), roster.warnings)


def _describes_a_power(book: Spreadsheet) -> bool:
    """The blank template does not, though it has the names of the resources."""
    tables = (book.table(sheet) for sheet in (BUDGET, MAGES, UNITS) if book.has(sheet.name))
    return any(table.problems or any(len(row.cells) > 1 for row in table.rows) for table in tables if table)
