"""The Year sheet: twelve months by resource, with charts of Ether and geodes."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cached_property
from string import ascii_uppercase
from typing import Any, NamedTuple

from xlsxwriter import Workbook
from xlsxwriter.chart import Chart
from xlsxwriter.format import Format

from loe.formats.grid import Formula
from loe.formats.xlsx_bulk import Cell
from loe.reports.budget import Budget, BudgetLine, Flow
from loe.reports.calendar import Heading
from loe.reports.forecast import RUNS_SHORT, Forecast, all_clear, left_out, outlook
from loe.rules.amounts import ETHER, GEODES, ZERO
from loe.rules.calendar import MONTHS_PER_YEAR, month_of, show_turn, year_of, year_start
from loe.rules.numbers import PLACES, format_number
from loe.workbooks.write.builder import LINE_HEIGHT, Tab, WorkbookBuilder, height_of
from loe.workbooks.write.style import ALARM, CAUTION, INK, MUTED, PALE, RULE

CHART_PIXELS = 100
_LONGEST_LABEL = 4
"""LibreOffice breaks a longer one across two lines."""
BARS = {ETHER: (INK, "#A9BEDD"), GEODES: ("#7A4FA3", "#D3BFE6")}
"""The resources that have a chart, each with its colours for months run and for the forecast."""


def closings_chart(
    book: Workbook,
    resource: str,
    closings: Sequence[Decimal],
    *,
    sheet: str,
    row: int,
    first_forecast: int,
    month_pixels: int,
) -> Chart:
    """The `closings` end with M12, and stand in that row of that sheet."""
    run, ahead = BARS[resource]
    months = range(1, MONTHS_PER_YEAR + 1)
    before_joining = [""] * (MONTHS_PER_YEAR - len(closings))
    labels_fit = all(len(format_number(figure)) <= _LONGEST_LABEL for figure in closings)
    chart = book.add_chart({"type": "column"})
    series = {
        "name": resource,
        "values": [sheet, row, 1, row, MONTHS_PER_YEAR],
        "values_data": [*before_joining, *map(float, closings)],
        "fill": {"color": run},
        "points": [{"fill": {"color": ahead}} if month >= first_forecast else None for month in months],
        "data_labels": {"value": True, "font": {"size": 9, "color": MUTED}} if labels_fit else None,
        "gap": 25,
    }
    chart.add_series(series)
    chart.set_title({"none": True})
    chart.set_legend({"none": True})
    chart.set_x_axis({"label_position": "none", "major_tick_mark": "none", "line": {"color": RULE}})
    floor = None if min(closings) < 0 else 0
    chart.set_y_axis({"visible": False, "major_gridlines": {"visible": False}, "min": floor})
    chart.set_chartarea({"border": {"none": True}, "fill": {"none": True}})
    chart.set_plotarea({"layout": {"x": 0.001, "y": 0.16, "width": 0.998, "height": 0.8}, "fill": {"none": True}})
    chart.set_size({"width": month_pixels * MONTHS_PER_YEAR, "height": CHART_PIXELS})
    return chart


_HEADER = 2
_TOTAL = MONTHS_PER_YEAR + 1
_LABEL_PIXELS = 170
_WIDEST_LABEL_PIXELS = 320
_MONTH_PIXELS = 72
_LETTER_PIXELS = 7
_POINTS_PER_PIXEL = 0.75
_HEAD_POINTS = (34, 20, 32)
_BAND_POINTS = 22
_CHART_POINTS = CHART_PIXELS * _POINTS_PER_PIXEL
_LONGEST = 999
_PAGE_SHAPE = 0.61
"""The height of a printed page's body over its width, with a little to spare."""
_FORECAST = {"italic": True, "font_color": "#4A6FA5"}
_HAIRLINE = {"bottom": 1, "bottom_color": PALE}
_SOURCE = {"font_size": 9, "font_color": MUTED, "bold": False}
_BLANK_IF_ZERO = "General;-General;"


class _Block(NamedTuple):
    """One resource, and the rows of its name and its balances. An empty row follows it."""

    flow: Flow
    lines: list[BudgetLine]
    top: int
    opening: int
    closing: int

    @property
    def points(self) -> float:
        chart = _CHART_POINTS if self.flow.resource in BARS else 0
        return _BAND_POINTS + chart + (self.closing - self.opening + 1) * LINE_HEIGHT


