"""The kinds of sheet: a listing of one table, a form to fill in, and a page of headings and sentences."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from math import ceil
from typing import Any, TypeAlias

from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from loe.engine.model.records import Status
from loe.formats.grid import Formula
from loe.formats.xlsx import escape_text
from loe.reports.document import Block, Bullets, Document, Paragraph, Reference, Section
from loe.reports.markup import Tone, Toned
from loe.reports.table import ReportColumn, ReportRow, ReportTable
from loe.rules import limits
from loe.rules.text import joined
from loe.workbooks.layout import Column, Sheet
from loe.workbooks.write.builder import HEADER, INK, MUTED, PALE, PAPER, RED, RULE, Style, Tab, WorkbookBuilder

_TITLE_LENGTH = 32
_MESSAGE_LENGTH = 255
_FILTER_BUTTON = 3
_FIGURE_WIDTH = 15
_PADDING = 3
_BAND_HEIGHT = 22
_PAGE_WIDTH = 220
"""The most characters across a page that can still be read in print."""
CELL = {"text_wrap": True, "align": "left", "indent": 1, "valign": "top", "bottom": 1, "bottom_color": PALE}
"""In the body of a report."""
ALARM = {"font_color": RED, "bg_color": "#FDE7E9"}
CAUTION = {"font_color": "#7A4B00", "bg_color": "#FFF4D6"}
QUIET = {"font_color": MUTED}
TONE_COLOURS: dict[Tone, dict[str, str]] = {
    Tone.PLAIN: {},
    Tone.QUIET: QUIET,
    Tone.GOOD: {"font_color": "#1E6B34"},
    Tone.BUSY: {"font_color": "#1558B0"},
    Tone.CAUTION: CAUTION,
    Tone.ALARM: ALARM,
}
STATUS_TONES = {
    Status.DONE: Tone.GOOD,
    Status.STARTED: Tone.BUSY,
    Status.REFUSED: Tone.ALARM,
    Status.RULING: Tone.CAUTION,
    Status.SCHEDULED: Tone.QUIET,
    Status.VOIDED: Tone.CAUTION,
}
Value: TypeAlias = str | int | Decimal
"""An empty string is an empty cell."""
_TALLEST_ROW = 409
LINE_HEIGHT = 15
FIGURE: dict[str, object] = {"align": "right", "indent": 2}
_INDENTED: dict[str, object] = {"align": "left", "indent": 1}
_CENTRED: dict[str, object] = {"align": "center", "indent": 0}
_BUDGET_FIGURES = {"Balance", "Yearly income", "Monthly income", "Yearly upkeep", "Monthly upkeep"}
"""Left as numbers, so that they take formulas. Other input is text, or a spreadsheet would make 1/2 a date."""


def put(sheet: Worksheet, row: int, column: int, value: Value | Formula, look: Format | None = None) -> None:
    """Write one cell. Text stays text, whatever it looks like. With no `look`, the cell takes its column's."""
    if isinstance(value, Formula):
        saved = "" if value.saved is None else value.saved  # XlsxWriter does not escape this text, as it does others.
        sheet.write_formula(row, column, value.text, look, escape_text(saved) if isinstance(saved, str) else saved)
    elif not isinstance(value, str):
        sheet.write_number(row, column, float(value), look)
    elif value:
        sheet.write_string(row, column, value, look)
    elif look:
        sheet.write_blank(row, column, None, look)


def height_of(values: Iterable[Value | Formula], widths: Iterable[int], padding: int = 0) -> int:
    """The height of a row that shows all its wrapped text. Spreadsheets do not reliably work this out on opening."""
    lines = 1
    for text, width in zip(values, widths, strict=False):
        if text and isinstance(text, str) and (len(text) > width or "\n" in text):
            lines = max(lines, _lines(text, width))
    return min(_TALLEST_ROW, lines * LINE_HEIGHT + padding)


@lru_cache(maxsize=1024)
def _lines(text: str, width: int) -> int:
    letters = max(width * 1.12 - 4, width * 0.85)
    return sum(ceil(len(line) / letters) or 1 for line in text.split("\n"))


