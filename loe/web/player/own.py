"""What a power's pages share: their address, and the use cases of its link."""

from loe.campaign.site.player import PlayerService
from loe.web.visits import Visit

PREFIX = "/p/{secret}"


def player(visit: Visit) -> PlayerService:
    return PlayerService(visit.site, visit.holder)
