"""Assets in the books.

Vael has 10 Geodes and 50 Ether. In M1 it buys two Mines at Ridge, for 2 Geodes each, and a Shrine for 1. The Mines are
there from M2, and each brings a Geode and costs 0.5 Ether a month. Korr takes one of them in M3, before the opening.
"""

import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

from loe.campaign import Campaign
from scripts.forms import workbook
from tests.support.office import needs
from tests.support.play import Game

CATALOGUE = """
| Name   | Price    | Months | Monthly income | Monthly upkeep |
| Mine   | 2 Geodes | 1      | 1 Geodes       | 0.5 Ether      |
| Shrine | 1 Geodes | 6      | 3 Ether        |                |
"""


@pytest.fixture(scope="module")
def mined(tmp_path_factory):
    game = Game(tmp_path_factory.mktemp("assets") / "game")
    Campaign(game.folder).import_catalogue(game.file(workbook(Catalogue=CATALOGUE)))
    game.join("Vael", Budget=[{"Resource": "Ether", "Balance": 50}, {"Resource": "Geodes", "Balance": 10}])
    game.join("Korr", Budget=[{"Resource": "Ether", "Balance": 5}])
    game.turn(
        Vael="""
        | Action | Name   | Quantity | Place |
        | buy    | Mine   | 2        | Ridge |
        | buy    | Shrine |          |       |
        """
    )
    game.turn()
    game.run("event", "Vael", "transfer", "Mine", "1 at Ridge", "--to", "Korr", "--reason", "a raid")
    game.turn()
    return game


def sources(game, power, resource):
    flow = game.run("budget", power)["powers"][power]["resources"][resource]
    return {(each["account"], each["name"]): list(each["amounts"].values()) for each in flow["sources"]}


def test_the_budget_has_a_line_for_each_item_and_counts_what_is_being_built(mined):
    assert sources(mined, "Vael", "Geodes") == {("income", "Mine"): [0, 2, *[1] * 10]}
    assert sources(mined, "Vael", "Ether") == {
        ("income", "Shrine"): [*[0] * 6, *[3] * 6],
        ("upkeep", "Mine"): [0, -1, *[-0.5] * 10],
    }
    assert sources(mined, "Korr", "Geodes") == {("income", "Mine"): [0, 0, *[1] * 10]}


@pytest.mark.slow
def test_the_year_sheet_sets_each_item_under_its_total(mined):
    path = Campaign(mined.folder).books.workbook("Vael")
    rows = [(row[0], row[13]) for row in openpyxl.load_workbook(path, data_only=True)["Year"].values]
    first = rows.index(("Opening", 50))
    assert [row for row in rows[first + 1 : first + 9] if row[1]] == [
        ("Income", 18),
        ("from Shrine", 18),
        ("Upkeep", -6),
        ("for Mine", -6),
        ("Closing", 62),
    ]


def test_geodes_are_followed_into_assets_and_out_of_them(mined):
    trail = mined.run("geodes")
    assert (trail["sinks"], trail["yields"], trail["held"]) == ({"assets and training": 5}, {"Mine": 4}, 9)
    assert [(each["amount"], each["now"]) for each in trail["investments"]] == [
        (4, "Vael holds Mine at Ridge; Korr holds Mine at Ridge"),
        (1, "Vael gets Shrine in Y1 M7"),
    ]


@pytest.mark.slow
@needs("hledger")
@needs("ledger")
def test_other_programs_accept_journals_with_assets(mined, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    books = Campaign(mined.folder).books
    journal = books.export("ledger")
    assert "Expenses:Vael:Assets" in journal.read_text("utf-8")
    subprocess.run(["hledger", "-f", journal, "check", "-s"], check=True)
    subprocess.run(["ledger", "-f", journal, "--pedantic", "balance"], check=True)
    subprocess.run([Path(sys.executable).with_name("bean-check"), books.export("beancount")], check=True)
