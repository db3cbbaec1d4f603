"""What an event would take away, for the moderator to read before it happens."""

from msgspec import Struct

from loe.campaign.services.decisions import Decisions, decide
from loe.campaign.site.page_data import PageData
from loe.campaign.site.service import SiteService
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.events.command import EventCommand
from loe.engine.model.power import Power
from loe.engine.model.records import Result
from loe.rules.problems import Problem


class Loss(Struct, frozen=True, kw_only=True):
    told: list[str]
    """As the powers would be told of it."""
    leaving: list[Power]
    """The powers that would be out of the game, as they stand now."""
    stopped: list[tuple[str, Result]]
    """The orders that are accepted now and would not be, each with its power's name."""
    warnings: list[Problem]
    events_so_far: int
    """In the open month, before this one."""


def loss_from(site: SiteService, command: EventCommand) -> PageData[Loss | None]:
    """None if the event takes nothing away."""

    def read(uow: UnitOfWork) -> Loss | None:
        before = uow.world.copy()
        accepted = _accepted(uow)
        told = decide(uow, Decisions(events=[command]))
        leaving = [power for power in before.playing if uow.world.powers[power.id].retired]
        if not leaving and not any(record.is_loss for record in uow.world.events[len(before.events) :]):
            return None
        still_accepted = _accepted(uow)
        stopped = [order for id, order in accepted.items() if id not in still_accepted]
        return Loss(
            told=told, leaving=leaving, stopped=stopped, warnings=uow.warnings, events_so_far=len(before.events)
        )

    return site.page(read)


def _accepted(uow: UnitOfWork) -> dict[str, tuple[str, Result]]:
    reports = uow.preview()[0].reports.values()
    return {result.id: (report.name, result) for report in reports for result in report.results if result.accepted}
