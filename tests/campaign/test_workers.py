"""Jobs that are shared out between processes."""

from io import BytesIO
from multiprocessing import active_children
from zipfile import ZipFile

import pytest

from loe.campaign import Campaign, Upload
from loe.campaign.folder import Folder
from loe.campaign.publication import pending_files
from loe.campaign.services.intake import open_files, parsed_ahead
from loe.campaign.workers import JOBS_PER_CORE, Workers
from loe.formats.archive import rewritten
from loe.workbooks.layout import ORDERS
from loe.workbooks.write import workbook_or_fault
from scripts.forms import workbook
from scripts.generator import Size, grow, orders_for
from tests.support.table import spend


@pytest.mark.workbooks
def test_each_power_gets_its_own_workbook_whoever_writes_it(table):
    table.join("Tarn", Mages=[{"Name": "Bram", "Rank": "Adept", "Magic": "Destruction 2", "Module": "residue"}])
    table.submit(Tarn=[{"Action": "cast", "Mage": "Bram", "Magic": "Destruction 1", "Name": "Zap", "Phase": "dawn"}])
    table.run("settle", "dawn")
    table.event("Tarn", "overrule", "Zap", "calamity")
    with Folder(table.folder).unit_of_work() as uow:
        powers = pending_files(uow, uow.world.playing).powers
    assert any(data.corrections for data in powers)
    alone = list(map(workbook_or_fault, powers))
    jobs = powers * JOBS_PER_CORE
    assert list(Workers(cores=2).map(workbook_or_fault, jobs, len(jobs))) == alone * JOBS_PER_CORE


def test_files_that_workers_parse_give_their_own_rows_and_a_damaged_sheet_is_still_refused():
    files = [Upload(f"{n}.xlsx", workbook("Vael", Orders=[spend(n)])) for n in range(1, 2 * JOBS_PER_CORE + 1)]
    with ZipFile(BytesIO(files[0].data)) as whole:
        files[0] = Upload("cut.xlsx", rewritten(whole, {"xl/worksheets/sheet2.xml": "<worksheet"}))
    cut, *sound = parsed_ahead(open_files(files, []), Workers(cores=2))
    assert [file.grids["Orders"].lines[1].cells[2].text for file in sound] == [f"{n} Ether" for n in range(2, 9)]
    assert "damaged" in cut.table(ORDERS).problems[0].message


def test_sentences_are_the_same_from_workers_and_after_they_die_and_none_outlives_its_campaign(tmp_path):
    size = Size(2 * JOBS_PER_CORE, orders=5)
    grow(tmp_path / "game", size, 0)
    others = set(active_children())
    alone, shared = Campaign(tmp_path / "game"), Campaign(tmp_path / "game", cores=2)
    receipts = shared.submit(Upload(f"{n}.xlsx", workbook(n, Orders=orders_for(n, 0, size))) for n in size.names)
    assert [each.sentences for each in receipts] == [alone.orders(name)[0].sentences for name in size.names]
    [worker] = set(active_children()) - others
    worker.kill()
    for power in (1, 2, 3):
        pages = (game.player(power).orders(in_full=True) for game in (alone, shared))
        assert [page.subject.listed.sentences for page in pages] == [receipts[power - 1].sentences] * 2
    del shared
    assert set(active_children()) <= others
