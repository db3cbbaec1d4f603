"""A post is corrected and mended in a real browser. Each power has 100 Ether."""

import pytest
from playwright.sync_api import expect

from tests.support.office import needs
from tests.support.visits import serving

pytestmark = needs("chromium")


@pytest.fixture
def visit(browser, site):
    with serving(site) as url, browser.new_context() as context:

        def open_page(who, path=""):
            page = context.new_page()
            page.goto(site.links[who].replace("http://testserver", url) + path)
            return page

        yield open_page


def send(page, text):
    page.locator("#post-text").fill(text)
    page.get_by_role("button", name="Send the post").click()


def test_a_player_corrects_one_of_four_posted_orders_and_has_four(visit):
    page, orders = visit("Vael"), [f"spend {amount} Ether" for amount in (1, 2, 4, 8)]
    send(page, "\n".join(orders))
    expect(page.locator(".order .what")).to_have_text(orders)
    orders[1] = "spend 3 Ether"
    send(page, "\n".join(orders))
    expect(page.get_by_role("button", name="Add: 5 orders")).to_be_visible()
    page.get_by_role("button", name="Replace: 4 orders").click()
    expect(page.locator(".order .what")).to_have_text(orders)
    page.reload()
    expect(page.locator(".changes")).to_contain_text("Changed order 2: spend 3 Ether")


def test_a_moderator_mends_an_unread_line_and_the_statement_has_the_players_words(site, visit):
    send(visit("Vael"), "1. spend 1 Ether\n2. splurge on the usual zzyzx")
    site.game.pass_power("Oshkai", "away")
    page = visit("moderator")
    page.get_by_label("Order 2 in other words").fill("spend 7 Ether")
    page.get_by_role("button", name="Save order 2").click()
    page.get_by_role("button", name="Run Y1 M1").click()
    expect(page.locator(".notice")).to_contain_text("has been run")
    statement = visit("Vael", "/statement").locator("main")
    expect(statement).to_contain_text("“splurge on the usual zzyzx”, reworded by the moderator")
    assert site.ether("Vael") == 100 - 1 - 7


def test_sending_one_form_asks_before_it_empties_another_and_keeps_a_pasted_post(site, visit):
    page = visit("moderator")
    page.get_by_label("Deadline").fill("Sunday")
    page.locator("#news").fill("Comets")
    page.once("dialog", lambda dialog: dialog.dismiss())
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_label("Deadline")).to_have_value("Sunday")
    assert "Comets" not in site.world.news

    page = visit("Vael")
    page.locator("#post-text").fill("spend 1 Ether")
    page.get_by_role("button", name="Pass this month").click()
    expect(page.locator(".notice")).to_be_visible()
    expect(page.locator("#post-text")).to_have_value("spend 1 Ether")
