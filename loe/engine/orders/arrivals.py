"""What a file or a post does to a power's list of orders: it adds to the list, or replaces all or part of it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from enum import StrEnum
from itertools import count
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import replace

from loe.engine.model.codec import fingerprint
from loe.engine.model.holdings import State
from loe.engine.model.records import Status
from loe.engine.model.submission import Channel, LineKind, ListedOrder, OrderFile, Submission
from loe.engine.orders.actions import summarise
from loe.engine.orders.identity import Meaning, pair_off
from loe.engine.orders.order_list import OrderList, goes_first, with_added
from loe.rules.problems import Problem, Refused
from loe.rules.remedies import WayOut
from loe.rules.rows import UNREAD_LINE, Row
from loe.rules.text import name_key, plural

_MOST_NAMED = 10
_STANDING = ("standing orders", "standing order", "all standing orders", "my standing orders", "all my standing orders")


class Merge(StrEnum):
    """How a file or a post joins the list. A file replaces every order, and a post those of earlier posts."""

    ADD = "add"
    REPLACE = "replace"


class Intent(NamedTuple):
    """What the sender has said of a file: its `merge`, or `answers` by the id of a `Choice`.

    A page `asks_first` before it drops any order that the sender did not name.
    """

    merge: Merge | None = None
    asks_first: bool = False
    answers: Mapping[str, Merge] = {}


class Choice(NamedTuple):
    """A file that could add to a list or replace part of it, with what would come of each."""

    id: str
    file: OrderFile
    before: OrderList
    outcomes: Mapping[Merge, Submission]


class Undecided(Refused):
    """Nothing was changed, since the sender must first make these choices."""

    def __init__(self, *choices: Choice) -> None:
        cause = "this could be a corrected copy of what was sent before, or more orders beside it"
        remedy = WayOut.ADD_OR_REPLACE
        super().__init__(*(Problem("add-or-replace", cause, file=each.file.name, remedy=remedy) for each in choices))
        self.choices = choices


class Arrival(NamedTuple):
    """The list once a file has joined it, the file as it is kept, and what to point out."""

    submission: Submission
    file: OrderFile
    warnings: list[Problem]


def receive(current: OrderList, sent: Submission, intent: Intent) -> Arrival:
    """Take one file or post onto the list. Raises `Undecided` if the sender must say how."""
    [file] = sent.files
    before = current.submission
    if file.is_post and not sent.orders and all(line.kind is LineKind.STORY for line in file.lines):
        return Arrival(before, file, [])
    merger = _Merger(current, sent, is_added=intent.merge is Merge.ADD)
    merge = intent.merge or merger.evident_merge()
    arrival = merger.merged(merge or Merge.REPLACE)
    if not merge or (intent.asks_first and merge is Merge.REPLACE and arrival.submission.changes.dropped):
        id = fingerprint(current.power.id, file.digest, before.version)
        options = {Merge.REPLACE: arrival, Merge.ADD: merger.merged(Merge.ADD)}
        if id not in intent.answers:
            raise Undecided(Choice(id, file, current, {way: each.submission for way, each in options.items()}))
        arrival = options[intent.answers[id]]
        arrival = arrival._replace(
            warnings=[each for each in arrival.warnings if each.remedy in (None, WayOut.CORRECT_ORDER)]
        )
    is_same = replace(arrival.submission, changes=before.changes, previous=before.previous) == before
    return arrival._replace(submission=before) if is_same else arrival


class _Merger:
    """Works out what one file would make of the list. Its `cancel` lines are resolved first, and only once."""

    def __init__(self, current: OrderList, sent: Submission, *, is_added: bool) -> None:
        self._current = current
        self._sent = sent
        self._file = replace(sent.files[0], is_added=is_added)
        self._before = current.submission
        self._sheets = _with_other_sheets(self._before, sent)
        self._matcher = current.matcher(self._sheets)
        self._cancels: dict[int, tuple[int, ...]] = {}
        """By line, the numbers of the orders that it takes off the list."""
        self._rows = self._resolve_cancels(_with_unread_lines(sent.rows(current.power), self._before))
        self._cancelled = {number for numbers in self._cancels.values() for number in numbers}
        self._left = [order for order in current.orders if order.number not in self._cancelled]
        self._posted = {order.number for order in current.orders if order.channel is Channel.POST} - current.played

    def evident_merge(self) -> Merge | None:
        """None for a later post that neither repeats all the earlier orders by post nor cancels one of them."""
        if not self._file.is_post:
            return Merge.REPLACE
        if not self._posted or self._posted & self._cancelled:
            return Merge.ADD
        earlier = [order for order in self._left if order.number in self._posted]
        return Merge.ADD if len(self._repeats(earlier)) == len(earlier) else None

    def merged(self, merge: Merge) -> Arrival:
        """The list with the file added, or in the place of what it replaces."""
        if merge is Merge.REPLACE and not self._file.is_post:
            return self._as_whole_list()
        if merge is Merge.REPLACE:
            others = [file for file in self._before.files if not file.is_post]
            return self._joined(others, replacing=self._posted)
        superseded = self._superseded()
        numbers = {order.number for order in self._left if order.row.file in superseded} - self._current.played
        return self._joined([file for file in self._before.files if file.name not in superseded], replacing=numbers)

    def _as_whole_list(self) -> Arrival:
        orders = self._with_played([ListedOrder(0, row) for row in self._rows])
        after = self._current.finished(self._current.with_old_numbers(orders, self._sent), self._sent)
        after = after.with_cancelled(self._before.cancelled)
        lost = [change.text for change in self._before.proposals if change not in after.proposals]
        if self._before.confirms and not after.confirms:
            lost.append("that the year's figures hold")
        warnings = [self._warning("replaced", f"this withdraws the earlier proposal: {text}") for text in lost]
        whole = {file.name for file in self._before.files if not (file.is_post or file.is_added)}
        expected = {
            order.number
            for order in self._current.orders
            if order.channel is Channel.STANDING or (order.channel is Channel.FILE and order.row.file in whole)
        }
        warnings += self._losses(after, expected=() if self._current.power.log.opened else expected)
        return Arrival(after, self._file, warnings)

    def _with_played(self, orders: list[ListedOrder]) -> list[ListedOrder]:
        """What a battle has carried out stays on the list, under its number, whether the file has it or not."""
        current = self._current
        repeated = current.played_among(orders, self._sent)
        refused = {result.id for result in current.power.log.results if result.status is Status.REFUSED}
        lacking = []
        for id, at in current.played_among(current.orders, self._before).items():
            if id in repeated:
                orders[repeated[id]] = replace(orders[repeated[id]], number=current.orders[at].number)
            elif id not in refused:
                lacking.append(current.orders[at])
        return [*lacking, *orders]

    def _joined(self, others: Sequence[OrderFile], replacing: Container[int]) -> Arrival:
        """Add the orders that the list lacks, in the place of those with these numbers."""
        kept = [order for order in self._left if order.number not in replacing]
        repeats = self._repeats(kept)
        again = next((file for file in others if file.digest == self._file.digest), None)
        name = again.name if again else _unused_name(self._file.name, {file.name for file in others})
        channel = Channel.POST if self._file.is_post else Channel.FILE
        rows = (replace(row, file=name) for at, row in enumerate(self._rows) if at not in repeats)
        in_place = (order for order in self._left if not (order.number in replacing and goes_first(order)))
        place = next((at for at, order in enumerate(in_place) if order.number in replacing), None)
        orders = with_added(kept, [ListedOrder(0, row, channel) for row in rows], place)

        is_new = [not order.number for order in orders]
        sheets = replace(self._sheets, files=(*others, self._file))
        after = self._current.finished(self._current.with_old_numbers(orders, sheets), sheets)
        by_line = defaultdict(list, {line: list(numbers) for line, numbers in self._cancels.items()})
        for at, twin in repeats.items():
            by_line[self._rows[at].number].append(kept[twin].number)
        joined = [order for order, new in zip(after.orders or (), is_new, strict=True) if new]
        for order in joined:
            by_line[order.row.number].append(order.number)
        lines = tuple(replace(line, rows=(), orders=tuple(by_line[line.number])) for line in self._file.lines)
        file = again if again and orders == list(self._current.orders) else replace(self._file, name=name, lines=lines)
        after = replace(after, files=(*(other for other in others if other is not again), file))
        alike = self._current.lookalikes(after, (order.number for order in joined))
        warnings = [*self._losses(after, self._cancelled), *self._repeat_warnings(kept, repeats), *alike.values()]
        return Arrival(after.with_cancelled(self._cancelled), file, warnings)

    def _repeats(self, orders: Sequence[ListedOrder]) -> dict[int, int]:
        """Map the index of each row that is one of those orders to that one's. An unread line is known by its words."""
        if not orders:
            return {}
        by_words = {order.row.said: order.row for order in orders if order.row.said}
        rows = (by_words.get(row.said, row) if row.is_unread else row for row in self._rows)
        return pair_off(self._matcher.of_all(rows), self._matcher.of_all(order.row for order in orders))

    def _superseded(self) -> set[str]:
        """The names of the earlier battle files for just the same phases."""
        phases = _phases(self._rows)
        if self._file.is_post or not phases:
            return set()
        added = (file.name for file in self._before.files if file.is_added and not file.is_post)
        return {name for name in added if phases == _phases(each.row for each in self._left if each.row.file == name)}

    def _resolve_cancels(self, rows: list[Row]) -> list[Row]:
        """Return the rows less those that a line below them cancels. A cancel that finds nothing is an unread line."""
        lines = [line for line in self._file.lines if line.kind is LineKind.CANCEL]
        if not lines:
            return rows
        current = self._current
        listed = _CancelFinder(current, [order.row for order in current.orders])
        own = _CancelFinder(current, rows)
        played = {at for at, order in enumerate(current.orders) if order.number in current.played}
        made_before = {line.said for post in self._before.posts for line in post.lines if line.kind is LineKind.CANCEL}
        line_of = attrgetter("number")
        failed = {}
        for line in lines:
            above = own.take(line.cancelled, barred=range(bisect_left(rows, line.number, key=line_of), len(rows)))
            found = listed.take(line.cancelled, barred=played)
            self._cancels[line.number] = tuple(current.orders[at].number for at in found)
            if not (above or found or line.said in made_before):
                problem = Problem("unknown-order", listed.why_not(line.cancelled, played), "Action")
                row = Row({UNREAD_LINE: line.said}, line.number, letters={"Action": f"line {line.number}"})
                failed[line.number] = replace(row, problems=(problem,), said=line.said)
        read = (replace(line, kind=LineKind.UNREAD) if line.number in failed else line for line in self._file.lines)
        self._file = replace(self._file, lines=tuple(read))
        left = [row for at, row in enumerate(rows) if at not in own.taken]
        return sorted([*left, *failed.values()], key=line_of)

    def _losses(self, after: Submission, expected: Container[int]) -> list[Problem]:
        """Warn of what a file drops or changes unasked, and of played orders that it would drop if it could."""
        warnings = []
        touched = (*after.changes.changed, *after.changes.dropped)
        if lost := [order.row for order in touched if order.number not in expected]:
            cause = f"this replaces {_named(lost, 'sent earlier')}"
            warnings.append(self._warning("replaced", cause, None if self._file.is_added else WayOut.ADD_TO_ORDERS))
        current = self._current
        is_whole = not self._file.is_post and not self._file.is_added
        played = (
            order.row
            for order in current.orders
            if order.number in current.played and (is_whole or (lost and order.channel is Channel.POST))
        )
        if missing := self._matcher.lacking(list(played), self._rows):
            cause = f"it cannot take back {_named(missing, 'played already')}; an edited copy runs as a new order"
            warnings.append(self._warning("already-played", cause))
        return warnings

    def _repeat_warnings(self, kept: Sequence[ListedOrder], repeats: Mapping[int, int]) -> list[Problem]:
        if not repeats:
            return []
        repeated = [self._rows[at] for at in repeats]
        warnings = [self._warning("already-ordered", f"{_named(repeated, 'given already')} will not run twice")]
        twins = set(repeats.values())
        if not self._file.is_post and (left_out := [order.row for at, order in enumerate(kept) if at not in twins]):
            cause = f"adding keeps {_named(left_out, 'that this file leaves out or changes')}"
            warnings.append(self._warning("still-ordered", cause, WayOut.REPLACE_ORDERS))
        return warnings

    def _warning(self, code: str, cause: str, remedy: WayOut | None = None) -> Problem:
        return Problem(code, cause, file=self._file.name, remedy=remedy)


