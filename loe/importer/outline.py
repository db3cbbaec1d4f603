"""Which headings each record stands under, and which headings set records apart from the power.

No list could hold every way to say that mages are gone or units are someone else's. So there is also a list of the
words that say nothing of the kind, and a heading with any other word is pointed out to the moderator.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from loe.formats.grid import Cell
from loe.importer.findings import Fact, HeadedRecords, ParsedRecord, PowerFindings, SourceCell
from loe.importer.phrases import may_be_heading
from loe.importer.tables import Strips
from loe.importer.vocabulary import FIGURE, LEVEL, Vocabulary, design_column, is_rank
from loe.rules import limits
from loe.rules.problems import Problem
from loe.rules.remedies import Remap
from loe.rules.text import join_with_and, name_key, without_symbols
from loe.workbooks.layout import MAGES, POWER, UNITS
from loe.workbooks.read.roster.units import KIND_WORDS
from loe.workbooks.read.spreadsheet import Spreadsheet
from loe.workbooks.read.table import UNREAD, quoted

_BOLD = 7
_PLAIN = 8
"""The depths of a bold and a plain heading, below markup's six levels."""
_MOST_NAMED = 8
_ANY_WORD = re.compile(r"[^\W_]+")
_PLAIN_WORD = re.compile(
    r"the|our|my|and|of|at|in|per|s|\d+(?:st|nd|rd|th)?|first|second|third|main|home|current|active|starting|standing"
    r"|armed|national|known|list|roster|order|overview|summary|stats|statistics|data|sheet\d*|money|econ|magical|user|regular|coven"
    r"|land|ground|sea|naval|air|cavalry|artillery|ship|construct|summon|garrison|stationed|total|yearly|monthly"
)
DEATH_MARK = re.compile("[†✝✞☠💀⚰🪦❌]")
_REMARK = re.compile(r"[(\[]([^()\[\]]+)[)\]]")
_UNKNOWN_HEADING = "unknown-heading"
_IDLE_WORDS = re.compile(r"\b(?:the|our|my|and|or|in action|in battle|list|purchases|additions)\b|[\W\d_]")
_LONG_WORD = re.compile(r"[^\W\d]{4,}")


class Standing(StrEnum):
    """What a heading says of the records under it. The first three are spelled as `--map` takes them."""

    DEAD = "dead"
    CAPTIVE = "captive"
    LEFT_OUT = ""
    DOUBTFUL = "doubtful"


_STANDING_WORDS = {
    Standing.DEAD: re.compile(r"\b(?:dead|deceased|killed|slain|kia)\b"),
    Standing.LEFT_OUT: re.compile(
        r"\b(?:planned|plans|wish ?list|future|proposed|wanted|ideas|to (?:buy|build|recruit)|shopping list)\b"
    ),
    Standing.DOUBTFUL: re.compile(
        r"\b(?:captured|captives?|prisoners?|pows?|imprisoned|hostages?|fallen|lost|losses|casualties|missing|mia"
        r"|destroyed|disbanded|retired|former|obsolete|inactive|graveyard|in memoriam|enemy|under construction"
        r"|in training)\b"
    ),
}
_MAPPED = {standing.value: standing for standing in (Standing.DEAD, Standing.CAPTIVE, Standing.LEFT_OUT)}


class _Meaning(NamedTuple):
    """What a heading such as `Dead mages` says, and of which sheet's records if it names one."""

    standing: Standing
    sheet: str = ""


