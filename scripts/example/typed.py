"""A workbook as a tidy player would keep it: only the columns in use, in the order of loe's own forms."""

import re
from collections.abc import Mapping
from datetime import datetime
from io import BytesIO
from typing import TypeAlias

import xlsxwriter

from loe.workbooks.layout import CATALOGUE, MODERATOR_SHEETS, POWER_SHEETS
from loe.workbooks.write.builder import Style, prepare_for_print

Table: TypeAlias = list[dict[str, object]]

_SHEETS = {sheet.name: sheet for sheet in (*POWER_SHEETS, *MODERATOR_SHEETS, CATALOGUE)}
_WIDEST = 60


def typed(tables: Mapping[str, Table]) -> bytes:
    """The same tables give the same bytes."""
    output = BytesIO()
    with xlsxwriter.Workbook(output, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})
        style = Style(book)
        cell = style.format(text_wrap=True, valign="top", align="left")
        for name, table in tables.items():
            layout, sheet = _SHEETS[name], book.add_worksheet(name)
            order = [column.name for column in layout.columns]
            header = sorted({column for row in table for column in row}, key=order.index)
            grid = [header, *([str(row.get(column, "")) for column in header] for row in table)]
            if layout.labelled:
                grid = [list(pair) for pair in zip(*grid, strict=True)]
            else:
                sheet.freeze_panes(1, 0)
            for across, texts in enumerate(zip(*grid, strict=True)):
                sheet.set_column(across, across, min(max(map(len, texts)) + 3, _WIDEST))
                for down, text in enumerate(texts):
                    is_heading = (across if layout.labelled else down) == 0
                    value = float(text) if re.fullmatch(r"\d+(\.\d+)?", text) and texts[0] != "Question" else text
                    sheet.write(down, across, value, style.header if is_heading else cell)
            prepare_for_print(sheet)
    return output.getvalue()
