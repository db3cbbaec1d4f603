"""The private links."""

from fastapi import APIRouter, Response

from loe.campaign.site.moderator import ModeratorService
from loe.web.moderator.deciding import PREFIX
from loe.web.visits import Done, Posted, Visiting

router = APIRouter(prefix=PREFIX)


@router.get("/links")
def links(visit: Visiting) -> Response:
    return visit.page("moderator/links.html", ModeratorService(visit.site).links())


@router.post("/links")
def renew_link(visit: Visiting, form: Posted) -> Response:
    def act() -> Done:
        ModeratorService(visit.site).renew_link(form.text("power"))
        return Done(f"{form.text('power')} has a new link, and any earlier one no longer works.")

    return visit.change(form, act, "/links", links)