class _Scope(Struct):
    """A heading and the records under it. One with a `meaning` sets them apart from the power."""

    heading: SourceCell
    meaning: _Meaning | None = None
    records: list[ParsedRecord] = field(default_factory=list)
    is_section: bool = False
    is_title: bool = False
    is_empty: bool = True
    """Nothing has come under it yet, not even story."""
    passed: SourceCell | None = None
    """A later heading, which may or may not end this one."""
    unclear_end: SourceCell | None = None
    """Such a heading, if records come after it."""

    @property
    def depth(self) -> int:
        """The level of the heading, where 1 is the outermost."""
        return self.heading.level or (_BOLD if self.heading.stands_out else _PLAIN)

    def take(self, record: ParsedRecord) -> None:
        self.records.append(record)
        if self.meaning and self.meaning.sheet in ("", record.sheet):
            self.unclear_end = self.unclear_end or self.passed

    def goes_on_past(self, later: "_Scope") -> bool:
        """Whether this heading still applies after a later one."""
        if self.is_title or (self.heading.level and later.heading.level):
            return not self.is_title and later.depth > self.depth
        if self.meaning:
            goes_on = not (later.meaning or (later.is_section and (self.records or self.meaning.sheet)))
        elif later.is_section:
            heads_sections = not self.is_section and bool(self.passed or not self.records)
            goes_on = heads_sections and (later.depth > self.depth or (self.is_empty and later.depth == self.depth))
        else:
            return later.depth > self.depth
        if goes_on:
            self.passed = later.heading
        return goes_on


