from copy import copy
from shutil import copytree

import pytest

from scripts.forms import workbook
from tests.support.table import OSK, VAEL, Table


@pytest.fixture(scope="session")
def founded(tmp_path_factory):
    table = Table(tmp_path_factory.mktemp("founded") / "game")
    table.run("import", table.file(workbook("Vael", **VAEL)), table.file(workbook("Osk", **OSK)))
    return table


@pytest.fixture
def table(founded, tmp_path):
    """Vael and Osk at the start of Y1 M1, with 40 Ether each and no income."""
    table = copy(founded)
    table.folder = copytree(founded.folder, tmp_path / "game")
    return table
