"""What a player can do with a workbook and no campaign."""

from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import TypeAlias

from msgspec import Struct, field

from loe.engine.model.records import Release
from loe.engine.model.submission import Submission
from loe.engine.orders.resending import Resending
from loe.engine.preview import MonthPreview
from loe.reports.data import PowerView
from loe.reports.forecast import Forecast, check_month, parse_through
from loe.reports.own_work import OwnWork
from loe.reports.profile import PowerCheck
from loe.reports.receipts import post_notes, sentences_of
from loe.rules.calendar import show_turn
from loe.rules.house import HouseRules
from loe.rules.problems import Problem, Refused, Unreadable, refuse_if
from loe.rules.text import fold
from loe.workbooks.auditing.own_figures import audit_own_figures
from loe.workbooks.carried import unpack
from loe.workbooks.formats import Spreadsheet, open_spreadsheet, read_bytes
from loe.workbooks.formats.grid import Origin
from loe.workbooks.formats.spreadsheet import refusing
from loe.workbooks.layout import SEALS
from loe.workbooks.mapping import Maps, parse_maps, unused_maps, without_repeats
from loe.workbooks.own.keeping import own_work_after
from loe.workbooks.reading.posts import open_post, read_post
from loe.workbooks.reading.proofs import read_dice, read_reported_dice, read_seals
from loe.workbooks.reading.returned import Header, read_header, read_submission

__all__ = ["Check", "Forecast", "PowerCheck", "Verification", "check", "check_power", "mark", "template", "verify"]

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


class Verification(Struct, frozen=True):
    """The faces that were derived again, by label, and all that did not hold.

    Only the player can tell whether each label is an order that was really given.
    """

    labels: dict[str, list[int]]
    problems: list[Problem]
    warnings: list[Problem]

    @property
    def dice(self) -> int:
        return sum(map(len, self.labels.values()))


def check(path: File, post: File | None = None, *, mapping: Maps = (), through: str = "") -> Check:
    """Plays the workbook's orders, and then the post's, on the state that the workbook carries.

    It also compares the player's own figures. `mapping` adds to the maps that the campaign has for the power.
    `through` is a month, as in `Y1 M12`, up to which the orders are played ahead.
    Refused if a file as a whole cannot be used.
    """
    names = parse_maps(mapping)
    book, digest = _open(path)
    power_view = unpack(book)
    power = power_view.power
    situation = power_view.situation
    book = book.mapped(names).mapped(power.mapping)
    posted = _open(post) if post else None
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
    preview, forecast = check_month(power_view, submission, _last_month(through, situation.turn) if through else None)
    if forecast and forecast.stopped:
        warnings.append(Problem("over-limit", forecast.stopped))
    warnings += audit_own_figures(book, power, situation.turn, own_rows, preview.report.results)
    notes = post_notes(power, submission, submission.post) if submission.post else ()
    return Check(power.name, situation.turn, preview, warnings, sentences_of(preview, situation), notes, forecast)


def _last_month(text: str, now: int) -> int:
    try:
        return parse_through(text, now)
    except Unreadable as error:
        raise Refused(Problem("unreadable", f"--through: {error}")) from None


def check_power(path: File, *, mapping: Maps = (), rules: HouseRules | None = None) -> PowerCheck | None:
    """Reads a new power in any layout as an import would, and prices its designs and its first year.

    None if the file came from a campaign or describes no power. Refused if an import would refuse it.
    """
    names = parse_maps(mapping)
    book, _ = _open(path)
    if book.written_by_loe:
        return None
    from loe.workbooks.reading.new_power import check_new_power

    checked = check_new_power(book.mapped(names), rules or HouseRules())
    refuse_if(unused_maps(names, [book]) if checked else ())
    return checked


