"""The likeliest order in a line, and how sure it is.

For each verb that the line could have, the words are gone through from left to right. Each is part of a phrase, or is
left out at a cost, and only the cheapest few drafts go on from each word. So time grows as the line does.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from loe.engine.orders.actions import ACTIONS
from loe.engine.orders.sentences.mentions import Mentions
from loe.engine.orders.sentences.objections import objection
from loe.engine.orders.sentences.phrases import Cost, Flaw, Phrase, PhraseFinder
from loe.engine.orders.sentences.wordings import Fit, SpokenVerb, needed_senses
from loe.engine.orders.speech import Sense
from loe.rules.text import name_key

_MOST_DRAFTS = 10
_MOST_UNREAD_WITHOUT_VERB = 4
_ASSUMED = frozenset({("Mage",), ("Magic",)})
"""The needs that a suggestion may supply."""
_NAMED_TWICE = ("Mage", "Magic", "Unit", "Name", "Target", "Place", "AoE", "Repeat")
"""The columns that a line may give twice over, if it gives the same."""

Cells = Mapping[str, str]


class Parse(NamedTuple):
    """What a line most likely orders. `orders` is empty if it has no action."""

    orders: tuple[Cells, ...] = ()
    left_out: tuple[str, ...] = ()
    doubted: tuple[str, ...] = ()
    is_verb_sure: bool = False
    has_stranger: bool = False
    objection: str = ""
    has_a_cost: bool = False
    """Whether a line with no action names a mage and an amount, as an order does and story does not."""

    @property
    def is_sure(self) -> bool:
        """Whether every word is accounted for, and only this order fits."""
        return self.is_verb_sure and not (self.left_out or self.doubted or self.objection)


class _Draft(NamedTuple):
    """A reading of the words up to `end`."""

    verb: SpokenVerb
    cells: Cells
    cost: int
    end: int = 0
    flaws: tuple[tuple[Flaw, int, int], ...] = ()
    """Each with where it starts and ends."""
    earlier: tuple[Cells, ...] = ()
    """In a line that moves several things, the cells of each but the last."""

    def words_with(self, flaw: Flaw) -> list[int]:
        return [at for its_flaw, start, end in self.flaws if its_flaw is flaw for at in range(start, end)]

    def limit(self) -> int:
        """The most that a rival reading may cost. An action's own name allows none that is dearer."""
        return self.cost + (Cost.NONE if self.verb.fit is Fit.OWN or self.flaws else Cost.MISFIT)

    def meaning(self) -> object:
        return {"Quantity": "1"} | {column: name_key(value) for column, value in self.cells.items()}, self.earlier


def parse(mentions: Mentions) -> Parse:
    """Return a line's cheapest reading. Another that is as good is a doubt; and if either is a guess, an objection."""
    if mentions.is_story or not (ranked := _cheapest(mentions)):
        return Parse(objection="has no action", has_a_cost=bool(mentions.of(Sense.MAGE) and mentions.of(Sense.AMOUNT)))
    best, left_out = ranked[0], ranked[0].words_with(Flaw.LEFT_OUT)
    idiom, fit = ACTIONS[best.verb.action].idiom, best.verb.fit
    others = [each for each in ranked if each.cost <= best.limit() and each.meaning() != best.meaning()]
    ties = [each.cells for each in others if each.cost == best.cost]
    near = [each.cells for each in others if each.verb.fit is Fit.EVERYDAY and not each.flaws]
    rivals = sorted({cells["Action"] for cells in ties + near} - {best.verb.action})
    weighed = best.cells.keys() & (("Action", "Mage", "Unit", "Quantity") if left_out else ("Action",))
    is_open = any(tie.get(column) not in (None, best.cells[column]) for tie in ties for column in weighed)
    is_good = idiom.directed if fit is Fit.NONE else fit is Fit.EVERYDAY
    is_good = fit is Fit.OWN or (is_good and bool(best.cells.keys() & (idiom.sure_with or best.cells)))
    texts = [(flaw, mentions.words.text(start, end)) for flaw, start, end in best.flaws]
    doubted = [repr(text) for flaw, text in texts if flaw is Flaw.DOUBTED]
    doubted += [f"whether it is '{rival}'" for rival in rivals] or ["which words go together" for _ in ties[:1]]
    shared = {column: value for column, value in best.cells.items() if column not in idiom.several}
    return Parse(
        orders=(*(shared | dict(each) for each in best.earlier), best.cells),
        left_out=tuple(text for flaw, text in texts if flaw is Flaw.LEFT_OUT),
        doubted=tuple(doubted),
        is_verb_sure=is_good and (fit is Fit.NONE or best.verb.start not in mentions.words.slips),
        has_stranger=bool(best.words_with(Flaw.STRANGER)),
        objection=objection(mentions, best.verb, left_out) or ("can be read in two ways" if is_open else ""),
    )


def _worth_trying(mentions: Mentions) -> Iterator[SpokenVerb]:
    """The best verbs, and others if the line has their actions' things; failing a sure one, no verb too."""
    good = Fit.OWN if any(verb.fit is Fit.OWN for verb in mentions.sure_verbs) else Fit.EVERYDAY
    for name, action in ACTIONS.items():
        own = [verb for verb in mentions.verbs if verb.action == name][:2]
        if (own and own[0].fit <= good) or all(mentions.senses & senses for senses in needed_senses(name)):
            yield from (verb for verb in own if verb.fit is not Fit.PAST or verb is own[0])
            yield from [SpokenVerb(name)] if action.idiom.implied and not (mentions.sure_verbs or own) else []


