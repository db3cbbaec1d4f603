"""A power's pages."""

from functools import partial

from fastapi import APIRouter, Response

from loe.campaign.services.ordering import PageVersion, StoredOrders, wording
from loe.campaign.site.player import PlayerService
from loe.engine.orders.actions import ACTIONS
from loe.engine.trial import find_mage, surroundings, try_spell
from loe.reports.budget import budgets
from loe.reports.calendar import calendar_of
from loe.reports.forecast import forecast_of
from loe.reports.outlook import first_shortage
from loe.reports.statement import movements
from loe.rules import limits
from loe.rules.area import CLASSES, parse_aoe, people_covered
from loe.rules.calendar import show_turn, year_of
from loe.rules.magic import parse_magic
from loe.rules.numbers import parse_whole
from loe.rules.problems import Problem, Refused
from loe.rules.rows import Cells, Row
from loe.rules.text import fold, plural, tidy
from loe.web.guards import TOO_LARGE
from loe.web.shared.chart import bar_chart
from loe.web.shared.fields import order_fields
from loe.web.shared.filters import advice
from loe.web.visits import ChosenMonth, Done, Posted, PostedForm, Visit, Visiting, download
from loe.workbooks.editing import COLUMNS, FORM, Edit

router = APIRouter(prefix="/p/{secret}")

_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def _player(visit: Visit) -> PlayerService:
    return PlayerService(visit.site, visit.holder)


def _page_version(form: PostedForm) -> PageVersion:
    return PageVersion(form.turn, form.text("version"))


def _receipt(stored: StoredOrders, what: str, anchor: str = "") -> Done:
    orders = plural(len(stored.sent.rows), "order")
    month = show_turn(stored.turn)
    return Done(f"{what}: {orders} stored for {month}. Receipt {stored.sent.digest[:12]}.", stored.warnings, anchor)


@router.get("")
def this_month(visit: Visiting) -> Response:
    limit = {"bytes": limits.FILE_BYTES, "message": advice(TOO_LARGE)}
    return visit.page("player/month.html", _player(visit).orders(), limit=limit, form_name=FORM)


@router.get("/workbook")
def workbook(visit: Visiting) -> Response:
    return download(_player(visit).workbook(), _XLSX)


@router.post("/upload")
def upload(visit: Visiting, form: Posted) -> Response:
    def act() -> Done:
        if not form.file:
            raise Refused(Problem("unreadable", "no file came with the form; choose your workbook, then send it"))
        stored = _player(visit).upload(form.file, _page_version(form), again=bool(form.text("again")))
        return _receipt(stored, f"Received {stored.sent.name}")

    return visit.change(form, act, "")


@router.post("/post")
def send_post(visit: Visiting, form: Posted) -> Response:
    def act() -> Done:
        stored = _player(visit).post(form.text("text"), _page_version(form), add=bool(form.text("add")))
        return _receipt(stored, "Received your post")._replace(lines=stored.notes)

    return visit.change(form, act, "", this_month)


@router.get("/order")
def order_form(visit: Visiting, row: str = "") -> Response:
    """Blank, or filled from that row, from a spell that was tried, or from what was typed and refused."""
    view = _player(visit).orders()
    old = view.subject.find(row, visit.typed.get("was", ""))
    cells = visit.typed or (old.cells if old else visit.request.query_params)
    fields = order_fields(view.subject.power_view, view.subject.spellbook, cells)
    return visit.page("player/order.html", view, old=old, was=old and wording(old), fields=fields, actions=ACTIONS)


@router.post("/order")
def save_order(visit: Visiting, form: Posted) -> Response:
    changing = "" if form.text("add") else form.text("row")

    def act() -> Done:
        row = parse_whole(changing or "0")
        stored = _player(visit).edit(Edit(row, {c.name: form.text(c.name) for c in COLUMNS}), _page_version(form))
        number = row or stored.sent.rows[-1].number
        return _receipt(stored, f"{'Changed' if row else 'Added'} row {number}", f"row-{number}")

    def retry(visit: Visit) -> Response:
        if not changing:
            visit.typed = {column.name: form.text(column.name) for column in COLUMNS}
        return order_form(visit, "" if visit.problems[0].code == "wrong-turn" else changing)

    return visit.change(form, act, "", retry)


@router.post("/remove")
def remove_order(visit: Visiting, form: Posted) -> Response:
    def act() -> Done:
        row = parse_whole(form.text("row"), least=1)
        return _receipt(_player(visit).edit(Edit(row), _page_version(form)), f"Removed row {row}")

    return visit.change(form, act, "")


@router.post("/confirm")
def confirm_orders(visit: Visiting, form: Posted) -> Response:
    return visit.change(form, lambda: _receipt(_player(visit).edit(Edit(), _page_version(form)), "Sent"), "")


@router.post("/figures")
def confirm_figures(visit: Visiting, form: Posted) -> Response:
    def act() -> Done:
        _player(visit).confirm_figures(_page_version(form))
        return Done(f"Your income and upkeep are confirmed for year {year_of(form.turn)}.")

    return visit.change(form, act, "")


@router.get("/plan")
def plan(visit: Visiting) -> Response:
    view = _player(visit).data()
    return visit.page("player/plan.html", view, forecast=forecast_of(view.subject.power_view, view.subject.submission))


@router.get("/budget")
def budget(visit: Visiting) -> Response:
    view = _player(visit).data()
    forecast = forecast_of(view.subject.power_view, view.subject.submission)
    short = first_shortage(forecast)
    return visit.page("player/budget.html", view, years=budgets(view.subject, forecast), short=short, chart=bar_chart)


@router.get("/statement")
def statement(visit: Visiting) -> Response:
    view = _player(visit).data()
    return visit.page("player/statement.html", view, movements=list(movements(view.subject)))


@router.get("/calendar")
def calendar(visit: Visiting) -> Response:
    view = _player(visit).data()
    forecast = forecast_of(view.subject.power_view, view.subject.submission)
    return visit.page("player/calendar.html", view, calendar=calendar_of(forecast))


@router.get("/forces")
def forces(visit: Visiting) -> Response:
    return visit.page("forces.html", _player(visit).forces(), layout="player/base.html")


@router.get("/results")
def results(visit: Visiting, month: ChosenMonth) -> Response:
    return visit.page("player/results.html", _player(visit).results(month))


@router.get("/spell")
def spell(visit: Visiting, mage: str = "", magic: str = "", aoe: str = "", doomsday: str = "") -> Response:
    view = _player(visit).orders()
    trial = None
    own = view.subject.power_view
    known = view.subject.spellbook.get(fold(magic))
    options = "doomsday" if doomsday else ""
    visit.typed = {"Mage": tidy(mage), "Magic": tidy(magic), "AoE": tidy(aoe), "Options": options}
    cells = Cells(Row(visit.typed | ({"Magic": known.magic} if known else {})))
    caster = cells.get("Mage", partial(find_mage, view.subject.booked), None)
    used = cells.get("Magic", partial(parse_magic, categories=own.situation.rules.categories), None)
    area = cells.get("AoE", parse_aoe, 0)
    visit.problems = cells.problems
    if caster and used and not cells.problems:
        quote, risk = try_spell(
            own.power,
            own.situation,
            own.places,
            caster,
            used,
            area,
            doomsday=bool(doomsday),
            orders=view.subject.submission,
        )
        trial = (caster, quote, risk, surroundings(own.places, caster))
    classes = {name: people_covered(n) for n, name in enumerate(CLASSES)}
    return visit.page("player/spell.html", view, trial=trial, classes=classes)
