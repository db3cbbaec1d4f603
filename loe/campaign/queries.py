"""Reading a campaign. Nothing here changes it.

`CampaignReader` is the half of `Campaign` that reads. The functions and classes after it each gather what one of the
moderator's pages shows, and are given to `CampaignReader.page`.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Concatenate, Generic, ParamSpec, TypeVar

from msgspec import Struct, field

from loe.campaign.folder import Folder
from loe.campaign.publication import Progress, Published, moderator_data, workbook_data
from loe.campaign.services.battles import battle_report, fighting_in, fighting_now, forces
from loe.campaign.services.decisions import Decisions, decide
from loe.campaign.services.intake import parse_past_turn
from loe.campaign.services.links import holder_of
from loe.campaign.services.past_months import month_now, news_now
from loe.campaign.services.submissions import power_view, shown_list
from loe.campaign.services.turn import hand_in, settle
from loe.campaign.services.voids import by_file, void_order
from loe.campaign.unit_of_work import UnitOfWork
from loe.campaign.workers import Cores
from loe.engine.acts import DeclareBattles
from loe.engine.events.command import EventCommand
from loe.engine.model.battles import phases_of
from loe.engine.model.records import Result
from loe.engine.model.situation import Question
from loe.engine.model.world import World
from loe.engine.phases.month import Month
from loe.ledger.audit import Findings, audit_books
from loe.modules.results import Tables
from loe.reports.data import PowerView
from loe.reports.document import Document
from loe.reports.forces import Forces
from loe.rules.calendar import show_turn, year_of
from loe.rules.catalogue import Catalogue
from loe.rules.problems import Problem, Refused
from loe.rules.remedies import WayOut
from loe.rules.text import name_key, tidy

if TYPE_CHECKING:
    import pandas

    from loe.campaign.books import Books
    from loe.campaign.downloads import Downloads

T = TypeVar("T")
P = ParamSpec("P")

UNPUBLISHED = Problem("not-written", "the last change may not have reached the workbooks", remedy=WayOut.EXPORT)


class Outcome(Struct, Generic[T], frozen=True):
    """What a use case gives, what it wants pointed out, and the files that it wrote after committing."""

    value: T
    warnings: list[Problem] = field(default_factory=list)
    files: Published = field(default_factory=Published)
    events: dict[str, str] = field(default_factory=dict)
    """The words of each event that it entered, by its id."""


class PageData(Struct, Generic[T], frozen=True):
    """A page's subject, under the heading that every page has. All of it comes from one moment."""

    campaign: str
    turn: int
    deadline: str
    subject: T
    power: str = ""
    commitment: str = ""
    """The SHA-256 of that power's secret for the open month."""
    is_retired: bool = False


class PastMonth(Struct, Generic[T], frozen=True):
    """The `turns` that have been run and, if there are any, the `content` of the one that was chosen."""

    turns: list[int]
    turn: int | None = None
    content: T | None = None


class CampaignReader:
    """All that can be asked of a campaign. Each method reads it at one moment, in one transaction."""

    def __init__(self, folder: Path | str = ".", *, progress: Progress | None = None, cores: Cores = 1) -> None:
        self._folder = Folder(Path(folder), cores)
        self._progress: Progress = progress or (lambda what, done, total: None)

    @property
    def folder(self) -> Path:
        """Where the campaign is kept."""
        return self._folder.path

    @property
    def downloads(self) -> "Downloads":
        """Workbooks and other files, made in memory."""
        from loe.campaign.downloads import Downloads

        return Downloads(self._folder)

    @property
    def books(self) -> "Books":
        """Statements, journals and the audit of a workbook."""
        from loe.campaign.books import Books

        return Books(self._folder)

    def status(self) -> Outcome[World]:
        """The world as it stands, with a warning if the workbooks are behind it."""
        with self._folder.unit_of_work() as uow:
            return Outcome(uow.world, [UNPUBLISHED] if self._folder.unpublished.exists() else [])

    def catalogue(self) -> Catalogue:
        """The catalogue's items, by their names in lower case."""
        return self.status().value.catalogue

    def power_view(self, power: str) -> PowerView:
        """The power as it stands, with all that it may know of the world."""
        with self._folder.unit_of_work() as uow:
            return power_view(uow, uow.power(power))

    def forces(self, place: str = "") -> Forces:
        """Every power's forces at each place, or at that one."""
        with self._folder.unit_of_work() as uow:
            return forces(uow, tidy(place))

    def battle_report(self, name: str, *, turn: str = "") -> Document:
        """The public report of a declared battle: of the open month or the last, unless another is given."""
        with self._folder.unit_of_work() as uow:
            return battle_report(uow, tidy(name), parse_past_turn(uow.world.turn + 1, turn) if turn else None)

    def tables(self) -> Tables:
        """The imported result tables, by name."""
        with self._folder.unit_of_work() as uow:
            return uow.tables_of(uow.world)

    def news(self, turn: str = "") -> Document:
        """The public news of that month, or of the last one run."""
        with self._folder.unit_of_work() as uow:
            wanted = parse_past_turn(uow.world.turn, turn) if turn else uow.world.turn - 1
            if not (news := news_now(uow, wanted)):
                raise Refused(Problem("wrong-turn", "that month has not been run, so it has no news yet"))
            return news

    def audit(self, *, replay: bool = False) -> Findings:
        """Check the ledger and its documents. With `replay`, also play every act again and compare."""
        with self._folder.unit_of_work() as uow:
            findings = audit_books(uow.connection)
        if replay and not findings.problems:
            from loe.campaign.services.replay import replay as play_again

            play_again(self._folder, findings, self._progress)
        return findings

    def ledger(self, *, undone: bool = False) -> "pandas.DataFrame":
        """Every posting as a row; with `undone`, also those that an undo took back, and their reversals."""
        return self.books.frame(undone=undone)

    def link_holder(self, secret: str) -> int:
        """The id of the power whose private link has this secret, or `MODERATOR`. Raises `NoSuchLink`."""
        with self._folder.unit_of_work() as uow:
            return holder_of(uow, secret)

    def page(self, query: Callable[Concatenate[UnitOfWork, P], T], *args: P.args, **kwargs: P.kwargs) -> PageData[T]:
        """Run a query for a page. It is a rehearsal, so the query may try a change and show what comes of it."""
        with self._folder.unit_of_work() as uow:
            return page_data(uow, query(uow, *args, **kwargs))


