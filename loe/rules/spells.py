"""Spells and summonings: their prices, and the time to prepare any casting.

A spell's Ether = High Magic + paid classes of area. A doomsday spell pays its level in Geodes instead. Area never adds
time. A summoning's = level + High Magic for the spell, and (base cost + capabilities) × advancement for the being.
"""

import math
from decimal import Decimal
from fractions import Fraction

from loe.rules.amounts import ETHER, GEODES, Account, Posting, PriceInputs, Quote
from loe.rules.calendar import WEEKS_PER_MONTH, year_end
from loe.rules.house import HouseRules
from loe.rules.magic import DESTRUCTION, MENTAL, MOVEMENT, Magic, Skill, casting_level
from loe.rules.numbers import format_number, round_up
from loe.rules.problems import Problem
from loe.rules.ranks import CLASSES, Rank, check_area, check_rank, paid_classes
from loe.rules.text import plural
from loe.rules.units import Design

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


def quote_summoning(
    level: int,
    being: Design,
    rules: HouseRules,
    *,
    share: Fraction = Fraction(1),
    rank: Rank | None = None,
    year: bool = False,
    bargain: bool = False,
) -> Quote:
    """Price and time the summoning of a `share` of one batch of a being, and check its limits."""
    times, doubled = (2, ", × 2 to the year's end") if year else (1, "")
    currency = rules.summoned_being_currency
    spell = round_up((level + high_magic(level)) * times)
    for_beings = (being.base_cost + being.capabilities) * being.advancement * share * times
    beings = round_up(for_beings)
    working = (
        f"spell: level {level} + {high_magic(level)} High Magic{doubled} = {format_number(spell)} Ether",
        f"being: (base {format_number(being.base_cost)} + {being.capabilities} added) × advancement "
        f"{format_number(being.advancement)}"
        f" × {format_number(share)} batch{doubled} = {format_number(beings)} {currency}",
    )

    problems = check_rank(rank, being.base_cost, being.advancement, rules)
    if being.advancement > level:
        message = (
            f"a being of advancement {format_number(being.advancement)} is beyond a level {level} casting; add magic"
        )
        problems.append(Problem("being-too-advanced", message, "Magic"))
    if share > 1:
        message = f"one summoning calls at most one batch, not {format_number(share)}; use a row for each batch"
        problems.append(Problem("over-one-batch", message, "Quantity"))
    charges = (Posting(Account.SUMMONINGS, ETHER, spell), Posting(Account.SUMMONINGS, currency, beings))
    return Quote(
        charges, working, summoning_weeks(level, bargain=bargain), tuple(problems), exact=(Fraction(spell), for_beings)
    )


def last_month_present(released: int, *, year: bool) -> int:
    """Return the last turn in which a summoned being stays."""
    return year_end(released) if year else released
