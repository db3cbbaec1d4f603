"""Excel's formulas: their references, and whether one is sound and stays inside the workbook."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from loe.formats.grid import column_number, letter
from loe.formats.styled import LAST_COLUMN, LAST_ROW, CellReference, Corner, Parts
from loe.rules.problems import Unreadable
from loe.rules.text import plural

LONGEST_TITLE = 31

_LETTERS = r"\$?[A-Za-z]{1,3}"
_DIGITS = r"\$?[1-9][0-9]{0,6}"
_REFERENCE = re.compile(
    rf"""(?: (?: '(?P<quoted>(?:[^']|'')+)' | (?P<plain>[^'\[\]:!|]+) ) ! )?
    (?P<range> {_LETTERS}{_DIGITS}(?::{_LETTERS}{_DIGITS})? | {_LETTERS}:{_LETTERS} | {_DIGITS}:{_DIGITS} )""",
    re.VERBOSE,
)
_CORNER = re.compile(r"(?=.)(?:(\$?)([A-Za-z]+))?(?:(\$?)(\d+))?")
_LONGEST_FORMULA = 8_192
_LONGEST_TEXT = 255
_DEEPEST_NESTING = 64
_PREFIX = re.compile(r"^(?:_XLFN\.|_XLWS\.|_XLETA\.)+")
_VARIABLE = "_XLPM."
_WORD = re.compile(r"[^\W\d][\w.]*")
_DEFINED_NAME = re.compile(rf"(?!_XL(?:FN|WS|ETA|PM)\.|TRUE$|FALSE$){_WORD.pattern}", re.IGNORECASE)
_CONSTANT = re.compile(r'["#].*|TRUE|FALSE|(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[Ee][+-]?[0-9]+)?', re.DOTALL)
_OPERATORS = dict.fromkeys(("*", "/", "^", "&", "=", "<", ">", "<=", ">=", "<>"), "*")
_SIGNS = _OPERATORS | {"+": "+", "-": "+", "%": "%", ",": ",", ";": ";", ")": "", "}": ""}
_EXPRESSION = r"\+*[cv](?:[+*]\+*[cv]|%|:v)*"
_GRAMMAR = {
    "=": re.compile(_EXPRESSION),
    "(": re.compile(rf"{_EXPRESSION}(?:,{_EXPRESSION})*"),
    "{": re.compile(r"\+*c(?:[,;]\+*c)*"),
}
_ARGUMENTS = re.compile(rf"(?:{_EXPRESSION})?(?:,(?:{_EXPRESSION})?)*")
"""The shapes that Excel allows in a formula, in brackets, in an array and in a call, as `_shape` spells them."""
_SECOND_ARGUMENTS = {"IF": "TRUE", "ROUND": "0", "ROUNDDOWN": "0", "ROUNDUP": "0"}
"""What other spreadsheets assume where it is left out. Excel needs it said."""
_MALFORMED = "it is incomplete, or is not written as Excel needs it"


def _arities(table: str) -> dict[str, range]:
    """Read a list of names, in which a pair such as `2-3` holds for all the names that follow it."""
    functions = {}
    for word in table.split():
        if word[0].isdigit():
            fewest, most = map(int, word.split("-"))
        else:
            functions[word] = range(fewest, most + 1)
    return functions


NEWER_FUNCTIONS = _arities("""
    0-1 SHEET SHEETS
    0-5 RANDARRAY
    1-1 ANCHORARRAY ARABIC FORMULATEXT ISFORMULA ISOWEEKNUM NORM.S.INV SINGLE UNICHAR UNICODE
    1-2 CEILING.PRECISE FLOOR.PRECISE
    1-3 CEILING.MATH FLOOR.MATH NUMBERVALUE TOCOL TOROW UNIQUE
    1-4 SEQUENCE SORT
    1-255 CONCAT HSTACK LAMBDA MODE.MULT MODE.SNGL STDEV.P STDEV.S VAR.P VAR.S VSTACK XOR
    2-2 BITAND BITOR BITXOR BYCOL BYROW COMBINA DAYS DECIMAL IFNA NORM.S.DIST PERCENTILE.EXC PERCENTILE.INC QUARTILE.EXC
        QUARTILE.INC
    2-3 BASE DROP FILTER RANK.AVG RANK.EQ TAKE WRAPCOLS WRAPROWS
    2-4 EXPAND XMATCH
    2-6 TEXTAFTER TEXTBEFORE TEXTSPLIT
    2-255 CHOOSECOLS CHOOSEROWS IFS MAP SORTBY
    3-3 BINOM.INV FORECAST.LINEAR MAKEARRAY NORM.INV POISSON.DIST REDUCE SCAN
    3-4 BINOM.DIST.RANGE
    3-6 XLOOKUP
    3-255 AGGREGATE LET MAXIFS MINIFS SWITCH TEXTJOIN
    4-4 BINOM.DIST NORM.DIST
    5-5 HYPGEOM.DIST
