"""The templates and their filters. Values are escaped; addresses are relative, so a path prefix needs no setting."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup, escape

from loe.engine.model.records import Release
from loe.engine.orders.actions import summarise
from loe.engine.orders.order_list import Edit, Verb
from loe.modules.dice import commitment, percent
from loe.reports.budget import Flow, recap_budget
from loe.reports.calendar import plan_document
from loe.reports.casters import teams
from loe.reports.corrections import current_notices
from loe.reports.order_list import order_changes
from loe.reports.summary import month_report
from loe.rules.amounts import show_amounts
from loe.rules.calendar import month_of, show_turn, year_of
from loe.rules.magic import show_magic
from loe.rules.numbers import format_number
from loe.rules.problems import Problem
from loe.rules.remedies import WayOut
from loe.rules.text import capitalised, join_with_and, plural, sentence

_MOST_CHARTS = 2


@pass_context
def advice(page: Context, problem: Problem) -> Markup:
    """The problem's cause, with its remedy in a page's terms.

    A page sets `takes_mapping` if it has a field for mappings, and `moderators_home` if it may link to those pages.
    """
    if isinstance(remedy := problem.remedy, WayOut) and remedy.link and (home := page.get("moderators_home")):
        link = Markup('<a href="{}">{}</a>').format(home + remedy.link, remedy.page)
        return Markup("{}; {}.").format(capitalised(problem.cause), link)
    return escape(sentence(problem.for_page(takes_mapping=page.get("takes_mapping", False)).cause))


@pass_context
def explained(page: Context, problem: Problem) -> Markup:
    """The advice, after the name of its field unless it names that itself. A fault at Action is the whole order's."""
    named = re.search(rf"\b{re.escape(problem.column)}\b", problem.cause, re.IGNORECASE)
    if named or problem.column in ("", "Action"):
        return advice(page, problem)
    return advice(page, problem.with_cause(f"{problem.column}: {problem.cause}"))


def worth_a_chart(flows: Iterable[Flow]) -> list[Flow]:
    """The first resources that ever have a balance."""
    return [flow for flow in flows if any(flow.closings)][:_MOST_CHARTS]


def by_odds(releases: Iterable[Release]) -> list[list[Release]]:
    """Group the releases that share a name, a mage, a place and the odds."""
    alike = defaultdict(list)
    for release in releases:
        casting = release.casting
        alike[casting.name, casting.mage, casting.place, str(release.risk)].append(release)
    return list(alike.values())


TEMPLATES = Environment(
    loader=PackageLoader("loe.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters |= {
    "amounts": show_amounts,
    "current": current_notices,
    "described": summarise,
    "figure": format_number,
    "magic": show_magic,
    "month": month_of,
    "turn": show_turn,
    "year": year_of,
}
_WORDINGS = (advice, commitment, explained, join_with_and, percent, plural, sentence)
_REPORTS = (by_odds, month_report, plan_document, recap_budget, teams, worth_a_chart)
TEMPLATES.filters |= {function.__name__: function for function in (*_WORDINGS, *_REPORTS)}
TEMPLATES.globals["order_changes"] = order_changes


class Done(NamedTuple):
    """What to tell the visitor on the page that follows a change."""

    text: str
    warnings: Sequence[Problem] = ()
    anchor: str = ""
    lines: Sequence[str] = ()
    caveat: str = ""
    """What did not go well, if the change was made only in part."""
    result: object = None
    """Whatever else that page shows of the change, such as its receipts."""


def edited(edit: Edit, warnings: Sequence[Problem]) -> Done:
    """What to say of an edit to a list of orders. The list itself shows the difference."""
    told = {Verb.CONFIRM: "Sent.", Verb.BACK: "The last edit is taken back."}.get(edit.verb, "The list is changed.")
    return Done(told, warnings, anchor=f"order-{edit.number}" if edit.verb in (Verb.CHANGE, Verb.MOVE) else "")
