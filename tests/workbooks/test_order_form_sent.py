"""A workbook written in mid-month holds all that its power has sent, so sending it back loses nothing."""

import pytest

from loe.campaign import Campaign
from loe.engine.preview import preview_month
from loe.rules.house import HouseRules
from scripts.forms import workbook
from tests.support.edits import filled, load
from tests.support.formula_engines import shown
from tests.support.office import convert, needs_office, read_only
from tests.support.order_forms import OK, changed_by_recalculation
from tests.support.powers import VAEL, cell, edited, sent_out

pytestmark = pytest.mark.slow

ORDERS = """
    | Action | Mage | Magic         | AoE | Amount  | Phase |
    | spend  |      |               |     | 5 Ether |       |
    | cast   | Bram | Destruction 2 | II  |         | Dawn  |
    | cast   | Bram | Spark         | II  |         |       |
    | spend  |      |               |     | 7 Ether |       |
"""
BATTLE = """
    | Action | Mage | Magic         | AoE | Phase | Note |
    | cast   | Bram | Destruction 1 | I   | Dusk  | =1+1 |
"""


@pytest.fixture
def joined(game):
    return sent_out(game.join("Vael", **VAEL))


def reissued(game, folder):
    answer = game.run("adjust", "Vael", "--add", "1 Wealth", "--reason", "a present")
    return sent_out(answer).rename(folder / "reissued.xlsx")


def outcome(game):
    """What the month would come to, with no word of files and rows."""
    world = Campaign(game.folder).status().value
    power = world.powers[1]
    month = preview_month(power, world.submission(power), world.situation(HouseRules()), None)
    results, power = [(result.id, result.status, result.cost) for result in month.report.results], month.power
    return results, {q.id for q in month.questions}, power.balances, power.spellbook, power.claims, power.confirmed


@pytest.fixture
def mid_month(game, joined, tmp_path):
    """Written after Dawn was settled, with a battle file for Dusk still to play."""
    spark, claim = {"Name": "Spark", "Magic": "Destruction 1"}, {"Month": "Y1 M1", "Resource": "PP", "Balance": "3"}
    game.run("submit", game.file(filled(joined.read_bytes(), Orders=ORDERS, Spellbook=[spark], Claims=[claim])))
    game.run("submit", "--add", game.file(workbook("Vael", "Y1 M1", Orders=BATTLE)))
    game.run("settle", "Dawn")
    return reissued(game, tmp_path)


def test_it_holds_the_orders_as_typed_and_sent_back_it_changes_nothing(game, mid_month):
    rows = shown(mid_month)
    assert [row["Magic"] for row in rows[:6]] == ["", "Destruction 2", "Spark", "", "Destruction 1", ""]
    assert rows[4]["Note"] == "=1+1"
    before = outcome(game)
    game.run("submit", mid_month)
    assert outcome(game) == before
    assert (len(before[0]), set(before[3]), len(before[4])) == (5, {"sunfall", "spark"}, 1)


@needs_office
@pytest.mark.slow
def test_played_orders_are_not_charged_again_and_the_saved_figures_are_the_formulas(game, joined, tmp_path):
    """900 + 60 of income − 1.5 of upkeep, less the 5 and the 1 that were played."""
    game.run("submit", game.orders("Vael", ORDERS.replace("Spark        ", "Destruction 1").replace("Bram", "Zoë")))
    game.run("settle", "Dawn")
    path = reissued(game, tmp_path)
    saved, worked_out = (shown(each) for each in (path, *convert([path], "xlsx", tmp_path / "out")))
    assert changed_by_recalculation(saved, worked_out) == []
    saved, worked_out = saved[:5], worked_out[:5]
    assert [row["Check"] for row in saved] == ["Played", "Played", OK, OK, ""]
    assert [row["Ether left"] for row in worked_out] == [952.5, 952.5, 951.5, 944.5, ""]


