"""Things as the rows of loe's own sheets."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from string import ascii_uppercase

from loe.importer.designs import RowDraft, complete_design, each_garrison, take_count_from_name
from loe.importer.findings import ParsedRecord, PowerFindings
from loe.importer.vocabulary import HeaderVocabulary, is_rank, parses, standard_name, take_period
from loe.rules.amounts import resource_name
from loe.rules.numbers import Mark
from loe.rules.ranks import parse_rank
from loe.rules.rows import Row
from loe.rules.text import name_key
from loe.workbooks.layout import ASSETS, BUDGET, MAGES, POWER, UNITS
from loe.workbooks.read.cells import decimal_mark

_REQUIRED = {sheet.name: [column.name for column in sheet.columns if column.required] for sheet in (MAGES, UNITS)}
_UPKEEP_WORDS = frozenset({"ether", "eu", "each", "upkeep", "apiece"})


def rows_of(findings: PowerFindings, vocabulary: HeaderVocabulary) -> dict[str, list[Row]]:
    """By sheet. Whatever cannot go into a row is added to the findings' problems and warnings."""
    cells = ((fact.label, fact.cell) for thing in findings.things for fact in thing.facts)
    mark: Mark = decimal_mark(cells, findings.mark)
    nameless: Counter[str] = Counter()
    rows: dict[str, list[Row]] = defaultdict(list)
    things = (garrison for thing in _merged(findings.things) for garrison in each_garrison(thing, vocabulary))
    for thing in things:
        draft = RowDraft(thing, mark, findings, vocabulary)
        if thing.sheet in (MAGES.name, UNITS.name):
            take_count_from_name(draft)
        if thing.sheet == BUDGET.name:
            _complete_resource(draft)
        elif thing.sheet == UNITS.name:
            complete_design(draft)
        elif thing.sheet == ASSETS.name:
            for name in draft.take_all("Name")[:1]:
                draft.put("Name", vocabulary.item(name.text) or name.text, name.fact)
        elif thing.sheet == MAGES.name:
            _complete_mage(draft, nameless)
        if thing.sheet in (MAGES.name, POWER.name):
            _gather_schools(draft, vocabulary)
        row = draft.row()
        rows[thing.sheet].append(row)
        _note_lacking_columns(thing.sheet, row, draft.unread_headers, findings)
    return rows


def _note_lacking_columns(sheet: str, row: Row, unread_headers: list[str], findings: PowerFindings) -> None:
    """What a row lacks may well be there, under a header that is not known."""
    for column in _REQUIRED.get(sheet, ()):
        if unread_headers and column not in row.cells:
            findings.unread_headers[row.sheet, row.letters[""], column] = unread_headers


def _merged(things: Iterable[ParsedRecord]) -> list[ParsedRecord]:
    """The power itself, and each resource, may be described in several places."""
    merged: dict[object, ParsedRecord] = {}
    for number, thing in enumerate(things):
        key: object = number
        if thing.sheet == POWER.name:
            key = POWER.name
        elif thing.sheet == BUDGET.name:
            name = next((fact.cell.text for fact in thing.facts if fact.label == "Resource"), "")
            key = (BUDGET.name, name_key(resource_name(standard_name(name)))) if parses(resource_name, name) else number
        whole = merged.setdefault(key, ParsedRecord(thing.sheet, []))
        whole.pieces += thing.pieces
        whole.facts += thing.facts
    return list(merged.values())


def _complete_resource(draft: RowDraft) -> None:
    for name in draft.take_all("Resource")[:1]:
        draft.put("Resource", standard_name(name.text), name.fact)
    for role in ("Income", "Upkeep"):
        for value in draft.take_all(role):
            period, figure = take_period(value.text)
            if period:
                draft.put(f"{period} {role.lower()}", figure, value.fact)
                continue
            message = f"this {role.lower()} could be yearly or monthly; write '{figure} a year' or '{figure} a month'"
            if value.fact.header:
                message += f', or say which, as in --map "{value.fact.label}=Yearly {role.lower()}"'
            draft.fault(value.fact, message)


def _complete_mage(draft: RowDraft, nameless: Counter[str]) -> None:
    if draft.text("Count") == "1":
        draft.take("Count")
    if upkeep := draft.take("Upkeep"):
        period, words = take_period(upkeep.text)
        figure = " ".join(word for word in words.split() if name_key(word) not in _UPKEEP_WORDS)
        draft.put("Upkeep", upkeep.text if period == "Monthly" or not figure else figure, upkeep.fact)
    rank = draft.value("Rank")
    if rank and is_rank(rank.text) and not draft.has("Name"):
        name = f"{parse_rank(rank.text)}s" if draft.has("Count") else str(parse_rank(rank.text))
        earlier = nameless[name]
        nameless[name] += 1
        if 0 < earlier < len(ascii_uppercase):
            name = f"{name} {ascii_uppercase[earlier]}"
        draft.put("Name", name, rank.fact)
        draft.note(f"no name is given in {rank.fact.piece.address}, so the rank is the name")


def _gather_schools(draft: RowDraft, vocabulary: HeaderVocabulary) -> None:
    """A column for each school becomes one Magic, in which a level of 0 is left out."""
    for school in [column for column in draft.columns if column in vocabulary.categories]:
        level = draft.take(school)
        if level and level.text != "0":
            draft.put("Magic", f"{school} {level.text}", level.fact)
