"""The notation in which the estimate is written: named steps, each a column of formulas on the hidden sheet.

In a formula, square brackets stand for references:

    [level]        that step, for this order
    [level^]       for the order above
    [level:]       for all the orders above
    [mage.rank]    a column of the lookup table `mage`, at the position that the step `mage` found
    [mage.rank:]   that whole column
    [mage.top]     the number of the row above that table
    [@Magic]       the order's cell on the Orders sheet

A step that fails gives "?", and so does any sum that uses it.
"""

from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from loe.rules import limits
from loe.rules.numbers import PLACES, SCALE

Value: TypeAlias = str | int | Decimal | Fraction
Table: TypeAlias = dict[str, dict[str, Value]]
"""Rows by the text that finds them. Each gets an `id`, its position; a missing value is 0."""

UNKNOWN = '"?"'


class Step(NamedTuple):
    """`empty` is its value beside an empty row, and `opening` its value before the first order."""

    name: str
    formula: str
    empty: str = "0"
    opening: Value | None = None


def keys(texts: Iterable[str]) -> Table:
    return {text: {} for text in texts}


def running(name: str, opening: Value, formula: str) -> Step:
    """A step that is carried down the sheet, past empty rows."""
    return Step(name, formula, f"[{name}^]", opening)


def first(*cases: tuple[str, str], otherwise: str = '""') -> str:
    """The result of the first (condition, result) that holds. Nothing after it is worked out."""
    return "".join(f"IF({condition},{result}," for condition, result in cases) + otherwise + ")" * len(cases)


def quoted(text: str) -> str:
    """For our own words. A player's go in a table, never in a formula."""
    return f'"{text}"'


def swap(text: str, *pairs: tuple[str, str]) -> str:
    for old, new in pairs:
        text = f'SUBSTITUTE({text},"{old}","{new}")'
    return text


def folded(cell: str) -> str:
    """In lower case, which leaves capital letters free to serve as markers."""
    spaced = swap(cell, ("\N{NO-BREAK SPACE}", " "))
    return f"LOWER(TRIM({spaced}))"


def look_up(table: str, key: str, column: str = "id") -> str:
    """Fails if the key is not there. MATCH would take a * or ? in a name for a wildcard."""
    keys = f"[{table}.key:]"
    return f"0+INDEX([{table}.{column}:],SUMPRODUCT(EXACT({keys},{key})*ROW({keys}))-[{table}.top])"


def listed(table: str, key: str) -> str:
    return f"SUMPRODUCT(--EXACT([{table}.key:],{key}))>0"


def does(*actions: str) -> str:
    tests = [f'[action_text]="{action}"' for action in actions]
    return f"OR({','.join(tests)})" if tests[1:] else tests[0]


def did(*actions: str) -> str:
    """How many of the orders above have one of these actions."""
    return "+".join(f'COUNTIF([action_text:],"{action}")' for action in actions)


def of_source(step: str) -> str:
    """That step, for the order above that prepares what this one charges."""
    return f"INDEX([{step}:],[source])"


def option(name: str) -> str:
    return f'ISNUMBER(FIND(",{name},",[options_text]))'


def whole(text: str, most: int = limits.NUMBER) -> str:
    """Plain digits, from 1 up. A spreadsheet alone would also take 1e3, 5% and dates."""
    return f'IF(AND(TEXT(0+{text},"0")={text},0+{text}>=1,0+{text}<={most}),0+{text},{UNKNOWN})'


def number(name: str, text: str, most: int, *, blank: int) -> Iterable[Step]:
    """Reads 2, 0.5, 0,5 and 1/2 from their digits, so that no locale matters. 1,500 could be read two ways."""
    figure, mark, size = f"[{name}_text]", f"[{name}_mark]", f"[{name}_size]"
    digits, places = f'REPLACE({figure},{mark},1,"")', f"LEN({figure})-{mark}"
    yield Step(f"{name}_text", swap(text, (",", ".")))
    yield Step(f"{name}_mark", f'FIND(".",SUBSTITUTE({figure},"/",".")&".")')
    reading = first(
        (f'{figure}=""', str(blank)),
        (f'OR({places}=0,TEXT(0+{digits},REPT("0",LEN({digits})))<>{digits})', UNKNOWN),
        (f'MID({figure},{mark},1)="/"', f"LEFT({figure},{mark}-1)/MID({figure},{mark}+1,99)"),
        (f'AND({places}=3,LEFT({figure},1)<>"0")', UNKNOWN),
        otherwise=f"{digits}/10^MAX(0,{places})",
    )
    yield Step(f"{name}_size", reading)
    yield Step(name, f'IF(OR({figure}="",AND({size}>0,{size}<={most})),{size},{UNKNOWN})')


def exact(amount: str) -> str:
    """A sum of amounts, without the noise of binary fractions."""
    return f"ROUND({amount},{PLACES})"


def rounded_up(price: str) -> str:
    return f"ROUNDUP(ROUND(({price})*{SCALE},5),0)/{SCALE}"