class Outline:
    """Notes where each line stands before the rows are read, and afterwards puts the records under headings."""

    def __init__(self, rows: Strips, lanes: Mapping[int, int], findings: PowerFindings) -> None:
        self._findings = findings
        self._vocabulary = findings.vocabulary
        self._lanes = lanes
        side_by_side = defaultdict(list)
        for number, row in rows.items():
            for at, source in row.items():
                side_by_side[number, lanes.get(at, 0)].append(source)
        self._lone = {position: sources[0] for position, sources in side_by_side.items() if len(sources) == 1}
        """By row and lane, each cell or line with nothing beside it."""
        self._rows_of_one = {number for number, row in rows.items() if len(row) == 1}

    def apply(self) -> None:
        """Act on the headings that set records apart, and keep the others for `point_out_headings`."""
        findings = self._findings
        records = [record for record in findings.records if record.sheet != POWER.name]
        tab = self._scope_over(SourceCell(Cell.of_text(findings.origin.sheet), findings.origin, "", 0), records)
        scopes = [tab] if tab.meaning else [tab, *self._under_lines(records), *self._under_headers(records)]
        settled: set[int] = set()
        for scope in scopes:
            if scope.meaning and (meant := [r for r in scope.records if scope.meaning.sheet in ("", r.sheet)]):
                settled.update(map(id, meant))
                _set_apart(replace(scope, records=meant), scope.meaning.standing, findings)
        for scope in scopes:
            if scope.heading.text and (live := [record for record in scope.records if id(record) not in settled]):
                findings.headed.append(HeadedRecords(scope.heading, live, scope.meaning.sheet if scope.meaning else ""))
                kinds = {KIND_WORDS.get(word) for word in _ANY_WORD.findall(name_key(scope.heading.text))} - {None}
                for record in live if len(kinds) == 1 else ():
                    (record.kind,) = kinds

    def _scope_over(self, heading: SourceCell, records: list[ParsedRecord]) -> _Scope:
        """One word of `Enemy forces seen` puts it in doubt, unless it is capitalised as a name."""
        text = heading.text
        is_name = all(word[0].isupper() for word in _LONG_WORD.findall(text)) or len(text) > limits.NAME_LENGTH
        is_hinted = not is_name and not self._vocabulary.is_mapped(text) and _standings_in(text)
        hint = _Meaning(Standing.DOUBTFUL) if is_hinted else None
        return _Scope(heading, _meaning(text, self._vocabulary) or hint, records)

    def _under_headers(self, records: list[ParsedRecord]) -> Iterator[_Scope]:
        """Yield a scope for each table that has the player's own words where `Name` would be."""
        headed = defaultdict(list)
        for record in records:
            for given in record.facts:
                if given.header and given.label != given.header.text and not self._vocabulary.is_key(given.header.text):
                    headed[given.header].append(record)
        return (self._scope_over(header, under) for header, under in headed.items())

    def _under_lines(self, records: list[ParsedRecord]) -> list[_Scope]:
        """Walk down each lane, keeping the headings that are open there."""
        findings = self._findings
        used = {source.position for record in findings.records for source in record.sources}
        used |= {total.source.position for total in findings.army_totals}
        title = findings.title.position if findings.title else None
        starting_at = {record.sources[0].position: record for record in records}
        scopes: list[_Scope] = []
        open_scopes: dict[int, list[_Scope]] = defaultdict(list)
        last_used: dict[int, int] = defaultdict(int)
        for row, lane, item in self._in_order(records):
            new = None
            if isinstance(item, ParsedRecord):
                last_used[lane] = item.sources[-1].position[0]
                for scope in open_scopes[lane]:
                    scope.take(item)
            elif item.position in used:
                # `Dead` may have been taken for the next mage's name, while `The Fallen` is a name.
                meaning = _meaning(item.text, self._vocabulary)
                is_certain = meaning and meaning.standing is not Standing.DOUBTFUL
                new = _Scope(item, meaning) if is_certain else self._section_in(item)
                if not new and item.position in starting_at:
                    scopes += self._after_label(item, starting_at[item.position])
            else:
                new = self._scope_under(item, is_title=item.position == title, is_within=row < last_used[lane])
            if new:
                above = self._lone.get((row - 1, lane))
                if above and above.position in used and self._may_be_a_remark(new):
                    new.meaning = _Meaning(Standing.DOUBTFUL)
                open_scopes[lane] = [scope for scope in open_scopes[lane] if scope.goes_on_past(new)]
            for scope in open_scopes[lane]:
                scope.is_empty = False
            if new:
                open_scopes[lane].append(new)
                scopes.append(new)
        return scopes

    def _in_order(self, records: list[ParsedRecord]) -> list[tuple[int, int, SourceCell | ParsedRecord]]:
        """Return the lone lines and the records with their rows and lanes.

        A heading in the margin belongs to the nearest list on its right.
        """
        starts = ((*record.sources[0].position, record) for record in records)
        placed = [(row, self._lanes.get(at, 0), record) for row, at, record in starts]
        lanes = sorted({lane for _, lane, _ in placed})
        items: list[tuple[int, int, SourceCell | ParsedRecord]] = []
        for (row, lane), source in self._lone.items():
            nearest = next((each for each in lanes if each >= lane), lane)
            items.append((row, nearest if row in self._rows_of_one else lane, source))
        return sorted([*items, *placed], key=lambda each: each[0])

    def _scope_under(self, line: SourceCell, *, is_title: bool, is_within: bool) -> _Scope | None:
        """Return the scope that an unused line opens. One that `is_within` a record is a remark on that."""
        meaning = _meaning(line.text, self._vocabulary)
        if meaning and not (is_title and meaning.standing is Standing.DOUBTFUL):
            return _Scope(line, meaning)
        if is_title:
            return _Scope(line, is_title=True)
        section = self._section_in(line)
        if section or not may_be_heading(line) or is_within:
            return section
        return self._scope_over(line, [])

    def _section_in(self, line: SourceCell) -> _Scope | None:
        """Return the scope that `Army` opens, alone or as in `Army: 2x Pikes`."""
        label = line.text if self._vocabulary.section(line.text) else line.text.partition(":")[0]
        if not self._vocabulary.section(label):
            return None
        scope = self._scope_over(line.with_text(label), [])
        scope.is_section = not scope.meaning
        return scope

    def _after_label(self, line: SourceCell, record: ParsedRecord) -> Iterator[_Scope]:
        """Yield the scope of a label such as that of `Dead: Ash, Master, Mental 2`, which could also be a name."""
        label, colon, _ = line.text.partition(":")
        if colon and (meaning := _meaning(label, self._vocabulary)):
            yield _Scope(line.with_text(label), _Meaning(meaning.standing), [record], unclear_end=line)

    def _may_be_a_remark(self, scope: _Scope) -> bool:
        """Whether it is a plain `Dead`, which may be said of the mage above it."""
        heading = scope.heading
        is_marked = heading.stands_out or heading.text.endswith(":") or self._vocabulary.is_mapped(heading.text)
        return scope.meaning == _Meaning(Standing.DEAD) and not is_marked


