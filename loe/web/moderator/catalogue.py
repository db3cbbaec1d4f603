"""The catalogue of what powers can hold and buy."""

from fastapi import APIRouter, Response

from loe.campaign.site import records
from loe.campaign.site.moderator import ModeratorService
from loe.rules.text import plural
from loe.web.moderator.deciding import PREFIX, XLSX
from loe.web.visits import Done, Posted, Visiting, download

router = APIRouter(prefix=PREFIX)


@router.get("/catalogue")
def catalogue(visit: Visiting) -> Response:
    return visit.page("moderator/catalogue.html", visit.site.page(lambda uow: uow.world.catalogue))


@router.get("/catalogue-sheet")
def sheet(visit: Visiting) -> Response:
    return download(records.catalogue_sheet(visit.site), XLSX)


@router.post("/catalogue")
def import_catalogue(visit: Visiting, form: Posted) -> Response:
    def act() -> Done:
        game = ModeratorService(visit.site).campaign_at(form.turn)
        is_trial = bool(form.text("dry_run"))
        outcome = game.import_catalogue(form.chosen("your catalogue"), dry_run=is_trial)
        count = plural(len(outcome.value), "item")
        if is_trial:
            return Done(f"It would have {count}. Nothing has changed yet.", outcome.warnings, result=outcome.value)
        return Done(f"The catalogue has {count}.", outcome.warnings)

    return visit.change(form, act, "/catalogue")
