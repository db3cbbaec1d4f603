"""A power's books for any year, its calendar, and the spells that it tries out."""

import re
from decimal import Decimal
from html import unescape

import pytest

from loe.campaign import Upload
from scripts.forms import workbook
from tests.support.visits import cast, spend, words


def join(site, **sheets):
    sheets.setdefault("Budget", [{"Resource": "Ether", "Balance": 100}])
    site.game.import_powers([Upload("new.xlsx", workbook("Korr", **sheets))])
    site.read_links()


def master(name, **cells):
    return {"Name": name, "Rank": "Master", "Magic": "Mental 4 + Destruction 4", **cells}


def number(text):
    return Decimal(text.replace("−", "-").replace(",", ""))


def test_every_year_stays_open_and_each_figure_is_the_sum_of_the_entries_that_it_links_to(site):
    budget = [{"Resource": "Ether", "Balance": 100, "Monthly income": 3}, {"Resource": "Gold", "Balance": 9}]
    join(site, Budget=budget, Mages=[master("Ann", Upkeep=1)])
    gold = {"Action": "spend", "Amount": "2 Gold"}
    site.send("Korr", cast("Ann", Magic="Mental 4 + Destruction 3"), spend(5, "feast"), gold)
    for _ in range(13):
        site.game.turn(allow_missing=True)
    assert "Year 2 budget" in site.read("Korr", "/budget")

    page = site.open("Korr", "/budget?year=1").response
    assert "Year 1 budget" in words(page)
    assert "Gold M1 M2 M3 M4 M5 M6 M7 M8 M9 M10 M11 M12 Year Opening 9 7" in words(page)
    links = re.findall(r'<a href="(statement\?[^"]*account[^"]*)">([^<]*)</a>', page.text)
    sampled = [(unescape(link), figure) for link, figure in links if link.endswith(("month=1", "year=1"))]
    assert len(sampled) >= 10
    for link, figure in sampled:
        assert number(re.search(r"They come to (\S+)", site.read("Korr", f"/{link}"))[1]) == number(figure), link

    filtered = site.read("Korr", "/statement?year=1&month=1&resource=Gold")
    assert "Y1 M1 −2 7 spend 2 Gold" in filtered
    assert "feast" not in filtered
    assert "feast" in site.read("Korr", "/statement?year=1&month=1")
    assert "feast" not in site.read("Korr", "/statement?year=1&month=2")
    assert "7 brought forward" in site.read("Korr", "/statement?year=2&resource=Gold")


@pytest.mark.parametrize(("query", "status"), [("year=2", 404), ("year=soon", 400), ("month=13", 400)])
def test_a_year_or_month_that_has_no_books_is_explained(site, query, status):
    answer = site.client.get(f"{site.links['Vael']}/statement?{query}")
    assert answer.status_code == status
    assert "Back to your page" in words(answer)


def test_the_calendar_has_batches_places_captives_repeats_journeys_and_every_name(site):
    guard = {"Name": "Guard", "Kind": "technological", "Advancement": 1, "Base cost": 1, "Batches": 3, "Place": "Keep"}
    join(site, Mages=[master("Ann"), master("Bea"), master("Choir", Count=25)], Units=[guard])
    site.game.event("Korr", "capture", "Bea", reason="ambush")
    enchant = {"Action": "enchant", "Mage": "Ann", "Magic": "Mental 2", "Unit": "Guard", "Quantity": 2, "ML": 1}
    march = {"Action": "move", "Mage": "Choir 1", "Place": "Ford", "Delivery": "Y1 M3"}
    sent = site.send("Korr", enchant, march, spend(1) | {"Repeat": "3"})
    assert re.findall(r'class="problem">([^<]*)', sent.text) == []
    page = site.read("Korr", "/calendar")
    assert "enchantment: Guard #1-2 at Keep" in page
    assert "Bea held captive" in page
    assert "Choir 1 on the road to Ford; there in Y1 M3" in page
    assert "spend 1 Ether; runs in 3 months from Y1 M1 to Y1 M3" in page
    assert re.search("and 14 more Ann, Choir 1, .* and Choir 25", page)


def test_a_trial_says_that_the_orders_leave_too_little_to_pay(site):
    trial = "/spell?mage=Ysolde&magic=Mental 3&aoe=II"
    assert re.search("It costs 2 Ether .* accepted", site.read("Vael", trial))
    site.send("Vael", spend(99))
    page = site.read("Vael", trial)
    ordered = site.send("Vael", spend(99), cast())
    [refusal] = re.findall(r'class="problem">([^<]*)', ordered.text)
    assert re.search("It costs 2 Ether .* refused .* Risk of each", page)
    assert unescape(refusal).strip() in page


def test_a_trial_for_a_circle_goes_to_the_member_whom_the_order_would(site):
    adept = {"Name": "Ann", "Rank": "Adept", "Magic": "Mental 3", "Circle": "Choir"}
    join(site, Mages=[adept, master("Bea", Circle="Choir")])
    page = site.open("Korr", "/spell?mage=Choir&magic=Mental 3&aoe=III").response
    assert 'class="problem"' not in page.text
    assert "accepted" in words(page)
    assert "Bea has no module" in words(page)


def test_a_resource_that_is_never_held_has_no_chart(site):
    page = site.read("Vael", "/budget")
    assert "Ether at each month’s end" in page
    assert "Geodes at each month’s end" not in page
