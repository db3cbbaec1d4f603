"""Enchantments: Ether per batch = capabilities × (base cost × magic level + the gap in advancement)."""

from fractions import Fraction

from loe.rules.amounts import ETHER, Account, Posting, PriceInputs, Quote
from loe.rules.calendar import show_turn, year_end
from loe.rules.house import HouseRules
from loe.rules.numbers import format_number, round_up
from loe.rules.problems import Problem
from loe.rules.ranks import Rank, check_rank
from loe.rules.spells import spell_weeks
from loe.rules.text import plural
from loe.rules.units import Design, Kind

MONTHS_ACTIVE = 3
MOST_PER_BATCH = 2
TECHNOLOGY_LIMIT = Fraction(7, 2)


def quote_enchantment(
    base_cost: Fraction,
    advancement: Fraction,
    magic_level: Fraction,
    rules: HouseRules,
    *,
    level: int,
    capabilities: int = 1,
    batches: int = 1,
    rank: Rank | None = None,
    year: bool = False,
) -> Quote:
    """Price and time an enchantment. Its Casting Level, `level`, sets only the time: there is no High Magic."""
    gap = magic_level - advancement
    base_text = f"base {format_number(base_cost)} × ML {format_number(magic_level)}"
    gap_text = f"(ML {format_number(magic_level)} − TL {format_number(advancement)})"
    if capabilities == 1 or rules.enchantment_formula == "gap-per-capability":
        ether = base_cost * magic_level + capabilities * gap
        working = f"{base_text} + {f'{capabilities} capabilities × ' if capabilities > 1 else ''}{gap_text}"
    else:
        ether = capabilities * (base_cost * magic_level + gap)
        working = f"{capabilities} capabilities × ({base_text} + {gap_text})"
    if year:
        ether = ether * 2
        working = f"{working}, × 2 to the year's end"
    if batches > 1:
        ether = ether * batches
        working = f"{working}, × {batches} batches"

    problems = check_rank(rank, base_cost, magic_level, rules)
    if gap < 0:
        message = (
            f"ML {format_number(magic_level)} is below the unit's advancement of {format_number(advancement)}; "
            "raise it that far"
        )
        problems.append(Problem("ml-below-advancement", message, "Magic"))
    ether = max(ether, Fraction(0))
    price = round_up(ether)
    charge = Posting(Account.ENCHANTMENTS, ETHER, price)
    working = f"{working} = {format_number(price)} Ether"
    inputs = PriceInputs(Fraction(batches), level_gap=gap, capabilities=capabilities, doubled=year)
    return Quote((charge,), (working,), spell_weeks(level), tuple(problems), exact=(ether,), inputs=inputs)


def check_capabilities(capabilities: int) -> list[Problem]:
    """Warn of an enchantment that adds more capabilities than a batch can carry."""
    if capabilities <= MOST_PER_BATCH:
        return []
    message = f"a batch carries at most {MOST_PER_BATCH} capabilities, so this order would need the moderator's waiver"
    return [Problem("enchantment-limit", message)]


def check_enchantable(name: str, design: Design) -> list[Problem]:
    """Object to a unit whose technology is too advanced to take enchantments."""
    if design.kind is not Kind.TECHNOLOGICAL or design.advancement < TECHNOLOGY_LIMIT:
        return []
    message = (
        f"{name} is technological at advancement {format_number(design.advancement)}, and only technology below "
        f"{format_number(TECHNOLOGY_LIMIT)} takes enchantments; choose another unit"
    )
    return [Problem("unit-not-enchantable", message, "Unit")]


def last_active_month(released: int, rules: HouseRules, *, year: bool) -> int:
    """Return the last turn in which an enchantment works. The month of release is the first of its three."""
    if year:
        return year_end(released)
    last = released + MONTHS_ACTIVE - 1
    return last if rules.enchantments_cross_new_year else min(last, year_end(released))


def check_extension(released: int, rules: HouseRules) -> list[Problem]:
    """Warn if the option year would not lengthen an enchantment that is released in that turn."""
    usual = last_active_month(released, rules, year=False)
    sooner = usual - year_end(released)
    if sooner < 0:
        return []
    ends = f"ends it {plural(sooner, 'month')} sooner" if sooner else "adds no time"
    message = f"the option year costs double and {ends}: without it, it lasts to the end of {show_turn(usual)}"
    return [Problem("extension-wasted", message, "Options")]
