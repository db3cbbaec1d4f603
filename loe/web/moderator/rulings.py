"""Answering the month's questions."""

from fastapi import APIRouter, Response

from loe.campaign.api import Outcome
from loe.campaign.site.moderator import ModeratorService, MonthBoundCampaign
from loe.web.moderator.deciding import PREFIX, decide
from loe.web.visits import Posted, Visiting

router = APIRouter(prefix=PREFIX)


@router.get("/rulings")
def rulings(visit: Visiting) -> Response:
    return visit.page("moderator/rulings.html", ModeratorService(visit.site).open_month())


@router.post("/rulings")
def rule(visit: Visiting, form: Posted) -> Response:
    def enter(game: MonthBoundCampaign) -> Outcome[list[str]]:
        question, answer, reason = map(form.text, ("question", "answer", "reason"))
        return game.rule(question, answer, reason, price=form.text("price"), count=form.text("count"), prefilled=True)

    return decide(visit, form, enter, told="Your ruling is stored.", then="/rulings", retry=rulings, in_full=True)
