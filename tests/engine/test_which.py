"""Which batches or mages an event means."""

from fractions import Fraction

import pytest

from loe.engine.model.selection import Which, parse_which
from loe.rules.problems import Refused, Unreadable
from tests.support.harness import fates

HALF = Fraction(1, 2)
EDGE = "enchant | Mage=Orla | Magic=D3 | Unit=Pikes | Name=Edge"
SPARK = "cast | Mage=Pip | Magic=D1 | Phase=1"


@pytest.mark.parametrize(
    ("text", "which"),
    [
        ("5 batches", Which(count=5)),
        ("1 Batch", Which(count=1)),
        ("1½ batches", Which(count=3 * HALF)),
        ("1/2 of a batch", Which(count=HALF)),
        ("3\u00a0batches AT the Ford", Which(count=3, place="the Ford")),
        ("batch 5", Which(numbers={5: 1})),
        ("batches 1\u20132 and 4", Which(numbers={1: 1, 2: 1, 4: 1})),
        ("1-2", Which(numbers={1: 1, 2: 1})),
        ("#1, #4 (1/2) at Keep", Which(numbers={1: 1, 4: HALF}, place="Keep")),
        ("all", Which()),
        ("at Ford", Which(place="Ford")),
    ],
)
def test_counts_ranges_lists_and_places_are_told_apart(text, which):
    assert parse_which(text) == which


@pytest.mark.parametrize("text", ["5", "1,500", "1-3 batches", "0 batches", "2 batches (1/2)", "some", "1/9973 batch"])
def test_what_could_mean_two_things_or_nothing_is_refused(text):
    with pytest.raises(Unreadable):
        parse_which(text)


def test_five_batches_are_five_and_the_least_enchanted_go_first(play):
    play.event("gain", "Pikes", "4 batches")
    play.month(f"{EDGE} | Target=7")
    play.event("lose", "Pikes", "5 batches")
    assert list(play.batches("Pikes")) == [1, 7]


def test_a_count_in_an_orders_target_is_not_taken_for_a_number(play):
    assert fates(play.month("disband | Unit=Pikes | Target=2 batches")) == ["unreadable"]


def test_an_enchantment_ends_on_a_count_of_batches(play):
    play.month(f"{EDGE} | Quantity=3")
    play.event("end", "Edge", "2 batches")
    assert play.enchanted() == [1]


@pytest.mark.parametrize(("subject", "dead"), [("2 Choir", [2, 3]), ("choir 1-2", [1, 2]), ("all Choir", [1, 2, 3])])
def test_part_of_a_circle_is_named_by_count_or_by_number(play, subject, dead):
    play.event("kill", subject)
    killed = [mage.name for mage in play.power().mages.values() if mage.status == "dead"]
    assert killed == [f"Choir {number}" for number in dead]


def test_a_count_passes_over_the_dead_and_those_elsewhere(play):
    play.event("move", "Choir", "Ford")
    play.event("move", "Choir 2", "Keep")
    play.event("kill", "Choir 3")
    play.event("capture", "1 Choir at Ford")
    assert [mage.status for mage in play.power().members("Choir")] == ["captive", "active", "dead"]


@pytest.mark.parametrize(
    ("event", "advice"),
    [
        (("lose", "Pikes", "4 batches"), "has 3 batches, not 4"),
        (("lose", "Pikes", "1 batch at Ford"), "not at Ford"),
        (("gain", "Pikes", "all"), "does not say how many"),
        (("kill", "4 Choir"), "has 3 who are active or captive, not 4"),
        (("kill", "Choir 3-4"), "no member 4"),
    ],
)
def test_more_than_there_is_is_refused(play, event, advice):
    with pytest.raises(Refused, match=advice):
        play.event(*event)


def test_batches_on_offer_can_be_lost_until_they_leave(rivals):
    rivals.send(f"{EDGE} | Target=3", "trade | Target=Korr | Unit=Pikes | Quantity=3 | For=1 Ether", SPARK)
    rivals.settle("1")
    rivals.event("lose", "Pikes", "1 batch")
    assert rivals.batches("Pikes") == {}
    rivals.month()
    assert (list(rivals.batches("Pikes")), rivals.enchanted()) == ([1, 3], [3])


@pytest.mark.parametrize(("lost", "left", "korrs"), [("1 batch", [1], 4), ("batch 3", [1, 2], 3)])
def test_a_count_spares_an_offer_and_a_loss_from_it_undoes_the_trade(rivals, lost, left, korrs):
    rivals.send("trade | Target=Korr | Unit=Pikes | For=1 Ether", SPARK)
    rivals.send("trade | Target=Vael | Amount=1 Ether | For=1 Pikes", by="Korr")
    rivals.settle("1")
    rivals.event("lose", "Pikes", lost)
    rivals.month()
    assert (list(rivals.batches("Pikes")), len(rivals.batches("Pikes", "Korr"))) == (left, korrs)


@pytest.mark.parametrize(("when", "received"), [("", []), ("after orders", ["Zap stored"])])
def test_a_gift_can_be_destroyed_until_it_leaves(rivals, when, received):
    rivals.send("prepare | Mage=Orla | Magic=D1 | Name=Zap | Vessel=Ring", "give | Target=Korr | Name=Zap", SPARK)
    rivals.settle("1")
    rivals.event("destroy", "Ring", when=when)
    rivals.month()
    assert (rivals.castings(), rivals.castings("Korr")) == ([], received)
