"""All of a player's own sheets and columns in one file."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from functools import partial
from itertools import count

from msgspec.structs import replace

from loe.formats.grid import Origin, address
from loe.formats.ods import Ods
from loe.formats.xlsx import Xlsx
from loe.reports.player_sheets import Beside, Fill, OwnCell, OwnColumns, OwnSheet, OwnWork, Parts
from loe.rules import limits
from loe.rules.problems import Problem, Refused, Unreadable
from loe.rules.rows import Row
from loe.rules.sheet_names import OTHER_NAMES, READ_ME, WRITTEN_SHEETS
from loe.rules.text import join_with_and, plural, tidy
from loe.workbooks.layout import ORDERS
from loe.workbooks.player_sheets.anchors import Anchors
from loe.workbooks.player_sheets.collector import Collector, OwnWorkbook, Quota
from loe.workbooks.player_sheets.formulas import (
    LAST_ROW,
    copied,
    names_in,
    parse,
    references,
    spell,
    vet,
    with_references,
)
from loe.workbooks.player_sheets.ods import OdsSource
from loe.workbooks.player_sheets.xlsx import XlsxSource
from loe.workbooks.read.headings import Headings, heading_key
from loe.workbooks.read.spreadsheet import Spreadsheet, refusing
from loe.workbooks.read.table import SheetTable

_FAR_DOWN = LAST_ROW // 2
"""Formulas are compared as they would read in this row."""


def own_columns(sheet: OwnSheet, headings: Mapping[int, str], table: SheetTable, turn: int) -> OwnColumns:
    """`sheet` has the cells of the columns in `headings`, where they were in the file."""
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
            is_empty = not cell.formula and cell.value == ""
            if cell.row in orders and not (starts_a_running_total or is_array or is_empty):
                beside[cell.row].append(cell)
            else:
                fixed.append(cell)
    bands = {numbers[column]: band for column, band in sheet.columns.items()}
    return OwnColumns(
        headings=tuple(headings.values()),
        sheet=OwnSheet(sheet.name, fixed, sheet.looks, columns=bands),
        fills=tuple(fills),
        orders=tuple(Beside(order, tuple(beside.get(row, ()))) for row, order in orders.items()) if beside else (),
        turn=turn if beside else 0,
    )


def _filled_down(cells: Sequence[OwnCell], *, only_order: bool) -> list[OwnCell]:
    """The most cells that hold copies of one formula. One is enough if there is only one order to fill it down."""
    copies: defaultdict[Parts, list[OwnCell]] = defaultdict(list)
    for cell in cells:
        if cell.row > 1 and cell.formula and cell.formula.size in (None, (1, 1)):
            copies[copied(cell.formula.parts, _FAR_DOWN - cell.row)].append(cell)
    most: list[OwnCell] = max(copies.values(), key=len, default=[])
    return most if len(most) > 1 or (only_order and most and most[0].row == 2) else []


NOT_KEPT = "not-kept"

_TAKEN = frozenset(map(heading_key, (*OTHER_NAMES, *WRITTEN_SHEETS, READ_ME, "History")))
"""Excel keeps History for itself."""
_NOT_IN_A_TITLE = re.compile(r"[\[\]:*?/\\]")
_LONGEST_TITLE = 31
_LONGEST_FORMULA = 8_192
_NAME = re.compile(r"(?!_xl|auto_|[a-z]{1,3}\d+$|[rc]$|r\d*c\d*$)[^\W\d][\w.]{0,254}", re.IGNORECASE)
"""Not one that Excel acts on, or takes for a cell."""


class OwnReader:
    """`read` leaves in `warnings` whatever will not come back as it is."""

    def __init__(self, book: Spreadsheet, turn: int) -> None:
        self.warnings: list[Problem] = []
        self._book = book
        self._turn = turn
        self._room = Quota()

    def read(self, kept: OwnWork, *, replaces: bool) -> OwnWork:
        """Unless the file `replaces` what is kept, it only adds to that."""
        book = self._book
        try:
            with refusing(Origin(book.name)):
                source = _source(book)
                defined = source.names()
        except Refused:
            self._warn("", "its formatting is damaged, so loe keeps what it had of your own; save it again")
            return kept
        sheets = self._sheets(source)
        headings = self._own_headings()
        title = _orders_title(book) if headings else ""
        on_orders = self._collect(source, title, frozenset(headings)) if headings else None

        anchors = Anchors(book, {title: sheet.name for title, sheet in sheets.items()}, headings)
        names = _names(defined, anchors)
        work = OwnWork(tuple(self._tied(sheet, title, anchors, names) for title, sheet in sheets.items()), None, names)
        if on_orders and (table := book.table(ORDERS)):
            on_orders = _headed(self._tied(on_orders, title, anchors, names), headings, table.header)
            work = replace(work, columns=own_columns(on_orders, headings, table, self._turn))
        return work if replaces else self._added(work, kept)

    def _sheets(self, source: OwnWorkbook) -> dict[str, OwnSheet]:
        """By their titles in the file."""
        titles = self._book.own_sheets
        sheets: dict[str, OwnSheet] = {}
        for title in titles[: limits.OWN_SHEETS]:
            sheet = self._collect(source, title)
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
        """One that loe would read, once its own column of that name was empty, is renamed."""
        known = Headings(ORDERS, self._book.mapping, written_by_loe=True)
        headings: dict[int, str] = {}
        for number, (column, text) in enumerate(self._book.own_columns(ORDERS).items(), 1):
            heading = f"My {text}" if known.candidates(text) else text
            headings[column] = heading if heading and heading not in headings.values() else f"{heading}#{number}"
        return headings

    def _collect(self, source: OwnWorkbook, title: str, only: frozenset[int] | None = None) -> OwnSheet | None:
        room = copy(self._room)
        collector = Collector(title, room, only)
        try:
            with refusing(Origin(self._book.name)):
                source.collect(title, collector)
        except Refused as refusal:
            what = "your own columns here do not" if only else "this sheet does not"
            self._warn(title, f"{what} come back, so keep a copy: {refusal.problems[0].message}")
            return None
        self._room = room
        if collector.lost and not only:
            self._warn(title, f"this sheet comes back without its {join_with_and(sorted(collector.lost))}")
        return collector.sheet

    def _tied(self, sheet: OwnSheet, title: str, anchors: Anchors, names: Mapping[str, Parts]) -> OwnSheet:
        """Saved results are kept only on a sheet that refers to no other. Elsewhere they would be last month's."""
        known = {name.upper() for name in names}
        as_text = defaultdict(list)
        cells = []
        for cell in sheet.cells:
            try:
                if formula := cell.formula:
                    cell = replace(cell, formula=replace(formula, parts=_sound(formula.parts, title, anchors, known)))
            except Unreadable as error:
                as_text[str(error)].append(address(cell.row, cell.column))
                cell = replace(cell, value=f"={spell(formula.parts)}" if formula else "", formula=None)
            cells.append(cell)
        for cause, (first, *others) in as_text.items():
            more = f" (and {plural(len(others), 'other')})" if others else ""
            self._warn(title, f"this formula{more} comes back as text, since {cause}", first)
        if any(_looks_elsewhere(cell.formula.parts) for cell in cells if cell.formula):
            cells = [replace(cell, value="") if cell.formula else cell for cell in cells]
        return replace(sheet, cells=cells)

    def _added(self, work: OwnWork, kept: OwnWork) -> OwnWork:
        """A sheet takes the place of one with its name."""
        sheets = {sheet.name.casefold(): sheet for sheet in (*kept.sheets, *work.sheets)}
        room = Quota()
        with suppress(Unreadable):
            for sheet in sheets.values():
                for cell in sheet.cells:
                    room.take_cell(cell)
            if len(sheets) <= limits.OWN_SHEETS:
                names = {name.upper(): (name, parts) for name, parts in (kept.names | work.names).items()}
                newest = list(names.values())[-limits.OWN_NAMES :]
                return OwnWork(tuple(sheets.values()), work.columns or kept.columns, dict(newest))
        self._warn("", "with those that loe has, your own sheets here are too much to keep; delete some of either")
        return kept

    def _warn(self, title: str, message: str, cell: str = "") -> None:
        self.warnings.append(Origin(self._book.name, tidy(title)).problem(message, cell, code=NOT_KEPT))


