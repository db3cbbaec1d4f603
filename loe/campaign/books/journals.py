"""The ledger as a plain-text journal, with assertions that let another program check our sums."""

import shutil
from calendar import monthrange
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, count
from tempfile import TemporaryFile
from typing import TextIO

from loe.campaign.books.dialects import Dialect, Leg, account_part
from loe.campaign.books.postings import named_lines
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.model.power import Power
from loe.engine.model.records import Line
from loe.rules.amounts import ALWAYS
from loe.rules.calendar import month_of, show_turn, year_of
from loe.rules.quote import Account
from loe.rules.text import fold, tidy

HEADING = "; Exported by loe from "

_EARLIEST_YEAR = 1400
"""That Ledger reads."""
_EPOCH = 2000
_ROOTS = {Account.HOLDINGS: "Assets", Account.INCOME: "Income"} | dict.fromkeys(
    (Account.OPENING, Account.GIFTS, Account.TRADES, Account.CORRECTIONS), "Equity"
)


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
    """Entries fall on their month's first day, and assertions on its last. Y1 is 2001.

    A campaign that starts in a year that these programs can read, such as Y3025, keeps its own years.
    """

    def __init__(self, uow: UnitOfWork, dialect: Dialect, power: Power | None, *, undone: bool) -> None:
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
            self._commodities.of(fold(resource), resource)

    def write(self, file: TextIO) -> None:
        """A strict reader wants every name declared before its use, and the names are only known at the end."""
        with TemporaryFile("w+", encoding="utf-8", newline="") as body:
            _write_paragraphs(body, self._body())
            _write_paragraphs(file, [self._heading(), self._declarations()])
            body.seek(0)
            shutil.copyfileobj(body, file)

    def _heading(self) -> Iterable[str]:
        return (
            f"{HEADING}{tidy(self._uow.settings.name)[:200]}",
            f"; {self._uow.stamp}",
            f"; {show_turn(self._start)} is {self._date(self._start)[:-3]}.",
        )

    def _body(self) -> Iterator[Iterable[str]]:
        uow = self._uow
        journal = uow.journal
        runs = deque(seal for seal in journal.seals(act="turn") if not journal.is_undone(seal.number))

        def closings(before: int) -> Iterator[Iterable[str]]:
            while runs and runs[0].number < before:
                run = runs.popleft()
                yield self._assertions(run.number, run.turn, f"balances after {show_turn(run.turn)}")

        for name, line in named_lines(uow, self._power, undone=self._undone):
            yield from closings(line.number)
            yield self._transaction(name, line)
        yield from closings(journal.head + 1)
        yield self._assertions(journal.head, uow.world.turn, f"balances now, with {show_turn(uow.world.turn)} open")

    def _declarations(self) -> Iterable[str]:
        named = {f"{_ROOTS[Account.HOLDINGS]}:{symbol}": name for symbol, name in self._powers.names.items()}
        accounts = {account: named.get(account, "") for account in self._accounts.values()}
        return self._dialect.declarations(self._date(self._start), accounts, self._commodities.names)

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
        """From the snapshot that was stored with that entry, so they owe nothing to the postings."""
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
        return self._commodities.of(fold(resource), resource)

    def _date(self, turn: int, *, last: bool = False) -> str:
        year = self._epoch + year_of(turn)
        month = month_of(turn)
        return f"{year}-{month:02}-{monthrange(year, month)[1] if last else 1:02}"
