"""The list of a month's orders: rearranging it, and what it says of each order and of the file."""

import re

import pytest

from scripts.forms import workbook
from tests.support.messages import mentions
from tests.support.visits import Site, Tab, cast, spend, words


def amounts(site):
    return [int(cells["Amount"].split()[0]) for cells in site.stored("Vael")]


def move(tab, number, to):
    """Up and Down are buttons of the order's form, with an address of their own."""
    assert f'/move" name="to" value="{to}" aria-label="Move order {number} ' in tab.response.text
    return tab.press("move", f"Remove order {number}", to=to)


def replaced(answer):
    return re.findall(r"(?:Dropped order \d+: |it was: )(.*?)\)?</p>", answer.text)


def test_an_order_that_is_refused_for_its_place_is_accepted_once_moved_up(site):
    site.send("Vael", spend(60), spend(50))
    page = words(move(site.open("Vael"), 2, to=1))
    assert amounts(site) == [50, 60]
    assert re.search("new sequence.* 2 spend 50 Ether accepted .* 1 spend 60 Ether refused", page)
    move(site.open("Vael"), 2, to=1)
    assert amounts(site) == [60, 50]


def test_an_order_is_inserted_above_a_row_even_after_a_slip(site):
    site.send("Vael", spend(1), spend(3))
    refusal = site.open("Vael", "/order?to=2").post("order", Amount="2 Ether")
    assert "Added order 3" in words(Tab(site.client, refusal).post("order", **spend(2)))
    assert amounts(site) == [1, 2, 3]


def test_a_stale_page_moves_nothing(site):
    site.send("Vael", spend(1), spend(2))
    stale = site.open("Vael")
    site.send("Vael", spend(3), spend(4))
    assert move(stale, 2, to=1).status_code == 409
    assert amounts(site) == [3, 4]


def test_an_order_keeps_its_number_when_another_is_removed(site):
    site.send("Vael", spend(1), spend(2), spend(3))
    page = words(site.open("Vael").post("remove", "Remove order 2"))
    assert re.findall(r"(\d) spend (\d) Ether accepted", page) == [("1", "1"), ("3", "3")]


def test_a_removed_order_is_put_back_exactly_as_it_was(site):
    site.open("Vael").post(
        "upload", file=("o.csv", b"Action;Amount\nspend;0,5 Ether\nspend;1,500 Ether\nspend;2 Ether\n")
    )
    before = site.world.inbox.submissions[1].orders
    site.open("Vael").post("remove", "Remove order 2")
    restarted = Site(site.folder)
    assert "Dropped order 2: spend 1,500 Ether" in restarted.read("Vael")
    restarted.open("Vael").post("back")
    assert site.world.inbox.submissions[1].orders == before


def test_putting_back_a_standing_order_leaves_the_month_unsent(site):
    site.send("Vael", spend(1) | {"Repeat": "monthly"})
    site.game.turn(allow_missing=True)
    site.open("Vael").post("remove")
    assert re.search("not sent yet.*spend 1 Ether", words(site.open("Vael").post("back")))


def test_putting_back_never_loses_a_later_change(site):
    site.send("Vael", spend(1), spend(2))
    site.open("Vael").post("remove", "Remove order 1")
    stale = site.open("Vael")
    site.open("Vael", "/order").post("order", **spend(3))
    assert stale.post("back").status_code == 409
    assert amounts(site) == [2, 3]


@pytest.mark.parametrize(
    ("typed", "named"),
    [
        ({"Repeat": "monthly"}, "repeat monthly"),
        ({"Month": "Y1 M4"}, "Y1 M4"),
        ({"Range": "intersystem"}, "intersystem"),
        ({"Note": "the ford"}, "the ford"),
        ({"Claimed cost": "2 Ether"}, "2 Ether"),
    ],
)
def test_the_earlier_file_sent_again_names_what_was_typed_since(site, typed, named):
    site.send("Vael", cast(), spend(1))
    site.open("Vael", "/order?row=1").post("order", **cast(**typed))
    [lost] = replaced(site.send("Vael", cast(), spend(1)))
    assert lost.startswith("cast Mental 3")
    assert named in lost


