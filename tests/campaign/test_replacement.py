"""Until a power has played, an update replaces it whole."""

import pytest

from loe.campaign import Campaign
from scripts.forms import workbook
from tests.support.play import codes
from tests.support.table import read, spend

MISREAD = b"Nation: Tarn\nBudget\nEther: 402\nGold: 9\nMages\nAsh, Master, Mental 3\nArmy\n1x Gulls (TL2, base 1)"
MENDED = b"Nation: Tarn\nEther: 40\nMages\nElm, Adept, Mental 2\nArmy\n4x Gulls (TL2, base 1)"


def update(table, text, **options):
    return table.run("import", "--update", table.file(text, "tarn.txt"), **options)


@pytest.mark.workbooks
def test_balances_batches_and_mages_are_replaced_and_the_books_agree(table):
    table.turn()
    table.run("import", table.file(MISREAD, "tarn.txt"))
    table.submit(Tarn=[spend(5)])
    assert update(table, MENDED)["powers"]["Tarn"]["changes"] == [
        "Budget, Ether: Balance 402 → 40",
        "Budget, Gold: removed",
        "Mages, Ash: removed",
        "Mages, Elm: added",
        "Units, Gulls: Batches 1 → 4",
    ]
    tarn = table.power("Tarn")
    assert (list(tarn["mages"]), tarn["units"], "Gold" in tarn["balances"]) == (["Elm"], {"Gulls": 4}, False)
    assert table.turn()["balances"]["Tarn"]["Ether"] == 40 - 5
    table.run("audit", "--replay")
    table.run("audit", table.form("Tarn"))
    assert read(table.form("Tarn"), "Statement")[-1]["Balance"] == 35
    assert Campaign(table.folder).status().value.joined == 3


def test_after_its_first_month_it_is_only_amended_unless_that_is_undone(table):
    table.run("import", table.file(MISREAD, "tarn.txt"))
    table.turn()
    table.run("undo")
    update(table, MENDED.replace(b"40", b"41"))
    table.turn()
    assert codes(update(table, MENDED)["warnings"]) == ["not-updated"]
    assert table.ether("Tarn") == 41


def test_an_event_is_not_lost_to_a_replacement(table):
    table.run("import", table.file(MISREAD, "tarn.txt"))
    table.event("Tarn", "kill", "Ash")
    update(table, MENDED)
    assert (table.ether("Tarn"), table.power("Tarn")["mages"]["Ash"]["status"]) == (402, "dead")


def test_a_part_of_a_power_is_refused_or_pointed_out(table):
    edit = table.file(workbook("Osk", Mages=[{"Name": "Nuala", "Upkeep": 2}]))
    assert "replaces-power" in codes(table.run("import", "--update", edit, exits=1)["problems"])
    budget = table.file(workbook("Osk", Budget=[{"Resource": "Ether", "Balance": 7}]))
    assert codes(table.run("import", "--update", budget, "--dry-run")["warnings"]) == ["replaces-power"]


def test_one_fact_changes_a_mage_or_a_design_that_has_played_and_assumes_no_kind(table):
    table.turn()
    changes = update(table, b"Nation: Vael\nYsolde, Archmage\nImps, level 3, base 1")["powers"]["Vael"]["changes"]
    assert changes == ["Mages, Ysolde: Rank Oracle → Archmage", "Units, Imps: Advancement 2 → 3"]
