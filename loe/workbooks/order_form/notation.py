"""The notation of the form's formulas. In each, a name in square brackets stands for a reference:

    [level]        that step or shorthand, for this row
    [level^]       that step, for the row above
    [level:]       that step, for all the rows above
    [level*]       that step, for this row and all above it
    [level#]       that step, for every row
    [mage.rank]    a column of the lookup table `mage`, at the position that the step `mage` found
    [mage.rank:]   that whole column
    [closing.pp@7] that column, in the row whose key is 7
    [row]          this row's number
    [@Magic]       the row's cell on the Orders sheet

A step that fails gives the text "?". Arithmetic on it fails in turn, but a comparison, MAX or MIN does not.
"""

from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from loe.formats.grid import Formula
from loe.rules.numbers import PLACES, SCALE

Value: TypeAlias = str | int | Decimal | Fraction | Formula
Table: TypeAlias = dict[str, dict[str, Value]]
"""Rows by the text that finds them. Every row has every column."""

UNKNOWN = "?"
_WILDCARDS = {"~": "¬", "*": "×", "?": "¿"}
"""MATCH, COUNTIF and SUMIF take the first of each pair for a pattern, so a key has the second in its place."""
_TAMED = str.maketrans(_WILDCARDS)


class Step(NamedTuple):
    """A column of formulas, with its values beside an `empty` row, where it has `failed`, and above the first row."""

    name: str
    formula: str
    empty: str = "0"
    failed: str = f'"{UNKNOWN}"'
    opening: Value | None = None


class Shorthand(NamedTuple):
    """A formula that has no column, and is written out wherever it is named."""

    name: str
    formula: str


Quantity: TypeAlias = Step | Shorthand


def first(*cases: tuple[str, str], otherwise: str = '""') -> str:
    """The result of the first (condition, result) that holds. Nothing after it is worked out."""
    opened = "".join(f"IF({condition},{result}," for condition, result in cases)
    return f"{opened}{otherwise}{')' * len(cases)}"


def quoted(text: str) -> str:
    """For our own words. A player's go in a table, never in a formula."""
    return f'"{text}"'


def swap(text: str, replacements: dict[str, str]) -> str:
    for old, new in replacements.items():
        text = f'SUBSTITUTE({text},"{old}","{new}")'
    return text


def trimmed(text: str) -> str:
    spaced = swap(text, {"\N{NO-BREAK SPACE}": " "})
    return f"TRIM({spaced})"


def folded(text: str) -> str:
    return f"LOWER({trimmed(text)})"


@lru_cache(maxsize=4096)
def key_of(text: str) -> str:
    """The text as a lookup table holds it. After the colon, no key is empty or passes for a number or a comparison."""
    return f":{text.lower().translate(_TAMED)}"


def key_formula(text: str) -> str:
    """As `key_of`, for a spreadsheet to work out. Its lookups take no notice of capitals."""
    return f'":"&{swap(trimmed(text), _WILDCARDS)}'


def position(table: str, text: str) -> str:
    """Of the table's row for that text. It fails if there is none."""
    return f"MATCH({key_formula(text)},[{table}.key:],0)"


def word_position(table: str, text: str) -> str:
    """A shorter formula than `position`, for a table of loe's own words, in which no key has a wildcard."""
    tame = swap(text, {"*": "×", "?": "¿"})
    return f'MATCH(":"&TRIM({tame}),[{table}.key:],0)'


def look_up(table: str, text: str) -> str:
    """In a table of loe's own words, whose one column is `value`."""
    return f"INDEX([{table}.value:],{word_position(table, text)})"


def in_month(column: str, turn: int) -> str:
    """A cell of the table of months."""
    return f"[closing.{column}@{turn}]"


def so_far(step: str) -> str:
    """Its sum over this month's rows, down to this one."""
    return f'SUMIF([now*],"<="&[row],[{step}*])'


def figure(amount: Decimal) -> str:
    return f"({amount:f})"


def exact(amount: str) -> str:
    """A sum of amounts, without the noise of binary fractions."""
    return f"ROUND({amount},{PLACES})"


def rounded_up(price: str) -> str:
    return f"ROUNDUP(ROUND(({price})*{SCALE},5),0)/{SCALE}"
