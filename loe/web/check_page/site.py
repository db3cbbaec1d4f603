"""The check page's own pages and forms. Its addresses are the part after the #, as in `/order?row=3`."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from msgspec import Struct, field, json

from loe import __version__, player
from loe.engine.orders.actions import ACTIONS
from loe.engine.preview import MonthPreview
from loe.reports.calendar import calendar_of
from loe.reports.data import PowerView
from loe.reports.profile import PowerCheck
from loe.rules.numbers import parse_whole
from loe.rules.problems import Problem, Refused
from loe.web.check_page.draft import NamedFile, OrdersDraft
from loe.web.shared.fields import order_fields
from loe.web.shared.templates import TEMPLATES, Done
from loe.workbooks.check import open_file
from loe.workbooks.row_edits import COLUMNS, Edit

POST = "post.txt"
"""Placeholder file name for pasted orders."""
_UNDO_STEPS = 20


class FormData(NamedTuple):
    """What was typed in a form or given in an address, and the files that were chosen, by the name of their field."""

    fields: Mapping[str, str]
    files: Mapping[str, Sequence[NamedFile]]

    def text(self, name: str) -> str:
        """A field's text, or nothing."""
        return self.fields.get(name, "")

    def number(self, name: str) -> int:
        """A field's whole number, or 0."""
        return parse_whole(self.text(name) or "0")

    def file(self, name: str = "file") -> NamedFile | None:
        """The first file that was chosen in a field."""
        return next(iter(self.files.get(name, ())), None)


class NextPage(NamedTuple):
    """The page that follows a form, what it says of it, and a file to save."""

    address: str = ""
    done: Done | None = None
    download: NamedFile | None = None


class Reply(NamedTuple):
    """What the browser is to show and save."""

    html: str
    address: str
    anchor: str
    download: NamedFile | None
    has_unsaved_work: bool


class CheckSite:
    """All that one browser tab holds. `root` is the way from its page to the folder that has `static`."""

    def __init__(self, root: str = "") -> None:
        self._root = root
        self._drafts = deque[OrdersDraft](maxlen=_UNDO_STEPS + 1)
        self._saved: OrdersDraft | None = None
        self._power: PowerCheck | None = None
        self._actions: dict[str, Callable[[FormData], NextPage]] = {
            "/open": self._open,
            "/post": self._post,
            "/order": self._save_order,
            "/move": self._move,
            "/remove": self._remove,
            "/undo": self._undo,
            "/download": self._download,
            "/dice": self._verify,
            "/power": self._check_power,
            "/budget": self._audit,
        }

    def get(self, address: str) -> Reply:
        """Show the page at an address."""
        return self._show(NextPage(address), typed={})

    def post(self, action: str, form: FormData, address: str) -> Reply:
        """Act on a form. If it is refused, the page at `address` comes back with all that was typed."""
        try:
            return self._show(self._actions[action](form), form.fields)
        except Refused as refusal:
            return self._show(NextPage(address), form.fields, refusal.problems)

    @property
    def _draft(self) -> OrdersDraft:
        return self._drafts[-1]

    def _open(self, form: FormData) -> NextPage:
        file = form.file()
        if not file:
            raise Refused(Problem("unreadable", "no file was chosen; choose your workbook"))
        book, _ = open_file(file)
        if book.text is not None and self._drafts:
            self._drafts.append(self._draft.with_post(file))
            return NextPage(done=Done(f"Checked {file.name} as a post.", lines=self._draft.check.notes))
        if self._read_power(file):
            return NextPage("/power")
        if book.text is not None:
            message = "a post or a CSV file is checked beside your workbook; drop that here first"
            raise Refused(Problem("no-state", message, file=file.name))
        self._drafts.append(OrdersDraft.open(file))
        return NextPage(done=Done(f"Checked {file.name}."))

    def _post(self, form: FormData) -> NextPage:
        text = form.text("text")
        post = NamedFile(POST, text.encode()) if text.strip() else None
        self._drafts.append(self._draft.with_post(post))
        return NextPage(done=Done("Checked your post." if post else "There is no post.", lines=self._draft.check.notes))

    def _save_order(self, form: FormData) -> NextPage:
        cells = {column.name: form.text(column.name) for column in COLUMNS}
        edit = Edit(form.number("row"), cells, form.number("to"))
        self._edit(edit)
        number = edit.row or edit.to or self._draft.rows[-1].number
        return NextPage(done=Done(f"{'Changed' if edit.row else 'Added'} row {number}.", anchor=f"row-{number}"))

    def _move(self, form: FormData) -> NextPage:
        edit = Edit(form.number("row"), to=form.number("to"))
        self._edit(edit)
        return NextPage(done=Done(f"Moved row {edit.row} to row {edit.to}.", anchor=f"row-{edit.to}"))

    def _remove(self, form: FormData) -> NextPage:
        edit = Edit(form.number("row"))
        self._edit(edit)
        return NextPage(done=Done(f"Removed row {edit.row}."))

    def _edit(self, edit: Edit) -> None:
        self._drafts.append(self._draft.with_edit(edit))

    def _undo(self, _: FormData) -> NextPage:
        self._drafts.pop()
        return NextPage(done=Done("Your last change is undone."))

    def _download(self, _: FormData) -> NextPage:
        file = self._draft.as_workbook()
        self._saved = self._draft
        return NextPage("/send", Done(f"Your browser is saving {file.name}. Send that file to the moderator."), file)

    def _verify(self, form: FormData) -> NextPage:
        file = form.file("rolled") or (self._draft.file if self._drafts else None)
        if not file:
            raise Refused(Problem("unreadable", "no file was chosen; choose the workbook that has the dice"))
        earlier = form.files.get("earlier", ())
        verified = player.verify(file, *earlier)
        if verified.problems:
            raise Refused(*verified.problems)
        result = {"verification": verified, "is_promised": bool(earlier)}
        return NextPage("/dice", Done(f"Checked the dice in {file.name}.", verified.warnings, result=result))

    def _audit(self, form: FormData) -> NextPage:
        compared = player.audit(form.file("budget") or self._draft.file, self._draft.file)
        if not compared.compared:
            raise Refused(*compared.faults, *compared.warnings)
        return NextPage("/budget", Done(f"Audited {compared.file}.", result=compared))

    def _check_power(self, form: FormData) -> NextPage:
        file = form.file() or NamedFile("Your power.txt", (form.text("text") or " ").encode())
        if not self._read_power(file):
            message = "no new power was found in it; give a file or a text with its budget, its mages or its units"
            raise Refused(Problem("unreadable", message, file=file.name))
        return NextPage("/power", Done("Checked your power."))

    def _read_power(self, file: NamedFile) -> bool:
        """Check a new power, by the house rules of any open workbook. Returns whether the file holds one."""
        rules = self._draft.power_view.situation.rules if self._drafts else None
        self._power = None  # A refusal must not leave the last power on show.
        self._power = player.check_power(file, rules=rules)
        return self._power is not None

    def _show(self, outcome: NextPage, typed: Mapping[str, str], problems: Sequence[Problem] = ()) -> Reply:
        done = outcome.done
        draft = self._draft if self._drafts else None
        template, context = self._page(outcome.address, draft, typed)
        if draft:
            context |= {"draft": draft, "view": _view_of(draft)}
        html = TEMPLATES.get_template(template).render(
            context,
            layout="check/base.html",
            root=self._root,
            home="#",
            token="",
            loe_version=__version__,
            can_undo=len(self._drafts) > 1,
            done=done,
            problems=problems,
            typed=typed,
        )
        has_unsaved_work = draft is not None and draft.is_changed and draft is not self._saved
        return Reply(html, outcome.address, done.anchor if done else "", outcome.download, has_unsaved_work)

    def _page(self, address: str, draft: OrdersDraft | None, typed: Mapping[str, str]) -> tuple[str, dict[str, object]]:
        """A template and its values. Any address that leads nowhere gives the first page."""
        parts = urlsplit(address)
        match parts.path:
            case "/dice":
                return "check/dice.html", {}
            case "/power":
                return "check/power.html", {"checked": self._power}
        if not draft:
            return "check/start.html", {}
        match parts.path:
            case "/order":
                return "player/order.html", _order_form(draft, dict(parse_qsl(parts.query)), typed)
            case "/calendar" if draft.check.forecast:
                return "player/calendar.html", {"calendar": calendar_of(draft.check.forecast)}
            case "/budget":
                return "check/budget.html", {}
            case "/send":
                return "check/send.html", _post_to_send(draft)
        return "check/orders.html", {}


