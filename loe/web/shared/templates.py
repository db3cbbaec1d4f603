"""The templates. Every value is escaped, and every address is relative, so a path prefix needs no setting."""

from collections.abc import Sequence
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from loe.engine.orders.order_list import Edit, Verb
from loe.reports.budget import recap_budget, year_table
from loe.reports.calendar import plan_document
from loe.reports.forces import forces_document
from loe.reports.order_list import order_changes
from loe.reports.profile import power_check_document, profile_document
from loe.reports.statement import statement_document
from loe.reports.summary import month_report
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
TEMPLATES.globals["order_changes"] = order_changes
_REPORTS = (
    forces_document,
    month_report,
    plan_document,
    power_check_document,
    profile_document,
    recap_budget,
    statement_document,
    year_table,
)
TEMPLATES.filters |= {report.__name__: report for report in _REPORTS}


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
