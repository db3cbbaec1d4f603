"""The cells of a row that is in no table, as one line. A label and its value may have a unit or a note beside them."""

import re

from msgspec.structs import replace

from loe.rules.amounts import PP
from loe.rules.text import fold
from loe.workbooks.formats.grid import Cell
from loe.workbooks.layout import POWER, UNITS
from loe.workbooks.reading.homegrown.findings import Piece, PowerFindings
from loe.workbooks.reading.homegrown.periods import take_period
from loe.workbooks.reading.homegrown.phrases import PhraseReader
from loe.workbooks.reading.homegrown.vocabulary import FIGURE, RESOURCE, HeaderVocabulary

DASHES = ("-", "–", "—", "n/a", "N/A")

_UPKEEP_UNITS = ("wu", "iuu", "eu")
_IDLE_UNIT = re.compile(r"levels?|points?")


def as_line(pieces: list[Piece], findings: PowerFindings, vocabulary: HeaderVocabulary, phrases: PhraseReader) -> Piece:
    for piece in pieces:
        if piece.cell.struck:
            findings.problems.append(piece.problem("this is struck through and the rest of its row is not; delete it"))
    filled = [piece for piece in pieces if piece.cell.text not in DASHES]
    texts = ["a formula with no saved value" if piece.cell.kind == "unsaved" else piece.cell.text for piece in filled]
    if (
        len(texts) > 2
        and _is_unit(texts[0], texts[1], texts[2], vocabulary)
        and not FIGURE.fullmatch("".join(texts[3:4]))
    ):
        texts[1:3] = [_with_unit(texts[0], texts[1], texts[2], vocabulary)]
    if len(texts) > 2 and _is_note(texts, vocabulary, phrases):
        findings.skip(filled[-1])
        texts.pop()
    return replace(pieces[0], cell=Cell("text", " | ".join(texts)))


def _is_unit(label: str, value: str, text: str, vocabulary: HeaderVocabulary) -> bool:
    """As `PP`, `per year` and `Ether/yr` are beside a figure. Another resource than the label's is a new label."""
    if not FIGURE.fullmatch(value):
        return False
    period, rest = take_period(text)
    if RESOURCE.fullmatch(rest):
        named = RESOURCE.search(label)
        return fold(named[0]) == fold(rest) if named else vocabulary.is_heading(label)
    return (bool(period) and not rest) or fold(rest) in _UPKEEP_UNITS or _repeats(label, text)


def _repeats(label: str, unit: str) -> bool:
    return fold(label) == fold(unit) or bool(_IDLE_UNIT.fullmatch(fold(unit)))


def _with_unit(label: str, value: str, unit: str, vocabulary: HeaderVocabulary) -> str:
    is_implied = vocabulary.column(UNITS.name, label) == "Base cost" and fold(unit) == fold(PP)
    return value if is_implied or _repeats(label, unit) else f"{value} {unit}"


def _is_note(texts: list[str], vocabulary: HeaderVocabulary, phrases: PhraseReader) -> bool:
    """Whether the last cell follows a label and its value, and says nothing of a mage or a unit."""
    label, *_, last = texts
    is_labelled = len(texts) == 3 and (vocabulary.is_label(label) or bool(vocabulary.column(POWER.name, label)))
    if not is_labelled or vocabulary.is_label(last):
        return False
    found = phrases.describe(last)
    return not found.facts or (bool(found.name) and found.has("Count"))
