"""What the web pages may ask of a campaign: the public news, and through a power's link that power's own affairs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Generic, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from loe.campaign import links, ordering, publishing, submitting
from loe.campaign.desk import Desk
from loe.campaign.folder import Folder
from loe.campaign.intake import Upload, open_files
from loe.campaign.ordering import Edit, Shown, Stored
from loe.campaign.posts import Post, news_post
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem, Refused, refuse_if
from loe.rules.rows import Row
from loe.turn.alone import Prospect
from loe.turn.power import Power, Spell
from loe.turn.records import Report
from loe.turn.submission import Submission
from loe.workbooks.dossier import Dossier, Standpoint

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

    standpoint: Standpoint
    submission: Submission
    rows: tuple[Row, ...]
    version: str
    passed: str
    check: Prospect | None

    @property
    def spellbook(self) -> dict[str, Spell]:
        """As these orders leave it."""
        return (self.check or self.standpoint).power.spellbook

    @property
    def booked(self) -> Power:
        """The power as it is now, but with each mage as busy as these orders leave her."""
        power, after = self.standpoint.power, (self.check or self.standpoint).power.mages
        mages = {key: replace(mage, busy_until=after.get(key, mage).busy_until) for key, mage in power.mages.items()}
        return replace(power, mages=mages)

    def find(self, number: str, wording: str) -> Row | None:
        """The order that a page showed: wherever it has moved to, or else the one that has its number now."""
        unchanged = [row for row in self.rows if ordering.wording(row) == wording]
        in_place = (row for row in unchanged or self.rows if str(row.number) == number)
        return next(in_place, unchanged[0] if unchanged else None)


def view(desk: Desk, subject: T, power: str = "") -> View[T]:
    return View(desk.settings.name, desk.world.turn, desk.world.inbox.deadline, subject, power)


def past(desk: Desk, turn: int | None, read: Callable[[int], T | None]) -> Past[T]:
    """That month, or the latest."""
    turns = [seal.turn for seal in desk.journal.seals(act="turn") if not desk.journal.is_undone(seal.number)]
    if turn is not None and turn not in turns:
        raise Refused(Problem("not-run", f"{show_turn(turn)} has not been run; choose a month that has"))
    if not turns:
        return Past(turns)
    chosen = turns[-1] if turn is None else turn
    return Past(turns, chosen, read(chosen))


class Portal:
    """One for a whole server, whose threads share it."""

    def __init__(self, folder: Path) -> None:
        self.folder = Folder(folder)
        self._queue = Lock()

    @contextmanager
    def writing(self) -> Iterator[Desk]:
        """A crowd of players queues here, and not in SQLite, whose patience has an end."""
        with self._queue, self.folder.desk(write=True) as desk:
            yield desk

    def holder(self, secret: str) -> int:
        with self.folder.desk() as desk:
            if (holder := links.holder_of(desk, secret)) is None:
                raise NoSuchLink
            return holder

    def news(self, turn: int | None = None, reader: int | None = None) -> View[Past[Post]]:
        """The same for every reader, but for the name in the heading."""
        with self.folder.desk() as desk:

            def post(turn: int) -> Post:
                run = desk.journal.run_of(turn)
                assert run
                return news_post(desk.settings.name, turn, desk.month_of(run, ()).news, desk.world_at(run.number))

            return view(desk, past(desk, turn, post), _power(desk, reader).name if reader else "")


class Player:
    """The use cases of one power's link. None takes the name of a power, so none can be pointed at another."""

    def __init__(self, portal: Portal, power: int) -> None:
        self._portal, self._id = portal, power

    def orders(self) -> View[Orders]:
        def read(desk: Desk, power: Power) -> Orders:
            sent = desk.world.submission(power)
            return Orders(
                submitting.standpoint(desk, power),
                sent,
                ordering.editable(sent, power),
                ordering.version(sent, power),
                desk.world.inbox.passes.get(power.id, ""),
                None if power.retired else submitting.check_orders(desk, power),
            )

        return self._view(read)

    def standpoint(self) -> View[Standpoint]:
        return self._view(submitting.standpoint)

    def dossier(self) -> View[Dossier]:
        return self._view(_dossier)

    def results(self, turn: int | None = None) -> View[Past[Report]]:
        return self._view(lambda desk, power: past(desk, turn, lambda chosen: desk.report(chosen, power.id)))

    def workbook(self) -> Upload:
        from loe.workbooks.writing import power_workbook

        with self._portal.folder.desk() as desk:
            dossier = _dossier(desk, _power(desk, self._id))
            name = publishing.file_names(desk.world.powers.values(), desk.world.turn)[self._id]
        return Upload(name, power_workbook(dossier))

    def upload(self, file: Upload, shown: Shown, *, again: bool = False) -> Stored:
        """Returns once the orders are committed."""
        problems: list[Problem] = []
        opened = open_files([file], problems)
        refuse_if(problems)
        with self._portal.writing() as desk:
            return ordering.upload(desk, _power(desk, self._id), opened[0], shown, again=again)

    def edit(self, edit: Edit, shown: Shown) -> Stored:
        """Returns once the orders are committed."""
        with self._portal.writing() as desk:
            return ordering.amend(desk, _power(desk, self._id), edit, shown)

    def confirm_figures(self, shown: Shown) -> None:
        with self._portal.writing() as desk:
            ordering.confirm_figures(desk, _power(desk, self._id), shown)

    def _view(self, read: Callable[[Desk, Power], T]) -> View[T]:
        with self._portal.folder.desk() as desk:
            power = _power(desk, self._id)
            return view(desk, read(desk, power), power.name)


def _power(desk: Desk, id: int) -> Power:
    if id not in desk.world.powers:
        raise NoSuchLink
    return desk.world.powers[id]


def _dossier(desk: Desk, power: Power) -> Dossier:
    return publishing.dossiers(desk, [power])[0]
