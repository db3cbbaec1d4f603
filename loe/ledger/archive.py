"""Documents, stored once under their digest: each act's inputs, its results and a snapshot of the world.

A snapshot names each power's state by digest, so an act stores only what it changed, and reading the present costs the
same in year 10 as in year 1.
"""

import zlib
from functools import lru_cache
from typing import Any, TypeVar, cast

import msgspec
from msgspec import Raw, Struct, field
from msgspec.structs import replace
from sqlalchemy import Connection, bindparam, select
from sqlalchemy.dialects.sqlite import insert

from loe.engine.model.codec import FORMAT, decode, encode
from loe.engine.model.power import Power
from loe.engine.model.submission import Submission
from loe.engine.model.world import World
from loe.engine.old_formats import read_stored, with_lists
from loe.formats.styled import StyledSheet
from loe.ledger.database import damaged, digest_of, documents, newer_version
from loe.reports.data import OwnWork
from loe.rules.problems import Refused
from loe.rules.rows import Row

T = TypeVar("T")

_ADD = insert(documents).on_conflict_do_nothing()
_FETCH = select(documents.c.data).where(documents.c.digest == bindparam("digest"))


class Record(Struct, frozen=True, omit_defaults=True):
    """What a seal vouches for. Apart from `version`, every value is a digest."""

    version: str
    act: str
    rules: str
    snapshot: str
    month: str = ""
    reports: dict[int, str] = field(default_factory=dict)
    added: dict[str, str] = field(default_factory=dict)
    """Each document that this act was the first to store, with what it is."""


class _Envelope(Struct, frozen=True):
    """A document as stored. One that is no envelope, but the bare value, has an empty `value`."""

    format: int = 0
    value: Raw = Raw()


class _Snapshot(Struct, frozen=True):
    world: World
    powers: dict[int, str]
    submissions: dict[int, dict[int, str]]


class _OwnWork(Struct, frozen=True):
    rest: OwnWork
    sheets: tuple[str, ...]


class Archive:
    """Stores and reads documents, within one transaction. `what` names a document for the audit."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._known: dict[str, str] = {}
        """Documents by the digest of their unpacked text, so that what has not changed is not packed again."""
        self._added: dict[str, str] = {}

    def put_file(self, data: bytes, what: str) -> str:
        """Stores bytes as they are, and returns their digest."""
        digest = digest_of(data)
        if self._connection.execute(_ADD, {"digest": digest, "data": data}).rowcount:
            self._added[digest] = what
        return digest

    def put(self, value: object, what: str) -> str:
        """Stores a value as packed JSON, and returns its digest."""
        text = encode({"format": FORMAT, "value": value})
        if (key := digest_of(text)) not in self._known:
            self._known[key] = self.put_file(zlib.compress(text, 1), what)
        return self._known[key]

    def put_record(self, record: Record) -> str:
        """Stores an act's record, which lists every document added since the last one."""
        digest = self.put(replace(record, added=self._added), "record")
        self._added = {}
        return digest

    def file(self, digest: str) -> bytes:
        """Reads a document's bytes. Refuses one that is missing or changed."""
        data: bytes | None = self._connection.scalar(_FETCH, {"digest": digest})
        if not isinstance(data, bytes) or digest_of(data) != digest:
            raise _damaged(digest)
        return data

    def get(self, digest: str, kind: type[T]) -> T:
        """Reads a document as today's type. Refuses one that is damaged, or that a newer version wrote."""
        unpack = _unpacked_lately if kind in (Power, Submission) else _unpacked
        value, text_digest = unpack(self.file(digest), cast(Any, kind))
        self._known[text_digest] = digest
        return cast(T, value.copy() if kind is Power else value)

    def record(self, digest: str) -> Record:
        """Reads an act's record."""
        return self.get(digest, Record)

    def record_if_sound(self, digest: str) -> Record | None:
        """Reads an act's record, or gives None if it is damaged, which is for the audit to name."""
        try:
            return self.record(digest)
        except Refused as refusal:
            if refusal.problems[0].code != "damaged":
                raise
            return None

    def put_world(self, world: World) -> str:
        """Stores a snapshot, with each power and each submission as a document of its own."""
        powers = {id: self.put(power, f"the snapshot of {power.name}") for id, power in world.powers.items()}
        titles = {id: f"the submission of {power.name}" for id, power in world.powers.items()}
        submissions = {
            turn: {id: self.put(sent, titles[id]) for id, sent in inbox.submissions.items()}
            for turn, inbox in world.inboxes.items()
        }
        inboxes = {turn: replace(inbox, submissions={}) for turn, inbox in world.inboxes.items()}
        rest = replace(world, powers={}, inboxes=inboxes)
        return self.put(_Snapshot(rest, powers, submissions), "the snapshot of the campaign")

    def world(self, digest: str) -> World:
        """Reads a snapshot."""
        snapshot = self.get(digest, _Snapshot)
        world = snapshot.world
        world.powers = {id: self.get(digest, Power) for id, digest in snapshot.powers.items()}
        for turn, submissions in snapshot.submissions.items():
            world.inboxes[turn].submissions = {id: self.get(digest, Submission) for id, digest in submissions.items()}
        return with_lists(world)

    def put_own_work(self, work: OwnWork, power: str) -> str:
        """Stores a player's own sheets, each as a document, so that only those that have changed take room."""
        sheets = tuple(self.put(sheet, f"a sheet of {power}'s own") for sheet in work.sheets)
        return self.put(_OwnWork(replace(work, sheets=()), sheets), f"the list of {power}'s own sheets")

    def own_work(self, digest: str) -> OwnWork:
        """Reads a player's own sheets."""
        stored = self.get(digest, _OwnWork)
        return replace(stored.rest, sheets=tuple(self.get(sheet, StyledSheet) for sheet in stored.sheets))

    def waiting_events(self, snapshot: str) -> dict[str, Row]:
        """Reads the events that waited for the open month's orders in a snapshot, without reading any power."""
        return self.get(snapshot, _Snapshot).world.inbox.events

    def power(self, snapshot: str, id: int) -> Power | None:
        """Reads one power from a snapshot, if it is there."""
        digest = self.get(snapshot, _Snapshot).powers.get(id)
        return self.get(digest, Power) if digest else None


def _unpacked(data: bytes, kind: type) -> tuple[Any, str]:
    """A document's value, and the digest of its text."""
    try:
        text = zlib.decompress(data)
        stored = decode(text, _Envelope)
        if stored.format > FORMAT:
            raise newer_version()
        return read_stored(bytes(stored.value) or text, kind, stored.format), digest_of(text)
    except (zlib.error, msgspec.DecodeError) as error:
        raise _damaged(digest_of(data)) from error


_unpacked_lately = lru_cache(maxsize=256)(_unpacked)
"""For powers and their lists, most of which are the same from one act or request to the next."""


def _damaged(digest: str) -> Refused:
    return damaged(f"stored document {digest[:12]} is missing or changed (the audit says which it is)")
