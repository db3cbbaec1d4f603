"""One request through a private link: whose it is, what it posts, and how it is answered."""

import secrets
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from http import HTTPStatus
from threading import Lock
from typing import Annotated, Any, NamedTuple
from urllib.parse import quote

from fastapi import Depends, HTTPException, Request, Response
from starlette.datastructures import UploadFile
from starlette.requests import ClientDisconnect

from loe.campaign import Upload
from loe.campaign.services.links import path_of
from loe.campaign.site.page_data import PageData
from loe.campaign.site.service import NoSuchLink, SiteService
from loe.rules.calendar import parse_turn
from loe.rules.problems import Problem, Refused
from loe.web import guards
from loe.web.rendering import render, root_of, status_of
from loe.web.shared.templating import Done as Done

UPLOADS = (30, 300)
CHANGES = (120, 60)
"""How many a link may make, in how many seconds."""


class PostedForm(NamedTuple):
    fields: dict[str, str]
    files: Sequence[Upload] = ()

    @property
    def file(self) -> Upload | None:
        return self.files[0] if self.files else None

    def chosen(self, what: str) -> Upload:
        if not self.file:
            raise Refused(Problem("unreadable", f"no file came with the form; choose {what}, then send it"))
        return self.file

    def text(self, name: str) -> str:
        return self.fields.get(name, "")

    @property
    def turn(self) -> int:
        """The open turn, as the form's page showed it."""
        return parse_turn(self.text("turn"))


class PostedChange(NamedTuple):
    id: str
    form: PostedForm | None = None
    done: Done | None = None
    problems: Sequence[Problem] = ()


class LinkState:
    """All that the server remembers of a link. A restart loses nothing that matters."""

    def __init__(self) -> None:
        self.uploads = guards.RateLimiter(*UPLOADS)
        self.posts = guards.RateLimiter(*CHANGES)
        self.busy = Lock()
        self.changes = deque[PostedChange](maxlen=20)
        self.held = deque[tuple[str, Sequence[Upload]]](maxlen=3)
        """Files that are being previewed, each lot under its id."""


class Visit:
    """A dependency of every private route. A secret opens only the kind of page that it was made for."""

    def __init__(self, request: Request, secret: str) -> None:
        self.request = request
        self.secret = secret
        self.site: SiteService = request.app.state.site
        self.holder = self.site.holder(secret)
        path = path_of(self.holder, secret)
        if not request.scope["path"].startswith(path):
            raise NoSuchLink
        self.home = request.state.home = root_of(request) + path[1:]
        self.link: LinkState = request.app.state.links[self.holder]
        self.problems: Sequence[Problem] = ()
        self.typed: dict[str, str] = {}

    def page(self, template: str, view: PageData[Any], **context: object) -> Response:
        wanted = self.request.query_params.get("done")
        told = next((change for change in tuple(self.link.changes) if change.id == wanted), PostedChange(id=""))
        problems = self.problems or told.problems
        return render(
            self.request,
            template,
            status_of(problems),
            view=view,
            home=self.home,
            token=guards.new_token(self.secret),
            done=told.done,
            problems=problems,
            typed=self.typed or (told.done and told.done.kept) or {},
            **context,
        )

    def change(
        self, form: PostedForm, act: Callable[[], Done], then: str, retry: Callable[["Visit"], Response] | None = None
    ) -> Response:
        """Acts and leads on to `then`, or shows `retry` with the problems and all that was typed.

        With no `retry`, a refusal leads on as well, so that the browser's Back button has nothing to send again.
        The second half of a double click waits for the first, and gets its answer without acting again.
        """
        changes = self.link.changes
        try:
            with self.link.busy:
                if not (changes and changes[-1].form == form):
                    changes.append(PostedChange(secrets.token_hex(4), form=None if form.file else form, done=act()))
                last = changes[-1]
        except Refused as refusal:
            if retry:
                self.problems = refusal.problems
                self.typed = form.fields
                return retry(self)
            last = PostedChange(secrets.token_hex(4), problems=refusal.problems)
            with self.link.busy:
                changes.append(last)
        anchor = f"#{last.done.anchor}" if last.done and last.done.anchor else ""
        return self.lead_to(f"{then}?done={last.id}{anchor}")

    def move_to(self, path: str) -> None:
        """For a change that replaces the visitor's own link."""
        self.home = root_of(self.request) + path[1:]

    def lead_to(self, page: str) -> Response:
        return Response(status_code=HTTPStatus.SEE_OTHER, headers={"Location": self.home + page})


Visiting = Annotated[Visit, Depends(Visit)]


async def read_form(request: Request, secret: str, link: LinkState, allowed: guards.FormLimits) -> PostedForm:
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


def download(file: Upload, media_type: str) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(file.name, safe='')}"
    return Response(file.data, media_type=media_type, headers={"Content-Disposition": disposition})


def chosen_month(month: str = "") -> int | None:
    return parse_turn(month) if month else None


ChosenMonth = Annotated[int | None, Depends(chosen_month)]
