"""The use cases of the moderator's link."""

from collections.abc import Callable
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any, TypeVar
from zipfile import ZipFile

from msgspec import Struct

from loe.campaign.api import Campaign, Outcome
from loe.campaign.publication import file_names, moderator_data, month_tag, pending_files
from loe.campaign.services.battles import fighting_in, forces
from loe.campaign.services.intake import Upload
from loe.campaign.services.past_months import month_now
from loe.campaign.site.page_data import PageData, PastMonth, past_month
from loe.campaign.site.service import SiteService
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.model.battles import Battle
from loe.engine.model.event_records import EventRecord
from loe.engine.model.world import World
from loe.engine.phases.month import Month
from loe.reports.battle_report import battle_post
from loe.reports.data import ModeratorData
from loe.reports.document import Document
from loe.reports.forces import Forces
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem, Refused

T = TypeVar("T")


class MonthEvents(Struct, frozen=True):
    """The world, the changes to places in its open month, and last month's events."""

    world: World
    charted: list[str]
    last_month: list[EventRecord]


class MonthBattles(Struct, frozen=True):
    """The open month's battles, the places to suggest, and the reports of those battles and of last month's."""

    battles: tuple[Battle, ...]
    places: list[str]
    reports: list[Document]


class MonthBoundCampaign(Campaign):
    """A campaign that changes only while `turn` is open, so that a page left open cannot act on another month."""

    def __init__(self, folder: Path, turn: int) -> None:
        super().__init__(folder)
        self._expected = turn

    def _run(self, use_case: Callable[[UnitOfWork], T], **options: Any) -> Outcome[T]:
        def while_open(uow: UnitOfWork) -> T:
            if uow.world.turn != self._expected:
                then = show_turn(self._expected)
                now = show_turn(uow.world.turn)
                message = f"that page was shown while {then} was open, and now {now} is; look again before going on"
                raise Refused(Problem("wrong-turn", message))
            return use_case(uow)

        return super()._run(while_open, **options)


class ModeratorService:
    def __init__(self, site: SiteService) -> None:
        self._site = site

    def campaign_at(self, turn: int) -> MonthBoundCampaign:
        return MonthBoundCampaign(self._site.folder.path, turn)

    def open_month(self) -> PageData[ModeratorData]:
        return self._site.page(moderator_data)

    def story(self) -> PageData[MonthEvents]:
        def read(uow: UnitOfWork) -> MonthEvents:
            seals = uow.journal.seals(act="chart", turn=uow.world.turn)
            charted = [seal.memo for seal in seals if not uow.journal.is_undone(seal.number)]
            last = month_now(uow, uow.world.turn - 1, powers=())
            return MonthEvents(uow.world, charted, last.events if last else [])

        return self._site.page(read)

    def forces(self) -> PageData[Forces]:
        return self._site.page(forces)

    def battles(self) -> PageData[MonthBattles]:
        def read(uow: UnitOfWork) -> MonthBattles:
            world = uow.world
            months = filter(None, (fighting_in(uow, turn) for turn in (world.turn, world.turn - 1)))
            reports = [battle_post(month, battle) for month in months for battle in month.battles]
            return MonthBattles(world.battles, places=sorted(world.known_places().values()), reports=reports)

        return self._site.page(read)

    def results(self, turn: int | None = None) -> PageData[PastMonth[Month]]:
        return self._site.page(lambda uow: past_month(uow, turn, partial(month_now, uow)))

    def workbooks(self) -> Upload:
        """A zip of every power's workbook for the open turn, and the moderator's."""
        from loe.workbooks.write import moderator_workbook, power_workbook

        with self._site.folder.unit_of_work() as uow:
            world = uow.world
            pending = pending_files(uow, uow.world.playing)
        names = file_names(world.powers.values(), world.turn)
        month = month_tag(world.turn)
        with ZipFile(packed := BytesIO(), "w") as archive:
            for data in pending.powers:
                archive.writestr(names[data.power_view.power.id], power_workbook(data))
            archive.writestr(f"moderator-{month}.xlsx", moderator_workbook(pending.moderator))
        return Upload(f"workbooks-{month}.zip", packed.getvalue())