def page_data(uow: UnitOfWork, subject: T, power: str = "") -> PageData[T]:
    """Put a page's subject under the campaign's heading."""
    return PageData(uow.settings.name, uow.world.turn, uow.world.inbox.deadline, subject, power)


def past_month(uow: UnitOfWork, turn: int | None, read: Callable[[int], T | None]) -> PastMonth[T]:
    """Read that month or, by default, the latest. A month that has not been run is refused."""
    turns = [seal.turn for seal in uow.journal.standing("turn")]
    if turn is not None and turn not in turns:
        raise Refused(Problem("not-run", f"{show_turn(turn)} has not been run; choose a month that has"))
    if not turns:
        return PastMonth(turns)
    chosen = turns[-1] if turn is None else turn
    return PastMonth(turns, chosen, read(chosen))


def world(uow: UnitOfWork) -> World:
    """The world as it stands."""
    return uow.world


def past_news(uow: UnitOfWork, turn: int | None) -> PastMonth[Document]:
    """The public news of that month, or of the latest."""
    return past_month(uow, turn, partial(news_now, uow))


def past_results(uow: UnitOfWork, turn: int | None) -> PastMonth[Month]:
    """Every power's results of that month, or of the latest."""
    return past_month(uow, turn, partial(month_now, uow))


class Overview:
    """The open month's dry run, the lists that have unread lines, and that power's report to post or else the news."""

    def __init__(self, uow: UnitOfWork, power: str) -> None:
        from loe.reports.summary import forecast_with_recap, month_report

        self.unread = [shown_list(uow, each) for each in uow.world.playing if uow.world.submission(each).unread]
        reader = uow.world.find(power) if power else None
        report = month_report(forecast_with_recap(workbook_data(uow, reader))) if reader else None
        self.post = report or news_now(uow, uow.world.turn - 1)
        self.data = moderator_data(uow)


def power_names(uow: UnitOfWork) -> list[str]:
    """The names of all powers, retired ones too."""
    return [power.name for power in uow.world.powers.values()]


class ChosenBudget:
    """The `powers` and `years` to choose from, and the `budgets` chosen: by default the first power's, this year."""

    def __init__(self, uow: UnitOfWork, power: str, year: str) -> None:
        from loe.campaign.books.statements import Budgets

        first = uow.journal.seal_at(1) or uow.world
        self.powers = power_names(uow)
        self.years = range(year_of(first.turn), year_of(uow.world.turn) + 1)
        self.budgets = Budgets(uow, power or next(iter(self.powers), ""), year or None)


class MonthEvents:
    """The world, the changes to places in its open month, last month's events, and the `battles` that a loss fits."""

    def __init__(self, uow: UnitOfWork) -> None:
        self.world = uow.world
        self.charted = [seal.memo for seal in uow.journal.standing("chart", turn=uow.world.turn)]
        last = month_now(uow, uow.world.turn - 1, powers=())
        self.last_month = last.events if last else []
        names = [name for battle in uow.world.battles for name in (battle.name, *battle.phases)]
        names += [battle.name for battle in (last.battles if last else ())]
        self.battles = list(dict.fromkeys(names))


