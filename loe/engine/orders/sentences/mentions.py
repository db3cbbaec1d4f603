"""All that the words of one line can stand for: the power's names, figures, magic, months, new names and prose."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain
from typing import NamedTuple

from loe.engine.orders.sentences.lexicon import Lexicon, Mention
from loe.engine.orders.sentences.words import ARTICLES, BREAKS, IFS, WHENS, Words, word_set
from loe.engine.orders.speech import Sense
from loe.rules.amounts import RESEARCH
from loe.rules.area import SIZES
from loe.rules.calendar import MONTH_NAMES
from loe.rules.magic import Categories
from loe.rules.ranks import RANGES
from loe.rules.text import name_key, plain_key

# The patterns are for a line's keys, with one space between them.
_FRACTION = r"[\u00bc-\u00be\u2150-\u215e]"
_NUMBER = rf"(?:\.?\d[\d.,/]*(?: \d+/\d+| {_FRACTION})?|{_FRACTION})"
_CLASS = r"(?P<value>[\d.]+|[ivx]+|none)"
_AREA = r"(?:aoe|area of effect|area|class|cl)"
_LEVEL = r"(?:level|lvl|lv|l|rank|tier)(?: \.)?"
_YEAR = r"y(?:ear)? \d+"
_PHASES = "dawn dusk noon midnight morning evening night assault skirmish battle opening siege ambush melee"
_SHAPES = (
    (Sense.NUMBER, _NUMBER),
    (Sense.AREA, rf"(?:{_AREA} (?:[:=.] |of |level |size )?)+(?:\w+ -> )?{_CLASS}(?: (?:of )?{_AREA})?"),
    (Sense.AREA, rf"{_CLASS} (?:aoe|area of effect)"),
    (
        Sense.SIZE,
        rf"(?:up to )?\d[\d,. ]{{0,14}} (?:people|persons?)|{'|'.join(SIZES)}|(?:(?<=\( )|(?<=to ))(?:i+|iv|v)",
    ),
    (Sense.MONTH, rf"(?:{_YEAR} (?:[,/-] )?)?(?:m|month|turn) \d+(?: (?:[,/-] |of )?{_YEAR})?"),
    (Sense.MONTH, rf"(?:{_YEAR} )?(?:{'|'.join(f'{name}|{name[:3]}' for name in MONTH_NAMES)})(?: {_YEAR})?"),
    (Sense.RANGE, "|".join(RANGES).lower()),
    (Sense.BATCHES, r"(?:# |batch(?:es)? (?:# )?|\d+ - )\d[\d,/]*(?: (?:[-,] (?:# )?|# )\d[\d,/]*| \( [\d/]+ \))*"),
    (Sense.PHASE, rf"(?:phase|round) \d+|(?<=\bin )(?:{_PHASES.replace(' ', '|')})(?! [^\W\d]{{4}})"),
)
_PATTERNS = [(sense, re.compile(rf"(?<!\S)(?:{shape})(?!\S)")) for sense, shape in _SHAPES]
_WORKING = re.compile(r"(?<!\S)(?:(?:[\d.,/]+ (?:[^\W\d]+ )?[-+x*/] ){0,9}[\d.,/]+ (?:[^\W\d]+ )?=|-)(?!\S)")
_PLAIN_MAGIC = re.compile(r"\w+ ?[\d.]+(?:(?: ?[+,/] ?| and | )\w+ ?[\d.]+)*")
_ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4", "v": "5"}

PLACE_WORDS = word_set(
    "north south east west upper lower old new great little fort port gate pass point bay ford bridge keep castle "
    "tower hill hills wood woods forest river lake sea isle island coast valley vale marsh fen fens field fields "
    "plain plains mountain mountains ridge road harbour harbor city town camp border crossing reach hollow peak moor "
    "front capital frontier walls gates"
)
FORCE_WORDS = word_set("army armies fleet troops forces host raiders rebels invaders garrison")
LANDMARKS = PLACE_WORDS | FORCE_WORDS
"""Words that many places or forces have, so that one of them makes no two names alike."""
_COUNTED = Sense.UNIT | Sense.CASTING | Sense.SPELL | Sense.ITEM | Sense.MAGE | Sense.IN_VESSEL | Sense.MAGIC
_TRADED = Sense.RESOURCE | Sense.UNIT | Sense.CASTING | Sense.SPELL | Sense.NEW
_BEFORE_NAME = ARTICLES | word_set("of more new additional extra x batch batches points point worth members")
_WHOLE_COUNTS = {"a": "1", "an": "1", "another": "1", "both": "2", "all": "all", "every": "all"}
_PEOPLE = word_set("they he she it we i their them")
_MOST_NAME_WORDS = 8
_REACH = 3
"""How far past the last word a mention may be looked for."""
_MOST_SMALL_WORDS = 2
_IFS, _WHENS = ([Words(wording).keys for wording in wordings] for wordings in (IFS, WHENS))
_CONDITION_STARTS = {keys[0] for keys in _IFS + _WHENS}


class MagicFinder:
    """Finds a campaign's categories with their levels: `Destruction 4 + Move 3`, `D4`, `a level 4 Destruction`."""

    def __init__(self, categories: Categories) -> None:
        names = {plain_key(name) for category, aliases in categories.items() for name in (category, *aliases)}
        starts = [plain_key(name)[:length] for name in categories for length in range(1, len(name))]
        spellings = {*names, *(start for start in starts if starts.count(start) == 1)}
        category = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
        level = r"(?:\d+(?:\.\d+)?|i{1,3}|iv|v)"
        self._term = re.compile(
            rf"(?<!\S)(?:(?P<category>{category})(?: magic| spell)?(?: [:.(-])?(?: (?:at |of )?{_LEVEL})? "
            rf"(?P<level>{level})|{_LEVEL} (?P<first>{level}) (?:spell )?(?:of )?(?P<last>{category}))(?!\S)"
        )
        self.words = frozenset(word for name in names for word in name.split())

    def terms(self, keys: str) -> Iterator[re.Match[str]]:
        """Yield each category with its level."""
        return self._term.finditer(keys)


