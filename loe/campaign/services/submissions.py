"""A power's list of orders: the files, posts and single edits that change it, and its check and receipts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import tee

from msgspec import Struct
from msgspec.structs import replace

from loe.campaign.services.house_rules import rules_changed_since_last_month
from loe.campaign.services.intake import Identified, PlayerSheetStore, collecting, is_known, parsed_ahead, remember
from loe.campaign.services.past_months import corrections_of
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.acts import Submit
from loe.engine.model.power import Power
from loe.engine.model.submission import ListChanges, OrderFile, Submission
from loe.engine.orders.arrivals import Choice, Intent, Merge, Undecided, receive
from loe.engine.orders.order_list import Edit, OrderList, Verb
from loe.engine.phases.plan import plan
from loe.engine.preview import MonthPreview, for_player
from loe.reports.data import PowerView
from loe.reports.document import Document
from loe.reports.forecast import check_month
from loe.reports.order_list import OrdersToWrite, ShownList, change_notes, check_document, public_receipt, sentences_of
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem
from loe.workbooks.audit.claims import compare_costs
from loe.workbooks.audit.findings import Comparison
from loe.workbooks.read.posts import read_post
from loe.workbooks.read.spreadsheet import Spreadsheet, unused_maps
from loe.workbooks.read.submission import read_submission

_MOST_WARNINGS_KEPT = 100


class StoredFile(Struct, frozen=True):
    """A file as it is stored."""

    power: Power
    sent: OrderFile
    warnings: tuple[Problem, ...]
    has_changed_list: bool


def take_orders(
    uow: UnitOfWork,
    files: Sequence[Spreadsheet],
    problems: list[Problem],
    intent: Intent,
    power: str = "",
    *,
    again: bool = False,
    mapping: Mapping[str, str] | None = None,
) -> list[StoredFile]:
    """Stores the files' orders, or adds their problems to the list.

    Posts are read last, so that a power's post and its workbook both count in whichever order they are given.
    Raises `Undecided` if all that is lacking is the sender's choice.
    """
    mapping = mapping or {}
    if not problems:
        problems += unused_maps(mapping, files)

    def identified() -> Iterator[Identified]:
        posts = []
        for file in parsed_ahead(files, uow.workers) if uow.workers.count and len(files) > 1 else files:
            with collecting(problems):
                found = Identified(uow, file.mapped(mapping), power, again=again)
                if found.post:
                    posts.append(found)
                else:
                    yield found
        yield from posts

    add = intent.merge is Merge.ADD
    submissions: dict[int, Submission] = {}
    taken: list[StoredFile] = []
    choices: list[Choice] = []
    keeper = PlayerSheetStore(uow)
    for each in identified():
        owner = each.owner
        if owner.id in submissions and not add and not each.post:
            uow.warn("replaced", f"it replaces the earlier file for {owner.name} in this command", each.file.name)
        with collecting(problems):
            before = submissions.get(owner.id) or uow.world.submission(owner)
            new, read = _read(uow, each, before)
            warnings = [*each.warnings, *remember(uow, owner, each.file, mapping, read)]
            warnings += keeper.take(owner, each.file, add=add or new.files[0].is_post)
            new = new.with_warnings(_to_keep(warnings, () if mapping else before.files, each.file.digest))
            try:
                after, sent, remarks = receive(OrderList(owner, uow.situation, before), new, intent)
            except Undecided as undecided:
                choices += undecided.choices
                continue
            submissions[owner.id] = after
            taken.append(StoredFile(owner, sent, (*warnings, *remarks), after != uow.world.submission(owner)))

    if choices and not problems:
        raise Undecided(*choices)
    problems += Undecided(*choices).problems
    if not problems:
        _store(uow, files, submissions)
        keeper.store()
    return taken


def edit_orders(uow: UnitOfWork, power: Power, edit: Edit, *, by_moderator: bool = False) -> None:
    """Make one edit to the power's list, and store it."""
    before = uow.world.submission(power)
    earlier = None
    if edit.verb is Verb.BACK and before.previous:
        world = uow.world_at(before.previous)
        world.turn = uow.world.turn
        earlier = world.submission(power)
    current = OrderList(power, uow.situation, before)
    after = current.edit(edit, earlier, by_moderator=by_moderator)
    uow.warnings += current.warnings
    uow.perform(Submit({power.id: replace(after, previous=uow.journal.head) if earlier is None else after}))


