"""Checks a workbook's orders, and a post beside it, against the state that the workbook carries."""

from collections.abc import Callable, Iterable, Mapping
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, TypeAlias

from msgspec import Struct, field
from msgspec.structs import replace

from loe.engine.model.submission import Submission
from loe.engine.orders.arrivals import Arrival, Intent, receive
from loe.engine.orders.order_list import OrderList
from loe.engine.preview import MonthPreview
from loe.formats.file_types import PASTED
from loe.reports.data import PowerView
from loe.reports.forecast import Checked, Forecast
from loe.reports.order_list import change_notes
from loe.reports.player_sheets import OwnWork
from loe.reports.receipts import sentences_of
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem, Refused, refuse_if
from loe.rules.text import name_key
from loe.workbooks.audit.claims import compare_own_figures
from loe.workbooks.embedded_state import check_version, unpack
from loe.workbooks.player_sheets import own_work_after
from loe.workbooks.read.posts import open_post, read_post
from loe.workbooks.read.spreadsheet import Spreadsheet, open_spreadsheet, read_bytes, unused_maps, without_repeats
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
    """What a post does to the workbook's orders."""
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

    def listed(self, submission: Submission) -> OrderList:
        """That list of the power's orders, ready to be edited."""
        return OrderList(self.power_view.power, self.power_view.situation, submission)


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
    posted = open_file(post) if post else None
    refuse_if(unused_maps(names, [workbook.book, posted[0]] if posted else [workbook.book]))
    submission = read_own_orders(workbook, names)
    if not posted:
        return check_list(workbook, submission, play, submission.warnings)
    after, file, remarks = receive_post(workbook, submission, *posted, Intent())
    warnings = list(dict.fromkeys((*after.warnings, *file.warnings, *remarks)))
    notes = () if after == submission else change_notes(workbook.listed(after))
    return replace(check_list(workbook, after, play, warnings), notes=notes)


def read_own_orders(workbook: OpenWorkbook, names: Mapping[str, str]) -> Submission:
    """Return the list that the workbook would make, with the warnings that the power has not had before."""
    book, digest, power_view = workbook
    header = read_header(book, power_view.situation.turn)
    refuse_if(header.problems + _disagreements(header, power_view, "workbook"))
    sent, warnings = read_submission(book, digest, power_view.power, power_view.situation)
    warnings += own_work_after(book, power_view.situation.turn, OwnWork())[1]
    sent = sent.with_warnings(warnings if names else without_repeats(warnings, power_view.power))
    return receive(workbook.listed(Submission()), sent, Intent()).submission


def receive_post(workbook: OpenWorkbook, onto: Submission, book: Spreadsheet, digest: str, intent: Intent) -> Arrival:
    """Take a post, or pasted cells, onto a list of the workbook's power."""
    power_view = workbook.power_view
    power, situation = power_view.power, power_view.situation
    book = book.mapped(workbook.book.mapping)
    if post := open_post(book, situation):
        refuse_if(post.header.problems + _disagreements(post.header, power_view, "post"))
        sent, warnings = read_post(book, post, digest, onto.with_spellbook(power), situation)
    elif book.name == PASTED:
        sent, warnings = read_submission(book, digest, power, situation)
    else:
        kind = "a CSV file; paste its rows as a post" if book.is_csv else "a workbook; check it alone"
        message = f"only a post is checked beside a workbook, and this is {kind}"
        raise Refused(Problem("unreadable", message, file=book.name))
    return receive(workbook.listed(onto), sent.with_warnings(without_repeats(warnings, power)), intent)


def check_list(
    workbook: OpenWorkbook,
    submission: Submission,
    play: Callable[[PowerView, Submission], Checked],
    warnings: Iterable[Problem],
) -> Check:
    """Play a list of the workbook's power, and compare the player's own figures."""
    book, _, power_view = workbook
    preview, forecast = play(power_view, submission)
    stopped = [Problem("over-limit", forecast.stopped)] if forecast and forecast.stopped else []
    figures = compare_own_figures(book, power_view, submission.rows(power_view.power), preview.report.results)
    return Check(
        power=power_view.power.name,
        turn=power_view.situation.turn,
        prospect=preview,
        warnings=[*check_version(power_view, book.name), *warnings, *stopped, *figures.problems, *figures.warnings],
        sentences=sentences_of(preview, power_view.situation),
        forecast=forecast,
        submission=submission,
        compared=figures.compared,
    )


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
