"""The phrases that a line's words can make in an order of one action, each with how unlikely it is."""

from collections.abc import Iterator
from enum import Enum, IntEnum, auto
from functools import cache
from typing import NamedTuple

from loe.engine.orders.action import Action
from loe.engine.orders.actions import ACTIONS
from loe.engine.orders.columns import OrderColumn
from loe.engine.orders.order import COLUMNS
from loe.engine.orders.sentences.lexicon import Mention
from loe.engine.orders.sentences.mentions import LANDMARKS, Mentions
from loe.engine.orders.sentences.objections import UNSAFE
from loe.engine.orders.sentences.verbs import Fit, Verb
from loe.engine.orders.sentences.words import ARTICLES, BREAKS, IDLE, OPENINGS, Words
from loe.engine.orders.speech import Sense, listed
from loe.rules.amounts import GEODES
from loe.rules.text import name_key

CLAIMED = "Claimed cost"
_NEEDS_A_CUE = Sense.NUMBER | Sense.RANGE
_NAMES = Sense.NEW | Sense.QUOTED


class Cost(IntEnum):
    """How unlikely each step of a reading is. The reading whose steps cost least is the one that was meant."""

    NONE = 0
    SLIGHT = 1
    NEW_NAME = 2
    MISFIT = 3
    GUESS = 4
    STRANGER = 5
    """A name that the engine will refuse."""
    WORD_LEFT_OUT = 6
    UNMET_NEED = 7
    THING_LEFT_OUT = 12


class Cue(Enum):
    """How much a wording says about the column of its value."""

    HEADER = auto()
    PHRASE = auto()
    HINT = auto()
    GUESS = auto()


class Wording(NamedTuple):
    """The words before and after a column's value or, if it has a `value`, in place of it. With no column, idle."""

    column: OrderColumn | None
    cue: Cue
    before: tuple[str, ...]
    after: tuple[str, ...] = ()
    value: str | None = None
    is_opening: bool = False
    """Whether it counts only before the verb."""
    is_quoted: bool = False

    @property
    def is_bare(self) -> bool:
        """Whether no word says which column the value is for."""
        return self.before in ((), ("(",), ("[",)) and self.after in ((), (")",), ("]",))


class ScannedLine(NamedTuple):
    """What is known of a line before its action is."""

    words: Words
    mentions: Mentions
    facts: set[str]
    """What it may say of its castings without adding to the order."""
    weighty: set[int]
    """The positions of the words that an order is unlikely to leave out."""


class Phrase(NamedTuple):
    """Words up to `end` that give a column its value or, with no column, add nothing."""

    end: int
    column: str = ""
    value: str = ""
    cost: int = Cost.NONE
    is_doubtful: bool = False
    is_stranger: bool = False
    """Whether it is a name that the engine will not know."""
    is_left_out: bool = False


def _wordings(column: OrderColumn | None, cue: Cue, templates: str) -> Iterator[Wording]:
    for template in listed(templates):
        before, _, after = template.replace("'{}'", "{}").partition("{}")
        value = None if column else ""
        yield Wording(column, cue, Words(before).keys, Words(after).keys, value, is_quoted="'{}'" in template)


def _wordings_of(column: OrderColumn) -> Iterator[Wording]:
    speech = column.speech
    for header in (column.name, *column.aliases):
        yield from _wordings(column, Cue.HEADER, f"{header}:, {header} =")
        if not speech.senses & (Sense.NEW | Sense.CONDITION) and column.name != "Action":
            yield from _wordings(column, Cue.PHRASE, header)
    yield from _wordings(column, Cue.PHRASE, f"{column.phrase}, {speech.phrases}")
    yield from _wordings(column, Cue.HINT, speech.hints)
    yield from _wordings(column, Cue.GUESS, speech.guesses)
    for value, templates in speech.words.items():
        yield from (wording._replace(value=value) for wording in _wordings(column, Cue.PHRASE, templates))


@cache
def wordings_for(name: str) -> dict[str, list[Wording]]:
    """Index an action's wordings by their first word. Its own phrases take the place of others that open alike."""
    action = ACTIONS.get(name)
    phrases = {column: ", ".join(each) for column, each in action.phrases.items()} if action else {}
    own = [wording for column, each in phrases.items() for wording in _wordings(COLUMNS[column], Cue.PHRASE, each)]
    taken = {wording.before for wording in own if wording.before}
    for column, each in action.idiom.reads.items() if action else ():
        own += _wordings(COLUMNS[column], Cue.PHRASE, each)
    general = (wording for column in COLUMNS.values() for wording in _wordings_of(column))
    idle = _wordings(None, Cue.PHRASE, ", ".join((*IDLE, action.idiom.idle if action else "")))
    openings = (wording._replace(is_opening=True) for wording in _wordings(None, Cue.PHRASE, ", ".join(OPENINGS)))
    index: dict[str, list[Wording]] = {"": []}
    for wording in (*own, *idle, *openings, *(w for w in general if w.cue is not Cue.PHRASE or w.before not in taken)):
        index.setdefault(wording.before[0] if wording.before else "", []).append(wording)
    return index