def _standings_in(text: str) -> list[Standing]:
    return [standing for standing, words in _STANDING_WORDS.items() if words.search(name_key(text))]


def _meaning(text: str, vocabulary: Vocabulary) -> _Meaning | None:
    """Return the meaning of a heading that is mapped, or says only how records stand and what they are."""
    if len(text) > limits.NAME_LENGTH:
        return None
    meant = vocabulary.mapped(text)
    standings = _standings_in(text)
    if not standings and meant is None:
        return None
    rest = name_key(text)
    for words in (*_STANDING_WORDS.values(), _IDLE_WORDS):
        rest = words.sub(" ", rest)
    sheet = vocabulary.section(rest)
    if meant is not None:
        return _Meaning(_MAPPED[name_key(meant)], sheet) if name_key(meant) in _MAPPED else None
    if (rest.strip() and not sheet) or FIGURE.match(text) or ":" in text.rstrip(":"):
        return None
    return _Meaning(standings[0] if len(standings) == 1 else Standing.DOUBTFUL, sheet)


def _set_apart(scope: _Scope, standing: Standing, findings: PowerFindings) -> None:
    """Give each record its status, leave it out, or refuse the heading."""
    text = scope.heading.text
    findings.has_inactive = True
    findings.accept_heading(scope.heading)
    if findings.title and findings.title.position == scope.heading.position:
        findings.title = None
    if doubt := _doubt(scope, standing, findings.vocabulary):
        findings.problems.append(doubt)
    elif standing is not Standing.LEFT_OUT:
        for record in scope.records:
            record.facts.append(Fact("Status", Cell.of_text(standing.value), record.sources[0]))
        findings.notes.append(f"The mages under '{text}' are taken to be {standing}.")
    else:
        left_out = set(map(id, scope.records))
        findings.records = [record for record in findings.records if id(record) not in left_out]
        if findings.vocabulary.mapped(text) == "":
            findings.notes.append(f"What is under '{text}' is left out.")
            return
        for record in scope.records:
            why = f"is under '{text}', so it is not read; if it should count, move it"
            findings.list_skipped(record.sources[0], why, Remap(text, (record.sheet,)))


def _doubt(scope: _Scope, standing: Standing, vocabulary: Vocabulary) -> Problem | None:
    """Return why the heading cannot be acted on, if it cannot."""
    heading, text = scope.heading, scope.heading.text
    sheets = {record.sheet for record in scope.records}
    end = scope.unclear_end
    if end and end.position == heading.position:
        message = f"'{text}' could be a name or a heading; put it on a line of its own, or give another name"
        return heading.problem(message)
    if end and vocabulary.section(end.text):
        message = f"it is not clear where '{text}' ends; delete it and what it covers"
        return heading.problem(message, remedy=Remap(text, (scope.records[0].sheet,)))
    if end:
        message = f"'{end.text}' in {end.address} may end '{text}'; delete it if it does not"
        return heading.problem(message, remedy=Remap(end.text, (scope.records[-1].sheet,)))
    if standing is Standing.LEFT_OUT and (len(sheets) == 1 or vocabulary.mapped(text) == ""):
        return None
    if standing in (Standing.DEAD, Standing.CAPTIVE) and sheets == {MAGES.name}:
        return None
    way_out = f"add a heading such as {UNITS.name} where it ends" if len(sheets) > 1 else "reword it if it is"
    message = f"what is under '{text}' may not be in play; {way_out}"
    return heading.problem(message, remedy=_choices(text, scope.records))


def _choices(heading: str, records: list[ParsedRecord]) -> Remap:
    """Return what a heading over those records could mean: that the power has them, has lost them, or neither."""
    are_mages = all(record.sheet == MAGES.name for record in records)
    lost = (Standing.CAPTIVE.value, Standing.DEAD.value) if are_mages else ()
    return Remap(heading, (records[0].sheet, *lost, ""))


