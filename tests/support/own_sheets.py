"""A player who adds sheets of their own to the month's workbook."""

from scripts.forms import type_rows
from tests.support.edits import dump, load


def opened(table, orders=()):
    book = load(table.form("Vael"))
    type_rows(book, Orders=orders)
    return book


def saved(table, book):
    return table.file(dump(book))


def turn(table, *files):
    table.run("turn", *files, table.orders("Osk", []))


def play(table, *files):
    """Runs the month, and opens the next workbook."""
    turn(table, *files)
    return opened(table)


def add_sheet(book, title, **values):
    sheet = book.create_sheet(title)
    for address, value in values.items():
        sheet[address] = value
    return sheet
