"""A workbook's audit: first its stamp against the chain, then its figures against the entries."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from loe.campaign.books.statements import whole_statement
from loe.campaign.services.intake import is_known
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.model.power import Power
from loe.engine.model.records import Result
from loe.engine.preview import preview_month
from loe.reports.data import Stamp, parse_stamp
from loe.rules.calendar import show_turn
from loe.rules.numbers import format_number
from loe.rules.problems import Problem, Refused, Unreadable, refuse_if
from loe.rules.remedies import WayOut
from loe.rules.rows import Cells, Row
from loe.workbooks.audit.claims import CLAIMED_COST, compare_costs, compare_own_budget
from loe.workbooks.audit.findings import Comparison, Difference, PowerHistory, amount_of, own_resource
from loe.workbooks.audit.statement import StatementSheet
from loe.workbooks.layout import BUDGET, CLAIMS, MODERATOR, ORDERS, POWER, STATEMENT
from loe.workbooks.read.own_budget import OwnFigure
from loe.workbooks.read.proofs import read_balances
from loe.workbooks.read.spreadsheet import Spreadsheet
from loe.workbooks.read.submission import Header, read_header, read_submission


class _WrittenAt(NamedTuple):
    """The open turn, and the last entry that a workbook could know of."""

    turn: int
    entry: int


def compare(uow: UnitOfWork, book: Spreadsheet, name: str) -> Comparison:
    """Audit a workbook, or a budget in its player's own layout. `name` is the power's, if the file does not say."""
    found = Comparison(book.name)
    if not book.has(POWER.name) and book.has(MODERATOR.name) and (table := book.table(MODERATOR)):
        cells = Cells(table.rows[0])
        cells.require("Ledger", by="an audit of a moderator's workbook")
        stamp = cells.get("Ledger", parse_stamp, None)
        refuse_if(table.problems + cells.problems)
        _check_stamp(uow, found, cells.row, stamp)
        return found

    if book.has(POWER.name) and (book.written_by_loe or not name):
        header = read_header(book)
        refuse_if(header.problems)
        _check_stamp(uow, found, header.row, header.stamp)
        if found.stamp != "foreign":
            _compare_workbook(uow, found, book, header, _owner(uow, found, header, name))
    elif name:
        history = _history(uow, found, uow.power(name, retired_too=True))
        compare_own_budget(found, book, history, uow.world.turn, book.sheet_names or [""])
    else:
        raise _nobodys(book.name)
    found.finish()
    return found


def _check_stamp(uow: UnitOfWork, found: Comparison, row: Row, stamp: Stamp | None) -> None:
    if not stamp:
        return
    journal = uow.journal
    found.entry = stamp.entry
    if stamp.campaign != journal.identity:
        found.stamp = "foreign"
        code = "other-campaign"
        message = "this workbook is from another campaign; audit it in that campaign's folder"
    elif not is_known(uow, stamp):
        found.stamp = "differs"
        now = f"the ledger ends at entry {journal.head}" if stamp.entry > journal.head else "its hash is another now"
        code = "chain-differs"
        message = (
            f"this workbook was written at entry {stamp.entry}, and {now}: unless this cell was edited, the ledger has "
            "been rebuilt or brought back from an older backup; audit older workbooks to find the last that holds"
        )
    elif journal.is_undone(stamp.entry):
        found.stamp = "superseded"
        undo = next(seal for seal in journal.seals("undo", after=stamp.entry) if seal.back_to < stamp.entry)
        code = "superseded"
        message = (
            f"this workbook is from a run that entry {undo.number} took back ({undo.memo}), so its Budget and "
            "Statement are void; use the workbook that was written after that"
        )
    else:
        found.stamp = "holds"
        return
    found.faults.append(row.problem(code, message, "Ledger"))


def _nobodys(file: str) -> Refused:
    message = "it does not say whose figures these are"
    return Refused(Problem("unknown-power", message, file=file, remedy=WayOut.NAME_OWNER))


def _owner(uow: UnitOfWork, found: Comparison, header: Header, name: str) -> Power:
    if not header.name:
        raise _nobodys(found.file)
    found.warnings += map(header.row.locate, uow.situation.short_name_warnings(header.name))
    try:
        power = uow.world.power(uow.situation.full_name(header.name) or header.name, retired_too=True)
    except Unreadable as error:
        raise Refused(*found.faults, header.row.problem("unknown-power", str(error), "Name")) from None
    if name and uow.power(name, retired_too=True).id != power.id:
        message = f"this workbook is {power.name}'s, not {name}'s"
        raise Refused(header.row.problem("unknown-power", message, "Name"))
    return power


def _history(uow: UnitOfWork, found: Comparison, power: Power) -> PowerHistory:
    @cache
    def results(turn: int) -> Sequence[Result] | None:
        return report.results if (report := uow.report(turn, power.id)) else None

    found.power = power.name
    return PowerHistory("the ledger", power, whole_statement(uow, power), results)


def _compare_workbook(uow: UnitOfWork, found: Comparison, book: Spreadsheet, header: Header, power: Power) -> None:
    book = book.mapped(power.mapping)
    turn = uow.world.turn if header.turn is None else header.turn
    history = _history(uow, found, power)
    found.warnings += book.near_misses(sheet.name for sheet in (BUDGET, STATEMENT, CLAIMS, ORDERS))
    if turn > uow.world.turn and not header.stamp:
        message = f"{show_turn(turn)} has not come yet; the open turn is {show_turn(uow.world.turn)}"
        found.faults.append(header.row.problem("wrong-turn", message, "Turn"))
    elif found.stamp != "superseded":
        moment = _moment(uow, found, turn)
        if book.has(STATEMENT.name):
            sheet = StatementSheet(book, moment.turn, prices={})
            found.faults += sheet.unread
            found.compared[STATEMENT.name] = len(sheet.statement.in_ledger_order())
            wrong = list(sheet.differences(history.statement, history.name, moment.entry))
            found.differences += wrong if wrong or sheet.unread else sheet.wrong_sums
        _compare_budget(found, history, moment, read_balances(book, found.faults))
    if turn <= uow.world.turn:
        _compare_costs(uow, found, power, book, turn)
    compare_own_budget(found, book, history, turn, book.own_sheets)


def _compare_costs(uow: UnitOfWork, found: Comparison, power: Power, book: Spreadsheet, turn: int) -> None:
    if not (table := book.table(ORDERS)):
        return
    found.faults += table.problems
    found.warnings += [warning for warning in table.warnings if warning.column == CLAIMED_COST]
    if table.problems or not any(Cells(row).has(CLAIMED_COST) for row in table.rows):
        return
    entries: dict[str, int] = {}
    for line in uow.journal.lines(power=power.id, since=turn, until=turn):
        entries.setdefault(line.entry.order, line.number)
    results = _results(uow, power, book, turn)
    compare_costs(found, power, table.rows, results, turn, entries, run=turn < uow.world.turn)


def _results(uow: UnitOfWork, power: Power, book: Spreadsheet, turn: int) -> Sequence[Result]:
    """As the month was run; or, if it is open, as this workbook's orders would run."""
    if turn < uow.world.turn or power.retired:
        return report.results if (report := uow.report(turn, power.id)) else ()
    submission, _ = read_submission(book, power, uow.situation)
    return preview_month(power, submission, uow.situation, None).report.results


