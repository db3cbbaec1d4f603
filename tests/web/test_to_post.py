"""Reports to post, and who can cast a spell, on the player's pages, the moderator's and the check page."""

from tests.support.check_page import CheckTab
from tests.support.visits import spend


def check_page(site):
    tab = CheckTab()
    tab.drop(site.client.get(site.links["Vael"] + "/workbook").content)
    return tab


def test_each_has_the_report_and_the_budget_to_copy(site):
    site.send("Vael", spend(7))
    site.game.turn(allow_missing=True)
    pages = site.read("Vael", "/report"), site.read("moderator", "/report?power=Vael"), check_page(site).go("/report")
    for page in pages:
        assert "[*][b]Order 1: done[/b]: Spend 7 Ether" in page and "[b]Vael, year 1" in page
        assert page.count("Copy") == 2 * 3
    for who, path in (("Vael", "/budget"), ("moderator", "/budgets?power=Vael")):
        assert "[b]Vael, year 1" in site.read(who, path)


def test_a_link_cannot_ask_for_another_powers_report(site):
    site.join("Korr", {"Name": "Ann", "Rank": "Adept", "Magic": "Mental 3"})
    assert "Vael" not in site.read("Korr", "/report?power=Vael")


def test_the_check_page_and_the_private_link_list_the_same_casters(site):
    asked = "/spell?magic=Mental 3&aoe=II&by=M4"
    for page in (site.read("Vael", asked), check_page(site).go(asked)):
        assert "For Y1 M4, order by Ysolde 2 Ether Y1 M1 Y1 M1 Y1 M4 Risk:" in page
