"""Ordinary units: PP = (base cost + capabilities) × advancement a batch. Only a house rule gives them a time."""

import math
from fractions import Fraction

from loe.rules.amounts import PP
from loe.rules.calendar import WEEKS_PER_MONTH
from loe.rules.house import HouseRules
from loe.rules.numbers import round_up, show
from loe.rules.quote import Account, Posting, Quote
from loe.rules.text import plural
from loe.rules.units import Design


def quote_build(design: Design, batches: Fraction, rules: HouseRules) -> Quote:
    """Batches are built side by side."""
    points = design.base_cost + design.capabilities
    exact = points * design.advancement * batches
    price = round_up(exact)
    size = f"(base {show(design.base_cost)} + {design.capabilities} added)"
    working = [f"{size} × level {show(design.advancement)} × {plural(show(batches), 'batch')} = {show(price)} PP"]
    rate = Fraction(str(rules.build_months_per_point))
    months = math.ceil(points * rate)
    if rate:
        working.append(f"{size} × {show(rate)} = {plural(months, 'month')}")
    return Quote((Posting(Account.UNITS, PP, price),), tuple(working), months * WEEKS_PER_MONTH, exact=(exact,))
