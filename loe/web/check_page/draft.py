"""A workbook's orders as they are being edited, with the post beside them and the check of both."""

from collections.abc import Mapping
from typing import NamedTuple, Self

from msgspec import Struct
from msgspec.structs import replace

from loe.engine.orders.sentences import SentenceReader, sentence
from loe.reports.data import PowerView
from loe.reports.forecast import check_plan
from loe.reports.posts import OrdersPost
from loe.rules.problems import Problem, refuse_if
from loe.rules.rows import Row
from loe.workbooks.check import Check, OpenWorkbook, check_workbook, open_file, open_workbook
from loe.workbooks.layout import ORDERS
from loe.workbooks.orders_sheet import OrdersSheet
from loe.workbooks.read.cells import respelled
from loe.workbooks.row_edits import Edit, edited, renumbered


class NamedFile(NamedTuple):
    """A file that the browser has read, or is to save."""

    name: str
    data: bytes


class OrdersDraft(Struct, frozen=True):
    """A workbook's orders with the edits so far. Each edit gives a new draft, or is refused.

    `origins` has the row in which each order stood in the file.
    """

    file: NamedFile
    workbook: OpenWorkbook
    sheet: OrdersSheet
    rows: tuple[Row, ...]
    origins: Mapping[int, int]
    check: Check
    post: NamedFile | None = None

    @classmethod
    def open(cls, file: NamedFile) -> Self:
        """Read and check a workbook."""
        workbook = open_workbook(file, names={})
        check = check_workbook(workbook, None, check_plan, names={})
        sheet = OrdersSheet(workbook.book)
        rows = tuple(sheet.table.rows)
        return cls(file, workbook, sheet, rows, {row.number: row.number for row in rows}, check)

    @property
    def power_view(self) -> PowerView:
        """The power, as its workbook carries it."""
        return self.workbook.power_view

    @property
    def post_text(self) -> str:
        """The text of the post, if there is one."""
        if not self.post:
            return ""
        book, _ = open_file(self.post)
        return book.text or ""

    @property
    def is_changed(self) -> bool:
        """Whether the orders differ from the file's."""
        return bool(self.post) or list(self.rows) != self.sheet.table.rows

    @property
    def needs_the_workbook(self) -> bool:
        """Whether its other sheets say something new, which a post cannot carry."""
        power = self.power_view.power
        sent = self.check.submission
        has_new_spells = sent.with_spellbook(power).spellbook != power.spellbook
        return has_new_spells or bool(sent.proposals) or sent.confirms

    def with_edit(self, edit: Edit) -> Self:
        """The draft with one order added, changed, moved or removed."""
        rows, origins = self._laid_out(edited(self.rows, edit))
        return replace(self, rows=rows, origins=origins)._checked()

    def with_post(self, post: NamedFile | None) -> Self:
        """The draft with that post beside the workbook, in place of any other."""
        return replace(self, post=post)._checked()

    def as_workbook(self) -> NamedFile:
        """The workbook with all that would run: the post's orders are rows too, and those that it cancels are gone."""
        if not self.is_changed:
            return self.file
        rows, origins = self._laid_out([replace(row, number=0) if row.is_line else row for row in self._orders()])
        return NamedFile(self.file.name, self.sheet.rewritten(rows, origins))

    def as_post(self) -> OrdersPost:
        """All that would run, as sentences to post."""
        reader = SentenceReader(self.check.prospect.power, self.power_view.situation)
        sentences = tuple(sentence(cells, reader) for cells in respelled(self._orders()))
        power = self.power_view.power
        return OrdersPost(power.name, self.check.turn, sentences, replaces_standing=bool(power.standing))

    def _orders(self) -> list[Row]:
        """The orders to write out. An unreadable cell is refused, since without it a refused order might run."""
        rows = self.check.submission.rows(self.power_view.power)
        message = "cannot be read, so it cannot be written out; change it or remove it first"
        refuse_if(Problem("unreadable", f"{row.where} {message}") for row in rows if row.problems)
        return rows

    def _laid_out(self, rows: list[Row]) -> tuple[tuple[Row, ...], dict[int, int]]:
        numbered = renumbered(rows, self.sheet.numbers())
        moves = zip(rows, numbered, strict=True)
        return numbered, {new.number: self.origins[old.number] for old, new in moves if old.number in self.origins}

    def _checked(self) -> Self:
        table = replace(self.sheet.table, rows=list(self.rows))
        workbook = self.workbook._replace(book=self.workbook.book.with_tables({ORDERS.name: table}))
        return replace(self, check=check_workbook(workbook, self.post, check_plan, names={}))
