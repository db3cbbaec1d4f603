"""The Orders sheet."""

from loe.engine.orders.actions import ACTIONS
from loe.engine.orders.columns import OrderColumn
from loe.engine.orders.order import COLUMNS
from loe.workbooks.layout.spec import Column, Sheet

_THIS_MONTH = "After this month's income and upkeep, and this month's rows down to this one."
_THIS_YEAR = "After the year's income and upkeep, and the rows down to this one, held and repeating ones too."
ESTIMATES = (
    Column("Check", "What the sheet sees wrong with this row. A ? means that it cannot tell.", shown=True),
    Column("Ether cost", "For one month in which it runs. The turn's own figure is the one that counts.", shown=True),
    Column("Geode cost", "For one month in which it runs.", shown=True),
    Column("PP cost", "For one month in which it runs. Of a price paid by instalments, the whole.", shown=True),
    Column("Ready", "The earliest month when all of it is ready, if its mage is free.", aliases=("Weeks",), shown=True),
    Column("Ether left", _THIS_MONTH, shown=True),
    Column("Ether by M12", _THIS_YEAR, shown=True),
    Column("Geodes left", _THIS_MONTH, shown=True),
    Column("Geodes by M12", _THIS_YEAR, shown=True),
    Column("PP left", _THIS_MONTH, shown=True),
    Column("PP by M12", _THIS_YEAR, shown=True),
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
