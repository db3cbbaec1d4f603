"""The database's tables, and how an entry and a document are hashed.

The encoding's number is part of each entry, so no migration ever has to rehash.
"""

from collections.abc import Sequence
from hashlib import sha256

from msgspec.json import encode
from sqlalchemy import Column, ForeignKey, Index, Integer, LargeBinary, MetaData, Table, Text

REVISION = "0003"

metadata = MetaData()

campaign = Table(
    "campaign",
    metadata,
    Column("identity", Text, primary_key=True),
    Column("seed", Text, nullable=False),
    Column("head", Integer, nullable=False),
    Column("head_hash", Text, nullable=False),
)

# An entry either moves resources, or seals an act: then it has no postings, `act` names its kind, and `record` is the
# digest of the document that lists the act's inputs, results and snapshot. An undo's seal `reverses` the seal that the
# campaign went back to. `facts` is the JSON `[kind, source, price inputs]` of an entry that moves resources.
entries = Table(
    "entries",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    *(Column(name, Integer, nullable=False) for name in ("encoding", "turn", "power")),
    *(Column(name, Text, nullable=False) for name in ("memo", "cause", "working", "order_id")),
    Column("reverses", Integer, nullable=False),
    Column("act", Text, nullable=False),
    Column("record", Text, nullable=False),
    Column("hash", Text, nullable=False),
    Column("facts", Text, nullable=False, server_default=""),
    Index("entries_by_turn", "turn"),
    Index("entries_by_act", "act", "turn"),
)

postings = Table(
    "postings",
    metadata,
    Column("entry", Integer, ForeignKey("entries.number"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("account", Text, nullable=False),
    Column("resource", Text, nullable=False),
    Column("units", Integer, nullable=False),
    sqlite_with_rowid=False,
)

documents = Table(
    "documents", metadata, Column("digest", Text, primary_key=True), Column("data", LargeBinary, nullable=False)
)

links = Table(
    "links",
    metadata,
    Column("power", Integer, primary_key=True, autoincrement=False),
    Column("secret", Text, nullable=False, unique=True),
)


ENCODING = 2
GENESIS = "0" * 64


def entry_hash(previous: str, fields: Sequence[object], postings: Sequence[Sequence[object]], facts: str = "") -> str:
    """SHA-256 of the compact JSON `[previous hash, [the entry's columns], [[account, resource, units], …]]`.

    The entry's `facts` follow its other columns, unless it has none.
    """
    return sha256(encode((previous, (*fields, facts) if facts else fields, postings))).hexdigest()


def digest_of(data: bytes) -> str:
    """The SHA-256 under which a document is kept."""
    return sha256(data).hexdigest()
