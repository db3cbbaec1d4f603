"""Taking players' orders for the open turn. A file goes one way: it is opened, identified, read and stored."""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from loe.campaign.services.intake import Identified, Opened, PlayerSheetStore, collecting, identify, is_known, remember
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.acts import Submit
from loe.engine.model.power import Power
from loe.engine.model.submission import OrderFile, Submission
from loe.engine.orders.resending import Resending, without_posts
from loe.rules.problems import Problem
from loe.workbooks.read.column_mappings import unused_maps
from loe.workbooks.read.posts import read_post
from loe.workbooks.read.submission import read_submission

_MOST_WARNINGS_KEPT = 100


class StoredFile(Struct, frozen=True):
    """A file as it is stored."""

    power: Power
    sent: OrderFile
    warnings: tuple[Problem, ...] = ()


def take_orders(
    uow: UnitOfWork,
    files: Sequence[Opened],
    problems: list[Problem],
    power: str = "",
    *,
    again: bool = False,
    add: bool = False,
    mapping: Mapping[str, str] | None = None,
) -> list[StoredFile]:
    """Stores the files' orders, or adds their problems to the list.

    Posts are read last, so that a power's post and its workbook both count in whichever order they are given.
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
    if not add:
        _warn_of_doubles(uow, identified)

    submissions: dict[int, Submission] = {}
    taken: list[StoredFile] = []
    keeper = PlayerSheetStore(uow)
    for each in identified:
        with collecting(problems):
            before = submissions.get(each.owner.id) or uow.world.submission(each.owner)
            new, warnings = _read(uow, each, before if add else without_posts(before))
            warnings = remember(uow, each.owner, each.file.book, mapping, warnings)
            warnings += keeper.take(each.owner, each.file.book, add=add)
            new = _with_warnings(new, [*each.warnings, *warnings], before)
            resending = Resending(each.owner, uow.situation, before, each.file.name)
            after = submissions[each.owner.id] = _combined(resending, new, add=add)
            sent = next(sent for sent in reversed(after.files) if sent.digest == each.file.digest)
            taken.append(StoredFile(each.owner, sent, (*each.warnings, *warnings, *resending.warnings)))

    if not problems:
        _store(uow, files, submissions)
        keeper.store()
    return taken


def _warn_of_doubles(uow: UnitOfWork, identified: Sequence[Identified]) -> None:
    seen = set()
    for each in identified:
        kind = "post" if each.post else "file"
        if (each.owner.id, kind) in seen:
            uow.warn(
                "replaced", f"it replaces the earlier {kind} for {each.owner.name} in this command", each.file.name
            )
        seen.add((each.owner.id, kind))


def _read(uow: UnitOfWork, each: Identified, kept: Submission) -> tuple[Submission, list[Problem]]:
    """`kept` is what a post would be added to."""
    file = each.file
    if each.post:
        post, warnings = read_post(file.book, each.post, file.digest, each.owner, uow.situation, kept)
        return Submission(post=post), warnings
    return read_submission(file.book, file.digest, each.owner, uow.situation, _baseline(uow, each))


def _baseline(uow: UnitOfWork, each: Identified) -> Power | None:
    """The power as it was when the workbook was written."""
    stamp = each.header.stamp
    if stamp and stamp.entry != uow.journal.head and is_known(uow, stamp):
        return uow.archive.power(uow.record_at(stamp.entry).snapshot, each.owner.id)
    return None


def _with_warnings(new: Submission, warnings: Sequence[Problem], before: Submission) -> Submission:
    """Some warnings are given only once, so a file that is sent again keeps those that it had."""
    sent = new.post or new.orders
    assert sent
    earlier = (each.warnings for each in before.files if each.digest == sent.digest and each.rows == sent.rows)
    sent = replace(sent, warnings=next(earlier, tuple(warnings[:_MOST_WARNINGS_KEPT])))
    return replace(new, post=sent) if new.post else replace(new, orders=sent)


def _combined(resending: Resending, new: Submission, *, add: bool) -> Submission:
    if add:
        return resending.with_added(new)
    if new.post:
        return resending.with_post(new.post)
    return resending.with_whole_file(new)


def _store(uow: UnitOfWork, files: Sequence[Opened], submissions: dict[int, Submission]) -> None:
    if any(new != uow.world.inbox.submissions.get(id) for id, new in submissions.items()):
        for file in files:
            uow.keep_file(file.name, file.data)
        uow.perform(Submit(submissions))
