"""One power's opening and orders, without dice and without sight of any other power.

This fixes every status and cost. The check, the dry run, the turn, the forecast and the replay all come through here,
so none of them can disagree with another.
"""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import partial

from msgspec.structs import replace

from loe.engine.model.assets import complete, post_assets, take_purchases
from loe.engine.model.batches import count_batches, deliver_build, pay_instalments
from loe.engine.model.castings import finish, slow_unaided_work
from loe.engine.model.codec import fingerprint
from loe.engine.model.holdings import Casting, State
from loe.engine.model.places import arrive, at_place
from loe.engine.model.power import Power
from loe.engine.model.proposals import apply_change
from loe.engine.model.questions import Answer, Question
from loe.engine.model.records import EntryKind, Notice, Result, Source, SourceKind, Tally
from loe.engine.model.situation import Situation
from loe.engine.model.submission import Submission
from loe.engine.orders.queue import Queued, line_up, not_among, run_order
from loe.rules.amounts import ETHER, ZERO, show_amounts, total
from loe.rules.calendar import month_of, show_turn, turn_of, year_of
from loe.rules.numbers import format_number, round_up
from loe.rules.quote import Account, Posting, PriceInputs
from loe.rules.units import upkeep_per_batch


def open_month(power: Power, situation: Situation) -> None:
    """Opens the power's month, unless a battle has done so already. Nothing is ever posted twice."""
    if power.log.opened:
        return
    power.log.opened = True
    year = year_of(situation.turn)
    new_year = month_of(situation.turn) == 1
    if new_year and power.confirmed < year:
        text = f"Nobody confirmed the income and upkeep for year {year}, so last year's figures stand."
        power.tell(text, code="figures-unconfirmed")
    for purchase in take_purchases(power, lambda purchase: purchase.due <= situation.turn):
        power.tell(complete(power, purchase))
    _post_budget(power, situation.turn, new_year=new_year)
    post_assets(power, situation)
    if new_year:
        _charge_mage_upkeep(power, situation.turn)
    if situation.rules.units_pay_upkeep(situation.turn):
        charge_unit_upkeep(power, situation.turn)
    pay_instalments(power, situation)
    finished = [build for build in power.builds if build.due <= situation.turn and not build.owed]
    power.builds = [build for build in power.builds if build.due > situation.turn or build.owed]
    for build in finished:
        deliver_build(power, situation, build)
        power.tell(f"{count_batches(build.batches)} of {build.unit} joined the army{at_place(build.place)}.")
    for sentence in (*arrive(power, situation.turn), *slow_unaided_work(power, situation)):
        power.tell(sentence)
    _finish_preparations(power, situation)


def _post_budget(power: Power, turn: int, *, new_year: bool) -> None:
    """Posts the income and then the upkeep that the Budget sheet states."""
    rows = power.resources.values()
    cause = f"{show_turn(turn)}, Budget sheet"
    source = Source(SourceKind.BUDGET)
    receive = partial(power.receive, turn, Account.INCOME, cause=cause, kind=EntryKind.INCOME, source=source)
    pay = partial(power.pay, turn, cause=cause, kind=EntryKind.UPKEEP, source=source)
    if new_year:
        receive({row.name: row.yearly_income for row in rows}, "yearly income")
    receive({row.name: row.monthly_income for row in rows}, "monthly income")
    if new_year:
        pay([Posting(Account.UPKEEP, row.name, row.yearly_upkeep) for row in rows], "yearly upkeep")
    pay([Posting(Account.UPKEEP, row.name, row.monthly_upkeep) for row in rows], "monthly upkeep")


def _charge_mage_upkeep(power: Power, turn: int) -> None:
    owed = total((mage.circle or mage.name, mage.upkeep) for mage in power.mages.values() if mage.status != "dead")
    charge = Posting(Account.UPKEEP, ETHER, sum(owed.values(), ZERO))
    working = " + ".join(f"{name} {format_number(amount)}" for name, amount in owed.items())
    cause = f"{show_turn(turn)}, Mages sheet"
    source = Source(SourceKind.MAGES)
    power.pay(turn, [charge], "mages' upkeep", cause, kind=EntryKind.UPKEEP, source=source, working=working)


def charge_unit_upkeep(power: Power, turn: int, gift: str = "") -> None:
    """Charges the upkeep of the batches that came by that gift, or else of all that have not just come as one.

    What is due in a resource that the budget has no row for is only shown.
    """
    uncharged: list[tuple[str, Decimal]] = []
    gifts = {gift} if gift else set(power.unasked)
    set_aside = [parcel.unit for parcel in power.log.parcels if parcel.unit]
    for unit in (*power.units.values(), *set_aside):
        per_batch = upkeep_per_batch(unit.design)
        given = Fraction(sum(batch.share for batch in unit.batches.values() if batch.origin in gifts))
        batches = given if gift else unit.owned - given
        owed = {name: round_up(figure * batches) for name, figure in per_batch.items()}
        charges = [Posting(Account.UPKEEP, name, amount) for name, amount in owed.items() if power.is_charged_in(name)]
        uncharged += ((name, amount) for name, amount in owed.items() if not power.is_charged_in(name))
        rates = ", ".join(f"{format_number(figure)} {name}" for name, figure in per_batch.items())
        power.pay(
            turn,
            charges,
            memo=f"upkeep of {unit.name}",
            cause=f"{show_turn(turn)}, Units sheet",
            working=f"{count_batches(batches)} × ({rates})",
            kind=EntryKind.UPKEEP,
            order=gift,
            source=Source(SourceKind.UNIT, unit.name),
            inputs=PriceInputs(batches),
        )
    if shown := total(uncharged):
        power.tell(f"Units' upkeep of {show_amounts(shown)} was not charged: the Budget sheet has no row for it.")


def _finish_preparations(power: Power, situation: Situation) -> None:
    by_name: dict[str, list[Casting]] = {}
    for casting in list(power.castings.values()):
        if casting.state is State.PREPARING and turn_of(casting.ready) <= situation.turn:
            by_name.setdefault(casting.name, []).append(finish(power, situation, casting))
    for castings in by_name.values():
        power.log.notices.append(Notice.prepared(Tally.of(castings)))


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
