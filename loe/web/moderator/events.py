"""What the moderator makes happen or takes back: events, places, battles, voids and adjustments."""

from collections.abc import Mapping
from urllib.parse import urlencode

from fastapi import Response
from msgspec import convert

from loe.campaign import Campaign, queries
from loe.campaign.queries import Loss, PageData
from loe.campaign.services.battles import forces
from loe.engine.events import EVENTS
from loe.engine.events.command import PRIVATE, EventCommand
from loe.modules.protocol import WEAVES
from loe.rules.numbers import parse_whole
from loe.rules.problems import Problem, Refused
from loe.rules.text import join_with_and, name_key
from loe.web.moderator.month import ruling_fields
from loe.web.visits import ChosenMonth, Done, ModeratorRouter, Posted, PostedForm, Visit, Visiting, told

router = ModeratorRouter()
router.show("/corrections", "moderator/corrections.html", queries.VoidPreview, "month", "order")
router.show("/forces", "forces.html", forces, layout="moderator/base.html")
router.command(
    "/withdraw", Campaign.withdraw_event, "Power", "Event", "Subject", "Detail", to="To", says="It will not happen."
)
router.command("/void-event", Campaign.void_event, "id", "because", says="The event is taken back.")
router.command(
    "/places", Campaign.place, "place", weave="weave", jamming="jamming", reason="why", says="The place is recorded."
)
router.command("/withdraw-battle", Campaign.withdraw_battle, "withdrawn", says="The battle is withdrawn.")


def _event_fields(typed: Mapping[str, str]) -> dict[str, str]:
    return {name: typed.get(name, "") for name in ("power", "event", "subject", "detail", "to", "reason", "battle")}


def _loss(visit: Visit, fields: Mapping[str, str]) -> PageData[Loss] | None:
    """Try an event for what it takes away. A faulty one takes nothing: entering it says why."""
    try:
        return visit.campaign.page(Loss, convert(fields, EventCommand))
    except Refused:
        return None


@router.get("/events")
def events(visit: Visiting, confirm: str = "") -> Response:
    """Show the month's events and places, or the confirmation of a loss that has yet to happen."""
    fields = _event_fields(visit.request.query_params)
    if confirm and (view := _loss(visit, fields)) and view.subject and view.subject.moment == confirm:
        return visit.page("moderator/loss.html", view, fields=fields)
    visit.typed = visit.typed or ({} if confirm else fields)
    story = visit.campaign.page(queries.MonthEvents)
    return visit.page("moderator/events.html", story, events=EVENTS, weaves=WEAVES, private=PRIVATE)


@router.post("/events")
def event(visit: Visiting, form: Posted) -> Response:
    """Enter an event, after a confirmation if it takes something away."""
    fields = _event_fields(form.fields)
    later = form.text("when") == "after orders"
    if not later and not form.has("confirmed") and (view := _loss(visit, fields)) and view.subject:
        return visit.lead_to(f"/events?{urlencode(fields | {'confirm': view.subject.moment})}")

    def act() -> Done:
        outcome = visit.campaign.during(form.turn).event(**fields, after_orders=later)
        return told("The event will happen after the month's orders." if later else "The event has happened.", outcome)

    return visit.change(form, act, "/events")


@router.get("/battles")
def battles(visit: Visiting, month: ChosenMonth, report: str = "") -> Response:
    """Show the open month's battles and phases, and one report of any month."""
    return visit.page("moderator/battles.html", visit.campaign.page(queries.War, month), title=report)


@router.change("/battles")
def declare_battle(campaign: Campaign, form: PostedForm) -> Done:
    """Declare a battle or, if the form says that it means to, change one."""
    name = form.text("battle")
    for old in () if form.has("change") else campaign.status().value.battles:
        if name_key(old.name) == name_key(name):
            declared = f"{old.name} is declared already, at {old.place}, with {join_with_and(old.phases)}"
            raise Refused(Problem("exists", f"{declared}; choose another name, or tick the box to change it"))
    return told("The battle is recorded.", campaign.battle(name, place=form.text("place"), phases=form.text("phases")))


@router.get("/settle")
def confirm_settle(visit: Visiting, phase: str = "") -> Response:
    """Show a rehearsal of settling a phase, with the questions that it waits for."""
    view = visit.campaign.page(queries.rehearsal, phase)
    if not view.subject:
        return battles(visit, month=None) if visit.problems else visit.lead_to("/battles")
    return visit.page("moderator/settle.html", view, shown=ruling_fields)


@router.change("/settle", then="/battles")
def settle(campaign: Campaign, form: PostedForm) -> Done:
    """Settle one phase for good."""
    phase = form.text("phase")
    outcome = campaign.settle(phase, allow_unread=form.has("allow_unread"), allow_new_dice=form.has("allow_new_dice"))
    return told(f"{phase} is settled. Its report is ready to post.", outcome)


@router.change("/void")
def void(campaign: Campaign, form: PostedForm) -> Done:
    """Void an order."""
    row = parse_whole(form.text("row"))
    outcome = campaign.void(form.text("owner"), form.text("month"), row, form.text("reason"), file=form.text("sent"))
    relied = (f"This relied on it, and stands until it is voided too: {each}" for each in outcome.value.dependents)
    return Done("The order is void.", outcome.warnings, lines=[*outcome.value.effects, *relied])


@router.change("/adjust")
def adjust(campaign: Campaign, form: PostedForm) -> Done:
    """Add to a power's balances, or remove from them."""
    power, add, remove, reason = (form.text(name).strip() for name in ("power", "add", "remove", "why"))
    if not add and not remove:
        raise Refused(Problem("unreadable", "say what to add or to remove, as in 5 Ether"))
    return told("The balance is adjusted.", campaign.adjust(power, add=add, remove=remove, reason=reason))
