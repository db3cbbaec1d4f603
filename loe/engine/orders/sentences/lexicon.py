"""The things that one power knows by name, and how a line may call them: in the plural, in part, or with a slip."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from loe.engine.model.battles import phases_of
from loe.engine.model.holdings import Casting, State
from loe.engine.model.places import similar_place
from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.engine.orders.names import places_known_to
from loe.engine.orders.sentences.words import ARTICLES, BREAKS, Words, stem
from loe.engine.orders.speech import Sense
from loe.rules.amounts import ALWAYS, PP, RESEARCH, WEALTH
from loe.rules.text import name_key
from loe.rules.units import Kind

_UNITS = {Kind.ARTIFICED: Sense.ARTIFICED, Kind.SUMMONED: Sense.SUMMONED}
_CASTINGS = {State.STORED: Sense.STORED, State.DORMANT: Sense.DORMANT}
_RESOURCES = {"RP": RESEARCH, "research points": RESEARCH, "production points": PP}
_RIVALS = (Sense.UNIT, Sense.CASTING | Sense.SPELL, Sense.POWER | Sense.OWN_POWER)
"""Senses between which part of a name must choose. Any other has only its own kind for rivals."""
_JOINING = ARTICLES | {"of", "and", "at", "in", "no", ".", "+"}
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


class _Thing(NamedTuple):
    sense: Sense
    name: str
    called: str
    """The name, or another way to call it: for a casting, its vessel's or its unit's."""
    is_doubtful: bool = False


class Spelling:
    """Some words that are spelt rightly, and those of them that a slip may stand for."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words = set(words)
        self.stems = set(map(stem, self._words))

    def near(self, word: str) -> set[str]:
        """Return the words that are about one letter away."""
        return {known for variant in _less_a_letter(word) for known in self._neighbours.get(variant, ())}

    @cached_property
    def _neighbours(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for word in self._words:
            for variant in _less_a_letter(word) if len(word) >= _SHORT_WORD else ():
                found[variant].append(word)
        return found


class Lexicon:
    """One power's names. Of other powers it has only what they are called."""

    def __init__(self, power: Power, situation: Situation, common: frozenset[str], spelt: Spelling) -> None:
        """`common` words are never slips or names by themselves. Slips are mended in names and in `spelt` words."""
        self.power = power
        self._places = places_known_to(power, situation)
        self._common = common
        self._spelt = spelt
        self._own_words: set[str] = set()
        self._whole: defaultdict[tuple[str, ...], list[_Thing]] = defaultdict(list)
        self._parts: defaultdict[tuple[str, ...], set[_Thing]] = defaultdict(set)
        self._only: dict[tuple[str, ...], list[_Thing]] = {}
        self._openings: set[tuple[str, ...]] = set()
        for thing in dict.fromkeys(_things(power, situation)):
            self._add(thing)
            if "-" in thing.called:
                self._add(thing._replace(called=thing.called.replace("-", " ")))
        self._names = Spelling(self._own_words)
        self.respell = lru_cache(maxsize=4_096)(self._respell)

    def _add(self, thing: _Thing) -> None:
        keys = Words(thing.called).keys
        self._own_words.update(key for key in keys if key.isalpha())
        stems = tuple(map(stem, keys))
        self._whole[stems].append(thing)
        mage = self.power.mages.get(name_key(thing.name)) if thing.sense is Sense.MAGE else None
        if mage and not mage.circle:
            keys = (str(mage.rank).lower(), *keys)
            stems = (stem(keys[0]), *stems)
        for start in range(len(keys)):
            for end in range(start + 1, len(keys) + 1):
                self._openings.add(stems[start:end])
                is_circles = mage and mage.circle and end < len(keys)
                if not is_circles and thing.sense is not Sense.RESOURCE and self._is_telling(keys[start:end]):
                    self._parts[stems[start:end]].add(thing)

    @staticmethod
    def _is_telling(keys: tuple[str, ...]) -> bool:
        has_own_word = any(key[0].isalpha() and len(key) > 1 for key in keys)
        return has_own_word and keys[0][0].isalpha() and _JOINING.isdisjoint((keys[0], keys[-1]))

    def _stands_out(self, words: Words, run: range, thing: _Thing) -> bool:
        """Common words are part of a name only with a capital; and at a sentence's start, only of a mage's."""
        if any(words.keys[at] not in self._common for at in run):
            return True
        is_first = words.key(run.start - 1) in ("", *BREAKS)
        return words.text(run.start, run.start + 1).istitle() and (thing.sense is Sense.MAGE or not is_first)

    def has_word(self, key: str) -> bool:
        """Say whether any name has that word."""
        return (key not in self._common and (stem(key),) in self._parts) or (stem(key),) in self._whole

    def mentions(self, words: Words) -> Iterator[Mention]:
        """Yield every name in the line: whole, or in any part that no rival has and no longer name covers."""
        first = reached = 0
        for mention, is_whole in sorted(self._matches(words), key=lambda match: (match[0].start, -match[0].end)):
            if mention.end > reached:
                first, reached = mention.start, mention.end
            if is_whole or (mention.start, mention.end) == (first, reached):
                yield mention

    def _matches(self, words: Words) -> Iterator[tuple[Mention, bool]]:
        stems = tuple(map(stem, words.keys))
        for start in range(len(words)):
            if quoted := words.quotation(start):
                for thing in self._whole.get(tuple(map(stem, Words(quoted).keys)), ()):
                    if name_key(quoted) == name_key(thing.called):
                        yield _mention(start, start + 1, thing, quoted), True
            end = start + 1
            while end <= len(words) and (run := stems[start:end]) in self._openings:
                typed = words.text(start, end)
                whole = self._whole.get(run, [])
                is_faint = end == start + 1 and not words.is_capital(start)
                for thing in whole:
                    yield _mention(start, end, thing, typed)._replace(is_faint=is_faint and start in words.slips), True
                for thing in self._unrivalled(run):
                    if thing not in whole and self._stands_out(words, range(start, end), thing):
                        yield _mention(start, end, thing, typed)._replace(is_faint=is_faint), False
                end += 1

    def _unrivalled(self, run: tuple[str, ...]) -> list[_Thing]:
        if run not in self._only:
            groups: defaultdict[int, list[_Thing]] = defaultdict(list)
            for thing in sorted({*self._parts.get(run, ()), *self._whole.get(run, ())}):
                groups[next((rivals for rivals in _RIVALS if thing.sense & rivals), thing.sense)].append(thing)
            alone = (group for group in groups.values() if len({name_key(thing.name) for thing in group}) == 1)
            self._only[run] = [thing for group in alone for thing in group]
        return self._only[run]

    def _respell(self, key: str) -> str:
        """A known word that is one letter away. A short word has too many neighbours for a wrong letter to count."""
        word = key.removesuffix("'s")
        if len(word) < _SHORT_WORD - 1 or not word.isalpha() or word in self._common:
            return key
        if stem(word) in self._spelt.stems or stem(word) in self._names.stems:
            return key
        near = self._spelt.near(word) | self._names.near(word)
        if len(word) <= _SHORT_WORD:
            near = {known for known in near if len(known) > len(word) or sorted(known) == sorted(word)}
        if len(word) <= _SHORT_WORD + 1:
            near = {known for known in near if known[0] == word[0]}
        return min(near, key=lambda known: (sorted(known) != sorted(word), -len(known), known), default=key)

    def place_like(self, name: str) -> str | None:
        """Return the known place that a new one may be a slip for."""
        return similar_place(name, self._places)

    def facts_of(self, name: str) -> set[str]:
        """Return, folded, what a line may say of that casting or spell without adding to it: its mage, its magic."""
        facts = {fact for casting in self.castings(name) for fact in (casting.mage, casting.unit, casting.vessel)}
        if spell := self.power.spellbook.get(name_key(name)):
            facts.add(spell.magic)
        return set(map(name_key, facts))

    def castings(self, name: str) -> list[Casting]:
        """Return the casting that an order of that name would take in each state: the oldest."""
        return [casting for state in State if (casting := next(self.power.named(name, state), None))]


def _less_a_letter(word: str) -> Iterable[str]:
    return (word, *(word[:at] + word[at + 1 :] for at in range(len(word))))


def _mention(start: int, end: int, thing: _Thing, typed: str) -> Mention:
    is_exact = name_key(typed) == name_key(thing.called)
    value = typed if is_exact and thing.called == thing.name else thing.name
    return Mention(start, end, thing.sense, value, is_exact, thing.is_doubtful)


def names_of(power: Power, situation: Situation, senses: int) -> list[str]:
    """Return the names of the things of some senses that the power knows."""
    return list(dict.fromkeys(thing.name for thing in _things(power, situation) if thing.sense & senses))


def _things(power: Power, situation: Situation) -> Iterator[_Thing]:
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
        yield from (_Thing(sense, name, name) for name in each if name)
    yield from (_Thing(Sense.RESOURCE, name, called) for called, name in _RESOURCES.items())
    for unit in power.units.values():
        yield _Thing(_UNITS.get(unit.design.kind, Sense.ORDINARY), unit.name, unit.name)
    oldest: dict[str, str] = {}
    for casting in power.castings.values():
        yield _Thing(_CASTINGS.get(casting.state, Sense.UNDER_WAY), casting.name, casting.name)
        if casting.unit and casting.state is not State.STORED:
            yield _Thing(_CASTINGS.get(casting.state, Sense.UNDER_WAY), casting.name, casting.unit, is_doubtful=True)
        if casting.state is State.STORED:
            is_behind = oldest.setdefault(name_key(casting.name), casting.vessel) != casting.vessel
            if casting.vessel:
                yield _Thing(Sense.IN_VESSEL, casting.name, casting.vessel, is_doubtful=is_behind)
