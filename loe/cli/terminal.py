"""What every command shares: its options, campaign and paths, and how it answers with lines or with JSON."""

import json
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
import typer
from typer import Option

from loe.rules.calendar import month_of, year_of
from loe.rules.house import HouseRules
from loe.rules.problems import Problem, refuse_if

if TYPE_CHECKING:
    from rich.progress import Progress

    from loe.campaign import Campaign
    from loe.campaign.api import Outcome
    from loe.campaign.publication import Published
    from loe.modules.results import Tables
    from loe.reports.document import Document


class Options:
    """What every command may be given."""

    folder = Path()
    as_json = False
    is_whole_program = False


class ProgressBar:
    """A bar on a terminal, from the first news of progress until it is closed. Elsewhere it does nothing."""

    _bar: "Progress | None" = None

    def update(self, what: str, done: int, total: int) -> None:
        """Show what is being done, and how much of it is finished."""
        if not self._bar and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import Progress

            self._bar = Progress(console=Console(stderr=True), transient=True)
            self._bar.start()
            self._bar.add_task(what)
        if self._bar:
            self._bar.update(self._bar.task_ids[0], description=what, completed=done, total=total)

    def close(self) -> None:
        """Take the bar off the screen."""
        if self._bar:
            self._bar.stop()
        self._bar = None


PROGRESS = ProgressBar()


def _plain(value: object) -> object:
    """The same data, with whole numbers whole and each problem's remedy worded into its message."""
    match value:
        case dict():
            return {key: _plain(each) for key, each in value.items()}
        case list() | tuple():
            return [_plain(each) for each in value]
        case Decimal():
            return Decimal(f"{value.normalize():f}")
        case Problem():
            return Problem(value.code, value.message, value.column, value.file, value.sheet, value.cell)
    return value


def _encodable(value: object) -> object:
    if isinstance(value, Fraction):
        return int(value) if value.denominator == 1 else float(value)
    if isinstance(value, Path):
        return str(value)
    return vars(value)


def emit(data: Mapping[str, Any], lines: "Iterable[str | Document]" = (), *, has_failed: bool = False) -> None:
    """Print the answer: `data` as JSON, or else the lines and reports. Colours are for a terminal alone.

    The JSON is in ASCII, which PowerShell cannot garble by reading it in another code page.
    """
    PROGRESS.close()
    if Options.as_json:
        encoder = msgspec.json.Encoder(enc_hook=_encodable, decimal_format="number")
        text = encoder.encode(_plain({"problems": [], **data})).decode()
        typer.echo(re.sub(r"[^\x00-\x7f]+", lambda found: json.dumps(found[0]).strip('"'), text))
    else:
        for line in lines:
            typer.echo(line if isinstance(line, str) else line.as_text(coloured=True))
    if has_failed:
        raise typer.Exit(1)


def answer(
    outcome: "Outcome[Any]", data: Mapping[str, Any], lines: "Iterable[str | Document]", *, warnings_first: bool = False
) -> None:
    """Print the answer to a use case, with its warnings and the files that it wrote."""
    written = {kind: paths for kind, paths in pick(outcome.files, "workbooks", "moderator", "news").items() if paths}
    warnings = problem_lines(outcome.warnings, "warning")
    parts = (warnings, lines) if warnings_first else (lines, warnings)
    emit({"warnings": outcome.warnings, **data, **written}, chain(*parts, _file_lines(outcome.files)))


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


def pick(source: object, *names: str, **renamed: str) -> dict[str, Any]:
    """Some attributes for JSON: `names` under their own names, and `renamed` ones under those keywords."""
    return {name: getattr(source, name) for name in names} | {key: getattr(source, at) for key, at in renamed.items()}


def problem_lines(problems: Iterable[Problem], label: str = "problem") -> list[str]:
    """A line for each problem, after a coloured label."""
    colour = "yellow" if label == "warning" else "red"
    return [f"{typer.style(label, fg=colour)}: {problem}" for problem in problems]


CORES = min(os.cpu_count() or 1, 3)
"""No more are used, since each worker holds about 100 MB."""

_WILDCARDS = frozenset("*?")
"""No name on Windows can hold these. Square brackets are part of a name."""

Reason = Annotated[str, Option(help="Why. It goes into the ledger and the power's workbook.")]
Again = Annotated[
    bool, Option("--again", help="Accept last month's file once more, or a workbook from a run that was undone.")
]
Map = Annotated[
    list[str] | None,
    Option(
        "--map",
        metavar='"THEIRS=OURS"',
        help="Read a column or sheet with the player's own name as one of loe's. With nothing after the =, ignore it.",
    ),
]


def campaign(*, for_workers: str = "") -> "Campaign":
    """Open the campaign in the folder that -C names, or else in this one.

    If the command has jobs `for_workers`, they import that module while this process imports SQLAlchemy.
    """
    from loe.campaign.workers import Workers

    workers = Workers(CORES)
    if for_workers and Options.is_whole_program:
        workers.prepare(for_workers)
    from loe.campaign import Campaign

    return Campaign(Options.folder, progress=PROGRESS.update, cores=workers)


def house_rules() -> HouseRules:
    """The campaign's house rules if the folder is one or was named with -C, or else the defaults."""
    if Options.folder == Path() and not Path("campaign.toml").exists():
        return HouseRules()
    from loe.campaign.settings import read_settings

    return read_settings(Options.folder).rules


def campaign_tables() -> "Tables":
    """The campaign's result tables, or none outside a campaign."""
    return campaign().tables() if (Options.folder / "campaign.toml").exists() else {}


def from_home(path: Path) -> Path:
    """Expand a leading `~`, but only if it stands alone: Excel's lock files start with one too."""
    return path.expanduser() if path.parts[:1] == ("~",) else path


def with_paths_expanded(arguments: Mapping[str, object]) -> dict[str, object]:
    """Expand `~` and wildcards in the arguments that are paths, since Windows shells leave that to the program."""
    problems: list[Problem] = []
    expanded = dict(arguments)
    for name, value in arguments.items():
        if isinstance(value, Path) and sys.platform == "win32":  # elsewhere a new file's name may hold a wildcard
            expanded[name] = _only_match(value, problems)
        elif isinstance(value, list) and all(isinstance(path, Path) for path in value):
            expanded[name] = [match for path in value for match in _matches(path, problems)]
    refuse_if(problems)
    return expanded


def _only_match(typed: Path, problems: list[Problem]) -> Path:
    matches = _matches(typed, problems)
    if len(matches) > 1:
        message = f"this matches {len(matches)} files, and one is needed here; name it"
        problems.append(Problem("unreadable", message, file=str(typed)))
    return matches[0] if matches else typed


def _matches(typed: Path, problems: list[Problem]) -> list[Path]:
    path = from_home(typed)
    pattern = str(path.relative_to(path.anchor))
    if _WILDCARDS.isdisjoint(pattern) or os.path.lexists(path):
        return [path]
    found = sorted(Path(path.anchor).glob(pattern.replace("[", "[[]").replace("**", "*")))
    if not found:
        problems.append(Problem("unreadable", "no file matches this; check the folder and the ending", file=str(typed)))
    return found