class Loss:
    """Tries an event for what it takes away, which the moderator reads before it happens. False if that is nothing."""

    def __init__(self, uow: UnitOfWork, command: EventCommand) -> None:
        before = uow.world.copy()
        accepted = _accepted_orders(uow)
        self.told = decide(uow, Decisions(events=[command]))
        self.leaving = [power for power in before.playing if uow.world.powers[power.id].retired]
        """The powers that would be out of the game, as they stand now."""
        self._records = uow.world.events[len(before.events) :]
        still_accepted = _accepted_orders(uow) if self else accepted
        self.stopped = [order for id, order in accepted.items() if id not in still_accepted]
        """The orders that are accepted now and would not be, each with its power's name."""
        self.warnings = uow.warnings
        self.settled = before.settled
        self.battle = next((record.battle.battle for record in self._records if record.battle and record.public), "")
        self.moment = f"{before.turn}.{len(before.events)}"
        """It changes with each event and month, so that a confirmation is good only once."""

    def __bool__(self) -> bool:
        return bool(self.leaving) or any(record.is_loss for record in self._records)


def _accepted_orders(uow: UnitOfWork) -> dict[str, tuple[str, Result]]:
    reports = uow.preview()[0].reports.values()
    return {result.id: (report.name, result) for report in reports for result in report.results if result.accepted}


class War:
    """The open month's battles, and the `reports` of that month or else the latest that has any, likeliest first."""

    def __init__(self, uow: UnitOfWork, turn: int | None) -> None:
        world = uow.world
        self.battles = world.battles
        self.places = sorted(world.known_places().values())
        self.unsettled = list(_unsettled(uow).values())
        acts = {seal.turn: uow.act_of(seal) for seal in uow.journal.seals("declare") if seal.turn <= world.turn}
        self.declared = {
            month: [battle.name for battle in act.battles]
            for month, act in sorted(acts.items(), reverse=True)
            if isinstance(act, DeclareBattles) and act.battles
        }
        """The names of every month's battles, the latest month first."""
        latest = world.turn if world.settled else next(iter(self.declared), world.turn)
        self.turn = latest if turn is None else turn
        self.reports = []
        if fighting := fighting_in(uow, self.turn):
            wholes = [fighting.battle_post(battle) for battle in fighting.battles]
            parts = [fighting.phase_post(phase) for phase in fighting.settled]
            self.reports = [*reversed(parts), *wholes] if self.turn == world.turn else [*wholes, *parts]


class Rehearsal(Struct, frozen=True):
    """What settling a phase would do, and the questions that it waits for."""

    phase: str
    report: Document
    questions: list[Question]
    warnings: list[Problem]
    world: World


def rehearsal(uow: UnitOfWork, chosen: str) -> Rehearsal | None:
    """Try settling a phase, unless there is none of that name to settle."""
    if not (phase := _unsettled(uow).get(name_key(chosen))):
        return None
    hand_in(uow, (), again=False)
    questions = settle(uow, phase, allow_unread=True, allow_new_dice=True)
    return Rehearsal(phase, fighting_now(uow).phase_post(phase, rehearsal=True), questions, uow.warnings, uow.world)


def _unsettled(uow: UnitOfWork) -> dict[str, str]:
    """By key, the phases still to be fought: the declared ones, or else those that orders name."""
    phases = phases_of(uow.situation.battles) or [
        result.row.cells["Phase"]
        for report in uow.preview()[0].reports.values()
        for result in report.results
        if "Phase" in result.row.cells and result.status != "scheduled"
    ]
    settled = set(map(name_key, uow.world.settled))
    return {name_key(phase): phase for phase in phases if name_key(phase) not in settled}


class PastOrder(Struct, frozen=True):
    """An order that can be voided. `file` tells it from others of its row."""

    power: str
    file: str
    result: Result


class VoidPreview:
    """The orders of a month that can be voided and, if an id has `chosen` one, what voiding it `would` do."""

    def __init__(self, uow: UnitOfWork, turn: int | None, result_id: str) -> None:
        self.world = uow.world.copy()
        self.past = past_month(uow, turn, partial(_voidable, uow))
        self.chosen = next((each for each in self.past.content or () if each.result.id == result_id), None)
        self.would = None
        if order := self.chosen:
            result = order.result
            self.would = void_order(uow, order.power, result.turn, result.row.number, "your reason", order.file)


def _voidable(uow: UnitOfWork, turn: int) -> list[PastOrder]:
    month = month_now(uow, turn)
    found: list[PastOrder] = []
    for report in month.reports.values() if month else ():
        power = uow.world.powers[report.power]
        rows = defaultdict[int, list[Result]](list)
        for result in report.results:
            rows[result.row.number].append(result)
        files = {result.id: file for on_row in rows.values() for file, result in by_file(on_row).items()}
        standing = (result for result in report.results if result.accepted and result.id not in power.voided)
        found += (PastOrder(power.name, files[result.id], result) for result in standing)
    return found
