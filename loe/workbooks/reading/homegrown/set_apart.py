"""What stands under a heading such as `Dead mages` or `Wishlist`, and so is not simply part of the power."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from enum import StrEnum

from msgspec import Struct, field
from msgspec.structs import replace

from loe.rules import limits
from loe.rules.text import fold, listing
from loe.workbooks.formats.grid import Origin, text_cell
from loe.workbooks.layout import MAGES, POWER, UNITS
from loe.workbooks.reading.homegrown.blocks import Strips
from loe.workbooks.reading.homegrown.findings import Findings, Piece, Thing, fact
from loe.workbooks.reading.homegrown.story import is_story
from loe.workbooks.reading.homegrown.vocabulary import FIGURE, Vocabulary


class Sense(StrEnum):
    """What a heading says of the things under it. The first three are as `--map` gives them."""

    DEAD = "dead"
    CAPTIVE = "captive"
    LEFT_OUT = ""
    DOUBTFUL = "doubtful"


_WORDS = {
    Sense.DEAD: "dead|deceased|killed|slain|kia",
    Sense.LEFT_OUT: "planned|plans|wish ?list|future|proposed|wanted|ideas|to (?:buy|build|recruit)|shopping list",
    Sense.DOUBTFUL: (
        "captured|captives?|prisoners?|pows?|imprisoned|hostages?|fallen|lost|losses|casualties|missing|mia|destroyed"
        "|disbanded|retired|former|obsolete|inactive|graveyard|in memoriam|enemy|under construction|in training"
    ),
}
_SAYS = {sense: re.compile(rf"\b(?:{words})\b") for sense, words in _WORDS.items()}
_IDLE_WORDS = re.compile(r"\b(?:the|our|my|and|or|in action|in battle|list|purchases|additions)\b|[\W\d_]")
_MAPPED = {sense.value: sense for sense in (Sense.DEAD, Sense.CAPTIVE, Sense.LEFT_OUT)}


class _Group(Struct):
    """A heading and the things under it. `sheet` is the kind of thing that the heading names, if it names one."""

    heading: Piece
    sense: Sense
    sheet: str
    things: list[Thing] = field(default_factory=list)
    unclear_end: Piece | None = None
    """A later heading, which may or may not end this one."""
    passed: Piece | None = None


class SetApart:
    """It notes where everything stands before the rows are read, and then goes through what was found in them."""

    def __init__(self, rows: Strips, lanes: Mapping[int, int], origin: Origin, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._origin = origin
        self._positions = {
            piece.address: (number, lanes.get(at, 0)) for number, row in rows.items() for at, piece in row.items()
        }
        side_by_side = defaultdict(list)
        for number, row in rows.items():
            for at, piece in row.items():
                side_by_side[number, lanes.get(at, 0)].append(piece)
        self._lone = {position: pieces[0] for position, pieces in side_by_side.items() if len(pieces) == 1}
        """By row and lane, each cell or line with nothing beside it."""

    def apply(self, findings: Findings) -> None:
        """Gives each thing its status, leaves it out, or refuses its heading."""
        left_out: set[int] = set()
        for group in self._groups(findings):
            if not group.things:
                continue
            findings.sets_apart = True
            _forget(group.heading, findings)
            if doubt := self._doubt(group):
                findings.problems.append(group.heading.problem(doubt))
            elif group.sense is Sense.LEFT_OUT:
                left_out.update(map(id, group.things))
                self._point_out(group, findings)
            else:
                for thing in group.things:
                    thing.facts.append(fact("Status", group.sense.value, thing.pieces[0]))
                findings.notes.append(f"The mages under '{group.heading.text}' are taken to be {group.sense}.")
        findings.things = [thing for thing in findings.things if id(thing) not in left_out]

    def _groups(self, findings: Findings) -> Iterator[_Group]:
        things = [thing for thing in findings.things if thing.sheet != POWER.name]
        used = {piece.address for thing in things for piece in thing.pieces}
        taken = used | ({findings.title.address} if findings.title else set())
        whole_tab = self._group_under(Piece(text_cell(self._origin.sheet), self._origin, "", 0))
        if whole_tab:
            whole_tab.things = things
            yield whole_tab
            return

        items: list[tuple[int, int, Piece | Thing]] = [(*position, piece) for position, piece in self._lone.items()]
        items += [(*self._positions[thing.pieces[0].address], thing) for thing in things]
        starting_at = {thing.pieces[0].address: thing for thing in things}
        groups = []
        current: dict[int, _Group] = {}
        for row, lane, item in sorted(items, key=lambda each: each[0]):
            group = current.get(lane)
            if isinstance(item, Thing):
                if group and group.sheet in ("", item.sheet):
                    group.things.append(item)
                    group.unclear_end = group.unclear_end or group.passed
            elif (new := self._group_under(item)) and (new.sense is not Sense.DOUBTFUL or item.address not in taken):
                above = self._lone.get((row - 1, lane))
                if (
                    above
                    and above.address in used
                    and _may_be_a_remark(new)
                    and not self._vocabulary.is_mapped(item.text)
                ):
                    new.sense = Sense.DOUBTFUL
                current[lane] = new
                groups.append(new)
            elif item.address in used and (new := self._group_after_label(item, starting_at.get(item.address))):
                groups.append(new)
            elif group and self._vocabulary.section(item.text.partition(":")[0]):
                if group.things or group.sheet:
                    del current[lane]
                else:
                    group.passed = item
            elif group and item.address not in used and self._may_be_heading(item):
                group.passed = item
        yield from groups

    def _group_under(self, heading: Piece) -> _Group | None:
        """None unless all that it says is how things stand, and perhaps what they are."""
        text = heading.text
        if len(text) > limits.NAME_LENGTH or ":" in text.rstrip(":"):
            return None
        meant = self._vocabulary.mapped(text)
        senses = [sense for sense, words in _SAYS.items() if words.search(fold(text))]
        if not senses and not meant:
            return None
        rest = fold(text)
        for words in (*_SAYS.values(), _IDLE_WORDS):
            rest = words.sub(" ", rest)
        sheet = self._vocabulary.section(rest)
        if meant is not None:
            return _Group(heading, _MAPPED[fold(meant)], sheet) if fold(meant) in _MAPPED else None
        if (rest.strip() and not sheet) or FIGURE.match(text):
            return None
        return _Group(heading, senses[0] if len(senses) == 1 else Sense.DOUBTFUL, sheet)

    def _group_after_label(self, line: Piece, thing: Thing | None) -> _Group | None:
        """As in `Dead: Ash, Master, Mental 2`, whose label would be taken for the name."""
        label, colon, _ = line.text.partition(":")
        group = self._group_under(replace(line, cell=text_cell(label))) if colon else None
        if group and thing:
            group.things = [thing]
            group.unclear_end = line
        return group

    def _may_be_heading(self, piece: Piece) -> bool:
        is_ignored = self._vocabulary.mapped(piece.text) == ""
        is_remark = bool(FIGURE.search(piece.text)) or is_story(piece, self._vocabulary)
        return not is_ignored and (piece.stands_out or not is_remark)

    def _doubt(self, group: _Group) -> str:
        """Why the heading cannot be acted on, with the way out; or nothing."""
        text = group.heading.text
        sheets = {thing.sheet for thing in group.things}
        kind = group.things[0].sheet
        live = f'--map "{text}={kind}" if the power has them now'
        end = group.unclear_end
        if end and end.address == group.heading.address:
            return f"'{text}' could be a name or a heading; put it on a line of its own, or give another name"
        if end and self._vocabulary.section(end.text):
            return f"it is not clear where '{text}' ends; delete it and what it covers, or add {live}"
        if end:
            ends = f'--map "{end.text}={group.things[-1].sheet}"'
            return f"'{end.text}' in {end.address} may end '{text}'; add {ends} if it does, or else delete it"
        if group.sense is Sense.LEFT_OUT and (len(sheets) == 1 or self._vocabulary.mapped(text) == ""):
            return ""
        if group.sense in (Sense.DEAD, Sense.CAPTIVE) and sheets == {MAGES.name}:
            return ""
        ways = [live, f'--map "{text}=" to leave them out']
        if sheets == {MAGES.name}:
            ways.insert(0, f'--map "{text}=captive" or "{text}=dead" for its own mages who are so')
        if len(sheets) > 1:
            ways.append(f"a heading such as {UNITS.name} where '{text}' ends")
        return f"what is under '{text}' may not be in play; add {listing(ways, 'or')}"

    def _point_out(self, group: _Group, findings: Findings) -> None:
        text = group.heading.text
        if self._vocabulary.mapped(text) == "":
            findings.notes.append(f"What is under '{text}' is left out.")
            return
        for thing in group.things:
            first = thing.pieces[0]
            message = (
                f"'{first.text[: limits.NAME_LENGTH]}' is under '{text}', so it is not read; "
                f'if it should count, move it or add --map "{text}={thing.sheet}"'
            )
            findings.warnings.append(first.problem(message, "skipped-row"))


def _may_be_a_remark(group: _Group) -> bool:
    """A plain `Dead` may be said of the mage above it."""
    heading = group.heading
    return group.sense is Sense.DEAD and not (group.sheet or heading.stands_out or heading.text.endswith(":"))


def _forget(heading: Piece, findings: Findings) -> None:
    """It was understood after all, and is not the power's name."""
    quoted = f"'{heading.text}'"
    findings.warnings = [
        warning for warning in findings.warnings if warning.cell != heading.address or quoted not in warning.message
    ]
    findings.notes = [note for note in findings.notes if not note.startswith(quoted)]
    if findings.title and findings.title.address == heading.address:
        findings.title = None
