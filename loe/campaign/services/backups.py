"""A backup is one zip of the settings and the database. Workbooks are left out, since they can be written again."""

import errno
import shutil
import zipfile
import zlib
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory

from loe.campaign.folder import DATABASE, RESTORING, Folder, flush
from loe.campaign.settings import FILE as SETTINGS
from loe.ledger.audit import audit_books
from loe.ledger.database import Database
from loe.rules.problems import Problem, Refused

_CONTENTS = (SETTINGS, DATABASE)


def back_up(folder: Folder, out: Path | None = None, label: str = "backup", *, audited: bool = True) -> Path:
    """Safe while the campaign is in use. The zip appears whole or not at all, and only if it could be restored."""
    name = f"{_dated(label)}.zip"
    try:
        out = folder.path / "backups" / name if out is None else out / name if out.is_dir() else out
        if out.exists():
            raise Refused(Problem("exists", "it exists already; name a new file", file=str(out)))
        with TemporaryDirectory() as scratch:
            copy = Path(scratch)
            folder.database.copy_to(copy / DATABASE)
            shutil.copyfile(folder.path / SETTINGS, copy / SETTINGS)
            if audited:
                _audit(copy, "no backup was made, since it could not be restored; keep your earlier ones")
            _pack(copy, out)
    except OSError as error:
        message = f"the backup could not be written ({error.strerror}); check the folder and the free space"
        raise Refused(Problem("not-written", message, file=str(out))) from None
    return out


def restore(backup: Path, path: Path, *, replace: bool) -> Path | None:
    """Audits the backup and only then puts it in place. Returns where a campaign that it replaced has gone."""
    try:
        present = {file.name for file in path.iterdir()} if path.exists() else set()
        if present and RESTORING not in present and not (replace and present.intersection(_CONTENTS)):
            message = f"{path} is not empty; name a new folder or, if it is the campaign to be replaced, add --replace"
            raise Refused(Problem("exists", message))
        with TemporaryDirectory() as scratch:
            _unpack(backup, Path(scratch))
            restored = _audit(Path(scratch), f"nothing was restored from {backup.name}; choose an earlier backup")
            kept = path / "backups" / _dated("replaced") if present.intersection(_CONTENTS) else None
            (kept or path).mkdir(parents=True, exist_ok=True)
            _install(restored, path, kept)
    except OSError as error:
        message = f"the restore could not be written ({error.strerror}); check the folder and the free space"
        raise Refused(Problem("not-written", message, file=str(path))) from None
    return kept


def _dated(label: str) -> str:
    return f"{label}-{datetime.now():%Y-%m-%d-%H%M%S}-{token_hex(2)}"


def _audit(path: Path, otherwise: str) -> Folder:
    with (folder := Folder(path)).unit_of_work() as uow:
        if problems := audit_books(uow.connection).problems:
            raise Refused(*problems, Problem("damaged", otherwise))
    return folder


def _pack(folder: Path, out: Path) -> None:
    draft = out.with_name(f".{token_hex(4)}.part")
    out.parent.mkdir(parents=True, exist_ok=True)
    try:
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name in _CONTENTS:
                archive.write(folder / name, name)
        flush(draft)
        draft.replace(out)
    finally:
        draft.unlink(missing_ok=True)


def _unpack(backup: Path, folder: Path) -> None:
    advice = "choose a zip made by loe backup"
    try:
        file = backup.open("rb")
    except OSError as error:
        raise Refused(Problem("unreadable", f"{error.strerror}; {advice}", file=str(backup))) from None
    try:
        with file, zipfile.ZipFile(file) as archive:
            archive.extractall(folder, _CONTENTS)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError, OSError) as error:
        if isinstance(error, OSError) and error.errno not in (errno.EINVAL, None):
            raise  # The disk's fault, where those two are the zip's.
        raise Refused(Problem("unreadable", f"this is not a whole backup; {advice}", file=backup.name)) from None


def _install(restored: Folder, path: Path, kept: Path | None) -> None:
    """Two files cannot change in one step, so the campaign refuses every command from the first until the last."""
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
    """It goes through SQLite, which waits for commands that are under way. One too damaged for that is moved aside."""
    try:
        Database(path, create=True).become(restored, kept / DATABASE if kept else None)
    except Refused as refusal:
        if not kept or refusal.problems[0].code != "damaged":
            raise
        for file in list(path.parent.glob(f"{DATABASE}*")):
            file.replace(kept / file.name)
        Database(path, create=True).become(restored)
