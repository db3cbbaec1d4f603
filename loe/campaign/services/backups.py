"""Making a backup, which is one zip of the settings and the database, and restoring one. Both audit it first."""

import errno
import secrets
import shutil
import zipfile
import zlib
from contextlib import suppress
from functools import partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from loe.campaign.folder import BACKED_UP, LEFT_BY_THE_SYSTEM, RESTORING, Folder, dated, flush, write_backup, writing
from loe.campaign.services import links
from loe.campaign.settings import SETTINGS
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.acts import RetireSecrets, SeenSecrets
from loe.ledger.audit import audit_books
from loe.ledger.database import DATABASE, REVISION, Database, revision_of
from loe.rules.problems import Problem, Refused
from loe.rules.remedies import WayOut
from loe.workbooks.read.spreadsheet import Upload

_NEW_LINKS = Problem(
    "new-links", "every web link is new, since one may have been replaced after the backup; send them out"
)
_NEW_SECRETS = Problem(
    "new-secrets", "there will be new dice, since players may have seen the old ones; send out the new workbooks"
)


def back_up(folder: Folder, out: Path | None = None) -> Path:
    """Write a backup to the file or folder `out`. The zip appears whole or not at all, and only if it is sound."""
    name = f"{dated('backup')}.zip"
    out = out or folder.backups / name
    with suppress(OSError):  # Writing to it will say what is wrong.
        out = out / name if out.is_dir() else out
    otherwise = "no backup was made, since it could not be restored; keep your earlier ones"
    write_backup(folder.path, out, check=partial(_audit, otherwise=otherwise))
    return out


class Restored(NamedTuple):
    """What a restore did."""

    replaced: Path | None
    """Where the campaign that was there has gone."""
    warnings: list[Problem]


def restore(
    backup: Path | Upload, path: Path, *, replace: bool, keep_dice: bool = False, most_bytes: int = 0
) -> Restored:
    """Audit the backup, give it new dice unless they are to be kept, and only then put it in place.

    `most_bytes` limits what it may unpack to.
    """
    with writing(path):
        present = {file.name for file in path.iterdir()} - LEFT_BY_THE_SYSTEM if path.exists() else set()
        if present and RESTORING not in present and not (replace and present.intersection(BACKED_UP)):
            message = f"{path} is not empty; name a new folder, unless it holds the campaign to be replaced"
            raise Refused(Problem("exists", message, remedy=WayOut.REPLACE_CAMPAIGN))
        with TemporaryDirectory() as scratch:
            restored = _unpacked(backup, Path(scratch), most_bytes)
            has_links = replace and DATABASE in present and _adopt_links(restored, Database(path / DATABASE))
            warnings = [] if keep_dice else _renew_secrets(restored, links_too=not has_links)
            kept = path / restored.backups.name / dated("replaced") if present.intersection(BACKED_UP) else None
            (kept or path).mkdir(parents=True, exist_ok=True)
            _install(restored, path, kept)
    return Restored(kept, warnings)


class RestorePreview:
    """An audited backup's campaign and open month, and what restoring it would take out of the present campaign."""

    def __init__(self, present: UnitOfWork, backup: Upload, most_bytes: int) -> None:
        with TemporaryDirectory() as scratch, _unpacked(backup, Path(scratch), most_bytes).unit_of_work() as saved:
            self.campaign = saved.settings.name
            self.turn = saved.world.turn
            self.changes_rules = saved.settings.rules != present.settings.rules
            shared = set(saved.journal.seals())
            is_same = present.journal.identity == saved.journal.identity
        self.lost = [seal for seal in present.journal.seals() if seal not in shared] if is_same else None
        """What has been done since it was made. None if it is another campaign's, so that all is lost."""


def _audit(path: Path, otherwise: str) -> Folder:
    folder = Folder(path)
    with folder.unit_of_work() as uow:
        if problems := audit_books(uow.connection).problems:
            raise Refused(*problems, Problem("damaged", otherwise))
    return folder


