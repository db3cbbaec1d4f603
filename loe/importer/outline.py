"""Which headings each record stands under, and which records a heading or a mark sets apart from the power.

No list could hold every way to say that mages are gone or units are someone else's. So the list here is of the words
that say nothing of the kind, and a heading with any other word is for the moderator to judge.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set

from msgspec import Struct, field
from msgspec.structs import replace

from loe.formats.grid import Origin, text_cell
from loe.importer.findings import Headed, ParsedRecord, PowerFindings, SourceCell, fact, may_be_heading
from loe.importer.tables import Strips
from loe.importer.vocabulary import (
    LEVEL,
    HeaderVocabulary,
    HeadingMeaning,
    Sense,
    is_rank,
    what_it_hints,
    what_it_says,
    without_symbols,
)
from loe.rules import limits
from loe.rules.problems import Problem
from loe.rules.text import join_with_and, name_key
from loe.workbooks.layout import BUDGET, MAGES, POWER, UNITS
from loe.workbooks.read.cells import UNREAD, quoted
from loe.workbooks.read.roster.units import KIND_WORDS, TYPE_WORDS
from loe.workbooks.read.spreadsheet import Spreadsheet

_BOLD = 7
_PLAIN = 8
"""Their depths, below the six levels of heading."""


class Part(Struct):
    """A heading and the things under it. One that `says` something sets them apart from the power."""

    heading: SourceCell
    says: HeadingMeaning | None = None
    things: list[ParsedRecord] = field(default_factory=list)
    is_section: bool = False
    is_title: bool = False
    is_empty: bool = True
    """Nothing has come under it yet, not even story."""
    passed: SourceCell | None = None
    """A later heading, which may or may not end this one."""
    unclear_end: SourceCell | None = None
    """Such a heading, if things come after it."""

    @property
    def depth(self) -> int:
        return self.heading.level or (_BOLD if self.heading.stands_out else _PLAIN)

    def take(self, thing: ParsedRecord) -> None:
        self.things.append(thing)
        if self.says and self.says.sheet in ("", thing.sheet):
            self.unclear_end = self.unclear_end or self.passed

    def goes_on_past(self, later: "Part") -> bool:
        if self.is_title or (self.heading.level and later.heading.level):
            return not self.is_title and later.depth > self.depth
        if self.says:
            goes_on = not (later.says or (later.is_section and (self.things or self.says.sheet)))
        elif later.is_section:
            heads_sections = not self.is_section and bool(self.passed or not self.things)
            goes_on = heads_sections and (later.depth > self.depth or (self.is_empty and later.depth == self.depth))
        else:
            return later.depth > self.depth
        if goes_on:
            self.passed = later.heading
        return goes_on


class Outline:
    """It notes where everything stands before the rows are read, and then places what was found in them."""

    def __init__(self, rows: Strips, lanes: Mapping[int, int], origin: Origin, vocabulary: HeaderVocabulary) -> None:
        self._vocabulary = vocabulary
        self._origin = origin
        self._lanes = lanes
        side_by_side = defaultdict(list)
        for number, row in rows.items():
            for at, piece in row.items():
                side_by_side[number, lanes.get(at, 0)].append(piece)
        self._lone = {position: pieces[0] for position, pieces in side_by_side.items() if len(pieces) == 1}
        """By row and lane, each cell or line with nothing beside it."""
        self._rows_of_one = {number for number, row in rows.items() if len(row) == 1}

    def parts(self, findings: PowerFindings) -> list[Part]:
        """Those with things under them. A tab's name that sets things apart does so for all of it."""
        things = [thing for thing in findings.things if thing.sheet != POWER.name]
        tab = self._part_over(SourceCell(text_cell(self._origin.sheet), self._origin, "", 0), things)
        parts = [tab] if tab.says else [tab, *self._under_lines(findings, things), *self._under_headers(things)]
        return [part for part in parts if part.things and part.heading.text]

    def _part_over(self, heading: SourceCell, things: list[ParsedRecord]) -> Part:
        says = what_it_says(heading.text, self._vocabulary) or what_it_hints(heading.text, self._vocabulary)
        return Part(heading, says, things)

    def _under_headers(self, things: list[ParsedRecord]) -> Iterator[Part]:
        """A table may have words of the player's where `Name` would be."""
        headed = defaultdict(list)
        for thing in things:
            for given in thing.facts:
                if given.header and given.label != given.header.text and not self._vocabulary.is_key(given.header.text):
                    headed[given.header].append(thing)
        return (self._part_over(header, under) for header, under in headed.items())

    def _under_lines(self, findings: PowerFindings, things: list[ParsedRecord]) -> list[Part]:
        used = {piece.spot for thing in findings.things for piece in thing.pieces}
        used |= {total.piece.spot for total in findings.army_totals}
        title = findings.title.spot if findings.title else None
        starting_at = {thing.pieces[0].spot: thing for thing in things}
        parts = []
        open_parts: dict[int, list[Part]] = defaultdict(list)
        last_used: dict[int, int] = defaultdict(int)
        for row, lane, item in self._in_order(things):
            new = None
            if isinstance(item, ParsedRecord):
                last_used[lane] = item.pieces[-1].spot[0]
                for part in open_parts[lane]:
                    part.take(item)
            elif item.spot in used:
                new = self._set_apart_by_name(item) or self._section_in(item)
                if not new and item.spot in starting_at:
                    parts += self._after_label(item, starting_at[item.spot])
            else:
                new = self._part_under(item, is_title=item.spot == title, is_within=row < last_used[lane])
            if new:
                above = self._lone.get((row - 1, lane))
                if above and above.spot in used and self._may_be_a_remark(new):
                    new.says = HeadingMeaning(Sense.DOUBTFUL)
                open_parts[lane] = [part for part in open_parts[lane] if part.goes_on_past(new)]
            for part in open_parts[lane]:
                part.is_empty = False
            if new:
                open_parts[lane].append(new)
                parts.append(new)
        return parts

    def _in_order(self, things: list[ParsedRecord]) -> list[tuple[int, int, SourceCell | ParsedRecord]]:
        """With row and lane. A heading in the margin belongs to the nearest list on its right."""
        placed = [(row, self._lanes.get(at, 0), thing) for thing in things for row, at in [thing.pieces[0].spot]]
        lanes = sorted({lane for _, lane, _ in placed})
        items: list[tuple[int, int, SourceCell | ParsedRecord]] = []
        for (row, lane), piece in self._lone.items():
            nearest = next((each for each in lanes if each >= lane), lane)
            items.append((row, nearest if row in self._rows_of_one else lane, piece))
        return sorted([*items, *placed], key=lambda each: each[0])

    def _part_under(self, line: SourceCell, *, is_title: bool, is_within: bool) -> Part | None:
        """Of a line that is no part of any thing. One that `is_within` a thing's lines is a remark on that."""
        says = what_it_says(line.text, self._vocabulary)
        if says and not (is_title and says.sense is Sense.DOUBTFUL):
            return Part(line, says)
        if is_title:
            return Part(line, is_title=True)
        section = self._section_in(line)
        if section or not may_be_heading(line) or is_within:
            return section
        return self._part_over(line, [])

    def _set_apart_by_name(self, line: SourceCell) -> Part | None:
        """`Dead` may have been taken for the name of the mage under it. `The Fallen` is a name."""
        says = what_it_says(line.text, self._vocabulary)
        return Part(line, says) if says and says.sense is not Sense.DOUBTFUL else None

    def _section_in(self, line: SourceCell) -> Part | None:
        """As in `Army`, and in `Army: 2x Pikes`."""
        label = line.text if self._vocabulary.section(line.text) else line.text.partition(":")[0]
        if not self._vocabulary.section(label):
            return None
        part = self._part_over(replace(line, cell=text_cell(label)), [])
        part.is_section = not part.says
        return part

    def _after_label(self, line: SourceCell, thing: ParsedRecord) -> list[Part]:
        """As in `Dead: Ash, Master, Mental 2`, whose label would be taken for the name."""
        label, colon, _ = line.text.partition(":")
        says = what_it_says(label, self._vocabulary) if colon else None
        return (
            [Part(replace(line, cell=text_cell(label)), HeadingMeaning(says.sense), [thing], unclear_end=line)]
            if says
            else []
        )

    def _may_be_a_remark(self, part: Part) -> bool:
        """A plain `Dead` may be said of the mage above it."""
        heading = part.heading
        is_marked = heading.stands_out or heading.text.endswith(":") or self._vocabulary.is_mapped(heading.text)
        return part.says == HeadingMeaning(Sense.DEAD) and not is_marked