def _with_unread_lines(rows: Iterable[Row], before: Submission) -> list[Row]:
    """A workbook has an unread line under Action. If it comes back so, it is that line still, and waits."""
    lines = {order.row.cells[UNREAD_LINE]: order.row for order in before.unread}
    return [lines.get(row.cells.get("Action", ""), row) if len(row.cells) == 1 else row for row in rows]


def _phases(rows: Iterable[Row]) -> set[str]:
    return {name_key(row.cells["Phase"]) for row in rows if "Phase" in row.cells}


def _with_other_sheets(before: Submission, new: Submission) -> Submission:
    spells = {name_key(spell.name): spell for spell in (*(before.spellbook or ()), *(new.spellbook or ()))}
    proposals = {change.text: change for change in (*before.proposals, *new.proposals)}
    return replace(
        before,
        spellbook=before.spellbook if new.spellbook is None else tuple(spells.values()),
        proposals=tuple(proposals.values()),
        confirms=before.confirms or new.confirms,
        claims=new.claims or before.claims,
    )


def _unused_name(name: str, taken: Container[str]) -> str:
    """Players often send each file under the same name, and a row must be traceable to one of them."""
    names = (f"{name} ({number})" if number > 1 else name for number in count(1))
    return next(each for each in names if each not in taken)


