"""Orders from a web page, as a file or a row at a time. The page may be out of date, so it says what it showed."""

from collections import Counter
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from loe.campaign.services.identifying import ran_last_month
from loe.campaign.services.intake import Opened
from loe.campaign.services.submitting import take_orders
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.acts import Submit
from loe.engine.model.codec import encode, fingerprint
from loe.engine.model.power import Power
from loe.engine.model.submission import Sent, Submission
from loe.engine.orders.actions import summarise
from loe.engine.phases.closing import FIRST_ORDER_ROW
from loe.ledger.chain import digest_of
from loe.reports.receipts import post_notes
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem, Refused, refuse_if
from loe.rules.rows import Row
from loe.workbooks.editing import CHANGED, FORM, edited, renumbered
from loe.workbooks.editing import Edit as Edit


class PageVersion(NamedTuple):
    """The open turn, and the version of the orders, when the page was drawn."""

    turn: int
    version: str


class StoredOrders(Struct, frozen=True):
    turn: int
    sent: Sent
    warnings: tuple[Problem, ...] = ()
    notes: tuple[str, ...] = ()
    """What a post cancels, and which other orders it keeps."""


def editable(submission: Submission, power: Power) -> tuple[Row, ...]:
    """The orders sent, or else the standing ones. Battle files are the moderator's to change."""
    return submission.orders.rows if submission.orders else tuple(power.standing)


def version(submission: Submission, power: Power) -> str:
    return fingerprint(editable(submission, power))


def wording(row: Row) -> str:
    """Tells an order again after a file has moved it to another row."""
    return fingerprint(sorted(row.cells.items()))


def upload(
    uow: UnitOfWork, power: Power, file: Opened, shown: PageVersion, *, again: bool, add: bool = False
) -> StoredOrders:
    """`again` lets last month's file run once more, and excuses nothing else."""
    _expect_open(uow, power, shown)
    if file.is_moderators:
        message = f"this is a moderator's workbook; send the workbook of {power.name}"
        raise Refused(Problem("wrong-power", message, file=file.name))
    before = uow.world.submission(power)
    problems: list[Problem] = []
    taken = take_orders(uow, [file], problems, power.name, again=again and ran_last_month(uow, file, power), add=add)
    refuse_if(problems)
    sent = taken[0].sent
    lost: list[Problem] = []
    if before.orders and not add and not sent.is_post:
        lost += _dropped(before.orders, sent, unseen=shown.version != version(before, power))
    notes = post_notes(power, uow.world.submission(power), sent) if sent.is_post else ()
    return StoredOrders(uow.world.turn, sent, (*lost, *taken[0].warnings), notes)


def _dropped(before: Sent, after: Sent, *, unseen: bool) -> Iterator[Problem]:
    """The orders that a file replaces and its sender may not know of: typed in the form, or sent from elsewhere."""
    kept = Counter(summarise(row.cells) for row in after.rows)
    for row in before.rows:
        kept[order := summarise(row.cells)] -= 1
        if kept[order] < 0 and (unseen or row.file == FORM):
            yield Problem("replaced", f"the file replaces an order that it lacks: {order}; add it again if you want it")


def amend(uow: UnitOfWork, power: Power, edit: Edit, shown: PageVersion) -> StoredOrders:
    """Only the orders change: the proposals, the spellbook, the posts and the battle files that were sent all stay.

    Adding an order loses none, so it is taken even if the others have changed since the page was drawn.
    """
    _expect_open(uow, power, shown)
    before = uow.world.submission(power)
    if (edit.row or edit.to) and shown.version != version(before, power):
        raise Refused(CHANGED)
    ordered = renumbered(edited(editable(before, power), edit), count(FIRST_ORDER_ROW))
    data = encode(ordered)
    sent = Sent(FORM, digest_of(data), ordered)
    uow.keep_file(FORM, data)
    uow.perform(Submit({power.id: replace(before, orders=sent)}))
    return StoredOrders(uow.world.turn, sent)


def confirm_figures(uow: UnitOfWork, power: Power, shown: PageVersion) -> None:
    """Says that income and upkeep hold for the new year. It sends no orders, and changes none."""
    _expect_open(uow, power, shown)
    if not (before := uow.world.submission(power)).confirms:
        uow.perform(Submit({power.id: replace(before, confirms=True)}))


def _expect_open(uow: UnitOfWork, power: Power, shown: PageVersion) -> None:
    if power.retired:
        raise Refused(Problem("unknown-power", f"{power.name} has retired, and gives no more orders"))
    if shown.turn != (now := uow.world.turn):
        then = show_turn(shown.turn)
        fate = f"too late: {then} has been run" if shown.turn < now else f"{then} is not open, since a turn was undone"
        raise Refused(Problem("wrong-turn", f"{fate}; the open turn is {show_turn(now)}, so send orders for that"))
