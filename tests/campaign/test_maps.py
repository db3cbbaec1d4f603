"""A player's own columns and sheets: named once, read or silenced with --map, and remembered for that power."""

import pytest

from loe.campaign import Campaign
from loe.rules.problems import Refused
from loe.workbooks.read.spreadsheet import parse_maps
from scripts.forms import workbook
from tests.support.messages import suggesting
from tests.support.play import Game, codes, run_loe
from tests.support.powers import cell, edited, sent_out

MAGES = [{"Name": "Ash", "Rank": "Master", "Magic": "D4"}]
BUDGET = [{"Resource": "Ether", "Balance": 100}]
CAST = {"Action": "cast", "Mage": "Ash", "Magic": "Destruction 3"}
BLAST = CAST | {"Blast": "III"}
CLASS_III = {"Ether": 2}
"""Destruction has one class free, and each of the other two costs 1 Ether."""


@pytest.fixture
def game(tmp_path):
    game = Game(tmp_path / "game")
    files = [game.file(workbook(name, Budget=BUDGET, Mages=MAGES)) for name in ("Vael", "Orm")]
    game.joined = game.run("import", *files)
    return game


def submit(game, order, *options, power="Vael", exits=0):
    return game.run("submit", game.orders(power, [order]), *options, exits=exits)


def cost(answer):
    [order] = answer["orders"]
    return order["cost"]


def test_other_spellings_are_paid_for(game):
    answer = submit(game, CAST | {"Area of Effect": "III", "Qty": 3})
    assert (cost(answer), answer["warnings"]) == ({"Ether": 6}, [])


def test_each_power_is_told_once_of_a_column_that_is_not_read(game):
    assert codes(submit(game, BLAST)["warnings"]) == ["unread"]
    game.turn()
    assert codes(submit(game, BLAST)["warnings"]) == []
    assert codes(submit(game, BLAST, power="Orm")["warnings"]) == ["unread"]


def test_a_dry_run_does_not_use_up_the_warning(game):
    file = game.orders("Vael", [BLAST])
    assert "unread" in codes(game.run("turn", file, "--dry-run")["warnings"])
    assert "unread" in codes(game.run("turn", file, "--allow-missing")["warnings"])


def test_a_map_is_remembered_for_its_power_alone_through_an_undo_and_a_replay(game):
    game.turn()
    assert cost(submit(game, BLAST, "--map", "Blast=AoE")) == CLASS_III
    game.run("undo")
    assert cost(submit(game, BLAST)) == CLASS_III
    assert cost(submit(game, BLAST, power="Orm")) == {}
    assert game.run("audit", "--replay")["problems"] == []


def test_sheets_are_named_mapped_and_silenced(game):
    file = game.file(workbook("Vael", Deeds=[CAST | {"AoE": "III"}], Lore=[{"Age": 3}], Diary=[{"Day": 1}]))
    answer = game.run("turn", file, "--allow-missing", "--map", "Deeds=Orders", "--map", "Diary=")
    assert cost(answer) == CLASS_III
    assert [(warning["code"], warning["sheet"]) for warning in answer["warnings"]] == [("unread", "Lore")]


def test_a_remembered_map_may_be_what_says_whose_the_file_is(game):
    def sent(order):
        return edited(game.orders("Vael", [order]), lambda book: book["Power"].cell(1, 1, "Banner"))

    game.run("submit", sent(CAST), "--map", "Banner=Name")
    assert cost(game.run("submit", sent(CAST | {"AoE": "III"}))) == CLASS_III


@pytest.mark.workbooks
def test_the_players_check_agrees_with_the_campaign(game):
    def order(book):
        sheet = book["Orders"]
        sheet["AZ1"] = "Blast"
        sheet["BA1"] = "Plot"
        for column, value in (BLAST | {"Plot": "a feint"}).items():
            cell(sheet, column, 2).value = value

    first = edited(sent_out(game.joined), order)
    assert codes(run_loe("check", first)["warnings"]) == ["unread", "unread"]
    assert cost(run_loe("check", first, "--map", "Blast=AoE")) == CLASS_III
    ran = game.run("turn", first, "--allow-missing", "--map", "Blast=AoE")
    checked = run_loe("check", edited(sent_out(ran), order))
    assert (cost(checked), checked["warnings"]) == (CLASS_III, [])


def test_a_program_may_give_a_dict(game):
    [receipt] = Campaign(game.folder).submit([game.orders("Vael", [BLAST])], mapping={"Blast": "AoE"})
    assert receipt.prospect.report.results[0].spent == CLASS_III


@pytest.mark.parametrize(
    ("maps", "cause"),
    [
        (["Blast"], "write it as"),
        (["=AoE"], "write it as"),
        (["Blast=Quantiy"], suggesting("Quantity")),
        (["Blast=Areaa"], suggesting("Area")),
        (["Pay=Income"], "could be Yearly income or Monthly income"),
        (["Budget!Blast=AoE"], "no Budget column"),
        (["Blast=AoE", "blast=Quantity"], "mapped twice"),
    ],
)
def test_a_bad_map_is_refused(maps, cause):
    with pytest.raises(Refused, match=cause):
        parse_maps(maps)


def test_a_map_of_a_name_that_no_file_has_is_refused(game):
    assert codes(submit(game, BLAST, "--map", "Blats=AoE", exits=1)["problems"]) == ["bad-map"]


@pytest.mark.workbooks
def test_the_workbook_that_loe_wrote_has_nothing_unread(game):
    returned = sent_out(game.turn(Vael=[CAST]))
    assert codes(game.run("submit", returned)["warnings"]) == ["empty-orders"]


def test_the_blank_template_is_not_taken_for_a_pass(game, tmp_path):
    submit(game, CAST)
    run_loe("template", blank := tmp_path / "blank.xlsx")
    [problem] = game.run("submit", blank, "--power", "Vael", exits=1)["problems"]
    assert "blank template" in problem["message"]
    assert len(game.turn()["orders"]) == 1


def test_a_map_given_at_import_reads_the_power_and_its_later_files(game):
    file = game.file(workbook("Tarn", Budget=[{"Resource": "Ether", "Hoard": 7}], Lore=[{"Age": 3}]))
    assert codes(game.run("import", file, "--map", "Hoard=Balance")["warnings"]) == ["unread"]
    assert game.power("Tarn")["balances"]["Ether"] == 7
    assert codes(game.run("import", "--update", file)["warnings"]) == []
