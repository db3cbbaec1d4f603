"""One line of text as the cells of an order.

Every way of dividing the whole line into phrases is tried, and the least doubtful is taken. No word is skipped but
punctuation and a few small words, and two equally good readings refuse the line.
"""

from collections.abc import Iterator, Mapping
from typing import TypeAlias

from msgspec import Struct

from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.engine.orders.actions import ACTIONS, action_named
from loe.engine.orders.order import COLUMNS, UNREAD
from loe.engine.orders.sentences.grammar import ARTICLES
from loe.engine.orders.sentences.phrases import Phrase, PhraseFinder
from loe.engine.orders.sentences.spans import LONGEST_VALUE, Spans
from loe.engine.orders.sentences.verbs import Verb, verbs_for
from loe.engine.orders.sentences.vocabulary import Doubt, OrderVocabulary
from loe.engine.orders.sentences.words import Words
from loe.rules import limits
from loe.rules.problems import Problem, Unreadable
from loe.rules.rows import Row
from loe.rules.text import join_with_and, nearest, tidy

LONGEST_LINE = 5 * limits.TEXT_LENGTH
MOST_WORDS = 500
_MOST_STEPS = 120
_MOST_READINGS = 200
_MOST_QUOTED = 120
_SKIPPED = frozenset({",", ";", ".", ":", "!", "|", "(", ")", "and", "please"}) | ARTICLES
_SKIPPED_BEFORE_VERB = frozenset({"i", "we", "will", "shall", "is", "are", "to", "also"})

Verbs: TypeAlias = Mapping[int, tuple[Verb, ...]]
"""By position, what the word there can mean."""


class _Reading(Struct, frozen=True):
    """The cells that the words so far give."""

    cells: dict[str, str]
    doubt: int = Doubt.NONE
    guessed: tuple[str, ...] = ()
    """The columns whose values may well be meant as something else."""

    def with_phrase(self, phrase: Phrase) -> "_Reading | None":
        """None if the column has its value already."""
        name, value = phrase.column.name, phrase.value
        if name in self.cells:
            if not phrase.column.speech.several:
                return None
            value = f"{self.cells[name]}, {value}"
        cells = self.cells | {name: value} if value else self.cells
        guessed = (*self.guessed, name) if phrase.is_guess else self.guessed
        return _Reading(cells, self.doubt + phrase.doubt, guessed)


class _Attempt:
    """A line read as an order of one action or, with None, as headers and values alone."""

    def __init__(self, words: Words, verb: Verb | None, verbs: Verbs, known: OrderVocabulary, spans: Spans) -> None:
        self._words = words
        self._verb = verb
        self._action = ACTIONS[verb.action] if verb else None
        self._verbs = verbs
        self._finder = PhraseFinder(words, self._action, known, spans)
        self._own_name = Words(known.own_name).keys
        self._readings: dict[int, dict[frozenset[tuple[str, str]], _Reading]] = {}
        self.reached = 0
        """How far it got with the verb found."""
        self.repeated = ""
        """A column that stopped it there by coming a second time."""
        self._add(0, _Reading({}))
        for position in range(len(words)):
            if position in self._readings:
                self._extend(position)

    @property
    def is_read_whole(self) -> bool:
        """Whether every word was understood, even if the cells do not fit this meaning of the verb."""
        return any("Action" in reading.cells for reading in self._readings.get(len(self._words), {}).values())

    def ranked(self) -> Iterator[tuple[tuple[int, int], _Reading]]:
        """Each reading of the whole line, after its doubt and how many needs of its action it leaves unmet."""
        needs = [("Action",), *(self._action.likely_choices if self._action else ())]
        for reading in self._readings.get(len(self._words), {}).values():
            cells = reading.cells
            if self._verb and not self._verb.fits(cells):
                continue
            is_whole = "Action" in cells if self._action else ":" in self._words.keys and bool(cells)
            if is_whole and (self._action or action_named(cells.get("Action", "")) is None):
                unmet = sum(not cells.keys() & choice for choice in needs)
                doubt = reading.doubt if "Action" in cells else reading.doubt + Doubt.NOT_TAKEN
                yield (doubt, unmet), reading

    def _add(self, position: int, reading: _Reading) -> None:
        readings = self._readings.setdefault(position, {})
        key = frozenset(reading.cells.items())
        if key not in readings or reading.doubt < readings[key].doubt:
            readings[key] = reading
        if len(readings) > _MOST_READINGS or len(self._readings) > _MOST_STEPS:
            raise Unreadable(
                "this line has too many parts for one order; shorten it, or put its names in quotation marks"
            )

    def _extend(self, position: int) -> None:
        readings = list(self._readings[position].values())
        has_verb = [reading for reading in readings if self._action and "Action" in reading.cells]
        lacks_verb = [reading for reading in readings if not (self._action and "Action" in reading.cells)]
        if self._is_skipped(position):
            for reading in readings:
                self._add(position + 1, reading)
        if has_verb:
            self.reached = position
            self.repeated = ""
            self._follow(has_verb, self._finder.after_verb(position))
        if lacks_verb:
            self._follow(lacks_verb, list(self._before_verb(position)))

    def _follow(self, readings: list[_Reading], phrases: list[Phrase]) -> None:
        for phrase in phrases:
            for reading in readings:
                if longer := reading.with_phrase(phrase):
                    self._add(phrase.end, longer)
                elif phrase.doubt == Doubt.NONE:
                    self.repeated = phrase.column.name

    def _before_verb(self, position: int) -> Iterator[Phrase]:
        action_column = COLUMNS["Action"]
        for phrase in self._finder.before_verb(position):
            if phrase.column is not action_column or not self._action:
                yield phrase
            elif self._verb in verbs_for(phrase.value):
                yield Phrase(action_column, self._action.name, phrase.end, Doubt.NONE)
        if not self._action:
            return
        if self._verb in self._verbs.get(position, ()):
            yield Phrase(action_column, self._action.name, position + 1, Doubt.NONE)
        if self._words.key(position) in _SKIPPED_BEFORE_VERB:
            yield Phrase(action_column, "", position + 1, Doubt.NONE)
        if self._own_name and self._words.has(position, self._own_name):
            yield Phrase(action_column, "", position + len(self._own_name), Doubt.SLIGHT)

    def _is_skipped(self, position: int) -> bool:
        """A dash that touches the next word may be a minus sign."""
        key = self._words.key(position)
        return key in _SKIPPED or (key == "-" and self._words.is_gap(position + 1))


