"""Writing workbooks. It comes after the commit, goes by rename, and can be done again at any time."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import TypeAlias

from msgspec import Struct, field
from msgspec.structs import replace

from loe.campaign.disk import drafting
from loe.campaign.folder import Folder
from loe.campaign.publishing.pool import WorkbookPool
from loe.campaign.services.changes import changed_dice, rules_changed_since_last_month
from loe.campaign.services.checking import power_view
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.model.power import Power
from loe.engine.model.records import Line
from loe.engine.phases.month import Month
from loe.reports.data import ModeratorData, WorkbookData
from loe.reports.posts import Markup, Post, news_post
from loe.rules.amounts import total
from loe.rules.calendar import month_of, year_of, year_start
from loe.rules.problems import Problem

Progress: TypeAlias = Callable[[str, int, int], None]
"""Called with what is being done, how much of it is finished, and how much there is."""

_UNTOUCHED = b"as loe wrote it"
_POSTS: dict[Markup, str] = {"markdown": ".md", "bbcode": ".bbcode.txt"}


class Published(Struct):
    workbooks: dict[str, Path] = field(default_factory=dict)
    """By power."""
    moderator: Path | None = None
    news: list[Path] = field(default_factory=list)
    failures: list[Problem] = field(default_factory=list)


class PendingFiles(Struct, frozen=True):
    """All that is to be written, gathered inside the transaction."""

    workbook_data: list[WorkbookData]
    briefing: ModeratorData
    news: Post | None


def workbook_data(uow: UnitOfWork, powers: Sequence[Power], last: Month | None = None) -> list[WorkbookData]:
    world = uow.world
    last = last or uow.month(world.turn - 1, [power.id for power in powers])
    since = year_start(last.turn if last else world.turn)
    lines: defaultdict[int, list[Line]] = defaultdict(list)
    for line in uow.journal.lines(since=since, power=powers[0].id if len(powers) == 1 else None):
        lines[line.entry.power].append(line)

    def data(power: Power) -> WorkbookData:
        moved = ((name, -amount) for line in lines[power.id] for name, amount in line.entry.change.items())
        report = last.reports.get(power.id) if last else None
        return WorkbookData(
            power_view=replace(power_view(uow, power), dice=report.dice_counts if report else {}),
            stamp=uow.stamp,
            commitment=world.commitment(uow.journal.seed, power.id),
            since=since,
            brought_forward=total([*power.balances.items(), *moved]),
            lines=lines[power.id],
            report=report.for_player() if report else None,
            submission=world.inbox.submissions.get(power.id),
        )

    return [data(power) for power in powers]


def briefing(uow: UnitOfWork, last: Month | None = None) -> ModeratorData:
    preview, ahead = uow.preview()
    warnings = [*uow.warnings, *rules_changed_since_last_month(uow), *changed_dice(uow, preview)]
    return ModeratorData(
        stamp=uow.stamp,
        world=uow.world,
        preview=preview,
        ahead=ahead,
        last=last or uow.month(uow.world.turn - 1),
        warnings=list(dict.fromkeys(warnings)),
    )


def month_tag(turn: int) -> str:
    return f"Y{year_of(turn)}-M{month_of(turn):02}"


def file_names(powers: Iterable[Power], turn: int) -> dict[int, str]:
    """Names that every system accepts, and that differ even where case is ignored."""
    names, taken = {}, {"moderator"}
    for power in sorted(powers, key=lambda power: power.id):
        stem = re.sub(r"[^\w'-]+", "-", power.name).strip("-")[:50] or "power"
        while stem.casefold() in taken:
            stem = f"{stem}-{power.id}"
        taken.add(stem.casefold())
        names[power.id] = f"{stem}-{month_tag(turn)}.xlsx"
    return names


def prepare(uow: UnitOfWork, powers: Sequence[Power], last: Month | None = None) -> PendingFiles:
    last = last or uow.month(uow.world.turn - 1)
    ran = uow.journal.run_of(uow.world.turn - 1)
    after = uow.world if ran and ran.number == uow.journal.head else uow.world_at(ran.number) if ran else None
    news = news_post(uow.settings.name, last.turn, last.news, after) if last and after else None
    return PendingFiles(workbook_data(uow, powers, last), briefing(uow, last), news)


def publish(
    folder: Folder, edition: PendingFiles, progress: Progress, out: Path | None = None, pool: WorkbookPool | None = None
) -> Published:
    """Workbooks are named for the month whose orders they ask for."""
    world, published = edition.briefing.world, Published()
    names = file_names(world.powers.values(), world.turn)
    try:
        books = (pool or WorkbookPool()).workbooks(edition.workbook_data)
        if not out:
            write_briefing(folder.moderator, edition.briefing, published)
        for done, data in enumerate(edition.workbook_data):
            progress("Writing workbooks", done, len(edition.workbook_data))
            power = data.power_view.power
            path = (out or folder.workbooks / month_tag(world.turn)) / names[power.id]
            if written := write_workbook(path, next(books), published):
                published.workbooks[power.name] = written
    except BrokenExecutor:
        message = "a process that was writing workbooks was stopped; write them again with loe export"
        published.failures.append(Problem("not-written", message))
    if edition.news and not out:
        for markup, suffix in _POSTS.items():
            path = folder.news / f"{month_tag(world.turn - 1)}{suffix}"
            published.news += filter(None, [write_file(path, edition.news.render(markup).encode(), published)])
    return published


def write_briefing(folder: Path, brief: ModeratorData, published: Published) -> None:
    from loe.workbooks.writing import moderator_workbook

    path = folder / f"moderator-{month_tag(brief.world.turn)}.xlsx"
    published.moderator = write_workbook(path, moderator_workbook(brief), published)


def write_workbook(path: Path, data: bytes, published: Published) -> Path | None:
    """Never replaces a workbook that somebody has saved since: the new one takes the next free name.

    Ours end in a zip comment, which no spreadsheet program keeps.
    """
    others = (path.with_stem(f"{path.stem}-{n}") for n in count(2))
    with suppress(OSError):
        while path.exists() and not path.read_bytes().endswith(_UNTOUCHED):
            path = next(others)
    return write_file(path, data[:-2] + len(_UNTOUCHED).to_bytes(2, "little") + _UNTOUCHED, published)


def write_file(path: Path, data: bytes, published: Published) -> Path | None:
    try:
        with drafting(path) as draft:
            draft.write_bytes(data)
    except OSError as error:
        message = (
            f"could not be written ({error.strerror}); close it if it is open, check the folder and the free space, "
            "then write it again with loe export"
        )
        published.failures.append(Problem("not-written", message, file=str(path)))
        return None
    return path
