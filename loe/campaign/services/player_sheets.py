"""Keeping each power's own sheets and columns for its next workbook."""

from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.acts import KeepOwnWork
from loe.engine.model.power import Power
from loe.reports.player_sheets import OwnWork
from loe.rules.problems import Problem
from loe.workbooks.layout import ASSETS
from loe.workbooks.player_sheets.retention import own_work_after
from loe.workbooks.read.spreadsheet import Spreadsheet
from loe.workbooks.read.submission import with_own_records


class PlayerSheetStore:
    """Takes what one command's files hold, and stores all that has changed in one act."""

    def __init__(self, uow: UnitOfWork) -> None:
        self._uow = uow
        self._taken: dict[int, OwnWork] = {}

    def take(self, power: Power, book: Spreadsheet, *, add: bool = False, joins: bool = False) -> list[Problem]:
        """The file is one of orders, unless the power `joins` with it."""
        uow = self._uow
        kept = self._taken.get(power.id) or uow.own_work(power)
        book = book.mapped(power.mapping)
        if not joins:
            book = with_own_records(book)
        elif not uow.world.catalogue:
            book = book.with_own(ASSETS)
        self._taken[power.id], warnings = own_work_after(book, uow.world.turn, kept, add=add)
        return warnings

    def store(self) -> None:
        uow = self._uow
        if uow.rehearsal:
            return
        changed = {
            id: uow.archive.put_own_work(work, uow.world.powers[id].name)
            for id, work in self._taken.items()
            if work != uow.own_work(uow.world.powers[id])
        }
        if changed:
            uow.perform(KeepOwnWork(changed))