class Listing:
    """A sheet that is one table: a frozen header, and rows added one under another.

    Columns of short numbers are `centred`, or they would run up against the text beside them. Those of `figures` are
    wide, since a spreadsheet rounds a number that does not fit.
    """

    def __init__(
        self,
        builder: WorkbookBuilder,
        spec: Sheet,
        tab: Tab = Tab.REPORT,
        *,
        filtered: bool = False,
        centred: Collection[str] = (),
        figures: Collection[str] = (),
    ) -> None:
        self.style = builder.style
        self._sheet = builder.add_bulk(spec.name, tab)
        self._filtered = filtered
        margin = _FILTER_BUTTON if filtered else 0
        self._names = [column.name for column in spec.columns]
        self._widths = [_FIGURE_WIDTH if column.name in figures else _width(column, margin) for column in spec.columns]
        sides = dict.fromkeys(centred, _CENTRED) | dict.fromkeys(figures, FIGURE)
        self._looks = [self.style.format(**CELL | sides.get(name, {})) for name in self._names]

        sheet = self._sheet
        for at, width in enumerate(self._widths):
            sheet.set_column(at, at, width)
        sheet.hide_gridlines(2)
        header = [self.style.format(**HEADER, **sides.get(name, _INDENTED)) for name in self._names]
        self._sheet.append(self._names, header, _header_height(spec, margin))
        _fix_header(sheet, spec)

    def add(self, *cells: Value | Toned, looks: Mapping[str, Format] | None = None) -> None:
        """Adds a row, with a toned cell in its colours. `looks` holds, by column name, other formats that stand out."""
        formats = list(map(looks.get, self._names, self._looks)) if looks else list(self._looks)
        values: list[Any] = [*cells, *[""] * (len(formats) - len(cells))]
        for at, cell in enumerate(cells) if Toned in map(type, cells) else ():
            if isinstance(cell, Toned):
                formats[at] = self.style.format(**CELL, bold=True, **TONE_COLOURS[cell.tone])
                values[at] = cell.text
        self._sheet.append(values, formats, height_of(values, self._widths, _PADDING))

    def add_blocks(self, blocks: Iterable[Block], depth: int = 0) -> None:
        """Adds a report whose tables all have this one's columns, with its headings as bands across it."""
        for block in blocks:
            match block:
                case Section():
                    subheading = self.style.format(**CELL | {"text_wrap": False}, bold=True, font_color=INK)
                    self.band(block.heading, subheading if depth else None)
                    self.add_blocks(block.blocks, depth + 1)
                case Bullets():
                    self.add_blocks(block.items, depth)
                case Paragraph():
                    text = joined(block.label, block.text, separator=": ")
                    self.band(text, self.style.format(indent=1, valign="vcenter"))
                case ReportTable():
                    for row in block.rows:
                        self.add(*row.values, looks=dict(self._toned_looks(block, row)))

    def _toned_looks(self, table: ReportTable, row: ReportRow) -> Iterator[tuple[str, Format]]:
        for column, cell in zip(table.main_columns, table.main_cells(row), strict=True):
            if cell.tone is not Tone.PLAIN:
                side = FIGURE if column.is_numeric else {"bold": True}
                yield column.name, self.style.format(**CELL | side | TONE_COLOURS[cell.tone])

    def band(self, text: str, look: Format | None = None) -> None:
        """Adds a line of text across the table, which looks like a heading unless a `look` is given."""
        look = look or self.style.format(bold=True, bg_color=PALE, font_color=INK, valign="vcenter", indent=1)
        columns = len(self._names)
        self._sheet.append([text, *[""] * (columns - 1)], [look] * columns, _BAND_HEIGHT)

    def finish(self, if_empty: str = "") -> None:
        """Adds the filters or, if there are no rows, says so."""
        if not self._sheet.last_row:
            self.band(if_empty, self.style.format(italic=True, font_color=MUTED, valign="vcenter", indent=1))
        elif self._filtered:
            self._sheet.autofilter(0, 0, self._sheet.last_row, len(self._names) - 1)


def write_listing(builder: WorkbookBuilder, name: str, table: ReportTable, if_empty: str) -> None:
    """Render a report's table as a sheet of its own, with filters."""
    listing = listing_for(builder, name, table.columns, filtered=True)
    listing.add_blocks([table])
    listing.finish(if_empty)


def listing_for(builder: WorkbookBuilder, name: str, columns: Sequence[ReportColumn], *, filtered: bool) -> Listing:
    """Start a sheet that has a report's columns."""
    spec = Sheet(name, "", tuple(Column(column.name, column.help, width=column.width) for column in columns))
    return Listing(builder, spec, filtered=filtered, figures=[column.name for column in columns if column.is_numeric])


