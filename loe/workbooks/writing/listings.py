"""Sheets written from their descriptions: reports to read, and forms to fill in."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from loe.rules import limits
from loe.workbooks.spec import Column, Sheet
from loe.workbooks.writing.builder import LINE_HEIGHT, Tab, Value, WorkbookBuilder, height_of, put
from loe.workbooks.writing.rows import RowSheet
from loe.workbooks.writing.style import CELL, HEADER, INK, MUTED, PALE, PAPER, RULE, Style

_TITLE_LENGTH, _MESSAGE_LENGTH = 32, 255
_FILTER_BUTTON, _FIGURE_WIDTH, _PADDING = 3, 15, 3
FIGURE: dict[str, object] = {"align": "right", "indent": 2}
_INDENTED: dict[str, object] = {"align": "left", "indent": 1}
_CENTRED: dict[str, object] = {"align": "center", "indent": 0}
_BUDGET_FIGURES = {"Balance", "Yearly income", "Monthly income", "Yearly upkeep", "Monthly upkeep"}
"""Left as numbers, so that they take formulas. Other input is text, or a spreadsheet would make 1/2 a date."""


class Listing:
    """A report: a frozen header, and rows added one under another.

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
        self.sheet, self.style = builder.add_table(spec.name, tab), builder.style
        self._filtered, margin = filtered, _FILTER_BUTTON * filtered
        self._positions = {column.name: at for at, column in enumerate(spec.columns)}
        self._widths = [_FIGURE_WIDTH if column.name in figures else _width(column, margin) for column in spec.columns]
        sides = dict.fromkeys(centred, _CENTRED) | dict.fromkeys(figures, FIGURE)
        for name, at in self._positions.items():
            self.sheet.set_column(at, at, self._widths[at], self.style.format(**CELL | sides.get(name, {})))
        self.sheet.hide_gridlines(2)
        looks = [self.style.format(**HEADER, **sides.get(name, _INDENTED)) for name in self._positions]
        _write_header(self.sheet, spec, looks, margin)

    def add(self, *values: Value, looks: Mapping[str, Format] | None = None) -> None:
        """`looks` holds, by column name, the formats of cells that stand out."""
        by_position = {self._positions[name]: look for name, look in looks.items()} if looks else None
        self.sheet.append(values, by_position, height_of(values, self._widths, _PADDING))

    def band(self, text: str) -> None:
        """A heading across the table."""
        self._across(text, self.style.format(bold=True, bg_color=PALE, font_color=INK, valign="vcenter", indent=1))

    def finish(self, if_empty: str = "") -> None:
        if not self.sheet.last_row:
            self._across(if_empty, self.style.format(italic=True, font_color=MUTED, valign="vcenter", indent=1))
        elif self._filtered:
            self.sheet.autofilter(0, 0, self.sheet.last_row, len(self._widths) - 1)

    def _across(self, text: str, look: Format) -> None:
        self.sheet.append([text, *[""] * (len(self._widths) - 1)], dict.fromkeys(self._positions.values(), look), 22)


def write_form(
    builder: WorkbookBuilder,
    spec: Sheet,
    rows: Iterable[Mapping[str, Value]],
    tab: Tab,
    *,
    editable: bool = True,
    dropdowns: bool = True,
) -> RowSheet:
    """A table that is read back, so it holds nothing but its header and literal values."""
    sheet, style = builder.add_table(spec.name, tab), builder.style
    _write_header(sheet, spec, [style.header_shown if column.shown else style.header for column in spec.columns])
    widths = [_width(column) for column in spec.columns]
    for at, column in enumerate(spec.columns):
        sheet.set_column(at, at, widths[at], _look(style, column, editable=editable))
        if column.choices and editable and dropdowns:
            offer(sheet, (1, at, limits.ROWS, at), column.choices)
    for cells in rows:
        values = [cells.get(column.name, "") for column in spec.columns]
        height = height_of(values, widths)
        sheet.append(values, height=height if height > LINE_HEIGHT else None)
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    return sheet


def write_labels(builder: WorkbookBuilder, spec: Sheet, values: Mapping[str, Value], tab: Tab) -> Worksheet:
    """Labels, their values, and their help."""
    sheet, style = builder.add(spec.name, tab), builder.style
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
    """A dropdown of the choices, or of the cells in a range. Anything else may be typed, after a warning."""
    source = choices if isinstance(choices, str) else list(choices)
    warning = {"error_type": "warning", "error_message": "That is not in the list. Keep it anyway?"}
    sheet.data_validation(*cells, {"validate": "list", "source": source, **warning})


def _write_header(sheet: RowSheet, spec: Sheet, looks: Sequence[Format], margin: int = 0) -> None:
    """Selecting a header shows its help."""
    wraps = any(len(column.name) + 1 > _width(column, margin) - margin for column in spec.columns)
    sheet.append([column.name for column in spec.columns], dict(enumerate(looks)), 33 if wraps else 22)
    sheet.freeze_panes(1, 1 if spec.columns[0].name == "Name" else 0)
    sheet.repeat_rows(0)
    sheet.set_selection(1, 0, 1, 0)
    for at, column in enumerate(spec.columns):
        if column.help:
            tip = {"input_title": column.name[:_TITLE_LENGTH], "input_message": column.help[:_MESSAGE_LENGTH]}
            sheet.data_validation(0, at, 0, at, {"validate": "any", **tip})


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
