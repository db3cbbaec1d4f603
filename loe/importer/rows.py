"""Turns the records that were found into rows of loe's own sheets, working out what their words leave unsaid."""

import re
from collections import defaultdict
from collections.abc import Iterable, Set
from fractions import Fraction
from string import ascii_uppercase
from typing import TypeAlias

from msgspec.structs import replace

from loe.engine.model.proposals import DESIGN_FIELDS
from loe.importer.findings import Fact, ParsedRecord, PowerFindings
from loe.importer.vocabulary import COUNTS, LEVEL, Vocabulary, design_column, is_rank, take_period
from loe.rules.amounts import ETHER, INDUSTRY, PP, WEALTH, resource_name, split_terms
from loe.rules.numbers import Mark, format_number, parse_non_negative
from loe.rules.problems import Problem, Unreadable, parsed
from loe.rules.ranks import parse_rank
from loe.rules.remedies import Remap
from loe.rules.rows import Row
from loe.rules.text import name_key, plural, tidy
from loe.rules.units import Capability, Kind, parse_capabilities
from loe.workbooks.layout import ASSETS, BUDGET, MAGES, POWER, UNITS
from loe.workbooks.read.roster.units import KIND_WORDS, parse_cost
from loe.workbooks.read.table import UNREAD, decimal_mark, hidden_row, read_cells, unread

_JOINED_BY = {"Magic": " + ", "Capabilities": ", ", "Schools": ", "}
"""The columns that are lists, and so may be given a part at a time."""
_KINDS = {
    (): tuple(Kind),
    ("TL",): (Kind.TECHNOLOGICAL, Kind.TECHNOMAGICAL),
    ("ML",): (Kind.ARTIFICED, Kind.SUMMONED),
    ("ML", "TL"): (Kind.TECHNOMAGICAL,),
}
"""By the scales of a design's levels, the kinds that it may be. It is the first unless a heading says otherwise."""
_UPKEEP_COLUMNS = {
    **dict.fromkeys(("wu", name_key(WEALTH)), "WU"),
    **dict.fromkeys(("iuu", "iu", "ind", name_key(INDUSTRY)), "IUU"),
    **dict.fromkeys(("eu", name_key(ETHER)), "EU"),
}
_EACH = re.compile(r" ?(?:each|(?:/|per |a )batch)\b", re.IGNORECASE)
_THREE_FIGURES = re.compile(r"([\d.]+) ?/ ?([\d.]+) ?/ ?([\d.]+)")
_LEVEL_AFTER_NAME = re.compile(rf" \({LEVEL.pattern}\)$", re.IGNORECASE)
_BETWEEN_LEVELS = " /+,&"
_Namesakes: TypeAlias = dict[tuple[str, str], list[set[tuple[str, str]]]]
"""By sheet and name, the figures of each different record that has wanted that name."""

_UPKEEP_WORDS = frozenset({"ether", "eu", "each", "upkeep", "apiece"})
_COUNTED_NAMES = (
    re.compile(r"(?P<count>\d+) ?[x×] (?P<name>.+)"),
    re.compile(r"(?P<name>.+) [x×] ?(?P<count>\d+)"),
    re.compile(r"(?P<name>.+) \((?:[x×] ?)?(?P<count>\d+)[x×]?\)"),
)
_PAIRED = COUNTS | {"Place"}
_TOTALS = frozenset({"Total cost", "Total upkeep"})
"""They would be compared with each garrison, so a design that has one stays whole."""


