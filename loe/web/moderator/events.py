"""What the moderator makes happen or takes back: events, places, battles, voids and adjustments."""

from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import urlencode

from fastapi import APIRouter, Response

from loe.campaign import Campaign, queries
from loe.campaign.api import Outcome
from loe.campaign.services.battles import forces
from loe.engine.events import EVENTS
from loe.engine.events.command import PRIVATE, EventCommand
from loe.modules.attached import WEAVES
from loe.rules.numbers import parse_whole
from loe.rules.problems import Problem, Refused
from loe.rules.text import tidy
from loe.web.visits import (
    ChosenMonth,
    Done,
    Posted,
    Visit,
    Visiting,
)

router = APIRouter()

_EVENT_FIELDS = ("power", "event", "subject", "detail", "to", "reason", "battle")


class _Confirmation(NamedTuple):
    page: Response
    mark: str
    """It changes with each event and month."""


def _command(fields: Mapping[str, str]) -> EventCommand:
    power, event, subject, detail, to, reason, battle = (fields.get(name, "") for name in _EVENT_FIELDS)
    return EventCommand(power=power, event=event, subject=subject, detail=detail, to=to, reason=reason, battle=battle)


def _confirmation(visit: Visit, fields: Mapping[str, str]) -> _Confirmation | None:
    """The page that asks before an event takes something away. A faulty event has none: entering it says why."""
    command = _command(fields)
    try:
        view = visit.campaign.page(queries.loss_from, command)
    except Refused:
        return None
    if not view.subject:
        return None
    shown = {name: fields.get(name, "") for name in _EVENT_FIELDS}
    page = visit.page("moderator/loss.html", view, command=command, fields=shown)
    return _Confirmation(page, mark=f"{view.turn}.{view.subject.events_so_far}")


@router.get("/events")
def events(visit: Visiting, confirm: str = "") -> Response:
    """Show the month's events and places, or the confirmation of a loss that has yet to happen."""
    if confirm and (asked := _confirmation(visit, visit.request.query_params)) and asked.mark == confirm:
        return asked.page
    story = visit.campaign.page(queries.month_events)
    return visit.page("moderator/events.html", story, events=EVENTS, weaves=WEAVES, private=PRIVATE)


@router.post("/events")
def event(visit: Visiting, form: Posted) -> Response:
    """Enter an event, after a confirmation if it takes something away."""
    power, kind, subject, detail, reason = map(form.text, ("power", "event", "subject", "detail", "reason"))
    later = form.text("when") == "after orders"
    if not later and not form.text("confirmed") and (asked := _confirmation(visit, form.fields)):
        query = {name: form.text(name) for name in _EVENT_FIELDS} | {"confirm": asked.mark}
        return visit.lead_to(f"/events?{urlencode(query)}")

    def enter(campaign: Campaign) -> Outcome[list[str]]:
        to, battle = form.text("to"), form.text("battle")
        return campaign.event(power, kind, subject, detail, reason=reason, to=to, after_orders=later, battle=battle)

    told = "The event will happen after the month's orders." if later else "The event has happened."
    return visit.decide(form, enter, told=told, then="/events", retry=events, in_full=True)


@router.post("/withdraw")
def withdraw(visit: Visiting, form: Posted) -> Response:
    """Take back an event that waits for the orders."""
    cells = map(form.text, ("Power", "Event", "Subject", "Detail"))

    def take_back(campaign: Campaign) -> Outcome[list[str]]:
        return campaign.withdraw_event(*cells, to=form.text("To"))

    return visit.decide(form, take_back, told="It is withdrawn.", then="/events", retry=events)


@router.post("/void-event")
def void_event(visit: Visiting, form: Posted) -> Response:
    """Take back an event that has happened."""

    def take_back(campaign: Campaign) -> Outcome[list[str]]:
        return campaign.void_event(form.text("id"), form.text("because"))

    return visit.decide(form, take_back, told="The event is taken back.", then="/events", retry=events, in_full=True)


