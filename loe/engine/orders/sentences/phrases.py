"""The phrases that a line's words can make in an order of one action, each with how unlikely it is."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from loe.engine.orders.action import Action
from loe.engine.orders.order import COLUMNS
from loe.engine.orders.sentences.lexicon import Mention
from loe.engine.orders.sentences.mentions import FORCE_WORDS, LANDMARKS, PLACE_WORDS, Mentions
from loe.engine.orders.sentences.objections import UNSAFE
from loe.engine.orders.sentences.verbs import Fit, Verb
from loe.engine.orders.sentences.wordings import Cue, Wording, is_header_at, wordings_at, wordings_for
from loe.engine.orders.sentences.words import ARTICLES, BREAKS, Words
from loe.engine.orders.speech import Sense
from loe.rules.text import name_key

_CLAIMED = "Claimed cost"
_ANY_ACTION = frozenset(column.name for column in COLUMNS.values() if column.any_action)
_NAMES = Sense.NEW | Sense.QUOTED
_SUMS = Sense.AMOUNT | Sense.RESEARCH
_PROSE = Sense.PROSE
_PASSED_OVER = BREAKS - {"?", "…"} | {"/"}


class Cost(IntEnum):
    """How unlikely each step of a reading is. The reading whose steps cost least is the one that was meant."""

    NONE = 0
    SLIGHT = 1
    NEW_NAME = 2
    MISFIT = 3
    GUESS = 4
    STRANGER = 5
    WORD_LEFT_OUT = 6
    UNMET_NEED = 7
    THING_LEFT_OUT = 12


class Phrase(NamedTuple):
    """Words up to `end` that give a column its value or, with no column, add nothing."""

    end: int
    column: str = ""
    value: str = ""
    cost: int = 0
    is_doubtful: bool = False
    is_stranger: bool = False
    """Whether it is a name that the engine will refuse."""
    is_left_out: bool = False


def opens_a_phrase(line: str) -> bool:
    """Say whether a line begins with a word or a header that brings in some column's value."""
    return any(wording.column for wording in wordings_at(Words(line), 0))


