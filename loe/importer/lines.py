"""Reads all that is in no table, a line at a time: headings, a title, figures, descriptions and story."""

import re
from collections.abc import Iterable, Iterator
from itertools import zip_longest

from msgspec.structs import replace

from loe.formats.grid import Cell
from loe.importer.findings import Fact, ParsedRecord, PowerFindings, SourceCell
from loe.importer.phrases import Description, FigureLabel, PhraseReader, is_clause, is_prose, title_in
from loe.importer.vocabulary import COUNTS, DASHES, FIGURE, RESOURCE, TOTAL, design_column, is_rank, take_period
from loe.rules import limits
from loe.rules.ranks import RANKS
from loe.rules.text import name_key, without_symbols
from loe.workbooks.layout import ASSETS, BUDGET, MAGES, POWER, SPELLBOOK, UNITS

_UPKEEP_UNITS = ("wu", "iuu", "eu")
_IDLE_UNIT = re.compile(r"levels?|points?")
_SAY_MORE = "give a mage's rank and magic, or a unit's base cost and level"
_LABELLED = re.compile(r"([^:|]{1,100}?) ?[:|][ :|]*(.*)")
_ONCE_PER_RECORD = re.compile(rf"\b(?:base|(?:{'|'.join(RANKS)})s?)\b", re.IGNORECASE)
_BRACKETS_OR_CUT = re.compile(r"\([^()]*\)|(?P<cut>[,;] (?:and )?| (?:and|&) )")
_MOST_CUTS = 40
_DESIGN_COLUMNS = frozenset({"Base cost", "Advancement", "TL", "ML", "Kind"})
_LISTS = (MAGES.name, UNITS.name, SPELLBOOK.name)
"""The sheets whose records may run over several lines."""


