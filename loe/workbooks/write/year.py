"""The Year sheet: twelve months by resource. In the open year, its grid follows the Orders sheet as that is typed."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from string import ascii_uppercase
from typing import Any, NamedTuple

from xlsxwriter.format import Format

from loe.formats.grid import Formula
from loe.formats.xlsx_bulk import Cell
from loe.reports.budget import Budget, BudgetLine, Flow
from loe.reports.forecast import RUNS_SHORT, falls, shortage
from loe.rules.amounts import ETHER, GEODES, ZERO
from loe.rules.calendar import MONTHS_PER_YEAR, month_of, show_turn, year_of, year_start
from loe.rules.numbers import format_number
from loe.rules.text import join_with_and
from loe.workbooks.order_form.form import PAID_LINES, WHAT_IF_LINE, LiveFigure, OrderForm
from loe.workbooks.order_form.tables import FOLLOWED
from loe.workbooks.order_form.workings import Workings, exact
from loe.workbooks.write.builder import INK, MUTED, PALE, PAPER, RULE, Tab, WorkbookBuilder
from loe.workbooks.write.sheets import CAUTION, LINE_HEIGHT

_CHART_PIXELS = 100
_LONGEST_LABEL = 4
"""LibreOffice breaks a longer one across two lines."""
_BARS = {ETHER: (INK, "#A9BEDD"), GEODES: ("#7A4FA3", "#D3BFE6")}
"""The resources that have a chart, each with its colours for months run and for the forecast."""

_HEADER = 2
_TOTAL = MONTHS_PER_YEAR + 1
_LABEL_PIXELS = 170
_WIDEST_LABEL_PIXELS = 320
_MONTH_PIXELS = 72
_LETTER_PIXELS = 7
_POINTS_PER_PIXEL = 0.75
_HEAD_POINTS = (34, 34, 32)
_BAND_POINTS = 22
_CHART_POINTS = _CHART_PIXELS * _POINTS_PER_PIXEL
_LONGEST = 999
_PAGE_SHAPE = 0.61
"""The height of a printed page's body over its width, with a little to spare."""
_FORECAST = {"italic": True, "font_color": "#4A6FA5"}
_HAIRLINE = {"bottom": 1, "bottom_color": PALE}
_SOURCE = {"font_size": 9, "font_color": MUTED, "bold": False}
_BLANK_IF_ZERO = "General;-General;"

_SIGNS = "What comes in is positive, and what goes out is negative."
_WHAT_FOLLOWS = (
    f"{join_with_and(FOLLOWED)} follow your Orders and the {WHAT_IF_LINE} lines, which are never submitted. "
    "Other resources are as last sent. Dice, events and gifts to come are not counted."
)


class _Block(NamedTuple):
    """One resource's part of the sheet. An empty row follows it."""

    flow: Flow
    """The ledger's figures, and then the forecast's."""
    lines: list[BudgetLine]
    """The figures that are written as they are."""
    live: Mapping[str, Mapping[int, LiveFigure]]
    """What formulas add to those, by label and month. Empty if the resource does not follow the orders."""
    top: int

    @property
    def opening(self) -> int:
        """The row of the opening balances."""
        return self.top + (2 if self.flow.resource in _BARS else 1)

    @property
    def closing(self) -> int:
        """The row of the closing balances."""
        return self.opening + len(_labels(self.lines)) + 1

    @property
    def points(self) -> float:
        """Its height."""
        chart = _CHART_POINTS if self.flow.resource in _BARS else 0
        return _BAND_POINTS + chart + (self.closing - self.opening + 1) * LINE_HEIGHT

    def added_up(self, column: int, *, without: Sequence[str] = (), sheet: str = "") -> str:
        """Give the sum of the opening balance and the lines in a column, but for those with certain labels."""
        rows = [self.opening]
        row = self.opening + 1
        for line in self.lines:
            if line.label not in without:
                rows.append(row)
            row += 1 + len(line.parts)
        return exact(f"SUM({','.join(sheet + _cell(row, column) for row in rows)})")


