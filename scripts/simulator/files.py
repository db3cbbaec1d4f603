"""Orders and powers as the files and posts that people send."""

import csv
from collections.abc import Iterable, Sequence
from io import StringIO

from loe.campaign import Upload
from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.engine.orders.sentences import SentenceReader, sentence
from loe.rules.calendar import show_turn
from scripts.forms import workbook
from scripts.simulator.powers import Cells, Sheets


def as_csv(name: str, orders: Sequence[Cells]) -> Upload:
    """Its columns come in the order in which the rows first use them."""
    columns = dict.fromkeys([*(column for order in orders for column in order), "Action", "Note"])
    text = StringIO()
    writer = csv.DictWriter(text, list(columns))
    writer.writeheader()
    writer.writerows(orders)
    return Upload(f"{name}.csv", text.getvalue().encode())


def as_workbook(name: str, sheets: Sheets, power: str = "", turn: str = "") -> Upload:
    filled = {title: list(map(without_blanks, rows)) for title, rows in sheets.items()}
    return Upload(f"{name}.xlsx", workbook(power, turn, power=None, **filled))


def as_post(name: str, orders: Iterable[Cells], power: Power, situation: Situation) -> Upload:
    reader = SentenceReader(power, situation)
    lines = [f"[b]{power.name}, {show_turn(situation.turn)}[/b]", "[b]Orders[/b]", "[list]"]
    lines += [f"[*]{sentence(order, reader)}" for order in orders]
    lines.append("[/list]")
    return Upload(f"{name}.txt", "\n".join(lines).encode())


def without_blanks(cells: Cells) -> Cells:
    return {column: text for column, text in cells.items() if text}
