"""Every way onto a power's list of orders: files and posts, which are opened, identified and read, and single edits."""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from loe.campaign.services.intake import Identified, Opened, PlayerSheetStore, collecting, identify, is_known, remember
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.acts import Submit
from loe.engine.model.power import Power
from loe.engine.model.submission import ListChanges, OrderFile, Submission
from loe.engine.orders.arrivals import Choice, Intent, Merge, Undecided, receive
from loe.engine.orders.order_list import Edit, OrderList, Verb
from loe.rules.problems import Problem
from loe.workbooks.read.posts import read_post
from loe.workbooks.read.spreadsheet import unused_maps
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
    files: Sequence[Opened],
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
        problems += unused_maps(mapping, [file.book for file in files])
    identified: list[Identified] = []
    for file in files:
        with collecting(problems):
            mapped = file._replace(book=file.book.mapped(mapping))
            identified.append(identify(uow, mapped, power, again=again))
    identified.sort(key=lambda each: each.post is not None)
    add = intent.merge is Merge.ADD
    seen = set()
    for each in identified:
        if each.owner.id in seen and not add and not each.post:
            uow.warn("replaced", f"it replaces the earlier file for {each.owner.name} in this command", each.file.name)
        seen.add(each.owner.id)

    submissions: dict[int, Submission] = {}
    taken: list[StoredFile] = []
    choices: list[Choice] = []
    keeper = PlayerSheetStore(uow)
    for each in identified:
        owner = each.owner
        with collecting(problems):
            before = submissions.get(owner.id) or uow.world.submission(owner)
            new, read = _read(uow, each, before)
            warnings = [*each.warnings, *remember(uow, owner, each.file.book, mapping, read)]
            warnings += keeper.take(owner, each.file.book, add=add or new.files[0].is_post)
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
        return read_post(file.book, each.post, file.digest, before.with_spellbook(each.owner), uow.situation)
    stamp, as_written = each.header.stamp, None
    if stamp and stamp.entry != uow.journal.head and is_known(uow, stamp):
        as_written = uow.archive.power(uow.record_at(stamp.entry).snapshot, each.owner.id)
    return read_submission(file.book, file.digest, each.owner, uow.situation, as_written)


def _to_keep(warnings: Sequence[Problem], earlier: Sequence[OrderFile], digest: str) -> list[Problem]:
    """Some warnings are given only once, so a file that is sent again keeps those that it had."""
    had = (warning for file in earlier if file.digest == digest for warning in file.warnings)
    return list(dict.fromkeys((*had, *warnings)))[:_MOST_WARNINGS_KEPT]


def _store(uow: UnitOfWork, files: Sequence[Opened], submissions: Mapping[int, Submission]) -> None:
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