def set_apart(parts: Iterable[Part], findings: PowerFindings, vocabulary: HeaderVocabulary) -> None:
    """Gives each thing its status, leaves it out, or refuses its heading. The findings keep the other headings."""
    settled: set[int] = set()
    left_out: set[int] = set()
    others = []
    for part in parts:
        if not part.says:
            others.append(Headed(part.heading, part.things))
            continue
        sense, sheet = part.says
        others.append(Headed(part.heading, part.things, sheet))
        things = [thing for thing in part.things if sheet in ("", thing.sheet)]
        if not things:
            continue
        settled.update(map(id, things))
        findings.sets_apart = True
        findings.forget(part.heading)
        if findings.title and findings.title.spot == part.heading.spot:
            findings.title = None
        if doubt := _doubt(replace(part, things=things), sense, vocabulary):
            findings.problems.append(part.heading.problem(doubt))
        elif sense is Sense.LEFT_OUT:
            left_out.update(map(id, things))
            _point_out(replace(part, things=things), findings, vocabulary)
        else:
            for thing in things:
                thing.facts.append(fact("Status", sense.value, thing.pieces[0]))
            findings.notes.append(f"The mages under '{part.heading.text}' are taken to be {sense}.")
    findings.things = [thing for thing in findings.things if id(thing) not in left_out]
    for headed in others:
        if live := [thing for thing in headed.things if id(thing) not in settled]:
            findings.headed.append(replace(headed, things=live))


