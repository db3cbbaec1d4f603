"""The moderator's pages."""

from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, Response

from loe.campaign.api import Outcome
from loe.campaign.site.moderator import ModeratorService, MonthBoundCampaign
from loe.engine.events import EVENTS
from loe.modules.attached import WEAVES
from loe.reports.dry_run import imminent_releases, warnings_of
from loe.rules.calendar import show_turn
from loe.web.visits import ChosenMonth, Done, Posted, PostedForm, Visit, Visiting, download

router = APIRouter(prefix="/m/{secret}")


def _decide(
    visit: Visit,
    form: PostedForm,
    use_case: Callable[[MonthBoundCampaign], Outcome[Any]],
    *,
    told: str,
    then: str = "",
    retry: Callable[[Visit], Response],
    in_full: bool = False,
) -> Response:
    """Says `told` on the page `then`, or shows `retry` with the refusal.

    `in_full` also shows the lines in which the use case tells what it did.
    """

    def act() -> Done:
        outcome = use_case(ModeratorService(visit.site).campaign_at(form.turn))
        return Done(told, outcome.warnings, lines=outcome.value if in_full else ())

    return visit.change(form, act, then, retry)


@router.get("")
def this_month(visit: Visiting) -> Response:
    return visit.page("moderator/month.html", ModeratorService(visit.site).open_month())


@router.post("/deadline")
def deadline(visit: Visiting, form: Posted) -> Response:
    told = "The deadline is set."
    return _decide(visit, form, lambda game: game.set_deadline(form.text("deadline")), told=told, retry=this_month)


@router.post("/announce")
def announce(visit: Visiting, form: Posted) -> Response:
    told = "It will be in the news when the month is run."
    return _decide(visit, form, lambda game: game.announce(form.text("news")), told=told, retry=this_month)


@router.post("/pass")
def pass_power(visit: Visiting, form: Posted) -> Response:
    def act() -> Done:
        game = ModeratorService(visit.site).campaign_at(form.turn)
        outcome = game.pass_power(form.text("power"), form.text("reason"), set_aside=bool(form.text("set_aside")))
        return Done(outcome.value)

    return visit.change(form, act, "", this_month)


@router.post("/withdraw-pass")
def withdraw_pass(visit: Visiting, form: Posted) -> Response:
    told = "The pass is taken back."
    return _decide(visit, form, lambda game: game.withdraw_pass(form.text("power")), told=told, retry=this_month)


@router.post("/withdraw-deadline")
def withdraw_deadline(visit: Visiting, form: Posted) -> Response:
    told = "There is no deadline now."
    return _decide(visit, form, MonthBoundCampaign.withdraw_deadline, told=told, retry=this_month)


@router.post("/withdraw-news")
def withdraw_news(visit: Visiting, form: Posted) -> Response:
    told = "It is out of this month's news."
    return _decide(visit, form, lambda game: game.withdraw_news(form.text("line")), told=told, retry=this_month)


@router.get("/preview")
def preview(visit: Visiting) -> Response:
    view = ModeratorService(visit.site).open_month()
    soon = imminent_releases(view.subject)
    return visit.page("moderator/preview.html", view, soon=soon, warnings=warnings_of(view.subject))


@router.get("/rulings")
def rulings(visit: Visiting) -> Response:
    return visit.page("moderator/rulings.html", ModeratorService(visit.site).open_month())


@router.post("/rulings")
def rule(visit: Visiting, form: Posted) -> Response:
    def enter(game: MonthBoundCampaign) -> Outcome[list[str]]:
        question, answer, reason = map(form.text, ("question", "answer", "reason"))
        return game.rule(question, answer, reason, price=form.text("price"), count=form.text("count"), prefilled=True)

    return _decide(visit, form, enter, told="Your ruling is stored.", then="/rulings", retry=rulings, in_full=True)


@router.get("/events")
def events(visit: Visiting) -> Response:
    return visit.page("moderator/events.html", ModeratorService(visit.site).story(), events=EVENTS, weaves=WEAVES)


@router.post("/events")
def event(visit: Visiting, form: Posted) -> Response:
    power, kind, subject, detail, reason = map(form.text, ("power", "event", "subject", "detail", "reason"))
    later = form.text("when") == "after orders"

    def enter(game: MonthBoundCampaign) -> Outcome[list[str]]:
        return game.event(power, kind, subject, detail, reason=reason, after_orders=later)

    told = "The event will happen after the month's orders." if later else "The event has happened."
    return _decide(visit, form, enter, told=told, then="/events", retry=events, in_full=True)


@router.post("/withdraw")
def withdraw(visit: Visiting, form: Posted) -> Response:
    cells = map(form.text, ("Power", "Event", "Subject", "Detail"))
    return _decide(
        visit, form, lambda game: game.withdraw_event(*cells), told="It is withdrawn.", then="/events", retry=events
    )


@router.post("/places")
def place(visit: Visiting, form: Posted) -> Response:
    name, weave, jamming, reason = map(form.text, ("place", "weave", "jamming", "why"))

    def set_place(game: MonthBoundCampaign) -> Outcome[list[str]]:
        return game.place(name, weave=weave, jamming=jamming, reason=reason)

    return _decide(visit, form, set_place, told="The place is recorded.", then="/events", retry=events, in_full=True)


@router.get("/run")
def confirm_run(visit: Visiting) -> Response:
    return visit.page("moderator/run.html", ModeratorService(visit.site).open_month())


@router.post("/run")
def run(visit: Visiting, form: Posted) -> Response:
    told = f"{show_turn(form.turn)} has been run."
    allow_missing = bool(form.text("allow_missing"))

    # A stale page is not offered the next month's button in place of its own.
    def retry(visit: Visit) -> Response:
        return this_month(visit) if visit.problems[0].code == "wrong-turn" else confirm_run(visit)

    return _decide(
        visit, form, lambda game: game.turn(allow_missing=allow_missing), told=told, then="/results", retry=retry
    )


@router.get("/undo")
def confirm_undo(visit: Visiting) -> Response:
    view = ModeratorService(visit.site).open_month()
    world = view.subject.world
    early = [power.name for power in world.playing if world.submission(power).is_sent]
    return visit.page("moderator/undo.html", view, early=early)


@router.post("/undo")
def undo(visit: Visiting, form: Posted) -> Response:
    def take_back(game: MonthBoundCampaign) -> Outcome[str]:
        return game.undo(form.text("reason"), discard_later=bool(form.text("discard_later")))

    def retry(visit: Visit) -> Response:
        return this_month(visit) if visit.problems[0].code == "wrong-turn" else confirm_undo(visit)

    told = f"{show_turn(form.turn - 1)} is undone, and open again."
    return _decide(visit, form, take_back, told=told, retry=retry)


@router.get("/results")
def results(visit: Visiting, month: ChosenMonth) -> Response:
    return visit.page("moderator/results.html", ModeratorService(visit.site).results(month))


@router.get("/workbooks")
def workbooks(visit: Visiting) -> Response:
    return download(ModeratorService(visit.site).workbooks(), "application/zip")


@router.get("/links")
def links(visit: Visiting) -> Response:
    return visit.page("moderator/links.html", ModeratorService(visit.site).links())


@router.post("/links")
def renew_link(visit: Visiting, form: Posted) -> Response:
    def act() -> Done:
        ModeratorService(visit.site).renew_link(form.text("power"))
        return Done(f"{form.text('power')} has a new link, and any earlier one no longer works.")

    return visit.change(form, act, "/links", links)
