"""Filling in templates. Every value is escaped, and every address is relative, so a path prefix needs no setting."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from http import HTTPStatus

from fastapi import Request, Response
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from loe.modules.chances import percent
from loe.modules.dice import commitment
from loe.rules.amounts import show_amounts
from loe.rules.calendar import month_of, show_duration, show_turn, year_of
from loe.rules.magic import show_magic
from loe.rules.numbers import show
from loe.rules.problems import Problem
from loe.rules.text import listing, plural
from loe.turn.orders import describe
from loe.turn.records import Release
from loe.workbooks.writing.wording import released, sentence

_STATUSES = {
    "wrong-turn": HTTPStatus.CONFLICT,
    "changed": HTTPStatus.CONFLICT,
    "not-run": HTTPStatus.NOT_FOUND,
    **dict.fromkeys(("busy", "damaged", "disk-error", "disk-full", "read-only"), HTTPStatus.SERVICE_UNAVAILABLE),
}
_ON_A_PAGE = {
    "add --again": "tick the box under the file and send it once more",
    "add --discard-later to take it back too": "tick the box below to take it back too",
    "use loe pass, or add --allow-missing": "or tick the box below",
    "^answer on the Rulings sheet of .*": "answer on the Rulings page",
}
"""Advice for the command line, and what to do here instead."""


def advice(message: str) -> str:
    for command, here in _ON_A_PAGE.items():
        message = re.sub(command, here, message)
    return sentence(message)


def by_odds(releases: Iterable[Release]) -> list[tuple[tuple[str, str, dict[str, Fraction]], int]]:
    """Each casting's name, module and odds, with how many share all three."""
    alike = Counter((f"{r.casting.name} by {r.casting.mage}", r.module, tuple(r.odds.items())) for r in releases)
    return [((name, module, dict(odds)), count) for (name, module, odds), count in alike.items()]


_TEMPLATES = Environment(
    loader=PackageLoader("loe.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters |= {
    "advice": advice,
    "amounts": show_amounts,
    "by_odds": by_odds,
    "commitment": commitment,
    "described": describe,
    "duration": show_duration,
    "figure": show,
    "listing": listing,
    "magic": show_magic,
    "month": month_of,
    "percent": percent,
    "plural": plural,
    "released": released,
    "sentence": sentence,
    "turn": show_turn,
    "year": year_of,
}


def root_of(request: Request) -> str:
    """The way up from this page to the site's front page."""
    return "../" * (request.scope["path"].count("/") - 1) or "./"


def status_of(problems: Sequence[Problem]) -> int:
    return _STATUSES.get(problems[0].code, HTTPStatus.UNPROCESSABLE_ENTITY) if problems else HTTPStatus.OK


def render(request: Request, template: str, status: int = HTTPStatus.OK, **context: object) -> Response:
    return HTMLResponse(_TEMPLATES.get_template(template).render(root=root_of(request), **context), status)
