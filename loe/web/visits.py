"""One request to the site: whose link it came through, what it posts, and how it is answered."""

import secrets
from collections.abc import Awaitable, Callable, Sequence
from http import HTTPStatus
from pathlib import Path
from threading import Lock
from typing import Annotated, Any, NamedTuple, TypeVar
from urllib.parse import quote, urlencode

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.responses import HTMLResponse
from msgspec.structs import replace
from starlette.datastructures import UploadFile
from starlette.requests import ClientDisconnect

from loe.campaign.api import Campaign, Outcome, Upload
from loe.campaign.folder import is_vacant
from loe.campaign.player_api import PlayerApi
from loe.campaign.queries import PageData
from loe.campaign.services.links import MODERATOR, NoSuchLink, path_of
from loe.engine.orders.arrivals import Merge, Undecided
from loe.rules.calendar import parse_turn
from loe.rules.problems import Problem, Refused
from loe.web import guards
from loe.web.shared.fields import Asking, answers_of
from loe.web.shared.templates import TEMPLATES
from loe.web.shared.templates import Done as Done

T = TypeVar("T")
_StoreOrders = Callable[[Sequence[Upload], dict[str, Merge]], Done]

UPLOADS = (30, 300)
CHANGES = (120, 60)
"""How many a link may make, in how many seconds."""
GONE = Problem("changed", "what you sent is no longer held: it has been used, or must be sent again")
_MEDIA_TYPES = {
    ".csv": "text/csv",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".zip": "application/zip",
}
_MOST_NOTICES = 5
_MOST_HELD = 3
_STATUSES = {
    "wrong-turn": HTTPStatus.CONFLICT,
    "changed": HTTPStatus.CONFLICT,
    "not-run": HTTPStatus.NOT_FOUND,
    **dict.fromkeys(
        ("busy", "damaged", "disk-error", "disk-full", "no-campaign", "read-only"), HTTPStatus.SERVICE_UNAVAILABLE
    ),
}


class Site:
    """The folder that a server serves, which holds a campaign or waits for one to be set up."""

    def __init__(self, folder: Path, cores: int) -> None:
        self.path = folder
        self._cores = cores
        self._campaign = None if is_vacant(folder) else Campaign(folder, cores=cores)

    @property
    def is_vacant(self) -> bool:
        """Whether a campaign has yet to be set up."""
        return self._campaign is None and is_vacant(self.path)

    @property
    def campaign(self) -> Campaign:
        """The campaign, which all the server's threads share."""
        if self.is_vacant:
            message = "no campaign has been set up here yet; if it is yours, open the address that the server printed"
            raise Refused(Problem("no-campaign", message))
        self._campaign = self._campaign or Campaign(self.path, cores=self._cores)
        return self._campaign

    def restore(self, backup: Upload, *, replace: bool = False, keep_dice: bool = False) -> list[Problem]:
        """Put an uploaded backup into the folder, and return warnings."""
        most = guards.UNPACKED_BACKUP_BYTES
        return Campaign.restore(backup, self.path, replace=replace, keep_dice=keep_dice, most_bytes=most).warnings


class PostedForm(NamedTuple):
    """The fields and files that a form sent."""

    fields: dict[str, str]
    files: Sequence[Upload] = ()

    def chosen(self, what: str) -> Upload:
        """The first file, or a refusal that asks for `what`."""
        if not self.files:
            raise Refused(Problem("unreadable", f"no file came with the form; choose {what}, then send it"))
        return self.files[0]

    def files_or_text(self, name: str) -> list[Upload]:
        """The files that were chosen, and whatever was pasted as one more of that name."""
        pasted = [Upload(name, self.text("text").encode())] if self.text("text").strip() else []
        return [*self.files, *pasted]

    def text(self, name: str) -> str:
        """A field's text, or nothing."""
        return self.fields.get(name, "")

    def has(self, name: str) -> bool:
        """Whether a box was ticked, or a field filled in."""
        return bool(self.text(name))

    @property
    def page(self) -> str:
        """The page that the form was on."""
        return quote(self.text("page"), safe="/?&=%+")

    @property
    def turn(self) -> int:
        """The open turn, as the form's page showed it."""
        return parse_turn(self.text("turn"))


class Banner(NamedTuple):
    """What came of a form. It is shown once, so that Reload and Back give the page as it is by then."""

    done: Done | None = None
    problems: Sequence[Problem] = ()
    typed: dict[str, str] | None = None
    asking: Asking | None = None


