"""What a power may know of its open month: the check of its orders, and their receipts."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct, field
from msgspec.structs import replace

from loe.campaign.services.house_rules import rules_changed_since_last_month
from loe.campaign.services.past_months import corrections_of
from loe.campaign.services.submissions import StoredFile
from loe.campaign.unit_of_work import UnitOfWork
from loe.campaign.workers import Workers
from loe.engine.model.power import Power
from loe.engine.model.submission import OrderFile
from loe.engine.orders.order_list import OrderList
from loe.engine.phases.plan import plan
from loe.engine.preview import MonthPreview, for_player
from loe.reports.data import PowerView
from loe.reports.document import Document
from loe.reports.forecast import check_month
from loe.reports.order_list import OrdersToWrite, ShownList, change_notes, public_receipt
from loe.reports.results import check_document
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem
from loe.workbooks.audit.claims import compare_costs
from loe.workbooks.audit.findings import Comparison

_UNCHANGED = "The list of orders is as it was."


class Receipt(Struct, frozen=True):
    """A stored submission and its check. It holds nothing of any other power, so it can go back to the player."""

    power: str
    turn: int
    file: str
    digest: str
    prospect: MonthPreview
    warnings: tuple[Problem, ...] = ()
    sentences: Mapping[str, str] = field(default_factory=dict)
    """Each order in full, by the id of its result."""
    notes: tuple[str, ...] = ()
    """What it did to the list: the orders that it added, changed and dropped."""
    public: Document | None = None
    """For a post: the receipt that is safe to paste into its thread."""


def power_view(uow: UnitOfWork, power: Power) -> PowerView:
    """All that the power may know. Of the rulings, it has those that its own orders and proposals ask for."""
    places = {key: uow.world.places[key] for key in sorted(power.whereabouts & uow.world.places.keys())}
    situation = uow.situation
    asked = (
        plan(power.copy(), uow.world.submission(power), situation) if situation.rulings and not power.retired else []
    )
    rulings = {question.id: question.ruling for question in asked if question.ruling}
    return PowerView(for_player(power), replace(situation, rulings=rulings), places)


def check_orders(uow: UnitOfWork, power: Power) -> MonthPreview:
    """Plan the power's open month with the orders that it has sent."""
    view = replace(power_view(uow, power), situation=uow.situation)
    corrections = corrections_of(uow, uow.world.turn).get(power.id)
    return check_month(view, uow.world.submission(power), corrections=corrections).month


def shown_list(uow: UnitOfWork, power: Power) -> ShownList:
    """The power's list of orders with its check, in which an order whose Claimed cost is wrong has a warning."""
    check = check_orders(uow, power)
    results = []
    for result in check.report.results:
        found = Comparison(result.row.file)
        compare_costs(found, power, [result.row], [result], check.report.turn)
        results.append(replace(result, warnings=(*result.warnings, *found.problems, *found.warnings)))
    current = OrderList(for_player(power), uow.situation, uow.world.submission(power))
    return ShownList(current, replace(check, report=replace(check.report, results=tuple(results))))


def receipts(uow: UnitOfWork, taken: Sequence[StoredFile], workers: Workers) -> list[Receipt]:
    """The private receipt for each file that has been stored."""
    previews = [check_orders(uow, each.power) for each in taken]
    written = workers.map(OrdersToWrite.written, [OrdersToWrite.of(each, uow.situation) for each in previews])
    return [_receipt(uow, *each) for each in zip(taken, previews, written, strict=True)]


def _receipt(uow: UnitOfWork, taken: StoredFile, preview: MonthPreview, sentences: Mapping[str, str]) -> Receipt:
    power = taken.power
    sent = taken.sent
    submission = uow.world.submission(power)
    return Receipt(
        power=power.name,
        turn=uow.world.turn,
        file=sent.name,
        digest=sent.digest,
        prospect=preview,
        warnings=(*rules_changed_since_last_month(uow), *taken.warnings),
        sentences=sentences,
        notes=change_notes(OrderList(power, uow.situation, submission)) if taken.has_changed_list else (_UNCHANGED,),
        public=thread_receipt(uow, power, sent, sentences),
    )


def thread_receipt(
    uow: UnitOfWork, power: Power, sent: OrderFile, sentences: Mapping[str, str] | None = None
) -> Document | None:
    """The receipt to paste into the forum's thread, if the file is a post that still counts."""
    submission = uow.world.submission(power)
    is_replaced = sent not in submission.files and any(line.orders for line in sent.lines)
    if not sent.lines or is_replaced:
        return None
    return public_receipt(power, submission, uow.situation, sent, sentences or {})


def private_receipt(receipt: Receipt, others: Iterable[Receipt]) -> Document:
    """The receipt to send to the player, with the warnings of all of that power's files."""
    title = f"Receipt for {receipt.power}, {show_turn(receipt.turn)}: {receipt.file} (SHA-256 {receipt.digest[:12]})"
    warnings = [warning for each in others if each.power == receipt.power for warning in each.warnings]
    return check_document(title, receipt.prospect, receipt.sentences, receipt.notes, warnings)
