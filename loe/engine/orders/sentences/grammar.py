"""The wordings of every column, indexed for reading."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache, cached_property, lru_cache

from msgspec import Struct

from loe.engine.orders.columns import OPTIONS, OrderColumn, OwnPhrases
from loe.engine.orders.order import COLUMNS
from loe.engine.orders.sentences.words import Words
from loe.rules.text import name_key, nearest

ARTICLES = frozenset({"the", "a", "an"})
_JOINING = frozenset({"of", "the"})
_QUALIFYING = frozenset(
    {"also", "and", "but", "if", "instead", "later", "next", "no", "not", "only", "or", "then", "unless", "when"}
    | {"again", "double", "each", "half", "max", "maybe", "tomorrow", "triple", "two", "three", "four", "five"}
    | {"always", "forever", "until"}
)
"""Words that would change an order's meaning, and so are never taken for part of a name."""
NAME_LETTERS = re.compile(r".|[\w\s'\u2019-]+")
"""Quick to try, and true of all that `looks_like_name`."""
_NAME_WORD = re.compile(r"[^\W\d](?:[\w'\u2019-]*)|\d+(?:st|nd|rd|th)")


class PatternKind(Enum):
    PHRASE = auto()
    """The column's own phrase, which a summary uses."""
    OTHER = auto()
    HINT = auto()
    HEADER = auto()
    """`Header: value`."""


class Wording(Struct, frozen=True, dict=True):
    """The words before and after a column's value or, if it has a `value`, in place of it."""

    column: OrderColumn
    kind: PatternKind
    before: tuple[str, ...]
    after: tuple[str, ...] = ()
    value: str = ""
    quoted: bool = False

    @cached_property
    def is_bare(self) -> bool:
        """Whether no word says which column the value is for."""
        return self.before in ((), ("(",)) and self.after in ((), (")",))

    @cached_property
    def is_cued(self) -> bool:
        """Whether its words leave no doubt of the column."""
        return self.kind is not PatternKind.HINT and not self.is_bare


def _wording(column: OrderColumn, kind: PatternKind, template: str) -> Wording:
    if template == "'{}'":
        return Wording(column, kind, (), quoted=True)
    before, _, after = template.partition("{}")
    return Wording(column, kind, Words(before).keys, Words(after).keys)


def _wordings_of(column: OrderColumn) -> Iterator[Wording]:
    speech = column.speech
    if column.phrase:
        yield _wording(column, PatternKind.PHRASE, column.phrase)
    for header in (column.name, *column.aliases):
        yield _wording(column, PatternKind.HEADER, f"{header}: {{}}")
        if not speech.open:
            yield _wording(column, PatternKind.OTHER, f"{header} {{}}")
    yield from (_wording(column, PatternKind.OTHER, template) for template in speech.phrases)
    yield from (_wording(column, PatternKind.HINT, template) for template in speech.hints)
    yield from (
        Wording(column, PatternKind.OTHER, Words(text).keys, value=value) for text, value in speech.words.items()
    )


@cache
def _by_first_word() -> dict[str, list[Wording]]:
    index: dict[str, list[Wording]] = {}
    for column in COLUMNS.values():
        for wording in _wordings_of(column):
            index.setdefault(wording.before[0] if wording.before else "", []).append(wording)
    return index


def wordings_at(words: Words, position: int) -> list[Wording]:
    """Those whose opening words are there."""
    index = _by_first_word()
    led = [wording for wording in index.get(words.key(position), ()) if words.has(position, wording.before)]
    return led + index[""]


def own_wordings(phrases: OwnPhrases, kind: PatternKind = PatternKind.PHRASE) -> list[Wording]:
    return [_wording(COLUMNS[name], kind, template) for name, each in phrases.items() for template in each]


def is_header_at(words: Words, position: int) -> bool:
    wordings = _by_first_word().get(words.key(position), ())
    return any(wording.kind is PatternKind.HEADER and words.has(position, wording.before) for wording in wordings)


@cache
def reserved_words() -> frozenset[str]:
    """The words that open or close a phrase, or qualify an order."""
    wordings = (
        wording for group in _by_first_word().values() for wording in group if wording.kind is not PatternKind.HEADER
    )
    edges = {word for wording in wordings for word in (*wording.before[:1], *wording.after[-1:]) if word.isalpha()}
    return frozenset(edges | _QUALIFYING | set(OPTIONS)) - ARTICLES


@lru_cache(maxsize=4_096)
def looks_like_name(text: str) -> bool:
    """Whether text without quotation marks can be taken whole for a name: `Ford of the Herons`, `the north gate`.

    It is strict, since a word that was swallowed by a name could be a cost.
    """
    words = text.split()
    if len(text) == 1:
        return text.isupper()
    if len(words) > 1 and words[-1].isdecimal():
        words.pop()
    has_article = len(words) > 1 and words[0].lower() in ARTICLES
    words = words[1:] if has_article else words
    if not all(map(_NAME_WORD.fullmatch, words)) or {name_key(words[0]), name_key(words[-1])} & (ARTICLES | _JOINING):
        return False
    words = [word for word in words if word not in _JOINING]
    if any(reserved_words().intersection(Words(word).keys) for word in words):
        return False
    small = [word for word in words if word[0].islower()]
    if len(small) > 2 or any(word.endswith("ly") or _is_nearly_option(word) for word in small):
        return False
    is_possessive = any(name_key(word).endswith(("'s", "s'")) for word in words)
    return len(small) in (0, len(words)) or has_article or is_possessive


@lru_cache(maxsize=4_096)
def _is_nearly_option(word: str) -> bool:
    return nearest(word, OPTIONS, cutoff=0.85) is not None
