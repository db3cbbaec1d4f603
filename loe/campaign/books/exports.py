"""The books as pandas frames, as CSV, and as Ledger or Beancount journals whose assertions check our sums.

Each export appears whole or not at all, and replaces only an earlier export.
"""

import csv
import re
import shutil
import unicodedata
from calendar import monthrange
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, NamedTuple, TextIO

from loe.campaign.books.statements import LABELS, Budgets, named_lines
from loe.campaign.folder import Folder, drafting, writing
from loe.campaign.publication import file_names, month_tag
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.model.power import Power
from loe.engine.model.records import Line
from loe.ledger.database import DATABASE
from loe.rules.amounts import ALWAYS, Account
from loe.rules.calendar import month_of, show_turn, year_of
from loe.rules.numbers import format_number
from loe.rules.problems import Problem, Refused
from loe.rules.text import name_key, tidy, unknown

if TYPE_CHECKING:
    pass


_NOTES = ("cause", "working", "reverses", "undone")
"""The keys that a transaction's notes may have."""
HEADING = "; Exported by loe from "
_EARLIEST_YEAR = 1400
"""The earliest that Ledger reads."""
_EPOCH = 2000
_ROOTS = {Account.HOLDINGS: "Assets", Account.INCOME: "Income"} | dict.fromkeys(
    (Account.OPENING, Account.GIFTS, Account.TRADES, Account.CORRECTIONS), "Equity"
)


class Leg(NamedTuple):
    """An amount in an account, both named as the journal names them."""

    account: str
    amount: Decimal
    commodity: str


def account_part(name: str) -> str:
    """Make a name fit for an account: words joined by hyphens, starting with a capital or a digit."""
    kept = (c if c.isalpha() or c.isdecimal() else " " for c in name if not unicodedata.category(c).startswith("M"))
    part = "-".join("".join(kept).split())
    capital = part[:1].upper()
    if len(capital) == 1 and unicodedata.category(capital) in ("Lu", "Nd"):
        return capital + part[1:]
    return f"Power-{part}".rstrip("-")


class Ledger:
    """The dialect of Ledger and hledger. Neither can escape anything, so what they would act on is replaced."""

    _WIDTH = 900
    """Characters. Ledger stops at a line of 4,096 bytes."""
    _HARMLESS = str.maketrans(";[]", ",()")

    def commodity(self, resource: str) -> str:
        """Make a symbol that starts with a capital, because Ledger converts between s, m and h."""
        symbol = " ".join("".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in resource[:50]).split())
        return symbol[:1].upper() + symbol[1:] or "Resource"

    def transaction(self, date: str, line: Line, notes: dict[str, str], legs: Iterable[Leg]) -> Iterator[str]:
        memo = self._text(line.entry.memo)
        yield f"{date} * ({line.number}) {memo[: self._WIDTH]}"
        for key, text in ({"continued": memo[self._WIDTH :]} | notes).items():
            note = self._text(text)
            for start in range(0, len(note), self._WIDTH):
                yield f"    ; {key}: {note[start : start + self._WIDTH]}"
        for leg in legs:
            yield f"    {leg.account:<40}  {self._amount(leg.amount, leg.commodity)}"

    def assertions(self, date: str, title: str, balances: Iterable[Leg]) -> Iterator[str]:
        yield f"{date} * {title}"
        for account, amount, commodity in balances:
            yield f"    {account:<40}  {self._amount(Decimal(0), commodity)} = {self._amount(amount, commodity)}"

    def declarations(self, date: str, accounts: dict[str, str], commodities: dict[str, str]) -> Iterator[str]:
        for symbol, name in (*accounts.items(), *commodities.items()):
            if name and name != symbol.rpartition(":")[2]:
                yield f"; {symbol} stands for {tidy(name)}"
        yield from (f"account {account}" for account in sorted(accounts))
        yield from (f"commodity {self._quoted(commodity)}" for commodity in commodities)
        yield from (f"tag {tag}" for tag in ("continued", *_NOTES))

    def _text(self, text: str) -> str:
        return tidy(text).translate(self._HARMLESS)

    def _amount(self, amount: Decimal, commodity: str) -> str:
        return f"{format_number(amount)} {self._quoted(commodity)}"

    @staticmethod
    def _quoted(commodity: str) -> str:
        return commodity if commodity.isascii() and commodity.isalpha() else f'"{commodity}"'


