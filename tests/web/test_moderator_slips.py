"""A moderator's slip of the hand costs nothing, and the pages tell her only what is true."""

import re

import pytest

from tests.support.messages import mentions
from tests.support.visits import Tab, cast, done, spend, words


def enter(site, **event):
    return site.open("moderator", "/events").post("events", power="Vael", reason="a duel", when="now", **event)


@pytest.mark.parametrize(
    ("event", "lost"),
    [
        ({"event": "kill", "subject": "Ysolde"}, "Ysolde was killed"),
        ({"event": "capture", "subject": "Ysolde"}, "Ysolde was captured"),
        ({"event": "retire"}, "leaves with 100 Ether, 1 mage"),
    ],
)
def test_a_loss_is_listed_with_the_advice_before_it_happens(site, event, lost):
    site.send("Vael", cast())
    before = site.world
    asked = enter(site, **event)
    assert re.search(f"{lost}.* 1 order for Y1 M1 will not run .*by Ysolde.* enter it after orders", words(asked))
    assert site.world == before
    assert mentions(done(Tab(site.client, asked).post("events", when="now")), "happened")
    assert len(site.world.events) == 1
    assert "What will be lost" not in words(site.client.get(asked.url))


def test_the_confirmation_can_put_the_loss_after_orders(site):
    site.send("Vael", cast())
    Tab(site.client, enter(site, event="kill", subject="Ysolde")).post("events", when="after orders")
    site.game.turn(allow_missing=True)
    assert site.ether("Vael") == 98 and site.world.power("Vael").mages["ysolde"].status == "dead"


def test_saving_one_ruling_keeps_what_was_typed_in_the_others(site):
    for power, mage in (("Vael", "Ysolde"), ("Oshkai", "Zephrine")):
        site.send(power, cast(mage, Range="intersystem"))
    typed = {"answer": "approve", "reason": "by the relay", "reason-2": "half a thought"}
    answer = site.open("moderator", "/rulings").post("rulings", **typed)
    assert mentions(done(answer), "1 ruling stored", "1") and 'value="half a thought"' in answer.text
    assert [ruling.reason for ruling in site.world.inbox.rulings.values()] == ["by the relay"]


def test_a_ruling_left_alone_on_an_older_page_does_not_replace_a_newer_one(site):
    site.send("Vael", cast(Range="intersystem"))
    site.open("moderator", "/rulings").post("rulings", answer="approve", reason="by the relay")
    older = site.open("moderator", "/rulings")
    site.open("moderator", "/rulings").post("rulings", answer="deny", reason="it is down")
    assert "nothing changed" in words(older.post("rulings", answer="approve", reason="by the relay"))
    assert [ruling.answer for ruling in site.world.inbox.rulings.values()] == ["deny"]


def test_a_place_with_no_change_is_not_said_to_be_recorded(site):
    answer = words(site.open("moderator", "/events").post("places", place="Ford", why="no change"))
    assert "nothing changed" in answer and "is recorded" not in answer


def test_a_pass_after_orders_came_says_that_they_stand(site):
    page = site.open("moderator")
    site.send("Vael", spend(1))
    answer = words(page.post("pass", "Vael", reason="late"))
    assert "The orders of Vael are in, and they stand" in answer and "Vael 1 order sent" in answer


def test_going_back_after_an_undo_offers_no_second_one(site):
    site.game.turn(allow_missing=True)
    site.game.turn(allow_missing=True)
    asked = site.open("moderator", "/undo")
    asked.post("undo", reason="a slip")
    again = site.client.get(asked.response.url)
    assert again.status_code == 200 and "<button" not in again.text


def test_a_retired_powers_link_is_replaced_from_the_page_or_the_terminal(site):
    old = site.links["Oshkai"]
    site.game.event("Oshkai", "retire", reason="gone")
    site.open("moderator", "/links").post("links", "Oshkai")
    assert site.client.get(old).status_code == 404
    site.read_links("--replace", "Oshkai")
    assert mentions(site.read("Oshkai"), "Oshkai", "retired")


def test_the_moderator_replaces_her_own_link_and_arrives_at_the_new_one(site):
    old = site.links["moderator"]
    answer = site.open("moderator", "/links").post("own-link")
    site.read_links()
    assert str(answer.url).startswith(site.links["moderator"]) and site.client.get(old).status_code == 404
