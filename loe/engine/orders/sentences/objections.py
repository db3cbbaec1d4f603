"""Why a line that has the makings of an order is none: it is a negation, a question, a tale or another's deed."""

from collections.abc import Collection

from loe.engine.orders.sentences.mentions import Mentions
from loe.engine.orders.sentences.verbs import Fit, Verb
from loe.engine.orders.sentences.words import ARTICLES, BREAKS, Words, word_set
from loe.engine.orders.speech import Sense

RETRACTIONS = word_set(
    "cancel cancels cancelled canceled cancelling ignore ignored disregard scratch scrapped strike struck void "
    "rescind rescinded retract retracted revoke revoked withdrawn superseded obsolete outdated postponed postpone "
    "nevermind nvm jk kidding joke joking sike example eg hypothetically hypothetical suppose imagine "
    "maybe perhaps might possibly probably tbd tbc tentative tentatively provisional unconfirmed unsure undecided "
    "idk dunno thinking considering consider debating tempted wondering idea option alternatively or either whichever "
    "later soon eventually someday tomorrow future ago yesterday previous previously earlier already formerly "
    "rumour rumor rumours rumors reportedly apparently allegedly"
)
"""Words that take back or put off an order, wherever in its line they stand."""
NEGATIONS = word_set(
    "no not never neither nor nobody none nothing nope nah cannot don't dont doesn't doesnt didn't didnt won't wont "
    "can't cant shan't isn't isnt aren't wasn't shouldn't wouldn't couldn't mustn't haven't hasn't"
)
_UNREAL = word_set(
    "would could can may did does was were had how what why who where which whether they their enemy enemies you "
    "plan plans planning planned hope hopes hoping wish meant wanted threaten threatens refuse refuses declines "
    "stop stops halt cease ceases avoid skip forget forgot delay hold without instead rather reminder "
    "demands asks says said claims suggests proposes requests expects insists heard think thought "
    "tried fails failed unable pretends dreams promise promises promised remind used someone costs"
)
"""Words that make something else of the verb that they stand before."""
_STATES = word_set(
    "is are has have had know knows keep keeps hold holds save saves stay stays remain remains cost costs owe owes "
    "need needs own owns carries ask asks demand demands thanks total left balance income upkeep available -"
)
"""Words that make a line with no verb a statement."""
_VAGUE = word_set("some few many several half most about around roughly approximately approx rest remaining enough k")
_ASKING = word_set("will shall should is are am do does can could would may")
_OF_THE_ORDER = word_set("this that order yet sure process run actually happening final official")
_TIMES = word_set("month months turn year time week round")
WARY = RETRACTIONS | NEGATIONS
UNSAFE = (
    WARY
    | _UNREAL
    | _TIMES
    | word_set("last next every per monthly but only again double triple each max always forever permanent")
)
"""Words that could change an order, and so are never taken for a slip or for part of a name."""
_SHORT_CLAUSE = 4


def objection(words: Words, mentions: Mentions, verb: Verb, left_out: Collection[int]) -> str:
    """Say why the line is no order, by the words that its best reading leaves out. Empty if it may be one."""
    if verb.fit is Fit.PAST or (
        words.key(verb.start - 1) in ("have", "has", "i've", "we've")
        and words.key(verb.start) in ("cast", "put", "set")
    ):
        return "tells of the past"
    is_inverted = words.key(0) in _ASKING and (words.key(1) in ("i", "we", "it", "you") or 1 in mentions.known)
    if (is_inverted and (words.key(0), 1 in mentions.known) != ("should", True)) or any(
        words.keys[at] == "?" for at in left_out
    ):
        return "asks a question"
    verb_clause = _clause(words, verb.start)
    is_a_topic = verb.start <= 1 and (words.key(0).endswith("ing") or words.key(0) == "to") and 0 not in mentions.known
    counted = {name.start for name in mentions.of(Sense.UNIT | Sense.RESOURCE)}
    for at in left_out:
        key, following = words.keys[at], words.key(at + 1)
        is_before_verb = at in verb_clause and (at < verb.start or verb.fit is Fit.NONE or is_a_topic)
        is_excepted = key in ("without", "except") or (key == "from" and mentions.at(at + 1, Sense.PLACE))
        if is_excepted and at + 1 < len(words) and at + 1 not in left_out and following not in ARTICLES:
            return f"has a '{key}' that is not understood"
        if key in NEGATIONS and (is_before_verb or _denies(words, at, left_out)):
            return f"has a '{key}' in it"
        is_other_time = key in ("last", "next", "other") and following in _TIMES
        is_tale = (verb.fit is Fit.NONE or (is_a_topic and at in verb_clause)) and (
            key in _STATES or key.endswith("ed")
        )
        is_vague = key in _VAGUE and (following[:1].isdigit() or not counted.isdisjoint((at + 1, at + 2)))
        if key in RETRACTIONS or is_other_time or is_tale or is_vague or (key in _UNREAL and is_before_verb):
            return f"may not be meant as an order, to judge by '{words.text(at, at + 1 + is_other_time)}'"
        if any(not condition.is_doubtful for condition in mentions.at(at, Sense.CONDITION)) or key == "if":
            return "has a condition that is not understood"
        if (_begins_another(words, mentions.known | counted, at) and at > verb.start) or (
            key == "and" and {at - 1, at + 1} <= mentions.known
        ):
            return "holds more than one order"
    return _of_another_power(words, mentions, verb, left_out)


def _begins_another(words: Words, things: set[int], at: int) -> bool:
    is_listed = at in things and "and" in words.keys[max(at - 3, 0) : at] and not words.is_bracketed(at)
    return is_listed or words.keys[at] == "then"


def _clause(words: Words, position: int) -> range:
    ends = [at for at, key in enumerate(words.keys) if key in BREAKS or key in ("and", "but", "so")]
    start = max((at + 1 for at in ends if at < position), default=0)
    return range(start, min((at for at in ends if at > position), default=len(words)))


def _denies(words: Words, at: int, left_out: Collection[int]) -> bool:
    """Whether a negation is of the order or a part of it, and not of the story around it."""
    clause = _clause(words, at)
    is_of_a_part = at + 1 in clause and at + 1 not in left_out and words.key(at + 1) not in ("a", "the")
    return is_of_a_part or len(clause) <= _SHORT_CLAUSE or any(words.keys[each] in _OF_THE_ORDER for each in clause)


def _of_another_power(words: Words, mentions: Mentions, verb: Verb, left_out: Collection[int]) -> str:
    clause = _clause(words, verb.start)
    own = [name.start for name in mentions.of(Sense.MAGE | Sense.OWN_POWER)]
    own += [at for at, key in enumerate(words.keys) if key in ("we", "i", "our", "my")]
    for power in mentions.of(Sense.POWER):
        is_receiver = words.key(verb.start) in ("gets", "receives", "trade")
        is_receiver |= not {"to", "with", "for", "of", "against"}.isdisjoint(words.keys[clause.start : power.start])
        is_subject = power.start in clause and power.end <= verb.start and not is_receiver
        is_giver = words.key(power.start - 1) == "from" and power.start - 1 in left_out
        is_acting = power.start == clause.start and power.end in left_out and "'" not in words.keys[power.end - 1]
        if is_giver or (is_subject and (is_acting or not any(power.end <= at < verb.start for at in own))):
            return "tells what another power does"
    return ""
