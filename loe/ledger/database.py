"""The database: its tables and hashes, how it is opened and upgraded, and transactions that commit whole or not."""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import quote

import sqlalchemy as sa
from msgspec.json import encode
from sqlalchemy.exc import DBAPIError

from loe.rules.problems import Problem, Refused
from loe.rules.remedies import WayOut
from loe.shipped import shipped

REVISION = "0003"

metadata = sa.MetaData()

campaign = sa.Table(
    "campaign",
    metadata,
    sa.Column("identity", sa.Text, primary_key=True),
    sa.Column("seed", sa.Text, nullable=False),
    sa.Column("head", sa.Integer, nullable=False),
    sa.Column("head_hash", sa.Text, nullable=False),
)

# An entry either moves resources, or seals an act: then it has no postings, `act` names its kind, and `record` is the
# digest of the document that lists the act's inputs, results and snapshot. An undo's seal `reverses` the seal that the
# campaign went back to. `facts` is the JSON `[kind, source, price inputs]` of an entry that moves resources.
entries = sa.Table(
    "entries",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
    *(sa.Column(name, sa.Integer, nullable=False) for name in ("encoding", "turn", "power")),
    *(sa.Column(name, sa.Text, nullable=False) for name in ("memo", "cause", "working", "order_id")),
    sa.Column("reverses", sa.Integer, nullable=False),
    sa.Column("act", sa.Text, nullable=False),
    sa.Column("record", sa.Text, nullable=False),
    sa.Column("hash", sa.Text, nullable=False),
    sa.Column("facts", sa.Text, nullable=False, server_default=""),
    sa.Index("entries_by_turn", "turn"),
    sa.Index("entries_by_act", "act", "turn"),
)

