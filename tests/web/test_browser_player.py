"""What only a real browser can show of a player's pages: dice, Back, and a small screen."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.office import needs
from tests.support.visits import cast, routes, serving, spend

pytestmark = needs("chromium")

LONG_NAME = "The Most Serene Commonwealth of Llanfairpwllgwyngyllgogerych"

DERIVE_EVERY_DIE = """async () => {
    const bytes = (text) => new TextEncoder().encode(text);
    const secrets = [...document.querySelector("aside").innerText.matchAll(/^Secret.*\\n(\\w{64})$/gm)];
    const dice = [];
    for (const list of document.querySelectorAll(".dice")) {
        const [, number = 1, label] = list.nextElementSibling.innerText.match(/^Label(?:, with secret (\\d+))?: (.*)$/);
        const hmac = {name: "HMAC", hash: "SHA-256"};
        const key = await crypto.subtle.importKey("raw", bytes(secrets[number - 1][1]), hmac, false, ["sign"]);
        for (const [index, die] of [...list.querySelectorAll("b")].entries()) {
            const [, purpose, sides] = die.closest("li").querySelector("span").innerText.match(/^(.*), d(\\d+)$/);
            const digest = await crypto.subtle.sign("HMAC", key, bytes([label, purpose, index + 1, 0].join("\\n")));
            const drawn = new Uint8Array(digest, 0, 6).reduce((sum, byte) => sum * 256 + byte, 0);
            dice.push({shown: Number(die.innerText), derived: drawn % Number(sides) + 1, secret: Number(number)});
        }
    }
    return dice;
}"""
"""The recipe that the page gives, applied to nothing but the text that the page shows."""

BROKEN_OR_CLIPPED = """() => [...document.querySelectorAll(".open strong, nav a, .band .months span, .band .figure")]
    .filter((each) => {
        const text = document.createRange();
        text.selectNodeContents(each);
        const lines = new Set([...text.getClientRects()].map((box) => Math.round(box.top)));
        return lines.size > 1 || text.getBoundingClientRect().width > each.getBoundingClientRect().width + 1;
    })
    .map((each) => each.innerText)"""


@pytest.fixture
def address(site):
    with serving(site) as url:
        yield lambda power: site.links[power].replace("http://testserver", url)


def test_every_die_is_derived_from_the_results_page_alone(browser, site, address):
    modules = {"Gale": "aethyr", "Ilse": "isil", "Wren": "wild"}
    mages = ({"Name": name, "Rank": "Master", "Magic": "Mental 3", "Module": kind} for name, kind in modules.items())
    site.join("Korr", *mages)
    site.game.place("Rift", weave="rift", reason="it is torn")
    orders = [cast(name, Place="Rift", Target="Große <Straße>", Quantity=2) for name in modules]
    site.send("Korr", *orders)
    site.game.turn(allow_missing=True)
    site.game.undo()
    site.send("Korr", *orders, cast("Ilse", AoE="I"))
    [report] = (each for each in site.game.turn(allow_missing=True).value.reports.values() if each.name == "Korr")

    page = browser.new_page()
    page.goto(address("Korr") + "/results")
    dice = page.evaluate(DERIVE_EVERY_DIE)
    rolled = [roll.face for release in report.releases for roll in release.rolls]
    assert [die["shown"] for die in dice] == [die["derived"] for die in dice] == rolled
    assert {die["secret"] for die in dice} == {1, 2}
    page.close()


def test_back_gives_a_form_with_its_fields_and_the_orders_as_they_are(browser, address):
    page = browser.new_page()
    page.goto(address("Vael"))
    page.get_by_role("link", name="Add an order").click()
    page.get_by_label("Action").select_option("spend")
    page.get_by_label("Amount").fill("7 Ether")
    page.get_by_role("button", name="Save and check").click()
    expect(page.get_by_role("status")).to_contain_text("The list is changed")
    page.reload()
    expect(page.get_by_role("status")).to_have_count(0)

    page.go_back()
    expect(page.get_by_label("Action")).to_have_value("spend")
    expect(page.get_by_label("Amount")).to_be_visible()
    page.go_back()
    expect(page.locator(".order")).to_contain_text("spend 7 Ether")
    page.close()


@pytest.mark.parametrize("text_size", ["100%", "200%"])
def test_every_page_is_legible_on_a_phone_with_a_long_name(browser, site, address, text_size):
    site.join(LONG_NAME, {"Name": "Ann", "Rank": "Master", "Magic": "Mental 3", "Module": "isil"})
    site.send(LONG_NAME, cast("Ann", Repeat="monthly"), spend(1) | {"Repeat": "monthly"})
    site.game.turn(allow_missing=True)
    page = browser.new_page(viewport={"width": 360, "height": 700})
    for _, path in routes(site, "p", "get"):
        if not path.endswith("/workbook"):
            page.goto(address(LONG_NAME) + re.sub("^/p/{secret}", "", path))
            page.evaluate("size => document.documentElement.style.fontSize = size", text_size)
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
            assert page.evaluate(BROKEN_OR_CLIPPED) == [], path
            assert page.locator(".name").bounding_box()["width"] > 320, path
    page.close()
