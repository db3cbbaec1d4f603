"""The Orders sheet."""

from loe.engine.orders.actions import ACTIONS
from loe.engine.orders.columns import OrderColumn
from loe.engine.orders.order import COLUMNS
from loe.workbooks.layout.spec import Column, Sheet

_THIS_MONTH = "After this month's income and upkeep, and this month's rows down to this one."
ESTIMATES = (
    Column("Check", "What the sheet sees wrong with this row. A ? means that it cannot tell.", shown=True),
    Column("Ether cost", "For one month in which it runs. The turn's own figure is the one that counts.", shown=True),
    Column("Geode cost", "For one month in which it runs.", shown=True),
    Column("PP cost", "For one month in which it runs. Of a price paid by instalments, the whole.", shown=True),
    Column("Ready", "The earliest month when all of it is ready, if its mage is free.", aliases=("Weeks",), shown=True),
    Column("Ends", "The last month of an enchantment or a summoning that is released when it is ready.", shown=True),
    Column("Ether left", _THIS_MONTH, aliases=("Ether by M12",), shown=True),
    Column("Geodes left", _THIS_MONTH, aliases=("Geodes by M12",), shown=True),
    Column("PP left", _THIS_MONTH, aliases=("PP by M12",), shown=True),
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
