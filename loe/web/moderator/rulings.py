"""The moderator's answers to the month's questions, from a form or from a workbook."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fastapi import Response

from loe.campaign import Campaign
from loe.campaign.api import Outcome
from loe.campaign.publication import moderator_data
from loe.engine.model.codec import fingerprint
from loe.engine.model.questions import Question
from loe.rules.amounts import show_amounts
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem, Refused
from loe.rules.text import plural
from loe.web import guards
from loe.web.visits import Done, ModeratorRouter, PostedForm, Visiting, told

router = ModeratorRouter()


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


def ruling_fields(question: Question) -> RulingFields:
    """The fields as they show the ruling in force."""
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
def rulings(visit: Visiting, power: str = "") -> Response:
    """Show the month's questions: all, or one power's."""
    return visit.page("moderator/rulings.html", visit.campaign.page(moderator_data), shown=ruling_fields, power=power)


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
