"""One request through a private link: whose it is, what it posts, and how it is answered."""

import secrets
from collections import deque
from collections.abc import Callable, Sequence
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

UPLOADS = (30, 300)
CHANGES = (120, 60)
"""How many a link may make, in how many seconds."""


class Done(NamedTuple):
    """What to tell the visitor on the page that follows a change."""

    text: str
    warnings: Sequence[Problem] = ()
    anchor: str = ""
    lines: Sequence[str] = ()


class PostedForm(NamedTuple):
    fields: dict[str, str]
    file: Upload | None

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
            typed=self.typed,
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
        address = f"{self.home}{then}?done={last.id}{anchor}"
        return Response(status_code=HTTPStatus.SEE_OTHER, headers={"Location": address})


Visiting = Annotated[Visit, Depends(Visit)]


async def _posted(visit: Visiting) -> PostedForm:
    request = visit.request
    guards.check_origin(request)
    has_file = request.headers.get("content-type", "").lower().startswith("multipart/")
    (visit.link.uploads if has_file else visit.link.posts).spend()
    try:
        async with guards.bounded(request).form(max_files=1, max_fields=50) as form:
            fields = {name: value for name, value in form.items() if isinstance(value, str)}
            guards.check_token(visit.secret, fields.get("token", ""))
            file = form.get("file")
            chosen = isinstance(file, UploadFile) and file.filename and Upload(file.filename, await file.read())
    except ClientDisconnect:
        raise HTTPException(HTTPStatus.BAD_REQUEST, "it broke off before the end; send it again") from None
    return PostedForm(fields, chosen or None)


Posted = Annotated[PostedForm, Depends(_posted)]


def download(file: Upload, media_type: str) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(file.name, safe='')}"
    return Response(file.data, media_type=media_type, headers={"Content-Disposition": disposition})


def chosen_month(month: str = "") -> int | None:
    return parse_turn(month) if month else None


ChosenMonth = Annotated[int | None, Depends(chosen_month)]
