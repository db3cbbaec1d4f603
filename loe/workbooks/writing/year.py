"""The year's budget as a sheet: twelve months by resource, with charts of Ether and geodes."""

from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

from xlsxwriter.format import Format
from xlsxwriter.utility import xl_range, xl_rowcol_to_cell

from loe.reports.budget import Budget, BudgetLine, Flow
from loe.reports.calendar import Heading
from loe.reports.forecast import Forecast
from loe.reports.outlook import RUNS_SHORT, all_clear, left_out, outlook
from loe.rules.amounts import ETHER, GEODES, ZERO
from loe.rules.calendar import MONTHS_PER_YEAR, month_of, show_turn, year_of, year_start
from loe.rules.numbers import PLACES, show
from loe.workbooks.writing.builder import LINE_HEIGHT, Tab, WorkbookBuilder, height_of, put
from loe.workbooks.writing.style import INK, MUTED, PALE, RULE
from loe.workbooks.writing.tones import ALARM, CAUTION

_HEADER = 2
_TOTAL = MONTHS_PER_YEAR + 1
_LABEL_PIXELS, _MONTH_PIXELS, _CHART_PIXELS = 170, 72, 100
_HEAD_POINTS, _BAND_POINTS, _POINTS_PER_PIXEL = (34, 20, 32), 22, 0.75
_LETTER_PIXELS = 7
_WIDEST_LABEL_PIXELS = 320
_LONGEST = 999
_PAGE_SHAPE = 0.61
"""The height of a printed page's body over its width, with a little to spare."""
_FORECAST = {"italic": True, "font_color": "#4A6FA5"}
_HAIRLINE = {"bottom": 1, "bottom_color": PALE}
_SOURCE = {"font_size": 9, "font_color": MUTED, "bold": False}
_BLANK_IF_ZERO = "General;-General;"
_BARS = {ETHER: (INK, "#A9BEDD"), GEODES: ("#7A4FA3", "#D3BFE6")}
"""Each chart's colours, for months run and for the forecast."""


class _Block(NamedTuple):
    """The rows of a resource's name and of its closing balances."""

    top: int
    closing: int


