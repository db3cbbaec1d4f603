"""What has been played is never played again, however it is respelled or resent, and a whole file replaces the rest."""

import pytest

from scripts.forms import workbook
from tests.support.play import codes
from tests.support.table import spend

DAWN = {"Action": "counter", "Mage": "Choir 1", "Phase": "Dawn"}
BLAST = {"Action": "cast", "Mage": "Ysolde", "Magic": "Destruction 3", "AoE": "III"}
"""Class III less Destruction's free class is 2 Ether."""


def send(table, *orders, flags=(), **sheets):
    return table.run("submit", table.file(workbook("Vael", Orders=orders, **sheets)), *flags)


def add(table, *orders):
    return send(table, *orders, flags=["--add"])


def spent(table):
    return 40 - table.turn()["balances"]["Vael"]["Ether"]


RESPELLINGS = [
    (spend(10), spend("10.0"), 10),
    (spend(10), {"Action": "SPEND", "Amount": "10 ether", "Note": "again", "Quantity": 1, "Vessel": "ignored"}, 10),
    ({"Action": "spend", "Amount": "2 Ether, 1 PP"}, {"Action": "spend", "Amount": "1 PP, 2 Ether"}, 2),
    (BLAST, BLAST | {"Magic": "D3", "AoE": "3", "Action": "Spell"}, 2),
    (BLAST, BLAST | {"Quantity": 1, "Month": "Y1 M1"}, 2),
]


@pytest.mark.parametrize(("first", "again", "cost"), RESPELLINGS)
def test_a_respelt_order_that_is_added_runs_once(table, first, again, cost):
    send(table, first)
    assert codes(add(table, again)["warnings"]) == ["already-ordered"]
    assert spent(table) == cost


@pytest.mark.workbooks
@pytest.mark.parametrize("flags", [(), ("--add",)])
@pytest.mark.parametrize(("first", "again", "cost"), RESPELLINGS)
def test_a_played_order_is_not_played_again_in_another_spelling(table, first, again, cost, flags):
    send(table, first, DAWN)
    table.run("settle", "Dawn")
    assert "already-played" not in codes(send(table, again, DAWN, flags=flags)["warnings"])
    assert table.run("export")["warnings"] == []
    assert spent(table) == cost


def test_a_refused_row_is_reported_once_when_its_columns_are_moved(table):
    send(table, {"Action": "spend", "Amount": "lots"}, DAWN)
    table.run("settle", "Dawn")
    send(table, {"Amount": "lots", "Action": "spend"}, DAWN)
    assert [order["status"] for order in table.turn()["orders"]] == ["refused", "done"]


def test_an_order_given_twice_in_one_file_runs_twice(table):
    send(table, spend(1))
    add(table, spend("1.0"), spend(1))
    assert spent(table) == 2


def test_two_spells_with_the_same_magic_are_two_orders(table):
    book = [{"Name": "Zap", "Magic": "Destruction 3"}, {"Name": "Bolt", "Magic": "Destruction 3"}]
    send(table, BLAST | {"Magic": "Zap"}, Spellbook=book)
    add(table, BLAST | {"Magic": "Bolt"})
    add(table, BLAST)
    assert spent(table) == 2 + 2


@pytest.mark.parametrize("book", [[{"Name": "Zap", "Magic": "Destruction 3"}], [{"Name": "Other", "Magic": "D1"}]])
def test_a_played_spell_is_not_played_again_when_the_spellbook_changes(table, book):
    zap = BLAST | {"Magic": "Zap"}
    send(table, zap, DAWN, Spellbook=[{"Name": "Zap", "Magic": "Destruction 2"}])
    table.run("settle", "Dawn")
    send(table, zap, DAWN, Spellbook=book)
    month = table.turn()
    assert (len(month["orders"]), len(month["releases"]), month["balances"]["Vael"]["Ether"]) == (2, 1, 40 - 2)


def test_a_new_order_may_say_what_a_played_spell_used_to_mean(table):
    zap = BLAST | {"Magic": "Zap"}
    send(table, zap, DAWN, Spellbook=[{"Name": "Zap", "Magic": "Destruction 3"}])
    table.run("settle", "Dawn")
    send(table, BLAST, zap, DAWN, Spellbook=[{"Name": "Zap", "Magic": "Destruction 2"}])
    assert spent(table) == 2 + 2


def test_a_refused_spell_runs_once_its_line_of_the_spellbook_is_mended(table):
    zap = BLAST | {"Magic": "Zap"}
    send(table, zap, DAWN, Spellbook=[{"Name": "Zap", "Magic": "Mental 3"}])
    table.run("settle", "Dawn")
    send(table, zap, DAWN, Spellbook=[{"Name": "Zap", "Magic": "Destruction 3"}])
    assert spent(table) == 2


def test_a_whole_file_replaces_what_was_added_and_posted_and_names_it(table):
    send(table, spend(1))
    add(table, spend(20))
    table.run("submit", table.file(b"Vael\nspend 5 Ether", "post.txt"))
    [warning] = send(table, spend(1), spend(10))["warnings"]
    assert "(spend 20 Ether; spend 5 Ether)" in warning["message"]
    assert spent(table) == 11


def test_a_standing_order_sent_back_in_another_spelling_is_not_called_cancelled(table):
    table.turn(Vael=[BLAST | {"Repeat": "monthly"}])
    assert table.turn(Vael=[BLAST | {"Repeat": "monthly", "Quantity": 1}])["warnings"] == []