class Beancount:
    """The dialect of Beancount."""

    def commodity(self, resource: str) -> str:
        """Make a symbol of ASCII capitals, digits and hyphens that Beancount does not read as a value."""
        letters = unicodedata.normalize("NFKD", resource).encode("ascii", "ignore").decode().upper()
        symbol = "-".join(re.findall("[A-Z0-9]+", letters[:20]))
        fit = len(symbol) > 1 and symbol[0].isalpha() and symbol not in ("TRUE", "FALSE", "NULL")
        return symbol if fit else f"RESOURCE-{symbol}".rstrip("-")

    def transaction(self, date: str, line: Line, notes: dict[str, str], legs: Iterable[Leg]) -> Iterator[str]:
        yield f"{date} * {self._string(line.entry.memo)}"
        yield f"  entry: {line.number}"
        yield from (f"  {key}: {self._string(text)}" for key, text in notes.items() if text)
        yield from (f"  {leg.account:<40}  {format_number(leg.amount)} {leg.commodity}" for leg in legs)

    def assertions(self, date: str, title: str, balances: Iterable[Leg]) -> Iterator[str]:
        """Assert balances with `~ 0`, without which Beancount would let the last decimal place be wrong."""
        yield f"; {title}"
        for account, amount, commodity in balances:
            yield f"{date} balance {account:<32}  {format_number(amount)} ~ 0 {commodity}"

    def declarations(self, date: str, accounts: dict[str, str], commodities: dict[str, str]) -> Iterator[str]:
        for directive, symbols in (("open", accounts), ("commodity", commodities)):
            for symbol, name in sorted(symbols.items()):
                yield f"{date} {directive} {symbol}"
                if name:
                    yield f"  name: {self._string(name)}"

    @staticmethod
    def _string(text: str) -> str:
        escaped = re.sub(r'[\\"]', r"\\\g<0>", tidy(text))
        return f'"{escaped}"'


class _Symbols:
    """Gives each thing a symbol of its own, even where two names come out the same once they are made safe."""

    def __init__(self, spell: Callable[[str], str]) -> None:
        self._spell = spell
        self._symbols: dict[object, str] = {}
        self.names: dict[str, str] = {}

    def of(self, key: object, name: str) -> str:
        if key not in self._symbols:
            stem = self._spell(name)
            free = (symbol for symbol in chain([stem], (f"{stem}-{n}" for n in count(2))) if symbol not in self.names)
            self._symbols[key] = symbol = next(free)
            self.names[symbol] = name
        return self._symbols[key]


def _write_paragraphs(file: TextIO, paragraphs: Iterable[Iterable[str]]) -> None:
    for lines in paragraphs:
        file.writelines(f"{line}\n" for line in lines)
        file.write("\n")


