"""The ledger as one flat table, for pandas and for CSV."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, NamedTuple, TextIO

from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.model.power import Power
from loe.engine.model.records import Line
from loe.rules.calendar import month_of, year_of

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


def named_lines(uow: UnitOfWork, power: Power | None, *, undone: bool) -> Iterator[tuple[str, Line]]:
    """Yield each entry with its power's present name, or the name that it had if an undo took back its import."""
    names = {id: each.name for id, each in uow.world.powers.items()}
    for line in uow.journal.lines(power=power.id if power else None, undone=undone):
        if (id := line.entry.power) not in names:
            names[id] = uow.world_at(uow.journal.seals(after=line.number)[0].number).powers[id].name
        yield names[id], line


def posting_rows(uow: UnitOfWork, power: Power | None, *, undone: bool) -> Iterator[PostingRow]:
    """Yield a row for each posting of the power, or of all powers."""
    for name, line in named_lines(uow, power, undone=undone):
        entry = line.entry
        is_undone = undone and uow.journal.is_undone(line.number)
        for posting in entry.postings:
            yield PostingRow(
                entry=line.number,
                year=year_of(entry.turn),
                month=month_of(entry.turn),
                power=name,
                account=posting.account.value,
                resource=posting.resource,
                amount=posting.amount,
                memo=entry.memo,
                cause=entry.cause,
                working=entry.working,
                order=entry.order,
                reverses=entry.reverses,
                undone=is_undone,
            )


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
