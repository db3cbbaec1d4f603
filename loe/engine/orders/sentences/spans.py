"""The runs of words in one sentence that could be values."""

from typing import NamedTuple

from loe.engine.orders.sentences.grammar import is_header_at
from loe.engine.orders.sentences.vocabulary import Likeness, OrderVocabulary
from loe.engine.orders.sentences.words import Words

LONGEST_VALUE = 20
"""In words and marks, unless it is in quotation marks or follows a header."""
BETWEEN_PHRASES = (",", ";", ":", ".", "!", "|", ")", "and")
_OPENING_MARKS = ("(", "#", "-", "+", "\u2212")


class WordSpan(NamedTuple):
    start: int
    end: int
    text: str
    likeness: Likeness
    stands_apart: bool
    """Whether it neither begins nor ends with a mark that belongs between phrases."""


class Starting(NamedTuple):
    """The spans that start at one word, shortest first, and those of them that are like each column's values."""

    every: list[WordSpan]
    by_column: dict[str, list[WordSpan]]


class Spans:
    """Many wordings try the same words, so each run of them is looked up once."""

    def __init__(self, words: Words, vocabulary: OrderVocabulary) -> None:
        self._words = words
        self._vocabulary = vocabulary
        self._found: dict[int, Starting] = {}

    def starting_at(self, start: int) -> Starting:
        if start not in self._found:
            self._found[start] = self._find(start)
        return self._found[start]

    def _find(self, start: int) -> Starting:
        """None runs on past a semicolon that a header follows."""
        words = self._words
        found = Starting([], {})
        for end in range(start + 1, min(start + LONGEST_VALUE, len(words)) + 1):
            if words.keys[end - 1] == ";" and is_header_at(words, end):
                break
            text = words.text(start, end)
            span = WordSpan(start, end, text, self._vocabulary.likeness(text), self._stands_apart(start, end))
            found.every.append(span)
            for column in span.likeness.columns:
                found.by_column.setdefault(column, []).append(span)
        return found

    def _stands_apart(self, start: int, end: int) -> bool:
        keys = self._words.keys
        if keys[end - 1] == ")":
            return "(" in keys[start + 1 : end]
        return (keys[start][-1].isalnum() or keys[start] in _OPENING_MARKS) and keys[end - 1][-1].isalnum()