""")
"""Those since the standard of 2006. An xlsx file writes `_xlfn.` before them."""

FUNCTIONS = NEWER_FUNCTIONS | _arities("""
    0-0 FALSE NA NOW PI RAND TODAY TRUE
    0-1 COLUMN ROW
    1-1 ABS ACOS ACOSH AREAS ASC ASIN ASINH ATAN ATANH BAHTTEXT BIN2DEC CHAR CLEAN CODE COLUMNS COS COSH COUNTBLANK
        DATEVALUE DAY DEGREES ERFC ERROR.TYPE EVEN EXP FACT FACTDOUBLE FISHER FISHERINV GAMMALN HEX2DEC HOUR IMABS
        IMAGINARY IMARGUMENT IMCONJUGATE IMCOS IMEXP IMLN IMLOG10 IMLOG2 IMREAL IMSIN IMSQRT INT ISBLANK ISERR ISERROR
        ISEVEN ISLOGICAL ISNA ISNONTEXT ISNUMBER ISODD ISREF ISTEXT LEN LENB LN LOG10 LOWER MDETERM MINUTE MINVERSE
        MONTH N NORMSDIST NORMSINV NOT OCT2DEC ODD PHONETIC PROPER RADIANS ROWS SECOND SIGN SIN SINH SQRT SQRTPI T TAN
        TANH TIMEVALUE TRANSPOSE TRIM TYPE UPPER VALUE YEAR
    1-2 BIN2HEX BIN2OCT DEC2BIN DEC2HEX DEC2OCT DELTA DOLLAR ERF GESTEP HEX2BIN HEX2OCT IRR ISO.CEILING LEFT LEFTB LOG
        OCT2BIN OCT2HEX RIGHT RIGHTB ROMAN TRUNC WEEKDAY WEEKNUM
    1-3 FIXED
    1-4 GROWTH LINEST LOGEST TREND
    1-255 AND AVEDEV AVERAGE AVERAGEA CONCATENATE COUNT COUNTA DEVSQ GCD GEOMEAN HARMEAN IMPRODUCT IMSUM KURT LCM MAX
        MAXA MEDIAN MIN MINA MODE MULTINOMIAL OR PRODUCT SKEW STDEV STDEVA STDEVP STDEVPA SUM SUMPRODUCT SUMSQ VAR VARA
        VARP VARPA
    2-2 ATAN2 BESSELI BESSELJ BESSELK BESSELY CEILING CHIDIST CHIINV CHITEST COMBIN CORREL COUNTIF COVAR DOLLARDE
        DOLLARFR EDATE EFFECT EOMONTH EXACT FLOOR FREQUENCY FTEST FVSCHEDULE IFERROR IMDIV IMPOWER IMSUB INTERCEPT LARGE
        MMULT MOD MROUND NOMINAL PEARSON PERCENTILE PERMUT POWER QUARTILE QUOTIENT RANDBETWEEN REPT ROUND ROUNDDOWN
        ROUNDUP RSQ SLOPE SMALL STEYX SUMX2MY2 SUMX2PY2 SUMXMY2 TEXT TINV TRIMMEAN
    2-3 AVERAGEIF COMPLEX DAYS360 FIND FINDB IF LOOKUP MATCH NETWORKDAYS PERCENTRANK RANK SEARCH SEARCHB SUMIF WORKDAY
        XIRR YEARFRAC ZTEST
    2-4 INDEX NETWORKDAYS.INTL WORKDAY.INTL
    2-5 ADDRESS
    2-255 CHOOSE COUNTIFS GETPIVOTDATA NPV SUBTOTAL
    3-3 CONFIDENCE CONVERT CRITBINOM DATE DATEDIF DAVERAGE DCOUNT DCOUNTA DGET DMAX DMIN DPRODUCT DSTDEV DSTDEVP DSUM
        DVAR DVARP EXPONDIST FDIST FINV FORECAST GAMMAINV LOGINV LOGNORMDIST MID MIDB MIRR NEGBINOMDIST NORMINV POISSON
        SLN STANDARDIZE TBILLEQ TBILLPRICE TBILLYIELD TDIST TIME XNPV
    3-4 COUPDAYBS COUPDAYS COUPDAYSNC COUPNCD COUPNUM COUPPCD HLOOKUP PROB SUBSTITUTE VLOOKUP
    3-5 BETADIST BETAINV FV NPER OFFSET PMT PV
    3-6 RATE
    3-255 AVERAGEIFS SUMIFS
    4-4 BINOMDIST GAMMADIST HYPGEOMDIST ISPMT NORMDIST REPLACE REPLACEB SERIESSUM SYD TTEST WEIBULL
    4-5 ACCRINTM DB DDB DISC INTRATE PRICEDISC RECEIVED YIELDDISC
    4-6 IPMT PPMT
    5-6 DURATION MDURATION PRICEMAT YIELDMAT
    5-7 VDB
    6-6 CUMIPMT CUMPRINC
    6-7 AMORDEGRC AMORLINC PRICE YIELD
    6-8 ACCRINT
    7-8 ODDLPRICE ODDLYIELD
    8-9 ODDFPRICE ODDFYIELD
