"""Writing workbooks and news into the campaign's folder.

Their contents are read inside the transaction. They are written after the commit, by rename, and can be written again.

Each workbook ends in a zip comment with the SHA-256 of the rest, which shows whether anybody has saved it since.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from hashlib import sha256
from itertools import count, product
from pathlib import Path
from typing import TypeAlias

from msgspec import Struct, field
from msgspec.structs import replace

from loe.campaign.folder import Folder, drafting, writing
from loe.campaign.services.house_rules import rules_changed_since_last_month
from loe.campaign.services.past_months import corrections_of, lately_corrected, month_now, news_now, stamp_after
from loe.campaign.services.submissions import power_view
from loe.campaign.services.undo import changed_dice
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.model.power import Power
from loe.engine.model.records import Line
from loe.engine.old_formats import is_untouched_old_workbook
from loe.engine.phases.month import Month
from loe.reports.corrections import restated_month
from loe.reports.data import ModeratorData, WorkbookData
from loe.reports.document import Document
from loe.reports.markup import Markup
from loe.rules.amounts import PriceInputs, total
from loe.rules.calendar import month_of, year_of, year_start
from loe.rules.problems import Problem, Refused
from loe.rules.remedies import WayOut

_WORDS = b"as loe wrote it"
_SIZE_BYTES = 2
"""A zip ends in the size of its comment, and then the comment."""


def with_checksum(workbook: bytes) -> bytes:
    """Sign a workbook, which has no zip comment yet, with the checksum of its bytes."""
    return _commented(workbook[:-_SIZE_BYTES])


def is_untouched(workbook: bytes) -> bool:
    """Whether a workbook is still as loe wrote it."""
    return workbook == _commented(workbook[: -len(_commented(b""))]) or is_untouched_old_workbook(workbook)


def _commented(body: bytes) -> bytes:
    comment = b"%s: %s" % (_WORDS, sha256(body).hexdigest().encode())
    return body + len(comment).to_bytes(_SIZE_BYTES, "little") + comment


class PendingFiles(Struct, frozen=True):
    """All that is to be written."""

    powers: list[WorkbookData]
    moderator: ModeratorData
    news: dict[int, Document]
    """By month: the last one run, and any earlier one that has been corrected."""


def pending_files(uow: UnitOfWork, powers: Sequence[Power], last: Month | None = None) -> PendingFiles:
    """Read all that those powers' workbooks, the moderator's and the news need. `last` saves reading last month."""
    turn = uow.world.turn - 1
    last = last or month_now(uow, turn)
    news = {month: post for month in sorted({turn, *lately_corrected(uow)}) if (post := news_now(uow, month))}
    return PendingFiles(powers=_data_of_powers(uow, powers, last), moderator=moderator_data(uow, last), news=news)


def workbook_data(uow: UnitOfWork, power: Power) -> WorkbookData:
    """Read all that one power's workbook holds."""
    [data] = _data_of_powers(uow, [power], month_now(uow, uow.world.turn - 1, [power.id]))
    return data


def moderator_data(uow: UnitOfWork, last: Month | None = None) -> ModeratorData:
    """Read all that the moderator's workbook holds, with a dry run of the open month."""
    turn = uow.world.turn
    preview, ahead = uow.preview()
    warnings = [*uow.warnings, *rules_changed_since_last_month(uow), *changed_dice(uow, preview)]
    return ModeratorData(
        stamp=uow.stamp,
        world=uow.world,
        preview=restated_month(preview, corrections_of(uow, turn)),
        ahead=ahead,
        rules=uow.settings.rules,
        last=last or month_now(uow, turn - 1),
        warnings=list(dict.fromkeys(warnings)),
    )


def _data_of_powers(uow: UnitOfWork, powers: Sequence[Power], last: Month | None) -> list[WorkbookData]:
    world = uow.world
    since = year_start(last.turn if last else world.turn)
    corrections = corrections_of(uow, world.turn)
    news_stamp = stamp_after(uow, world.turn - 1)
    lines = defaultdict[int, list[Line]](list)
    for line in uow.journal.lines(since=since, power=powers[0].id if len(powers) == 1 else None):
        lines[line.entry.power].append(line)

    def data_of(power: Power) -> WorkbookData:
        moved = ((name, -amount) for line in lines[power.id] for name, amount in line.entry.change.items())
        report = last.reports.get(power.id) if last else None
        view = power_view(uow, power)
        prices = {line.number: line.entry.inputs for line in lines[power.id] if line.entry.inputs != PriceInputs()}
        return WorkbookData(
            power_view=replace(view, dice=report.dice_counts if report else {}, prices=prices),
            stamp=uow.stamp,
            commitment=world.commitment(uow.journal.seed, power.id),
            since=since,
            brought_forward=total([*power.balances.items(), *moved]),
            lines=lines[power.id],
            report=report.for_player() if report else None,
            submission=world.inbox.submissions.get(power.id),
            corrections=corrections.get(power.id),
            own_work=uow.own_work(power),
            news_stamp=news_stamp,
        )

    return [data_of(power) for power in powers]


