"""Artificing: PP = (base cost + capabilities) × magic level a batch; 5 months a point, or 3 with geodes."""

import math
from fractions import Fraction

from loe.rules.amounts import GEODES, PP
from loe.rules.calendar import WEEKS_PER_MONTH
from loe.rules.magic import CREATION, TRANSMOGRIFICATION, Categories, Skill, check_skill
from loe.rules.numbers import format_number, round_up
from loe.rules.problems import Problem
from loe.rules.quote import Account, Posting, Quote
from loe.rules.text import join_with_and, plural
from loe.rules.units import Design

MONTHS_PER_POINT = 5
MONTHS_PER_POINT_WITH_GEODES = 3
LEVEL_NEEDED = 3


def quote_artifice(design: Design, batches: Fraction = Fraction(1), *, geodes: bool = False) -> Quote:
    """Price and time an artificed design, whose advancement is its magic level. Batches are built side by side."""
    points = design.base_cost + design.capabilities
    exact = [points * design.advancement * batches]
    price = round_up(exact[0])
    rate = MONTHS_PER_POINT_WITH_GEODES if geodes else MONTHS_PER_POINT
    months = math.ceil(points * rate)
    size = f"(base {format_number(design.base_cost)} + {design.capabilities} added)"
    count = plural(format_number(batches), "batch")
    charges = [Posting(Account.ARTIFICING, PP, price)]
    working = [f"{size} × ML {format_number(design.advancement)} × {count} = {format_number(price)} PP"]
    if geodes:
        exact.append(design.base_cost * batches)
        spent = round_up(exact[1])
        charges.append(Posting(Account.ARTIFICING, GEODES, spent))
        working.append(f"base {format_number(design.base_cost)} × {count} = {plural(format_number(spent), 'Geode')}")
    working.append(f"{size} × {rate} = {plural(months, 'month')}")
    return Quote(tuple(charges), tuple(working), months * WEEKS_PER_MONTH, exact=tuple(exact))


def quote_starting_army(design: Design, batches: Fraction, highest_level: Fraction) -> Quote:
    """Price artificed units at game start, when the ML is the power's highest level and there is no wait."""
    quote = quote_artifice(Design(design.kind, design.base_cost, highest_level, design.capabilities), batches)
    return Quote(quote.charges, quote.working[:1])


def highest_level(skill: Skill) -> Fraction:
    """Return the highest level held in any category."""
    return max(skill.values(), default=Fraction(0))


def check_artificer(who: str, skill: Skill, design: Design, categories: Categories) -> list[Problem]:
    """List the reasons why a power with this magic cannot artifice the design."""
    magical = [school for school in design.schools if school in categories]
    craft = CREATION if design.living else TRANSMOGRIFICATION
    needed = dict.fromkeys([craft, *magical], LEVEL_NEEDED)
    problems = check_skill(who, skill, needed, "Unit", "choose another design, or have the power's Magic updated")
    if technological := [school for school in design.schools if school not in categories]:
        message = f"artificing cannot use a technological school ({join_with_and(technological)}); change the design"
        problems.append(Problem("not-applicable", message, "Unit"))
    if design.advancement > highest_level(skill):
        message = (
            f"the design is ML {format_number(design.advancement)} and the highest magic of {who} is level "
            f"{format_number(highest_level(skill))}; choose a simpler design"
        )
        problems.append(Problem("ml-too-high", message, "Unit"))
    return problems
