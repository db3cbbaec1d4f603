"""Why a line that has the makings of an order is none: it is a negation, a question, a tale or another's deed.

These lists only withhold suggestions. What keeps a line from running is that one of its words is not accounted for.
"""

from collections.abc import Collection

from loe.engine.orders.sentences.mentions import Mentions
from loe.engine.orders.sentences.verbs import Fit, Verb
from loe.engine.orders.sentences.words import ARTICLES, BREAKS, Words, word_set
from loe.engine.orders.speech import Sense

_TAKING_BACK = word_set(
    "cancel cancels cancelled canceled cancelling ignore ignored disregard scratch scrapped rescind rescinded "
    "retract retracted revoke revoked withdrawn superseded obsolete outdated postponed postpone nevermind nvm jk "
    "kidding joke joking sike example eg hypothetically hypothetical suppose imagine maybe perhaps possibly probably "
    "tbd tbc tentative tentatively provisional unconfirmed unsure undecided idk dunno thinking considering consider "
    "debating tempted wondering alternatively whichever rumour rumor rumours rumors reportedly apparently allegedly"
)
"""Words that take back an order, wherever in its line they stand."""
_PUTTING_OFF = word_set(
    "strike struck void might idea option later soon eventually someday tomorrow future ago yesterday previous "
    "previously earlier already formerly"
)
"""Those that do so in its own clause, or in a short one."""
_DENIALS = word_set("no never neither nor nobody none nothing")
NEGATIONS = _DENIALS | word_set(
    "not nope nah cannot don't dont doesn't doesnt didn't didnt won't wont can't cant shan't isn't isnt aren't "
    "wasn't shouldn't wouldn't couldn't mustn't haven't hasn't"
)
_UNREAL = word_set(
    "would could can may did does was were had how what why who where which whether they their enemy enemies you "
    "plan plans planning planned hope hopes hoping wish meant wanted threaten threatens refuse refuses declines "
    "stop stops halt cease ceases avoid skip forget forgot delay hold without instead rather reminder remind "
    "demands asks says said claims suggests proposes requests expects insists heard think thought tried fails "
    "failed unable pretends dreams promise promises promised used someone costs"
)
"""Words that make something else of the verb that they stand before."""
_STATES = word_set(
    "is are has have had know knows keep keeps hold holds save saves stay stays remain remains cost costs owe owes "
    "need needs own owns carries ask asks demand demands thanks total left balance income upkeep available -"
)
"""Words that make a statement of a line with no verb, or with its verb for a subject."""
_VAGUE = word_set("some few many several half most about around roughly approximately approx rest remaining enough k")
_ASKING = word_set("will shall should is are am do does can could would may")
_OF_THE_ORDER = word_set("this that order yet sure process run actually happening final official wait way mind")
_TIMES = word_set("month months turn year time week round")
RETRACTIONS = _TAKING_BACK | _PUTTING_OFF | {"or", "either"}
UNSAFE = RETRACTIONS | NEGATIONS | _UNREAL | _TIMES
UNSAFE |= word_set("last next every per monthly but only again double triple each max always forever permanent")
UNSAFE |= word_set("secret purpose earnest advance person")
"""Words that could change an order, and so are never taken for a slip, a Note or part of a name."""
_SHORT_CLAUSE = 4