@router.post("/tell")
def tell(visit: Visiting, form: Posted) -> Response:
    """Put a private word into a power's next report."""

    def enter(campaign: Campaign) -> Outcome[list[str]]:
        return campaign.tell(form.text("whom"), form.text("word"), about=form.text("about"))

    page = "/results" if form.text("from") == "results" else "/preview"
    return visit.decide(
        form, enter, told="It will be in that power's next report.", then=page, retry=events, in_full=True
    )


@router.post("/places")
def place(visit: Visiting, form: Posted) -> Response:
    """Set a place's weave and jamming."""
    name, weave, jamming, reason = map(form.text, ("place", "weave", "jamming", "why"))

    def set_place(campaign: Campaign) -> Outcome[list[str]]:
        return campaign.place(name, weave=weave, jamming=jamming, reason=reason)

    return visit.decide(form, set_place, told="The place is recorded.", then="/events", retry=events, in_full=True)


@router.get("/forces")
def all_forces(visit: Visiting) -> Response:
    """Show every power's forces."""
    return visit.page("forces.html", visit.campaign.page(forces), layout="moderator/base.html")


@router.get("/battles")
def battles(visit: Visiting) -> Response:
    """Show the month's battles and their reports."""
    return visit.page("moderator/battles.html", visit.campaign.page(queries.month_battles))


@router.post("/battles")
def declare_battle(visit: Visiting, form: Posted) -> Response:
    """Declare or change a battle."""

    def declare(campaign: Campaign) -> Outcome[list[str]]:
        return campaign.battle(form.text("battle"), place=form.text("place"), phases=form.text("phases"))

    return visit.decide(form, declare, told="The battle is recorded.", then="/battles", retry=battles, in_full=True)


@router.post("/withdraw-battle")
def withdraw_battle(visit: Visiting, form: Posted) -> Response:
    """Take back the declaration of a battle."""

    def take_back(campaign: Campaign) -> Outcome[list[str]]:
        return campaign.withdraw_battle(form.text("battle"))

    return visit.decide(form, take_back, told="The battle is withdrawn.", then="/battles", retry=battles)


@router.get("/settle")
def phases(visit: Visiting, phase: str = "") -> Response:
    """Show the phases that can be settled, with a rehearsal of the chosen one."""
    return visit.page("moderator/settle.html", visit.campaign.page(queries.phases, phase))


@router.post("/settle")
def settle(visit: Visiting, form: Posted) -> Response:
    """Settle one phase for good."""
    phase = form.text("phase")
    return visit.decide(
        form,
        lambda campaign: campaign.settle(phase, allow_unread=bool(form.text("allow_unread"))),
        told=f"{phase} is settled. Its report is ready to post.",
        then="/settle",
        retry=lambda visit: phases(visit, phase),
    )


@router.get("/corrections")
def corrections(visit: Visiting, month: ChosenMonth, order: str = "") -> Response:
    """Show a past month's orders, with what voiding the chosen one would do."""
    return visit.page("moderator/corrections.html", visit.campaign.page(queries.void_preview, month, order))


@router.post("/void")
def void(visit: Visiting, form: Posted) -> Response:
    """Void an order."""

    def act() -> Done:
        campaign = visit.campaign.during(form.turn)
        row = parse_whole(form.text("row"))
        outcome = campaign.void(
            form.text("power"), form.text("month"), row, form.text("reason"), file=form.text("sent")
        )
        relied = (f"This relied on it, and stands until it is voided too: {each}" for each in outcome.value.dependents)
        return Done("The order is void.", outcome.warnings, lines=[*outcome.value.effects, *relied])

    return visit.change(form, act, "/corrections")


@router.post("/adjust")
def adjust(visit: Visiting, form: Posted) -> Response:
    """Add to a power's balances, or remove from them."""

    def enter(campaign: Campaign) -> Outcome[list[str]]:
        add = tidy(form.text("add"))
        remove = tidy(form.text("remove"))
        if not add and not remove:
            raise Refused(Problem("unreadable", "say what to add or to remove, as in 5 Ether"))
        return campaign.adjust(form.text("power"), add=add, remove=remove, reason=form.text("why"))

    return visit.decide(
        form,
        enter,
        told="The balance is adjusted.",
        then="/corrections",
        retry=lambda visit: corrections(visit, month=None),
        in_full=True,
    )
