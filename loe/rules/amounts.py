"""Sums of resources, such as `5 Ether, 2 Geodes`."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import TypeAlias

from loe.rules.numbers import Mark, format_number, parse_decimal, parse_positive
from loe.rules.problems import Unreadable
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
