"""The moderator's month: who is ready, the players' orders, the rulings, the preview, the run and its undoing."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple
from urllib.parse import urlencode

from fastapi import Response
from msgspec.structs import replace

from loe.campaign import Campaign, Upload, queries
from loe.campaign.api import Outcome
from loe.campaign.publication import moderator_data
from loe.campaign.services.submissions import private_receipt, shown_list
from loe.campaign.services.undo import preview_undo
from loe.engine.model.codec import fingerprint
from loe.engine.model.records import Report, Result, Status
from loe.engine.model.situation import Question
from loe.engine.orders.arrivals import Merge
from loe.engine.orders.order_list import Verb
from loe.engine.phases.month import Month
from loe.formats.file_types import PASTED
from loe.reports.dry_run import releases_table, warnings_table
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem, Refused
from loe.rules.text import join_with_and, plural
from loe.web import guards
from loe.web.shared.fields import LIST_VERBS, edit_of
from loe.web.shared.templates import edited
from loe.web.visits import ChosenMonth, Done, ModeratorRouter, PostedForm, PostedInBulk, Visiting, lines_of, told

router = ModeratorRouter()
router.show("/news", "moderator/news.html", queries.past_news, "month", layout="moderator/base.html")
router.offer("/workbooks", lambda campaign: campaign.downloads.workbooks())
router.command("/deadline", Campaign.set_deadline, "deadline", says="The deadline is set.")
router.command("/withdraw-deadline", Campaign.withdraw_deadline, says="There is no deadline now.")
router.command("/announce", Campaign.announce, "news", says="It will be in the news when the month is run.")
router.command("/withdraw-news", Campaign.withdraw_news, "line", says="It is out of this month's news.")
router.command("/withdraw-pass", Campaign.withdraw_pass, "power", says="The pass is taken back.")
router.command("/tell", Campaign.tell, "power", "word", about="about", says="It will be in that power's next report.")


@router.change("/pass")
def pass_power(campaign: Campaign, form: PostedForm) -> Done:
    """Let the month run without waiting for a power."""
    return Done(campaign.pass_power(form.text("power"), form.text("reason"), set_aside=form.has("set_aside")).value)


router.show("/orders", "moderator/orders.html", queries.world, private_receipt=partial(private_receipt, for_page=True))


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


def _edit_list(verb: Verb, campaign: Campaign, form: PostedForm) -> Done:
    edit = edit_of(form.fields, verb)
    return edited(edit, campaign.edit_orders(form.text("power"), edit).warnings)


for _verb in LIST_VERBS:
    router.change(f"/{_verb}")(partial(_edit_list, _verb))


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
        answer, reason, price, castings, delivery = self
        return campaign.rule(question, answer, reason, price=price, count=castings, delivery=delivery, prefilled=True)


def ruling_fields(question: Question) -> RulingFields:
    """The fields as they show the ruling in force."""
    return RulingFields(*question.cells.values())


router.show("", "moderator/month.html", queries.Overview, "power", shown=ruling_fields)
router.show("/rulings", "moderator/rulings.html", moderator_data, shown=ruling_fields)


def _changed_rulings(form: PostedForm) -> Iterator[tuple[str, RulingFields]]:
    """The entries that were changed, by question. One question's fields end alike: `question-2`, `answer-2`."""
    for name, question in form.fields.items():
        if name.startswith("question"):
            ending = name.removeprefix("question")
            fields = ("answer", "reason", "price", "count", "delivery")
            entry = RulingFields(*(form.text(field + ending) for field in fields))
            if entry.version != form.text(f"shown{ending}"):
                yield question, entry


@router.change("/rulings", allowed=guards.IN_BULK)
def rule(campaign: Campaign, form: PostedForm) -> Done:
    """Store each answer that is sound. The others are the result, to be shown again with their faults."""
    stored: list[str] = []
    warnings: list[Problem] = []
    unsaved: dict[str, tuple[RulingFields, Sequence[Problem]]] = {}
    for question, entry in _changed_rulings(form):
        try:
            outcome = entry.store(campaign, question)
        except Refused as refusal:
            if refusal.problems[0].code == "wrong-turn":
                raise
            unsaved[question] = (entry, refusal.problems)
        else:
            stored += outcome.value
            warnings += outcome.warnings
    if not stored and not unsaved:
        return Done("Nothing was new, so nothing changed.")
    caveat = f"{len(unsaved)} could not be; see why below." if unsaved else ""
    return Done(f"{plural(len(stored), 'ruling')} stored.", warnings, lines=stored, caveat=caveat, result=unsaved)


@router.change("/apply")
def apply_workbook(campaign: Campaign, form: PostedForm) -> Done:
    """Apply the moderator's workbook."""
    return told("Your workbook is read.", campaign.apply(form.chosen("your workbook"), again=form.has("again")))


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
    troubles, report = _triage(data.preview, power)
    power = report.name if report else ""
    soon = releases_table(data, power)
    warnings = warnings_table(data, power, word=lambda problem: str(problem.for_page()))
    return visit.page("moderator/preview.html", view, troubles=troubles, report=report, soon=soon, warnings=warnings)


@router.get("/results")
def results(visit: Visiting, month: ChosenMonth, power: str = "") -> Response:
    """Show one power's results of a month."""
    view = visit.campaign.page(queries.past_results, month)
    troubles, report = _triage(view.subject.content, power) if view.subject.content else ({}, None)
    return visit.page("moderator/results.html", view, troubles=troubles, report=report)


def _is_troubled(result: Result) -> bool:
    return bool(result.problems or result.warnings) or result.status is Status.RULING


def _triage(month: Month, power: str) -> tuple[dict[str, int], Report | None]:
    """Each power's count of troubled orders, the most first, and one power's report with those orders on top."""
    reports = {report.name: report for report in month.reports.values()}
    counts = {name: sum(map(_is_troubled, report.results)) for name, report in reports.items()}
    names = sorted(reports, key=lambda name: (counts[name], len(reports[name].results)), reverse=True)
    if not names:
        return {}, None
    report = reports.get(power, reports[names[0]])
    results = tuple(sorted(report.results, key=_is_troubled, reverse=True))
    return {name: counts[name] for name in names}, replace(report, results=results)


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
