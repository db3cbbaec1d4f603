"""The things that one power knows by name, and how a line may call them: in the plural, in part, or with a slip."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations
from operator import ne
from typing import NamedTuple

from loe.engine.model.battles import phases_of
from loe.engine.model.holdings import State
from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.engine.orders.names import places_known_to
from loe.engine.orders.sentences.vocabulary import ARTICLES, BREAKS, LANDMARKS
from loe.engine.orders.sentences.wordings import small_words, verbs_with, wordings_for
from loe.engine.orders.sentences.words import Words, stem
from loe.engine.orders.speech import Sense
from loe.rules.amounts import ALWAYS, PP, RESEARCH, WEALTH
from loe.rules.magic import Categories
from loe.rules.text import name_key, plain_key
from loe.rules.units import Kind

_UNITS = {Kind.ARTIFICED: Sense.ARTIFICED, Kind.SUMMONED: Sense.SUMMONED}
_CASTINGS = {State.STORED: Sense.STORED, State.DORMANT: Sense.DORMANT}
_RESOURCES = {"RP": RESEARCH, "research points": RESEARCH, "production points": PP}
_RIVALS = (Sense.UNIT, Sense.CASTING | Sense.SPELL, Sense.POWER | Sense.OWN_POWER)
"""Senses between which part of a name must choose. Any other has only its own kind for rivals."""
_JOINING = ARTICLES | {"of", "and", "at", "in", "no", ".", "+"}
_LEVEL = r"(?:level|lvl|lv|l|rank|tier)(?: \.)?"
_SHORT_WORD = 4


class Mention(NamedTuple):
    """Some words of a line, taken for one thing or value."""

    start: int
    end: int
    sense: Sense
    value: str
    is_exact: bool = True
    """Whether it is all there, as it is spelt."""
    is_doubtful: bool = False
    is_faint: bool = False
    """Whether it could as well be a word of story, unless the order asks for such a thing."""


class _Named(NamedTuple):
    sense: Sense
    name: str
    called: str
    """The name, or another way to call it: for a casting, its vessel's or its unit's."""
    is_doubtful: bool = False

    def mention(self, start: int, end: int, typed: str, *, is_faint: bool = False) -> Mention:
        is_exact = name_key(typed) == name_key(self.called)
        value = typed if is_exact and self.called == self.name else self.name
        return Mention(start, end, self.sense, value, is_exact, self.is_doubtful, is_faint)


class Lexicon:
    """One power's names. Of other powers it has only what they are called."""

    def __init__(self, power: Power, situation: Situation) -> None:
        rules = situation.rules
        self.verbs = verbs_with(tuple((action, tuple(verbs)) for action, verbs in rules.verbs.items()))
        self.magic = _magic_pattern(rules.categories)
        self._common = small_words().union(wordings_for(""))
        self._whole: defaultdict[tuple[str, ...], list[_Named]] = defaultdict(list)
        self._parts: defaultdict[tuple[str, ...], set[_Named]] = defaultdict(set)
        own_words = set(name_key(" ".join(rules.categories)).split())
        for thing in dict.fromkeys(_things(power, situation)):
            mage = power.mages.get(name_key(thing.name)) if thing.sense is Sense.MAGE else None
            title = (str(mage.rank).lower(),) if mage and not mage.circle else ()
            spellings = {thing.called, thing.called.replace("-", " "), thing.called.replace(" ", "")}
            for keys in {Words(called).keys for called in spellings}:
                own_words.update(filter(str.isalpha, keys))
                self._whole[tuple(map(stem, keys))].append(thing)
                self._add_parts(thing, title + keys, is_a_member=bool(mage and mage.circle))
        self.facts = defaultdict(set, {key: {name_key(spell.magic)} for key, spell in power.spellbook.items()})
        """What a line may say of each casting or spell without adding to the order, folded: its mage, its magic."""
        for casting in power.castings.values():
            self.facts[name_key(casting.name)].update(map(name_key, (casting.mage, casting.unit, casting.vessel)))
        self.individuals = {key for key, mage in power.mages.items() if not mage.circle}
        self._spellings = (self.verbs.spelt, frozenset(own_words))
        self.respell = lru_cache(maxsize=4_096)(self._respell)
        self._unrivalled = lru_cache(maxsize=4_096)(self._only_ones)

    def _add_parts(self, thing: _Named, keys: tuple[str, ...], *, is_a_member: bool) -> None:
        """Every run of the name's words is a key, but only one that tells it from its circle and from story has it."""
        stems = tuple(map(stem, keys))
        for start, end in combinations(range(len(keys) + 1), 2):
            things = self._parts[stems[start:end]]
            is_telling = keys[start][0].isalpha() and any(key[0].isalpha() and key[1:] for key in keys[start:end])
            is_telling &= _JOINING.isdisjoint((keys[start], keys[end - 1])) and thing.sense is not Sense.RESOURCE
            if is_telling and (end == len(keys) or not is_a_member):
                things.add(thing)

    def has_word(self, key: str) -> bool:
        """Say whether any name has that word."""
        return (key not in self._common and bool(self._parts.get((stem(key),)))) or (stem(key),) in self._whole

    def mentions(self, words: Words) -> Iterator[Mention]:
        """Yield every name in the line: whole, or in any part that no rival has and no longer name covers."""
        stems, reached = tuple(map(stem, words.keys)), 0
        for start in range(len(words)):
            if quoted := words.quotation(start):
                things = self._whole.get(tuple(map(stem, Words(quoted).keys)), [])
                mentions = (thing.mention(start, start + 1, quoted) for thing in things)
                yield from (mention for mention in mentions if mention.is_exact)
            for thing in self._whole.get((words.keys[start] + stem(words.key(start + 1) or " "),), []):
                yield Mention(start, start + 2, thing.sense, thing.name, is_exact=False, is_doubtful=thing.is_doubtful)
            last = start
            while last < len(words) and stems[start : last + 1] in self._parts:
                last += 1
            for end in range(last, start, -1):
                whole = self._whole.get(stems[start:end], [])
                parts = self._unrivalled(stems[start:end]) if end > reached else []
                for thing in whole + [each for each in parts if self._stands_out(words, start, end, each)]:
                    is_faint = end == start + 1 and not words.is_capital(start)
                    is_faint &= start in words.slips or thing not in whole
                    yield thing.mention(start, end, words.text(start, end), is_faint=is_faint)
                    reached = max(reached, end)

    def _only_ones(self, run: tuple[str, ...]) -> list[_Named]:
        whole = self._whole.get(run, [])
        groups: defaultdict[int, list[_Named]] = defaultdict(list)
        for thing in sorted(self._parts[run].union(whole)):
            groups[next((rivals for rivals in _RIVALS if thing.sense & rivals), thing.sense)].append(thing)
        alone = (group for group in groups.values() if len({name_key(thing.name) for thing in group}) == 1)
        return [thing for group in alone for thing in group if thing not in whole]

    def _stands_out(self, words: Words, start: int, end: int, thing: _Named) -> bool:
        """Common words are part of a name only with a capital; and at a sentence's start, only of a mage's."""
        is_first = words.key(start - 1) in ("", *BREAKS)
        is_a_title = words.text(start, start + 1).istitle() and (thing.sense is Sense.MAGE or not is_first)
        return is_a_title or not self._common.issuperset(words.keys[start:end])

    def _respell(self, key: str) -> str:
        """A known word that is one letter away."""
        word = key.removesuffix("'s")
        is_known = word in self._common or word in self.verbs.forms or word in LANDMARKS or (stem(word),) in self._parts
        if is_known or len(word) < _SHORT_WORD - 1 or not word.isalpha():
            return key
        indexes = list(map(_by_slips, self._spellings))
        near = {known for index in indexes for variant in _less_a_letter(word) for known in index.get(variant, ())}
        near = {known for known in near if _may_be_a_slip(word, known)}
        if stem(word) in map(stem, near):
            return key
        return min(near, key=lambda known: (sorted(known) != sorted(word), -len(known), known), default=key)


