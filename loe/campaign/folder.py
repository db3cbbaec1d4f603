"""A campaign's folder on the disk: creating, opening and upgrading it, and writing files into it safely."""

import os
import secrets
import shutil
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import RLock

from loe.campaign.settings import SETTINGS, CampaignSettings, read_settings, settings_text
from loe.campaign.unit_of_work import UnitOfWork
from loe.campaign.workers import Cores, Workers
from loe.engine.acts import CreateCampaign
from loe.engine.model.world import World
from loe.ledger.archive import Archive
from loe.ledger.database import DATABASE, REVISION, Database, damaged, migrate, revision_of
from loe.ledger.journal import Journal
from loe.modules.dice import commitment
from loe.rules.problems import Problem, Refused
from loe.rules.remedies import WayOut

# Each of these holds the settings to be, and takes their name once the database is in place.
_CREATING = ".founding"
RESTORING = ".restoring"
LEFT_BY_THE_SYSTEM = {".DS_Store", "desktop.ini", "Thumbs.db"}
"""A folder that holds only these looks empty to its owner."""
BACKED_UP = (SETTINGS, DATABASE)
"""What a backup holds. Workbooks are left out, since they can be written again."""


class Folder:
    """An existing campaign's folder: where each thing is kept, and the way into its database."""

    def __init__(self, path: Path, cores: Cores = 1) -> None:
        """Opens a campaign, backing it up and upgrading it if an older version wrote it."""
        self.path = path
        self.workers = cores if isinstance(cores, Workers) else Workers(cores)
        self.workbooks = path / "workbooks"
        self.moderator = path / "moderator"
        self.news = path / "news"
        self.backups = path / "backups"
        self.unpublished = path / ".workbooks-pending"
        """Exists from before a commit until its workbooks are out, so that a crash between the two is noticed."""
        self._writers = RLock()
        self._check_files()
        self.database = Database(path / DATABASE)
        with self.database.transaction(write=False) as connection:
            outdated = revision_of(connection) < REVISION
            if not outdated:
                journal = Journal(connection)
                if seal := journal.seal_at(journal.head):
                    Archive(connection).record_if_sound(seal.record)  # It refuses a format that is too new.
        # Only now: to this version, a newer one's house rules would look like mistakes.
        read_settings(path)
        if outdated:
            self._upgrade()

    def _check_files(self) -> None:
        present = {file.name for file in self.path.glob("*")}
        if RESTORING in present:
            raise Refused(Problem("restoring", "a restore has not finished", remedy=WayOut.FINISH_RESTORE))
        if DATABASE not in present or _CREATING in present:
            read_settings(self.path)
        for name in (DATABASE, SETTINGS):
            if name not in present:
                raise damaged("it is missing from the campaign's folder", name)

    def _upgrade(self) -> None:
        """Back the campaign up and migrate it, both under the write lock, so that the backup is what was upgraded."""
        backup = None
        try:
            with self.database.transaction(write=True) as connection:
                if (revision := revision_of(connection)) < REVISION:
                    name = dated(f"before-upgrade-from-{revision}")
                    backup = self.backups / f"{name}.zip"
                    write_backup(self.path, backup)
                    migrate(connection)
        except Refused as refusal:
            if backup and backup.exists():
                backup.unlink()
            message = "the campaign needs upgrading for this version of loe, which failed; it is as it was"
            raise Refused(Problem("not-upgraded", message), *refusal.problems) from refusal

    @contextmanager
    def unit_of_work(self, *, write: bool = False) -> Iterator[UnitOfWork]:
        """Open one transaction. Without `write` it is a rehearsal, and stores nothing.

        A server's threads take turns to write, so that a crowd of players does not hit SQLite's busy timeout.
        """
        with self._writers if write else nullcontext(), self.database.transaction(write=write) as connection:
            revision_of(connection)
            self._check_files()
            yield UnitOfWork(connection, read_settings(self.path), rehearsal=not write, workers=self.workers)


def is_vacant(path: Path) -> bool:
    """Whether a folder is missing or empty, or holds only a campaign whose creation broke off."""
    if path.is_file():
        return False
    present = {file.name for file in path.glob("*")}
    return not present - LEFT_BY_THE_SYSTEM or (_CREATING in present and SETTINGS not in present)


def create_folder(path: Path, settings: CampaignSettings, start: int, seed: str = "") -> None:
    """Make a new campaign. The settings are put in place last, so a folder is either a whole campaign or none."""
    draft = path / _CREATING
    try:
        if (path / SETTINGS).exists() or ((path / DATABASE).exists() and not draft.exists()):
            raise Refused(Problem("exists", f"{path} holds a campaign already; name a new folder"))
        path.mkdir(parents=True, exist_ok=True)
        draft.write_text(settings_text(settings.name, settings.rules), encoding="utf-8")
        flush(draft)
        (path / DATABASE).unlink(missing_ok=True)
        with Database(path / DATABASE, create=True).transaction(write=True) as connection:
            migrate(connection)
            journal = Journal.begin(connection, secrets.token_hex(6), seed or secrets.token_hex(32))
            uow = UnitOfWork(connection, settings)
            uow.world = World(start)
            uow.perform(CreateCampaign(journal.identity, commitment(journal.seed)))
        draft.replace(path / SETTINGS)
    except OSError as error:
        raise Refused(Problem("not-written", f"{path} could not be made ({error.strerror}); choose another")) from None


def write_backup(folder: Path, out: Path, check: Callable[[Path], object] | None = None) -> None:
    """Zip a campaign, even while it is in use. `check` is given a folder with the copy, and may refuse it."""
    with writing(out):
        if out.exists():
            raise Refused(Problem("exists", "it exists already; name a new file", file=str(out)))
        with TemporaryDirectory() as scratch:
            copy = Path(scratch)
            Database(folder / DATABASE).copy_to(copy / DATABASE)
            shutil.copyfile(folder / SETTINGS, copy / SETTINGS)
            if check:
                check(copy)
            with drafting(out) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                for name in BACKED_UP:
                    archive.write(copy / name, name)


def dated(label: str) -> str:
    """A name that no other backup has."""
    return f"{label}-{datetime.now():%Y-%m-%d-%H%M%S}-{secrets.token_hex(2)}"


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failure to write that file or folder into a refusal."""
    try:
        yield
    except OSError as error:
        advice = "close it if it is open, and check the folder and the free space"
        message = f"could not be written ({error.strerror}); {advice}"
        raise Refused(Problem("not-written", message, file=str(path))) from None


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Gives a draft to write, which takes the name `path` if the block finishes, and is deleted if it does not."""
    draft = path.with_name(f".{secrets.token_hex(4)}.part")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        yield draft
        flush(draft)
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


def flush(path: Path) -> None:
    """Waits until the file is on the disk, so that no power cut can leave it empty under its final name."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())
