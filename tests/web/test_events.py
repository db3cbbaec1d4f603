"""Spoils, taking an event back and a private word, from the moderator's pages."""

from tests.support.visits import cast, words


def enter(site, **fields):
    return site.open("moderator", "/events").post("events", power="Vael", reason="The story", when="now", **fields)


def test_a_vessel_is_transferred_and_the_event_taken_back_from_its_line(site):
    enter(site, event="grant", subject="Gale", detail="Mental 2 in Horn")
    enter(site, event="transfer", subject="Horn", to="Oshkai", confirmed="yes")
    granted, transferred = site.world.events
    assert [casting.name for casting in site.world.power("Oshkai").castings.values()] == ["Gale"]

    too_early = site.open("moderator", "/events").post("void-event", granted.id, because="A slip")
    assert "later play depends" in words(too_early).lower()
    site.open("moderator", "/events").post("void-event", transferred.id, because="A slip")
    assert [casting.name for casting in site.world.power("Vael").castings.values()] == ["Gale"]
    assert site.world.power("Oshkai").castings == {}


def test_last_months_event_can_be_taken_back(site):
    site.game.event("Vael", "kill", "Ysolde", reason="The story", after_orders=True)
    site.game.turn(allow_missing=True)
    site.open("moderator", "/events").post("void-event", because="The wrong mage")
    assert site.world.power("Vael").mages["ysolde"].status == "active"
    assert "Ysolde was killed" not in site.read("moderator", "/events").partition("So far in")[2]


def test_a_word_beside_an_order_reaches_only_its_power_as_text(site):
    site.send("Vael", cast())
    site.open("moderator", "/preview").post(
        "tell", about="cast Mental 3 class II by Ysolde", word="<b>Nine</b> batches"
    )
    site.game.turn(allow_missing=True)
    assert "on cast Mental 3 class II by Ysolde: <b>Nine</b> batches" in site.read("Vael", "/results")
    assert "Nine" not in site.read("Oshkai", "/results")