class SentenceReader:
    """Reads one power's lines. Making one takes time in proportion to the power, so keep it for a whole post."""

    def __init__(self, power: Power, situation: Situation) -> None:
        self._vocabulary = OrderVocabulary(power, situation)

    def read(self, text: str) -> Row:
        """The line's cells; or the line itself, with a problem whose code is `unreadable`.

        The line has no markup or list mark. What is wrong with a value, or missing, is left for the engine to say.
        """
        line = tidy(text)
        try:
            reading = self._best_reading(line)
        except Unreadable as error:
            problem = Problem("unreadable", str(error), "Action")
            return Row({UNREAD: line[: limits.TEXT_LENGTH]}, problems=(problem,))
        cells = {column: reading.cells[column] for column in COLUMNS if column in reading.cells}
        return Row(cells, warnings=tuple(_guessed(column, cells[column]) for column in reading.guessed))

    def _best_reading(self, line: str) -> _Reading:
        if len(line) > LONGEST_LINE or len(words := Words(line)) > MOST_WORDS:
            most = f"{MOST_WORDS} words and {LONGEST_LINE:,} characters"
            raise Unreadable(f"an order's line holds at most {most}; shorten it")
        spoken = (words.quotation(position) or key for position, key in enumerate(words.keys))
        verbs = {position: meanings for position, word in enumerate(spoken) if (meanings := verbs_for(word))}
        distinct = dict.fromkeys(verb for meanings in verbs.values() for verb in meanings)
        spans = Spans(words, self._vocabulary)
        attempts = [_Attempt(words, verb, verbs, self._vocabulary, spans) for verb in (*distinct, None)]
        readings = [reading for attempt in attempts for reading in attempt.ranked()]
        if not readings:
            furthest = max(attempts, key=lambda attempt: (attempt.is_read_whole, attempt.reached))
            raise Unreadable(_not_understood(words, furthest, verbs))
        least = min(rank for rank, _ in readings)
        best, *rivals = [reading for rank, reading in readings if rank == least]
        if rivals:
            raise Unreadable(_two_readings(best.cells, rivals[0].cells))
        return best


def read_sentence(text: str, power: Power, situation: Situation) -> Row:
    """For a single line; see `SentenceReader.read`."""
    return SentenceReader(power, situation).read(text)


def _guessed(column: str, name: str) -> Problem:
    message = (
        f"'{name}' was taken for the name of a {column}; if it is one, put it in quotation marks, "
        "and if not, remove it or put the right column before it, such as Note:"
    )
    return Problem("guessed-name", message, column)


def _not_understood(words: Words, furthest: _Attempt, verbs: Verbs) -> str:
    if not verbs:
        return _no_action(words)
    if furthest.is_read_whole:
        return (
            f"'{_short(words.line)}' does not say which order it is; "
            f"begin it with {join_with_and(_actions(verbs), 'or')}"
        )
    if not furthest.reached:
        opening = _short(words.text(0, min(verbs))) or _short(words.line)
        return f"'{opening}' is not understood; begin with the action or the mage, or move story out of the orders"
    rest = _short(words.text(furthest.reached, len(words)).rstrip("."))
    if furthest.repeated:
        way_out = "put each order on a line of its own, and a new name in quotation marks"
        return f"'{rest}' gives a second {furthest.repeated}; {way_out}"
    before = _short(words.text(0, furthest.reached).rstrip(" ,;("))
    return (
        f"'{rest}' is not understood after '{before}'; remove it, put a name in quotation marks, "
        "or put its column before it, as in Note: for the festival"
    )


def _actions(verbs: Verbs) -> list[str]:
    return list(dict.fromkeys(verb.action for meanings in verbs.values() for verb in meanings))


def _no_action(words: Words) -> str:
    for word in words.keys[:LONGEST_VALUE]:
        if guess := nearest(word, ACTIONS, cutoff=0.75):
            return f"no action '{_short(word)}'; did you mean {guess}?"
    return f"'{_short(words.line)}' has no action; use {join_with_and(ACTIONS, 'or')}, or move story out of the orders"


def _two_readings(one: Mapping[str, str], other: Mapping[str, str]) -> str:
    def differing(cells: Mapping[str, str], rival: Mapping[str, str]) -> str:
        return "; ".join(f"{column}: {_short(text)}" for column, text in cells.items() if rival.get(column) != text)

    return (
        f"this can be read two ways, as '{differing(one, other)}' or as '{differing(other, one)}'; "
        "type the one you mean, with its column"
    )


def _short(text: str) -> str:
    return text if len(text) <= _MOST_QUOTED else f"{text[:_MOST_QUOTED]}…"
