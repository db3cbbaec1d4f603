"""A workbook's Statement, added up again and set beside the ledger or an earlier workbook."""

from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal

from loe.engine.model.power import Power
from loe.engine.model.records import Entry
from loe.reports.statement import BalanceChange, ResourceHistory, Statement
from loe.rules.amounts import ZERO, Account, Posting, PriceInputs
from loe.rules.calendar import show_turn, year_start
from loe.rules.numbers import format_number
from loe.rules.problems import Problem
from loe.rules.text import name_key
from loe.workbooks.audit.findings import Difference, PowerHistory
from loe.workbooks.layout import STATEMENT
from loe.workbooks.read.proofs import StatementRow, read_brought_forward, read_statement
from loe.workbooks.read.spreadsheet import Spreadsheet

_ASK = "ask the moderator for the workbook as loe wrote it"


class StatementSheet:
    """The Statement of a workbook for the turn `now`, with its balances added up again from its amounts.

    `prices` are what went into its entries' prices, if the workbook's hidden state is at hand. `unread` are the faults
    of rows that could not be read, and `wrong_sums` has each row at which the balances stop following the amounts.
    """

    def __init__(self, book: Spreadsheet, now: int, prices: Mapping[int, PriceInputs]) -> None:
        self.file = book.name
        self.unread: list[Problem] = []
        self.wrong_sums: list[Difference] = []
        self._rows = sorted(read_statement(book, now, self.unread), key=lambda row: row.entry)
        forward = list(read_brought_forward(book))
        opening = {claim.resource: claim.opening.amount for claim in forward if claim.opening}
        moves: dict[str, list[BalanceChange]] = {name: [] for name in opening}
        balances = dict(opening)
        excess: dict[str, Decimal] = {}
        for row in self._rows:
            name = row.resource
            balance = balances[name] = balances.get(name, ZERO) + row.amount
            entry = _entry(row, prices.get(row.entry, PriceInputs()))
            moves.setdefault(name, []).append(BalanceChange(row.entry, entry, row.amount, balance))
            stated = balance if row.balance is None else row.balance
            if stated - balance not in (0, excess.get(name)):
                message = f"{format_number(stated)} {name} here, and the amounts come to {format_number(balance)}"
                problem = row.row.locate(self._problem(f"{message}; {_ASK}", "Balance"))
                self.wrong_sums.append(Difference(row.turn, (row.entry,), {name: stated}, {name: balance}, problem))
            excess[name] = stated - balance
        sections = [ResourceHistory(n, opening.get(n, ZERO), own, balances.get(n, ZERO)) for n, own in moves.items()]
        since = min((claim.turn for claim in forward), default=year_start(max(now - 1, 0)))
        self.statement = Statement("", since, now, sections)

    def faults(self, power: Power | None) -> list[Problem]:
        """List the rows that do not add up or, if all do, the sums that are not what the workbook's `power` holds."""
        if self.unread or self.wrong_sums or not power:
            return self.unread or [each.problem for each in self.wrong_sums]
        sums = {each.resource: each.closing for each in self.statement.sections}
        return [
            self._problem(
                f"its {name} comes to {format_number(sums.get(name, ZERO))}, and the power holds "
                f"{format_number(power.balance(name))}, so rows were changed or deleted; {_ASK}"
            )
            for name in power.balances | sums
            if sums.get(name, ZERO) != power.balance(name)
        ]

    def history(self, power: Power) -> PowerHistory:
        """Return it as what a player's figures are set beside. It knows the months played, but none of their orders."""
        played = range(self.statement.since, self.statement.until)
        return PowerHistory("the Statement", power, self.statement, lambda turn: () if turn in played else None)

    def corrections(self, since: int) -> list[str]:
        """Name the entries from that turn on by which the moderator put something right."""
        return [
            f"{resource}: {move.citation}"
            for resource, move in self.statement.in_ledger_order()
            if move.entry.turn >= since and any(p.account is Account.CORRECTIONS for p in move.postings(resource))
        ]

    def changes_since(self, earlier: "StatementSheet") -> list[Problem]:
        """List the ways in which this differs from an earlier workbook's Statement, in the time that both cover."""
        last = max((row.entry for row in earlier._rows), default=0)
        old = [row for row in self._rows if row.entry <= last or row.turn < earlier.statement.until]
        why = "unless the moderator has undone that month, the past was rewritten"
        changes = self.differences(earlier.statement, earlier.file, last, old)
        return [each.problem.with_cause(f"{each.problem.cause}; {why}") for each in changes]

    def differences(
        self, record: Statement, source: str, last: int, rows: Iterable[StatementRow] | None = None
    ) -> Iterator[Difference]:
        """Set the rows, by default all, beside the `record` of the `source`. It must show the entries up to `last`."""
        since = self.statement.since
        unseen = {(move.number, name_key(name)): (name, move) for name, move in record.in_ledger_order()}
        for row in self._rows if rows is None else rows:
            name, move = unseen.pop((row.entry, name_key(row.resource)), (row.resource, None))
            if not move or (move.entry.turn, move.amount) != (row.turn, row.amount):
                truth = move.citation if move else f"no entry {row.entry} to go with this row"
                message = f"{format_number(row.amount)} {name} here for {show_turn(row.turn)}; {source} has {truth}"
                problem = row.row.locate(self._problem(message, "Amount" if move else "Entry"))
                amounts = {name: row.amount}, {name: move.amount if move else ZERO}
                yield Difference(row.turn, (row.entry,), *amounts, problem)
        for name, move in () if self.unread else unseen.values():
            if move.entry.turn >= since and move.number <= last:
                problem = self._problem(f"there is no {name} row for {move.citation}, which {source} has")
                yield Difference(move.entry.turn, (move.number,), {name: ZERO}, {name: move.amount}, problem)
        held = {each.resource: each.opening for each in record.between(since, since).sections}
        for each in self.statement.sections if record.until >= since else ():
            name = each.resource
            if each.opening != (was := held.get(name, ZERO)):
                message = f"it brings {format_number(each.opening)} {name} forward; {source} has {format_number(was)}"
                yield Difference(since, (), {name: each.opening}, {name: was}, self._problem(message))

    def _problem(self, message: str, column: str = "") -> Problem:
        return Problem("statement-differs", message, column, self.file, STATEMENT.name)


def _entry(row: StatementRow, inputs: PriceInputs) -> Entry:
    """Rebuild as much of an entry as its row shows. That does not include how a price is split between accounts."""
    part = -row.amount if len(row.accounts) == 1 else ZERO
    postings = tuple(Posting(account, row.resource, part) for account in row.accounts)
    return Entry(0, row.turn, row.what, postings, inputs=inputs)
