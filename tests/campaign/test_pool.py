"""Workbooks that are shared out between processes."""

from loe.campaign.folder import Folder
from loe.campaign.publication import pending_files
from loe.campaign.workers import POWERS_PER_WORKER, WorkbookPool


def test_each_power_gets_its_own_workbook_whoever_writes_it(table):
    table.join("Tarn", Mages=[{"Name": "Bram", "Rank": "Adept", "Magic": "Destruction 2", "Module": "residue"}])
    table.submit(Tarn=[{"Action": "cast", "Mage": "Bram", "Magic": "Destruction 1", "Name": "Zap", "Phase": "dawn"}])
    table.run("settle", "dawn")
    table.event("Tarn", "overrule", "Zap", "calamity")
    with Folder(table.folder).unit_of_work() as uow:
        powers = pending_files(uow, uow.world.playing).powers
    assert any(data.corrections for data in powers)
    alone = list(WorkbookPool().workbooks(powers))
    with WorkbookPool(cores=2) as pool:
        assert list(pool.workbooks(powers * POWERS_PER_WORKER)) == alone * POWERS_PER_WORKER
