"""References, tied to what their rows and columns are called, since loe lays its sheets out afresh each month."""

from collections.abc import Mapping

from msgspec import Struct, field
from msgspec.structs import replace

from loe.reports.player_sheets import CellReference
from loe.rules import limits
from loe.rules.problems import Unreadable
from loe.rules.sheet_names import BUDGETS, WRITTEN_SHEETS
from loe.rules.text import name_key, tidy
from loe.workbooks.layout import POWER_SHEETS
from loe.workbooks.player_sheets.formulas import budget_labels
from loe.workbooks.read.spreadsheet import Spreadsheet

_NAMED_ROWS = ("Budget", "Mages", "Units", "Spellbook")


class _Plan(Struct, frozen=True):
    """Where things are on a sheet that was sent. `name` is what the sheet will be called."""

    name: str
    headings: Mapping[int, str] = field(default_factory=dict)
    labels: Mapping[int, str] = field(default_factory=dict)
    header: int = 1


class Anchors:
    """`kept` takes the titles of the player's sheets to their new names. `own_headings` are those on Orders."""

    def __init__(self, book: Spreadsheet, kept: Mapping[str, str], own_headings: Mapping[int, str]) -> None:
        self._book = book
        self._own_headings = own_headings
        self._plans: dict[str, _Plan | None] = {title.casefold(): _Plan(name) for title, name in kept.items()}
        self._titles = {title.casefold(): title for title in set(book.sheet_names).difference(book.own_sheets)}

    def tie(self, reference: CellReference, home: str) -> CellReference:
        """`home` is the title of the formula's sheet. Unreadable if the reference cannot be followed."""
        title = reference.sheet or home
        key = title.casefold()
        if key not in self._plans:
            self._plans[key] = self._plan(self._titles[key]) if key in self._titles else None
        plan = self._plans[key]
        if not plan:
            raise Unreadable(f"it refers to '{title}', which is not in this file or does not come back as it is")
        follows_rows = plan.name in BUDGETS or len({corner.row for corner in reference.corners}) == 1
        corners = tuple(
            replace(
                corner,
                row=corner.row and max(1, corner.row - plan.header + 1),
                label=plan.labels.get(corner.row, "") if follows_rows else "",
            )
            for corner in reference.corners
        )
        first = corners[0].column
        columns = range(first, min(corners[-1].column + 1, first + limits.COLUMNS)) if first and plan.headings else ()
        headings = tuple(plan.headings.get(column, "") for column in columns)
        return CellReference(reference.sheet and plan.name, corners, headings)

    def _plan(self, title: str) -> _Plan | None:
        book = self._book
        if report := next((name for name in WRITTEN_SHEETS if name_key(name) == name_key(title)), None):
            return _Plan(report, labels=budget_labels(self._first_column(title)) if report in BUDGETS else {})
        spec = next((spec for spec in POWER_SHEETS if title in book.titles_of(spec.name)), None)
        table = book.table(spec) if spec else None
        if not spec or not table or table.problems:
            return None
        if spec.labelled:
            return _Plan(spec.name, labels={row: name_key(text) for row, text in self._first_column(title).items()})
        headings = table.headings | dict(self._own_headings) if spec.name == "Orders" else table.headings
        key = spec.columns[0].name
        named = table.rows if spec.name in _NAMED_ROWS else []
        labels = {row.number: name_key(row.cells[key]) for row in named if key in row.cells}
        return _Plan(spec.name, headings, labels, table.header or 1)

    def _first_column(self, title: str) -> dict[int, str]:
        return {line.number: tidy(line.cells[1].text) for line in self._book.grid(title).lines if 1 in line.cells}
