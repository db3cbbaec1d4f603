"""Orders that a settled phase has played, or that the moderator carried over. The balances start after them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from loe.engine.model.power import Power
from loe.engine.model.records import Status
from loe.workbooks.estimates.notation import Quantity, Shorthand, Step, Table, key_formula

_TELLING = ("Action", "Mage", "Magic", "AoE", "Unit", "Quantity", "Name", "Amount", "Target", "Phase", "Month")
_LONGEST = 250
"""MATCH and COUNTIF fail on more than 255 characters."""


def played_table(power: Power, on_the_form: Iterable[Mapping[str, object]]) -> dict[str, Table]:
    """An order is known by its words, and by how many like it come before.

    `on_the_form` has the cells of the rows that loe takes for played, which may have been sent again in other words.
    """
    as_played = (result.row.cells for result in power.log.results if result.status is not Status.SCHEDULED)
    copies = Counter(map(_words, as_played)) | Counter(map(_words, on_the_form))
    return {"order": {words: {"copies": count} for words, count in {"": 0, **copies}.items()}}


def _words(cells: Mapping[str, object]) -> str:
    return "|".join(str(cells.get(column, "")) for column in _TELLING).lower()[:_LONGEST]


def recognising(power: Power) -> Iterator[Quantity]:
    """`played` is 1 for such an order, and otherwise 0."""
    if not power.log.results:
        yield Shorthand("played", "0")
        return
    cells = '&"|"&'.join(f"TRIM([@{column}])" for column in _TELLING)
    yield Step("words", key_formula(f"LEFT({cells},{_LONGEST})"))
    copies = "INDEX([order.copies:],MATCH([words],[order.key:],0))"
    yield Step("played", f"IF(COUNTIF([words:],[words])<{copies},1,0)", failed="0")
