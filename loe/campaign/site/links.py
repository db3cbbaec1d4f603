"""The private links, as the moderator sees and replaces them."""

from msgspec import Struct

from loe.campaign.services import links
from loe.campaign.site.page_data import PageData
from loe.campaign.site.service import SiteService
from loe.campaign.unit_of_work import UnitOfWork


class PowerLink(Struct, frozen=True):
    """`path` is empty if the power has no link yet."""

    power: str
    path: str
    is_retired: bool


def power_links(site: SiteService) -> PageData[list[PowerLink]]:
    def read(uow: UnitOfWork) -> list[PowerLink]:
        paths = links.paths(uow)
        powers = sorted(uow.world.powers.values(), key=lambda power: power.retired)
        return [PowerLink(power.name, paths.get(power.id, ""), power.retired) for power in powers]

    return site.page(read)


def renew_link(site: SiteService, power: str) -> None:
    with site.writing() as uow:
        links.renew(uow, uow.power(power, retired_too=True).id)


def issue_links(site: SiteService, replace: str = "") -> links.Links:
    """Everybody who has no link is given one."""
    with site.writing() as uow:
        return links.issue(uow, replace)
