"""A player who gives orders in the form, and what the pages tell them beforehand."""

import re
from urllib.parse import quote

import pytest

from loe.campaign import Upload
from loe.engine.orders.actions import ACTIONS, summarise
from tests.support.messages import mentions
from tests.support.visits import Tab, cast, done, spend, words

SEER = {"Name": "Sibyl", "Rank": "Master", "Magic": "Mental 4 + Destruction 4", "Module": "aethyr", "Place": "Keep"}


@pytest.mark.parametrize(
    ("meanwhile", "told", "button", "left"),
    [
        ((1, 2), "is still there", {}, (9, 2)),
        ((2, 1), "is still there", {}, (2, 9)),
        ((5,), "now reads: spend 5 Ether", {}, (9,)),
        ((5,), "Add as a new order", {"add": "yes"}, (5, 9)),
        ((), "is gone. Saving adds this", {}, (9,)),
    ],
    ids=["stayed", "moved", "changed", "changed and kept", "gone"],
)
def test_a_stale_change_saved_again_never_adds_an_order_unannounced(site, meanwhile, told, button, left):
    site.send("Vael", spend(1))
    stale = site.open("Vael", "/order?row=1")
    site.send("Vael", *map(spend, meanwhile))
    refusal = stale.post("order", **spend(9))
    assert refusal.status_code == 409 and told in words(refusal)
    Tab(site.client, refusal).post("order", **spend(9), **button)
    assert [cells["Amount"] for cells in site.stored("Vael")] == [f"{amount} Ether" for amount in left]


def test_a_late_change_says_that_saving_adds_it_to_the_next_month(site):
    site.send("Vael", spend(1) | {"Repeat": "3"})
    late = site.open("Vael", "/order?row=1")
    site.game.turn(allow_missing=True)
    assert "Saving adds this as a new order for Y1 M2" in words(late.post("order", **spend(9)))


def test_the_list_shows_when_each_order_runs(site):
    assert "Added 1 order" in words(site.open("Vael", "/order").post("order", **spend(1), Month="Y1 M4", Repeat="3"))
    page = words(site.open("Vael", "/order").post("order", **cast(Name="Daze")))
    assert (
        re.search("spend 1 Ether, held [a-z]+ Y1 M4, repeat 3", page)
        and "When the month is run: Daze: released." in page
    )
    site.game.turn(allow_missing=True)
    assert "When the month is run" not in site.read("Vael", "/results")


def test_a_fault_names_its_field_once_and_the_banner_counts_the_refusals(site):
    assert "notice good" in site.open("Vael", "/order").post("order", **spend(1)).text
    answer = site.open("Vael", "/order").post("order", Action="cast", Magic="Mental 3", Quantity="lots")
    assert "notice wary" in answer.text and mentions(done(answer), "1 order", "refused")
    faults = re.findall(r'class="problem">(.*?)</p>', answer.text)
    assert "Cast needs its Mage; fill it in." in faults and any(fault.startswith("Quantity: ") for fault in faults)


def test_the_new_years_figures_are_confirmed_without_sending_orders(site):
    assert "Confirm the figures" not in site.read("Vael")
    for _ in range(12):
        site.game.turn(allow_missing=True)
    page = words(site.open("Vael").post("figures"))
    assert "confirmed for year 2" in page and "Confirm the figures" not in page and site.stored("Vael") is None
    site.open("Vael", "/order").post("order", **spend(1))
    site.game.turn(allow_missing=True)
    assert "Nobody confirmed" not in site.read("Vael", "/results")
    assert "Nobody confirmed" in site.read("Oshkai", "/results")


def test_odds_at_an_unknown_place_say_what_they_assume(site):
    site.join("Seers", SEER)
    site.game.place("Ford", weave="rift", reason="torn")
    page = words(site.send("Seers", {"Action": "move", "Mage": "Sibyl", "Place": "Ford"}, cast("Sibyl", Place="Ford")))
    assert re.search("Risk of each aethyr outcome .* at Ford assume a stable weave.* works 100%", page)
    assert "rift" not in page


