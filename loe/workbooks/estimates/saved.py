"""The figures that are saved beside the orders, for a viewer that works out no formulas. They are the engine's own."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple, TypeAlias

from msgspec.structs import replace

from loe.engine.model.holdings import State
from loe.engine.model.power import Power
from loe.engine.model.records import Entry, Result, Status
from loe.engine.model.situation import Situation
from loe.engine.model.submission import Sent, Submission
from loe.engine.orders.estimate import UPKEEP_NOT_COUNTED
from loe.engine.orders.lining_up import line_up
from loe.engine.orders.order import MONTHLY, UNREAD, Order
from loe.engine.orders.reading import read_orders
from loe.engine.orders.running import run_order
from loe.engine.phases.plan import plan
from loe.rules import limits
from loe.rules.amounts import ZERO, Amounts, total
from loe.rules.assets import Asset
from loe.rules.calendar import month_of, show_turn, turn_of, year_end
from loe.rules.rows import Row
from loe.rules.running_costs import new_asset_costs, new_batch_costs
from loe.rules.text import fold
from loe.workbooks.estimates.balances import BY_M12, COSTS, LEFT, PLAYED, SHORT
from loe.workbooks.estimates.later_months import FOLLOWED, Closings, expires_monthly
from loe.workbooks.estimates.notation import UNKNOWN
from loe.workbooks.estimates.pricing import CANNOT_PRICE, FINE, REFUSED

Saved: TypeAlias = dict[str, str | float]

_PLENTY = Decimal(limits.NUMBER)
_TIMING = ("Month", "Repeat")


class Trial(NamedTuple):
    """What comes of an order that has a free mage and plenty of everything."""

    result: Result
    ready: str
    adds_upkeep: bool


def before_orders(power: Power, submission: Submission, situation: Situation) -> Power:
    """After the opening, and after any orders that the moderator carried over."""
    power = power.copy()
    plan(power, replace(submission, orders=Sent("", "", ()), battles=()), situation)
    return power


def form_rows(power: Power, submission: Submission) -> list[Row]:
    """The orders that the form is filled in with. A post's line that was not understood has no cells to fill."""
    return [row for row in submission.rows(power) if UNREAD not in row.cells]


def saved_values(opened: Power, submission: Submission, situation: Situation, closings: Closings) -> list[Saved]:
    """For each of the form's rows. `closings` are as they would be if there were none."""
    rows = form_rows(opened, submission)
    if not rows:
        return []
    ahead = opened.copy()
    plan(ahead, submission, situation)
    played = {result.id for result in opened.log.results if result.status is not Status.SCHEDULED}
    results = {result.id: result for result in ahead.log.results}
    moved = _movements(ahead.unposted[len(opened.unposted) :], ahead.log.results)
    left = dict(opened.balances)
    closings = {turn: dict(balances) for turn, balances in closings.items()}
    year = closings[year_end(situation.turn)]
    with_plenty = opened.copy()

    saved = []
    paying_later = []
    queue = line_up(opened, rows, situation)[-len(rows) :]
    for row, queued, (context, action) in zip(rows, queue, read_orders(opened, rows, situation), strict=True):
        result = results[queued.id]
        trial = _try(with_plenty, row, context.order, situation)
        left = total([*left.items(), *moved[result.id]])
        months = range(0)
        if trial.result.accepted and (result.accepted or result.status is Status.SCHEDULED):
            months = _months_paid(context.order, situation.turn, was_played=result.id in played)
            _deduct(opened, closings, trial.result.cost, months)

        values: Saved = {column: float(left.get(resource, ZERO)) for resource, column in LEFT.items()}
        values |= {column: float(year.get(resource, ZERO)) for resource, column in BY_M12.items()}
        if result.id in played:
            values["Check"] = PLAYED
        elif action and not action.estimate:
            values |= dict.fromkeys(COSTS.values(), UNKNOWN) | {"Check": CANNOT_PRICE}
        else:
            values |= _price(trial) | {"Check": _verdict(result, trial, year)}
            paying_later.append((values, trial.result.cost, [turn for turn in months if turn > situation.turn]))
        saved.append(values)

    for values, cost, later in paying_later:
        values["Check"] = _short_in(later, cost, closings) or values["Check"]
    return saved