""")

"""Those that stay inside the workbook, each with how many arguments it takes: Excel calls any other number damage.

Left out on purpose are those that reach outside, such as CELL, HYPERLINK, INDIRECT and WEBSERVICE.
"""


@lru_cache(maxsize=4096)
def _reference_to(text: str) -> CellReference | None:
    """Return the reference that a text such as `'My plan'!$A1:B2` is, or None if it is anything else."""
    if not (found := _REFERENCE.fullmatch(text)):
        return None
    corners = tuple(
        Corner(int(digits or 0), column_number(letters), bool(row_sign), bool(column_sign))
        for end in found["range"].split(":")
        for column_sign, letters, row_sign, digits in _CORNER.findall(end)
    )
    if any(corner.column > LAST_COLUMN or corner.row > LAST_ROW for corner in corners):
        return None
    return CellReference(found["plain"] or (found["quoted"] or "").replace("''", "'"), corners)


def spell(parts: Parts) -> str:
    """Return a formula as Excel spells it, without its `=`."""
    return "".join(part if isinstance(part, str) else _spell_reference(part) for part in parts)


def _spell_reference(reference: CellReference) -> str:
    cells = ":".join(map(_spell_corner, reference.corners))
    quoted = reference.sheet.replace("'", "''")
    return f"'{quoted}'!{cells}" if quoted else cells


def _spell_corner(corner: Corner) -> str:
    column = f"${letter(corner.column)}" if corner.fixed_column else letter(corner.column)
    row = f"${corner.row}" if corner.fixed_row else str(corner.row)
    return (column if corner.column else "") + (row if corner.row else "")


def with_references(parts: Parts, change: Callable[[CellReference], CellReference | str]) -> Parts:
    """Return the formula with each reference changed."""
    return tuple(part if isinstance(part, str) else change(part) for part in parts)


def copied(parts: Parts, down: int) -> Parts:
    """Return the formula as it reads when it is copied that many rows down."""

    def lowered(reference: CellReference) -> CellReference | str:
        rows = [each.row + down if each.row and not each.fixed_row else each.row for each in reference.corners]
        if any(row < 1 for row, corner in zip(rows, reference.corners, strict=True) if corner.row):
            return "#REF!"
        corners = (
            corner if row == corner.row else replace(corner, row=min(row, LAST_ROW), label="")
            for row, corner in zip(rows, reference.corners, strict=True)
        )
        return replace(reference, corners=tuple(corners))

    return with_references(parts, lowered)


def _utf16_length(text: str) -> int:
    """Return a text's length as Excel counts it, which is two for most emoji."""
    return len(text.encode("utf-16-le")) // 2


def cut_title(title: str, length: int = LONGEST_TITLE) -> str:
    """Return as much of a sheet's name as Excel allows."""
    return title.encode("utf-16-le")[: 2 * length].decode("utf-16-le", "ignore").strip("' ")


class ParsedFormula(NamedTuple):
    """A formula's parts, and in capitals the workbook's names that it uses."""

    parts: Parts
    names: set[str]