class LineReader:
    """Reads one lane of lines. A line that names a mage or a unit starts a record, and nameless ones add to it."""

    def __init__(self, findings: PowerFindings, section: str) -> None:
        self._findings = findings
        self._vocabulary = findings.vocabulary
        self._phrases = PhraseReader(findings.vocabulary)
        self._section = section
        self._budget_heading = FigureLabel()
        self._current: ParsedRecord | None = None
        self._name: SourceCell | None = None
        """A line of nothing but a name, which the next line may describe."""
        self._name_label: SourceCell | None = None
        """An opening `Name:` line, which is the power's unless the next line describes a mage or a unit."""
        self._is_opening = not section
        """Nothing has come yet but the title and story."""
        self._bare_names: list[tuple[ParsedRecord, SourceCell, str]] = []
        """Capitalised words that a record's line leaves unexplained. They may be its place."""

    @property
    def _columns(self) -> set[str]:
        return self._current.columns if self._current else set()

    def read_rows(self, rows: Iterable[list[SourceCell]]) -> None:
        """Add the rows' records to the findings. An empty row stands where a table was taken out."""
        for row in rows:
            if row:
                self._read(self._as_line(row))
            else:
                self._close()
        self._close()
        self._place_records()

    def _place_records(self) -> None:
        """Take a bare name for a record's place if it has none, and another record is said to be there."""
        findings = self._findings
        places = {name_key(place) for record in findings.records for place in findings.values(record, "Place")}
        for record, source, name in self._bare_names:
            if record.sheet not in (MAGES.name, UNITS.name) or findings.values(record, "Place"):
                findings.list_unread(source, name)
            elif name_key(name) in places:
                record.facts.append(Fact("Place", Cell("text", name), source))
            else:
                findings.list_unread(source, name, f"reword it, or write 'at {name}' for a place")

    def _as_line(self, row: list[SourceCell]) -> SourceCell:
        """Join a row's cells with bars. After a label and a value, a unit joins the value and a note is listed."""
        for source in row:
            if source.cell.struck:
                message = "this is struck through and the rest of its row is not; delete it"
                self._findings.problems.append(source.problem(message))
        filled = [source for source in row if source.cell.text not in DASHES]
        texts = ["a formula with no saved value" if each.cell.kind == "unsaved" else each.cell.text for each in filled]
        if len(texts) > 2 and not FIGURE.fullmatch("".join(texts[3:4])) and (value := self._with_unit(*texts[:3])):
            texts[1:3] = [value]
        if len(texts) == 3 and self._is_note(texts[0], texts[2]):
            self._findings.list_unread(filled[-1])
            texts.pop()
        return row[0].with_text(" | ".join(texts))

    def _with_unit(self, label: str, figure: str, unit: str) -> str:
        """Return the figure with a unit such as `PP` or `Ether/yr`, or nothing if that is no unit for this label."""
        period, rest = take_period(unit)
        says_nothing = name_key(label) == name_key(unit) or bool(_IDLE_UNIT.fullmatch(name_key(unit)))
        if RESOURCE.fullmatch(rest):
            named = RESOURCE.search(label)
            is_unit = name_key(named[0]) == name_key(rest) if named else self._vocabulary.is_heading(label)
        else:
            is_unit = (bool(period) and not rest) or name_key(rest) in _UPKEEP_UNITS or says_nothing
        if not is_unit or not FIGURE.fullmatch(figure):
            return ""
        return figure if says_nothing else f"{figure} {unit}"

    def _is_note(self, label: str, last: str) -> bool:
        """Whether the cell after a label and its value says nothing of a mage or a unit."""
        is_labelled = self._vocabulary.is_label(label) or self._vocabulary.column(POWER.name, label)
        if not is_labelled or self._vocabulary.is_label(last):
            return False
        found = self._phrases.describe(last)
        return not found.facts or (bool(found.name) and found.has("Count"))

    def _read(self, source: SourceCell) -> None:
        text = without_symbols(source.text)
        source = source.with_text(text)
        if not text or self._phrases.is_story(source):
            return
        # `Summons` or `Artificed:` is a heading, while a plain `Artificed` is said of the design above it.
        is_marked = text.endswith((":", "s")) or source.level or (source.stands_out and not self._name)
        if len(text) > limits.TEXT_LENGTH or "{{" in text:
            self._findings.list_unread(source)
        elif (section := self._vocabulary.section(text)) and not self._is_whole(text):
            self._start_section(section)
        elif is_marked and design_column(text.rstrip(":")) == "Kind":
            self._close()
        elif not self._read_labelled(source):
            self._read_data(source)

    def _start_section(self, section: str) -> None:
        self._close()
        self._section = section
        self._budget_heading = FigureLabel()

    def _close(self) -> None:
        """End the open record and the opening of the file, so that no later line adds to it or is a title."""
        self._drop_name()
        self._end_record()
        self._is_opening = False

    def _is_whole(self, text: str) -> bool:
        """Whether it says all that a mage or a design must have. So `Fleet (TL2, base 1)` is no heading."""
        return _is_complete(self._columns_of(self._phrases.describe(text)))

    def _read_labelled(self, source: SourceCell) -> bool:
        """Read a line whose label is a section's, the power's own, a total's or silenced; or return False."""
        parts = _LABELLED.fullmatch(source.text)
        if not parts or not parts[2]:
            return False
        label, value = parts.groups()
        column = self._vocabulary.column(POWER.name, label)
        is_free = not (self._current or self._name) or not self._vocabulary.is_label(label)
        if self._vocabulary.is_silenced(label):
            return True
        is_in_design = self._current and len(self._current.sources) > 1 and "Total cost" not in self._columns
        if is_in_design and name_key(label) == "total":  # Any other total is the army's.
            self._read_description(source, self._phrases.describe(f"Total cost: {value}"))
        elif TOTAL.fullmatch(label) and self._section != BUDGET.name:
            self._findings.army_totals.append(Fact(label, Cell("text", value), source))
        elif column == "Name" and self._vocabulary.is_key(label):
            if not self._is_opening or "|" in value or self._phrases.describe(value).facts:
                return False
            self._drop_name()
            self._name = self._name_label = replace(source.with_text(value), stands_out=True)
        elif column and (is_free or self._is_opening) and self._section != MAGES.name:
            self._findings.add(POWER.name, source, (label, value))
        elif (section := self._vocabulary.section(label)) and not self._vocabulary.is_label(label):
            self._start_section(section)
            for text in filter(None, map(str.strip, value.split(";"))):
                self._read_data(source.with_text(text))
        else:
            return False
        return True

    def _read_data(self, source: SourceCell) -> None:
        if self._section not in _LISTS and (assets := self._phrases.assets(source.text)):
            self._close()
            for cells in assets:
                self._findings.add(ASSETS.name, source, *cells.items())
            return
        for text in self._split(source.text):
            part = source.with_text(text)
            described = self._phrases.describe(text)
            if not self._read_figures(part, described):
                self._read_description(part, described)

    def _split(self, text: str) -> Iterator[str]:
        """Yield each mage or unit of a line. It is cut only between two whole ones, before a name or a count."""
        cuts = [cut for cut in _BRACKETS_OR_CUT.finditer(text) if cut["cut"]]
        may_be_several = len(_ONCE_PER_RECORD.findall(text)) > 1 and len(cuts) <= _MOST_CUTS
        start = 0
        for cut, following in zip_longest(cuts, cuts[1:]) if may_be_several else ():
            opening = self._phrases.describe(text[cut.end() : following.start() if following else None])
            is_start = opening.name or (opening.has("Count") and opening.has("Rank"))
            if is_start and self._is_whole(text[start : cut.start()]) and self._is_whole(text[cut.end() :]):
                yield text[start : cut.start()]
                start = cut.end()
        yield text[start:]

    def _read_figures(self, source: SourceCell, described: Description) -> bool:
        """Read a line of the budget, or return False."""
        is_within = bool(self._current or self._name) and not self._is_opening
        if is_within and described.facts and not described.name and not RESOURCE.fullmatch(described.facts[0][0]):
            return False
        if self._is_identified(described) or (self._current and self._section in (MAGES.name, UNITS.name)):
            return False
        line = self._phrases.budget(source.text, self._budget_heading, any_name=self._section == BUDGET.name)
        if line is None or TOTAL.fullmatch(line.figures[0][0] if line.figures else ""):
            return False
        if not line.figures and line.unknown:
            if not line.meaning.resource or is_prose(source.text):
                return False
            line.figures.append((line.meaning.resource, "Balance", line.unknown.pop(0)))
        self._close()
        if not line.figures:
            self._take_budget_heading(source, line.meaning)
        for resource, column, value in line.figures:
            self._findings.add(BUDGET.name, source, ("Resource", resource), (column, value))
        for phrase in line.unknown:
            self._findings.list_unread(source, phrase)
        return True

    def _take_budget_heading(self, source: SourceCell, meaning: FigureLabel) -> None:
        """Note what a line without figures says of those below. In a list of incomes it is only a blank."""
        earlier = self._budget_heading
        is_in_list = not earlier.resource and bool(earlier.period or earlier.role in ("Income", "Upkeep"))
        if not meaning.resource:
            self._budget_heading = meaning.over(FigureLabel(resource=earlier.resource))
        elif not is_in_list or source.stands_out or meaning.role or meaning.period:
            self._budget_heading = meaning

    def _read_description(self, source: SourceCell, found: Description) -> None:
        """Take a line as the title, the start of a record or more of the open one; or else list it."""
        if self._name or self._current:
            found.take_name_for_type()
        columns = self._columns_of(found)
        is_identified = self._is_identified(found)
        is_counted = found.has("Count") or found.has("Batches")
        if found.name and ("Name" in columns or (is_counted and not is_identified and self._is_remark(found.name))):
            found.unknown.append(found.name)
            found.name = ""
        is_listed_magic = found.has("Magic") and self._section in (MAGES.name, SPELLBOOK.name)
        is_circle = found.has("Count") and found.has("Rank")
        is_between_records = not self._current or _is_complete(self._columns)
        may_be_title = self._is_opening and not (self._findings.title or self._name_label or is_identified)
        if may_be_title and (title := title_in(source)):
            self._findings.title = self._name = source.with_text(title)
        elif (is_prose(source.text) and not is_identified) or is_clause(found.name, source.text):
            self._findings.list_unread(source)
        elif not found.facts:
            self._read_bare(source, found)
        elif "Name" in columns or (found.name and (is_identified or is_counted or is_listed_magic)):
            if self._name and self._name.stands_out and self._section in (MAGES.name, UNITS.name):
                note = f"'{self._name.text}' is taken for a heading, as {source.address} has its own name."
                self._findings.heading_notes[self._name.address] = note
            self._start_record(source, found)
        elif found.name:
            self._findings.list_unread(source)
        elif self._name and (self._name.stands_out or is_between_records) and not is_circle:
            name, self._name = self._name, None
            self._add(self._start_record(name, Description(name.text)), source, found)
        elif "Rank" in columns and (found.has("Count") or not self._current or self._columns & {"Rank", "Base cost"}):
            self._start_record(source, found)
        elif self._current:
            self._drop_name()
            self._add(self._current, source, found)
        elif columns == {"Magic"} and self._section != MAGES.name:
            self._findings.add(POWER.name, source, *found.facts)
        else:
            self._findings.list_unread(source)

    def _read_bare(self, source: SourceCell, found: Description) -> None:
        """Keep a line with no facts, which is a name if the next line describes it."""
        if self._vocabulary.is_label(found.name) and not found.unknown:
            return  # It heads the lines under it, as `Capabilities:` does.
        if found.unknown and ":" not in source.text and "|" not in source.text:
            self._list_if_data(source)
            if found.name[:1].isupper() and _is_complete(self._columns):
                self._close()  # It may name the next record, whose lines are not this one's.
        elif found.unknown or not found.name:
            self._findings.list_unread(source)
        elif self._name and self._name.stands_out and not source.stands_out:
            self._list_if_data(source)
        else:
            self._drop_name()
            self._name = source.with_text(found.name)
            # The figures under it are not those of the resource above it.
            self._budget_heading = FigureLabel() if source.stands_out else replace(self._budget_heading, resource="")
            if source.stands_out and self._section in (BUDGET.name, POWER.name, SPELLBOOK.name):
                self._section = ""

    def _is_remark(self, words: str) -> bool:
        """Whether the words after a count are a remark on the record above, as in `3 in reserve`."""
        if self._name and not self._is_opening:
            above = self._name.text
        elif self._current and not (self._columns & COUNTS and _is_complete(self._columns)):
            above = self._current.sources[0].text
        else:
            return False
        return words[0].islower() and above[:1].isupper()

    def _columns_of(self, found: Description) -> set[str]:
        """Return the columns that a line fills. `Type: Master` is a Rank, and `Type: infantry` is not."""
        columns = set()
        for label, value in found.facts:
            of_mage = self._vocabulary.column(MAGES.name, label)
            of_unit = self._vocabulary.column(UNITS.name, label)
            if of_mage in self._vocabulary.categories:
                columns.add("Magic")
            elif (of_mage == "Rank" and is_rank(value)) or (of_mage == "Magic" and self._vocabulary.is_magic(value)):
                columns.add(of_mage)
            elif of_unit != "Advancement" or self._section != MAGES.name:
                columns.add(of_unit or of_mage)
        return columns

    def _is_identified(self, found: Description) -> bool:
        """Whether the line has a fact that only a mage or a design would have."""
        return not self._columns_of(found).isdisjoint({"Rank", *_DESIGN_COLUMNS})

    def _start_record(self, source: SourceCell, found: Description) -> ParsedRecord:
        self._close()
        self._current = ParsedRecord("", facts=[Fact("Name", Cell("text", found.name), source)] if found.name else [])
        self._add(self._current, source, found)
        return self._current

    def _add(self, record: ParsedRecord, source: SourceCell, found: Description) -> None:
        record.add(source, found.facts)
        record.columns |= self._columns_of(found)
        for phrase in found.unknown:
            if phrase.istitle() and not FIGURE.search(phrase):
                self._bare_names.append((record, source, phrase))
            else:
                self._findings.list_unread(source, phrase)

    def _end_record(self) -> None:
        """Keep the open record if it is a mage, a unit or a spell. If not, list its start and read the rest anew."""
        record, self._current = self._current, None
        if record is None:
            return
        record.sheet = self._sheet_of(record)
        if record.sheet:
            self._findings.records.append(record)
            if record.sources[0] is self._findings.title:
                self._findings.title = None
            return
        first, *rest = record.sources
        if first.text == record.facts[0].text and rest:
            self._dispose_of_name(first)
            first, *rest = rest
        self._findings.list_unread(first, way_out=_SAY_MORE)
        LineReader(self._findings, self._section).read_rows([[], *([line] for line in rest)])

    def _sheet_of(self, record: ParsedRecord) -> str:
        """Return the sheet that a record belongs on. One fact alone, as in `Tech: Physics 4`, makes nothing new."""
        columns = record.columns - {"Name"}
        sheet = self._section if columns - COUNTS else ""
        if "Rank" in columns and "Base cost" not in columns:
            sheet = MAGES.name
        elif columns & _DESIGN_COLUMNS:
            sheet = UNITS.name
        if sheet == UNITS.name:
            has_figure = any(FIGURE.search(fact.text) for fact in record.facts)
            columns = columns - {"Kind", "Type", "Magic"} if has_figure else set()
        is_known = name_key(record.facts[0].text) in self._vocabulary.known
        is_enough = len(columns) > 1 or sheet == SPELLBOOK.name or is_known
        return sheet if is_enough and sheet in _LISTS else ""

    def _drop_name(self) -> None:
        if self._name:
            self._dispose_of_name(self._name)
        self._name = None

    def _dispose_of_name(self, name: SourceCell) -> None:
        """Take a name that turned out to be no record's for the power's, a heading, or a line that is not read."""
        if name is self._name_label:
            self._findings.add(POWER.name, name, ("Name", name.text))
        elif name is not self._findings.title and not name.stands_out:
            self._list_if_data(name)

    def _list_if_data(self, source: SourceCell) -> None:
        """List a few words that may be a mage or a unit. Outside a list, and with no figure, they are story."""
        if self._section or source.origin.sheet or FIGURE.search(source.text):
            self._findings.list_unread(source)


def _is_complete(columns: set[str]) -> bool:
    return "Base cost" in columns or {"Rank", "Magic"} <= columns
