"""The phrases that could begin at a word of a sentence, each with how doubtful it is."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from loe.engine.orders.action import Action
from loe.engine.orders.columns import OrderColumn
from loe.engine.orders.order import COLUMNS
from loe.engine.orders.sentences.grammar import (
    ARTICLES,
    PatternKind,
    Wording,
    is_header_at,
    own_wordings,
    reserved_words,
    wordings_at,
)
from loe.engine.orders.sentences.spans import BETWEEN_PHRASES, LONGEST_VALUE, Spans, WordSpan
from loe.engine.orders.sentences.vocabulary import Doubt, OrderVocabulary
from loe.engine.orders.sentences.words import Words

_SUBJECTS = [Wording(column, PatternKind.PHRASE, ()) for column in COLUMNS.values() if column.speech.subject]


class Phrase(Struct, frozen=True):
    column: OrderColumn
    value: str
    end: int
    doubt: int
    is_guess: bool = False
    """Whether its value is a new name that may well be meant as something else."""


class PhraseFinder:
    """For one sentence, read as an order of one action."""

    def __init__(self, words: Words, action: Action | None, vocabulary: OrderVocabulary, spans: Spans) -> None:
        self._words = words
        self._vocabulary = vocabulary
        self._needs = action.likely_choices if action else []
        self._needed = {column for choice in self._needs for column in choice}
        self._spans = spans
        self._taken = {column.name for column in COLUMNS.values() if column.any_action}
        self._taken |= action.columns if action else set()
        self._own = own_wordings(action.phrases) if action else []
        self._further = own_wordings(action.also_reads, PatternKind.OTHER) if action else []

    def _wordings_at(self, position: int) -> list[Wording]:
        """The action's own wordings take the place of other columns' phrases that open with the same words."""
        if not self._own:
            return wordings_at(self._words, position)
        own = [wording for wording in self._own if self._words.has(position, wording.before)]
        openings = {wording.before for wording in own if wording.before}
        return own + [
            wording
            for wording in wordings_at(self._words, position)
            if wording.kind is PatternKind.HINT or wording.before not in openings
        ]

    def after_verb(self, position: int) -> list[Phrase]:
        further = [wording for wording in self._further if self._words.has(position, wording.before)]
        wordings = self._wordings_at(position) + further
        if self._words.key(position) in BETWEEN_PHRASES:
            wordings = [wording for wording in wordings if wording.before]
        phrases = [phrase for wording in wordings for phrase in self._of(wording, position)]
        phrases += self._counts(position)
        if self._words.key(position - 1) in (",", "and") and self._words.key(position)[-1].isnumeric():
            # A list of counts goes on for as long as it can.
            return [replace(phrase, doubt=phrase.doubt + Doubt.SLIGHT) for phrase in phrases]
        return phrases

    def before_verb(self, position: int) -> Iterator[Phrase]:
        """The subject, and whatever has a header. An action's own bare phrase can be the subject, with a count."""
        for wording in wordings_at(self._words, position):
            if wording.kind is PatternKind.HEADER:
                yield from self._of(wording, position)
        for wording in _SUBJECTS:
            yield from self._of(wording, position, is_subject=True)
        if subjects := [wording for wording in self._own if wording.is_bare and wording.column.name in self._needed]:
            yield from self._counts(position)
            phrases = (phrase for wording in subjects for phrase in self._of(wording, position))
            yield from (phrase for phrase in phrases if phrase.doubt <= Doubt.SLIGHT)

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
        if wording.kind is PatternKind.HEADER:
            yield from self._after_header(wording, start)
            return
        is_taken = column.name in self._taken
        if not is_taken and wording.kind is PatternKind.HINT:
            return
        if wording.value:
            yield Phrase(column, wording.value, start, Doubt.NONE if is_taken else Doubt.NOT_TAKEN)
            return
        for value, end, doubt in self._values(wording, start, is_subject=is_subject):
            if is_taken:
                is_guess = doubt >= Doubt.MISSPELT and self._is_guess(wording, value)
                yield Phrase(column, value, end + len(wording.after), doubt, is_guess=is_guess)
            elif doubt <= Doubt.SLIGHT:
                yield Phrase(column, value, end + len(wording.after), Doubt.NOT_TAKEN + doubt)

    def _is_guess(self, wording: Wording, name: str) -> bool:
        """For a new name: `in secret` may be no name at all, and `at Oshkai` no place if that is a power."""
        column = wording.column
        if not column.speech.unchecked:
            return False
        if column.speech.loose_phrase and wording.kind is PatternKind.PHRASE:
            return True
        if self._vocabulary.names_something(name):
            return not column.speech.any_name
        return name[0].islower() and name.split()[0] not in ARTICLES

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
        if wording.quoted or words.key(start) in BETWEEN_PHRASES:
            return
        may_be_named = not column.speech.counted and (
            wording.kind is not PatternKind.HINT or not wording.is_bare or column.name in self._needed
        )
        for span in self._candidates(wording, start, is_subject=is_subject):
            if wording.after and not words.has(span.end, wording.after):
                continue
            if may_be_named and (known := span.likeness.names.get(column.name)):
                yield known[0], span.end, known[1]
            elif span.stands_apart:
                doubt = self._doubt(wording, span, is_subject=is_subject)
                if doubt is not None:
                    yield span.text, span.end, doubt

    def _candidates(self, wording: Wording, start: int, *, is_subject: bool) -> Sequence[WordSpan]:
        """The runs of words that are worth trying as its value."""
        column = wording.column
        spans = self._spans.starting_at(start)
        if column.speech.counted or not column.speech.open:
            return spans.every
        if wording.is_cued or is_subject or column.name in self._needed:
            return [span for span in spans.every if span.likeness.may_be_a_name or column.name in span.likeness.columns]
        return spans.by_column.get(column.name, ())

    def _doubt_of_quotation(self, wording: Wording, text: str, *, is_subject: bool) -> int | None:
        column = wording.column
        if not text:
            return None
        if wording.quoted or wording.is_cued:
            return Doubt.SLIGHT if wording.kind is PatternKind.OTHER else Doubt.NONE
        likeness = self._vocabulary.likeness(text)
        if column.name in likeness.names:
            return Doubt.NONE
        if is_subject or column.name in self._needed:
            return Doubt.NONE if column.name in likeness.shapes else Doubt.UNKNOWN
        return None

    def _doubt(self, wording: Wording, span: WordSpan, *, is_subject: bool) -> int | None:
        """For text that is no known name; None if it cannot be this column's value."""
        column = wording.column
        if column.speech.counted:
            doubt = self._vocabulary.doubt_of_list(column.name, span.text)
            return doubt if wording.is_cued or not doubt or column.name in self._needed else None
        if column.name in span.likeness.shapes or not column.speech.open:
            return self._doubt_of_value(wording, span)
        return self._doubt_of_name(wording, span, is_subject=is_subject)

    def _doubt_of_value(self, wording: Wording, span: WordSpan) -> int | None:
        column = wording.column
        is_one_word = span.end == span.start + 1
        is_plain = reserved_words().isdisjoint(self._words.keys[span.start : span.end])
        is_one_value = is_one_word or not column.speech.several
        may_parse = is_one_value and (wording.is_cued or not span.text.isdecimal())
        if may_parse and self._vocabulary.parses(column.name, span.text):
            return Doubt.NONE if is_plain or column.speech.several else Doubt.SLIGHT
        if column.name in span.likeness.shapes:
            return Doubt.FAULTY if is_plain else None
        return Doubt.UNEXPLAINED if wording.is_cued and is_plain and is_one_word and wording.before else None

    def _doubt_of_name(self, wording: Wording, span: WordSpan, *, is_subject: bool) -> int | None:
        words = self._words
        column = wording.column
        if not words.is_gap(span.start) and words.key(span.start - 1).isalnum():
            return None
        if not words.is_gap(span.end) and words.key(span.end)[0].isalnum():
            return None
        if column.speech.prose and any(map(str.isnumeric, span.text)):
            return None
        doubt: int | None = None
        if wording.is_cued and span.text.isdecimal():
            doubt = Doubt.UNKNOWN
        elif wording.is_cued:
            doubt = self._vocabulary.doubt_of_stranger(column.name, span.text)
        elif is_subject or column.name in self._needed:
            doubt = self._doubt_of_guess(column, span)
        return doubt + Doubt.SLIGHT if doubt and wording.kind in (PatternKind.OTHER, PatternKind.HINT) else doubt

    def _doubt_of_guess(self, column: OrderColumn, span: WordSpan) -> int | None:
        """A name with no word before it is passed on only where the engine will look it up."""
        if not column.speech.names or self._words.key(span.start) in ARTICLES:
            return None
        doubt = self._vocabulary.doubt_of_stranger(column.name, span.text)
        if doubt == Doubt.UNKNOWN and span.text[0].islower() and (column.name,) not in self._needs:
            return None
        return doubt