postings = sa.Table(
    "postings",
    metadata,
    sa.Column("entry", sa.Integer, sa.ForeignKey("entries.number"), primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("account", sa.Text, nullable=False),
    sa.Column("resource", sa.Text, nullable=False),
    sa.Column("units", sa.Integer, nullable=False),
    sqlite_with_rowid=False,
)

documents = sa.Table(
    "documents",
    metadata,
    sa.Column("digest", sa.Text, primary_key=True),
    sa.Column("data", sa.LargeBinary, nullable=False),
)

links = sa.Table(
    "links",
    metadata,
    sa.Column("power", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("secret", sa.Text, nullable=False, unique=True),
)


ENCODING = 2
"""The encoding's number is part of each entry, so no migration ever has to rehash."""
GENESIS = "0" * 64


def entry_hash(previous: str, fields: Sequence[object], postings: Sequence[Sequence[object]], facts: str = "") -> str:
    """SHA-256 of the compact JSON `[previous hash, [the entry's columns], [[account, resource, units], …]]`.

    The entry's `facts` follow its other columns, unless it has none.
    """
    return sha256(encode((previous, (*fields, facts) if facts else fields, postings))).hexdigest()


def digest_of(data: bytes) -> str:
    """The SHA-256 under which a document is kept."""
    return sha256(data).hexdigest()


DATABASE = "campaign.sqlite"
PATIENCE_SECONDS = 60

_TROUBLE = {
    sqlite3.SQLITE_BUSY: ("busy", "another command is still using it; wait for that one and try again"),
    sqlite3.SQLITE_FULL: ("disk-full", "the disk is full; free some space and try again"),
    sqlite3.SQLITE_IOERR: ("disk-error", "the disk is full or failing; free some space, check it and try again"),
    sqlite3.SQLITE_READONLY: ("read-only", "it cannot be written to; check its permissions and its folder's"),
    sqlite3.SQLITE_CANTOPEN: ("read-only", "it cannot be opened; check the permissions and the free space"),
}


class Database:
    """The campaign's SQLite file. It has a rollback journal, so between commands the file alone is the database."""

    def __init__(self, path: Path, *, create: bool = False) -> None:
        self.path = path
        # Path.as_uri would make a host of a Windows share's server, and SQLite refuses every host.
        self._uri = f"file:{quote(bytes(path.resolve()), safe='')}?mode={'rwc' if create else 'rw'}"

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[sa.Connection]:
        """Commits if the block finishes, and rolls back if it does not. A writer excludes other writers."""
        with _explaining(self.path), _engine(self._uri).connect() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
            yield connection
            connection.commit()

    def copy_to(self, path: Path) -> None:
        """Writes a consistent copy, even while other commands are using the campaign."""
        with _explaining(self.path), closing(_connect(self._uri)) as source, closing(sqlite3.connect(path)) as copy:
            source.executescript("BEGIN; PRAGMA schema_version")
            source.backup(copy)

    def become(self, other: "Database", keep: Path | None = None) -> None:
        """Takes the other's content in one commit. Nothing can come between that and the copy saved as `keep`."""
        with _explaining(self.path), closing(_connect(self._uri)) as own, closing(_connect(other._uri)) as source:
            own.executescript("BEGIN EXCLUSIVE; PRAGMA locking_mode=EXCLUSIVE; COMMIT")
            if keep:
                with closing(sqlite3.connect(keep)) as copy:
                    own.backup(copy)
            source.backup(own)


@lru_cache(maxsize=8)
def _engine(uri: str) -> sa.Engine:
    """It holds no connection, only the statements that it has compiled."""
    return sa.create_engine("sqlite://", creator=lambda: _connect(uri), poolclass=sa.NullPool)


def _connect(uri: str) -> sqlite3.Connection:
    # With isolation_level=None the driver leaves BEGIN to us; otherwise a second writer could slip in.
    connection = sqlite3.connect(uri, uri=True, timeout=PATIENCE_SECONDS, isolation_level=None)
    try:
        # Short of these, a power cut can still take back a commit whose workbooks have gone out.
        connection.executescript("PRAGMA synchronous=EXTRA; PRAGMA fullfsync=ON")
    except (sqlite3.Error, UnicodeDecodeError) as error:
        connection.close()
        # The driver fails to decode SQLite's message where that quotes a damaged schema.
        raise error if isinstance(error, sqlite3.Error) else sqlite3.DatabaseError("malformed schema") from None
    return connection


def revision_of(connection: sa.Connection) -> str:
    """The revision of the database's tables. Refuses one that is newer than this version's."""
    revision = str(connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar())
    if not re.fullmatch(r"(?!0000)[0-9]{4}", revision):
        raise damaged("the database does not say which version wrote it")
    if revision > REVISION:
        raise newer_version()
    return revision


def migrate(connection: sa.Connection, revision: str = REVISION) -> None:
    """Runs the migrations up to that revision."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(shipped("migrations")).replace("%", "%%"))
    command.upgrade(config, revision)


def tuples(connection: sa.Connection, query: sa.Executable) -> Iterator[tuple[Any, ...]]:
    """The driver's own rows, as they are read. Wrapping each in a Row would double the cost of a long scan."""
    return iter(connection.execute(query).cursor)  # type: ignore[call-overload,no-any-return]


def newer_version() -> Refused:
    """The refusal of a campaign that a newer version has written to."""
    message = "this campaign was last used with a newer version of loe; upgrade loe to open it"
    return Refused(Problem("newer-version", message))


def damaged(cause: str, file: str = "") -> Refused:
    """The refusal of a damaged campaign."""
    return Refused(Problem("damaged", cause, file=file, remedy=WayOut.RESTORE))


def _error_code(error: BaseException | None) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except (DBAPIError, sqlite3.Error) as error:
        cause = error.orig if isinstance(error, DBAPIError) else error
        if _error_code(cause) not in _TROUBLE:
            raise damaged(f"it is damaged ({cause})", path.name) from error
        code, advice = _TROUBLE[_error_code(cause)]
        raise Refused(Problem(code, f"nothing was changed: {advice}", file=path.name)) from error


@contextmanager
def exclusively(lock: Path, refusal: Problem) -> Iterator[None]:
    """Holds a lock that dies with its process on every system, or refuses at once if somebody else has it."""
    with ExitStack() as stack:
        try:
            holder = stack.enter_context(closing(sqlite3.connect(lock, timeout=0, isolation_level=None)))
            holder.executescript("PRAGMA journal_mode=OFF; BEGIN IMMEDIATE")
        except sqlite3.Error as error:
            if _error_code(error) == sqlite3.SQLITE_BUSY:
                raise Refused(refusal) from error
            message = (
                f"nothing was changed: it cannot be used ({error}); delete it, and check that its folder is writable"
            )
            raise Refused(Problem("read-only", message, file=lock.name)) from error
        yield
