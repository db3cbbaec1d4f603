"""The phrases that a line's words can make in an order of one action, each with how unlikely it is."""

from collections.abc import Iterator
from enum import Enum, IntEnum, auto
from typing import NamedTuple

from loe.engine.orders.actions import ACTIONS
from loe.engine.orders.order import COLUMNS
from loe.engine.orders.sentences.lexicon import Mention
from loe.engine.orders.sentences.mentions import Mentions
from loe.engine.orders.sentences.vocabulary import ARTICLES, BREAKS, FORCES, HARMLESS, IDLE_ENDINGS, PLACES, UNSAFE
from loe.engine.orders.sentences.wordings import Cue, Fit, SpokenVerb, Wording, is_header_at, wordings_for
from loe.engine.orders.speech import Sense
from loe.rules.text import name_key

_CLAIMED = "Claimed cost"
_ANY_ACTION = frozenset(column.name for column in COLUMNS.values() if column.any_action)
_NAMES = Sense.NEW | Sense.QUOTED
_ENOUGH_SIGNS = 3
_VALUES = Sense.MONTH | Sense.AREA | Sense.SIZE | Sense.NUMBER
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


class Flaw(Enum):
    """What keeps a phrase from being plain."""

    DOUBTED = auto()
    LEFT_OUT = auto()
    STRANGER = auto()
    """It is a name that must exist and is not known, which is for the engine to refuse."""


class Phrase(NamedTuple):
    """Words up to `end` that give a column its value or, with no column, add nothing."""

    end: int
    column: str = ""
    value: str = ""
    cost: int = 0
    flaw: Flaw | None = None


