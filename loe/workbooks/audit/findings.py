"""What comes of setting a player's figures beside the ledger's, and the report of it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Literal, NamedTuple

from msgspec import Struct, field

from loe.engine.model.power import Power
from loe.engine.model.records import Result
from loe.reports.document import Block, Document, Paragraph, Section
from loe.reports.markup import Tone, Toned
from loe.reports.statement import BalanceChange, ResourceHistory, Statement
from loe.reports.table import ColumnKind, ReportColumn, ReportRow, ReportTable, RowKind
from loe.rules.amounts import ZERO, Amounts, resource_name
from loe.rules.calendar import month_of, show_turn, year_of
from loe.rules.numbers import format_number
from loe.rules.problems import Problem
from loe.rules.rows import Row
from loe.rules.text import choose, join_with_and, plural
from loe.workbooks.read.own_budget import BALANCE, OwnFigure

if TYPE_CHECKING:
    import pandas

_FRAME_COLUMNS = ("year", "month", "resource", "line", "sheet", "cell", "stated", "ledger", "entries")
_DIFFERENCES_SHOWN = 24
_COLUMNS = (
    ReportColumn("Line"),
    ReportColumn("Cell"),
    ReportColumn("Here", ColumnKind.CHANGE),
    ReportColumn("Ledger", ColumnKind.CHANGE),
    ReportColumn(""),
    ReportColumn("Entries", ColumnKind.DETAIL),
)


class PowerHistory(NamedTuple):
    """What a player's figures are set beside. `results` gives a month's orders, or None if it does not cover it."""

    name: str
    power: Power
    statement: Statement
    results: Callable[[int], Sequence[Result] | None]

    def section(self, resource: str) -> ResourceHistory:
        """Return the history of one of the power's resources, which is empty if it never moved."""
        own = (each for each in self.statement.sections if each.resource == resource)
        return next(own, ResourceHistory(resource, ZERO, [], ZERO))


class PairedLine(Struct, frozen=True):
    """A figure of the player's beside the ledger's, and the entries behind that. With no `figure`, it was left out."""

    figure: OwnFigure | None
    ledger: Decimal
    moves: tuple[BalanceChange, ...] = ()

    @property
    def label(self) -> str:
        """What the player calls it, or else the entry that was left out."""
        return self.figure.label if self.figure else f"entry {self.moves[0].number}: {self.moves[0].what}"

    @property
    def cell(self) -> str:
        """Where the player's figure is."""
        return self.figure.row.problem("", "", BALANCE).cell if self.figure else ""

    @property
    def stated(self) -> Decimal:
        """The player's amount."""
        return self.figure.amount if self.figure else ZERO

    @property
    def excess(self) -> Decimal:
        """How much too high that is."""
        return self.stated - self.ledger


class Difference(Struct, frozen=True):
    """One figure on which the two part. `entries` are those that may explain it or, failing that, those it lies among.

    In a budget, `lines` run from the month's opening balance to its closing one.
    """

    turn: int
    entries: tuple[int, ...]
    stated: Amounts
    ledger: Amounts
    problem: Problem
    lines: tuple[PairedLine, ...] = ()
    guesses: tuple[str, ...] = ()


