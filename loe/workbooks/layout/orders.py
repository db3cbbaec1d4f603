"""The Orders sheet."""

from loe.engine.orders.actions import ACTIONS
from loe.engine.orders.columns import OrderColumn
from loe.engine.orders.order import COLUMNS
from loe.workbooks.spec import Column, Sheet

ESTIMATES = (
    Column("Check", "What the estimate sees wrong with this row. A ? means that it cannot tell.", width=16, shown=True),
    Column("Ether cost", "Estimated. The turn's own figure is the one that counts.", width=7, shown=True),
    Column("Geode cost", "Estimated.", width=7, shown=True),
    Column("PP cost", "Estimated.", width=7, shown=True),
    Column("Weeks", "Estimated preparation or building time.", width=7, shown=True),
    Column("Ether left", "After this month's income and upkeep, and every row down to this one.", width=7, shown=True),
    Column("Geodes left", "After every row down to this one.", width=8, shown=True),
    Column("PP left", "After every row down to this one.", width=7, shown=True),
)


def _order_column(column: OrderColumn) -> Column:
    return Column(
        column.name,
        column.help,
        required=column.required,
        width=column.width,
        choices=tuple(ACTIONS) if column.name == "Action" else column.choices,
        aliases=column.aliases,
    )


ORDERS = Sheet(
    "Orders",
    "One order to a row, run from top to bottom. An empty sheet is a pass.",
    (*map(_order_column, COLUMNS.values()), *ESTIMATES),
)
