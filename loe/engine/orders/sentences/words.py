"""A line of text as words, numbers, marks and quotations."""

import re

from loe.rules.text import plain_key

_TOKEN = re.compile(
    r"""
    (?<!\w)(?P<quotation>
        "(?:[^"]|"")*+"
      | [\u201c\u201e\u00ab][^\u201c\u201d\u201e\u00ab\u00bb"]*+[\u201c\u201d\u00bb"]
      | ['\u2018](?:[^'\u2018\u2019]|(?<=\w)['\u2019](?=\w))*+['\u2019]
    )
    | (?:\d+|(?<![\w.])(?=\.\d))(?:[.,/]\d+)*
    | [^\W\d]+(?:['\u2019-][^\W\d]+)*
    | \S
    """,
    re.VERBOSE,
)


class Words:
    """A position is the number of words before it. A quotation is one word, and `2x` is two."""

    def __init__(self, line: str) -> None:
        self.line = line
        self._tokens = list(_TOKEN.finditer(line))
        self.keys = tuple(plain_key(token[0]) or token[0] for token in self._tokens)

    def __len__(self) -> int:
        return len(self._tokens)

    def text(self, start: int, end: int) -> str:
        """As it was typed."""
        return self.line[self._tokens[start].start() : self._tokens[end - 1].end()] if start < end else ""

    def key(self, position: int) -> str:
        """The word there, folded; empty past either end."""
        return self.keys[position] if 0 <= position < len(self.keys) else ""

    def has(self, position: int, keys: tuple[str, ...]) -> bool:
        return self.keys[position : position + len(keys)] == keys

    def is_gap(self, position: int) -> bool:
        """Whether white space, or an end of the line, is there."""
        return not 0 < position < len(self.keys) or self._tokens[position - 1].end() < self._tokens[position].start()

    def quotation(self, position: int) -> str | None:
        """What is between the quotation marks, if the word is a quotation."""
        quoted = self._tokens[position]["quotation"] if position < len(self.keys) else None
        if not quoted:
            return None
        inside = quoted[1:-1].strip()
        return inside.replace('""', '"') if quoted.startswith('"') else inside


def quote(text: str) -> str:
    """Any text as one word. A quotation mark within it is doubled."""
    return '"{}"'.format(text.replace('"', '""'))