class LinkState:
    """All that the server remembers of a link. A restart loses nothing that matters."""

    def __init__(self) -> None:
        self.uploads = guards.RateLimiter(*UPLOADS)
        self.posts = guards.RateLimiter(*CHANGES)
        self.busy = Lock()
        self.latest: tuple[str, PostedForm, Done] | None = None
        """The last change's path, form and answer, so that a double click does not repeat it."""
        self.notices: dict[str, Banner] = {}
        """Those that have not been shown yet, by id."""
        self.held: dict[str, list[Upload]] = {}
        """Files that wait for a choice or a confirmation, each lot under its id."""

    def hold(self, files: Sequence[Upload]) -> str:
        """Keep some files in place of the oldest, and return their id."""
        return _keep(self.held, list(files), _MOST_HELD)

    def files(self, id: str) -> list[Upload]:
        """The files that are held under that id, or a refusal."""
        if files := self.held.get(id):
            return files
        raise Refused(GONE)

    def keep(self, notice: Banner) -> str:
        """Keep a banner, and return the id under which the next page finds it."""
        return _keep(self.notices, notice, _MOST_NOTICES)

    def take_notice(self, request: Request) -> Banner:
        """Remove and return the banner that the address names."""
        return self.notices.pop(request.query_params.get("done", ""), Banner())


def _keep(latest: dict[str, T], value: T, most: int) -> str:
    id = secrets.token_hex(4)
    latest[id] = value
    for old in list(latest)[:-most]:
        latest.pop(old, None)
    return id


class Visit:
    """One request through a private link. A secret opens only the kind of page that it was made for."""

    def __init__(self, request: Request, secret: str) -> None:
        self.request = request
        self.secret = secret
        self.campaign: Campaign = request.app.state.site.campaign
        self.holder = self.campaign.link_holder(secret)
        path = path_of(self.holder, secret)
        if not request.scope["path"].startswith(path):
            raise NoSuchLink
        self.home = request.state.home = root_of(request) + path[1:]
        self.link: LinkState = request.app.state.links[self.holder]
        self.notice = self.link.take_notice(request)
        self.problems = self.notice.problems
        self.typed = self.notice.typed or {}
        query = urlencode([(name, value) for name, value in request.query_params.multi_items() if name != "done"])
        self.address = request.scope["path"].removeprefix(path) + (f"?{query}" if query else "")

    @property
    def player(self) -> PlayerApi:
        """What the link's own power may read and change."""
        return self.campaign.player(self.holder)

    def page(self, template: str, view: PageData[Any], **context: object) -> Response:
        """Render a page of this link, with what came of the last form."""
        return render(
            self.request,
            template,
            status_of(self.problems),
            view=view,
            home=self.home,
            moderators_home=self.home if self.holder == MODERATOR else "",
            token=guards.new_token(self.secret),
            done=self.notice.done,
            problems=self.problems,
            typed=self.typed,
            asking=self.notice.asking,
            address=self.address,
            **context,
        )

    def change(self, form: PostedForm, act: Callable[[], Done], then: str | None = None, back: str = "") -> Response:
        """Act, and lead on to `then` or else to the form's own page. A refusal leads back to that page, or to `back`.

        A form is never answered with a page, so Reload and Back have nothing to send again.
        """
        try:
            done = self._once(form, act)
        except Refused as refusal:
            return self.refuse(form, refusal.problems, back)
        return self._lead_with(Banner(done=done), form.page if then is None else then)

    def refuse(self, form: PostedForm, problems: Sequence[Problem], back: str = "") -> Response:
        """Show the form again, with all that was typed and what is wrong with it."""
        names = {name.casefold() for name in form.fields}
        # A column is named only if it is in a file, or is a field of this form.
        own = [each if each.file or each.column.casefold() in names else replace(each, column="") for each in problems]
        return self._lead_with(Banner(problems=own, typed=form.fields), back or form.page)

    def send_orders(self, form: PostedForm, files: Callable[[], Sequence[Upload]], act: _StoreOrders) -> Response:
        """Act on files of orders. If the sender must choose, they are held while the form's page asks."""
        try:
            sent = self.link.files(form.text("held")) if form.has("held") else files()
            done = self._once(form, lambda: act(sent, answers_of(form.fields)))
        except Undecided as undecided:
            asking = Asking(self.address.removeprefix("/"), self.link.hold(sent), undecided.choices)
            return self._lead_with(Banner(typed=form.fields, asking=asking), form.page)
        except Refused as refusal:
            return self.refuse(form, refusal.problems)
        return self._lead_with(Banner(done=done), form.page)

    def lead_to(self, page: str) -> Response:
        """Redirect to another page of this link."""
        return see_other(self.home + page)

    def _once(self, form: PostedForm, act: Callable[[], Done]) -> Done:
        """Act, unless this is the second half of a double click, which waits for the first and gets its answer."""
        path = self.request.scope["path"]
        with self.link.busy:
            if (latest := self.link.latest) and latest[:2] == (path, form):
                return latest[-1]
            done = act()
            self.link.latest = None if form.files else (path, form, done)
            return done

    def _lead_with(self, notice: Banner, page: str) -> Response:
        anchor = f"#{notice.done.anchor}" if notice.done and notice.done.anchor else ""
        return self.lead_to(f"{page}{'&' if '?' in page else '?'}done={self.link.keep(notice)}{anchor}")


Visiting = Annotated[Visit, Depends(Visit)]


