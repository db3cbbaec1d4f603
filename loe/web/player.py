"""A power's pages: its orders and the ways to give them, its books, and its reports."""

from fastapi import APIRouter, Response

from loe.campaign.services.order_edits import PageVersion, StoredOrders, wording
from loe.engine.orders.actions import ACTIONS
from loe.reports.budget import budgets
from loe.reports.calendar import calendar_of
from loe.reports.forecast import Forecast, first_shortage, forecast_of
from loe.reports.spell_trial import try_spell
from loe.reports.statement import workbook_statement
from loe.reports.wording import sentence
from loe.rules import limits
from loe.rules.area import CLASSES, people_covered
from loe.rules.calendar import MONTHS_PER_YEAR, parse_turn, show_turn, year_of
from loe.rules.numbers import parse_whole
from loe.rules.problems import Refused
from loe.rules.text import plural, tidy
from loe.web.guards import TOO_LARGE
from loe.web.shared.chart import bar_chart
from loe.web.shared.fields import order_fields
from loe.web.visits import XLSX, ChosenMonth, Done, Posted, PostedForm, Visit, Visiting, download
from loe.workbooks.row_edits import COLUMNS, FORM, Edit

router = APIRouter(prefix="/p/{secret}")


def _page_version(form: PostedForm) -> PageVersion:
    return PageVersion(form.turn, form.text("version"))


def _receipt(stored: StoredOrders, what: str, row: int = 0) -> Done:
    """What to say once orders are stored. It leaves out the file's own warnings, which the page lists anyway."""
    orders = plural(len(stored.sent.rows), "order")
    return Done(
        text=f"{what}: {orders} stored for {show_turn(stored.turn)}. Receipt {stored.sent.digest[:12]}.",
        warnings=[warning for warning in stored.warnings if warning not in stored.sent.warnings],
        anchor=f"row-{row}" if row else "",
        lines=stored.notes,
    )


@router.get("")
def this_month(visit: Visiting) -> Response:
    """Show the open month's orders and their check."""
    view = visit.player.orders()
    removal = visit.link.removal
    removed = ""
    if removal and removal.left == PageVersion(view.turn, view.subject.version):
        [removed] = visit.player.in_full([removal.row])
    return visit.page(
        "player/month.html",
        view,
        limit={"bytes": limits.FILE_BYTES, "too_large": sentence(TOO_LARGE)},
        form_name=FORM,
        removed=removed,
    )


@router.get("/workbook")
def workbook(visit: Visiting) -> Response:
    """Download the power's workbook."""
    return download(visit.player.workbook(), XLSX)


@router.post("/upload")
def upload(visit: Visiting, form: Posted) -> Response:
    """Store a file of orders."""

    def act() -> Done:
        stored = visit.player.upload(form.chosen("your workbook"), _page_version(form), again=bool(form.text("again")))
        return _receipt(stored, f"Received {stored.sent.name}")

    return visit.change(form, act, "")


@router.post("/post")
def send_post(visit: Visiting, form: Posted) -> Response:
    """Store pasted orders."""

    def act() -> Done:
        stored = visit.player.post(form.text("text"), _page_version(form), add=bool(form.text("add")))
        return _receipt(stored, "Received your post")

    return visit.change(form, act, "", this_month)


@router.get("/order")
def order_form(visit: Visiting, row: str = "", to: str = "") -> Response:
    """Show the order form: blank, or filled from that row, a spell that was tried, or what was refused."""
    view = visit.player.orders()
    if view.is_retired and not visit.problems:
        return visit.lead_to("")
    orders = view.subject
    old = orders.find(row, visit.typed.get("was", ""))
    below = orders.find(to, "")
    cells = visit.typed or (old.cells if old else visit.request.query_params)
    return visit.page(
        "player/order.html",
        view,
        old=old,
        was=old and wording(old),
        to=below.number if below else 0,
        fields=order_fields(orders.power_view, orders.spellbook, cells),
        actions=ACTIONS,
    )


