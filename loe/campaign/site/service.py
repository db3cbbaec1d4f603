"""A campaign behind a web server: whose link a secret is, the queue of writers, and the public news."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from threading import Lock
from typing import TypeVar

from loe.campaign.folder import Folder, is_vacant
from loe.campaign.services import links
from loe.campaign.services.past_months import news_now
from loe.campaign.site.page_data import PageData, PastMonth, page_data, past_month
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.model.power import Power
from loe.reports.document import Document
from loe.rules.problems import Problem, Refused

T = TypeVar("T")


class NoSuchLink(Exception):
    """It never existed, has been replaced, or was that of a power whose import was undone."""


class SiteService:
    """One for a whole server, whose threads share it."""

    def __init__(self, folder: Path) -> None:
        self.path = folder
        self._folder = None if is_vacant(folder) else Folder(folder)
        self._queue = Lock()

    @property
    def is_vacant(self) -> bool:
        """Whether a campaign has yet to be set up."""
        return self._folder is None and is_vacant(self.path)

    @property
    def folder(self) -> Folder:
        if self.is_vacant:
            message = "no campaign has been set up here yet; if it is yours, open the address that the server printed"
            raise Refused(Problem("no-campaign", message))
        self._folder = self._folder or Folder(self.path)
        return self._folder

    @contextmanager
    def writing(self) -> Iterator[UnitOfWork]:
        """A crowd of players queues here, and not in SQLite, whose patience has an end."""
        with self._queue, self.folder.unit_of_work(write=True) as uow:
            yield uow

    def page(self, read: Callable[[UnitOfWork], T]) -> PageData[T]:
        """For the moderator. It is a rehearsal, so `read` may try a change and show what comes of it."""
        with self.folder.unit_of_work() as uow:
            return page_data(uow, read(uow))

    def holder(self, secret: str) -> int:
        with self.folder.unit_of_work() as uow:
            if (holder := links.holder_of(uow, secret)) is None:
                raise NoSuchLink
            return holder

    def news(self, turn: int | None = None, reader: int | None = None) -> PageData[PastMonth[Document]]:
        """The same for every reader, but for the name in the heading."""
        with self.folder.unit_of_work() as uow:
            news = past_month(uow, turn, partial(news_now, uow))
            return page_data(uow, news, power=linked_power(uow, reader).name if reader else "")


def linked_power(uow: UnitOfWork, id: int) -> Power:
    if id not in uow.world.powers:
        raise NoSuchLink
    return uow.world.powers[id]
