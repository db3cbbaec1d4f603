"""How a report is set as text: plain, or in BBCode, Markdown or wikitext.

Each writer escapes what it is given, so whatever a player has typed stays text.
"""

import html
import re
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct


class Markup(StrEnum):
    """The languages in which a report can be posted."""

    BBCODE = "bbcode"
    MARKDOWN = "markdown"
    WIKI = "wiki"


class Tone(StrEnum):
    """What kind of attention some text asks for. Each renderer chooses the colours."""

    PLAIN = "plain"
    QUIET = "quiet"
    GOOD = "good"
    BUSY = "busy"
    CAUTION = "caution"
    ALARM = "alarm"


_COLOUR_CODES = {Tone.ALARM: 31, Tone.GOOD: 32, Tone.CAUTION: 33, Tone.BUSY: 36}


class Toned(Struct, frozen=True):
    """A cell or a line that has a tone of its own."""

    text: str
    tone: Tone


class TextRow(NamedTuple):
    """A table's row, with the lines that go beneath it."""

    cells: Sequence[Toned]
    details: Sequence[Toned] = ()
    is_header: bool = False
    is_bold: bool = False
    is_indented: bool = False

    @property
    def texts(self) -> list[str]:
        """Its cells as plain text."""
        first, *others = (_one_line(cell.text) for cell in self.cells)
        return [f"  {first}" if self.is_indented else first, *others]


class Passage(NamedTuple):
    """A heading or a block, as finished text.

    It may be cut between its `pieces`, and then each part needs the `opening` and the `closing`.
    """

    pieces: Sequence[str]
    opening: Sequence[str] = ()
    closing: Sequence[str] = ()
    is_heading: bool = False

    def __str__(self) -> str:
        return "\n".join((*self.opening, *self.pieces, *self.closing))


class TextWriter:
    """Sets a report as plain text, indented under its headings. Each markup overrides what it does otherwise."""

    bold = "{}"

    def text(self, text: str, tone: Tone = Tone.PLAIN) -> str:
        """One line of text, made safe."""
        return _one_line(text)

    def label(self, text: str, tone: Tone = Tone.PLAIN) -> str:
        """The words that lead a paragraph."""
        return self.bold.format(self.text(text, tone))

    def heading(self, text: str, depth: int) -> str:
        """A heading under `depth` others."""
        return "  " * depth + self.label(text) if depth else f"\n{self.label(text)}"

    def paragraph(self, lines: Sequence[str], depth: int) -> str:
        """Lines that are safe already, as one paragraph."""
        return textwrap.indent("\n  ".join(lines), "  " * depth)

    def bullets(self, items: Iterable[Sequence[str]], depth: int) -> Passage:
        """A list, given the lines of each item."""
        return Passage([self.paragraph(lines, depth) for lines in items])

    def table(self, rows: Sequence[TextRow], numeric: Sequence[bool], depth: int) -> Passage:
        """Columns lined up with spaces. Nothing is wrapped or cut, so that it can be searched.

        The details of a row start under its last column of text. A table's only header opens each part of it.
        """
        widths = [max(map(_width, column)) for column in zip(*(row.texts for row in rows), strict=True)]
        last_text = max((at for at, is_numeric in enumerate(numeric) if not is_numeric), default=0)
        beneath = " " * sum(width + 2 for width in widths[:last_text]) + "  "
        pieces: list[str] = []
        for row in rows:
            gap = [""] if row.is_header and pieces else []
            details = (beneath + self.text(line.text, line.tone) for line in row.details)
            lines = [*gap, self._lined_up(row, widths, numeric), *details]
            pieces.append(textwrap.indent("\n".join(lines), "  " * depth))
        headers = 1 if sum(row.is_header for row in rows) == 1 else 0
        return Passage(pieces[headers:], opening=pieces[:headers], closing=[""])

    def _lined_up(self, row: TextRow, widths: Sequence[int], numeric: Sequence[bool]) -> str:
        style = self.label if row.is_bold else self.text
        cells = []
        for text, cell, width, is_numeric in zip(row.texts, row.cells, widths, numeric, strict=True):
            shown = style(text, cell.tone) if text else ""
            padding = " " * (width - _width(text))
            cells.append(padding + shown if is_numeric else shown + padding)
        return "  ".join(cells).rstrip()

    def join(self, passages: Iterable[Passage]) -> str:
        """The whole text."""
        return re.sub(r"\n{3,}", "\n\n", "\n".join(map(str, passages))).strip("\n")


