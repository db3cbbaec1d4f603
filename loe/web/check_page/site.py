"""The check page's own pages and forms. Its addresses are the part after the #, as in `/order?row=3`."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from msgspec import Struct, field, json
from msgspec.structs import replace

from loe import __version__, player
from loe.engine.model.submission import Channel, ListedOrder, Submission
from loe.engine.orders.arrivals import Intent, Undecided
from loe.engine.orders.order_list import Verb
from loe.engine.orders.sentences import sentence
from loe.formats.file_types import PASTED
from loe.reports.calendar import Calendar
from loe.reports.data import NO_RECAP
from loe.reports.forecast import check_plan
from loe.reports.order_list import ShownList
from loe.reports.posts import OrdersPost
from loe.reports.profile import PowerCheck
from loe.rules.problems import Problem, Refused, refuse_if
from loe.web.shared.fields import LIST_VERBS, Asking, answers_of, edit_of, order_form, spell_form
from loe.web.shared.templates import TEMPLATES, Done, edited
from loe.workbooks.check import Check, OpenWorkbook
from loe.workbooks.orders_sheet import OrdersSheet
from loe.workbooks.read.spreadsheet import Upload, open_file
from loe.workbooks.read.table import respelled


class OwnWorkbook:
    """A player's workbook, with the list of orders that it came with."""

    def __init__(self, file: Upload) -> None:
        self.file = file
        self.opened = OpenWorkbook(file, names={})
        self.power_view = self.opened.power_view
        self.first = self.opened.own_orders()

    @property
    def says_more_than_orders(self) -> bool:
        """Whether its other sheets say something new, which a post cannot carry."""
        power, sent = self.power_view.power, self.first
        return sent.with_spellbook(power).spellbook != power.spellbook or bool(sent.proposals) or sent.confirms

    def with_list(self, submission: Submission) -> Upload:
        """The workbook with that list on its Orders sheet. The player's own notes stay with their orders."""
        if submission.orders == self.first.orders:
            return self.file
        sheet = OrdersSheet(self.opened.book)
        placed = list(zip(self._writable(submission), sheet.numbers(), strict=False))
        was = {order.number: order.row.number for order in self.first.orders or () if order.channel is Channel.FILE}
        origins = {number: was[order.number] for order, number in placed if order.number in was}
        rows = [replace(order.row, number=number) for order, number in placed]
        return Upload(self.file.name, sheet.rewritten(rows, origins))

    def as_post(self, listed: ShownList) -> OrdersPost:
        """The list as sentences to post. Refused orders are left out, since a sentence of one might run."""
        reader = self.opened.listed(listed.submission).sentences
        refused = {result.number for result in listed.refused}
        rows = [order.row for order in self._writable(listed.submission) if order.number not in refused]
        sentences = tuple(sentence(cells, reader) for cells in respelled(rows))
        power, turn = self.power_view.power, self.power_view.situation.turn
        return OrdersPost(power.name, turn, sentences, replaces_standing=bool(power.standing))

    def _writable(self, submission: Submission) -> tuple[ListedOrder, ...]:
        """An unreadable cell is refused, since without it a refused order might run."""
        orders = submission.listed(self.power_view.power)
        message = "cannot be read, so it cannot be written out; change it or remove it first"
        refuse_if(Problem("unreadable", f"order {order.number} {message}") for order in orders if order.row.problems)
        return orders


class TabRequest(Struct):
    """A request for the page at `address` or, with an `action`, a form sent from that page."""

    address: str
    action: str = ""
    fields: dict[str, str] = field(default_factory=dict)
    files: dict[str, list[Upload]] = field(default_factory=dict)

    def file(self, name: str = "file") -> Upload | None:
        """The first file that was chosen in a field."""
        return next(iter(self.files.get(name, ())), None)

    def pasted(self, name: str) -> Upload:
        """What was pasted, as a file of that name."""
        return Upload(name, (self.fields.get("text") or " ").encode())


class NextPage(NamedTuple):
    """The page that follows a form, what it says of it, and a file to save."""

    address: str = ""
    done: Done | None = None
    download: Upload | None = None
    asking: Asking | None = None


class Reply(Struct):
    """What the browser is to show and save."""

    html: str
    address: str
    anchor: str
    download: Upload | None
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