def _named(rows: Sequence[Row], how: str) -> str:
    return f"{plural(len(rows), 'order')} {how} ({'; '.join(summarise(row.cells) for row in rows[:_MOST_NAMED])})"


class _CancelFinder:
    """Finds the rows that cancels name. Each can be cancelled once, and `taken` has the indexes of those that are."""

    def __init__(self, current: OrderList, rows: Sequence[Row]) -> None:
        self.taken: set[int] = set()
        self._current = current
        self._matcher = current.matcher(current.submission)
        self._meanings = self._matcher.of_all(rows)
        self._by_meaning: dict[Meaning, list[int]] = defaultdict(list)
        self._by_name: dict[str, list[int]] = defaultdict(list)
        for index, (row, meaning) in enumerate(zip(rows, self._meanings, strict=True)):
            self._by_meaning[meaning.in_any_month.unnamed].append(index)
            if name := name_key(row.cells.get("Name", "")) or meaning.spell:
                self._by_name[name].append(index)
        standing = list(self._matcher.repeating(rows, current.power.standing))
        self._by_name |= dict.fromkeys(_STANDING, standing)

    def take(self, what: str, barred: Container[int]) -> list[int]:
        """Cancel every row of that name, or one row of that sentence, and return their indexes."""
        left = [index for index in self._find(what) if index not in self.taken and index not in barred]
        chosen = left if _key(what) in self._by_name else left[:1]
        self.taken.update(chosen)
        return chosen

    def why_not(self, what: str, played: Container[int]) -> str:
        """Say why a cancel found nothing."""
        found = self._find(what)
        if any(index in played for index in found):
            return "that order was played in a settled battle, and stands; ask the moderator to void it"
        if found:
            return "that order is cancelled by an earlier line; remove this one"
        if _key(what) in _STANDING:
            return "there are no standing orders to cancel; remove this line"
        if next(self._current.power.named(what.strip("'\"“”. "), *State), None):
            return "that casting was ordered in an earlier month, and no order for it waits; to be rid of it, dispel it"
        way_out = "give a casting's name, the order as its receipt prints it, or 'standing orders'"
        return f"no such order is waiting to be cancelled; {way_out}"

    def _find(self, what: str) -> list[int]:
        """A sentence may leave out its Repeat and Month, since a standing order's change as the months go by."""
        if _key(what) in self._by_name:
            return self._by_name[_key(what)]
        said = self._matcher.of(self._current.sentences.read(what))
        alike = self._by_meaning.get(said.in_any_month.unnamed, [])
        same_spell = [index for index in alike if not said.spell or self._meanings[index].spell in ("", said.spell)]
        return sorted(same_spell, key=lambda index: self._meanings[index] != said)


def _key(what: str) -> str:
    return name_key(what).strip("'\". ")
