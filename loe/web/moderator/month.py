"""The open month: who is ready, passes, the deadline, the news and the preview."""

from fastapi import APIRouter, Response

from loe.campaign.site.moderator import ModeratorService, MonthBoundCampaign
from loe.reports.dry_run import imminent_releases, warnings_of
from loe.web.moderator.deciding import PREFIX, decide
from loe.web.visits import Done, Posted, Visiting

router = APIRouter(prefix=PREFIX)


@router.get("")
def this_month(visit: Visiting) -> Response:
    return visit.page("moderator/month.html", ModeratorService(visit.site).open_month())


@router.post("/deadline")
def deadline(visit: Visiting, form: Posted) -> Response:
    told = "The deadline is set."
    return decide(visit, form, lambda game: game.set_deadline(form.text("deadline")), told=told, retry=this_month)


@router.post("/announce")
def announce(visit: Visiting, form: Posted) -> Response:
    told = "It will be in the news when the month is run."
    return decide(visit, form, lambda game: game.announce(form.text("news")), told=told, retry=this_month)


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
    return decide(visit, form, lambda game: game.withdraw_pass(form.text("power")), told=told, retry=this_month)


@router.post("/withdraw-deadline")
def withdraw_deadline(visit: Visiting, form: Posted) -> Response:
    told = "There is no deadline now."
    return decide(visit, form, MonthBoundCampaign.withdraw_deadline, told=told, retry=this_month)


@router.post("/withdraw-news")
def withdraw_news(visit: Visiting, form: Posted) -> Response:
    told = "It is out of this month's news."
    return decide(visit, form, lambda game: game.withdraw_news(form.text("line")), told=told, retry=this_month)


@router.get("/preview")
def preview(visit: Visiting) -> Response:
    view = ModeratorService(visit.site).open_month()
    soon = imminent_releases(view.subject)
    return visit.page("moderator/preview.html", view, soon=soon, warnings=warnings_of(view.subject))
