"""Battles that the moderator declares: their phases, their reports and the news of them."""

import openpyxl
import pytest

from tests.support.edits import filled, load
from tests.support.messages import mentions, suggesting
from tests.support.play import Game, codes, run_loe
from tests.support.table import OSK, read, words

PHASES = "Ford dusk, Ford dawn"
"""Against the alphabet, which orders phases that nobody has declared."""


@pytest.fixture(scope="module")
def at_the_ford(founded, tmp_path_factory):
    """Vael's mages stand at the Ford."""
    table = founded.copied_into(tmp_path_factory.mktemp("at_the_ford"))
    for mage in "Ysolde", "Choir":
        table.event("Vael", "move", mage, "Ford")
    return table


@pytest.fixture
def table(at_the_ford, tmp_path):
    return at_the_ford.copied_into(tmp_path)


def declare(table, phases=PHASES, name="The Ford", place="Ford", exits=0):
    return table.run("battle", name, "--place", place, "--phases", phases, exits=exits)


def spark(phase, mage="Choir 1", **cells):
    """Class II less Destruction's free class is 1 Ether, and makes it a major casting."""
    return {"Action": "cast", "Mage": mage, "Magic": "Destruction 2", "AoE": "II", "Phase": phase, **cells}


def battles(table):
    return [tuple(battle.values()) for battle in table.run("status")["battles"]]


@pytest.mark.workbooks
def test_any_other_phase_is_refused_by_the_turn_and_by_the_players_own_check(table):
    declare(table)
    sent = table.file(filled(table.form("Vael").read_bytes(), Orders=[spark("ford DAWN"), spark("Ford dwan")]))
    for answer in run_loe("check", sent, exits=1), table.run("turn", sent, "--allow-missing"):
        fought, stray = answer["orders"]
        assert (fought["status"], fought["cost"]) == ("done", {"Ether": 1})
        assert codes(stray["problems"]) == ["unknown-phase"]
        assert suggesting("Ford dawn") in stray["problems"][0]["message"]
    assert table.turn(Vael=[spark("Skirmish")])["orders"][0]["status"] == "done"


@pytest.mark.workbooks
def test_every_player_is_told_and_offered_the_phases(table):
    declare(table)
    assert mentions(words(table.form("Osk")), "declared", "The Ford", "Ford", "Ford dusk", "Ford dawn")
    book = openpyxl.load_workbook(table.form("Osk"))
    column = next(cell.column_letter for cell in book["Orders"][1] if cell.value == "Phase")
    [source] = [rule.formula1 for rule in book["Orders"].data_validations.dataValidation if f"{column}2" in rule.sqref]
    sheet, cells = source.split("!")
    assert [cell.value for (cell,) in book[sheet][cells]] == ["Ford dusk", "Ford dawn"]


def test_a_sentence_names_a_declared_phase_or_its_place(table):
    declare(table, "first light, Ford dusk")
    lines = ["Ysolde casts Destruction 1 at first light", "Ysolde casts Destruction 2 in Ford dusk"]
    lines.append("Ysolde casts Destruction 3 at Ford")
    table.run("submit", table.file("\n".join(lines).encode(), "post.txt"), "--power", "Vael")
    releases = table.turn()["releases"]
    assert [(each["phase"], each["place"]) for each in releases] == [
        ("first light", "Ford"),
        ("Ford dusk", "Ford"),
        ("", "Ford"),
    ]


def test_a_casting_in_a_battle_meets_the_jamming_there_unless_it_is_cast_elsewhere(table):
    table.run("place", "Ford", "--jamming", "all", "--reason", "A dead zone")
    declare(table)
    table.event("Vael", "move", "Choir 2", "Spire")
    table.submit(Vael=[spark("Ford dawn"), spark("Ford dusk", mage="Choir 2", Place="Spire")])
    for question in table.run("turn", "--dry-run")["questions"]:
        table.run("rule", question["id"], "approve", "--reason", "Within sight")
    month = table.turn()
    assert [release["jammed"] for release in month["releases"]] == [True, False]


@pytest.mark.workbooks
def test_a_casting_aimed_at_an_enemy_as_if_at_a_place_is_told_that_it_leaves_the_battle(table):
    declare(table)
    line = b"Ysolde casts Destruction 2 at Camel Lancers in Ford dawn"
    [order] = table.run("submit", table.file(line, "post.txt"), "--power", "Vael")["orders"]
    [warning] = [each for each in order["warnings"] if each["code"] == "mage-elsewhere"]
    assert mentions(warning["message"], "Ford dawn", "at Ford", "against Camel Lancers")


