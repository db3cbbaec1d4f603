"""The campaign's name and its house rules."""

from fastapi import APIRouter, Response

from loe.campaign.site.rule_form import rule_form, save_rules
from loe.rules.problems import Problem, Refused, Unreadable
from loe.web.moderator.deciding import PREFIX
from loe.web.visits import Done, PostedInBulk, Visit, Visiting

router = APIRouter(prefix=PREFIX)


@router.get("/rules")
def house_rules(visit: Visiting) -> Response:
    return visit.page("moderator/house_rules.html", rule_form(visit.site))


@router.post("/rules")
def save(visit: Visiting, form: PostedInBulk) -> Response:
    def act() -> Done:
        try:
            changes = save_rules(visit.site, form.fields)
        except Unreadable as error:
            raise Refused(Problem("unreadable", str(error))) from None
        told = "The change counts from now on." if changes else "The rules were like that already, so nothing changed."
        return Done(told, lines=changes)

    # Filled in again, an older form would take back whatever was changed since.
    def retry(visit: Visit) -> Response:
        if visit.problems[0].code == "changed":
            visit.typed = {}
        return house_rules(visit)

    return visit.change(form, act, "/rules", retry)
