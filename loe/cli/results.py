"""The JSON of a month's results, which `check`, `submit`, `turn` and a forecast share."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from loe.cli.terminal import date_json, pick
from loe.engine.model.records import Release, Report, Result
from loe.engine.model.situation import Question
from loe.reports.order_list import flagged
from loe.rules.problems import Problem


def month_json(
    turn: int,
    reports: Sequence[Report],
    questions: Iterable[Question],
    warnings: Iterable[Problem],
    sentences: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    """The orders, balances, releases and questions of some powers' month.

    `sentences` are the orders in full, by the ids of their results.
    """
    return date_json(turn) | {
        "orders": [_order_json(each.name, result, sentences or {}) for each in reports for result in each.results],
        "balances": {report.name: report.balances for report in reports},
        "releases": [_release_json(report.name, release) for report in reports for release in report.releases],
        "questions": [question_json(question) for question in questions],
        "warnings": [*warnings, *(warning for report in reports for warning in flagged(report))],
    }


def _order_json(power: str, result: Result, sentences: Mapping[str, str]) -> dict[str, Any]:
    row = result.row
    return {
        "power": power,
        "number": result.number or None,
        "said": row.said or result.summary,
        **pick(row, "file", row="number"),
        **({"sentence": sentences[result.id]} if result.id in sentences else {}),
        **(pick(row, "suggestion", "left_out") if row.suggestion else {}),
        **pick(result, "status", "cost", "returned", "working", "outcome", "problems", "warnings", order="summary"),
    }


def _release_json(power: str, release: Release) -> dict[str, Any]:
    return {
        "power": power,
        **pick(release.casting, "number", "name", "mage", "place"),
        **pick(release, "phase", "jammed", "module", "outcome", "odds_are_estimates", counter="verdict"),
        "dice": [roll.face for roll in release.rolls],
        "odds": {outcome: str(chance) for outcome, chance in release.odds.items()},
    }


def question_json(question: Question) -> dict[str, Any]:
    """A question for the moderator, with its answer if it has one."""
    facts = pick(question, "id", "power", "topic", "facts", "answers", "answer", open="is_open")
    return facts | {"castings": question.castings or None}