def _post_to_send(draft: OrdersDraft) -> dict[str, object]:
    try:
        return {"post": draft.as_post(), "hindrances": ()}
    except Refused as refusal:
        return {"post": None, "hindrances": refusal.problems}


class _Subject(NamedTuple):
    power_view: PowerView
    check: MonthPreview
    version: str = ""
    """No other page can change these orders, so a form need not say which it showed."""


class _View(NamedTuple):
    power: str
    turn: int
    subject: _Subject


def _view_of(draft: OrdersDraft) -> _View:
    return _View(draft.check.power, draft.check.turn, _Subject(draft.power_view, draft.check.prospect))


def _order_form(draft: OrdersDraft, asked: Mapping[str, str], typed: Mapping[str, str]) -> dict[str, object]:
    """The order form's values: blank, or from the row that was `asked` for, or from what was `typed` and refused."""
    rows = {str(row.number): row for row in draft.rows}
    old = rows.get(asked.get("row", ""))
    below = rows.get(asked.get("to", ""))
    cells = typed or (old.cells if old else {})
    return {
        "old": old,
        "was": "",
        "to": below.number if below else 0,
        "fields": order_fields(draft.power_view, draft.check.prospect.power.spellbook, cells),
        "actions": ACTIONS,
    }


class _Request(Struct):
    """A request for the page at `address` or, with an `action`, a form sent from that page."""

    address: str
    action: str = ""
    fields: dict[str, str] = field(default_factory=dict)
    files: dict[str, list[NamedFile]] = field(default_factory=dict)


class BrowserApi:
    """What `worker.js` calls. It passes JSON both ways, with each file's bytes in Base64."""

    def __init__(self, root: str) -> None:
        self._site = CheckSite(root)

    def answer(self, message: str) -> str:
        """Answer one request with a `Reply`."""
        request = json.decode(message, type=_Request)
        if request.action:
            answer = self._site.post(request.action, FormData(request.fields, request.files), request.address)
        else:
            answer = self._site.get(request.address)
        return json.encode(answer._asdict()).decode()
