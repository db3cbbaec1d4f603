"""A campaign's folder: its settings, its database, and the workbooks written so far."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from loe.campaign import settings as toml
from loe.campaign.desk import Desk
from loe.campaign.settings import Settings, read_settings, settings_text
from loe.ledger.database import Database
from loe.ledger.journal import Journal
from loe.ledger.schema import REVISION
from loe.modules.dice import commitment
from loe.rules.problems import Problem, Refused
from loe.turn.acts import Found
from loe.turn.world import World

DATABASE = "campaign.sqlite"


class Folder:
    def __init__(self, path: Path) -> None:
        """Opens a campaign, backing it up and upgrading it if an older version wrote it."""
        self.path = path
        self.workbooks, self.moderator, self.news = path / "workbooks", path / "moderator", path / "news"
        self.unpublished = path / ".workbooks-pending"
        """Exists from before a commit until its workbooks are out, so that a crash between the two is noticed."""
        read_settings(path)
        self.database = Database(path / DATABASE)
        if (revision := self.database.revision()) < REVISION:
            from loe.campaign.backups import back_up

            back_up(self, label=f"before-upgrade-from-{revision}")
            self.database.upgrade()

    @contextmanager
    def desk(self, *, write: bool = False) -> Iterator[Desk]:
        """One transaction. Without `write` it is a rehearsal."""
        settings = read_settings(self.path)
        with self.database.transaction(write=write) as connection:
            yield Desk(connection, settings, rehearsal=not write)


def found(path: Path, settings: Settings, start: int, seed: str = "") -> None:
    """The settings are put in place last, so a folder is either a whole campaign or none."""
    if (path / toml.FILE).exists() or ((path / DATABASE).exists() and not (path / ".founding").exists()):
        raise Refused(Problem("exists", f"{path} holds a campaign already; name a new folder"))
    try:
        path.mkdir(parents=True, exist_ok=True)
        draft = path / ".founding"
        draft.write_text(settings_text(settings), encoding="utf-8")
        with suppress(FileNotFoundError):
            (path / DATABASE).unlink()
        database = Database(path / DATABASE, create=True)
        database.upgrade()
        with database.transaction(write=True) as connection:
            journal = Journal.begin(connection, secrets.token_hex(6), seed or secrets.token_hex(32))
            desk = Desk(connection, settings)
            desk.world = World(start)
            desk.perform(Found(journal.identity, commitment(journal.seed)))
        draft.replace(path / toml.FILE)
    except OSError as error:
        raise Refused(Problem("not-written", f"{path} could not be made ({error.strerror}); choose another")) from None
