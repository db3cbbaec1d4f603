"""Answering for a use case that may have written workbooks."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from loe.cli.output import emit, problem_lines
from loe.cli.results import file_lines, files_json

if TYPE_CHECKING:
    from loe.campaign.api import Outcome


def answer(as_json: bool, outcome: "Outcome[Any]", data: Mapping[str, Any], lines: Iterable[str]) -> None:
    data = {"warnings": outcome.warnings, **data, **files_json(outcome.files)}
    emit(as_json, data, [*lines, *problem_lines(outcome.warnings, "warning"), *file_lines(outcome.files)])
