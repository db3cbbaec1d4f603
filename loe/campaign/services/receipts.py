"""What a power may know of its open month: the check of its orders, and their receipts."""

from collections.abc import Iterable, Mapping

from msgspec import Struct, field
from msgspec.structs import replace

from loe.campaign.services.house_rules import rules_changed_since_last_month
from loe.campaign.services.past_months import corrections_of
from loe.campaign.services.submissions import StoredFile
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.model.power import Power
from loe.engine.model.submission import OrderFile
from loe.engine.preview import MonthPreview, for_player
from loe.reports.data import PowerView
from loe.reports.document import Document
from loe.reports.forecast import check_month
from loe.reports.receipts import (
    post_notes,
    public_receipt,
    sentences_of,
)
from loe.reports.results import check_document
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem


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
    """What a post cancels, and which other orders it keeps."""
    public: Document | None = None
    """For a post: the receipt that is safe to paste into its thread."""


def power_view(uow: UnitOfWork, power: Power) -> PowerView:
    """All that the power may know. Rulings are left out, since they are not kept by power."""
    places = {key: uow.world.places[key] for key in sorted(power.whereabouts & uow.world.places.keys())}
    return PowerView(for_player(power), replace(uow.situation, rulings={}), places)


def check_orders(uow: UnitOfWork, power: Power) -> MonthPreview:
    """Plan the power's open month with the orders that it has sent."""
    view = replace(power_view(uow, power), situation=uow.situation)
    corrections = corrections_of(uow, uow.world.turn).get(power.id)
    return check_month(view, uow.world.submission(power), corrections=corrections).month


def receipt(uow: UnitOfWork, taken: StoredFile) -> Receipt:
    """The private receipt for a file that has been stored."""
    power = taken.power
    sent = taken.sent
    submission = uow.world.submission(power)
    preview = check_orders(uow, power)
    sentences = sentences_of(preview, uow.situation)
    return Receipt(
        power=power.name,
        turn=uow.world.turn,
        file=sent.name,
        digest=sent.digest,
        prospect=preview,
        warnings=(*rules_changed_since_last_month(uow), *taken.warnings),
        sentences=sentences,
        notes=post_notes(power, submission, sent) if sent.is_post else (),
        public=thread_receipt(uow, power, sent, sentences),
    )


def thread_receipt(
    uow: UnitOfWork, power: Power, sent: OrderFile | None, sentences: Mapping[str, str] | None = None
) -> Document | None:
    """The receipt to paste into the forum's thread, if the file is a post that still counts."""
    submission = uow.world.submission(power)
    if sent and sent.is_post and sent in submission.files:
        return public_receipt(power, submission, uow.situation, sent, sentences or {})
    return None


def private_receipt(receipt: Receipt, receipts: Iterable[Receipt]) -> Document:
    """The receipt to send to the player, with the warnings of all of that power's files."""
    title = f"Receipt for {receipt.power}, {show_turn(receipt.turn)}: {receipt.file} (SHA-256 {receipt.digest[:12]})"
    warnings = [warning for each in receipts if each.power == receipt.power for warning in each.warnings]
    return check_document(title, receipt.prospect, receipt.sentences, receipt.notes, warnings)
