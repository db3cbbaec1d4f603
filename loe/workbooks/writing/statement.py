"""Every movement of the year, traced to its turn and its cause."""

from collections.abc import Iterator

from loe.reports.data import WorkbookData
from loe.rules.amounts import ZERO
from loe.rules.calendar import show_turn
from loe.rules.quote import Account
from loe.workbooks import layout
from loe.workbooks.writing.builder import Value, WorkbookBuilder
from loe.workbooks.writing.listings import Listing


def write_statement(builder: WorkbookBuilder, data: WorkbookData) -> None:
    table = Listing(builder, layout.STATEMENT, filtered=True, centred=["Entry"], figures=["Amount", "Balance"])
    for row in movements(data):
        table.add(*row)
    table.finish("Nothing has moved yet.")


def movements(data: WorkbookData) -> Iterator[tuple[Value, ...]]:
    """A row of the sheet for each entry and resource. A balance brought forward has no Entry and no Amount."""
    balances = dict(data.brought_forward)
    for resource, balance in balances.items():
        if balance:
            yield "", show_turn(data.since), resource, "", balance, "", "brought forward", "", ""
    for line in data.lines:
        entry = line.entry
        month = show_turn(entry.turn)
        what = f"{entry.memo} (takes back entry {entry.reverses})" if entry.reverses else entry.memo
        for resource, amount in entry.change.items():
            balances[resource] = balance = balances.get(resource, ZERO) + amount
            accounts = (
                p.account for p in entry.postings if p.resource == resource and p.account is not Account.HOLDINGS
            )
            kind = ", ".join(dict.fromkeys(accounts))
            yield line.number, month, resource, amount, balance, kind, what, entry.cause, entry.working
