"""Preparation time, in weeks. Area never adds any."""

import math
from fractions import Fraction

from loe.rules.calendar import WEEKS_PER_MONTH
from loe.rules.magic import MENTAL, MOVEMENT, Skill
from loe.rules.problems import Problem

BARGAIN_WEEKS = 1
BARGAIN_LEVEL = 5


def spell_weeks(level: int) -> int:
    """Time a spell or enchantment: nothing up to level 3, a week at level 4, then a month for each level above."""
    if level <= 3:
        return 0
    return 1 if level == 4 else (level - 4) * WEEKS_PER_MONTH


def summoning_weeks(level: int, *, bargain: bool = False) -> int:
    """Time a summoning: a month for each level, or a week with a bargain."""
    return BARGAIN_WEEKS if bargain else level * WEEKS_PER_MONTH


def at_speed(weeks: int, speed: Fraction) -> int:
    """Shorten a preparation by the mage's speed, rounding up to whole weeks."""
    return weeks if speed == 1 else math.ceil(weeks / speed)


def check_bargain(who: str, held: Skill) -> list[Problem]:
    """Object to a bargain by a mage who has neither Movement 5 nor Mental 5."""
    if max(held.get(MOVEMENT, 0), held.get(MENTAL, 0)) >= BARGAIN_LEVEL:
        return []
    message = f"a bargain needs Movement 5 or Mental 5, which {who} lacks; remove the option and prepare in full"
    return [Problem("lacks-magic", message, "Options")]
