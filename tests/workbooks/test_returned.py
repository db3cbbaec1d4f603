"""A workbook that comes back from its player: only its orders and Spellbook count."""

import pytest

from loe.campaign import Campaign
from scripts.forms import workbook
from tests.support.edits import filled
from tests.support.messages import mentions, suggesting
from tests.support.play import Game, codes
from tests.support.powers import VAEL, cell, edited, places, sent_out

pytestmark = pytest.mark.slow

SPEND = {"Action": "spend", "Amount": "1 Ether"}


@pytest.fixture
def form(game):
    return sent_out(game.join("Vael", **VAEL))


def proposals(answer):
    return [question["facts"] for question in answer["questions"] if question["topic"] == "proposal"]


def changing(*edits):
    def edit(book):
        for sheet, column, row, value in edits:
            cell(book[sheet], column, row).value = value

    return edit


def test_an_edit_to_the_roster_is_only_a_proposal(game, form):
    file = edited(form, changing(("Mages", "Rank", 6, "Oracle"), ("Budget", "Monthly income", 2, 70)))
    answer = game.run("submit", file)
    assert proposals(answer) == ["Budget, Ether: Monthly income 60 → 70", "Mages, Bram: Rank Adept → Oracle"]
    assert answer["balances"]["Vael"]["Ether"] == 900 + 60 - 1.5


def test_a_cleared_cell_is_a_proposal(game, form):
    answer = game.run("submit", edited(form, changing(("Budget", "Monthly income", 2, None))))
    assert proposals(answer) == ["Budget, Ether: Monthly income 60 → 0"]


def test_claims_are_kept_in_a_spelling_that_lasts_until_a_sheet_replaces_them(tmp_path):
    def send(**sheets):
        answer = game.run("turn", game.file(workbook("Vael", Orders=[SPEND], **sheets)))
        return places(answer["warnings"]), Campaign(game.folder).power_view("Vael").power.claims

    game = Game(tmp_path / "game", "--start", "Y2 M2")
    first = {"Month": "Y2 M1", "Resource": "Ether", "Balance": "7"}
    game.join("Vael", Claims=[first | {"Month": "M1"}], **VAEL)
    assert send() == ([], (first,))
    assert send(Claims=[{"Resource": "PP", "Balance": 1}]) == ([("Claims", "A1")], (first,))
    typed = """
        | Month | Resource | Balance | Note  |
        | M12   | ether    | 0,5     | =mine |
        | M3    | PP       | 1,125   |       |
        | soon  | PP       | lots    |       |
    """
    assert send(Claims=typed) == (
        [("Claims", "A4"), ("Claims", "C4")],
        (
            {"Month": "Y1 M12", "Resource": "ether", "Balance": "0.5", "Note": "=mine"},
            {"Month": "Y2 M3", "Resource": "PP", "Balance": "1.1250"},
            {"Month": "soon", "Resource": "PP", "Balance": "lots"},
        ),
    )
    assert send(Claims="| Month | Resource | Balance |") == ([], ())


def test_an_edit_that_only_an_event_could_make_is_a_warning(game, form):
    edits = ("Budget", "Balance", 2, 9000), ("Mages", "Status", 2, "dead"), ("Units", "Batches", 2, 9)
    answer = game.run("submit", edited(form, changing(*edits)))
    assert not proposals(answer)
    assert places(w for w in answer["warnings"] if w["code"] == "ledger-stands") == [
        ("Budget", "B2"),
        ("Mages", "L2"),
        ("Units", "F2"),
    ]


def test_a_fault_outside_the_orders_does_not_stop_them(game, form):
    file = edited(game.file(filled(form.read_bytes(), Orders=[SPEND])), changing(("Mages", "Rank", 2, "#REF!")))
    answer = game.run("submit", file)
    assert [order["status"] for order in answer["orders"]] == ["done"]
    assert (codes(answer["warnings"]), proposals(answer)) == (["ledger-stands"], [])


def test_what_the_moderator_changed_since_is_not_proposed_back(game, form):
    old = game.file(form.read_bytes())
    game.run("event", "Vael", "promote", "Bram", "Master", "--reason", "valour")
    game.run("event", "Vael", "lose", "Guard", "batch 1", "--reason", "flood")
    game.run("adjust", "Vael", "--add", "5 Ether", "--reason", "loot")
    answer = game.run("submit", old)
    assert (codes(answer["warnings"]), proposals(answer)) == (["empty-orders"], [])


def citing(spell):
    return {"Action": "cast", "Mage": "Zoë", "Magic": spell}


def test_an_order_cites_a_spell_from_the_same_file_or_an_earlier_one(game, form):
    spells = [{"Name": "Long Fall", "Magic": "Destruction 3 + Movement 2"}]
    file = game.file(filled(form.read_bytes(), Spellbook=spells, Orders=[citing("long  fall"), SPEND]))
    assert game.run("turn", file)["orders"][0]["cost"] == {"Ether": 2}
    orders = game.turn(Vael=[citing("Sunfall"), citing("Long Fall")])["orders"]
    assert [order["cost"] for order in orders] == [{"Ether": 1}, {"Ether": 2}]


def test_a_spell_that_is_misspelt_or_unreadable_is_refused_for_that_cause(game, form):
    spells = [{"Name": "Sunfall", "Magic": "D4"}, {"Name": "Mend", "Magic": "Healing 2"}]
    answer = game.run("submit", game.file(workbook("Vael", Spellbook=spells, Orders=map(citing, ("Sunfal", "Mend")))))
    misspelt, unreadable = (order["problems"][0]["message"] for order in answer["orders"])
    assert suggesting("Sunfall") in misspelt
    assert mentions(unreadable, "Spellbook", "Mend", "category")
    assert places(answer["warnings"]) == [("Spellbook", "B3")]


def test_a_slip_in_a_spells_row_does_not_lose_the_spell(game, form):
    spells = [{"Name": "Sunfall", "Magic": "Destruction 4", "Note": "#REF!"}]
    answer = game.run("turn", game.file(workbook("Vael", Spellbook=spells, Orders=[SPEND])))
    assert places(answer["warnings"]) == [("Spellbook", "C2")]
    assert game.turn(Vael=[citing("Sunfall")])["orders"][0]["status"] == "done"


def test_a_workbook_with_no_orders_sheet_is_refused_and_not_taken_for_a_pass(game, form):
    problems = game.run("submit", game.file(workbook("Vael", Order=[SPEND])), exits=1)["problems"]
    assert codes(problems) == ["unreadable", "unknown-sheet"]
