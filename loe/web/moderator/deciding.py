"""What the moderator's pages share: their address, and how a form becomes a use case."""

from collections.abc import Callable
from typing import Any

from fastapi import Response

from loe.campaign.api import Outcome, Upload
from loe.campaign.site.moderator import ModeratorService, MonthBoundCampaign
from loe.web.visits import Done, PostedForm, Visit

PREFIX = "/m/{secret}"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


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

    `in_full` also shows the lines in which the use case tells what it did. If there are none, it did nothing.
    """

    def act() -> Done:
        outcome = use_case(ModeratorService(visit.site).campaign_at(form.turn))
        if in_full and not outcome.value:
            return Done("It was like that already, so nothing changed.", outcome.warnings)
        return Done(told, outcome.warnings, lines=outcome.value if in_full else ())

    return visit.change(form, act, then, retry)


def files_or_text(form: PostedForm, name: str) -> list[Upload]:
    """The files that were chosen, and whatever was pasted as one more of that name."""
    pasted = [Upload(name, form.text("text").encode())] if form.text("text").strip() else []
    return [*form.files, *pasted]


def lines_of(*texts: str) -> list[str]:
    return [line.strip() for text in texts for line in text.splitlines() if line.strip()]
