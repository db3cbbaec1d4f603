"""How orders and releases are put into words, wherever they appear."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from loe.engine.model.batches import count_batches
from loe.engine.model.holdings import Casting
from loe.engine.model.records import Result
from loe.rules.amounts import show_amounts
from loe.rules.problems import Problem
from loe.rules.text import join_with_and

_MOST_NAMED = 4


def sentence(text: str) -> str:
    """Give text a capital and a full stop."""
    stop = "" if text.endswith((".", "?", "!")) else "."
    return f"{capitalised(text)}{stop}"


def capitalised(text: str) -> str:
    """Give text a capital, and leave its other letters as they are."""
    return f"{text[:1].upper()}{text[1:]}"


def joined(*parts: str, separator: str = " ") -> str:
    """Join the parts that are not empty."""
    return separator.join(part for part in parts if part)


def faults(problems: Iterable[Problem]) -> str:
    """List problems one to a line, each after its cell."""
    return "\n".join(joined(problem.cell, problem.message, separator=": ") for problem in problems)


def cost_of(result: Result) -> str:
    """What an order spent, or nothing if it was free."""
    if result.cost and result.returned:
        return f"{show_amounts(result.cost)} set aside and returned"
    return show_amounts(result.spent) if result.spent else ""


def released(casting: Casting) -> str:
    """Describe a release, as in `Sunfall (spell, Destruction 4) by Ysolde at Harrow`."""
    circumstances = {"by": casting.mage, "on": casting.target, "at": casting.place}
    return joined(str(casting), *(f"{word} {name}" for word, name in circumstances.items() if name))


def some_names(names: Sequence[str]) -> str:
    """List a few names in full, or else the first and how many others there are."""
    return join_with_and(names) if len(names) <= _MOST_NAMED else f"{names[0]} and {len(names) - 1} others"


def batches_of(count: Fraction | int, size: int | None = None) -> str:
    """Count batches, as in `3 batches of 100`."""
    return f"{count_batches(count)} of {size}" if size else count_batches(count)