def test_figures_keep_their_meaning_without_the_decimal_mark_of_their_file(game, joined, tmp_path):
    text = "Action;Amount\nspend;1,500 PP\nspend;1,125 PP\nspend;1,000 PP\nspend;1.125 PP\n"
    game.run("submit", "--power", "Vael", game.file(text.encode(), "Vael.csv"))
    path, before = reissued(game, tmp_path), outcome(game)
    assert [row["Amount"] for row in shown(path)[:4]] == ["1.5 PP", "1.1250 PP", "1 PP", "1125 PP"]
    game.run("submit", path)
    assert outcome(game) == before


def test_an_order_with_a_cell_that_gave_no_text_stays_refused(game, joined, tmp_path):
    cast = {"Action": "cast", "Mage": "Bram", "Magic": "Destruction 1", "Quantity": "#REF!"}
    game.run("submit", game.file(filled(joined.read_bytes(), Orders=[cast])))
    game.run("submit", reissued(game, tmp_path))
    assert [status for _, status, _ in outcome(game)[0]] == ["refused"]


@pytest.mark.parametrize("line", ["spend 2 Ehter", "cancel Moonrise"])
def test_a_line_that_was_not_understood_is_there_and_still_waits_when_it_comes_back(game, joined, tmp_path, line):
    game.run("submit", "--power", "Vael", game.file(f"Orders:\n{line}\nspend 3 Ether".encode(), "post.txt"))
    path, before = reissued(game, tmp_path), game.run("orders")["orders"]
    assert [row["Action"] for row in shown(path)[:3]] == [line, "spend", ""]
    game.run("submit", path)
    assert game.run("orders")["orders"] == before
    assert [order["said"] for order in before] == [line]


def test_edits_that_await_a_ruling_and_the_confirmed_figures_are_still_there(game, joined, tmp_path):
    def edit(book):
        cell(book["Budget"], "Monthly income", 2).value = 70
        next(row for row in book["Power"] if row[0].value == "Figures confirmed")[1].value = "yes"

    game.run("submit", edited(joined, edit))
    path, before = reissued(game, tmp_path), outcome(game)
    book = load(path)
    assert cell(book["Budget"], "Monthly income", 2).value == 70
    assert ("Figures confirmed", "yes") in [row[:2] for row in book["Power"].values]
    game.run("submit", path)
    assert outcome(game) == before
    assert len(before[1]) == 1


def test_claims_come_back_month_after_month(game, joined):
    claim = {"Month": "Y1 M1", "Resource": "PP", "Balance": "340"}
    game.run("turn", game.file(filled(joined.read_bytes(), Claims=[claim])))
    book = read_only(sent_out(game.turn()))
    assert [row[:3] for row in book["Claims"].values][1:] == [tuple(claim.values())]


@pytest.mark.slow
def test_a_played_order_sent_again_in_other_words_is_saved_as_played(game, joined, tmp_path):
    orders = ORDERS.replace("Spark        ", "Destruction 1")
    game.run("submit", game.orders("Vael", orders))
    game.run("settle", "Dawn")
    game.run("submit", game.orders("Vael", orders.replace("Destruction 2", "D2").replace("5 Ether", "5.0 ether")))
    assert [row["Check"] for row in shown(reissued(game, tmp_path))[:3]] == ["Played", "Played", OK]


@needs_office
def test_a_posted_order_is_not_played_yet_and_is_charged_once_when_edited(game, joined, tmp_path):
    """900 + 60 of income − 1.5 of upkeep, less the 30."""

    def edit(book):
        cell(book["Orders"], "Amount", 2).value = "30 Ether"

    game.run("submit", "--power", "Vael", game.file(b"spend 40 Ether", "post.txt"))
    path = reissued(game, tmp_path)
    assert shown(path)[0]["Check"] == OK
    [worked_out] = convert([edited(path, edit)], "xlsx", tmp_path / "out")
    assert shown(worked_out)[0]["Ether left"] == 928.5