class YearSheet:
    """A month's column is its number. Months from `open_turn` on are the forecast."""

    def __init__(self, builder: WorkbookBuilder, name: str, budget: Budget, open_turn: int) -> None:
        self.book, self.style, self.sheet = builder.book, builder.style, builder.add(name, Tab.REPORT)
        self.first_column: dict[int, str] = {}
        """The labels of the resources' rows, by row number."""
        self.budget, self.open_turn = budget, open_turn
        self.columns = [month_of(turn) for turn in budget.turns]
        self.first_forecast = open_turn - year_start(budget.turns[0]) + 1
        figures = (figure for flow in budget.flows for figure in (flow.opening, *flow.closings))
        self.month_pixels = max(_MONTH_PIXELS, 8 * max(len(f"{figure.normalize():f}") for figure in figures) + 8)
        labels = (line.label for flow in budget.flows for line in _rows_of(flow))
        needed = (max(map(len, labels), default=0) + 2) * _LETTER_PIXELS
        self.label_pixels = min(max(_LABEL_PIXELS, needed), _WIDEST_LABEL_PIXELS)

    def write(self, forecast: Forecast) -> None:
        has_forecast = self._is_forecast(_TOTAL) and bool(forecast.months)
        self._head(has_forecast=has_forecast)
        blocks = []
        page = (self.label_pixels + _TOTAL * self.month_pixels) * _POINTS_PER_PIXEL * _PAGE_SHAPE
        row, used, breaks = _HEADER + 1, float(sum(_HEAD_POINTS)), []
        for flow in self.budget.flows:
            chart = _CHART_PIXELS * _POINTS_PER_PIXEL * (flow.resource in _BARS)
            height = _BAND_POINTS + chart + (len(_rows_of(flow)) + 2) * LINE_HEIGHT
            if flow is not self.budget.flows[0] and used + height > page:
                breaks.append(row)
                used = _HEAD_POINTS[_HEADER]
            closing = self._block(row, flow)
            blocks.append(_Block(row, closing))
            row = closing + 2
            used += height + LINE_HEIGHT
        self.sheet.set_h_pagebreaks(breaks)
        if has_forecast:
            self._headline(forecast, blocks, hidden=row - 1)
            self._setbacks(forecast, top=row + 1)

    def _headline(self, forecast: Forecast, blocks: Sequence[_Block], hidden: int) -> None:
        """It follows the closing balances. Each month's cell in the hidden row names the first fall so far."""
        sheet = self.sheet
        sheet.set_row(hidden, height=1, options={"hidden": True})
        so_far = '""'
        said = ""
        for at, turn in enumerate(self.budget.turns):
            if turn < self.open_turn:
                continue
            column = month_of(turn)
            lead = f"{RUNS_SHORT}{show_turn(turn)}: "
            closings = [xl_rowcol_to_cell(block.closing, column) for block in blocks]
            falls = "&".join(
                f'IF({cell}<0,"; "&{xl_rowcol_to_cell(block.top, 0)}&" falls to "&{cell},"")'
                for block, cell in zip(blocks, closings, strict=True)
            )
            this_month = f'IF(MIN({",".join(closings)})<0,"{lead}"&MID({falls},3,{_LONGEST})&". ","")'
            fallen = [f"{flow.resource} falls to {show(flow.closings[at])}" for flow in self._below_zero(at)]
            if fallen and not said:
                said = f"{lead}{'; '.join(fallen)}. "
            sheet.write_formula(hidden, column, f'IF({so_far}="",{this_month},{so_far})', None, said)
            so_far = xl_rowcol_to_cell(hidden, column, row_abs=True, col_abs=True)

        orders = left_out(forecast)
        put(sheet, hidden, _TOTAL, orders or all_clear(forecast))
        rest = xl_rowcol_to_cell(hidden, _TOTAL)
        formula = f"{so_far}&{rest}" if orders else f'IF({so_far}="",{rest},TRIM({so_far}))'
        look = self.style.format(valign="vcenter", text_wrap=True, **(ALARM if orders else {"font_color": INK}))
        sheet.merge_range(0, 1, 0, _TOTAL, "", look)
        sheet.write_formula(0, 1, formula, look, outlook(forecast).text)
        sheet.conditional_format(
            0, 1, 0, 1, {"type": "formula", "criteria": f'={so_far}<>""', "format": self.style.bad}
        )

    def _below_zero(self, at: int) -> list[Flow]:
        return [flow for flow in self.budget.flows if flow.closings[at] < 0]

    def _setbacks(self, forecast: Forecast, top: int) -> None:
        if not forecast.setbacks:
            return
        self._band(top, Heading.LEFT_OUT)
        look = self.style.format(valign="vcenter", text_wrap=True, **_HAIRLINE, **CAUTION)
        for row, setback in enumerate(forecast.setbacks, top + 1):
            text = str(setback)
            put(self.sheet, row, 0, setback.label, look)
            self.sheet.merge_range(row, 1, row, _TOTAL, "", look)
            put(self.sheet, row, 1, text, look)
            self.sheet.set_row(row, height_of([text], [_TOTAL * self.month_pixels // _LETTER_PIXELS], padding=4))

    def _band(self, row: int, text: str) -> None:
        look = self.style.format(bold=True, font_size=12, font_color=INK, bottom=2, bottom_color=INK)
        self.sheet.merge_range(row, 0, row, _TOTAL, "", look)
        put(self.sheet, row, 0, text, look)
        self.sheet.set_row(row, _BAND_POINTS)

    def _head(self, *, has_forecast: bool) -> None:
        sheet, style = self.sheet, self.style
        sheet.hide_gridlines(2)
        sheet.freeze_panes(_HEADER + 1, 1)
        sheet.repeat_rows(_HEADER)
        sheet.ignore_errors({"formula_range": "A1:Z2000", "formula_differs": "A1:Z2000"})
        sheet.set_column_pixels(0, 0, self.label_pixels)
        sheet.set_column_pixels(1, _TOTAL, self.month_pixels)
        for row, height in enumerate(_HEAD_POINTS):
            sheet.set_row(row, height)

        title = f"Year {year_of(self.budget.turns[0])} budget"
        put(sheet, 0, 0, title, style.format(bold=True, font_size=16, font_color=INK, valign="vcenter"))
        note = "What comes in is positive, and what goes out is negative."
        if has_forecast:
            note += " Months in italics, and pale bars, are a forecast."
        put(sheet, 1, 1, note, style.format(font_color=MUTED, valign="top"))
        header = {"bold": True, "align": "center", "valign": "vcenter", "text_wrap": True}
        run = style.format(**header, bg_color=INK, font_color="#FFFFFF")
        ahead = style.format(**header, bg_color="#DCE6F5", **_FORECAST)
        foreseen = [self._is_forecast(month) for month in range(_TOTAL + 1)]
        put(sheet, _HEADER, 0, "", run)
        for month in range(1, _TOTAL + 1):
            name = "Year" if month == _TOTAL else f"M{month}"
            put(
                sheet,
                _HEADER,
                month,
                f"{name}\nforecast" if foreseen[month] else name,
                ahead if foreseen[month] else run,
            )

    def _block(self, top: int, flow: Flow) -> int:
        """Writes one resource, and returns the row of its closing balances."""
        sheet = self.sheet
        style = self.style
        columns = self.columns
        opening = top + 1 + (flow.resource in _BARS)
        labels = [line.label for line in _rows_of(flow)]
        closing = opening + len(labels) + 1
        self._band(top, flow.resource)
        self.first_column[top + 1] = flow.resource
        self.first_column.update(enumerate(["Opening", *labels, "Closing"], opening + 1))
        if flow.resource in _BARS:
            self._chart(top + 1, flow, closing)

        plain, total = self._looks(**_HAIRLINE), self._looks(bold=True, bg_color=PALE, top=1, top_color=RULE)
        put(sheet, opening, 0, "Opening", plain[0])
        put(sheet, opening, columns[0], flow.opening, plain[columns[0]])
        for column, figure in zip(columns[1:], flow.closings, strict=False):
            self._formula(opening, column, xl_rowcol_to_cell(closing, column - 1), figure, plain)
        self._formula(opening, _TOTAL, xl_rowcol_to_cell(opening, columns[0]), flow.opening, plain)

        added = [opening]
        row = opening + 1
        for line in flow.lines:
            added.append(row)
            self._line(row, line, plain, indent=1)
            for offset, part in enumerate(line.parts, 1):
                self._line(row + offset, part, self._source_looks, indent=2, **_SOURCE)
            row += 1 + len(line.parts)

        for column in range(columns[0]):
            put(sheet, closing, column, "" if column else "Closing", total[0])
        for column, figure in zip((*columns, _TOTAL), (*flow.closings, flow.closings[-1]), strict=True):
            self._formula(closing, column, _sum_of_rows(added, column), figure, total)
        arrears = {"type": "cell", "criteria": "<", "value": 0, "format": style.bad}
        sheet.conditional_format(closing, 1, closing, _TOTAL, arrears)
        return closing

    def _line(self, row: int, line: BudgetLine, looks: list[Format], **label_look: Any) -> None:
        """A line with parts is their sum, and they follow it."""
        put(self.sheet, row, 0, line.label, self.style.format(align="left", **_HAIRLINE, **label_look))
        for column, figure in zip(self.columns, line.figures, strict=True):
            if line.parts:
                parts = _sum(row + 1, column, row + len(line.parts), column)
                self._formula(row, column, parts, figure, self._subtotal_looks)
            else:
                put(self.sheet, row, column, figure or "", looks[column])
        self._formula(row, _TOTAL, _sum(row, 1, row, MONTHS_PER_YEAR), sum(line.figures, ZERO), looks)

    @cached_property
    def _source_looks(self) -> list[Format]:
        return self._looks(**_HAIRLINE, **_SOURCE)

    @cached_property
    def _subtotal_looks(self) -> list[Format]:
        return self._looks(**_HAIRLINE, num_format=_BLANK_IF_ZERO)

    def _is_forecast(self, column: int) -> bool:
        return min(column, MONTHS_PER_YEAR) >= self.first_forecast

    def _looks(self, **properties: Any) -> list[Format]:
        """A format for each column."""
        label, properties = self.style.format(**properties), properties | {"align": "center"}
        looks = {False: self.style.format(**properties), True: self.style.format(**properties | _FORECAST)}
        total = {"bold": True} | properties | {"bg_color": PALE} | (_FORECAST if self._is_forecast(_TOTAL) else {})
        return [label, *(looks[self._is_forecast(month)] for month in range(1, _TOTAL)), self.style.format(**total)]

    def _formula(self, row: int, column: int, formula: str, value: Decimal, looks: list[Format]) -> None:
        self.sheet.write_formula(row, column, formula, looks[column], float(value))

    def _chart(self, row: int, flow: Flow, closing: int) -> None:
        """Fills the row, with each bar in its month's column."""
        resource, floor = flow.resource, None if min(flow.closings) < 0 else 0
        run, ahead = _BARS[resource]
        self.sheet.set_row_pixels(row, _CHART_PIXELS)
        put(self.sheet, row, 0, "At each month's end", self.style.format(font_color=MUTED, valign="vcenter"))
        months = range(1, MONTHS_PER_YEAR + 1)
        chart = self.book.add_chart({"type": "column"})
        series = {
            "name": resource,
            "values": [self.sheet.name, closing, 1, closing, MONTHS_PER_YEAR],
            "fill": {"color": run},
            "points": [{"fill": {"color": ahead}} if self._is_forecast(month) else None for month in months],
            "data_labels": {"value": True, "font": {"size": 9, "color": MUTED}},
            "gap": 25,
        }
        chart.add_series(series)
        chart.set_title({"none": True})
        chart.set_legend({"none": True})
        chart.set_x_axis({"label_position": "none", "major_tick_mark": "none", "line": {"color": RULE}})
        chart.set_y_axis({"visible": False, "major_gridlines": {"visible": False}, "min": floor})
        chart.set_chartarea({"border": {"none": True}, "fill": {"none": True}})
        chart.set_plotarea({"layout": {"x": 0.001, "y": 0.16, "width": 0.998, "height": 0.8}, "fill": {"none": True}})
        chart.set_size({"width": self.month_pixels * MONTHS_PER_YEAR, "height": _CHART_PIXELS})
        self.sheet.insert_chart(row, 1, chart, {"description": f"{resource} at each month's end"})


def _rows_of(flow: Flow) -> list[BudgetLine]:
    return [row for line in flow.lines for row in (line, *line.parts)]


def _sum_of_rows(rows: Sequence[int], column: int) -> str:
    return f"ROUND(SUM({','.join(xl_rowcol_to_cell(row, column) for row in rows)}),{PLACES})"


def _sum(*corners: int) -> str:
    """Rounded, or a spreadsheet would show 0.3 − 0.1 − 0.2 as -2.8E-17."""
    return f"ROUND(SUM({xl_range(*corners)}),{PLACES})"
