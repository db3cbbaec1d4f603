"""What one power's words can mean, and how doubtful each meaning is."""

import re
from collections.abc import Mapping
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.engine.orders.columns import ParseContext
from loe.engine.orders.order import COLUMNS
from loe.engine.orders.sentences.grammar import NAME_LETTERS, looks_like_name
from loe.rules.amounts import split_terms
from loe.rules.problems import Unreadable
from loe.rules.text import ShortNames, name_key, nearest, plain_key

_MOST_REMEMBERED = 4_096
_SHAPES = {name: re.compile(column.speech.shape) for name, column in COLUMNS.items() if column.speech.shape}


class Doubt(IntEnum):
    """The reading of a sentence whose phrases add up to the least doubt is the one that was meant."""

    NONE = 0
    SLIGHT = 1
    FAULTY = 5
    """It has the column's shape, and the parser will say what is wrong with it."""
    MISSPELT = 8
    """It is nearly a known name, or part of one."""
    UNKNOWN = 10
    UNEXPLAINED = 13
    """It follows the column's own word, and is nothing like its values."""
    NOT_TAKEN = 20
    """The action has no use for the column, as the engine will say."""


class Likeness(NamedTuple):
    """Of a text: by column, the name that it is, with its doubt; and the columns whose shape it has."""

    names: Mapping[str, tuple[str, int]]
    shapes: frozenset[str]
    columns: frozenset[str]
    """Those of both."""
    may_be_a_name: bool


class OrderVocabulary:
    """The names that one power's orders can use, and the values that its columns can read. Columns go by name.

    A sentence asks the same things many times over, and so does a post, so the answers are remembered.
    """

    def __init__(self, power: Power, situation: Situation) -> None:
        self._reading = ParseContext(power.spellbook, situation)
        self._names = {
            column.name: {name_key(name): name for name in column.speech.names(power, situation)}
            for column in COLUMNS.values()
            if column.speech.names
        }
        self._short_names = {column: ShortNames(names.values()) for column, names in self._names.items()}
        self._powers = ShortNames(situation.powers)
        self._every_name = frozenset(name for names in self._names.values() for name in names)
        self.own_name = name_key(power.name)
        remembered = lru_cache(_MOST_REMEMBERED)
        self.likeness = remembered(self._likeness)
        self.doubt_of_stranger = remembered(self._doubt_of_stranger)
        self.doubt_of_list = remembered(self._doubt_of_list)
        self.parses = remembered(self._parses)

    def _likeness(self, text: str) -> Likeness:
        """A name is known give or take an article or a plural."""
        key = plain_key(text)
        bare = key.removeprefix("the ")
        found: dict[str, tuple[str, int]] = {}
        if name_key(text) in self._every_name:
            found = {column: (text, Doubt.NONE) for column, names in self._names.items() if name_key(text) in names}
        for variant in (bare, f"the {bare}", f"{bare}s", bare.removesuffix("s")):
            if variant in self._every_name:
                close = {column: names[variant] for column, names in self._names.items() if variant in names}
                found = {column: (name, Doubt.SLIGHT) for column, name in close.items()} | found
        shapes = frozenset([column for column, shape in _SHAPES.items() if shape.fullmatch(key)])
        return Likeness(found, shapes, shapes.union(found), may_be_a_name=bool(NAME_LETTERS.fullmatch(text)))

    def _doubt_of_stranger(self, column: str, text: str) -> int | None:
        """For a name that nothing knows; None if it cannot be one."""
        if not looks_like_name(text):
            return None
        names = self._names.get(column, {})
        head, _, last = text.rpartition(" ")
        if name_key(head) in names and last[0].islower():
            return None
        if nearest(text, COLUMNS[column].speech.unlike, cutoff=0.85):
            return None
        is_near = names and (self._short_names[column].having(text) or nearest(text, names, cutoff=0.8))
        return Doubt.MISSPELT if is_near else Doubt.UNKNOWN

    def names_something(self, text: str) -> bool:
        """Whether it is a name that any column knows, or part of a power's."""
        return bool(self.likeness(text).names or self._powers.only(text))

    def _doubt_of_list(self, column: str, text: str) -> int | None:
        """For counts and names, such as `5 Ether, 2 Geodes`; None if it is no such list."""
        if text[0].isalpha() or not text[-1].isalnum():
            return None
        try:
            names = [name for _, name in split_terms(text)]
        except Unreadable:
            return None
        doubts = [self.doubt_of_stranger(column, name) for name in names if column not in self.likeness(name).names]
        return None if None in doubts else max(filter(None, doubts), default=Doubt.NONE)

    def _parses(self, column: str, text: str) -> bool:
        try:
            if parse := COLUMNS[column].parse:
                parse(text, self._reading)
        except Unreadable:
            return False
        return True
