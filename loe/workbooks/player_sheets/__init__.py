"""A player's own sheets, columns and formulas, read from each file so that the next workbook can give them back.

Start at `own_work_after`. `reader` gathers them, `formulas` checks each formula, and `references` moves and spells
what it points at. `loe.workbooks.write.player_sheets` writes them.
"""

from msgspec.structs import replace

from loe.reports.player_sheets import OwnWork
from loe.rules.problems import Problem
from loe.rules.sheet_names import NOTICE
from loe.workbooks.layout import CLAIMS, ORDERS
from loe.workbooks.read.spreadsheet import Spreadsheet


def own_work_after(book: Spreadsheet, turn: int, kept: OwnWork, *, add: bool = False) -> tuple[OwnWork, list[Problem]]:
    """Return what is kept of a player's own work once this file is sent, and warnings of what will not come back.

    Only a workbook that loe wrote with all that was kept can take anything away.
    """
    if isinstance(book.content, str):
        return kept, []
    replaces = book.written_by_loe and not add and not book.has(NOTICE)
    has_formulas = _has_claims(book) and any(map(book.content.has_formulas, book.titles_of(CLAIMS.name)))
    if not book.own_sheets and not book.own_columns(ORDERS) and not has_formulas:
        if replaces:
            return OwnWork(), []
        return replace(kept, claims=()) if _has_claims(book) else kept, []
    from loe.workbooks.player_sheets.reader import OwnWorkReader

    reader = OwnWorkReader(book, turn)
    return reader.read(kept, replaces=replaces), reader.warnings


def _has_claims(book: Spreadsheet) -> bool:
    claims = book.table(CLAIMS)
    return bool(claims and claims.rows)
