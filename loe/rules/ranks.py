"""Ranks, and what each allows: its range, its area of effect and the castings that it may attempt.

Area has classes 0 to V, each covering ten times as many people as the last. A rank's tier is its highest class.
"""

import re
from enum import IntEnum
from fractions import Fraction
from functools import lru_cache

from loe.rules.house import HouseRules
from loe.rules.numbers import format_number
from loe.rules.problems import Problem, Unreadable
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


CLASSES = ("0", "I", "II", "III", "IV", "V")
SIZES = {
    "small vehicle": 0,
    "truck": 0,
    "battlesuit": 0,
    "large vehicle": 1,
    "tank": 1,
    "plane": 1,
    "small warship": 2,
    "cruiser": 3,
    "capital ship": 4,
    "mega capital ship": 5,
}

_SPELLINGS = SIZES | {spelling: aoe for aoe, name in enumerate(CLASSES) for spelling in (name.lower(), str(aoe))}
_LABEL = re.compile(r"^(?:aoe|area)?[ :]*(?:class)? ?")
_HEAD_COUNT = re.compile(r"(?:up to )?(\d{1,12}|\d{1,3}(?:[,. ]\d{3}){1,3}) ?(?:people|persons?)", re.ASCII)


def people_covered(aoe: int) -> int:
    """Return the most people that a class of area covers."""
    return int(10**aoe)


@lru_cache(maxsize=64)
def parse_aoe(text: str) -> int:
    """Read a class of area: `III`, `3`, `3.0`, `Class III`, `AoE 3`, `none`, `500 people` or `cruiser`."""
    key = re.sub(r"^(\d)[.,]0{1,2}$", r"\1", _LABEL.sub("", plain_key(text)))
    if key in ("none", "-"):
        return 0
    if key in _SPELLINGS:
        return _SPELLINGS[key]
    if count := _HEAD_COUNT.fullmatch(key):
        people = int(re.sub(r"\D", "", count[1]))
        for aoe in range(len(CLASSES)):
            if people <= people_covered(aoe):
                return aoe
        raise Unreadable(f"no class covers {people:,} people; class V covers {people_covered(5):,}, so cast it twice")
    raise Unreadable(
        f"'{text}' is not an area; type a class from 0 to V, a head count (500 people) or a size (cruiser)"
    )


def paid_classes(aoe: int, free: int) -> int:
    """Return how many classes of area must be paid for, after the free ones."""
    return max(0, aoe - free)


def check_area(aoe: int, rank: Rank | None) -> list[Problem]:
    """Object to an area that is too large for the rank. Free classes never lift this limit."""
    if rank is None or aoe <= rank:
        return []
    message = (
        f"class {CLASSES[aoe]} needs the rank of {Rank(aoe)}, and the rank of {rank} reaches class {CLASSES[rank]}; "
        "use a smaller area or a mage of higher rank"
    )
    return [Problem("aoe-over-rank", message, "AoE")]
