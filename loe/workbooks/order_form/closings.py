"""What each month that is left of the year would end with if no order were given."""

from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from typing import TypeAlias

from msgspec.structs import replace

from loe.engine.model.power import Power
from loe.engine.model.records import Log
from loe.engine.model.situation import Situation
from loe.engine.phases.opening import open_month
from loe.rules.amounts import ETHER, GEODES, PP, ZERO, Amounts
from loe.rules.calendar import year_end
from loe.rules.problems import Refused
from loe.rules.text import name_key

FOLLOWED = (ETHER, GEODES, PP)
"""The resources of which the form keeps balances."""

Closings: TypeAlias = Mapping[int, Amounts]
"""From the open month to M12: before anything expires, and without the instalments that are still owed."""


def closings_without_orders(power: Power, situation: Situation) -> Closings:
    """`power` is as the month's opening leaves it. With no orders, only openings and expiry move a balance."""
    closings = {turn: dict(power.balances) for turn in range(situation.turn, year_end(situation.turn) + 1)}
    power = replace(power, castings={}, unposted=[]).copy()
    expiring = [resource for resource in FOLLOWED if expires_monthly(power, resource)]
    instalments = ZERO
    with suppress(Refused):
        for turn in list(closings)[1:]:
            for resource in expiring:
                power.balances[resource] = min(ZERO, power.balance(resource))
            power.log = Log()
            open_month(power, situation.in_month(turn))
            if situation.rules.artificing_draws_pp:
                instalments = power.log.allowance_used + (ZERO if PP in expiring else instalments)
            closings[turn] = power.balances | {PP: power.balance(PP) + instalments}
    return closings


def expires_monthly(power: Power, resource: str) -> bool:
    """If so, only what is spent in a month bears on that month's balance."""
    row = power.resources.get(name_key(resource))
    return row is not None and row.expires == "month"


def owed_on_builds(power: Power) -> Decimal:
    return sum((build.owed for build in power.builds), ZERO)
