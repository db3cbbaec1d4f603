"""Orders and powers as the files that people send."""

import csv
from io import StringIO

from loe.campaign import Upload
from scripts.forms import workbook
from scripts.simulator.powers import Cells, Sheets


def as_csv(name: str, orders: list[Cells]) -> Upload:
    text = StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(["Action", "Note", *(c for order in orders for c in order)])))
    writer.writeheader()
    writer.writerows(orders)
    return Upload(f"{name}.csv", text.getvalue().encode())


def as_workbook(name: str, sheets: Sheets, power: str = "", turn: str = "") -> Upload:
    filled = {title: [{c: text for c, text in row.items() if text} for row in rows] for title, rows in sheets.items()}
    return Upload(f"{name}.xlsx", workbook(power, turn, power=None, **filled))