def _doubt(part: Part, sense: Sense, vocabulary: HeaderVocabulary) -> str:
    """Why the heading cannot be acted on, with the way out; or nothing."""
    text = part.heading.text
    sheets = {thing.sheet for thing in part.things}
    live = f'--map "{text}={part.things[0].sheet}" if the power has them now'
    end = part.unclear_end
    if end and end.spot == part.heading.spot:
        return f"'{text}' could be a name or a heading; put it on a line of its own, or give another name"
    if end and vocabulary.section(end.text):
        return f"it is not clear where '{text}' ends; delete it and what it covers, or add {live}"
    if end:
        ends = f'--map "{end.text}={part.things[-1].sheet}"'
        return f"'{end.text}' in {end.address} may end '{text}'; add {ends} if it does, or else delete it"
    if sense is Sense.LEFT_OUT and (len(sheets) == 1 or vocabulary.mapped(text) == ""):
        return ""
    if sense in (Sense.DEAD, Sense.CAPTIVE) and sheets == {MAGES.name}:
        return ""
    ways = [live, *ways_apart(text, sheets)]
    if len(sheets) > 1:
        ways.append(f"a heading such as {UNITS.name} where '{text}' ends")
    return f"what is under '{text}' may not be in play; add {join_with_and(ways, 'or')}"


def ways_apart(heading: str, sheets: set[str]) -> list[str]:
    """The maps that set things of those sheets apart."""
    ways = [f'--map "{heading}=" to leave them out']
    if sheets == {MAGES.name}:
        ways.insert(0, f'--map "{heading}=captive" or "{heading}=dead" for its own mages who are so')
    return ways


def _point_out(part: Part, findings: PowerFindings, vocabulary: HeaderVocabulary) -> None:
    text = part.heading.text
    if vocabulary.mapped(text) == "":
        findings.notes.append(f"What is under '{text}' is left out.")
        return
    for thing in part.things:
        first = thing.pieces[0]
        message = (
            f"'{first.text[: limits.NAME_LENGTH]}' is under '{text}', so it is not read; "
            f'if it should count, move it or add --map "{text}={thing.sheet}"'
        )
        findings.warnings.append(first.problem(message, "skipped-row"))


_MOST_NAMED = 8
_WORD = re.compile(r"[^\W_]+")
_PLAIN_WORD = re.compile(
    r"the|our|my|and|of|at|in|per|s|\d+(?:st|nd|rd|th)?|first|second|third|main|home|current|active|starting|standing"
    r"|armed|national|known|list|roster|order|overview|summary|stats|statistics|data|sheet\d*|money|econ|magical|user|regular|coven"
    r"|land|ground|sea|naval|air|cavalry|artillery|ship|construct|summon|garrison|stationed|total|yearly|monthly"
)


def point_out_headings(findings: PowerFindings, vocabulary: HeaderVocabulary, power: str, *, is_only_tab: bool) -> None:
    """The name of a workbook's only tab says nothing of what is on it."""
    title = findings.title
    harmless = {title.address} if title and name_key(power) in name_key(title.text) else set()
    if is_only_tab:
        harmless.add("")
    for headed in findings.headed:
        heading = headed.heading
        if headed.sheet or not (heading.address in harmless or _is_understood(headed, vocabulary, power)):
            findings.forget(heading)
            findings.warnings.append(heading.problem(_message(headed, vocabulary), "unknown-heading"))


def _is_understood(headed: Headed, vocabulary: HeaderVocabulary, power: str) -> bool:
    """Whether it has only the game's words, plain ones, the power's name, and places that the things under it give."""
    text = without_symbols(headed.heading.text)
    if vocabulary.is_mapped(headed.heading.text) or vocabulary.is_heading(text):
        return True
    places = (place for thing in headed.things for place in thing.values("Place", vocabulary))
    resources = (name for thing in headed.things for name in thing.values("Resource", vocabulary))
    own = set(_WORD.findall(name_key(" ".join((power, *places, *resources)))))
    return all(word in own or _is_plain(word, vocabulary) for word in _WORD.findall(name_key(LEVEL.sub(" ", text))))


