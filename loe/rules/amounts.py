"""Sums of resources, the accounts that they are booked to, and prices with their working."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from enum import StrEnum
from fractions import Fraction
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from loe.rules.numbers import Mark, format_number, parse_decimal, parse_positive
from loe.rules.problems import Problem, Unreadable
from loe.rules.text import name_key, parse_name, plain_key, tidy

ETHER = "Ether"
GEODES = "Geodes"
PP = "PP"
RESEARCH = "Research"
ALWAYS = (ETHER, GEODES, PP, RESEARCH)
WEALTH = "Wealth"
INDUSTRY = "Industry"
DRAFT = "Draft"
ZERO = Decimal(0)

Amounts: TypeAlias = dict[str, Decimal]
"""By resource; a missing one is 0."""

_STANDARD = {name_key(name): name for name in (*ALWAYS, WEALTH, INDUSTRY, DRAFT)} | {"geode": GEODES}
_BETWEEN_TERMS = re.compile(r"(?:;|\+|(?<!\d),|,(?!\d)| and )(?= ?(?:[-\d.\u00bc-\u00be\u2150-\u215e]|$))")
_TERM = re.compile(r"([-+\u2212\d.,/'\u2019 \u00bc-\u00be\u2150-\u215e]+)(.*)")


def resource_name(text: str) -> str:
    """Return a resource's proper spelling. One that the rules do not name keeps the spelling given."""
    return _STANDARD.get(plain_key(text)) or parse_name(text)


def without_resource(text: str, resource: str) -> str:
    """Strip the resource's name from a figure such as `100 Ether`. Any other text is left as it is."""
    key = plain_key(text)
    name = plain_key(resource)
    for spelling in (name, name.removesuffix("s")):
        if spelling and (figure := key.removesuffix(spelling).strip()) not in ("", key):
            return figure
    return text


def split_terms(text: str) -> list[tuple[str, str]]:
    """Split `5 Ether, 2 Geodes` into (figure, name) pairs."""
    terms = [_TERM.fullmatch(part.strip()) for part in _BETWEEN_TERMS.split(tidy(text)) if part.strip()]
    pairs = [(term[1].strip(), resource_name(term[2])) for term in terms if term and term[2]]
    if not pairs or len(pairs) < len(terms):
        raise Unreadable(f"'{text}' is not an amount; type a number and what it counts, as in 5 Ether, 2 Geodes")
    return pairs


def parse_amounts(text: str, mark: Mark = "") -> Amounts:
    """Read `5 Ether, 2 Geodes`. Each figure must be above zero."""
    terms = split_terms(text)
    for figure, _ in terms:
        parse_positive(figure, mark)
    return total((name, parse_decimal(figure, mark)) for figure, name in terms)


def total(terms: Iterable[tuple[str, Decimal]]) -> Amounts:
    """Add up amounts by resource, leaving out any that comes to zero."""
    sums: Amounts = {}
    for resource, amount in terms:
        sums[resource] = sums.get(resource, ZERO) + amount
    return sums if all(sums.values()) else {resource: amount for resource, amount in sums.items() if amount}


def show_amounts(amounts: Mapping[str, Decimal]) -> str:
    """Write amounts as `5 Ether, 1 Geode`, or as `nothing`."""
    terms = (f"{format_number(n)} {'Geode' if name == GEODES and n == 1 else name}" for name, n in amounts.items() if n)
    return ", ".join(terms) or "nothing"


class Account(StrEnum):
    """Where a resource is. Everything moves between a power's holdings and one of the others."""

    HOLDINGS = "holdings"
    OPENING = "opening balance"
    INCOME = "income"
    UPKEEP = "upkeep"
    SPELLS = "spells"
    AREA = "area of effect"
    DOOMSDAY = "doomsday"
    ENCHANTMENTS = "enchantments"
    SUMMONINGS = "summonings"
    ARTIFICING = "artificing"
    UNITS = "units"
    ASSETS = "assets and training"
    SPENDING = "other spending"
    GIFTS = "gifts"
    TRADES = "trades"
    EXPIRED = "expired"
    CORRECTIONS = "corrections"


class Posting(Struct, frozen=True, array_like=True):
    """An amount that arrives in an account, or leaves it if negative."""

    account: Account
    resource: str
    amount: Decimal


class PriceInputs(Struct, frozen=True, omit_defaults=True):
    """The figures behind a price that players often miscount, from which an audit names the slip."""

    batches: Fraction = Fraction(1)
    level_gap: Fraction = Fraction(0)
    """An enchantment's ML − TL."""
    capabilities: int = 1
    doubled: bool = False
    """Whether an enchantment lasts to the year's end."""
    doomsday_level: int = 0
    classes: tuple[int, int] = (0, 0)
    """A doomsday spell's class of area, before this payment and after it."""


class Quote(Struct, frozen=True):
    """What something costs, how long it takes, how both were worked out, and which limits it breaks."""

    charges: tuple[Posting, ...] = ()
    working: tuple[str, ...] = ()
    weeks: int = 0
    problems: tuple[Problem, ...] = ()
    exact: tuple[Fraction, ...] = ()
    """Each charge before it was rounded, if it may have been."""
    inputs: PriceInputs = PriceInputs()

    @property
    def cost(self) -> Amounts:
        """The charges added up by resource."""
        return total((charge.resource, charge.amount) for charge in self.charges)

    def times(self, count: int) -> "Quote":
        """Return the price of that many. The time is still that of one."""
        if count == 1:
            return self
        many = replace(self, charges=tuple(replace(charge, amount=charge.amount * count) for charge in self.charges))
        exact = tuple(amount * count for amount in self.exact)
        return replace(many, exact=exact, working=(*self.working, f"× {count} = {show_amounts(many.cost)}"))
