"""A player's own sheets, columns and formulas, read from each file so that the next workbook can give them back.

Start at `own_work_after`. `loe.workbooks.write.player_sheets` writes them.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from functools import partial
from itertools import count
from typing import TYPE_CHECKING

from msgspec import Struct, field
from msgspec.structs import replace

from loe.formats.formulas import LONGEST_TITLE, copied, cut_title, parse_formula, spell, with_references
from loe.formats.grid import Origin, address
from loe.formats.styled import LAST_ROW, CellReference, Collector, Parts, Quota, StyledCell, StyledSheet
from loe.reports.data import Beside, Fill, OwnColumns, OwnWork
from loe.rules import limits
from loe.rules.problems import Problem, Refused, Unreadable
from loe.rules.rows import Row
from loe.rules.sheet_names import BUDGETS, NOTICE, OTHER_NAMES, READ_ME, WRITTEN_SHEETS
from loe.rules.text import join_with_and, name_key, plural, tidy
from loe.workbooks.layout import CLAIMS, ORDERS, POWER_SHEETS, Sheet
from loe.workbooks.read.headings import Headings, heading_key
from loe.workbooks.read.spreadsheet import Spreadsheet, refusing
from loe.workbooks.read.table import SheetTable

if TYPE_CHECKING:
    from loe.formats.ods import Ods
    from loe.formats.xlsx_styled import StyledXlsx

_FAR_DOWN = LAST_ROW // 2
"""Formulas are compared as they would read in this row."""
_TAKEN = frozenset(map(heading_key, (*OTHER_NAMES, *WRITTEN_SHEETS, READ_ME, "History")))
"""Excel keeps History for itself."""
_NOT_IN_A_TITLE = re.compile(r"[\[\]:*?/\\]")
_NAME = re.compile(r"(?!_xl|auto_|[a-z]{1,3}\d+$|[rc]$|r\d*c\d*$)[^\W\d][\w.]{0,254}", re.IGNORECASE)
"""Not one that Excel acts on, or takes for a cell."""
_NAMED_ROWS = ("Budget", "Mages", "Units", "Spellbook")


def own_work_after(book: Spreadsheet, turn: int, kept: OwnWork, *, add: bool = False) -> tuple[OwnWork, list[Problem]]:
    """Return what is kept of a player's own work once this file is sent, and warnings of what will not come back.

    Only a workbook that loe wrote with all that was kept can take anything away.
    """
    if isinstance(book.content, str):
        return kept, []
    replaces = book.written_by_loe and not add and not book.has(NOTICE)
    has_formulas = _has_claims(book) and any(map(book.content.has_formulas, book.titles_of(CLAIMS.name)))
    if not book.own_sheets and not book.named_table(ORDERS).own and not has_formulas:
        if replaces:
            return OwnWork(), []
        return replace(kept, claims=()) if _has_claims(book) else kept, []
    reader = _Reader(book, turn)
    return reader.read(kept, replaces=replaces), reader.warnings


def _has_claims(book: Spreadsheet) -> bool:
    claims = book.table(CLAIMS)
    return bool(claims and claims.rows)


def budget_labels(first_column: Mapping[int, str]) -> dict[int, str]:
    """Return what each row of a Year sheet is called. Every resource has the same lines, so its name goes first."""
    labels = {}
    resource = ""
    for row, text in sorted(first_column.items()):
        if text == "Opening":
            top = row - 2 if row - 2 in first_column else row - 1  # A chart's row may lie between.
            resource = first_column.get(top, "")
            labels[top] = name_key(resource)
        if resource:
            labels[row] = name_key(f"{resource}: {text}")
        if text == "Closing":
            resource = ""
    return labels


class _SheetMap(Struct, frozen=True):
    """Where things are on a sheet that was sent. `name` is what the sheet will be called."""

    name: str
    headings: Mapping[int, str] = field(default_factory=dict)
    labels: Mapping[int, str] = field(default_factory=dict)
    header: int = 1
    new_rows: Mapping[int, int] = field(default_factory=dict)

    def new_row(self, row: int) -> int:
        """Return where a row will be once the header is at the top."""
        return self.new_rows.get(row) or max(1, row - self.header + 1)


def _claim_rows(table: SheetTable) -> dict[int, int]:
    """Return the row in which each row of Claims comes back, since gaps are closed."""
    return {row.number: number for number, row in enumerate((row for row in table.rows if row.cells), 2)}


class _Anchors:
    """Ties references to what their rows and columns are called, since loe lays its sheets out afresh each month.

    `kept` takes the titles of the player's sheets to their new names.
    """

    def __init__(self, book: Spreadsheet, kept: Mapping[str, str], own_headings: Mapping[int, str]) -> None:
        self._book = book
        self._own_headings = own_headings
        self._maps: dict[str, _SheetMap | None] = {title.casefold(): _SheetMap(name) for title, name in kept.items()}
        self._titles = {title.casefold(): title for title in set(book.sheet_names).difference(book.own_sheets)}

    def tie(self, reference: CellReference, home: str) -> CellReference:
        """Return a reference made on the sheet `home` with its labels and headings. Unreadable if it leads nowhere."""
        title = reference.sheet or home
        key = title.casefold()
        if key not in self._maps:
            self._maps[key] = self._map(self._titles[key]) if key in self._titles else None
        if not (sheet := self._maps[key]):
            raise Unreadable(f"it refers to '{title}', which is not in this file or does not come back as it is")
        follows_rows = sheet.name in BUDGETS or len({corner.row for corner in reference.corners}) == 1
        labels = sheet.labels if follows_rows else {}
        corners = tuple(
            replace(corner, row=corner.row and sheet.new_row(corner.row), label=labels.get(corner.row, ""))
            for corner in reference.corners
        )
        first = corners[0].column
        columns = range(first, min(corners[-1].column + 1, first + limits.COLUMNS)) if first and sheet.headings else ()
        headings = tuple(sheet.headings.get(column, "") for column in columns)
        return CellReference(reference.sheet and sheet.name, corners, headings)

    def _map(self, title: str) -> _SheetMap | None:
        book = self._book
        if report := next((name for name in WRITTEN_SHEETS if name_key(name) == name_key(title)), None):
            return _SheetMap(report, labels=budget_labels(self._first_column(title)) if report in BUDGETS else {})
        spec = next((spec for spec in POWER_SHEETS if title in book.titles_of(spec.name)), None)
        table = book.table(spec) if spec else None
        if not spec or not table or table.problems:
            return None
        if spec.labelled:
            return _SheetMap(spec.name, labels={row: name_key(text) for row, text in self._first_column(title).items()})
        headings = table.headings | dict(self._own_headings) if spec is ORDERS else table.headings
        key = spec.columns[0].name
        named = table.rows if spec.name in _NAMED_ROWS else []
        labels = {row.number: name_key(row.cells[key]) for row in named if key in row.cells}
        return _SheetMap(spec.name, headings, labels, table.header or 1, _claim_rows(table) if spec is CLAIMS else {})

    def _first_column(self, title: str) -> dict[int, str]:
        return {line.number: tidy(line.cells[1].text) for line in self._book.grid(title).lines if 1 in line.cells}


class _Reader:
    """Reads one file. `warnings` gathers whatever will not come back as it is."""

    def __init__(self, book: Spreadsheet, turn: int) -> None:
        self.warnings: list[Problem] = []
        self._book = book
        self._turn = turn
        self._quota = Quota()
        self._names: dict[str, Parts] = {}
        self._name_keys: set[str] = set()

    def read(self, kept: OwnWork, *, replaces: bool) -> OwnWork:
        """Return what is now kept. Unless the file `replaces` the `kept`, it only adds to that."""
        book = self._book
        try:
            with refusing(Origin(book.name)):
                self._source = _styled(book)
                defined = self._source.defined_names()
        except Refused:
            self._warn("", "its formatting is damaged, so loe keeps what it had of your own; save it again")
            return kept
        sheets = self._sheets()
        headings = self._own_headings()
        anchors = _Anchors(book, {title: sheet.name for title, sheet in sheets.items()}, headings)
        self._keep_names(defined, anchors)
        claims = self._claims(anchors)
        work = OwnWork(
            sheets=tuple(self._tied(sheet, title, anchors) for title, sheet in sheets.items()),
            columns=self._columns(headings, anchors),
            names=self._names,
            claims=(() if replaces else kept.claims) if claims is None else claims,
        )
        return work if replaces else self._added(work, kept)

    def _sheets(self) -> dict[str, StyledSheet]:
        """Return the player's sheets, by their titles in the file."""
        titles = self._book.own_sheets
        sheets: dict[str, StyledSheet] = {}
        for title in titles[: limits.OWN_SHEETS]:
            sheet = self._collect(title)
            if sheet and (sheet.cells or self._book.written_by_loe):
                others = [*(other for other in titles if other != title), *(each.name for each in sheets.values())]
                sheet.name = _free_title(title, others)
                sheets[title] = sheet
                if sheet.name != tidy(title):
                    self._warn(title, f"this sheet cannot keep its name, so it comes back as '{sheet.name}'")
        if left := titles[limits.OWN_SHEETS :]:
            most = f"loe keeps at most {limits.OWN_SHEETS} sheets of your own"
            self._warn(left[0], f"{most}, so from this one on they do not come back; keep them in another file")
        return sheets

    def _own_headings(self) -> dict[int, str]:
        """Return the headings of the player's columns on Orders. One that loe might come to read is renamed."""
        known = Headings(ORDERS, self._book.mapping, written_by_loe=True)
        headings: dict[int, str] = {}
        for number, (column, text) in enumerate(self._book.named_table(ORDERS).own.items(), 1):
            heading = f"My {text}" if known.candidates(text) else text
            headings[column] = heading if heading and heading not in headings.values() else f"{heading}#{number}"
        return headings

    def _columns(self, headings: Mapping[int, str], anchors: _Anchors) -> OwnColumns | None:
        if not headings or not (table := self._book.table(ORDERS)):
            return None
        title = self._title_of(ORDERS, table)
        if not (sheet := self._collect(title, frozenset(headings))):
            return None
        sheet = self._tied(sheet, title, anchors)
        for at, cell in enumerate(sheet.cells):
            if cell.row == table.header and headings[cell.column].startswith(f"My {tidy(str(cell.value))}"):
                sheet.cells[at] = replace(cell, value=f"My {cell.value}")
        return _own_columns(sheet, headings, table, self._turn)

    def _claims(self, anchors: _Anchors) -> tuple[StyledCell, ...] | None:
        """Return the formulas on Claims, each where it will be written. None if the file claims nothing."""
        table = self._book.table(CLAIMS)
        if not table or not table.rows or table.problems:
            return None
        title = self._title_of(CLAIMS, table)
        rows = _claim_rows(table)
        columns = {column.name: at for at, column in enumerate(CLAIMS.columns, 1)}
        sheet = self._collect(title, frozenset(table.headings)) or StyledSheet(title)
        sheet.cells = [cell for cell in sheet.cells if cell.formula and cell.row in rows]
        return tuple(
            StyledCell(rows[cell.row], columns[table.headings[cell.column]], formula=cell.formula)
            for cell in self._tied(sheet, title, anchors, fate="its result").cells
            if cell.formula
        )

    def _title_of(self, sheet: Sheet, table: SheetTable) -> str:
        """Return the title of the sheet that a table was read from. Of several that could be it, only one has rows."""
        titles = self._book.titles_of(sheet.name)
        return next((title for title in titles if table.rows and tidy(title) == table.rows[0].sheet), titles[0])

    def _collect(self, title: str, only: frozenset[int] | None = None) -> StyledSheet | None:
        quota = copy(self._quota)
        collector = Collector(title, quota, only)
        try:
            with refusing(Origin(self._book.name)):
                self._source.collect(title, collector)
        except Refused as refusal:
            what = "your own columns and formulas here do not" if only else "this sheet does not"
            self._warn(title, f"{what} come back, so keep a copy: {refusal.problems[0].cause}")
            return None
        self._quota = quota
        if collector.lost and not only:
            self._warn(title, f"this sheet comes back without its {join_with_and(sorted(collector.lost))}")
        return collector.sheet

    def _keep_names(self, defined: Mapping[str, str], anchors: _Anchors) -> None:
        """Each is tried twice, so that it may use one that is listed after it."""
        for name in 2 * [name for name in defined if _NAME.fullmatch(name)][: limits.OWN_NAMES]:
            if name.upper() not in self._name_keys:
                with suppress(Unreadable):
                    self._names[name], _ = self._checked(defined[name], "", anchors)
                    self._name_keys.add(name.upper())

    def _checked(self, text: str, home: str, anchors: _Anchors) -> tuple[Parts, bool]:
        """Return a formula's parts, and whether it looks beyond the player's own cells on its sheet. Or Unreadable."""
        parts, names = parse_formula(text)
        if unknown := names - self._name_keys:
            raise Unreadable(f"it uses the name {min(unknown)}, which loe does not keep")
        parts = with_references(parts, partial(anchors.tie, home=home))
        return parts, bool(names) or any(part.sheet or part.headings for part in parts if not isinstance(part, str))

    def _tied(self, sheet: StyledSheet, title: str, anchors: _Anchors, fate: str = "text") -> StyledSheet:
        """Return the sheet with its formulas checked and tied. One that fails becomes text, with a warning.

        Saved results are kept only on a sheet that refers to no other. Elsewhere they would be last month's.
        """
        failed = defaultdict(list)
        is_dependent = False
        cells = []
        for cell in sheet.cells:
            if formula := cell.formula:
                text = spell(formula.parts)
                try:
                    parts, looks_elsewhere = self._checked(text, title, anchors)
                    cell = replace(cell, formula=replace(formula, parts=parts))
                    is_dependent = is_dependent or looks_elsewhere
                except Unreadable as error:
                    failed[str(error)].append(address(cell.row, cell.column))
                    cell = replace(cell, value=f"={text}", formula=None)
            cells.append(cell)
        for cause, (first, *others) in failed.items():
            more = f" (and {plural(len(others), 'other')})" if others else ""
            self._warn(title, f"this formula{more} comes back as {fate}, since {cause}", first)
        if is_dependent:
            cells = [replace(cell, value="") if cell.formula else cell for cell in cells]
        return replace(sheet, cells=cells)

    def _added(self, work: OwnWork, kept: OwnWork) -> OwnWork:
        """Return both together. A new sheet takes the place of one with its name."""
        sheets = {sheet.name.casefold(): sheet for sheet in (*kept.sheets, *work.sheets)}
        quota = Quota()
        with suppress(Unreadable):
            for sheet in sheets.values():
                for cell in sheet.cells:
                    quota.take_cell(cell)
            if len(sheets) <= limits.OWN_SHEETS:
                names = {name.upper(): (name, parts) for name, parts in (kept.names | work.names).items()}
                newest = list(names.values())[-limits.OWN_NAMES :]
                return OwnWork(tuple(sheets.values()), work.columns or kept.columns, dict(newest), work.claims)
        self._warn("", "with those that loe has, your own sheets here are too much to keep; delete some of either")
        return kept

    def _warn(self, title: str, message: str, cell: str = "") -> None:
        self.warnings.append(Origin(self._book.name, tidy(title)).problem(message, cell, code="not-kept"))