class JournalWriter:
    """Writes the ledger in a dialect. Entries fall on their month's first day, and assertions on its last.

    Y1 is 2001, but a campaign that starts in a year that these programs can read, such as Y3025, keeps its own years.
    """

    def __init__(self, uow: UnitOfWork, dialect: Ledger | Beancount, power: Power | None, *, undone: bool) -> None:
        self._uow = uow
        self._dialect = dialect
        self._power = power
        self._undone = undone
        self._start = uow.world_at(1).turn
        self._epoch = _EPOCH if year_of(self._start) < _EARLIEST_YEAR else 0
        self._powers = _Symbols(account_part)
        self._commodities = _Symbols(dialect.commodity)
        self._accounts: dict[tuple[int, Account], str] = {}
        for resource in ALWAYS:
            self._commodities.of(name_key(resource), resource)

    def write(self, file: TextIO) -> None:
        """Write the journal. The body is drafted first, since every name must be declared before its use."""
        start = self._date(self._start)
        title = f"{HEADING}{tidy(self._uow.settings.name)[:200]}"
        heading = (title, f"; {self._uow.stamp}", f"; {show_turn(self._start)} is {start[:-3]}.")
        with TemporaryFile("w+", encoding="utf-8", newline="") as body:
            _write_paragraphs(body, self._body())
            named = {f"{_ROOTS[Account.HOLDINGS]}:{symbol}": name for symbol, name in self._powers.names.items()}
            accounts = {account: named.get(account, "") for account in self._accounts.values()}
            _write_paragraphs(file, [heading, self._dialect.declarations(start, accounts, self._commodities.names)])
            body.seek(0)
            shutil.copyfileobj(body, file)

    def _body(self) -> Iterator[Iterable[str]]:
        uow = self._uow
        journal = uow.journal
        runs = deque(journal.standing("turn"))

        def closings(before: int) -> Iterator[Iterable[str]]:
            while runs and runs[0].number < before:
                run = runs.popleft()
                yield self._assertions(run.number, run.turn, f"balances after {show_turn(run.turn)}")

        for name, line in named_lines(uow, self._power, undone=self._undone):
            yield from closings(line.number)
            yield self._transaction(name, line)
        yield from closings(journal.head + 1)
        yield self._assertions(journal.head, uow.world.turn, f"balances now, with {show_turn(uow.world.turn)} open")

    def _transaction(self, name: str, line: Line) -> Iterable[str]:
        entry = line.entry
        notes = {"cause": entry.cause, "working": entry.working, "reverses": str(entry.reverses or "")}
        if self._undone and self._uow.journal.is_undone(line.number):
            notes["undone"] = "yes"
        legs = [
            Leg(self._account(entry.power, name, p.account), p.amount, self._commodity(p.resource))
            for p in entry.postings
        ]
        return self._dialect.transaction(self._date(entry.turn), line, notes, legs)

    def _assertions(self, entry: int, turn: int, title: str) -> Iterable[str]:
        """Assert the balances in the snapshot stored with that entry, which owe nothing to the postings."""
        uow = self._uow
        if self._power:
            powers = list(filter(None, [uow.archive.power(uow.record_at(entry).snapshot, self._power.id)]))
        else:
            powers = list(uow.world_at(entry).powers.values())
        balances = [
            Leg(self._account(p.id, uow.world.powers[p.id].name, Account.HOLDINGS), amount, self._commodity(resource))
            for p in powers
            for resource, amount in p.balances.items()
        ]
        return self._dialect.assertions(self._date(turn, last=True), title, balances) if balances else ()

    def _account(self, power: int, name: str, account: Account) -> str:
        if (power, account) not in self._accounts:
            kind = "" if account is Account.HOLDINGS else f":{account_part(account)}"
            self._accounts[power, account] = f"{_ROOTS.get(account, 'Expenses')}:{self._powers.of(power, name)}{kind}"
        return self._accounts[power, account]

    def _commodity(self, resource: str) -> str:
        return self._commodities.of(name_key(resource), resource)

    def _date(self, turn: int, *, last: bool = False) -> str:
        year = self._epoch + year_of(turn)
        month = month_of(turn)
        return f"{year}-{month:02}-{monthrange(year, month)[1] if last else 1:02}"


_FORMULA = re.compile(r"(?:^|(?<=;))(?=\s*[-=+@])")
"""Where a spreadsheet would start a formula. In much of the world, Excel begins a new cell at any semicolon."""


class PostingRow(NamedTuple):
    """One posting with the facts of its entry: a row of the frame and of the CSV file."""

    entry: int
    year: int
    month: int
    power: str
    account: str
    resource: str
    amount: Decimal
    memo: str
    cause: str
    working: str
    order: str
    reverses: int
    undone: bool


