"""One power's opening and orders, without dice and without sight of any other power.

This fixes every status and cost. The check, the dry run, the turn, the forecast and the replay all come through here,
so none of them can disagree with another.
"""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from loe.engine.model.codec import fingerprint
from loe.engine.model.power import Power
from loe.engine.model.proposals import apply_change
from loe.engine.model.records import Result
from loe.engine.model.situation import Answer, Question, Situation
from loe.engine.model.submission import Submission
from loe.engine.orders.queue import Queued, line_up, not_among, run_order
from loe.engine.phases.opening import open_month
from loe.rules.calendar import show_turn, year_of


def begin_month(power: Power, submission: Submission, situation: Situation) -> list[Question]:
    """Makes the power's approved edits, and opens its month. Returns what it had to ask."""
    questions = list(_apply_proposals(power, submission, situation))
    power.spellbook = submission.with_spellbook(power).spellbook
    if submission.claims is not None:
        power.claims = submission.claims
    if submission.confirms:
        power.confirmed = max(power.confirmed, year_of(situation.turn))
    open_month(power, situation)
    return questions


def plan(power: Power, submission: Submission, situation: Situation, through: str = "") -> list[Question]:
    """Plays the month on `power` up to its closing, or up to the order with the id `through`.

    Orders that a settled battle has played already stand, and are not played again. An order that is held for a later
    month, or unread, is passed over on the way to `through`, so it can still be changed.
    Returns what it had to ask.
    """
    questions = begin_month(power, submission, situation)
    rows = submission.rows(power)
    queue = line_up(power, rows, situation)
    listed = zip(reversed(queue), reversed(submission.listed(power)), strict=False)
    numbers = {queued.id: order.number for queued, order in listed}
    if through:
        ids = [queued.id for queued in queue]
        queue = queue[: ids.index(through) + 1] if through in ids else []
    for queued in queue:
        if queued.order:
            result = run_order(queued.order.context, queued.order.action)
            questions += result.questions
            if not (through and (result.is_held or result.row.is_unread)):
                power.log.results.append(replace(result, number=numbers.get(queued.id, 0)))
    if not through:
        _restore_order_of_held(power, queue)
        _tell_cancelled(power, submission, situation)
    return questions


def _tell_cancelled(power: Power, submission: Submission, situation: Situation) -> None:
    """Tells of each standing order that has gone. It is a warning unless the order was taken off by name."""
    rows = submission.rows(power)
    named = [row for number, row in enumerate(power.standing, 1) if number in submission.cancelled]
    left_out = {context.id for context, _ in not_among(power, power.standing, [*rows, *named], situation)}
    for context, _ in not_among(power, power.standing, rows, situation):
        held = "" if context.order.month is None else f", held until {show_turn(context.order.month)}"
        if context.id in left_out:
            text = f"Cancelled, as it is no longer among the orders: {context.summary}{held}."
            power.tell(text, "standing-cancelled")
        else:
            power.tell(f"Cancelled: {context.summary}{held}.")


def _restore_order_of_held(power: Power, queue: Sequence[Queued]) -> None:
    """Moves each held order back above the played one sent below it, so that later months run them as sent."""
    held = {result.id: result for result in power.log.results if result.is_held}
    above: dict[str, list[Result]] = {}
    passed: list[Result] = []
    for queued in queue:
        if not queued.order:
            above[queued.id] = passed
            passed = []
        elif queued.id in held:
            passed.append(held[queued.id])
    moved = {result.id for results in above.values() for result in results}
    staying = (result for result in power.log.results if result.id not in moved)
    power.log.results = [each for result in staying for each in (*above.get(result.id, ()), result)]


def _apply_proposals(power: Power, submission: Submission, situation: Situation) -> Iterator[Question]:
    """Applies the approved edits. That is before the opening, so that a new year's income is the new figure."""
    proposals = {fingerprint(power.id, change.text): change for change in (*power.proposals, *submission.proposals)}
    power.proposals = []
    for id, change in proposals.items():
        if id in power.log.decided:
            continue
        question = situation.question(id, "proposal", power.name, change.text)
        yield question
        if not question.ruling or question.answer not in (Answer.APPROVE, Answer.DENY):
            power.proposals.append(change)
            continue
        approved = question.answer is Answer.APPROVE
        if approved:
            apply_change(power, situation.turn, change)
        power.log.decided.append(id)
        power.tell(f"{'Approved' if approved else 'Not approved'}: {change.text}. ({question.ruling.reason})")
