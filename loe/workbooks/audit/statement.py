"""What a player can prove from workbooks alone: that a Statement adds up, and that earlier months are unchanged."""

from collections.abc import Iterator, Mapping
from decimal import Decimal

from loe.engine.model.power import Power
from loe.engine.model.records import Entry
from loe.reports.statement import BalanceChange, ResourceHistory, Statement
from loe.rules.amounts import ZERO
from loe.rules.calendar import year_start
from loe.rules.numbers import format_number
from loe.rules.problems import Problem
from loe.rules.quote import Account, Posting, PriceInputs
from loe.workbooks.audit.findings import PowerHistory, cite
from loe.workbooks.layout import STATEMENT
from loe.workbooks.read.proofs import StatementRow, read_brought_forward, read_statement
from loe.workbooks.read.spreadsheet import Spreadsheet

_ASK = "ask the moderator for the workbook as loe wrote it"


class StatementSheet:
    """The Statement of a workbook for the turn `now`, with its balances added up again from its amounts.

    `prices` are what went into its entries' prices, if the workbook's hidden state is at hand.
    """

    def __init__(self, book: Spreadsheet, now: int, prices: Mapping[int, PriceInputs]) -> None:
        self.file = book.name
        self._problems: list[Problem] = []
        forward = list(read_brought_forward(book))
        opening = {claim.resource: claim.opening.amount for claim in forward if claim.opening}
        moves: dict[str, list[BalanceChange]] = {name: [] for name in opening}
        balances = dict(opening)
        excess: dict[str, Decimal] = {}
        for row in sorted(read_statement(book, self._problems), key=lambda row: row.entry):
            balance = balances[row.resource] = balances.get(row.resource, ZERO) + row.amount
            move = BalanceChange(row.entry, _entry(row, now, prices.get(row.entry, PriceInputs())), row.amount, balance)
            moves.setdefault(row.resource, []).append(move)
            off = ZERO if row.balance is None else row.balance - balance
            if off not in (0, excess.get(row.resource)):
                sums = (
                    f"the amounts come to {format_number(balance)} {row.resource}, not {format_number(balance + off)}"
                )
                message = f"{sums}, so this row was changed or one before it is missing; {_ASK}"
                self._problems.append(row.row.locate(Problem("statement-differs", message, "Amount")))
            excess[row.resource] = off
        sections = [ResourceHistory(n, opening.get(n, ZERO), own, balances.get(n, ZERO)) for n, own in moves.items()]
        since = min((claim.turn for claim in forward), default=year_start(max(now - 1, 0)))
        self.statement = Statement("", since, now, sections)

    def faults(self, power: Power | None) -> list[Problem]:
        """List the rows that do not add up or, if all do, the sums that are not what the workbook's `power` holds."""
        if self._problems or not power:
            return self._problems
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
            f"{resource}: {cite(move)}"
            for resource, move in self.statement.in_ledger_order()
            if move.entry.turn >= since and any(p.account is Account.CORRECTIONS for p in move.postings(resource))
        ]

    def changes_since(self, earlier: "StatementSheet") -> Iterator[Problem]:
        """Yield each way in which this differs from an earlier workbook's Statement, in the time that both cover."""
        old, new = (sheet._by_entry(self.statement.since) for sheet in (earlier, self))
        last = max((number for number, _ in old), default=0)
        added = {key for key, move in new.items() if key[0] <= last or move.entry.turn < earlier.statement.until}
        why = "unless the moderator has undone that month, the past was rewritten"
        for key in sorted(old.keys() | added):
            was, now = old.get(key), new.get(key)
            if not (was and now and (was.entry.turn, was.amount) == (now.entry.turn, now.amount)):
                there, here = (cite(move) if move else "nothing" for move in (was, now))
                yield self._problem(f"for {key[1]}, {earlier.file} has {there} where this has {here}; {why}")
        before = earlier.statement.between(self.statement.since, self.statement.since).sections
        held = {each.resource: each.opening for each in before}
        for each in self.statement.sections if earlier.statement.until >= self.statement.since else ():
            if each.opening != (was_held := held.get(each.resource, ZERO)):
                forward = f"it brings {format_number(each.opening)} {each.resource} forward"
                yield self._problem(f"{forward}, and {earlier.file} has {format_number(was_held)}; {why}")

    def _by_entry(self, since: int) -> dict[tuple[int, str], BalanceChange]:
        moves = self.statement.in_ledger_order()
        return {(move.number, resource): move for resource, move in moves if move.entry.turn >= since}

    def _problem(self, message: str) -> Problem:
        return Problem("statement-differs", message, file=self.file, sheet=STATEMENT.name)


def _entry(row: StatementRow, now: int, inputs: PriceInputs) -> Entry:
    """Rebuild as much of an entry as its row shows. That does not include how a price is split between accounts."""
    part = -row.amount if len(row.accounts) == 1 else ZERO
    postings = tuple(Posting(account, row.resource, part) for account in row.accounts)
    return Entry(0, now if row.turn is None else row.turn, row.what, postings, inputs=inputs)
