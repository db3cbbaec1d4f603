"""A warning for each heading that is not understood, with what was taken from under it.

No list could hold every way to say that mages are gone or units are someone else's. So the list here is of the words
that say nothing of the kind, and a heading with any other word is for the moderator to judge.
"""

import re

from loe.rules import limits
from loe.rules.text import fold, listing
from loe.workbooks.formats.unread import quoted
from loe.workbooks.layout import BUDGET, MAGES
from loe.workbooks.reading.homegrown.findings import Headed, PowerFindings, Thing
from loe.workbooks.reading.homegrown.set_apart import ways_apart
from loe.workbooks.reading.homegrown.symbols import without_symbols
from loe.workbooks.reading.homegrown.vocabulary import LEVEL, HeaderVocabulary, is_rank
from loe.workbooks.reading.roster.units import KIND_WORDS, TYPE_WORDS

_MOST_NAMED = 8
_WORD = re.compile(r"[^\W_]+")
_PLAIN_WORD = re.compile(
    r"the|our|my|and|of|at|in|per|s|\d+(?:st|nd|rd|th)?|first|second|third|main|home|current|active|starting|standing"
    r"|armed|national|known|list|roster|order|overview|summary|stats|statistics|data|sheet\d*|money|econ|magical|user|regular|coven"
    r"|land|ground|sea|naval|air|cavalry|artillery|ship|construct|summon|garrison|stationed|total|yearly|monthly"
)


def point_out_headings(findings: PowerFindings, vocabulary: HeaderVocabulary, power: str, *, is_only_tab: bool) -> None:
    """The name of a workbook's only tab says nothing of what is on it."""
    title = findings.title
    harmless = {title.address} if title and fold(power) in fold(title.text) else set()
    if is_only_tab:
        harmless.add("")
    for headed in findings.headed:
        heading = headed.heading
        if headed.sheet or not (heading.address in harmless or _is_understood(headed, vocabulary, power)):
            findings.forget(heading)
            findings.warnings.append(heading.problem(_message(headed, vocabulary), "unknown-heading"))


def _is_understood(headed: Headed, vocabulary: HeaderVocabulary, power: str) -> bool:
    """Whether it has only the game's words, plain ones, the power's name, and places that the things under it give."""
    text = without_symbols(headed.heading.text)
    if vocabulary.is_mapped(headed.heading.text) or vocabulary.is_heading(text):
        return True
    places = (place for thing in headed.things for place in thing.values("Place", vocabulary))
    resources = (name for thing in headed.things for name in thing.values("Resource", vocabulary))
    own = set(_WORD.findall(fold(" ".join((power, *places, *resources)))))
    return all(word in own or _is_plain(word, vocabulary) for word in _WORD.findall(fold(LEVEL.sub(" ", text))))


def _is_plain(word: str, vocabulary: HeaderVocabulary) -> bool:
    return is_rank(word) or any(
        _PLAIN_WORD.fullmatch(form)
        or form in (*KIND_WORDS, *TYPE_WORDS)
        or vocabulary.section(form)
        or vocabulary.is_heading(form)
        for form in (word, word.removesuffix("s"), f"{word}s")
    )


def _message(headed: Headed, vocabulary: HeaderVocabulary) -> str:
    text = headed.heading.text
    things = headed.things
    taken = f"{_names(things, vocabulary)} ({_extent(things)})"
    if headed.sheet:
        return (
            f"'{text}' is a heading for {headed.sheet.lower()} only, so the power is taken to have {taken}; "
            "give these a heading of their own, or delete them"
        )
    cause = f"{'' if headed.heading.address else 'the tab name '}'{quoted(text)}' is not understood or read"
    taken = f"what is {'under' if headed.heading.address else 'on'} it: {taken}"
    if len(text) > limits.NAME_LENGTH:
        return f"{cause}, and the power is taken to have {taken}; if it has not, delete them"
    ways = listing(ways_apart(text, {thing.sheet for thing in things}), "or")
    return (
        f"{cause}, and the power is taken to have {taken}; if it has, ignore this or add "
        f'--map "{text}={things[0].sheet}"; if not, add {ways}, or use an event if it has joined already'
    )


def _names(things: list[Thing], vocabulary: HeaderVocabulary) -> str:
    names = list(dict.fromkeys(quoted(_name(thing, vocabulary)) for thing in things))
    more = len(names) - _MOST_NAMED
    return listing([*names[:_MOST_NAMED], f"{more} more"] if more > 0 else names)


def _name(thing: Thing, vocabulary: HeaderVocabulary) -> str:
    names = thing.values("Resource" if thing.sheet == BUDGET.name else "Name", vocabulary)
    ranks = thing.values("Rank", vocabulary) if thing.sheet == MAGES.name else []
    return (names or ranks or [thing.pieces[0].text])[0]


def _extent(things: list[Thing]) -> str:
    pieces = [piece for thing in things for piece in thing.pieces]
    first = min(piece.number for piece in pieces)
    last = max(piece.number for piece in pieces)
    unit = "line" if pieces[0].address.startswith("line") else "row"
    return f"{unit} {first}" if first == last else f"{unit}s {first} to {last}"