def test_phases_are_settled_in_their_order_even_with_no_casting(table):
    declare(table)
    table.submit(Vael=[spark("Ford dawn")])
    assert codes(table.run("settle", "Ford dawn", exits=1)["problems"]) == ["phase-order"]
    assert codes(table.run("settle", "Ford noon", exits=1)["problems"]) == ["unknown-phase"]
    report = table.run("settle", "ford dusk", "--format", "markdown")["report"]
    assert report == "## Y1 M1, Ford dusk, at Ford\n\n- No casting was released.\n"
    assert "Choir 1 releases" in table.run("settle", "Ford dawn")["report"]


def test_a_battle_is_changed_or_withdrawn_until_it_is_fought(table):
    assert codes(table.run("battle", "The Ford", "--place", "Ford", exits=1)["problems"]) == ["unreadable"]
    declare(table)
    assert declare(table)["done"] == []
    table.run("battle", "the ford", "--place", "Spire")
    assert battles(table) == [("The Ford", "Spire", ["Ford dusk", "Ford dawn"])]
    assert codes(declare(table, "Ford dawn", name="Another", exits=1)["problems"]) == ["duplicate-name"]
    assert suggesting("The Ford") in table.say("battle", "The Frod", "--withdraw")
    table.run("battle", "The Ford", "--withdraw")
    assert battles(table) == []

    declare(table)
    table.run("settle", "Ford dusk")
    for change in ["--withdraw"], ["--place", "Spire"], ["--phases", "Ford dawn, Ford dusk"]:
        assert codes(table.run("battle", "The Ford", *change, exits=1)["problems"]) == ["phase-settled"]
    declare(table, "Ford dusk, Ford night")
    assert battles(table) == [("The Ford", "Ford", ["Ford dusk", "Ford night"])]


def test_declaring_points_out_a_misspelt_place_and_orders_that_it_will_refuse(table):
    table.submit(Vael=[spark("Dawn")])
    place, orders = declare(table, place="Forde")["warnings"]
    assert codes([place, orders]) == ["new-place", "unknown-phase"]
    assert suggesting("Ford") in place["message"]
    assert mentions(orders["message"], "Vael", "Dawn")


def test_the_workbook_declares_changes_and_withdraws(table):
    first = table.fill(table.briefing(), Battles=[{"Battle": "The Ford", "Place": "Ford", "Phases": PHASES}])
    table.run("apply", first)
    written = table.file(table.briefing().read_bytes())
    assert read(written, "Battles") == [{"Battle": "The Ford", "Place": "Ford", "Phases": PHASES}]
    table.run("apply", table.fill(written, ("Battles", "The Ford", {"Phases": "Noon"})))
    table.run("apply", written)
    assert battles(table) == [("The Ford", "Ford", ["Noon"])]

    faulty = table.fill(written, ("Battles", "The Ford", {"Phases": "Noon, noon"}))
    assert [problem["cell"] for problem in table.run("apply", faulty, exits=1)["problems"]] == ["C2"]
    cleared = dict.fromkeys(("Battle", "Place", "Phases"))
    table.run("apply", table.fill(written, ("Battles", "The Ford", cleared)))
    assert battles(table) == []


@pytest.mark.parametrize(
    ("other", "is_similar"),
    [("Ford1", True), ("ford-1", True), ("Frod 1", True), ("FORD 1", False), ("Ford 2", False), ("Keep 1", False)],
)
def test_with_none_declared_labels_that_nearly_match_get_a_warning(table, other, is_similar):
    orders = table.submit(Vael=[spark("Ford 1"), spark(other, mage="Choir 2")])["orders"]
    assert codes(orders[1]["warnings"]) == ["similar-phase"] * is_similar


def test_only_the_moderator_is_told_of_a_label_that_nearly_matches_another_powers(table):
    receipts = table.submit(Vael=[spark("Ford 1")], Osk=[spark("Ford1", mage="Nuala")])
    assert "similar-phase" not in str(receipts)
    assert "similar-phase" in codes(table.run("turn", "--dry-run")["warnings"])


