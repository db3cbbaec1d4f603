"""The moderator's month: who is ready, rulings, the preview, running it and undoing it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import urlencode

from fastapi import APIRouter, Response

from loe.campaign import Campaign, queries
from loe.campaign.api import Outcome
from loe.campaign.publication import moderator_data
from loe.engine.model.codec import fingerprint
from loe.engine.model.questions import Question
from loe.reports.dry_run import releases_table, warnings_table
from loe.rules.amounts import show_amounts
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem, Refused
from loe.rules.text import plural
from loe.web.visits import (
    ChosenMonth,
    Done,
    Posted,
    PostedForm,
    PostedInBulk,
    Visit,
    Visiting,
    download,
)

router = APIRouter()


@router.get("")
def this_month(visit: Visiting) -> Response:
    """Show who is ready, and what the month waits for."""
    return visit.page("moderator/month.html", visit.campaign.page(moderator_data))


@router.post("/deadline")
def deadline(visit: Visiting, form: Posted) -> Response:
    """Set the month's deadline."""
    told = "The deadline is set."
    return visit.decide(
        form, lambda campaign: campaign.set_deadline(form.text("deadline")), told=told, retry=this_month
    )


@router.post("/announce")
def announce(visit: Visiting, form: Posted) -> Response:
    """Add a line to the month's news."""
    told = "It will be in the news when the month is run."
    return visit.decide(form, lambda campaign: campaign.announce(form.text("news")), told=told, retry=this_month)


@router.post("/pass")
def pass_power(visit: Visiting, form: Posted) -> Response:
    """Let the month run without waiting for a power."""

    def act() -> Done:
        campaign = visit.campaign.during(form.turn)
        outcome = campaign.pass_power(form.text("power"), form.text("reason"), set_aside=bool(form.text("set_aside")))
        return Done(outcome.value)

    return visit.change(form, act, "", this_month)


@router.post("/withdraw-pass")
def withdraw_pass(visit: Visiting, form: Posted) -> Response:
    """Take back a pass."""
    told = "The pass is taken back."
    return visit.decide(form, lambda campaign: campaign.withdraw_pass(form.text("power")), told=told, retry=this_month)


@router.post("/withdraw-deadline")
def withdraw_deadline(visit: Visiting, form: Posted) -> Response:
    """Remove the deadline."""
    told = "There is no deadline now."
    return visit.decide(form, Campaign.withdraw_deadline, told=told, retry=this_month)


@router.post("/withdraw-news")
def withdraw_news(visit: Visiting, form: Posted) -> Response:
    """Take a line out of the news."""
    told = "It is out of this month's news."
    return visit.decide(form, lambda campaign: campaign.withdraw_news(form.text("line")), told=told, retry=this_month)


@router.get("/preview")
def preview(visit: Visiting) -> Response:
    """Show the dry run."""
    view = visit.campaign.page(moderator_data)
    soon = releases_table(view.subject)
    warnings = warnings_table(view.subject, word=lambda problem: str(problem.for_page()))
    return visit.page("moderator/preview.html", view, soon=soon, warnings=warnings)


class RulingFields(NamedTuple):
    """One question's fields. All questions share one form, so that saving loses nothing that was typed."""

    answer: str = ""
    reason: str = ""
    price: str = ""
    castings: str = ""
    delivery: str = ""

    @property
    def version(self) -> str:
        """A digest of what the form showed, so that an entry left alone never replaces a later ruling."""
        return fingerprint(*self)

    def store(self, campaign: Campaign, question: str) -> Outcome[list[str]]:
        """Store the fields as the answer to that question."""
        if not (self.answer or self.price or self.delivery):
            raise Refused(Problem("unreadable", "a ruling needs its answer; choose one"))
        return campaign.rule(
            question,
            self.answer,
            self.reason,
            price=self.price,
            count=self.castings,
            delivery=self.delivery,
            prefilled=True,
        )


def _shown(question: Question) -> RulingFields:
    ruling = question.ruling
    if not ruling:
        return RulingFields()
    return RulingFields(
        answer=question.answer or "",
        reason=ruling.reason,
        price=show_amounts(ruling.price) if ruling.price else "",
        castings=str(ruling.count or ""),
        delivery="" if ruling.delivery is None else show_turn(ruling.delivery),
    )


def _changed_rulings(form: PostedForm) -> Iterator[tuple[str, RulingFields]]:
    """The entries that were changed, by question. One question's fields end alike: `question-2`, `answer-2`."""
    for name, question in form.fields.items():
        if name.startswith("question"):
            ending = name.removeprefix("question")
            entry = RulingFields(
                *(form.text(field + ending) for field in ("answer", "reason", "price", "count", "delivery"))
            )
            if entry.version != form.text(f"shown{ending}"):
                yield question, entry


