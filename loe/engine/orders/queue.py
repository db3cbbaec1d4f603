"""The month's queue of orders: reading its rows, putting them in order and running each."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from loe.engine.model.battles import PhaseLabels, battle_of, phases_of, similar_phases
from loe.engine.model.codec import fingerprint
from loe.engine.model.power import Power
from loe.engine.model.records import Result, Status
from loe.engine.model.situation import Situation
from loe.engine.orders.action import Action
from loe.engine.orders.actions import find_action, summarise
from loe.engine.orders.columns import MONTHLY
from loe.engine.orders.context import Halt, OrderContext
from loe.engine.orders.identity import OrderMatcher
from loe.engine.orders.names import FullNames, PlaceNames
from loe.engine.orders.order import COLUMNS, read_order
from loe.rules.calendar import show_turn
from loe.rules.rows import Cells, Row
from loe.rules.text import join_with_and, name_key, plural, unknown


class ReadOrder(NamedTuple):
    """A row that has been read, and is ready to run."""

    context: OrderContext
    action: Action | None
    """None if the row names no action."""


def read_orders(power: Power, rows: Iterable[Row], situation: Situation) -> Iterator[ReadOrder]:
    """Read the rows. Each order's id comes from what it says and how many like it came before, never its row."""
    seen: Counter[str] = Counter()
    full_names = FullNames(power, situation)
    place_names = PlaceNames(power, situation)
    phases = PhaseLabels(situation.settled)
    for row in map(full_names.completed, rows):
        cells = Cells(row)
        cells.require("Action", by="an order")
        action = cells.get("Action", find_action, None)
        order = read_order(cells, action.name if action else "", power.spellbook, situation)

        # A faulty row goes by its words, in the standard order, so that it has one id in any file's layout.
        names = (*COLUMNS, *row.cells)
        said = {name: row.cells[name] for name in names if name in row.cells} if cells.problems else order.cells()
        is_held = order.held_until(situation.turn) is not None
        content = fingerprint([(column, name_key(text)) for column, text in said.items()], is_held)
        seen[content] += 1
        summary = summarise(row.cells | {"Action": action.name} if action else row.cells)
        context = OrderContext(power, situation, row, order, key=fingerprint(content, seen[content]), summary=summary)
        place_names.check(context)
        if order.phase and not situation.battles and (other := phases.add(order.phase)):
            context.warn("similar-phase", similar_phases(order.phase, other), "Phase")
        if action:
            _check_columns(context, cells, action)
        context.check(cells.problems)
        yield ReadOrder(context, action)


def _check_columns(context: OrderContext, cells: Cells, action: Action) -> None:
    for choice in action.choices:
        if not any(map(cells.has, choice)):
            cells.fault(choice[0], f"{action.name} needs its {join_with_and(choice, 'or')}; fill it in")

    for option in context.order.options:
        if option not in action.options:
            takes = f"takes only {join_with_and(action.options)}" if action.options else "takes no options"
            cells.fault("Options", f"{action.name} {takes}; remove {option}", "not-applicable")

    used = action.columns
    for name in cells.row.cells:
        column = COLUMNS.get(name)
        if name in used or (column and column.any_action):
            continue
        if column and (refusal := column.refusal(context.order.value(name), action.name)):
            cells.fault(name, refusal, "not-applicable")
        else:
            context.warn("ignored", f"{action.name} does not use {name}, so it was ignored", name)


class Queued(NamedTuple):
    """An order's place in the month's queue."""

    id: str
    order: ReadOrder | None
    """None if a settled battle has played it."""


def line_up(power: Power, rows: Sequence[Row], situation: Situation) -> list[Queued]:
    """Return the month's queue: orders that the moderator carried over and nobody sent again, then those sent."""
    orders = [*not_among(power, power.deferred, rows, situation), *read_orders(power, rows, situation)]
    played = _played_ids(power, orders, situation)
    taken = {result.id for result in power.log.results}
    queue = []
    for index, order in enumerate(orders):
        if index in played:
            queue.append(Queued(played[index], None))
            continue
        # It may read as a played one did before the Spellbook changed.
        while order.context.id in taken:
            order.context.key = fingerprint(order.context.key, "again")
        taken.add(order.context.id)
        queue.append(Queued(order.context.id, order))
    return queue


def not_among(power: Power, rows: Sequence[Row], sent: Sequence[Row], situation: Situation) -> list[ReadOrder]:
    """Return the orders of those rows that are not among those sent, in any spelling."""
    sent_as_they_are = set(map(id, sent))
    if all(id(row) in sent_as_they_are for row in rows):
        return []
    repeated = OrderMatcher(power, situation).repeating(rows, sent)
    return [order for index, order in enumerate(read_orders(power, rows, situation)) if index not in repeated]


def _played_ids(power: Power, orders: Sequence[ReadOrder], situation: Situation) -> dict[int, str]:
    """Return, by index, the id of each order that a settled battle has played already.

    An order is matched by what the played row means now, or else by what it meant when it ran. A refused spell of the
    Spellbook is matched only while it reads the same, so that it runs once its line is mended.
    """
    results = power.log.results
    meanings = OrderMatcher(power, situation)
    mendable = {result.id for result in results if result.status is Status.REFUSED and meanings.of(result.row).spell}
    played = {index: order.context.id for index, order in enumerate(orders) if order.context.id in mendable}

    others = [result for result in results if result.id not in mendable]
    unmatched = [index for index in range(len(orders)) if index not in played]
    pairs = meanings.repeating([orders[index].context.row for index in unmatched], [result.row for result in others])
    played |= {unmatched[position]: others[twin].id for position, twin in pairs.items()}

    unclaimed = {result.id for result in results} - set(played.values())
    for index, order in enumerate(orders):
        if index not in played and order.context.id in unclaimed:
            played[index] = order.context.id
            unclaimed.remove(order.context.id)
    return played


HELD_IN_DOUBT = "held-in-doubt"


def run_order(context: OrderContext, action: Action | None) -> Result:
    """Carry out, hold or refuse one order, and return what came of it."""
    if context.problems or not action:
        return context.result(again={})
    if (month := context.order.held_until(context.turn)) is not None:
        return context.result(again=_hold(context, month))
    with suppress(Halt):
        _check_phase(context)
        if context.order.condition:
            context.ask("condition", f"to run only on this condition: {context.order.condition}")
        action.carry_out(context)
    return context.result(again=_repeat(context))


def _check_phase(context: OrderContext) -> None:
    phase = context.order.phase
    if name_key(phase) in map(name_key, context.situation.settled):
        context.stop("phase-settled", f"{phase} has been fought already; name a later phase", "Phase")
    battles = context.situation.battles
    if phase and battles and not battle_of(battles, phase):
        context.stop("unknown-phase", unknown("declared phase", phase, phases_of(battles)), "Phase")


def _hold(context: OrderContext, month: int) -> dict[str, str]:
    """Hold the order. An unknown mage or unit brings only a warning, as they may exist by then."""
    context.status = Status.SCHEDULED
    context.outcome = f"Held until {show_turn(month)}; checked and paid then."
    for name, look_up in ((context.order.mage, context.mages), (context.order.unit, context.unit)):
        if name:
            with suppress(Halt):
                look_up()
    for problem in context.problems:
        context.warn(HELD_IN_DOUBT, f"as things stand it will be refused: {problem.message}", problem.column)
    context.problems.clear()
    return _next_form(context, context.order.repeat) | {"Month": show_turn(month)}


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
