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

    def __init__(self) -> None:
        self.secret = secrets.token_hex(24)
        self.link = LinkState()
        self.finished_with = ""
        """The token of the form that made the campaign."""
        self.destination = ""

    @property
    def path(self) -> str:
        """The private address of the setup page."""
        return f"/s/{self.secret}"


class SetupVisit:
    """One request through the setup address."""

    def __init__(self, request: Request, secret: str) -> None:
        self.request = request
        self.site: Site = request.app.state.site
        self.setup: Setup = request.app.state.setup
        if not secrets.compare_digest(secret.encode(errors="replace"), self.setup.secret.encode()):
            raise NoSuchLink
        self.home = root_of(request) + self.setup.path[1:]

    def page(self) -> Response:
        """Show the setup page, while the folder is still empty."""
        if not self.site.is_vacant:
            raise NoSuchLink
        notice = self.setup.link.take_notice(self.request)
        return render(
            self.request,
            "setup.html",
            status_of(notice.problems),
            home=self.home,
            token=guards.new_token(self.setup.secret),
            folder=self.site.path.resolve(),
            typed=notice.typed or {},
            problems=notice.problems,
        )

    def finish(self, form: PostedForm, make: Callable[[], object], then: str) -> Response:
        """Make the campaign, and lead to the moderator's link. The second half of a double click only leads there."""
        setup = self.setup
        with setup.link.busy:
            if self.site.is_vacant:
                try:
                    make()
                except Refused as refusal:
                    return self._refuse(form, *refusal.problems)
                except Unreadable as error:
                    return self._refuse(form, Problem("unreadable", str(error)))
                setup.destination = self.site.campaign.links().moderator[1:] + then
                setup.finished_with = form.text("token")
            elif form.text("token") != setup.finished_with:
                raise NoSuchLink
        return see_other(root_of(self.request) + setup.destination)

    def _refuse(self, form: PostedForm, *problems: Problem) -> Response:
        """Leads back to the page, so that Reload has nothing to send again."""
        id = self.setup.link.keep(Banner(problems=problems, typed=form.fields))
        return see_other(f"{self.home}?done={id}")


SettingUp = Annotated[SetupVisit, Depends(SetupVisit)]


async def _posted(visit: SettingUp) -> PostedForm:
    return await read_form(visit.request, visit.setup.secret, visit.setup.link, guards.BACKUP)


Posted = Annotated[PostedForm, Depends(_posted)]


@router.get("")
def choose(visit: SettingUp) -> Response:
    """Offer a new campaign or a restore."""
    return visit.page()


@router.post("/start")
def start(visit: SettingUp, form: Posted) -> Response:
    """Start a new campaign."""

    def create() -> None:
        Campaign.create(visit.site.path, name=parse_name(form.text("name")), start=form.text("start"))

    return visit.finish(form, create, then="")


@router.post("/restore")
def restore(visit: SettingUp, form: Posted) -> Response:
    """Restore a campaign from a backup."""
    keep_dice = bool(form.text("keep_dice"))
    return visit.finish(form, lambda: visit.site.restore(form.chosen("a backup"), keep_dice=keep_dice), then="/links")
