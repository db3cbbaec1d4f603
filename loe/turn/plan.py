"""One power's opening and orders, without dice and without sight of any other power.

This fixes every status and cost. The check, the dry run, the turn, the forecast and the replay all come through here,
so none of them can disagree with another.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

from loe.rules.calendar import show_turn, year_of
from loe.rules.rows import Cells, Row
from loe.rules.text import choose, fold, listing, plural
from loe.turn.actions import ACTIONS
from loe.turn.actions.action import Action
from loe.turn.castings import names
from loe.turn.changes import apply_change
from loe.turn.codec import fingerprint
from loe.turn.job import Halt, Job
from loe.turn.losses import lose_mage
from loe.turn.opening import open_month
from loe.turn.orders import MONTHLY, Order, read_order
from loe.turn.power import Power
from loe.turn.questions import Answer, Question
from loe.turn.records import Status
from loe.turn.setting import Setting
from loe.turn.submission import Submission

_ANY_ORDER = {"Action", "Options", "Phase", "Month", "Repeat", "Note", "Claimed cost"}


def plan(power: Power, submission: Submission, setting: Setting, through: str = "") -> list[Question]:
    """Plays the month on `power` up to its closing, or up to the order with the id `through`.

    Orders that a settled battle has played already stand, and are not played again. Returns what it had to ask.
    """
    questions = list(_hear_proposals(power, submission, setting))
    if submission.spellbook is not None:
        power.spellbook = {fold(spell.name): spell for spell in submission.spellbook}
    if submission.claims is not None:
        power.claims = submission.claims
    if submission.confirms:
        power.confirmed = max(power.confirmed, year_of(setting.turn))
    open_month(power, setting)

    played = {result.id for result in power.log.results}
    ordered = list(_jobs(power, submission.rows(power), setting))
    typed_again = {job.id for job, _ in ordered}
    deferred = [(job, action) for job, action in _jobs(power, power.deferred, setting) if job.id not in typed_again]
    for job, action in deferred + ordered:
        if job.id not in played:
            result = job.result(_carry_out(job, action))
            power.log.results.append(result)
            questions += result.questions
        if job.id == through:
            break
    if submission.orders and not through:
        for job, _ in _jobs(power, power.standing, setting):
            if job.id not in typed_again:
                power.tell(f"Cancelled, as it is not among the orders sent: {job.summary}.", "standing-cancelled")
    return questions


def _hear_proposals(power: Power, submission: Submission, setting: Setting) -> Iterator[Question]:
    """Approved edits take effect before the opening, so that a new year's income is the new figure."""
    proposals, power.proposals = (*power.proposals, *submission.proposals), []
    for id, change in {fingerprint(power.id, change.text): change for change in proposals}.items():
        if id in power.log.decided:
            continue
        yield (question := setting.question(id, "proposal", power.name, change.text))
        if question.ruling and question.answer in (Answer.APPROVE, Answer.DENY):
            approved = question.answer is Answer.APPROVE
            if approved:
                apply_change(power, setting.turn, change)
            power.log.decided.append(id)
            power.tell(f"{'Approved' if approved else 'Not approved'}: {change.text}. ({question.ruling.reason})")
        else:
            power.proposals.append(change)


def _jobs(power: Power, rows: Sequence[Row], setting: Setting) -> Iterator[tuple[Job, Action | None]]:
    """Each order is known by what it says and by how many like it came before, never by its row."""
    seen: Counter[str] = Counter()
    for row in rows:
        cells = Cells(row)
        cells.require("Action", by="an order")
        action = cells.get("Action", lambda word: choose("action", word, ACTIONS), None)
        order = read_order(cells, action.name if action else "", power.spellbook, setting)
        said = row.cells if cells.problems else order.cells()
        content = fingerprint([(column, fold(text)) for column, text in said.items()], _is_held(order, setting))
        seen[content] += 1
        job = Job(power, setting, row, order, fingerprint(content, seen[content]))
        if action:
            _check_columns(job, cells, action)
        job.check(cells.problems)
        yield job, action


def _is_held(order: Order, setting: Setting) -> bool:
    return order.month is not None and order.month > setting.turn


def _check_columns(job: Job, cells: Cells, action: Action) -> None:
    for choice in action.choices:
        if not any(map(cells.has, choice)):
            cells.fault(choice[0], f"{action.name} needs its {listing(choice, 'or')}; fill it in")
    for option in job.order.options:
        if option not in action.options:
            takes = f"takes only {listing(action.options)}" if action.options else "takes no options"
            cells.fault("Options", f"{action.name} {takes}; remove {option}", "not-applicable")
    known = _ANY_ORDER.union(action.takes, *action.choices)
    for column in cells.row.cells:
        if column == "AoE" and column not in known and job.order.aoe:
            cells.fault(column, f"only spells take an area; clear the AoE of this {action.name}", "not-applicable")
        elif column == "Quantity" and column not in known and job.order.quantity != 1:
            cells.fault(column, f"{action.name} takes no Quantity; clear it", "not-applicable")
        elif column not in known:
            job.warn("ignored", f"{action.name} does not use {column}, so it was ignored", column)


def _carry_out(job: Job, action: Action | None) -> dict[str, str]:
    """Runs the order, and returns its cells for the next order form."""
    order = job.order
    if job.problems or not action:
        return {}
    if order.month is not None and _is_held(order, job.setting):
        job.status, job.outcome = Status.SCHEDULED, f"Held until {show_turn(order.month)}; checked and paid then."
        _warn_of_unknown_names(job)
        return _next_form(job, order.repeat) | {"Month": show_turn(order.month)}
    try:
        if fold(order.phase) in map(fold, job.setting.settled):
            job.stop("phase-settled", f"{order.phase} has been fought already; name a later phase", "Phase")
        action.carry_out(job)
    except Halt:
        _lose_envoy(job)
    if "trigger" in order.options and job.status is Status.DONE:
        return _next_form(job, 1)
    if order.repeat == 1:
        return {}
    months = "every month" if order.repeat == MONTHLY else f"for {plural(order.repeat - 1, 'more month')}"
    job.outcome = f"{job.outcome.strip()} It repeats {months}."
    cells = _next_form(job, MONTHLY if order.repeat == MONTHLY else order.repeat - 1)
    return cells if order.delivery is None else cells | {"Delivery": show_turn(order.delivery + 1)}


def _warn_of_unknown_names(job: Job) -> None:
    """A held order is not refused for these, since the mage or unit may be there by its month."""
    for named, look_up in ((job.order.mage, job.mages), (job.order.unit, job.unit)):
        with suppress(Halt):
            if named:
                look_up()
    for problem in job.problems:
        job.warn("held-in-doubt", f"as things stand it will be refused: {problem.message}", problem.column)
    job.problems.clear()


def _next_form(job: Job, repeat: int) -> dict[str, str]:
    cells = job.order.cells() | {c: job.row.cells[c] for c in ("Magic", "Note") if c in job.row.cells}
    return cells if repeat == 1 else cells | {"Repeat": "monthly" if repeat == MONTHLY else str(repeat)}


def _lose_envoy(job: Job) -> None:
    if job.envoy and any(question.answer is Answer.MAGE_LOST for question in job.questions):
        gone = lose_mage(job.power, job.turn, job.power.mages[fold(job.envoy)], "dead")
        job.power.tell(f"{job.envoy} did not return from the bargain.{f' Also lost: {names(gone)}.' if gone else ''}")
