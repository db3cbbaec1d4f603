"""Orders from a web page, as a file or a row at a time. The page may be out of date, so it says what it showed."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from loe.campaign.services.intake import Opened, ran_last_month
from loe.campaign.services.submissions import take_orders
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.acts import Submit
from loe.engine.model.codec import encode, fingerprint
from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.engine.model.submission import OrderFile, Submission
from loe.engine.orders.identity import OrderMatcher, pair_off
from loe.engine.orders.sentences import SentenceReader, sentence
from loe.engine.phases.closing import FIRST_ORDER_ROW
from loe.ledger.chain import digest_of
from loe.reports.receipts import post_notes
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem, Refused, refuse_if
from loe.rules.rows import Row
from loe.workbooks.audit.costs import CLAIMED_COST
from loe.workbooks.row_edits import CHANGED, FORM, edited, renumbered
from loe.workbooks.row_edits import Edit as Edit

_REMARKS = ("Note", CLAIMED_COST)
"""The columns that are no part of what an order means."""


def lost_orders(power: Power, situation: Situation, before: Submission, after: Submission) -> list[Row]:
    """Those that are gone, or differ in any cell but its spelling. An order that was played stands, so is not lost."""
    meanings = OrderMatcher(before.with_spellbook(power), situation)
    old = meanings.lacking(before.rows(power), [result.row for result in power.log.results])
    new = after.rows(power)
    twins = pair_off(meanings.of_all(old), OrderMatcher(after.with_spellbook(power), situation).of_all(new))
    return [row for index, row in enumerate(old) if index not in twins or _loses_remark(row, new[twins[index]])]


def _loses_remark(old: Row, new: Row) -> bool:
    return any(old.cells[column] != new.cells.get(column) for column in _REMARKS if column in old.cells)


def other_losses(before: Submission, after: Submission) -> Iterator[str]:
    if before.confirms and not after.confirms:
        yield "your confirmation of the year's figures"
    kept = {change.text for change in after.proposals}
    yield from (f"your proposal ({change.text})" for change in before.proposals if change.text not in kept)


class PageVersion(NamedTuple):
    """The open turn, and the version of the orders, when the page was drawn."""

    turn: int
    version: str


class Removal(NamedTuple):
    """All that is needed to put a row back: the orders as they were sent, if any were, and the page that it left."""

    row: Row
    before: OrderFile | None
    left: PageVersion


class StoredOrders(Struct, frozen=True):
    turn: int
    sent: OrderFile
    warnings: tuple[Problem, ...] = ()
    notes: tuple[str, ...] = ()
    """What a post cancels and keeps, or what a file replaces."""
    row: int = 0
    """The number that an added, changed or moved row has now."""
    removal: Removal | None = None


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
    stored = StoredOrders(uow.world.turn, taken[0].sent, taken[0].warnings)
    if stored.sent.is_post:
        return replace(stored, notes=post_notes(power, uow.world.submission(power), stored.sent))
    if add:
        return stored
    return _with_losses(stored, uow, power, before, unseen=shown.version != version(before, power))


def _with_losses(
    stored: StoredOrders, uow: UnitOfWork, power: Power, before: Submission, *, unseen: bool
) -> StoredOrders:
    """Names all that a file replaces. It warns, unless that came from the earlier file and was on the sender's page."""
    after = uow.world.submission(power)
    earlier_file = before.orders.rows if before.orders else ()
    expected = set() if unseen else {id(row) for row in earlier_file if row.file != FORM}
    reader = SentenceReader(before.with_spellbook(power), uow.situation)
    notes = []
    lost = list(other_losses(before, after))
    for row in lost_orders(power, uow.situation, before, after):
        if id(row) in expected:
            notes.append(f"It replaces: {sentence(row.cells, reader)}")
        else:
            lost.append(f"an order that it lacks: {sentence(row.cells, reader)}")
    way_out = "give it again unless you meant to change or drop it"
    warnings = [Problem("replaced", f"the file replaces {what}; {way_out}") for what in lost]
    warnings += [warning for warning in stored.warnings if warning.code != "replaced"]
    return replace(stored, warnings=tuple(warnings), notes=tuple(notes))


def amend(uow: UnitOfWork, power: Power, edit: Edit, shown: PageVersion) -> StoredOrders:
    """Only the orders change: the proposals, the spellbook, the posts and the battle files that were sent all stay.

    Adding an order loses none, so it is taken even if the others have changed since the page was drawn.
    """
    _expect_open(uow, power, shown)
    before = uow.world.submission(power)
    if (edit.row or edit.to) and shown.version != version(before, power):
        raise Refused(CHANGED)
    old = editable(before, power)
    rows = renumbered(edited(old, edit), count(FIRST_ORDER_ROW))
    data = encode(rows)
    warnings = tuple(each for each in before.orders.warnings if each.code != "empty-orders") if before.orders else ()
    sent = OrderFile(FORM, digest_of(data), rows, warnings=warnings)
    after = replace(before, orders=sent)
    uow.keep_file(FORM, data)
    uow.perform(Submit({power.id: after}))

    numbers = [row.number for row in old]
    if len(rows) < len(old):
        left = PageVersion(shown.turn, version(after, power))
        return StoredOrders(shown.turn, sent, removal=Removal(old[numbers.index(edit.row)], before.orders, left))
    position = numbers.index(place) if (place := edit.to or edit.row) else len(old)
    return StoredOrders(shown.turn, sent, row=FIRST_ORDER_ROW + position)


def put_back(uow: UnitOfWork, power: Power, removal: Removal | None, shown: PageVersion) -> int:
    """Gives the row's number."""
    _expect_open(uow, power, shown)
    now = uow.world.submission(power)
    if not removal or removal.left != shown or shown.version != version(now, power):
        raise Refused(Problem("changed", "that order can no longer be put back; add it again"))
    uow.perform(Submit({power.id: replace(now, orders=removal.before)}))
    return removal.row.number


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
