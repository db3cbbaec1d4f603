"""Settling one battle phase before the month is run."""

from fastapi import APIRouter, Response

from loe.campaign.site import records
from loe.web.moderator.deciding import PREFIX, decide
from loe.web.visits import Posted, Visiting

router = APIRouter(prefix=PREFIX)


@router.get("/settle")
def phases(visit: Visiting, phase: str = "") -> Response:
    return visit.page("moderator/settle.html", records.phases(visit.site, phase))


@router.post("/settle")
def settle(visit: Visiting, form: Posted) -> Response:
    phase = form.text("phase")
    return decide(
        visit,
        form,
        lambda game: game.settle(phase),
        told=f"{phase} is settled. Its report is ready to post.",
        then="/settle",
        retry=lambda visit: phases(visit, phase),
    )
