"""Workbooks as a player would type them, for the example campaign, the benchmark, the simulator and the tests."""

from collections.abc import Mapping, Sequence
from io import BytesIO
from typing import TYPE_CHECKING, TypeAlias

import xlsxwriter

if TYPE_CHECKING:
    from openpyxl import Workbook

Rows: TypeAlias = str | Sequence[Mapping[str, object]]
"""A sheet's rows by column, or a table drawn with `|`."""


def rows(table: Rows) -> list[dict[str, object]]:
    """Blank cells are left out."""
    if not isinstance(table, str):
        return [dict(row) for row in table]
    header, *body = _cells(table)
    return [{column: text for column, text in zip(header, line, strict=True) if text} for line in body]


def _cells(table: str) -> list[list[str]]:
    return [[cell.strip() for cell in line.strip()[1:-1].split("|")] for line in table.strip().splitlines()]


def workbook(name: str = "", turn: str = "", *, power: Mapping[str, object] | None = None, **sheets: Rows) -> bytes:
    """A plain xlsx file. `power` holds more labels for its Power sheet. Text is never taken for a formula."""
    output = BytesIO()
    with xlsxwriter.Workbook(output, {"in_memory": True, "strings_to_formulas": False}) as book:
        labels = {label: value for label, value in {"Name": name, "Turn": turn, **(power or {})}.items() if value}
        if labels:
            sheet = book.add_worksheet("Power")
            for number, pair in enumerate(labels.items()):
                sheet.write_row(number, 0, pair)
        for title, table in sheets.items():
            body, sheet = rows(table), book.add_worksheet(title)
            named = _cells(table)[0] if isinstance(table, str) else [column for row in body for column in row]
            header = list(dict.fromkeys(named)) or ["Action"]
            sheet.write_row(0, 0, header)
            for number, row in enumerate(body, 1):
                sheet.write_row(number, 0, [row.get(column) for column in header])
    return output.getvalue()


def filled(data: bytes, **sheets: Rows) -> bytes:
    """A workbook that loe wrote, with more rows typed under those that each sheet has."""
    import openpyxl

    book = openpyxl.load_workbook(BytesIO(data))
    type_rows(book, **sheets)
    book.save(output := BytesIO())
    return output.getvalue()


def type_rows(book: "Workbook", **sheets: Rows) -> None:
    """Types the rows into an open workbook, under those that each sheet has."""
    for title, table in sheets.items():
        sheet, body = book[title], rows(table)
        wanted = {column for row in body for column in row}
        header = next(line for line in sheet.iter_rows() if wanted <= {cell.value for cell in line})
        columns = {cell.value: position for position, cell in enumerate(header, 1)}
        number = header[0].row or 1
        for row in body:
            while sheet.cell(number, 1).value is not None:
                number += 1
            for column, value in row.items():
                sheet.cell(number, columns[column], value if isinstance(value, int | float) else str(value))
            number += 1
