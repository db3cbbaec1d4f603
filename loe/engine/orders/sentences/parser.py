"""The likeliest order in a line, and how sure it is.

For each action that the line could be, the words are gone through from left to right. Each is part of a phrase, or is
left out at a cost, and only the cheapest few drafts go on from each word. So time grows as the line does.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from heapq import heapify, heappop, heappush
from itertools import count, groupby
from typing import NamedTuple

from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.engine.orders.action import Action
from loe.engine.orders.actions import ACTIONS
from loe.engine.orders.columns import OPTIONS
from loe.engine.orders.order import COLUMNS
from loe.engine.orders.sentences.lexicon import Lexicon, Spelling
from loe.engine.orders.sentences.mentions import LANDMARKS, MagicFinder, Mentions, Reserved
from loe.engine.orders.sentences.objections import NEGATIONS, UNSAFE, Objector
from loe.engine.orders.sentences.phrases import Cost, Phrase, PhraseFinder
from loe.engine.orders.sentences.verbs import Fit, Verb, Verbs, verbs_with
from loe.engine.orders.sentences.wordings import Cue, wordings_for
from loe.engine.orders.sentences.words import ARTICLES, IFS, WHENS, Words
from loe.engine.orders.speech import Sense
from loe.rules.calendar import MONTH_NAMES
from loe.rules.text import name_key

_MOST_DRAFTS = 10
_NO_VERB = Verb("", Fit.NONE, 0, 0)
_NO_ACTION = 3 * Cost.UNMET_NEED
_MOST_UNREAD_WITHOUT_VERB = 4
_LONG_WORD = 7
"""A shorter word is one letter away from too many others for its slips to be worth mending."""
_ASSUMED = frozenset({("Mage",), ("Magic",)})
"""The needs that a suggestion may supply."""
_TOWARDS = frozenset({"to", "->"})
_NAMED_TWICE = ("Mage", "Magic", "Unit", "Name", "Target", "Place", "AoE", "Repeat")
"""The columns that a line may give twice over, if it gives the same."""

Cells = Mapping[str, str]


class Draft(NamedTuple):
    """A reading of the words so far."""

    cells: Cells
    cost: int = 0
    verb: Verb | None = None
    left_out: tuple[int, ...] = ()
    doubted: tuple[tuple[int, int], ...] = ()
    """Where each doubtful phrase starts and ends."""
    has_stranger: bool = False
    earlier: tuple[Cells, ...] = ()
    """In a line that moves several things, the cells of each but the last."""


class Parse(NamedTuple):
    """What a line most likely orders. `orders` is empty if it has no action."""

    orders: tuple[Cells, ...] = ()
    left_out: tuple[str, ...] = ()
    doubted: tuple[str, ...] = ()
    rival: Cells | None = None
    """Another reading that is as good."""
    is_verb_sure: bool = False
    has_stranger: bool = False
    objection: str = ""
    is_literal: bool = False
    """Whether the line is nothing but headers and quotations, which are taken to the letter."""

    @property
    def is_sure(self) -> bool:
        """Whether every word is accounted for, and only this order fits."""
        return self.is_verb_sure and not (self.left_out or self.doubted or self.rival or self.objection)


@cache
def _small_words() -> frozenset[str]:
    """Those of every action's wordings."""
    wordings = (each for name in ACTIONS for group in wordings_for(name).values() for each in group)
    spoken = (each.before + each.after for each in wordings if each.cue is not Cue.HEADER)
    openings = (wording.split()[0] for wording in (*IFS, *WHENS))
    return frozenset(key for keys in spoken for key in keys if key.isalpha()).union(openings, UNSAFE)


@cache
def _reserved() -> Reserved:
    """A capital makes a name of any word but one that opens a column's wording or a condition, or denies."""
    wordings = (each for group in wordings_for("").values() for each in group if each.column and each.before)
    cues = {each.before[0] for each in wordings if each.cue in (Cue.PHRASE, Cue.WHOLE) and len(each.before) == 1}
    always = NEGATIONS.union(
        cues, MONTH_NAMES, ARTICLES, ("if", "unless", "when", "and", "or", "next", "please", "immediately", "now")
    )
    return Reserved(always, (always | _small_words()) - LANDMARKS - {"enemy"})


