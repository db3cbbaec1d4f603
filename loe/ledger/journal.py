"""Appending to the chain, and reading it back."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from msgspec import DecodeError
from sqlalchemy import ColumnElement, Connection, insert, select, update
from sqlalchemy.dialects import sqlite

from loe.engine.model.codec import decode, encode
from loe.engine.model.records import Entry, EntryKind, Line, Source
from loe.engine.old_formats import with_facts
from loe.ledger.database import ENCODING, GENESIS, campaign, damaged, entries, entry_hash, postings, tuples
from loe.rules.amounts import Account, Posting, PriceInputs, total
from loe.rules.numbers import from_units, to_units

_ADD_ENTRY = str(insert(entries).compile(dialect=sqlite.dialect()))
_ADD_POSTING = str(insert(postings).compile(dialect=sqlite.dialect()))


class _Columns(NamedTuple):
    """An entry's own columns, in the order in which the table stores them and the chain hashes them."""

    turn: int
    power: int = 0
    memo: str = ""
    cause: str = ""
    working: str = ""
    order_id: str = ""
    reverses: int = 0
    act: str = ""
    record: str = ""


class Seal(NamedTuple):
    """The entry that closes an act. The act's other entries lie between it and the seal before."""

    number: int
    turn: int
    memo: str
    act: str
    record: str
    back_to: int


