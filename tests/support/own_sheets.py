"""A player who adds sheets of their own to the month's workbook."""

from io import BytesIO

import openpyxl

from scripts.forms import filled


def opened(table, orders=()):
    form = table.form("Vael").read_bytes()
    return openpyxl.load_workbook(BytesIO(filled(form, Orders=list(orders)) if orders else form))


def saved(table, book):
    book.save(output := BytesIO())
    return table.file(output.getvalue())


def play(table, *files):
    table.run("turn", *files, table.orders("Osk", []))
    return opened(table)


def add_sheet(book, title, **values):
    sheet = book.create_sheet(title)
    for address, value in values.items():
        sheet[address] = value
    return sheet
