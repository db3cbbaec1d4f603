"""In real Chromium, a moderator goes from an empty folder to a played month with no command but `loe serve`."""

from contextlib import nullcontext
from pathlib import Path

import pytest
from playwright.sync_api import expect

from loe.campaign import Campaign
from tests.support.office import needs
from tests.support.proxy import NGINX, behind_nginx
from tests.support.visits import started

pytestmark = needs("chromium")

VAEL = """Power: Vael

| Resource | Balance |
|---|---|
| Ether | 100 |

| Name | Rank | Magic | Wage |
|---|---|---|---|
| Ysolde | Master | Mental 3 | 4 |
"""
OSHKAI = VAEL.replace("Vael", "Oshkai").replace("Ysolde", "Zephrine").replace("Wage", "Upkeep")


class Moderator:
    def __init__(self, page):
        self.page = page

    def go(self, *links):
        self.page.bring_to_front()  # A page behind another is drawn once a second, and each click waits for that.
        for name in links:
            self.page.get_by_role("link", name=name, exact=True).first.click()

    def send(self, button, told="", **fields):
        form = self.page.locator("form", has=self.page.get_by_role("button", name=button, exact=True))
        for label, text in fields.items():
            field = form.get_by_label(label.replace("_", " "), exact=True)
            if field.evaluate("field => field.tagName") == "SELECT":
                field.select_option(text)
            else:
                field.fill(text)
        with self.page.expect_navigation():
            form.get_by_role("button", name=button, exact=True).click()
        if told:
            expect(self.page.locator(".notice")).to_contain_text(told)


def set_up_and_import(her):
    page = her.page
    her.send("Start the campaign", Its_name="The Coast")
    her.go("house rules")
    her.send("Save the rules", 'is now "off"', Unit_upkeep="off")

    her.go("Players")
    her.send("Preview", Or_paste_one=VAEL)
    page.get_by_label("Read “Wage” as").select_option("Wage=Upkeep")
    text = page.get_by_label("can be mended here")
    text.fill(f"{text.input_value()}\n\nGeodes: 0")
    her.send("Preview again")
    expect(page.get_by_text("The mages' upkeep is 4 Ether a year")).to_be_visible()
    her.send("Import Vael", "Vael has joined")

    her.go("Powers")
    page.get_by_label("Their files").set_input_files({"name": "o.md", "mimeType": "", "buffer": OSHKAI.encode()})
    her.send("Preview")
    her.send("Import Oshkai", "Oshkai has joined")
    return page.get_by_role("listitem").filter(has_text="Oshkai").get_by_role("link").inner_text()


def fight(her, player):
    page = her.page
    her.go("War", "Battles")
    her.send("Declare the battle", "Dawn", Name="The Ford", Place="Ford", Phases="Dawn, Dusk")
    her.go("This month", "Orders")
    post = "Ysolde casts Mental 3, class II, at Ford, in Dawn"
    her.send("Store and check", "orders of Vael are stored", Power="Vael", Or_paste_a_post=post)
    expect(page.locator(".order .status")).to_have_text(["accepted"])
    player.bring_to_front()
    player.get_by_label("Paste one order").fill("Zephrine counters at Ford, in Dawn")
    player.get_by_role("button", name="Send the post").click()
    expect(player.locator(".order .status")).to_have_text(["accepted"])

    her.go("War", "Battles", "Settle Dawn…")
    page.get_by_label("weakened").check()
    her.send("Save the rulings", "1 ruling stored", Reason="evenly matched")
    her.send("Settle Dawn", "Dawn is settled")
    assert "Ysolde releases a spell (Mental 3, class II)" in page.get_by_label("BBCode").input_value()

    her.go("This month", "Events")
    page.get_by_label("Event", exact=True).select_option("transfer")
    page.get_by_label("To", exact=True).select_option("Vael")  # Hidden by the next choice, so it is not sent.
    her.send("Enter the event", Power="Oshkai", Event="kill", Subject="Zephrine", Reason="fell at the ford")
    expect(page.get_by_text("Zephrine was killed")).to_be_visible()
    her.send("Enter it after orders", "will happen after")


@pytest.mark.parametrize("is_proxied", [False, pytest.param(True, marks=needs(NGINX))], ids=["direct", "behind nginx"])
def test_from_an_empty_folder_through_an_import_a_battle_and_a_turn(browser, tmp_path, is_proxied):
    (folder := tmp_path / "game").mkdir()
    requests = []
    complaints = []
    with (
        started(folder, tmp_path / "log") as printed,
        behind_nginx(printed["url"], tmp_path / "nginx") if is_proxied else nullcontext(printed["url"]) as base,
        browser.new_context(ignore_https_errors=True) as context,
    ):
        context.on("request", lambda request: requests.append(request.url))
        context.on("console", lambda message: complaints.append(message.text))
        context.on("weberror", complaints.append)
        her = Moderator(context.new_page())
        her.page.goto(printed["setup"].replace(printed["url"], base))
        link = set_up_and_import(her)
        (player := context.new_page()).goto(link)
        fight(her, player)
        her.go("This month")
        her.send("Run Y1 M1", "Y1 M1 has been run")
        her.page.go_back()
        expect(her.page.get_by_role("heading", level=1)).to_have_text("0 of 2 powers ready")
        player.bring_to_front()
        player.get_by_role("link", name="Results").click()
        expect(player.get_by_role("main")).to_contain_text("Zephrine was killed")

        her.go("Safekeeping")
        with her.page.expect_download() as download:
            her.go("Download a backup")
        backup = {"name": "saved.zip", "mimeType": "", "buffer": Path(download.value.path()).read_bytes()}
        her.page.get_by_label("The backup").set_input_files(backup)
        her.send("Check the backup", "Nothing has changed yet")
        her.send("Restore the backup", "The backup is restored")
        her.go("Safekeeping", "Audit")
        her.page.get_by_label("Also play").check()
        her.send("Audit", "play again to the same result")

    assert complaints == []
    assert [url for url in requests if not url.startswith(f"{base}/")] == []
    assert (tmp_path / "log").read_text() == ""
    # 100 Ether, less a year's upkeep of 4 and a class II spell at 2.
    assert Campaign(folder).status().value.power("Vael").balance("Ether") == 94
