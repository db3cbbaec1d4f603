"""The Budget and the Statement, for any year."""

from fastapi import APIRouter, Response

from loe.reports.budget import budgets
from loe.reports.forecast import Forecast, first_shortage, forecast_of
from loe.reports.statement import Selection, movements
from loe.rules.calendar import MONTHS_PER_YEAR, year_of
from loe.rules.numbers import parse_whole
from loe.rules.text import tidy
from loe.web.player.own import PREFIX, player
from loe.web.shared.chart import bar_chart
from loe.web.visits import Visiting

router = APIRouter(prefix=PREFIX)


@router.get("/budget")
def budget(visit: Visiting, year: str = "") -> Response:
    """The open year, unless another is chosen."""
    view = player(visit).books(parse_whole(year) if year else None)
    data = view.subject.data
    is_open = view.subject.year == year_of(view.turn)
    forecast = forecast_of(data.power_view, data.submission) if is_open else Forecast(data.power_view)
    return visit.page(
        "player/budget.html",
        view,
        year=budgets(data, forecast)[0],
        short=first_shortage(forecast),
        chart=bar_chart,
    )


@router.get("/statement")
def statement(
    visit: Visiting, year: str = "", month: str = "", resource: str = "", account: str = "", source: str = ""
) -> Response:
    """The year of the last month run, unless another is chosen."""
    view = player(visit).books(parse_whole(year) if year else None, last_run=True)
    selection = Selection(
        year=view.subject.year,
        month=parse_whole(month, least=1, most=MONTHS_PER_YEAR) if month else None,
        resource=resource,
        account=tidy(account),
        source=source,
    )
    every = list(movements(view.subject.data))
    return visit.page(
        "player/statement.html",
        view,
        selection=selection,
        movements=selection.among(every),
        resources=dict.fromkeys(movement.resource for movement in every),
    )
