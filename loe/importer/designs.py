"""A row in the making, and what a unit's description leaves unsaid."""

import re
from collections import defaultdict
from fractions import Fraction
from typing import NamedTuple

from loe.importer.findings import Fact, ParsedRecord, PowerFindings
from loe.importer.vocabulary import COUNTS, LEVEL, HeaderVocabulary
from loe.rules.amounts import ETHER, INDUSTRY, WEALTH, split_terms
from loe.rules.numbers import Mark, format_number, parse_non_negative
from loe.rules.problems import Problem, Unreadable
from loe.rules.rows import Row
from loe.rules.text import name_key, plural
from loe.rules.units import Kind, parse_capabilities
from loe.workbooks.layout import UNITS
from loe.workbooks.read.cells import read_cells
from loe.workbooks.read.roster.units import KIND_WORDS, TYPE_WORDS, parse_cost
from loe.workbooks.read.table import hidden_row

_JOINED_BY = {"Magic": " + ", "Capabilities": ", ", "Schools": ", "}
"""The columns that are lists, and so may be given a part at a time."""


class Value(NamedTuple):
    text: str
    fact: Fact


class RowDraft:
    def __init__(self, thing: ParsedRecord, mark: Mark, findings: PowerFindings, vocabulary: HeaderVocabulary) -> None:
        self.mark = mark
        self.unread_headers: list[str] = []
        self._thing = thing
        self._findings = findings
        self._values: dict[str, list[Value]] = defaultdict(list)
        self._faults: list[Problem] = []
        for fact in thing.facts:
            if column := vocabulary.column(thing.sheet, fact.label):
                texts, faults = read_cells({column: fact.cell}, {column: fact.piece.address}, fact.piece.origin, mark)
                self._faults += faults
                if texts:
                    self.put(column, texts[column], fact)
            elif not vocabulary.is_silenced(fact.label, thing.sheet):
                findings.skip_fact(fact)
                if fact.header:
                    self.unread_headers.append(fact.label)

    @property
    def columns(self) -> list[str]:
        return list(self._values)

    def has(self, column: str) -> bool:
        return column in self._values

    def put(self, column: str, text: str, fact: Fact) -> None:
        self._values[column].append(Value(text, fact))

    def value(self, column: str) -> Value | None:
        return self._values[column][0] if self.has(column) else None

    def text(self, column: str) -> str:
        return _JOINED_BY.get(column, ", ").join(value.text for value in self._values.get(column, ()))

    def take_all(self, column: str) -> list[Value]:
        return self._values.pop(column, [])

    def take(self, column: str) -> Value | None:
        """Removes a column that may be given only once."""
        values = self.take_all(column)
        self._check_agreed(column, values)
        return values[0] if values else None

    def fault(self, fact: Fact, message: str, column: str = "") -> None:
        self._faults.append(fact.piece.origin.problem(message, fact.piece.address, column))

    def warn(self, fact: Fact, message: str, code: str) -> None:
        self._findings.warnings.append(fact.piece.problem(f"{self.text('Name')}: {message}", code))

    def note(self, text: str) -> None:
        self._findings.notes.append(f"{self.text('Name')}: {text}.")

    def row(self) -> Row:
        first = self._thing.pieces[0]
        cells = {}
        for column, values in self._values.items():
            if column not in _JOINED_BY:
                self._check_agreed(column, values)
            cells[column] = self.text(column) if column in _JOINED_BY else values[0].text
        addresses = {"": first.address} | {name: values[0].fact.piece.address for name, values in self._values.items()}
        warnings = (hidden_row(first.origin, first.address),) if first.hidden else ()
        origin = first.origin
        return Row(cells, first.number, origin.file, origin.sheet, addresses, self.mark, tuple(self._faults), warnings)

    def _check_agreed(self, column: str, values: list[Value]) -> None:
        for value in values[1:]:
            if name_key(value.text) != name_key(values[0].text):
                earlier = f"{values[0].text} in {values[0].fact.piece.address}"
                self.fault(value.fact, f"the {column} is {value.text} here and {earlier}; keep only one of them")


_KINDS = {("TL",): Kind.TECHNOLOGICAL, ("ML",): Kind.ARTIFICED, ("ML", "TL"): Kind.TECHNOMAGICAL}
_UPKEEP_COLUMNS = {
    **dict.fromkeys(("wu", name_key(WEALTH)), "WU"),
    **dict.fromkeys(("iuu", "iu", "ind", name_key(INDUSTRY)), "IUU"),
    **dict.fromkeys(("eu", name_key(ETHER)), "EU"),
}
_EACH = re.compile(r" ?(?:each|(?:/|per |a )batch)\b", re.IGNORECASE)
_THREE_FIGURES = re.compile(r"([\d.]+) ?/ ?([\d.]+) ?/ ?([\d.]+)")
_LEVEL_AFTER_NAME = re.compile(rf" \({LEVEL.pattern}\)$", re.IGNORECASE)
_BETWEEN_LEVELS = " /+,&"


