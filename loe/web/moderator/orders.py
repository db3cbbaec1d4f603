"""Orders that the moderator hands in for a player, with their receipts."""

from fastapi import APIRouter, Response

from loe.campaign import Campaign
from loe.campaign.services.receipts import receipt_lines
from loe.campaign.site.player import POST
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem, Refused
from loe.rules.text import join_with_and
from loe.web.moderator.deciding import PREFIX, files_or_text, lines_of
from loe.web.visits import Done, PostedInBulk, Visiting

router = APIRouter(prefix=PREFIX)


@router.get("/orders")
def orders(visit: Visiting) -> Response:
    return visit.page("moderator/orders.html", visit.site.page(lambda uow: uow.world), receipt_lines=receipt_lines)


@router.post("/orders")
def hand_in(visit: Visiting, form: PostedInBulk) -> Response:
    def act() -> Done:
        files = files_or_text(form, POST)
        if not files:
            raise Refused(Problem("no-files", "nothing came with the form; choose a file, or paste a post"))
        receipts = Campaign(visit.site.path).submit(
            files,
            power=form.text("power"),
            again=bool(form.text("again")),
            add=bool(form.text("add")),
            mapping=lines_of(form.text("map")),
            turn=show_turn(form.turn),
        )
        powers = dict.fromkeys(receipt.power for receipt in receipts)
        return Done(f"The orders of {join_with_and(powers)} are stored.", result=receipts)

    return visit.change(form, act, "/orders", orders)
