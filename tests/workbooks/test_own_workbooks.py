"""loe reads whatever it writes, however long, and what it writes for Excel is valid."""

import re

import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from loe.campaign import Campaign
from loe.formats.marked_copy import marked
from loe.rules import limits
from scripts.forms import workbook
from tests.support.edits import filled, load
from tests.support.play import Game, run_loe
from tests.support.powers import sent_out
from tests.support.saved_files import HEADER, parts, read, xlsx


@pytest.fixture
def game(tmp_path):
    game = Game(tmp_path / "game")
    choir = {"Name": "Choir", "Rank": "Master", "Magic": "D4", "Count": 1000, "Module": "isil"}
    game.join("Vael", Budget=[{"Resource": "Ether", "Balance": 100_000}], Mages=[choir, choir | {"Name": "Chorus"}])
    return game


@pytest.mark.slow
def test_the_dice_of_six_thousand_castings_are_verified(game):
    cast = {"Action": "cast", "Mage": "Choir", "Magic": "D4", "Quantity": 1000}
    orders = [cast | {"Mage": mage, "Target": target} for mage in ("Choir", "Chorus") for target in "ABC"]
    book = sent_out(game.turn(Vael=orders))
    answer = run_loe("verify", book)
    assert len(answer["labels"]) == 6000
    assert answer["dice"] > limits.ROWS
    assert not game.run("audit", book)["problems"]


@pytest.mark.slow
def test_a_year_of_450_orders_a_month_is_audited_with_its_statement(game):
    campaign = Campaign(game.folder, publish=False)
    orders = [{"Action": "spend", "Amount": "1 Ether", "Repeat": "monthly"}] * 450
    campaign.submit([game.file(workbook("Vael", Orders=orders))])
    for _ in range(12):
        campaign.turn(allow_missing=True)
    comparison = campaign.books.compare(sent_out(game.run("export")))
    assert (comparison.faults, comparison.differences) == ([], [])
    assert comparison.compared["Statement"] > 450 * 12


@pytest.mark.slow
def test_a_statement_with_no_room_for_the_year_brings_its_early_months_forward(game, monkeypatch):
    monkeypatch.setattr(limits, "STATEMENT_ROWS", 7)
    campaign = Campaign(game.folder)
    orders = [{"Action": "spend", "Amount": "1 Ether", "Repeat": "monthly"}] * 3
    campaign.submit([game.file(workbook("Vael", Orders=orders))])
    for _ in range(4):
        book = campaign.turn(allow_missing=True).files.workbooks["Vael"]

    brought_forward, *rows = load(book)["Statement"].iter_rows(min_row=2, values_only=True)
    assert brought_forward[1:5] == ("Y1 M3", "Ether", None, 100_000 - 6)
    assert "earlier workbooks" in brought_forward[6]
    assert [row[1] for row in rows] == ["Y1 M3"] * 3 + ["Y1 M4"] * 3
    assert campaign.books.compare(book).differences == []

    claims = [
        {"Month": "Y1 M1", "Resource": "Ether", "Balance": 100_000 - 3},
        {"Month": "Y1 M3", "Resource": "Ether", "Balance": 5},
    ]
    book.write_bytes(filled(book.read_bytes(), Claims=claims))
    [warning] = run_loe("check", book)["warnings"]
    assert "after Y1 M3" in warning["message"]


@pytest.mark.slow
def test_a_label_may_be_longer_than_a_typed_cell(game):
    cast = {"Action": "cast", "Mage": "Choir 1", "Magic": "D4", "Target": "x" * limits.TEXT_LENGTH}
    [label] = run_loe("verify", sent_out(game.turn(Vael=[cast])))["labels"]
    assert len(label) > limits.TEXT_LENGTH


def test_a_marked_copy_keeps_the_space_between_two_bold_words():
    def add_note(sheet):
        bold = InlineFont(b=True)
        sheet["E2"] = CellRichText(TextBlock(bold, "at"), " ", TextBlock(bold, "dawn"))

    copy = marked(xlsx([[*HEADER, "Note"], ["cast"]], edit=add_note), [], [])
    sheet = parts(copy)["xl/worksheets/sheet1.xml"]
    assert re.findall(rb"<t([^>]*)> </t>", sheet) == [b' xml:space="preserve"']
    assert read(copy).rows[0].cells["Note"] == "at dawn"