def _unpacked(backup: Path | Upload, scratch: Path, most_bytes: int) -> Folder:
    unreadable = partial(Problem, "unreadable", remedy=WayOut.CHOOSE_BACKUP)
    try:
        file = BytesIO(backup.data) if isinstance(backup, Upload) else backup.open("rb")
    except OSError as error:
        raise Refused(unreadable(str(error.strerror), file=str(backup))) from None
    try:
        with file, zipfile.ZipFile(file) as archive:
            if most_bytes:
                _check_size(archive, most_bytes, backup.name)
            archive.extractall(scratch, BACKED_UP)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError, OSError) as error:
        if isinstance(error, OSError) and error.errno not in (errno.EINVAL, None):
            raise  # The disk's fault, where those two are the zip's.
        raise Refused(unreadable("this is not a whole backup", file=backup.name)) from None
    return _audit(scratch, f"nothing was restored from {backup.name}; choose an earlier backup")


def _check_size(archive: zipfile.ZipFile, most_bytes: int, name: str) -> None:
    """Refuse a zip that would unpack to too much, by the sizes that it declares and cannot exceed.

    Other kinds of compression are refused too, since they are not unpacked a little at a time.
    """
    parts = [archive.getinfo(part) for part in BACKED_UP]
    if any(part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts):
        raise zipfile.BadZipFile("backups use no other compression")
    if sum(part.file_size for part in parts) > most_bytes:
        message = f"it unpacks to over {most_bytes // 10**6} MB, the most for an upload"
        raise Refused(Problem("over-limit", message, file=name, remedy=WayOut.RESTORE_LARGE))


def _adopt_links(restored: Folder, replaced: Database) -> bool:
    """Carry the links in use over, if the replaced campaign is the same one and is not too damaged to read."""
    with restored.unit_of_work(write=True) as uow:
        try:
            with replaced.transaction(write=False) as connection:
                if revision_of(connection) < REVISION:
                    return False
                other = UnitOfWork(connection, uow.settings, rehearsal=True)
                if other.journal.identity != uow.journal.identity:
                    return False
                links.adopt(uow, other)
        except Refused as refusal:
            if refusal.problems[0].code == "busy":
                raise
            return False
    return True


def _renew_secrets(restored: Folder, *, links_too: bool) -> list[Problem]:
    """Make new every dice secret from the open month on. That month's old one is kept, for a settled phase's dice."""
    with restored.unit_of_work(write=True) as uow:
        world = uow.world
        seen = (SeenSecrets(turn=world.turn, power=id, total=len(world.spent_secrets(id)) + 1) for id in world.powers)
        uow.perform(RetireSecrets(tuple(seen), salt=secrets.token_hex(16)))
        return [_NEW_SECRETS, _NEW_LINKS] if links_too and links.revoke_all(uow) else [_NEW_SECRETS]


def _install(restored: Folder, path: Path, kept: Path | None) -> None:
    """Put the restored files in place. The two cannot change in one step, so meanwhile every command is refused."""
    draft = path / RESTORING
    resuming = draft.exists()
    try:
        shutil.copyfile(restored.path / SETTINGS, draft)
        flush(draft)
        if kept and (path / SETTINGS).exists():
            shutil.copyfile(path / SETTINGS, kept / SETTINGS)
        _replace_database(restored.database, path / DATABASE, kept)
    except (OSError, Refused):
        if kept and not resuming:
            with suppress(OSError):
                draft.unlink()
        raise
    for written in (restored.workbooks, restored.moderator, restored.news):
        if kept and (path / written.name).exists():
            (path / written.name).replace(kept / written.name)
    (path / restored.unpublished.name).touch()
    draft.replace(path / SETTINGS)


def _replace_database(restored: Database, path: Path, kept: Path | None) -> None:
    """Copy the database in through SQLite, which waits for running commands. A damaged one is moved aside."""
    try:
        Database(path, create=True).become(restored, kept / DATABASE if kept else None)
    except Refused as refusal:
        if not kept or refusal.problems[0].code != "damaged":
            raise
        for file in list(path.parent.glob(f"{DATABASE}*")):
            file.replace(kept / file.name)
        Database(path, create=True).become(restored)
