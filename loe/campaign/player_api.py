"""What a player may read and change through the power's private link."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from loe.campaign.folder import Folder
from loe.campaign.publication import workbook_data
from loe.campaign.queries import PageData, PastMonth, page_data, past_month, past_news
from loe.campaign.services.intake import Upload, open_files
from loe.campaign.services.links import linked_power
from loe.campaign.services.order_edits import (
    Edit,
    PageVersion,
    Removal,
    StoredOrders,
    amend,
    confirm_figures,
    editable,
    put_back,
    upload,
    version,
    wording,
)
from loe.campaign.services.past_months import report_now
from loe.campaign.services.receipts import check_orders, power_view, thread_receipt
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.model.power import Power, Spell
from loe.engine.model.records import Report
from loe.engine.model.submission import Submission
from loe.engine.orders.sentences import SentenceReader, sentence
from loe.engine.preview import MonthPreview
from loe.reports.data import PowerView, WorkbookData
from loe.reports.document import Document
from loe.reports.forces import Forces, forces_of
from loe.reports.receipts import sentences_of
from loe.rules.amounts import total
from loe.rules.calendar import MONTHS_PER_YEAR, year_of, year_start
from loe.rules.problems import Problem, Refused, refuse_if
from loe.rules.rows import Row
from loe.workbooks.audit.costs import compare_costs
from loe.workbooks.audit.findings import Comparison

T = TypeVar("T")
POST = "post.txt"
"""Placeholder file name for pasted orders."""


class OpenMonth(Struct, frozen=True):
    """A power's open month: the `rows` that it may edit, and the check of all that will run, unless it has retired."""

    power_view: PowerView
    submission: Submission
    rows: tuple[Row, ...]
    version: str
    passed: str
    check: MonthPreview | None
    public_receipt: Document | None
    """Of the latest post."""

    @property
    def spellbook(self) -> dict[str, Spell]:
        """The power's spells, as these orders leave them."""
        return (self.check or self.power_view).power.spellbook

    @property
    def sentences(self) -> Mapping[str, str]:
        """Each order in full, by the id of its result."""
        return sentences_of(self.check, self.power_view.situation) if self.check else {}

    def find(self, number: str, shown: str) -> Row | None:
        """The order that a page showed: wherever it has moved to, or else the one that has its number now."""
        unchanged = [row for row in self.rows if wording(row) == shown]
        in_place = (row for row in unchanged or self.rows if str(row.number) == number)
        return next(in_place, unchanged[0] if unchanged else None)


class YearBooks(Struct, frozen=True):
    """The `years` in which the power has played, and its `data` from the start of the chosen `year`."""

    years: range
    year: int
    data: WorkbookData


class PlayerApi:
    """One power's view of a campaign. No method takes the name of a power, so none can be pointed at another."""

    def __init__(self, folder: Folder, power: int) -> None:
        self._folder = folder
        self._id = power

    def orders(self) -> PageData[OpenMonth]:
        """The open month's orders and their check."""

        def read(uow: UnitOfWork, power: Power) -> OpenMonth:
            sent = uow.world.submission(power)
            return OpenMonth(
                power_view=power_view(uow, power),
                submission=sent,
                rows=editable(sent, power),
                version=version(sent, power),
                passed=uow.world.inbox.passes.get(power.id, ""),
                check=None if power.retired else _with_claimed_costs(check_orders(uow, power), power),
                public_receipt=None if power.retired else thread_receipt(uow, power, sent.latest_post),
            )

        return self._page(read)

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

        def read(uow: UnitOfWork, power: Power) -> YearBooks:
            now = uow.world.turn
            lines = list(uow.journal.lines(power=power.id))
            first = lines[0].entry.turn if lines else now
            years = range(year_of(first), year_of(now) + 1)
            chosen = year_of(max(first, now - 1) if last_run else now) if year is None else year
            if chosen not in years:
                raise Refused(Problem("not-run", f"{power.name} has no books for year {chosen}; choose another year"))
            since = year_start(first) + (chosen - years[0]) * MONTHS_PER_YEAR
            earlier = (line.entry for line in lines if line.entry.turn < since)
            brought_forward = total(term for entry in earlier for term in entry.change.items())
            later = [line for line in lines if line.entry.turn >= since]
            data = replace(workbook_data(uow, power), since=since, brought_forward=brought_forward, lines=later)
            return YearBooks(years, chosen, data)

        return self._page(read)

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

    def upload(self, file: Upload, shown: PageVersion, *, again: bool = False, add: bool = False) -> StoredOrders:
        """Store a file of orders for the open month."""
        problems: list[Problem] = []
        opened = open_files([file], problems)
        refuse_if(problems)
        with self._folder.unit_of_work(write=True) as uow:
            return upload(uow, linked_power(uow, self._id), opened[0], shown, again=again, add=add)

    def post(self, text: str, shown: PageVersion, *, add: bool = False) -> StoredOrders:
        """Store pasted orders. They are meant for this month, even if they are the same as last month's."""
        return self.upload(Upload(POST, (text or " ").encode()), shown, again=True, add=add)

    def edit(self, edit: Edit, shown: PageVersion) -> StoredOrders:
        """Add, change, move or remove one order."""
        with self._folder.unit_of_work(write=True) as uow:
            return amend(uow, linked_power(uow, self._id), edit, shown)

    def put_back(self, removal: Removal | None, shown: PageVersion) -> int:
        """Restore the order that was just removed, and return its row."""
        with self._folder.unit_of_work(write=True) as uow:
            return put_back(uow, linked_power(uow, self._id), removal, shown)

    def confirm_figures(self, shown: PageVersion) -> None:
        """Confirm that the power's income and upkeep still hold this year."""
        with self._folder.unit_of_work(write=True) as uow:
            confirm_figures(uow, linked_power(uow, self._id), shown)

    def _page(self, read: Callable[[UnitOfWork, Power], T]) -> PageData[T]:
        with self._folder.unit_of_work() as uow:
            power = linked_power(uow, self._id)
            page = page_data(uow, read(uow, power), power.name)
            commitment = uow.world.commitment(uow.journal.seed, power.id)
            return replace(page, commitment=commitment, is_retired=bool(power.retired))


def _with_claimed_costs(check: MonthPreview, power: Power) -> MonthPreview:
    """Each order whose Claimed cost is not what it will cost has a warning."""
    results = []
    for result in check.report.results:
        found = Comparison(result.row.file)
        compare_costs(found, power, [result.row], [result], check.report.turn)
        results.append(replace(result, warnings=(*result.warnings, *found.problems, *found.warnings)))
    return replace(check, report=replace(check.report, results=tuple(results)))


def _report(uow: UnitOfWork, power: Power, turn: int) -> Report | None:
    report = report_now(uow, turn, power.id)
    return report.for_player() if report else None