@cache
def _common_words() -> frozenset[str]:
    return _small_words().union(wordings_for(""))


@lru_cache(maxsize=8)
def _spelling(verbs: Verbs, categories: frozenset[str]) -> Spelling:
    """The words whose slips are mended for every power."""
    others = (*verbs.words(Fit.EVERYDAY), *OPTIONS, *MONTH_NAMES, "batches", "monthly")
    return Spelling(categories.union(verbs.words(Fit.OWN), (word for word in others if len(word) >= _LONG_WORD)))


class Parser:
    """Parses one power's lines."""

    def __init__(self, power: Power, situation: Situation) -> None:
        self._verbs = verbs_with(situation.rules.verbs)
        self._magic = MagicFinder(situation.rules.categories)
        self._reserved = _reserved()
        self.lexicon = Lexicon(power, situation, _common_words(), _spelling(self._verbs, self._magic.words))

    def _respell(self, key: str) -> str:
        return key if key in self._verbs or key in LANDMARKS else self.lexicon.respell(key)

    def parse(self, line: str) -> Parse:
        """Return the line's cheapest reading."""
        words = Words(line, self._respell)
        mentions = Mentions(words, self.lexicon, self._magic, self._reserved)
        ranked = _cheapest(list(self._attempts(words, mentions)))
        if not ranked:
            return Parse()
        best = ranked[0]
        verb = best.verb or _NO_VERB
        shared = {column: value for column, value in best.cells.items() if column not in _several(best)}
        return Parse(
            orders=(*(shared | dict(each) for each in best.earlier), best.cells),
            left_out=tuple(words.text(*run) for run in _runs(best.left_out)),
            doubted=tuple(words.text(*run) for run in best.doubted),
            rival=next((each.cells for each in ranked[1:] if _is_rival(each, best)), None),
            is_verb_sure=_is_verb_sure(best) and not (best.verb and verb.start in words.slips),
            has_stranger=best.has_stranger,
            objection=Objector(words, mentions, verb, best.left_out).objection(),
        )

    def _attempts(self, words: Words, mentions: Mentions) -> Iterator["_Attempt"]:
        """One for each action that the verbs allow; failing a sure verb, for those that can do without one too."""
        named = mentions.known | words.slips
        found = [verb for verb in self._verbs.found_in(words) if not mentions.is_inside_a_name(verb.start)]
        found.sort(key=lambda verb: (verb.start in mentions.known, verb.fit))
        sure = [verb for verb in found if verb.fit <= Fit.EVERYDAY and verb.start not in named]
        weighty = mentions.known.union(verb.start for verb in sure[:1])
        is_named = any(verb.fit is Fit.OWN for verb in sure)
        for name, action in ACTIONS.items():
            verbs = [verb for verb in found if verb.action == name]
            is_called = verbs and verbs[0].fit <= (Fit.OWN if is_named else Fit.EVERYDAY)
            is_possible = verbs or (action.idiom.implied and not sure)
            if is_called or (is_possible and _has_its_things(name, mentions.all_senses)):
                yield _Attempt(words, mentions, weighty, action, verbs)
        if ":" in words.keys:
            yield _Attempt(words, mentions, weighty, None, [])


@lru_cache(maxsize=4_096)
def _has_its_things(name: str, senses: int) -> bool:
    """Whether a line with those senses has what the action needs, but for what may be new or assumed."""
    action = ACTIONS[name]
    excused = {"Mage"} | ({"Magic"} if "Unit" in action.needs else set())
    return all(
        excused.issuperset(choice)
        or "Place" in choice
        or any(senses & action.idiom.wants.get(each, COLUMNS[each].speech.senses & ~Sense.NEW) for each in choice)
        for choice in action.choices
    )


def _cheapest(attempts: Sequence["_Attempt"]) -> list[Draft]:
    """The best reading and those near it. The cheapest draft of any attempt is always the one that is carried on."""
    arrivals = count()
    waiting = [(each.least_cost, 0, next(arrivals), each, 0, Draft({})) for each in attempts]
    heapify(waiting)
    readings: list[tuple[int, int, Draft]] = []
    limit = math.inf
    while waiting and waiting[0][0] <= limit:
        *_, attempt, position, draft = heappop(waiting)
        if position < attempt.length:
            for end, longer in attempt.steps(position, draft):
                if (cost := attempt.least_cost + longer.cost) <= limit:
                    heappush(waiting, (cost, len(longer.doubted), next(arrivals), attempt, end, longer))
        elif reading := attempt.finished(draft):
            readings.append((reading.cost, attempts.index(attempt), reading))
            limit = min(limit, reading.cost + _margin(reading))
    return [reading for *_, reading in sorted(readings, key=lambda each: each[:2])]


