"""What a player can do with a workbook and no campaign."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct, field

from loe.engine.model.records import Release
from loe.engine.model.submission import Submission
from loe.formats.grid import Origin
from loe.reports.data import PowerView
from loe.reports.forecast import Checked, Forecast, check_month, forecast_of, parse_through
from loe.reports.profile import PowerCheck
from loe.rules.house import HouseRules
from loe.rules.problems import Problem, Refused, refuse_if
from loe.workbooks.audit.claims import compare_own_budget
from loe.workbooks.audit.findings import Comparison
from loe.workbooks.audit.statement import StatementSheet
from loe.workbooks.check import Check, OpenWorkbook
from loe.workbooks.embedded_state import unpack
from loe.workbooks.layout import SEALS
from loe.workbooks.read.proofs import SealedSecret, read_dice, read_reported_dice, read_seals
from loe.workbooks.read.spreadsheet import File, Maps, Spreadsheet, load, open_file, parse_maps, refusing, unused_maps


class Verification(Struct, frozen=True):
    """The faces that were derived again, by label, and all that did not hold.

    Only the player can tell whether each label is an order that was really given.
    """

    labels: dict[str, list[int]]
    problems: list[Problem]
    warnings: list[Problem]
    corrections: list[str] = field(default_factory=list)
    """The Statement's entries that put something right, from the last month run on."""

    @property
    def dice(self) -> int:
        """How many dice were checked."""
        return sum(map(len, self.labels.values()))


def check(path: File, post: File | None = None, *, mapping: Maps = (), through: str = "") -> Check:
    """Plays the workbook's orders, and then the post's, on the state that the workbook carries.

    It also compares the player's own figures. `mapping` adds to the maps that the campaign has for the power.
    `through` is a month, as in `Y1 M12`, up to which the orders are played ahead.
    Refused if a file as a whole cannot be used.
    """
    names = parse_maps(mapping)

    def play(view: PowerView, submission: Submission) -> Checked:
        last = parse_through(through, view.situation.turn, "the last month to check") if through else None
        return check_month(view, submission, last)

    return OpenWorkbook(path, names).check(post, play)


def forecast(path: File) -> Forecast:
    """Plays the workbook's orders to the year's end. Its report and its budget are made from this."""
    workbook = OpenWorkbook(path, names={})
    return forecast_of(workbook.power_view, workbook.own_orders())


def check_power(path: File, *, mapping: Maps = (), rules: HouseRules | None = None) -> PowerCheck | None:
    """Reads a new power in any layout as an import would, and prices its designs and its first year.

    None if the file came from a campaign or describes no power. Refused if an import would refuse it.
    """
    rules = rules or HouseRules()
    names = parse_maps(mapping, rules.categories)
    book = open_file(path)
    if book.written_by_loe:
        return None
    from loe.importer.power_file import check_new_power

    checked = check_new_power(book.mapped(names), rules)
    refuse_if(unused_maps(names, [book]) if checked else ())
    return checked


def audit(budget: File, workbook: File) -> Comparison:
    """Set a budget, as its player keeps it, beside the Statement of the power's workbook, which covers one year."""
    sent = open_file(workbook)
    view = unpack(sent)
    turn = view.situation.turn
    sheet = StatementSheet(sent, turn, view.prices)
    refuse_if(sheet.faults(view.power))
    book = open_file(budget)
    found = Comparison(book.name, view.power.name)
    titles = book.own_sheets if book.written_by_loe else book.sheet_names or [""]
    compare_own_budget(found, book, sheet.history(view.power), turn, titles)
    found.finish()
    return found


def template(path: Path) -> None:
    """Writes a blank power workbook, never over another file."""
    from loe.workbooks import write

    _check_ending(path, ".xlsx")
    _create(path, write.template())


def mark(path: Path, check: Check, out: Path) -> None:
    """Writes a copy of the workbook with each problem and warning on its cell, never over another file."""
    from loe.formats.marked_copy import marked

    ending = path.suffix.lower()
    if ending not in (".xlsx", ".xlsm"):
        raise _refusal(path, "only an Excel workbook can be marked; save this one as .xlsx, and check that")
    _check_ending(out, ending)
    results = check.prospect.report.results
    problems = [problem for result in results for problem in result.problems]
    remarks = [*check.warnings, *(warning for result in results for warning in result.warnings)]
    name, data = load(path)
    here = [[p for p in found if p.file == name] for found in (problems, remarks)]
    with refusing(Origin(name)):
        copy = marked(data, *here, macros=ending == ".xlsm")
    _create(out, copy)


def verify(path: File, *against: File) -> Verification:
    """Derive every die again, and add up the Statement.

    `against` is the earlier workbook, which asked for the orders behind these dice, and whose months must be unchanged.
    If the month was undone, each of its secrets was promised by a workbook of its own.
    """
    from loe.workbooks import dice_check

    book = _sealed(path)
    dice, unread_dice = read_dice(book)
    seals, unread_seals = read_seals(book)
    problems = [*unread_seals, *unread_dice, *dice_check.check_seals(seals), *dice_check.check_dice(dice, seals)]
    problems = problems or list(dice_check.check_complete(dice, read_reported_dice(book)))
    warnings = []
    view = None
    try:
        view = unpack(book)
        problems = problems or list(dice_check.check_counts(dice, view.dice, book.name))
    except Refused:
        message = "its hidden sheet cannot be read, so deleted dice and the Statement's last rows would not be missed"
        warnings.append(Problem("no-state", message, file=book.name))
    sheet = _statement(book, seals)
    problems += sheet.faults(view.power if view else None)
    if against:
        others = list(map(_sealed, against))
        earlier = [(other.name, *read_seals(other)) for other in others]
        unread = [problem for _, _, faults in earlier for problem in faults]
        problems += unread or dice_check.check_promise(dice, seals, [(file, promised) for file, promised, _ in earlier])
        if not problems:
            for other, (_, promised, _) in zip(others, earlier, strict=True):
                problems += sheet.changes_since(_statement(other, promised))
            last, _, _ = earlier[-1]
            releases: Sequence[Release] = ()
            with suppress(Refused):  # Its Seals sheet is all that verifying needs.
                releases = check(against[-1]).prospect.report.releases
            warnings += dice_check.check_ordered(dice, releases, last)
    labels: dict[str, list[int]] = {}
    for die in dice:
        labels.setdefault(die.label, []).append(die.face)
    return Verification(labels, problems, warnings, sheet.corrections(since=sheet.statement.until - 1))


def _statement(book: Spreadsheet, seals: list[SealedSecret]) -> StatementSheet:
    """A workbook's last seal is that of the month that it asks orders for."""
    return StatementSheet(book, max((seal.turn for seal in seals), default=0), prices={})


def _sealed(path: File) -> Spreadsheet:
    book = open_file(path)
    if not book.has(SEALS.name):
        message = "this file has no Seals sheet; use the workbook as the moderator sent it"
        raise Refused(Problem("unreadable", message, file=str(path) if isinstance(path, Path) else book.name))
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
