"""What the web pages may ask of a campaign: the public news, and through a power's link that power's own affairs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Generic, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from loe.campaign.folder import Folder
from loe.campaign.publishing import output
from loe.campaign.services import links, ordering, submitting
from loe.campaign.services.intake import Upload, open_files
from loe.campaign.services.ordering import Edit, Shown, Stored
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.model.power import Power, Spell
from loe.engine.model.records import Report
from loe.engine.model.submission import Submission
from loe.engine.preview import MonthPreview
from loe.reports.data import PowerView, WorkbookData
from loe.reports.posts import Post, news_post
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem, Refused, refuse_if
from loe.rules.rows import Row

T = TypeVar("T")


class NoSuchLink(Exception):
    """It never existed, has been replaced, or was that of a power whose import was undone."""


class View(Struct, Generic[T], frozen=True):
    """A page's subject, under the heading that every page has. All of it comes from one moment."""

    campaign: str
    turn: int
    deadline: str
    subject: T
    power: str = ""


class Past(Struct, Generic[T], frozen=True):
    """One of the months that have been run, if any has."""

    turns: list[int]
    turn: int | None = None
    content: T | None = None


class Orders(Struct, frozen=True):
    """A power's open month: the `rows` that it may edit, and the check of all that will run, unless it has retired."""

    power_view: PowerView
    submission: Submission
    rows: tuple[Row, ...]
    version: str
    passed: str
    check: MonthPreview | None

    @property
    def spellbook(self) -> dict[str, Spell]:
        """As these orders leave it."""
        return (self.check or self.power_view).power.spellbook

    @property
    def booked(self) -> Power:
        """The power as it is now, but with each mage as busy as these orders leave her."""
        power, after = self.power_view.power, (self.check or self.power_view).power.mages
        mages = {key: replace(mage, busy_until=after.get(key, mage).busy_until) for key, mage in power.mages.items()}
        return replace(power, mages=mages)

    def find(self, number: str, wording: str) -> Row | None:
        """The order that a page showed: wherever it has moved to, or else the one that has its number now."""
        unchanged = [row for row in self.rows if ordering.wording(row) == wording]
        in_place = (row for row in unchanged or self.rows if str(row.number) == number)
        return next(in_place, unchanged[0] if unchanged else None)


def view(uow: UnitOfWork, subject: T, power: str = "") -> View[T]:
    return View(uow.settings.name, uow.world.turn, uow.world.inbox.deadline, subject, power)


def past(uow: UnitOfWork, turn: int | None, read: Callable[[int], T | None]) -> Past[T]:
    """That month, or the latest."""
    turns = [seal.turn for seal in uow.journal.seals(act="turn") if not uow.journal.is_undone(seal.number)]
    if turn is not None and turn not in turns:
        raise Refused(Problem("not-run", f"{show_turn(turn)} has not been run; choose a month that has"))
    if not turns:
        return Past(turns)
    chosen = turns[-1] if turn is None else turn
    return Past(turns, chosen, read(chosen))


class SiteService:
    """One for a whole server, whose threads share it."""

    def __init__(self, folder: Path) -> None:
        self.folder = Folder(folder)
        self._queue = Lock()

    @contextmanager
    def writing(self) -> Iterator[UnitOfWork]:
        """A crowd of players queues here, and not in SQLite, whose patience has an end."""
        with self._queue, self.folder.unit_of_work(write=True) as uow:
            yield uow

    def holder(self, secret: str) -> int:
        with self.folder.unit_of_work() as uow:
            if (holder := links.holder_of(uow, secret)) is None:
                raise NoSuchLink
            return holder

    def news(self, turn: int | None = None, reader: int | None = None) -> View[Past[Post]]:
        """The same for every reader, but for the name in the heading."""
        with self.folder.unit_of_work() as uow:

            def post(turn: int) -> Post:
                run = uow.journal.run_of(turn)
                assert run
                return news_post(uow.settings.name, turn, uow.month_of(run, ()).news, uow.world_at(run.number))

            return view(uow, past(uow, turn, post), _power(uow, reader).name if reader else "")


class PlayerService:
    """The use cases of one power's link. None takes the name of a power, so none can be pointed at another."""

    def __init__(self, site: SiteService, power: int) -> None:
        self._site, self._id = site, power

    def orders(self) -> View[Orders]:
        def read(uow: UnitOfWork, power: Power) -> Orders:
            sent = uow.world.submission(power)
            return Orders(
                submitting.power_view(uow, power),
                sent,
                ordering.editable(sent, power),
                ordering.version(sent, power),
                uow.world.inbox.passes.get(power.id, ""),
                None if power.retired else submitting.check_orders(uow, power),
            )

        return self._view(read)

    def power_view(self) -> View[PowerView]:
        return self._view(submitting.power_view)

    def data(self) -> View[WorkbookData]:
        return self._view(_workbook_data)

    def results(self, turn: int | None = None) -> View[Past[Report]]:
        return self._view(lambda uow, power: past(uow, turn, lambda chosen: uow.report(chosen, power.id)))

    def workbook(self) -> Upload:
        from loe.workbooks.writing import power_workbook

        with self._site.folder.unit_of_work() as uow:
            data = _workbook_data(uow, _power(uow, self._id))
            name = output.file_names(uow.world.powers.values(), uow.world.turn)[self._id]
        return Upload(name, power_workbook(data))

    def upload(self, file: Upload, shown: Shown, *, again: bool = False) -> Stored:
        """Returns once the orders are committed."""
        problems: list[Problem] = []
        opened = open_files([file], problems)
        refuse_if(problems)
        with self._site.writing() as uow:
            return ordering.upload(uow, _power(uow, self._id), opened[0], shown, again=again)

    def edit(self, edit: Edit, shown: Shown) -> Stored:
        """Returns once the orders are committed."""
        with self._site.writing() as uow:
            return ordering.amend(uow, _power(uow, self._id), edit, shown)

    def confirm_figures(self, shown: Shown) -> None:
        with self._site.writing() as uow:
            ordering.confirm_figures(uow, _power(uow, self._id), shown)

    def _view(self, read: Callable[[UnitOfWork, Power], T]) -> View[T]:
        with self._site.folder.unit_of_work() as uow:
            power = _power(uow, self._id)
            return view(uow, read(uow, power), power.name)


def _power(uow: UnitOfWork, id: int) -> Power:
    if id not in uow.world.powers:
        raise NoSuchLink
    return uow.world.powers[id]


def _workbook_data(uow: UnitOfWork, power: Power) -> WorkbookData:
    return output.workbook_data(uow, [power])[0]
