"""Checks every hash, sum and stored document, in one streaming pass over each table."""

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from itertools import groupby
from operator import itemgetter

from msgspec import Struct, field
from sqlalchemy import Connection, select

from loe.ledger.archive import Archive
from loe.ledger.chain import GENESIS, digest_of, entry_hash
from loe.ledger.journal import Journal, Seal
from loe.ledger.schema import documents, entries, postings
from loe.rules.calendar import show_turn
from loe.rules.numbers import from_units, show
from loe.rules.problems import Problem, Refused
from loe.rules.quote import Account

_CHUNK = 5_000


class Findings(Struct):
    entries: int = 0
    documents: int = 0
    problems: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    replayed: int = 0

    def fault(self, code: str, message: str) -> None:
        self.problems.append(Problem(code, message))


def audit_books(connection: Connection) -> Findings:
    findings, journal, archive = Findings(), Journal(connection), Archive(connection)
    holdings = _check_chain(connection, journal, findings)
    seals = journal.seals()
    _check_documents(connection, archive, seals, findings)
    if not findings.problems:
        world = archive.world(archive.record(seals[-1].record).snapshot)
        stated = {(id, name): n for id, power in world.powers.items() for name, n in power.balances.items()}
        for id, resource in sorted(stated.keys() | holdings.keys()):
            snapshot, summed = stated.get((id, resource), Decimal(0)), from_units(holdings[id, resource])
            if snapshot != summed:
                who = world.powers[id].name if id in world.powers else f"power {id}"
                findings.fault(
                    "balance-differs", f"{who} holds {show(snapshot)} {resource}; its entries sum to {show(summed)}"
                )
    return findings


def _check_chain(connection: Connection, journal: Journal, findings: Findings) -> Counter[tuple[int, str]]:
    """Returns each power's holdings as its entries give them."""
    holdings: Counter[tuple[int, str]] = Counter()
    held, previous, expected = Account.HOLDINGS.value, GENESIS, 1
    legs_by_entry = _legs(connection)
    owner, waiting = next(legs_by_entry, (0, []))
    for row in connection.execute(select(entries).order_by(entries.c.number)).yield_per(_CHUNK):
        *fields, stored = row
        number, legs = fields[0], []
        while waiting and owner <= number:
            legs = waiting if owner == number else []
            owner, waiting = next(legs_by_entry, (0, []))
        findings.entries += 1
        if number != expected:
            findings.fault("entry-removed", f"{_span(expected, number - 1)} removed")
        elif entry_hash(previous, fields, legs) != stored:
            findings.fault(
                "entry-changed", f"entry {number} ({row.memo}) was changed, moved or inserted: its hash is wrong"
            )
        else:
            sums: dict[str, int] = {}
            for account, resource, units in legs:
                sums[resource] = sums.get(resource, 0) + units
                if account == held:
                    holdings[fields[3], resource] += units
            if any(sums.values()):
                findings.fault("unbalanced", f"the postings of entry {number} ({row.memo}) do not sum to zero")
        previous, expected = stored, number + 1

    if expected <= journal.head:
        findings.fault("entry-removed", f"{_span(expected, journal.head)} removed from the end")
    elif expected > journal.head + 1:
        findings.fault("entry-added", f"{_span(journal.head + 1, expected - 1)} added after the ledger's head")
    elif previous != journal.head_hash:
        findings.fault("entry-changed", f"the last entry, {journal.head}, is not the one that the ledger recorded")
    elif waiting:
        findings.fault("entry-added", f"postings were added for an entry {owner}, which does not exist")
    elif (seal := journal.seal_at(journal.head)) is None or seal.number != journal.head:
        findings.fault("entry-added", f"entry {journal.head} belongs to no act")
    return holdings


def _legs(connection: Connection) -> Iterator[tuple[int, list[tuple[str, str, int]]]]:
    p = postings.c
    rows = connection.execute(select(p.entry, p.account, p.resource, p.units).order_by(p.entry, p.position))
    for entry, group in groupby(rows.yield_per(_CHUNK), itemgetter(0)):
        yield entry, [(account, resource, units) for _, account, resource, units in group]


def _span(first: int, last: int) -> str:
    return f"entry {first} was" if first >= last else f"entries {first} to {last} were"


def _check_documents(connection: Connection, archive: Archive, seals: list[Seal], findings: Findings) -> None:
    vouched: dict[str, tuple[str, Seal]] = {}
    complete = not findings.problems
    for seal in seals:
        vouched[seal.record] = ("the record", seal)
        try:
            vouched |= {digest: (what, seal) for digest, what in archive.record(seal.record).added.items()}
        except Refused as refusal:
            if refusal.problems[0].code != "damaged":
                raise
            complete = False

    def name(digest: str) -> str:
        what, seal = vouched[digest]
        return f"{what}, stored in {show_turn(seal.turn)} with entry {seal.number} ({seal.memo}),"

    for digest, data in connection.execute(select(documents)).yield_per(64):
        findings.documents += 1
        if digest not in vouched:
            if complete:
                findings.fault("document-added", f"document {str(digest)[:12]} was added: no entry vouches for it")
            continue
        if not isinstance(data, bytes) or digest_of(data) != digest:
            findings.fault("document-changed", f"{name(digest)} was changed")
        del vouched[digest]
    for digest in vouched:
        findings.fault("document-removed", f"{name(digest)} was removed")
