"""Every movement of the year, traced to its turn and its cause."""

from collections import Counter
from collections.abc import Iterable, Iterator
from decimal import Decimal

from msgspec import Struct
from msgspec.structs import replace

from loe.engine.model.records import Entry, Line
from loe.reports.data import WorkbookData
from loe.reports.sources import ITEMISED, Source, source_of
from loe.rules import limits
from loe.rules.amounts import ZERO
from loe.rules.calendar import month_of, show_turn, year_of
from loe.rules.quote import Account, Posting


class Movement(Struct, frozen=True, kw_only=True):
    """What one entry did to one resource. A balance brought forward has no `entry` and no `amount`."""

    entry: int | None = None
    turn: int
    resource: str
    amount: Decimal | None = None
    balance: Decimal
    accounts: str = ""
    what: str
    cause: str = ""
    working: str = ""
    postings: tuple[Posting, ...] = ()
    """Of that resource, to the other accounts."""
    source: Source | None = None
    """Of its income or upkeep."""


class Selection(Struct, frozen=True):
    """Which movements to show. `account` is a line of the budget, such as `upkeep` or `gifts in`.

    `source` is a line under that, such as `of mages`.
    """

    year: int
    month: int | None = None
    resource: str = ""
    account: str = ""
    source: str = ""

    def among(self, every: Iterable[Movement]) -> list[Movement]:
        """With an account, each amount is only that account's part, so that they add up to the budget's figure."""
        chosen = [
            movement
            for movement in every
            if year_of(movement.turn) == self.year
            and self.month in (None, month_of(movement.turn))
            and self.resource in ("", movement.resource)
        ]
        if not self.account:
            return chosen
        parts = (replace(movement, amount=self._part_of(movement)) for movement in chosen)
        return [part for part in parts if part.amount]

    def _part_of(self, movement: Movement) -> Decimal:
        part = ZERO
        if self.source and not (movement.source and movement.source.label(self.account) == self.source):
            return part
        for posting in movement.postings:
            way = "in" if posting.amount < 0 else "out"
            if self.account in (posting.account, f"{posting.account} {way}"):
                part -= posting.amount
        return part


def first_month_shown(turns: Iterable[int], since: int) -> int:
    """Where a workbook's Statement starts, given each movement's month: at `since`, unless that would be too long."""
    counts = Counter(turn for turn in turns if turn >= since)
    rows = 0
    for turn in sorted(counts, reverse=True):
        rows += counts[turn]
        if rows > limits.STATEMENT_ROWS:
            return turn + 1
    return since


def workbook_movements(data: WorkbookData) -> list[Movement]:
    """The year's, but that the months for which a workbook has no room are brought forward."""
    every = list(movements(data))
    since = first_month_shown((movement.turn for movement in every if movement.entry), data.since)
    if since == data.since:
        return every
    balances = {movement.resource: movement.balance for movement in every if movement.turn < since}
    what = "brought forward: earlier months are in earlier workbooks, since this one has no room for them"
    earlier = [Movement(turn=since, resource=name, balance=balance, what=what) for name, balance in balances.items()]
    return [*earlier, *(movement for movement in every if movement.turn >= since)]


def movements(data: WorkbookData) -> Iterator[Movement]:
    balances = dict(data.brought_forward)
    for resource, balance in balances.items():
        if balance:
            yield Movement(turn=data.since, resource=resource, balance=balance, what="brought forward")
    for line in traced(data.lines):
        entry = line.entry
        what = f"{entry.memo} (takes back entry {entry.reverses})" if entry.reverses else entry.memo
        for resource, amount in entry.change.items():
            balances[resource] = balances.get(resource, ZERO) + amount
            postings = tuple(p for p in entry.postings if p.resource == resource and p.account is not Account.HOLDINGS)
            yield Movement(
                entry=line.number,
                turn=entry.turn,
                resource=resource,
                amount=amount,
                balance=balances[resource],
                accounts=", ".join(dict.fromkeys(posting.account for posting in postings)),
                what=what,
                cause=entry.cause,
                working=entry.working,
                postings=postings,
                source=source_of(entry) if any(posting.account in ITEMISED for posting in postings) else None,
            )


def traced(lines: Iterable[Line]) -> Iterator[Line]:
    """One power's lines. An entry that an order leads to with only the month for its cause is made to name the order.

    That is the return of an offer that no trade matched.
    """
    first_entries: dict[str, Entry] = {}
    for line in lines:
        entry = line.entry
        first = first_entries.setdefault(entry.order, entry) if entry.order else entry
        if first is not entry and entry.cause == show_turn(entry.turn):
            entry = replace(entry, memo=f"{entry.memo} ({first.memo})", cause=first.cause)
        yield Line(line.number, entry)
