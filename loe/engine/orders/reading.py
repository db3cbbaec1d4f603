"""From rows to orders that are ready to be carried out, each with the faults that its own cells show."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from loe.engine.model.battles import PhaseLabels, similar_phases
from loe.engine.model.codec import fingerprint
from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.engine.orders.action import Action
from loe.engine.orders.actions import action_named, find_action, summarise
from loe.engine.orders.context import OrderContext
from loe.engine.orders.full_names import FullNames
from loe.engine.orders.order import COLUMNS, Order, read_order
from loe.engine.orders.place_names import PlaceNames
from loe.rules.problems import Problem
from loe.rules.rows import Cells, Row
from loe.rules.short_names import taken_as
from loe.rules.text import fold, listing


class ReadOrder(NamedTuple):
    context: OrderContext
    action: Action | None
    """None if the row names no action."""


def read_orders(power: Power, rows: Iterable[Row], situation: Situation) -> Iterator[ReadOrder]:
    """Each order is known by what it says and by how many like it came before, never by its row."""
    seen: Counter[str] = Counter()
    full_names = FullNames(power, situation)
    place_names = PlaceNames(power, situation)
    phases = PhaseLabels(situation.settled)
    for typed in rows:
        row = _with_full_names(typed, full_names)
        cells = Cells(row)
        cells.require("Action", by="an order")
        action = cells.get("Action", find_action, None)
        order = read_order(cells, action.name if action else "", power.spellbook, situation)

        said = _in_sheet_order(row) if cells.problems else order.cells()
        content = fingerprint([(column, fold(text)) for column, text in said.items()], is_held(order, situation))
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


def _in_sheet_order(row: Row) -> dict[str, str]:
    """So that a row with a fault is the same order wherever its file puts the columns."""
    return {name: row.cells[name] for name in (*COLUMNS, *row.cells) if name in row.cells}


def _with_full_names(row: Row, full_names: FullNames) -> Row:
    action = action_named(row.cells.get("Action", ""))
    completed = full_names.of(row, action) if action else {}
    if not completed:
        return row
    warnings = [Problem("short-name", taken_as(row.cells[column], name), column) for column, name in completed.items()]
    return replace(row, cells=row.cells | completed, warnings=(*row.warnings, *warnings))


def is_held(order: Order, situation: Situation) -> bool:
    return order.month is not None and order.month > situation.turn


def _check_columns(context: OrderContext, cells: Cells, action: Action) -> None:
    for choice in action.choices:
        if not any(map(cells.has, choice)):
            cells.fault(choice[0], f"{action.name} needs its {listing(choice, 'or')}; fill it in")

    for option in context.order.options:
        if option not in action.options:
            takes = f"takes only {listing(action.options)}" if action.options else "takes no options"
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
