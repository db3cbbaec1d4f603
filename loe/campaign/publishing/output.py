"""Writing workbooks. It comes after the commit, goes by rename, and can be done again at any time."""

import re
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import TypeAlias

from msgspec import Struct, field

from loe.campaign.disk import drafting
from loe.campaign.folder import Folder
from loe.campaign.publishing.gathering import PendingFiles
from loe.campaign.publishing.pool import WorkbookPool
from loe.campaign.publishing.untouched import is_untouched, with_checksum
from loe.engine.model.power import Power
from loe.reports.data import ModeratorData
from loe.reports.posts import Markup, Post
from loe.rules.calendar import month_of, year_of
from loe.rules.problems import Problem

Progress: TypeAlias = Callable[[str, int, int], None]
"""Called with what is being done, how much of it is finished, and how much there is."""

_POSTS: dict[Markup, str] = {"markdown": ".md", "bbcode": ".bbcode.txt"}


class Published(Struct):
    workbooks: dict[str, Path] = field(default_factory=dict)
    """By power."""
    moderator: Path | None = None
    news: list[Path] = field(default_factory=list)
    failures: list[Problem] = field(default_factory=list)


def month_tag(turn: int) -> str:
    return f"Y{year_of(turn)}-M{month_of(turn):02}"


def file_names(powers: Iterable[Power], turn: int) -> dict[int, str]:
    """Names that every system accepts, and that differ even where case is ignored."""
    names = {}
    taken = {"moderator"}
    for power in sorted(powers, key=lambda power: power.id):
        stem = re.sub(r"[^\w'-]+", "-", power.name).strip("-")[:50] or "power"
        while stem.casefold() in taken:
            stem = f"{stem}-{power.id}"
        taken.add(stem.casefold())
        names[power.id] = f"{stem}-{month_tag(turn)}.xlsx"
    return names


def publish(
    folder: Folder, pending: PendingFiles, progress: Progress, out: Path | None = None, pool: WorkbookPool | None = None
) -> Published:
    """Workbooks are named for the month whose orders they ask for."""
    world = pending.moderator.world
    published = Published()
    names = file_names(world.powers.values(), world.turn)
    try:
        books = (pool or WorkbookPool()).workbooks(pending.powers)
        if not out:
            write_moderators_workbook(folder.moderator, pending.moderator, published)
        for done, data in enumerate(pending.powers):
            progress("Writing workbooks", done, len(pending.powers))
            power = data.power_view.power
            path = (out or folder.workbooks / month_tag(world.turn)) / names[power.id]
            if written := write_workbook(path, next(books), published):
                published.workbooks[power.name] = written
    except BrokenExecutor:
        message = "a process that was writing workbooks was stopped; write them again with loe export"
        published.failures.append(Problem("not-written", message))
    if not out:
        _write_news(folder.news, pending.news, published)
    return published


def _write_news(folder: Path, news: Mapping[int, Post], published: Published) -> None:
    for turn, post in news.items():
        for markup, suffix in _POSTS.items():
            if written := write_file(folder / f"{month_tag(turn)}{suffix}", post.render(markup).encode(), published):
                published.news.append(written)


def write_moderators_workbook(folder: Path, data: ModeratorData, published: Published) -> None:
    from loe.workbooks.writing import moderator_workbook

    path = folder / f"moderator-{month_tag(data.world.turn)}.xlsx"
    published.moderator = write_workbook(path, moderator_workbook(data), published)


def write_workbook(path: Path, data: bytes, published: Published) -> Path | None:
    """Never replaces a workbook that somebody has saved since: the new one takes the next free name."""
    others = (path.with_stem(f"{path.stem}-{n}") for n in count(2))
    with suppress(OSError):
        while path.exists() and not is_untouched(path.read_bytes()):
            path = next(others)
    return write_file(path, with_checksum(data), published)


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