class _Draft:
    """A record's values by column. A column may have several until `row` checks that they agree."""

    def __init__(self, record: ParsedRecord, mark: Mark, findings: PowerFindings) -> None:
        self.mark = mark
        self.unread_headers: list[str] = []
        self.record = record
        self.values: dict[str, list[Fact]] = defaultdict(list)
        self._findings = findings
        self._faults: list[Problem] = []
        for fact in record.facts:
            self._sort(fact)

    def _sort(self, fact: Fact) -> None:
        """Put a fact in the column that its label names, or list it as unread."""
        findings = self._findings
        if column := findings.vocabulary.column(self.record.sheet, fact.label):
            source = fact.source
            texts, faults = read_cells({column: fact.cell}, {column: source.address}, source.origin, self.mark)
            self._faults += faults
            if "{{" in fact.text:
                self.fault(fact, "this holds a wiki template, which loe cannot show; type what it stands for", column)
            elif texts:
                self.put(column, fact, texts[column])
        elif findings.vocabulary.is_silenced(fact.label, self.record.sheet):
            return
        elif fact.header:
            self.unread_headers.append(fact.label)
            findings.warnings.append(unread(fact.header.origin, "column", fact.label, fact.header.address))
        else:
            findings.list_unread(fact.source, f"{fact.label}: {tidy(fact.text)}")

    def has(self, column: str) -> bool:
        return column in self.values

    def put(self, column: str, fact: Fact, text: str | None = None) -> None:
        """Add a fact to a column, as it is or with other text."""
        self.values[column].append(fact if text is None else fact.with_text(text))

    def first(self, column: str) -> Fact | None:
        return self.values[column][0] if self.has(column) else None

    def text(self, column: str) -> str:
        return _JOINED_BY.get(column, ", ").join(value.text for value in self.values.get(column, ()))

    def take_all(self, column: str) -> list[Fact]:
        return self.values.pop(column, [])

    def take(self, column: str) -> Fact | None:
        """Remove a column that may be given only once, and return its value."""
        values = self.take_all(column)
        self._check_agreed(column, values)
        return values[0] if values else None

    def fault(self, fact: Fact, message: str, column: str = "", remedy: Remap | None = None) -> None:
        self._faults.append(fact.source.problem(message, column=column, remedy=remedy))

    def warn(self, fact: Fact, message: str, code: str) -> None:
        self._findings.warnings.append(fact.source.problem(f"{self.text('Name')}: {message}", code))

    def note(self, text: str) -> None:
        """Tell the moderator how the row was taken."""
        self._findings.notes.append(f"{self.text('Name')}: {text}.")

    def row(self) -> Row:
        """Return the finished row, with each cell's own address."""
        first = self.record.sources[0]
        single = {column: values for column, values in self.values.items() if column not in _JOINED_BY}
        for column, values in single.items():
            self._check_agreed(column, values)
        cells = {column: single[column][0].text if column in single else self.text(column) for column in self.values}
        addresses = {"": first.address} | {name: values[0].source.address for name, values in self.values.items()}
        warnings = (hidden_row(first.origin, first.address),) if first.hidden else ()
        origin = first.origin
        return Row(cells, first.number, origin.file, origin.sheet, addresses, self.mark, tuple(self._faults), warnings)

    def _check_agreed(self, column: str, values: list[Fact]) -> None:
        for value in values[1:]:
            if name_key(value.text) != name_key(values[0].text):
                earlier = f"{values[0].text} in {values[0].source.address}"
                self.fault(value, f"the {column} is {value.text} here and {earlier}; keep only one of them")


def rows_of(findings: PowerFindings) -> dict[str, list[Row]]:
    """Return the records as rows, by sheet. What cannot go into a row joins the findings' problems and warnings."""
    vocabulary = findings.vocabulary
    mark = decimal_mark(((fact.label, fact.cell) for each in findings.records for fact in each.facts), findings.mark)
    namesakes: _Namesakes = defaultdict(list)
    rows: dict[str, list[Row]] = defaultdict(list)
    for record in (garrison for whole in _merged(findings.records) for garrison in _each_garrison(whole, vocabulary)):
        draft = _Draft(record, mark, findings)
        match record.sheet:
            case POWER.name:
                _gather_schools(draft, vocabulary)
            case BUDGET.name:
                _complete_resource(draft)
            case MAGES.name:
                _take_count_from_name(draft)
                _complete_mage(draft, namesakes)
                _gather_schools(draft, vocabulary)
            case UNITS.name:
                _take_count_from_name(draft)
                _complete_design(draft, vocabulary.known)
                _tell_designs_apart(draft, namesakes)
            case ASSETS.name:
                for name in draft.take_all("Name")[:1]:
                    draft.put("Name", name, vocabulary.item(name.text) or name.text)
        rows[record.sheet].append(row := draft.row())
        for column in {MAGES.name: MAGES.required, UNITS.name: UNITS.required}.get(record.sheet, ()):
            if draft.unread_headers and column not in row.cells:
                findings.unread_headers[row.sheet, row.letters[""], column] = draft.unread_headers
    return rows


def _merged(records: Iterable[ParsedRecord]) -> list[ParsedRecord]:
    """Join the records of the power itself, and those of each resource, which may be given in several places."""
    merged: dict[object, ParsedRecord] = {}
    for number, record in enumerate(records):
        key: object = number
        if record.sheet == POWER.name:
            key = POWER.name
        elif record.sheet == BUDGET.name:
            name = next((fact.text for fact in record.facts if fact.label == "Resource"), "")
            if resource := parsed(resource_name, _abbreviated(name)):
                key = (BUDGET.name, name_key(resource))
        whole = merged.get(key) or replace(record, sources=[], facts=[])
        whole.sources += record.sources
        whole.facts += record.facts
        merged[key] = whole
    return list(merged.values())


