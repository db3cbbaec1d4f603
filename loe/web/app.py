"""The server and its application: the routes, the news, the headers on every answer, and the error pages."""

import mimetypes
import re
import socket
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from urllib.parse import quote

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from loe.campaign.queries import past_news
from loe.campaign.services.links import NoSuchLink
from loe.rules.problems import Problem, Refused, Unreadable
from loe.web import player, setup
from loe.web.moderator import books, events, imports, links, month
from loe.web.visits import ChosenMonth, LinkState, Site, render, root_of, see_other, status_of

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


def serve(folder: Path, host: str, port: int, announce: Callable[[str, str], None], cores: int) -> None:
    """Serve the folder until interrupted. Every private address holds a secret, so no request is logged.

    `announce` is given the site's address and, if the folder is empty, the one at which to set a campaign up.
    """
    app = create_app(folder, cores)
    config = uvicorn.Config(app, access_log=False, log_level="warning", ws="none", server_header=False)
    is_ipv6 = ":" in host
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if is_ipv6 else socket.AF_INET)
    except OSError as error:
        message = f"cannot listen on {host}, port {port}: {error.strerror}; choose another port or host"
        raise Refused(Problem("cannot-listen", message)) from None
    with listener, suppress(KeyboardInterrupt):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"http://{f'[{host}]' if is_ipv6 else host}:{listener.getsockname()[1]}"
        announce(url, url + app.state.setup.path if app.state.site.is_vacant else "")
        uvicorn.Server(config).run([listener])


def create_app(folder: Path, cores: int = 1) -> FastAPI:
    """The application that serves the campaign in that folder, or sets one up there."""
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.state.site = Site(folder, cores)
    app.state.links = defaultdict(LinkState)
    app.state.own_link = links.OwnLink()
    app.state.setup = setup.Setup(app.state.site)
    for pages in (setup, player, month, events, imports, books, links):
        app.include_router(pages.router)
    app.get("/")(public_news)
    for ending, content_type in _CONTENT_TYPES.items():
        mimetypes.add_type(content_type, ending)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for trouble in (HTTPException, NoSuchLink, Refused, Unreadable):
        app.add_exception_handler(trouble, _explain)
    app.middleware("http")(_add_headers)
    return app


def public_news(request: Request, month: ChosenMonth) -> Response:
    """The front page, which anyone may read."""
    view = request.app.state.site.campaign.page(past_news, month)
    return render(request, "news.html", view=view, layout="base.html")


async def _add_headers(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
    response = await answer(request)
    response.headers.update(_HEADERS)
    return response


def _elsewhere(request: Request, status: int) -> str:
    """The page that was meant: forums and mail programs add a slash to links, and a form's address is no page."""
    path, query = request.scope["path"], request.url.query
    if status == HTTPStatus.NOT_FOUND and path.endswith("/"):
        return root_of(request) + quote(path.strip("/")) + (f"?{query}" if query else "")
    if status == HTTPStatus.METHOD_NOT_ALLOWED and (link := re.match(r"/([pm]/\w+)/", path, re.ASCII)):
        return root_of(request) + link[1]
    return ""


def _explain(request: Request, error: Exception) -> Response:
    """The page for an error. A wrong link gets the very answer that an unknown page does."""
    if request.method == "GET" and isinstance(error, HTTPException) and (to := _elsewhere(request, error.status_code)):
        return see_other(to)
    status: int
    if isinstance(error, Refused):
        status, reasons = status_of(error.problems), list(error.problems)
    elif isinstance(error, Unreadable):
        status, reasons = HTTPStatus.BAD_REQUEST, [Problem("unreadable", str(error))]
    elif isinstance(error, HTTPException) and error.status_code != HTTPStatus.NOT_FOUND:
        status, reasons = error.status_code, [Problem("unreadable", error.detail)]
    else:
        status, reasons = HTTPStatus.NOT_FOUND, [Problem("no-such-page", _NOT_FOUND)]
    response = render(request, "error.html", status, reasons=reasons, back=getattr(request.state, "home", ""))
    response.headers.update(getattr(error, "headers", None) or {})
    return response