def _is_plain(word: str, vocabulary: HeaderVocabulary) -> bool:
    return is_rank(word) or any(
        _PLAIN_WORD.fullmatch(form)
        or form in (*KIND_WORDS, *TYPE_WORDS)
        or vocabulary.section(form)
        or vocabulary.is_heading(form)
        for form in (word, word.removesuffix("s"), f"{word}s")
    )


def _message(headed: Headed, vocabulary: HeaderVocabulary) -> str:
    text = headed.heading.text
    things = headed.things
    taken = f"{_names(things, vocabulary)} ({_extent(things)})"
    if headed.sheet:
        return (
            f"'{text}' is a heading for {headed.sheet.lower()} only, so the power is taken to have {taken}; "
            "give these a heading of their own, or delete them"
        )
    cause = f"{'' if headed.heading.address else 'the tab name '}'{quoted(text)}' is not understood or read"
    taken = f"what is {'under' if headed.heading.address else 'on'} it: {taken}"
    if len(text) > limits.NAME_LENGTH:
        return f"{cause}, and the power is taken to have {taken}; if it has not, delete them"
    ways = join_with_and(ways_apart(text, {thing.sheet for thing in things}), "or")
    return (
        f"{cause}, and the power is taken to have {taken}; if it has, ignore this or add "
        f'--map "{text}={things[0].sheet}"; if not, add {ways}, or use an event if it has joined already'
    )


def _names(things: list[ParsedRecord], vocabulary: HeaderVocabulary) -> str:
    names = list(dict.fromkeys(quoted(_name(thing, vocabulary)) for thing in things))
    more = len(names) - _MOST_NAMED
    return join_with_and([*names[:_MOST_NAMED], f"{more} more"] if more > 0 else names)


def _name(thing: ParsedRecord, vocabulary: HeaderVocabulary) -> str:
    names = thing.values("Resource" if thing.sheet == BUDGET.name else "Name", vocabulary)
    ranks = thing.values("Rank", vocabulary) if thing.sheet == MAGES.name else []
    return (names or ranks or [thing.pieces[0].text])[0]


def _extent(things: list[ParsedRecord]) -> str:
    pieces = [piece for thing in things for piece in thing.pieces]
    first = min(piece.number for piece in pieces)
    last = max(piece.number for piece in pieces)
    unit = "line" if pieces[0].address.startswith("line") else "row"
    return f"{unit} {first}" if first == last else f"{unit}s {first} to {last}"


_OF_DEATH = re.compile("[†✝✞☠💀⚰🪦❌]")
_BRACKETED = re.compile(r"[(\[]([^()\[\]]+)[)\]]")


def death_marks(rows: Strips) -> dict[int, str]:
    """By row. They are looked for before the rows are read, which drops emoji."""
    found = ((number, _OF_DEATH.search(piece.cell.text)) for number, row in rows.items() for piece in row.values())
    return {number: mark[0] for number, mark in found if mark}


def point_out_marks(findings: PowerFindings, marks: dict[int, str], vocabulary: HeaderVocabulary) -> None:
    """Those that are in no name."""
    for thing in findings.things:
        first = thing.pieces[0]
        mark = marks.get(first.spot[0])
        if mark and thing.sheet in (MAGES.name, UNITS.name) and not thing.values("Status", vocabulary):
            name = (thing.values("Name", vocabulary) or [without_symbols(first.text)])[0]
            if mark not in name:
                message = _mark_message(mark, name, thing.sheet)
                findings.warnings.append(first.origin.problem(message, first.address, name, UNREAD))


def signs_in_names(book: Spreadsheet, vocabulary: HeaderVocabulary) -> Iterator[Problem]:
    """As in `Sella †` and `Sella (dead)`."""
    for sheet in (MAGES, UNITS):
        table = book.table(sheet) if book.has(sheet.name) else None
        for row in table.rows if table else ():
            name = row.cells.get("Name", "")
            remarks = [remark for remark in _BRACKETED.findall(name) if what_it_says(remark, vocabulary)]
            if (signs := remarks + _OF_DEATH.findall(name)) and "Status" not in row.cells:
                located = row.locate(Problem(UNREAD, _mark_message(signs[0], name, sheet.name), "Name"))
                yield replace(located, column=name)


def _mark_message(sign: str, name: str, sheet: str) -> str:
    way_out = "give the Status dead or captive" if sheet == MAGES.name else "delete it"
    return f"'{sign}' is not understood, so '{quoted(name)}' is taken to be in play; if not, {way_out}"


def refuse_struck_names(findings: PowerFindings, partly_struck: Set[str], vocabulary: HeaderVocabulary) -> None:
    """Without her name, a mage would be named for her rank and imported."""
    for thing in findings.things:
        first = thing.pieces[0]
        if thing.sheet == MAGES.name and first.address in partly_struck and not thing.values("Name", vocabulary):
            message = "this mage's name may be what is struck through; strike out the whole line, or type it plainly"
            findings.problems.append(first.problem(message))