def _each_garrison(record: ParsedRecord, vocabulary: Vocabulary) -> list[ParsedRecord]:
    """Return a design once for each place, as the Units sheet has it, if its counts and places come in pairs."""
    facts = [(fact, vocabulary.column(record.sheet, fact.label)) for fact in record.facts]
    is_place = [column == "Place" for _, column in facts if column in _PAIRED]
    pairs = len(is_place) // 2
    is_paired = pairs > 1 and is_place in ([False, True] * pairs, [True, False] * pairs)
    if record.sheet != UNITS.name or not is_paired or any(column in _TOTALS for _, column in facts):
        return [record]
    design = [fact for fact, column in facts if column not in _PAIRED]
    paired = [fact for fact, column in facts if column in _PAIRED]
    return [
        replace(record, sources=[paired[at].source] if at else record.sources, facts=design + paired[at : at + 2])
        for at in range(0, len(paired), 2)
    ]


def _gather_schools(draft: _Draft, vocabulary: Vocabulary) -> None:
    """Join a column for each school into one Magic, leaving out levels of 0."""
    for school in [column for column in draft.values if column in vocabulary.categories]:
        level = draft.take(school)
        if level and level.text != "0":
            draft.put("Magic", level, f"{school} {level.text}")


def _abbreviated(resource: str) -> str:
    return PP if name_key(resource) == "production points" else resource


def _complete_resource(draft: _Draft) -> None:
    for name in draft.take_all("Resource")[:1]:
        draft.put("Resource", name, _abbreviated(name.text))
    for role in ("Income", "Upkeep"):
        for value in draft.take_all(role):
            period, figure = take_period(value.text)
            if period:
                draft.put(f"{period} {role.lower()}", value, figure)
                continue
            message = f"this {role.lower()} could be yearly or monthly; write '{figure} a year' or '{figure} a month'"
            remedy = Remap(value.label, (f"Yearly {role.lower()}",)) if value.header else None
            draft.fault(value, message, remedy=remedy)


def _take_count_from_name(draft: _Draft) -> None:
    """Move a count from the name to its column. If the row has a count already, the name stays whole."""
    parts = count_in_name(draft.text("Name"))
    if not parts or any(map(draft.has, (*COUNTS, "Batch numbers"))):
        return
    if name := draft.take("Name"):
        draft.put("Name", name, parts["name"])
        draft.put("Count", name, parts["count"])
        draft.note(f"the {parts['count']} in '{name.text}' is taken for a count")


def _complete_mage(draft: _Draft, namesakes: _Namesakes) -> None:
    if draft.text("Count") == "1":
        draft.take("Count")
    if upkeep := draft.take("Upkeep"):
        period, words = take_period(upkeep.text)
        figure = " ".join(word for word in words.split() if name_key(word) not in _UPKEEP_WORDS)
        draft.put("Upkeep", upkeep, upkeep.text if period == "Monthly" or not figure else figure)
    rank = draft.first("Rank")
    if rank and is_rank(rank.text) and not draft.has("Name"):
        name = f"{parse_rank(rank.text)}s" if draft.has("Count") else str(parse_rank(rank.text))
        earlier = namesakes[MAGES.name, name]
        draft.put("Name", rank, _lettered(name, len(earlier)))
        earlier.append(set())
        draft.note(f"no name is given in {rank.source.address}, so the rank is the name")


def _tell_designs_apart(draft: _Draft, namesakes: _Namesakes) -> None:
    """Add a letter to the name of a second design that has it. One more garrison may leave figures out."""
    name = draft.first("Name")
    if not name or not all(map(draft.has, UNITS.required)):
        return
    figures = {(column, name_key(draft.text(column))) for column in DESIGN_FIELDS.values() if draft.has(column)}
    designs = namesakes[UNITS.name, name_key(name.text)][: len(ascii_uppercase)]
    same = (at for at, design in enumerate(designs) if figures == design or (figures < design and draft.has("Place")))
    number = next(same, len(designs))
    if number == len(designs):
        namesakes[UNITS.name, name_key(name.text)].append(figures)
    if number:
        draft.take_all("Name")
        draft.put("Name", name, _lettered(name.text, number))
        draft.note(f"{name.source.address} has another design called {name.text}, so it is given a letter")


