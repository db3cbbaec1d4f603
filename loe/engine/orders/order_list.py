"""The edits to a power's list of orders that name an order, and the bookkeeping that every edit shares.

Each edit is resolved at once, and gives the new list with its difference from the old. `arrivals.py` has the edits
that a file or a post makes.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from enum import StrEnum
from functools import cached_property
from itertools import count
from typing import NamedTuple

from msgspec.structs import replace

from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.engine.model.submission import Channel, ListChanges, ListedOrder, Submission
from loe.engine.orders.actions import action_named, summarise
from loe.engine.orders.actions.allot import ALLOT
from loe.engine.orders.identity import Meaning, OrderMatcher, pair_off, paired
from loe.engine.orders.queue import line_up
from loe.engine.orders.sentences import SentenceReader, sentence
from loe.rules import limits
from loe.rules.problems import Problem, Refused, refuse_if
from loe.rules.remedies import WayOut
from loe.rules.rows import Cells, Row
from loe.rules.text import name_key, tidy

FORM = "web form"
"""Placeholder file name for an order that was typed by itself."""
STALE = Problem("changed", "the orders have changed since that page was shown; look at them again, and try once more")


class Verb(StrEnum):
    """What an edit does."""

    ADD = "add"
    CHANGE = "change"
    RETYPE = "retype"
    ACCEPT = "accept"
    REMOVE = "remove"
    MOVE = "move"
    CONFIRM = "confirm"
    BACK = "back"


class Edit(NamedTuple):
    """One edit of the order with that `number`. To accept with no number takes every suggestion but a lookalike.

    An order that is added or moved takes the place of the one numbered `to`. With a `version`, the edit is refused if
    the list is no longer that one, unless it only adds.
    """

    verb: Verb
    number: int | None = None
    text: str = ""
    cells: Mapping[str, str] = {}
    to: int | None = None
    version: str = ""


class OrderList:
    """One power's list as it stands. Each edit returns the new submission, or is refused."""

    def __init__(self, power: Power, situation: Situation, submission: Submission) -> None:
        self.power = power
        self.situation = situation
        self.submission = submission
        self.orders = submission.listed(power)
        self.warnings: list[Problem] = []
        highest = max((order.number for order in self.orders), default=0)
        self._last_number = max(submission.last_number, highest)

    @cached_property
    def sentences(self) -> SentenceReader:
        """Reads and writes the power's orders, by the Spellbook that came with them."""
        return SentenceReader(self.submission.with_spellbook(self.power), self.situation)

    @cached_property
    def played(self) -> set[int]:
        """The numbers of the orders that a settled battle has played."""
        return {self.orders[index].number for index in self.played_among(self.orders, self.submission).values()}

    def played_among(self, orders: Sequence[ListedOrder], sheets: Submission) -> dict[str, int]:
        """Map the id of each played result to the index of its order, if that is among these."""
        if not self.power.log.results or not orders:
            return {}
        queue = line_up(sheets.with_spellbook(self.power), [order.row for order in orders], self.situation)
        found = enumerate(queue[-len(orders) :])
        return {queued.id: index for index, queued in found if not queued.order and not orders[index].row.is_unread}

    def matcher(self, sheets: Submission) -> OrderMatcher:
        """Tells which rows are one order, by that submission's Spellbook."""
        return OrderMatcher(sheets.with_spellbook(self.power), self.situation)

    def edit(self, edit: Edit, earlier: Submission | None = None, *, by_moderator: bool = False) -> Submission:
        """Make the edit. To go back takes the `earlier` list, which is kept at the submission's `previous`."""
        if edit.version not in ("", self.submission.version) and (edit.verb is not Verb.ADD or edit.to):
            raise Refused(STALE)
        orders = list(self.orders)
        match edit.verb:
            case Verb.BACK:
                return self._restored(earlier)
            case Verb.ADD:
                orders = self._with_typed(edit)
            case Verb.CHANGE:
                at = self._index(edit.number)
                typed = replace(_typed(edit.cells, orders[at].number), mark=orders[at].row.mark)
                orders = self._with_reworded({at: [typed]}, keeps_words=False, by_moderator=by_moderator)
            case Verb.RETYPE:
                rows = {self._index(edit.number): self._read(edit.text)}
                orders = self._with_reworded(rows, keeps_words=False, by_moderator=by_moderator)
            case Verb.ACCEPT:
                orders = self.with_accepted(self._to_accept(edit.number), by_moderator=by_moderator)
            case Verb.REMOVE:
                del orders[self._index(edit.number)]
            case Verb.MOVE:
                orders.insert(self._index(edit.to), orders.pop(self._index(edit.number)))
        after = self.finished(orders, self.submission)
        if edit.verb is Verb.ADD:
            self.warnings += self.lookalikes(after, after.changes.added).values()
        return after.with_cancelled(order.number for order in (*after.changes.changed, *after.changes.dropped))

    def with_accepted(self, numbers: Collection[int], *, by_moderator: bool = False) -> list[ListedOrder]:
        """The orders, with each of those in the words of its suggestion."""
        rows = {at: self._read(each.row.suggestion) for at, each in enumerate(self.orders) if each.number in numbers}
        return self._with_reworded(rows, keeps_words=True, by_moderator=by_moderator)

    def lookalikes(self, submission: Submission, numbers: Iterable[int]) -> dict[int, Problem]:
        """By number, a warning for each of those orders that differs from another only in its figures.

        It may be a correction, and would double the order. An unread line stands for its suggestion.
        """
        wanted = set(numbers)
        orders = submission.listed(self.power)
        new = sorted((order for order in orders if order.number in wanted), key=lambda order: order.row.is_unread)
        if not new or (len(new) == len(orders) and not any(order.row.suggestion for order in new)):
            return {}
        matcher = self.matcher(submission)
        earlier: dict[Meaning, tuple[int, Row]] = {}
        found = {}
        for order in (*(each for each in orders if each.number not in wanted), *new):
            is_new = order.number in wanted
            if order.number in self.played or (order.row.is_unread and not (is_new and order.row.suggestion)):
                continue
            for row in self.sentences.rows(order.row.suggestion) if order.row.is_unread else [order.row]:
                meaning = matcher.of(row)
                if is_new and (twin := earlier.get(meaning.without_figures())):
                    found[order.number] = _lookalike(order.number, row, *twin)
                if not is_new or order.row.is_unread:
                    for shape in (meaning.without_figures(), meaning.without_figures("Place")):
                        earlier.setdefault(shape, (order.number, row))
        return found

    def finished(self, orders: Sequence[ListedOrder], sheets: Submission) -> Submission:
        """Give each new order its number, and note the difference. `sheets` has the files and the other sheets."""
        if len(orders) > limits.ROWS:
            raise Refused(Problem("over-limit", f"a month takes at most {limits.ROWS:,} orders; remove some"))
        fresh = count(max(self._last_number, sheets.last_number) + 1)
        listed = tuple(order if order.number else self._numbered(order, next(fresh)) for order in orders)
        digests = dict.fromkeys((*self.submission.digests, *sheets.digests, *(file.digest for file in sheets.files)))
        sent = replace(sheets, is_sent=True, digests=tuple(digests), unconverted=None)
        return replace(sent, orders=listed, last_number=next(fresh) - 1, changes=self._changes(listed, sheets))

    def with_old_numbers(self, orders: Sequence[ListedOrder], sheets: Submission) -> list[ListedOrder]:
        """Give a new order the number of a dropped one that it repeats or corrects.

        It corrects one that differs only in Month, Repeat or Note, or that had the same action on the same row.
        """
        matcher = self.matcher(sheets)
        kept = {order.number for order in orders}
        dropped = {order.number: order for order in self.orders if order.number not in kept}
        new = {at: order for at, order in enumerate(orders) if not order.number}
        keys: tuple[Callable[[ListedOrder], Hashable], ...] = (
            lambda order: frozenset(order.row.cells.items()),
            lambda order: matcher.of(order.row),
            lambda order: matcher.of(order.row).in_any_month.unnamed,
            lambda order: (order.channel, order.row.number, name_key(order.row.cells.get("Action", ""))),
        )
        numbers = paired(new, dropped, [(key, key) for key in keys])
        return [replace(order, number=numbers[at]) if at in numbers else order for at, order in enumerate(orders)]

    def _changes(self, after: Sequence[ListedOrder], sheets: Submission) -> ListChanges:
        matcher = self.matcher(sheets)

        def differs(old: Row, new: Row) -> bool:
            if old.cells == new.cells:
                return False
            has_same_remarks = all(old.cells.get(name) == new.cells.get(name) for name in ("Note", "Claimed cost"))
            return not (has_same_remarks and pair_off([matcher.of(new)], [matcher.of(old)]))

        was = {order.number: order for order in self.orders}
        now = {order.number: order for order in after}
        return ListChanges(
            added=tuple(number for number in now if number not in was),
            changed=tuple(old for number, old in was.items() if number in now and differs(old.row, now[number].row)),
            dropped=tuple(old for number, old in was.items() if number not in now),
            is_reordered=[number for number in was if number in now] != [number for number in now if number in was],
        )

    def _restored(self, then: Submission | None) -> Submission:
        if then is None:
            raise Refused(Problem("nothing-to-withdraw", "these orders have had no edit, so none can be taken back"))
        after = self.finished(then.listed(self.power), then)
        touched = (*after.changes.changed, *after.changes.dropped)
        refuse_if(_stands(order.number) for order in touched if order.number in self.played)
        return replace(after, orders=then.orders, is_sent=then.is_sent)

    def _index(self, number: int | None) -> int:
        """Find an order that can still be edited."""
        if number in self.played:
            raise Refused(_stands(number))
        for index, order in enumerate(self.orders):
            if order.number == number:
                return index
        raise Refused(Problem("unknown-order", f"the list has no order {number}; give a number that it shows"))

    def _numbered(self, order: ListedOrder, number: int) -> ListedOrder:
        suggestion = self.sentences.respelt(order.row.cells) if "Place" in order.row.cells else order.row.suggestion
        return replace(order, number=number, row=replace(order.row, suggestion=suggestion))

    def _to_accept(self, number: int | None) -> set[int]:
        """The numbers of the suggestions to take. A lookalike is taken only when it is named."""
        among = self.orders if number is None else [self.orders[self._index(number)]]
        found = {order.number for order in among if order.row.suggestion}
        if not found:
            which = "no line has a" if number is None else f"order {number} has no"
            raise Refused(Problem("unknown-order", f"{which} suggestion to accept; retype or remove what is wrong"))
        alike = self.lookalikes(self.submission, found)
        if number is not None:
            self.warnings += alike.values()
            return found
        left = [each.with_cause(f"{each.cause}, so it must be accepted by itself") for each in alike.values()]
        if found == alike.keys():
            raise Refused(*left)
        self.warnings += left
        return found - alike.keys()

    def _with_typed(self, edit: Edit) -> list[ListedOrder]:
        """The orders, with those of a form's cells or of a sentence added."""
        rows = self._read(edit.text) if edit.text else [_typed(edit.cells, 0)]
        numbered = enumerate(rows, self._last_number + 1)
        new = [ListedOrder(0, replace(_form_row(row.cells, nth), said=row.said), Channel.FORM) for nth, row in numbered]
        if edit.to is None:
            return with_added(self.orders, new)
        at = self._index(edit.to)
        return [*self.orders[:at], *new, *self.orders[at:]]

    def _read(self, text: str) -> list[Row]:
        if not tidy(text):
            raise Refused(Problem("unreadable", "no order was typed; type one, or remove the order"))
        rows = self.sentences.rows(text)
        refuse_if(problem for row in rows for problem in row.problems)
        return [replace(row, said=tidy(text)) for row in rows]

    def _with_reworded(
        self, readings: Mapping[int, Sequence[Row]], *, keeps_words: bool, by_moderator: bool
    ) -> list[ListedOrder]:
        """Put rows in the place of the order at each index. A post's line, or the moderator's work, cites the old."""
        first: list[ListedOrder] = []
        orders: list[ListedOrder] = []
        for at, old in enumerate(self.orders):
            if at not in readings:
                orders.append(old)
                continue
            channel = Channel.POST if old.channel is Channel.POST else Channel.FORM
            place = old.row if by_moderator or channel is Channel.POST else _form_row({}, old.number)
            for nth, read in enumerate(readings[at]):
                said = old.row.said or sentence(old.row.cells) if keeps_words or by_moderator else read.said
                row = replace(read.in_place_of(place), said=said, is_reworded=by_moderator)
                new = ListedOrder(0 if nth else old.number, row, channel)
                (first if old.row.is_unread and goes_first(new) else orders).append(new)
        return [*first, *orders]


