"""Events and places."""

from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import urlencode

from fastapi import APIRouter, Response

from loe.campaign.api import Outcome
from loe.campaign.site.losses import loss_from
from loe.campaign.site.moderator import ModeratorService, MonthBoundCampaign
from loe.engine.events import EVENTS
from loe.engine.events.battle_losses import PRIVATE
from loe.engine.events.command import EventCommand
from loe.modules.attached import WEAVES
from loe.rules.problems import Refused
from loe.web.moderator.deciding import PREFIX, decide
from loe.web.visits import Posted, Visit, Visiting

router = APIRouter(prefix=PREFIX)


_FIELDS = ("power", "event", "subject", "detail", "to", "reason")


class _Confirmation(NamedTuple):
    page: Response
    mark: str
    """It changes with each event and month."""


def _command(fields: Mapping[str, str]) -> EventCommand:
    power, event, subject, detail, to, reason = (fields.get(name, "") for name in _FIELDS)
    return EventCommand(power=power, event=event, subject=subject, detail=detail, to=to, reason=reason)


def _confirmation(visit: Visit, fields: Mapping[str, str]) -> _Confirmation | None:
    """Only for an event that takes something away. A faulty one has none: entering it says what is wrong."""
    command = _command(fields)
    try:
        view = loss_from(visit.site, command)
    except Refused:
        return None
    if not view.subject:
        return None
    shown = {name: fields.get(name, "") for name in _FIELDS}
    page = visit.page("moderator/loss.html", view, command=command, fields=shown)
    return _Confirmation(page, mark=f"{view.turn}.{view.subject.events_so_far}")


@router.get("/events")
def events(visit: Visiting, confirm: str = "") -> Response:
    """Once the event has happened, Back finds its confirmation gone."""
    if confirm and (asked := _confirmation(visit, visit.request.query_params)) and asked.mark == confirm:
        return asked.page
    story = ModeratorService(visit.site).story()
    return visit.page("moderator/events.html", story, events=EVENTS, weaves=WEAVES, private=PRIVATE)


@router.post("/events")
def event(visit: Visiting, form: Posted) -> Response:
    power, kind, subject, detail, reason = map(form.text, ("power", "event", "subject", "detail", "reason"))
    later = form.text("when") == "after orders"
    if not later and not form.text("confirmed") and (asked := _confirmation(visit, form.fields)):
        query = {name: form.text(name) for name in _FIELDS} | {"confirm": asked.mark}
        return visit.lead_to(f"/events?{urlencode(query)}")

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