def _complete_design(draft: _Draft, known: Set[str]) -> None:
    """Turn a design's loose columns into those of the Units sheet. Nothing is assumed of one that is `known`."""
    _split_type(draft)
    capabilities = parsed(parse_capabilities, draft.text("Capabilities")) or ()
    scales = _work_out_level(draft, capabilities)
    is_new = name_key(draft.text("Name")) not in known
    _work_out_kind(draft, scales, is_new=is_new)
    _place_cost(draft)
    if is_new:
        _work_out_base_cost(draft, named=sum(capability.count for capability in capabilities))
    for value in draft.take_all("Upkeep"):
        for column, figure in _upkeep_figures(draft, value).items():
            draft.put(column, value, figure)
    _work_out_batches(draft)
    _check_total_upkeep(draft)


def _split_type(draft: _Draft) -> None:
    """Sort the words of a Type, under which players also put the Kind and types of their own, such as cavalry."""
    for value in draft.take_all("Type"):
        words = name_key(value.text).split()
        for word in filter(design_column, words):
            draft.put(design_column(word), value, KIND_WORDS.get(word) or word.removesuffix("s"))
        if unknown := " ".join(word for word in words if not design_column(word)):
            draft.warn(value, f"the type '{unknown}' is not read; loe knows infantry and vehicle", UNREAD)


def _work_out_level(draft: _Draft, capabilities: Iterable[Capability]) -> tuple[str, ...]:
    """Take the highest level stated, or else the highest capability's. Return the scales that were used, TL or ML."""
    stated = draft.take_all("Advancement")
    for name in draft.take_all("Name"):
        level = _LEVEL_AFTER_NAME.search(name.text)
        draft.put("Name", name, name.text[: level.start()] if level else name.text)
        if level:
            stated.append(name.with_text(level[0].strip(" ()")))
    for scale in ("TL", "ML"):
        for value in draft.take_all(scale):
            stated.append(value if LEVEL.match(value.text) else value.with_text(f"{scale}{value.text}"))
    levels: list[tuple[str, Fraction, Fact]] = []
    for value in stated:
        if LEVEL.sub("", value.text).strip(_BETWEEN_LEVELS):
            draft.put("Advancement", value)
        else:
            levels += [(s.upper(), _figure(draft, value, n), value) for s, n in LEVEL.findall(value.text)]
    levels = [(scale, level, value) for scale, level, value in levels if level or len(levels) == 1]
    if len({(scale, level) for scale, level, _ in levels}) > len({scale for scale, _, _ in levels}):
        draft.fault(levels[-1][2], "this design has two levels; keep only one", "Advancement")
    listed = draft.first("Capabilities")
    added = [(each.scale, each.level, listed) for each in capabilities if each.scale and listed]
    if found := levels or (added if not draft.has("Advancement") else []):
        _, highest, value = max(found, key=lambda each: each[1])
        draft.put("Advancement", value, format_number(highest))
    return tuple(sorted({scale for scale, _, _ in levels + added}))


def _work_out_kind(draft: _Draft, scales: tuple[str, ...], *, is_new: bool) -> None:
    """Take the Kind from the heading or the scales. With neither it is technological, unless its cell is left blank."""
    record, level = draft.record, draft.first("Advancement")
    if not level or draft.has("Kind"):
        return
    if record.kind in _KINDS[scales][1:] or (record.kind and not scales):
        draft.put("Kind", level, str(record.kind))
        draft.note(f"it is taken to be {record.kind}, as its heading says")
    elif scales or (is_new and "Kind" not in record.columns):
        draft.put("Kind", level, _KINDS[scales][0])
        if not scales:
            way_out = f"if it is artificed, give its level as ML{level.text}"
            draft.warn(level, f"with no Kind it is taken to be technological; {way_out}", "kind-assumed")


def _work_out_base_cost(draft: _Draft, named: int) -> None:
    """With only a batch's cost, work the formula backwards. `named` is how many capabilities are listed."""
    each, level = draft.first("Batch cost"), _stated(draft, "Advancement")
    if each and level and not draft.has("Base cost"):
        added = _stated(draft, "Capabilities") or named
        if (base := _stated(draft, "Batch cost") / level - added) > 0:
            draft.put("Base cost", each, format_number(base))
            draft.note(f"its base cost is taken to be {format_number(base)}, from the cost of a batch")