class Journal:
    """The chain of entries, within one transaction. `head` is the number of the last."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        rows = connection.execute(select(campaign)).all()
        if [tuple(map(type, row)) for row in rows] != [(str, str, int, str)]:
            raise damaged("the campaign's own row, with its seed and the ledger's head, is missing or changed")
        (row,) = rows
        self.identity: str = row.identity
        self.seed: str = row.seed
        self.head: int = row.head
        self.head_hash: str = row.head_hash

    @classmethod
    def begin(cls, connection: Connection, identity: str, seed: str) -> "Journal":
        """Starts an empty chain."""
        connection.execute(insert(campaign).values(identity=identity, seed=seed, head=0, head_hash=GENESIS))
        return cls(connection)

    def append(self, moves: Iterable[Entry], turn: int, memo: str, act: str, record: str, back_to: int = 0) -> None:
        """Adds an act's entries and then its seal."""
        entry_rows: list[tuple[object, ...]] = []
        posting_rows: list[tuple[object, ...]] = []

        def link(columns: _Columns, legs: Sequence[tuple[str, str, int]], facts: str = "") -> None:
            self.head += 1
            fields = (self.head, ENCODING, *columns)
            self.head_hash = entry_hash(self.head_hash, fields, legs, facts)
            entry_rows.append((*fields, self.head_hash, facts))
            posting_rows.extend((self.head, position, *leg) for position, leg in enumerate(legs))

        for entry in moves:
            sums = total((posting.resource, posting.amount) for posting in entry.postings)
            assert not sums, "an entry's postings must sum to zero"
            words = (entry.memo, entry.cause, entry.working)
            columns = _Columns(entry.turn, entry.power, *words, order_id=entry.order, reverses=entry.reverses)
            legs = [(each.account.value, each.resource, to_units(each.amount)) for each in entry.postings]
            link(columns, legs, facts=encode((entry.kind, entry.source, entry.inputs)).decode())
        link(_Columns(turn=turn, memo=memo, reverses=back_to, act=act, record=record), legs=[])
        for statement, rows in ((_ADD_ENTRY, entry_rows), (_ADD_POSTING, posting_rows)):
            if rows:
                self._connection.exec_driver_sql(statement, rows)
        self._connection.execute(update(campaign).values(head=self.head, head_hash=self.head_hash))
        self.__dict__.pop("_undone", None)

    def hash_of(self, number: int) -> str | None:
        """The hash of that entry, if it exists."""
        found: str | None = self._connection.scalar(select(entries.c.hash).where(entries.c.number == number))
        return found

    def seals(self, *acts: str, turn: int | None = None, after: int = 0) -> list[Seal]:
        """The seals of those kinds of act, in that turn or after that entry: oldest first, undone or not."""
        conditions = [entries.c.act.in_(acts) if acts else entries.c.act > ""]
        if after:
            conditions.append(entries.c.number > after)
        if turn is not None:
            conditions.append(entries.c.turn == turn)
        return sorted(self._seals(*conditions))

    def standing(self, *acts: str, turn: int | None = None, after: int = 0) -> list[Seal]:
        """Those of the `seals` that no undo has taken back."""
        return [seal for seal in self.seals(*acts, turn=turn, after=after) if not self.is_undone(seal.number)]

    def seal_at(self, number: int) -> Seal | None:
        """The latest seal at or before that entry."""
        return next(self._seals(entries.c.act != "", entries.c.number <= number, latest=True), None)

    def _seals(self, *conditions: ColumnElement[bool], latest: bool = False) -> Iterator[Seal]:
        c = entries.c
        query = select(c.number, c.turn, c.memo, c.act, c.record, c.reverses).where(*conditions)
        rows = self._connection.execute(query.order_by(c.number.desc()).limit(1) if latest else query)
        return (Seal(*row) for row in rows.all())

    def run_of(self, turn: int) -> Seal | None:
        """The seal of that turn's run, unless it has been undone."""
        return next(iter(self.standing("turn", turn=turn)), None)

    @cached_property
    def _undone(self) -> list[int]:
        """Where stretches of undone entries start and stop, in turn. A later undo may swallow earlier ones."""
        bounds: list[int] = []
        for undo in self.seals("undo"):
            bounds[bisect_right(bounds, undo.back_to) :] = [undo.back_to + 1, undo.number]
        return bounds

    def is_undone(self, number: int) -> bool:
        """Whether an undo has taken that entry back. An undo's own reversals count, so the two net to nothing."""
        return bisect_right(self._undone, number) % 2 == 1

    def lines(
        self,
        *,
        power: int | None = None,
        since: int | None = None,
        until: int | None = None,
        after: int = 0,
        before: int | None = None,
        undone: bool = False,
    ) -> Iterator[Line]:
        """The entries that move resources, in order. `since` and `until` are turns; `after` and `before`, entries."""
        c = entries.c
        p = postings.c
        query = select(
            *(c.number, c.power, c.turn, c.memo, c.cause, c.working, c.order_id, c.reverses, c.facts),
            *(p.account, p.resource, p.units),
        ).join_from(entries, postings)
        if since is not None:
            # The index finds where to start, and `+ 0` then keeps SQLite on the entries' own order.
            first = self._connection.scalar(select(c.number).where(c.turn >= since).order_by(c.turn, c.number).limit(1))
            query = query.where(c.turn + 0 >= since)
            after = max(after, first - 1 if first else self.head)
        if until is not None:
            query = query.where(c.turn + 0 <= until)
        if before is not None:
            query = query.where(c.number < before)
        if power is not None:
            query = query.where(c.power == power)
        rows = tuples(self._connection, query.where(c.number > after).order_by(c.number, p.position))
        for number, group in groupby(rows, itemgetter(0)):
            if undone or not self.is_undone(number):
                yield Line(number, _entry(list(group)))


def _entry(rows: Sequence[Sequence[Any]]) -> Entry:
    number, power, turn, memo, cause, working, order, reverses, facts, _, _, _ = rows[0]
    try:
        legs = tuple([_posting(*row[9:]) for row in rows])
        known = _facts(facts) if facts else ()
    except (ArithmeticError, DecodeError, TypeError, ValueError):
        raise damaged(f"entry {number} cannot be read") from None
    entry = Entry(power, turn, memo, legs, cause, working, order, reverses, *known)
    return entry if known else with_facts(entry)


@lru_cache(maxsize=4096)
def _facts(text: str) -> tuple[EntryKind, Source | None, PriceInputs]:
    return decode(text, tuple[EntryKind, Source | None, PriceInputs])


@lru_cache(maxsize=4096)
def _posting(account: str, resource: str, units: int) -> Posting:
    return Posting(Account(account), resource, from_units(units))