class TerminalWriter(TextWriter):
    """Plain text with a terminal's codes for bold and for colours."""

    bold = "\x1b[1m{}\x1b[0m"

    def text(self, text: str, tone: Tone = Tone.PLAIN) -> str:
        """One line of text, in its tone's colour."""
        return f"\x1b[{_COLOUR_CODES[tone]}m{_one_line(text)}\x1b[0m" if tone in _COLOUR_CODES else _one_line(text)


class _BBCode(TextWriter):
    """A table goes in a code block, since many forums have no tag for one."""

    bold = "[b]{}[/b]"

    def text(self, text: str, tone: Tone = Tone.PLAIN) -> str:
        return _without_brackets(_one_line(text))

    def heading(self, text: str, depth: int) -> str:
        return f"\n[u]{self.label(text)}[/u]" if depth else self.label(text)

    def paragraph(self, lines: Sequence[str], depth: int) -> str:
        return "\n".join(lines)

    def bullets(self, items: Iterable[Sequence[str]], depth: int) -> Passage:
        return Passage([f"[*]{self.paragraph(lines, depth)}" for lines in items], ["[list]"], ["[/list]"])

    def table(self, rows: Sequence[TextRow], numeric: Sequence[bool], depth: int) -> Passage:
        plain = TextWriter().table(rows, numeric, 0)
        return Passage([_without_brackets(str(plain).rstrip())], ["[code]"], ["[/code]"])


class _Markdown(TextWriter):
    """A table goes in a code block, since Discord draws none."""

    bold = "**{}**"

    def text(self, text: str, tone: Tone = Tone.PLAIN) -> str:
        escaped = re.sub(r"[\\`*_\[\]<>&|~#]", r"\\\g<0>", _one_line(text).strip())
        return _without_pings(re.sub(r"^(?=[-+=])|^\d+(?=[.)](?: |$))", r"\g<0>\\", escaped))

    def heading(self, text: str, depth: int) -> str:
        """Discord has no heading below the third level."""
        return f"{'#' * (depth + 2)} {self.text(text)}" if depth < 2 else self.label(text)

    def paragraph(self, lines: Sequence[str], depth: int) -> str:
        return "  \n".join(lines)

    def bullets(self, items: Iterable[Sequence[str]], depth: int) -> Passage:
        return Passage(["- " + "  \n  ".join(lines) for lines in items])

    def table(self, rows: Sequence[TextRow], numeric: Sequence[bool], depth: int) -> Passage:
        plain = TextWriter().table(rows, numeric, 0)
        header, pieces = (
            [_without_pings(row.replace("`", "'")) for row in some] for some in (plain.opening, plain.pieces)
        )
        return Passage(pieces, ["```", *header], ["```"])

    def join(self, passages: Iterable[Passage]) -> str:
        return "\n\n".join(map(str, passages))