def test_a_file_names_the_standing_orders_posts_and_proposals_that_it_replaces(site):
    site.send("Vael", spend(1) | {"Repeat": "monthly"})
    site.game.turn(allow_missing=True)
    site.open("Vael").post("post", text="spend 2 Ether")
    answer = site.send("Vael", spend(3), Budget=[{"Resource": "Ether", "Monthly income": 5}])
    assert replaced(answer) == ["spend 1 Ether, repeat monthly", "spend 2 Ether"]
    answer = site.send("Vael", {"Action": "Spend", "Amount": "3 ether"})
    assert replaced(answer) == []
    assert "withdraws the earlier proposal" in words(answer)


def test_a_file_that_would_drop_an_order_asks_first_and_a_double_click_acts_once(site):
    site.send("Vael", spend(1), spend(2))
    asked = Tab(site.client, site.open("Vael").post("upload", file=("o.xlsx", workbook("Vael", Orders=[spend(1)]))))
    assert "spend 2 Ether dropped" in words(asked.response)
    assert amounts(site) == [1, 2]
    asked.choose("replace")
    assert replaced(asked.choose("replace")) == ["spend 2 Ether"]
    site.open("Vael").post("back")
    assert amounts(site) == [1, 2]


def test_an_answer_does_not_cover_an_order_that_came_after_the_question(site):
    site.send("Vael", spend(1))
    asked = Tab(site.client, site.open("Vael").post("upload", file=("o.xlsx", workbook("Vael", Orders=[]))))
    site.open("Vael", "/order").post("order", **spend(2))
    assert "spend 2 Ether dropped" in words(asked.choose("replace"))
    assert amounts(site) == [1, 2]


def test_the_form_adds_an_order_that_is_there_already_and_says_so(site):
    site.open("Vael").post("post", text="cast Destruction 3 class II by Ysolde")
    assert "is like order 1" in words(site.open("Vael", "/order").post("order", **cast(Magic="D3", AoE="2")))
    assert len(site.stored("Vael")) == 2


def test_a_wrong_claimed_cost_is_pointed_out_however_it_came(site):
    page = words(site.send("Vael", cast(**{"Claimed cost": "2 Ether"}), spend(4) | {"Claimed cost": "5 Ether"}))
    assert re.findall(r"(\d) Ether claimed, but this order will cost (\d) Ether", page) == [("5", "4")]
    site.open("Vael", "/order?row=1").post("order", **cast(**{"Claimed cost": "3 Ether"}))
    assert mentions(site.read("Vael"), "3 Ether claimed", "cost 2 Ether")


def test_a_files_warning_lasts_until_another_file_replaces_it(site):
    misspelled = ("orders.xlsx", workbook("Vael", Orders=[cast(Quantiy=2)]))
    assert words(site.open("Vael").post("upload", file=misspelled)).count("Quantiy") == 1
    site.open("Vael").post("upload", file=misspelled)
    site.open("Vael", "/order").post("order", **spend(1))
    assert "Quantiy" in Site(site.folder).read("Vael")
    assert "Quantiy" not in words(site.send("Vael", cast(Quantity=2)))


def test_each_order_is_shown_in_full_before_and_after_its_month(site):
    whole = "cast Mental 3 class II by Ysolde at Ford, repeat monthly; Note: hush"
    assert whole in words(site.send("Vael", cast(Place="Ford", Repeat="monthly", Note="hush")))
    site.game.turn(allow_missing=True)
    assert whole in site.read("Vael", "/results")


def test_a_retired_power_is_offered_no_way_to_give_orders(site):
    site.game.event("Vael", "retire", reason="gone")
    for page in ("", "/order", "/spell?mage=Ysolde&magic=Mental 3"):
        tab = site.open("Vael", page)
        assert mentions(words(tab.response), "Vael", "retired")
        assert "<form" not in tab.response.text
        assert "Try a spell" not in tab.response.text