def _source(book: Spreadsheet) -> OwnWorkbook:
    if isinstance(book.content, Ods):
        return OdsSource(book.content)
    assert isinstance(book.content, Xlsx)
    return XlsxSource(book.content)


def _orders_title(book: Spreadsheet) -> str:
    """Of several that could be the Orders sheet, only one has orders."""
    table = book.table(ORDERS)
    titles = book.titles_of(ORDERS.name)
    return next((title for title in titles if table and table.rows and tidy(title) == table.rows[0].sheet), titles[0])


def _sound(parts: Parts, home: str, anchors: Anchors, names: set[str]) -> Parts:
    vet(parts, names)
    if len(spell(parts)) > _LONGEST_FORMULA:
        raise Unreadable(f"it has over {_LONGEST_FORMULA:,} characters")
    return with_references(parts, partial(anchors.tie, home=home))


def _names(defined: Mapping[str, str], anchors: Anchors) -> dict[str, Parts]:
    """Each is tried twice, so that it may use one that is listed after it."""
    names: dict[str, Parts] = {}
    known: set[str] = set()
    for name in 2 * [name for name in defined if _NAME.fullmatch(name)][: limits.OWN_NAMES]:
        with suppress(Unreadable):
            if name.upper() not in known:
                names[name] = _sound(parse(defined[name]), "", anchors, known)
                known.add(name.upper())
    return names


def _looks_elsewhere(parts: Parts) -> bool:
    return any(reference.sheet or reference.headings for reference in references(parts)) or any(names_in(parts))


def _headed(sheet: OwnSheet, headings: Mapping[int, str], header: int) -> OwnSheet:
    """With the new name of any column that was renamed."""

    def renamed(cell: OwnCell) -> OwnCell:
        is_renamed = cell.row == header and headings[cell.column].startswith(f"My {tidy(str(cell.value))}")
        return replace(cell, value=f"My {cell.value}") if is_renamed else cell

    return replace(sheet, cells=list(map(renamed, sheet.cells)))


def _free_title(title: str, others: Iterable[str]) -> str:
    """One that Excel allows and that no other sheet has."""
    taken = {other.casefold() for other in others}
    plain = tidy(_NOT_IN_A_TITLE.sub(" ", title))[:_LONGEST_TITLE].strip("' ") or "Sheet"
    if heading_key(plain) in _TAKEN:
        plain = f"My {plain}"[:_LONGEST_TITLE].strip("' ")
    numbered = (f"{plain[: _LONGEST_TITLE - 4]} {number}" for number in count(2))
    return plain if plain.casefold() not in taken else next(name for name in numbered if name.casefold() not in taken)
