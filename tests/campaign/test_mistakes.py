"""Undo and void."""

import pytest

from tests.support.messages import mentions
from tests.support.play import codes
from tests.support.table import BARGAIN, spend

SPARK = {"Action": "cast", "Mage": "Choir", "Magic": "Destruction 2", "Quantity": 2}
COMET = {"Action": "prepare", "Mage": "Ysolde", "Magic": "Destruction 4", "AoE": "II", "Name": "Comet"}
"""1 High Magic + class II − 1 free = 2 Ether."""


def void(table, row, turn="Y1 M1", exits=0):
    return table.run("void", "Vael", "--turn", turn, "--row", row, "--reason", "A slip", exits=exits)


def test_undo_keeps_orders_rulings_and_events_so_that_the_month_runs_again_the_same(table):
    table.submit(Vael=[BARGAIN, SPARK], Osk=[spend(1)])
    table.run("rule", table.questions()[0]["id"], "approve", "--reason", "Agreed")
    table.event("Vael", "lose", "Guard", "batch 1", "--after-orders")
    before, first, after = table.run("status"), table.run("turn"), table.run("status")
    assert table.run("undo")["month"] == 1
    assert table.run("status") == before
    assert table.run("turn") == first
    assert table.run("status") == after


def test_two_undos_go_back_two_months_and_keep_the_orders_of_both(table):
    table.turn(Vael=[spend(1)])
    table.turn(Vael=[spend(2)])
    assert [table.run("undo")["month"] for _ in range(2)] == [2, 1]
    assert codes(table.run("undo", exits=1)["problems"]) == ["nothing-to-undo"]
    table.turn(Vael=[spend(10)])
    assert table.turn()["balances"]["Vael"]["Ether"] == 40 - 10 - 2
    assert table.run("audit", "--replay")["problems"] == []


def test_undo_names_the_later_acts_that_it_would_lose(table):
    table.turn()
    table.run("adjust", "Vael", "--add", "5 Ether", "--reason", "Salvage")
    table.event("Osk", "kill", "Nuala")
    salvage, death = table.run("undo", exits=1)["problems"]
    assert ("5 Ether" in salvage["message"], "Nuala" in death["message"]) == (True, True)
    assert table.ether() == 45

    assert codes(table.run("undo", "--discard-later")["warnings"]) == ["discarded"] * 2
    assert (table.ether(), table.power("Osk")["mages"]["Nuala"]["status"]) == (40, "active")


def test_undo_of_a_named_month_takes_back_no_other(table):
    table.turn()
    table.turn()
    table.run("undo", "--turn", "Y1 M2")
    assert codes(table.run("undo", "--turn", "Y1 M2", exits=1)["problems"]) == ["wrong-turn"]


@pytest.mark.workbooks
def test_a_workbook_from_a_run_that_was_undone_is_superseded(table):
    stale = table.fill(table.turn()["workbooks"]["Osk"], Orders=[spend(1)])
    table.run("undo")
    table.turn()
    assert codes(table.run("submit", stale, exits=1)["problems"]) == ["superseded"]
    assert table.run("submit", stale, "--again")["orders"][0]["status"] == "done"


def test_void_returns_the_cost_removes_what_remains_and_lists_what_relied_on_it(table):
    table.turn(Vael=[spend(1), COMET | {"Quantity": 2}], Osk=[spend(3)])
    table.turn(Vael=[spend(1), {"Action": "use", "Mage": "Ysolde", "Name": "Comet"}])
    osk = table.power("Osk")
    [dependent] = void(table, 3)["dependents"]
    assert dependent.startswith("Vael, Y1 M2 order 2")
    assert (table.ether(), table.castings()) == (40 - 1 - 1, ["Sunfall", "Haste"])
    assert table.power("Osk") == osk
    assert codes(void(table, 3, exits=1)["problems"]) == ["already-void"]
    assert table.run("audit", "--replay")["problems"] == []


def test_voiding_one_side_of_a_trade_reverses_both(table):
    table.turn(
        Vael=[{"Action": "trade", "Target": "Osk", "Amount": "6 Ether", "For": "2 Geodes"}],
        Osk=[{"Action": "trade", "Target": "Vael", "Amount": "2 Geodes", "For": "6 Ether"}],
    )
    assert (table.ether(), table.ether("Osk")) == (34, 46)
    void(table, 2)
    assert (table.ether(), table.ether("Osk"), table.power("Osk")["balances"]["Geodes"]) == (40, 40, 5)


def test_only_an_order_that_ran_can_be_voided(table):
    table.turn(Vael=[spend(41)])
    refused, absent = (void(table, row, exits=1)["problems"][0] for row in (2, 3))
    assert codes([refused, absent]) == ["unknown-order"] * 2
    assert mentions(refused["message"], "2", "refused")
    assert mentions(absent["message"], "3", "exist")
    assert codes(void(table, 2, "Y1 M2", exits=1)["problems"]) == ["wrong-turn"]
