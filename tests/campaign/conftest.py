from pathlib import Path

import pytest

from scripts.forms import workbook
from tests.support.table import OSK, VAEL, Table


@pytest.fixture(autouse=True)
def _skip_unread_workbooks(request, monkeypatch):
    """Most tests here never open a power's workbook, and writing them took half their time."""
    if request.path.parent == Path(__file__).parent and not request.node.get_closest_marker("workbooks"):
        monkeypatch.setattr(
            "loe.workbooks.write.power_workbook", lambda data: b"Add @pytest.mark.workbooks to the test"
        )


@pytest.fixture(scope="session")
def founded(tmp_path_factory):
    table = Table(tmp_path_factory.mktemp("founded") / "game")
    table.run("import", table.file(workbook("Vael", **VAEL)), table.file(workbook("Osk", **OSK)))
    return table


@pytest.fixture
def table(founded, tmp_path):
    """Vael and Osk at the start of Y1 M1, with 40 Ether each and no income."""
    return founded.copied_into(tmp_path)