class BrowserApi:
    """All that one tab holds, for `worker.js` to call. `root` leads from its page to the folder that has `static`."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._history: list[CheckedList] = []
        """Every list so far. A list's `previous` counts from 1."""
        self._saved: CheckedList | None = None
        self._held: Upload | None = None
        self._power: PowerCheck | None = None
        self._actions: dict[str, Callable[[TabRequest], NextPage]] = {
            "/open": self._open,
            "/post": self._post,
            "/order": partial(self._edit, None),
            **{f"/{verb}": partial(self._edit, verb) for verb in LIST_VERBS},
            "/download": self._download,
            "/dice": self._verify,
            "/power": self._check_power,
            "/budget": self._audit,
        }

    def answer(self, message: str) -> str:
        """Answer a `TabRequest` with a `Reply`, both as JSON with each file's bytes in Base64.

        If a form is refused, its page comes back with all that was typed.
        """
        request = json.decode(message, type=TabRequest)
        same_page = NextPage(request.address)
        try:
            reply = self._render(
                self._actions[request.action](request) if request.action else same_page, request.fields
            )
        except Refused as refusal:
            reply = self._render(same_page, request.fields, refusal.problems)
        return json.encode(reply).decode()

    @property
    def _now(self) -> CheckedList:
        return self._history[-1]

    @property
    def _has_unsaved_work(self) -> bool:
        return bool(self._history) and self._now.is_changed and self._now is not self._saved

    def _keep(self, workbook: OwnWorkbook, submission: Submission) -> None:
        check = Check(workbook.opened, submission, check_plan, submission.warnings)
        listed = ShownList(workbook.opened.listed(submission), check.prospect)
        self._history.append(CheckedList(workbook, check, listed))

    def _keep_edit(self, workbook: OwnWorkbook, submission: Submission) -> None:
        self._keep(workbook, replace(submission, previous=len(self._history)))

    def _open(self, form: TabRequest) -> NextPage:
        file = form.file()
        if not file:
            raise Refused(Problem("unreadable", "no file was chosen; choose your workbook"))
        if open_file(file).text is not None and self._history:
            return self._receive(file, form)
        if self._read_power(file):
            return NextPage("/power")
        workbook = OwnWorkbook(file)
        told = f"Checked {file.name}."
        if self._has_unsaved_work:
            told += f" Your changes to {self._now.workbook.file.name} are kept: Take it back returns to them."
        self._keep_edit(workbook, workbook.first)
        return NextPage(done=Done(told))

    def _post(self, form: TabRequest) -> NextPage:
        return self._receive(self._held if form.fields.get("held") and self._held else form.pasted(PASTED), form)

    def _receive(self, post: Upload, form: TabRequest) -> NextPage:
        workbook, _, listed = self._now
        intent = Intent(asks_first=True, answers=answers_of(form.fields))
        try:
            after, file, warnings = workbook.opened.receive_post(listed.submission, open_file(post), intent)
        except Undecided as undecided:
            self._held = post
            return NextPage(asking=Asking("post", "yes", undecided.choices))
        if after == listed.submission:
            return NextPage(done=Done("Checked your post. Your list is as it was.", [*file.warnings, *warnings]))
        self._keep_edit(workbook, after)
        return NextPage(done=Done("Checked your post.", warnings))

    def _edit(self, verb: Verb | None, form: TabRequest) -> NextPage:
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

    def _download(self, _: TabRequest) -> NextPage:
        file = self._now.workbook.with_list(self._now.listed.submission)
        self._saved = self._now
        return NextPage("/send", Done(f"Your browser is saving {file.name}. Send that file to the moderator."), file)

    def _verify(self, form: TabRequest) -> NextPage:
        file = form.file("rolled") or (self._now.workbook.file if self._history else None)
        if not file:
            raise Refused(Problem("unreadable", "no file was chosen; choose the workbook that has the dice"))
        earlier = form.files.get("earlier", ())
        verified = player.verify(file, *earlier)
        refuse_if(verified.problems)
        result = {"verification": verified, "is_promised": bool(earlier)}
        return NextPage("/dice", Done(f"Checked the dice in {file.name}.", verified.warnings, result=result))

    def _audit(self, form: TabRequest) -> NextPage:
        compared = player.audit(form.file("budget") or self._now.workbook.file, self._now.workbook.file)
        if not compared.compared:
            raise Refused(*compared.faults, *compared.warnings)
        return NextPage("/budget", Done(f"Audited {compared.file}.", result=compared))

    def _check_power(self, form: TabRequest) -> NextPage:
        file = form.file() or form.pasted("Your power.txt")
        self._power = None  # A refusal must not leave the last power on show.
        if not self._read_power(file):
            message = "no new power was found in it; give a file or a text with its budget, its mages or its units"
            raise Refused(Problem("unreadable", message, file=file.name))
        return NextPage("/power", Done("Checked your power."))

    def _read_power(self, file: Upload) -> bool:
        """Check a new power, by the house rules of any open workbook. Returns whether the file holds one."""
        rules = self._now.workbook.power_view.situation.rules if self._history else None
        checked = player.check_power(file, rules=rules)
        self._power = checked or self._power
        return checked is not None

    def _render(self, outcome: NextPage, typed: Mapping[str, str], problems: Sequence[Problem] = ()) -> Reply:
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
        asked = dict(parse_qsl(parts.query))
        match parts.path:
            case "/dice":
                return "check/dice.html", {}
            case "/power":
                return "check/power.html", {"checked": self._power}
        if not now:
            return "check/start.html", {}
        match parts.path:
            case "/order":
                return "player/order.html", order_form(now.workbook.power_view, now.listed, asked, typed)
            case "/calendar" if now.check.forecast:
                return "player/calendar.html", {"calendar": Calendar(now.check.forecast)}
            case "/spell":
                values, problems = spell_form(now.workbook.power_view, now.listed.submission, asked)
                return "player/spell.html", values | {"problems": problems}
            case "/report" if now.workbook.power_view.recap:
                return "report.html", {"forecast": now.check.forecast}
            case "/report":
                return "check/orders.html", {"problems": [NO_RECAP]}
            case "/budget":
                return "check/budget.html", {}
            case "/send":
                try:
                    return "check/send.html", {"post": now.workbook.as_post(now.listed), "hindrances": ()}
                except Refused as refusal:
                    return "check/send.html", {"post": None, "hindrances": refusal.problems}
        return "check/orders.html", {}
