"""Reading the books: statements, budgets, the trail of geodes, a workbook's audit, exports and pandas frames."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from loe.campaign.books.exports import PostingRow, export_budgets, export_ledger, posting_rows
from loe.campaign.books.statements import Budgets, GeodeTrail, whole_statement
from loe.campaign.folder import Folder
from loe.campaign.publication import pending_files, publish, workbook_data
from loe.campaign.services.intake import parse_argument
from loe.reports.forecast import Forecast
from loe.reports.statement import Statement
from loe.reports.summary import forecast_with_recap
from loe.rules.calendar import parse_turn, show_turn
from loe.rules.problems import Problem, Refused, refuse_if
from loe.workbooks.audit.findings import Comparison, own_resource
from loe.workbooks.read.spreadsheet import File, open_file

if TYPE_CHECKING:
    import pandas

__all__ = ["Books", "Budgets", "Comparison", "GeodeTrail", "Statement"]


class Books:
    """A campaign's books, as `Campaign.books` gives them. Nothing here changes the ledger.

    Entries that an undo took back, and the reversals that did it, are left out unless `undone` asks for them.
    """

    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    def frame(self, *, power: str = "", undone: bool = False) -> "pandas.DataFrame":
        """Return a pandas frame with one row for each posting, whose amount is an exact Decimal."""
        import pandas

        with self._folder.unit_of_work() as uow:
            rows = posting_rows(uow, uow.power(power, retired_too=True) if power else None, undone=undone)
            frame = pandas.DataFrame(rows, columns=PostingRow._fields)
        return frame.astype(dict.fromkeys(("entry", "year", "month", "reverses"), "int64") | {"undone": "bool"})

    def statement(self, power: str, *, resource: str = "", since: str = "", until: str = "") -> Statement:
        """A power's entries with running balances. The months, as in "Y1 M3", are both included; blank means all."""
        with self._folder.unit_of_work() as uow:
            owner = uow.power(power, retired_too=True)
            whole = whole_statement(uow, owner)
        now = whole.until
        read_turn = partial(parse_argument, partial(parse_turn, now=now))
        name = parse_argument(partial(own_resource, owner), resource) if resource else ""
        last = min(now, read_turn(until)) if until else now
        first = read_turn(since) if since else min(whole.since, last)
        if first > last:
            end = "the open turn" if last == now else "the statement's last month"
            raise Refused(Problem("wrong-turn", f"{show_turn(first)} is after {end}, {show_turn(last)}; start earlier"))
        return whole.between(first, last, name)

    def budgets(self, *, power: str = "", year: int | str | None = None) -> Budgets:
        """A year by month, the open one by default; with `year="all"`, all years side by side.

        With no `power` it has every power's, so it is for the moderator alone.
        """
        with self._folder.unit_of_work() as uow:
            return Budgets(uow, power, year)

    def forecast(self, power: str) -> Forecast:
        """A power's orders played ahead, with the recap of its past from which its report is made."""
        with self._folder.unit_of_work() as uow:
            return forecast_with_recap(workbook_data(uow, uow.power(power, retired_too=True)))

    def budget_frame(self, *, power: str = "", year: int | str | None = None) -> "pandas.DataFrame":
        """Return a pandas frame with one row for each line of those budgets, whose figures are exact Decimals."""
        return self.budgets(power=power, year=year).frame()

    def export_budgets(self, out: Path | str | None = None, *, power: str = "", year: int | str | None = None) -> Path:
        """Writes that frame as CSV: to the file or folder `out`, or else under `exports`."""
        return export_budgets(self._folder, Path(out) if out else None, power, year)

    def geodes(self) -> GeodeTrail:
        """Where every geode came from and went. It shows all powers, so it is for the moderator alone."""
        with self._folder.unit_of_work() as uow:
            return GeodeTrail(uow)

    def compare(self, file: File, *, power: str = "") -> Comparison:
        """Set a workbook, or a `power`'s own budget, beside the ledger. `Campaign.audit` checks the ledger itself."""
        from loe.campaign.books.workbook_audit import compare

        book = open_file(file)
        with self._folder.unit_of_work() as uow:
            return compare(uow, book, power)

    def export(self, format: str, out: Path | str | None = None, *, power: str = "", undone: bool = False) -> Path:
        """Writes the ledger as csv, ledger or beancount: to the file or folder `out`, or else under `exports`."""
        return export_ledger(self._folder, format, Path(out) if out else None, power, undone=undone)

    def workbook(self, power: str, out: Path | str | None = None) -> Path:
        """Writes one power's workbook again: into the folder `out`, or where a turn puts it."""
        with self._folder.unit_of_work() as uow:
            owner = uow.power(power, retired_too=True)
            pending = pending_files(uow, [owner])
        written = publish(self._folder, pending, lambda what, done, total: None, Path(out) if out else None)
        refuse_if(written.failures)
        return written.workbooks[owner.name]