@router.post("/order")
def save_order(visit: Visiting, form: Posted) -> Response:
    """Add or change an order."""
    changing = "" if form.text("add") else form.text("row")
    cells = {column.name: form.text(column.name) for column in COLUMNS}

    def act() -> Done:
        edit = Edit(row=parse_whole(changing or "0"), cells=cells, to=parse_whole(form.text("to") or "0"))
        stored = visit.player.edit(edit, _page_version(form))
        return _receipt(stored, f"{'Changed' if edit.row else 'Added'} row {stored.row}", stored.row)

    def retry(visit: Visit) -> Response:
        code = visit.problems[0].code
        if code == "unknown-power":
            return this_month(visit)
        if not changing:
            visit.typed = cells
        if code == "wrong-turn":
            return order_form(visit)
        return order_form(visit, row=changing, to=form.text("to"))

    return visit.change(form, act, "", retry)


@router.post("/move")
def move_order(visit: Visiting, form: Posted) -> Response:
    """Move an order to another row."""

    def act() -> Done:
        edit = Edit(row=parse_whole(form.text("row"), least=1), to=parse_whole(form.text("to"), least=1))
        stored = visit.player.edit(edit, _page_version(form))
        return _receipt(stored, f"Moved it to row {stored.row}", stored.row)

    return visit.change(form, act, "")


@router.post("/remove")
def remove_order(visit: Visiting, form: Posted) -> Response:
    """Remove an order."""

    def act() -> Done:
        row = parse_whole(form.text("row"), least=1)
        stored = visit.player.edit(Edit(row), _page_version(form))
        visit.link.removal = stored.removal
        return _receipt(stored, f"Removed row {row}")

    return visit.change(form, act, "")


@router.post("/put-back")
def put_back(visit: Visiting, form: Posted) -> Response:
    """Restore the order that was just removed."""

    def act() -> Done:
        row = visit.player.put_back(visit.link.removal, _page_version(form))
        visit.link.removal = None
        return Done(f"Row {row} is back.", anchor=f"row-{row}")

    return visit.change(form, act, "")


@router.post("/confirm")
def confirm_orders(visit: Visiting, form: Posted) -> Response:
    """Send the orders as they stand."""
    return visit.change(form, lambda: _receipt(visit.player.edit(Edit(), _page_version(form)), "Sent"), "")


@router.post("/figures")
def confirm_figures(visit: Visiting, form: Posted) -> Response:
    """Confirm the year's income and upkeep."""

    def act() -> Done:
        visit.player.confirm_figures(_page_version(form))
        return Done(f"Your income and upkeep are confirmed for year {year_of(form.turn)}.")

    return visit.change(form, act, "")


@router.get("/budget")
def budget(visit: Visiting, year: str = "") -> Response:
    """Show the budget of the open year, or of the chosen one."""
    view = visit.player.books(parse_whole(year) if year else None)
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
    return visit.page("player/calendar.html", view, calendar=calendar_of(forecast))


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


@router.get("/spell")
def spell(visit: Visiting, mage: str = "", magic: str = "", aoe: str = "", doomsday: str = "") -> Response:
    """Show what a spell would cost and risk."""
    view = visit.player.orders()
    if view.is_retired:
        return visit.lead_to("")
    options = "doomsday" if doomsday else ""
    visit.typed = {"Mage": tidy(mage), "Magic": tidy(magic), "AoE": tidy(aoe), "Options": options}
    cells = {column: text for column, text in visit.typed.items() if text}
    trial = None
    if "Mage" in cells and "Magic" in cells:
        try:
            trial = try_spell(view.subject.power_view, view.subject.submission, cells)
        except Refused as refusal:
            visit.problems = refusal.problems
    classes = {name: people_covered(number) for number, name in enumerate(CLASSES)}
    return visit.page("player/spell.html", view, trial=trial, classes=classes)