def complete_design(draft: RowDraft) -> None:
    _settle_type(draft)
    _settle_level(draft)
    _settle_cost(draft)
    _settle_upkeep(draft)
    _settle_count(draft)
    _check_total_upkeep(draft)


def _settle_type(draft: RowDraft) -> None:
    """Players head a design's Kind `Type`, and may have types of their own, such as cavalry."""
    for value in draft.take_all("Type"):
        unknown = []
        for word in value.text.split():
            if name_key(word) in KIND_WORDS:
                draft.put("Kind", KIND_WORDS[name_key(word)], value.fact)
            elif name_key(word) in TYPE_WORDS:
                draft.put("Type", word, value.fact)
            else:
                unknown.append(word)
        if unknown:
            draft.warn(
                value.fact, f"the type '{' '.join(unknown)}' is not read; loe knows infantry and vehicle", "unread"
            )


def _settle_level(draft: RowDraft) -> None:
    """The level is the highest that is stated, or else its highest capability's. TL and ML give the Kind."""
    stated = draft.take_all("Advancement")
    for name in draft.take_all("Name"):
        level = _LEVEL_AFTER_NAME.search(name.text)
        draft.put("Name", name.text[: level.start()] if level else name.text, name.fact)
        if level:
            stated.append(Value(level[0].strip(" ()"), name.fact))
    for scale in ("TL", "ML"):
        for value in draft.take_all(scale):
            stated.append(value if LEVEL.match(value.text) else Value(f"{scale}{value.text}", value.fact))
    levels: list[tuple[str, Fraction, Value]] = []
    for value in stated:
        if LEVEL.sub("", value.text).strip(_BETWEEN_LEVELS):
            draft.put("Advancement", value.text, value.fact)
        else:
            levels += [(s.upper(), _figure(draft, value, n), value) for s, n in LEVEL.findall(value.text)]
    levels = [(scale, level, value) for scale, level, value in levels if level or len(levels) == 1]
    if len({(scale, level) for scale, level, _ in levels}) > len({scale for scale, _, _ in levels}):
        draft.fault(levels[-1][2].fact, "this design has two levels; keep only one", "Advancement")
    added = _capability_levels(draft)
    if known := levels or (added if not draft.has("Advancement") else []):
        _, highest, value = max(known, key=lambda found: found[1])
        draft.put("Advancement", format_number(highest), value.fact)
    if (scales := tuple(sorted({scale for scale, _, _ in levels + added}))) and not draft.has("Kind"):
        draft.put("Kind", _KINDS[scales], (levels + added)[0][2].fact)


def _capability_levels(draft: RowDraft) -> list[tuple[str, Fraction, Value]]:
    value = draft.value("Capabilities")
    try:
        named = parse_capabilities(draft.text("Capabilities"))
    except Unreadable:
        return []
    return [(each.scale, each.level, value) for each in named if each.scale and value]


def _settle_cost(draft: RowDraft) -> None:
    """A plain `Cost` is whichever of the base cost and the batch cost is not given otherwise."""
    if not (cost := draft.take("Cost")):
        return
    if not draft.has("Base cost"):
        label = cost.fact.label
        message = f"'{label}' could be Base cost or Batch cost; give the base cost, or add --map \"{label}=Base cost\""
        draft.fault(cost.fact, message, "Base cost")
    else:
        draft.put("Total cost" if draft.has("Batch cost") else "Batch cost", cost.text, cost.fact)


def _settle_upkeep(draft: RowDraft) -> None:
    for value in draft.take_all("Upkeep"):
        for column, figure in _upkeep_figures(draft, value).items():
            draft.put(column, figure, value.fact)


def _upkeep_figures(draft: RowDraft, value: Value) -> dict[str, str]:
    """Reads `0 Ind, 1 WU, 2 Ether`, and the rules' own `1/0/2`."""
    text = _EACH.sub("", value.text)
    if figures := _THREE_FIGURES.fullmatch(text):
        return dict(zip(("WU", "IUU", "EU"), figures.groups(), strict=True))
    if name_key(text) in ("0", "none"):
        return {"WU": "0"}
    try:
        terms = split_terms(text.replace(" / ", ", "))
    except Unreadable:
        terms = []
    upkeep = {_UPKEEP_COLUMNS.get(name_key(name), ""): figure for figure, name in terms}
    if not terms or "" in upkeep or len(upkeep) < len(terms):
        draft.fault(value.fact, f"'{value.text}' is not an upkeep; type it as in 1 WU, 0 IUU, 2 EU")
        return {}
    return upkeep


