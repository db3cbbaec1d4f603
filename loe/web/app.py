"""The application: its routes, the headers on every answer, and the pages for what goes wrong."""

import mimetypes
from collections import defaultdict
from collections.abc import Awaitable, Callable
from http import HTTPStatus
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from loe.campaign.site.service import NoSuchLink, SiteService
from loe.rules.problems import Problem, Refused, Unreadable
from loe.web import moderator, news, player, redirects, setup
from loe.web.moderator.own_link import OwnLink
from loe.web.responses import render, status_of
from loe.web.visits import LinkState

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
        "form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}
_CONTENT_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
"""Python takes these from the Windows registry, where they may be wrong, and a browser would then refuse the file."""
_NOT_FOUND = (
    "there is no such page; if a private link brought you here, copy all of it or ask the moderator for a new one"
)


def create_app(folder: Path) -> FastAPI:
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.state.site = SiteService(folder)
    app.state.links = defaultdict(LinkState)
    app.state.own_link = OwnLink()
    app.state.setup = setup.Setup()
    for router in (news.router, setup.router, player.router, moderator.router, redirects.router):
        app.include_router(router)
    for ending, content_type in _CONTENT_TYPES.items():
        mimetypes.add_type(content_type, ending)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for trouble in (HTTPException, NoSuchLink, Refused, Unreadable):
        app.add_exception_handler(trouble, _explain)
    app.middleware("http")(_add_headers)
    return app


async def _add_headers(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
    response = await answer(request)
    response.headers.update(_HEADERS)
    return response


def _elsewhere(request: Request, status: int) -> Response | None:
    if status == HTTPStatus.NOT_FOUND:
        return redirects.without_slash(request)
    if status == HTTPStatus.METHOD_NOT_ALLOWED:
        return redirects.back_home(request)
    return None


def _explain(request: Request, error: Exception) -> Response:
    """A wrong link gets the very answer that an unknown page does."""
    if isinstance(error, HTTPException) and (elsewhere := _elsewhere(request, error.status_code)):
        return elsewhere
    status: int = HTTPStatus.NOT_FOUND
    reasons = [Problem("no-such-page", _NOT_FOUND)]
    headers = None
    if isinstance(error, Refused):
        status = status_of(error.problems)
        reasons = list(error.problems)
    elif isinstance(error, Unreadable):
        status = HTTPStatus.BAD_REQUEST
        reasons = [Problem("unreadable", str(error))]
    elif isinstance(error, HTTPException) and error.status_code != status:
        status = error.status_code
        reasons = [Problem("unreadable", error.detail)]
        headers = error.headers
    response = render(request, "error.html", status, reasons=reasons, back=getattr(request.state, "home", ""))
    response.headers.update(headers or {})
    return response
