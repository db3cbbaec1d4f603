"""The public news: for anyone at the front page, and under each private link so that its tabs stay at hand."""

from fastapi import APIRouter, Request, Response

from loe.web.responses import render
from loe.web.visits import ChosenMonth, Visiting

router = APIRouter()


@router.get("/")
def public(request: Request, month: ChosenMonth) -> Response:
    return render(request, "news.html", view=request.app.state.site.news(month), layout="base.html", here="./")


@router.get("/p/{secret}/news")
def for_player(visit: Visiting, month: ChosenMonth) -> Response:
    return visit.page("news.html", visit.site.news(month, visit.holder), layout="player/base.html", here="news")


@router.get("/m/{secret}/news")
def for_moderator(visit: Visiting, month: ChosenMonth) -> Response:
    return visit.page("moderator/news.html", visit.site.news(month), layout="moderator/base.html", here="news")