def _styled(book: Spreadsheet) -> "Ods | StyledXlsx":
    from loe.formats.ods import Ods
    from loe.formats.xlsx import Xlsx
    from loe.formats.xlsx_styled import StyledXlsx

    assert isinstance(book.content, Ods | Xlsx)
    return book.content if isinstance(book.content, Ods) else StyledXlsx(book.content)


def _free_title(title: str, others: Iterable[str]) -> str:
    """Return a name for the sheet that Excel allows and that no other sheet has."""
    taken = {other.casefold() for other in others}
    plain = cut_title(tidy(_NOT_IN_A_TITLE.sub(" ", title))) or "Sheet"
    if heading_key(plain) in _TAKEN:
        plain = cut_title(f"My {plain}")
    numbered = (f"{cut_title(plain, LONGEST_TITLE - 4)} {number}" for number in count(2))
    return plain if plain.casefold() not in taken else next(name for name in numbered if name.casefold() not in taken)


def _own_columns(sheet: StyledSheet, headings: Mapping[int, str], table: SheetTable, turn: int) -> OwnColumns:
    """Sort the cells of the player's columns into formulas filled down, cells beside an order, and the rest."""
    numbers = {column: number for number, column in enumerate(headings, 1)}
    above = table.header - 1
    orders = {row.number - above: Row(row.cells, mark=row.mark) for row in table.rows}
    by_column = defaultdict(list)
    for cell in sheet.cells:
        if cell.row > above:
            by_column[cell.column].append(replace(cell, row=cell.row - above, column=numbers[cell.column]))

    fills = []
    fixed = []
    beside = defaultdict(list)
    for cells in by_column.values():
        filled = _filled_down(cells, only_order=len(orders) == 1)
        if filled:
            fills.append(Fill(filled[0], filled[-1].row))
        in_fill = {cell.row for cell in filled}
        for cell in (cell for cell in cells if cell.row not in in_fill):
            starts_a_running_total = cell.formula and filled and cell.row == filled[0].row - 1
            is_array = cell.formula and cell.formula.size not in (None, (1, 1))
            if cell.row in orders and cell.is_filled and not (starts_a_running_total or is_array):
                beside[cell.row].append(cell)
            else:
                fixed.append(cell)
    bands = {numbers[column]: band for column, band in sheet.columns.items()}
    return OwnColumns(
        headings=tuple(headings.values()),
        sheet=StyledSheet(sheet.name, fixed, sheet.looks, columns=bands),
        fills=tuple(fills),
        orders=tuple(Beside(order, tuple(beside.get(row, ()))) for row, order in orders.items()) if beside else (),
        turn=turn if beside else 0,
    )


def _filled_down(cells: Sequence[StyledCell], *, only_order: bool) -> list[StyledCell]:
    """Return the most cells that hold copies of one formula. One is enough if there is only one order."""
    copies: defaultdict[Parts, list[StyledCell]] = defaultdict(list)
    for cell in cells:
        if cell.row > 1 and cell.formula and cell.formula.size in (None, (1, 1)):
            copies[copied(cell.formula.parts, _FAR_DOWN - cell.row)].append(cell)
    most: list[StyledCell] = max(copies.values(), key=len, default=[])
    return most if len(most) > 1 or (only_order and most and most[0].row == 2) else []
