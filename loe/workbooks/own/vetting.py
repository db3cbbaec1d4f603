"""Which formulas stay formulas. The moderator opens these workbooks too, so only what is known to be harmless does."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache

from openpyxl.utils import FORMULAE

from loe.reports.own_work import Parts
from loe.rules.problems import Unreadable
from loe.workbooks.own.formulas import STRING

NEWER_FUNCTIONS = frozenset(
    """
    ARABIC BASE BINOM.DIST BINOM.DIST.RANGE BINOM.INV BITAND BITOR BITXOR BYCOL BYROW CEILING.MATH CEILING.PRECISE
    CHOOSECOLS CHOOSEROWS COMBINA CONCAT DAYS DECIMAL DROP EXPAND FILTER FLOOR.MATH FLOOR.PRECISE FORECAST.LINEAR
    FORMULATEXT HSTACK HYPGEOM.DIST IFNA IFS ISFORMULA ISOWEEKNUM LAMBDA LET MAKEARRAY MAP MAXIFS MINIFS MODE.MULT
    MODE.SNGL NORM.DIST NORM.INV NORM.S.DIST NORM.S.INV NUMBERVALUE PERCENTILE.EXC PERCENTILE.INC POISSON.DIST
    QUARTILE.EXC QUARTILE.INC RANDARRAY RANK.AVG RANK.EQ REDUCE SCAN SEQUENCE SHEET SHEETS SORT SORTBY STDEV.P STDEV.S
    SWITCH TAKE TEXTAFTER TEXTBEFORE TEXTJOIN TEXTSPLIT TOCOL TOROW UNICHAR UNICODE UNIQUE VAR.P VAR.S VSTACK WRAPCOLS
    WRAPROWS XLOOKUP XMATCH XOR AGGREGATE ANCHORARRAY SINGLE
    """.split()  # noqa: SIM905
)
"""Than the standard of 2006. An xlsx file writes `_xlfn.` before them."""

_REACHING_OUT = {"CALL", "CELL", "HYPERLINK", "INDIRECT", "INFO", "REGISTER.ID", "RTD", "SQL.REQUEST"}
_FUNCTIONS = NEWER_FUNCTIONS.union(name for name in FORMULAE if not name.startswith("CUBE")) - _REACHING_OUT
_PREFIX = re.compile(r"^(?:_XLFN\.|_XLWS\.|_XLETA\.)+")
_VARIABLE = "_XLPM."
_TOKEN = re.compile(
    rf"""{STRING} | \#(?:REF!|N/A|DIV/0!|VALUE!|NAME\?|NUM!|NULL!) | [0-9.]+(?:[Ee][+-]?[0-9]+)?
    | [-+*/^&=<>%(),;:{{}}\s] | (?P<word>[^\W\d][\w.]*) (?P<call>\s*\()? | (?P<other>.)""",
    re.VERBOSE,
)


def vet(parts: Parts, names: Collection[str]) -> None:
    """Unreadable, with the cause, unless all but its references stays inside the workbook. `names` are in capitals."""
    for name in names_in(parts):
        if name not in names:
            raise Unreadable(f"it uses the name {name}, which loe does not keep")


def names_in(parts: Parts) -> Iterator[str]:
    return (name for part in parts if isinstance(part, str) for name in _names_in(part))


@lru_cache(maxsize=4096)
def _names_in(text: str) -> tuple[str, ...]:
    names = []
    for token in _TOKEN.finditer(text):
        if token["other"] or (token["word"] and text.startswith(("[", "|", "!"), token.end("word"))):
            raise Unreadable("it refers to another file, a program, a table or a sheet that is not here")
        word = (token["word"] or "").upper()
        bare = _PREFIX.sub("", word)
        if not word or word.startswith(_VARIABLE) or word in ("TRUE", "FALSE"):
            continue
        if not token["call"] and bare == word:
            names.append(word)
        elif bare not in _FUNCTIONS:
            raise Unreadable(f"{bare} could reach outside the workbook")
    return tuple(names)
