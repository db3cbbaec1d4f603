"""What the engine makes of the month: the state that the formulas start from, and their saved values."""

import re
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from loe.engine.model.power import Power
from loe.engine.model.records import Result, Status
from loe.engine.model.situation import Situation
from loe.engine.model.submission import Sent, Submission
from loe.engine.orders.order import Order, read_order
from loe.engine.phases.plan import plan
from loe.rules.amounts import ZERO
from loe.rules.magic import casting_level, show_magic
from loe.rules.preparation import at_speed, spell_weeks, summoning_weeks
from loe.rules.rows import Cells
from loe.rules.text import fold
from loe.workbooks.estimates.checking import FREE_ACTIONS, SENDING
from loe.workbooks.estimates.played import played_orders, played_verdict
from loe.workbooks.estimates.pricing import SHOWN
from loe.workbooks.estimates.steps import Table
from loe.workbooks.estimates.verdicts import FINE, FREE, HELD

_DOUBTFUL_ACTIONS = ("allot", "artifice", "charge", "dispel", "enchant", "trade")
_DOUBTFUL_FIGURES = re.compile(r"\.\d{3}\b|,.*,")
"""Three decimal places, or many resources."""
_PLAIN_REPEAT = re.compile(r"|monthly|[1-9]\d?", re.ASCII)
_LOOKED_UP = {"Mage": "mage", "Unit": "unit", "Month": "month", "Delivery": "month"}


def before_orders(power: Power, submission: Submission, situation: Situation) -> Power:
    """After the opening, and after any orders that the moderator carried over."""
    power = power.copy()
    plan(power, replace(submission, orders=Sent("", "", ()), battles=()), situation)
    return power


def saved_values(
    power: Power, submission: Submission, situation: Situation, tables: Mapping[str, Table]
) -> Iterator[dict[str, str | float]]:
    """The estimates beside the orders that are filled in, for a viewer that works out no formulas.

    They end at the first order of which the formulas might say anything else. A spreadsheet fills in the rest.
    """
    if not (rows := submission.rows(power)):
        return
    played, state = played_orders(power), before_orders(power, submission, situation)
    if len(state.log.results) > len(power.log.results):
        return
    ahead = power.copy()
    plan(ahead, submission, situation)
    results = {id(result.row): result for result in ahead.log.results[len(power.log.results) :]}
    left = {name: state.balance(name) for name in SHOWN.values()}
    for row in rows:
        values: dict[str, str | float]
        if not (result := results.get(id(row))):
            if not played or played[0].row.cells != row.cells or ahead.spellbook != power.spellbook:
                return
            values = {"Check": played_verdict(played.pop(0))}
        elif played or not is_plain(result, state, situation, tables):
            return
        elif result.status is Status.SCHEDULED:
            values = {"Check": HELD}
        else:
            values = {"Check": FREE} if _is_free(result) else {"Check": FINE, "Weeks": _weeks(result, state, situation)}
            values |= {f"{word} cost": float(result.cost.get(name, ZERO)) for word, name in SHOWN.items()}
            left = {name: balance - result.cost.get(name, ZERO) for name, balance in left.items()}
        yield values | {f"{name} left": float(balance) for name, balance in left.items()}


def is_plain(result: Result, power: Power, situation: Situation, tables: Mapping[str, Table]) -> bool:
    """Whether the order runs or is held, is in loe's own spelling, and leaves the formulas nothing to doubt."""
    typed, held = result.row.cells, result.status is Status.SCHEDULED
    if result.warnings or not (held or result.accepted):
        return False
    order = _order(result, power, situation)
    spell = power.spellbook.get(fold(order.spell))
    spelled = order.cells() | ({"Magic": show_magic(order.magic)} if order.magic else {})
    cells = typed | ({"Magic": spell.magic} if spell else {})
    return (
        all(cells.get(column, "").lower() == text.lower() for column, text in spelled.items())
        and all(typed.get(column, "").lower() in tables[table] for column, table in _LOOKED_UP.items())
        and all(resource.lower() in tables["resource"] for resource in order.amount)
        and bool(_PLAIN_REPEAT.fullmatch(typed.get("Repeat", "")))
        and not any(_DOUBTFUL_FIGURES.search(typed.get(column, "")) for column in ("Amount", "Quantity"))
        and not (order.wanted or order.magic_level is not None or (order.action == "enchant" and order.target))
        and (held or _is_sure(result, order, power, tables))
    )


def _is_sure(result: Result, order: Order, power: Power, tables: Mapping[str, Table]) -> bool:
    if result.questions or order.action in _DOUBTFUL_ACTIONS:
        return False
    if order.action == "give" and order.amount:
        return order.target.lower() in tables["power"] and not (order.name or order.unit)
    return _is_free(result) or not (order.phase or any(mage.circle for mage in power.members(order.mage)))


def _order(result: Result, power: Power, situation: Situation) -> Order:
    return read_order(Cells(result.row), result.action, power.spellbook, situation)


def _is_free(result: Result) -> bool:
    return result.action in FREE_ACTIONS or (result.action in SENDING and "Amount" not in result.row.cells)


def _weeks(result: Result, power: Power, situation: Situation) -> int:
    order = _order(result, power, situation)
    if not order.magic:
        return 0
    level = casting_level(order.magic)
    weeks = summoning_weeks(level) if result.action == "summon" else spell_weeks(level)
    return at_speed(weeks, power.members(order.mage)[0].speed)
