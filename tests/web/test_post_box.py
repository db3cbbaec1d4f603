"""The box on a player's page that takes a post. Each power has 100 Ether."""

import re

import pytest

from tests.support.messages import mentions
from tests.support.visits import Tab, spend, words


def paste(site, text, **fields):
    return site.open("Vael").post("post", text=text, **fields)


def test_a_post_joins_the_workbooks_orders_and_gets_a_receipt_for_the_thread(site):
    site.send("Vael", spend(7))
    page = paste(site, "A story.\r\n```\r\nspend 2 Ether\r\nspend 900 Ether\r\n```")
    assert mentions(words(page), "Kept 1 order")
    for receipt in re.findall(r"<textarea readonly[^>]*>(.*?)</textarea>", page.text, re.DOTALL) or [""]:
        assert "Line 3: spend 2 Ether: accepted, 2 Ether" in receipt
        assert "91" not in receipt.partition("\n")[2]
        assert "7 Ether" not in receipt
    Tab(site.client, paste(site, "spend 4 Ether")).choose("add")
    site.game.turn(allow_missing=True)
    assert site.ether("Vael") == 100 - 7 - 2 - 4


def test_pasted_cells_are_added_to_the_standing_orders(site):
    site.send("Vael", spend(1) | {"Repeat": "monthly"})
    site.game.turn(allow_missing=True)
    assert Tab(site.client, paste(site, "Action\tAmount\nspend\t2 Ether")).listed == [
        "spend 1 Ether, repeat monthly",
        "spend 2 Ether",
    ]


def test_a_suggestion_is_shown_with_its_price_and_taken_in_one_click(site):
    page = Tab(site.client, paste(site, "A story.\n```\nspend 2 Ehter\n```"))
    assert "Did you mean spend 2 Ether ? It would cost 2 Ether" in words(page.response)
    assert re.search(r'class="story">.*?A story', page.response.text, re.DOTALL)
    assert Tab(site.client, page.press("accept", "Accept for line 3")).listed == ["spend 2 Ether"]


def test_a_post_alone_counts_as_sent_and_may_be_the_same_next_month(site):
    for _ in range(2):
        paste(site, "spend 2 Ether")
        assert "Vael 1 order sent From a post" in site.read("moderator")
        site.game.turn(allow_missing=True)
    assert site.ether("Vael") == 96


@pytest.mark.parametrize("title", ["Oshkai, Y1 M1", "Vael, Y1 M2"])
def test_a_refused_post_stays_in_the_box_as_text(site, title):
    page = paste(site, f"{title}\n</textarea><script>")
    assert page.status_code >= 400
    assert f"{title}\n&lt;/textarea&gt;&lt;script&gt;</textarea>" in page.text
    assert not any(submission.files for submission in site.world.inbox.submissions.values())


def test_results_are_shown_under_their_numbers_on_the_list(site):
    site.open("Vael", "/order").post("order", Action="spend", Amount="1 Ether")
    site.open("Vael").post("post", text="spend 3 Ether")
    site.game.turn(allow_missing=True)
    for page in (site.read("Vael", "/results"), site.read("moderator", "/corrections")):
        assert "2 spend 3 Ether" in page
        assert "1 spend 1 Ether" in page
