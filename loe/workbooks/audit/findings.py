"""What comes of setting a workbook beside the ledger."""

from decimal import Decimal
from typing import Literal

from msgspec import Struct, field

from loe.engine.model.power import Power
from loe.reports.statement import BalanceChange as BalanceChange
from loe.rules.amounts import ZERO, Amounts, resource_name
from loe.rules.calendar import show_turn
from loe.rules.numbers import format_number
from loe.rules.problems import Problem
from loe.rules.rows import Row
from loe.rules.text import choose


class Difference(Struct, frozen=True):
    """One figure on which the two part. `entries` are those that explain it or, failing that, those it lies among."""

    turn: int
    entries: tuple[int, ...]
    stated: Amounts
    ledger: Amounts
    problem: Problem


class Comparison(Struct):
    """`differences` are in the order of the game, and `faults` are what kept something from being compared."""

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
        return [*self.faults, *(difference.problem for difference in self.differences)]

    def count(self, row: Row) -> None:
        self.compared[row.sheet] = self.compared.get(row.sheet, 0) + 1

    def skip(self, row: Row, column: str, why: str) -> None:
        self.warnings.append(row.locate(Problem("not-compared", f"not compared: {why}", column)))


def balance_after(moves: list[BalanceChange]) -> Decimal:
    return moves[-1].balance if moves else ZERO


def own_resource(power: Power, text: str) -> str:
    """In the spelling of the power's budget."""
    return choose("resource", resource_name(text), {name: name for name in power.balances})


def cite(move: BalanceChange) -> str:
    """As in `entry 12 (Y1 M2, -3: cast Sunfall)`."""
    signed = f"+{format_number(move.amount)}" if move.amount > 0 else format_number(move.amount)
    return f"entry {move.number} ({show_turn(move.entry.turn)}, {signed}: {move.entry.memo})"
