"""What a heading says of the things under it."""

import re
from enum import StrEnum
from typing import NamedTuple

from loe.rules import limits
from loe.rules.text import fold
from loe.workbooks.reading.homegrown.vocabulary import FIGURE, HeaderVocabulary


class Sense(StrEnum):
    """The first three are as `--map` gives them."""

    DEAD = "dead"
    CAPTIVE = "captive"
    LEFT_OUT = ""
    DOUBTFUL = "doubtful"


class Says(NamedTuple):
    """`sheet` is the kind of thing that the heading names, if it names one."""

    sense: Sense
    sheet: str = ""


_WORDS = {
    Sense.DEAD: "dead|deceased|killed|slain|kia",
    Sense.LEFT_OUT: "planned|plans|wish ?list|future|proposed|wanted|ideas|to (?:buy|build|recruit)|shopping list",
    Sense.DOUBTFUL: (
        "captured|captives?|prisoners?|pows?|imprisoned|hostages?|fallen|lost|losses|casualties|missing|mia|destroyed"
        "|disbanded|retired|former|obsolete|inactive|graveyard|in memoriam|enemy|under construction|in training"
    ),
}
_SAYS = {sense: re.compile(rf"\b(?:{words})\b") for sense, words in _WORDS.items()}
_IDLE_WORDS = re.compile(r"\b(?:the|our|my|and|or|in action|in battle|list|purchases|additions)\b|[\W\d_]")
_MAPPED = {sense.value: sense for sense in (Sense.DEAD, Sense.CAPTIVE, Sense.LEFT_OUT)}
_LONG_WORD = re.compile(r"[^\W\d]{4,}")


def what_it_says(text: str, vocabulary: HeaderVocabulary) -> Says | None:
    """None unless it is mapped to a sense, or all that it says is how things stand and perhaps what they are."""
    if len(text) > limits.NAME_LENGTH:
        return None
    meant = vocabulary.mapped(text)
    senses = _senses_in(text)
    if not senses and meant is None:
        return None
    rest = fold(text)
    for words in (*_SAYS.values(), _IDLE_WORDS):
        rest = words.sub(" ", rest)
    sheet = vocabulary.section(rest)
    if meant is not None:
        return Says(_MAPPED[fold(meant)], sheet) if fold(meant) in _MAPPED else None
    if (rest.strip() and not sheet) or FIGURE.match(text) or ":" in text.rstrip(":"):
        return None
    return Says(senses[0] if len(senses) == 1 else Sense.DOUBTFUL, sheet)


def what_it_hints(text: str, vocabulary: HeaderVocabulary) -> Says | None:
    """`Enemy forces seen` is doubtful for one of its words. `Lost Legion` is capitalised as a name is."""
    is_name = all(word[0].isupper() for word in _LONG_WORD.findall(text))
    if is_name or len(text) > limits.NAME_LENGTH or vocabulary.is_mapped(text) or not _senses_in(text):
        return None
    return Says(Sense.DOUBTFUL)


def _senses_in(text: str) -> list[Sense]:
    return [sense for sense, words in _SAYS.items() if words.search(fold(text))]
