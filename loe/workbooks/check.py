"""Checks a workbook's orders, and a post beside it, against the state that the workbook carries."""

from collections.abc import Callable, Mapping
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, TypeAlias

from msgspec import Struct, field

from loe.engine.model.submission import Submission
from loe.engine.orders.resending import Resending
from loe.engine.preview import MonthPreview
from loe.reports.data import PowerView
from loe.reports.forecast import Checked, Forecast
from loe.reports.player_sheets import OwnWork
from loe.reports.receipts import post_notes, sentences_of
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem, Refused, refuse_if
from loe.rules.text import name_key
from loe.workbooks.audit.claims import compare_own_figures
from loe.workbooks.embedded_state import check_version, unpack
from loe.workbooks.player_sheets import own_work_after
from loe.workbooks.read.column_mappings import unused_maps, without_repeats
from loe.workbooks.read.posts import open_post, read_post
from loe.workbooks.read.spreadsheet import Spreadsheet, open_spreadsheet, read_bytes
from loe.workbooks.read.submission import Header, read_header, read_submission

File: TypeAlias = Path | tuple[str, bytes]
"""A file on the disk, or its name and its bytes."""


class Check(Struct, frozen=True):
    """What a workbook's orders would do. `warnings` are the file's; each order's own are in the prospect's report."""

    power: str
    turn: int
    prospect: MonthPreview
    warnings: list[Problem]
    sentences: Mapping[str, str] = field(default_factory=dict)
    """Each order in full, by the id of its result."""
    notes: tuple[str, ...] = ()
    """What a post cancels, and which of the workbook's orders it keeps."""
    forecast: Forecast | None = None
    """The months up to `through`, if that was given."""
    submission: Submission = field(default_factory=Submission)
    """All that was read from the workbook and the post."""
    compared: Mapping[str, int] = field(default_factory=dict)
    """How many of the player's own figures were compared, by sheet."""


class OpenWorkbook(NamedTuple):
    """A workbook that loe wrote, with its digest and the state in its hidden sheet."""

    book: Spreadsheet
    digest: str
    power_view: PowerView


def open_file(file: File) -> tuple[Spreadsheet, str]:
    """Open a file, and return it with its SHA-256."""
    name, data = (file.name, read_bytes(file)) if isinstance(file, Path) else file
    return open_spreadsheet(name, data), sha256(data).hexdigest()


def open_workbook(file: File, names: Mapping[str, str]) -> OpenWorkbook:
    """Open a workbook and its state. These `names` come before those that the campaign has for the power."""
    book, digest = open_file(file)
    power_view = unpack(book)
    return OpenWorkbook(book.mapped(names).mapped(power_view.power.mapping), digest, power_view)


def check_workbook(
    workbook: OpenWorkbook,
    post: File | None,
    play: Callable[[PowerView, Submission], Checked],
    names: Mapping[str, str],
) -> Check:
    """Try the orders. `play` decides how far the forecast goes; `names` are as given to `open_workbook`."""
    book, digest, power_view = workbook
    power = power_view.power
    situation = power_view.situation
    posted = open_file(post) if post else None
    refuse_if(unused_maps(names, [book, posted[0]] if posted else [book]))
    header = read_header(book, situation.turn)
    refuse_if(header.problems + _disagreements(header, power_view, "workbook"))
    submission, warnings = read_submission(book, digest, power, situation)
    warnings += own_work_after(book, situation.turn, OwnWork())[1]
    own_rows = submission.rows(power)
    if posted:
        post_book, post_digest = posted
        submission, remarks = _with_post(submission, post_book.mapped(book.mapping), post_digest, power_view)
        warnings = [*(warning for warning in warnings if warning.code != "empty-orders"), *remarks]
    if not names:
        warnings = without_repeats(warnings, power)
    preview, forecast = play(power_view, submission)
    if forecast and forecast.stopped:
        warnings.append(Problem("over-limit", forecast.stopped))
    figures = compare_own_figures(book, power_view, own_rows, preview.report.results)
    return Check(
        power=power.name,
        turn=situation.turn,
        prospect=preview,
        warnings=[*check_version(power_view, book.name), *warnings, *figures.problems, *figures.warnings],
        sentences=sentences_of(preview, situation),
        notes=post_notes(power, submission, submission.post) if submission.post else (),
        forecast=forecast,
        submission=submission,
        compared=figures.compared,
    )


def _with_post(
    submission: Submission, book: Spreadsheet, digest: str, power_view: PowerView
) -> tuple[Submission, list[Problem]]:
    power = power_view.power
    situation = power_view.situation
    post = open_post(book, situation)
    if post is None:
        message = "this is a workbook or a CSV file, not a post; give a post as .txt or .md, or check one file alone"
        raise Refused(Problem("unreadable", message, file=book.name))
    refuse_if(post.header.problems + _disagreements(post.header, power_view, "post"))
    sent, warnings = read_post(book, post, digest, power, situation, submission)
    resending = Resending(power, situation, submission, book.name)
    return resending.with_post(sent), [*warnings, *resending.warnings]


def _disagreements(header: Header, power_view: PowerView, kind: str) -> list[Problem]:
    power = power_view.power
    situation = power_view.situation
    problems = []
    is_own = name_key(header.name) in map(name_key, (power.name, *power.former_names))
    if header.name and not is_own and situation.full_name(header.name) != power.name:
        message = f"this workbook was written for {power.name}, not {header.name}; put that name in the {kind}"
        problems.append(Problem("unknown-power", message, "Name"))
    if header.turn not in (None, situation.turn):
        month = show_turn(situation.turn)
        message = f"this workbook was written for {month}; put that in the {kind}, or use the newer workbook"
        problems.append(Problem("wrong-turn", message, "Turn"))
    return [header.row.locate(problem) for problem in problems]
