"""A report's table: typed columns, and rows whose numbers stay numbers until a renderer sets them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from enum import StrEnum
from typing import ClassVar, TypeAlias

from msgspec import Struct

from loe.reports.markup import TextRow, Tone, Toned
from loe.rules.numbers import format_number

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

    def text_rows(self) -> Iterator[TextRow]:
        """Its header, if it has one, and its rows, for a writer of text."""
        header = ReportRow([column.name for column in self.columns], RowKind.HEADER)
        for row in [header, *self.rows] if self.has_header else self.rows:
            is_header = row.kind is RowKind.HEADER
            is_bold = is_header or row.kind is RowKind.TOTAL
            details = [] if is_header else self.details(row)
            yield TextRow(self.main_cells(row), details, is_header, is_bold, is_indented=row.kind is RowKind.PART)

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
