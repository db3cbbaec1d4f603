"""The pages of an empty folder. They open only with the secret that the server prints, and only until one succeeds."""

import secrets
from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from loe.campaign import Campaign
from loe.campaign.services.links import NoSuchLink
from loe.rules.problems import Problem, Refused, Unreadable
from loe.rules.text import parse_name
from loe.web import guards
from loe.web.visits import Banner, LinkState, PostedForm, Site, read_form, render, root_of, see_other, status_of

router = APIRouter(prefix="/s/{secret}")


class Setup:
    """What the server remembers of setting up. A new secret is made each time that it starts."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.secret = secrets.token_hex(24)
        self.path = f"/s/{self.secret}"
        self.link = LinkState()
        self._finished_with = ""
        """The token of the form that made the campaign."""
        self._destination = ""

    def finish(self, request: Request, form: PostedForm, make: Callable[[], object], then: str = "") -> Response:
        """Make the campaign, and lead to the moderator's link. The second half of a double click only leads there."""
        with self.link.busy:
            if self.site.is_vacant:
                try:
                    make()
                except (Refused, Unreadable) as error:
                    problems = error.problems if isinstance(error, Refused) else [Problem("unreadable", str(error))]
                    id = self.link.keep(Banner(problems=problems, typed=form.fields))
                    return see_other(f"{root_of(request)}{self.path[1:]}?done={id}")
                self._destination = self.site.campaign.links().moderator[1:] + then
                self._finished_with = form.text("token")
            elif form.text("token") != self._finished_with:
                raise NoSuchLink
        return see_other(root_of(request) + self._destination)


def _opened(request: Request, secret: str) -> Setup:
    setup: Setup = request.app.state.setup
    if not guards.is_same(secret, setup.secret):
        raise NoSuchLink
    return setup


SettingUp = Annotated[Setup, Depends(_opened)]


async def _posted(request: Request, setup: SettingUp) -> PostedForm:
    return await read_form(request, setup.secret, setup.link, guards.BACKUP)


Posted = Annotated[PostedForm, Depends(_posted)]


@router.get("")
def choose(request: Request, setup: SettingUp) -> Response:
    """Offer a new campaign or a restore, while the folder is still empty."""
    if not setup.site.is_vacant:
        raise NoSuchLink
    notice = setup.link.take_notice(request)
    return render(
        request,
        "setup.html",
        status_of(notice.problems),
        problems=notice.problems,
        home=root_of(request) + setup.path[1:],
        token=guards.new_token(setup.secret),
        folder=setup.site.path.resolve(),
        typed=notice.typed or {},
    )


@router.post("/start")
def start(request: Request, setup: SettingUp, form: Posted) -> Response:
    """Start a new campaign."""

    def create() -> None:
        Campaign.create(setup.site.path, name=parse_name(form.text("name")), start=form.text("start"))

    return setup.finish(request, form, create)


@router.post("/restore")
def restore(request: Request, setup: SettingUp, form: Posted) -> Response:
    """Restore a campaign from a backup."""

    def unpack() -> None:
        setup.site.restore(form.chosen("a backup"), keep_dice=form.has("keep_dice"))

    return setup.finish(request, form, unpack, then="/links")
