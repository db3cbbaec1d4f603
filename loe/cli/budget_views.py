"""How budgets are shown, as lines and as JSON."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from loe.cli.book_views import table_lines
from loe.cli.output import numbers
from loe.cli.results import date_json
from loe.rules.amounts import ZERO
from loe.rules.calendar import show_turn
from loe.rules.numbers import format_number

if TYPE_CHECKING:
    from loe.campaign.books.budgets import Budgets, PowerBudget
    from loe.reports.budget import Flow


def budgets_json(budgets: "Budgets") -> dict[str, Any]:
    powers = {
        budget.power: {
            "forecast_from": None if budget.forecast_from is None else date_json(budget.forecast_from),
            "stopped": budget.stopped,
            "resources": {flow.resource: _flow_json(flow, budget.periods) for flow in budget.flows},
        }
        for budget in budgets.powers
    }
    return {"year": budgets.year, "powers": powers}


def _flow_json(flow: "Flow", periods: Sequence[str]) -> dict[str, Any]:
    def by_period(figures: Sequence[Decimal]) -> dict[str, Decimal]:
        return numbers(dict(zip(periods, figures, strict=True)))

    return {
        "opening": by_period(flow.openings),
        "accounts": {account: by_period(figures) for account, figures in flow.accounts.items()},
        "sources": [
            {"account": account, "kind": source.kind, "name": source.name, "amounts": by_period(figures)}
            for account, sources in flow.sources.items()
            for source, figures in sources.items()
        ],
        "closing": by_period(flow.closings),
    }


def budgets_lines(budgets: "Budgets") -> Iterator[str]:
    for position, budget in enumerate(budgets.powers):
        if position:
            yield ""
        yield from _power_lines(budget, budgets.year)
    if not budgets.powers:
        yield "No power has joined yet."


def _power_lines(budget: "PowerBudget", year: int | None) -> Iterator[str]:
    forecast = "" if budget.forecast_from is None else f" (a forecast from {show_turn(budget.forecast_from)} on)"
    yield f"{budget.power}, {f'year {year}' if year else 'all years'}{forecast}"
    if budget.stopped:
        yield budget.stopped
    header = [*budget.periods, "Year" if year else "All"]
    rows = []
    for flow in budget.flows:
        rows += [[""] * (1 + len(header)), [flow.resource, *header], *_flow_rows(flow)]
    yield from table_lines(rows, figures=range(1, 1 + len(header)))


def _flow_rows(flow: "Flow") -> Iterator[list[str]]:
    def row(label: str, figures: Sequence[Decimal]) -> list[str]:
        return [label, *(format_number(figure) if figure else "" for figure in (*figures, sum(figures, ZERO)))]

    yield ["Opening", *map(format_number, flow.openings), format_number(flow.opening)]
    for line in flow.lines:
        yield row(line.label, line.figures)
        yield from (row(f"  {part.label}", part.figures) for part in line.parts)
    yield ["Closing", *map(format_number, flow.closings), format_number(flow.closings[-1])]