class _Wikitext(TextWriter):
    """MediaWiki's markup."""

    bold = "'''{}'''"

    def text(self, text: str, tone: Tone = Tone.PLAIN) -> str:
        text = _one_line(text)
        could_be_markup = re.search(r"[\[\]{}|<>&=~!]|''|__|\w:\S|^[ *#:;']|^--|'$", text)
        return f"<nowiki>{html.escape(text, quote=False)}</nowiki>" if could_be_markup else text

    def heading(self, text: str, depth: int) -> str:
        marks = "=" * (depth + 2)
        return f"{marks} {self.text(text)} {marks}"

    def paragraph(self, lines: Sequence[str], depth: int) -> str:
        return "<br>".join(lines)

    def bullets(self, items: Iterable[Sequence[str]], depth: int) -> Passage:
        return Passage([f"* {self.paragraph(lines, depth)}" for lines in items])

    def table(self, rows: Sequence[TextRow], numeric: Sequence[bool], depth: int) -> Passage:
        return Passage([self._row(row, numeric) for row in rows], ['{| class="wikitable"'], ["|}"])

    def _row(self, row: TextRow, numeric: Sequence[bool]) -> str:
        if row.is_header:
            return "|-\n! " + " !! ".join(self.text(text) for text in row.texts)
        style = self.label if row.is_bold else self.text
        cells = [style(cell.text) if cell.text else "" for cell in row.cells]
        cells[0] = f"&emsp;{cells[0]}" if row.is_indented else cells[0]
        sides = ('align="right" | ' if is_numeric else "" for is_numeric in numeric)
        lines = ["|-", "| " + " || ".join(side + cell for side, cell in zip(sides, cells, strict=True))]
        if row.details:
            details = "<br>".join(self.text(line.text) for line in row.details)
            lines += ["|-", f'| colspan="{len(cells)}" | <small>{details}</small>']
        return "\n".join(lines)

    def join(self, passages: Iterable[Passage]) -> str:
        return "\n\n".join(map(str, passages))


WRITERS: dict[Markup, TextWriter] = {Markup.BBCODE: _BBCode(), Markup.MARKDOWN: _Markdown(), Markup.WIKI: _Wikitext()}


def _one_line(text: str) -> str:
    """A space takes the place of each line break or other control character."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", " ", text)


def _without_brackets(text: str) -> str:
    """BBCode has no escape, so full-width brackets stand in."""
    return text.replace("[", "\uff3b").replace("]", "\uff3d")


def _without_pings(text: str) -> str:
    """A space of no width after the @ keeps a chat from calling anyone."""
    return text.replace("@", "@\u200b")


def _width(text: str) -> int:
    """The columns that text takes in a fixed-width font, where some characters take two and accents none."""
    if text.isascii():
        return len(text)
    visible = (each for each in text if unicodedata.category(each) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in visible)


def cut_into_parts(passages: Iterable[Passage], limit: int) -> list[str]:
    """Markdown in parts of at most `limit` characters.

    A heading stays with what follows it. A block is cut only if it is too long for a part of its own: between its
    items or rows, and failing that between words.
    """
    parts: list[str] = []
    for text in _blocks_that_fit(passages, limit):
        if parts and _length(f"{parts[-1]}\n\n{text}") <= limit:
            parts[-1] += f"\n\n{text}"
        else:
            parts.append(text)
    return parts


def _blocks_that_fit(passages: Iterable[Passage], limit: int) -> Iterator[str]:
    headings = ""
    for passage in passages:
        if passage.is_heading:
            headings += f"{passage}\n\n"
            continue
        if _length(headings) > limit // 2:
            yield from _cut(Passage(headings.split("\n\n")[:-1]), limit)
            headings = ""
        for text in _cut(passage, limit - _length(headings)):
            yield headings + text
            headings = ""
    if headings:
        yield from _cut(Passage([headings.rstrip()]), limit)


def _cut(passage: Passage, limit: int) -> Iterator[str]:
    """A table's header is repeated in each part, unless it would leave no room for the rows."""
    if _length("\n".join(passage.opening)) > limit // 2:
        passage = Passage([*passage.opening[1:], *passage.pieces], passage.opening[:1], passage.closing)
    room = limit - _length(str(passage._replace(pieces=[""])))
    taken: list[str] = []
    used = 0
    for piece in passage.pieces:
        for text in [piece] if _length(piece) <= room else textwrap.wrap(piece, room // 2):
            if used + _length(text) > room:
                yield str(passage._replace(pieces=taken))
                taken, used = [], 0
            taken.append(text)
            used += _length(text) + 1
    yield str(passage._replace(pieces=taken))


def _length(text: str) -> int:
    """As a chat may count it, with two for each emoji."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
