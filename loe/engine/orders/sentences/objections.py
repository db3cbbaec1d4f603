"""Why a line that has the makings of an order is none: it is a negation, a question, a tale or another's deed.

Objections withhold suggestions. What keeps any other line from running is that one of its words is not accounted for.

They are found in a sketch of the line, where names are tags and what the order has taken up is in capitals:
`maybe Ysolde casts D3 at Oshkai` is `maybe <OWN> <VERB> <THING> <THING> AT <POWER>`.
"""

import re
from collections.abc import Container, Iterable
from functools import lru_cache

from loe.engine.orders.sentences import vocabulary
from loe.engine.orders.sentences.mentions import Mentions
from loe.engine.orders.sentences.wordings import Fit, SpokenVerb
from loe.engine.orders.speech import Sense

_TAGS = (
    (Sense.NUMBER, "<number>"),
    (Sense.NAMED | Sense.MAGIC, "<thing>"),
    (Sense.PLACE, "<place>"),
    (Sense.POWER, "<power>"),
    (Sense.MAGE | Sense.OWN_POWER, "<own>"),
)


def _any(words: Iterable[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, sorted(words)))}) "


_CLAUSE = r"(?:(?!(?i:and|but|so) )[^, ]+ ){0,20}"
_SUBJECT = r"(?:(?!(?i:and|but|so|we|i|our|my|<own>) )[^, ]+ ){0,20}"
_NO_PREPOSITION = r"(?:(?!(?i:to|from|with|for|of|against) )[^, ]+ ){0,9}"
_START = r"(?:(?<=^ )|(?i:,|and|but|so) )"
_NO = _any(vocabulary.NEGATIONS)
_THIS = f"(?i:{_any(vocabulary.OF_THE_ORDER)})"
_STATE = rf"(?:{_any(vocabulary.UNREAL | vocabulary.STATES)}|[a-z]+ed )"
_OBJECTIONS = {
    "tells of the past": (r"<PAST>|(?i:has|had|have|i've|we've) <VERB> (?:CAST|PUT|SET) ",),
    "asks a question": (
        rf"\? |(?<=^ )(?i:{_any(vocabulary.ASKING)}(?:i|we|it|you|<\w+>)|(?:should|if) (?:i|we|<own>) <verb>) ",
    ),
    "holds more than one order": (
        r"<VERB> .*(?i:and) (?:[^ ]+ ){0,2}<(?:own|thing)>",
        r"<VERB> .*(?:then |<verb> (?:[^ ]+ ){0,2}<thing>|(?i:and) <verb> <NUMBER>)",
        r"(?i:<(?!number)\w+>) and (?i:<\w+>)|<own> <VERB> .*<OWN>|<OWN> <VERB> .*(?i:with) <own>",
    ),
    "may not be meant as an order": (
        _any(vocabulary.RETRACTIONS),
        rf"{_NO}(?:[A-Z<]|{_CLAUSE}(?:<VERB>|{_THIS}))|{_THIS}{_CLAUSE}{_NO}",
        rf"{_START}(?=(?:[^, ]+ ){{1,3}}(?:,|$)){_CLAUSE}{_NO}|{_NO}(?:,|$)",
        r"<(?:number|thing)> (?:(?i:of) (?:\w+ )?<NUMBER>|day |[a-z]+ (?:, )?<THING>)",
        r"(?:wrote|said|quote|scouts|spies) .*<VERB>",
        rf"(?i:last|next|other) {_any(vocabulary.TIMES)}|(?i:e , g )",
        r"(?:<OWN>|I|WE) (?:IS |AM |ARE )?(?!do|make)(?:[a-z']+ ){1,2}(?<!and )(?:(?i:to) <VERB>|<VERB> ING)",
        r"(?:without|except) [A-Z<]|from (?i:<place>|<power>)|(?<!as )(?:if|unless) ",
        rf"{_any(vocabulary.VAGUE)}(?:[^ ]+ )?(?i:<number>|<thing>)",
        rf"{_any(vocabulary.UNREAL)}{_CLAUSE}<VERB>",
        rf"(?<=^ )(?!.*<VERB>)(?:.* )?{_STATE}",
        rf"(?<=^ )(?:(?i:to) <VERB>|<VERB> ING) {_CLAUSE}{_STATE}",
    ),
    "says more of when or how much than is understood": (
        rf"(?<!<number> )(?<!/ )(?<!per ){_any(vocabulary.MEASURES)}|<number> more ",
        r"<NUMBER> <THING> (?:each|apiece|(?i:(?:a|per) (?:unit|batch))) ",
        r"(?i:unit (?:price|cost)|per unit) (?:\S+ )?<NUMBER>",
    ),
    "tells what another power does": (
        r"(?:<VERB> [A-Z]+|(?i:to)) (?:us|me) .*<POWER>|<POWER> .*(?:<VERB> [A-Z]+|(?i:to)) (?:us|me) ",
        rf"{_START}(?i:the )?<power> (?:<power> )*[a-z]+ {_CLAUSE}<VERB>",
        rf"{_START}{_NO_PREPOSITION}(?i:<power>) {_SUBJECT}<VERB> (?!GETS|RECEIVES|TRADE )",
    ),
}
_PATTERNS = {why: re.compile(f"(?<= )(?:{'|'.join(forms)})") for why, forms in _OBJECTIONS.items()}


def objection(mentions: Mentions, verb: SpokenVerb, left_out: Container[int]) -> str:
    """Say why the line is no order, in words that follow it. Empty if it may be one."""
    words = mentions.words
    tokens = ["," if key in vocabulary.BREAKS and at not in left_out else key for at, key in enumerate(words.keys)]
    for senses, tag in _TAGS:
        for name in mentions.of(senses):
            if not name.is_faint or name.sense & Sense.UNIT or name.start not in left_out:
                tokens[name.start : name.end] = [tag] * (name.end - name.start)
    for other in mentions.sure_verbs:
        if other.start in left_out and other.start > verb.start:
            tokens[other.start] = "<verb>"
    if verb.fit is not Fit.NONE:
        key = words.keys[verb.start]
        tokens[verb.start] = "<past>" if verb.fit is Fit.PAST else f"<verb> {'ing' if key.endswith('ing') else key}"
    sketch = " ".join(token if at in left_out else token.upper() for at, token in enumerate(tokens))
    return _objection_to(sketch)


@lru_cache(maxsize=1024)
def _objection_to(sketch: str) -> str:
    return next((why for why, pattern in _PATTERNS.items() if pattern.search(f" {sketch} ")), "")
