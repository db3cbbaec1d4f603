"""Other ways to type the same order."""

import re
from collections.abc import Callable

from scripts.simulator.chance import Chance
from scripts.simulator.powers import Cells

_ROMAN = {"1": "I", "2": "II", "3": "III", "4": "IV", "5": "V"}


def respelled(chance: Chance, order: Cells) -> Cells:
    """With its columns in another order too."""
    cells = {}
    for column in chance.shuffled(order):
        spell = chance.choice(_SPELLINGS.get(column, (str,)))
        cells[column] = spell(order[column])
    return cells


def _abbreviated(magic: str) -> str:
    return magic.replace("Destruction ", "D").replace("Transmogrification", "Transmog")


def _with_decimals(text: str) -> str:
    """Only the figure that begins a term, since a name may have digits too."""
    return re.sub(r"(^|, )(\d+)(?= |$)", r"\1\2.0", text)


def _as_decimal(quantity: str) -> str:
    return "0.5" if quantity == "1/2" else quantity


def _as_roman(area: str) -> str:
    return _ROMAN.get(area, area)


_SPELLINGS: dict[str, tuple[Callable[[str], str], ...]] = {
    "Action": (str, str.upper, str.title),
    "Mage": (str, str.lower),
    "Magic": (str, str.lower, _abbreviated),
    "AoE": (str, _as_roman),
    "Unit": (str, str.upper),
    "Quantity": (str, _with_decimals, _as_decimal),
    "Amount": (str, str.lower, _with_decimals),
    "For": (str, _with_decimals),
    "Options": (str, str.upper),
    "Phase": (str, str.lower),
    "Place": (str, str.lower),
    "Delivery": (str, str.lower),
}