def point_out_headings(findings: PowerFindings, power: str, *, is_only_tab: bool) -> None:
    """Warn of each heading that is not understood. The name of a workbook's only tab says nothing."""
    title = findings.title
    harmless = {title.address} if title and name_key(power) in name_key(title.text) else set()
    for headed in findings.headed:
        heading = headed.heading
        is_harmless = heading.address in harmless or (is_only_tab and not heading.address)
        if headed.sheet or not (is_harmless or _is_understood(headed, findings, power)):
            findings.accept_heading(heading)
            findings.warnings.append(_unknown_heading(headed, findings))


def _is_understood(headed: HeadedRecords, findings: PowerFindings, power: str) -> bool:
    """Whether it has only the game's words, plain ones, the power's name, and places named under it."""
    vocabulary = findings.vocabulary
    text = without_symbols(headed.heading.text)
    if vocabulary.is_mapped(headed.heading.text) or vocabulary.is_heading(text):
        return True
    names = (name for r in headed.records for column in ("Place", "Resource") for name in findings.values(r, column))
    own = set(_ANY_WORD.findall(name_key(" ".join((power, *names)))))
    return all(word in own or _is_plain(word, vocabulary) for word in _ANY_WORD.findall(name_key(LEVEL.sub(" ", text))))


def _is_plain(word: str, vocabulary: Vocabulary) -> bool:
    return is_rank(word) or any(
        _PLAIN_WORD.fullmatch(form) or design_column(form) or vocabulary.section(form) or vocabulary.is_heading(form)
        for form in (word, word.removesuffix("s"), f"{word}s")
    )


def _unknown_heading(headed: HeadedRecords, findings: PowerFindings) -> Problem:
    text = headed.heading.text
    taken = _cite_records(headed.records, findings)
    if headed.sheet:
        cause = f"'{text}' is a heading for {headed.sheet.lower()} only, so the power is taken to have {taken}"
        return headed.heading.problem(f"{cause}; give these a heading of their own, or delete them", _UNKNOWN_HEADING)
    what, where = ("", "under") if headed.heading.address else ("the tab name ", "on")
    cause = f"{what}'{quoted(text)}' is not understood or read"
    message = f"{cause}, and the power is taken to have what is {where} it: {taken}; if it has not, delete them"
    remedy = _choices(text, headed.records) if len(text) <= limits.NAME_LENGTH else None
    return headed.heading.problem(message, _UNKNOWN_HEADING, remedy=remedy)


def _cite_records(records: list[ParsedRecord], findings: PowerFindings) -> str:
    """Name the records and say where they are, as in `Ash and Elm (lines 4 to 6)`."""
    names = list(dict.fromkeys(quoted(_name(record, findings)) for record in records))
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED:] = [f"{len(names) - _MOST_NAMED} more"]
    numbers = sorted({source.number for record in records for source in record.sources})
    unit = "line" if records[0].sources[0].width else "row"
    extent = f"{unit}s {numbers[0]} to {numbers[-1]}" if numbers[1:] else f"{unit} {numbers[0]}"
    return f"{join_with_and(names)} ({extent})"


def _name(record: ParsedRecord, findings: PowerFindings) -> str:
    names = (name for column in ("Resource", "Name", "Rank") for name in findings.values(record, column))
    return next(names, record.sources[0].text)


def point_out_signs(book: Spreadsheet, tabs: list[PowerFindings], vocabulary: Vocabulary) -> Iterator[Problem]:
    """Warn of each mage or unit with no Status that has a sign in its name or its row, as in `Sella †` or `(dead)`."""
    marks = {(tab.origin.sheet, number): mark for tab in tabs for number, mark in tab.death_marks.items()}
    for sheet, way_out in ((MAGES, "give the Status dead or captive"), (UNITS, "delete it")):
        for row in book.named_table(sheet).rows:
            name = row.cells.get("Name", "")
            signs = [remark for remark in _REMARK.findall(name) if _meaning(remark, vocabulary)]
            signs += DEATH_MARK.findall(name + marks.get((row.sheet, row.number), ""))
            if signs and "Status" not in row.cells:
                cause = f"'{signs[0]}' is not understood, so '{quoted(name)}' is taken to be in play"
                yield replace(row.problem(UNREAD, f"{cause}; if not, {way_out}", "Name"), column=name)
