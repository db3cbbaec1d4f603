"""A template as the answer to a request."""

from collections.abc import Sequence
from http import HTTPStatus

from fastapi import Request, Response
from fastapi.responses import HTMLResponse

from loe.rules.problems import Problem
from loe.web.shared.templates import TEMPLATES

_STATUSES = {
    "wrong-turn": HTTPStatus.CONFLICT,
    "changed": HTTPStatus.CONFLICT,
    "not-run": HTTPStatus.NOT_FOUND,
    **dict.fromkeys(
        ("busy", "damaged", "disk-error", "disk-full", "no-campaign", "read-only"), HTTPStatus.SERVICE_UNAVAILABLE
    ),
}


def root_of(request: Request) -> str:
    """The way up from this page to the site's front page."""
    return "../" * (request.scope["path"].count("/") - 1) or "./"


def status_of(problems: Sequence[Problem]) -> int:
    return _STATUSES.get(problems[0].code, HTTPStatus.UNPROCESSABLE_ENTITY) if problems else HTTPStatus.OK


def see_other(address: str) -> Response:
    return Response(status_code=HTTPStatus.SEE_OTHER, headers={"Location": address})


def render(request: Request, template: str, status: int = HTTPStatus.OK, **context: object) -> Response:
    page = TEMPLATES.get_template(template).render(root=root_of(request), is_served=True, **context)
    return HTMLResponse(page, status)
