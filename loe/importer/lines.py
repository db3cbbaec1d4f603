"""All that is in no table, read a line at a time: headings, a title, figures, descriptions and story."""

import re

from msgspec.structs import replace

from loe.formats.grid import Cell
from loe.importer.findings import ParsedRecord, PowerFindings, SourceCell, fact, is_clause, is_prose, is_story, title_in
from loe.importer.phrases import Description, FigureLabel, PhraseReader, each_thing, read_asset_line, read_budget_line
from loe.importer.vocabulary import (
    COUNTS,
    FIGURE,
    RESOURCE,
    TOTAL,
    HeaderVocabulary,
    is_rank,
    take_period,
    without_symbols,
)
from loe.rules import limits
from loe.rules.amounts import PP
from loe.rules.text import name_key
from loe.workbooks.layout import ASSETS, BUDGET, MAGES, POWER, SPELLBOOK, UNITS

DASHES = ("-", "–", "—", "n/a", "N/A")

_UPKEEP_UNITS = ("wu", "iuu", "eu")
_IDLE_UNIT = re.compile(r"levels?|points?")


def as_line(
    pieces: list[SourceCell], findings: PowerFindings, vocabulary: HeaderVocabulary, phrases: PhraseReader
) -> SourceCell:
    for piece in pieces:
        if piece.cell.struck:
            findings.problems.append(piece.problem("this is struck through and the rest of its row is not; delete it"))
    filled = [piece for piece in pieces if piece.cell.text not in DASHES]
    texts = ["a formula with no saved value" if piece.cell.kind == "unsaved" else piece.cell.text for piece in filled]
    if (
        len(texts) > 2
        and _is_unit(texts[0], texts[1], texts[2], vocabulary)
        and not FIGURE.fullmatch("".join(texts[3:4]))
    ):
        texts[1:3] = [_with_unit(texts[0], texts[1], texts[2], vocabulary)]
    if len(texts) > 2 and _is_note(texts, vocabulary, phrases):
        findings.skip(filled[-1])
        texts.pop()
    return replace(pieces[0], cell=Cell("text", " | ".join(texts)))


def _is_unit(label: str, value: str, text: str, vocabulary: HeaderVocabulary) -> bool:
    """As `PP`, `per year` and `Ether/yr` are beside a figure. Another resource than the label's is a new label."""
    if not FIGURE.fullmatch(value):
        return False
    period, rest = take_period(text)
    if RESOURCE.fullmatch(rest):
        named = RESOURCE.search(label)
        return name_key(named[0]) == name_key(rest) if named else vocabulary.is_heading(label)
    return (bool(period) and not rest) or name_key(rest) in _UPKEEP_UNITS or _repeats(label, text)


def _repeats(label: str, unit: str) -> bool:
    return name_key(label) == name_key(unit) or bool(_IDLE_UNIT.fullmatch(name_key(unit)))


def _with_unit(label: str, value: str, unit: str, vocabulary: HeaderVocabulary) -> str:
    is_implied = vocabulary.column(UNITS.name, label) == "Base cost" and name_key(unit) == name_key(PP)
    return value if is_implied or _repeats(label, unit) else f"{value} {unit}"


def _is_note(texts: list[str], vocabulary: HeaderVocabulary, phrases: PhraseReader) -> bool:
    """Whether the last cell follows a label and its value, and says nothing of a mage or a unit."""
    label, *_, last = texts
    is_labelled = len(texts) == 3 and (vocabulary.is_label(label) or bool(vocabulary.column(POWER.name, label)))
    if not is_labelled or vocabulary.is_label(last):
        return False
    found = phrases.describe(last)
    return not found.facts or (bool(found.name) and found.has("Count"))


_LABELLED = re.compile(r"([^:|]{1,100}?) ?[:|][ :|]*(.*)")
_OF_A_UNIT = frozenset({"Base cost", "Advancement", "TL", "ML", "Kind"})
_REQUIRED = {MAGES.name: frozenset({"Rank", "Magic"}), UNITS.name: frozenset({"Base cost"})}


