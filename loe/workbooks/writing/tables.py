"""Sheets written from their descriptions: reports to read, and forms to fill in."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from loe.rules import limits
from loe.workbooks.spec import Column, Sheet
from loe.workbooks.writing.binder import LINE_HEIGHT, Binder, Tab, Value, height_of, put
from loe.workbooks.writing.style import HEADER, INK, MUTED, PALE, PAPER, RULE, Style

_TITLE_LENGTH, _MESSAGE_LENGTH = 32, 255
_FILTER_BUTTON, _FIGURE_WIDTH = 3, 15
FIGURE = {"align": "right", "indent": 2}
_BUDGET_FIGURES = {"Balance", "Yearly income", "Monthly income", "Yearly upkeep", "Monthly upkeep"}
"""Left as numbers, so that they take formulas. Other input is text, or a spreadsheet would make 1/2 a date."""


class Listing:
    """A report: a frozen header, and rows added one under another."""

    def __init__(self, binder: Binder, spec: Sheet, tab: Tab = Tab.REPORT, *, filtered: bool = False) -> None:
        self.sheet, self.style, self.spec = binder.add(spec.name, tab), binder.style, spec
        self.row = 0
        self._filtered = filtered
        self.sheet.hide_gridlines(0)
        self._widths = [_width(column, _FILTER_BUTTON * filtered) for column in spec.columns]
        _write_header(self.sheet, spec, [self.style.header] * len(spec.columns), _FILTER_BUTTON * filtered)
        self._set_columns([column.name for column in spec.columns], self.style.text)

    def add(self, *values: Value, looks: Mapping[str, Format] | None = None) -> None:
        """`looks` holds, by column name, the formats of cells that stand out."""
        self.row += 1
        for at, value in enumerate(values):
            put(self.sheet, self.row, at, value, looks.get(self.spec.columns[at].name) if looks else None)
        _fit(self.sheet, self.row, values, self._widths)

    def centre(self, *names: str) -> None:
        """For columns of short numbers, which would otherwise run up against the text beside them."""
        self._set_columns(names, self.style.format(align="center", valign="top"))

    def figures(self, *names: str) -> None:
        """For columns of amounts. They are wide, since a spreadsheet rounds a number that does not fit."""
        for at, column in enumerate(self.spec.columns):
            if column.name in names:
                self._widths[at] = _FIGURE_WIDTH
                put(self.sheet, 0, at, column.name, self.style.format(**HEADER, **FIGURE))
        self._set_columns(names, self.style.format(valign="top", **FIGURE))

    def _set_columns(self, names: Collection[str], look: Format) -> None:
        for at, column in enumerate(self.spec.columns):
            if column.name in names:
                self.sheet.set_column(at, at, self._widths[at], look)

    def band(self, text: str) -> None:
        """A heading across the table."""
        self.row += 1
        look = self.style.format(bold=True, bg_color=PALE, font_color=INK, valign="vcenter")
        self.sheet.set_row(self.row, 20)
        self.sheet.merge_range(self.row, 0, self.row, len(self.spec.columns) - 1, "", look)
        put(self.sheet, self.row, 0, text, look)

    def finish(self, if_empty: str = "") -> None:
        if not self.row:
            put(self.sheet, 1, 0, if_empty, self.style.format(italic=True, font_color=MUTED))
        elif self._filtered:
            self.sheet.autofilter(0, 0, self.row, len(self.spec.columns) - 1)


def write_form(
    binder: Binder,
    spec: Sheet,
    rows: Iterable[Mapping[str, Value]],
    tab: Tab,
    *,
    editable: bool = True,
    dropdowns: bool = True,
) -> Worksheet:
    """A table that is read back, so it holds nothing but its header and literal values."""
    sheet, style = binder.add(spec.name, tab), binder.style
    _write_header(sheet, spec, [style.header_shown if column.shown else style.header for column in spec.columns])
    for at, column in enumerate(spec.columns):
        sheet.set_column(at, at, _width(column), _look(style, column, editable=editable))
        if column.choices and editable and dropdowns:
            offer(sheet, (1, at, limits.ROWS, at), column.choices)
    position = {column.name: at for at, column in enumerate(spec.columns)}
    for number, cells in enumerate(rows, 1):
        for name, value in cells.items():
            put(sheet, number, position[name], value)
        _fit(sheet, number, cells.values(), (_width(spec.columns[position[name]]) for name in cells))
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    return sheet


def write_labels(binder: Binder, spec: Sheet, values: Mapping[str, Value], tab: Tab) -> Worksheet:
    """Labels, their values, and their help."""
    sheet, style = binder.add(spec.name, tab), binder.style
    sheet.hide_gridlines(2)
    for at, width in enumerate((22, 52, 70)):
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
    """A dropdown of the choices, or of the cells in a range. Anything else may be typed, after a warning."""
    source = choices if isinstance(choices, str) else list(choices)
    warning = {"error_type": "warning", "error_message": "That is not in the list. Keep it anyway?"}
    sheet.data_validation(*cells, {"validate": "list", "source": source, **warning})


def _write_header(sheet: Worksheet, spec: Sheet, looks: Sequence[Format], margin: int = 0) -> None:
    """Selecting a header shows its help."""
    wraps = any(len(column.name) + 1 > _width(column, margin) - margin for column in spec.columns)
    sheet.set_row(0, LINE_HEIGHT * (2.2 if wraps else 1.5))
    sheet.freeze_panes(1, 1 if spec.columns[0].name == "Name" else 0)
    sheet.repeat_rows(0)
    sheet.set_selection(1, 0, 1, 0)
    for at, (column, look) in enumerate(zip(spec.columns, looks, strict=True)):
        put(sheet, 0, at, column.name, look)
        if column.help:
            tip = {"input_title": column.name[:_TITLE_LENGTH], "input_message": column.help[:_MESSAGE_LENGTH]}
            sheet.data_validation(0, at, 0, at, {"validate": "any", **tip})


def _fit(sheet: Worksheet, row: int, values: Iterable[Value], widths: Iterable[int]) -> None:
    if (height := height_of(values, widths)) > LINE_HEIGHT:
        sheet.set_row(row, height)


def _width(column: Column, margin: int = 0) -> int:
    """Never so narrow that a word of the header breaks."""
    return max(column.width, max(map(len, column.name.split())) + 2 + margin)


def _look(style: Style, column: Column, *, editable: bool) -> Format:
    cell = {"text_wrap": True, "valign": "top", "border": 1, "border_color": RULE}
    if column.shown:
        return style.format(**cell, align="left", bg_color=PALE, font_color=INK)
    if column.name in _BUDGET_FIGURES:
        return style.input
    return style.format(**cell, align="left", num_format="@", **({"bg_color": PAPER} if editable else {}))
