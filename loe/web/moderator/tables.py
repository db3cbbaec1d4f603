"""The result tables that the resolution modules point to."""

from fastapi import APIRouter, Response

from loe.campaign.site.moderator import ModeratorService
from loe.modules.table_import import table_names
from loe.rules import limits
from loe.rules.text import plural
from loe.web.moderator.deciding import PREFIX
from loe.web.visits import Done, Posted, Visiting

router = APIRouter(prefix=PREFIX)


@router.get("/tables")
def tables(visit: Visiting) -> Response:
    view = visit.site.page(lambda uow: uow.tables_of(uow.world))
    return visit.page("moderator/tables.html", view, wanted=table_names(), upwards=limits.NUMBER)


@router.post("/tables")
def import_table(visit: Visiting, form: Posted) -> Response:
    def act() -> Done:
        game = ModeratorService(visit.site).campaign_at(form.turn)
        outcome = game.import_table(form.text("name"), form.chosen("a table"))
        table = outcome.value
        return Done(f"Imported {table.name}, with {plural(len(table.entries), 'result')}.", outcome.warnings)

    return visit.change(form, act, "/tables", tables)
