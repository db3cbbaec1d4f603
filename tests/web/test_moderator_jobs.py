"""The moderator's work that once needed a terminal."""

import re
from html import unescape
from io import BytesIO
from urllib.parse import urljoin
from zipfile import ZipFile

import pytest

from loe.campaign import Campaign
from loe.campaign.settings import read_settings
from loe.rules.house import HouseRules
from scripts.forms import workbook
from tests.support.messages import mentions
from tests.support.visits import cast, done, spend, words


def moderator(site, page):
    return site.open("moderator", page)


def test_every_page_is_reached_by_the_navigation(site):
    home = site.links["moderator"]
    seen = {home}
    waiting = [home]
    while waiting:
        page = site.client.get(waiting.pop())
        for nav in re.findall("<nav.*?</nav>", page.text, re.DOTALL):
            found = {urljoin(str(page.url), address) for address in re.findall('href="([^"]*)"', nav)}
            waiting += found - seen
            seen |= found
    paths = [path for path, verbs in site.app.openapi()["paths"].items() if path.startswith("/m/") and "get" in verbs]
    others = {path.removeprefix("/m/{secret}") for path in paths} - {url.removeprefix(home) for url in seen}
    assert others == {
        "/list",
        "/settle",
        "/undo",
        "/backup",
        "/budgets-file",
        "/catalogue-sheet",
        "/ledger",
        "/template",
        "/workbook",
        "/workbooks",
    }


def test_the_form_has_every_house_rule_with_its_description(site):
    page = moderator(site, "/rules").response
    for name in set(HouseRules.__struct_fields__) - {"bridges"}:
        assert f'name="rules.{name}"' in page.text
    assert "When units' full upkeep is charged" in words(page) and 'name="bridges.wild.base_bonus"' in page.text


def test_house_rules_are_saved_and_the_file_keeps_its_comments(site):
    file = site.folder / "campaign.toml"
    file.write_text("# Agreed on the forum.\n" + file.read_text(encoding="utf-8"), encoding="utf-8")
    typed = {
        "name": "The Coast",
        "rules.unit_upkeep": "off",
        "rules.free_aoe_is_major": "yes",
        "rules.rank_for_magic_level": '5 = "Archmage"',
        "bridges.wild.base_bonus": "5",
    }
    answer = moderator(site, "/rules").post("rules", **typed)
    assert mentions(done(answer), "unit_upkeep", "yearly", "off")
    settings = read_settings(site.folder)
    assert settings.name == "The Coast"
    assert settings.rules == HouseRules(
        unit_upkeep="off",
        free_aoe_is_major=True,
        rank_for_magic_level={5: "Archmage"},
        bridges={"wild": {"base_bonus": 5}},
    )
    assert file.read_text(encoding="utf-8").startswith("# Agreed on the forum.")
    assert "nothing changed" in words(moderator(site, "/rules").post("rules"))
    moderator(site, "/rules").post("rules", **{"bridges.wild.base_bonus": ""})
    assert not read_settings(site.folder).rules.bridges.get("wild")


@pytest.mark.parametrize(
    ("field", "text", "why"),
    [
        ("rules.categories", "Destruction = []", "hold Mental"),
        ("rules.categories", "Destruction: none", "name = value"),
        ("rules.rank_for_magic_level", '4 = "Mastre"', "Master"),
        ("bridges.wild.base_bonus", "plenty", "plenty"),
        ("rules.build_months_per_point", "-1", "a number from 0 to 120"),
        ("name", " ", "name"),
    ],
)
def test_a_faulty_house_rule_changes_nothing_and_stays_typed(site, field, text, why):
    before = (site.folder / "campaign.toml").read_bytes()
    answer = moderator(site, "/rules").post("rules", **{field: text})
    assert answer.status_code == 422 and why in words(answer).partition("Nothing was changed")[2]
    assert text in unescape(answer.text)
    assert (site.folder / "campaign.toml").read_bytes() == before


def test_an_older_form_does_not_take_back_newer_rules(site):
    stale = moderator(site, "/rules")
    moderator(site, "/rules").post("rules", **{"rules.unit_upkeep": "off"})
    assert stale.post("rules", **{"rules.unit_upkeep": "yearly"}).status_code == 409
    assert read_settings(site.folder).rules.unit_upkeep == "off"