def write_form(
    builder: WorkbookBuilder,
    spec: Sheet,
    rows: Iterable[Mapping[str, Value | Formula]],
    tab: Tab,
    *,
    editable: bool = True,
    dropdowns: bool = True,
) -> Worksheet:
    """Write a table that will be read back, and so holds nothing but its header and literal values."""
    sheet = builder.add_bulk(spec.name, tab)
    style = builder.style
    header = [style.header_shown if column.shown else style.header for column in spec.columns]
    sheet.append([column.name for column in spec.columns], header, _header_height(spec))
    _fix_header(sheet, spec)
    widths = [_width(column) for column in spec.columns]
    looks = [_look(style, column, editable=editable) for column in spec.columns]
    _spread_over_pages(sheet, widths)
    for at, column in enumerate(spec.columns):
        sheet.set_column(at, at, widths[at], looks[at])
        if column.choices and editable and dropdowns:
            offer(sheet, (1, at, limits.ROWS, at), column.choices)
    for cells in rows:
        values = [cells.get(column.name, "") for column in spec.columns]
        height = height_of(values, widths)
        sheet.append(values, looks, height if height > LINE_HEIGHT else None)
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    return sheet


def write_labels(builder: WorkbookBuilder, spec: Sheet, values: Mapping[str, Value], tab: Tab) -> Worksheet:
    """Write a sheet of labels, each with its value and its help beside it."""
    sheet = builder.add(spec.name, tab)
    style = builder.style
    sheet.hide_gridlines(2)
    for at, width in enumerate((22, 52, 76)):
        sheet.set_column(at, at, width)
    cell = {"valign": "vcenter", "text_wrap": True, "indent": 1}
    for row, column in enumerate(spec.columns):
        fill = PALE if column.name == "Ledger" else PAPER
        look = style.format(**cell, align="left", num_format="@", bg_color=fill, border=1, border_color=RULE)
        sheet.set_row(row, LINE_HEIGHT * (3.3 if column.name == "Ledger" else 2.2))
        put(sheet, row, 0, column.name, style.header)
        put(sheet, row, 1, values.get(column.name, ""), look)
        put(sheet, row, 2, column.help, style.format(**cell, font_color=MUTED))
        if column.choices:
            offer(sheet, (row, 1, row, 1), column.choices)
    return sheet


def offer(sheet: Worksheet, cells: tuple[int, int, int, int], choices: Sequence[str] | str) -> None:
    """Give cells a dropdown of the choices, or of a range's cells. Anything else may be typed, after a warning."""
    source = choices if isinstance(choices, str) else list(choices)
    warning = {"error_type": "warning", "error_message": "That is not in the list. Keep it anyway?"}
    sheet.data_validation(*cells, {"validate": "list", "source": source, **warning})


def _header_height(spec: Sheet, margin: int = 0) -> int:
    wraps = any(len(column.name) + 1 > _width(column, margin) - margin for column in spec.columns)
    return 33 if wraps else _BAND_HEIGHT


def _fix_header(sheet: Worksheet, spec: Sheet) -> None:
    """It stays in sight, and selecting one of its cells shows that column's help."""
    sheet.freeze_panes(1, 1 if spec.columns[0].name == "Name" else 0)
    sheet.repeat_rows(0)
    sheet.set_selection(1, 0, 1, 0)
    for at, column in enumerate(spec.columns):
        if column.help:
            tip = {"input_title": column.name[:_TITLE_LENGTH], "input_message": column.help[:_MESSAGE_LENGTH]}
            sheet.data_validation(0, at, 0, at, {"validate": "any", **tip})


def _spread_over_pages(sheet: Worksheet, widths: Sequence[int]) -> None:
    """A wide table prints on pages side by side, each with the rows' numbers.

    Repeating its first column instead makes LibreOffice take half as long again to open the workbook.
    """
    if sum(widths) > _PAGE_WIDTH:
        sheet.fit_to_pages(ceil(sum(widths) / _PAGE_WIDTH), 0)
        sheet.print_row_col_headers()


def _width(column: Column, margin: int = 0) -> int:
    """Never so narrow that a word of the header breaks."""
    return max(column.width, max(map(len, column.name.split())) + 2 + margin)


def _look(style: Style, column: Column, *, editable: bool) -> Format:
    cell = {"text_wrap": True, "valign": "top", "border": 1, "border_color": RULE}
    if column.shown:
        return style.format(**cell, align="left", bg_color=PALE, font_color=INK)
    if editable and column.name in _BUDGET_FIGURES:
        return style.input
    return style.format(**cell, align="left", num_format="@", **({"bg_color": PAPER} if editable else {}))


_PAGE_PADDING = 4
_LINK = "#1558B0"


