"""Every action's verbs, and its wordings of every column, indexed by their first word."""

from collections.abc import Iterator, Sequence
from enum import Enum, IntEnum, auto
from functools import cache, lru_cache, reduce
from operator import or_
from typing import NamedTuple

from loe.engine.orders.actions import ACTIONS
from loe.engine.orders.columns import OPTIONS
from loe.engine.orders.order import COLUMNS
from loe.engine.orders.sentences import vocabulary
from loe.engine.orders.sentences.words import Words, stem
from loe.engine.orders.speech import Sense, listed
from loe.rules.calendar import MONTH_NAMES
from loe.rules.text import plain_key

_NEEDS_A_CUE = Sense.NUMBER | Sense.RANGE
_LONG_WORD = 7
_PASSIVE = frozenset({"is", "are", "be", "being", "get", "gets"})


class Fit(IntEnum):
    """How well a verb says its action. The values are costs, on the scale of `phrases.Cost`."""

    OWN = 0
    EVERYDAY = 1
    LOOSE = 4
    NONE = 5
    PAST = 6


class SpokenVerb(NamedTuple):
    """One meaning of some words of a line."""

    action: str
    fit: Fit = Fit.NONE
    start: int = 0
    end: int = 0


class Verbs:
    """Every action's verbs, and those that a campaign adds. `forms` has them by each form of their first word."""

    def __init__(self, added: tuple[tuple[str, Sequence[str]], ...]) -> None:
        self.forms: dict[str, list[tuple[str, Fit, bool, tuple[str, ...]]]] = {}
        for name, action in ACTIONS.items():
            self._add(name, Fit.OWN, (name, *action.aliases))
            self._add(name, Fit.EVERYDAY, (*listed(action.idiom.verbs), *dict(added).get(name, ())))
            self._add(name, Fit.LOOSE, listed(action.idiom.loose_verbs))
        fits = ((form, fit) for form, each in self.forms.items() for _, fit, is_past, _ in each if not is_past)
        spelt = (form for form, fit in fits if fit <= (Fit.EVERYDAY if len(form) >= _LONG_WORD else Fit.OWN))
        self.spelt = frozenset((*spelt, *OPTIONS, *MONTH_NAMES, "batches", "monthly", "every"))
        """The words whose slips are mended. Other short ones are one letter away from too many."""

    def _add(self, action: str, fit: Fit, verbs: Sequence[str]) -> None:
        """Some of the forms are no English, which does no harm."""
        for verb, *rest in filter(None, map(_keys, verbs)):
            roots = (verb, verb.removesuffix("e"), verb + verb[-1], verb.removesuffix("y") + "i")
            past = {f"{root}ed" for root in roots} | {form for form, of in vocabulary.IRREGULAR.items() if of == verb}
            present = {verb, f"{verb}s", f"{verb}es", f"{roots[-1]}es", *(f"{root}ing" for root in roots[:-1])}
            for form in present | past:
                self.forms.setdefault(form, []).append((action, fit, form in past, tuple(map(stem, rest))))

    def found_in(self, words: Words) -> Iterator[SpokenVerb]:
        """Yield each meaning of each verb in the line. `is built` is an order, and `built` a tale."""
        for start, key in enumerate(words.keys):
            for action, fit, is_past, rest in self.forms.get(plain_key(words.quotation(start) or key), ()):
                end = start + 1 + len(rest)
                if tuple(map(stem, words.keys[start + 1 : end])) == rest:
                    is_passive = words.keys[0] == "have" or _PASSIVE & set(words.keys[max(start - 2, 0) : start])
                    yield SpokenVerb(action, Fit.PAST if is_past and not is_passive else fit, start, end)


verbs_with = lru_cache(maxsize=8)(Verbs)


def names_an_action(line: str) -> bool:
    """Say whether any word of the line is an action's own name, in some present form."""
    return any(verb.fit is Fit.OWN for verb in verbs_with(()).found_in(Words(line)))


class Cue(Enum):
    """How much a wording says about the column of its value."""

    HEADER = auto()
    PHRASE = auto()
    HINT = auto()
    GUESS = auto()
    WHOLE = auto()
    """It stands for a whole value, as `twice` does; or, with no column, for nothing."""
    OPENING = auto()
    """It stands for nothing if it comes before the verb."""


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


