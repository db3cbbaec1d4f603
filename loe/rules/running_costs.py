"""Whether a new batch costs a resource before the New Year."""

from loe.rules.house import HouseRules
from loe.rules.units import Design, upkeep_per_batch


def new_batch_costs(resource: str, design: Design, rules: HouseRules) -> bool:
    pays_at_once = rules.unit_upkeep == "monthly" or (rules.unit_upkeep == "yearly" and rules.upkeep_on_arrival)
    return pays_at_once and resource in upkeep_per_batch(design)
