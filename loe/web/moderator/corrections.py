"""Voiding an order, and adjusting a balance."""

from fastapi import APIRouter, Response

from loe.campaign.api import Outcome
from loe.campaign.site import records
from loe.campaign.site.moderator import ModeratorService, MonthBoundCampaign
from loe.rules.numbers import parse_whole
from loe.rules.problems import Problem, Refused
from loe.rules.text import tidy
from loe.web.moderator.deciding import PREFIX, decide
from loe.web.visits import ChosenMonth, Done, Posted, Visiting

router = APIRouter(prefix=PREFIX)


@router.get("/corrections")
def corrections(visit: Visiting, month: ChosenMonth, order: str = "") -> Response:
    return visit.page("moderator/corrections.html", records.voiding(visit.site, month, order))


@router.post("/void")
def void(visit: Visiting, form: Posted) -> Response:
    def act() -> Done:
        game = ModeratorService(visit.site).campaign_at(form.turn)
        row = parse_whole(form.text("row"))
        outcome = game.void(form.text("power"), form.text("month"), row, form.text("reason"), file=form.text("sent"))
        relied = (f"This relied on it, and stands until it is voided too: {each}" for each in outcome.value.dependents)
        return Done("The order is void.", outcome.warnings, lines=[*outcome.value.effects, *relied])

    return visit.change(form, act, "/corrections")


@router.post("/adjust")
def adjust(visit: Visiting, form: Posted) -> Response:
    def enter(game: MonthBoundCampaign) -> Outcome[list[str]]:
        add = tidy(form.text("add"))
        remove = tidy(form.text("remove"))
        if not add and not remove:
            raise Refused(Problem("unreadable", "say what to add or to remove, as in 5 Ether"))
        return game.adjust(form.text("power"), add=add, remove=remove, reason=form.text("why"))

    return decide(
        visit,
        form,
        enter,
        told="The balance is adjusted.",
        then="/corrections",
        retry=lambda visit: corrections(visit, month=None),
        in_full=True,
    )