def _wordings(action: str, column: str, cue: Cue, templates: str) -> Iterator[Wording]:
    senses = COLUMNS[column].speech.senses | (ACTIONS[action].idiom.wants.get(column, 0) if action else 0)
    senses |= Sense.QUOTED if senses & Sense.NEW else Sense.NOTHING
    for template in listed(templates):
        before, _, after = template.partition("{}")
        if template == "'{}'":
            yield Wording(column, cue, (), senses=Sense.QUOTED)
        elif (before + after).strip("()[]"):
            yield Wording(column, cue, _keys(before), _keys(after), senses)
        else:
            yield Wording(column, cue, _keys(before), _keys(after), senses & ~_NEEDS_A_CUE, is_bare=True)


def _general_wordings(action: str) -> Iterator[Wording]:
    for name, column in COLUMNS.items():
        speech, headers = column.speech, (name, *column.aliases)
        yield from _wordings(action, name, Cue.HEADER, ", ".join(f"{header}:, {header} =" for header in headers))
        if not speech.senses & (Sense.NEW | Sense.CONDITION):
            yield from _wordings(action, name, Cue.PHRASE, ", ".join(headers))
        yield from _wordings(action, name, Cue.PHRASE, f"{column.phrase}, {speech.phrases}")
        yield from _wordings(action, name, Cue.HINT, speech.hints)
        if not action or column.any_action or name in ACTIONS[action].columns:
            yield from _wordings(action, name, Cue.GUESS, speech.guesses)
            for value, templates in speech.words.items():
                if not action or name != "Options" or value in ACTIONS[action].options:
                    yield from (Wording(name, Cue.WHOLE, _keys(each), value=value) for each in listed(templates))


@cache
def wordings_for(name: str) -> dict[str, list[Wording]]:
    """Index an action's wordings, or with no name those of any. Its own phrases displace others that open alike."""
    own = [Wording("", Cue.WHOLE, _keys(each)) for each in vocabulary.IDLE]
    own += (Wording("", Cue.OPENING, _keys(each)) for each in vocabulary.OPENINGS)
    if action := ACTIONS.get(name):
        for column, phrases in action.phrases.items():
            own += _wordings(name, column, Cue.PHRASE, ", ".join(phrases))
    displaced = {(wording.cue, wording.before) for wording in own if wording.column and wording.before}
    if action:
        own += (Wording("", Cue.WHOLE, _keys(each)) for each in listed(action.idiom.idle))
        for column, templates in action.idiom.reads.items():
            own += _wordings(name, column, Cue.PHRASE, templates)
    index: dict[str, list[Wording]] = {"": []}
    for wording in (*own, *(each for each in _general_wordings(name) if (each.cue, each.before) not in displaced)):
        index.setdefault(wording.before[0] if wording.before else "", []).append(wording)
    return index


@cache
def needed_senses(name: str) -> list[int]:
    """Return, for each of an action's needs that cannot be new or assumed, the known things that would meet it."""
    action = ACTIONS[name]
    excused = {("Mage",), ("Magic",) if "Unit" in action.needs else ()}
    choices = (choice for choice in action.choices if choice not in excused and "Place" not in choice)
    senses = {column: action.idiom.wants.get(column, COLUMNS[column].speech.senses) for column in action.columns}
    return [reduce(or_, map(senses.__getitem__, choice)) & ~Sense.NEW for choice in choices]


def is_header_at(words: Words, position: int) -> bool:
    """Say whether a column's header and its colon start there."""
    wordings = wordings_for("").get(words.keys[position], ())
    return any(wording.cue is Cue.HEADER and words.has(position, wording.before) for wording in wordings)


@cache
def small_words() -> frozenset[str]:
    """Return the words of every action's wordings, and those that open a condition or could change an order."""
    wordings = (each for name in ACTIONS for group in wordings_for(name).values() for each in group)
    keys = (key for each in wordings if each.cue is not Cue.HEADER for key in each.before + each.after)
    openings = (wording.split()[0] for wording in (*vocabulary.IFS, *vocabulary.WHENS))
    return vocabulary.UNSAFE.union(filter(str.isalpha, keys), openings)


@cache
def reserved_words(*, is_capital: bool) -> frozenset[str]:
    """Return what is never part of a new name. A capital frees any word but one that brings in a value, or denies."""
    if not is_capital:
        return (reserved_words(is_capital=True) | small_words()) - vocabulary.LANDMARKS - {"enemy"}
    wordings = (each for group in wordings_for("").values() for each in group if each.column and len(each.before) == 1)
    cues = (each.before[0] for each in wordings if each.cue in (Cue.PHRASE, Cue.WHOLE))
    return vocabulary.NEVER_NAMES.union(cues, MONTH_NAMES)
