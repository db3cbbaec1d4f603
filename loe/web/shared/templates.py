"""The templates. Every value is escaped, and every address is relative, so a path prefix needs no setting."""

from collections.abc import Sequence
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from loe.reports.forces import UNPLAYED_MOVES
from loe.rules.problems import Problem
from loe.web.shared.filters import FILTERS

TEMPLATES = Environment(
    loader=PackageLoader("loe.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters |= FILTERS
TEMPLATES.globals["unplayed_moves"] = UNPLAYED_MOVES


class Done(NamedTuple):
    """What to tell the visitor on the page that follows a change."""

    text: str
    warnings: Sequence[Problem] = ()
    anchor: str = ""
    lines: Sequence[str] = ()
    result: object = None
    """Whatever else that page shows of the change, such as its receipts."""
