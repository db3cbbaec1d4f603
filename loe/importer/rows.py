"""Turns the records that were found into rows of loe's own sheets."""

import re
from collections import defaultdict
from collections.abc import Iterable
from string import ascii_uppercase
from typing import TypeAlias

from msgspec.structs import replace

from loe.engine.model.proposals import DESIGN_FIELDS
from loe.importer.designs import complete_design
from loe.importer.findings import ParsedRecord, PowerFindings
from loe.importer.row_draft import RowDraft
from loe.importer.vocabulary import COUNTS, HeaderVocabulary, is_rank, parses, standard_resource, take_period
from loe.rules.amounts import resource_name
from loe.rules.ranks import parse_rank
from loe.rules.remedies import Remap
from loe.rules.rows import Row
from loe.rules.text import name_key
from loe.workbooks.layout import ASSETS, BUDGET, MAGES, POWER, UNITS
from loe.workbooks.read.cells import decimal_mark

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


def rows_of(findings: PowerFindings) -> dict[str, list[Row]]:
    """Return the records as rows, by sheet. What cannot go into a row joins the findings' problems and warnings."""
    vocabulary = findings.vocabulary
    mark = decimal_mark(((fact.label, fact.cell) for each in findings.records for fact in each.facts), findings.mark)
    namesakes: _Namesakes = defaultdict(list)
    rows: dict[str, list[Row]] = defaultdict(list)
    for record in (garrison for whole in _merged(findings.records) for garrison in _each_garrison(whole, vocabulary)):
        draft = RowDraft(record, mark, findings)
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
                complete_design(draft, vocabulary.known)
                _tell_designs_apart(draft, namesakes)
            case ASSETS.name:
                for name in draft.take_all("Name")[:1]:
                    draft.put("Name", vocabulary.item(name.text) or name.text, name.fact)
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
            name = next((fact.cell.text for fact in record.facts if fact.label == "Resource"), "")
            if parses(resource_name, name):
                key = (BUDGET.name, name_key(resource_name(standard_resource(name))))
        whole = merged.get(key) or replace(record, sources=[], facts=[])
        whole.sources += record.sources
        whole.facts += record.facts
        merged[key] = whole
    return list(merged.values())


def _each_garrison(record: ParsedRecord, vocabulary: HeaderVocabulary) -> list[ParsedRecord]:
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


def _gather_schools(draft: RowDraft, vocabulary: HeaderVocabulary) -> None:
    """Join a column for each school into one Magic, leaving out levels of 0."""
    for school in [column for column in draft.columns if column in vocabulary.categories]:
        level = draft.take(school)
        if level and level.text != "0":
            draft.put("Magic", f"{school} {level.text}", level.fact)


def _complete_resource(draft: RowDraft) -> None:
    for name in draft.take_all("Resource")[:1]:
        draft.put("Resource", standard_resource(name.text), name.fact)
    for role in ("Income", "Upkeep"):
        for value in draft.take_all(role):
            period, figure = take_period(value.text)
            if period:
                draft.put(f"{period} {role.lower()}", figure, value.fact)
                continue
            message = f"this {role.lower()} could be yearly or monthly; write '{figure} a year' or '{figure} a month'"
            remedy = Remap(value.fact.label, (f"Yearly {role.lower()}",)) if value.fact.header else None
            draft.fault(value.fact, message, remedy=remedy)


def _take_count_from_name(draft: RowDraft) -> None:
    """Move a count from the name to its column. If the row has a count already, the name stays whole."""
    parts = count_in_name(draft.text("Name"))
    if not parts or any(map(draft.has, (*COUNTS, "Batch numbers"))):
        return
    if name := draft.take("Name"):
        draft.put("Name", parts["name"], name.fact)
        draft.put("Count", parts["count"], name.fact)
        draft.note(f"the {parts['count']} in '{name.text}' is taken for a count")


def _complete_mage(draft: RowDraft, namesakes: _Namesakes) -> None:
    if draft.text("Count") == "1":
        draft.take("Count")
    if upkeep := draft.take("Upkeep"):
        period, words = take_period(upkeep.text)
        figure = " ".join(word for word in words.split() if name_key(word) not in _UPKEEP_WORDS)
        draft.put("Upkeep", upkeep.text if period == "Monthly" or not figure else figure, upkeep.fact)
    rank = draft.value("Rank")
    if rank and is_rank(rank.text) and not draft.has("Name"):
        name = f"{parse_rank(rank.text)}s" if draft.has("Count") else str(parse_rank(rank.text))
        earlier = namesakes[MAGES.name, name]
        draft.put("Name", _lettered(name, len(earlier)), rank.fact)
        earlier.append(set())
        draft.note(f"no name is given in {rank.fact.source.address}, so the rank is the name")


def _tell_designs_apart(draft: RowDraft, namesakes: _Namesakes) -> None:
    """Add a letter to the name of a second design that has it. One more garrison may leave figures out."""
    name = draft.value("Name")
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
        draft.put("Name", _lettered(name.text, number), name.fact)
        draft.note(f"{name.fact.source.address} has another design called {name.text}, so it is given a letter")


def _lettered(name: str, number: int) -> str:
    return f"{name} {ascii_uppercase[number]}" if 0 < number < len(ascii_uppercase) else name


def count_in_name(name: str) -> re.Match[str] | None:
    """Match a name such as `4x Monks` or `Monks (4)`, giving its `count` and its `name`."""
    return next(filter(None, (spelling.fullmatch(name) for spelling in _COUNTED_NAMES)), None)
