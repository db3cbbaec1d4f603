"""What the pages tell a player of dice, and what they keep for the moderator."""

import hashlib
import hmac
import re
from html import unescape

import pytest

from loe.workbooks.embedded_state import unpack
from loe.workbooks.read.spreadsheet import open_spreadsheet
from tests.support.visits import cast

STORMY = {"Name": "Gale", "Rank": "Master", "Magic": "Mental 3", "Module": "aethyr", "Module settings": "extra=90"}
ADVICE = "decide who comes looking"


@pytest.fixture
def stormy(site):
    """With over 90 dice in the pool, every surge is noticed."""
    site.join("Korr", STORMY)
    site.game.place("Rift", weave="rift", reason="it is torn")
    return site


def test_every_die_of_any_month_follows_from_its_results_page_alone(stormy):
    promised = re.search(r"secret for Y1 M1 (\w{64})", stormy.read("Korr"))[1]
    stormy.send("Korr", cast("Gale", Place="Rift", Target="Große <Straße>", Quantity=2))
    for _ in range(2):
        stormy.game.turn(allow_missing=True)

    page = stormy.open("Korr", "/results?month=Y1+M1").response.text
    secret = re.search(r"Secret</small><br><code>(\w{64})", page)[1]
    assert hashlib.sha256(secret.encode()).hexdigest() == promised
    castings = re.findall(r'<ul class="dice">(.*?)</ul>.*?<code>(.*?)</code>', page, re.DOTALL)
    assert len(castings) == 2
    for dice, label in castings:
        throws = re.findall(r"<span>(.*?), d(\d+)</span>(.*?)(?=<li>|$)", dice, re.DOTALL)
        shown = [(purpose, sides, face) for purpose, sides, faces in throws for face in re.findall(r">(\d+)<", faces)]
        assert len(shown) > 90
        for position, (purpose, sides, face) in enumerate(shown, 1):
            message = f"{unescape(label)}\n{purpose}\n{position}\n0"
            digest = hmac.digest(secret.encode(), message.encode(), "sha256").hex()
            assert int(digest[:12], 16) % int(sides) + 1 == int(face)
    assert "secret for Y1 M3" in stormy.read("Korr", "/results")


def test_advice_for_the_moderator_reaches_no_player(stormy):
    stormy.send("Korr", cast("Gale", Place="Rift", Phase="dawn"))
    stormy.game.settle("dawn")
    assert ADVICE not in stormy.read("Korr")
    book = open_spreadsheet("Korr.xlsx", stormy.client.get(stormy.links["Korr"] + "/workbook").content)
    assert ADVICE not in str([unpack(book), book.texts("Summary")])

    stormy.game.turn(allow_missing=True)
    assert ADVICE in stormy.read("moderator", "/results")
    assert ADVICE not in stormy.read("Korr", "/results")
    book = open_spreadsheet("Korr.xlsx", stormy.client.get(stormy.links["Korr"] + "/workbook").content)
    assert ADVICE not in str(book.texts("Summary"))


def test_odds_are_in_plain_words_and_an_estimate_says_so(site):
    site.join("Korr", STORMY | {"Module": "wild", "Module settings": ""})
    site.send("Korr", cast("Gale"))
    assert "works with a surge 20%" in site.read("Korr")
    site.join("Deep", STORMY | {"Module settings": "ground=900/900", "Place": "Rift"})
    site.game.place("Rift", weave="rift", reason="it is torn")
    site.send("Deep", cast("Gale", AoE="0", Quantity=20))
    assert "These odds are an estimate" in site.read("Deep")
