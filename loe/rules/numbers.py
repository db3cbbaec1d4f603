"""Exact numbers. The rules calculate in fractions; what is paid is a decimal with four places."""

import math
import re
import unicodedata
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Literal, TypeAlias

from loe.rules import limits
from loe.rules.problems import Unreadable
from loe.rules.text import plain_key

PLACES = 4
SCALE: int = 10**PLACES

Mark: TypeAlias = Literal["", ".", ","]
"""A file's decimal mark; empty if nothing in the file shows which it is."""

_LONGEST = 40
_VULGAR = re.compile("[\u00bc-\u00be\u2150-\u215e]")
_FRACTION = re.compile(r"(?:(\d+) )?(\d+) ?[/\u2044] ?(\d+)", re.ASCII)
_SPACED = re.compile(r"[1-9]\d{0,2}(?:[ '\u2019]\d{3})+(?:[.,]\d+)?", re.ASCII)
_TWO_WAYS = re.compile(r"[1-9]\d{0,2}([.,])(\d{3})", re.ASCII)
_WRITTEN = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}(?:,\d{3})+)(?:\.(\d+))?", re.ASCII),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}(?:\.\d{3})+)(?:,(\d+))?", re.ASCII),
}


def round_up(exact: Fraction | int) -> Decimal:
    """Round an exact figure up to the four places in which it is paid."""
    return from_units(math.ceil(exact * SCALE))


def to_units(amount: Decimal) -> int:
    """Convert an amount to whole ten-thousandths, as the ledger stores it."""
    return int(amount * SCALE)


def from_units(units: int) -> Decimal:
    """Convert whole ten-thousandths to an amount."""
    return Decimal(units) / SCALE


def format_number(number: Fraction | Decimal | int) -> str:
    """Write a number in its shortest exact spelling: `3`, `1.5`, `1/3`."""
    numerator, denominator = number.as_integer_ratio()
    if denominator == 1:
        return str(numerator)
    if 10**8 % denominator:
        return f"{numerator}/{denominator}"
    return f"{Decimal(numerator) / denominator:f}"


@lru_cache(maxsize=1024)
def parse_number(text: str, mark: Mark = "") -> Fraction:
    """Reads `2`, `-0.5`, `0,5`, `1/2`, `1 1/2`, `½`, `1,000` and `50%`.

    As in accounts, `(12)` is negative and a lone dash is 0. A figure that could be read two ways is refused.
    """
    spelled_out = _VULGAR.sub(lambda vulgar: f" {unicodedata.normalize('NFKC', vulgar[0])}", plain_key(text))
    figure = " ".join(spelled_out.replace("\u2212", "-").split())
    if figure == "-":
        return Fraction(0)
    sign, figure = _without_sign(figure)
    size = _size(figure.removesuffix("%").strip(), mark)
    if size is None:
        raise Unreadable(f"'{text}' is not a number; type one such as 2, 0.5 or 1/2")
    if figure.endswith("%"):
        size /= 100
    if size > limits.NUMBER:
        raise Unreadable(f"{text} is over the limit of {limits.NUMBER:,}; use a smaller number")
    return sign * size


def _without_sign(figure: str) -> tuple[int, str]:
    if figure.startswith("(") and figure.endswith(")"):
        return -1, figure[1:-1].strip()
    if figure.startswith("-"):
        return -1, figure[1:].strip()
    return 1, figure.removeprefix("+").strip()


def _size(figure: str, mark: Mark) -> Fraction | None:
    if not figure or len(figure) > _LONGEST:
        return None
    if parts := _FRACTION.fullmatch(figure):
        whole, top, bottom = (int(part or 0) for part in parts.groups())
        return whole + Fraction(top, bottom) if bottom else None
    if _SPACED.fullmatch(figure):
        figure = re.sub(r"[^\d.,]", "", figure)
    if not mark and (parts := _TWO_WAYS.fullmatch(figure)):
        separator, tail = parts.groups()
        if tail != "000" if separator == "," else tail.endswith("0"):
            small = format_number(Decimal(figure.replace(",", ".")))
            raise Unreadable(f"'{figure}' could be {figure.replace(separator, '')} or {small}; type the one you mean")
    for decimal_mark in ",." if mark == "," else ".,":
        if parts := _WRITTEN[decimal_mark].fullmatch(figure):
            units = re.sub(r"\D", "", parts[1])
            places = parts[2] or ""
            return without_float_noise(Fraction(int(units + places), 10 ** len(places)))
    return None


def without_float_noise(number: Fraction) -> Fraction:
    """Return what a spreadsheet meant by 0.30000000000000004 or 0.333333333333333."""
    if number.denominator <= 10**8:
        return number
    simple = number.limit_denominator(SCALE)
    return simple if abs(simple - number) <= max(abs(number), Fraction(1)) / 10**13 else number


def parse_positive(text: str, mark: Mark = "") -> Fraction:
    """Read a number above zero."""
    if (number := parse_number(text, mark)) <= 0:
        raise Unreadable(f"{text} is not above zero; type a number that is")
    return number


def parse_non_negative(text: str, mark: Mark = "") -> Fraction:
    """Read a number that is zero or more."""
    if (number := parse_number(text, mark)) < 0:
        raise Unreadable(f"{text} is below zero; type 0 or more")
    return number


def parse_whole(text: str, mark: Mark = "", *, least: int = 0, most: int = limits.NUMBER) -> int:
    """Read a whole number within the bounds."""
    number = parse_number(text, mark)
    if number.denominator != 1 or not least <= number <= most:
        raise Unreadable(f"{text} does not fit here; type a whole number from {least} to {most:,}")
    return int(number)


def parse_decimal(text: str, mark: Mark = "") -> Decimal:
    """Read an amount of a resource. One with more than four places is refused, never rounded."""
    number = parse_number(text, mark)
    if SCALE % number.denominator:
        raise Unreadable(
            f"{text} has more than {PLACES} decimal places; round it, say to {format_number(round_up(number))}"
        )
    return round_up(number)
