"""A power's statement: every change to its balances, traced to its month and its cause."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal

from msgspec import Struct
from msgspec.structs import replace

from loe.engine.model.records import Entry, EntryKind, Line
from loe.reports.data import WorkbookData
from loe.reports.document import Document, Paragraph, Section
from loe.reports.table import ColumnKind, ReportColumn, ReportRow, ReportTable, RowKind
from loe.rules import limits
from loe.rules.amounts import ZERO, Account, Amounts, Posting
from loe.rules.calendar import show_turn
from loe.rules.numbers import format_number


class BalanceChange(Struct, frozen=True):
    """What the ledger's entry `number` did to one resource, and the balance after it."""

    number: int
    entry: Entry
    amount: Decimal
    balance: Decimal

    @property
    def what(self) -> str:
        """The entry's memo, and which entry it takes back if it is a reversal."""
        entry = self.entry
        return f"{entry.memo} (takes back entry {entry.reverses})" if entry.reverses else entry.memo

    @property
    def citation(self) -> str:
        """Its entry by name, as in `entry 12 (Y1 M2, -3: cast Sunfall)`."""
        signed = f"+{format_number(self.amount)}" if self.amount > 0 else format_number(self.amount)
        return f"entry {self.number} ({show_turn(self.entry.turn)}, {signed}: {self.entry.memo})"

    def postings(self, resource: str) -> list[Posting]:
        """The entry's postings of that resource to the accounts other than the power's holdings."""
        outside = (each for each in self.entry.postings if each.account is not Account.HOLDINGS)
        return [each for each in outside if each.resource == resource]


class ResourceHistory(Struct, frozen=True):
    """One resource's part of a statement."""

    resource: str
    opening: Decimal
    moves: list[BalanceChange]
    closing: Decimal

    def table(self, *, latest_first: bool = False, open_turn: int | None = None) -> ReportTable:
        """One resource's changes between its opening and closing balances, each with its cause and its working."""
        rows = [ReportRow(["", "", "", self.opening, "brought forward"])] if self.opening else []
        for move in self.moves:
            month = show_turn(move.entry.turn)
            what = f"{move.what}  [{move.entry.cause}]" if move.entry.cause else move.what
            is_run = move.entry.order and open_turn is not None and move.entry.turn < open_turn
            result = {"month": month, "order": move.entry.order} if is_run else None
            rows.append(
                ReportRow([move.number, month, move.amount, move.balance, what, move.entry.working], query=result)
            )
        rows.append(ReportRow(["", "", "", self.closing, "closing balance"], RowKind.TOTAL))
        return ReportTable(_COLUMNS, rows[::-1] if latest_first else rows)


class Statement(Struct, frozen=True):
    """One power's books, resource by resource. `since` and `until` are turns, and both are included."""

    power: str
    since: int
    until: int
    sections: list[ResourceHistory]

    def between(self, since: int, until: int, resource: str = "") -> "Statement":
        """The part for those turns: of one resource, or else of each that was held or moved in them."""
        sections = []
        for whole in self.sections:
            before = [move for move in whole.moves if move.entry.turn < since]
            opening = before[-1].balance if before else whole.opening
            within = [move for move in whole.moves if since <= move.entry.turn <= until]
            if whole.resource == resource if resource else opening or within:
                closing = within[-1].balance if within else opening
                sections.append(ResourceHistory(whole.resource, opening, within, closing))
        return Statement(self.power, since, until, sections)

    def of_account(self, account: str, source: str = "") -> "Statement":
        """The entries behind one line of the budget, such as `gifts in`, or a source under it, such as `of mages`.

        Each amount is only that line's part of its entry, so that they add up to the budget's figure.
        """
        sections = []
        for whole in self.sections:
            parts = (replace(move, amount=_part(move, whole.resource, account, source)) for move in whole.moves)
            sections.append(replace(whole, moves=[part for part in parts if part.amount]))
        return replace(self, sections=sections)

    def in_ledger_order(self) -> list[tuple[str, BalanceChange]]:
        """Every change with its resource, oldest first."""
        moves = [(section.resource, move) for section in self.sections for move in section.moves]
        return sorted(moves, key=lambda pair: pair[1].number)

    def document(self, *, latest_first: bool = False, open_turn: int | None = None) -> Document:
        """A table for each resource. An order's entries before the `open_turn` point to its result."""
        sections = [
            Section(each.resource, [each.table(latest_first=latest_first, open_turn=open_turn)])
            for each in self.sections
        ]
        title = f"{self.power}, {show_turn(self.since)} to {show_turn(self.until)}"
        return Document(title, sections or [Paragraph("", "Nothing was held or moved in that time.")])


def _part(move: BalanceChange, resource: str, account: str, source: str) -> Decimal:
    origin = move.entry.source
    part = ZERO
    if source and not (origin and origin.label(account) == source):
        return part
    for posting in move.postings(resource):
        way = "in" if posting.amount < 0 else "out"
        if account in (posting.account, f"{posting.account} {way}"):
            part -= posting.amount
    return part


def statement_of(power: str, lines: Iterable[Line], opening: Amounts, since: int, until: int) -> Statement:
    """Run a power's balances from the `opening` ones through its lines of the ledger."""
    balances = dict(opening)
    moves = defaultdict[str, list[BalanceChange]](list)
    for line in traced(lines):
        for resource, amount in line.entry.change.items():
            balances[resource] = balances.get(resource, ZERO) + amount
            moves[resource].append(BalanceChange(line.number, line.entry, amount, balances[resource]))
    sections = [ResourceHistory(name, opening.get(name, ZERO), moves[name], left) for name, left in balances.items()]
    return Statement(power, since, until, sections)


def workbook_statement(data: WorkbookData) -> Statement:
    """The statement of all the lines that a workbook is made from."""
    view = data.power_view
    return statement_of(view.power.name, data.lines, data.brought_forward, data.since, view.situation.turn)


def first_month_shown(turns: Iterable[int], since: int) -> int:
    """Where a workbook's Statement starts, given each movement's month: at `since`, unless that would be too long."""
    counts = Counter(turn for turn in turns if turn >= since)
    rows = 0
    for turn in sorted(counts, reverse=True):
        rows += counts[turn]
        if rows > limits.STATEMENT_ROWS:
            return turn + 1
    return since


def traced(lines: Iterable[Line]) -> Iterator[Line]:
    """One power's lines, with the return of each offer that no trade matched made to name the order that made it."""
    first_entries: dict[str, Entry] = {}
    for line in lines:
        entry = line.entry
        first = first_entries.setdefault(entry.order, entry) if entry.order else entry
        if entry.kind is EntryKind.RETURN and first is not entry:
            entry = replace(entry, memo=f"{entry.memo} ({first.memo})", cause=first.cause)
        yield Line(line.number, entry)


_COLUMNS = (
    ReportColumn("Entry", ColumnKind.SERIAL),
    ReportColumn("Month"),
    ReportColumn("Amount", ColumnKind.CHANGE),
    ReportColumn("Balance", ColumnKind.FIGURE),
    ReportColumn("What"),
    ReportColumn("Working", ColumnKind.DETAIL),
)
