"""Gifts, trades, and ordinary units."""

from fractions import Fraction

import pytest

from tests.support.harness import BUDGET, UNITS, Play, costs, fates, warned

OFFER = "trade | Target=Korr | Amount=10 Ether | For=2 Geodes"
MIRROR = "trade | Target=Vael | Amount=2 Geodes | For=10 Ether"
BOLT = "prepare | Mage=Orla | Magic=D3 | Name=Bolt"
EDGE = "enchant | Mage=Orla | Magic=D3 | Unit=Pikes | Name=Edge"
PERISHABLE = "| Resource | Monthly income | Expires |\n| Ether | 10 | month |"


def test_two_identical_gifts_both_arrive(rivals):
    rivals.month(*["give | Target=Korr | Amount=5 Ether"] * 2)
    assert (rivals.balance(), rivals.balance(of="Korr")) == (90, 110)


def test_gifts_arrive_at_the_closing_so_neither_power_can_spend_them_that_month(rivals):
    rivals.send("give | Target=Vael | Amount=5 Ether", "spend | Amount=96 Ether", by="Korr")
    results = rivals.month("give | Target=Korr | Amount=5 Ether", "spend | Amount=96 Ether")
    assert fates(results) == fates(rivals.report("Korr").results) == ["done", "cannot-afford"]


def test_a_gift_arrives_after_expiry(play):
    play.join("Korr", Budget=PERISHABLE).month("give | Target=Korr | Amount=5 Ether")
    assert play.balance(of="Korr") == 5


def test_a_gift_adds_the_row_that_the_receiver_lacks():
    play = Play(Budget=BUDGET + "| Wealth | 9 |").join("Korr")
    play.month("give | Target=Korr | Amount=4 Wealth")
    play.send("spend | Amount=1 Wealth", by="Korr")
    play.month()
    assert play.balance("Wealth", of="Korr") == 3


@pytest.mark.parametrize(("target", "code"), [("Vael", "not-applicable"), ("Kor", "unknown-power")])
def test_a_gift_goes_to_another_power_in_play(rivals, target, code):
    assert fates(rivals.month(f"give | Target={target} | Amount=5 Ether")) == [code]


def test_a_trade_is_made_when_the_other_powers_row_mirrors_it(rivals):
    rivals.send(MIRROR, by="Korr")
    rivals.month(OFFER)
    held = [rivals.balance(resource, power) for power in ("Vael", "Korr") for resource in ("Ether", "Geodes")]
    assert held == [90, 22, 110, 18]


@pytest.mark.parametrize("theirs", [[], [MIRROR.replace("10", "11")], [MIRROR.replace("2 Geodes", "3 Geodes")]])
def test_an_offer_is_set_aside_and_returned_if_nothing_matches(rivals, theirs):
    rivals.send(*theirs, by="Korr")
    results = rivals.month(OFFER, "spend | Amount=91 Ether")
    assert (fates(results), rivals.flags()) == (["done", "cannot-afford"], ["trade-unmatched"])
    assert (rivals.balance(), rivals.balance("Geodes", "Korr")) == (100, 20)


def test_one_row_matches_one_row(rivals):
    rivals.send(MIRROR, by="Korr")
    rivals.month(OFFER, OFFER)
    assert (rivals.balance(), rivals.balance("Geodes")) == (90, 22)


def test_a_returned_offer_does_not_escape_expiry():
    play = Play(Budget=PERISHABLE).join("Korr")
    play.month(OFFER)
    assert play.balance() == 0


def test_castings_and_batches_can_be_traded(rivals):
    rivals.send("trade | Target=Vael | Unit=Pikes | Quantity=2 | For=1 Bolt", by="Korr")
    rivals.month(BOLT, "trade | Target=Korr | Name=Bolt | For=2 Pikes")
    assert (rivals.castings(), rivals.castings("Korr")) == ([], ["Bolt stored"])
    assert (len(rivals.batches("Pikes")), len(rivals.batches("Pikes", "Korr"))) == (5, 1)


def test_traded_batches_of_another_design_with_the_same_name_are_kept_apart(play):
    play.join("Korr", Units=UNITS.replace("| 2           |              | 3 ", "| 1           |              | 3 "))
    play.send("trade | Target=Vael | Unit=Pikes | For=1 Ether", by="Korr")
    play.month("trade | Target=Korr | Amount=1 Ether | For=1 Pikes")
    assert (len(play.batches("Pikes")), play.batches("Pikes (Korr)")) == (3, {1: 1})


def test_returned_batches_come_back_with_their_numbers_and_enchantments(rivals):
    rivals.month(f"{EDGE} | Quantity=3", "trade | Target=Korr | Unit=Pikes | Quantity=1.5 | For=1 Ether")
    assert (rivals.batches("Pikes"), rivals.enchanted()) == ({1: 1, 2: 1, 3: 1}, [1, 2, 3])


def test_a_batch_built_while_another_is_set_aside_gets_a_number_of_its_own(rivals):
    rivals.month("trade | Target=Korr | Unit=Pikes | For=1 Ether", "build | Unit=Pikes | Delivery=M1")
    assert rivals.batches("Pikes") == {1: 1, 2: 1, 3: 1, 4: 1}


def test_build_pays_the_players_own_price_and_delivers_in_the_month_stated(play):
    [result] = play.month("build | Unit=Pikes | Quantity=2 | Amount=9 PP | Delivery=M3")
    assert (result.status, result.cost, warned(result)) == ("started", {"PP": 9}, [])
    assert play.monthly(2, lambda: len(play.batches("Pikes"))) == [3, 5]


def test_a_build_for_this_month_is_there_for_the_rows_below(play):
    assert fates(play.month("build | Unit=Pikes | Delivery=M1", f"{EDGE} | Quantity=4")) == ["done"] * 2


@pytest.mark.parametrize("unit", ["Golems", "Imps"])
def test_artificed_and_summoned_units_cannot_be_bought_at_a_stated_price(play, unit):
    assert fates(play.month(f"build | Unit={unit} | Amount=1 PP | Delivery=M1")) == ["not-applicable"]


def test_disbanding_takes_the_least_enchanted_and_newest_batches_and_refunds_nothing(play):
    results = play.month(f"{EDGE} | Target=3", "disband | Unit=Pikes | Quantity=1.5")
    assert (play.batches("Pikes"), costs(results)[1]) == ({1: Fraction(1, 2), 3: 1}, {})


def test_disbanding_a_numbered_batch_ends_its_enchantments(play):
    play.month(f"{EDGE} | Quantity=2", "disband | Unit=Pikes | Target=#1")
    assert (list(play.batches("Pikes")), play.enchanted()) == ([2, 3], [2])


@pytest.mark.parametrize(
    "order", ["disband | Quantity=4", "disband | Target=#4", "trade | Quantity=4 | Target=Korr | For=1 PP"]
)
def test_a_power_cannot_part_with_batches_that_it_lacks(rivals, order):
    assert fates(rivals.month(f"{order} | Unit=Pikes")) == ["too-few-batches"]
