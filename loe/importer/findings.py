"""What is found in a file before it becomes rows: records, the facts about each, and story."""

import re
from typing import TypeAlias

from msgspec import Struct, field

from loe.formats.grid import Cell, Origin
from loe.importer.vocabulary import LEVEL, RESOURCE, HeaderVocabulary, without_symbols
from loe.rules import limits
from loe.rules.numbers import Mark
from loe.rules.problems import Problem
from loe.rules.ranks import RANKS
from loe.rules.text import name_key, tidy
from loe.workbooks.read.cells import UNREAD, quoted, unread

UnreadHeaders: TypeAlias = dict[tuple[str, str, str], list[str]]
"""By a row's tab, its address and a required column that it lacks, the unknown headers that it has values under."""

_LABEL = re.compile(r"([^\d:|,]{1,40}):")


class SourceCell(Struct, frozen=True):
    """A filled cell, or a line of text. Its `address` is as in `B7` or `line 7`."""

    cell: Cell
    origin: Origin
    address: str
    number: int
    stands_out: bool = False
    """It is a heading, or bold."""
    italic: bool = False
    hidden: bool = False
    level: int = 0
    """A heading's, from 1, where the markup gives it."""
    spot: tuple[int, int] = (0, 0)
    """Its row and column among the pieces. Lines that a `<br>` parts share an address, and never a spot."""

    @property
    def text(self) -> str:
        return tidy(self.cell.text)

    def problem(self, message: str, code: str = "unreadable") -> Problem:
        return self.origin.problem(message, self.address, code=code)


class Fact(Struct, frozen=True):
    """A value under the label that the player gave it. In a table, that label is at the `header`."""

    label: str
    cell: Cell
    piece: SourceCell
    header: SourceCell | None = None


class ParsedRecord(Struct):
    """One row to be: the power itself, a resource, a mage, a unit or a spell."""

    sheet: str
    pieces: list[SourceCell]
    facts: list[Fact] = field(default_factory=list)

    def values(self, column: str, vocabulary: HeaderVocabulary) -> list[str]:
        return [tidy(fact.cell.text) for fact in self.facts if vocabulary.column(self.sheet, fact.label) == column]


class Headed(Struct, frozen=True):
    """Things in play under a heading. With a `sheet`, the heading sets apart only the things of that one."""

    heading: SourceCell
    things: list[ParsedRecord]
    sheet: str = ""


class PowerFindings(Struct):
    mark: Mark = ""
    has_table: bool = False
    sets_apart: bool = False
    """Some things are under a heading such as `Dead mages`."""
    things: list[ParsedRecord] = field(default_factory=list)
    headed: list[Headed] = field(default_factory=list)
    title: SourceCell | None = None
    """It names the power, unless something else does."""
    army_totals: list[Fact] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """How the file was taken, wherever it did not say outright."""
    unread_headers: UnreadHeaders = field(default_factory=dict)

    def skip(self, piece: SourceCell, text: str = "") -> None:
        """Lists a piece that is not read, or that `text` of it."""
        text = text or piece.text
        message = f"'{quoted(text)}' is not read; if it should count, reword it"
        if label := _LABEL.match(text):
            message += f' or add --map "{label[1]}=COLUMN"'
        self.warnings.append(piece.origin.problem(message, piece.address, text[: limits.NAME_LENGTH], UNREAD))

    def forget(self, heading: SourceCell) -> None:
        """It was listed as a line that is not read, and has since been taken for a heading."""
        words = without_symbols(heading.text)
        self.warnings = [
            warning
            for warning in self.warnings
            if warning.cell != heading.address or warning.code != UNREAD or warning.column not in words
        ]
        self.notes = [note for note in self.notes if not note.startswith(f"'{words}'")]

    def skip_fact(self, fact: Fact) -> None:
        if fact.header:
            self.warnings.append(unread(fact.header.origin, "column", fact.label, fact.header.address))
        else:
            self.skip(fact.piece, f"{fact.label}: {tidy(fact.cell.text)}")


def fact(label: str, value: str, piece: SourceCell) -> Fact:
    return Fact(label, Cell("text", value), piece)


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
    """Whether it runs on as sentences do, mostly in words that start with small letters."""
    words = text.split()
    least = _SENTENCE_WORDS if _SENTENCE_END.search(text) else _PARAGRAPH_WORDS
    return len(words) >= least and sum(word[0].islower() for word in words) * 2 >= len(words)


def is_story(piece: SourceCell, vocabulary: HeaderVocabulary) -> bool:
    """Prose or italics, unless it has both a figure and one of the game's words."""
    text = piece.text
    if not _DIGIT.search(text):
        label = _STORY_LABEL.match(text)
        is_labelled = bool(label and vocabulary.is_label(label[0]))
        is_sentence = bool(_SENTENCE_END.search(text)) and " " in text and not _GAME_WORD.search(text)
        return not is_labelled and (is_prose(text) or is_sentence or (piece.italic and not _GAME_WORD.search(text)))
    if not (is_prose(text) or piece.italic):
        return False
    school = re.search(rf"\b(?:{vocabulary.schools})\W+\d", text, re.IGNORECASE)
    return not (school or _GAME_WORD.search(text) or RESOURCE.search(text) or LEVEL.search(text))


def may_be_heading(piece: SourceCell) -> bool:
    """It stands out, leads in to a list, or is a few words that are neither a sentence nor a figure's label."""
    text = piece.text
    if text.endswith(":") or piece.level or (len(text) <= limits.NAME_LENGTH and _LEAD_IN.search(text)):
        return True
    if is_prose(text) or (_SENTENCE_END.search(text) and not piece.stands_out):
        return False
    return piece.stands_out or (any(map(str.isalpha, text)) and not _LIKE_DATA.search(text))


def is_clause(name: str, line: str) -> bool:
    """Whether what stands where a name would is part of a sentence, as in `We field 12 batches of Pikes, at TL2.`"""
    small = [word for word in name.split()[1:] if not word[0].isupper() and word not in _PARTICLES]
    return len(small) > 1 and bool(is_prose(line) or _SENTENCE_END.search(line) or _DIGIT.search(name))


def title_in(piece: SourceCell) -> str:
    """The name in a line such as `Teln Varra: Order of Battle`; nothing if it does not look like a title."""
    if len(piece.text) > limits.NAME_LENGTH:
        return ""
    parts = [part.strip() for part in _TITLE_CUTS.split(piece.text) if part.strip()]
    names = [part for part in parts if not _NOT_A_TITLE.fullmatch(name_key(part))]
    if len(names) != 1 or not any(map(str.isalpha, names[0])):
        return ""
    if any(map(str.isdecimal, parts)) and not piece.stands_out:
        return ""  # It is a label and its figure, as in `Gold: 40`.
    words = names[0].split()
    is_capitalised = sum(not word[0].islower() for word in words) * 2 > len(words)
    return names[0] if len(words) <= _TITLE_WORDS and (piece.stands_out or is_capitalised) else ""