class Objector:
    """Judges a line by the words that its best reading leaves out."""

    def __init__(self, words: Words, mentions: Mentions, verb: Verb, left_out: Collection[int]) -> None:
        self._words = words
        self._mentions = mentions
        self._verb = verb
        self._left_out = left_out

    def objection(self) -> str:
        """Say why the line is no order, in words that follow it. Empty if it may be one."""
        words, verb = self._words, self._verb
        is_perfect = words.key(verb.start - 1) in ("have", "has", "i've", "we've")
        if verb.fit is Fit.PAST or (is_perfect and words.key(verb.start) in ("cast", "put", "set")):
            return "tells of the past"
        if self._is_a_question():
            return "asks a question"
        for at in self._left_out:
            if self._begins_another(at):
                return "holds more than one order"
            if self._denies(at) or self._hedges(at) or self._is_unreal(at):
                return f"may not be meant as an order, to judge by '{words.text(at, at + 1)}'"
        return "tells what another power does" if self._is_anothers() else ""

    def _clause(self, position: int) -> range:
        def is_inside(at: int) -> bool:
            return self._words.key(at) not in ("", "and", "but", "so", *BREAKS)

        start, end = position, position + 1
        while is_inside(start - 1):
            start -= 1
        while is_inside(end):
            end += 1
        return range(start, end)

    def _is_read(self, at: int) -> bool:
        """Whether the word there is one that the order has taken up."""
        key = self._words.key(at)
        return key[:1].isalnum() and key not in ARTICLES and at not in self._left_out

    def _is_counted(self, at: int) -> bool:
        return at < len(self._words) and bool(self._mentions.senses[at] & (Sense.UNIT | Sense.RESOURCE))

    def _is_a_question(self) -> bool:
        words, known = self._words, self._mentions.known
        has_subject = words.key(1) in ("i", "we", "it", "you") or (1 in known and words.key(0) != "should")
        is_inverted = words.key(0) in _ASKING and 0 not in known and has_subject
        return is_inverted or any(words.keys[at] == "?" for at in self._left_out)

    def _begins_another(self, at: int) -> bool:
        words, known = self._words, self._mentions.known
        is_listed = (at in known or self._is_counted(at)) and "and" in words.keys[max(at - 3, 0) : at]
        is_later = at > self._verb.start and not words.is_bracketed(at) and (is_listed or words.keys[at] == "then")
        return is_later or (words.keys[at] == "and" and {at - 1, at + 1} <= known)

    def _denies(self, at: int) -> bool:
        """Whether it is a negation of the order or of a part of it, and not of the story around it."""
        words, key = self._words, self._words.keys[at]
        if key in ("without", "except") or (key == "from" and self._mentions.at(at + 1, Sense.PLACE)):
            return self._is_read(at + 1)
        if key not in NEGATIONS:
            return False
        clause = self._clause(at)
        is_short = len(clause) <= (_SHORT_CLAUSE // 2 if key in _DENIALS else _SHORT_CLAUSE)
        is_of_the_order = at < self._verb.start < clause.stop or self._is_read(at + 1) or self._is_counted(at + 1)
        return is_short or is_of_the_order or not _OF_THE_ORDER.isdisjoint(words.keys[clause.start : clause.stop])

    def _hedges(self, at: int) -> bool:
        """Whether it puts the order off, offers a choice, sets a condition or leaves a figure open."""
        key, following = self._words.keys[at], self._words.key(at + 1)
        if key in _PUTTING_OFF or (key in ("last", "next", "other") and following in _TIMES):
            return self._verb.start in (clause := self._clause(at)) or len(clause) <= _SHORT_CLAUSE
        if key in ("or", "either"):
            return self._is_read(at - 1) or self._is_read(at + 1) or self._words.key(at - 1) in BREAKS
        if key in _VAGUE:
            return following[:1].isdigit() or self._is_counted(at + 1) or self._is_counted(at + 2)
        is_condition = key == "if" and self._words.key(at - 1) != "as"
        is_condition |= any(not each.is_doubtful for each in self._mentions.at(at, Sense.CONDITION))
        return is_condition or key in _TAKING_BACK

    def _is_unreal(self, at: int) -> bool:
        words, verb, key = self._words, self._verb, self._words.keys[at]
        if key not in _UNREAL and key not in _STATES and not key.endswith("ed"):
            return False
        is_subject = verb.start <= 1 and (words.keys[0].endswith("ing") or words.keys[0] == "to")
        if verb.fit is Fit.NONE or (is_subject and 0 not in self._mentions.known and verb.start in self._clause(at)):
            return True
        return key in _UNREAL and at < verb.start < self._clause(at).stop

    def _is_anothers(self) -> bool:
        """Whether another power gives, or is the subject of the verb's clause."""
        words, verb = self._words, self._verb
        clause = self._clause(verb.start)
        for power in self._mentions.of(Sense.POWER):
            if words.key(power.start - 1) == "from" and power.start - 1 in self._left_out:
                return True
            is_object = not {"to", "with", "for", "of", "against"}.isdisjoint(words.keys[clause.start : power.start])
            is_object |= words.key(verb.start) in ("gets", "receives", "trade")
            if is_object or not clause.start <= power.start < power.end <= verb.start:
                continue
            is_acting = power.start == clause.start and power.end in self._left_out
            if is_acting or not any(map(self._is_own, range(power.end, verb.start))):
                return True
        return False

    def _is_own(self, at: int) -> bool:
        is_named = self._mentions.senses[at] & (Sense.MAGE | Sense.OWN_POWER)
        return bool(is_named) or self._words.keys[at] in ("we", "i", "our", "my")