def confirm_figures(uow: UnitOfWork, power: Power) -> None:
    """Say that income and upkeep hold for the new year. It sends no orders, and changes none."""
    if not (before := uow.world.submission(power)).confirms:
        after = replace(before, confirms=True, previous=uow.journal.head, changes=ListChanges())
        uow.perform(Submit({power.id: after}))


def _read(uow: UnitOfWork, each: Identified, before: Submission) -> tuple[Submission, list[Problem]]:
    file = each.file
    if each.post:
        return read_post(file, each.post, before.with_spellbook(each.owner), uow.situation)
    stamp, as_written = each.stamp, None
    if stamp and stamp.entry != uow.journal.head and is_known(uow, stamp):
        as_written = uow.archive.power(uow.record_at(stamp.entry).snapshot, each.owner.id)
    return read_submission(file, each.owner, uow.situation, as_written)


def _to_keep(warnings: Sequence[Problem], earlier: Sequence[OrderFile], digest: str) -> list[Problem]:
    """Some warnings are given only once, so a file that is sent again keeps those that it had."""
    had = (warning for file in earlier if file.digest == digest for warning in file.warnings)
    return list(dict.fromkeys((*had, *warnings)))[:_MOST_WARNINGS_KEPT]


def _store(uow: UnitOfWork, files: Sequence[Spreadsheet], submissions: Mapping[int, Submission]) -> None:
    """All that one command sends for a power is one edit."""
    changed = {}
    for id, after in submissions.items():
        power = uow.world.powers[id]
        if after != (before := uow.world.submission(power)):
            whole = OrderList(power, uow.situation, before).finished(after.listed(power), after)
            changed[id] = replace(whole, previous=uow.journal.head)
    if changed:
        for file in files:
            uow.keep_file(file.name, file.data)
        uow.perform(Submit(changed))


_UNCHANGED = "The list of orders is as it was."


class Receipt:
    """A stored submission and its check. It holds nothing of any other power, so it can go back to the player."""

    def __init__(
        self, uow: UnitOfWork, taken: StoredFile, prospect: MonthPreview, sentences: Mapping[str, str]
    ) -> None:
        self.power = taken.power.name
        self.turn = uow.world.turn
        self.file = taken.sent.name
        self.digest = taken.sent.digest
        self.prospect = prospect
        self.warnings = (*rules_changed_since_last_month(uow), *taken.warnings)
        self.sentences = sentences
        """Each order in full, by the id of its result."""
        current = OrderList(taken.power, uow.situation, uow.world.submission(taken.power))
        self.notes = change_notes(current) if taken.has_changed_list else (_UNCHANGED,)
        """What it did to the list: the orders that it added, changed and dropped."""
        self.public = thread_receipt(uow, taken.power, taken.sent, sentences)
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


def receipts(uow: UnitOfWork, taken: Sequence[StoredFile]) -> list[Receipt]:
    """The private receipt for each file that has been stored. With no workers, its sentences wait to be asked for."""
    if not uow.workers.count:
        checked = ((each, check_orders(uow, each.power)) for each in taken)
        return [Receipt(uow, each, preview, sentences_of(preview, uow.situation)) for each, preview in checked]
    previews, ahead = tee(check_orders(uow, each.power) for each in taken)
    jobs = (OrdersToWrite.of(each, uow.situation) for each in ahead)
    written = uow.workers.map(OrdersToWrite.written, jobs, len(taken))
    return [Receipt(uow, *each) for each in zip(taken, previews, written, strict=True)]


def thread_receipt(
    uow: UnitOfWork, power: Power, sent: OrderFile, sentences: Mapping[str, str] | None = None
) -> Document | None:
    """The receipt to paste into the forum's thread, if the file is a post that still counts."""
    submission = uow.world.submission(power)
    is_replaced = sent not in submission.files and any(line.orders for line in sent.lines)
    if not sent.lines or is_replaced:
        return None
    return public_receipt(power, submission, uow.situation, sent, sentences or {})


def private_receipt(receipt: Receipt, others: Iterable[Receipt], *, for_page: bool = False) -> Document:
    """The receipt to send to the player, with the warnings of all of that power's files."""
    title = f"Receipt for {receipt.power}, {show_turn(receipt.turn)}: {receipt.file} (SHA-256 {receipt.digest[:12]})"
    warnings = [warning for each in others if each.power == receipt.power for warning in each.warnings]
    worded = map(Problem.for_page, warnings) if for_page else warnings
    return check_document(title, receipt.prospect, receipt.sentences, receipt.notes, worded)
