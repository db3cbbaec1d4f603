"""Whole months in real Chromium, against a real server."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from loe.workbooks import embedded_state
from loe.workbooks.read.spreadsheet import open_spreadsheet
from tests.support.edits import filled
from tests.support.office import needs
from tests.support.visits import cast, serving

pytestmark = needs("chromium")

DROP = """bytes => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], "corrected.xlsx"));
    document.querySelector(".drop").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""


@pytest.fixture
def links(loe, site):
    with serving(site) as url:
        found = loe("-C", site.folder, "links", "--base-url", url)
        yield {**found["powers"], "moderator": found["moderator"], "site": url}


def download(page):
    with page.expect_download() as started:
        page.get_by_role("link", name="Download for").click()
    return started.value.suggested_filename, Path(started.value.path()).read_bytes()


def test_a_month_from_a_players_link_to_the_new_workbook(browser, links):
    context, requests, complaints = browser.new_context(), [], []
    context.on("request", lambda request: requests.append(request))
    context.on("console", lambda message: complaints.append(message.text))
    context.on("weberror", complaints.append)
    player = context.new_page()
    player.goto(links["Vael"])
    name, book = download(player)
    mistaken = filled(book, Orders=[cast("Isolde"), cast(Range="intersystem")])
    player.get_by_label("Drop it here").set_input_files({"name": name, "mimeType": "", "buffer": mistaken})
    player.get_by_role("button", name="Send and check").click()
    expect(player.locator(".order .status")).to_have_text(["refused", "needs a ruling"])
    expect(player.locator(".problem")).to_contain_text("did you mean Ysolde?")

    player.evaluate(DROP, list(filled(book, Orders=[cast(), cast(Range="intersystem")])))
    expect(player.get_by_role("status")).to_contain_text("Received corrected.xlsx")
    expect(player.locator(".order .status")).to_have_text(["accepted", "needs a ruling"])

    moderator = context.new_page()
    moderator.goto(links["moderator"])
    moderator.get_by_label("approve").check()
    moderator.get_by_label("Reason").fill("by the relay")
    moderator.get_by_role("button", name="Save the rulings").click()
    expect(moderator.get_by_role("status")).to_contain_text("approve")
    moderator.get_by_label("Run without new orders").check()
    moderator.get_by_role("button", name="Run Y1 M1").dblclick()
    expect(moderator.locator(".notice")).to_contain_text("Y1 M1 has been run")

    moderator.close()  # A page behind another is drawn once a second, and each click waits for that.
    player.get_by_role("link", name="Results").click()
    expect(player.locator(".order .status")).to_have_text(["done", "done"])
    expect(player.locator(".dice")).to_have_count(2)
    player.get_by_role("link", name="This month").click()
    name, book = download(player)
    assert name == "Vael-Y1-M02.xlsx"
    assert embedded_state.unpack(open_spreadsheet(name, book)).power.balance("Ether") == 100 - 2 - 2

    assert complaints == []
    assert all(request.url.startswith(links["site"]) and not request.headers.get("referer") for request in requests)
    context.close()


def test_the_form_shows_the_fields_and_the_help_of_the_chosen_action(browser, links):
    page = browser.new_page(viewport={"width": 375, "height": 700})
    page.goto(links["Vael"] + "/order")
    page.get_by_label("Action").select_option("counter")
    expect(page.get_by_label("Phase")).to_be_visible()
    assert page.locator("#Options-help").inner_text().strip() == "With commas between them: trigger."
    assert page.get_by_label("Options").evaluate("input => [...input.list.options].map(o => o.value)") == ["trigger"]
    assert page.locator("#Target-help").inner_text().strip() == "The power whose castings to watch for."
    page.close()


def test_back_works_after_refused_uploads(browser, links):
    page = browser.new_page()
    page.goto(links["Vael"])
    for name in ("first.xlsx", "second.xlsx"):
        page.get_by_label("Drop it here").set_input_files({"name": name, "mimeType": "", "buffer": b"%PDF-1.7"})
        page.get_by_role("button", name="Send and check").click()
        expect(page.get_by_role("alert")).to_contain_text(name)
    page.go_back()
    expect(page.get_by_role("heading", name="Orders for Y1 M1")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)
    page.close()


@pytest.mark.parametrize("scripts", [True, False], ids=["with scripts", "without scripts"])
def test_a_month_by_keyboard_alone_at_a_phones_width(browser, links, loe, folder, scripts):
    page = browser.new_page(viewport={"width": 360, "height": 700}, java_script_enabled=scripts)

    def reach(role, name):
        target = page.get_by_role(role, name=name, exact=True)
        expect(target).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        for _ in range(40):
            page.keyboard.press("Tab")
            if target.evaluate("element => element.matches(':focus-visible')"):
                return
        pytest.fail(f"Tab never reaches {name}")

    def follow(role, name):
        reach(role, name)
        with page.expect_navigation():
            page.keyboard.press("Enter")

    def fill(role, name, text):
        reach(role, name)
        page.keyboard.type(text)

    page.goto(links["Vael"])
    for amount in ("7 Ether", "900 Ether"):
        follow("link", "Add an order")
        fill("combobox", "Action", "spend")
        expect(page.get_by_label("Mage", exact=True)).to_be_visible(visible=not scripts)
        fill("combobox", "Amount", amount)
        follow("button", "Save and check")
    expect(page.locator(".order .status")).to_have_text(["accepted", "refused"])
    follow("button", "Remove order 2")
    expect(page.locator(".order .status")).to_have_text(["accepted"])

    page.goto(links["moderator"])
    fill("checkbox", "Run without new orders from Oshkai", " ")
    follow("button", "Run Y1 M1")
    assert loe("-C", folder, "status")["powers"]["Vael"]["balances"]["Ether"] == 93
    page.close()
