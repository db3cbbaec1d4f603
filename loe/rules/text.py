"""Names as people type them: tidied for display, matched in any case or in part, and suggested but never guessed."""

import re
import unicodedata
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import TypeVar

from loe.rules import limits
from loe.rules.problems import Unreadable

T = TypeVar("T")

_MOST_SEARCHED = 1_000
_MOST_COMPARED = 60
_MOST_NAMED = 4
_SMALL_WORDS = frozenset({"a", "an", "and", "of", "the"})
_INVISIBLE = frozenset({"Cc", "Cf", "Cs", "Cn"})
_JOINERS = "\u200c\u200d"
_LOOKALIKES = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014", "''\"\"--", _JOINERS)
_WIDE = re.compile("[\uff01-\uff5e\u2160-\u217f]+")
_EMOJI_NAME = re.compile(r"(?<!\w):[a-z_]{2,32}:")


def tidy(text: str) -> str:
    """Compose accents, drop invisible characters, and make every run of white space one space.

    A joiner within a word stays, since Persian spelling and joined emoji depend on it.
    """
    text = " ".join(text.split())
    if not text.isprintable():
        kept = "".join(c for c in text if c in _JOINERS or unicodedata.category(c) not in _INVISIBLE)
        text = " ".join(filter(None, (word.strip(_JOINERS) for word in kept.split())))
    return unicodedata.normalize("NFC", text)


def without_symbols(text: str) -> str:
    """Remove emoji, whether typed or named as in `:crossed_swords:`."""
    if not text.isascii():
        text = "".join(c for c in text if unicodedata.category(c) != "So" and c != "\ufe0f")
    return " ".join(_EMOJI_NAME.sub(" ", text).split())


@lru_cache(maxsize=16_384)
def name_key(text: str) -> str:
    """Return the key by which two spellings of one name match: tidy, lower case, with plain quotes and dashes."""
    return tidy(text).casefold().translate(_LOOKALIKES)


@lru_cache(maxsize=16_384)
def plain_key(text: str) -> str:
    """Return `name_key` with full-width characters and one-character Roman numerals made plain.

    It is for the game's own words. Names are matched by `name_key`, whose keys are stored.
    """
    key = name_key(text)
    return key if key.isascii() else _WIDE.sub(lambda run: unicodedata.normalize("NFKC", run[0]), key)


def nearest(word: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    """Return the likeliest name meant. In a long list it compares only the word's alphabetical neighbours."""
    key = name_key(word)[: limits.NAME_LENGTH]
    names = {name_key(name): name for name in islice(known, _MOST_SEARCHED)}
    ordered = sorted(names)
    first = max(0, min(bisect(ordered, key) - _MOST_COMPARED // 2, len(ordered) - _MOST_COMPARED))
    close = _closest(key, tuple(ordered[first : first + _MOST_COMPARED]), cutoff)
    return None if close is None else names[close]


@lru_cache(maxsize=1_024)
def _closest(key: str, keys: tuple[str, ...], cutoff: float) -> str | None:
    from difflib import get_close_matches

    return next(iter(get_close_matches(key, keys, n=1, cutoff=cutoff)), None)


def join_with_and(words: Iterable[object], last: str = "and") -> str:
    """Join words as `a, b and c`."""
    *head, tail = [str(word) for word in words] or [""]
    return f"{', '.join(head)} {last} {tail}" if head else tail


def unknown(what: str, word: str, known: Iterable[str]) -> str:
    """Word the message for a name that matches nothing, with the likeliest way out."""
    names = list(dict.fromkeys(islice(known, _MOST_SEARCHED)))
    if guess := nearest(word, names):
        return f"no {what} '{word}'; did you mean {guess}?"
    if not names:
        return f"no {what} '{word}'; there are none to choose from"
    return f"no {what} '{word}'; choose from {', '.join(names[:20])}{' and more' if len(names) > 20 else ''}"


def choose(what: str, word: str, choices: Mapping[str, T]) -> T:
    """Return the value of the choice that is spelled like `word`, or raise `Unreadable`."""
    key = plain_key(word)
    for name, value in choices.items():
        if plain_key(name) == key:
            return value
    raise Unreadable(unknown(what, word, choices))


def choice_parser(what: str, choices: Iterable[T], **synonyms: T) -> Callable[[str], T]:
    """Return a parser for one of the choices or their synonyms. `what` names the value in a refusal."""
    known = {str(choice): choice for choice in choices}
    return lambda text: synonyms[name_key(text)] if name_key(text) in synonyms else choose(what, text, known)


def parse_name(text: str) -> str:
    """Read a name, which may be neither empty nor very long."""
    name = tidy(text)
    if not name:
        raise Unreadable("a name cannot be empty; type one")
    if len(name) > limits.NAME_LENGTH:
        raise Unreadable(f"a name has at most {limits.NAME_LENGTH} characters and this has {len(name)}; shorten it")
    return name


def parse_yes_no(text: str) -> bool:
    """Read `yes` or `no` in their usual spellings."""
    yes = ("yes", "y", "true", "x", "1")
    no = ("no", "n", "false", "0")
    if plain_key(text) not in yes + no:
        raise Unreadable(f"'{text}' is neither yes nor no; type one of them")
    return plain_key(text) in yes


def sentence(text: str) -> str:
    """Give text a capital and a full stop."""
    stop = "" if text.endswith((".", "?", "!")) else "."
    return f"{capitalised(text)}{stop}"


def capitalised(text: str) -> str:
    """Give text a capital, and leave its other letters as they are."""
    return f"{text[:1].upper()}{text[1:]}"


def joined(*parts: str, separator: str = " ") -> str:
    """Join the parts that are not empty."""
    return separator.join(part for part in parts if part)


def some_names(names: Sequence[str]) -> str:
    """List a few names in full, or else the first and how many others there are."""
    return join_with_and(names) if len(names) <= _MOST_NAMED else f"{names[0]} and {len(names) - 1} others"


def plural(count: object, noun: str) -> str:
    """Write a count with its noun, as in `1 week` and `2 batches`."""
    return f"{count} {noun}" if str(count) == "1" else f"{count} {noun}{'es' if noun.endswith(('ch', 's')) else 's'}"


class ShortNames:
    """An index that finds a name from some of its words, such as `Ambrel` for `Duchy of Ambrel`."""

    def __init__(self, names: Iterable[str]) -> None:
        self._with_word: defaultdict[str, set[str]] = defaultdict(set)
        for name in names:
            for word in _words(name):
                self._with_word[word].add(name)

    def only(self, text: str) -> str | None:
        """Return the name meant, if just one has those words."""
        found = self.having(text)
        return found.pop() if len(found) == 1 else None

    def having(self, text: str) -> set[str]:
        """Return the names that have all of the text's words. A bare number names nothing."""
        words = _words(text)
        if all(word.isdigit() for word in words):
            return set()
        return set.intersection(*sorted((self._with_word.get(word, set()) for word in words), key=len))


def taken_as(typed: str, name: str) -> str:
    """Word the warning that a short name was taken for a full one."""
    return f"'{typed}' was taken to mean {name}"


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+(?:'\w+)*", name_key(text))) - _SMALL_WORDS
