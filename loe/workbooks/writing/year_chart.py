"""The bars of a resource's closing balances, which stand over their months' columns on the year's budget."""

from collections.abc import Sequence
from decimal import Decimal

from xlsxwriter import Workbook
from xlsxwriter.chart import Chart

from loe.rules.amounts import ETHER, GEODES
from loe.rules.calendar import MONTHS_PER_YEAR
from loe.rules.numbers import show
from loe.workbooks.writing.style import INK, MUTED, RULE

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
    labels_fit = all(len(show(figure)) <= _LONGEST_LABEL for figure in closings)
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