class PhraseFinder:
    """For one line, read as an order of one action or, with None, as headers and values alone."""

    def __init__(self, words: Words, mentions: Mentions, action: Action | None, verb: Verb) -> None:
        """`verb` is the action's likeliest."""
        self._words = words
        self._mentions = mentions
        self._action = action
        self._verb = verb
        self._wordings = wordings_for(action.name if action else "")
        self._wants = action.idiom.wants if action else {}
        self._needed = {column for choice in action.choices for column in choice} if action else set()
        self._taken = _ANY_ACTION.union(self._needed, action.takes) if action else _ANY_ACTION

    def at(self, start: int) -> Iterator[Phrase]:
        """Yield each phrase that could start there. One with a slip in it is doubtful, unless it is a new name."""
        words = self._words
        for phrase in self._at(start):
            if words.slips.isdisjoint(range(start, phrase.end)):
                yield phrase
            elif phrase.column:
                is_as_typed = phrase.value in words.text(start, phrase.end)
                yield phrase if is_as_typed else phrase._replace(cost=phrase.cost + Cost.NEW_NAME, is_doubtful=True)

    def _at(self, start: int) -> Iterator[Phrase]:
        words, senses = self._words, self._mentions.senses
        yield from self._idle_at(start)
        for wording in self._wordings.get(words.keys[start], ()):
            if words.has(start, wording.before) and (self._action or wording.cue is Cue.HEADER):
                yield from self._of(wording, start)
        for wording in self._wordings[""] if self._action else ():
            if wording.senses & (senses[start] | _PROSE):
                yield from self._around_value(wording, start)

    def _idle_at(self, start: int) -> Iterator[Phrase]:
        """A dash that touches a figure may be a minus, and `and` before a name may bring in a second order."""
        words, key = self._words, self._words.keys[start]
        if key in _PASSED_OVER and (key != "-" or words.is_gap(start + 1) or not words.key(start + 1).isdigit()):
            yield Phrase(start + 1)
        elif key == "->":
            yield Phrase(start + 1, cost=Cost.NEW_NAME)
        elif key == "and" and start + 1 + (words.key(start + 1) in ARTICLES) not in self._mentions.known:
            yield Phrase(start + 1)
        if start < self._verb.start:
            yield from (Phrase(name.end, cost=Cost.SLIGHT) for name in self._mentions.at(start, Sense.OWN_POWER))

    def _of(self, wording: Wording, start: int) -> Iterator[Phrase]:
        words, end = self._words, start + len(wording.before)
        if wording.cue is Cue.WHOLE:
            is_a_rate = wording.column == "Repeat" and start - 1 in self._mentions.known and words.is_bracketed(start)
            if not is_a_rate:
                yield Phrase(end, wording.column, wording.value, Cost.SLIGHT + (wording.column == "Options"))
        elif not wording.column or (wording.column == "Action" and self._action):
            if wording.cue is not Cue.OPENING or start < self._verb.start:
                yield Phrase(end, cost=words.keys[start] in ("a", "an"))
        elif wording.cue is Cue.HEADER:
            yield from self._after_header(wording, end)
        else:
            yield from self._around_value(wording, end)

    def _around_value(self, wording: Wording, start: int) -> Iterator[Phrase]:
        for mention in self._values(wording, start):
            if self._words.has(mention.end, wording.after) and (phrase := self._phrase(wording, mention)):
                yield phrase._replace(end=mention.end + len(wording.after)) if wording.after else phrase

    def _values(self, wording: Wording, start: int) -> list[Mention]:
        """An article may come first; but a new name has its own, and `a` before a unit is a count."""
        mentions, key = self._mentions, self._words.key(start)
        found = mentions.at(start, wording.senses)
        if wording.before and key in ARTICLES:
            barred = Sense.NEW if key == "the" else Sense.NEW | Sense.UNIT if key in ("a", "an") else Sense.NOTHING
            found += mentions.at(start + 1, wording.senses & ~barred)
        if wording.senses & _PROSE and start > self._verb.start:
            found += mentions.prose_at(start, UNSAFE)
        return found

    def _phrase(self, wording: Wording, mention: Mention) -> Phrase | None:
        column, is_needed = wording.column, wording.column in self._needed
        if column not in self._taken:
            return None if mention.sense & _NAMES else self._aside(wording, mention)
        is_labelled = column == "Target" and self._words.key(mention.end) == ":"
        if wording.is_bare and self._verb.fit is Fit.NONE and column in ("Target", "Note") and not is_labelled:
            return None
        if mention.sense & _NAMES:
            return None if is_header_at(self._words, mention.end - 1) else self._unknown_name(wording, mention)
        is_stranger = bool(mention.sense & _SUMS) and not mention.is_exact
        is_remark = column == "Amount" and self._words.is_bracketed(mention.start)
        is_remark |= column == _CLAIMED and wording.cue is Cue.PHRASE and mention.start < self._verb.start
        is_misfit = column in self._wants and not mention.sense & self._wants[column]
        is_remark |= is_misfit and wording.cue is not Cue.PHRASE
        if not is_needed and (is_stranger or is_remark or (mention.is_faint and wording.is_bare)):
            return None
        if column == _CLAIMED and wording.cue is Cue.GUESS:
            return Phrase(mention.end, cost=Cost.GUESS, is_left_out=True)

        is_doubtful = mention.is_doubtful or wording.cue is Cue.GUESS or self._is_suspect(wording, mention)
        cost = Cost.GUESS if is_doubtful else int(wording.cue is Cue.HINT and not is_needed)
        cost += Cost.STRANGER if is_stranger else not mention.is_exact
        cost += column == "Mage" and wording.is_bare and mention.start > self._verb.start
        if is_misfit:
            cost += Cost.MISFIT if self._verb.fit is Fit.OWN else Cost.THING_LEFT_OUT
            is_doubtful |= self._verb.fit is not Fit.OWN
        if is_misfit and wording.is_bare and not is_needed:
            cost, is_doubtful = cost + Cost.NEW_NAME, True
        return Phrase(mention.end, column, mention.value, cost, is_doubtful, is_stranger)

    def _is_suspect(self, wording: Wording, mention: Mention) -> bool:
        """Whether the words may well do another job: a Target that owns something or acts, a cost that is a price."""
        if wording.column == "Target":
            is_owner = "'" in self._words.keys[mention.end - 1] and not mention.is_exact
            return is_owner or (wording.is_bare and mention.start < self._verb.start)
        is_claim = wording.column == _CLAIMED and wording.cue is Cue.HINT
        return is_claim and ("Amount" in self._needed or "geode" in name_key(mention.value))

    def _aside(self, wording: Wording, mention: Mention) -> Phrase | None:
        """For a column that the action has no use for. The engine explains some; a known fact is harmless."""
        if wording.column in ("Mage", "Unit", "Vessel", "Magic") and name_key(mention.value) in self._mentions.facts:
            return Phrase(mention.end, cost=Cost.SLIGHT)
        if wording.cue is not Cue.PHRASE or (wording.is_bare and mention.sense != Sense.AREA):
            return None
        if COLUMNS[wording.column].misplaced:
            return Phrase(mention.end, wording.column, mention.value, Cost.WORD_LEFT_OUT)
        return Phrase(mention.end, cost=Cost.THING_LEFT_OUT + Cost.SLIGHT, is_left_out=True)

    def _unknown_name(self, wording: Wording, name: Mention) -> Phrase | None:
        column = wording.column
        is_a_power = column == "Target" and self._wants.get(column, 0) & Sense.POWER
        if is_a_power or (COLUMNS[column].speech.looked_up and (column != "Name" or column in self._needed)):
            return self._stranger(wording, name)
        return self._new_name(wording, name)

    def _stranger(self, wording: Wording, name: Mention) -> Phrase | None:
        """A name that must exist and does not is passed on for the engine to refuse, if nothing known could serve."""
        column, is_cued = wording.column, wording.cue is Cue.PHRASE and not wording.is_bare
        if column == "Mage":
            is_placed = 0 <= self._verb.start - name.end <= 1
        else:
            is_placed = column in self._needed and name.start > self._verb.start
        has_rival = column not in ("Mage", "Target") and self._mentions.of(wording.senses & ~_NAMES)
        is_quoted = name.sense == Sense.QUOTED
        is_name = is_quoted or (name.is_exact and not has_rival and (is_cued or not name.is_faint))
        if not (is_name and (is_cued or is_placed)) or wording.cue is Cue.GUESS:
            return None
        cost = Cost.MISFIT if is_quoted and is_cued else Cost.STRANGER
        return Phrase(name.end, column, name.value, cost, is_stranger=True)

    def _new_name(self, wording: Wording, name: Mention) -> Phrase | None:
        """A place, a vessel or a target may be new. It is sure only after its column's own word."""
        column, is_quoted = wording.column, name.sense == Sense.QUOTED
        is_wanted = self._action is not None and column in self._action.needs
        is_note = COLUMNS[column].speech.prose
        if wording.is_bare:
            cost = Cost.WORD_LEFT_OUT * (name.end - name.start) - (not name.is_faint)
            is_place = column == "Place" and self._is_bare_place(name, is_wanted=is_wanted)
            return Phrase(name.end, column, name.value, cost, is_doubtful=True) if is_place else None
        if not name.is_exact and self._verb.fit > Fit.EVERYDAY:
            return None
        is_asked_for = is_wanted and (name.start > self._verb.start or not name.is_faint)
        if not (is_asked_for or is_quoted or is_note) and self._is_story(wording, name):
            return None
        keys = self._words.keys[name.start : name.end]
        is_a_force = not FORCE_WORDS.isdisjoint(keys)
        is_a_place = not is_a_force and not PLACE_WORDS.isdisjoint(keys)
        if column == "Target" and not (is_quoted or is_a_force) and (is_a_place or wording.before == ("on",)):
            return None  # As a Target, a place would escape the rules of distance.
        if column == "Place" and is_a_force and not is_wanted:
            return None
        is_loose_phase = column == "Phase" and wording.before == ("in",) and not is_quoted
        is_sure = wording.cue is Cue.PHRASE or (is_quoted and column in self._needed)
        is_sure |= column == "Place" and is_a_place and wording.before in (("in",), ("on",))
        is_sure &= not is_loose_phase and (not name.is_doubtful or (name.is_exact and (is_note or column == "Vessel")))
        cost = (
            (Cost.SLIGHT if is_quoted else Cost.NEW_NAME)
            if is_sure
            else Cost.STRANGER + (wording.cue is not Cue.PHRASE)
        )
        cost += Cost.NEW_NAME if is_loose_phase else Cost.NONE
        cost += Cost.NONE if name.is_exact else Cost.MISFIT
        cost -= self._wants_a_vessel(column) and self._words.key(name.end - 1) not in LANDMARKS
        stays_quoted = is_quoted and column == "Place" and self._mentions.lexicon.place_like(name.value)
        return Phrase(
            name.end, column, f'"{name.value}"' if stays_quoted else name.value, cost, is_doubtful=not is_sure
        )

    def _wants_a_vessel(self, column: str) -> bool:
        return bool(self._wants.get(column, 0) & Sense.VESSEL)

    def _is_bare_place(self, name: Mention, *, is_wanted: bool) -> bool:
        """Whether a new name with no word before it may be a place: by its own words, or by ending the line."""
        words = self._words
        is_last = name.start > 0 and name.end >= len(words) - 1 and words.key(name.start - 1) != "of"
        is_likely = self._verb.fit <= Fit.EVERYDAY if is_wanted else "Place" not in self._needed
        is_placed = name.is_exact and name.start >= self._verb.start
        return is_placed and (words.key(name.end - 1) in LANDMARKS or (is_last and is_likely))

    def _is_story(self, wording: Wording, name: Mention) -> bool:
        """Whether it is likelier to be story, as in `At the Queen's word she sits in her tower and casts`."""
        words = self._words
        if name.start < self._verb.start:
            is_set_off = words.key(name.end) in BREAKS or name.end in self._mentions.known
            return not (is_set_off and wording.cue is Cue.PHRASE and words.is_capital(name.end - 1))
        if wording.cue is not Cue.PHRASE:
            is_a_thing = words.key(name.start) in ARTICLES
            is_a_town = wording.column == "Place" and wording.before in (("in",), ("on",)) and name.end == len(words)
            return name.is_faint and not (self._wants_a_vessel(wording.column) if is_a_thing else is_a_town)
        return name.is_faint and wording.before in (("in",), ("to",))

    def _after_header(self, wording: Wording, start: int) -> Iterator[Phrase]:
        """A quotation is the value to the letter. Other text is, unless it holds a value that the column knows."""
        words, mentions, column = self._words, self._mentions, wording.column
        is_prose = COLUMNS[column].speech.prose
        end = self._end_of_value(start, (";", "|") if is_prose else (";", "|", ",", "(", "[", "->", "-"))
        quotation = words.quotation(start)
        if end == start or (quotation is not None and end == start + 1):
            yield Phrase(end, column if end > start else "", quotation or "")
            return
        for known in () if is_prose else self._values(wording._replace(senses=wording.senses & ~_NAMES), start):
            yield Phrase(known.end, column, known.value, not known.is_exact, known.is_doubtful)
        is_hedged = column != "If" and any(mentions.at(at, Sense.CONDITION) for at in range(start, end))
        is_one_name = end == start + 1 or any(name.end == end for name in mentions.at(start, Sense.PLACE | Sense.UNIT))
        is_mixed = not (is_prose or is_one_name or mentions.known.isdisjoint(range(start, end)))
        cost = Cost.STRANGER + Cost.GUESS if is_hedged or is_mixed else Cost.NONE if is_prose else Cost.STRANGER
        yield Phrase(end, column, words.text(start, end), cost, is_hedged or is_mixed)

    def _end_of_value(self, start: int, stops: tuple[str, ...]) -> int:
        words = self._words
        end = min(start + 1, len(words))
        while end < len(words) and not is_header_at(words, end):
            if words.keys[end] in stops and (words.keys[end] not in (";", "-") or words.is_gap(end + 1)):
                break
            end += 1
        while end > start and words.key(end - 1) in (",", ".", ";", "|"):
            end -= 1
        return end
