"""Every power's budgets and the ledger, as the moderator reads and downloads them."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct

from loe.campaign.books.budgets import Budgets, budgets_of
from loe.campaign.books.exports import export_budgets, export_ledger
from loe.campaign.services.intake import Upload
from loe.campaign.site.page_data import PageData
from loe.campaign.site.service import SiteService
from loe.campaign.unit_of_work import UnitOfWork
from loe.rules.calendar import year_of


class ChosenBudget(Struct, frozen=True):
    """The `powers` and `years` to choose from, and the `budgets` of the one power that was chosen."""

    powers: list[str]
    years: range
    budgets: Budgets


def power_names(site: SiteService) -> PageData[list[str]]:
    return site.page(_names)


def chosen_budget(site: SiteService, power: str, year: str) -> PageData[ChosenBudget]:
    """By default the first power's, for the open year."""

    def read(uow: UnitOfWork) -> ChosenBudget:
        names = _names(uow)
        now = uow.world.turn
        first = uow.journal.seal_at(1)
        years = range(year_of(first.turn if first else now), year_of(now) + 1)
        return ChosenBudget(names, years, budgets_of(uow, power or next(iter(names), ""), year or None))

    return site.page(read)


def budgets_file(site: SiteService, power: str, year: str) -> Upload:
    return _written(lambda folder: export_budgets(site.folder, folder, power, year or None))


def ledger_file(site: SiteService, format: str, power: str, *, undone: bool) -> Upload:
    return _written(lambda folder: export_ledger(site.folder, format, folder, power, undone=undone))


def _names(uow: UnitOfWork) -> list[str]:
    return [power.name for power in uow.world.powers.values()]


def _written(write: Callable[[Path], Path]) -> Upload:
    """No copy is left in the campaign's folder."""
    with TemporaryDirectory() as scratch:
        path = write(Path(scratch))
        return Upload(path.name, path.read_bytes())