class Reserved(NamedTuple):
    """The words that are never part of a new name: even with a capital, and without one."""

    in_names: frozenset[str]
    in_prose: frozenset[str]


class Mentions:
    """By where they start. They may overlap: it is for the parser to choose among them."""

    def __init__(self, words: Words, lexicon: Lexicon, magic: MagicFinder, reserved: Reserved) -> None:
        self._words = words
        self.lexicon = lexicon
        self._reserved = reserved
        self._keys = " ".join(key.replace(" ", "_") for key in words.keys)
        self._positions = {at: n for n, at in enumerate(accumulate((len(key) + 1 for key in words.keys), initial=0))}
        self._found: list[list[Mention]] = [[] for _ in range(len(words) + _REACH)]
        self.senses = [0] * len(self._found)
        """Those that start at each position."""
        self.all_senses = 0
        self.known: set[int] = set()
        """The positions of the words that plainly name something."""
        self.names = list(lexicon.mentions(words))
        self._add((*self.names, *self._magic(magic)))
        self.known.update(at for name in self.of(~Sense.OWN_POWER) if not name.is_faint for at in _span(name))
        for finder in (self._shapes, self._new_names, self._counts, self._lists, self._workings, self._conditions):
            self._add(list(finder()))

    def _add(self, mentions: Sequence[Mention]) -> None:
        for mention in mentions:
            self._found[mention.start].append(mention)
            self.senses[mention.start] |= mention.sense
            self.all_senses |= mention.sense

    def at(self, start: int, senses: int) -> list[Mention]:
        """Return those of some senses that start there."""
        return [each for each in self._found[start] if each.sense & senses] if self.senses[start] & senses else []

    def of(self, senses: int) -> list[Mention]:
        """Return all those of some senses, from left to right."""
        return (
            [each for found in self._found for each in found if each.sense & senses] if self.all_senses & senses else []
        )

    @cached_property
    def facts(self) -> set[str]:
        """What the line may say of its castings without adding to the order, folded."""
        castings = {
            casting.value
            for casting in self.of(Sense.CASTING | Sense.IN_VESSEL | Sense.SPELL)
            if not casting.is_doubtful
        }
        return {fact for name in castings for fact in self.lexicon.facts_of(name)}

    def is_inside_a_name(self, position: int) -> bool:
        """Say whether a word is part of a longer name, and so no verb: the last in `Harrow Pass`."""
        if position and self._words.keys[position] in LANDMARKS:
            return any(name.is_exact and name.end > position for name in self.at(position - 1, Sense.NEW | Sense.PLACE))
        return any(name.start <= position < name.end and name.end > name.start + 1 for name in self.names)

    def _place_of(self, match: re.Match[str], group: str | int = 0) -> tuple[int, int]:
        return self._positions[match.start(group)], self._positions[match.end(group) + 1]

    def _shapes(self) -> Iterator[Mention]:
        words = self._words
        for sense, pattern in _PATTERNS:
            for match in pattern.finditer(self._keys):
                value = words.value(*self._place_of(match, "value" if "value" in pattern.groupindex else 0))
                yield Mention(*self._place_of(match), sense, value, is_faint=match[0].isalpha())
        for position in range(len(words)):
            if quoted := words.quotation(position):
                yield Mention(position, position + 1, Sense.QUOTED, quoted)

    def _magic(self, finder: MagicFinder) -> Iterator[Mention]:
        """Each run of terms. One that is not plainly spelt is spelt afresh."""
        words = self._words
        runs: list[tuple[int, int, str]] = []
        for term in finder.terms(self._keys):
            start, end = self._place_of(term)
            end += "(" in words.keys[start:end] and words.key(end) == ")"
            level = term["level"] or term["first"]
            plain = f"{(term['category'] or term['last']).title()} {_ROMAN.get(level, level)}"
            between = (start, start - 1) if words.key(start - 1) in ("+", ",", "/", "and") else (start,)
            runs = [(first, end, f"{text} + {plain}") for first, last, text in runs if last in between]
            runs.append((start, end, plain))
            for first, _, text in runs[:1] + runs[1:][-1:]:
                typed = words.value(first, end)
                yield Mention(first, end, Sense.MAGIC, typed if _PLAIN_MAGIC.fullmatch(typed) else text)

    def _new_names(self) -> Iterator[Mention]:
        """`Ford of the Herons`, `the north gate`. It is strict, since a word that a name swallowed could be a cost."""
        words = self._words
        covered = {(name.start, name.end) for name in self.names if name.is_exact or not name.is_faint}
        slips = {at for name in self.names if not name.is_faint for at in _span(name)} & words.slips
        for start in range(len(words)):
            has_article = words.key(start) in ("the", "a", "an")
            first = start + has_article
            own: list[int] = []
            for at in range(first, min(first + _MOST_NAME_WORDS, len(words))):
                if own and words.text(at, at + 1) in ("of", "the"):
                    continue
                is_number = bool(own) and words.text(at, at + 1).isdecimal() and words.is_gap(at)
                if not is_number and not self._may_be_in_a_name(at):
                    break
                own.append(at)
                if name := self._new_name(start, own[: len(own) - is_number], at + 1):
                    is_known = (first, at + 1) in covered or not slips.isdisjoint(own)
                    yield name._replace(is_doubtful=name.is_doubtful or is_known, is_exact=name.is_exact > is_known)
                if is_number:
                    break

    def _may_be_in_a_name(self, at: int) -> bool:
        typed = self._words.text(at, at + 1)
        reserved = self._reserved.in_names if typed.istitle() else self._reserved.in_prose
        is_telling = typed.islower() and (typed.endswith("ly") or self._words.keys[at].isdigit())
        is_word = typed[0].isalpha() and (len(typed) > 1 or typed.isupper()) and self._words.is_gap(at)
        is_word = is_word or (typed[0].isalpha() and not self._words.key(at - 1)[-1:].isalnum())
        return is_word and not is_telling and self._words.keys[at] not in reserved

    def _new_name(self, start: int, own: list[int], end: int) -> Mention | None:
        """It is inexact if it holds a word of a known name, and faint if nothing but its position makes it a name."""
        words = self._words
        keys = [plain_key(words.text(at, at + 1)) for at in own]
        small = [at for at in own if not words.is_capital(at)]
        has_landmark = any(words.keys[at] in LANDMARKS for at in small)
        is_marked = (start < own[0]) or has_landmark or any("'" in key for key in keys)
        if len(small) > _MOST_SMALL_WORDS or (0 < len(small) < len(own) and not is_marked):
            return None
        if not words.is_gap(end) and words.key(end)[0].isalnum():
            return None
        borrowed = [key for key in keys if self.lexicon.has_word(key) and "'" not in key]
        is_magic = any(self.at(at, Sense.MAGIC) for at in own)
        swallows = is_magic or len(borrowed) == len(keys) or not LANDMARKS.issuperset(borrowed)
        is_faint = len(small) == len(own) and LANDMARKS.isdisjoint(keys)
        text = words.text(own[0] if not small and words.text(start, own[0]) == "the" else start, end)
        return Mention(
            start, end, Sense.NEW, text, not swallows, swallows or (bool(small) and not has_landmark), is_faint
        )

    def _name_after(self, position: int) -> int:
        while self._words.key(position) in _BEFORE_NAME and not self.at(position, _COUNTED | Sense.RESOURCE):
            position += 1
        return position

    def _counts(self) -> Iterator[Mention]:
        """A number before a name counts it. So, with less certainty, does one that is merely near."""
        words = self._words
        wholes = [Mention(at, at + 1, Sense.COUNT, _WHOLE_COUNTS.get(key, "")) for at, key in enumerate(words.keys)]
        unit_ends = {unit.end for unit in self.of(Sense.UNIT | Sense.ITEM)}
        for number in (*self.of(Sense.NUMBER), *(whole for whole in wholes if whole.value)):
            count = number._replace(sense=Sense.COUNT, end=self._name_after(number.end))
            counted = _COUNTED | Sense.NEW if number.sense is Sense.NUMBER else Sense.UNIT | Sense.MAGE
            if any(
                name.sense is not Sense.NEW or name.is_exact > name.is_faint for name in self.at(count.end, counted)
            ):
                yield count
            elif self.at(count.end + 1, Sense.UNIT) or self.at(count.end + 2, Sense.UNIT):
                yield count._replace(is_doubtful=True)
            elif number.sense is Sense.NUMBER and unit_ends and self._stands_alone(number, unit_ends):
                yield count._replace(end=number.end, is_doubtful=True)

    def _stands_alone(self, number: Mention, unit_ends: set[int]) -> bool:
        """As in `Golems (2)` and `Golems: build 2`, and not in `Item 2` or `2 months`."""
        words = self._words
        is_labelled = (number.start and words.is_capital(number.start - 1)) or words.is_bracketed(number.start - 1)
        ends_clause = number.end == len(words) or words.key(number.end) in BREAKS
        return number.start in unit_ends or (ends_clause and not is_labelled and bool(number.start))

    def _lists(self) -> Iterator[Mention]:
        """`5 Ether and 2 Geodes`, from the right, so that each term can take up the list that follows it."""
        words = self._words
        lists: defaultdict[int, list[Mention]] = defaultdict(list)
        for term in sorted(self._terms(), reverse=True):
            is_joined = words.key(term.end) in (",", "and", "+", "plus")
            rest = term.end + 1 + words.has(term.end, (",", "and"))
            tails = [tail for tail in lists[rest] if is_joined and term.sense is tail.sense]
            lists[term.start].append(term)
            if tails:
                tail = max(tails, key=lambda tail: (tail.is_exact, tail.end))
                value = f"{term.value}{' and' if words.key(term.end) == 'and' else ','} {tail.value}"
                is_exact, is_doubtful = term.is_exact and tail.is_exact, term.is_doubtful or tail.is_doubtful
                lists[term.start].append(Mention(term.start, tail.end, term.sense, value, is_exact, is_doubtful))
        for mention in chain.from_iterable(lists.values()):
            yield mention
            if mention.sense is Sense.AMOUNT and name_key(mention.value.partition(" ")[2]) == name_key(RESEARCH):
                yield mention._replace(sense=Sense.RESEARCH)

    def _terms(self) -> Iterator[Mention]:
        """One is inexact if it counts something unknown, or less than nothing."""
        words = self._words
        numbers, resources = self.of(Sense.NUMBER), self.of(Sense.RESOURCE)
        for number in numbers:
            is_negative = words.key(number.start - 1) == "-" and not words.is_gap(number.start)
            start = number.start - (is_negative and words.is_gap(number.start - 1))
            for name in self.at(self._name_after(number.end), _TRADED):
                is_new = name.sense is Sense.NEW
                if not (is_new and name.is_doubtful):
                    value = f"{words.value(start, number.end)} {name.value}"
                    term = Mention(start, name.end, Sense.GOODS, value, not is_new and start == number.start)
                    yield term
                    if is_new or name.sense is Sense.RESOURCE:
                        yield term._replace(sense=Sense.AMOUNT)
                    if start < number.start and name.sense is Sense.RESOURCE:
                        yield Mention(number.start, name.end, Sense.AMOUNT, value[1:], is_doubtful=True)
        for name in resources:
            after = name.end + (words.key(name.end) in ("x", ":", "="))
            for number in self.at(after, Sense.NUMBER):
                value = f"{number.value} {name.value}"
                yield Mention(name.start, number.end, Sense.AMOUNT, value, is_doubtful=after == name.end)
        if len(numbers) == len(resources) == 1 and not self.all_senses & Sense.UNIT:
            value = f"{numbers[0].value} {resources[0].value}"
            yield numbers[0]._replace(sense=Sense.AMOUNT, value=value, is_doubtful=True)

    def _workings(self) -> Iterator[Mention]:
        for working in _WORKING.finditer(self._keys) if self.all_senses & Sense.AMOUNT else ():
            start, end = self._place_of(working)
            for amount in (each for each in self.at(end, Sense.AMOUNT) if each.is_exact):
                yield amount._replace(start=start, sense=Sense.WORKING, is_doubtful=False)

    def _conditions(self) -> Iterator[Mention]:
        """Each runs to the end of its clause or, where no comma sets it off, up to a name or a figure."""
        words = self._words
        starts = [
            (start, opening)
            for start, key in enumerate(words.keys)
            for opening in (_IFS + _WHENS if key in _CONDITION_STARTS else ())
            if words.has(start, opening) and words.key(start - 1) != "as"
        ]
        for start, opening in sorted(starts)[:_MOST_NAME_WORDS]:
            first = start + len(opening)
            end = words.clause_end(first)
            is_about_someone = any(key in _PEOPLE or self.lexicon.has_word(key) for key in words.keys[first:end])
            is_story = opening == ("after",) and start == 0 and not is_about_someone
            is_modal = opening in (("should",), ("were",)) and not (
                words.key(first) in ARTICLES | _PEOPLE or first in self.known
            )
            for last in range(min(first + 1, max(end, start + 2)), end + 1) if not is_story and not is_modal else ():
                if last == end or start == 0:
                    text = words.text(first if opening == ("if",) else start, last)
                    yield Mention(start, last, Sense.CONDITION, text, last == end, opening in _WHENS or last < end)

    def prose_at(self, start: int, stops: frozenset[str]) -> Iterator[Mention]:
        """Yield the rest of the clause, up to one of the `stops`, a figure, or what an order could be about."""
        words, end = self._words, start
        about = Sense.UNIT | Sense.ITEM | Sense.POWER | Sense.NUMBER | Sense.MONTH | Sense.CONDITION
        last = min(len(words), start + 3 * _MOST_NAME_WORDS)
        while end < last and not (words.keys[end] in stops or words.keys[end] in BREAKS or self.at(end, about)):
            end += 1
            if words.keys[end - 1] not in self._reserved.in_prose:
                yield Mention(start, end, Sense.PROSE, words.text(start, end), is_doubtful=True)


def _span(mention: Mention) -> range:
    return range(mention.start, mention.end)
