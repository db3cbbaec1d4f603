"""What the moderator's pages read beyond the open month: phases, past orders, tables and files."""

from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct, field

from loe.campaign.publication import file_names, moderator_data, month_tag, workbook_data
from loe.campaign.services.backups import back_up
from loe.campaign.services.battles import fighting_now
from loe.campaign.services.intake import Upload
from loe.campaign.services.past_months import month_now
from loe.campaign.services.turn import hand_in, settle
from loe.campaign.services.voids import Voided, by_file, void_order
from loe.campaign.site.page_data import PageData, PastMonth, past_month
from loe.campaign.site.service import SiteService
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.model.battles import phases_of
from loe.engine.model.questions import Question
from loe.engine.model.records import Report, Result
from loe.engine.model.world import World
from loe.reports.battle_report import phase_post
from loe.reports.document import Document
from loe.rules.problems import Problem
from loe.rules.text import name_key


class Phases(Struct, frozen=True):
    """Those that the orders name and that can be settled, as they are fought, and the report of each that has been."""

    unsettled: list[str]
    reports: list[Document]
    chosen: str = ""
    rehearsal: Document | None = None
    questions: list[Question] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)


class PastOrder(Struct, frozen=True):
    """An order that can be voided. `file` tells it from others of its row."""

    power: str
    file: str
    result: Result


class VoidPreview(Struct, frozen=True):
    """A month's orders and, if one is `chosen`, what voiding it would do."""

    world: World
    past: PastMonth[list[PastOrder]]
    chosen: PastOrder | None = None
    would: Voided | None = None


def phases(site: SiteService, chosen: str = "") -> PageData[Phases]:
    def read(uow: UnitOfWork) -> Phases:
        world = uow.world
        results = (result for report in uow.preview()[0].reports.values() for result in report.results)
        named = {
            name_key(result.row.cells["Phase"]): result.row.cells["Phase"] for result in results if _fights(result)
        }
        settled = set(map(name_key, world.settled))
        declared = {name_key(phase): phase for phase in phases_of(uow.situation.battles)}
        unsettled = {key: phase for key, phase in (declared | named).items() if key in named and key not in settled}
        reports = [phase_post(fighting_now(uow), phase) for phase in reversed(world.settled)]
        if not (phase := unsettled.get(name_key(chosen))):
            return Phases(list(unsettled.values()), reports)
        hand_in(uow, (), again=False)
        questions = settle(uow, phase)
        rehearsal = phase_post(fighting_now(uow), phase, rehearsal=True)
        return Phases(list(unsettled.values()), reports, phase, rehearsal, questions, uow.warnings)

    return site.page(read)


def _fights(result: Result) -> bool:
    return "Phase" in result.row.cells and result.status != "scheduled"


def voiding(site: SiteService, turn: int | None, order: str = "") -> PageData[VoidPreview]:
    """`order` is the id of a result."""

    def read(uow: UnitOfWork) -> VoidPreview:
        world = uow.world.copy()
        past = past_month(uow, turn, lambda turn: _voidable(uow, turn))
        chosen = next((each for each in past.content or () if each.result.id == order), None)
        if chosen is None or past.turn is None:
            return VoidPreview(world, past)
        would = void_order(uow, chosen.power, past.turn, chosen.result.row.number, "your reason", chosen.file)
        return VoidPreview(world, past, chosen, would)

    return site.page(read)


def _voidable(uow: UnitOfWork, turn: int) -> list[PastOrder]:
    month = month_now(uow, turn)
    return [order for report in (month.reports.values() if month else ()) for order in _accepted(uow, report)]


def _accepted(uow: UnitOfWork, report: Report) -> list[PastOrder]:
    power = uow.world.powers[report.power]
    rows: dict[int, list[Result]] = {}
    for result in report.results:
        rows.setdefault(result.row.number, []).append(result)
    files = {result.id: file for on_row in rows.values() for file, result in by_file(on_row).items()}
    standing = (result for result in report.results if result.accepted and result.id not in power.voided)
    return [PastOrder(power.name, files[result.id], result) for result in standing]


def blank_template() -> Upload:
    from loe.workbooks import write

    return Upload("power.xlsx", write.template())


def catalogue_sheet(site: SiteService) -> Upload:
    from loe.workbooks.write.report_sheets import catalogue_workbook

    with site.folder.unit_of_work() as uow:
        return Upload("catalogue.xlsx", catalogue_workbook(uow.world.catalogue))


def workbook(site: SiteService, name: str) -> Upload:
    """That power's or, with no name, the moderator's."""
    from loe.workbooks.write import moderator_workbook, power_workbook

    with site.folder.unit_of_work() as uow:
        world = uow.world
        if not name:
            return Upload(f"moderator-{month_tag(world.turn)}.xlsx", moderator_workbook(moderator_data(uow)))
        power = uow.power(name, retired_too=True)
        data = workbook_data(uow, power)
    return Upload(file_names(world.powers.values(), world.turn)[power.id], power_workbook(data))


def backup(site: SiteService) -> Upload:
    """No copy is left in the campaign's folder."""
    with TemporaryDirectory() as scratch:
        made = back_up(site.folder, Path(scratch))
        return Upload(made.name, made.read_bytes())