def test_the_template_and_each_workbook_are_downloads(site):
    for page, name in (("/template", "power.xlsx"), ("/workbook?power=Vael", "Vael-"), ("/workbook", "moderator-")):
        answer = moderator(site, page).response
        assert name in answer.headers["Content-Disposition"]
        assert "xl/workbook.xml" in ZipFile(BytesIO(answer.content)).namelist()


def test_a_post_on_a_players_behalf_gets_both_receipts(site):
    answer = moderator(site, "/orders").post("orders", power="Vael", text="spend 3 Ether\nspend 900 Ether")
    private, _, public = words(answer).partition("Receipt for the thread")
    assert mentions(private, "1 order", "refused") and "97 Ether" in private
    assert "[b]Receipt for Vael, Y1 M1" in public and "97 Ether" not in public


def test_several_files_are_handed_in_at_once_and_only_for_the_month_shown(site):
    url, form = moderator(site, "/orders").form("orders")
    files = [("file", (f"{power}.xlsx", workbook(power, Orders=[spend(2)]))) for power in ("Vael", "Oshkai")]
    answer = site.client.post(url, data=form, files=files)
    assert "Private receipt for Vael" in words(answer) and "Private receipt for Oshkai" in words(answer)
    site.game.turn()
    assert site.client.post(url, data=form | {"power": "Vael", "text": "spend 1 Ether"}).status_code == 409
    assert not site.world.submission(site.world.power("Vael")).is_sent


def test_a_phase_is_rehearsed_ruled_on_and_settled_with_its_report(site):
    site.send("Vael", cast(Phase="Dawn", Place="Ford"))
    site.send("Oshkai", {"Action": "counter", "Mage": "Zephrine", "Place": "Ford", "Phase": "Dawn"})
    rehearsal = moderator(site, "/battles").follow("Settle Dawn")
    assert mentions(words(rehearsal.response), "1 question")
    assert rehearsal.post("settle").status_code == 422 and site.world.settled == []
    assert "Settle Dawn?" in words(rehearsal.post("rulings", answer="weakened", reason="evenly matched"))
    answer = rehearsal.post("settle")
    assert "[b]Y1 M1, Dawn[/b]" in answer.text and site.world.settled == ["Dawn"]
    assert "Settle Dawn" not in words(site.client.get(rehearsal.response.url))


def test_a_void_shows_what_it_would_do_and_a_balance_is_adjusted(site):
    site.send("Vael", spend(7))
    site.game.turn(allow_missing=True)
    asked = moderator(site, "/corrections").follow("Void…")
    assert re.search("What will happen Vael: .*7 Ether", words(asked.response)) and site.ether("Vael") == 93
    asked.post("void", reason="a slip")
    assert site.ether("Vael") == 100
    assert "no order to void" in words(site.client.get(asked.response.url))
    assert moderator(site, "/corrections").post("adjust", power="Vael", why="nothing").status_code == 422
    moderator(site, "/corrections").post("adjust", power="Vael", remove="5 Ether", why="a fine")
    assert site.ether("Vael") == 95


def test_the_news_is_ready_to_post(site):
    site.game.turn(allow_missing=True)
    assert "[b]The Test Realms: the news of Y1 M1[/b]" in moderator(site, "/news").response.text


def test_a_result_table_is_imported_or_refused_with_its_cell(site):
    tables = moderator(site, "/tables")
    gap = tables.post("tables", name="wild-mental", file=("t.csv", b"Roll,Result\n1-2,Sparks\n4-30,Smoke\n"))
    assert gap.status_code == 422 and "othing covers 3" in words(gap)
    answer = tables.post("tables", name="wild-mental", file=("t.csv", b"Roll,Result\n1-3,Sparks\n4-30,Smoke\n"))
    assert "wild-mental: 2 results 1\N{EN DASH}3 Sparks" in words(answer)
    assert site.game.tables()["wild-mental"].entry(4) == "Smoke"


