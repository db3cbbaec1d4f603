"""Area of effect: classes 0 to V, each covering ten times as many people as the last."""

import re
from functools import lru_cache

from loe.rules.problems import Problem, Unreadable
from loe.rules.ranks import Rank
from loe.rules.text import plain_key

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
