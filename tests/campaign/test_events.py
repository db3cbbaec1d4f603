"""The one-line commands for what happens in the story."""

import pytest

from tests.support.messages import suggesting
from tests.support.play import codes
from tests.support.table import read, spend, words

SPARK = {"Action": "cast", "Mage": "Choir 1", "Magic": "Destruction 2", "Name": "Spark"}


@pytest.mark.workbooks
def test_an_event_is_entered_in_the_ledger_and_told_to_its_power_alone(table):
    before = table.entries()
    done = table.run("event", "Vael", "move", "Choir", "Ford", "--reason", "A forced march")
    assert table.entries() > before
    assert list(done["workbooks"]) == ["Vael"]
    assert "A forced march" in words(done["workbooks"]["Vael"])
    assert {row["Place"] for row in read(done["workbooks"]["Vael"], "Mages")} == {"Spire", "Ford"}


@pytest.mark.parametrize(
    ("event", "goes", "stays"),
    [
        (("destroy", "Orb"), "Sunfall", "Haste"),
        (("lose", "Guard", "batch 2"), "Haste", "Sunfall"),
        (("end", "Haste"), "Haste", "Sunfall"),
    ],
)
def test_a_loss_takes_what_depends_on_it_and_says_so(table, event, goes, stays):
    [line] = table.event("Vael", *event)["done"]
    assert goes in line
    assert table.castings() == [stays]


def test_a_death_ends_the_mages_work(table):
    table.turn(Vael=[{"Action": "prepare", "Mage": "Ysolde", "Magic": "Destruction 4 + Movement 4", "Name": "Doom"}])
    assert "Doom" in table.event("Vael", "kill", "Ysolde")["done"][0]
    assert "Doom" not in table.castings()


def test_a_captive_gives_no_orders_until_freed(table):
    table.event("Vael", "capture", "Choir 1")
    assert codes(table.submit(Vael=[SPARK])["orders"][0]["problems"]) == ["mage-unavailable"]
    table.event("Vael", "free", "Choir 1")
    assert table.turn()["orders"][0]["status"] == "done"


def test_parts_of_batches_are_lost_and_gained(table):
    table.event("Vael", "lose", "Guard", "#1, #3 (1/2)")
    table.event("Vael", "gain", "Guard", "2")
    assert table.power("Vael")["units"]["Guard"] == 3 - 1.5 + 2


def test_a_loss_after_orders_leaves_the_months_orders_alone(table):
    table.submit(Vael=[SPARK])
    assert table.event("Vael", "kill", "Choir 1", "--after-orders")["done"] == ["After the orders: Vael kill Choir 1"]
    assert table.power("Vael")["mages"]["Choir 1"]["status"] == "active"
    assert table.turn()["orders"][0]["status"] == "done"
    assert table.power("Vael")["mages"]["Choir 1"]["status"] == "dead"


def test_a_loss_ahead_of_submitted_orders_is_pointed_out(table):
    table.submit(Vael=[SPARK])
    assert codes(table.event("Vael", "kill", "Choir 1")["warnings"]) == ["before-orders"]


def test_last_months_roll_can_be_overruled(table):
    table.turn(Vael=[SPARK])
    assert "to disrupted" in table.event("Vael", "overrule", "Spark", "disrupted")["done"][0]


@pytest.mark.parametrize(
    ("event", "advice"),
    [
        (("Veal", "kill", "Ysolde"), suggesting("Vael")),
        (("Vael", "kil", "Ysolde"), suggesting("kill")),
        (("Vael", "kill", "Isolde"), suggesting("Ysolde")),
        (("Vael", "kill", "Isolde", "--after-orders"), suggesting("Ysolde")),
        (("Vael", "kill", "Choir"), "name one member"),
        (("Vael", "kill"), "needs its Subject"),
        (("Vael", "promote", "Choir", "Mastre"), suggesting("Master")),
        (("Vael", "lose", "Guard", "2"), "say which batches"),
        (("Vael", "lose", "Guard", "batch 4"), "has no batch 4"),
        (("Vael", "add", "5 Ehter"), suggesting("Ether")),
    ],
)
def test_an_event_that_cannot_be_understood_changes_nothing_and_gives_a_way_out(table, event, advice):
    before = table.entries()
    [problem] = table.event(*event, exits=1)["problems"]
    assert advice in problem["message"]
    assert table.entries() == before


def test_the_same_adjustment_typed_twice_happens_twice(table):
    for _ in range(2):
        table.run("adjust", "Vael", "--add", "5 Ether", "--remove", "1 PP", "--reason", "Salvage")
    balances = table.power("Vael")["balances"]
    assert (balances["Ether"], balances["PP"]) == (50, 18)


def test_an_adjustment_can_put_a_power_in_arrears(table):
    table.run("adjust", "Vael", "--remove", "45 Ether", "--reason", "A fine")
    assert table.ether() == -5
    assert codes(table.submit(Vael=[spend(1)])["orders"][0]["problems"]) == ["cannot-afford"]


def test_a_place_keeps_whichever_of_weave_and_jamming_is_not_given(table):
    table.run("place", "Spire", "--weave", "storm", "--reason", "Equinox")
    table.run("place", "Spire", "--jamming", "Destruction", "--reason", "A ward")
    assert [(row["Weave"], row["Jamming"]) for row in read(table.briefing(), "Places")] == [("storm", "Destruction")]
    assert table.turn(Vael=[SPARK])["releases"][0]["jammed"]


def test_a_new_place_that_looks_like_a_slip_is_pointed_out(table):
    [warning] = table.run("place", "Spier", "--weave", "storm", "--reason", "Equinox")["warnings"]
    assert warning["code"] == "new-place"
    assert suggesting("Spire") in warning["message"]
    assert table.run("place", "Greyford", "--weave", "storm", "--reason", "Equinox")["warnings"] == []


@pytest.mark.workbooks
def test_an_event_that_is_taken_back_later_is_marked_in_its_own_month(table):
    [event] = table.event("Vael", "kill", "Ysolde")["events"]
    table.turn()
    table.run("void", "--event", event["id"], "--reason", "The wrong mage")
    [told, *_] = [line for line in words(table.form("Vael")).splitlines() if line.startswith("Ysolde")]
    assert told.endswith("The moderator has since taken this back.")
