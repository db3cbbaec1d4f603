"""The notation of the form's formulas. In each, a name in square brackets stands for a reference:

    [level]        that step or shorthand, for this row
    [level^]       that step, for the row above
    [level:]       that step, for all the rows above
    [level*]       that step, for this row and all above it
    [level#]       that step, for every row
    [mage.rank]    a column of the lookup table `mage`, at the position that the step `mage` found
    [mage.rank:]   that whole column
    [months.pp@7]  that column, in the row whose key is 7
    [row]          this row's number
    [@Magic]       the row's cell on the Orders sheet
    [@Magic#]      that whole column, with its header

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
    """Give the result of the first (condition, result) that holds. Nothing after it is worked out."""
    opened = "".join(f"IF({condition},{result}," for condition, result in cases)
    return f"{opened}{otherwise}{')' * len(cases)}"


def quoted(text: str) -> str:
    """Write loe's own words into a formula. A player's words go in a table instead."""
    return f'"{text}"'


def swap(text: str, replacements: dict[str, str]) -> str:
    """Make each replacement in a text, in turn."""
    for old, new in replacements.items():
        text = f'SUBSTITUTE({text},"{old}","{new}")'
    return text


def trimmed(text: str) -> str:
    """Take the spare spaces out of a text, no-break spaces included."""
    spaced = swap(text, {"\N{NO-BREAK SPACE}": " "})
    return f"TRIM({spaced})"


def folded(text: str) -> str:
    """Trim a text and put it in lower case."""
    return f"LOWER({trimmed(text)})"


@lru_cache(maxsize=4096)
def key_of(text: str) -> str:
    """Return a text as a lookup table holds it. With the colon, no key passes for a number or a comparison."""
    return f":{text.lower().translate(_TAMED)}"


def key_formula(text: str) -> str:
    """Do in a formula what `key_of` does. A spreadsheet's lookups take no notice of capitals."""
    return f'":"&{swap(trimmed(text), _WILDCARDS)}'


def position(table: str, text: str) -> str:
    """Find the table's row for a text. It fails if there is none."""
    return f"MATCH({key_formula(text)},[{table}.key:],0)"


def word_position(table: str, text: str) -> str:
    """Find a row of a table of loe's own words. No key has a wildcard, so this is shorter than `position`."""
    tame = swap(text, {"*": "×", "?": "¿"})
    return f'MATCH(":"&TRIM({tame}),[{table}.key:],0)'


def look_up(table: str, text: str) -> str:
    """Give the `value` of a word, in a table of loe's own words."""
    return f"INDEX([{table}.value:],{word_position(table, text)})"


def figure(amount: Decimal) -> str:
    """Write an amount into a formula."""
    return f"({amount:f})"


def exact(amount: str) -> str:
    """Round a sum of amounts, to be rid of the noise of binary fractions."""
    return f"ROUND({amount},{PLACES})"


def rounded_up(price: str) -> str:
    """Round a price up to four places, as the rules do."""
    return f"ROUNDUP(ROUND(({price})*{SCALE},5),0)/{SCALE}"


def so_far(step: str) -> str:
    """Sum a step over the open month's rows, down to this one."""
    return f'SUMIF([now*],"<="&[row],[{step}*])'
