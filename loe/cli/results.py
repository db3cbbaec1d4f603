"""How orders' results, questions and written files are shown, as lines and as JSON."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from loe.cli.output import numbers, problem_lines
from loe.engine.model.questions import Question
from loe.engine.model.records import Release, Report, Result
from loe.reports.receipts import NO_SENTENCES
from loe.reports.receipts import flagged as flagged
from loe.reports.receipts import order_lines as plain_order_lines
from loe.rules.calendar import month_of, year_of
from loe.rules.problems import Problem

if TYPE_CHECKING:
    from loe.campaign.publication import Published

order_lines = partial(plain_order_lines, problem_lines=problem_lines)


def date_json(turn: int) -> dict[str, Any]:
    return {"year": year_of(turn), "month": month_of(turn)}


def month_json(
    turn: int,
    reports: Sequence[Report],
    questions: Iterable[Question],
    warnings: Iterable[Problem],
    sentences: Mapping[str, str] = NO_SENTENCES,
) -> dict[str, Any]:
    """`sentences` are the orders in full, by the ids of their results."""
    return date_json(turn) | {
        "orders": [_order_json(report.name, result, sentences) for report in reports for result in report.results],
        "balances": {report.name: numbers(report.balances) for report in reports},
        "releases": [_release_json(report.name, release) for report in reports for release in report.releases],
        "questions": [question_json(question) for question in questions],
        "warnings": [*warnings, *(warning for report in reports for warning in flagged(report))],
    }


def _order_json(power: str, result: Result, sentences: Mapping[str, str]) -> dict[str, Any]:
    return {
        "power": power,
        "file": result.row.file,
        "row": result.row.number,
        "order": result.summary,
        **({"sentence": sentences[result.id]} if result.id in sentences else {}),
        "status": result.status,
        "cost": numbers(result.cost),
        "returned": result.returned,
        "working": result.working,
        "outcome": result.outcome,
        "problems": result.problems,
        "warnings": result.warnings,
    }


def _release_json(power: str, release: Release) -> dict[str, Any]:
    return {
        "power": power,
        "number": release.casting.number,
        "name": release.casting.name,
        "mage": release.casting.mage,
        "phase": release.phase,
        "place": release.casting.place,
        "counter": release.verdict,
        "jammed": release.jammed,
        "module": release.module,
        "outcome": release.outcome,
        "dice": [roll.face for roll in release.rolls],
        "odds": {outcome: str(chance) for outcome, chance in release.odds.items()},
        "odds_are_estimates": release.odds_are_estimates,
    }


def question_json(question: Question) -> dict[str, Any]:
    return {
        "id": question.id,
        "power": question.power,
        "topic": question.topic,
        "facts": question.facts,
        "answers": question.answers,
        "answer": question.answer,
        "open": question.is_open,
        "castings": question.castings or None,
    }


def question_lines(questions: Iterable[Question]) -> Iterator[str]:
    for question in questions:
        if question.is_open:
            yield f"Question {question.id} ({' | '.join(question.answers)}), {question.power}: {question.facts}"


def files_json(files: "Published") -> dict[str, Any]:
    written = {"workbooks": files.workbooks, "moderator": files.moderator, "news": files.news}
    return {kind: paths for kind, paths in written.items() if paths}


def file_lines(files: "Published") -> Iterator[str]:
    paths = list(files.workbooks.values())
    if len(paths) > 3:
        yield f"Wrote {len(paths)} workbooks for the players in {paths[0].parent}"
    else:
        yield from (f"Wrote {path}" for path in paths)
    if files.moderator:
        yield f"Wrote {files.moderator} for you"
