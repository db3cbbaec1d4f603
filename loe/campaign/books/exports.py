"""Tables for pandas, and exports. Each export appears whole or not at all, and replaces only an earlier export."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TextIO

from loe.campaign.books.journals import HEADING, Beancount, JournalWriter, Ledger
from loe.campaign.books.statements import LABELS, budgets_of, named_lines
from loe.campaign.folder import Folder, drafting, writing
from loe.campaign.publication import file_names, month_tag
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.model.power import Power
from loe.ledger.database import DATABASE
from loe.rules.calendar import month_of, year_of
from loe.rules.problems import Problem, Refused
from loe.rules.text import unknown

if TYPE_CHECKING:
    import pandas


_FORMULA = re.compile(r"(?:^|(?<=;))(?=\s*[-=+@])")
"""Where a spreadsheet would start a formula. In much of the world, Excel begins a new cell at any semicolon."""


class PostingRow(NamedTuple):
    """One posting with the facts of its entry: a row of the frame and of the CSV file."""

    entry: int
    year: int
    month: int
    power: str
    account: str
    resource: str
    amount: Decimal
    memo: str
    cause: str
    working: str
    order: str
    reverses: int
    undone: bool


def csv_heading(columns: Sequence[str]) -> str:
    """Return a CSV file's first line, after the byte order mark that makes Excel read it as UTF-8."""
    return f"\ufeff{','.join(columns)}"


def posting_rows(uow: UnitOfWork, power: Power | None, *, undone: bool) -> Iterator[PostingRow]:
    """Yield a row for each posting of the power, or of all powers."""
    for name, line in named_lines(uow, power, undone=undone):
        entry = line.entry
        when = (line.number, year_of(entry.turn), month_of(entry.turn))
        words = (entry.memo, entry.cause, entry.working, entry.order)
        is_undone = undone and uow.journal.is_undone(line.number)
        for each in entry.postings:
            move = (each.account.value, each.resource, each.amount)
            yield PostingRow(*when, name, *move, *words, entry.reverses, is_undone)


def posting_frame(uow: UnitOfWork, power: Power | None, *, undone: bool) -> "pandas.DataFrame":
    """Return those rows as a pandas frame."""
    import pandas

    frame = pandas.DataFrame(posting_rows(uow, power, undone=undone), columns=PostingRow._fields)
    return frame.astype(dict.fromkeys(("entry", "year", "month", "reverses"), "int64") | {"undone": "bool"})


def write_csv(file: TextIO, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a table as CSV. Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    file.write(f"{csv_heading(columns)}\r\n")
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        writer.writerow([_FORMULA.sub("'", cell) if isinstance(cell, str) else cell for cell in row])


_DIALECTS: dict[str, Ledger | Beancount] = {"ledger": Ledger(), "beancount": Beancount()}
_FORMATS = ("csv", *_DIALECTS)
_HEADINGS = tuple(text.encode() for text in (HEADING, csv_heading(PostingRow._fields), csv_heading(LABELS)))
"""How each kind of export begins."""


def export_ledger(folder: Folder, format: str, out: Path | None, name: str, *, undone: bool) -> Path:
    """Write the ledger, or the named power's part of it, as CSV or as a journal."""
    if format not in _FORMATS:
        raise Refused(Problem("unreadable", unknown("format", format, _FORMATS)))
    with folder.unit_of_work() as uow:
        power = uow.power(name, retired_too=True) if name else None
        path = _path(uow, folder, out, power, "ledger", format)
        with _exporting(folder, path) as file:
            if format == "csv":
                write_csv(file, PostingRow._fields, posting_rows(uow, power, undone=undone))
            else:
                JournalWriter(uow, _DIALECTS[format], power, undone=undone).write(file)
    return path


def export_budgets(folder: Folder, out: Path | None, name: str, year: int | str | None) -> Path:
    """Write budgets as CSV."""
    with folder.unit_of_work() as uow:
        budgets = budgets_of(uow, name, year)
        power = uow.power(name, retired_too=True) if name else None
        subject = f"budget-for-Y{budgets.year}" if budgets.year else "budget-by-year"
        path = _path(uow, folder, out, power, subject, "csv")
    with _exporting(folder, path) as file:
        write_csv(file, budgets.columns, budgets.rows())
    return path


def _path(uow: UnitOfWork, folder: Folder, out: Path | None, power: Power | None, subject: str, ending: str) -> Path:
    """The file `out`, or one in that folder or in `exports` that is named for its subject, month and power."""
    name = f"{subject}-{month_tag(uow.world.turn)}.{ending}"
    if power:
        name = f"{Path(file_names(uow.world.powers.values(), uow.world.turn)[power.id]).stem}-{subject}.{ending}"
    with writing(out or folder.path):
        return out if out and not out.is_dir() else (out or folder.path / "exports") / name


@contextmanager
def _exporting(folder: Folder, path: Path) -> Iterator[TextIO]:
    """Open a draft for that path, unless it is one of the campaign's own files or any other that is no export."""
    with writing(path):
        target = path.resolve()
        if target.parent == folder.path.resolve() and target.name.casefold().startswith((DATABASE, ".")):
            message = "that name belongs to one of the campaign's own files; choose another"
            raise Refused(Problem("file-exists", message, file=str(path)))
        if target.exists() and not _is_export(target):
            message = "this file exists and is not an earlier export, so it was left alone; choose another name"
            raise Refused(Problem("file-exists", message, file=str(path)))
        with drafting(target) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            yield file


def _is_export(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(max(map(len, _HEADINGS)))
    return not start or start.startswith(_HEADINGS)
