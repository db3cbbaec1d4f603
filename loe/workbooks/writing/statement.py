"""The Statement sheet."""

from loe.reports.data import WorkbookData
from loe.reports.statement import workbook_movements
from loe.rules.calendar import show_turn
from loe.workbooks import layout
from loe.workbooks.writing.builder import WorkbookBuilder
from loe.workbooks.writing.listings import Listing


def write_statement(builder: WorkbookBuilder, data: WorkbookData) -> None:
    moved = workbook_movements(data)
    if not moved:
        return
    table = Listing(builder, layout.STATEMENT, filtered=True, centred=["Entry"], figures=["Amount", "Balance"])
    for movement in moved:
        table.add(
            movement.entry or "",
            show_turn(movement.turn),
            movement.resource,
            "" if movement.amount is None else movement.amount,
            movement.balance,
            movement.accounts,
            movement.what,
            movement.cause,
            movement.working,
        )
    table.finish()