def test_the_report_gives_like_castings_one_line_and_ends_with_the_losses_there(table):
    table.join(
        "Korr",
        Mages=[{"Name": "Host", "Rank": "Adept", "Magic": "Destruction 1", "Count": 30, "Place": "Ford"}],
        Units=[{"Name": "Pikes", "Kind": "technological", "Base cost": 1, "Advancement": 1, "Batches": 4}],
    )
    table.event("Korr", "move", "Pikes", "#1-3 to Ford")
    declare(table)
    volley = {"Action": "cast", "Mage": "Host", "Magic": "Destruction 1", "Quantity": 30, "Phase": "Ford dusk"}
    table.submit(Korr=[volley])
    table.run("settle", "Ford dusk")
    table.event("Korr", "lose", "Pikes", "2 batches at Ford")
    table.event("Korr", "lose", "Pikes", "#4", "--private")
    [slip] = table.event("Korr", "kill", "Host 1")["events"]
    table.run("void", "--event", slip["id"], "--reason", "A slip")

    report = table.run("battle", "The Ford", "--report")
    assert report["title"] == "Y1 M1, The Ford, at Ford"
    assert report["items"] == [
        "Ford dusk. Korr: Host 1 and 29 others release a spell (Destruction 1), 30 times. It took effect.",
        "Ford dawn. It has yet to be fought.",
        "Losses for Korr: 2 batches of Pikes lost.",
    ]
    table.event("Korr", "lose", "Pikes", "1 batch at Ford", "--after-orders")
    table.turn()
    afterwards = table.run("battle", "The Ford", "--report")["items"]
    assert afterwards[:2] == [report["items"][0], "Ford dawn. No casting was released."]
    assert afterwards[2:] == ["Losses for Korr: 2 batches of Pikes lost; 1 batch of Pikes lost."]
    table.turn()
    assert table.run("battle", "The Ford", "--report", "--turn", "Y1 M1")["items"] == afterwards
    assert table.run("audit", "--replay")["problems"] == []


def test_battles_and_doomsday_releases_are_news_and_an_undo_keeps_the_battle(table):
    doom = {"Name": "Ruin", "Kind": "spell", "State": "stored", "Magic": "Destruction 4", "Options": "doomsday"}
    mages = [{"Name": "Orla", "Rank": "Oracle", "Magic": "Destruction 5", "Place": "Ford"}]
    table.join("Korr", Mages=mages, Castings=[doom | {"Mage": "Orla", "Vessel": "Urn"}])
    declare(table)
    table.turn(Korr=[{"Action": "use", "Mage": "Orla", "Name": "Ruin", "Phase": "Ford dawn"}])
    news = table.run("news")["items"]
    assert {"A battle was fought at Ford: The Ford.", "Korr released a doomsday spell at Ford."} <= set(news)
    assert battles(table) == []

    declare(table, "Noon", name="The Pursuit")
    table.run("undo")
    assert battles(table) == [("The Ford", "Ford", ["Ford dusk", "Ford dawn"])]
    table.turn()
    assert table.run("news")["items"] == news
    assert battles(table) == [("The Pursuit", "Ford", ["Noon"])]
    assert table.run("audit", "--replay")["problems"] == []


def test_a_settled_phase_is_news_though_no_battle_was_declared(table):
    table.submit(Vael=[spark("Dawn"), spark("Dusk")])
    table.run("settle", "Dawn")
    table.turn()
    assert "A battle was fought: Dawn." in table.run("news")["items"]


@pytest.mark.workbooks
def test_the_summary_tells_only_how_each_battle_stands(table):
    declare(table, "Dawn")
    declare(table, "Noon", name="The Feint", place="Spire")
    declare(table, "Dusk")
    table.run("battle", "The Feint", "--withdraw")
    told = [line for line in words(table.form("Osk")).splitlines() if line.startswith("Battle ")]
    assert told == ["Battle changed: The Ford, at Ford: Dusk.", "Battle withdrawn: The Feint."]


@pytest.mark.workbooks
def test_the_summary_gives_a_circles_like_releases_one_line(table):
    table.join("Korr", Mages=[{"Name": "Host", "Rank": "Adept", "Magic": "Destruction 1", "Count": 30}])
    table.turn(Korr=[{"Action": "cast", "Mage": "Host", "Magic": "Destruction 1", "Quantity": 30}])
    rows = load(table.form("Korr"))["Summary"].values
    [(label, text)] = [row[:2] for row in rows if "It took effect" in str(row[1])]
    assert label == "30 releases"
    assert mentions(text, "Host 1", "29")


def test_the_report_marks_a_casting_that_was_voided(table):
    declare(table, "Dawn")
    table.turn(Vael=[spark("Dawn", mage="Ysolde")])
    table.run("void", "Vael", "--turn", "Y1 M1", "--row", 2, "--reason", "She was elsewhere")
    casting, _ = table.run("battle", "The Ford", "--report")["items"]
    assert casting.endswith("class II). The moderator has since declared this void.")


def test_settling_does_not_open_a_year_for_a_power_whose_figures_may_still_come(tmp_path):
    game = Game(tmp_path / "game", "--start", "Y1 M12")
    game.join("Osk", **OSK)
    game.turn()
    declare(game, "Dawn")
    assert codes(game.run("settle", "Dawn", exits=1)["problems"]) == ["missing-orders"]
    game.run("pass", "Osk", "--reason", "Away")
    game.run("settle", "Dawn")
