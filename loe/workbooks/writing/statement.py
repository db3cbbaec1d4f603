"""Every movement of the year, traced to its turn and its cause."""

from collections.abc import Iterator

from loe.rules.amounts import ZERO
from loe.rules.calendar import show_turn
from loe.rules.quote import Account
from loe.workbooks import layout
from loe.workbooks.dossier import Dossier
from loe.workbooks.writing.binder import Binder, Value
from loe.workbooks.writing.tables import Listing


def write_statement(binder: Binder, dossier: Dossier) -> None:
    table = Listing(binder, layout.STATEMENT, filtered=True, centred=["Entry"], figures=["Amount", "Balance"])
    for row in movements(dossier):
        table.add(*row)
    table.finish("Nothing has moved yet.")


def movements(dossier: Dossier) -> Iterator[tuple[Value, ...]]:
    """A row of the sheet for each entry and resource. A balance brought forward has no Entry and no Amount."""
    balances = dict(dossier.brought_forward)
    for resource, balance in balances.items():
        if balance:
            yield "", show_turn(dossier.since), resource, "", balance, "", "brought forward", "", ""
    for line in dossier.lines:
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