class _Bracket(Struct):
    """An open bracket: its sign or its function's name, and the shape of what it holds so far."""

    kind: str
    shape: str = ""


def parse_formula(text: str) -> ParsedFormula:
    """Pick the references out of a formula without its `=`. Unreadable, with the cause, if it may not be kept."""
    from openpyxl.formula.tokenizer import Tokenizer, TokenizerError

    if len(text) > _LONGEST_FORMULA:
        raise Unreadable(f"it has over {_LONGEST_FORMULA:,} characters")
    try:
        tokens = [token.value for token in Tokenizer(f"={text}").items]
    except (TokenizerError, IndexError):
        raise Unreadable(_MALFORMED) from None
    pieces: list[str | CellReference] = []
    names: set[str] = set()
    brackets = [_Bracket("=")]
    for token in tokens:
        shape = _shape(token)
        brackets[-1].shape += shape
        if token in (")", "}"):
            pieces.append(_close(brackets.pop()))
        own = list(_words(token)) if shape.endswith("v") and token not in _GRAMMAR else [token]
        names.update(word.upper() for word in own if isinstance(word, str) and _DEFINED_NAME.fullmatch(word))
        pieces += own
        if token.endswith(("(", "{")):
            brackets.append(_Bracket(token if token in _GRAMMAR else _function(token[:-1].rpartition(":")[2])))
        if len(brackets) > _DEEPEST_NESTING + 1:
            raise Unreadable(f"Excel allows no more than {_DEEPEST_NESTING} brackets inside one another")
    if len(brackets) > 1:
        raise Unreadable(_MALFORMED)
    _close(brackets.pop())
    parts: list[str | CellReference] = []
    for piece in pieces:
        if parts and isinstance(piece, str) and isinstance(parts[-1], str):
            parts[-1] += piece
        else:
            parts.append(piece)
    return ParsedFormula(tuple(parts), names)


def _shape(token: str) -> str:
    """Return `c` for a constant, `v` for any other value, `+` for a sign and `*` for any other operator.

    A value counts where it opens. A range may go on from a call, as in `INDEX(A:A,2):B9`, whose end is `:v`.
    """
    if token in _SIGNS or token.isspace():
        return _SIGNS.get(token, "")
    if token.startswith('"') and _utf16_length(token[1:-1].replace('""', '"')) > _LONGEST_TEXT:
        raise Unreadable(f"Excel allows no text of over {_LONGEST_TEXT} characters in a formula")
    if _CONSTANT.fullmatch(token):
        return "c"
    return ":v" if token.startswith(":") else "v"


def _close(bracket: _Bracket) -> str:
    """Check what a bracket holds, and return any argument that must be added. An array's rows are of one length."""
    name, shape = bracket.kind, bracket.shape
    lengths = {row.count(",") + 1 for row in shape.split(";")}
    if not _GRAMMAR.get(name, _ARGUMENTS).fullmatch(shape) or len(lengths) > 1:
        raise Unreadable(_MALFORMED)
    given = lengths.pop() if shape else 0
    if given == 1 and name in _SECOND_ARGUMENTS:
        return f",{_SECOND_ARGUMENTS[name]}"
    if name in FUNCTIONS and given not in FUNCTIONS[name]:
        raise Unreadable(f"Excel does not allow {name} with {plural(given, 'argument')}")
    return ""


def _words(token: str) -> Iterator[str | CellReference]:
    """Yield the pieces of a reference, a name or the start of a call, or of several that colons join into a range."""
    *words, last = [token] if _reference_to(token) else token.split(":")
    if not last or not all(words[1:]):
        raise Unreadable(_MALFORMED)
    for word in words:
        yield from (word and _word(word), ":")
    yield last if last.endswith("(") else _word(last)


def _word(word: str) -> str | CellReference:
    if reference := _reference_to(word):
        return reference
    if word.endswith("#REF!"):
        return "#REF!"
    if not _WORD.fullmatch(word) or _PREFIX.match(word.upper()):
        _function(word)
    return word


def _function(word: str) -> str:
    """Return a function's plain name. Unreadable unless it is known to stay inside the workbook."""
    if not _WORD.fullmatch(word):
        raise Unreadable("it refers to another file, a program, a table or a sheet that is not here")
    name = _PREFIX.sub("", word.upper())
    if name not in FUNCTIONS and not name.startswith(_VARIABLE):
        raise Unreadable(f"{name} could reach outside the workbook")
    return name
