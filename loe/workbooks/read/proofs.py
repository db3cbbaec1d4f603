"""What a workbook offers as proof: figures to set beside the ledger's, and dice with the seals behind them."""

import re
from collections.abc import Callable, Container, Iterable, Iterator
from functools import partial
from itertools import groupby
from typing import TypeVar

from loe.modules.dice import Roll
from loe.rules.amounts import ZERO, Account, resource_name
from loe.rules.calendar import last_run_turn, parse_turn
from loe.rules.numbers import parse_decimal, parse_whole
from loe.rules.problems import Problem, Unreadable
from loe.rules.rows import Cells, Row
from loe.workbooks.layout import BUDGET, CLAIMS, DICE, RESULTS, SEALS, STATEMENT, Sheet
from loe.workbooks.read.own_budget import Claim, OwnFigure
from loe.workbooks.read.spreadsheet import Spreadsheet

T = TypeVar("T")

SEE_DICE = "To check them, see casting"
"""On the Results sheet, what follows dice that the Dice sheet has too."""

_parse_ordinal = partial(parse_whole, least=1)


class StatementRow:
    """A row of the Statement. `balance` is None if its cell is blank, and a blank Month is `now`."""

    def __init__(self, cells: Cells, now: int) -> None:
        self.row = cells.row
        self.entry = cells.number("Entry", _parse_ordinal, 0)
        self.resource = cells.get("Resource", resource_name, "")
        self.amount = cells.number("Amount", parse_decimal, ZERO)
        self.balance = cells.number("Balance", parse_decimal, None)
        self.turn = cells.get("Month", parse_turn, now)
        self.accounts = [account for account in Account if account in _whole_text(cells, "Kind").split(", ")]
        self.what = _whole_text(cells, "What")


class Die:
    """A row of the Dice sheet."""

    def __init__(self, cells: Cells) -> None:
        self.row = cells.row
        self.position = cells.number("Die", _parse_ordinal, 0)
        self.sides = cells.number("Sides", _parse_ordinal, 0)
        self.face = cells.number("Face", _parse_ordinal, 0)
        self.purpose = cells.text("Purpose")
        self.label = _whole_text(cells, "Label")
        self.secret = cells.get("Secret", _parse_digest, "")


class SealedSecret:
    """A row of the Seals sheet. `secret` is empty until the month has been run."""

    def __init__(self, cells: Cells) -> None:
        self.row = cells.row
        self.turn = cells.get("Month", parse_turn, 0)
        self.commitment = cells.get("Commitment", _parse_digest, "")
        self.secret = cells.get("Secret", _parse_digest, "")


def read_balances(book: Spreadsheet, problems: list[Problem]) -> Iterator[OwnFigure]:
    """Yield the Budget sheet's balances, each labelled with its resource, and add its faults to `problems`."""
    for cells in _rows(book, BUDGET, problems, only=("Resource", "Balance")):
        resource = cells.get("Resource", resource_name, "")
        balance = cells.number("Balance", parse_decimal, None)
        if balance is not None and not cells.problems:
            yield OwnFigure(resource, balance, cells.row)


def read_statement(book: Spreadsheet, now: int, problems: list[Problem]) -> list[StatementRow]:
    """Read the Statement's rows that move something."""
    only = ("Entry", "Month", "Resource", "Amount", "Balance")
    return _faultless(partial(StatementRow, now=now), _rows(book, STATEMENT, problems, only, ("Entry", "Amount")))


def read_brought_forward(book: Spreadsheet) -> Iterator[Claim]:
    """Yield each balance that the Statement brings forward, as the opening of its month."""
    for cells in _rows(book, STATEMENT, []):
        if not cells.has("Entry") and (turn := cells.get("Month", parse_turn, None)) is not None:
            yield Claim(turn, cells.get("Resource", resource_name, ""), opening=_balance(cells))


def read_claims(book: Spreadsheet, turn: int, problems: list[Problem]) -> Iterator[Claim]:
    """Read the Claims sheet of a workbook for that turn: a budget that has only closing balances."""
    for cells in _rows(book, CLAIMS, problems, filling=("Balance",)):
        month = cells.get("Month", partial(last_run_turn, now=turn), 0)
        claim = Claim(month, cells.get("Resource", resource_name, ""), closing=_balance(cells))
        if not cells.problems:
            yield claim


def _balance(cells: Cells) -> OwnFigure:
    return OwnFigure("Balance", cells.number("Balance", parse_decimal, ZERO), cells.row)


def show_dice(dice: Iterable[Die | Roll]) -> list[str]:
    """One casting's dice as the Results sheet has them, a throw to a line."""
    throws = groupby(dice, lambda die: f"{die.purpose}, d{die.sides}")
    return [f"{throw}: {', '.join(str(die.face) for die in thrown)}" for throw, thrown in throws]


def read_reported_dice(book: Spreadsheet) -> Iterator[tuple[str, Row]]:
    """Each casting's dice on the Results sheet, with their lines run together, and its row."""
    for cells in _rows(book, RESULTS, []):
        dice, pointer, _ = _whole_text(cells, "Working").partition(f" {SEE_DICE} ")
        if pointer and not cells.has("Row"):
            yield dice, cells.row


def read_dice(book: Spreadsheet) -> tuple[list[Die], list[Problem]]:
    """Read the Dice sheet, with its faults."""
    problems: list[Problem] = []
    return _faultless(Die, _rows(book, DICE, problems)), problems


def read_seals(book: Spreadsheet) -> tuple[list[SealedSecret], list[Problem]]:
    """Read the Seals sheet, with its faults."""
    problems: list[Problem] = []
    return _faultless(SealedSecret, _rows(book, SEALS, problems)), problems


def _faultless(read: Callable[[Cells], T], rows: Iterable[Cells]) -> list[T]:
    values = ((read(cells), cells) for cells in rows)
    return [value for value, cells in values if not cells.problems]


def _whole_text(cells: Cells, column: str) -> str:
    """loe joins several typed cells into one of these, so it may be longer than anyone may type."""
    return cells.row.cells.get(column, "")


def _parse_digest(text: str) -> str:
    if not re.fullmatch("[0-9a-f]{64}", text.lower()):
        raise Unreadable("this is not 64 hexadecimal digits, so it has been changed; use the workbook as it was sent")
    return text.lower()


def _rows(
    book: Spreadsheet, sheet: Sheet, problems: list[Problem], only: Container[str] = (), filling: tuple[str, ...] = ()
) -> Iterator[Cells]:
    """Yield each row, or each `filling` one of those columns. Its faults, or `only` some columns', go to `problems`."""
    table = book.named_table(sheet)
    problems += table.problems
    for cells in map(Cells, () if table.problems else table.rows):
        if not filling or any(map(cells.has, filling)):
            cells.problems = [problem for problem in cells.problems if not only or problem.column in only]
            cells.require(*sheet.required)
            yield cells
            problems += cells.problems
