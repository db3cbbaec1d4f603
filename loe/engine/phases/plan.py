"""One power's opening and orders, without dice and without sight of any other power.

This fixes every status and cost. The check, the dry run, the turn, the forecast and the replay all come through here,
so none of them can disagree with another.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

from loe.engine.model.castings import names
from loe.engine.model.changes import apply_change
from loe.engine.model.codec import fingerprint
from loe.engine.model.losses import lose_mage
from loe.engine.model.power import Power
from loe.engine.model.questions import Answer, Question
from loe.engine.model.records import Status
from loe.engine.model.situation import Situation
from loe.engine.model.submission import Submission
from loe.engine.orders.actions import ACTIONS
from loe.engine.orders.actions.action import Action
from loe.engine.orders.context import Halt, OrderContext
from loe.engine.orders.order import MONTHLY, Order, read_order
from loe.engine.phases.opening import open_month
from loe.rules.calendar import show_turn, year_of
from loe.rules.rows import Cells, Row
from loe.rules.text import choose, fold, listing, plural

_ANY_ORDER = {"Action", "Options", "Phase", "Month", "Repeat", "Note", "Claimed cost"}


def plan(power: Power, submission: Submission, situation: Situation, through: str = "") -> list[Question]:
    """Plays the month on `power` up to its closing, or up to the order with the id `through`.

    Orders that a settled battle has played already stand, and are not played again. Returns what it had to ask.
    """
    questions = list(_hear_proposals(power, submission, situation))
    if submission.spellbook is not None:
        power.spellbook = {fold(spell.name): spell for spell in submission.spellbook}
    if submission.claims is not None:
        power.claims = submission.claims
    if submission.confirms:
        power.confirmed = max(power.confirmed, year_of(situation.turn))
    open_month(power, situation)

    played = {result.id for result in power.log.results}
    ordered = list(_contexts(power, submission.rows(power), situation))
    typed_again = {context.id for context, _ in ordered}
    deferred = [
        (context, action)
        for context, action in _contexts(power, power.deferred, situation)
        if context.id not in typed_again
    ]
    for context, action in deferred + ordered:
        if context.id not in played:
            result = context.result(_carry_out(context, action))
            power.log.results.append(result)
            questions += result.questions
        if context.id == through:
            break
    if submission.orders and not through:
        for context, _ in _contexts(power, power.standing, situation):
            if context.id not in typed_again:
                power.tell(f"Cancelled, as it is not among the orders sent: {context.summary}.", "standing-cancelled")
    return questions


def _hear_proposals(power: Power, submission: Submission, situation: Situation) -> Iterator[Question]:
    """Approved edits take effect before the opening, so that a new year's income is the new figure."""
    proposals, power.proposals = (*power.proposals, *submission.proposals), []
    for id, change in {fingerprint(power.id, change.text): change for change in proposals}.items():
        if id in power.log.decided:
            continue
        yield (question := situation.question(id, "proposal", power.name, change.text))
        if question.ruling and question.answer in (Answer.APPROVE, Answer.DENY):
            approved = question.answer is Answer.APPROVE
            if approved:
                apply_change(power, situation.turn, change)
            power.log.decided.append(id)
            power.tell(f"{'Approved' if approved else 'Not approved'}: {change.text}. ({question.ruling.reason})")
        else:
            power.proposals.append(change)


def _contexts(power: Power, rows: Sequence[Row], situation: Situation) -> Iterator[tuple[OrderContext, Action | None]]:
    """Each order is known by what it says and by how many like it came before, never by its row."""
    seen: Counter[str] = Counter()
    for row in rows:
        cells = Cells(row)
        cells.require("Action", by="an order")
        action = cells.get("Action", lambda word: choose("action", word, ACTIONS), None)
        order = read_order(cells, action.name if action else "", power.spellbook, situation)
        said = row.cells if cells.problems else order.cells()
        content = fingerprint([(column, fold(text)) for column, text in said.items()], _is_held(order, situation))
        seen[content] += 1
        context = OrderContext(power, situation, row, order, fingerprint(content, seen[content]))
        if action:
            _check_columns(context, cells, action)
        context.check(cells.problems)
        yield context, action


def _is_held(order: Order, situation: Situation) -> bool:
    return order.month is not None and order.month > situation.turn


def _check_columns(context: OrderContext, cells: Cells, action: Action) -> None:
    for choice in action.choices:
        if not any(map(cells.has, choice)):
            cells.fault(choice[0], f"{action.name} needs its {listing(choice, 'or')}; fill it in")
    for option in context.order.options:
        if option not in action.options:
            takes = f"takes only {listing(action.options)}" if action.options else "takes no options"
            cells.fault("Options", f"{action.name} {takes}; remove {option}", "not-applicable")
    known = _ANY_ORDER.union(action.takes, *action.choices)
    for column in cells.row.cells:
        if column == "AoE" and column not in known and context.order.aoe:
            cells.fault(column, f"only spells take an area; clear the AoE of this {action.name}", "not-applicable")
        elif column == "Quantity" and column not in known and context.order.quantity != 1:
            cells.fault(column, f"{action.name} takes no Quantity; clear it", "not-applicable")
        elif column not in known:
            context.warn("ignored", f"{action.name} does not use {column}, so it was ignored", column)


def _carry_out(context: OrderContext, action: Action | None) -> dict[str, str]:
    """Runs the order, and returns its cells for the next order form."""
    order = context.order
    if context.problems or not action:
        return {}
    if order.month is not None and _is_held(order, context.situation):
        context.status, context.outcome = (
            Status.SCHEDULED,
            f"Held until {show_turn(order.month)}; checked and paid then.",
        )
        _warn_of_unknown_names(context)
        return _next_form(context, order.repeat) | {"Month": show_turn(order.month)}
    try:
        if fold(order.phase) in map(fold, context.situation.settled):
            context.stop("phase-settled", f"{order.phase} has been fought already; name a later phase", "Phase")
        action.carry_out(context)
    except Halt:
        _lose_envoy(context)
    if "trigger" in order.options and context.status is Status.DONE:
        return _next_form(context, 1)
    if order.repeat == 1:
        return {}
    months = "every month" if order.repeat == MONTHLY else f"for {plural(order.repeat - 1, 'more month')}"
    context.outcome = f"{context.outcome.strip()} It repeats {months}."
    cells = _next_form(context, MONTHLY if order.repeat == MONTHLY else order.repeat - 1)
    return cells if order.delivery is None else cells | {"Delivery": show_turn(order.delivery + 1)}


def _warn_of_unknown_names(context: OrderContext) -> None:
    """A held order is not refused for these, since the mage or unit may be there by its month."""
    for named, look_up in ((context.order.mage, context.mages), (context.order.unit, context.unit)):
        with suppress(Halt):
            if named:
                look_up()
    for problem in context.problems:
        context.warn("held-in-doubt", f"as things stand it will be refused: {problem.message}", problem.column)
    context.problems.clear()


def _next_form(context: OrderContext, repeat: int) -> dict[str, str]:
    cells = context.order.cells() | {c: context.row.cells[c] for c in ("Magic", "Note") if c in context.row.cells}
    return cells if repeat == 1 else cells | {"Repeat": "monthly" if repeat == MONTHLY else str(repeat)}


def _lose_envoy(context: OrderContext) -> None:
    if context.envoy and any(question.answer is Answer.MAGE_LOST for question in context.questions):
        gone = lose_mage(context.power, context.turn, context.power.mages[fold(context.envoy)], "dead")
        context.power.tell(
            f"{context.envoy} did not return from the bargain.{f' Also lost: {names(gone)}.' if gone else ''}"
        )
