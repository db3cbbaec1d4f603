"""The Claims sheet, which is kept only to be handed back to its player."""

from decimal import Decimal
from functools import partial

from loe.rules.calendar import show_turn
from loe.rules.numbers import parse_decimal, show
from loe.rules.rows import Cells, Row
from loe.workbooks.layout import CLAIMS
from loe.workbooks.reading.months import last_run_turn
from loe.workbooks.reading.roster.reading import RosterReading


def keep_claims(reading: RosterReading) -> tuple[dict[str, str], ...] | None:
    """None if the sheet is absent or cannot be read. A fault here stops nothing, and is only a warning."""
    if not reading.book.has(CLAIMS.name) or not (table := reading.book.table(CLAIMS)):
        return None
    reading.warnings += table.problems + table.warnings
    if table.problems:
        return None
    return tuple(cells for row in table.rows if (cells := _lasting(reading, row)))


def _lasting(reading: RosterReading, row: Row) -> dict[str, str]:
    """Spelt so as to mean the same in any later workbook. What cannot be read stays as it was typed."""
    cells = Cells(row)
    kept = dict(row.cells)
    if cells.has("Balance"):
        cells.require("Month", "Resource", by="a claim")
    if (turn := cells.get("Month", partial(last_run_turn, now=reading.turn), None)) is not None:
        kept["Month"] = show_turn(turn)
    if (balance := cells.number("Balance", parse_decimal, None)) is not None:
        kept["Balance"] = _figure(balance)
    reading.warnings += cells.problems
    return kept


def _figure(amount: Decimal) -> str:
    """Three decimal places get a fourth, or 1.125 would be read as 1125 among decimal commas."""
    text = show(amount)
    return f"{text}0" if len(text.partition(".")[2]) == len("000") else text
