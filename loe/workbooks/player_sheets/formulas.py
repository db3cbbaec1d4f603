"""A player's formula, checked to be one that Excel allows and that stays inside the workbook."""

import re
from typing import NamedTuple

from msgspec import Struct
from openpyxl.formula.tokenizer import Token, Tokenizer, TokenizerError

from loe.formats.excel_functions import FUNCTIONS
from loe.formats.styled import CellReference, Parts
from loe.rules.problems import Unreadable
from loe.rules.text import plural
from loe.workbooks.player_sheets.references import reference_to, utf16_length

_LONGEST_FORMULA = 8_192
_LONGEST_TEXT = 255
_DEEPEST_NESTING = 64
_PREFIX = re.compile(r"^(?:_XLFN\.|_XLWS\.|_XLETA\.)+")
_VARIABLE = "_XLPM."
_WORD = re.compile(r"[^\W\d][\w.]*")
_NUMBER = re.compile(r"[0-9.]+(?:[Ee][+-]?[0-9]+)?")
_SECOND_ARGUMENTS = {"IF": "TRUE", "ROUND": "0", "ROUNDDOWN": "0", "ROUNDUP": "0"}
"""What other spreadsheets assume where it is left out. Excel needs it said."""
_MALFORMED = "it is incomplete, or is not written as Excel needs it"


class ParsedFormula(NamedTuple):
    """A formula's parts, and in capitals the workbook's names that it uses."""

    parts: Parts
    names: set[str]


class _Bracket(Struct):
    """An open bracket, with the function that it belongs to, if any."""

    function: str = ""
    arguments: int = 1


def parse_formula(text: str) -> ParsedFormula:
    """Pick the references out of a formula without its `=`. Unreadable, with the cause, if it may not be kept."""
    if len(text) > _LONGEST_FORMULA:
        raise Unreadable(f"it has over {_LONGEST_FORMULA:,} characters")
    try:
        tokens = Tokenizer(f"={text}").items
    except (TokenizerError, IndexError):
        raise Unreadable(_MALFORMED) from None
    parser = _Parser()
    for token in tokens:
        parser.take(token)
    return parser.finish()


class _Parser:
    """Follows a formula's tokens. Values and operators must take turns, and each call must suit its function."""

    def __init__(self) -> None:
        self._pieces: list[str | CellReference] = []
        self._names: set[str] = set()
        self._brackets: list[_Bracket] = []
        self._last: Token | None = None
        self._array: list[Token] | None = None
        """What has been read of a constant such as `{1,2;3,4}` that is not yet closed."""

    def take(self, token: Token) -> None:
        if token.type == Token.WSPACE:
            self._pieces.append(token.value)
            return
        self._check_array(token)
        is_word = token.subtype == Token.RANGE or (token.subtype == Token.NUMBER and not _NUMBER.fullmatch(token.value))
        if is_word or (token.type, token.subtype) == (Token.FUNC, Token.OPEN):
            self._take_words(token)
        elif token.subtype == Token.TEXT and utf16_length(token.value[1:-1].replace('""', '"')) > _LONGEST_TEXT:
            raise Unreadable(f"Excel allows no text of over {_LONGEST_TEXT} characters in a formula")
        else:
            self._take_sign(token)
            self._pieces.append(token.value)
        if not self._may_follow(token):
            raise Unreadable(_MALFORMED)
        self._last = token

    def finish(self) -> ParsedFormula:
        if self._brackets or not self._is_after_value():
            raise Unreadable(_MALFORMED)
        parts: list[str | CellReference] = []
        for piece in self._pieces:
            if parts and isinstance(piece, str) and isinstance(parts[-1], str):
                parts[-1] += piece
            else:
                parts.append(piece)
        return ParsedFormula(tuple(parts), self._names)

    def _is_after_value(self) -> bool:
        last = self._last
        return last is not None and (last.type in (Token.OPERAND, Token.OP_POST) or last.subtype == Token.CLOSE)

    def _may_follow(self, token: Token) -> bool:
        """A function's argument may be empty. A range may go on from a call, as in `INDEX(A:A,2):B9`."""
        if token.type in (Token.OP_IN, Token.OP_POST) or token.value.startswith(":"):
            return self._is_after_value()
        if token.type == Token.SEP or token.subtype == Token.CLOSE:
            opens_argument = self._last and (self._last.type in (Token.FUNC, Token.SEP))
            is_in_call = token.type == Token.FUNC or (token.type == Token.SEP and self._brackets[-1].function)
            return self._is_after_value() or bool(opens_argument and is_in_call)
        return not self._is_after_value()

    def _check_array(self, token: Token) -> None:
        """An array holds only plain values, in rows of one length."""
        if self._array is None:
            self._array = [] if token.value == "{" else None
        elif token.value == "}":
            separators = "".join(each.value for each in self._array if each.type == Token.SEP)
            self._array = None
            if len(set(separators.split(";"))) > 1:
                raise Unreadable(_MALFORMED)
        elif token.type in (Token.OPERAND, Token.OP_PRE, Token.SEP) and token.subtype != Token.RANGE:
            self._array.append(token)
        else:
            raise Unreadable(_MALFORMED)

    def _take_sign(self, token: Token) -> None:
        if token.subtype == Token.OPEN:
            self._open("")
        elif token.subtype == Token.CLOSE:
            self._close(self._brackets.pop())
        elif token.value in ",;":
            if not self._brackets or (token.value == ";" and self._array is None):
                raise Unreadable(_MALFORMED)
            self._brackets[-1].arguments += 1

    def _open(self, function: str) -> None:
        self._brackets.append(_Bracket(function))
        if len(self._brackets) > _DEEPEST_NESTING:
            raise Unreadable(f"Excel allows no more than {_DEEPEST_NESTING} brackets inside one another")

    def _close(self, bracket: _Bracket) -> None:
        name = bracket.function
        given = 0 if self._last and self._last.subtype == Token.OPEN else bracket.arguments
        if given == 1 and name in _SECOND_ARGUMENTS:
            self._pieces.append(f",{_SECOND_ARGUMENTS[name]}")
        elif name in FUNCTIONS and given not in FUNCTIONS[name]:
            raise Unreadable(f"Excel does not allow {name} with {plural(given, 'argument')}")

    def _take_words(self, token: Token) -> None:
        """Take a reference, a name or the start of a call, or several that colons join into a range."""
        if reference := reference_to(token.value):
            self._pieces.append(reference)
            return
        *words, last = token.value.split(":")
        if not last or not all(words[1:]):
            raise Unreadable(_MALFORMED)
        for word in words:
            self._pieces += (word and self._word(word), ":")
        if token.type == Token.FUNC:
            self._open(_function(last.removesuffix("(")))
        self._pieces.append(last if token.type == Token.FUNC else self._word(last))

    def _word(self, word: str) -> str | CellReference:
        if reference := reference_to(word):
            return reference
        if word.endswith("#REF!"):
            return "#REF!"
        key = word.upper()
        if not _WORD.fullmatch(word) or _PREFIX.match(key):
            _function(word)
        elif not key.startswith(_VARIABLE) and key not in ("TRUE", "FALSE"):
            self._names.add(key)
        return word


def _function(word: str) -> str:
    """Return a function's plain name. Unreadable unless it is known to stay inside the workbook."""
    if not _WORD.fullmatch(word):
        raise Unreadable("it refers to another file, a program, a table or a sheet that is not here")
    name = _PREFIX.sub("", word.upper())
    if name not in FUNCTIONS and not name.startswith(_VARIABLE):
        raise Unreadable(f"{name} could reach outside the workbook")
    return name
