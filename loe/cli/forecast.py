"""A forecast, as lines and as JSON."""

from collections.abc import Iterator
from typing import Any

import typer

from loe.cli.output import numbers, problem_lines
from loe.cli.results import date_json, month_json
from loe.engine.preview import MonthPreview
from loe.reports.calendar import Heading, calendar_of
from loe.reports.forecast import Forecast, Setback, label_of
from loe.reports.wording import cost_of, joined
from loe.rules.calendar import show_turn
from loe.rules.numbers import format_number

_CALENDAR_KEYS = {
    Heading.WORK: "mages",
    Heading.EFFECTS: "castings",
    Heading.BUILDS: "builds",
    Heading.JOURNEYS: "journeys",
}


def forecast_json(forecast: Forecast) -> dict[str, Any]:
    sections = calendar_of(forecast).sections
    calendar = {
        key: [
            {"who": period.who, "what": period.what, "when": period.when}
            | ({"first": date_json(period.first), "last": date_json(period.last)} if period.mark else {})
            for period in sections.get(heading, ())
        ]
        for heading, key in _CALENDAR_KEYS.items()
    }
    return {
        "forecast": [_month_json(month) for month in forecast.months],
        "calendar": calendar,
        "left_out": [_setback_json(setback) for setback in forecast.setbacks],
    }


def _month_json(month: MonthPreview) -> dict[str, Any]:
    checked = month_json(month.report.turn, [month.report], questions=(), warnings=())
    for order, result in zip(checked["orders"], month.report.results, strict=True):
        order["short"] = numbers(month.power.trace.shortfalls.get(result.id, {}))
    return {key: checked[key] for key in ("year", "month", "orders", "balances")}


def _setback_json(setback: Setback) -> dict[str, Any]:
    result = setback.result
    return {
        "file": result.row.file,
        "row": result.row.number,
        "order": result.summary,
        "status": result.status,
        "months": [date_json(turn) for turn in setback.turns],
        "causes": setback.causes,
        "short": numbers(setback.short),
    }


def forecast_lines(forecast: Forecast) -> Iterator[str]:
    yield ""
    yield f"Forecast to {show_turn(forecast.months[-1].report.turn)}, if no die, event or other power intervenes"
    yield from _section("Later orders", list(_order_lines(forecast)))
    sections = calendar_of(forecast).sections
    for heading in _CALENDAR_KEYS:
        periods = sections.get(heading, ())
        yield from _section(heading, [f"{period.who}: {period.what}; {period.when}" for period in periods])
    yield from _section("Balances at each month's end", list(_balance_lines(forecast)))
    left_out = [f"{typer.style(setback.label, fg='red')}: {setback}" for setback in forecast.setbacks]
    yield from _section(Heading.LEFT_OUT, left_out) if left_out else ["  No order is refused."]


def _section(title: str, lines: list[str]) -> Iterator[str]:
    if lines:
        yield f"  {title}"
        yield from (f"    {line}" for line in lines)


def _order_lines(forecast: Forecast) -> Iterator[str]:
    for first, *later in forecast.later_orders:
        when = f"and so each month to {show_turn(later[-1].turn)}" if later else ""
        fate = joined(first.status, cost_of(first), when, separator=", ")
        yield f"{show_turn(first.turn)}, {label_of(first.row).lower()}: {first.summary}: {fate}"
        yield from problem_lines(first.warnings, "warning", "    ")


def _balance_lines(forecast: Forecast) -> Iterator[str]:
    columns = [[name, *map(format_number, figures)] for name, figures in forecast.balances.items()]
    widths = [max(map(len, column)) for column in columns]
    months = ["", *(show_turn(month.report.turn) for month in forecast.months)]
    for month, *cells in zip(months, *columns, strict=True):
        figures = (cell.rjust(width) for cell, width in zip(cells, widths, strict=True))
        yield "  ".join((month.ljust(max(map(len, months))), *figures))
