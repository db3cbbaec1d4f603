"""The rank that an enchantment or a summoning asks of its mage."""

from fractions import Fraction

from loe.rules.house import HouseRules
from loe.rules.numbers import format_number
from loe.rules.problems import Problem
from loe.rules.ranks import Rank, parse_rank

RANK_ABOVE_BASE_COST = {1: Rank.ARCHMAGE, 5: Rank.ORACLE}


def required_rank(base_cost: Fraction, magic_level: Fraction, rules: HouseRules) -> Rank:
    """Return the lowest rank that may enchant such a unit, or summon a being of that size and advancement."""
    for_size = [rank for cost, rank in RANK_ABOVE_BASE_COST.items() if base_cost > cost]
    for_level = [parse_rank(rank) for level, rank in rules.rank_for_magic_level.items() if magic_level >= level]
    return max(for_size + for_level, default=Rank.POSTULANT)


def check_rank(rank: Rank | None, base_cost: Fraction, magic_level: Fraction, rules: HouseRules) -> list[Problem]:
    """Object if the mage's rank is known and is below that."""
    needed = required_rank(base_cost, magic_level, rules)
    if rank is None or rank >= needed:
        return []
    message = (
        f"base cost {format_number(base_cost)} at level {format_number(magic_level)} needs the rank of "
        f"{needed}, not {rank}; "
        "use a mage of higher rank"
    )
    return [Problem("rank-too-low", message, "Mage")]
