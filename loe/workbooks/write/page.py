"""Renders a report as a sheet that reads like a page: a title, headings, labelled sentences and small tables."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from xlsxwriter.format import Format

from loe.reports.document import Block, Bullets, Document, Paragraph, Reference, ReportTable, Section
from loe.reports.markup import Tone
from loe.workbooks.write.builder import (
    INK,
    PALE,
    QUIET,
    RED,
    RULE,
    TONE_COLOURS,
    Tab,
    Value,
    WorkbookBuilder,
    height_of,
    put,
)

_PADDING = 4
_LINK = "#1558B0"


class Page:
    """A sheet written from top to bottom, with labels in its first column and sentences across the others."""

    def __init__(self, builder: WorkbookBuilder, name: str, widths: Sequence[int], tab: Tab = Tab.REPORT) -> None:
        self.sheet = builder.add(name, tab, landscape=False)
        self.style = builder.style
        self.row = 0
        self.last_table = range(0)
        """The rows beneath the header of the last table in a report."""
        self._widths = widths
        self.sheet.hide_gridlines(2)
        for at, width in enumerate(widths):
            self.sheet.set_column(at, at, width)

    def title(self, text: str, subtitle: str) -> None:
        """Adds the title, with a quiet line beneath."""
        self._across(0, text, self.style.format(bold=True, font_size=18, font_color=INK, shrink=True))
        self._next(28)
        self._across(0, subtitle, self.style.format(text_wrap=True, **QUIET))
        self._next(height_of([subtitle], [sum(self._widths)]))

    def heading(self, text: str) -> None:
        """Adds a heading across the page."""
        self._across(0, text, self.style.format(bold=True, font_size=13, font_color=INK, bottom=2, bottom_color=INK))
        self._next(32)

    def document(self, document: Document) -> None:
        """Adds a whole report."""
        self.title(document.title, document.subtitle)
        self.blocks(document.blocks)

    def blocks(self, blocks: Iterable[Block]) -> None:
        """Adds some of a report, beneath what the sheet has already."""
        for block in blocks:
            match block:
                case Section():
                    self.heading(block.heading)
                    self.blocks(block.blocks)
                case Paragraph():
                    lines = (block.text, *(line.text for line in block.detail_lines))
                    self.say(block.label, "\n".join(lines), block.tone)
                case Reference():
                    self.point_to(block.sheet, block.text)
                case Bullets():
                    self.blocks(block.items)
                case ReportTable():
                    self._table(block)

    def say(self, label: str, text: str, tone: Tone = Tone.PLAIN) -> None:
        """Adds a sentence after its label."""
        put(self.sheet, self.row, 0, label, self._look(bold=True, **TONE_COLOURS[tone]))
        self._sentence(label, text, self._look(**TONE_COLOURS[tone]))

    def point_to(self, sheet: str, text: str) -> None:
        """Adds a sentence labelled with a link to one of our own sheets."""
        look = self._look(bold=True, underline=1, font_color=_LINK)
        self.sheet.write_url(self.row, 0, f"internal:'{sheet}'!A1", look, sheet)
        self._sentence(sheet, text, self._look())

    def link(self, label: str, address: str) -> None:
        """Adds a link to a web address."""
        look = self._look(underline=1, font_color=_LINK)
        row = self.row
        put(self.sheet, row, 0, label, self._look(bold=True))
        self._sentence(label, address, look)
        self.sheet.write_url(row, 1, address, look, address)

    def _table(self, table: ReportTable) -> None:
        """Columns of numbers are set to the right, and are red below zero."""
        figures = [at for at, column in enumerate(table.columns) if column.is_numeric]
        self._table_row([column.name for column in table.columns], figures, bold=True, bg_color=PALE, font_color=INK)
        for row in table.rows:
            self._table_row(row.values, figures)
        self.last_table = range(self.row - len(table.rows), self.row)

    def _table_row(self, values: Sequence[Value], figures: Collection[int], **properties: Any) -> None:
        for at, value in enumerate([*values, *[""] * (len(self._widths) - len(values))]):
            side = {"align": "right"} if at in figures else {"align": "left", "indent": int(at - 1 in figures)}
            tone = {"font_color": RED} if not isinstance(value, str) and value < 0 else {}
            put(self.sheet, self.row, at, value, self._look(**side, **tone, **properties))
        self._next(height_of(values, self._widths, _PADDING))

    def _sentence(self, label: str, text: str, look: Format) -> None:
        self._across(1, text, look)
        self._next(height_of((label, text), (self._widths[0], sum(self._widths[1:])), _PADDING))

    def _across(self, first: int, text: str, look: Format) -> None:
        self.sheet.merge_range(self.row, first, self.row, len(self._widths) - 1, "", look)
        put(self.sheet, self.row, first, text, look)

    def _next(self, height: float) -> None:
        self.sheet.set_row(self.row, height)
        self.row += 1

    def _look(self, **properties: Any) -> Format:
        return self.style.format(text_wrap=True, valign="vcenter", bottom=1, bottom_color=RULE, **properties)
