"""Ranks: what each allows, and what a casting asks for. A rank's tier is also its highest class of area."""

from enum import IntEnum
from fractions import Fraction

from loe.rules.house import HouseRules
from loe.rules.numbers import format_number
from loe.rules.problems import Problem
from loe.rules.text import choose, plain_key


class Rank(IntEnum):
    """A mage's rank. Its value is its tier."""

    POSTULANT = 0
    DISCIPLE = 1
    ADEPT = 2
    MASTER = 3
    ARCHMAGE = 4
    ORACLE = 5

    def __str__(self) -> str:
        return self.name.title()


class Range(IntEnum):
    """The game's bands of distance, nearest first."""

    MELEE = 0
    VERY_CLOSE = 1
    CLOSE = 2
    MEDIUM = 3
    FAR = 4
    VERY_FAR = 5
    INTERSYSTEM = 6

    def __str__(self) -> str:
        return self.name.replace("_", " ").title()


RANKS = {str(rank): rank for rank in Rank} | {
    "Specialist": Rank.ADEPT,
    "Trained Specialist": Rank.MASTER,
    "Expert Specialist": Rank.ARCHMAGE,
    "Experienced Specialist": Rank.ARCHMAGE,
}
_PLURAL_RANKS = {f"{name.lower()}s": rank for name, rank in RANKS.items()} | {"archmagi": Rank.ARCHMAGE}
RANGES = {str(distance): distance for distance in Range}
RANK_ABOVE_BASE_COST = {1: Rank.ARCHMAGE, 5: Rank.ORACLE}


def reach(rank: Rank, *, detection: bool) -> Range:
    """Return the farthest range at which a rank can cast: its tier's band. All but a Postulant detect one further."""
    return Range(rank + 1 if detection and rank > Rank.POSTULANT else rank)


def parse_rank(text: str) -> Rank:
    """Read a rank by any of its names. A circle's may be in the plural."""
    rank = _PLURAL_RANKS.get(plain_key(text))
    return choose("rank", text, RANKS) if rank is None else rank


def parse_range(text: str) -> Range:
    """Read a band of distance."""
    return choose("range", text, RANGES)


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
