"""What a correction leaves behind: income that has expired or was paid meanwhile, and the news on disk."""

import pytest

from loe.campaign import Campaign, Upload
from loe.player import Verification
from scripts.forms import workbook
from tests.support.play import codes
from tests.support.table import OSK, spend

CATALOGUE = b"Name,Price,Monthly income\nMill,1 PP,4 Labour\nWell,1 PP,3 Ether"
BUDGET = "| Resource | Balance | Expires |\n| PP | 10 | |\n| Labour | | month |"
BUY = {"Action": "buy", "Name": "Mill"}


@pytest.fixture
def campaign(tmp_path):
    Campaign.create(tmp_path / "game", start="Y1 M2")
    campaign = Campaign(tmp_path / "game", publish=False)
    campaign.import_catalogue(Upload("catalogue.csv", CATALOGUE))
    campaign.import_powers([Upload("Vael.xlsx", workbook("Vael", Budget=BUDGET))])
    return campaign


def turn(campaign, *orders):
    campaign.submit([Upload("Vael.xlsx", workbook("Vael", Orders=list(orders)))], again=True)
    campaign.turn()


def test_a_void_takes_back_only_the_income_that_did_not_expire(campaign):
    """Two mills gave 8 Labour, of which 3 was spent. One mill would have covered that, and none would not."""
    turn(campaign, BUY, BUY)
    turn(campaign, {"Action": "spend", "Amount": "3 Labour"})
    for row, labour in ((2, 0), (3, -3)):
        campaign.void("Vael", "Y1 M2", row, "a slip")
        assert campaign.power_view("Vael").power.balance("Labour") == labour
    assert campaign.audit(replay=True).problems == []


def test_taking_back_a_grant_takes_back_what_it_has_paid(campaign):
    [id] = campaign.event("Vael", "grant", "Well", "2", reason="a find").events
    for _ in range(2):
        campaign.turn(allow_missing=True)
    assert "12 Ether taken back" in campaign.void_event(id, "a slip").value[-1]
    assert campaign.power_view("Vael").power.balance("Ether") == 0


def test_the_news_of_an_older_month_is_written_again(table):
    table.turn(Vael=[spend(1)])
    table.turn()
    path = table.folder / "news" / "Y1-M01.md"
    path.write_text("stale")
    campaign = Campaign(table.folder)
    campaign.void("Vael", "Y1 M1", 2, "a slip")
    assert path.read_text(encoding="utf-8") == campaign.news("Y1 M1").render("markdown")


def test_an_event_takes_a_word_that_only_one_mage_has(table):
    mages = [
        {"Name": name, "Rank": "Adept", "Magic": "Mental 1", "Count": count}
        for name, count in (("Mother Olenka", None), ("Mother Ilse", None), ("Red Embers", 3))
    ]
    table.run("import", table.file(workbook("Karsk", **OSK | {"Mages": mages})))
    table.event("Karsk", "kill", "Mother", exits=1)
    for subject in ("olenka", "2 Embers"):
        assert "short-name" in codes(table.event("Karsk", "kill", subject)["warnings"])
    power = Campaign(table.folder).power_view("Karsk").power
    assert [mage.name for mage in power.mages.values() if mage.status == "active"] == ["Mother Ilse", "Red Embers 1"]


def test_a_post_s_cancel_is_not_called_an_omission(table):
    table.turn(Vael=[spend(3) | {"Repeat": "monthly"}])
    said = table.say("submit", table.file(b"Vael\ncancel standing orders", "vael.txt"))
    assert "Dropped order 1: spend 3 Ether" in said
    assert "among the orders" not in said


@pytest.mark.workbooks
def test_verify_speaks_of_one_die_in_the_singular(table, monkeypatch):
    monkeypatch.setattr("loe.player.verify", lambda *_, **__: Verification({"a label": [7]}, [], []))
    assert "1 die checked: it follows" in table.say("verify", table.form("Vael"))
