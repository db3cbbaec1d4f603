"""Summonings: Ether = level + High Magic for the spell, and (base cost + capabilities) × advancement for the being."""

from fractions import Fraction

from loe.rules.amounts import ETHER
from loe.rules.calendar import year_end
from loe.rules.house import HouseRules
from loe.rules.numbers import format_number, round_up
from loe.rules.problems import Problem
from loe.rules.quote import Account, Posting, Quote
from loe.rules.ranks import Rank, check_rank
from loe.rules.spells import high_magic, summoning_weeks
from loe.rules.units import Design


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
