"""Opening the files that a command is given, and checking that each belongs to this campaign and this month."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from loe.campaign.unit_of_work import UnitOfWork
from loe.ledger.chain import digest_of
from loe.reports.data import Stamp
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem, Refused
from loe.rules.rows import Row
from loe.rules.text import tidy

if TYPE_CHECKING:
    from loe.workbooks.formats import Spreadsheet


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


@contextmanager
def collecting(problems: list[Problem]) -> Iterator[None]:
    """Notes a refusal and goes on, so that every file's faults are shown at once."""
    try:
        yield
    except Refused as refusal:
        problems += refusal.problems


def load(file: File) -> Upload:
    from loe.workbooks.formats import read_bytes

    name, data = file if isinstance(file, Upload) else (Path(file).name, read_bytes(Path(file)))
    return Upload(tidy(name)[-200:], data)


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


def check_turn(uow: UnitOfWork, row: Row, turn: int | None) -> list[Problem]:
    if turn is None or turn == uow.world.turn:
        return []
    now = show_turn(uow.world.turn)
    fate = "has been run" if uow.journal.run_of(turn) else "is not open"
    message = (
        f"this workbook is for {show_turn(turn)}, which {fate}; the open turn is {now}, so use the workbook for {now}"
    )
    return [row.locate(Problem("wrong-turn", message, "Turn"))]


def check_stamp(uow: UnitOfWork, row: Row, stamp: Stamp | None, *, again: bool = False) -> list[Problem]:
    if stamp and stamp.campaign != uow.journal.identity:
        code, message = "wrong-turn", "this workbook is from another campaign; use the one that this campaign wrote"
    elif stamp and not again and (uow.journal.is_undone(stamp.entry) or not is_known(uow, stamp)):
        code, message = (
            "superseded",
            "this workbook is from a run that was undone; copy its rows into the current workbook, "
            "or have the moderator take it as it is with --again",
        )
    else:
        return []
    return [row.locate(Problem(code, message, "Ledger"))]


def is_known(uow: UnitOfWork, stamp: Stamp) -> bool:
    return stamp.campaign == uow.journal.identity and uow.journal.hash_of(stamp.entry) == stamp.hash
