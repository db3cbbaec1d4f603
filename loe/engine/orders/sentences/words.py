"""A line of text as words, numbers, marks and quotations."""

import re
from collections.abc import Callable
from functools import lru_cache

from loe.engine.orders.sentences.vocabulary import BREAKS
from loe.rules.text import plain_key

_UNITS = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {word: number for number, word in enumerate(f"{_UNITS} {_TEENS}".split(), 1)}
_NUMBERS |= {word: 10 * number for number, word in enumerate(_TENS.split(), 2)}
_GROUPS = {"hundred": 100, "thousand": 1_000, "dozen": 12, "pair": 2, "couple": 2, "single": 1}
_MARKS = {"×": "x", "&": "and", "w/": "with", "w": "with", "\u2212": "-", "--": "-", "...": "…"}
_TOKEN = re.compile(
    rf"""
    # What a character says is no name, so its words count one by one.
    (?<!\w)(?:(?<=:\ )|(?!["\u201c](?:[^"\u201d]*+(?<=,)|(?:[^"\u201d\ ]++\ ){{2,}}+[^"\u201d\ ]++(?<=[.!?]))["\u201d]))
    (?P<quotation>
        "(?:[^"]|"")*+"
      | [\u201c\u201e\u00ab][^\u201c\u201d\u201e\u00ab\u00bb"]*+[\u201c\u201d\u00bb"]
      | ['\u2018](?:[^'\u2018\u2019]|(?<=\w)['\u2019](?=\w))*+['\u2019]
    )
    | \b(?P<number>
        (?:a|{_UNITS.replace(" ", "|")})\ (?:{"|".join(_GROUPS)})
      | (?:{_TENS.replace(" ", "|")})[ -](?:{_UNITS.replace(" ", "|")})
      | {"|".join(_NUMBERS)}
    )(?![\w'-])(?:\ \(\d+\))?
    | (?P<arrow>[-=\u2013\u2014]{{1,3}}>|>>?|[→⇒]) | <[-=]> | w/ | -- | \.\.\.
    | (?:\d+|(?<![\w.])(?=\.\d))(?:[.,/]\d+)*
    | [^\W\d]+(?:['\u2019-][^\W\d]+)*(?:(?<=s)['\u2019](?!\w))?
    | \S
    """,
    re.VERBOSE | re.IGNORECASE,
)
_ENDING = re.compile(r"(?<=\w{3})(?:ies|y|(?<!s)s|(?<=[sxzh])es|m[ae]n)$")


class Words:
    """A line's words. A position is the number of words before it. A quotation is one word, and `2x` is two.

    `keys` are the words in one spelling: folded, with numbers as figures, and with slips mended by `respell`.
    """

    def __init__(self, line: str, respell: Callable[[str], str] = str) -> None:
        self.line = line
        self._tokens = list(_TOKEN.finditer(line))
        typed = [_key(token) for token in self._tokens]
        self.keys = tuple(map(respell, typed))
        self.slips = frozenset(position for position, key in enumerate(typed) if key != self.keys[position])

    def __len__(self) -> int:
        return len(self._tokens)

    def text(self, start: int, end: int) -> str:
        """Return those words as they were typed."""
        return self.line[self._tokens[start].start() : self._tokens[end - 1].end()] if start < end else ""

    def value(self, start: int, end: int) -> str:
        """Return those words for a cell: as typed, but with numbers as figures and slips mended."""
        respelt = self.slips.union(at for at in range(start, end) if self._tokens[at]["number"])
        pieces = ((at, self.keys[at] if at in respelt else self._tokens[at][0]) for at in range(start, end))
        return "".join(f" {piece}" if self.is_gap(at) else piece for at, piece in pieces).lstrip()

    def key(self, position: int) -> str:
        """Return the key there, which is empty past either end."""
        return self.keys[position] if 0 <= position < len(self.keys) else ""

    def has(self, position: int, keys: tuple[str, ...]) -> bool:
        """Say whether those words start there."""
        return self.keys[position : position + len(keys)] == keys

    def is_gap(self, position: int) -> bool:
        """Say whether white space, or an end of the line, is there."""
        return not 0 < position < len(self.keys) or self._tokens[position - 1].end() < self._tokens[position].start()

    def is_capital(self, position: int) -> bool:
        """Say whether the word there begins with a letter that is not a small one."""
        initial = self._tokens[position][0][0]
        return initial.isalpha() and not initial.islower()

    def clause_end(self, position: int) -> int:
        """Return where the clause that has reached this position ends."""
        return next((at for at in range(position, len(self)) if self.keys[at] in BREAKS), len(self))

    def quotation(self, position: int) -> str | None:
        """Return what is between the quotation marks, if the word is a quotation."""
        quoted = self._tokens[position]["quotation"] if position < len(self.keys) else None
        if not quoted:
            return None
        inside = quoted[1:-1].strip()
        return inside.replace('""', '"') if quoted.startswith('"') else inside


def _key(token: re.Match[str]) -> str:
    key = plain_key(token[0]) or token[0]
    if token["number"]:
        parts = re.split("[ -]", plain_key(token["number"]))
        return str((sum(_NUMBERS.get(part, 0) for part in parts) or 1) * _GROUPS.get(parts[-1], 1))
    return "->" if token["arrow"] else _MARKS.get(key, key)


@lru_cache(maxsize=16_384)
def stem(key: str) -> str:
    """Take the ending off a plural or a possessive, so that it matches the plain word."""
    return _ENDING.sub("", key.removesuffix("'s").removesuffix("'"))
