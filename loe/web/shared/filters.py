"""The filters that templates use to put values into words."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable

from jinja2 import pass_context
from jinja2.runtime import Context
from markupsafe import Markup, escape

from loe.engine.model.records import Release
from loe.engine.orders.actions import summarise
from loe.modules.dice import commitment, percent
from loe.reports.budget import Flow
from loe.reports.casters import teams
from loe.reports.corrections import current_notices
from loe.reports.forecast import label_of
from loe.reports.wording import capitalised, cost_of, released, sentence
from loe.rules.amounts import show_amounts
from loe.rules.calendar import month_of, show_turn, year_of
from loe.rules.magic import show_magic
from loe.rules.numbers import format_number
from loe.rules.problems import Problem
from loe.rules.remedies import WORDINGS, WayOut
from loe.rules.text import join_with_and, plural

_MOST_CHARTS = 2


@pass_context
def advice(page: Context, problem: Problem) -> Markup:
    """The problem's cause, with its remedy in a page's terms.

    A page sets `takes_mapping` if it has a field for mappings, and `moderators_home` if it may link to those pages.
    """
    wording = WORDINGS[problem.remedy] if isinstance(problem.remedy, WayOut) else None
    if wording and wording.link and (home := page.get("moderators_home")):
        link = Markup('<a href="{}">{}</a>').format(home + wording.link, wording.page)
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


FILTERS: dict[str, Callable[..., object]] = {
    "advice": advice,
    "amounts": show_amounts,
    "by_odds": by_odds,
    "commitment": commitment,
    "cost": cost_of,
    "current": current_notices,
    "described": summarise,
    "explained": explained,
    "figure": format_number,
    "label": label_of,
    "listing": join_with_and,
    "magic": show_magic,
    "month": month_of,
    "percent": percent,
    "plural": plural,
    "released": released,
    "sentence": sentence,
    "teams": teams,
    "turn": show_turn,
    "worth_a_chart": worth_a_chart,
    "year": year_of,
}
