"""The open month's orders, and the ways to give them."""

from fastapi import APIRouter, Response

from loe.campaign.services.order_edits import PageVersion, StoredOrders, wording
from loe.engine.orders.actions import ACTIONS
from loe.reports.wording import sentence
from loe.rules import limits
from loe.rules.calendar import show_turn, year_of
from loe.rules.numbers import parse_whole
from loe.rules.text import plural
from loe.web.guards import TOO_LARGE
from loe.web.player.own import PREFIX, player
from loe.web.shared.fields import order_fields
from loe.web.visits import Done, Posted, PostedForm, Visit, Visiting, download
from loe.workbooks.row_edits import COLUMNS, FORM, Edit

router = APIRouter(prefix=PREFIX)

_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def _page_version(form: PostedForm) -> PageVersion:
    return PageVersion(form.turn, form.text("version"))


def _receipt(stored: StoredOrders, what: str, row: int = 0) -> Done:
    """The page opens at the `row`. It lists the file's own warnings for as long as the file counts."""
    orders = plural(len(stored.sent.rows), "order")
    return Done(
        text=f"{what}: {orders} stored for {show_turn(stored.turn)}. Receipt {stored.sent.digest[:12]}.",
        warnings=[warning for warning in stored.warnings if warning not in stored.sent.warnings],
        anchor=f"row-{row}" if row else "",
        lines=stored.notes,
    )


@router.get("")
def this_month(visit: Visiting) -> Response:
    view = player(visit).orders()
    removal = visit.link.removal
    removed = ""
    if removal and removal.left == PageVersion(view.turn, view.subject.version):
        [removed] = player(visit).in_full([removal.row])
    return visit.page(
        "player/month.html",
        view,
        limit={"bytes": limits.FILE_BYTES, "too_large": sentence(TOO_LARGE)},
        form_name=FORM,
        removed=removed,
    )


@router.get("/workbook")
def workbook(visit: Visiting) -> Response:
    return download(player(visit).workbook(), _XLSX)


@router.post("/upload")
def upload(visit: Visiting, form: Posted) -> Response:
    def act() -> Done:
        stored = player(visit).upload(form.chosen("your workbook"), _page_version(form), again=bool(form.text("again")))
        return _receipt(stored, f"Received {stored.sent.name}")

    return visit.change(form, act, "")


@router.post("/post")
def send_post(visit: Visiting, form: Posted) -> Response:
    def act() -> Done:
        stored = player(visit).post(form.text("text"), _page_version(form), add=bool(form.text("add")))
        return _receipt(stored, "Received your post")

    return visit.change(form, act, "", this_month)


@router.get("/order")
def order_form(visit: Visiting, row: str = "", to: str = "") -> Response:
    """Blank, or filled from that row, from a spell that was tried, or from what was typed and refused."""
    view = player(visit).orders()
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
    changing = "" if form.text("add") else form.text("row")
    cells = {column.name: form.text(column.name) for column in COLUMNS}

    def act() -> Done:
        edit = Edit(row=parse_whole(changing or "0"), cells=cells, to=parse_whole(form.text("to") or "0"))
        stored = player(visit).edit(edit, _page_version(form))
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
    def act() -> Done:
        edit = Edit(row=parse_whole(form.text("row"), least=1), to=parse_whole(form.text("to"), least=1))
        stored = player(visit).edit(edit, _page_version(form))
        return _receipt(stored, f"Moved it to row {stored.row}", stored.row)

    return visit.change(form, act, "")


@router.post("/remove")
def remove_order(visit: Visiting, form: Posted) -> Response:
    def act() -> Done:
        row = parse_whole(form.text("row"), least=1)
        stored = player(visit).edit(Edit(row), _page_version(form))
        visit.link.removal = stored.removal
        return _receipt(stored, f"Removed row {row}")

    return visit.change(form, act, "")


@router.post("/put-back")
def put_back(visit: Visiting, form: Posted) -> Response:
    def act() -> Done:
        row = player(visit).put_back(visit.link.removal, _page_version(form))
        visit.link.removal = None
        return Done(f"Row {row} is back.", anchor=f"row-{row}")

    return visit.change(form, act, "")


@router.post("/confirm")
def confirm_orders(visit: Visiting, form: Posted) -> Response:
    return visit.change(form, lambda: _receipt(player(visit).edit(Edit(), _page_version(form)), "Sent"), "")


@router.post("/figures")
def confirm_figures(visit: Visiting, form: Posted) -> Response:
    def act() -> Done:
        player(visit).confirm_figures(_page_version(form))
        return Done(f"Your income and upkeep are confirmed for year {year_of(form.turn)}.")

    return visit.change(form, act, "")
