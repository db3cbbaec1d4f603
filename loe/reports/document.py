"""The one model of a report: a `Document` of sections, paragraphs, lists and typed tables.

A report is built once, as plain text and numbers, and each renderer escapes and lays it out:

    BBCode, Markdown, wikitext    `Document.render` and `Document.parts`
    the terminal                  `Document.as_text`
    HTML                          the macro `report` in `loe/web/templates/document.html`
    a sheet                       `loe.workbooks.write.sheets`
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import ClassVar, TypeAlias

from msgspec import Struct

from loe.reports.markup import WRITERS, Markup, Passage, TerminalWriter, TextWriter, Tone, Toned, cut_into_parts
from loe.reports.table import ReportRow, ReportTable

DISCORD_LIMIT = 2000
"""The most characters in one message."""


class Paragraph(Struct, frozen=True):
    """Some sentences, after a `label` in bold if there is one. The `details` go beneath, in small print."""

    kind: ClassVar[str] = "paragraph"
    label: str
    text: str
    tone: Tone = Tone.PLAIN
    details: Sequence[str | Toned] = ()
    query: Mapping[str, object] | None = None
    """What it is about, for a page to link to."""

    @property
    def detail_lines(self) -> list[Toned]:
        """Each line of the details, with its tone."""
        details = (Toned(each, Tone.QUIET) if isinstance(each, str) else each for each in self.details)
        return [Toned(line, detail.tone) for detail in details for line in detail.text.splitlines()]


class Reference(Struct, frozen=True):
    """A sentence that sends the reader to another report or form, named as its sheet is."""

    kind: ClassVar[str] = "reference"
    sheet: str
    text: str


class Bullets(Struct, frozen=True):
    """A list of paragraphs."""

    kind: ClassVar[str] = "list"
    items: Sequence[Paragraph]

    @classmethod
    def of(cls, items: Iterable[Paragraph | str]) -> "Bullets":
        """A list in which a sentence that has no label may be given as its text."""
        return cls([Paragraph("", item) if isinstance(item, str) else item for item in items])


class Section(Struct, frozen=True):
    """A heading and what comes under it, which may be more sections."""

    kind: ClassVar[str] = "section"
    heading: str
    blocks: "Sequence[Block]"


Block: TypeAlias = Paragraph | Reference | Bullets | ReportTable | Section


def list_section(heading: str, items: Iterable[Paragraph | str]) -> list[Section]:
    """A section that lists the items, or no section if there are none."""
    bullets = Bullets.of(items)
    return [Section(heading, [bullets])] if bullets.items else []


class Document(Struct, frozen=True):
    """A whole report or post."""

    title: str
    blocks: Sequence[Block]
    subtitle: str = ""

    @property
    def items(self) -> tuple[str, ...]:
        """The text of each item in its outermost lists, which is all of a month's news or a battle's report."""
        return tuple(item.text for block in self.blocks if isinstance(block, Bullets) for item in block.items)

    def as_text(self, *, coloured: bool = False) -> str:
        """Plain text, indented under its headings, with a terminal's colours if they are wanted."""
        writer = TerminalWriter() if coloured else TextWriter()
        return writer.join(self._passages(writer))

    def render(self, markup: str = Markup.MARKDOWN) -> str:
        """The text to post, in `bbcode`, `markdown` or `wiki`. No name in it can open a tag, a link or a ping."""
        writer = WRITERS[Markup(markup)]
        return writer.join(self._passages(writer)) + "\n"

    def parts(self, limit: int = DISCORD_LIMIT) -> list[str]:
        """The Markdown in parts that each fit one message of a chat."""
        return cut_into_parts(self._passages(WRITERS[Markup.MARKDOWN]), limit)

    def messages(self, markup: str) -> list[str]:
        """What to post, one after another: the whole text or, for Markdown, its `parts`."""
        return self.parts() if markup == Markup.MARKDOWN else [self.render(markup)]

    def _passages(self, writer: TextWriter) -> Iterator[Passage]:
        subtitle = [Paragraph("", self.subtitle, Tone.QUIET)] if self.subtitle else []
        blocks = [*subtitle, *self.blocks]
        return _passages([Section(self.title, blocks)] if self.title else blocks, writer, depth=0)


def _passages(blocks: Iterable[Block], writer: TextWriter, depth: int) -> Iterator[Passage]:
    for block in blocks:
        match block:
            case Section():
                yield Passage([writer.heading(block.heading, depth)], is_heading=True)
                yield from _passages(block.blocks, writer, depth + 1)
            case Paragraph():
                yield Passage([writer.paragraph(_lines(block, writer), depth)])
            case Reference():
                yield from _passages([Paragraph(block.sheet, block.text)], writer, depth)
            case Bullets():
                yield writer.bullets([_lines(item, writer) for item in block.items], depth)
            case ReportTable(reads_as_list=True):
                yield writer.bullets([_lines(_as_item(block, row), writer) for row in block.rows], depth)
            case ReportTable():
                yield writer.table(list(block.text_rows()), [column.is_numeric for column in block.main_columns], depth)


def _lines(paragraph: Paragraph, writer: TextWriter) -> list[str]:
    first, *others = (writer.text(line, paragraph.tone) for line in paragraph.text.splitlines() or [""])
    if paragraph.label:
        first = f"{writer.label(paragraph.label, paragraph.tone)}: {first}"
    return [first, *others, *(writer.text(line.text, line.tone) for line in paragraph.detail_lines)]


def _as_item(table: ReportTable, row: ReportRow) -> Paragraph:
    """A row as an item of a list, labelled with its first cell and in the tone of any cell that has one."""
    label, *phrases = [cell for cell in table.main_cells(row) if cell.text]
    tone = next((cell.tone for cell in phrases if cell.tone is not Tone.PLAIN), label.tone)
    return Paragraph(label.text, "; ".join(cell.text for cell in phrases), tone, table.details(row))
