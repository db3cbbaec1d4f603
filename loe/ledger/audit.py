"""Checks every hash, sum and stored document, in one streaming pass over each table."""

import sqlite3
from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal

from msgspec import Struct, field
from sqlalchemy import Connection, select

from loe.engine.acts import CreateCampaign
from loe.engine.model.world import World
from loe.ledger.archive import Archive
from loe.ledger.database import GENESIS, digest_of, documents, entries, entry_hash, postings, tuples
from loe.ledger.journal import Journal, Seal
from loe.modules.dice import commitment
from loe.rules.amounts import Account
from loe.rules.calendar import show_turn
from loe.rules.numbers import format_number, from_units
from loe.rules.problems import Problem

MOST_FAULTS = 100
"""Past so many, one more line says that the list was cut."""

_NO_MORE = (float("inf"), "", "", 0)


class Findings(Struct):
    """What an audit checked, and the faults that it found."""

    entries: int = 0
    documents: int = 0
    problems: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    replayed: int = 0

    def fault(self, code: str, message: str) -> None:
        """Notes a fault, up to `MOST_FAULTS` of them."""
        if len(self.problems) < MOST_FAULTS:
            self.problems.append(Problem(code, message))
        elif len(self.problems) == MOST_FAULTS:
            self.problems.append(Problem("damaged", f"there are more faults than these {MOST_FAULTS}"))


class _Walk(Struct):
    """What the entries with sound hashes add up to, and where the chain ends."""

    seals: list[Seal] = field(default_factory=list)
    holdings: defaultdict[tuple[int, str], int] = field(default_factory=lambda: defaultdict(int))
    last: int = 0
    last_hash: str = GENESIS


def audit_books(connection: Connection) -> Findings:
    """Checks the chain, the documents and the balances, and returns every fault."""
    findings = Findings()
    journal = Journal(connection)
    archive = Archive(connection)
    walk = _Walk()
    try:
        _check_chain(connection, walk, findings)
        _check_head(journal, walk, findings)
    except (sqlite3.DatabaseError, TypeError) as error:
        findings.fault("entry-changed", f"the ledger cannot be read after entry {walk.last} ({error})")
    _check_documents(connection, archive, walk.seals, findings)
    if not findings.problems:
        _check_identity(journal, archive.get(archive.record(walk.seals[0].record).act, CreateCampaign), findings)
        _check_balances(archive.world(archive.record(walk.seals[-1].record).snapshot), walk.holdings, findings)
        if (verdict := connection.exec_driver_sql("PRAGMA integrity_check(entries)").scalar()) != "ok":
            findings.fault("damaged", f"an index of the ledger is damaged ({verdict}); bring back a backup")
    return findings


def _check_chain(connection: Connection, walk: _Walk, findings: Findings) -> None:
    p = postings.c
    held = Account.HOLDINGS.value
    posted = tuples(connection, select(p.entry, p.account, p.resource, p.units).order_by(p.entry, p.position))
    posting = next(posted, _NO_MORE)
    for row in tuples(connection, select(entries).order_by(entries.c.number)):
        number, _, turn, power, memo, _, _, _, reverses, act, record, stored_hash, facts = row
        legs = []
        while posting[0] <= number:
            if posting[0] == number:
                legs.append(posting[1:])
            elif number == walk.last + 1:
                findings.fault("entry-added", f"a posting was added for entry {posting[0]}, which does not exist")
            posting = next(posted, _NO_MORE)
        findings.entries += 1
        if number < 1:
            findings.fault("entry-added", f"entry {number} was added before the first")
            continue
        if number != walk.last + 1:
            findings.fault("entry-removed", f"{_span(walk.last + 1, number - 1)} removed")
        elif entry_hash(walk.last_hash, row[:-2], legs, facts) != stored_hash:
            findings.fault("entry-changed", f"entry {number} ({memo}) was changed, moved or inserted")
        elif legs:
            sums: dict[str, int] = {}
            for account, resource, units in legs:
                sums[resource] = sums.get(resource, 0) + units
                if account == held:
                    walk.holdings[power, resource] += units
            if any(sums.values()):
                findings.fault("unbalanced", f"the postings of entry {number} ({memo}) do not sum to zero")
        else:
            walk.seals.append(Seal(number, turn, memo, act, record, back_to=reverses))
        walk.last = number
        walk.last_hash = stored_hash
    if posting is not _NO_MORE:
        findings.fault("entry-added", f"there are postings for entry {posting[0]}, which does not exist")


def _check_head(journal: Journal, walk: _Walk, findings: Findings) -> None:
    if walk.last < journal.head:
        findings.fault("entry-removed", f"{_span(walk.last + 1, journal.head)} removed from the end")
    elif walk.last > journal.head:
        findings.fault("entry-added", f"{_span(journal.head + 1, walk.last)} added after the ledger's head")
    elif walk.last_hash != journal.head_hash:
        findings.fault("entry-changed", f"the last entry, {walk.last}, is not the one that the ledger's head names")
    elif not findings.problems and (not walk.seals or walk.seals[-1].number != walk.last):
        findings.fault("entry-added", f"the last entry, {walk.last}, belongs to no act")


def _span(first: int, last: int) -> str:
    return f"entry {first} was" if first >= last else f"entries {first} to {last} were"


def _check_documents(connection: Connection, archive: Archive, seals: Sequence[Seal], findings: Findings) -> None:
    vouched: dict[str, tuple[str, Seal]] = {}
    unread = []
    for seal in seals:
        vouched[seal.record] = ("the record", seal)
        if record := archive.record_if_sound(seal.record):
            vouched |= {digest: (what, seal) for digest, what in record.added.items()}
        else:
            unread.append(seal.record)
    all_listed = not findings.problems and not unread

    def name(digest: str) -> str:
        what, seal = vouched[digest]
        return f"{what}, stored in {show_turn(seal.turn)} with entry {seal.number} ({seal.memo}),"

    for digest, data in tuples(connection, select(documents)):
        findings.documents += 1
        if digest in vouched:
            if not isinstance(data, bytes) or digest_of(data) != digest or digest in unread:
                findings.fault("document-changed", f"{name(digest)} was changed")
            del vouched[digest]
        elif all_listed:
            findings.fault("document-added", f"document {str(digest)[:12]} was added: no entry vouches for it")
    for digest in vouched:
        findings.fault("document-removed", f"{name(digest)} was removed")


def _check_identity(journal: Journal, created: CreateCampaign, findings: Findings) -> None:
    if commitment(journal.seed) != created.seed_commitment:
        findings.fault("campaign-changed", "the seed of the dice is not the one that entry 1 commits to")
    if journal.identity != created.campaign:
        message = f"the campaign's identity was changed: entry 1 gives it as {created.campaign}"
        findings.fault("campaign-changed", message)


def _check_balances(world: World, holdings: Mapping[tuple[int, str], int], findings: Findings) -> None:
    stated = {(id, name): n for id, power in world.powers.items() for name, n in power.balances.items()}
    for id, resource in dict.fromkeys([*stated, *holdings]):
        snapshot = stated.get((id, resource), Decimal(0))
        summed = from_units(holdings.get((id, resource), 0))
        if snapshot != summed:
            who = world.powers[id].name if id in world.powers else f"power {id}"
            message = f"{who} holds {format_number(snapshot)} {resource}; its entries sum to {format_number(summed)}"
            findings.fault("balance-differs", message)
