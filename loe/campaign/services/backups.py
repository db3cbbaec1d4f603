"""Making a backup, which is one zip of the settings and the database, and restoring one. Both audit it first."""

import errno
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from loe.campaign.folder import (
    BACKED_UP,
    LEFT_BY_THE_SYSTEM,
    RESTORING,
    Folder,
    dated,
    flush,
    write_backup,
    writing,
)
from loe.campaign.services import links
from loe.campaign.services.intake import Upload
from loe.campaign.settings import FILE as SETTINGS
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.acts import RetireSecrets, SeenSecrets
from loe.engine.model.world import World
from loe.ledger.audit import audit_books
from loe.ledger.database import DATABASE, Database, revision_of
from loe.ledger.schema import REVISION
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem, Refused
from loe.rules.remedies import WayOut
from loe.rules.text import join_with_and

_UNREAD = Problem(
    "replaced-unread",
    "the campaign that was here could not be read whole, so any month played since the backup will roll the same dice "
    "again, and links replaced since may work again",
    remedy=WayOut.REPLACE_LINKS,
)
SAME_SECRETS = Problem(
    "same-secrets",
    "if any month was played after this backup, it will roll the same dice again, which players have seen, "
    "unless it replaces the campaign that played them",
    remedy=WayOut.REPLACE_CAMPAIGN,
)


def back_up(folder: Folder, out: Path | None = None) -> Path:
    """Write a backup to the file or folder `out`. The zip appears whole or not at all, and only if it is sound."""
    name = f"{dated('backup')}.zip"
    if out is None:
        out = folder.backups / name
    else:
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


def restore(backup: Path | Upload, path: Path, *, replace: bool, most_bytes: int = 0) -> Restored:
    """Audits the backup and only then puts it in place. `most_bytes` limits what it may unpack to."""
    with writing(path):
        present = {file.name for file in path.iterdir()} - LEFT_BY_THE_SYSTEM if path.exists() else set()
        if present and RESTORING not in present and not (replace and present.intersection(BACKED_UP)):
            message = f"{path} is not empty; name a new folder, unless it holds the campaign to be replaced"
            raise Refused(Problem("exists", message, remedy=WayOut.REPLACE_CAMPAIGN))
        with TemporaryDirectory() as scratch:
            _unpack(backup, Path(scratch), most_bytes)
            restored = _audit(Path(scratch), f"nothing was restored from {backup.name}; choose an earlier backup")
            is_replacing = replace and DATABASE in present
            warnings = _take_over(restored, Database(path / DATABASE)) if is_replacing else [SAME_SECRETS]
            kept = path / restored.backups.name / dated("replaced") if present.intersection(BACKED_UP) else None
            (kept or path).mkdir(parents=True, exist_ok=True)
            _install(restored, path, kept)
    return Restored(kept, warnings)


def _audit(path: Path, otherwise: str) -> Folder:
    folder = Folder(path)
    with folder.unit_of_work() as uow:
        if problems := audit_books(uow.connection).problems:
            raise Refused(*problems, Problem("damaged", otherwise))
    return folder


def _unpack(backup: Path | Upload, folder: Path, most_bytes: int) -> None:
    try:
        file = BytesIO(backup.data) if isinstance(backup, Upload) else backup.open("rb")
    except OSError as error:
        raise Refused(
            Problem("unreadable", str(error.strerror), file=str(backup), remedy=WayOut.CHOOSE_BACKUP)
        ) from None
    try:
        with file, zipfile.ZipFile(file) as archive:
            if most_bytes:
                _check_size(archive, most_bytes, backup.name)
            archive.extractall(folder, BACKED_UP)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError, OSError) as error:
        if isinstance(error, OSError) and error.errno not in (errno.EINVAL, None):
            raise  # The disk's fault, where those two are the zip's.
        raise Refused(
            Problem("unreadable", "this is not a whole backup", file=backup.name, remedy=WayOut.CHOOSE_BACKUP)
        ) from None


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


def _take_over(restored: Folder, replaced: Database) -> list[Problem]:
    """Carry the replaced campaign's links over, retire the secrets that it revealed, and return warnings.

    It may be damaged, which is the usual reason for a restore.
    """
    with restored.unit_of_work(write=True) as uow:
        try:
            with replaced.transaction(write=False) as connection:
                if revision_of(connection) < REVISION:
                    return [_UNREAD]
                other = UnitOfWork(connection, uow.settings, rehearsal=True)
                if other.journal.identity != uow.journal.identity:
                    return [SAME_SECRETS]
                links.adopt(uow, other)
                world = other.world
        except Refused as refusal:
            if refusal.problems[0].code == "busy":
                raise
            return [_UNREAD]
        _retire_secrets(uow, world)
        return uow.warnings


def _retire_secrets(uow: UnitOfWork, replaced: World) -> None:
    world = uow.world
    seen = [
        each for each in _secrets_seen(world, replaced) if each.total > len(world.exposed_in(each.turn, each.power))
    ]
    if not seen:
        return
    uow.perform(RetireSecrets(tuple(seen)))
    to_come = sorted({each.turn for each in seen if each.turn >= world.turn})
    if to_come:
        months = join_with_and(map(show_turn, to_come))
        uow.warn("new-secrets", f"{months} will roll new dice, since players have seen the old ones")


def _secrets_seen(restored: World, replaced: World) -> Iterator[SeenSecrets]:
    """The secrets that players know of: a month that was run gave them out, and a settled phase showed their dice."""
    rolled = set(range(restored.turn, replaced.turn))
    if replaced.settled and (replaced.turn, replaced.settled) != (restored.turn, restored.settled):
        rolled.add(replaced.turn)
    for turn in sorted(rolled | replaced.exposed_turns):
        for power in range(1, replaced.joined + 1):
            earlier = len(replaced.exposed_in(turn, power))
            yield SeenSecrets(turn=turn, power=power, total=earlier + 1 if turn in rolled else earlier)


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
