"""Every movement of the year, traced to its turn and its cause."""

from collections.abc import Iterable, Iterator
from decimal import Decimal

from msgspec import Struct
from msgspec.structs import replace

from loe.engine.model.records import Entry, Line
from loe.reports.data import WorkbookData
from loe.rules.amounts import ZERO
from loe.rules.calendar import show_turn
from loe.rules.quote import Account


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
            yield Movement(
                entry=line.number,
                turn=entry.turn,
                resource=resource,
                amount=amount,
                balance=balances[resource],
                accounts=_other_accounts(entry, resource),
                what=what,
                cause=entry.cause,
                working=entry.working,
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


def _other_accounts(entry: Entry, resource: str) -> str:
    """Where the resource came from, or went."""
    accounts = dict.fromkeys(posting.account for posting in entry.postings if posting.resource == resource)
    return ", ".join(account for account in accounts if account is not Account.HOLDINGS)