class LineReader:
    """A line that names a mage or a unit starts it, and the lines under it that name nothing add to it."""

    def __init__(self, findings: PowerFindings, vocabulary: HeaderVocabulary, section: str) -> None:
        self._findings = findings
        self._vocabulary = vocabulary
        self._phrases = PhraseReader(vocabulary)
        self._section = section
        self._budget_heading = FigureLabel()
        self._current: ParsedRecord | None = None
        self._columns: set[str] = set()
        """Those of the current thing."""
        self._name: SourceCell | None = None
        """A line of nothing but a name, which the next line may describe."""
        self._label: SourceCell | None = None
        """An opening `Name:` line, which is the power's unless the next line describes a mage or a unit."""
        self._is_opening = not section
        """Nothing has come yet but the title and story."""

    def read(self, piece: SourceCell) -> None:
        text = without_symbols(piece.text)
        if not text:
            return
        piece = replace(piece, cell=Cell("text", text))
        if len(text) > limits.TEXT_LENGTH or is_story(piece, self._vocabulary):
            if not is_story(piece, self._vocabulary):
                self._findings.skip(piece)
        elif (section := self._vocabulary.section(text)) and not self._is_whole(text):
            self.start_section(section)
        elif not self._read_labelled(piece):
            self._read_data(piece)

    def start_section(self, section: str) -> None:
        self.finish()
        self._section = section
        self._budget_heading = FigureLabel()
        self._is_opening = False

    def pass_table(self) -> None:
        """What comes after a table is no title, and no part of what came before it."""
        self.finish()
        self._is_opening = False

    def finish(self) -> None:
        self._drop_name()
        self._end_thing()

    def _is_whole(self, text: str) -> bool:
        """Whether it says all that a mage or a design must have. So `Fleet (TL2, base 1)` is no heading."""
        return _is_complete(self._columns_of(self._phrases.describe(text)))

    def _read_labelled(self, piece: SourceCell) -> bool:
        """A line whose label is a section's, the power's own, a total's, or one that the moderator has silenced."""
        parts = _LABELLED.fullmatch(piece.text)
        if not parts or not parts[2]:
            return False
        label, value = parts.groups()
        column = self._vocabulary.column(POWER.name, label)
        is_free = not (self._current or self._name) or not self._vocabulary.is_label(label)
        if self._vocabulary.is_silenced(label):
            return True
        if self._current and self._is_its_total(label):
            self._read_description(piece, self._phrases.describe(f"Total cost: {value}"))
        elif TOTAL.fullmatch(label) and self._section != BUDGET.name:
            self._findings.army_totals.append(fact(label, value, piece))
        elif column == "Name" and self._vocabulary.is_key(label) and not self._is_opening:
            return False
        elif column == "Name" and self._vocabulary.is_key(label):
            if "|" in value or self._phrases.describe(value).facts:
                return False
            self._drop_name()
            self._name = self._label = replace(piece, cell=Cell("text", value), stands_out=True)
        elif column and (is_free or (self._is_opening and not self._current)) and self._section != MAGES.name:
            self._findings.things.append(ParsedRecord(POWER.name, [piece], [fact(label, value, piece)]))
        elif (section := self._vocabulary.section(label)) and not self._vocabulary.is_label(label):
            self.start_section(section)
            for text in filter(None, map(str.strip, value.split(";"))):
                self._read_data(replace(piece, cell=Cell("text", text)))
        else:
            return False
        return True

    def _is_its_total(self, label: str) -> bool:
        """A plain `Total` under a unit of several lines is that unit's, and any other is the army's."""
        is_open = self._current is not None and len(self._current.pieces) > 1 and "Total cost" not in self._columns
        return is_open and name_key(label) == "total"

    def _read_data(self, piece: SourceCell) -> None:
        if self._section not in (MAGES.name, UNITS.name, SPELLBOOK.name) and self._read_assets(piece):
            return
        for text in each_thing(piece.text, self._phrases, self._is_whole):
            part = replace(piece, cell=Cell("text", text))
            described = self._phrases.describe(text)
            if not self._read_figures(part, described):
                self._read_description(part, described)

    def _read_assets(self, piece: SourceCell) -> bool:
        assets = read_asset_line(piece.text, self._vocabulary)
        if assets:
            self.pass_table()
        for cells in assets:
            facts = [fact(column, value, piece) for column, value in cells.items()]
            self._findings.things.append(ParsedRecord(ASSETS.name, [piece], facts))
        return bool(assets)

    def _read_figures(self, piece: SourceCell, described: Description) -> bool:
        if self._is_identified(described):
            return False
        is_within = bool(self._current or self._name) and not self._is_opening
        if is_within and described.facts and not described.name and not RESOURCE.fullmatch(described.facts[0][0]):
            return False
        if self._current and self._section in (MAGES.name, UNITS.name):
            return False
        line = read_budget_line(
            piece.text, self._vocabulary, self._budget_heading, any_name=self._section == BUDGET.name
        )
        if line is None or TOTAL.fullmatch(line.figures[0][0] if line.figures else ""):
            return False
        if not line.figures and line.unknown:
            if not line.meaning.resource or is_prose(piece.text):
                return False
            line.figures.append((line.meaning.resource, "Balance", line.unknown.pop(0)))
        self.finish()
        self._is_opening = False
        if not line.figures:
            self._take_budget_heading(piece, line.meaning)
        for resource, column, value in line.figures:
            facts = [fact("Resource", resource, piece), fact(column, value, piece)]
            self._findings.things.append(ParsedRecord(BUDGET.name, [piece], facts))
        for phrase in line.unknown:
            self._findings.skip(piece, phrase)
        return True

    def _take_budget_heading(self, piece: SourceCell, meaning: FigureLabel) -> None:
        """In a list of incomes or upkeeps, a resource with no figure is a blank, and the list goes on."""
        earlier = self._budget_heading
        is_in_list = not earlier.resource and bool(earlier.period or earlier.role in ("Income", "Upkeep"))
        if not meaning.resource:
            self._budget_heading = meaning.over(FigureLabel(resource=earlier.resource))
        elif not is_in_list or piece.stands_out or meaning.role or meaning.period:
            self._budget_heading = meaning

    def _read_description(self, piece: SourceCell, found: Description) -> None:
        if self._name or self._current:
            found.take_name_for_type()
        columns = self._columns_of(found)
        is_identified = self._is_identified(found)
        is_counted = found.has("Count") or found.has("Batches")
        if found.name and ("Name" in columns or (is_counted and not is_identified and self._is_remark(found.name))):
            found.unknown.append(found.name)
            found.name = ""
        if (
            self._is_opening
            and not (self._findings.title or self._label or is_identified)
            and (title := title_in(piece))
        ):
            self._findings.title = self._name = replace(piece, cell=Cell("text", title))
        elif (is_prose(piece.text) and not is_identified) or is_clause(found.name, piece.text):
            self._findings.skip(piece)
        elif not found.facts:
            self._read_bare(piece, found)
        elif "Name" in columns or (found.name and (is_identified or is_counted or self._is_listed_magic(found))):
            self._note_unused_heading(piece)
            self._drop_name()
            self._start_thing(piece, found)
        elif found.name:
            self._findings.skip(piece)
        elif self._name and self._is_name_wanted() and not (found.has("Count") and found.has("Rank")):
            self._start_named(piece, found)
        elif "Rank" in columns and (found.has("Count") or not self._current or self._columns & {"Rank", "Base cost"}):
            self._drop_name()
            self._start_thing(piece, found)
        elif self._current:
            self._drop_name()
            self._add(self._current, piece, found)
        elif columns == {"Magic"} and self._section != MAGES.name:
            facts = [fact(label, value, piece) for label, value in found.facts]
            self._findings.things.append(ParsedRecord(POWER.name, [piece], facts))
        else:
            self._findings.skip(piece)

    def _read_bare(self, piece: SourceCell, found: Description) -> None:
        """A line with no facts is a name if the next one describes it."""
        if self._vocabulary.is_label(found.name) and not found.unknown:
            return  # It heads the lines under it, as `Capabilities:` does.
        if found.unknown and ":" not in piece.text and "|" not in piece.text:
            self._list_if_data(piece)
            if found.name[:1].isupper() and _is_complete(self._columns):
                self.finish()  # It may name the next thing, whose lines are not this one's.
        elif found.unknown or not found.name:
            self._findings.skip(piece)
        elif self._name and self._name.stands_out and not piece.stands_out:
            self._list_if_data(piece)
        else:
            self._drop_name()
            self._name = replace(piece, cell=Cell("text", found.name))
            # The figures under it are not those of the resource above it.
            self._budget_heading = FigureLabel() if piece.stands_out else replace(self._budget_heading, resource="")
            if piece.stands_out and self._section in (BUDGET.name, POWER.name, SPELLBOOK.name):
                self._section = ""

    def _is_remark(self, words: str) -> bool:
        """Under a name, `3 in reserve` counts that thing, and starts no other that is called `in reserve`."""
        if self._name and not self._is_opening:
            above = self._name.text
        elif self._current and not (self._columns & COUNTS and _is_complete(self._columns)):
            above = self._current.pieces[0].text
        else:
            return False
        return words[0].islower() and above[:1].isupper()

    def _is_listed_magic(self, found: Description) -> bool:
        return found.has("Magic") and self._section in (MAGES.name, SPELLBOOK.name)

    def _is_name_wanted(self) -> bool:
        """Within a description that still lacks what every thing has, a bare line is a remark and not a new name."""
        if not self._current or (self._name and self._name.stands_out):
            return True
        return _is_complete(self._columns)

    def _columns_of(self, found: Description) -> set[str]:
        """`Type: Master` is a Rank, and `Type: infantry` is not."""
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
        columns = self._columns_of(found)
        return "Rank" in columns or bool(columns & _OF_A_UNIT)

    def _start_named(self, piece: SourceCell, found: Description) -> None:
        assert self._name
        name = self._name
        self._name = None
        if name is self._findings.title:
            self._findings.title = None
        thing = self._start_thing(name, Description(name.text))
        self._add(thing, piece, found)

    def _start_thing(self, piece: SourceCell, found: Description) -> ParsedRecord:
        self._end_thing()
        self._is_opening = False
        self._current = ParsedRecord("", [])
        if found.name:
            self._current.facts.append(fact("Name", found.name, piece))
        self._add(self._current, piece, found)
        return self._current

    def _add(self, thing: ParsedRecord, piece: SourceCell, found: Description) -> None:
        thing.pieces.append(piece)
        thing.facts += [fact(label, value, piece) for label, value in found.facts]
        self._columns |= self._columns_of(found)
        for phrase in found.unknown:
            self._findings.skip(piece, phrase)

    def _end_thing(self) -> None:
        """What it is follows from what was said of it. If nothing says, its lines are listed."""
        thing = self._current
        if thing is None:
            return
        is_described = bool(self._columns - {"Name", "Count", "Batches"})
        if "Rank" in self._columns and "Base cost" not in self._columns:
            thing.sheet = MAGES.name
        elif self._columns & _OF_A_UNIT:
            thing.sheet = UNITS.name
        elif is_described and self._section in (MAGES.name, UNITS.name, SPELLBOOK.name):
            thing.sheet = self._section
        if thing.sheet:
            self._findings.things.append(thing)
        else:
            for piece in thing.pieces:
                self._findings.skip(piece)
        self._current = None
        self._columns = set()

    def _note_unused_heading(self, below: SourceCell) -> None:
        """A heading over a line that has a name of its own may head a group, or be the name that was meant."""
        heading = self._name
        if heading and heading.stands_out and self._section in (MAGES.name, UNITS.name):
            self._findings.notes.append(
                f"'{heading.text}' is taken for a heading, as {below.address} has its own name."
            )

    def _drop_name(self) -> None:
        if self._name and self._name is self._label:
            self._findings.things.append(
                ParsedRecord(POWER.name, [self._name], [fact("Name", self._name.text, self._name)])
            )
        elif self._name and self._name is not self._findings.title and not self._name.stands_out:
            self._list_if_data(self._name)
        self._name = None

    def _list_if_data(self, piece: SourceCell) -> None:
        """A few words alone may be a mage or a unit if they are among others, and are story anywhere else."""
        if self._section or piece.origin.sheet or FIGURE.search(piece.text):
            self._findings.skip(piece)


def _is_complete(columns: set[str]) -> bool:
    return any(required <= columns for required in _REQUIRED.values())
