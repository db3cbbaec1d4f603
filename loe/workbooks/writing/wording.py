"""How orders and releases are put into words, and into colours, wherever they appear."""

from collections.abc import Iterable

from loe.engine.model.holdings import Casting
from loe.engine.model.records import Result, Status
from loe.rules.amounts import show_amounts
from loe.rules.problems import Problem
from loe.workbooks.writing.page import ALARM, CAUTION, QUIET

TONES = {
    Status.DONE: {"font_color": "#1E6B34"},
    Status.STARTED: {"font_color": "#1558B0"},
    Status.REFUSED: ALARM,
    Status.RULING: CAUTION,
    Status.SCHEDULED: QUIET,
}


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?", "!")) else ".")


def faults(problems: Iterable[Problem]) -> str:
    """One to a line, each after its cell."""
    return "\n".join(f"{p.cell}: {p.message}" if p.cell else p.message for p in problems)


def cost_of(result: Result) -> str:
    if result.cost and result.returned:
        return f"{show_amounts(result.cost)} set aside and returned"
    return show_amounts(result.spent) if result.spent else ""


def released(casting: Casting) -> str:
    """As in `Sunfall (spell, Destruction 4) by Ysolde at Harrow`."""
    parts = (("", str(casting)), ("by ", casting.mage), ("on ", casting.target), ("at ", casting.place))
    return " ".join(word + text for word, text in parts if text)