def _settle_count(draft: RowDraft) -> None:
    """A count is of heads if the design gives a batch size, or a batch cost and a total cost."""
    heads = draft.take("Heads")
    count = draft.take("Count")
    if count and heads:
        draft.put("Batches", count.text, count.fact)
    if not (given := heads or count):
        return
    number = _figure(draft, given, given.text)
    size = _stated(draft, "Batch size")
    each = _stated(draft, "Batch cost")
    total = _stated(draft, "Total cost")
    if size:
        batches = number / size
        reason = f"a batch is {format_number(size)}"
    elif draft.has("Batches"):
        batches = _stated(draft, "Batches")
        reason = "the batches are given too"
    elif each and total and number and total / each != number:
        batches = total / each
        reason = f"{format_number(total)} PP in all is {format_number(batches)} times the batch cost"
    elif heads:
        draft.fault(given.fact, "heads cannot be counted in batches without a Batch size; give it", "Batches")
        return
    else:
        draft.put("Batches", given.text, given.fact)
        if number:
            draft.note(f"{given.text} is taken for batches, not heads")
        return
    _put_heads(draft, given, number, batches, reason)


def _put_heads(draft: RowDraft, given: Value, heads: Fraction, batches: Fraction, reason: str) -> None:
    if not draft.has("Batches") or _stated(draft, "Batches") != batches:
        draft.put("Batches", format_number(batches), given.fact)
    if not batches or not heads:
        return
    size = heads / batches
    if size.denominator != 1:
        message = (
            f"{format_number(heads)} could be heads or batches: {reason}, which does not divide it; "
            "correct the figures, or give the Batch size"
        )
        draft.fault(given.fact, message, "Batches")
        return
    if not draft.has("Batch size"):
        draft.put("Batch size", format_number(size), given.fact)
    draft.note(
        f"{given.text} is taken for heads, "
        f"in {plural(format_number(batches), 'batch')} of {format_number(size)}, as {reason}"
    )


def _check_total_upkeep(draft: RowDraft) -> None:
    """With no upkeep for one batch, the total gives it."""
    total = draft.take("Total upkeep")
    if not total:
        return
    batches = _stated(draft, "Batches")
    figures = _upkeep_figures(draft, total)
    if batches and not any(map(draft.has, ("WU", "IUU", "EU"))):
        for column, figure in figures.items():
            draft.put(column, format_number(_figure(draft, total, figure) / batches), total.fact)
    for column, figure in figures.items():
        expected = _stated(draft, column) * batches
        if _figure(draft, total, figure) != expected:
            message = (
                f"{figure} {column} is stated for {plural(format_number(batches), 'batch')}, "
                f"which need {format_number(expected)}"
            )
            draft.warn(total.fact, message, "cost-differs")


def _stated(draft: RowDraft, column: str) -> Fraction:
    """0 if it is blank or unreadable, which the Units sheet's own reader reports."""
    value = draft.value(column)
    try:
        return parse_cost(value.text, draft.mark) if value else Fraction(0)
    except Unreadable:
        return Fraction(0)


def _figure(draft: RowDraft, value: Value, text: str) -> Fraction:
    try:
        return parse_non_negative(text, draft.mark)
    except Unreadable as error:
        draft.fault(value.fact, str(error))
        return Fraction(0)


_SPELLINGS = (
    re.compile(r"(?P<count>\d+) ?[x×] (?P<name>.+)"),
    re.compile(r"(?P<name>.+) [x×] ?(?P<count>\d+)"),
    re.compile(r"(?P<name>.+) \((?:[x×] ?)?(?P<count>\d+)[x×]?\)"),
)


def count_in(name: str) -> re.Match[str] | None:
    return next(filter(None, (spelling.fullmatch(name) for spelling in _SPELLINGS)), None)


def take_count_from_name(draft: RowDraft) -> None:
    """Where the row has a count of its own, the figure is part of the name."""
    parts = count_in(draft.text("Name"))
    if not parts or any(map(draft.has, (*COUNTS, "Batch numbers"))):
        return
    if name := draft.take("Name"):
        draft.put("Name", parts["name"], name.fact)
        draft.put("Count", parts["count"], name.fact)
        draft.note(f"the {parts['count']} in '{name.text}' is taken for a count")


_TOTALS = frozenset({"Total cost", "Total upkeep"})
"""They would be compared with each garrison, so a design that has one stays whole."""


def each_garrison(thing: ParsedRecord, vocabulary: HeaderVocabulary) -> list[ParsedRecord]:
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
        ParsedRecord(UNITS.name, thing.pieces, design + first),
        *(ParsedRecord(UNITS.name, [pair[0].piece], design + pair) for pair in others),
    ]
