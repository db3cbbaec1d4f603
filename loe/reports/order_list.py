"""A power's list of orders as the command line and every page show it: what it holds, and what the last edit did."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from loe.engine.model.records import Result, Status
from loe.engine.model.submission import OrderFile, Submission
from loe.engine.orders.order_list import Edit, OrderList, Verb
from loe.engine.orders.sentences import sentence
from loe.engine.preview import MonthPreview, preview_month
from loe.reports.document import Bullets, Document, Paragraph, Tone
from loe.reports.receipts import sentences_of
from loe.reports.wording import cost_of, joined
from loe.rules.calendar import show_turn
from loe.rules.text import join_with_and, plural


class OrderChange(NamedTuple):
    """What an edit made of one order: it is `added`, `changed`, `dropped` or `kept`."""

    kind: str
    number: int
    text: str
    was: str = ""

    def __str__(self) -> str:
        was = f" (it was: {self.was})" if self.was else ""
        return f"{self.kind.capitalize()} order {self.number}: {self.text}{was}"


def order_changes(current: OrderList, after: Submission, *, with_kept: bool = False) -> list[OrderChange]:
    """What the edit that gave `after` did to each order, from the top down, and then those that it dropped."""
    changes, reader = after.changes, current.sentences
    added = set(changes.added)
    was = {order.number: sentence(order.row.cells, reader) for order in changes.changed}
    found = []
    for order in after.listed(current.power):
        kind = "added" if order.number in added else "changed" if order.number in was else "kept"
        if with_kept or kind != "kept":
            found.append(OrderChange(kind, order.number, sentence(order.row.cells, reader), was.get(order.number, "")))
    return found + [OrderChange("dropped", each.number, sentence(each.row.cells, reader)) for each in changes.dropped]


def change_notes(current: OrderList) -> tuple[str, ...]:
    """The last edit's difference, a line to an order. A list that is all new is not repeated."""
    changes = current.submission.changes
    if changes.added and len(changes.added) == len(current.orders) and not changes.dropped:
        return (f"Added {plural(len(changes.added), 'order')}.",)
    notes = [str(change) for change in order_changes(current, current.submission)]
    if changes.is_reordered:
        notes.append("The orders run in a new sequence.")
    elif kept := len(current.orders) - len(changes.added) - len(changes.changed):
        notes.append(f"Kept {plural(kept, 'order')} unchanged.")
    return tuple(notes)


class ShownList:
    """One power's list with its `check`. `results` has what the check makes of each order, by its number."""

    def __init__(self, current: OrderList, check: MonthPreview) -> None:
        self._current = current
        self.power = current.power
        self.submission = current.submission
        self.version = current.submission.version
        self.check = check
        self.orders = {order.number: order for order in current.orders}
        free = [number for number in self.orders if number not in current.played]
        self.editable = dict(zip(free, zip([0, *free], [*free[1:], 0], strict=False), strict=False))
        """The numbers of the orders that have not been played, each with those of its neighbours or 0."""
        self.played = {result.id for result in current.power.log.results}
        self.results = {result.number: result for result in check.report.results}
        self.refused = [result for result in check.report.results if result.status is Status.REFUSED]
        self.sentences = sentences_of(check, current.situation)

    @cached_property
    def changes(self) -> tuple[str, ...]:
        """What the last edit did, if there has been one."""
        return change_notes(self._current) if self.submission.last_number else ()

    @cached_property
    def suggested(self) -> Mapping[int, Result]:
        """By number, what would come of each suggestion if all were accepted."""
        numbers = {order.number for order in self._current.orders if order.row.suggestion}
        if not numbers:
            return {}
        accepted = self._current.edit(Edit(Verb.ACCEPT))
        results = preview_month(self.power, accepted, self._current.situation, None).report.results
        return {result.number: result for result in results if result.number in numbers}

    def waiting_lines(self, post: OrderFile) -> set[int]:
        """The numbers of the post's lines that are still unread."""
        unread = {order.number for order in self.submission.unread}
        return {line.number for line in post.lines if not unread.isdisjoint(line.orders)}

    def document(self, *, unread_only: bool = False) -> Document:
        """Each order under its number, with its source, the player's words and any suggestion."""
        results = (result for result in self.check.report.results if result.row.is_unread or not unread_only)
        items = [self._paragraph(result) for result in results] or [Paragraph("", "No orders.")]
        notes = [] if unread_only else [Paragraph("Last edit", note, Tone.QUIET) for note in self.changes]
        title = f"Orders of {self.power.name}, {show_turn(self.check.report.turn)}"
        return Document(title, [Bullets([*items, *notes])])

    def _paragraph(self, result: Result) -> Paragraph:
        row = result.row
        fate = joined(result.status, cost_of(result), "played" if result.id in self.played else "", separator=", ")
        details = [f"from {row.where if row.is_unread else row.citation}"]
        if offer := self.suggested.get(result.number):
            left_out = f"leaves out {join_with_and(map(repr, row.left_out))}" if row.left_out else ""
            price = cost_of(offer) if offer.accepted else offer.status
            details.append(f"suggestion: {row.suggestion} ({joined(price or 'free', left_out, separator='; ')})")
        else:
            details += (problem.message for problem in result.problems)
        return Paragraph(str(result.number or "Carried over"), f"{self.sentences[result.id]}: {fate}", details=details)