class YearSheet:
    """A month's column is its number. Months from `open_turn` on are the forecast."""

    def __init__(self, builder: WorkbookBuilder, name: str, budget: Budget, open_turn: int) -> None:
        self._book = builder.book
        self._style = builder.style
        self._rows = builder.add_bulk(name, Tab.REPORT)
        self._sheet = self._rows.sheet
        self._budget = budget
        self._open_turn = open_turn
        self._blocks = list(_blocks(budget))
        self._months = [month_of(turn) for turn in budget.turns]
        self._first_forecast = open_turn - year_start(budget.turns[0]) + 1
        figures = (figure for flow in budget.flows for figure in (flow.opening, *flow.closings))
        self._month_pixels = max(_MONTH_PIXELS, 8 * max(len(f"{figure.normalize():f}") for figure in figures) + 8)
        labels = (label for block in self._blocks for label in _labels(block.lines))
        needed = (max(map(len, labels), default=0) + 2) * _LETTER_PIXELS
        self._label_pixels = min(max(_LABEL_PIXELS, needed), _WIDEST_LABEL_PIXELS)

    @property
    def first_column(self) -> dict[int, str]:
        """The labels of the resources' rows, by row number."""
        labels = {}
        for block in self._blocks:
            labels[block.top + 1] = block.flow.resource
            labels.update(enumerate(["Opening", *_labels(block.lines), "Closing"], block.opening + 1))
        return labels

    def write(self, forecast: Forecast) -> None:
        has_forecast = self._is_forecast(_TOTAL) and bool(forecast.months)
        self._lay_out()
        self._title(forecast if has_forecast else None)
        self._header(has_forecast=has_forecast)
        for block in self._blocks:
            if block is not self._blocks[0]:
                self._rows.append([])
            self._block(block)
        if has_forecast:
            self._first_falls(forecast)
            self._setbacks(forecast)

    def _lay_out(self) -> None:
        sheet = self._sheet
        sheet.hide_gridlines(2)
        sheet.freeze_panes(_HEADER + 1, 1)
        sheet.repeat_rows(_HEADER)
        sheet.ignore_errors({"formula_range": "A1:Z2000", "formula_differs": "A1:Z2000"})
        sheet.set_column_pixels(0, 0, self._label_pixels)
        sheet.set_column_pixels(1, _TOTAL, self._month_pixels)
        sheet.set_h_pagebreaks(list(self._page_breaks()))

    def _page_breaks(self) -> Iterator[int]:
        """A resource is printed on one page."""
        page = (self._label_pixels + _TOTAL * self._month_pixels) * _POINTS_PER_PIXEL * _PAGE_SHAPE
        used = float(sum(_HEAD_POINTS))
        for block in self._blocks:
            if block is not self._blocks[0] and used + block.points > page:
                yield block.top
                used = _HEAD_POINTS[_HEADER]
            used += block.points + LINE_HEIGHT

    def _title(self, forecast: Forecast | None) -> None:
        """The headline beside it follows the closing balances, by way of the hidden row of first falls."""
        title = f"Year {year_of(self._budget.turns[0])} budget"
        title_look = self._style.format(bold=True, font_size=16, font_color=INK, valign="vcenter")
        if not forecast:
            self._rows.append([title], [title_look], _HEAD_POINTS[0])
            return
        hidden = self._blocks[-1].closing + 1
        fall = f"${ascii_uppercase[MONTHS_PER_YEAR]}${hidden + 1}"
        rest = _cell(hidden, _TOTAL)
        orders = left_out(forecast)
        formula = f"{fall}&{rest}" if orders else f'IF({fall}="",{rest},TRIM({fall}))'
        look = self._style.format(valign="vcenter", text_wrap=True, **(ALARM if orders else {"font_color": INK}))
        self._across([title, Formula(formula, outlook(forecast).text)], [title_look, look], _HEAD_POINTS[0])
        self._sheet.conditional_format(
            0, 1, 0, 1, {"type": "formula", "criteria": f'={fall}<>""', "format": self._style.bad}
        )

    def _header(self, *, has_forecast: bool) -> None:
        style = self._style
        note = "What comes in is positive, and what goes out is negative."
        if has_forecast:
            note += " Months in italics, and pale bars, are a forecast."
        self._rows.append(["", note], [None, style.format(font_color=MUTED, valign="top")], _HEAD_POINTS[1])

        header = {"bold": True, "align": "center", "valign": "vcenter", "text_wrap": True}
        run = style.format(**header, bg_color=INK, font_color="#FFFFFF")
        ahead = style.format(**header, bg_color="#DCE6F5", **_FORECAST)
        names = [""]
        looks = [run]
        for column in range(1, _TOTAL + 1):
            name = "Year" if column == _TOTAL else f"M{column}"
            names.append(f"{name}\nforecast" if self._is_forecast(column) else name)
            looks.append(ahead if self._is_forecast(column) else run)
        self._rows.append(names, looks, _HEAD_POINTS[_HEADER])

    def _first_falls(self, forecast: Forecast) -> None:
        """A hidden row. Each month's cell names the first balance that has fallen below zero so far."""
        row = self._rows.last_row + 1
        cells: list[Cell] = [""] * _TOTAL
        so_far = '""'
        said = ""
        for at, turn in enumerate(self._budget.turns):
            if turn < self._open_turn:
                continue
            column = month_of(turn)
            lead = f"{RUNS_SHORT}{show_turn(turn)}: "
            closings = [_cell(block.closing, column) for block in self._blocks]
            falls = "&".join(
                f'IF({cell}<0,"; "&{_cell(block.top, 0)}&" falls to "&{cell},"")'
                for block, cell in zip(self._blocks, closings, strict=True)
            )
            this_month = f'IF(MIN({",".join(closings)})<0,"{lead}"&MID({falls},3,{_LONGEST})&". ","")'
            below_zero = (flow for flow in self._budget.flows if flow.closings[at] < 0)
            fallen = [f"{flow.resource} falls to {format_number(flow.closings[at])}" for flow in below_zero]
            if fallen and not said:
                said = f"{lead}{'; '.join(fallen)}. "
            cells[column] = Formula(f'IF({so_far}="",{this_month},{so_far})', said)
            so_far = f"${ascii_uppercase[column]}${row + 1}"
        self._rows.append([*cells, left_out(forecast) or all_clear(forecast)], height=1, hidden=True)

    def _setbacks(self, forecast: Forecast) -> None:
        if not forecast.setbacks:
            return
        self._rows.append([])
        self._band(Heading.LEFT_OUT)
        look = self._style.format(valign="vcenter", text_wrap=True, **_HAIRLINE, **CAUTION)
        for setback in forecast.setbacks:
            text = str(setback)
            height = height_of([text], [_TOTAL * self._month_pixels // _LETTER_PIXELS], padding=4)
            self._across([setback.label, text], [look, look], height)

    def _band(self, text: str) -> None:
        look = self._style.format(bold=True, font_size=12, font_color=INK, bottom=2, bottom_color=INK)
        self._across([text], [look], _BAND_POINTS)

    def _across(self, cells: Sequence[Cell], looks: Sequence[Format], height: float) -> None:
        """The last of the cells runs to the sheet's edge."""
        more = _TOTAL + 1 - len(cells)
        self._rows.append([*cells, *[""] * more], [*looks, *[looks[-1]] * more], height)
        self._rows.merge(len(cells) - 1, _TOTAL)

    def _block(self, block: _Block) -> None:
        flow = block.flow
        first, *later = self._months
        self._band(flow.resource)
        if flow.resource in BARS:
            self._chart(block)

        carried = [
            Formula(_cell(block.closing, month - 1), float(figure))
            for month, figure in zip(later, flow.closings, strict=False)
        ]
        whole_year = Formula(_cell(block.opening, first), float(flow.opening))
        self._figures("Opening", [flow.opening, *carried, whole_year], self._plain_looks)

        added = [block.opening]
        for line in block.lines:
            added.append(self._rows.last_row + 1)
            self._line(line, self._plain_looks, indent=1)
            for part in line.parts:
                self._line(part, self._source_looks, indent=2, **_SOURCE)

        closings = [
            _sum(",".join(_cell(row, column) for row in added), figure)
            for column, figure in zip((*self._months, _TOTAL), (*flow.closings, flow.closings[-1]), strict=True)
        ]
        self._figures("Closing", closings, self._closing_looks)
        arrears = {"type": "cell", "criteria": "<", "value": 0, "format": self._style.bad}
        self._sheet.conditional_format(block.closing, 1, block.closing, _TOTAL, arrears)

    def _line(self, line: BudgetLine, looks: list[Format], **label_look: Any) -> None:
        """A line with parts is their sum, and they follow it."""
        row = self._rows.last_row + 1
        months: list[Cell] = [figure or "" for figure in line.figures]
        month_looks = looks[1:_TOTAL]
        if line.parts:
            months = [
                _sum(f"{_cell(row + 1, month)}:{_cell(row + len(line.parts), month)}", figure)
                for month, figure in zip(self._months, line.figures, strict=True)
            ]
            month_looks = self._subtotal_looks[1:_TOTAL]
        whole_year = _sum(f"{_cell(row, 1)}:{_cell(row, MONTHS_PER_YEAR)}", sum(line.figures, ZERO))
        label = self._style.format(align="left", **_HAIRLINE, **label_look)
        self._figures(line.label, [*months, whole_year], [label, *month_looks, looks[_TOTAL]])

    def _figures(self, label: str, figures: Sequence[Cell], looks: Sequence[Format]) -> None:
        """Those of the budget's months and then the year's. Months before the power joined are left empty."""
        self._rows.append([label, *[""] * (self._months[0] - 1), *figures], looks)

    def _chart(self, block: _Block) -> None:
        """XlsxWriter must know the row's height, to find where the chart ends."""
        resource = block.flow.resource
        self._rows.append(
            ["At each month's end"], [self._style.format(font_color=MUTED, valign="vcenter")], _CHART_POINTS
        )
        self._sheet.set_row_pixels(self._rows.last_row, CHART_PIXELS)
        chart = closings_chart(
            self._book,
            resource,
            block.flow.closings,
            sheet=self._sheet.name,
            row=block.closing,
            first_forecast=self._first_forecast,
            month_pixels=self._month_pixels,
        )
        self._sheet.insert_chart(self._rows.last_row, 1, chart, {"description": f"{resource} at each month's end"})

    @cached_property
    def _plain_looks(self) -> list[Format]:
        return self._looks(**_HAIRLINE)

    @cached_property
    def _source_looks(self) -> list[Format]:
        return self._looks(**_HAIRLINE, **_SOURCE)

    @cached_property
    def _subtotal_looks(self) -> list[Format]:
        return self._looks(**_HAIRLINE, num_format=_BLANK_IF_ZERO)

    @cached_property
    def _closing_looks(self) -> list[Format]:
        return self._looks(bold=True, bg_color=PALE, top=1, top_color=RULE)

    def _is_forecast(self, column: int) -> bool:
        return min(column, MONTHS_PER_YEAR) >= self._first_forecast

    def _looks(self, **properties: Any) -> list[Format]:
        """A format for each column."""
        style = self._style
        centred = properties | {"align": "center"}
        run = style.format(**centred)
        ahead = style.format(**centred | _FORECAST)
        months = [ahead if self._is_forecast(month) else run for month in range(1, _TOTAL)]
        total = {"bold": True} | centred | {"bg_color": PALE} | (_FORECAST if self._is_forecast(_TOTAL) else {})
        return [style.format(**properties), *months, style.format(**total)]


def _blocks(budget: Budget) -> Iterator[_Block]:
    top = _HEADER + 1
    for flow in budget.flows:
        lines = flow.lines
        opening = top + (2 if flow.resource in BARS else 1)
        closing = opening + len(_labels(lines)) + 1
        yield _Block(flow, lines, top=top, opening=opening, closing=closing)
        top = closing + 2


def _labels(lines: Sequence[BudgetLine]) -> list[str]:
    return [row.label for line in lines for row in (line, *line.parts)]


def _cell(row: int, column: int) -> str:
    return f"{ascii_uppercase[column]}{row + 1}"


def _sum(cells: str, figure: Decimal) -> Formula:
    """Rounded, or a spreadsheet would show 0.3 − 0.1 − 0.2 as -2.8E-17."""
    return Formula(f"ROUND(SUM({cells}),{PLACES})", float(figure))
