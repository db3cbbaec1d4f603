"""What must hold of `bless`. test_new_action.py runs this against the copy of the package that has it."""

import openpyxl
import pytest

from loe.campaign import Campaign
from tests.support.edits import filled
from tests.support.office import convert
from tests.support.play import codes
from tests.support.visits import Site, words

BLESSING = {"Action": "bless", "Mage": "Ysolde", "Deity": "Orun"}


@pytest.fixture
def vael(game):
    mages = [{"Name": "Ysolde", "Rank": "Master", "Magic": "Mental 3"}]
    game.join("Vael", Budget=[{"Resource": "Ether", "Balance": 30}], Mages=mages)
    return game


def ether(game):
    return game.power("Vael")["balances"]["Ether"]


def test_it_is_priced_and_needs_its_deity(vael):
    blessed, godless = vael.turn(Vael=[BLESSING, {"Action": "bless", "Mage": "Ysolde"}])["orders"]
    assert (blessed["status"], blessed["cost"]) == ("done", {"Ether": 7})
    assert (godless["status"], codes(godless["problems"])) == ("refused", ["unreadable"])
    assert "Deity" in godless["problems"][0]["message"]


def test_it_repeats_with_its_deity(vael):
    form = vael.turn(Vael=[BLESSING | {"Repeat": "monthly"}])["workbooks"]["Vael"]
    [again] = vael.run("turn", form)["orders"]
    assert "blessed by Orun" in again["outcome"]
    assert ether(vael) == 30 - 2 * 7


def test_it_is_voided(vael):
    vael.turn(Vael=[BLESSING])
    vael.run("void", "Vael", "--turn", "Y1 M1", "--row", 2, "--reason", "Orun was not listening")
    assert ether(vael) == 30


def test_it_reads_as_a_sentence_and_is_printed_as_one(vael):
    post = vael.file(b"Ysolde blesses in the name of Orun.", "post.txt")
    answer = vael.run("submit", post, "--power", "Vael")
    assert [order["cost"] for order in answer["orders"]] == [{"Ether": 7}]
    assert "in the name of Orun" in answer["receipts"]["Vael"]


def test_it_is_in_the_web_form(vael):
    form = Site(vael.folder).open("Vael", "/order")
    assert 'name="Deity"' in form.response.text and "Ask a deity's blessing" in words(form.response)
    form.post("order", **BLESSING)
    Campaign(vael.folder, publish=False).turn()
    assert ether(vael) == 30 - 7


def test_the_sheet_says_that_it_cannot_price_it(vael, tmp_path):
    form = vael.folder / "workbooks" / "Y1-M01" / "Vael-Y1-M01.xlsx"
    [typed] = convert([vael.file(filled(form.read_bytes(), Orders=[BLESSING]))], "xlsx", tmp_path / "recalculated")
    rows = openpyxl.load_workbook(typed, data_only=True)["Orders"].values
    row = next(row for row in rows if "Orun" in row)
    assert any("cannot price" in str(cell) for cell in row)