class YearSheet:
    """One year's budget. A month's column is its number, and the months from `open_turn` on are the forecast.

    Given the order `form` and the budget as it would be with no orders, the resources that the form follows are live.
    """

    def __init__(
        self,
        builder: WorkbookBuilder,
        name: str,
        budget: Budget,
        open_turn: int,
        live: tuple[OrderForm, Budget] | None = None,
    ) -> None:
        self._book = builder.book
        self._style = builder.style
        self._sheet = builder.add_bulk(name, Tab.REPORT)
        self._turns = budget.turns
        self._open_turn = open_turn
        self._unsure_from = live[0].unsure_from if live else budget.turns.stop
        self._blocks = {block.flow.resource: block for block in _blocks(budget, live)}
        self._first_forecast = open_turn - year_start(budget.turns[0]) + 1
        figures = (figure for flow in budget.flows for figure in (flow.opening, *flow.closings))
        self._month_pixels = max(_MONTH_PIXELS, 8 * max(len(f"{figure.normalize():f}") for figure in figures) + 8)
        labels = (label for block in self._blocks.values() for label in _labels(block.lines))
        needed = (max(map(len, labels), default=0) + 2) * _LETTER_PIXELS
        self._label_pixels = min(max(_LABEL_PIXELS, needed), _WIDEST_LABEL_PIXELS)
        self._plain_looks = self._looks(**_HAIRLINE)
        self._line_looks = self._looks(**_HAIRLINE, num_format=_BLANK_IF_ZERO)
        self._source_looks = self._looks(**_HAIRLINE, **_SOURCE)
        self._closing_looks = self._looks(bold=True, bg_color=PALE, top=1, top_color=RULE)

    @property
    def first_column(self) -> dict[int, str]:
        """The labels of the resources' rows, by row number."""
        labels = {}
        for block in self._blocks.values():
            labels[block.top + 1] = block.flow.resource
            labels.update(enumerate(["Opening", *_labels(block.lines), "Closing"], block.opening + 1))
        return labels

    def closing(self, resource: str, turn: int) -> str:
        """Give that month's closing balance, for a formula on another sheet."""
        return f"'{self._sheet.name}'!{_cell(self._blocks[resource].closing, month_of(turn))}"

    def before_orders(self, resource: str, turn: int) -> str:
        """Give that month's balance before its orders and instalments are paid, for a formula on another sheet."""
        return self._blocks[resource].added_up(month_of(turn), without=PAID_LINES, sheet=f"'{self._sheet.name}'!")

    def write(self, workings: Workings | None = None) -> None:
        """Write the sheet. A live one needs the `workings` that its formulas draw on."""
        self._lay_out()
        self._head(workings)
        for block in self._blocks.values():
            if block.top > _HEADER + 1:
                self._sheet.append([])
            self._block(block, workings)
        if workings:
            self._first_shortages()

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
        """Yield the rows that start a printed page, so that no resource is split."""
        page = (self._label_pixels + _TOTAL * self._month_pixels) * _POINTS_PER_PIXEL * _PAGE_SHAPE
        used = float(sum(_HEAD_POINTS))
        for block in self._blocks.values():
            if block.top > _HEADER + 1 and used + block.points > page:
                yield block.top
                used = _HEAD_POINTS[_HEADER]
            used += block.points + LINE_HEIGHT

    def _head(self, workings: Workings | None) -> None:
        """Write the title and the headline, what the grid does not count, and the months' names."""
        style = self._style
        title = f"Year {year_of(self._turns[0])} budget"
        title_look = style.format(bold=True, font_size=16, font_color=INK, valign="vcenter")
        text = {"valign": "vcenter", "text_wrap": True}
        headline: Cell = ""
        note: Cell = _SIGNS
        if workings:
            headline = self._headline()
            caveats = workings.from_outside("[plan.caveats]")
            note = Formula(f'{caveats}&"{_WHAT_FOLLOWS}"', _WHAT_FOLLOWS if self._is_all_sure else None)
            self._colour(0, 1, 1, f'LEFT($B$1,{len(RUNS_SHORT)})="{RUNS_SHORT}"', style.bad)
            self._colour(1, 1, 1, f"LEN($B$2)>{len(_WHAT_FOLLOWS)}", style.format(**CAUTION))
        self._across([title, headline], [title_look, style.format(**text, font_color=INK, bold=True)], _HEAD_POINTS[0])
        self._across(["", note], [None, style.format(**text, font_color=MUTED, font_size=10)], _HEAD_POINTS[1])

        header = {"bold": True, "align": "center", **text}
        run = style.format(**header, bg_color=INK, font_color="#FFFFFF")
        ahead = style.format(**header, bg_color="#DCE6F5", **_FORECAST)
        names = [""]
        looks = [run]
        for column in range(1, _TOTAL + 1):
            name = "Year" if column == _TOTAL else f"M{column}"
            names.append(f"{name}\nforecast" if self._is_forecast(column) else name)
            looks.append(ahead if self._is_forecast(column) else run)
        self._sheet.append(names, looks, _HEAD_POINTS[_HEADER])

    def _headline(self) -> Formula:
        """Name the first month that falls short or, if none does, the one in which Ether is lowest."""
        found = _cell(max(block.closing for block in self._blocks.values()) + 1, MONTHS_PER_YEAR)
        ahead = self._months_ahead(self._blocks[ETHER].closing)
        first = month_of(self._open_turn)
        lead = f"Nothing runs short up to the end of {show_turn(self._turns[-1])}. {ETHER} is lowest in M"
        all_clear = f'"{lead}"&(MATCH(MIN({ahead}),{ahead},0)+{first - 1})&", at "&MIN({ahead})&"."'
        saved = None
        if self._is_all_sure:
            closings = self._blocks[ETHER].flow.closings[self._open_turn - self._turns[0] :]
            lowest = f"{lead}{closings.index(min(closings)) + first}, at {format_number(min(closings))}."
            saved = self._saved_shortage() or lowest
        return Formula(f'IF({found}="",{all_clear},{found})', saved)

    def _first_shortages(self) -> None:
        """Write a hidden row, in which each month's cell names the first balances that have fallen below zero."""
        row = self._sheet.last_row + 1
        cells: list[Cell] = [""] * _TOTAL
        so_far = '""'
        for turn in range(self._open_turn, self._turns.stop):
            column = month_of(turn)
            closings = {block.top: _cell(block.closing, column) for block in self._blocks.values()}
            below = "&".join(
                f'IF({cell}<0,"; "&{_cell(top, 0)}&" falls to "&{cell},"")' for top, cell in closings.items()
            )
            words = f'"{RUNS_SHORT}{show_turn(turn)}: "&MID({below},3,{_LONGEST})&"."'
            this_month = f'IF(MIN({",".join(closings.values())})<0,{words},"")'
            cells[column] = Formula(f'IF({so_far}="",{this_month},{so_far})')
            so_far = _cell(row, column)
        self._sheet.append(cells, height=1, hidden=True)

    def _saved_shortage(self) -> str:
        for turn in range(self._open_turn, self._turns.stop):
            closings = {name: block.flow.closings[turn - self._turns[0]] for name, block in self._blocks.items()}
            if what := falls(closings):
                return shortage(turn, what)
        return ""

    def _block(self, block: _Block, workings: Workings | None) -> None:
        flow = block.flow
        closings = [
            None if block.live and turn >= self._unsure_from else figure
            for turn, figure in zip(self._turns, flow.closings, strict=True)
        ]
        band = self._style.format(bold=True, font_size=12, font_color=INK, bottom=2, bottom_color=INK)
        self._across([flow.resource], [band], _BAND_POINTS)
        if flow.resource in _BARS:
            self._chart(block, closings)

        months = [month_of(turn) for turn in self._turns]
        carried = [_formula(_cell(block.closing, month), left) for month, left in zip(months, closings, strict=True)]
        whole_year = _formula(_cell(block.opening, months[0]), flow.opening)
        self._figures("Opening", [flow.opening, *carried[:-1], whole_year], self._plain_looks)
        for line in block.lines:
            self._line(line, self._cells(block, line, workings), self._looks_of(line), indent=1)
            for part in line.parts:
                self._line(part, [figure or "" for figure in part.figures], self._source_looks, indent=2, **_SOURCE)
        sums = zip((*months, _TOTAL), (*closings, closings[-1]), strict=True)
        self._figures("Closing", [_formula(block.added_up(month), left) for month, left in sums], self._closing_looks)

        first = _cell(block.closing, 1)
        self._colour(block.closing, 1, _TOTAL, f"AND(ISNUMBER({first}),{first}<0)", self._style.bad)
        if block.live:
            ahead = self._months_ahead(block.closing)
            month = month_of(self._open_turn)
            is_lowest = f"AND({_cell(block.closing, month)}=MIN({ahead}),MIN({ahead})<MAX({ahead}))"
            amber = self._style.format(bg_color="#FFD98A", font_color=INK)
            self._colour(block.closing, month, MONTHS_PER_YEAR, is_lowest, amber)

    def _cells(self, block: _Block, line: BudgetLine, workings: Workings | None) -> list[Cell]:
        """Return a line's cell for each month. One with parts is their sum, and they follow it."""
        row = self._sheet.last_row + 1
        cells: list[Cell] = []
        for turn, figure in zip(self._turns, line.figures, strict=True):
            month = month_of(turn)
            if line.parts:
                parts = f"{_cell(row + 1, month)}:{_cell(row + len(line.parts), month)}"
                cells.append(_formula(exact(f"SUM({parts})"), figure))
            elif workings and (live := block.live.get(line.label, {}).get(turn)):
                text = workings.from_outside(live.formula).format(rest=block.added_up(month, without=[line.label]))
                saved = None if live.saved is None else figure + live.saved
                cells.append(_formula(exact(f"{figure:f}+{text}") if figure else text, saved))
            else:
                cells.append(figure or "")
        return cells

    def _line(self, line: BudgetLine, cells: Sequence[Cell], looks: Sequence[Format], **label_look: Any) -> None:
        row = self._sheet.last_row + 1
        figures = [cell.saved if isinstance(cell, Formula) else cell or 0 for cell in cells]
        saved = None if None in figures else sum((Decimal(str(figure)) for figure in figures), ZERO)
        whole_year = _formula(exact(f"SUM({_cell(row, 1)}:{_cell(row, MONTHS_PER_YEAR)})"), saved)
        label = self._style.format(align="left", **_HAIRLINE, **label_look)
        self._figures(line.label, [*cells, whole_year], [label, *looks[1:]])

    def _figures(self, label: str, figures: Sequence[Cell], looks: Sequence[Format]) -> None:
        """Write the months' figures and then the year's. Months before the power joined are left empty."""
        self._sheet.append([label, *[""] * (month_of(self._turns[0]) - 1), *figures], looks)

    def _across(self, cells: Sequence[Cell], looks: Sequence[Format | None], height: float) -> None:
        """Write a row whose last cell runs to the sheet's edge."""
        more = _TOTAL + 1 - len(cells)
        self._sheet.append([*cells, *[""] * more], [*looks, *[looks[-1]] * more], height)
        self._sheet.merge_last(len(cells) - 1, _TOTAL)

    def _colour(self, row: int, first: int, last: int, condition: str, look: Format) -> None:
        rule = {"type": "formula", "criteria": f"={condition}", "format": look, "stop_if_true": True}
        self._sheet.conditional_format(row, first, row, last, rule)

    def _chart(self, block: _Block, closings: Sequence[Decimal | None]) -> None:
        resource = block.flow.resource
        label = self._style.format(font_color=MUTED, valign="vcenter")
        self._sheet.append(["At each month's end"], [label], _CHART_POINTS)
        self._sheet.set_row_pixels(self._sheet.last_row, _CHART_PIXELS)  # XlsxWriter finds the chart's end from this.
        run, ahead = _BARS[resource]
        before_joining = [""] * (MONTHS_PER_YEAR - len(closings))
        labels_fit = all(len(format_number(figure)) <= _LONGEST_LABEL for figure in closings if figure is not None)
        series = {
            "name": resource,
            "values": [self._sheet.name, block.closing, 1, block.closing, MONTHS_PER_YEAR],
            "values_data": [*before_joining, *("" if figure is None else float(figure) for figure in closings)],
            "fill": {"color": run},
            "points": [{"fill": {"color": ahead}} if self._is_forecast(month) else None for month in range(1, _TOTAL)],
            "data_labels": {"value": True, "font": {"size": 9, "color": MUTED}} if labels_fit else None,
            "gap": 25,
        }
        chart = self._book.add_chart({"type": "column"})
        chart.add_series(series)
        chart.set_title({"none": True})
        chart.set_legend({"none": True})
        chart.set_x_axis({"label_position": "none", "major_tick_mark": "none", "line": {"color": RULE}})
        chart.set_y_axis({"visible": False, "major_gridlines": {"visible": False}})
        chart.set_chartarea({"border": {"none": True}, "fill": {"none": True}})
        chart.set_plotarea({"layout": {"x": 0.001, "y": 0.16, "width": 0.998, "height": 0.8}, "fill": {"none": True}})
        chart.set_size({"width": self._month_pixels * MONTHS_PER_YEAR, "height": _CHART_PIXELS})
        self._sheet.insert_chart(self._sheet.last_row, 1, chart, {"description": f"{resource} at each month's end"})

    def _months_ahead(self, row: int) -> str:
        """Give the range of a row's cells from the open month to M12."""
        return f"${ascii_uppercase[month_of(self._open_turn)]}${row + 1}:${ascii_uppercase[MONTHS_PER_YEAR]}${row + 1}"

    @property
    def _is_all_sure(self) -> bool:
        return self._unsure_from not in self._turns

    def _is_forecast(self, column: int) -> bool:
        return min(column, MONTHS_PER_YEAR) >= self._first_forecast

    def _looks_of(self, line: BudgetLine) -> list[Format]:
        if line.label != WHAT_IF_LINE:
            return self._line_looks
        typed = self._style.format(bg_color=PAPER, border=1, border_color=RULE, align="center")
        return [typed if self._is_forecast(at) and at < _TOTAL else look for at, look in enumerate(self._line_looks)]

    def _looks(self, **properties: Any) -> list[Format]:
        """Return a format for each column."""
        style = self._style
        centred = properties | {"align": "center"}
        run = style.format(**centred)
        ahead = style.format(**centred | _FORECAST)
        months = [ahead if self._is_forecast(month) else run for month in range(1, _TOTAL)]
        total = {"bold": True} | centred | {"bg_color": PALE} | (_FORECAST if self._is_forecast(_TOTAL) else {})
        return [style.format(**properties), *months, style.format(**total)]


def _blocks(budget: Budget, live: tuple[OrderForm, Budget] | None) -> Iterator[_Block]:
    """Lay out the resources, with those that follow the orders first."""
    nothing = [ZERO] * len(budget.turns)
    unused = {resource: Flow(resource, ZERO, {}, nothing) for resource in FOLLOWED if live}
    top = _HEADER + 1
    for resource, flow in (unused | {flow.resource: flow for flow in budget.flows}).items():
        block = _Block(flow, flow.lines, {}, top)
        if live and resource in FOLLOWED:
            form, idle = live
            lines = {line.label: line for each in idle.flows if each.resource == resource for line in each.lines}
            live_lines = form.live_lines(resource)
            last = [lines.pop(label, BudgetLine(label, nothing)) for label in live_lines]
            block = _Block(flow, [*lines.values(), *last], live_lines, top)
        yield block
        top = block.closing + 2


def _labels(lines: Sequence[BudgetLine]) -> list[str]:
    return [row.label for line in lines for row in (line, *line.parts)]


def _cell(row: int, column: int) -> str:
    return f"{ascii_uppercase[column]}{row + 1}"


def _formula(text: str, saved: Decimal | None) -> Formula:
    return Formula(text, None if saved is None else float(saved))