class PhraseFinder:
    """For one line, read with one verb."""

    def __init__(self, mentions: Mentions, verb: SpokenVerb) -> None:
        action = ACTIONS[verb.action]
        self._words, self._mentions, self._verb = mentions.words, mentions, verb
        self._wordings, self._wants, self._needs = wordings_for(verb.action), action.idiom.wants, action.needs
        self._needed = {column for choice in action.choices for column in choice}
        self._taken = _ANY_ACTION | action.columns

    def at(self, start: int) -> list[Phrase]:
        """Return each phrase that could start there. One with a slip in it is doubtful, unless it is a new name."""
        words, verb = self._words, self._verb
        if start == verb.start < verb.end:
            return [Phrase(verb.end, cost=Cost.MISFIT, flaw=Flaw.DOUBTED) if start in words.slips else Phrase(verb.end)]
        phrases = []
        for phrase in (*self._wordless_at(start), *self._worded_at(start)):
            is_as_typed = phrase.column and words.slips and phrase.value in words.text(start, phrase.end)
            if is_as_typed or phrase.flaw is Flaw.LEFT_OUT or words.slips.isdisjoint(range(start, phrase.end)):
                phrases.append(phrase)
            elif phrase.column and not (phrase.column == "Options" and words.key(start - 1) in ARTICLES):
                phrases.append(phrase._replace(cost=phrase.cost + Cost.NEW_NAME, flaw=Flaw.DOUBTED))
        return [phrase for phrase in phrases if not start < verb.start < phrase.end]

    def _wordless_at(self, start: int) -> Iterator[Phrase]:
        """A dash that touches a figure may be a minus, and `and` before a name may bring in a second order."""
        words, mentions, verb, key = self._words, self._mentions, self._verb, self._words.keys[start]
        is_minus = key == "-" and not words.is_gap(start + 1) and words.key(start + 1).isdigit()
        is_and = key == "and" and start + 1 + (words.key(start + 1) in ARTICLES) not in mentions.known
        is_a_label = start == 0 and key in HARMLESS and words.key(1) == ":" and not mentions.at(0, Sense.NAMED)
        if is_a_label and all(each.start for each in mentions.verbs):
            yield Phrase(1, cost=Cost.SLIGHT)
        if is_and or key == "->" or (key in _PASSED_OVER and not is_minus):
            yield Phrase(start + 1, cost=Cost.NEW_NAME if key == "->" else Cost.NONE)
        for each in mentions.at(start, Sense.SUM | (Sense.OWN_POWER if start < verb.start else 0)):
            is_sum = each.sense is Sense.SUM
            yield Phrase(each.end, cost=Cost.STRANGER, flaw=Flaw.LEFT_OUT) if is_sum else Phrase(each.end, cost=1)
        for remark in mentions.at(start, Sense.REMARK) if start > verb.start else ():
            # Where the player may name the price, it is no mere remark.
            if not remark.is_faint or "Amount" not in self._taken - self._needed:
                yield Phrase(remark.end, cost=Cost.NEW_NAME)
        for echo in mentions.verbs:
            # `makes an enchantment` has one verb in two parts, but `marches and withdraws` may be two orders.
            if (echo.start, echo.action) == (start, verb.action) and verb.fit <= echo.fit < Fit.PAST:
                earlier, later = (verb, echo) if start > verb.start else (echo, verb)
                is_plain = later.fit is Fit.OWN or earlier.fit is Fit.LOOSE
                yield Phrase(echo.end) if is_plain else Phrase(echo.end, cost=Cost.MISFIT, flaw=Flaw.DOUBTED)
        is_the_verb = any(sure.start == start for sure in mentions.sure_verbs[:1])
        is_weighty = is_the_verb or start in mentions.known or mentions.at(start, Sense.CONDITION | Sense.NUMBER)
        yield Phrase(start + 1, cost=Cost.THING_LEFT_OUT if is_weighty else Cost.WORD_LEFT_OUT, flaw=Flaw.LEFT_OUT)

    def _worded_at(self, start: int) -> Iterator[Phrase]:
        words, verb = self._words, self._verb
        senses = self._mentions.senses_at[start]
        senses |= Sense.PROSE if senses or "Note" in self._wants else Sense.NOTHING
        bare = [wording for wording in self._wordings[""] if wording.senses & senses]
        for wording in (*self._wordings.get(words.keys[start], ()), *bare):
            end = start + len(wording.before)
            if not words.has(start, wording.before):
                continue
            if wording.column in ("", "Action"):
                if wording.cue is not Cue.OPENING or start < verb.start:
                    yield Phrase(end, cost=words.keys[start] in ("a", "an"))
            elif wording.cue is Cue.WHOLE:
                is_a_price = "Amount" not in self._needed or not {"(", "["}.isdisjoint(words.keys[:start])
                is_a_rate = wording.column == "Repeat" and is_a_price and self._mentions.at(start - 1, Sense.RESOURCE)
                if not is_a_rate and (wording.column != "Quantity" or start > verb.start or len(wording.before) > 1):
                    yield Phrase(end, wording.column, wording.value, Cost.SLIGHT + (wording.column == "Options"))
            elif wording.cue is Cue.HEADER:
                yield from self._after_header(wording, end)
            else:
                for mention in self._values(wording, end):
                    if words.has(mention.end, wording.after) and (phrase := self._phrase(wording, mention)):
                        yield phrase._replace(end=mention.end + len(wording.after)) if wording.after else phrase

    def _values(self, wording: Wording, start: int) -> list[Mention]:
        """An article may come first; but a new name has its own, and `a` before a unit is a count."""
        mentions, key = self._mentions, self._words.key(start)
        found = mentions.at(start, wording.senses)
        if wording.before and key in ARTICLES:
            barred = Sense.NEW if key == "the" else Sense.NEW | Sense.UNIT if key in ("a", "an") else Sense.NOTHING
            found += mentions.at(start + 1, wording.senses & ~barred)
        if wording.senses & Sense.PROSE and start > self._verb.start:
            found += mentions.prose_at(start)
        return found

    def _phrase(self, wording: Wording, mention: Mention) -> Phrase | None:
        column, verb = wording.column, self._verb
        is_labelled = column == "Target" and self._words.key(mention.end) == ":"
        if wording.is_bare and verb.fit is Fit.NONE and column in ("Target", "Note") and not is_labelled:
            return None
        if not mention.sense & _NAMES:
            return self._known(wording, mention) if column in self._taken else self._aside(wording, mention)
        if column not in self._taken or is_header_at(self._words, mention.end - 1):
            return None
        is_a_power = column == "Target" and self._wants.get(column, 0) & Sense.POWER
        must_exist = is_a_power or (COLUMNS[column].speech.looked_up and (column != "Name" or column in self._needed))
        return self._stranger(wording, mention) if must_exist else self._new_name(wording, mention)

    def _known(self, wording: Wording, mention: Mention) -> Phrase | None:
        """A column that the action can do without takes only what plainly suits it."""
        column, verb, is_needed = wording.column, self._verb, wording.column in self._needed
        is_stranger = bool(mention.sense & Sense.AMOUNT) and not mention.is_exact
        is_misfit = column in self._wants and not mention.sense & self._wants[column]
        before = self._words.key(mention.start - 1) if wording.is_bare else ""
        is_remark = (column, before) == ("Target", "of") or (column == "Amount" and before in (*BREAKS, "@", "at", "="))
        if column == _CLAIMED:
            is_a_clause = before in BREAKS and self._words.key(mention.end) in ("", *BREAKS)
            is_remark = mention.start < verb.start or (wording.is_bare and wording.cue is Cue.HINT and not is_a_clause)
        is_remark |= wording.is_bare and (column, mention.sense) == ("Name", Sense.SPELL)
        is_remark |= is_misfit and (wording.is_bare or wording.cue is not Cue.PHRASE)
        is_remark |= wording.is_bare and column == "Month" and mention.value.islower() and mention.is_faint
        is_remark |= mention.sense is Sense.POWER and self._mentions.ends_a_place(mention.end)
        if not is_needed and (is_stranger or is_remark):
            return None
        # After a spell's name, `M3` is no level of magic; and without a Delivery, a month can mean only one thing.
        is_the_month = column == "Month" and wording.is_bare and "Delivery" not in self._taken
        is_the_month &= self._words.keys[mention.start] != "m" or bool(self._mentions.senses & Sense.SPELL)
        is_guess = wording.cue is Cue.GUESS and not (is_the_month and mention.start > verb.start)
        is_doubtful = mention.is_doubtful or is_guess or self._is_suspect(wording, mention)
        is_doubtful |= (is_misfit and verb.fit is not Fit.OWN) or (mention.is_faint and wording.is_bare > is_needed)
        cost = Cost.GUESS if is_doubtful else int(wording.cue is Cue.HINT and not is_needed)
        cost += Cost.STRANGER if is_stranger else not mention.is_exact
        cost += column == "Mage" and wording.is_bare and mention.start > verb.start
        if is_misfit:
            cost += Cost.MISFIT if verb.fit is Fit.OWN else Cost.THING_LEFT_OUT
        flaw = Flaw.STRANGER if is_stranger else Flaw.DOUBTED if is_doubtful else None
        return Phrase(mention.end, column, mention.value, cost, flaw)

    def _is_suspect(self, wording: Wording, mention: Mention) -> bool:
        """Whether the words may well do another job: a Target that owns something or acts, a cost that is a price."""
        if wording.column == "Target":
            is_owner = "'" in self._words.keys[mention.end - 1] and not mention.is_exact
            return is_owner or (wording.is_bare and mention.start < self._verb.start)
        earlier = self._words.keys[: mention.start]
        if wording.column == "Amount" and "Amount" not in self._needed:
            return wording.is_bare and "".join(earlier[-1:]).isdigit() and "x" not in earlier
        is_claim = wording.column == _CLAIMED and wording.cue is Cue.HINT
        is_a_price = "Amount" in (self._needed if {"(", "["}.intersection(earlier) else self._taken)
        return is_claim and (is_a_price or "geode" in name_key(mention.value))

    def _aside(self, wording: Wording, mention: Mention) -> Phrase | None:
        """For a column that the action has no use for. A known fact is harmless; the engine explains some others."""
        if wording.column in ("Mage", "Unit", "Vessel", "Magic") and name_key(mention.value) in self._mentions.facts:
            return Phrase(mention.end, cost=Cost.SLIGHT)
        is_plain = wording.cue is Cue.PHRASE and (mention.sense is Sense.AREA or not wording.is_bare)
        if is_plain and COLUMNS[wording.column].misplaced:
            return Phrase(mention.end, wording.column, mention.value, Cost.WORD_LEFT_OUT)
        return None

    def _stranger(self, wording: Wording, name: Mention) -> Phrase | None:
        """A name that must exist and is not known is passed on, if it stands where one should and no known one does."""
        column, is_cued = wording.column, wording.cue is Cue.PHRASE and not wording.is_bare
        if column == "Mage":
            is_placed = 0 <= self._verb.start - name.end <= 1
        else:
            is_placed = column in self._needed and name.start > self._verb.start
        rivals = self._mentions.of(Sense.NOTHING if column == "Target" else wording.senses & ~_NAMES)
        has_rival = any(column != "Mage" or rival.start < self._verb.start for rival in rivals)
        is_quoted = name.sense is Sense.QUOTED
        is_name = is_quoted or (name.is_exact and not has_rival and (is_cued or not name.is_faint))
        if not (is_name and (is_cued or is_placed)) or wording.cue is Cue.GUESS:
            return None
        cost = Cost.MISFIT if is_quoted and is_cued else Cost.STRANGER
        return Phrase(name.end, column, name.value, cost, Flaw.STRANGER)

    def _new_name(self, wording: Wording, name: Mention) -> Phrase | None:
        """A place, a vessel or a target may be new, if there are signs enough that the words are no story.

        It is sure only if it is written as a name, after its column's own word.
        """
        column, words, is_quoted = wording.column, self._words, name.sense is Sense.QUOTED
        keys, cue = words.keys[name.start : name.end], " ".join(wording.before)
        suits = "Target" if not FORCES.isdisjoint(keys) else "Place" if not PLACES.isdisjoint(keys) else ""
        if not suits and keys[0] == "the" and keys[-1].endswith("s") and not name.is_faint and cue == "on":
            suits, name = "Target", name._replace(is_doubtful=True)
        is_cued = (wording.cue is Cue.PHRASE or (suits == column and cue in ("in", "on"))) and not wording.is_bare
        is_wanted = column in (*self._needs, "Note") or bool(self._wants.get(column, 0) & Sense.VESSEL)
        is_set_off = words.key(name.end) in ("", *BREAKS, *IDLE_ENDINGS) or bool(self._mentions.at(name.end, _VALUES))
        if is_quoted and (is_cued or (column in self._needed and cue)):
            return Phrase(name.end, column, name.value, Cost.SLIGHT)
        # As a Target, a place would escape the rules of distance.
        is_astray = {
            "Target": suits == "Place" or (not suits and (cue == "on" or name.is_faint)),
            "Place": suits == "Target" and not is_wanted,
            "Phase": not is_cued,
        }.get(column)
        is_early = name.start < self._verb.start and not (is_cued and is_set_off and not name.is_doubtful)
        if is_astray or is_early or (wording.is_bare and column != "Place"):
            return None
        is_plain = not name.is_doubtful or (name.is_exact and column in ("Note", "Vessel"))
        is_landmark = column == "Place" and keys[-1] in PLACES and len(keys) > 1 and words.is_capital(name.end - 1)
        if is_landmark and is_set_off and UNSAFE.isdisjoint(keys):
            is_cued |= words.key(name.start - 1) in (",", ";", "|", "-") if wording.is_bare else cue in ("to", "across")
        if is_cued and is_plain and (column, cue) != ("Phase", "in"):
            return Phrase(name.end, column, name.value, Cost.NEW_NAME)
        before = name.start - 1
        has_article = keys[0] in ARTICLES or words.key(before) in ("of", *ARTICLES)
        is_a_cell = words.key(before) in BREAKS - {"."} or before in (*self._mentions.known, self._verb.start)
        is_a_cell |= any(area.end == name.start for area in self._mentions.of(Sense.AREA | Sense.SIZE))
        is_a_town = column == "Place" and cue != "to" and not has_article and (is_a_cell or not wording.is_bare)
        signs = sum((is_cued and cue not in ("in", "to"), not wording.is_bare, is_set_off, is_wanted, is_a_town))
        signs += (suits == column) + (not name.is_faint)
        cost = Cost.STRANGER * (len(keys) if name.is_faint or wording.is_bare else 1) + _ENOUGH_SIGNS - signs
        cost += Cost.NONE if name.is_exact else Cost.WORD_LEFT_OUT
        return Phrase(name.end, column, name.value, cost, Flaw.DOUBTED) if signs >= _ENOUGH_SIGNS else None

    def _after_header(self, wording: Wording, start: int) -> Iterator[Phrase]:
        """A quotation is the value to the letter. Other text is, unless it holds a value that the column knows."""
        words, mentions, column = self._words, self._mentions, wording.column
        is_prose = COLUMNS[column].speech.prose
        stops = (";", "|") if is_prose else (";", "|", ",", "(", "[", "->", "-")
        end = next((at for at in range(start + 1, len(words)) if self._ends_a_value(at, stops)), len(words))
        while end > start and words.key(end - 1) in (",", ".", ";", "|"):
            end -= 1
        if end <= start or (end == start + 1 and words.quotation(start) is not None):
            yield Phrase(max(start, end), column, words.quotation(start) or "")
            return
        for known in () if is_prose else self._values(wording._replace(senses=wording.senses & ~_NAMES), start):
            flaw = Flaw.DOUBTED if known.is_doubtful else None
            yield Phrase(known.end, column, known.value, not known.is_exact, flaw)
        is_hedged = column != "If" and any(mentions.at(at, Sense.CONDITION) for at in range(start, end))
        is_one_name = end == start + 1 or any(name.end == end for name in mentions.at(start, Sense.PLACE | Sense.UNIT))
        if is_hedged or not (is_prose or is_one_name or mentions.known.isdisjoint(range(start, end))):
            yield Phrase(end, column, words.text(start, end), Cost.STRANGER + Cost.GUESS, Flaw.DOUBTED)
        else:
            yield Phrase(end, column, words.text(start, end), Cost.NONE if is_prose else Cost.STRANGER)

    def _ends_a_value(self, at: int, stops: tuple[str, ...]) -> bool:
        key = self._words.keys[at]
        return is_header_at(self._words, at) or (key in stops and (key not in (";", "-") or self._words.is_gap(at + 1)))
