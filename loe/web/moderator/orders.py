"""The moderator's work on orders: handing in players' files and posts, and mending a power's list."""

from collections.abc import Callable, Iterable, Sequence

from fastapi import Response
from msgspec.structs import replace

from loe.campaign import Campaign, Upload, queries
from loe.campaign.services.receipts import Receipt, private_receipt, shown_list
from loe.engine.orders.arrivals import Merge
from loe.engine.orders.order_list import Verb
from loe.formats.file_types import PASTED
from loe.reports.document import Document
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem, Refused
from loe.rules.text import join_with_and
from loe.web.shared.fields import LIST_VERBS, edit_of
from loe.web.shared.templates import edited
from loe.web.visits import Done, ModeratorRouter, PostedForm, PostedInBulk, Visiting, lines_of

router = ModeratorRouter()


@router.get("/orders")
def orders(visit: Visiting) -> Response:
    """Show the form for handing in players' orders."""
    return visit.page("moderator/orders.html", visit.campaign.page(queries.world), private_receipt=_for_the_player)


def _for_the_player(receipt: Receipt, receipts: Iterable[Receipt]) -> Document:
    worded = (replace(each, warnings=tuple(map(Problem.for_page, each.warnings))) for each in receipts)
    return private_receipt(receipt, worded)


@router.post("/orders")
def hand_in(visit: Visiting, form: PostedInBulk) -> Response:
    """Store players' files and posts, and show their receipts."""

    def act(files: Sequence[Upload], answers: dict[str, Merge]) -> Done:
        if not files:
            raise Refused(Problem("no-files", "nothing came with the form; choose a file, or paste a post"))
        receipts = visit.campaign.submit(
            files,
            power=form.text("power"),
            again=form.has("again"),
            add=form.has("add"),
            answers=answers,
            mapping=lines_of(form.text("map")),
            turn=show_turn(form.turn),
        )
        powers = dict.fromkeys(receipt.power for receipt in receipts)
        return Done(f"The orders of {join_with_and(powers)} are stored.", result=receipts)

    return visit.send_orders(form, lambda: form.files_or_text(PASTED), act)


@router.get("/list")
def power_list(visit: Visiting, power: str = "") -> Response:
    """Show one power's list of orders, with its posts beside their readings."""
    if not power:
        return visit.lead_to("/orders")
    view = visit.campaign.page(lambda uow: shown_list(uow, uow.power(power)))
    return visit.page("moderator/list.html", view, listed=view.subject)


def _editing(verb: Verb) -> Callable[[Campaign, PostedForm], Done]:
    def edit_list(campaign: Campaign, form: PostedForm) -> Done:
        edit = edit_of(form.fields, verb)
        return edited(edit, campaign.edit_orders(form.text("power"), edit).warnings)

    return edit_list


for _verb in LIST_VERBS:
    router.change(f"/{_verb}")(_editing(_verb))
