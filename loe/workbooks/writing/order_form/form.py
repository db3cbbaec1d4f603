"""What the player sees of the order form: headers, help, dropdowns and standing orders."""

from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from loe.workbooks.dossier import Standpoint
from loe.workbooks.layout import ORDERS
from loe.workbooks.writing.style import Style


def write_order_form(book: Workbook, sheet: Worksheet, style: Style, standpoint: Standpoint | None) -> None:
    columns = [column for column in ORDERS.columns if not column.shown]
    for at, column in enumerate(columns):
        sheet.set_column(at, at, column.width, style.input_text)
        sheet.write_string(0, at, column.name, style.header)
        sheet.write_comment(0, at, column.help)
        if column.choices:
            sheet.data_validation(
                1, at, 500, at, {"validate": "list", "source": list(column.choices), "show_error": False}
            )
        for number, row in enumerate(standpoint.power.standing if standpoint else (), 1):
            if column.name in row.cells:
                sheet.write_string(number, at, row.cells[column.name], style.input_text)
    sheet.freeze_panes(1, 1)