Progress: TypeAlias = Callable[[str, int, int], None]
"""Called with what is being done, how much of it is finished, and how much there is."""

_POSTS: dict[Markup, str] = {Markup.MARKDOWN: ".md", Markup.BBCODE: ".bbcode.txt"}


class Published(Struct):
    """The files that were written, and a problem for each that could not be."""

    workbooks: dict[str, Path] = field(default_factory=dict)
    """By power."""
    moderator: Path | None = None
    news: list[Path] = field(default_factory=list)
    failures: list[Problem] = field(default_factory=list)


def month_tag(turn: int) -> str:
    """A month as it is written in file names: `Y1-M03`."""
    return f"Y{year_of(turn)}-M{month_of(turn):02}"


def moderator_file_name(turn: int) -> str:
    """The name of the moderator's workbook for that month."""
    return f"moderator-{month_tag(turn)}.xlsx"


def file_names(powers: Iterable[Power], turn: int) -> dict[int, str]:
    """Each power's workbook name, by id. Every system accepts them, and they differ even where case is ignored."""
    names = {}
    taken = {"moderator"}
    for power in sorted(powers, key=lambda power: power.id):
        stem = re.sub(r"[^\w'-]+", "-", power.name).strip("-")[:50] or "power"
        while stem.casefold() in taken:
            stem = f"{stem}-{power.id}"
        taken.add(stem.casefold())
        names[power.id] = f"{stem}-{month_tag(turn)}.xlsx"
    return names


def publish(folder: Folder, pending: PendingFiles, progress: Progress, out: Path | None = None) -> Published:
    """Write the pending files into the campaign's folder, or only the powers' workbooks into `out`."""
    from loe.workbooks.write import workbook_or_fault

    world = pending.moderator.world
    published = Published()
    names = file_names(world.powers.values(), world.turn)
    books = folder.workers.map(workbook_or_fault, pending.powers, len(pending.powers))
    if not out:
        write_moderators_workbook(folder.moderator, pending.moderator, published)
    for done, data in enumerate(pending.powers):
        progress("Writing workbooks", done, len(pending.powers))
        power = data.power_view.power
        path = (out or folder.workbooks / month_tag(world.turn)) / names[power.id]
        if isinstance(book := next(books), Problem):
            published.failures.append(book)
        elif written := write_workbook(path, book, published):
            published.workbooks[power.name] = written
    if not out:
        for (turn, post), (markup, suffix) in product(pending.news.items(), _POSTS.items()):
            path = folder.news / f"{month_tag(turn)}{suffix}"
            if written := write_file(path, post.render(markup).encode(), published):
                published.news.append(written)
    return published


def write_moderators_workbook(folder: Path, data: ModeratorData, published: Published) -> None:
    """Write the moderator's workbook, and note it in `published`."""
    from loe.workbooks.write import moderator_workbook

    path = folder / moderator_file_name(data.world.turn)
    published.moderator = write_workbook(path, moderator_workbook(data), published)


def write_workbook(path: Path, data: bytes, published: Published) -> Path | None:
    """Write a workbook. If somebody has saved the one that is there, the new one takes the next free name."""
    others = (path.with_stem(f"{path.stem}-{n}") for n in count(2))
    with suppress(OSError):
        while path.exists() and not is_untouched(path.read_bytes()):
            path = next(others)
    return write_file(path, with_checksum(data), published)


def write_file(path: Path, data: bytes, published: Published) -> Path | None:
    """Write a file whole and return its path, or note the failure in `published`."""
    try:
        with writing(path), drafting(path) as draft:
            draft.write_bytes(data)
    except Refused as refusal:
        published.failures += (problem.with_remedy(WayOut.EXPORT) for problem in refusal.problems)
        return None
    return path
