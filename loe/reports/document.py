"""The one model of a report: a `Document` of sections, paragraphs, lists and typed tables.

A report is built once, as plain text and numbers, and each renderer escapes and lays it out:

    BBCode, Markdown, wikitext    `Document.render` and `Document.parts`
    the terminal                  `loe.cli.output.terminal_lines`
    HTML                          the macro `report` in `loe/web/templates/document.html`
    a sheet                       `loe.workbooks.write.page`
"""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from enum import StrEnum
from typing import ClassVar, TypeAlias

from msgspec import Struct

from loe.reports.markup import DISCORD_LIMIT, WRITERS, Markup, Passage, TextRow, TextWriter, cut_into_parts
from loe.reports.markup import Tone as Tone
from loe.rules.numbers import format_number


class Paragraph(Struct, frozen=True):
    """Some sentences, after a `label` in bold if there is one. The `details` go beneath, in small print."""

    kind: ClassVar[str] = "paragraph"
    label: str
    text: str
    tone: Tone = Tone.PLAIN
    details: Sequence[str] = ()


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
    def of(cls, texts: Iterable[str]) -> "Bullets":
        """A list of sentences that have no labels."""
        return cls([Paragraph("", text) for text in texts])


class Toned(Struct, frozen=True):
    """The text of a table's cell that stands out."""

    text: str
    tone: Tone


CellValue: TypeAlias = str | Toned | int | Decimal


class ColumnKind(StrEnum):
    """What a table's column holds, which decides how it is set."""

    TEXT = "text"
    SERIAL = "serial"
    """Numbers that name something, such as a row or an entry."""
    FIGURE = "figure"
    """Amounts, which are an alarm below zero."""
    CHANGE = "change"
    """Amounts that come in or go out."""
    DETAIL = "detail"
    """Text too long for a column. Only a sheet has room for it; elsewhere it goes beneath its row."""


class ReportColumn(Struct, frozen=True):
    """A column of a table. Its `width`, in characters, and its `help` are for a sheet."""

    name: str
    kind: ColumnKind = ColumnKind.TEXT
    width: int = 14
    help: str = ""

    @property
    def is_numeric(self) -> bool:
        """Whether it is set to the right."""
        return self.kind not in (ColumnKind.TEXT, ColumnKind.DETAIL)


class RowKind(StrEnum):
    """What a table's row is to the rows around it."""

    PLAIN = "plain"
    PART = "part"
    """A share of the plain row above."""
    TOTAL = "total"
    BAND = "band"
    """A heading for the rows below."""


class ReportRow(Struct, frozen=True):
    """A row of a table. Cells that are missing from its end are blank."""

    cells: Sequence[CellValue]
    kind: RowKind = RowKind.PLAIN


class ReportTable(Struct, frozen=True):
    """Rows under typed columns. Numbers stay numbers, so that a sheet can add them up."""

    kind: ClassVar[str] = "table"
    columns: Sequence[ReportColumn]
    rows: Sequence[ReportRow]

    @property
    def main_columns(self) -> list[ReportColumn]:
        """All but the columns of details."""
        return [column for column in self.columns if column.kind is not ColumnKind.DETAIL]

    def main_cells(self, row: ReportRow) -> list[Toned]:
        """A row's text under each of the `main_columns`."""
        return [_shown(cell, column, row) for column, cell in self._paired(row) if column.kind is not ColumnKind.DETAIL]

    def details(self, row: ReportRow) -> list[Toned]:
        """The lines that go beneath a row."""
        cells = (_shown(cell, column, row) for column, cell in self._paired(row) if column.kind is ColumnKind.DETAIL)
        return [Toned(line, cell.tone) for cell in cells for line in cell.text.splitlines()]

    def _paired(self, row: ReportRow) -> Iterator[tuple[ReportColumn, CellValue]]:
        blanks = [""] * (len(self.columns) - len(row.cells))
        return zip(self.columns, [*row.cells, *blanks], strict=True)


def _shown(cell: CellValue, column: ReportColumn, row: ReportRow) -> Toned:
    if isinstance(cell, Toned):
        return cell
    if isinstance(cell, str):
        return Toned(cell, Tone.PLAIN)
    is_short = cell < 0 and column.kind is ColumnKind.FIGURE
    sign = "+" if cell > 0 and column.kind is ColumnKind.CHANGE and row.kind is not RowKind.TOTAL else ""
    return Toned(sign + format_number(cell), Tone.ALARM if is_short else Tone.PLAIN)


class Section(Struct, frozen=True):
    """A heading and what comes under it, which may be more sections."""

    kind: ClassVar[str] = "section"
    heading: str
    blocks: "Sequence[Block]"


Block: TypeAlias = Paragraph | Reference | Bullets | ReportTable | Section


class Document(Struct, frozen=True):
    """A whole report or post."""

    title: str
    blocks: Sequence[Block]
    subtitle: str = ""

    @property
    def items(self) -> tuple[str, ...]:
        """The text of each item in its outermost lists, which is all of a month's news or a battle's report."""
        return tuple(item.text for block in self.blocks if isinstance(block, Bullets) for item in block.items)

    def render(self, markup: str = Markup.MARKDOWN) -> str:
        """The text to post, in `bbcode`, `markdown` or `wiki`. No name in it can open a tag, a link or a ping."""
        writer = WRITERS[Markup(markup)]
        return writer.join(self.passages(writer)) + "\n"

    def parts(self, limit: int = DISCORD_LIMIT) -> list[str]:
        """The Markdown in parts that each fit one message of a chat."""
        return cut_into_parts(self.passages(WRITERS[Markup.MARKDOWN]), limit)

    def passages(self, writer: TextWriter) -> Iterator[Passage]:
        """Each heading and block as `writer` sets it."""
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
            case ReportTable():
                header = TextRow([(column.name, Tone.PLAIN) for column in block.main_columns], is_bold=True)
                rows = [_text_row(block, row) for row in block.rows]
                yield writer.table(header, rows, [column.is_numeric for column in block.main_columns], depth)


def _lines(paragraph: Paragraph, writer: TextWriter) -> list[str]:
    first, *others = (writer.text(line, paragraph.tone) for line in paragraph.text.splitlines() or [""])
    if paragraph.label:
        first = f"{writer.label(paragraph.label, paragraph.tone)}: {first}"
    details = (writer.text(line, Tone.QUIET) for detail in paragraph.details for line in detail.splitlines())
    return [first, *others, *details]


def _text_row(table: ReportTable, row: ReportRow) -> TextRow:
    cells = [(cell.text, cell.tone) for cell in table.main_cells(row)]
    details = [(line.text, line.tone) for line in table.details(row)]
    is_bold = row.kind in (RowKind.BAND, RowKind.TOTAL)
    return TextRow(cells, details, is_bold=is_bold, is_indented=row.kind is RowKind.PART)