def _magic_pattern(categories: Categories) -> re.Pattern[str]:
    """What finds one of a campaign's categories with its level: `Move 3`, `D4`, `a level 4 Destruction`."""
    names = {plain_key(name) for category, aliases in categories.items() for name in (category, *aliases)}
    starts = [plain_key(name)[:length] for name in categories for length in range(1, len(name))]
    spellings = {*names, *(start for start in starts if starts.count(start) == 1 and start != "me")}
    category = "|".join(map(re.escape, sorted(spellings, key=lambda spelling: (-len(spelling), spelling))))
    level = r"(?:\d+(?:\.\d+)?|i{1,3}|iv|v)"
    return re.compile(
        rf"(?<!\S)(?:(?P<category>{category})(?: magic| spell)?(?: [:.(-])?(?: (?:at |of )?{_LEVEL})? "
        rf"(?P<level>{level})|{_LEVEL} (?P<first>{level}) (?:spell )?(?:of )?(?P<last>{category}))(?!\S)"
    )


def _may_be_a_slip(word: str, known: str) -> bool:
    """A short word has too many neighbours for a wrong or an extra letter to count."""
    is_one_letter = len(known) != len(word) or len(word) > _SHORT_WORD + 1 or sum(map(ne, known, word)) == 1
    is_near = sorted(known) == sorted(word) or len(known) > len(word) or (is_one_letter and len(word) > _SHORT_WORD)
    return is_near and (known[0] == word[0] or len(word) > _SHORT_WORD + 1)


