"""The likeliest order in a line, and how sure it is.

For each action that the line could be, the words are gone through from left to right. Each is part of a phrase, or is
left out at a cost, and only the cheapest few drafts are carried on. So time grows as the line does.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.engine.orders.action import Action
from loe.engine.orders.actions import ACTIONS
from loe.engine.orders.columns import OPTIONS
from loe.engine.orders.sentences.lexicon import Lexicon
from loe.engine.orders.sentences.mentions import LANDMARKS, MagicFinder, Mentions, Reserved
from loe.engine.orders.sentences.objections import NEGATIONS, UNSAFE, objection
from loe.engine.orders.sentences.phrases import Cost, Cue, Phrase, PhraseFinder, ScannedLine, wordings_for
from loe.engine.orders.sentences.verbs import Fit, Verb, verbs_with
from loe.engine.orders.sentences.words import ARTICLES, IFS, WHENS, Words
from loe.engine.orders.speech import Sense
from loe.rules.calendar import MONTH_NAMES
from loe.rules.text import name_key

_MOST_DRAFTS = 12
_MOST_ACTIONS = 8
_MOST_UNREAD_WITHOUT_VERB = 3
_LONG_WORD = 7
"""A shorter word is one letter away from too many others for its slips to be worth mending."""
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
    cues = {each.before[0] for each in wordings if each.cue is Cue.PHRASE and len(each.before) == 1}
    always = NEGATIONS.union(cues, MONTH_NAMES, ARTICLES, ("if", "unless", "when", "and", "or", "next", "please"))
    return Reserved(always, (always | _small_words()) - LANDMARKS - {"enemy"})


class Parser:
    """Parses one power's lines."""

    def __init__(self, power: Power, situation: Situation) -> None:
        self._verbs = verbs_with(situation.rules.verbs)
        self._magic = MagicFinder(situation.rules.categories)
        self._reserved = _reserved()
        spelt = self._magic.words.union(self._verbs.words(Fit.OWN))
        others = (*self._verbs.words(Fit.EVERYDAY), *OPTIONS, *MONTH_NAMES, "batches", "monthly")
        spelt |= {word for word in others if len(word) >= _LONG_WORD}
        self.lexicon = Lexicon(power, situation, _small_words().union(wordings_for("")), spelt)

    def _respell(self, key: str) -> str:
        return key if key in self._verbs or key in LANDMARKS else self.lexicon.respell(key)

    def parse(self, line: str) -> Parse:
        """Return the line's cheapest reading."""
        words = Words(line, self._respell)
        mentions = Mentions(words, self.lexicon, self._magic, self._reserved)
        ranked = sorted(self._readings(words, mentions), key=lambda draft: draft.cost)
        if not ranked:
            return Parse()
        best = ranked[0]
        rivals = (each for each in ranked if each.cost == best.cost and _differ(each, best))
        verb = best.verb or Verb("", Fit.NONE, 0, 0)
        shared = {column: value for column, value in best.cells.items() if column not in _several(best)}
        return Parse(
            orders=(*(shared | dict(each) for each in best.earlier), best.cells),
            left_out=tuple(words.text(*run) for run in _runs(best.left_out)),
            doubted=tuple(words.text(*run) for run in best.doubted),
            rival=next((each.cells for each in rivals), None),
            is_verb_sure=_is_verb_sure(best) and not (best.verb and verb.start in words.slips),
            has_stranger=best.has_stranger,
            objection=objection(words, mentions, verb, best.left_out),
        )

    def _readings(self, words: Words, mentions: Mentions) -> Iterator[Draft]:
        """Of each action that has a verb here; failing a sure verb, of those that can do without one too."""
        new_names = (name for name in mentions.of(Sense.NEW) if name.is_exact and not name.is_faint)
        named = mentions.known.union(name.end - 1 for name in new_names if words.key(name.end - 1) in LANDMARKS)
        found = sorted(self._verbs.found_in(words), key=lambda verb: (verb.start in named, verb.fit))
        in_names = {at for name in mentions.names if name.end > name.start + 1 for at in range(name.start, name.end)}
        found = [verb for verb in found if verb.start not in in_names | (named - mentions.known - {0})]
        verbs = {name: [verb for verb in found if verb.action == name] for name in (verb.action for verb in found)}
        names = list(verbs)[:_MOST_ACTIONS]
        if all(verb.fit > Fit.EVERYDAY or verb.start in mentions.known | words.slips for verb in found):
            names += [name for name, action in ACTIONS.items() if action.idiom.implied and mentions.known]
        castings = mentions.of(Sense.CASTING | Sense.IN_VESSEL | Sense.SPELL)
        facts = {fact for name in {casting.value for casting in castings} for fact in self.lexicon.facts_of(name)}
        weighty = mentions.known.union(verb.start for verb in found[:1] if verb.fit <= Fit.EVERYDAY)
        line = ScannedLine(words, mentions, facts, weighty)
        for name in (name for name in ACTIONS if name in names):
            yield from _Search(line, ACTIONS[name], verbs.get(name, [])).readings()
        if ":" in words.keys:
            yield from _Search(line, None, []).readings()