async def read_form(request: Request, secret: str, link: LinkState, allowed: guards.FormLimits) -> PostedForm:
    """Read a posted form, once it has passed the guards."""
    guards.check_origin(request)
    has_file = request.headers.get("content-type", "").lower().startswith("multipart/")
    (link.uploads if has_file else link.posts).spend()
    bounded = guards.bounded(request, allowed)
    try:
        async with bounded.form(max_files=allowed.most_files, max_fields=allowed.most_fields) as form:
            fields = {name: value for name, value in form.items() if isinstance(value, str)}
            guards.check_token(secret, fields.get("token", ""))
            sent = (file for file in form.getlist("file") if isinstance(file, UploadFile))
            files = [Upload(file.filename, await file.read()) for file in sent if file.filename]
    except ClientDisconnect:
        raise HTTPException(HTTPStatus.BAD_REQUEST, "it broke off before the end; send it again") from None
    return PostedForm(fields, files)


def _posted(allowed: guards.FormLimits) -> Callable[[Visit], Awaitable[PostedForm]]:
    async def read(visit: Visiting) -> PostedForm:
        return await read_form(visit.request, visit.secret, visit.link, allowed)

    return read


Posted = Annotated[PostedForm, Depends(_posted(guards.ONE_FILE))]
PostedInBulk = Annotated[PostedForm, Depends(_posted(guards.IN_BULK))]
PostedBackup = Annotated[PostedForm, Depends(_posted(guards.BACKUP))]


class ModeratorRouter(APIRouter):
    """Routes under the moderator's link."""

    def __init__(self) -> None:
        super().__init__(prefix="/m/{secret}")

    def show(self, path: str, template: str, query: Callable[..., object], *names: str, **context: object) -> None:
        """Add a page for one query, which takes those `names` from the address. Its template gets the `power`."""

        @self.get(path)
        def route(visit: Visiting) -> Response:
            asked = {name: visit.request.query_params.get(name, "") for name in (*names, "power")}
            arguments = (chosen_month(asked[name]) if name == "month" else asked[name] for name in names)
            return visit.page(template, visit.campaign.page(query, *arguments), power=asked["power"], **context)

    def offer(self, path: str, make: Callable[[Campaign], Upload]) -> None:
        """Add a file to download."""

        @self.get(path)
        def route(visit: Visiting) -> Response:
            return download(make(visit.campaign))

    def command(self, path: str, method: Callable[..., Outcome[Any]], *fields: str, says: str, **named: str) -> None:
        """Add a form that calls a method of `Campaign`, with the text of those fields as its arguments."""

        @self.change(path)
        def act(campaign: Campaign, form: PostedForm) -> Done:
            keywords = {parameter: form.text(field) for parameter, field in named.items()}
            return told(says, method(campaign, *map(form.text, fields), **keywords))

    def change(
        self, path: str, *, then: str | None = None, allowed: guards.FormLimits = guards.ONE_FILE
    ) -> Callable[[Callable[[Campaign, PostedForm], Done]], None]:
        """Decorate what a form does. It is given the campaign during the month that the form's page showed."""

        def add(act: Callable[[Campaign, PostedForm], Done]) -> None:
            @self.post(path)
            def route(visit: Visiting, form: Annotated[PostedForm, Depends(_posted(allowed))]) -> Response:
                return visit.change(form, lambda: act(visit.campaign.during(form.turn), form), then)

        return add


def told(text: str, outcome: Outcome[Any]) -> Done:
    """What to say of a change. A use case that gives a line for each thing that it did may have done nothing."""
    if outcome.value == []:
        return Done("It was like that already, so nothing changed.", outcome.warnings)
    return Done(text, outcome.warnings, lines=outcome.value if isinstance(outcome.value, list) else ())


def download(file: Upload) -> Response:
    """A file for the browser to save."""
    media_type = _MEDIA_TYPES.get(Path(file.name).suffix, "text/plain")
    disposition = f"attachment; filename*=UTF-8''{quote(file.name, safe='')}"
    return Response(file.data, media_type=media_type, headers={"Content-Disposition": disposition})


def chosen_month(month: str = "") -> int | None:
    """The month that the address names, if any."""
    return parse_turn(month) if month else None


ChosenMonth = Annotated[int | None, Depends(chosen_month)]


def lines_of(*texts: str) -> list[str]:
    """The lines that are not blank."""
    return [line.strip() for text in texts for line in text.splitlines() if line.strip()]


def root_of(request: Request) -> str:
    """The way up from this page to the site's front page."""
    return "../" * (request.scope["path"].count("/") - 1) or "./"


def status_of(problems: Sequence[Problem]) -> int:
    """The HTTP status of a page that shows those problems."""
    return _STATUSES.get(problems[0].code, HTTPStatus.UNPROCESSABLE_ENTITY) if problems else HTTPStatus.OK


def see_other(address: str) -> Response:
    """A redirect that the browser follows with a GET."""
    return Response(status_code=HTTPStatus.SEE_OTHER, headers={"Location": address})


def render(request: Request, template: str, status: int = HTTPStatus.OK, **context: object) -> Response:
    """A template as the answer to a request."""
    page = TEMPLATES.get_template(template).render(root=root_of(request), is_served=True, **context)
    return HTMLResponse(page, status)
