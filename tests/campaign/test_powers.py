"""Changing a power: updates, proposals, the New Year, and powers that pass, are renamed or retire."""

import pytest

from scripts.forms import workbook
from tests.support.messages import mentions
from tests.support.play import codes
from tests.support.table import OSK, VAEL, Table, spend, words

UPDATE = {
    "Budget": [{"Resource": "Ether", "Balance": 99, "Monthly income": 3}],
    "Mages": """
        | Name  | Rank   | Magic         | Count |
        | Choir | Master | Destruction 3 | 2     |
        | Pell  | Adept  | Mental 2      |       |
    """,
    "Units": [{"Name": "Guard", "Kind": "technological", "Base cost": 1, "Advancement": 3, "Batches": 9}],
}


def test_an_update_shows_and_applies_differences_but_never_a_balance_a_count_or_a_removal(table):
    table.turn()
    file = table.file(workbook("Vael", **UPDATE))
    shown = table.run("import", file, "--update", "--dry-run")["powers"]["Vael"]["changes"]
    assert len(shown) == 4
    assert "Pell" not in table.power("Vael")["mages"]

    done = table.run("import", file, "--update", "--reason", "A year of study")
    assert (done["powers"]["Vael"]["changes"], codes(done["warnings"])) == (shown, ["not-updated"] * 2)
    vael = table.power("Vael")
    ranks = {name: mage["rank"] for name, mage in vael["mages"].items()}
    assert ranks == {"Ysolde": "Oracle", "Choir 1": "Master", "Choir 2": "Master", "Pell": "Adept"}
    assert (vael["balances"]["Ether"], vael["units"]) == (40, {"Guard": 3, "Imps": 0})
    assert table.run("import", file, "--update")["powers"]["Vael"]["changes"] == []
    assert table.turn()["balances"]["Vael"]["Ether"] == 40 + 3


def test_an_import_and_an_update_are_not_taken_for_each_other(table):
    assert codes(table.run("import", table.file(workbook("Osk", **OSK)), exits=1)["problems"]) == ["duplicate-name"]
    stranger = table.file(workbook("Tarn", **OSK))
    assert codes(table.run("import", stranger, "--update", exits=1)["problems"]) == ["unknown-power"]


@pytest.mark.workbooks
def test_a_players_edits_are_proposals_to_accept_one_by_one(table):
    edits = ("Mages", "Nuala", {"Rank": "Oracle"}), ("Budget", "Ether", {"Monthly income": 2, "Balance": 400})
    receipt = table.run("submit", table.fill(table.form("Osk"), *edits))
    assert "ledger-stands" in codes(receipt["warnings"])
    assert set(codes(table.run("turn", "--allow-missing", exits=1)["problems"])) == {"ruling-open"}

    for question in table.questions():
        table.run("rule", question["id"], "deny" if "Oracle" in question["facts"] else "approve", "--reason", "Fair")
    table.turn()
    assert (table.ether("Osk"), table.power("Osk")["mages"]["Nuala"]["rank"]) == (40 + 2, "Master")


@pytest.mark.workbooks
def test_a_workbook_from_before_an_event_does_not_propose_to_reverse_it(table):
    form = table.fill(table.form("Osk"), Orders=[spend(1)])
    table.event("Osk", "promote", "Nuala", "Archmage")
    assert table.run("submit", form)["questions"] == []


@pytest.mark.workbooks
def test_the_workbook_after_m12_asks_for_new_figures_and_m1_warns_of_those_unconfirmed(tmp_path):
    table = Table(tmp_path / "game", "--start", "Y1 M12")
    table.run("import", table.file(workbook("Vael", **VAEL)), table.file(workbook("Osk", **OSK)))
    assert "A new year begins" in words(table.turn()["workbooks"]["Osk"])
    table.run("submit", table.fill(table.form("Osk"), ("Budget", "Ether", {"Yearly income": 30})))
    table.run("rule", table.questions()[0]["id"], "approve", "--reason", "New mines")

    first = table.turn()
    assert first["balances"]["Osk"]["Ether"] == 40 + 30
    assert [warning["message"].split(":")[0] for warning in first["warnings"]] == ["Vael"]


def test_a_pass_excuses_one_power_for_one_month_and_its_standing_orders_run(table):
    table.turn(Vael=[spend(2) | {"Repeat": "monthly"}])
    table.run("pass", "Vael", "--reason", "On holiday")
    [problem] = table.run("turn", exits=1)["problems"]
    assert problem["code"] == "missing-orders"
    assert mentions(problem["message"], "Osk")
    assert table.run("turn", table.orders("Osk"))["balances"]["Vael"]["Ether"] == 40 - 2 - 2
    assert table.run("status")["missing"] == ["Osk", "Vael"]


@pytest.mark.workbooks
def test_a_renamed_power_still_answers_to_its_old_name(table):
    old_form = table.fill(table.form("Osk"), Orders=[spend(1)])
    table.event("Osk", "rename", "Sky League")
    table.run("submit", old_form)
    month = table.turn(Vael=[{"Action": "give", "Target": "Osk", "Amount": "5 Ether"}])
    assert month["balances"]["Sky League"]["Ether"] == 40 - 1 + 5
    assert "another power" in table.event("Vael", "rename", "Osk", exits=1)["problems"][0]["message"]


@pytest.mark.parametrize("already_sent", [False, True])
def test_a_retired_power_is_not_waited_for_and_keeps_its_books(table, already_sent):
    if already_sent:
        table.submit(Osk=[spend(1)])
    table.event("Osk", "retire")
    month = table.run("turn", table.orders("Vael", [{"Action": "give", "Target": "Osk", "Amount": "5 Ether"}]))
    assert [codes(order["problems"]) for order in month["orders"]] == [["unknown-power"]]
    assert codes(table.run("submit", table.orders("Osk"), exits=1)["problems"]) == ["unknown-power"]
    assert table.run("status")["retired"] == ["Osk"]
    assert table.run("audit", "--replay")["problems"] == []
