"""The orders that relied on an order."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from loe.engine.model.records import Report, Result
from loe.engine.orders.actions import ACTIONS
from loe.engine.orders.void_rule import Supply
from loe.rules.calendar import year_of
from loe.rules.text import name_key


def relied_on(result: Result, own: Report, later: Sequence[Report]) -> Iterator[tuple[Report, Result]]:
    """The accepted orders after it that used its castings, allowance, batches or purchases, in whoever's hands."""
    ids = [each.id for each in own.results]
    rest_of_its_month = replace(own, results=own.results[ids.index(result.id) + 1 :])
    for report in (rest_of_its_month, *later):
        for other in report.results:
            same_power = report.power == own.power
            if other.accepted and (_took_what_it_made(other, result) or (same_power and _drew_on(other, result))):
                yield report, other


def _took_what_it_made(other: Result, result: Result) -> bool:
    origins = {order for casting in other.took for order in (casting.origin, casting.via)}
    origins |= {batch.origin for batch in other.took_batches.values()}
    return result.id in origins or result.id in other.relied_on


def _drew_on(other: Result, result: Result) -> bool:
    supply = ACTIONS[result.action].void.supplies
    draws = ACTIONS[other.action].void.draws_on is supply
    if supply is Supply.ALLOWANCE:
        return draws and year_of(other.turn) == year_of(result.turn)
    if supply is Supply.BATCHES:
        return draws and name_key(other.unit) == name_key(result.unit)
    return share_a_casting(other, result)


def share_a_casting(one: Result, other: Result) -> bool:
    """Of two orders of one power."""
    return not {casting.number for casting in one.took}.isdisjoint(casting.number for casting in other.took)
