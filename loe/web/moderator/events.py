"""Events and places."""

from fastapi import APIRouter, Response

from loe.campaign.api import Outcome
from loe.campaign.site.moderator import ModeratorService, MonthBoundCampaign
from loe.engine.events import EVENTS
from loe.modules.attached import WEAVES
from loe.web.moderator.deciding import PREFIX, decide
from loe.web.visits import Posted, Visiting

router = APIRouter(prefix=PREFIX)


@router.get("/events")
def events(visit: Visiting) -> Response:
    return visit.page("moderator/events.html", ModeratorService(visit.site).story(), events=EVENTS, weaves=WEAVES)


@router.post("/events")
def event(visit: Visiting, form: Posted) -> Response:
    power, kind, subject, detail, reason = map(form.text, ("power", "event", "subject", "detail", "reason"))
    later = form.text("when") == "after orders"

    def enter(game: MonthBoundCampaign) -> Outcome[list[str]]:
        return game.event(power, kind, subject, detail, reason=reason, to=form.text("to"), after_orders=later)

    told = "The event will happen after the month's orders." if later else "The event has happened."
    return decide(visit, form, enter, told=told, then="/events", retry=events, in_full=True)


@router.post("/withdraw")
def withdraw(visit: Visiting, form: Posted) -> Response:
    cells = map(form.text, ("Power", "Event", "Subject", "Detail"))

    def take_back(game: MonthBoundCampaign) -> Outcome[list[str]]:
        return game.withdraw_event(*cells, to=form.text("To"))

    return decide(visit, form, take_back, told="It is withdrawn.", then="/events", retry=events)


@router.post("/void-event")
def void_event(visit: Visiting, form: Posted) -> Response:
    def take_back(game: MonthBoundCampaign) -> Outcome[list[str]]:
        return game.void_event(form.text("id"), form.text("because"))

    return decide(visit, form, take_back, told="The event is taken back.", then="/events", retry=events, in_full=True)


@router.post("/tell")
def tell(visit: Visiting, form: Posted) -> Response:
    def enter(game: MonthBoundCampaign) -> Outcome[list[str]]:
        return game.tell(form.text("whom"), form.text("word"), about=form.text("about"))

    page = "/results" if form.text("from") == "results" else "/preview"
    return decide(
        visit, form, enter, told="It will be in that power's next report.", then=page, retry=events, in_full=True
    )


@router.post("/places")
def place(visit: Visiting, form: Posted) -> Response:
    name, weave, jamming, reason = map(form.text, ("place", "weave", "jamming", "why"))

    def set_place(game: MonthBoundCampaign) -> Outcome[list[str]]:
        return game.place(name, weave=weave, jamming=jamming, reason=reason)

    return decide(visit, form, set_place, told="The place is recorded.", then="/events", retry=events, in_full=True)
