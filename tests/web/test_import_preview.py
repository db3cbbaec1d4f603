"""The moderator's preview of an import, in which text is mended and columns are given their meanings."""

import re

from tests.support.messages import mentions
from tests.support.visits import Tab, done, words

KORR = b"Name,Rank,Magic,Wage\nOrla,Master,Mental 3,4\n"


def preview(site, **fields):
    return Tab(site.client, site.open("moderator", "/powers").post("powers", **fields))


def test_an_import_is_previewed_mapped_and_then_made_once(site):
    first = preview(site, file=("korr.csv", KORR))
    assert "has no name" in words(first.response)
    named = Tab(site.client, first.post("import", preview="yes", power="Korr"))
    assert "Master with Mental 3" in words(named.response) and "Read “Wage” as" in words(named.response)
    mapped = named.post("import", preview="yes", power="Korr", **{"map-1": "Wage=Upkeep"})
    assert "upkeep is 4 Ether a year" in words(mapped) and "Read “Wage” as" not in words(mapped)
    assert site.world.find("Korr") is None

    answer = Tab(site.client, mapped).post("import", power="Korr", map="Wage=Upkeep")
    assert mentions(done(answer), "Korr", "joined") and "Replace the link of Korr" in words(answer)
    assert site.world.power("Korr").mages["orla"].upkeep == 4
    assert "no longer held" in words(site.client.get(mapped.url))


def test_import_uses_the_choices_that_were_not_previewed(site):
    page = preview(site, text="Nation: Korr\n\n| Unit | TL | Base | Hosts |\n| Pikes | 2 | 1 | 12 |")
    page.post("import", **{"map-1": "Hosts=Batches"})
    assert site.world.power("Korr").units["pikes"].owned == 12


def test_text_is_mended_in_place_and_a_refusal_keeps_it(site):
    page = preview(site, text="Nation: Korr\nEther: 5")
    refused = page.post("import", reason="a new player", **{"text-0": "Nation: Korr\nEther: lots & lots"})
    assert refused.status_code == 422
    assert "Ether: lots &amp; lots</textarea>" in refused.text and 'value="a new player"' in refused.text
    Tab(site.client, refused).post("import", **{"text-0": "Nation: Korr\nEther: 50"})
    assert site.ether("Korr") == 50


def test_a_pasted_update_shows_its_changes_first(site):
    site.game.turn(allow_missing=True)
    text = "Power: Vael\n\n| Name | Rank | Magic |\n|---|---|---|\n| Orla | Adept | Mental 2 |\n"
    assert "import its file as an update" in words(preview(site, text=text).response)
    page = preview(site, text=text, update="yes")
    assert re.search("1 change .*Orla", words(page.response)) and "orla" not in site.world.power("Vael").mages
    page.post("import", update="yes", reason="hired")
    assert list(site.world.power("Vael").mages) == ["ysolde", "orla"]
