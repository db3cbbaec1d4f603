"""Opening the files that a command is given."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from loe.ledger.chain import digest_of
from loe.rules.problems import Problem, Refused
from loe.rules.text import tidy

if TYPE_CHECKING:
    from loe.workbooks.formats import Spreadsheet

_LONGEST_NAME = 200


class Upload(NamedTuple):
    """A file that is not on the disk."""

    name: str
    data: bytes


File: TypeAlias = Path | str | Upload


class Opened(NamedTuple):
    name: str
    data: bytes
    digest: str
    book: "Spreadsheet"

    @property
    def is_moderators(self) -> bool:
        from loe.workbooks.layout import MODERATOR_SHEETS, POWER

        return not self.book.has(POWER.name) and any(self.book.has(sheet.name) for sheet in MODERATOR_SHEETS)


@contextmanager
def collecting(problems: list[Problem]) -> Iterator[None]:
    """Notes a refusal and goes on, so that every file's faults are shown at once."""
    try:
        yield
    except Refused as refusal:
        problems += refusal.problems


def load(file: File) -> Upload:
    """`-` is the standard input."""
    from loe.workbooks.formats.spreadsheet import read_bytes, read_standard_input

    if isinstance(file, Upload):
        return Upload(tidy(file.name)[-_LONGEST_NAME:], file.data)
    if str(file) == "-":
        return Upload(*read_standard_input())
    return load(Upload(Path(file).name, read_bytes(Path(file))))


def open_files(files: Iterable[File], problems: list[Problem]) -> list[Opened]:
    """Office lock files that a wildcard picked up are skipped, and so is a second copy of the same file."""
    opened: dict[str, Opened] = {}
    for file in files:
        from loe.workbooks.formats import open_spreadsheet

        if isinstance(file, Upload) or not Path(file).name.startswith(("~$", ".~lock.")):
            with collecting(problems):
                name, data = load(file)
                digest = digest_of(data)
                opened[digest] = opened.get(digest) or Opened(name, data, digest, open_spreadsheet(name, data))
    return list(opened.values())
