"""References, tied to what their rows and columns are called, since loe lays its sheets out afresh each month."""

from collections.abc import Mapping

from msgspec import Struct, field
from msgspec.structs import replace

from loe.formats.styled import CellReference
from loe.rules import limits
from loe.rules.problems import Unreadable
from loe.rules.sheet_names import BUDGETS, WRITTEN_SHEETS
from loe.rules.text import name_key, tidy
from loe.workbooks.layout import CLAIMS, ORDERS, POWER_SHEETS
from loe.workbooks.player_sheets.references import budget_labels
from loe.workbooks.read.spreadsheet import Spreadsheet
from loe.workbooks.read.table import SheetTable

_NAMED_ROWS = ("Budget", "Mages", "Units", "Spellbook")


class _SheetMap(Struct, frozen=True):
    """Where things are on a sheet that was sent. `name` is what the sheet will be called."""

    name: str
    headings: Mapping[int, str] = field(default_factory=dict)
    labels: Mapping[int, str] = field(default_factory=dict)
    header: int = 1
    new_rows: Mapping[int, int] = field(default_factory=dict)

    def new_row(self, row: int) -> int:
        """Return where a row will be once the header is at the top."""
        return self.new_rows.get(row) or max(1, row - self.header + 1)


def claim_rows(table: SheetTable) -> dict[int, int]:
    """Return the row in which each row of Claims comes back, since gaps are closed."""
    return {row.number: number for number, row in enumerate((row for row in table.rows if row.cells), 2)}


class Anchors:
    """Ties one file's references. `kept` takes the titles of the player's sheets to their new names."""

    def __init__(self, book: Spreadsheet, kept: Mapping[str, str], own_headings: Mapping[int, str]) -> None:
        self._book = book
        self._own_headings = own_headings
        self._maps: dict[str, _SheetMap | None] = {title.casefold(): _SheetMap(name) for title, name in kept.items()}
        self._titles = {title.casefold(): title for title in set(book.sheet_names).difference(book.own_sheets)}

    def tie(self, reference: CellReference, home: str) -> CellReference:
        """Return a reference made on the sheet `home` with its labels and headings. Unreadable if it leads nowhere."""
        title = reference.sheet or home
        key = title.casefold()
        if key not in self._maps:
            self._maps[key] = self._map(self._titles[key]) if key in self._titles else None
        if not (sheet := self._maps[key]):
            raise Unreadable(f"it refers to '{title}', which is not in this file or does not come back as it is")
        follows_rows = sheet.name in BUDGETS or len({corner.row for corner in reference.corners}) == 1
        labels = sheet.labels if follows_rows else {}
        corners = tuple(
            replace(corner, row=corner.row and sheet.new_row(corner.row), label=labels.get(corner.row, ""))
            for corner in reference.corners
        )
        first = corners[0].column
        columns = range(first, min(corners[-1].column + 1, first + limits.COLUMNS)) if first and sheet.headings else ()
        headings = tuple(sheet.headings.get(column, "") for column in columns)
        return CellReference(reference.sheet and sheet.name, corners, headings)

    def _map(self, title: str) -> _SheetMap | None:
        book = self._book
        if report := next((name for name in WRITTEN_SHEETS if name_key(name) == name_key(title)), None):
            return _SheetMap(report, labels=budget_labels(self._first_column(title)) if report in BUDGETS else {})
        spec = next((spec for spec in POWER_SHEETS if title in book.titles_of(spec.name)), None)
        table = book.table(spec) if spec else None
        if not spec or not table or table.problems:
            return None
        if spec.labelled:
            return _SheetMap(spec.name, labels={row: name_key(text) for row, text in self._first_column(title).items()})
        headings = table.headings | dict(self._own_headings) if spec is ORDERS else table.headings
        key = spec.columns[0].name
        named = table.rows if spec.name in _NAMED_ROWS else []
        labels = {row.number: name_key(row.cells[key]) for row in named if key in row.cells}
        return _SheetMap(spec.name, headings, labels, table.header or 1, claim_rows(table) if spec is CLAIMS else {})

    def _first_column(self, title: str) -> dict[int, str]:
        return {line.number: tidy(line.cells[1].text) for line in self._book.grid(title).lines if 1 in line.cells}