@router.get("/rulings")
def rulings(visit: Visiting) -> Response:
    """Show the month's questions."""
    return visit.page("moderator/rulings.html", visit.campaign.page(moderator_data), shown=_shown)


@router.post("/rulings")
def rule(visit: Visiting, form: PostedInBulk) -> Response:
    """Store each answer that is sound, and show the others again."""
    unsaved: dict[str, tuple[RulingFields, Sequence[Problem]]] = {}

    def act() -> Done:
        campaign = visit.campaign.during(form.turn)
        stored: list[str] = []
        warnings: list[Problem] = []
        for question, entry in _changed_rulings(form):
            try:
                outcome = entry.store(campaign, question)
            except Refused as refusal:
                unsaved[question] = (entry, refusal.problems)
            else:
                stored += outcome.value
                warnings += outcome.warnings
        if unsaved and not stored:
            raise Refused(*dict.fromkeys(problem for _, problems in unsaved.values() for problem in problems))
        told = f"{plural(len(stored), 'ruling')} stored." if stored else "Nothing was new, so nothing changed."
        return Done(told, warnings, lines=stored, result=unsaved)

    def retry(visit: Visit) -> Response:
        view = visit.campaign.page(moderator_data)
        return visit.page("moderator/rulings.html", view, shown=_shown, refused_entries=unsaved)

    return visit.change(form, act, "/rulings", retry)


@router.post("/apply")
def apply_workbook(visit: Visiting, form: Posted) -> Response:
    """Apply the moderator's workbook."""
    return visit.decide(
        form,
        lambda campaign: campaign.apply(form.chosen("your workbook"), again=bool(form.text("again"))),
        told="Your workbook is read.",
        then="/rulings",
        retry=rulings,
        in_full=True,
    )


def _confirm(visit: Visit, what: str, month: int | None) -> Response:
    """Ask before a run or an undo. The address names the open month, so that Back never offers the next one."""
    view = visit.campaign.page(moderator_data)
    if month is None:
        return visit.lead_to(f"/{what}?{urlencode({'month': show_turn(view.turn)})}")
    if month != view.turn:
        return visit.page("moderator/outdated.html", view, month=month)
    world = view.subject.world
    early = [power.name for power in world.playing if world.submission(power).is_sent]
    return visit.page(f"moderator/{what}.html", view, early=early)


@router.get("/run")
def confirm_run(visit: Visiting, month: ChosenMonth) -> Response:
    """Ask before running the month."""
    return _confirm(visit, "run", month)


@router.post("/run")
def run(visit: Visiting, form: Posted) -> Response:
    """Run the month."""
    told = f"{show_turn(form.turn)} has been run."
    allow_missing, allow_unread = bool(form.text("allow_missing")), bool(form.text("allow_unread"))

    # A stale page is not offered the next month's button in place of its own.
    def retry(visit: Visit) -> Response:
        return this_month(visit) if visit.problems[0].code == "wrong-turn" else confirm_run(visit, form.turn)

    return visit.decide(
        form,
        lambda campaign: campaign.turn(allow_missing=allow_missing, allow_unread=allow_unread),
        told=told,
        then="/results",
        retry=retry,
    )


@router.get("/undo")
def confirm_undo(visit: Visiting, month: ChosenMonth) -> Response:
    """Ask before undoing the last month."""
    return _confirm(visit, "undo", month)


@router.post("/undo")
def undo(visit: Visiting, form: Posted) -> Response:
    """Undo the last month."""

    def take_back(campaign: Campaign) -> Outcome[str]:
        return campaign.undo(form.text("reason"), discard_later=bool(form.text("discard_later")))

    def retry(visit: Visit) -> Response:
        return this_month(visit) if visit.problems[0].code == "wrong-turn" else confirm_undo(visit, form.turn)

    told = f"{show_turn(form.turn - 1)} is undone, and open again."
    return visit.decide(form, take_back, told=told, retry=retry)


@router.get("/results")
def results(visit: Visiting, month: ChosenMonth) -> Response:
    """Show every power's results of a month."""
    return visit.page("moderator/results.html", visit.campaign.page(queries.past_results, month))


@router.get("/workbooks")
def workbooks(visit: Visiting) -> Response:
    """Download everybody's workbooks."""
    return download(visit.campaign.downloads.workbooks(), "application/zip")
