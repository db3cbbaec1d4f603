"""A design that is given once, with a count for each of several places."""

from loe.workbooks.layout import UNITS
from loe.workbooks.reading.homegrown.findings import Thing
from loe.workbooks.reading.homegrown.vocabulary import COUNTS, HeaderVocabulary

_TOTALS = frozenset({"Total cost", "Total upkeep"})
"""They would be compared with each garrison, so a design that has one stays whole."""


def each_garrison(thing: Thing, vocabulary: HeaderVocabulary) -> list[Thing]:
    """The design once for each place, as the Units sheet has it, if its counts and places come in pairs."""
    if thing.sheet != UNITS.name:
        return [thing]
    columns = [vocabulary.column(UNITS.name, fact.label) for fact in thing.facts]
    if not _TOTALS.isdisjoint(columns):
        return [thing]
    design = []
    paired = []
    is_place = []
    for fact, column in zip(thing.facts, columns, strict=True):
        if column == "Place" or column in COUNTS:
            paired.append(fact)
            is_place.append(column == "Place")
        else:
            design.append(fact)
    pairs = len(paired) // 2
    if pairs < 2 or is_place not in ([False, True] * pairs, [True, False] * pairs):
        return [thing]
    first, *others = (paired[start : start + 2] for start in range(0, len(paired), 2))
    return [
        Thing(UNITS.name, thing.pieces, design + first),
        *(Thing(UNITS.name, [pair[0].piece], design + pair) for pair in others),
    ]
