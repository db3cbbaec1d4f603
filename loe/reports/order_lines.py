"""A power's orders and their results as plain lines, for the terminal and for a receipt."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeAlias

from loe.engine.model.records import Report
from loe.engine.preview import OFFER_RETURNED
from loe.reports.wording import cost_of
from loe.rules.amounts import show_amounts
from loe.rules.problems import Problem

ProblemLines: TypeAlias = Callable[[Iterable[Problem], str, str], list[str]]
"""Gives a line for each problem, with a label and an indent. A terminal's colours the label."""

NO_SENTENCES: Mapping[str, str] = {}


def plain_problem_lines(problems: Iterable[Problem], label: str, indent: str) -> list[str]:
    return [f"{indent}{label}: {problem}" for problem in problems]


def flagged(report: Report) -> list[Problem]:
    return [Problem(notice.code, f"{report.name}: {notice.text}") for notice in report.notices if notice.code]


def order_lines(
    report: Report,
    sentences: Mapping[str, str] = NO_SENTENCES,
    *,
    waivers: bool = False,
    problem_lines: ProblemLines = plain_problem_lines,
) -> Iterator[str]:
    """With `waivers`, a refusal shows the id by which the moderator can waive it."""
    several_files = len({result.row.file for result in report.results}) > 1
    for result in report.results:
        cost = f", {cost_of(result)}" if result.cost else ""
        unit = "line" if result.row.is_line else "row"
        where = f"{result.row.file} {unit}" if several_files else unit.capitalize()
        yield f"  {where} {result.row.number}: {sentences.get(result.id, result.summary)}: {result.status}{cost}"
        yield from (f"      {line}" for line in (*result.working, result.outcome) if line)
        yield from problem_lines(result.problems, "problem", "      ")
        yield from problem_lines(result.warnings, "warning", "      ")
        for question in result.questions if waivers else ():
            if question.topic == "refusal" and not result.accepted:
                yield f"      to waive it: loe rule {question.id} waive --reason ..."
    if not report.results:
        yield "  No orders."
    for release in report.releases:
        if release.odds:
            yield f"  Risk of {release.casting.name} by {release.casting.mage} ({release.module}): {release.risk}"
    yield f"  After the month: {show_amounts(report.balances)}"
    yield from (f"  {notice.text}" for notice in report.notices if notice.text.startswith(OFFER_RETURNED))