def with_added(orders: Iterable[ListedOrder], new: Sequence[ListedOrder], at: int | None = None) -> list[ListedOrder]:
    """Put new orders at an index or last, but an allotment at the top, since the others may need its allowance."""
    after = list(orders)
    at = len(after) if at is None else at
    after[at:at] = [order for order in new if not goes_first(order)]
    return [*filter(goes_first, new), *after]


def goes_first(order: ListedOrder) -> bool:
    """Tell whether an order is put at the top of the list when it is added."""
    return action_named(order.row.cells.get("Action", "")) is ALLOT


def _lookalike(number: int, row: Row, twin_number: int, twin: Row) -> Problem:
    message = (
        f"order {number} ({summarise(row.cells)}) is like order {twin_number} ({summarise(twin.cells)}), "
        "and would run as well as it"
    )
    return Problem("like-another", message, remedy=WayOut.CORRECT_ORDER, subject=str(twin_number))


def _stands(number: int | None) -> Problem:
    message = f"order {number} was played in a settled battle, and stands; only a void can take it back"
    return Problem("already-played", message)


def _form_row(cells: dict[str, str], number: int) -> Row:
    return Row(cells, number, FORM, letters={"Action": f"row {number}"})


def _typed(typed: Mapping[str, str], number: int) -> Row:
    texts = {column: tidy(text) for column, text in typed.items() if tidy(text)}
    cells = Cells(Row(texts))
    cells.require("Action", by="an order")
    for column in texts:
        cells.text(column)
    refuse_if(cells.problems)
    return _form_row(texts, number)
