"""The private links."""

from fastapi import APIRouter, Response

from loe.campaign.site.links import issue_links, power_links, renew_link
from loe.web.moderator.deciding import PREFIX, move_to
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


@router.post("/own-link")
def renew_own(visit: Visiting, form: Posted) -> Response:
    def act() -> Done:
        move_to(visit, issue_links(visit.site, replace="moderator").moderator)
        return Done("You have a new link, and the old one no longer works. Bookmark this page.")

    return visit.change(form, act, "/links")
