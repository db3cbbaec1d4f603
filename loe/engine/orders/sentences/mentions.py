"""All that the words of one line can stand for: verbs, known and new names, figures, magic, months and prose."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, filterfalse, groupby, islice

from loe.engine.orders.sentences import vocabulary
from loe.engine.orders.sentences.lexicon import Lexicon, Mention
from loe.engine.orders.sentences.vocabulary import BALANCES, BREAKS, LANDMARKS, ORDINALS, PRICES, RATES, SUMS, UNSAFE
from loe.engine.orders.sentences.wordings import Fit, SpokenVerb, reserved_words
from loe.engine.orders.sentences.words import Words
from loe.engine.orders.speech import Sense
from loe.rules.amounts import RESEARCH
from loe.rules.calendar import MONTH_NAMES
from loe.rules.ranks import RANGES, SIZES
from loe.rules.text import name_key, plain_key

# The patterns are for a line's keys, with one space between them.
_FRACTION = r"[\u00bc-\u00be\u2150-\u215e]"
_CLASS = r"(?P<value>[\d.]+|[ivx]+|none)"
_AREA = r"(?:aoe|area of effect|area|class|cl)"
_YEAR = r"y(?:ear)? \d+"
_SHAPES = (
    (Sense.NUMBER, rf"\.?\d[\d.,/]*(?: \d+/\d+| {_FRACTION})?|{_FRACTION}"),
    (Sense.AREA, rf"(?:{_AREA} (?:[:=.] |of |level |size )?)+(?:\w+ -> )?{_CLASS}(?: (?:of )?{_AREA})?"),
    (Sense.AREA, rf"{_CLASS} (?:aoe|area of effect)"),
    (Sense.SIZE, rf"(?:up to )?\d[\d,. ]{{0,14}} (?:people|persons?)|{'|'.join(SIZES)}|iii?|iv|v|(?<= )i(?! [a-z]+ )"),
    (Sense.MONTH, rf"(?:{_YEAR} (?:[,/-] )?)?(?:m|month|turn) \d+(?: (?:[,/-] |of )?{_YEAR})?"),
    (Sense.MONTH, rf"(?:{_YEAR} )?(?:{'|'.join(f'{name}|{name[:3]}' for name in MONTH_NAMES)})(?: {_YEAR})?"),
    (Sense.AREA, rf"(?P<ordinal>{'|'.join(ORDINALS)}) (?P<noun>class)"),
    (Sense.MONTH, rf"(?P<ordinal>{'|'.join(ORDINALS)}) (?P<noun>month)"),
    (Sense.RANGE, "|".join(RANGES).lower()),
    (Sense.BATCHES, r"(?:# |batch(?:es)? (?:# )?|\d+ - )\d[\d,/]*(?: (?:[-,] (?:# )?|# )\d[\d,/]*| \( [\d/]+ \))*"),
    (Sense.PHASE, rf"(?:phase|round) \d+|(?<=\bin )(?:{'|'.join(vocabulary.PHASES)})(?! [^\W\d]{{4}})"),
)
_PATTERNS = [(sense, re.compile(rf"(?<!\S)(?:{shape})(?!\S)")) for sense, shape in _SHAPES]
_CONDITION = re.compile(
    rf"(?<!\S)(?<!\bas )(?:(?P<if>{'|'.join(vocabulary.IFS)})|{'|'.join(vocabulary.WHENS)})(?!\S)",
)
_FIGURE = r"(?:[-+] )?\d[\d.,]*(?: \$)?"
_LEDGER_WORDS = rf"(?:(?P<price>{'|'.join(PRICES)})|(?P<rate>{'|'.join(RATES)})|{'|'.join(BALANCES)})"
_REMARKS = (
    rf"{_LEDGER_WORDS} (?:[:=] |of )?{_FIGURE}(?: : \d+| upkeep| left)?",
    rf"(?:at |@ |i \. e \. )?{_FIGURE} {_LEDGER_WORDS}(?: = {_FIGURE})?",
    rf"(?:\$ (?:: )?)?{_FIGURE} - (?P<said>[\d.,]+)(?: \$)? = {_FIGURE}(?: left| remaining)?",
    rf"(?P<said>\d+)(?: batches)? (?P<rate>x) {_FIGURE}(?: = {_FIGURE})?",
    rf"(?P<said>\d+) (?:out )?of (?:our |my )?{_FIGURE}",
    r"(?:\$ (?:: )?)?(?P<before>\d{1,9}) -> (?P<after>\d{1,9})(?: \$)?",
)
"""Bookkeeping that ends a clause. `$` stands for any resource."""
_REMARK_PATTERNS = [re.compile(rf"(?:(?<=[-,;.:|(\[] )|(?=at |@ ))(?:{each})(?= [,;.|)\]]|$)") for each in _REMARKS]
_PLAIN_MAGIC = re.compile(r"\w+ ?[\d.]+(?:(?: ?[+,/] ?| and | )\w+ ?[\d.]+)*")
_ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4", "v": "5"}
_COUNTED = Sense.UNIT | Sense.CASTING | Sense.SPELL | Sense.ITEM | Sense.MAGE | Sense.IN_VESSEL | Sense.MAGIC
_TRADED = Sense.RESOURCE | Sense.UNIT | Sense.CASTING | Sense.SPELL | Sense.NEW
_WHOLE_COUNTS = {"a": "1", "an": "1", "another": "1", "both": "2", "all": "all", "every": "all"}
_MOST_NAME_WORDS = 8
_MOST_SMALL_WORDS = 2


class Mentions:
    """By where they start. They may overlap: it is for the parser to choose among them."""

    def __init__(self, line: str, lexicon: Lexicon) -> None:
        self.words = words = Words(line, lexicon.respell)
        self._lexicon = lexicon
        self._keys = " ".join(key.replace(" ", "_") for key in words.keys)
        self._positions = {at: n for n, at in enumerate(accumulate((len(key) + 1 for key in words.keys), initial=0))}
        self._found: defaultdict[int, list[Mention]] = defaultdict(list)
        self.senses = 0
        self.senses_at: defaultdict[int, int] = defaultdict(int)
        self._add(lexicon.mentions(words))
        found = list(lexicon.verbs.found_in(words))
        self.is_story = not self.senses and all(verb.fit > Fit.EVERYDAY for verb in found)
        """Whether the line has no name and no good verb. Nothing more is then looked for."""
        if self.is_story:
            return
        self._add(self._magic())
        self.known = {at for name in self.of(~Sense.OWN_POWER) if not name.is_faint for at in range(*name[:2])}
        """The positions of the words that plainly name something."""
        for finder in (self._shapes, self._new_names, self._counts, self._lists, self._sums, self._conditions):
            self._add(finder())
        self._add(self._remarks())
        self.verbs = sorted(filter(self._stands_alone, found), key=lambda verb: (verb.start in self.known, verb.fit))
        named = self.known | words.slips
        self.sure_verbs = [verb for verb in self.verbs if verb.fit <= Fit.EVERYDAY and verb.start not in named]
        castings = (each for each in self.of(Sense.CASTING | Sense.IN_VESSEL | Sense.SPELL) if not each.is_doubtful)
        self.facts = {fact for casting in castings for fact in lexicon.facts[name_key(casting.value)]}

    def _add(self, mentions: Iterable[Mention]) -> None:
        for mention in list(mentions):
            self._found[mention.start].append(mention)
            self.senses |= mention.sense
            self.senses_at[mention.start] |= mention.sense

    def at(self, start: int, senses: int) -> list[Mention]:
        """Return those of some senses that start there."""
        return [each for each in self._found[start] if each.sense & senses] if self.senses_at[start] & senses else []

    def of(self, senses: int) -> list[Mention]:
        """Return all those of some senses."""
        return [each for each in chain(*self._found.values()) if each.sense & senses] if self.senses & senses else []

    def ends_a_place(self, at: int) -> bool:
        """Say whether the word there makes a place of the name before it, as the last of `Oshkai Gate` does."""
        return self.words.key(at) in vocabulary.PLACES and self.words.is_capital(at) and at not in self.known

    def _stands_alone(self, verb: SpokenVerb) -> bool:
        """Whether it is no part of a longer name, as the last word of `Harrow Pass` is."""
        senses = Sense.NAMED | (Sense.NEW if self.words.keys[verb.start] in LANDMARKS else 0)
        names = (name for name in self.of(senses) if name.is_exact or name.sense is not Sense.NEW)
        return not any(name.start <= verb.start < name.end > name.start + 1 for name in names)

    def _span(self, match: re.Match[str], group: str | int = 0) -> tuple[int, int]:
        return self._positions[match.start(group)], self._positions[match.end(group) + 1]

    def _shapes(self) -> Iterator[Mention]:
        words = self.words
        for sense, pattern in _PATTERNS:
            for match in pattern.finditer(self._keys):
                value = words.value(*self._span(match, "value" if "value" in pattern.groupindex else 0))
                if ordinal := match.groupdict().get("ordinal"):
                    value = f"{match['noun']} {ORDINALS.index(ordinal) + 1}"
                yield Mention(*self._span(match), sense, value, is_faint=match[0].isalpha() and "ii" not in match[0])
        for position in range(len(words)):
            if quoted := words.quotation(position):
                yield Mention(position, position + 1, Sense.QUOTED, quoted)

    def _magic(self) -> Iterator[Mention]:
        """Each term, and each run of them. One that is not plainly spelt is spelt afresh."""
        words = self.words
        first, last, run = 0, -2, ""
        for term in self._lexicon.magic.finditer(self._keys):
            start, end = self._span(term)
            end += "(" in words.keys[start:end] and words.key(end) == ")"
            level = term["level"] or term["first"]
            plain = f"{(term['category'] or term['last']).title()} {_ROMAN.get(level, level)}"
            is_joined = last == start - (words.key(last) in ("+", ",", "/", "and"))
            first, last, run = (first, end, f"{run} + {plain}") if is_joined else (start, end, plain)
            for opening, text in {first: run, start: plain}.items():
                typed = words.value(opening, end)
                yield Mention(opening, end, Sense.MAGIC, typed if _PLAIN_MAGIC.fullmatch(typed) else text)

    def _new_names(self) -> Iterator[Mention]:
        """`Ford of the Herons`, `the north gate`. It is strict, since a word that a name swallowed could be a cost."""
        words = self.words
        for start in range(len(words)):
            first = start + (words.key(start) in ("the", "a", "an"))
            own: list[int] = []
            for at in range(first, min(first + _MOST_NAME_WORDS, len(words))):
                typed = words.text(at, at + 1)
                if own and typed in ("of", "the"):
                    continue
                is_word = words.keys[at][0].isalpha() or (typed.istitle() and typed.isalpha())
                is_word &= len(typed) > 1 and not (typed.islower() and typed.endswith("ly"))
                if not is_word or words.keys[at] in reserved_words(is_capital=typed.istitle()):
                    break
                own.append(at)
                yield from self._new_name(start, own)

    def _new_name(self, start: int, own: list[int]) -> Iterator[Mention]:
        """It is inexact if it holds a word of a known name, and faint if nothing but its position makes it a name."""
        words, end = self.words, own[-1] + 1
        known = (name for name in self.at(own[0], Sense.NAMED) if name.is_exact or name.sense is not Sense.POWER)
        if any(name.end == end and not name.is_faint for name in known):
            return
        keys = [plain_key(words.text(at, at + 1)) for at in own]
        small = [words.keys[at] for at in own if not words.is_capital(at)]
        has_landmark = not LANDMARKS.isdisjoint(small)
        is_marked = start < own[0] or words.text(end - 1, end) in LANDMARKS or any("'s" in key for key in keys)
        is_marked &= not (words.is_capital(end - 1) and "of" in words.keys[start:end])
        if small and end < len(words) and words.is_capital(end) and end not in self.known:
            return
        if self.ends_a_place(start) and any(power.end == start for power in self.of(Sense.POWER)):
            return
        if len(small) > _MOST_SMALL_WORDS or (0 < len(small) < len(own) and not is_marked):
            return
        borrowed = [key for key in keys if self._lexicon.has_word(key) and "'" not in key]
        is_known = any(self.at(at, Sense.MAGIC) or (at in words.slips and at in self.known) for at in own)
        is_known |= len(borrowed) == len(keys) or not LANDMARKS.issuperset(borrowed)
        is_doubtful = is_known or (bool(small) and not (has_landmark and start < own[0]))
        is_faint = len(small) == len(own) and (LANDMARKS.isdisjoint(keys) or end == start + 1)
        text = words.text(own[0] if not small and words.text(start, own[0]) == "the" else start, end)
        yield Mention(start, end, Sense.NEW, text, not is_known, is_doubtful, is_faint)

    def _after(self, number: Mention, senses: int) -> Iterator[Mention]:
        """The names that a number may count: the next or, doubtfully, one a word or two further on."""
        start = number.end
        while self.words.key(start) in vocabulary.BEFORE_A_NAME and not self.at(start, _COUNTED | Sense.RESOURCE):
            start += 1
        yield from self.at(start, senses)
        for at in range(start, min(start + _MOST_SMALL_WORDS, len(self.words))):
            if at in self.known or self.words.key(at) in UNSAFE or not self.words.text(at, at + 1).islower():
                break
            for name in self.at(at + 1, senses & (Sense.UNIT | Sense.RESOURCE)):
                yield name._replace(is_doubtful=True)

    def _counts(self) -> Iterator[Mention]:
        """A number before a name counts it. So, with less certainty, does one after a unit, or in a cell by itself."""
        words, verbs = self.words, self._lexicon.verbs.forms
        wholes = (Mention(at, at + 1, Sense.COUNT, _WHOLE_COUNTS.get(key, "")) for at, key in enumerate(words.keys))
        unit_ends = {unit.end for unit in self.of(Sense.UNIT | Sense.ITEM)}
        unit_ends |= {end + 2 for end in unit_ends if words.key(end) in BREAKS and words.key(end + 1) in verbs}
        for number in (*self.of(Sense.NUMBER), *(whole for whole in wholes if whole.value)):
            is_figure = number.sense is Sense.NUMBER
            for name in self._after(number, _COUNTED | Sense.NEW if is_figure else Sense.UNIT | Sense.MAGE):
                is_story = name.sense is Sense.NEW and (name.is_doubtful or words.keys[name.start] in verbs)
                if not is_story and name_key(name.value) not in self._lexicon.individuals:
                    yield number._replace(sense=Sense.COUNT, end=name.start, is_doubtful=name.is_doubtful)
            follows = number.start - (words.key(number.start - 1) in (",", ";", "|", "-")) in unit_ends
            is_alone = words.key(number.end) in ("", *BREAKS) and not words.is_capital(max(number.start - 1, 0))
            if is_figure and unit_ends and (follows or (is_alone and number.start)) and not self._is_reckoned(number):
                yield number._replace(sense=Sense.COUNT, is_doubtful=not follows)

    def _is_reckoned(self, number: Mention) -> bool:
        """Whether a number is of a resource, or begins a sum."""
        is_a_term = self.words.key(number.end) in SUMS and self.words.key(number.end + 1).isdigit()
        return is_a_term or bool(self.at(number.end, Sense.RESOURCE))

    def _lists(self) -> Iterator[Mention]:
        """`5 Ether and 2 Geodes`, from the right, so that each term can take up the list that follows it."""
        words = self.words
        lists: defaultdict[int, list[Mention]] = defaultdict(list)
        for term in sorted(self._terms(), reverse=True):
            rest = term.end + 1 + words.has(term.end, (",", "and"))
            tails = [tail for tail in lists[rest] if tail.sense is term.sense]
            lists[term.start].append(term)
            if tails and words.key(term.end) in (",", "and", "+", "plus"):
                tail = max(tails, key=lambda tail: (tail.is_exact, tail.end))
                value = f"{term.value}{' and' if words.key(term.end) == 'and' else ','} {tail.value}"
                is_exact, is_doubtful = term.is_exact and tail.is_exact, term.is_doubtful or tail.is_doubtful
                lists[term.start].append(Mention(term.start, tail.end, term.sense, value, is_exact, is_doubtful))
            if term.sense is Sense.AMOUNT and name_key(term.value.partition(" ")[2]) == name_key(RESEARCH):
                yield term._replace(sense=Sense.RESEARCH)
        yield from chain(*lists.values())

    def _terms(self) -> Iterator[Mention]:
        """One is inexact if it counts something unknown, or less than nothing. A minus that opens a line is a debit."""
        words, numbers = self.words, self.of(Sense.NUMBER)
        for number in numbers:
            before = number.start - 1
            has_minus = before > 0 and words.keys[before] == "-" and words.is_gap(before) > words.is_gap(before + 1)
            start = before if has_minus else number.start
            for name in self._after(number, _TRADED):
                is_new = name.sense is Sense.NEW
                value = f"{words.value(start, number.end)} {name.value}"
                term = Mention(start, name.end, Sense.GOODS, value, not is_new and start == number.start)
                if not (is_new and name.is_doubtful):
                    yield term._replace(is_doubtful=name.is_doubtful)
                    if is_new or name.sense is Sense.RESOURCE:
                        yield term._replace(sense=Sense.AMOUNT, is_doubtful=name.is_doubtful)
        resources = self.of(Sense.RESOURCE)
        for name in resources:
            is_labelled = words.key(name.end) in ("x", ":", "=")
            for number in filterfalse(self._is_reckoned, self.at(name.end + is_labelled, Sense.NUMBER)):
                term = Mention(name.start, number.end, Sense.AMOUNT, f"{number.value} {name.value}")
                yield term._replace(is_doubtful=name.is_doubtful or not is_labelled)
        if len(numbers) == len(resources) == 1 and not self.senses & Sense.UNIT:
            yield numbers[0]._replace(sense=Sense.AMOUNT, value=f"{numbers[0].value} {name.value}", is_doubtful=True)

    def _sums(self) -> Iterator[Mention]:
        """Bookkeeping that is set off: `4 Ether each`. `2 x 4 = 8 PP` is also an amount, if the 2 was said before."""
        keys = self.words.keys
        counts = {count.start for count in self.of(Sense.COUNT) if not count.is_doubtful}
        figures = {at for each in self.of(Sense.NUMBER | Sense.RESOURCE) for at in range(*each[:2])} - counts
        for is_sum, run in groupby(range(len(keys)), lambda at: keys[at] in SUMS or at in figures):
            members = list(run)
            end = members[-1] + 1
            for at in members[-2 * _MOST_NAME_WORDS : -1] if is_sum and figures.intersection(members) else ():
                if self.words.key(at - 1) in (*BREAKS, "at", "for") or keys[at] in SUMS:
                    yield from [Mention(at, end, Sense.SUM, "")] if keys[at] not in ("each", "per", "month") else []
                is_counted = "x" not in keys[at:end] or keys[at] in keys[:at]
                if self.words.key(at - 1) in BREAKS and keys[end - 3] == "=" and is_counted:
                    yield from (total._replace(start=at) for total in self.at(end - 2, Sense.AMOUNT))

    def _remarks(self) -> Iterator[Mention]:
        """Bookkeeping that changes no order, since the line has already said how many. A price is faint."""
        keys, resources = self.words.keys, {each.start for each in self.of(Sense.RESOURCE)}
        pieces = ["$" if at in resources else key.replace(" ", "_") for at, key in enumerate(keys)]
        line, counts = " ".join(pieces), self.of(Sense.COUNT | (0 if self.senses & _COUNTED else Sense.AMOUNT))
        patterns = _REMARK_PATTERNS if self.senses & Sense.NUMBER else ()
        for match in chain(*(islice(pattern.finditer(line), _MOST_NAME_WORDS) for pattern in patterns)):
            start, end, parts = (
                line.count(" ", 0, match.start()),
                line.count(" ", 0, match.end()) + 1,
                match.groupdict(),
            )
            said = {each.value.split()[0] for each in counts if each.end <= start and not each.is_doubtful}
            figure = str(abs(int(parts["before"]) - int(parts["after"]))) if "after" in parts else parts.get("said")
            is_after_a_cost = self.senses & Sense.MAGE and not self.senses & Sense.UNIT and "$" in pieces[:start]
            needs_no_count = parts.get("price") or (is_after_a_cost and not parts.get("rate"))
            if (figure in said) if figure else (said or needs_no_count):
                yield Mention(start, end, Sense.REMARK, "", is_faint=bool(parts.get("price") or parts.get("rate")))

    def _conditions(self) -> Iterator[Mention]:
        """Each runs to the end of its clause or, where no comma sets it off at a line's start, to any word."""
        words = self.words
        for opening in islice(_CONDITION.finditer(self._keys), _MOST_NAME_WORDS):
            start, first = self._span(opening)
            end = words.clause_end(first)
            has_subject = first in self.known or words.key(first) in (*vocabulary.ARTICLES, "they", "he", "she", "it")
            is_story = opening[0] == "after" and start == 0 and self.known.isdisjoint(range(first, end))
            idioms = ("much",) if start == 0 else (*vocabulary.PHASES, "needed")
            is_story |= not opening["if"] and words.key(first) in idioms
            if not is_story and (has_subject or opening[0] not in ("should", "were")):
                for last in range(max(first + 1 if start == 0 else end, start + 2), end + 1):
                    text = words.text(first if opening[0] == "if" else start, last)
                    yield Mention(start, last, Sense.CONDITION, text, last == end, not opening["if"] or last < end)

    def prose_at(self, start: int) -> Iterator[Mention]:
        """Yield the rest of the clause, up to an unsafe word, a figure, or what an order could be about."""
        words = self.words
        about = Sense.UNIT | Sense.ITEM | Sense.AMOUNT | Sense.POWER | Sense.NUMBER | Sense.MONTH | Sense.CONDITION
        for at in range(start, min(words.clause_end(start), start + 3 * _MOST_NAME_WORDS)):
            if words.keys[at] in UNSAFE or self.at(at, about) or self.at(start - 1, Sense.NUMBER):
                return
            if words.keys[at] not in reserved_words(is_capital=False):
                yield Mention(start, at + 1, Sense.PROSE, words.text(start, at + 1), is_doubtful=True)
