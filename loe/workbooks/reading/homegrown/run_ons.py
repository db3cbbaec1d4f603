"""A line that lists several mages or units, as `3x Pikes (TL2, base 1) and 2x Bows (TL2, base 1)` does."""

import re
from collections.abc import Callable, Iterator

from loe.rules.ranks import RANKS
from loe.workbooks.reading.homegrown.phrases import PhraseReader

_ONE_TO_A_THING = re.compile(rf"\b(?:base|(?:{'|'.join(RANKS)})s?)\b", re.IGNORECASE)
_BRACKETS_OR_CUT = re.compile(r"\([^()]*\)|(?P<cut>[,;] (?:and )?| (?:and|&) )")
_MOST_CUTS = 40


def each_thing(text: str, phrases: PhraseReader, is_whole: Callable[[str], bool]) -> Iterator[str]:
    """It is cut only between two whole things, before a name or a count."""
    cuts = [cut for cut in _BRACKETS_OR_CUT.finditer(text) if cut["cut"]]
    if len(_ONE_TO_A_THING.findall(text)) < 2 or len(cuts) > _MOST_CUTS:
        cuts = []
    start = 0
    for number, cut in enumerate(cuts, 1):
        end = cuts[number].start() if number < len(cuts) else len(text)
        opening = phrases.describe(text[cut.end() : end])
        is_start = bool(opening.name) or (opening.has("Count") and opening.has("Rank"))
        if is_start and is_whole(text[start : cut.start()]) and is_whole(text[cut.end() :]):
            yield text[start : cut.start()]
            start = cut.end()
    yield text[start:]
