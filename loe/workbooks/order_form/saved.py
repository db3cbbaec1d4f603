"""The figures that are saved beside the orders, for a viewer that works out no formulas. They are the engine's own."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from typing import TypeAlias

from loe.engine.model.power import Power
from loe.engine.model.records import Entry, Result, Status
from loe.engine.model.situation import Situation
from loe.engine.model.submission import OrderFile, Submission
from loe.engine.orders.order import MONTHLY, UNREAD, Order
from loe.engine.orders.queue import line_up, read_orders
from loe.engine.phases.plan import plan
from loe.rules.amounts import ZERO, total
from loe.rules.calendar import show_turn, year_end
from loe.rules.rows import Row
from loe.workbooks.order_form.balances import BY_M12, COSTS, LEFT, PLAYED
from loe.workbooks.order_form.closings import Closings
from loe.workbooks.order_form.notation import UNKNOWN
from loe.workbooks.order_form.prices import CANNOT_PRICE, FINE, REFUSED
from loe.workbooks.order_form.saved_year import SavedYear
from loe.workbooks.order_form.trial import IdealRun, try_order

Saved: TypeAlias = dict[str, str | float]


def before_orders(power: Power, submission: Submission, situation: Situation) -> Power:
    """After the opening, and after any orders that the moderator carried over."""
    power = power.copy()
    plan(power, submission.with_only(OrderFile("", "", ())), situation)
    return power


def form_rows(power: Power, submission: Submission) -> list[Row]:
    """The orders that the form is filled in with. A post's line that was not understood has no cells to fill."""
    return [row for row in submission.rows(power) if UNREAD not in row.cells]


def saved_values(opened: Power, submission: Submission, situation: Situation, closings: Closings) -> list[Saved]:
    """For each of the form's rows. `closings` are as they would be if there were none."""
    rows = form_rows(opened, submission)
    if not rows:
        return []
    now = situation.turn
    ahead = opened.copy()
    plan(ahead, submission, situation)
    played = {result.id for result in opened.log.results if not result.is_held}
    results = {result.id: result for result in ahead.log.results}
    moved = _movements(ahead.unposted[len(opened.unposted) :], ahead.log.results)
    left = dict(opened.balances)
    with_plenty = opened.copy()
    year = SavedYear(opened, ahead, situation, closings)

    tried = []
    queue = line_up(opened, rows, situation)[-len(rows) :]
    for row, queued in zip(rows, queue, strict=True):
        context, action = queued.order or next(read_orders(opened, [row], situation))
        result = results[queued.id]
        trial = try_order(with_plenty, row, context.order, situation)
        left = total([*left.items(), *moved[result.id]])
        months = range(0)
        if trial.result.accepted and (result.accepted or result.is_held):
            months = _months_paid(context.order, now, was_played=result.id in played)
        values: Saved = {column: float(left.get(resource, ZERO)) for resource, column in LEFT.items()}
        is_in_doubt = Status.RULING in (result.status, trial.result.status) or bool(
            result.is_held and trial.result.problems
        )
        tried.append((values, result, trial, year.add(trial, months, is_in_doubt=is_in_doubt), action))

    year.pay_instalments()
    for values, result, trial, line, action in tried:
        values |= {column: year.by_m12(line, resource) for resource, column in BY_M12.items()}
        if result.id in played:
            values["Check"] = PLAYED
        elif action and not action.estimate:
            values |= dict.fromkeys(COSTS.values(), UNKNOWN) | {"Check": CANNOT_PRICE}
        else:
            values |= _price(trial, year.ready(line)) | {"Check": _fault(result, trial) or year.news(line) or FINE}
    return [values for values, *_ in tried]


def _movements(entries: Sequence[Entry], results: Sequence[Result]) -> defaultdict[str, list[tuple[str, Decimal]]]:
    """By order. An instalment on an older build goes with the order that set it off, which is the latest so far."""
    positions = {result.id: position for position, result in enumerate(results)}
    moved: defaultdict[str, list[tuple[str, Decimal]]] = defaultdict(list)
    latest = 0
    for entry in entries:
        latest = max(latest, positions.get(entry.order, 0))
        moved[results[latest].id] += entry.change.items()
    return moved


def _months_paid(order: Order, now: int, *, was_played: bool) -> range:
    """Those of this year that are still to be paid for."""
    first = now if order.month is None else order.month
    new_year = year_end(now) + 1
    return range(first + was_played, new_year if order.repeat == MONTHLY else min(new_year, first + order.repeat))


def _price(trial: IdealRun, ready: int | None) -> Saved:
    if not trial.result.accepted:
        return {}
    costs: Saved = {column: float(trial.result.cost.get(resource, ZERO)) for resource, column in COSTS.items()}
    return costs | {"Ready": "" if ready is None else show_turn(ready)}


def _fault(result: Result, trial: IdealRun) -> str:
    if result.problems:
        return f"{REFUSED}{_cause(result)}"
    if result.is_held and trial.result.problems:
        return f"? {_cause(trial.result)}"
    return "? Needs a ruling" if Status.RULING in (result.status, trial.result.status) else ""


def _cause(result: Result) -> str:
    """Without the way out, for which the cell has no room."""
    return result.problems[0].message.partition(";")[0]
