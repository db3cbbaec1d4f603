"""What a whole file of orders takes the place of."""

from collections.abc import Iterator

from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.engine.model.submission import Submission
from loe.engine.orders.identity import Meanings, pair_off
from loe.rules.rows import Row
from loe.workbooks.auditing.costs import CLAIMED_COST

_REMARKS = ("Note", CLAIMED_COST)
"""The columns that are no part of what an order means."""


def lost_orders(power: Power, situation: Situation, before: Submission, after: Submission) -> list[Row]:
    """Those that are gone, or differ in any cell but its spelling. An order that was played stands, so is not lost."""
    meanings = Meanings(before.with_spellbook(power), situation)
    old = meanings.lacking(before.rows(power), [result.row for result in power.log.results])
    new = after.rows(power)
    twins = pair_off(meanings.of_all(old), Meanings(after.with_spellbook(power), situation).of_all(new))
    return [row for index, row in enumerate(old) if index not in twins or _loses_remark(row, new[twins[index]])]


def _loses_remark(old: Row, new: Row) -> bool:
    return any(old.cells[column] != new.cells.get(column) for column in _REMARKS if column in old.cells)


def other_losses(before: Submission, after: Submission) -> Iterator[str]:
    if before.confirms and not after.confirms:
        yield "your confirmation of the year's figures"
    kept = {change.text for change in after.proposals}
    yield from (f"your proposal ({change.text})" for change in before.proposals if change.text not in kept)