def _cheapest(mentions: Mentions) -> list[_Draft]:
    """The best reading and those near it. The cheapest draft with any verb is always the one that is carried on."""
    verbs, arrivals = list(_worth_trying(mentions)), count()
    waiting = sorted((int(verb.fit), 0, next(arrivals), _Draft(verb, {}, verb.fit)) for verb in verbs)
    finders = {verb: PhraseFinder(mentions, verb) for verb in verbs}
    phrases_at = cache(lambda verb, start: finders[verb].at(start))
    seen: defaultdict[tuple[SpokenVerb, int], set[object]] = defaultdict(set)
    readings, limit = [], math.inf
    while waiting and waiting[0][0] <= limit:
        *_, draft = heappop(waiting)
        here, said = seen[draft.verb, draft.end], (frozenset(draft.cells.items()), len(draft.earlier))
        if draft.end == len(mentions.words):
            if reading := _finished(draft, mentions):
                readings.append(reading)
                limit = min(limit, reading.limit())
        elif said not in here and len(here) < _MOST_DRAFTS:
            here.add(said)
            steps = (_with_phrase(draft, phrase, mentions) for phrase in phrases_at(draft.verb, draft.end))
            for longer in filter(None, (*steps, _with_another(draft, mentions))):
                heappush(waiting, (longer.cost, len(longer.flaws), next(arrivals), longer))
    return sorted(readings, key=lambda reading: (reading.cost, verbs.index(reading.verb)))


def _with_phrase(draft: _Draft, phrase: Phrase, mentions: Mentions) -> _Draft | None:
    """None if the column has another value already, or if there would be both a stranger and a word left out."""
    cells, column, value, flaws = draft.cells, phrase.column, phrase.value, draft.flaws
    if column in cells and column == "Options":
        value = cells[column] if value in cells[column] else f"{cells[column]}, {value}"
    elif column in cells and column == "Capabilities" and (cells[column] + value).isdecimal():
        value = str(int(cells[column][:9]) + int(value[:9]))
    elif column in cells:
        is_fact = column == "Magic" and name_key(value) in mentions.facts
        if not is_fact and (column not in _NAMED_TWICE or name_key(cells[column]) != name_key(value)):
            return None
        value = cells[column]
    if phrase.flaw:
        goes_on = flaws and (flaws[-1][0], flaws[-1][2]) == (phrase.flaw, draft.end)
        flaws = (*flaws[: -1 if goes_on else None], (phrase.flaw, flaws[-1][1] if goes_on else draft.end, phrase.end))
        if {Flaw.STRANGER, Flaw.LEFT_OUT} <= {flaw for flaw, _, _ in flaws}:
            return None
    cells = {**cells, column: value} if column and value else cells
    return _Draft(draft.verb, cells, draft.cost + phrase.cost, phrase.end, flaws, draft.earlier)


def _with_another(draft: _Draft, mentions: Mentions) -> _Draft | None:
    """Set aside what has been named so far, for the next of a list."""
    named = set(draft.cells) if mentions.words.keys[draft.end] in (",", "and", "+") else set()
    if named <= {"Quantity", "Target"} or not named.issubset(ACTIONS[draft.verb.action].idiom.several):
        return None
    return _Draft(draft.verb, {}, draft.cost + Cost.SLIGHT, draft.end + 1, draft.flaws, (*draft.earlier, draft.cells))


def _finished(draft: _Draft, mentions: Mentions) -> _Draft | None:
    """The reading that a draft of the whole line is, with all its costs. None if it is too thin."""
    action, cells, fit, keys = ACTIONS[draft.verb.action], draft.cells, draft.verb.fit, mentions.words.keys
    left_out, has_stranger = draft.words_with(Flaw.LEFT_OUT), draft.words_with(Flaw.STRANGER)
    unmet = [choice for choice in action.choices if cells.keys().isdisjoint(choice)]
    subjects = len(cells.keys() & action.choices[0]) if action.idiom.several else 1
    is_faulty, is_wanting = has_stranger or subjects > 1, not _ASSUMED.issuperset(unmet)
    if (draft.earlier and not subjects) or (is_faulty and (left_out or fit > Fit.EVERYDAY)):
        return None
    cost = draft.cost + len(unmet) + len(cells.keys() & action.idiom.rare)
    if fit is Fit.NONE:
        # An action with one need is a weak guess, since an unknown verb could as well mean its opposite.
        most_unread = _MOST_UNREAD_WITHOUT_VERB if len(action.needs) > 1 else 0
        is_aimless = action.idiom.directed and {"to", "->"}.isdisjoint(keys)
        if unmet or is_aimless or len(cells) <= 1 or sum(keys[at].isalpha() for at in left_out) > most_unread:
            return None
        cost += not action.idiom.directed
    cost += Cost.UNMET_NEED if unmet or subjects > 1 else Cost.NONE
    cost += Cost.THING_LEFT_OUT if has_stranger and fit is not Fit.OWN else Cost.NONE
    if is_wanting:
        cost += 3 * Cost.UNMET_NEED if left_out else Cost.NONE if fit is Fit.OWN else Cost.GUESS
    return draft._replace(cells={"Action": action.name, **cells}, cost=cost)
