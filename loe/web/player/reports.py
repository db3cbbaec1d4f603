"""What is to come, what has been, and what a spell would do."""

from fastapi import APIRouter, Response

from loe.reports.calendar import calendar_of
from loe.reports.forecast import forecast_of
from loe.reports.spell_trial import try_spell
from loe.rules.area import CLASSES, people_covered
from loe.rules.problems import Refused
from loe.rules.text import tidy
from loe.web.player.own import PREFIX, player
from loe.web.visits import ChosenMonth, Visiting

router = APIRouter(prefix=PREFIX)


@router.get("/plan")
def plan(visit: Visiting) -> Response:
    view = player(visit).data()
    return visit.page("player/plan.html", view, forecast=forecast_of(view.subject.power_view, view.subject.submission))


@router.get("/calendar")
def calendar(visit: Visiting) -> Response:
    view = player(visit).data()
    forecast = forecast_of(view.subject.power_view, view.subject.submission)
    return visit.page("player/calendar.html", view, calendar=calendar_of(forecast))


@router.get("/forces")
def forces(visit: Visiting) -> Response:
    return visit.page("forces.html", player(visit).forces(), layout="player/base.html")


@router.get("/results")
def results(visit: Visiting, month: ChosenMonth) -> Response:
    view = player(visit).results(month)
    report = view.subject.content
    rows = {result.id: result.row for result in report.results} if report else {}
    sentences = dict(zip(rows, player(visit).in_full(rows.values()), strict=True))
    return visit.page("player/results.html", view, sentences=sentences)


@router.get("/spell")
def spell(visit: Visiting, mage: str = "", magic: str = "", aoe: str = "", doomsday: str = "") -> Response:
    view = player(visit).orders()
    if view.is_retired:
        return visit.lead_to("")
    options = "doomsday" if doomsday else ""
    visit.typed = {"Mage": tidy(mage), "Magic": tidy(magic), "AoE": tidy(aoe), "Options": options}
    cells = {column: text for column, text in visit.typed.items() if text}
    trial = None
    if "Mage" in cells and "Magic" in cells:
        try:
            trial = try_spell(view.subject.power_view, view.subject.submission, cells)
        except Refused as refusal:
            visit.problems = refusal.problems
    classes = {name: people_covered(number) for number, name in enumerate(CLASSES)}
    return visit.page("player/spell.html", view, trial=trial, classes=classes)
