"""Addresses that a browser comes back to, or is given a little wrong. Each leads to a page as it is now."""

import re
from urllib.parse import quote

from fastapi import APIRouter, Request, Response

from loe.web.responses import root_of, see_other
from loe.web.visits import REFUSED, Visiting

router = APIRouter()


@router.get("/p/{secret}" + REFUSED)
@router.get("/m/{secret}" + REFUSED)
def refused(visit: Visiting) -> Response:
    return visit.retry()


def without_slash(request: Request) -> Response | None:
    """For an address that was not found. Forums and mail programs add a slash to the end of a link."""
    path = request.scope["path"]
    if not path.endswith("/") or request.method != "GET":
        return None
    query = f"?{request.url.query}" if request.url.query else ""
    return see_other(root_of(request) + quote(path.strip("/")) + query)


def back_home(request: Request) -> Response | None:
    """For the address of a form, opened as if it were a page."""
    link = re.match(r"/([pm]/\w+)/", request.scope["path"], re.ASCII)
    return see_other(root_of(request) + link[1]) if link and request.method == "GET" else None
