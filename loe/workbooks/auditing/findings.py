"""What comes of setting a workbook beside the ledger."""

from typing import Literal

from msgspec import Struct, field

from loe.rules.amounts import Amounts
from loe.rules.problems import Problem
from loe.rules.rows import Row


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
