"""The private links."""

from fastapi import APIRouter, Response

from loe.campaign.site.links import power_links, renew_link
from loe.web.moderator.deciding import PREFIX
from loe.web.visits import Done, Posted, Visiting

router = APIRouter(prefix=PREFIX)


@router.get("/links")
def links(visit: Visiting) -> Response:
    return visit.page("moderator/links.html", power_links(visit.site))


@router.post("/links")
def renew(visit: Visiting, form: Posted) -> Response:
    def act() -> Done:
        renew_link(visit.site, form.text("power"))
        return Done(f"{form.text('power')} has a new link, and any earlier one no longer works.")

    return visit.change(form, act, "/links", links)
