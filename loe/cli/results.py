"""The JSON of a month's results, which `check`, `submit`, `turn` and a forecast share."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from loe.cli.output import date_json, numbers
from loe.engine.model.questions import Question
from loe.engine.model.records import Release, Report, Result
from loe.reports.results import flagged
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
        "orders": [
            _order_json(report.name, result, sentences or {}) for report in reports for result in report.results
        ],
        "balances": {report.name: numbers(report.balances) for report in reports},
        "releases": [_release_json(report.name, release) for report in reports for release in report.releases],
        "questions": [question_json(question) for question in questions],
        "warnings": [*warnings, *(warning for report in reports for warning in flagged(report))],
    }


def _order_json(power: str, result: Result, sentences: Mapping[str, str]) -> dict[str, Any]:
    return {
        "power": power,
        "number": result.number or None,
        "said": result.row.said or result.summary,
        "file": result.row.file,
        "row": result.row.number,
        "order": result.summary,
        **({"sentence": sentences[result.id]} if result.id in sentences else {}),
        **({"suggestion": result.row.suggestion, "left_out": result.row.left_out} if result.row.suggestion else {}),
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
    """A question for the moderator, with its answer if it has one."""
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