def _deduct(power: Power, closings: Closings, cost: Amounts, months: range) -> None:
    for resource in FOLLOWED:
        if price := cost.get(resource):
            is_carried = not expires_monthly(power, resource)
            for turn, balances in closings.items():
                times = sum(paid == turn or (is_carried and paid < turn) for paid in months)
                balances[resource] = balances.get(resource, ZERO) - times * price


def _short_in(months: Sequence[int], cost: Amounts, closings: Closings) -> str:
    """Empty if none of them is overdrawn in a resource that the order spends."""
    for resource in filter(cost.get, FOLLOWED):
        for turn in months:
            if closings[turn][resource] < 0:
                return f"{SHORT}{resource} in M{month_of(turn)}"
    return ""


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


def _try(power: Power, row: Row, order: Order, situation: Situation) -> Trial:
    """The power keeps what the order stores, so that a later row can charge it."""
    turn = max(situation.turn, order.month or 0)
    power.balances = dict.fromkeys(power.balances, _PLENTY)
    power.allowance = _PLENTY
    power.builds = []
    power.purchases = []
    power.log.majors.clear()
    for mage in power.members(order.mage):
        power.put(replace(mage, busy_until=0))
    for casting in list(power.named(order.name, State.PREPARING)):
        power.put(replace(casting, state=casting.then))

    at_once = replace(row, cells={column: text for column, text in row.cells.items() if column not in _TIMING})
    [(context, action)] = read_orders(power, [at_once], replace(situation, turn=turn))
    made_before = power.castings_made
    assets_before = power.assets
    result = run_order(context, action)
    made = (power.castings.get(number + 1) for number in range(made_before, power.castings_made))
    turns = [turn, *(turn_of(casting.ready) for casting in made if casting), *(build.due for build in power.builds)]
    turns += (purchase.due for purchase in power.purchases)
    ready = show_turn(max(turns)) if action and action.estimate and action.estimate.ready else ""
    arrives_this_year = max(turns) <= year_end(situation.turn)
    return Trial(result, ready, adds_upkeep=arrives_this_year and _adds_upkeep(power, assets_before, situation))


def _adds_upkeep(power: Power, assets_before: Sequence[Asset], situation: Situation) -> bool:
    """Whether what one order has just built or bought costs a resource that the form follows."""
    designs = [power.units[fold(build.unit)].design for build in power.builds]
    bought = [asset for asset in power.assets if asset not in assets_before]
    bought += (purchase.asset for purchase in power.purchases)
    items = [situation.catalogue[fold(asset.name)] for asset in bought]
    return any(
        any(new_batch_costs(resource, design, situation.rules) for design in designs)
        or any(new_asset_costs(resource, item) for item in items)
        for resource in FOLLOWED
    )


def _price(trial: Trial) -> Saved:
    if not trial.result.accepted:
        return {}
    costs: Saved = {column: float(trial.result.cost.get(resource, ZERO)) for resource, column in COSTS.items()}
    return costs | {"Ready": trial.ready}


def _verdict(result: Result, trial: Trial, year: Amounts) -> str:
    is_held = result.status is Status.SCHEDULED
    if result.problems:
        return f"{REFUSED}{_cause(result)}"
    if is_held and trial.result.problems:
        return f"? {_cause(trial.result)}"
    if Status.RULING in (result.status, trial.result.status):
        return "? Needs a ruling"
    for resource in BY_M12:
        if trial.result.cost.get(resource) and year[resource] < 0:
            return f"{SHORT}{resource} by M12"
    return UPKEEP_NOT_COUNTED if trial.adds_upkeep else FINE


def _cause(result: Result) -> str:
    """Without the way out, for which the cell has no room."""
    return result.problems[0].message.partition(";")[0]
