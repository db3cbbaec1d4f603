"""A backup is one zip of the settings and the database. Workbooks are left out, since they can be written again."""

import errno
import shutil
import zipfile
import zlib
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory

from loe.campaign.disk import drafting
from loe.campaign.settings import FILE as SETTINGS
from loe.ledger.database import DATABASE, Database
from loe.rules.problems import Problem, Refused
from loe.rules.remedies import Step

CONTENTS = (SETTINGS, DATABASE)


def dated(label: str) -> str:
    """A name that no other backup has."""
    return f"{label}-{datetime.now():%Y-%m-%d-%H%M%S}-{token_hex(2)}"


def write_backup(folder: Path, out: Path, check: Callable[[Path], object] | None = None) -> None:
    """Safe while the campaign is in use. `check` is given a folder with the copy, and may refuse it."""
    try:
        if out.exists():
            raise Refused(Problem("exists", "it exists already; name a new file", file=str(out)))
        with TemporaryDirectory() as scratch:
            copy = Path(scratch)
            Database(folder / DATABASE).copy_to(copy / DATABASE)
            shutil.copyfile(folder / SETTINGS, copy / SETTINGS)
            if check:
                check(copy)
            with drafting(out) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                for name in CONTENTS:
                    archive.write(copy / name, name)
    except OSError as error:
        message = f"the backup could not be written ({error.strerror}); check the folder and the free space"
        raise Refused(Problem("not-written", message, file=str(out))) from None


def unpack_backup(backup: Path, folder: Path, most_bytes: int | None = None) -> None:
    try:
        file = backup.open("rb")
    except OSError as error:
        raise Refused(Problem("unreadable", str(error.strerror), file=str(backup), remedy=Step.CHOOSE_BACKUP)) from None
    try:
        with file, zipfile.ZipFile(file) as archive:
            if most_bytes:
                _check_size(archive, most_bytes, backup.name)
            archive.extractall(folder, CONTENTS)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError, OSError) as error:
        if isinstance(error, OSError) and error.errno not in (errno.EINVAL, None):
            raise  # The disk's fault, where those two are the zip's.
        raise Refused(
            Problem("unreadable", "this is not a whole backup", file=backup.name, remedy=Step.CHOOSE_BACKUP)
        ) from None


def _check_size(archive: zipfile.ZipFile, most_bytes: int, name: str) -> None:
    """No part unpacks to more than it declares, but only a deflated one is unpacked a little at a time."""
    parts = [archive.getinfo(part) for part in CONTENTS]
    if any(part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts):
        raise zipfile.BadZipFile("backups use no other compression")
    if sum(part.file_size for part in parts) > most_bytes:
        message = f"it unpacks to over {most_bytes // 10**6} MB, the most for an upload"
        raise Refused(Problem("over-limit", message, file=name, remedy=Step.RESTORE_LARGE))
