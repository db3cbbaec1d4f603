"""Running and undoing a turn, and what it gave."""

from urllib.parse import urlencode

from fastapi import APIRouter, Response

from loe.campaign.api import Outcome
from loe.campaign.site.moderator import ModeratorService, MonthBoundCampaign
from loe.rules.calendar import show_turn
from loe.web.moderator.deciding import PREFIX, decide
from loe.web.moderator.month import this_month
from loe.web.visits import ChosenMonth, Posted, Visit, Visiting, download

router = APIRouter(prefix=PREFIX)


def _confirm(visit: Visit, what: str, month: int | None) -> Response:
    """Its address names the month that was open, so that Back and Reload never offer to do the same to the next."""
    view = ModeratorService(visit.site).open_month()
    if month is None:
        return visit.lead_to(f"/{what}?{urlencode({'month': show_turn(view.turn)})}")
    if month != view.turn:
        return visit.page("moderator/outdated.html", view, month=month)
    world = view.subject.world
    early = [power.name for power in world.playing if world.submission(power).is_sent]
    return visit.page(f"moderator/{what}.html", view, early=early)


@router.get("/run")
def confirm_run(visit: Visiting, month: ChosenMonth) -> Response:
    return _confirm(visit, "run", month)


@router.post("/run")
def run(visit: Visiting, form: Posted) -> Response:
    told = f"{show_turn(form.turn)} has been run."
    allow_missing = bool(form.text("allow_missing"))

    # A stale page is not offered the next month's button in place of its own.
    def retry(visit: Visit) -> Response:
        return this_month(visit) if visit.problems[0].code == "wrong-turn" else confirm_run(visit, form.turn)

    return decide(
        visit, form, lambda game: game.turn(allow_missing=allow_missing), told=told, then="/results", retry=retry
    )


@router.get("/undo")
def confirm_undo(visit: Visiting, month: ChosenMonth) -> Response:
    return _confirm(visit, "undo", month)


@router.post("/undo")
def undo(visit: Visiting, form: Posted) -> Response:
    def take_back(game: MonthBoundCampaign) -> Outcome[str]:
        return game.undo(form.text("reason"), discard_later=bool(form.text("discard_later")))

    def retry(visit: Visit) -> Response:
        return this_month(visit) if visit.problems[0].code == "wrong-turn" else confirm_undo(visit, form.turn)

    told = f"{show_turn(form.turn - 1)} is undone, and open again."
    return decide(visit, form, take_back, told=told, retry=retry)


@router.get("/results")
def results(visit: Visiting, month: ChosenMonth) -> Response:
    return visit.page("moderator/results.html", ModeratorService(visit.site).results(month))


@router.get("/workbooks")
def workbooks(visit: Visiting) -> Response:
    return download(ModeratorService(visit.site).workbooks(), "application/zip")
