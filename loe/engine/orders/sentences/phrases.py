"""The phrases that could begin at a word of a sentence, each with how doubtful it is."""

import re
from collections.abc import Iterator
from enum import IntEnum

from msgspec import Struct
from msgspec.structs import replace

from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.engine.orders.action import Action
from loe.engine.orders.columns import OrderColumn, Reading
from loe.engine.orders.order import COLUMNS
from loe.engine.orders.sentences.grammar import (
    ARTICLES,
    Kind,
    Wording,
    is_header_at,
    looks_like_name,
    own_wordings,
    reserved_words,
    wordings_at,
)
from loe.engine.orders.sentences.words import Words
from loe.rules.amounts import split_terms
from loe.rules.problems import Unreadable
from loe.rules.text import fold, nearest, plain_key

LONGEST_VALUE = 20
"""In words and marks, unless it is in quotation marks or follows a header."""
_OPENING_MARKS = ("(", "#", "-", "+", "\u2212")
_BETWEEN_PHRASES = (",", ";", ":", ".", "!", "|", ")", "and")


class Doubt(IntEnum):
    """The reading of a sentence whose phrases add up to the least doubt is the one that was meant."""

    NONE = 0
    SLIGHT = 1
    FAULTY = 5
    """It has the column's shape, and the parser will say what is wrong with it."""
    MISSPELT = 8
    UNKNOWN = 10
    UNEXPLAINED = 13
    """It follows the column's own word, and is nothing like its values."""
    NOT_TAKEN = 20
    """The action has no use for the column, as the engine will say."""


class Phrase(Struct, frozen=True):
    column: OrderColumn
    value: str
    end: int
    doubt: int


class Vocabulary:
    """The names that one power's orders can use, and the values that its columns can read."""

    def __init__(self, power: Power, situation: Situation) -> None:
        self._reading = Reading(power.spellbook, situation)
        self._names = {
            column.name: {fold(name): name for name in column.speech.names(power, situation)}
            for column in COLUMNS.values()
            if column.speech.names
        }
        self.own_name = fold(power.name)

    def known(self, column: OrderColumn, text: str) -> tuple[str, int] | None:
        """The name that the text is, give or take an article or a plural."""
        names = self._names.get(column.name, {})
        if not names:
            return None
        if fold(text) in names:
            return text, Doubt.NONE
        key = plain_key(text).removeprefix("the ")
        for variant in (key, f"the {key}", f"{key}s", key.removesuffix("s")):
            if variant in names:
                return names[variant], Doubt.SLIGHT
        return None

    def doubt_of_stranger(self, column: OrderColumn, text: str) -> int | None:
        """For a name that nothing knows; None if it cannot be one."""
        if not looks_like_name(text):
            return None
        names = self._names.get(column.name, {})
        head, _, last = text.rpartition(" ")
        if fold(head) in names and last[0].islower():
            return None
        return Doubt.MISSPELT if names and nearest(text, names, cutoff=0.8) else Doubt.UNKNOWN

    def doubt_of_list(self, column: OrderColumn, text: str) -> int | None:
        """For counts and names, such as `5 Ether, 2 Geodes`; None if it is no such list."""
        if text[0].isalpha() or not text[-1].isalnum():
            return None
        try:
            names = [name for _, name in split_terms(text)]
        except Unreadable:
            return None
        doubts = [Doubt.NONE if self.known(column, name) else self.doubt_of_stranger(column, name) for name in names]
        return None if None in doubts else max(doubt or Doubt.NONE for doubt in doubts)

    def parses(self, column: OrderColumn, text: str) -> bool:
        try:
            if column.parse:
                column.parse(text, self._reading)
        except Unreadable:
            return False
        return True


