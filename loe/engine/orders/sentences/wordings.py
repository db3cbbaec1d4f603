"""The wordings of every column, as each action has them, indexed by their first word."""

from collections.abc import Iterator
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from loe.engine.orders.action import Action
from loe.engine.orders.actions import ACTIONS
from loe.engine.orders.columns import OrderColumn
from loe.engine.orders.order import COLUMNS
from loe.engine.orders.sentences.words import IDLE, OPENINGS, Words
from loe.engine.orders.speech import Sense, listed

_NEEDS_A_CUE = Sense.NUMBER | Sense.RANGE


class Cue(Enum):
    """How much a wording says about the column of its value."""

    HEADER = auto()
    PHRASE = auto()
    HINT = auto()
    GUESS = auto()
    WHOLE = auto()
    """It stands for a whole value, as `twice` does."""
    IDLE = auto()
    OPENING = auto()
    """It is idle if it comes before the verb."""


class Wording(NamedTuple):
    """The words before and after a column's value, or in place of it."""

    column: str
    cue: Cue
    before: tuple[str, ...]
    after: tuple[str, ...] = ()
    senses: int = Sense.NOTHING
    """What the value may be."""
    is_bare: bool = False
    """Whether no word or quotation mark says which column the value is for."""
    value: str = ""


@cache
def _keys(words: str) -> tuple[str, ...]:
    return Words(words).keys


def _wordings(column: OrderColumn, cue: Cue, templates: str, action: Action | None) -> Iterator[Wording]:
    senses = column.speech.senses | (action.idiom.wants.get(column.name, 0) if action else 0)
    senses |= Sense.QUOTED if senses & Sense.NEW else Sense.NOTHING
    for template in listed(templates):
        if template == "'{}'":
            yield Wording(column.name, cue, (), senses=Sense.QUOTED)
            continue
        before, _, after = template.partition("{}")
        is_bare = not (before + after).strip("()[]")
        yield Wording(
            column.name, cue, _keys(before), _keys(after), senses & ~(_NEEDS_A_CUE if is_bare else 0), is_bare
        )


def _wordings_of(column: OrderColumn, action: Action | None) -> Iterator[Wording]:
    speech = column.speech
    headers = (column.name, *column.aliases)
    yield from _wordings(column, Cue.HEADER, ", ".join(f"{header}:, {header} =" for header in headers), action)
    if not speech.senses & (Sense.NEW | Sense.CONDITION):
        yield from _wordings(column, Cue.PHRASE, ", ".join(headers), action)
    yield from _wordings(column, Cue.PHRASE, f"{column.phrase}, {speech.phrases}", action)
    yield from _wordings(column, Cue.HINT, speech.hints, action)
    if action is None or column.any_action or column.name in action.columns:
        yield from _wordings(column, Cue.GUESS, speech.guesses, action)
        for value, templates in speech.words.items():
            if action is None or column.name != "Options" or value in action.options:
                yield from (Wording(column.name, Cue.WHOLE, _keys(each), value=value) for each in listed(templates))


@cache
def wordings_for(name: str) -> dict[str, list[Wording]]:
    """Index an action's wordings, or with no name those of any. Its own phrases displace others that open alike."""
    action = ACTIONS.get(name)
    own: list[Wording] = []
    for column, phrases in action.phrases.items() if action else ():
        own += _wordings(COLUMNS[column], Cue.PHRASE, ", ".join(phrases), action)
    displaced = {(Cue.PHRASE, wording.before) for wording in own if wording.before}
    for column, templates in action.idiom.reads.items() if action else ():
        own += _wordings(COLUMNS[column], Cue.PHRASE, templates, action)
    own += (Wording("", Cue.IDLE, _keys(each)) for each in (*IDLE, *listed(action.idiom.idle if action else "")))
    own += (Wording("", Cue.OPENING, _keys(each)) for each in OPENINGS)
    general = (wording for column in COLUMNS.values() for wording in _wordings_of(column, action))
    index: dict[str, list[Wording]] = {"": []}
    for wording in (*own, *(each for each in general if (each.cue, each.before) not in displaced)):
        index.setdefault(wording.before[0] if wording.before else "", []).append(wording)
    return index


def wordings_at(words: Words, position: int) -> list[Wording]:
    """Return the wordings, of any action, whose opening words are there."""
    return [each for each in wordings_for("").get(words.keys[position], ()) if words.has(position, each.before)]


def is_header_at(words: Words, position: int) -> bool:
    """Say whether a column's header and its colon start there."""
    return any(wording.cue is Cue.HEADER for wording in wordings_at(words, position))
