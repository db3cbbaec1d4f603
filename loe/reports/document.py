"""The one model of a report: a `Document` of sections, paragraphs, lists and typed tables.

A report is built once, as plain text and numbers, and each renderer escapes and lays it out:

    BBCode, Markdown, wikitext    `Document.render` and `Document.parts`
    the terminal                  `Document.as_text`
    HTML                          the macro `report` in `loe/web/templates/document.html`
    a sheet                       `loe.workbooks.write.sheets`
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from enum import StrEnum
from typing import ClassVar, TypeAlias

from msgspec import Struct

from loe.reports.markup import (
    DISCORD_LIMIT,
    WRITERS,
    Markup,
    Passage,
    TerminalWriter,
    TextRow,
    TextWriter,
    Tone,
    Toned,
    cut_into_parts,
)
from loe.rules.numbers import format_number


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


CellValue: TypeAlias = str | Toned | int | Decimal


class ColumnKind(StrEnum):
    """What a table's column holds, which decides how it is set."""

    TEXT = "text"
    SERIAL = "serial"
    """Numbers that name something, such as an entry."""
    PRICE = "price"
    """A cost in words, such as `4 Ether, 2 PP`, which a page sets apart."""
    FIGURE = "figure"
    """Numbers. One below zero is shown as an alarm."""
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
    is_forecast: bool = False
    query: Mapping[str, object] | None = None
    """What picks out the column's entries on the statement. A figure links to them if its row has a query too."""

    @property
    def is_numeric(self) -> bool:
        """Whether it is set to the right."""
        return self.kind in (ColumnKind.SERIAL, ColumnKind.FIGURE, ColumnKind.CHANGE)


def figure_columns(*names: str) -> list[ReportColumn]:
    """A column of numbers for each name."""
    return [ReportColumn(name, ColumnKind.FIGURE) for name in names]


class RowKind(StrEnum):
    """What a table's row is to the rows around it."""

    PLAIN = "plain"
    CHANGE = "change"
    """Amounts that come in or go out, in columns that otherwise hold balances."""
    PART = "part"
    """A share of the change above."""
    TOTAL = "total"
    HEADER = "header"
    """Names the columns for the rows below. A table that starts with one has no other header."""


class ReportRow(Struct, frozen=True):
    """A row of a table. Cells that are missing from its end are blank."""

    cells: Sequence[CellValue]
    kind: RowKind = RowKind.PLAIN
    query: Mapping[str, object] | None = None

    @property
    def values(self) -> list[str | int | Decimal]:
        """Its cells without their tones."""
        return [cell.text if isinstance(cell, Toned) else cell for cell in self.cells]


class ReportTable(Struct, frozen=True):
    """Rows under typed columns. Numbers stay numbers, so that a sheet can add them up."""

    kind: ClassVar[str] = "table"
    columns: Sequence[ReportColumn]
    rows: Sequence[ReportRow]
    reads_as_list: bool = False
    """Its cells are phrases, so that everywhere but on a sheet each row is an item of a list."""

    @classmethod
    def of(
        cls, columns: Iterable[ReportColumn | str], rows: Iterable[Iterable[CellValue]], *, reads_as_list: bool = False
    ) -> "ReportTable":
        """A table of plain rows, in which a column of text may be given as its name."""
        typed = [ReportColumn(column) if isinstance(column, str) else column for column in columns]
        return cls(typed, [ReportRow(list(cells)) for cells in rows], reads_as_list)

    @property
    def has_header(self) -> bool:
        """Whether the names of its columns are shown above its rows."""
        return not (self.rows and self.rows[0].kind is RowKind.HEADER)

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

    def as_list(self) -> Bullets:
        """An item for each row, labelled with its first cell and in the tone of any cell that has one."""
        items = []
        for row in self.rows:
            label, *phrases = [cell for cell in self.main_cells(row) if cell.text]
            tone = next((cell.tone for cell in phrases if cell.tone is not Tone.PLAIN), label.tone)
            items.append(Paragraph(label.text, "; ".join(cell.text for cell in phrases), tone, self.details(row)))
        return Bullets(items)

    def _paired(self, row: ReportRow) -> Iterator[tuple[ReportColumn, CellValue]]:
        blanks = [""] * (len(self.columns) - len(row.cells))
        return zip(self.columns, [*row.cells, *blanks], strict=True)


def _shown(cell: CellValue, column: ReportColumn, row: ReportRow) -> Toned:
    if isinstance(cell, Toned):
        return cell
    if isinstance(cell, str):
        return Toned(cell, Tone.QUIET if column.kind is ColumnKind.DETAIL else Tone.PLAIN)
    is_change = column.kind is ColumnKind.CHANGE or row.kind in (RowKind.CHANGE, RowKind.PART)
    is_short = cell < 0 and not is_change
    sign = "+" if cell > 0 and is_change else ""
    return Toned(sign + format_number(cell), Tone.ALARM if is_short else Tone.PLAIN)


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
                yield from _passages([block.as_list()], writer, depth)
            case ReportTable():
                header = ReportRow([column.name for column in block.columns], RowKind.HEADER)
                rows = [_text_row(block, row) for row in ([header, *block.rows] if block.has_header else block.rows)]
                yield writer.table(rows, [column.is_numeric for column in block.main_columns], depth)


def _lines(paragraph: Paragraph, writer: TextWriter) -> list[str]:
    first, *others = (writer.text(line, paragraph.tone) for line in paragraph.text.splitlines() or [""])
    if paragraph.label:
        first = f"{writer.label(paragraph.label, paragraph.tone)}: {first}"
    return [first, *others, *(writer.text(line.text, line.tone) for line in paragraph.detail_lines)]


def _text_row(table: ReportTable, row: ReportRow) -> TextRow:
    is_header = row.kind is RowKind.HEADER
    is_bold = is_header or row.kind is RowKind.TOTAL
    details = [] if is_header else table.details(row)
    return TextRow(table.main_cells(row), details, is_header, is_bold, is_indented=row.kind is RowKind.PART)
