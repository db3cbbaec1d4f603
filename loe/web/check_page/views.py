"""A draft as the served player's templates take it."""

from collections.abc import Mapping
from typing import NamedTuple

from loe.engine.orders.actions import ACTIONS
from loe.engine.preview import MonthPreview
from loe.reports.data import PowerView
from loe.web.check_page.draft import OrdersDraft
from loe.web.shared.fields import order_fields


class Subject(NamedTuple):
    power_view: PowerView
    check: MonthPreview
    version: str = ""
    """No other page can change these orders, so a form need not say which it showed."""


class View(NamedTuple):
    power: str
    turn: int
    subject: Subject


def view_of(draft: OrdersDraft) -> View:
    return View(draft.check.power, draft.check.turn, Subject(draft.power_view, draft.check.prospect))


def order_form(draft: OrdersDraft, asked: Mapping[str, str], typed: Mapping[str, str]) -> dict[str, object]:
    """Blank, or filled from the row that was `asked` for, or from what was `typed` and refused."""
    rows = {str(row.number): row for row in draft.rows}
    old = rows.get(asked.get("row", ""))
    below = rows.get(asked.get("to", ""))
    cells = typed or (old.cells if old else {})
    return {
        "old": old,
        "was": "",
        "to": below.number if below else 0,
        "fields": order_fields(draft.power_view, draft.check.prospect.power.spellbook, cells),
        "actions": ACTIONS,
    }
