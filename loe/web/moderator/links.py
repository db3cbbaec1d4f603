"""The private links, and the forms that replace the moderator's own.

The second half of a double click on such a form comes through a link that is gone, so the latest is remembered.
"""

import secrets
from collections.abc import Callable
from threading import Lock
from time import monotonic
from typing import Annotated, NamedTuple

from fastapi import Depends, Request, Response

from loe.campaign import Campaign
from loe.campaign.services.links import power_links
from loe.web import guards
from loe.web.visits import (
    Banner,
    Done,
    LinkState,
    ModeratorRouter,
    PostedForm,
    Visit,
    Visiting,
    read_form,
    root_of,
    see_other,
)

router = ModeratorRouter()

REPEAT_SECONDS = 60


@router.get("/links")
def links(visit: Visiting) -> Response:
    """Show every private link."""
    return visit.page("moderator/links.html", visit.campaign.page(power_links))


@router.change("/links")
def renew_link(campaign: Campaign, form: PostedForm) -> Done:
    """Replace a power's link."""
    campaign.renew_link(form.text("power"))
    return Done(f"{form.text('power')} has a new link, and any earlier one no longer works.")


class Replacement(NamedTuple):
    """A replacement of the moderator's link. `token` was on one page only, so nobody else can repeat the form."""

    old_secret: str
    token: str
    new_home: str
    done: Done
    expires: float
    new_link: LinkState
    link: LinkState
    """The old link's own allowance, so that it cannot use up the new one's."""


class OwnLink:
    """What the server remembers of the latest replacement."""

    def __init__(self) -> None:
        self.busy = Lock()
        self.latest: Replacement | None = None

    def just_replaced(self, secret: str) -> Replacement | None:
        """The latest replacement, if it was of that secret and only a moment ago."""
        latest = self.latest
        return latest if latest and monotonic() < latest.expires and _is_same(secret, latest.old_secret) else None


def _is_same(given: str, known: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), known.encode())


def _link(request: Request, secret: str) -> LinkState:
    own: OwnLink = request.app.state.own_link
    with own.busy:
        return (own.just_replaced(secret) or Visit(request, secret)).link


async def _posted(request: Request, secret: str, link: Annotated[LinkState, Depends(_link)]) -> PostedForm:
    return await read_form(request, secret, link, guards.ONE_FILE)


PostedRenewal = Annotated[PostedForm, Depends(_posted)]


def change_own_link(request: Request, secret: str, form: PostedForm, act: Callable[[Visit], Done]) -> Response:
    """Act on a form that may replace the moderator's link, and lead to the Links page of the link in force."""
    own: OwnLink = request.app.state.own_link
    token = form.text("token")
    with own.busy:
        replaced = own.just_replaced(secret)
        if replaced and _is_same(token, replaced.token):
            # The first click's notice may have gone to a page that the browser then dropped.
            id = replaced.new_link.keep(Banner(done=replaced.done))
            return see_other(f"{replaced.new_home}/links?done={id}")
        visit = Visit(request, secret)

        def act_and_follow() -> Done:
            old_home = visit.home
            done = act(visit)
            visit.home = root_of(request) + visit.campaign.links().moderator.removeprefix("/")
            if visit.home != old_home:
                own.latest = Replacement(
                    old_secret=secret,
                    token=token,
                    new_home=visit.home,
                    done=done,
                    expires=monotonic() + REPEAT_SECONDS,
                    new_link=visit.link,
                    link=LinkState(),
                )
            return done

        return visit.change(form, act_and_follow, "/links")


@router.post("/own-link")
def renew_own_link(request: Request, secret: str, form: PostedRenewal) -> Response:
    """Replace the moderator's link."""

    def act(visit: Visit) -> Done:
        visit.campaign.links(replace="moderator")
        return Done("You have a new link, and the old one no longer works. Bookmark this page.")

    return change_own_link(request, secret, form, act)
