"""Running one order: holding it for a later month or carrying it out, and what it leaves on the next order form."""

from contextlib import suppress

from loe.engine.model.battles import battle_of, phases_of
from loe.engine.model.records import Result, Status
from loe.engine.orders.action import Action
from loe.engine.orders.context import Halt, OrderContext
from loe.engine.orders.lookups import find_mages, find_unit
from loe.engine.orders.order import COLUMNS, MONTHLY
from loe.engine.orders.reading import is_held
from loe.rules.calendar import show_turn
from loe.rules.text import fold, plural, unknown

HELD_IN_DOUBT = "held-in-doubt"


def run_order(context: OrderContext, action: Action | None) -> Result:
    if context.problems or not action:
        return context.result(again={})
    month = context.order.month
    if month is not None and is_held(context.order, context.situation):
        return context.result(again=_hold(context, month))
    with suppress(Halt):
        _check_phase(context)
        action.carry_out(context)
    return context.result(again=_repeat(context))


def _check_phase(context: OrderContext) -> None:
    phase = context.order.phase
    if fold(phase) in map(fold, context.situation.settled):
        context.stop("phase-settled", f"{phase} has been fought already; name a later phase", "Phase")
    battles = context.situation.battles
    if phase and battles and not battle_of(battles, phase):
        context.stop("unknown-phase", unknown("declared phase", phase, phases_of(battles)), "Phase")


def _hold(context: OrderContext, month: int) -> dict[str, str]:
    context.status = Status.SCHEDULED
    context.outcome = f"Held until {show_turn(month)}; checked and paid then."
    _warn_of_unknown_names(context)
    return _next_form(context, context.order.repeat) | {"Month": show_turn(month)}


def _warn_of_unknown_names(context: OrderContext) -> None:
    """A held order is not refused for these, since the mage or unit may be there by its month."""
    if context.order.mage:
        with suppress(Halt):
            find_mages(context)
    if context.order.unit:
        with suppress(Halt):
            find_unit(context)
    for problem in context.problems:
        context.warn(HELD_IN_DOUBT, f"as things stand it will be refused: {problem.message}", problem.column)
    context.problems.clear()


def _repeat(context: OrderContext) -> dict[str, str]:
    order = context.order
    if context.stands:
        return _next_form(context, repeat=1)
    if order.repeat == 1:
        return {}
    left = MONTHLY if order.repeat == MONTHLY else order.repeat - 1
    months = "every month" if left == MONTHLY else f"for {plural(left, 'more month')}"
    context.outcome = f"{context.outcome.strip()} It repeats {months}."
    cells = _next_form(context, left)
    if order.delivery is not None:
        cells["Delivery"] = show_turn(order.delivery + 1)
    return cells


def _next_form(context: OrderContext, repeat: int) -> dict[str, str]:
    typed = context.row.cells
    cells = context.order.cells()
    cells |= {name: typed[name] for name, column in COLUMNS.items() if column.kept_as_typed and name in typed}
    if repeat != 1:
        cells["Repeat"] = "monthly" if repeat == MONTHLY else str(repeat)
    return cells
