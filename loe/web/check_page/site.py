"""The check page's own pages and forms. Its addresses are the part after the #, as in `/order?row=3`."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from msgspec import Struct, field, json
from msgspec.structs import replace

from loe import __version__, player
from loe.engine.model.submission import Submission
from loe.engine.orders.arrivals import Intent, Undecided
from loe.engine.orders.order_list import Verb
from loe.formats.file_types import PASTED
from loe.reports.calendar import calendar_of
from loe.reports.data import NO_RECAP
from loe.reports.forecast import check_plan
from loe.reports.order_list import ShownList
from loe.reports.profile import PowerCheck
from loe.rules.problems import Problem, Refused
from loe.web.check_page.own_workbook import NamedFile, OwnWorkbook
from loe.web.shared.fields import LIST_VERBS, Asking, answers_of, edit_of, order_form, spell_form
from loe.web.shared.templates import TEMPLATES, Done, edited
from loe.workbooks.check import Check, open_file


class FormData(NamedTuple):
    """What was typed in a form or given in an address, and the files that were chosen, by the name of their field."""

    fields: Mapping[str, str]
    files: Mapping[str, Sequence[NamedFile]]

    def text(self, name: str) -> str:
        """A field's text, or nothing."""
        return self.fields.get(name, "")

    def file(self, name: str = "file") -> NamedFile | None:
        """The first file that was chosen in a field."""
        return next(iter(self.files.get(name, ())), None)


class NextPage(NamedTuple):
    """The page that follows a form, what it says of it, and a file to save."""

    address: str = ""
    done: Done | None = None
    download: NamedFile | None = None
    asking: Asking | None = None


class Reply(NamedTuple):
    """What the browser is to show and save."""

    html: str
    address: str
    anchor: str
    download: NamedFile | None
    has_unsaved_work: bool


class CheckedList(NamedTuple):
    """A list of orders for the open workbook, with its check."""

    workbook: OwnWorkbook
    check: Check
    listed: ShownList

    @property
    def is_changed(self) -> bool:
        """Whether the orders differ from the file's."""
        return self.listed.submission.orders != self.workbook.first.orders


