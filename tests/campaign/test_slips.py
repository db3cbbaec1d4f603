"""What is said when a player or the moderator has probably not done what they meant to."""

from pathlib import Path

import pytest

from scripts.forms import workbook
from tests.support.edits import dump, filled, load
from tests.support.messages import mentions, suggesting
from tests.support.play import codes

BUDGET = "| Resource | Balance |\n| Ether | 20 |"
MAGES = """
| Name   | Rank   | Magic         |
| Ysolde | Master | Destruction 4 |
| Adair  | Adept  | Destruction 4 |
"""
BOLT = {"Action": "cast", "Mage": "Ysolde", "Magic": "D1"}
SPEND = {"Action": "spend", "Amount": "2 Ether"}


def start(game, *names):
    for name in names or ["Vael"]:
        game.join(name, Budget=BUDGET, Mages=MAGES)


def message(problems, code):
    [text] = [problem["message"] for problem in problems if problem["code"] == code]
    return text


@pytest.mark.workbooks
def test_a_power_to_which_nothing_happens_still_gets_each_months_order_form(game):
    start(game)
    for month in ("M02", "M03", "M04"):
        assert game.turn(Vael=[])["workbooks"]["Vael"].endswith(f"Vael-Y1-{month}.xlsx")


def test_a_file_without_a_standing_order_says_that_it_cancels_it(game):
    start(game)
    game.turn(Vael=[SPEND | {"Repeat": "monthly"}, BOLT | {"Repeat": "3"}])
    receipt = game.run("submit", game.orders("Vael", [BOLT | {"Repeat": "2"}]))
    assert "spend 2 Ether" in message(receipt["warnings"], "standing-cancelled")
    assert mentions(receipt["orders"][0]["outcome"], "repeats", "1 more month")


def test_a_held_order_with_a_misspelt_mage_is_scheduled_with_a_warning(game):
    start(game)
    [order] = game.turn(Vael=[BOLT | {"Mage": "Isolde", "Month": "Y1 M5"}])["orders"]
    assert (order["status"], order["problems"]) == ("scheduled", [])
    assert suggesting("Ysolde") in message(order["warnings"], "held-in-doubt")


def test_a_refusal_that_comes_of_taking_the_oldest_casting_says_so(game):
    start(game)
    spark = {"Mage": "Ysolde", "Name": "Spark"}
    prepare = spark | {"Action": "prepare", "Magic": "D1"}
    orders = game.turn(Vael=[prepare | {"AoE": "III"}, prepare, spark | {"Action": "use", "Mage": "Adair"}])["orders"]
    assert codes(orders[2]["problems"]) == ["aoe-over-rank"]
    assert "class 0" in message(orders[2]["warnings"], "oldest-first")


def test_an_order_for_a_proposed_mage_says_what_it_waits_for(game):
    start(game)
    mages = [{"Name": "Wren", "Rank": "Adept", "Magic": "D2"}]
    file = game.file(workbook("Vael", Mages=mages, Orders=[BOLT | {"Mage": "Wren"}]))
    assert "only proposed" in message(game.run("submit", file)["orders"][0]["problems"], "unknown-mage")


def test_a_gift_to_a_power_that_has_left_says_so(game):
    start(game, "Vael", "Oshkai")
    game.run("event", "Oshkai", "retire", "--reason", "gone")
    [order] = game.turn(Vael=[{"Action": "give", "Target": "Oshkai", "Amount": "1 Ether"}])["orders"]
    assert "has left the game" in message(order["problems"], "unknown-power")


def test_a_question_from_a_dry_run_can_be_answered_before_its_file_is_submitted(game):
    start(game)
    file = game.orders("Vael", [BOLT | {"Range": "Far"}])
    [question] = game.run("turn", file, "--dry-run")["questions"]
    game.run("rule", question["id"], "approve", "--reason", "from a tower")
    assert game.run("turn", file)["orders"][0]["status"] == "done"


def test_an_adjustment_that_leaves_arrears_is_pointed_out(game):
    start(game)
    answer = game.run("adjust", "Vael", "--remove", "500 Ether", "--reason", "a slip")
    assert "480 Ether" in message(answer["warnings"], "arrears")


def test_a_counter_in_a_misspelt_phase_is_pointed_out_to_the_moderator_alone(game):
    start(game, "Vael", "Oshkai")
    game.run("submit", game.orders("Vael", [BOLT | {"Phase": "Salt dawn"}]))
    receipt = game.run("submit", game.orders("Oshkai", [{"Action": "counter", "Mage": "Adair", "Phase": "Salt dwan"}]))
    assert "salt dawn" not in str(receipt).lower()
    assert "'salt dawn'" in message(game.run("turn", "--dry-run")["warnings"], "similar-phase").lower()


