"""What a player may read and change through the power's private link."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from loe.campaign.folder import Folder
from loe.campaign.publication import workbook_data
from loe.campaign.queries import PageData, PastMonth, page_data, past_month, past_news
from loe.campaign.services import submissions
from loe.campaign.services.intake import open_files, ran_last_month
from loe.campaign.services.links import linked_power
from loe.campaign.services.past_months import report_now
from loe.campaign.services.submissions import StoredFile, check_orders, power_view, shown_list, thread_receipt
from loe.campaign.unit_of_work import UnitOfWork
from loe.campaign.workers import RECEIPTS
from loe.engine.model.power import Power
from loe.engine.model.records import Report
from loe.engine.orders.arrivals import Intent, Merge
from loe.engine.orders.order_list import Edit
from loe.engine.orders.sentences import SentenceReader, sentence
from loe.formats.file_types import PASTED
from loe.reports.data import WorkbookData
from loe.reports.document import Document
from loe.reports.forces import Forces, forces_of
from loe.reports.order_list import OrdersToWrite
from loe.rules.amounts import total
from loe.rules.calendar import MONTHS_PER_YEAR, show_turn, year_of
from loe.rules.problems import Problem, Refused, refuse_if
from loe.rules.rows import Row
from loe.workbooks.read.spreadsheet import Upload

T = TypeVar("T")


class OpenMonth:
    """A power's open month, with the `public_receipt` of its latest post. It has no list if it has retired."""

    def __init__(self, uow: UnitOfWork, power: Power) -> None:
        self.power_view = power_view(uow, power)
        self.listed = None if power.retired else shown_list(uow, power)
        self.passed = uow.world.inbox.passes.get(power.id, "") if self.listed else ""
        posts = self.listed.submission.posts if self.listed else []
        self.public_receipt = thread_receipt(uow, power, posts[-1]) if posts else None


class YearBooks:
    """The `years` in which the power has played, and its `data` from the start of the chosen `year`."""

    def __init__(self, uow: UnitOfWork, power: Power, year: int | None, last_run: bool) -> None:
        now = uow.world.turn
        lines = list(uow.journal.lines(power=power.id))
        first = lines[0].entry.turn if lines else now
        self.years = range(year_of(first), year_of(now) + 1)
        self.year = year_of(max(first, now - 1) if last_run else now) if year is None else year
        if self.year not in self.years:
            raise Refused(Problem("not-run", f"{power.name} has no books for year {self.year}; choose another year"))
        since = (self.year - 1) * MONTHS_PER_YEAR
        earlier = (line.entry for line in lines if line.entry.turn < since)
        brought_forward = total(term for entry in earlier for term in entry.change.items())
        later = [line for line in lines if line.entry.turn >= since]
        self.data = replace(workbook_data(uow, power), since=since, brought_forward=brought_forward, lines=later)


class PlayerApi:
    """One power's view of a campaign. No method takes the name of a power, so none can be pointed at another."""

    def __init__(self, folder: Folder, power: int) -> None:
        self._folder = folder
        self._id = power

    def orders(self, *, in_full: bool = False) -> PageData[OpenMonth]:
        """The open month's orders and their check. In a large campaign, a worker writes those wanted `in_full`."""
        page, workers = self._page(OpenMonth), self._folder.workers
        situation = page.subject.power_view.situation
        workers.prepare(RECEIPTS, len(situation.powers))
        if in_full and workers.count and (listed := page.subject.listed):
            listed.sentences = workers.run(OrdersToWrite.written, OrdersToWrite.of(listed.check, situation))
        return page

    def data(self) -> PageData[WorkbookData]:
        """All that the power's workbook would hold."""
        return self._page(workbook_data)

    def forces(self) -> PageData[Forces]:
        """The power's own forces, by place."""

        def read(uow: UnitOfWork, power: Power) -> Forces:
            previews = [] if power.retired else [check_orders(uow, power).report]
            return forces_of([power], uow.situation, previews)

        return self._page(read)

    def books(self, year: int | None = None, *, last_run: bool = False) -> PageData[YearBooks]:
        """One year's entries: by default those of the open month's year or, with `last_run`, of the last month's."""
        return self._page(partial(YearBooks, year=year, last_run=last_run))

    def results(self, turn: int | None = None) -> PageData[PastMonth[Report]]:
        """The power's report of that month, or of the latest."""
        return self._page(lambda uow, power: past_month(uow, turn, partial(_report, uow, power)))

    def in_full(self, rows: Iterable[Row]) -> list[str]:
        """Each order's sentence, as the power could post it today."""
        with self._folder.unit_of_work() as uow:
            reader = SentenceReader(linked_power(uow, self._id), uow.situation)
        return [sentence(row.cells, reader) for row in rows]

    def news(self, turn: int | None = None) -> PageData[PastMonth[Document]]:
        """The public news, which is the same for every reader."""
        return self._page(lambda uow, _: past_news(uow, turn))

    def workbook(self) -> Upload:
        """The power's workbook for the open month."""
        from loe.campaign.downloads import Downloads

        return Downloads(self._folder).power_workbook(self._id)

    def upload(self, file: Upload, turn: int, answers: Mapping[str, Merge], *, again: bool = False) -> StoredFile:
        """Store a file or a post for that month. Raises `Undecided` before it drops an order, until that is answered.

        `again` lets last month's file run once more, and excuses nothing else. Pasted orders never need it.
        """
        problems: list[Problem] = []
        files = open_files([file], problems)
        refuse_if(problems)
        with self._folder.unit_of_work(write=True) as uow:
            power = self._ordering(uow, turn)
            if files[0].is_moderators:
                message = f"this is a moderator's workbook; send the workbook of {power.name}"
                raise Refused(Problem("wrong-power", message, file=files[0].name))
            again = (again or file.name == PASTED) and ran_last_month(uow, files[0], power)
            taken = submissions.take_orders(
                uow, files, problems, Intent(asks_first=True, answers=answers), power.name, again=again
            )
            refuse_if(problems)
            return taken[0]

    def edit(self, edit: Edit, turn: int) -> list[Problem]:
        """Make one edit to that month's list, and return its warnings."""
        with self._folder.unit_of_work(write=True) as uow:
            submissions.edit_orders(uow, self._ordering(uow, turn), edit)
            return uow.warnings

    def confirm_figures(self, turn: int) -> None:
        """Confirm that the power's income and upkeep still hold this year."""
        with self._folder.unit_of_work(write=True) as uow:
            submissions.confirm_figures(uow, self._ordering(uow, turn))

    def _ordering(self, uow: UnitOfWork, turn: int) -> Power:
        """The power, if it may give orders for the month that its page showed."""
        power, now = linked_power(uow, self._id), uow.world.turn
        if power.retired:
            raise Refused(Problem("unknown-power", f"{power.name} has retired, and gives no more orders"))
        if turn != now:
            then = show_turn(turn)
            fate = f"too late: {then} has been run" if turn < now else f"{then} is not open, since a turn was undone"
            raise Refused(Problem("wrong-turn", f"{fate}; the open turn is {show_turn(now)}, so send orders for that"))
        return power

    def _page(self, read: Callable[[UnitOfWork, Power], T]) -> PageData[T]:
        with self._folder.unit_of_work() as uow:
            power = linked_power(uow, self._id)
            page = page_data(uow, read(uow, power), power.name)
            commitment = uow.world.commitment(uow.journal.seed, power.id)
            return replace(page, commitment=commitment, is_retired=bool(power.retired))


def _report(uow: UnitOfWork, power: Power, turn: int) -> Report | None:
    report = report_now(uow, turn, power.id)
    return report.for_player() if report else None
