"""Workbooks that are shared out between processes."""

from loe.campaign.folder import Folder
from loe.campaign.publishing.gathering import pending_files
from loe.campaign.publishing.pool import POWERS_PER_WORKER, WorkbookPool


def test_each_power_gets_its_own_workbook_whoever_writes_it(table):
    with Folder(table.folder).unit_of_work() as uow:
        both = pending_files(uow, uow.world.playing).powers
    alone = list(WorkbookPool().workbooks(both))
    with WorkbookPool(cores=2) as pool:
        assert list(pool.workbooks(both * POWERS_PER_WORKER)) == alone * POWERS_PER_WORKER
