"""An ordinary month: receipts, the turn, the news, house rules and exit statuses."""

import re
from pathlib import Path

import pytest

from loe.cli import main
from scripts.forms import workbook
from tests.support.messages import mentions
from tests.support.play import codes
from tests.support.table import BARGAIN, VAEL, Table, spend

TWO_LONG_SPELLS = [{"Action": "prepare", "Mage": "Ysolde", "Magic": "Destruction 4 + Movement 2"}] * 2


@pytest.mark.workbooks
def test_a_quiet_month_is_one_command_on_the_returned_workbooks(table):
    returned = [table.fill(table.form(name), Orders=[spend(2), spend(99)]) for name in ("Vael", "Osk")]
    month = table.run("turn", *returned)
    assert [order["status"] for order in month["orders"]] == ["done", "refused"] * 2
    assert {name: Path(path) for name, path in month["workbooks"].items()} == {
        name: table.form(name) for name in ("Vael", "Osk")
    }
    assert (table.ether(), table.ether("Osk")) == (38, 38)


def test_a_receipt_gives_each_rows_fate_and_nothing_of_another_power(table):
    receipts = table.submit(Vael=[spend(2), spend(99), BARGAIN], Osk=[spend(7)])["receipts"]
    for told in (
        "Receipt for Vael, Y1 M1",
        "Row 2 (order 1): spend 2 Ether: done",
        "Row 3 (order 2): spend 99 Ether: refused",
        "to rule on",
    ):
        assert told in receipts["Vael"]
    assert "Osk" not in receipts["Vael"]
    assert "Ysolde" not in receipts["Osk"]
    assert table.ether() == 40


def test_a_later_file_replaces_an_earlier(table):
    table.submit(Vael=[spend(2)])
    assert table.turn(Vael=[spend(3)])["balances"]["Vael"]["Ether"] == 37


def test_a_named_turn_runs_once_however_often_it_is_asked_for(table):
    table.run("turn", "--turn", "Y1 M1", "--allow-missing")
    assert codes(table.run("turn", "--turn", "Y1 M1", "--allow-missing", exits=1)["problems"]) == ["wrong-turn"]


def test_a_dry_run_goes_ahead_regardless_shows_odds_and_changes_nothing(table):
    file = table.orders("Vael", [BARGAIN, {"Action": "cast", "Mage": "Choir 1", "Magic": "Destruction 1"}])
    before = table.entries()
    month = table.run("turn", file, "--dry-run")
    assert [order["status"] for order in month["orders"]] == ["ruling", "done"]
    assert set(codes(month["warnings"])) == {"missing-orders", "ruling-open"}
    [release] = month["releases"]
    assert (release["dice"], release["odds"]["failure"]) == ([], "1/10")  # d20 + 8 against DC 11
    assert table.entries() == before


def test_the_news_holds_only_what_every_power_may_know(table):
    assert codes(table.run("news", exits=1)["problems"]) == ["wrong-turn"]
    table.turn()
    table.run("announce", "A comet is seen.")
    table.event("Vael", "kill", "Choir 1")
    month = table.turn(Vael=[{"Action": "use", "Mage": "Ysolde", "Name": "Sunfall"}, spend(2)])
    items = ["A comet is seen.", "In play: Osk and Vael.", "Orders are open for Y1 M3."]
    bbcode = "\n".join(["[b]game: the news of Y1 M2[/b]", "[list]", *(f"[*]{item}" for item in items), "[/list]\n"])
    markdown = "\n".join(["## game: the news of Y1 M2\n", *(f"- {item}" for item in items), ""])
    texts = [table.run("news")["text"], table.run("news", "--format", "markdown")["text"]]
    stamp = r"\s*\S*Ledger\S*: campaign \w+, entry \d+, hash \w+\. [\w' ]+\. No corrections this month\.\n"
    assert re.fullmatch(re.escape(bbcode) + stamp, texts[0]) and re.fullmatch(re.escape(markdown) + stamp, texts[1])
    assert {Path(path).read_text("utf-8") for path in month["news"]} == set(texts)
    assert any(mentions(item, "Vael", "joined") for item in table.run("news", "--turn", "Y1 M1")["items"])


def test_the_deadline_is_shown_until_the_month_is_run(table):
    table.run("deadline", "Sunday 20:00")
    assert mentions(table.say("status"), "Y1 M1", "open", "Sunday 20:00")
    table.turn()
    assert not table.run("status")["deadline"]


def test_a_house_rule_can_be_set_at_the_start(tmp_path):
    table = Table(tmp_path / "game", "--set", "one_preparation_at_a_time=false")
    table.run("import", table.file(workbook("Vael", **VAEL)))
    assert [order["status"] for order in table.submit(Vael=TWO_LONG_SPELLS)["orders"]] == ["started"] * 2


def test_a_house_rule_changed_in_the_file_holds_from_then_on_and_the_past_still_replays(table):
    assert [order["status"] for order in table.turn(Vael=TWO_LONG_SPELLS)["orders"]] == ["started", "refused"]
    toml = table.folder / "campaign.toml"
    toml.write_text(toml.read_text("utf-8").replace("at_a_time = true", "at_a_time = false"), "utf-8")
    assert [order["status"] for order in table.turn(Vael=TWO_LONG_SPELLS)["orders"]] == ["started"] * 2
    assert table.run("audit", "--replay")["problems"] == []


def test_a_misspelt_house_rule_is_refused_with_what_was_meant(table, loe, tmp_path):
    [problem] = loe("init", tmp_path / "new", "--set", "unit_upkep=off", exits=1)["problems"]
    assert "unit_upkeep" in problem["message"]
    assert not (tmp_path / "new").exists()

    toml = table.folder / "campaign.toml"
    toml.write_text(toml.read_text("utf-8").replace("unit_upkeep =", "unit_upkep ="), "utf-8")
    assert "unit_upkeep" in table.run("status", exits=1)["problems"][0]["message"]


@pytest.mark.parametrize(
    "command",
    [
        ["adjust", "Vael", "--reason", "No amount"],
        ["adjust", "Vael", "--add", "1 Ether"],
        ["place", "Spire", "--reason", "No change"],
        ["event", "Vael", "move", "Choir", "Grey", "Ford", "--reason", "No quotes"],
        ["void", "Vael", "--reason", "No row"],
    ],
)
def test_wrong_usage_exits_with_2(table, command):
    with pytest.raises(SystemExit) as stop:
        main(["-C", str(table.folder), *command])
    assert stop.value.code == 2


def test_a_refusal_goes_to_standard_error_and_exits_with_1(table, capsys):
    with pytest.raises(SystemExit) as stop:
        main(["-C", str(table.folder), "turn"])
    printed = capsys.readouterr()
    assert (stop.value.code, printed.out) == (1, "")
    assert mentions(printed.err, "Vael", "no orders")