class _Search:
    """A line read as an order of one action or, with None, as headers and values alone."""

    def __init__(self, line: ScannedLine, action: Action | None, verbs: Sequence[Verb]) -> None:
        self._words, self._mentions, self._facts, self._weighty = line
        self._action = action
        self._verbs = verbs
        self._finder = PhraseFinder(line, action, verbs[0] if verbs else Verb("", Fit.NONE, 0, 0))
        self._drafts: list[dict[object, Draft]] = [{} for _ in range(len(line.words) + 1)]

    def readings(self) -> Iterator[Draft]:
        self._keep(0, Draft({}))
        for position in range(len(self._words)):
            drafts = sorted(self._drafts[position].values(), key=lambda draft: draft.cost)[:_MOST_DRAFTS]
            phrases = [*self._finder.at(position), Phrase(position + 1, cost=self._loss(position), is_left_out=True)]
            for draft in drafts:
                for phrase in phrases:
                    self._keep(phrase.end, self._with_phrase(draft, phrase, position))
                for verb in self._verbs:
                    if verb.start == position:
                        self._keep(verb.end, self._with_verb(draft, verb))
                self._keep(position + 1, self._with_another(draft, position))
        return filter(None, map(self._finished, self._drafts[-1].values()))

    def _keep(self, position: int, draft: Draft | None) -> None:
        if draft:
            key = (frozenset(draft.cells.items()), draft.verb and draft.verb.fit, len(draft.earlier))
            kept = self._drafts[position].get(key)
            if kept is None or (draft.cost, len(draft.doubted)) < (kept.cost, len(kept.doubted)):
                self._drafts[position][key] = draft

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
            is_fact = column == "Magic" and name_key(value) in self._facts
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

    def _with_another(self, draft: Draft, position: int) -> Draft | None:
        """Set aside what has been named so far, if the word there can bring in the next of a list."""
        several = self._action.idiom.several if self._action else ()
        named = {column: value for column, value in draft.cells.items() if column in several}
        if self._words.keys[position] not in (",", "and", "+") or named.keys() != draft.cells.keys():
            return None
        if named.keys() <= {"Quantity", "Target"}:
            return None
        return draft._replace(cells={}, earlier=(*draft.earlier, named), cost=draft.cost + Cost.SLIGHT)

    def _finished(self, draft: Draft) -> Draft | None:
        if not self._action:
            is_whole = draft.cells and not draft.left_out
            return draft._replace(cost=draft.cost + 3 * Cost.UNMET_NEED) if is_whole else None
        unmet = sum(draft.cells.keys().isdisjoint(choice) for choice in self._action.choices)
        subjects = sum(column in draft.cells for column in self._action.idiom.several[:3])
        is_loose = not draft.verb or draft.verb.fit > Fit.EVERYDAY
        if (draft.earlier and not subjects) or (draft.has_stranger and is_loose):
            return None
        is_thin = unmet or len(draft.cells) < 2 or len(draft.left_out) > _MOST_UNREAD_WITHOUT_VERB
        is_aimless = self._action.idiom.directed and _TOWARDS.isdisjoint(self._words.keys)
        if not draft.verb and (is_thin or is_aimless or not self._action.idiom.implied):
            return None
        cost = (draft.verb.fit if draft.verb else Fit.NONE) + unmet + Cost.UNMET_NEED * (unmet > 0 or subjects > 1)
        if draft.has_stranger and draft.verb and draft.verb.fit is not Fit.OWN:
            cost += Cost.THING_LEFT_OUT
        return draft._replace(cells={"Action": self._action.name, **draft.cells}, cost=draft.cost + cost)


def _several(draft: Draft) -> tuple[str, ...]:
    return ACTIONS[draft.cells["Action"]].idiom.several if draft.earlier else ()


def _differ(one: Draft, other: Draft) -> bool:
    def said(draft: Draft) -> object:
        cells = {column: name_key(value) for column, value in draft.cells.items()}
        return {"Quantity": "1", **cells}, draft.earlier

    return said(one) != said(other)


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