def _less_a_letter(word: str) -> tuple[str, ...]:
    return (word, *(word[:at] + word[at + 1 :] for at in range(len(word))))


@lru_cache(maxsize=16)
def _by_slips(words: frozenset[str]) -> dict[str, list[str]]:
    index = defaultdict(list)
    for word in words:
        for variant in _less_a_letter(word) if len(word) >= _SHORT_WORD else ():
            index[variant].append(word)
    return index


def names_of(power: Power, situation: Situation, senses: int) -> list[str]:
    """Return the names of the things of some senses that the power knows."""
    return list(dict.fromkeys(thing.name for thing in _things(power, situation) if thing.sense & senses))


def _things(power: Power, situation: Situation) -> Iterator[_Named]:
    names = {
        Sense.MAGE: [name for mage in power.mages.values() for name in (mage.circle, mage.name)],
        Sense.SPELL: [spell.name for spell in power.spellbook.values()],
        Sense.VESSEL: [casting.vessel for casting in power.castings.values()],
        Sense.ITEM: [item.name for item in situation.catalogue.values()],
        Sense.PLACE: list(places_known_to(power, situation).values()),
        Sense.POWER: [*(name for name, id in situation.powers.items() if id != power.id), *situation.retired],
        Sense.OWN_POWER: [power.name],
        Sense.PHASE: list(phases_of(situation.battles)),
        Sense.RESOURCE: [*ALWAYS, WEALTH, *(resource.name for resource in power.resources.values())],
    }
    for sense, each in names.items():
        yield from (_Named(sense, name, name) for name in each if name)
    yield from (_Named(Sense.RESOURCE, name, called) for called, name in _RESOURCES.items())
    yield from (_Named(Sense.RESOURCE, name, name[0], is_doubtful=True) for name in ALWAYS)
    for unit in power.units.values():
        yield _Named(_UNITS.get(unit.design.kind, Sense.ORDINARY), unit.name, unit.name)
    oldest: dict[str, str] = {}
    for casting in power.castings.values():
        yield _Named(_CASTINGS.get(casting.state, Sense.UNDER_WAY), casting.name, casting.name)
        if casting.unit and casting.state is not State.STORED:
            yield _Named(_CASTINGS.get(casting.state, Sense.UNDER_WAY), casting.name, casting.unit, is_doubtful=True)
        if casting.state is State.STORED:
            is_behind = oldest.setdefault(name_key(casting.name), casting.vessel) != casting.vessel
            if casting.vessel:
                yield _Named(Sense.IN_VESSEL, casting.name, casting.vessel, is_doubtful=is_behind)
