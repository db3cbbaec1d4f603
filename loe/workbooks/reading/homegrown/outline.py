"""Which headings each thing stands under: a tab's name, a line of its own, or the header over a table's names."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from msgspec import Struct, field
from msgspec.structs import replace

from loe.workbooks.formats.grid import Origin, text_cell
from loe.workbooks.layout import POWER
from loe.workbooks.reading.homegrown.blocks import Strips
from loe.workbooks.reading.homegrown.findings import Piece, PowerFindings, Thing
from loe.workbooks.reading.homegrown.senses import Says, Sense, what_it_hints, what_it_says
from loe.workbooks.reading.homegrown.story import may_be_heading
from loe.workbooks.reading.homegrown.vocabulary import HeaderVocabulary

_BOLD = 7
_PLAIN = 8
"""Their depths, below the six levels of heading."""


class Part(Struct):
    """A heading and the things under it. One that `says` something sets them apart from the power."""

    heading: Piece
    says: Says | None = None
    things: list[Thing] = field(default_factory=list)
    is_section: bool = False
    is_title: bool = False
    is_empty: bool = True
    """Nothing has come under it yet, not even story."""
    passed: Piece | None = None
    """A later heading, which may or may not end this one."""
    unclear_end: Piece | None = None
    """Such a heading, if things come after it."""

    @property
    def depth(self) -> int:
        return self.heading.level or (_BOLD if self.heading.stands_out else _PLAIN)

    def take(self, thing: Thing) -> None:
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
        tab = self._part_over(Piece(text_cell(self._origin.sheet), self._origin, "", 0), things)
        parts = [tab] if tab.says else [tab, *self._under_lines(findings, things), *self._under_headers(things)]
        return [part for part in parts if part.things and part.heading.text]

    def _part_over(self, heading: Piece, things: list[Thing]) -> Part:
        says = what_it_says(heading.text, self._vocabulary) or what_it_hints(heading.text, self._vocabulary)
        return Part(heading, says, things)

    def _under_headers(self, things: list[Thing]) -> Iterator[Part]:
        """A table may have words of the player's where `Name` would be."""
        headed = defaultdict(list)
        for thing in things:
            for fact in thing.facts:
                if fact.header and fact.label != fact.header.text and not self._vocabulary.is_key(fact.header.text):
                    headed[fact.header].append(thing)
        return (self._part_over(header, under) for header, under in headed.items())

    def _under_lines(self, findings: PowerFindings, things: list[Thing]) -> list[Part]:
        used = {piece.spot for thing in findings.things for piece in thing.pieces}
        used |= {total.piece.spot for total in findings.army_totals}
        title = findings.title.spot if findings.title else None
        starting_at = {thing.pieces[0].spot: thing for thing in things}
        parts = []
        open_parts: dict[int, list[Part]] = defaultdict(list)
        last_used: dict[int, int] = defaultdict(int)
        for row, lane, item in self._in_order(things):
            new = None
            if isinstance(item, Thing):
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
                    new.says = Says(Sense.DOUBTFUL)
                open_parts[lane] = [part for part in open_parts[lane] if part.goes_on_past(new)]
            for part in open_parts[lane]:
                part.is_empty = False
            if new:
                open_parts[lane].append(new)
                parts.append(new)
        return parts

    def _in_order(self, things: list[Thing]) -> list[tuple[int, int, Piece | Thing]]:
        """With row and lane. A heading in the margin belongs to the nearest list on its right."""
        placed = [(row, self._lanes.get(at, 0), thing) for thing in things for row, at in [thing.pieces[0].spot]]
        lanes = sorted({lane for _, lane, _ in placed})
        items: list[tuple[int, int, Piece | Thing]] = []
        for (row, lane), piece in self._lone.items():
            nearest = next((each for each in lanes if each >= lane), lane)
            items.append((row, nearest if row in self._rows_of_one else lane, piece))
        return sorted([*items, *placed], key=lambda each: each[0])

    def _part_under(self, line: Piece, *, is_title: bool, is_within: bool) -> Part | None:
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

    def _set_apart_by_name(self, line: Piece) -> Part | None:
        """`Dead` may have been taken for the name of the mage under it. `The Fallen` is a name."""
        says = what_it_says(line.text, self._vocabulary)
        return Part(line, says) if says and says.sense is not Sense.DOUBTFUL else None

    def _section_in(self, line: Piece) -> Part | None:
        """As in `Army`, and in `Army: 2x Pikes`."""
        label = line.text if self._vocabulary.section(line.text) else line.text.partition(":")[0]
        if not self._vocabulary.section(label):
            return None
        part = self._part_over(replace(line, cell=text_cell(label)), [])
        part.is_section = not part.says
        return part

    def _after_label(self, line: Piece, thing: Thing) -> list[Part]:
        """As in `Dead: Ash, Master, Mental 2`, whose label would be taken for the name."""
        label, colon, _ = line.text.partition(":")
        says = what_it_says(label, self._vocabulary) if colon else None
        return [Part(replace(line, cell=text_cell(label)), Says(says.sense), [thing], unclear_end=line)] if says else []

    def _may_be_a_remark(self, part: Part) -> bool:
        """A plain `Dead` may be said of the mage above it."""
        heading = part.heading
        is_marked = heading.stands_out or heading.text.endswith(":") or self._vocabulary.is_mapped(heading.text)
        return part.says == Says(Sense.DEAD) and not is_marked
