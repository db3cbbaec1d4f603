"""The tables as the code reads them. The migrations are what create them."""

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
