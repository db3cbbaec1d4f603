"""Spells: their price, and the time to prepare any casting.

Ether = High Magic + paid classes of area. A doomsday spell pays its level in Geodes instead. Area never adds time.

"""

import math
from decimal import Decimal
from fractions import Fraction

from loe.rules.amounts import ETHER, GEODES
from loe.rules.area import CLASSES, check_area, paid_classes
from loe.rules.calendar import WEEKS_PER_MONTH
from loe.rules.house import HouseRules
from loe.rules.magic import DESTRUCTION, MENTAL, MOVEMENT, Magic, Skill, casting_level
from loe.rules.problems import Problem
from loe.rules.quote import Account, Posting, PriceInputs, Quote
from loe.rules.ranks import Rank
from loe.rules.text import plural

FREE_LEVELS = 3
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


def high_magic(level: int) -> int:
    """Return the Ether that a Casting Level costs: one for each level above the third."""
    return max(0, level - FREE_LEVELS)


def free_classes(magic: Magic, free_aoe: int, *, doomsday: bool) -> int:
    """Count a spell's free classes of area: one for any Destruction, plus the mage's own. Doomsday has none."""
    return 0 if doomsday else (DESTRUCTION in magic) + free_aoe


def is_major(level: int, aoe: int, free: int, rules: HouseRules, *, doomsday: bool) -> bool:
    """Whether a spell is a major casting, by its High Magic, its area or being doomsday."""
    counted = aoe if rules.free_aoe_is_major else paid_classes(aoe, free)
    return doomsday or high_magic(level) > 0 or counted > 0


def quote_spell(
    magic: Magic, aoe: int = 0, rank: Rank | None = None, free_aoe: int = 0, *, doomsday: bool = False
) -> Quote:
    """Price and time a spell, and check its area against the rank if one is given."""
    level = casting_level(magic)
    if doomsday:
        charges = (
            Posting(Account.DOOMSDAY, GEODES, Decimal(level)),
            Posting(Account.DOOMSDAY, ETHER, Decimal(level * aoe)),
        )
        working = (
            f"doomsday level {level}: {plural(level, 'Geode')}; {level} × class {CLASSES[aoe]} = {level * aoe} Ether"
        )
    else:
        free = free_classes(magic, free_aoe, doomsday=False)
        high = high_magic(level)
        paid = paid_classes(aoe, free)
        charges = (Posting(Account.SPELLS, ETHER, Decimal(high)), Posting(Account.AREA, ETHER, Decimal(paid)))
        area = f" + class {CLASSES[aoe]}{f' − {free} free' if free else ''}: {paid}" if aoe else ""
        working = f"level {level}: {high} High Magic{area} = {high + paid} Ether"
    inputs = PriceInputs(doomsday_level=level, classes=(0, aoe)) if doomsday else PriceInputs()
    return Quote(charges, (working,), spell_weeks(level), tuple(check_area(aoe, rank)), inputs=inputs)


def quote_charge(level: int, before: int, after: int, free: int, *, doomsday: bool) -> Quote:
    """Price raising a stored spell's class, with the free classes that it was prepared with."""
    if doomsday:
        account = Account.DOOMSDAY
        ether = level * (after - before)
        sum_text = f"level {level} × ({after} − {before})"
    else:
        new = paid_classes(after, free)
        old = paid_classes(before, free)
        account = Account.AREA
        ether = new - old
        sum_text = f"{new} paid − {old} already paid"
    working = f"class {CLASSES[before]} to {CLASSES[after]}: {sum_text} = {ether} Ether"
    inputs = PriceInputs(doomsday_level=level, classes=(before, after)) if doomsday else PriceInputs()
    return Quote((Posting(account, ETHER, Decimal(ether)),), (working,), inputs=inputs)
