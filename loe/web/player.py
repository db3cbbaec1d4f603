"""A power's pages: its orders and the ways to give them, its books, and its reports."""

from collections.abc import Callable, Sequence
from functools import partial

from fastapi import APIRouter, Response

from loe.campaign.api import Upload
from loe.engine.orders.arrivals import Merge
from loe.engine.orders.order_list import Verb
from loe.formats.file_types import PASTED
from loe.reports.budget import accounts_of
from loe.reports.calendar import Calendar
from loe.reports.forecast import Forecast, forecast_of
from loe.reports.statement import workbook_statement
from loe.reports.summary import forecast_with_recap
from loe.rules import limits
from loe.rules.calendar import MONTHS_PER_YEAR, parse_turn, year_of
from loe.rules.numbers import parse_whole
from loe.rules.text import sentence, tidy
from loe.web.guards import TOO_LARGE
from loe.web.shared.chart import Chart
from loe.web.shared.fields import LIST_VERBS, edit_of, order_form, spell_form
from loe.web.shared.templates import edited
from loe.web.visits import ChosenMonth, Done, Posted, PostedForm, Visit, Visiting, download

router = APIRouter(prefix="/p/{secret}")


@router.get("")
def this_month(visit: Visiting) -> Response:
    """Show the open month's list of orders and its check."""
    view = visit.player.orders(in_full=True)
    limit = {"bytes": limits.FILE_BYTES, "too_large": sentence(TOO_LARGE)}
    return visit.page("player/month.html", view, listed=view.subject.listed, limit=limit)


@router.get("/workbook")
def workbook(visit: Visiting) -> Response:
    """Download the power's workbook."""
    return download(visit.player.workbook())


@router.post("/upload")
def upload(visit: Visiting, form: Posted) -> Response:
    """Store a file of orders."""
    return _send(visit, form, lambda: [form.chosen("your workbook")])


@router.post("/post")
def send_post(visit: Visiting, form: Posted) -> Response:
    """Store pasted orders."""
    return _send(visit, form, lambda: [Upload(PASTED, (form.text("text") or " ").encode())])


def _send(visit: Visit, form: PostedForm, chosen: Callable[[], Sequence[Upload]]) -> Response:
    def act(files: Sequence[Upload], answers: dict[str, Merge]) -> Done:
        stored = visit.player.upload(files[0], form.turn, answers, again=form.has("again"))
        file = stored.sent
        told = f"Received {'your post' if file.is_post else file.name}. Receipt {file.digest[:12]}."
        if not stored.has_changed_list:
            return Done(f"{told} Your list is as it was.", stored.warnings)
        return Done(told, [warning for warning in stored.warnings if warning not in file.warnings])

    return visit.send_orders(form, chosen, act)


@router.get("/order")
def show_order(visit: Visiting) -> Response:
    """Show the order form: blank, or filled from an order, a spell that was tried, or what was refused."""
    view = visit.player.orders()
    if not view.subject.listed:
        return this_month(visit) if visit.problems else visit.lead_to("")
    is_late = bool(visit.problems) and visit.problems[0].code == "wrong-turn"
    asked = {} if is_late or visit.typed.get("add") else visit.typed or visit.request.query_params
    values = order_form(view.subject.power_view, view.subject.listed, asked, visit.typed)
    return visit.page("player/order.html", view, **values)


def _edit_list(verb: Verb | None, visit: Visiting, form: Posted) -> Response:
    def act() -> Done:
        edit = edit_of(form.fields, verb)
        return edited(edit, visit.player.edit(edit, form.turn))

    return visit.change(form, act, "")


router.post("/order")(partial(_edit_list, None))
for _verb in LIST_VERBS:
    router.post(f"/{_verb}")(partial(_edit_list, _verb))


@router.post("/figures")
def confirm_figures(visit: Visiting, form: Posted) -> Response:
    """Confirm the year's income and upkeep."""

    def act() -> Done:
        visit.player.confirm_figures(form.turn)
        return Done(f"Your income and upkeep are confirmed for year {year_of(form.turn)}.")

    return visit.change(form, act)


@router.get("/budget")
def budget(visit: Visiting, year: str = "") -> Response:
    """Show the budget of the open year, or of the chosen one."""
    view = visit.player.books(parse_whole(year) if year else None)
    data = view.subject.data
    is_open = view.subject.year == year_of(view.turn)
    forecast = forecast_of(data.power_view, data.submission) if is_open else Forecast(data.power_view)
    accounts = accounts_of(data, forecast)
    return visit.page(
        "player/budget.html",
        view,
        year=accounts.by_month()[0],
        to_post=accounts.budget(view.subject.year).document(),
        short=forecast.first_shortage(),
        chart=Chart,
    )


@router.get("/statement")
def statement(
    visit: Visiting, year: str = "", month: str = "", resource: str = "", account: str = "", source: str = ""
) -> Response:
    """Show the entries of the last month's year, or of the chosen one."""
    view = visit.player.books(parse_whole(year) if year else None, last_run=True)
    chosen = parse_whole(month, least=1, most=MONTHS_PER_YEAR) if month else None
    first, last = (parse_turn(f"Y{view.subject.year} M{each}") for each in (chosen or 1, chosen or MONTHS_PER_YEAR))
    whole = workbook_statement(view.subject.data)
    shown = whole.between(first, last, resource)
    return visit.page(
        "player/statement.html",
        view,
        statement=shown.of_account(tidy(account), source) if tidy(account) else shown,
        month=chosen,
        resource=resource,
        account=tidy(account),
        source=source,
        resources=[section.resource for section in whole.sections if section.opening or section.moves],
    )


@router.get("/plan")
def plan(visit: Visiting) -> Response:
    """Show the forecast of the months to come."""
    view = visit.player.data()
    return visit.page("player/plan.html", view, forecast=forecast_of(view.subject.power_view, view.subject.submission))


@router.get("/calendar")
def calendar(visit: Visiting) -> Response:
    """Show what each mage is doing when."""
    view = visit.player.data()
    forecast = forecast_of(view.subject.power_view, view.subject.submission)
    return visit.page("player/calendar.html", view, calendar=Calendar(forecast))


@router.get("/forces")
def forces(visit: Visiting) -> Response:
    """Show the power's forces."""
    return visit.page("forces.html", visit.player.forces(), layout="player/base.html")


@router.get("/results")
def results(visit: Visiting, month: ChosenMonth) -> Response:
    """Show the power's results of a month."""
    view = visit.player.results(month)
    report = view.subject.content
    rows = {result.id: result.row for result in report.results} if report else {}
    sentences = dict(zip(rows, visit.player.in_full(rows.values()), strict=True))
    return visit.page("player/results.html", view, sentences=sentences)


@router.get("/news")
def news(visit: Visiting, month: ChosenMonth) -> Response:
    """Show the news under the power's link, so that its tabs stay at hand."""
    return visit.page("news.html", visit.player.news(month), layout="player/base.html")


@router.get("/spell")
def spell(visit: Visiting) -> Response:
    """Show who can cast a spell, at what price and risk, and by when."""
    view = visit.player.orders()
    if not (listed := view.subject.listed):
        return visit.lead_to("")
    values, visit.problems = spell_form(view.subject.power_view, listed.submission, visit.request.query_params)
    return visit.page("player/spell.html", view, **values)


@router.get("/report")
def report(visit: Visiting) -> Response:
    """Show the power's private month and its budget, to post."""
    view = visit.player.data()
    return visit.page("report.html", view, forecast=forecast_with_recap(view.subject))
