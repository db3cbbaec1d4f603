"""What the moderator's pages share: their address, and how a form becomes a use case."""

from collections.abc import Callable
from typing import Any

from fastapi import Response

from loe.campaign.api import Outcome
from loe.campaign.site.moderator import ModeratorService, MonthBoundCampaign
from loe.web.visits import Done, PostedForm, Visit

PREFIX = "/m/{secret}"


def decide(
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
