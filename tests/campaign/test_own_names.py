"""A player's own tab may have the name of a sheet that loe did not always have."""

import pytest

from loe.rules.sheet_names import STATE
from loe.workbooks.read.spreadsheet import open_spreadsheet
from scripts.forms import workbook
from tests.support.edits import load
from tests.support.layouts import book
from tests.support.own_sheets import add_sheet, opened, play, saved
from tests.support.play import codes
from tests.support.table import OSK, spend

pytestmark = pytest.mark.workbooks


@pytest.mark.parametrize("first", ["Crown Jewels", "Ether: 900"])
def test_with_no_catalogue_an_assets_tab_is_pointed_out_and_kept(table, first):
    sent = load(workbook("Karsk", **OSK))
    add_sheet(sent, "Assets", A1=first)
    assert "no-catalogue" in codes(table.run("import", saved(table, sent))["warnings"])
    assert table.ether("Karsk") == 40
    assert load(table.form("Karsk"))["My Assets"]["A1"].value == first


def test_such_tabs_come_back_from_a_returned_workbook(table):
    sent = opened(table, [spend(3)])
    for title in ("Assets", "Asset list", "Catalogue"):
        add_sheet(sent, title, A1=f"all about {title}")
    returned = play(table, saved(table, sent))
    kept = [returned[title]["A1"].value for title in ("My Assets", "Asset list", "My Catalogue")]
    assert kept == ["all about Assets", "all about Asset list", "all about Catalogue"]


def test_the_released_version_wrote_none_of_them():
    tabs = {title: {"A1": [["mine"]]} for title in ("Assets", "Catalogue", "Forces")}
    data = book(**tabs, **{STATE: {"A1": [["a heading"]]}})
    assert open_spreadsheet("Vael.xlsx", data).own_sheets == list(tabs)
