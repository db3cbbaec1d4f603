"""Advice that fits the page that it is on."""

import pytest

from tests.support.check_page import CheckTab
from tests.support.visits import spend, words

POWER = """# Fen
Ether: 10

## Mages
| Name | Rank | Magic | Tea |
|---|---|---|---|
| Oda | Master | Mental 3 | smoky |
"""
UNITS = """
## Army
| # | Name | Base cost | Advancement |
|---|---|---|---|
| 1 | Pikes | 1 | TL2 |
| 2 | Bows | 1 | TL2 |
"""


@pytest.mark.parametrize(
    ("text", "way_out"),
    [
        (POWER, "if it should count, rename it, and otherwise ignore this."),
        (POWER + UNITS, "rename it to Count, or delete it."),
    ],
    ids=["unread", "doubtful"],
)
def test_the_check_page_offers_none(text, way_out):
    tab = CheckTab()
    tab.go("/power")
    told = tab.send("/power", text=text)
    assert way_out in told
    assert "map" not in told


def test_a_players_page_offers_none(site):
    told = words(site.open("Vael").post("upload", file=("mine.csv", b"Action,Amount,Tea\nspend,1 Ether,smoky\n")))
    assert "'Tea' is not read" in told
    assert "map" not in told


def test_the_preview_of_an_import_offers_one(site):
    assert "add the mapping “Tea=COLUMN”" in words(site.open("moderator", "/powers").post("powers", text=POWER))


def test_a_refusal_for_want_of_money_names_no_field(site):
    site.send("Vael", spend(100), {"Action": "cast", "Mage": "Ysolde", "Magic": "Mental 3", "AoE": "II"})
    page = site.read("Vael")
    assert "refused" in page
    assert "Action:" not in page


def test_a_rule_saved_on_its_page_is_reported_without_doubting_it(site):
    site.open("moderator", "/rules").post("rules", **{"rules.moves_need_a_ruling": "yes"})
    page = site.read("moderator", "/preview")
    assert "moves_need_a_ruling was false, and is now true" in page
    assert "did not mean" not in page
