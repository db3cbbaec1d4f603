"""The workbook that the check page has open, and the two ways to take a list of orders away from it."""

from collections.abc import Container
from typing import NamedTuple

from msgspec.structs import replace

from loe.engine.model.submission import Channel, ListedOrder, Submission
from loe.engine.orders.sentences import sentence
from loe.reports.posts import OrdersPost
from loe.rules.problems import Problem, refuse_if
from loe.workbooks.check import OpenWorkbook
from loe.workbooks.orders_sheet import OrdersSheet
from loe.workbooks.read.table import respelled


class NamedFile(NamedTuple):
    """A file that the browser has read, or is to save."""

    name: str
    data: bytes


class OwnWorkbook:
    """A player's workbook, with the list of orders that it came with."""

    def __init__(self, file: NamedFile) -> None:
        self.file = file
        self.opened = OpenWorkbook(file, names={})
        self.power_view = self.opened.power_view
        self.first = self.opened.own_orders()

    @property
    def says_more_than_orders(self) -> bool:
        """Whether its other sheets say something new, which a post cannot carry."""
        power, sent = self.power_view.power, self.first
        return sent.with_spellbook(power).spellbook != power.spellbook or bool(sent.proposals) or sent.confirms

    def with_list(self, submission: Submission) -> NamedFile:
        """The workbook with that list on its Orders sheet. The player's own notes stay with their orders."""
        if submission.orders == self.first.orders:
            return self.file
        sheet = OrdersSheet(self.opened.book)
        placed = list(zip(self._writable(submission), sheet.numbers(), strict=False))
        was = {order.number: order.row.number for order in self.first.orders or () if order.channel is Channel.FILE}
        origins = {number: was[order.number] for order, number in placed if order.number in was}
        rows = [replace(order.row, number=number) for order, number in placed]
        return NamedFile(self.file.name, sheet.rewritten(rows, origins))

    def as_post(self, submission: Submission, refused: Container[int]) -> OrdersPost:
        """The list as sentences to post. Refused orders are left out, since a sentence of one might run."""
        reader = self.opened.listed(submission).sentences
        rows = [order.row for order in self._writable(submission) if order.number not in refused]
        sentences = tuple(sentence(cells, reader) for cells in respelled(rows))
        power, turn = self.power_view.power, self.power_view.situation.turn
        return OrdersPost(power.name, turn, sentences, replaces_standing=bool(power.standing))

    def _writable(self, submission: Submission) -> tuple[ListedOrder, ...]:
        """An unreadable cell is refused, since without it a refused order might run."""
        orders = submission.listed(self.power_view.power)
        message = "cannot be read, so it cannot be written out; change it or remove it first"
        refuse_if(Problem("unreadable", f"order {order.number} {message}") for order in orders if order.row.problems)
        return orders