def _open(file: File) -> tuple[Spreadsheet, str]:
    """With its digest."""
    name, data = (file.name, read_bytes(file)) if isinstance(file, Path) else file
    return open_spreadsheet(name, data), sha256(data).hexdigest()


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
    is_own = fold(header.name) in map(fold, (power.name, *power.former_names))
    if header.name and not is_own and situation.full_name(header.name) != power.name:
        message = f"this workbook was written for {power.name}, not {header.name}; put that name in the {kind}"
        problems.append(Problem("unknown-power", message, "Name"))
    if header.turn not in (None, situation.turn):
        month = show_turn(situation.turn)
        message = f"this workbook was written for {month}; put that in the {kind}, or use the newer workbook"
        problems.append(Problem("wrong-turn", message, "Turn"))
    return [header.row.locate(problem) for problem in problems]


def template(path: Path) -> None:
    """Writes a blank power workbook, never over another file."""
    from loe.workbooks import writing

    _check_ending(path, ".xlsx")
    _create(path, writing.template())


def mark(path: Path, check: Check, out: Path) -> None:
    """Writes a copy of the workbook with each problem and warning on its cell, never over another file."""
    from loe.workbooks.marking import marked

    ending = path.suffix.lower()
    if ending not in (".xlsx", ".xlsm"):
        raise _refusal(path, "only an Excel workbook can be marked; save this one as .xlsx, and check that")
    _check_ending(out, ending)
    results = check.prospect.report.results
    problems = [problem for result in results for problem in result.problems]
    remarks = [*check.warnings, *(warning for result in results for warning in result.warnings)]
    here = [[p for p in found if p.file == path.name] for found in (problems, remarks)]
    data = read_bytes(path)
    with refusing(Origin(path.name)):
        copy = marked(data, *here, macros=ending == ".xlsm")
    _create(out, copy)


def verify(path: Path, *against: Path) -> Verification:
    """Derives every die again. `against` is the earlier workbook, which asked for the orders behind these dice.

    If the month was undone, each of its secrets was promised by a workbook of its own.
    """
    from loe.workbooks import verifying

    book = _sealed(path)
    dice, unread_dice = read_dice(book)
    seals, unread_seals = read_seals(book)
    problems = [*unread_seals, *unread_dice, *verifying.check_seals(seals), *verifying.check_dice(dice, seals)]
    problems = problems or list(verifying.check_complete(dice, read_reported_dice(book)))
    warnings = []
    try:
        problems = problems or list(verifying.check_counts(dice, unpack(book).dice, book.name))
    except Refused:
        message = "its hidden sheet cannot be read, so dice that were deleted from both Results and Dice would not show"
        warnings.append(Problem("no-state", message, file=book.name))
    if against:
        earlier = [(other.name, *read_seals(_sealed(other))) for other in against]
        unread = [problem for _, _, faults in earlier for problem in faults]
        problems += unread or verifying.check_promise(dice, seals, [(file, promised) for file, promised, _ in earlier])
    if against and not problems:
        warnings += verifying.check_ordered(dice, _ordered_releases(against[-1]), against[-1].name)
    labels: dict[str, list[int]] = {}
    for die in dice:
        labels.setdefault(die.label, []).append(die.face)
    return Verification(labels, problems, warnings)


def _ordered_releases(path: Path) -> tuple[Release, ...]:
    """None if the workbook cannot be checked: its Seals sheet is all that verifying needs."""
    try:
        return check(path).prospect.report.releases
    except Refused:
        return ()


def _sealed(path: Path) -> Spreadsheet:
    book = open_spreadsheet(path.name, read_bytes(path))
    if not book.has(SEALS.name):
        raise _refusal(path, "this file has no Seals sheet; use the workbook as the moderator sent it")
    return book


def _check_ending(path: Path, ending: str) -> None:
    if path.suffix.lower() != ending:
        raise _refusal(path, f"this will be an Excel workbook; end its name in {ending}")


def _create(path: Path, data: bytes) -> None:
    try:
        with path.open("xb") as file:
            file.write(data)
    except FileExistsError:
        raise _refusal(path, "this file exists already; choose another name, or delete it", "file-exists") from None
    except OSError as error:
        message = f"this file cannot be written ({error.strerror}); check that its folder exists and takes new files"
        raise _refusal(path, message, "unwritable") from None


def _refusal(path: Path, message: str, code: str = "unreadable") -> Refused:
    return Refused(Problem(code, message, file=str(path)))