def _figure(draft: _Draft, value: Fact, text: str) -> Fraction:
    try:
        return parse_non_negative(text, draft.mark)
    except Unreadable as error:
        draft.fault(value, str(error))
        return Fraction(0)


def _place_cost(draft: _Draft) -> None:
    """Take a plain `Cost` for the batch cost, or for the total if that is given. It needs a base cost beside it."""
    if not (cost := draft.take("Cost")):
        return
    if not draft.has("Base cost"):
        message = f"'{cost.label}' could be Base cost or Batch cost; give the base cost"
        draft.fault(cost, message, "Base cost", Remap(cost.label, ("Base cost",)))
    else:
        draft.put("Total cost" if draft.has("Batch cost") else "Batch cost", cost)


def _upkeep_figures(draft: _Draft, value: Fact) -> dict[str, str]:
    """Read `0 Ind, 1 WU, 2 Ether`, or the rules' own `1/0/2`, as figures by column."""
    text = _EACH.sub("", value.text)
    if figures := _THREE_FIGURES.fullmatch(text):
        return dict(zip(("WU", "IUU", "EU"), figures.groups(), strict=True))
    if name_key(text) in ("0", "none"):
        return {"WU": "0"}
    terms = parsed(split_terms, text.replace(" / ", ", ")) or []
    upkeep = {_UPKEEP_COLUMNS.get(name_key(name), ""): figure for figure, name in terms}
    if not terms or "" in upkeep or len(upkeep) < len(terms):
        draft.fault(value, f"'{value.text}' is not an upkeep; type it as in 1 WU, 0 IUU, 2 EU")
        return {}
    return upkeep


def _work_out_batches(draft: _Draft) -> None:
    """Take a count for heads if there is a batch size, or a batch cost and a total; and else for batches."""
    heads = draft.take("Heads")
    count = draft.take("Count")
    if count and heads:
        draft.put("Batches", count)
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
        draft.fault(given, "heads cannot be counted in batches without a Batch size; give it", "Batches")
        return
    else:
        draft.put("Batches", given)
        if number:
            draft.note(f"{given.text} is taken for batches, not heads")
        return
    _put_heads(draft, given, number, batches, reason)


def _stated(draft: _Draft, column: str) -> Fraction:
    """Return a column's figure, or 0 if it is blank or unreadable, which the Units sheet's own reader reports."""
    value = draft.first(column)
    return (value and parsed(parse_cost, value.text, draft.mark)) or Fraction(0)


def _put_heads(draft: _Draft, given: Fact, heads: Fraction, batches: Fraction, reason: str) -> None:
    if not draft.has("Batches") or _stated(draft, "Batches") != batches:
        draft.put("Batches", given, format_number(batches))
    if not batches or not heads:
        return
    size = heads / batches
    if size.denominator != 1:
        cause = f"{format_number(heads)} could be heads or batches: {reason}, which does not divide it"
        draft.fault(given, f"{cause}; correct the figures, or give the Batch size", "Batches")
        return
    if not draft.has("Batch size"):
        draft.put("Batch size", given, format_number(size))
    counted = plural(format_number(batches), "batch")
    draft.note(f"{given.text} is taken for heads, in {counted} of {format_number(size)}, as {reason}")


def _check_total_upkeep(draft: _Draft) -> None:
    """Compare a total upkeep with the batches' own or, if they have none, share it out among them."""
    if not (total := draft.take("Total upkeep")):
        return
    batches = _stated(draft, "Batches")
    figures = _upkeep_figures(draft, total)
    if batches and not any(map(draft.has, ("WU", "IUU", "EU"))):
        for column, figure in figures.items():
            draft.put(column, total, format_number(_figure(draft, total, figure) / batches))
    for column, figure in figures.items():
        expected = _stated(draft, column) * batches
        if _figure(draft, total, figure) != expected:
            stated = f"{figure} {column} is stated for {plural(format_number(batches), 'batch')}"
            draft.warn(total, f"{stated}, which need {format_number(expected)}", "cost-differs")


def _lettered(name: str, number: int) -> str:
    return f"{name} {ascii_uppercase[number]}" if 0 < number < len(ascii_uppercase) else name


def count_in_name(name: str) -> re.Match[str] | None:
    """Match a name such as `4x Monks` or `Monks (4)`, giving its `count` and its `name`."""
    return next(filter(None, (spelling.fullmatch(name) for spelling in _COUNTED_NAMES)), None)