def _moment(uow: UnitOfWork, found: Comparison, turn: int) -> _WrittenAt:
    """When the workbook was written; for one with no stamp, just before its month's income."""
    journal = uow.journal
    if found.stamp == "holds":
        return _WrittenAt(uow.world_at(found.entry).turn, found.entry)
    if found.stamp == "differs":
        return _WrittenAt(turn, found.entry)
    opening = next((seal.number for seal in journal.standing("turn", "settle", turn=turn)), 0)
    before = journal.seal_at(opening - 1)
    return _WrittenAt(turn, before.number if before else journal.head if turn == uow.world.turn else 0)


def _compare_budget(
    found: Comparison, history: PowerHistory, moment: _WrittenAt, balances: Iterable[OwnFigure]
) -> None:
    """Set the Budget sheet's balances beside those that the ledger had when the workbook was written."""
    for stated in balances:
        try:
            name = own_resource(history.power, stated.label)
        except Unreadable as error:
            if stated.amount:
                found.faults.append(stated.row.problem("unreadable", str(error), "Resource"))
            continue
        found.count(stated.row)
        known = [move for move in history.section(name).moves if move.number <= moment.entry]
        if stated.amount == (held := amount_of(known)):
            continue
        figure = format_number(stated.amount)
        message = f"{figure} {name} here for {show_turn(moment.turn)}, and {format_number(held)} in the ledger"
        last = next((move for move in reversed(known) if move.balance == stated.amount), None)
        if unseen := [move for move in known if last and move.number > last.number][:1]:
            message += f"; it was {figure} until {unseen[0].citation}"
        elif known:
            message += f", which last changed with {known[-1].citation}"
        turn = unseen[0].entry.turn if unseen else moment.turn
        entries = tuple(move.number for move in unseen)
        problem = stated.row.problem("budget-differs", message, "Balance")
        found.differences.append(Difference(turn, entries, {name: stated.amount}, {name: held}, problem))
