"""The private links, and the forms that replace the moderator's own.

The second half of a double click on such a form comes through a link that is gone, so the latest is remembered.
"""

from collections.abc import Callable
from threading import Lock
from time import monotonic
from typing import Annotated, NamedTuple

from fastapi import Depends, Request, Response

from loe.campaign import Campaign
from loe.campaign.services.links import MODERATOR, power_links
from loe.web import guards
from loe.web.visits import Banner, Done, LinkState, ModeratorRouter, PostedForm, Visit, read_form, root_of, see_other

router = ModeratorRouter()
router.show("/links", "moderator/links.html", power_links)

REPEAT_SECONDS = 60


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
        is_recent = latest and monotonic() < latest.expires and guards.is_same(secret, latest.old_secret)
        return latest if is_recent else None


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
        if replaced and guards.is_same(token, replaced.token):
            # The first click's notice may have gone to a page that the browser then dropped.
            id = request.app.state.links[MODERATOR].keep(Banner(done=replaced.done))
            return see_other(f"{replaced.new_home}/links?done={id}")
        visit = Visit(request, secret)

        def act_and_follow() -> Done:
            old_home = visit.home
            done = act(visit)
            visit.home = root_of(request) + visit.campaign.links().moderator.removeprefix("/")
            if visit.home != old_home:
                own.latest = Replacement(secret, token, visit.home, done, monotonic() + REPEAT_SECONDS, LinkState())
            return done

        return visit.change(form, act_and_follow, "/links")


@router.post("/own-link")
def renew_own_link(request: Request, secret: str, form: PostedRenewal) -> Response:
    """Replace the moderator's link."""

    def act(visit: Visit) -> Done:
        visit.campaign.links(replace="moderator")
        return Done("You have a new link, and the old one no longer works. Bookmark this page.")

    return change_own_link(request, secret, form, act)
