"""A backup is one zip of the settings and the database. Workbooks are left out, since they can be written again."""

import shutil
import zipfile
import zlib
from datetime import datetime
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory

from loe.campaign.folder import DATABASE, Folder
from loe.campaign.settings import FILE as SETTINGS
from loe.ledger.audit import audit_books
from loe.ledger.database import Database
from loe.rules.problems import Problem, Refused, refuse_if


def back_up(folder: Folder, out: Path | None = None, label: str = "backup") -> Path:
    """Safe while the campaign is in use. The zip appears whole or not at all."""
    name = f"{label}-{datetime.now():%Y-%m-%d-%H%M%S}-{token_hex(2)}.zip"
    out = folder.path / "backups" / name if out is None else out / name if out.is_dir() else out
    if out.exists():
        raise Refused(Problem("exists", "it exists already; name a new file", file=str(out)))
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=out.parent, prefix=".") as name:
            scratch = Path(name)
            folder.database.copy_to(scratch / DATABASE)
            with zipfile.ZipFile(scratch / "zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                archive.write(scratch / DATABASE, DATABASE)
                archive.write(folder.path / SETTINGS, SETTINGS)
            (scratch / "zip").replace(out)
    except OSError as error:
        message = f"the backup could not be written ({error.strerror}); check the folder and the free space"
        raise Refused(Problem("not-written", message, file=str(out))) from None
    return out


def restore(backup: Path, path: Path, *, replace: bool) -> Path | None:
    """Audits the backup and only then puts it in place. Returns where a campaign that it replaced has gone."""
    occupied = path.exists() and (not path.is_dir() or any(path.iterdir()))
    if occupied and not (replace and ((path / SETTINGS).exists() or (path / DATABASE).exists())):
        message = f"{path} is not empty; name a new folder or, if it is the campaign to be replaced, add --replace"
        raise Refused(Problem("exists", message))
    try:
        path.resolve().parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.resolve().parent, prefix=".") as name:
            restored = Path(name) / "campaign"
            _unpack(backup, restored)
            with Folder(restored).desk() as desk:
                refuse_if(audit_books(desk.connection).problems)
            if occupied:
                return _replace(restored, path)
            path.mkdir(exist_ok=True)
            for file in (DATABASE, SETTINGS):
                (restored / file).replace(path / file)
    except OSError as error:
        raise Refused(
            Problem("not-written", f"{error.filename or path}: {error.strerror}; check it and try again")
        ) from None
    return None


def _unpack(backup: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(backup) as archive:
            archive.extractall(folder, [SETTINGS, DATABASE])
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError):
        raise Refused(
            Problem("unreadable", "this is not a whole backup; choose one made by loe backup", file=backup.name)
        ) from None


def _replace(restored: Path, path: Path) -> Path:
    """Writes through SQLite, so that a command using the campaign sees all of the old one or all of the new."""
    kept = path / "backups" / f"replaced-{datetime.now():%Y-%m-%d-%H%M%S}-{token_hex(2)}"
    kept.mkdir(parents=True)
    try:
        Database(path / DATABASE).copy_to(kept / DATABASE)
    except Refused as refusal:
        if refusal.problems[0].code != "damaged" and (path / DATABASE).exists():
            raise
        for file in path.glob(f"{DATABASE}*"):
            file.replace(kept / file.name)
    if (path / SETTINGS).exists():
        shutil.copy(path / SETTINGS, kept)
    Database(restored / DATABASE).copy_to(path / DATABASE)
    (restored / SETTINGS).replace(path / SETTINGS)
    for written in ("workbooks", "moderator", "news"):
        if (path / written).exists():
            (path / written).replace(kept / written)
    return kept