def test_a_trial_says_in_what_weave_it_is_worked_out(site):
    site.join("Seers", SEER)
    site.game.place("Keep", weave="storm", reason="weather")
    assert "at Keep, where Sibyl is: the weave is storm" in site.read("Seers", "/spell?mage=Sibyl&magic=Mental 3")
    assert "the same in any place" in site.read("Vael", "/spell?mage=Ysolde&magic=Mental 3")


def test_a_trial_warns_when_the_months_orders_leave_nobody_free_to_start_it(site):
    site.join("Seers", SEER | {"Count": 2})
    magic = "Destruction 4 + Mental 4"
    for ordered in range(3):
        site.send("Seers", *[cast("Sibyl", Magic=magic)] * ordered)
        page = site.read("Seers", f"/spell?mage=Sibyl&magic={quote(magic)}")
        assert f"outcome for Sibyl {ordered % 2 + 1}" in page
        assert ("refused" in page and "busy" in page) == (ordered == 2)


def test_a_circle_is_listed_once_unless_its_members_differ(site):
    choir = [
        {"Name": name, "Rank": rank, "Magic": "Mental 2", "Circle": "Choir"}
        for name, rank in (("Ann", "Master"), ("Bea", "Adept"), ("Cat", "Master"))
    ]
    site.join("Seers", SEER | {"Count": 2}, *choir)
    listed = site.read("Seers", "/spell").partition("Your mages")[2]
    assert listed.count("Sibyl") == 1 and "Ann Master, of Choir" in listed and "Bea Adept, of Choir" in listed


def test_the_downloaded_workbook_keeps_the_orders_typed_in_the_form(site):
    site.open("Vael", "/order").post("order", **spend(4))
    site.open("Vael").post("upload", file=("same.xlsx", site.client.get(site.links["Vael"] + "/workbook").content))
    assert site.stored("Vael") == [{"Action": "spend", "Amount": "4 Ether"}]


@pytest.mark.parametrize("action", ACTIONS.values(), ids=list(ACTIONS))
def test_every_action_has_an_example_with_all_that_it_needs(action):
    assert action.example.keys() <= action.columns
    assert all(action.example.keys() & set(choice) for choice in action.choices)


def test_the_form_shows_examples_and_suggests_what_fits_each_action(site):
    site.send("Vael", cast(Name="Daze", Options="store"))
    site.game.import_catalogue(Upload("items.csv", b"Name,Price\nWell,20 Ether\n"))
    site.game.turn(allow_missing=True)
    page = site.open("Vael", "/order").response

    def offered(column, action):
        lists = re.findall(rf'<datalist id="{column}-\d+" data-fits="([^"]*)">(.*?)</datalist>', page.text)
        return next(re.findall('value="([^"]*)"', values) for fits, values in lists if action in fits.split())

    assert (offered("Name", "buy"), offered("Name", "use"), offered("Name", "activate")) == (["Well"], ["Daze"], [])
    assert (offered("Target", "trade"), offered("Target", "disband")) == (["Oshkai"], [])
    assert words(page).count("For example") == len(ACTIONS)


def test_the_plan_links_to_an_order_and_the_statement_to_its_result(site):
    site.send("Vael", spend(1), spend(900) | {"Month": "Y1 M6"})
    assert 'value="900 Ether"' in site.open("Vael", "/plan").follow("Change it").response.text
    site.game.turn(allow_missing=True)
    [(month, anchor)] = re.findall(r'href="results(\?[^#]*)#([^"]*)"', site.open("Vael", "/statement").response.text)
    assert re.search(f'id="{anchor}".*?spend 1 Ether', site.open("Vael", f"/results{month}").response.text, re.DOTALL)


def test_a_builds_quantity_and_price_do_not_run_together():
    cells = {"Action": "build", "Unit": "Guard", "Quantity": "4", "Amount": "60 PP"}
    assert summarise(cells) == "build Guard \N{MULTIPLICATION SIGN} 4 for 60 PP"