def _margin(reading: Draft) -> int:
    """How much dearer another action's reading may be, and still be a rival. An action's own name allows none."""
    is_settled = reading.left_out or (reading.verb and reading.verb.fit is Fit.OWN)
    return Cost.NONE if is_settled else Cost.MISFIT


def _is_rival(other: Draft, best: Draft) -> bool:
    def said(draft: Draft) -> object:
        return {"Quantity": "1"} | {column: name_key(value) for column, value in draft.cells.items()}, draft.earlier

    is_clean = other.verb and other.verb.fit is not Fit.OWN and not (other.left_out or other.doubted)
    margin = _margin(best) if is_clean and other.cells["Action"] != best.cells.get("Action") else Cost.NONE
    return other.cost <= best.cost + margin and said(other) != said(best)


class _Attempt:
    """A line read as an order of one action or, with None, as headers and values alone."""

    def __init__(
        self, words: Words, mentions: Mentions, weighty: set[int], action: Action | None, verbs: Sequence[Verb]
    ) -> None:
        """`weighty` are the positions of the words that an order is unlikely to leave out."""
        self._words = words
        self._mentions = mentions
        self._weighty = weighty
        self._action = action
        self._verbs = verbs
        self._finder = PhraseFinder(words, mentions, action, verbs[0] if verbs else _NO_VERB)
        self._phrases: dict[int, list[Phrase]] = {}
        self._seen: defaultdict[int, set[object]] = defaultdict(set)
        self.length = len(words)
        self.least_cost = min((*(verb.fit for verb in verbs), Fit.NONE)) if action else _NO_ACTION

    def steps(self, position: int, draft: Draft) -> Iterator[tuple[int, Draft]]:
        """Yield each way to carry a draft on, with where it then ends, unless a cheaper one has said the same."""
        seen = self._seen[position]
        key = (frozenset(draft.cells.items()), draft.verb and draft.verb.fit, len(draft.earlier))
        if key in seen or len(seen) >= _MOST_DRAFTS:
            return
        seen.add(key)
        if position not in self._phrases:
            left_out = Phrase(position + 1, cost=self._loss(position), is_left_out=True)
            self._phrases[position] = [*self._finder.at(position), left_out]
        for phrase in self._phrases[position]:
            if longer := self._with_phrase(draft, phrase, position):
                yield phrase.end, longer
        for verb in self._verbs:
            if verb.start == position and (verb.fit is not Fit.PAST or verb is self._verbs[0]):
                yield verb.end, self._with_verb(draft, verb)
        if self._words.keys[position] in (",", "and", "+") and (longer := self._with_another(draft)):
            yield position + 1, longer

    def _loss(self, position: int) -> int:
        """What it costs to leave that word out."""
        is_thing = position in self._weighty or self._words.keys[position][0].isdigit()
        is_condition = self._mentions.at(position, Sense.CONDITION)
        return Cost.THING_LEFT_OUT if is_thing or is_condition else Cost.WORD_LEFT_OUT

    def _with_phrase(self, draft: Draft, phrase: Phrase, start: int) -> Draft | None:
        """None if the column has another value already."""
        cells, column, value = draft.cells, phrase.column, phrase.value
        if column in cells and column == "Options":
            value = cells[column] if value in cells[column] else f"{cells[column]}, {value}"
        elif column in cells and column == "Capabilities" and (cells[column] + value).isdecimal():
            value = str(int(cells[column][:9]) + int(value[:9]))
        elif column in cells:
            is_fact = column == "Magic" and name_key(value) in self._mentions.facts
            if not is_fact and (column not in _NAMED_TWICE or name_key(cells[column]) != name_key(value)):
                return None
            value = cells[column]
        if (draft.has_stranger or phrase.is_stranger) and (draft.left_out or phrase.is_left_out):
            return None
        return Draft(
            {**cells, column: value} if column and value else cells,
            draft.cost + phrase.cost,
            draft.verb,
            (*draft.left_out, *range(start, phrase.end)) if phrase.is_left_out else draft.left_out,
            (*draft.doubted, (start, phrase.end)) if phrase.is_doubtful else draft.doubted,
            draft.has_stranger or phrase.is_stranger,
            draft.earlier,
        )

    def _with_verb(self, draft: Draft, verb: Verb) -> Draft:
        """`makes an enchantment` has one verb in two parts, but `marches and withdraws` may be two orders."""
        is_repeated = draft.verb and draft.verb.fit <= Fit.EVERYDAY and verb.fit is not Fit.OWN
        if is_repeated or verb.start in self._words.slips:
            draft = draft._replace(cost=draft.cost + Cost.MISFIT, doubted=(*draft.doubted, (verb.start, verb.end)))
        return draft if draft.verb and draft.verb.fit <= verb.fit else draft._replace(verb=verb)

    def _with_another(self, draft: Draft) -> Draft | None:
        """Set aside what has been named so far, for the next of a list."""
        several = self._action.idiom.several if self._action else ()
        named = {column: value for column, value in draft.cells.items() if column in several}
        if named.keys() != draft.cells.keys() or named.keys() <= {"Quantity", "Target"}:
            return None
        return draft._replace(cells={}, earlier=(*draft.earlier, named), cost=draft.cost + Cost.SLIGHT)

    def finished(self, draft: Draft) -> Draft | None:
        """Return the reading that a draft of the whole line is, with all its costs. None if it is too thin."""
        action, cells = self._action, draft.cells
        if not action:
            return draft._replace(cost=draft.cost + _NO_ACTION) if cells and not draft.left_out else None
        unmet = [choice for choice in action.choices if cells.keys().isdisjoint(choice)]
        subjects = len(cells.keys() & action.choices[0]) if action.idiom.several else 1
        fit = draft.verb.fit if draft.verb else Fit.NONE
        is_faulty = draft.has_stranger or subjects > 1
        if (draft.earlier and not subjects) or (is_faulty and (fit > Fit.EVERYDAY or draft.left_out)):
            return None
        if not draft.verb and (unmet or not self._needs_no_verb(action, draft)):
            return None
        cost = fit + len(unmet) + (not draft.verb and not action.idiom.directed)
        cost += Cost.UNMET_NEED if unmet or subjects > 1 else Cost.NONE
        cost += Cost.THING_LEFT_OUT if draft.has_stranger and fit is not Fit.OWN else Cost.NONE
        if not _ASSUMED.issuperset(unmet):
            cost += _NO_ACTION if draft.left_out else Cost.NONE if fit is Fit.OWN else Cost.GUESS
        return draft._replace(cells={"Action": action.name, **cells}, cost=draft.cost + cost)

    def _needs_no_verb(self, action: Action, draft: Draft) -> bool:
        """An action with one need is a weak guess, since an unknown verb could as well mean its opposite."""
        unread = sum(self._words.keys[at].isalnum() for at in draft.left_out)
        is_aimless = action.idiom.directed and _TOWARDS.isdisjoint(self._words.keys)
        most = _MOST_UNREAD_WITHOUT_VERB if len(action.needs) > 1 else 0
        return action.idiom.implied and len(draft.cells) > 1 and unread <= most and not is_aimless


def _several(draft: Draft) -> tuple[str, ...]:
    return ACTIONS[draft.cells["Action"]].idiom.several if draft.earlier else ()


def _is_verb_sure(draft: Draft) -> bool:
    action = ACTIONS.get(draft.cells.get("Action", ""))
    if action is None or (draft.verb and draft.verb.fit is Fit.OWN):
        return True
    if action.idiom.sure_with and draft.cells.keys().isdisjoint(action.idiom.sure_with):
        return False
    if draft.verb:
        return draft.verb.fit is Fit.EVERYDAY
    return action.idiom.directed


def _runs(positions: Sequence[int]) -> Iterator[tuple[int, int]]:
    """The start and the end of each run of neighbours."""
    for _, run in groupby(enumerate(positions), key=lambda pair: pair[1] - pair[0]):
        members = [position for _, position in run]
        yield members[0], members[-1] + 1
