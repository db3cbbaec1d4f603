"""Answering the month's questions. They share one form, so that saving loses nothing that was typed."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fastapi import APIRouter, Response

from loe.campaign.api import Campaign, Outcome
from loe.campaign.site.moderator import ModeratorService
from loe.engine.model.codec import fingerprint
from loe.engine.model.questions import Question
from loe.rules.amounts import show_amounts
from loe.rules.problems import Problem, Refused
from loe.rules.text import plural
from loe.web.moderator.deciding import PREFIX, decide
from loe.web.visits import Done, Posted, PostedForm, PostedInBulk, Visit, Visiting

router = APIRouter(prefix=PREFIX)


class RulingFields(NamedTuple):
    """One question's fields."""

    answer: str = ""
    reason: str = ""
    price: str = ""
    castings: str = ""

    @property
    def version(self) -> str:
        """The form carries that of what it showed, so an entry left alone never replaces a later ruling."""
        return fingerprint(*self)

    def store(self, game: Campaign, question: str) -> Outcome[list[str]]:
        if not self.answer and not self.price:
            raise Refused(Problem("unreadable", "a ruling needs its answer; choose one"))
        return game.rule(question, self.answer, self.reason, price=self.price, count=self.castings, prefilled=True)


def _shown(question: Question) -> RulingFields:
    ruling = question.ruling
    if not ruling:
        return RulingFields()
    return RulingFields(
        answer=question.answer or "",
        reason=ruling.reason,
        price=show_amounts(ruling.price) if ruling.price else "",
        castings=str(ruling.count or ""),
    )


def _changed(form: PostedForm) -> Iterator[tuple[str, RulingFields]]:
    """By the id of its question. Each question's fields end alike, as in `question-2` and `answer-2`."""
    for name, question in form.fields.items():
        if name.startswith("question"):
            ending = name.removeprefix("question")
            entry = RulingFields(*(form.text(field + ending) for field in ("answer", "reason", "price", "count")))
            if entry.version != form.text(f"shown{ending}"):
                yield question, entry


@router.get("/rulings")
def rulings(visit: Visiting) -> Response:
    return visit.page("moderator/rulings.html", ModeratorService(visit.site).open_month(), shown=_shown)


@router.post("/rulings")
def rule(visit: Visiting, form: PostedInBulk) -> Response:
    unsaved: dict[str, tuple[RulingFields, Sequence[Problem]]] = {}

    def act() -> Done:
        game = ModeratorService(visit.site).campaign_at(form.turn)
        stored: list[str] = []
        warnings: list[Problem] = []
        for question, entry in _changed(form):
            try:
                outcome = entry.store(game, question)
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
        view = ModeratorService(visit.site).open_month()
        return visit.page("moderator/rulings.html", view, shown=_shown, refused_entries=unsaved)

    return visit.change(form, act, "/rulings", retry)


@router.post("/apply")
def apply_workbook(visit: Visiting, form: Posted) -> Response:
    return decide(
        visit,
        form,
        lambda game: game.apply(form.chosen("your workbook"), again=bool(form.text("again"))),
        told="Your workbook is read.",
        then="/rulings",
        retry=rulings,
        in_full=True,
    )
