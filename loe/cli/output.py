"""How a command answers: with lines and reports, or with one JSON object."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import typer

from loe.rules.calendar import month_of, year_of
from loe.rules.problems import Problem

if TYPE_CHECKING:
    from loe.campaign.api import Outcome
    from loe.campaign.publication import Progress, Published
    from loe.reports.document import Document


def _plain(value: object) -> object:
    if isinstance(value, Fraction):
        return int(value) if value.denominator == 1 else float(value)
    if isinstance(value, Path):
        return str(value)
    raise NotImplementedError(type(value))


def _with_messages(value: object) -> object:
    """The same data, with each problem's remedy worded into its message."""
    if isinstance(value, Problem):
        return Problem(value.code, value.message, value.column, value.file, value.sheet, value.cell)
    if isinstance(value, dict):
        return {key: _with_messages(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_with_messages(each) for each in value]
    return value


def _in_ascii(document: str) -> str:
    """The same JSON, which PowerShell cannot garble by reading it in another code page."""
    return re.sub(r"[^\x00-\x7f]+", lambda found: json.dumps(found[0]).strip('"'), document)


def emit(as_json: bool, data: Mapping[str, Any], lines: "Iterable[str | Document]") -> None:
    """Print the answer: `data` as JSON, or else the lines and reports. Colours are for a terminal alone."""
    if as_json:
        encoder = msgspec.json.Encoder(enc_hook=_plain, decimal_format="number")
        typer.echo(_in_ascii(encoder.encode(_with_messages({"problems": [], **data})).decode()))
    else:
        for line in lines:
            typer.echo(line if isinstance(line, str) else line.as_text(coloured=True))


def answer(
    as_json: bool,
    outcome: "Outcome[Any]",
    data: Mapping[str, Any],
    lines: "Iterable[str | Document]",
    *,
    warnings_first: bool = False,
) -> None:
    """Print the answer to a use case, with its warnings and the files that it wrote."""
    files = outcome.files
    written = {"workbooks": files.workbooks, "moderator": files.moderator, "news": files.news}
    data = {"warnings": outcome.warnings, **data, **{kind: paths for kind, paths in written.items() if paths}}
    warnings = problem_lines(outcome.warnings, "warning")
    parts = (warnings, lines) if warnings_first else (lines, warnings)
    emit(as_json, data, chain(*parts, _file_lines(files)))


def _file_lines(files: "Published") -> Iterator[str]:
    paths = list(files.workbooks.values())
    if len(paths) > 3:
        yield f"Wrote {len(paths)} workbooks for the players in {paths[0].parent}"
    else:
        yield from (f"Wrote {path}" for path in paths)
    if files.moderator:
        yield f"Wrote {files.moderator} for you"


def post_lines(post: "Document", markup: str) -> Iterator[str]:
    """A post to copy. If it takes several messages, each comes under a line that numbers it."""
    messages = post.messages(markup)
    for number, message in enumerate(messages, 1):
        yield f"----- Part {number} of {len(messages)} -----\n{message}\n" if len(messages) > 1 else message


def date_json(turn: int) -> dict[str, Any]:
    """A turn as its year and month."""
    return {"year": year_of(turn), "month": month_of(turn)}


def numbers(amounts: Mapping[str, Decimal]) -> dict[str, Decimal]:
    """Amounts for JSON, without trailing zeros so that whole ones are whole."""
    return {name: Decimal(f"{amount.normalize():f}") for name, amount in amounts.items()}


def problem_lines(problems: Iterable[Problem], label: str = "problem") -> list[str]:
    """A line for each problem, after a coloured label."""
    colour = "yellow" if label == "warning" else "red"
    return [f"{typer.style(label, fg=colour)}: {problem}" for problem in problems]


@contextmanager
def progress_bar() -> Iterator["Progress"]:
    """Draws a bar on a terminal and does nothing elsewhere."""
    if not sys.stderr.isatty():
        yield lambda what, done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda what, done, total: bar.update(task, description=what, completed=done, total=total)
