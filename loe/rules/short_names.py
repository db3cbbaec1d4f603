"""Names given in part, as `Olenka` is for `Mother Olenka`."""

import re
from collections import defaultdict
from collections.abc import Iterable

from loe.rules.text import fold

_SMALL_WORDS = frozenset({"a", "an", "and", "of", "the"})


class ShortNames:
    """Finds the names that have all of some words in them."""

    def __init__(self, names: Iterable[str]) -> None:
        self._with_word: defaultdict[str, set[str]] = defaultdict(set)
        for name in names:
            for word in _words(name):
                self._with_word[word].add(name)

    def only(self, text: str) -> str | None:
        """The name meant, if just one has those words."""
        found = self.having(text)
        return found.pop() if len(found) == 1 else None

    def having(self, text: str) -> set[str]:
        """A bare number names nothing."""
        words = _words(text)
        if all(word.isdigit() for word in words):
            return set()
        return set.intersection(*sorted((self._with_word.get(word, set()) for word in words), key=len))


def taken_as(typed: str, name: str) -> str:
    """The warning that goes with a short name."""
    return f"'{typed}' was taken to mean {name}"


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+(?:'\w+)*", fold(text))) - _SMALL_WORDS