class CheckSite:
    """All that one browser tab holds. `root` is the way from its page to the folder that has `static`."""

    def __init__(self, root: str = "") -> None:
        self._root = root
        self._history: list[CheckedList] = []
        """Every list so far. A list's `previous` counts from 1."""
        self._saved: CheckedList | None = None
        self._held: NamedFile | None = None
        self._power: PowerCheck | None = None
        self._actions: dict[str, Callable[[FormData], NextPage]] = {
            "/open": self._open,
            "/post": self._post,
            "/order": partial(self._edit, None),
            **{f"/{verb}": partial(self._edit, verb) for verb in LIST_VERBS},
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
    def _now(self) -> CheckedList:
        return self._history[-1]

    @property
    def _has_unsaved_work(self) -> bool:
        return bool(self._history) and self._now.is_changed and self._now is not self._saved

    def _keep(self, workbook: OwnWorkbook, submission: Submission) -> None:
        check = workbook.opened.check_list(submission, check_plan, submission.warnings)
        self._history.append(
            CheckedList(workbook, check, ShownList(workbook.opened.listed(submission), check.prospect))
        )

    def _keep_edit(self, workbook: OwnWorkbook, submission: Submission) -> None:
        self._keep(workbook, replace(submission, previous=len(self._history)))

    def _open(self, form: FormData) -> NextPage:
        file = form.file()
        if not file:
            raise Refused(Problem("unreadable", "no file was chosen; choose your workbook"))
        book, _ = open_file(file)
        if book.text is not None and self._history:
            return self._receive(file, form)
        if self._read_power(file):
            return NextPage("/power")
        workbook = OwnWorkbook(file)
        told = f"Checked {file.name}."
        if self._has_unsaved_work:
            told += f" Your changes to {self._now.workbook.file.name} are kept: Take it back returns to them."
        self._keep_edit(workbook, workbook.first)
        return NextPage(done=Done(told))

    def _post(self, form: FormData) -> NextPage:
        pasted = NamedFile(PASTED, (form.text("text") or " ").encode())
        return self._receive(self._held if form.text("held") and self._held else pasted, form)

    def _receive(self, post: NamedFile, form: FormData) -> NextPage:
        workbook, _, listed = self._now
        intent = Intent(asks_first=True, answers=answers_of(form.fields))
        try:
            after, file, warnings = workbook.opened.receive_post(listed.submission, *open_file(post), intent)
        except Undecided as undecided:
            self._held = post
            return NextPage(asking=Asking("post", "yes", undecided.choices))
        if after == listed.submission:
            return NextPage(done=Done("Checked your post. Your list is as it was.", [*file.warnings, *warnings]))
        self._keep_edit(workbook, after)
        return NextPage(done=Done("Checked your post.", warnings))

    def _edit(self, verb: Verb | None, form: FormData) -> NextPage:
        workbook, _, listed = self._now
        edit, previous = edit_of(form.fields, verb), listed.submission.previous
        current = workbook.opened.listed(listed.submission)
        earlier = self._history[previous - 1] if previous and verb is Verb.BACK else None
        if not earlier:
            self._keep_edit(workbook, current.edit(edit))
        elif earlier.workbook is workbook:
            self._keep(workbook, current.edit(edit, earlier.listed.submission))
        else:
            self._history.append(earlier)
        return NextPage(done=edited(edit, current.warnings))

    def _download(self, _: FormData) -> NextPage:
        file = self._now.workbook.with_list(self._now.listed.submission)
        self._saved = self._now
        return NextPage("/send", Done(f"Your browser is saving {file.name}. Send that file to the moderator."), file)

    def _verify(self, form: FormData) -> NextPage:
        file = form.file("rolled") or (self._now.workbook.file if self._history else None)
        if not file:
            raise Refused(Problem("unreadable", "no file was chosen; choose the workbook that has the dice"))
        earlier = form.files.get("earlier", ())
        verified = player.verify(file, *earlier)
        if verified.problems:
            raise Refused(*verified.problems)
        result = {"verification": verified, "is_promised": bool(earlier)}
        return NextPage("/dice", Done(f"Checked the dice in {file.name}.", verified.warnings, result=result))

    def _audit(self, form: FormData) -> NextPage:
        compared = player.audit(form.file("budget") or self._now.workbook.file, self._now.workbook.file)
        if not compared.compared:
            raise Refused(*compared.faults, *compared.warnings)
        return NextPage("/budget", Done(f"Audited {compared.file}.", result=compared))

    def _check_power(self, form: FormData) -> NextPage:
        file = form.file() or NamedFile("Your power.txt", (form.text("text") or " ").encode())
        self._power = None  # A refusal must not leave the last power on show.
        if not self._read_power(file):
            message = "no new power was found in it; give a file or a text with its budget, its mages or its units"
            raise Refused(Problem("unreadable", message, file=file.name))
        return NextPage("/power", Done("Checked your power."))

    def _read_power(self, file: NamedFile) -> bool:
        """Check a new power, by the house rules of any open workbook. Returns whether the file holds one."""
        rules = self._now.workbook.power_view.situation.rules if self._history else None
        checked = player.check_power(file, rules=rules)
        self._power = checked or self._power
        return checked is not None

    def _show(self, outcome: NextPage, typed: Mapping[str, str], problems: Sequence[Problem] = ()) -> Reply:
        done = outcome.done
        now = self._now if self._history else None
        typed = {} if done and outcome.address == "" else typed
        template, context = self._page(outcome.address, now, typed)
        if now:
            context |= {"now": now, "listed": now.listed, "view": now.check}
        html = TEMPLATES.get_template(template).render(
            {"problems": problems} | context,
            layout="check/base.html",
            root=self._root,
            home="#",
            token="",
            address=outcome.address,
            loe_version=__version__,
            asking=outcome.asking,
            done=done,
            typed=typed,
        )
        return Reply(html, outcome.address, done.anchor if done else "", outcome.download, self._has_unsaved_work)

    def _page(self, address: str, now: CheckedList | None, typed: Mapping[str, str]) -> tuple[str, dict[str, object]]:
        """A template and its values. Any address that leads nowhere gives the first page."""
        parts = urlsplit(address)
        match parts.path:
            case "/dice":
                return "check/dice.html", {}
            case "/power":
                return "check/power.html", {"checked": self._power}
        if not now:
            return "check/start.html", {}
        match parts.path:
            case "/order":
                return "player/order.html", order_form(
                    now.workbook.power_view, now.listed, dict(parse_qsl(parts.query)), typed
                )
            case "/calendar" if now.check.forecast:
                return "player/calendar.html", {"calendar": calendar_of(now.check.forecast)}
            case "/spell":
                asked = dict(parse_qsl(parts.query))
                values, problems = spell_form(now.workbook.power_view, now.listed.submission, asked)
                return "player/spell.html", values | {"problems": problems}
            case "/report" if now.workbook.power_view.recap:
                return "report.html", {"forecast": now.check.forecast}
            case "/report":
                return "check/orders.html", {"problems": [NO_RECAP]}
            case "/budget":
                return "check/budget.html", {}
            case "/send":
                return "check/send.html", _post_to_send(now)
        return "check/orders.html", {}


def _post_to_send(now: CheckedList) -> dict[str, object]:
    refused = {result.number for result in now.listed.refused}
    try:
        return {"post": now.workbook.as_post(now.listed.submission, refused), "hindrances": ()}
    except Refused as refusal:
        return {"post": None, "hindrances": refusal.problems}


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