def test_a_battle_file_sent_without_add_names_the_orders_that_it_drops(game):
    start(game)
    game.run("submit", game.orders("Vael", [BOLT | {"Phase": "dawn"}, SPEND]))
    game.run("settle", "dawn")
    receipt = game.run("submit", game.orders("Vael", [BOLT | {"Phase": "dusk"}]))
    assert mentions(message(receipt["warnings"], "replaced"), "1 order", "spend 2 Ether")


def test_a_battle_file_with_the_name_of_the_months_file_is_told_apart(game):
    start(game)
    game.run("submit", game.file(workbook("Vael", Orders=[SPEND]), "Vael.xlsx"))
    receipt = game.run("submit", "--add", game.file(workbook("Vael", Orders=[BOLT | {"Phase": "dusk"}]), "Vael.xlsx"))
    assert [(order["file"], order["row"]) for order in receipt["orders"]] == [("Vael.xlsx", 2), ("Vael.xlsx (2)", 2)]


@pytest.mark.workbooks
def test_a_check_says_when_its_odds_assume_a_weave_that_the_power_cannot_know(game):
    game.join("Vael", Mages=[{"Name": "Ysolde", "Rank": "Master", "Magic": "D4", "Module": "aethyr", "Place": "Home"}])
    game.run("place", "Rift", "--weave", "storm", "--reason", "weather")
    receipt = game.run("submit", game.orders("Vael", [BOLT, BOLT | {"Place": "Rift"}]))
    assert mentions(message(receipt["warnings"], "weave-unknown"), "Rift", "stable")


def test_an_order_that_waits_for_a_ruling_gives_its_price(game):
    start(game)
    [order] = game.run("submit", game.orders("Vael", [BOLT | {"Magic": "D4", "Range": "Far"}]))["orders"]
    assert (order["status"], order["cost"]) == ("ruling", {})
    assert mentions(order["outcome"], "approved", "1 Ether")


def test_an_undo_says_that_orders_for_the_month_after_are_kept(game):
    start(game)
    game.turn(Vael=[])
    game.run("submit", game.orders("Vael", [SPEND]))
    assert mentions(message(game.run("undo")["warnings"], "orders-kept"), "Vael", "Y1 M2")


def mid_battle(game):
    """Dawn is settled and dusk ordered. Gives the workbook written then: a spend, a dawn cast and a dusk cast."""
    start(game)
    game.run("submit", game.orders("Vael", [SPEND, BOLT | {"Phase": "dawn"}]))
    game.run("submit", "--add", game.orders("Vael", [BOLT | {"Magic": "D4", "Phase": "dusk"}]))
    return Path(game.run("settle", "dawn")["workbooks"]["Vael"])


def retyped(game, path, row, **cells):
    book = load(path)
    columns = {cell.value: cell.column for cell in book["Orders"][1]}
    for column, text in cells.items():
        book["Orders"].cell(row, columns[column]).value = text
    return game.file(dump(book))


@pytest.mark.workbooks
def test_a_battle_order_is_changed_by_sending_the_mid_month_workbook_back(game):
    file = retyped(game, mid_battle(game), 4, AoE="II")
    assert game.run("turn", file)["balances"]["Vael"]["Ether"] == 20 - 2 - (1 + 1)


@pytest.mark.workbooks
def test_adding_a_whole_workbook_says_which_changed_orders_still_run(game):
    receipt = game.run("submit", "--add", retyped(game, mid_battle(game), 4, AoE="II"))
    assert mentions(message(receipt["warnings"], "still-ordered"), "cast D4", "Ysolde", "dusk")


@pytest.mark.workbooks
def test_editing_a_row_that_has_been_played_is_pointed_out(game):
    receipt = game.run("submit", retyped(game, mid_battle(game), 2, Amount="3 Ether"))
    assert "spend 2 Ether" in message(receipt["warnings"], "already-played")


@pytest.mark.workbooks
def test_a_battle_file_brings_its_spellbook_with_it(game):
    order = BOLT | {"Magic": "Blast", "Phase": "night"}
    data = filled(mid_battle(game).read_bytes(), Orders=[order], Spellbook=[{"Name": "Blast", "Magic": "D2"}])
    assert [order["status"] for order in game.run("submit", "--add", game.file(data))["orders"]] == ["done"] * 4


def test_a_category_misspelt_in_the_house_rules_stops_the_turn(game):
    start(game)
    settings = game.folder / "campaign.toml"
    settings.write_text(settings.read_text("utf-8").replace("Destruction =", "Destructon ="), "utf-8")
    [problem] = game.run("turn", "--allow-missing", exits=1)["problems"]
    assert (problem["file"], problem["message"][:22]) == ("campaign.toml", "mages hold Destruction")
