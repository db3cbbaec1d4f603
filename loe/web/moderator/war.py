"""Forces and battles."""

from fastapi import APIRouter, Response

from loe.campaign.api import Outcome
from loe.campaign.site.moderator import ModeratorService, MonthBoundCampaign
from loe.web.moderator.deciding import PREFIX, decide
from loe.web.visits import Posted, Visiting

router = APIRouter(prefix=PREFIX)


@router.get("/forces")
def forces(visit: Visiting) -> Response:
    return visit.page("forces.html", ModeratorService(visit.site).forces(), layout="moderator/base.html")


@router.get("/battles")
def battles(visit: Visiting) -> Response:
    return visit.page("moderator/battles.html", ModeratorService(visit.site).battles())


@router.post("/battles")
def declare_battle(visit: Visiting, form: Posted) -> Response:
    def declare(game: MonthBoundCampaign) -> Outcome[list[str]]:
        return game.battle(form.text("battle"), place=form.text("place"), phases=form.text("phases"))

    return decide(visit, form, declare, told="The battle is recorded.", then="/battles", retry=battles, in_full=True)


@router.post("/withdraw-battle")
def withdraw_battle(visit: Visiting, form: Posted) -> Response:
    def take_back(game: MonthBoundCampaign) -> Outcome[list[str]]:
        return game.withdraw_battle(form.text("battle"))

    return decide(visit, form, take_back, told="The battle is withdrawn.", then="/battles", retry=battles)
