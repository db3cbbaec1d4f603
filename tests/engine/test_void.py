"""Taking back one order of an earlier month."""

import pytest

from loe.engine.corrections.orders import relied_on
from loe.rules.amounts import Account
from loe.rules.problems import Refused
from tests.support.harness import fates

BOLT = "prepare | Mage=Orla | Magic=D3 | AoE=II | Name=Bolt"  # 1 Ether
ALLOT = "allot | Amount=1 Research"


def dependents(play, turn, row):
    own, *later = (month.reports[1] for month in play.months.values() if month.turn >= play.months[turn].turn)
    return [result.action for _, result in relied_on(own.results[row - 2], own, later)]


def test_the_cost_returns_now_by_a_correction_that_points_to_what_it_reverses(play):
    play.month("spend | Amount=7 Ether")
    spent = play.lines[-1]
    play.until("M4")
    play.void("Y1 M1", 2)
    entry = play.lines[-1].entry
    assert (play.balance(), entry.turn, entry.reverses) == (100, 3, spent.number)
    assert {posting.account for posting in entry.postings} == {Account.HOLDINGS, Account.CORRECTIONS}


@pytest.mark.parametrize(
    "order",
    [
        BOLT,
        "cast | Mage=Orla | Magic=D5 + Me5",
        "enchant | Mage=Orla | Magic=D3 | Unit=Pikes | Quantity=3",
        "summon | Mage=Orla | Magic=D4 | Unit=Wyrm",
    ],
)
def test_what_remains_of_a_casting_goes_and_its_mage_is_free(play, order):
    play.month(order)
    play.void("Y1 M1", 2)
    assert (play.castings(), play.balance(), play.balance("PP")) == ([], 100, 100)
    assert fates(play.month("cast | Mage=Orla | Magic=D4")) == ["done"]


def test_of_two_identical_rows_only_the_one_is_voided(play):
    play.month(BOLT, BOLT)
    play.void("Y1 M1", 3)
    assert (play.castings(), play.balance()) == (["Bolt stored"], 99)


def test_a_voided_build_returns_every_instalment_and_its_geodes(play):
    play.month(ALLOT, "artifice | Unit=Golems | Options=geodes")
    play.month()
    play.void("Y1 M1", 3)
    assert (play.balance("PP"), play.balance("Geodes"), play.power().builds) == (100, 20, [])


def test_a_voided_build_that_was_delivered_takes_its_batches_back(play):
    play.month("build | Unit=Pikes | Quantity=2 | Amount=5 PP | Delivery=M2")
    play.month("enchant | Mage=Orla | Magic=D3 | Unit=Pikes | Quantity=4")
    play.void("Y1 M1", 2)
    assert (list(play.batches("Pikes")), play.enchanted(), play.balance("PP")) == ([1, 2, 3], [1, 2, 3], 100)


def test_a_voided_allot_takes_back_its_allowance(play):
    play.month(ALLOT, "allot | Amount=4 Research")
    play.void("Y1 M1", 3)
    assert (play.power().allowance, play.balance("Research")) == (1, 49)


@pytest.mark.parametrize("order", ["use | Mage=Orla", "dispel", "charge | Mage=Orla | AoE=V", "give | Target=Korr"])
def test_a_stored_casting_goes_back_to_how_it_was(rivals, order):
    rivals.month(BOLT)
    before = dict(rivals.power().castings)
    rivals.month(f"{order} | Name=Bolt")
    rivals.void("Y1 M2", 2)
    assert (rivals.power().castings, rivals.castings("Korr"), rivals.balance()) == (before, [], 99)


def test_a_casting_handed_to_another_mage_goes_back_to_its_holder(play):
    play.month(BOLT, "give | Name=Bolt | Target=Maren")
    play.void("Y1 M1", 3)
    assert [casting.mage for casting in play.power().castings.values()] == ["Orla"]


def test_an_order_is_not_voided_while_its_casting_is_set_aside_in_the_open_month(rivals):
    rivals.month(BOLT)
    rivals.send("give | Name=Bolt | Target=Korr", "cast | Mage=Pip | Magic=D1 | Phase=1")
    rivals.settle("1")
    with pytest.raises(Refused, match="after this month's turn"):
        rivals.void("Y1 M1", 2)


def test_a_casting_whose_making_was_voided_does_not_come_back(play):
    play.month(BOLT, "use | Mage=Orla | Name=Bolt")
    play.void("Y1 M1", 2)
    play.void("Y1 M1", 3)
    assert play.castings() == []


def test_a_voided_activation_leaves_the_enchantment_dormant(play):
    play.month("enchant | Mage=Orla | Magic=D3 | Unit=Pikes | Name=Edge | Options=dormant", "activate | Name=Edge")
    play.void("Y1 M1", 3)
    assert play.castings() == ["Edge dormant"]


def test_disbanded_batches_are_restored(play):
    play.month("disband | Unit=Pikes | Quantity=2")
    play.void("Y1 M1", 2)
    assert sum(play.batches("Pikes").values()) == 3


def test_a_voided_gift_is_taken_back_even_into_arrears_and_the_receivers_months_stand(rivals):
    rivals.month("give | Target=Korr | Amount=5 Ether")
    rivals.send("spend | Amount=104 Ether", by="Korr")
    rivals.month()
    rivals.void("Y1 M1", 2)
    assert (rivals.balance(), rivals.balance(of="Korr")) == (100, -4)


def test_a_voided_trade_is_reversed_on_both_sides(rivals):
    rivals.send("trade | Target=Vael | Unit=Pikes | For=10 Ether", by="Korr")
    rivals.month("trade | Target=Korr | Amount=10 Ether | For=1 Pikes")
    rivals.void("Y1 M1", 2)
    assert [(rivals.balance(of=name), len(rivals.batches("Pikes", name))) for name in ("Vael", "Korr")] == [
        (100, 3)
    ] * 2


def test_a_trade_that_came_back_is_not_refunded_twice(rivals):
    rivals.month("trade | Target=Korr | Amount=10 Ether | For=1 Pikes")
    rivals.void("Y1 M1", 2)
    assert rivals.balance() == 100


def test_the_later_orders_that_relied_on_it_are_listed(play):
    play.month(BOLT, ALLOT, "charge | Mage=Orla | Name=Bolt | AoE=III")
    play.month("spend | Amount=1 Ether", "use | Mage=Pip | Name=Bolt", "use | Mage=Orla | Name=Bolt")
    play.month("artifice | Unit=Golems")
    assert [dependents(play, "Y1 M1", row) for row in (2, 3, 4)] == [["charge", "use"], ["artifice"], ["use"]]


@pytest.mark.parametrize(("options", "state"), [("year", "active"), ("dormant", "dormant")])
def test_an_enchantment_dispelled_by_mistake_comes_back_while_its_time_lasts(play, options, state):
    play.month(f"enchant | Mage=Orla | Magic=D3 | Unit=Pikes | Name=Edge | Options={options}", "dispel | Name=Edge")
    play.void("Y1 M1", 3)
    assert play.castings() == [f"Edge {state}"]


@pytest.mark.parametrize(("month", "castings"), [("M3", ["Edge active"]), ("M4", [])])
def test_a_dispelled_enchantment_comes_back_up_to_its_last_month(play, month, castings):
    play.month("enchant | Mage=Orla | Magic=D3 | Unit=Pikes | Name=Edge", "dispel | Name=Edge")
    play.until(month)
    play.void("Y1 M1", 3)
    assert play.castings() == castings
