"""The income and upkeep that a row brings about, by the batches and assets that it adds or takes away.

A row's `[ether_flow]` is what one of its runs adds to each month's Ether. That of its first run counts from the month
`[starts]`, and that of its last from `[ends]`. A power that nothing can give such a flow has none of these steps.
"""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from functools import partial

from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.engine.orders.estimate import Estimate
from loe.rules.amounts import ZERO
from loe.rules.calendar import MONTHS_PER_YEAR, year_end
from loe.rules.catalogue import Item
from loe.rules.house import HouseRules
from loe.rules.text import name_key
from loe.rules.units import Design, new_batch_costs, upkeep_per_batch
from loe.workbooks.order_form.closings import FOLLOWED, expires_monthly
from loe.workbooks.order_form.notation import Quantity, Step, rounded_up
from loe.workbooks.order_form.prices import declared


def pays_on_arrival(rules: HouseRules) -> bool:
    """If so, new batches pay for all the months that are left at once, and those that leave get nothing back."""
    return rules.unit_upkeep == "yearly" and rules.upkeep_on_arrival


def batch_upkeep(resource: str, design: Design, power: Power, rules: HouseRules) -> Fraction:
    """What one new batch costs for each month that is left of this year."""
    if not new_batch_costs(resource, design, rules) or name_key(resource) not in power.resources:
        return Fraction(0)
    return upkeep_per_batch(design)[resource] / (MONTHS_PER_YEAR if pays_on_arrival(rules) else 1)


def asset_flow(resource: str, item: Item) -> Decimal:
    """Each month's. Its yearly figures first count in the next M1."""
    if not item.can_be_held:
        return ZERO
    return item.monthly_income.get(resource, ZERO) - item.monthly_upkeep.get(resource, ZERO)


def upkeep_awaits_instalments(resource: str, power: Power, situation: Situation) -> bool:
    """Whether the rows could move the month in which a build that is under way arrives and starts to cost it."""
    unpaid = (build for build in power.builds if build.owed and build.due <= year_end(situation.turn))
    return any(
        batch_upkeep(resource, power.units[name_key(build.unit)].design, power, situation.rules) for build in unpaid
    )


class Flows:
    """`resources` are those whose income or upkeep an order of this power could change."""

    def __init__(self, power: Power, situation: Situation) -> None:
        self._power = power
        self._m12 = year_end(situation.turn)
        self._on_arrival = pays_on_arrival(situation.rules)
        for_sale = [item for item in situation.catalogue.values() if item.price is not None]
        self.resources = [
            resource
            for resource in FOLLOWED
            if any(asset_flow(resource, item) for item in for_sale)
            or any(batch_upkeep(resource, unit.design, power, situation.rules) for unit in power.units.values())
        ]

    def steps(self) -> Iterator[Quantity]:
        if not self.resources:
            return
        for resource in self.resources:
            flow = declared(partial(self._flow, resource.lower()), "0")
            yield Step(f"{resource.lower()}_flow", f"IF([runs],{flow},0)", failed="0")
        is_still = ",".join(f"[{resource.lower()}_flow]=0" for resource in self.resources)
        yield Step("starts", f'IF(AND({is_still}),"",[first]+{declared(self._lag, "0")})', empty='""')
        yield Step("ends", 'IF([starts]="","",[starts]+[last]-[first])', empty='""')

    def _flow(self, name: str, estimate: Estimate) -> str:
        if estimate.assets:
            return f"({estimate.assets})*[item.{name}_flow]"
        if not estimate.batches:
            return "0"
        batches = f"MAX(0,{estimate.batches})" if self._on_arrival else f"({estimate.batches})"
        return f"0-{batches}*[unit.{name}_upkeep]"

    def _lag(self, estimate: Estimate) -> str:
        """An opening takes in assets before it posts income and upkeep, and batches after that."""
        ready = estimate.ready or "0"
        if estimate.assets:
            return f"MAX(1,{ready})"
        if not estimate.batches:
            return "0"
        return f"{ready}+{self.batch_lag}"

    @property
    def batch_lag(self) -> int:
        return 0 if self._on_arrival else 1

    def by_m12(self, resource: str) -> str:
        """What the row's flows add to the balance at the year's end."""
        if resource not in self.resources:
            return "0"
        runs = f"MAX(0,MIN([ends],{self._m12})-[starts]+1)"
        if not expires_monthly(self._power, resource):
            months = f"{runs}*({self._m12 + 1}-[starts]-({runs}-1)/2)"
        elif self._on_arrival:
            months = f"IF([has_unit],([starts]<={self._m12})*([ends]>={self._m12}),{runs})"
        else:
            months = runs
        return f'IF([starts]="",0,{rounded_up(f"[{resource.lower()}_flow]*{months}")})'

    def beginning(self, resource: str, turn: int) -> str:
        """All the rows' monthly flows that first count in that month."""
        return self._sum(resource, turn, ",[unit#],1" if self._on_arrival else "")

    def on_arrival(self, resource: str, turn: int, *, so_far: bool = False) -> str:
        """What that month's new batches add to its balance at once. `so_far` leaves out this month's rows below."""
        if not self._on_arrival or resource not in self.resources:
            return "0"
        arriving = self._sum(resource, turn, ',[unit#],">1"' + (',[now#],"<="&[row]' if so_far else ""))
        return rounded_up(f"{arriving}*{self._m12 - turn + 1}")

    def _sum(self, resource: str, turn: int, more: str) -> str:
        return f'SUMIFS([{resource.lower()}_flow#],[starts#],"<={turn}",[ends#],">={turn}"{more})'