def opens_a_phrase(line: str) -> bool:
    """Say whether a line begins with a word or a header that brings in some column's value."""
    words = Words(line)
    return any(each.column and words.has(0, each.before) for each in wordings_for("").get(words.key(0), ()))


def _is_header_at(words: Words, position: int) -> bool:
    """Say whether a column's header and its colon start there."""
    wordings = wordings_for("").get(words.key(position), ())
    return any(wording.cue is Cue.HEADER and words.has(position, wording.before) for wording in wordings)


class PhraseFinder:
    """For one line, read as an order of one action or, with None, as headers and values alone."""

    def __init__(self, line: ScannedLine, action: Action | None, verb: Verb) -> None:
        """`verb` is the action's likeliest."""
        self._words, self._mentions, self._facts, _ = line
        self._action = action
        self._verb = verb
        self._wordings = wordings_for(action.name if action else "")
        self._needed = {column for choice in action.choices for column in choice} if action else set()
        self._taken = {column.name for column in COLUMNS.values() if column.any_action}
        self._taken |= action.columns if action else set()

    def at(self, start: int) -> Iterator[Phrase]:
        """Yield each phrase that could start there."""
        words = self._words
        yield from self._idle_at(start)
        for wording in (*self._wordings.get(words.keys[start], ()), *self._wordings[""]):
            is_placed = not wording.is_opening or start < self._verb.start
            if is_placed and words.has(start, wording.before) and (self._action or wording.cue is Cue.HEADER):
                for phrase in self._of(wording, start):
                    is_kept_as_typed = phrase.value and phrase.value in words.text(start, phrase.end)
                    if words.slips.isdisjoint(range(start, phrase.end)) or is_kept_as_typed:
                        yield phrase
                    elif phrase.column:
                        yield phrase._replace(cost=phrase.cost + Cost.NEW_NAME, is_doubtful=True)

    def _idle_at(self, start: int) -> Iterator[Phrase]:
        """A dash that touches a figure may be a minus, and `and` before a name may bring in a second order."""
        words, key = self._words, self._words.keys[start]
        is_minus = key == "-" and not words.is_gap(start + 1) and words.key(start + 1)[:1].isdigit()
        if (key in BREAKS and key not in ("?", "…") and not is_minus) or key in ("/", "->"):
            yield Phrase(start + 1, cost=Cost.NEW_NAME if key == "->" else Cost.NONE)
        if key == "and" and not {start + 1, self._past_articles(start + 1)} & self._mentions.known:
            yield Phrase(start + 1)
        for name in self._mentions.at(start, Sense.OWN_POWER) if start < self._verb.start else ():
            yield Phrase(name.end, cost=Cost.SLIGHT)

    def _past_articles(self, position: int) -> int:
        return position + (self._words.key(position) in ARTICLES)

    def _of(self, wording: Wording, start: int) -> Iterator[Phrase]:
        column, first = wording.column, start + len(wording.before)
        if column is None:
            yield Phrase(first, cost=Cost.SLIGHT if self._words.keys[start] in ("a", "an") else Cost.NONE)
        elif wording.value is not None:
            is_option = column.name == "Options"
            is_a_rate = (
                column.name == "Repeat" and self._words.is_bracketed(start) and start - 1 in self._mentions.known
            )
            if (
                self._action
                and not is_a_rate
                and (wording.value in self._action.options if is_option else column.name in self._taken)
            ):
                yield Phrase(first, column.name, wording.value, Cost.NEW_NAME if is_option else Cost.SLIGHT)
        elif column.name == "Action" and self._action:
            yield Phrase(first)
        elif wording.cue is Cue.HEADER:
            yield from self._after_header(wording, column, first)
        elif column.name in self._taken or wording.cue is not Cue.GUESS:
            for mention in self._values(wording, column, first):
                if phrase := self._phrase(wording, column, mention):
                    yield phrase._replace(end=mention.end + len(wording.after))

    def _wanted(self, column: OrderColumn) -> Sense:
        return self._action.idiom.wants.get(column.name, Sense.NOTHING) if self._action else Sense.NOTHING

    def _values(self, wording: Wording, column: OrderColumn, start: int) -> Iterator[Mention]:
        senses = _senses(column.speech.senses, self._wanted(column), wording.is_bare, wording.is_quoted)
        found = self._mentions.at(start, senses)
        if wording.before and (later := self._past_articles(start)) > start:
            is_count = self._words.key(start) in ("a", "an")
            is_own = self._words.key(start) not in ("the", "a", "an")
            passed = Sense.NOTHING if is_own else Sense.NEW | Sense.UNIT if is_count else Sense.NEW
            found += self._mentions.at(later, senses & ~passed)
        if Sense.PROSE in senses and start > self._verb.start:
            found += self._mentions.prose_at(start, UNSAFE)
        if column.name == CLAIMED:
            found += self._worked_out(start)
        return (mention for mention in found if self._words.has(mention.end, wording.after))

    def _worked_out(self, start: int) -> list[Mention]:
        """The amount that ends `2 x 3 = 6 Ether`, or that follows the minus of `-6 Ether`."""
        ends = [working.end for working in self._mentions.at(start, Sense.WORKING)]
        ends += [start + 1] if self._words.key(start) == "-" else []
        return [each._replace(is_doubtful=False) for end in ends for each in self._mentions.at(end, Sense.AMOUNT)]

    def _phrase(self, wording: Wording, column: OrderColumn, mention: Mention) -> Phrase | None:
        is_needed = column.name in self._needed
        if wording.is_bare and self._verb.fit is Fit.NONE and column.name in ("Target", "Note"):
            return None
        if mention.sense in _NAMES:
            is_header = _is_header_at(self._words, mention.end - 1)
            return self._new_name(wording, column, mention) if column.name in self._taken and not is_header else None
        if column.name not in self._taken:
            return self._aside(wording, column, mention)
        if column.name == "Amount" and not is_needed and self._words.is_bracketed(mention.start):
            return None
        is_unknown = mention.sense in Sense.AMOUNT | Sense.RESEARCH | Sense.GOODS and not mention.is_exact
        if (mention.is_faint and wording.is_bare and not is_needed) or (is_unknown and not is_needed):
            return None
        if column.name == CLAIMED and wording.cue is Cue.GUESS:
            return Phrase(0, cost=Cost.GUESS, is_left_out=True)
        is_stranger = is_unknown and mention.sense is not Sense.GOODS
        is_doubtful = mention.is_doubtful or wording.cue is Cue.GUESS or self._is_suspect(wording, column, mention)
        cost: int = (
            Cost.GUESS if is_doubtful else Cost.SLIGHT if wording.cue is Cue.HINT and not is_needed else Cost.NONE
        )
        cost += Cost.STRANGER if is_stranger else not mention.is_exact
        if (wanted := self._wanted(column)) and mention.sense not in wanted:
            cost += Cost.MISFIT if self._verb.fit is Fit.OWN else Cost.THING_LEFT_OUT
        if column.name == "Mage" and wording.is_bare and mention.start > self._verb.start:
            cost += Cost.SLIGHT
        return Phrase(0, column.name, mention.value, cost, is_doubtful, is_stranger)

    def _is_suspect(self, wording: Wording, column: OrderColumn, mention: Mention) -> bool:
        """Whether the words may well do another job: a Target that owns something or acts, a cost that is a price."""
        if column.name == "Target":
            is_owner = "'" in self._words.keys[mention.end - 1] and not mention.is_exact
            return is_owner or (wording.is_bare and mention.start < self._verb.start)
        is_price = "Amount" in self._needed or GEODES[:-1].lower() in mention.value.lower()
        return column.name == CLAIMED and wording.cue is Cue.HINT and is_price

    def _aside(self, wording: Wording, column: OrderColumn, mention: Mention) -> Phrase | None:
        """For a column that the action has no use for. The engine explains some; a known fact is harmless."""
        if name_key(mention.value) in self._facts and column.name in ("Mage", "Unit", "Vessel", "Magic"):
            return Phrase(0, cost=Cost.SLIGHT)
        if wording.cue is not Cue.PHRASE or (wording.is_bare and mention.sense is not Sense.AREA):
            return None
        if column.misplaced:
            return Phrase(0, column.name, mention.value, Cost.WORD_LEFT_OUT)
        return Phrase(0, cost=Cost.THING_LEFT_OUT + Cost.SLIGHT, is_left_out=True)

    def _new_name(self, wording: Wording, column: OrderColumn, name: Mention) -> Phrase | None:
        is_quoted = name.sense is Sense.QUOTED
        is_cued = wording.is_quoted or (wording.cue is Cue.PHRASE and not wording.is_bare)
        is_needed = column.name in self._needed
        if (column.speech.looked_up and (is_needed or column.name != "Name")) or self._is_a_power(column):
            is_subject = column.name == "Mage" and 0 <= self._verb.start - name.end <= 1
            is_placed = is_cued or is_subject or (is_needed and column.name != "Mage" and name.start > self._verb.start)
            has_known = column.name not in ("Mage", "Target") and self._mentions.of(column.speech.senses & ~_NAMES)
            is_name = is_quoted or (name.is_exact and not has_known and (is_cued or not name.is_faint))
            cost: int = Cost.MISFIT if is_quoted and is_cued else Cost.STRANGER
            is_likely = is_placed and is_name and wording.cue is not Cue.GUESS
            return Phrase(0, column.name, name.value, cost, is_stranger=True) if is_likely else None
        is_sole_need = self._action is not None and column.name in self._action.needs
        if not (is_sole_need or is_quoted or column.speech.prose) and self._is_story(wording, column, name):
            return None
        if wording.is_bare and not is_cued and not self._is_bare_place(column, name, is_sole_need=is_sole_need):
            return None
        is_plain_note = column.speech.prose and name.is_exact
        is_doubtful = not (is_cued or (is_quoted and is_needed)) or (name.is_doubtful and not is_plain_note)
        is_doubtful |= column.name == "Phase" and not is_quoted and wording.before == ("in",)
        cost = Cost.STRANGER if is_doubtful else Cost.SLIGHT if is_quoted else Cost.NEW_NAME
        cost += (column.name == "Phase" and is_doubtful) + (not name.is_exact) * Cost.MISFIT
        cost -= Sense.VESSEL in self._wanted(column) and self._words.key(name.end - 1) not in LANDMARKS
        if wording.is_bare and not is_cued:
            cost = Cost.WORD_LEFT_OUT * (name.end - name.start) - (not name.is_faint)
        return Phrase(0, column.name, name.value, cost, is_doubtful)

    def _is_bare_place(self, column: OrderColumn, name: Mention, *, is_sole_need: bool) -> bool:
        """Whether a new name with no word before it may be a place: by its own words, or by ending the line."""
        if column.name != "Place" or name.start < self._verb.start or not name.is_exact:
            return False
        is_last = name.end >= len(self._words) - 1 and self._words.key(name.start - 1) != "of"
        is_wanted = self._verb.fit <= Fit.EVERYDAY if is_sole_need else column.name not in self._needed
        return self._words.key(name.end - 1) in LANDMARKS or (is_last and is_wanted and name.start > 0)

    def _is_story(self, wording: Wording, column: OrderColumn, name: Mention) -> bool:
        """Whether words in small letters are likelier to be story, as in `sits in her tower and casts, to be sure`."""
        if self._words.is_capital(name.end - 1):
            return name.start < self._verb.start and wording.cue is not Cue.PHRASE
        is_weak = (wording.before == ("to",) and name.is_doubtful) or (
            column.name == "Phase" and wording.before == ("in",)
        )
        is_weak |= wording.cue is not Cue.PHRASE and (name.is_doubtful or Sense.VESSEL not in self._wanted(column))
        return name.start < self._verb.start or (name.is_faint and is_weak)

    def _is_a_power(self, column: OrderColumn) -> bool:
        return column.name == "Target" and Sense.POWER in self._wanted(column)

    def _is_inside_a_word(self, position: int) -> bool:
        return self._words.keys[position] in (";", "-") and not self._words.is_gap(position + 1)

    def _after_header(self, wording: Wording, column: OrderColumn, start: int) -> Iterator[Phrase]:
        """A quotation is the value to the letter. Other text is, unless it holds a value that the column knows."""
        words = self._words
        end = start
        stops = (";", "|") if column.speech.prose else (";", "|", ",", "(", "[", "->", "-")
        while end < len(words) and (
            end == start
            or not ((words.keys[end] in stops and not self._is_inside_a_word(end)) or _is_header_at(words, end))
        ):
            end += 1
        while end > start and words.key(end - 1) in (",", ".", ";", "|"):
            end -= 1
        quotation = words.quotation(start)
        if end == start or (quotation is not None and end == start + 1):
            yield Phrase(end, column.name if end > start else "", quotation or "")
            return
        values = [] if column.speech.prose else list(self._values(wording, column, start))
        for mention in values:
            if mention.sense not in _NAMES:
                yield Phrase(mention.end, column.name, mention.value, not mention.is_exact, mention.is_doubtful)
        is_mixed = end > start + 1 and not self._mentions.known.isdisjoint(range(start, end))
        is_hedged = any(self._mentions.at(at, Sense.CONDITION) for at in range(start, end)) and column.name != "If"
        is_doubtful = is_hedged or (is_mixed and not column.speech.prose)
        cost = Cost.NONE if column.speech.prose and not is_hedged else Cost.STRANGER + is_doubtful * Cost.GUESS
        yield Phrase(end, column.name, words.text(start, end), cost, is_doubtful)


@cache
def _senses(general: Sense, wanted: Sense, is_bare: bool, is_quoted: bool) -> Sense:
    if is_quoted:
        return Sense.QUOTED
    senses = general | wanted | (Sense.QUOTED if Sense.NEW in general else Sense.NOTHING)
    return senses & ~_NEEDS_A_CUE if is_bare else senses