def csv_heading(columns: Sequence[str]) -> str:
    """Return a CSV file's first line, after the byte order mark that makes Excel read it as UTF-8."""
    return f"\ufeff{','.join(columns)}"


def posting_rows(uow: UnitOfWork, power: Power | None, *, undone: bool) -> Iterator[PostingRow]:
    """Yield a row for each posting of the power, or of all powers."""
    for name, line in named_lines(uow, power, undone=undone):
        entry = line.entry
        when = (line.number, year_of(entry.turn), month_of(entry.turn))
        words = (entry.memo, entry.cause, entry.working, entry.order)
        is_undone = undone and uow.journal.is_undone(line.number)
        for each in entry.postings:
            move = (each.account.value, each.resource, each.amount)
            yield PostingRow(*when, name, *move, *words, entry.reverses, is_undone)


def write_csv(file: TextIO, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a table as CSV. Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    file.write(f"{csv_heading(columns)}\r\n")
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        writer.writerow([_FORMULA.sub("'", cell) if isinstance(cell, str) else cell for cell in row])


_DIALECTS: dict[str, Ledger | Beancount] = {"ledger": Ledger(), "beancount": Beancount()}
_FORMATS = ("csv", *_DIALECTS)
_HEADINGS = tuple(text.encode() for text in (HEADING, csv_heading(PostingRow._fields), csv_heading(LABELS)))
"""How each kind of export begins."""


def export_ledger(folder: Folder, format: str, out: Path | None, name: str, *, undone: bool) -> Path:
    """Write the ledger, or the named power's part of it, as CSV or as a journal."""
    if format not in _FORMATS:
        raise Refused(Problem("unreadable", unknown("format", format, _FORMATS)))
    with folder.unit_of_work() as uow:
        power = uow.power(name, retired_too=True) if name else None
        path = _path(uow, folder, out, power, "ledger", format)
        with _exporting(folder, path) as file:
            if format == "csv":
                write_csv(file, PostingRow._fields, posting_rows(uow, power, undone=undone))
            else:
                JournalWriter(uow, _DIALECTS[format], power, undone=undone).write(file)
    return path


def export_budgets(folder: Folder, out: Path | None, name: str, year: int | str | None) -> Path:
    """Write budgets as CSV."""
    with folder.unit_of_work() as uow:
        budgets = Budgets(uow, name, year)
        power = uow.power(name, retired_too=True) if name else None
        subject = f"budget-for-Y{budgets.year}" if budgets.year else "budget-by-year"
        path = _path(uow, folder, out, power, subject, "csv")
    with _exporting(folder, path) as file:
        write_csv(file, budgets.columns, budgets.rows())
    return path


def _path(uow: UnitOfWork, folder: Folder, out: Path | None, power: Power | None, subject: str, ending: str) -> Path:
    """The file `out`, or one in that folder or in `exports` that is named for its subject, month and power."""
    name = f"{subject}-{month_tag(uow.world.turn)}.{ending}"
    if power:
        name = f"{Path(file_names(uow.world.powers.values(), uow.world.turn)[power.id]).stem}-{subject}.{ending}"
    with writing(out or folder.path):
        return out if out and not out.is_dir() else (out or folder.path / "exports") / name


@contextmanager
def _exporting(folder: Folder, path: Path) -> Iterator[TextIO]:
    """Open a draft for that path, unless it is one of the campaign's own files or any other that is no export."""
    with writing(path):
        target = path.resolve()
        if target.parent == folder.path.resolve() and target.name.casefold().startswith((DATABASE, ".")):
            message = "that name belongs to one of the campaign's own files; choose another"
            raise Refused(Problem("file-exists", message, file=str(path)))
        if target.exists() and not _is_export(target):
            message = "this file exists and is not an earlier export, so it was left alone; choose another name"
            raise Refused(Problem("file-exists", message, file=str(path)))
        with drafting(target) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            yield file


def _is_export(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(max(map(len, _HEADINGS)))
    return not start or start.startswith(_HEADINGS)