def test_the_catalogue_is_checked_imported_and_downloaded_as_it_would_be_read_back(site):
    file = ("items.csv", b"Name,Price,Months,Monthly income\nWell,20 Ether,2,1 Ether\n")
    checked = words(moderator(site, "/catalogue").post("catalogue", file=file, dry_run="yes"))
    assert "Well 20 Ether Monthly income 1 Ether. Takes 2 months" in checked and site.game.catalogue() == {}
    assert mentions(done(moderator(site, "/catalogue").post("catalogue", file=file)), "1 item")
    imported = site.game.catalogue()
    sheet = moderator(site, "/catalogue-sheet").response.content
    assert moderator(site, "/catalogue").post("catalogue", file=("catalogue.xlsx", sheet)).status_code == 200
    assert list(imported) == ["well"] and site.game.catalogue() == imported


def test_an_audit_replays_and_sets_a_workbook_beside_the_ledger(site):
    site.game.turn(allow_missing=True)
    book = site.client.get(site.links["Vael"] + "/workbook").content
    answer = words(moderator(site, "/audit").post("audit", replay="yes", file=("Vael.xlsx", book)))
    assert re.search("books are sound: .* play again to the same result.* agree with the ledger", answer)
    forged = workbook("Vael", Budget=[{"Resource": "Ether", "Balance": 150}])
    assert "does not agree" in words(moderator(site, "/audit").post("audit", file=("Vael.xlsx", forged)))
    own = ("mine.csv", b"Month,Ether\nM1,99\n")
    assert "Y1 M1, at B2" in words(moderator(site, "/audit").post("audit", file=own, power="Vael"))
    assert "choose its power" in words(moderator(site, "/audit").post("audit", file=own))


def test_a_backup_is_downloaded_and_gone_back_to(site):
    backup = moderator(site, "/backup").response.content
    site.send("Vael", spend(7))
    site.game.turn(allow_missing=True)
    asked = site.check_backup(backup)
    assert asked.part("lost").count("Y1 M1: ") == 2 and site.ether("Vael") == 93
    assert "the turn Y1 M1" in asked.part("lost") and "import" not in asked.part("lost")
    answer = asked.post("restore")
    assert "Y1 M1 is open" in words(answer) and "new dice" in words(answer)
    assert site.ether("Vael") == 100 and "Y1 M1 is open" in site.read("Vael")
    site.open("moderator").post("run", allow_missing="yes")
    assert site.world.turn == 1


def test_the_backup_of_another_campaign_leads_to_its_own_link(site, tmp_path):
    backup = Campaign.create(tmp_path / "other", name="Elsewhere").backup().read_bytes()
    answer = (asked := site.check_backup(backup)).post("restore")
    assert "All of The Test Realms leaves" in asked.part("lost")
    assert "Elsewhere Moderator" in words(answer)
    assert site.client.get(site.links["moderator"]).status_code == 404


def test_the_page_settles_a_changed_roll_only_once_its_box_is_ticked(site):
    site.send("Vael", cast(Phase="Dawn", Target="Guard"), cast(Phase="Dusk", Magic="Mental 1"))
    site.game.turn(allow_missing=True)
    site.game.undo("a slip")
    site.send("Vael", cast(Phase="Dawn", Target="the Guard"), cast(Phase="Dusk", Magic="Mental 1"))
    rehearsal = moderator(site, "/battles").follow("Settle Dawn")
    assert rehearsal.post("settle").status_code == 422 and site.world.settled == []
    rehearsal.post("settle", allow_new_dice="on")
    assert site.world.settled == ["Dawn"]
    site.game.settle("Dusk")
    assert site.world.settled == ["Dawn", "Dusk"]


def test_a_waiting_event_is_shown_before_a_run_a_settling_and_an_undo(site):
    site.send("Vael", cast(Phase="Dawn"))
    site.game.event("Vael", "capture", "Ysolde", reason="Routed", after_orders=True)
    pages = [site.open("moderator"), moderator(site, "/battles").follow("Settle Dawn")]
    site.game.turn(allow_missing=True)
    for page in (*pages, moderator(site, "/undo")):
        assert "Vael capture Ysolde" in words(page.response)
