"""Effects that make one kind of casting or build cheaper, or dearer, for a power."""

import math
import re
from collections import Counter
from enum import StrEnum
from fractions import Fraction
from functools import lru_cache
from typing import Self

from msgspec.structs import replace

from loe.rules import limits
from loe.rules.amounts import ZERO, Amounts, show_amounts
from loe.rules.assets import Benefit, Benefits, Effect
from loe.rules.magic import Categories
from loe.rules.numbers import format_number, parse_non_negative, round_up
from loe.rules.problems import Unreadable
from loe.rules.quote import Quote
from loe.rules.text import unknown


class Priced(StrEnum):
    """What the rules put a price on."""

    SPELLS = "spells"
    ENCHANTMENTS = "enchantments"
    SUMMONINGS = "summonings"
    ARTIFICING = "artificing"
    UNITS = "units"


_SPELLINGS = {
    **{spelling: kind for kind in Priced for spelling in (kind, kind.removesuffix("s"))},
    **dict.fromkeys(("artifice", "artifices", "artificed units"), Priced.ARTIFICING),
    **dict.fromkeys(("builds", "build", "ordinary units"), Priced.UNITS),
}


class CostFactor(Effect, frozen=True, tag="cost-factor"):
    """`summonings cost 75%`. Several of these multiply."""

    example = "summonings cost 75%"
    kind: Priced
    factor: Fraction

    @classmethod
    def read(cls, text: str, categories: Categories) -> Self | None:
        if not (parts := re.fullmatch(r"(.+?) costs? (.+)", text)):
            return None
        kind, figure = parts.groups()
        if kind not in _SPELLINGS:
            raise Unreadable(unknown("kind of casting or build", kind, Priced))
        if not re.fullmatch(r"\d[\d.,/ ]*%", figure):
            raise Unreadable(f"'{figure}' is not a share of the usual price; type one as in {cls.example}")
        return cls(_SPELLINGS[kind], parse_non_negative(figure))

    @property
    def percentage(self) -> str:
        """The factor as `75%`."""
        return f"{format_number(self.factor * 100)}%"

    def __str__(self) -> str:
        return f"{self.kind} {'costs' if self.kind is Priced.ARTIFICING else 'cost'} {self.percentage}"


def factors_on(benefits: Benefits, kind: Priced) -> list[Benefit[CostFactor]]:
    """List the power's cost factors for one kind of casting or build."""
    return [benefit for benefit in benefits.of(CostFactor) if benefit.effect.kind is kind]


@lru_cache(maxsize=64)
def factor_on(benefits: Benefits, kind: Priced) -> Fraction:
    """Multiply those factors together, once for each asset held."""
    factors = (effect.factor**asset.count for effect, asset in factors_on(benefits, kind))
    return min(math.prod(factors, start=Fraction(1)), Fraction(limits.NUMBER))


def with_factors(quote: Quote, benefits: Benefits, kind: Priced) -> Quote:
    """Apply the power's cost factors to a quote. Each resource is rounded once, after the factors."""
    if not factors_on(benefits, kind) or not quote.cost:
        return quote
    factor = factor_on(benefits, kind)
    exact = quote.exact or [Fraction(charge.amount) for charge in quote.charges]
    so_far: dict[str, Fraction] = {}
    charged: Amounts = {}
    charges = []
    for charge, amount in zip(quote.charges, exact, strict=True):
        so_far[charge.resource] = so_far.get(charge.resource, 0) + amount
        due = round_up(so_far[charge.resource] * factor)
        charges.append(replace(charge, amount=due - charged.get(charge.resource, ZERO)))
        charged[charge.resource] = due
    working = (*quote.working, f"{_steps(benefits, kind)} = {show_amounts(charged)}")
    return replace(quote, charges=tuple(charges), working=working, exact=())


@lru_cache(maxsize=64)
def _steps(benefits: Benefits, kind: Priced) -> str:
    """Write the factors as a line of working. An item is named once, wherever the power holds it."""
    held: Counter[tuple[str, str]] = Counter()
    for effect, asset in factors_on(benefits, kind):
        held[effect.percentage, asset.name] += asset.count
    return " ".join(f"× {percentage} ({_source(name, count)})" for (percentage, name), count in held.items())


def _source(name: str, count: int) -> str:
    return name if count == 1 else f"{name}, {count} times"