class Comparison(Struct):
    """An audit of one file. `differences` are in the order of the game; `faults` kept something from being compared."""

    file: str
    power: str = ""
    """Empty for a moderator's workbook."""
    stamp: Literal["none", "holds", "superseded", "differs", "foreign"] = "none"
    entry: int = 0
    """The ledger's head when the workbook was written, by its stamp."""
    compared: dict[str, int] = field(default_factory=dict)
    """How many figures, by sheet."""
    differences: list[Difference] = field(default_factory=list)
    faults: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)

    @property
    def problems(self) -> list[Problem]:
        """The faults and then the differences."""
        return [*self.faults, *(difference.problem for difference in self.differences)]

    def count(self, row: Row) -> None:
        """Note that a figure in that row was compared."""
        sheet = row.sheet or row.file
        self.compared[sheet] = self.compared.get(sheet, 0) + 1

    def skip(self, row: Row, column: str, why: str) -> None:
        """Warn that a cell was not compared."""
        self.warnings.append(row.problem("not-compared", f"not compared: {why}", column))

    def finish(self) -> None:
        """Put the differences in the order of the game, and fail a file that proved nothing."""
        if self.stamp == "none" and not self.compared and not self.faults:
            message = "there is nothing here to set beside the ledger; give a budget of months that have been played"
            self.faults.append(Problem("nothing-to-audit", message, file=self.file))
        self.differences.sort(key=lambda each: (each.turn, not each.entries, each.entries[:1]))

    def frame(self) -> "pandas.DataFrame":
        """Return a pandas frame with one row for each line of each difference, whose figures are exact Decimals."""
        import pandas

        return pandas.DataFrame([row for each in self.differences for row in _frame_rows(each)], columns=_FRAME_COLUMNS)

    def document(self, *, is_sound: bool = True) -> Document:
        """Report the verdict and each difference. A stamp proves nothing unless the chain under it `is_sound`."""
        blocks: list[Block] = []
        if self.stamp == "holds" and is_sound:
            blocks.append(Paragraph("", f"Nothing up to entry {self.entry} has changed since it was written."))
        if self.differences:
            first = self.differences[0]
            where = f"in {show_turn(first.turn)}, at {_place(first.problem)}"
            count = plural(len(self.differences), "difference")
            blocks.append(
                Paragraph(count, f"The figures of {self.power} first differ from the ledger's {where}.", Tone.ALARM)
            )
        elif self.compared:
            counts = join_with_and(f"{count} on {sheet}" for sheet, count in self.compared.items())
            blocks.append(Paragraph("", f"The figures compared agree with the ledger: {counts}."))
        blocks += map(_section, self.differences[:_DIFFERENCES_SHOWN])
        if more := len(self.differences[_DIFFERENCES_SHOWN:]):
            blocks.append(Paragraph("", f"Mend these and audit again to see {plural(more, 'later difference')}."))
        return Document(f"Audit of {self.file}", blocks)


def _frame_rows(difference: Difference) -> Iterator[tuple[object, ...]]:
    """A difference that has no lines, such as a Claimed cost, is one row for each resource."""
    when = year_of(difference.turn), month_of(difference.turn)
    problem = difference.problem
    for name in difference.stated | difference.ledger:
        if not difference.lines:
            amounts = difference.stated.get(name, ZERO), difference.ledger.get(name, ZERO)
            yield *when, name, problem.column, problem.sheet, problem.cell, *amounts, difference.entries
        for line in difference.lines:
            entries = tuple(move.number for move in line.moves)
            yield *when, name, line.label, problem.sheet, line.cell, line.stated, line.ledger, entries


def _place(problem: Problem) -> str:
    return "!".join(filter(None, (problem.sheet, problem.cell)))


def _section(difference: Difference) -> Section:
    problem = difference.problem
    blocks: list[Block] = [Paragraph("", problem.cause)]
    if difference.lines:
        opening, *lines, closing = difference.lines
        rows = [_row(opening, RowKind.TOTAL), *map(_row, lines), _row(closing, RowKind.TOTAL)]
        blocks.append(ReportTable(_COLUMNS, rows))
    return Section(f"{show_turn(difference.turn)}, {_place(problem)}", blocks)


def _row(line: PairedLine, kind: RowKind = RowKind.PLAIN) -> ReportRow:
    """Only a line that differs has its entries listed, with their working. A balance in no cell is not shown."""
    if not line.figure:
        return ReportRow([line.label, "", "", line.ledger])
    if kind is RowKind.TOTAL:
        stated = format_number(line.stated) if line.cell else ""
        return ReportRow([line.label, line.cell, stated, format_number(line.ledger)], kind)
    entries = "\n".join(text for move in line.moves for text in (move.citation, move.entry.working) if text)
    verdict: list[Toned | str] = [Toned("differs", Tone.ALARM), entries] if line.excess else []
    return ReportRow([line.label, line.cell, line.stated, line.ledger, *verdict])


def amount_of(things: Iterable[BalanceChange | OwnFigure]) -> Decimal:
    """Add up some entries, or some of a player's figures."""
    return sum((each.amount for each in things), ZERO)


def own_resource(power: Power, text: str) -> str:
    """Return a resource as the power's budget spells it, or raise `Unreadable`."""
    return choose("resource", resource_name(text), {name: name for name in power.balances})