class PhraseFinder:
    """For one sentence, read as an order of one action."""

    def __init__(self, words: Words, action: Action | None, vocabulary: Vocabulary) -> None:
        self._words = words
        self._vocabulary = vocabulary
        self._needs = action.choices if action else []
        self._taken = {column.name for column in COLUMNS.values() if column.any_action}
        self._taken |= action.columns if action else set()
        self._own = own_wordings(action.phrases) if action else []

    def _wordings_at(self, position: int) -> list[Wording]:
        """The action's own wordings take the place of any others that open with the same words."""
        own = [wording for wording in self._own if self._words.has(position, wording.before)]
        openings = {wording.before for wording in own if wording.before}
        return own + [wording for wording in wordings_at(self._words, position) if wording.before not in openings]

    def after_verb(self, position: int) -> list[Phrase]:
        phrases = [phrase for wording in self._wordings_at(position) for phrase in self._of(wording, position)]
        phrases += self._counts(position)
        if self._words.key(position - 1) in (",", "and") and self._words.key(position)[-1].isnumeric():
            # A list of counts goes on for as long as it can.
            return [replace(phrase, doubt=phrase.doubt + Doubt.SLIGHT) for phrase in phrases]
        return phrases

    def before_verb(self, position: int) -> Iterator[Phrase]:
        """The subject, and whatever has a header."""
        for wording in wordings_at(self._words, position):
            if wording.kind is Kind.HEADER:
                yield from self._of(wording, position)
        for column in COLUMNS.values():
            if column.speech.subject:
                yield from self._of(Wording(column, Kind.PHRASE, ()), position, is_subject=True)

    def _counts(self, position: int) -> Iterator[Phrase]:
        """A number that stands directly before a name."""
        number = self._words.text(position, position + 1)
        if not number[-1].isnumeric() or not self._words.is_gap(position + 1) or position + 1 == len(self._words):
            return
        bare = [w for w in self._wordings_at(position + 1) if not w.before and not w.column.speech.counted]
        named = [phrase for w in bare if w.column.speech.names for phrase in self._of(w, position + 1)]
        for column in COLUMNS.values():
            if named and column.speech.counts and column.name in self._taken:
                doubt = Doubt.SLIGHT if min(phrase.doubt for phrase in named) else Doubt.NONE
                yield Phrase(column, number, position + 1, doubt)

    def _of(self, wording: Wording, position: int, *, is_subject: bool = False) -> Iterator[Phrase]:
        column = wording.column
        start = position + len(wording.before)
        if wording.kind is Kind.HEADER:
            yield from self._after_header(wording, start)
            return
        is_taken = column.name in self._taken
        if not is_taken and wording.kind is Kind.HINT:
            return
        if wording.value:
            yield Phrase(column, wording.value, start, Doubt.NONE if is_taken else Doubt.NOT_TAKEN)
            return
        for value, end, doubt in self._values(wording, start, is_subject=is_subject):
            if is_taken:
                yield Phrase(column, value, end + len(wording.after), doubt)
            elif doubt <= Doubt.SLIGHT:
                yield Phrase(column, value, end + len(wording.after), Doubt.NOT_TAKEN + doubt)

    def _after_header(self, wording: Wording, start: int) -> Iterator[Phrase]:
        """The value runs to a semicolon or the next header, unless it plainly ends sooner and a phrase follows."""
        words, column = self._words, wording.column
        last = start
        while last < len(words) and words.key(last) != ";" and (last == start or not is_header_at(words, last)):
            last += 1
        while last > start and words.key(last - 1) in (",", ".", "|"):
            last -= 1
        quotation = words.quotation(start)
        if last == start or (quotation is not None and last == start + 1):
            yield Phrase(column, quotation or "", last, Doubt.NONE)
            return
        whole = words.text(start, last)
        values = [] if column.speech.prose else list(self._values(wording, start))
        is_sure = column.speech.prose or any(end == last and doubt <= Doubt.SLIGHT for _, end, doubt in values)
        yield Phrase(column, whole, last, Doubt.NONE if is_sure else Doubt.UNEXPLAINED)
        for value, end, doubt in values:
            if end < last and (doubt <= Doubt.SLIGHT or not words.text(end, end + 1).istitle()):
                yield Phrase(column, value, end, doubt)
        if not is_sure:
            for end in range(start + 1, min(start + LONGEST_VALUE, last)):
                if words.key(end) == ",":
                    yield Phrase(column, words.text(start, end), end, Doubt.UNKNOWN + Doubt.SLIGHT)

    def _values(self, wording: Wording, start: int, *, is_subject: bool = False) -> Iterator[tuple[str, int, int]]:
        """Each value that could start there, with its end and its doubt."""
        words, column = self._words, wording.column
        if start >= len(words):
            return
        if (quotation := words.quotation(start)) is not None:
            doubt = self._doubt_of_quotation(wording, quotation, is_subject=is_subject)
            if doubt is not None and words.has(start + 1, wording.after):
                yield quotation, start + 1, doubt
            return
        if wording.quoted or words.key(start) in _BETWEEN_PHRASES:
            return
        may_be_named = wording.kind is not Kind.HINT or not wording.is_bare or self._is_needed(column)
        for end in range(start + 1, min(start + LONGEST_VALUE, len(words)) + 1):
            if not words.has(end, wording.after):
                continue
            text = words.text(start, end)
            if may_be_named and not column.speech.counted and (known := self._vocabulary.known(column, text)):
                yield known[0], end, known[1]
            elif self._stands_apart(start, end):
                doubt = self._doubt(wording, start, end, is_subject=is_subject)
                if doubt is not None:
                    yield text, end, doubt

    def _stands_apart(self, start: int, end: int) -> bool:
        """Whether it neither begins nor ends with a mark that belongs between phrases."""
        first, last = self._words.key(start), self._words.key(end - 1)
        if last == ")":
            return "(" in self._words.keys[start + 1 : end]
        return (first[-1].isalnum() or first in _OPENING_MARKS) and last[-1].isalnum()

    def _doubt_of_quotation(self, wording: Wording, text: str, *, is_subject: bool) -> int | None:
        column = wording.column
        if not text:
            return None
        if wording.quoted or (wording.kind is not Kind.HINT and not wording.is_bare):
            return Doubt.SLIGHT if wording.kind is Kind.OTHER else Doubt.NONE
        if self._vocabulary.known(column, text):
            return Doubt.NONE
        if is_subject or self._is_needed(column):
            return Doubt.NONE if self._has_shape(column, text) else Doubt.UNKNOWN
        return None

    def _doubt(self, wording: Wording, start: int, end: int, *, is_subject: bool) -> int | None:
        """For text that is no known name; None if it cannot be this column's value."""
        words, column, speech = self._words, wording.column, wording.column.speech
        text = words.text(start, end)
        is_cued = wording.kind is not Kind.HINT and not wording.is_bare
        if speech.counted:
            doubt = self._vocabulary.doubt_of_list(column, text)
            return doubt if is_cued or not doubt or self._is_needed(column) else None
        has_shape = self._has_shape(column, text)
        is_plain = not reserved_words().intersection(words.keys[start:end])
        if has_shape or not speech.open:
            is_one_value = not speech.several or end == start + 1
            if (is_cued or not text.isdecimal()) and is_one_value and self._vocabulary.parses(column, text):
                return Doubt.NONE if is_plain or speech.several else Doubt.SLIGHT
            if has_shape:
                return Doubt.FAULTY if is_plain else None
            is_one_word = end == start + 1 and bool(wording.before)
            return Doubt.UNEXPLAINED if is_cued and is_plain and is_one_word else None
        if not words.is_gap(start) and words.key(start - 1).isalnum():
            return None
        if not words.is_gap(end) and words.key(end)[0].isalnum():
            return None
        if is_cued:
            doubt = Doubt.UNKNOWN if text.isdecimal() else self._vocabulary.doubt_of_stranger(column, text)
        elif is_subject or self._is_needed(column):
            doubt = self._doubt_of_guess(column, start, end)
        else:
            return None
        return doubt + Doubt.SLIGHT if doubt and wording.kind in (Kind.OTHER, Kind.HINT) else doubt

    def _doubt_of_guess(self, column: OrderColumn, start: int, end: int) -> int | None:
        """A name with no word before it is passed on only where the engine will look it up."""
        if not column.speech.names or self._words.key(start) in ARTICLES:
            return None
        text = self._words.text(start, end)
        doubt = self._vocabulary.doubt_of_stranger(column, text)
        if doubt == Doubt.UNKNOWN and text[0].islower() and (column.name,) not in self._needs:
            return None
        return doubt

    def _is_needed(self, column: OrderColumn) -> bool:
        return any(column.name in choice for choice in self._needs)

    @staticmethod
    def _has_shape(column: OrderColumn, text: str) -> bool:
        return bool(column.speech.shape and re.fullmatch(column.speech.shape, plain_key(text)))
