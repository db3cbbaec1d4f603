"""The moderator's month: who is ready, the preview, running it, its results and undoing it."""

from urllib.parse import urlencode

from fastapi import Response
from msgspec.structs import replace

from loe.campaign import Campaign, queries
from loe.campaign.publication import moderator_data
from loe.campaign.services.undo import preview_undo
from loe.engine.model.records import Report, Result, Status
from loe.engine.phases.month import Month
from loe.reports.dry_run import releases_table, warnings_table
from loe.rules.calendar import show_turn
from loe.web.moderator.rulings import ruling_fields
from loe.web.visits import ChosenMonth, Done, ModeratorRouter, PostedForm, Visiting, download, told

router = ModeratorRouter()


@router.get("")
def this_month(visit: Visiting, power: str = "") -> Response:
    """Show who is ready and what the month waits for, with last month's news or one power's report to post."""
    return visit.page(
        "moderator/month.html", visit.campaign.page(queries.overview, power), shown=ruling_fields, power=power
    )


@router.change("/deadline")
def deadline(campaign: Campaign, form: PostedForm) -> Done:
    """Set the month's deadline."""
    return told("The deadline is set.", campaign.set_deadline(form.text("deadline")))


@router.change("/withdraw-deadline")
def withdraw_deadline(campaign: Campaign, _: PostedForm) -> Done:
    """Remove the deadline."""
    return told("There is no deadline now.", campaign.withdraw_deadline())


@router.change("/announce")
def announce(campaign: Campaign, form: PostedForm) -> Done:
    """Add a line to the month's news."""
    return told("It will be in the news when the month is run.", campaign.announce(form.text("news")))


@router.change("/withdraw-news")
def withdraw_news(campaign: Campaign, form: PostedForm) -> Done:
    """Take a line out of the news."""
    return told("It is out of this month's news.", campaign.withdraw_news(form.text("line")))


@router.change("/pass")
def pass_power(campaign: Campaign, form: PostedForm) -> Done:
    """Let the month run without waiting for a power."""
    return Done(campaign.pass_power(form.text("power"), form.text("reason"), set_aside=form.has("set_aside")).value)


@router.change("/withdraw-pass")
def withdraw_pass(campaign: Campaign, form: PostedForm) -> Done:
    """Take back a pass."""
    return told("The pass is taken back.", campaign.withdraw_pass(form.text("power")))


@router.change("/run", then="")
def run(campaign: Campaign, form: PostedForm) -> Done:
    """Run the month."""
    outcome = campaign.turn(allow_missing=form.has("allow_missing"), allow_unread=form.has("allow_unread"))
    return told(f"{show_turn(form.turn)} has been run.", outcome)


@router.get("/preview")
def preview(visit: Visiting, power: str = "") -> Response:
    """Show one power's part of the dry run."""
    view = visit.campaign.page(moderator_data)
    data = view.subject
    troubles = _troubles(data.preview)
    power = power if power in troubles else next(iter(troubles), "")
    return visit.page(
        "moderator/preview.html",
        view,
        troubles=troubles,
        report=_problems_first(data.preview, power),
        soon=releases_table(data, power),
        warnings=warnings_table(data, power, word=lambda problem: str(problem.for_page())),
    )


@router.get("/results")
def results(visit: Visiting, month: ChosenMonth, power: str = "") -> Response:
    """Show one power's results of a month."""
    view = visit.campaign.page(queries.past_results, month)
    if not (played := view.subject.content):
        return visit.page("moderator/results.html", view, report=None)
    troubles = _troubles(played)
    report = _problems_first(played, power if power in troubles else next(iter(troubles), ""))
    return visit.page("moderator/results.html", view, troubles=troubles, report=report)


def _is_troubled(result: Result) -> bool:
    return bool(result.problems or result.warnings) or result.status is Status.RULING


def _troubles(month: Month) -> dict[str, int]:
    """How many of each power's orders are refused, doubted or wait for a ruling: the most first, then the busiest."""
    sizes = {
        report.name: (sum(map(_is_troubled, report.results)), len(report.results)) for report in month.reports.values()
    }
    return {name: sizes[name][0] for name in sorted(sizes, key=sizes.__getitem__, reverse=True)}


def _problems_first(month: Month, power: str) -> Report | None:
    for report in month.reports.values():
        if report.name == power:
            return replace(report, results=tuple(sorted(report.results, key=_is_troubled, reverse=True)))
    return None


@router.change("/tell")
def tell(campaign: Campaign, form: PostedForm) -> Done:
    """Put a private word into a power's next report."""
    outcome = campaign.tell(form.text("power"), form.text("word"), about=form.text("about"))
    return told("It will be in that power's next report.", outcome)


@router.get("/undo")
def confirm_undo(visit: Visiting, month: ChosenMonth) -> Response:
    """Say what an undo would do. The address names the open month, so that Back never offers a second one."""
    view = visit.campaign.page(preview_undo)
    if month is None:
        return visit.lead_to(f"/undo?{urlencode({'month': show_turn(view.turn)})}")
    return visit.page("moderator/undo.html", view, month=month)


@router.change("/undo", then="")
def undo(campaign: Campaign, form: PostedForm) -> Done:
    """Undo the last month."""
    outcome = campaign.undo(form.text("reason"), discard_later=form.has("discard_later"))
    return told(f"{outcome.value} is undone, and open again.", outcome)


@router.get("/workbooks")
def workbooks(visit: Visiting) -> Response:
    """Download everybody's workbooks."""
    return download(visit.campaign.downloads.workbooks(), "application/zip")
