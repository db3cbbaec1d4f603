"""Opening the database, upgrading it, and transactions that commit whole or not at all."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import Connection, Engine, NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from loe.ledger.schema import REVISION
from loe.rules.problems import Problem, Refused
from loe.shipped import shipped

PATIENCE_SECONDS = 60

_TROUBLE = {
    sqlite3.SQLITE_BUSY: ("busy", "another command is still using it; wait for that one and try again"),
    sqlite3.SQLITE_FULL: ("disk-full", "the disk is full; free some space and try again"),
    sqlite3.SQLITE_IOERR: ("disk-error", "the disk is full or failing; free some space, check it and try again"),
    sqlite3.SQLITE_READONLY: ("read-only", "it cannot be written to; check the permissions of its folder"),
    sqlite3.SQLITE_CANTOPEN: (
        "read-only",
        "it cannot be opened; check that it is there and that its folder is writable",
    ),
}


class Database:
    def __init__(self, path: Path, *, create: bool = False) -> None:
        self.path = path
        uri = f"{path.resolve().as_uri()}?mode={'rwc' if create else 'rw'}"

        def connect() -> sqlite3.Connection:
            # With isolation_level=None the driver leaves BEGIN to us; otherwise a second writer could slip in.
            return sqlite3.connect(uri, uri=True, timeout=PATIENCE_SECONDS, isolation_level=None)

        self._connect = connect
        self._engine: Engine = create_engine("sqlite://", creator=connect, poolclass=NullPool)

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[Connection]:
        """Commits if the block finishes, and rolls back if it does not. A writer excludes other writers."""
        with self._explaining(), self._engine.connect() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
            yield connection
            connection.commit()

    def revision(self) -> str:
        with self.transaction(write=False) as connection:
            revision = str(connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar())
        if revision > REVISION:
            raise newer_version(self.path.name)
        return revision

    def upgrade(self, revision: str = REVISION) -> None:
        from alembic import command
        from alembic.config import Config

        config = Config()
        config.set_main_option("script_location", str(shipped("migrations")).replace("%", "%%"))
        with self.transaction(write=True) as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, revision)

    def copy_to(self, path: Path) -> None:
        """A consistent copy, even while other commands are using the campaign."""
        with self._explaining(), closing(self._connect()) as source, closing(sqlite3.connect(path)) as copy:
            source.backup(copy)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, sqlite3.Error) as error:
            cause = error.orig if isinstance(error, DBAPIError) else error
            damaged = ("damaged", f"it is damaged ({cause}); bring back a backup with loe restore")
            code, advice = _TROUBLE.get(getattr(cause, "sqlite_errorcode", 0) & 0xFF, damaged)
            raise Refused(Problem(code, f"nothing was changed: {advice}", file=self.path.name)) from error


def newer_version(file: str = "") -> Refused:
    message = "this campaign was last used with a newer version of loe; upgrade loe to open it"
    return Refused(Problem("newer-version", message, file=file))


@contextmanager
def exclusively(lock: Path, refusal: Problem) -> Iterator[None]:
    """Holds a lock that dies with its process on every system, or refuses at once if somebody else has it."""
    try:
        holder = sqlite3.connect(lock, timeout=0, isolation_level=None)
    except sqlite3.Error as error:
        message = f"nothing was changed: the campaign's folder cannot be written to ({error}); check its permissions"
        raise Refused(Problem("read-only", message)) from error
    with closing(holder):
        try:
            holder.execute("PRAGMA journal_mode=OFF")
            holder.execute("BEGIN IMMEDIATE")
        except sqlite3.Error as error:
            raise Refused(refusal) from error
        yield
