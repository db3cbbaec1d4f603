"""Tells story, headings and titles from the lines that describe a power."""

import re

from loe.importer.findings import SourceCell
from loe.importer.vocabulary import LEVEL, RESOURCE, HeaderVocabulary
from loe.rules import limits
from loe.rules.ranks import RANKS
from loe.rules.text import name_key

_SENTENCE_WORDS = 5
_PARAGRAPH_WORDS = 12
_TITLE_WORDS = 8
_PARTICLES = frozenset({"of", "the", "and", "de", "von"})
_DIGIT = re.compile(r"\d")
_SENTENCE_END = re.compile(r"[.!?…][\"'”’»]?$")
_STORY_LABEL = re.compile(r"[^ :]+(?: [^ :]+){0,2}:")
_GAME_WORD = re.compile(
    rf"\b(?:(?:{'|'.join(RANKS)}|mage)s?|batch(?:es)?|base|cost|upkeep|income|\d+ ?x)\b|\+\d", re.IGNORECASE
)
_LIKE_DATA = re.compile(r"^[-+−]?\d(?!\d*(?:st|nd|rd|th)\b)|[:=].*\d|[:,] ")
_LEAD_IN = re.compile(r"^(?:these|those)\b|\b(?:the following|below)\b", re.IGNORECASE)
_TITLE_CUTS = re.compile(r"[:|(),]| [-–—] ")
_NOT_A_TITLE = re.compile(
    r"(?:history|overview|background|lore|intro(?:duction)?|description|geography|culture|government|notes?|summary"
    r"|about|contents|order of battle|orbat|oob|budget|(?:power|nation|faction|character)? ?(?:sheet|profile)"
    r"|application|(?:year|y|turn) ?\d+.*|\d+)"
)


def is_prose(text: str) -> bool:
    """Whether the text runs on as sentences do, mostly in words that start with small letters."""
    words = text.split()
    least = _SENTENCE_WORDS if _SENTENCE_END.search(text) else _PARAGRAPH_WORDS
    return len(words) >= least and sum(word[0].islower() for word in words) * 2 >= len(words)


def is_story(source: SourceCell, vocabulary: HeaderVocabulary) -> bool:
    """Whether a line is prose or italics that can be skipped: it lacks a figure or a word of the game."""
    text = source.text
    if not _DIGIT.search(text):
        label = _STORY_LABEL.match(text)
        is_labelled = bool(label and vocabulary.is_label(label[0]))
        is_sentence = bool(_SENTENCE_END.search(text)) and " " in text and not _GAME_WORD.search(text)
        return not is_labelled and (is_prose(text) or is_sentence or (source.italic and not _GAME_WORD.search(text)))
    if not (is_prose(text) or source.italic):
        return False
    school = re.search(rf"\b(?:{vocabulary.schools})\W+\d", text, re.IGNORECASE)
    return not (school or _GAME_WORD.search(text) or RESOURCE.search(text) or LEVEL.search(text))


def may_be_heading(source: SourceCell) -> bool:
    """Whether a line stands out, leads in to a list, or is a few words that are no sentence or figure."""
    text = source.text
    if text.endswith(":") or source.level or (len(text) <= limits.NAME_LENGTH and _LEAD_IN.search(text)):
        return True
    if is_prose(text) or (_SENTENCE_END.search(text) and not source.stands_out):
        return False
    return source.stands_out or (any(map(str.isalpha, text)) and not _LIKE_DATA.search(text))


def is_clause(name: str, line: str) -> bool:
    """Whether a supposed name is part of a sentence, as in `We field 12 batches of Pikes, at TL2.`"""
    small = [word for word in name.split()[1:] if not word[0].isupper() and word not in _PARTICLES]
    return len(small) > 1 and bool(is_prose(line) or _SENTENCE_END.search(line) or _DIGIT.search(name))


def title_in(source: SourceCell) -> str:
    """Return the name in a line such as `Teln Varra: Order of Battle`, or nothing if it is no title."""
    if len(source.text) > limits.NAME_LENGTH:
        return ""
    parts = [part.strip() for part in _TITLE_CUTS.split(source.text) if part.strip()]
    names = [part for part in parts if not _NOT_A_TITLE.fullmatch(name_key(part))]
    if len(names) != 1 or not any(map(str.isalpha, names[0])):
        return ""
    if any(map(str.isdecimal, parts)) and not source.stands_out:
        return ""  # It is a label and its figure, as in `Gold: 40`.
    words = names[0].split()
    is_capitalised = sum(not word[0].islower() for word in words) * 2 > len(words)
    return names[0] if len(words) <= _TITLE_WORDS and (source.stands_out or is_capitalised) else ""
