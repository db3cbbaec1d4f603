"""The costs that a row of the Units sheet states, compared with the formula."""

import re
from fractions import Fraction

from loe.engine.model.holdings import Unit
from loe.rules.amounts import PP, ZERO
from loe.rules.artificing import quote_artifice
from loe.rules.numbers import Mark, parse_non_negative, round_up, show
from loe.rules.rows import Cells
from loe.rules.text import plural
from loe.workbooks.reading.roster.reading import RosterReading


def parse_cost(text: str, mark: Mark = "") -> Fraction:
    """Reads `20` and `20 PP`."""
    return parse_non_negative(re.sub(r"(?i)pp$", "", text), mark)


def check_stated_costs(reading: RosterReading, cells: Cells, unit: Unit) -> None:
    """A total that is wrong only because its batch cost is wrong gets no warning of its own."""
    each = cells.number("Batch cost", parse_cost, None)
    together = cells.number("Total cost", parse_cost, None)
    if cells.problems:
        return
    quote = quote_artifice(unit.design)
    price = quote.cost.get(PP, ZERO)
    if each is not None and round_up(each) != price:
        message = (
            f"{unit.name}: {show(each)} PP a batch is stated, where the formula gives {show(price)}: {quote.working[0]}"
        )
        reading.warn(cells.row, "Batch cost", "cost-differs", message)
    total = quote_artifice(unit.design, unit.owned).cost.get(PP, ZERO)
    if together is not None and round_up(together) != total and (each is None or each * unit.owned != together):
        batches = plural(show(unit.owned), "batch")
        message = f"{unit.name}: {show(together)} PP is stated for {batches}, where the formula gives {show(total)}"
        reading.warn(cells.row, "Total cost", "cost-differs", message)