class Page:
    """A sheet written from top to bottom, with labels in its first column and sentences across the others."""

    def __init__(self, builder: WorkbookBuilder, name: str, widths: Sequence[int], tab: Tab = Tab.REPORT) -> None:
        self.sheet = builder.add(name, tab, landscape=False)
        self.style = builder.style
        self.row = 0
        self.last_table = range(0)
        """The rows beneath the header of the last table in a report."""
        self._widths = widths
        self.sheet.hide_gridlines(2)
        for at, width in enumerate(widths):
            self.sheet.set_column(at, at, width)

    def title(self, text: str, subtitle: str) -> None:
        """Adds the title, with a quiet line beneath."""
        self._across(0, text, self.style.format(bold=True, font_size=18, font_color=INK, shrink=True))
        self._next(28)
        self._across(0, subtitle, self.style.format(text_wrap=True, **QUIET))
        self._next(height_of([subtitle], [sum(self._widths)]))

    def heading(self, text: str) -> None:
        """Adds a heading across the page."""
        self._across(0, text, self.style.format(bold=True, font_size=13, font_color=INK, bottom=2, bottom_color=INK))
        self._next(32)

    def document(self, document: Document) -> None:
        """Adds a whole report."""
        self.title(document.title, document.subtitle)
        self.blocks(document.blocks)

    def blocks(self, blocks: Iterable[Block]) -> None:
        """Adds some of a report, beneath what the sheet has already."""
        for block in blocks:
            match block:
                case Section():
                    self.heading(block.heading)
                    self.blocks(block.blocks)
                case Paragraph():
                    lines = (block.text, *(line.text for line in block.detail_lines))
                    self.say(block.label, "\n".join(lines), block.tone)
                case Reference():
                    self.point_to(block.sheet, block.text)
                case Bullets():
                    self.blocks(block.items)
                case ReportTable():
                    self._table(block)

    def say(self, label: str, text: str, tone: Tone = Tone.PLAIN) -> None:
        """Adds a sentence after its label."""
        put(self.sheet, self.row, 0, label, self._look(bold=True, **TONE_COLOURS[tone]))
        self._sentence(label, text, self._look(**TONE_COLOURS[tone]))

    def point_to(self, sheet: str, text: str) -> None:
        """Adds a sentence labelled with a link to one of our own sheets."""
        look = self._look(bold=True, underline=1, font_color=_LINK)
        self.sheet.write_url(self.row, 0, f"internal:'{sheet}'!A1", look, sheet)
        self._sentence(sheet, text, self._look())

    def link(self, label: str, address: str) -> None:
        """Adds a link to a web address."""
        look = self._look(underline=1, font_color=_LINK)
        row = self.row
        put(self.sheet, row, 0, label, self._look(bold=True))
        self._sentence(label, address, look)
        self.sheet.write_url(row, 1, address, look, address)

    def _table(self, table: ReportTable) -> None:
        """Columns of numbers are set to the right, and are red below zero."""
        figures = [at for at, column in enumerate(table.columns) if column.is_numeric]
        self._table_row([column.name for column in table.columns], figures, bold=True, bg_color=PALE, font_color=INK)
        for row in table.rows:
            self._table_row(row.values, figures)
        self.last_table = range(self.row - len(table.rows), self.row)

    def _table_row(self, values: Sequence[Value], figures: Collection[int], **properties: Any) -> None:
        for at, value in enumerate([*values, *[""] * (len(self._widths) - len(values))]):
            side = {"align": "right"} if at in figures else {"align": "left", "indent": int(at - 1 in figures)}
            tone = {"font_color": RED} if not isinstance(value, str) and value < 0 else {}
            put(self.sheet, self.row, at, value, self._look(**side, **tone, **properties))
        self._next(height_of(values, self._widths, _PAGE_PADDING))

    def _sentence(self, label: str, text: str, look: Format) -> None:
        self._across(1, text, look)
        self._next(height_of((label, text), (self._widths[0], sum(self._widths[1:])), _PAGE_PADDING))

    def _across(self, first: int, text: str, look: Format) -> None:
        self.sheet.merge_range(self.row, first, self.row, len(self._widths) - 1, "", look)
        put(self.sheet, self.row, first, text, look)

    def _next(self, height: float) -> None:
        self.sheet.set_row(self.row, height)
        self.row += 1

    def _look(self, **properties: Any) -> Format:
        return self.style.format(text_wrap=True, valign="vcenter", bottom=1, bottom_color=RULE, **properties)
