"""Storing, using, charging, dispelling and handing over."""

import pytest

from tests.support.harness import costs, fates

BOLT = "prepare | Mage=Ysolde | Magic=D3 | Name=Bolt"
SLOW_BOLT = "prepare | Mage=Ysolde | Magic=D5 | Name=Bolt"
USE = "use | Mage=Ysolde | Name=Bolt"


def classes(play):
    return [casting.aoe for _, casting in sorted(play.power().castings.items())]


def test_prepare_is_cast_with_the_option_store(play):
    play.month(BOLT, "cast | Mage=Ysolde | Magic=D3 | Name=Bolt | Options=store")
    assert (play.castings(), play.released()) == (["Bolt stored"] * 2, [])


def test_a_stored_casting_has_a_holder_and_a_vessel_and_never_expires(play):
    play.month(f"{BOLT} | Vessel=Ring")
    play.until("Y3 M2")
    [casting] = play.power().castings.values()
    assert (casting.state, casting.mage, casting.vessel) == ("stored", "Ysolde", "Ring")


def test_using_costs_nothing_more_and_then_it_is_gone(play):
    results = play.month(f"{BOLT} | AoE=IV", USE, USE)
    assert (costs(results), fates(results)[2]) == ([{"Ether": 3}, {}, {}], "unknown-casting")


def test_it_is_used_at_its_charged_class_or_any_lower_one(play):
    results = play.month(f"{BOLT} | AoE=III | Quantity=3", f"{USE} | AoE=IV", USE, f"{USE} | AoE=I", f"{USE} | AoE=0")
    assert fates(results)[1] == "aoe-over-charge"
    assert [release.casting.aoe for release in play.report().releases] == [3, 1, 0]


def test_an_order_takes_the_oldest_that_is_ready(play):
    play.month(SLOW_BOLT, f"{BOLT} | AoE=I", f"{BOLT} | AoE=II", USE)
    assert classes(play) == [0, 2]


def test_a_casting_still_being_prepared_is_not_ready(play):
    assert fates(play.month(SLOW_BOLT, USE)) == ["started", "not-ready"]
    assert fates(play.month(USE)) == ["done"]


def test_the_holder_need_not_be_the_user(play):
    play.month(BOLT, "use | Mage=Maren | Name=Bolt")
    assert play.casters() == ["Maren"]


def test_the_user_must_hold_all_its_categories(play):
    assert fates(play.month(BOLT, "use | Mage=Pip | Name=Bolt"))[1] == "lacks-magic"


def test_the_users_tier_must_cover_the_charged_class_even_when_using_less(play):
    assert fates(play.month(f"{BOLT} | AoE=IV", "use | Mage=Maren | Name=Bolt | AoE=I"))[1] == "aoe-over-rank"


def test_the_user_must_meet_its_rank_requirement(play):
    stored = "enchant | Mage=Maren | Magic=D4 | Unit=Pikes | Name=Edge | Options=store"
    assert fates(play.month(stored, "use | Mage=Adair | Name=Edge"))[1] == "rank-too-low"


@pytest.mark.parametrize("order", ["use | Mage=Orla", "charge | Mage=Orla | AoE=II", "give | Target=Korr"])
@pytest.mark.parametrize(("quantity", "fate"), [(2, "done"), (3, "not-ready"), (4, "unknown-casting")])
def test_an_order_takes_its_whole_quantity_or_is_refused(rivals, order, quantity, fate):
    results = rivals.month(f"{BOLT} | Quantity=2", SLOW_BOLT, f"{order} | Name=Bolt | Quantity={quantity}")
    assert fates(results)[2] == fate
    assert fate == "done" or rivals.castings() == ["Bolt stored", "Bolt stored", "Bolt preparing"]


def test_charging_pays_the_difference_in_paid_classes(play):
    charge = "charge | Mage=Ysolde | Name=Bolt | AoE="
    assert costs(play.month(BOLT, f"{charge}I", f"{charge}II", f"{charge}IV")) == [{}, {}, {"Ether": 1}, {"Ether": 2}]


def test_charging_counts_the_free_classes_as_they_were_at_preparation(play):
    results = play.month(
        "prepare | Mage=Cham | Magic=D3 | Name=Chambered",
        BOLT,
        "charge | Mage=Maren | Name=Chambered | AoE=III",
        "charge | Mage=Cham | Name=Bolt | AoE=III",
    )
    assert costs(results)[2:] == [{"Ether": 3 - 2}, {"Ether": 3 - 1}]


def test_charging_doomsday_costs_its_level_for_each_class(play):
    results = play.month(f"{BOLT} | AoE=I | Options=doomsday", "charge | Mage=Ysolde | Name=Bolt | AoE=IV")
    assert costs(results) == [{"Geodes": 3, "Ether": 3}, {"Ether": 3 * (4 - 1)}]


def test_charging_several_pays_for_each(play):
    results = play.month(f"{BOLT} | Quantity=3", "charge | Mage=Ysolde | Name=Bolt | AoE=III | Quantity=2")
    assert (results[1].cost, classes(play)) == ({"Ether": 4}, [3, 3, 0])


def test_a_charged_casting_keeps_its_age(play):
    play.month(f"{BOLT} | Quantity=2", "charge | Mage=Ysolde | Name=Bolt | AoE=III", USE)
    assert classes(play) == [0]


def test_whoever_charges_must_be_able_to_use_it_at_the_new_class(play):
    results = play.month(BOLT, "charge | Mage=Maren | Name=Bolt | AoE=IV", "charge | Mage=Pip | Name=Bolt | AoE=I")
    assert fates(results)[1:] == ["aoe-over-rank", "lacks-magic"]


@pytest.mark.parametrize("cells", ["AoE=II", "AoE=I", "AoE=III | Phase=1"])
def test_charging_to_no_higher_a_class_or_in_a_phase_is_not_applicable(play, cells):
    results = play.month(f"{BOLT} | AoE=II", f"charge | Mage=Ysolde | Name=Bolt | {cells}")
    assert fates(results)[1] == "not-applicable"


def test_only_spells_are_charged(play):
    stored = "enchant | Mage=Orla | Magic=D3 | Unit=Pikes | Name=Edge | Options=store"
    results = play.month(stored, "charge | Mage=Orla | Name=Edge | AoE=I", "use | Mage=Orla | Name=Edge | AoE=I")
    assert fates(results)[1:] == ["not-applicable"] * 2


def test_charging_after_that_mages_battle_order_waits_for_a_ruling(play):
    results = play.month(
        BOLT,
        "cast | Mage=Ysolde | Magic=D1 | Phase=1",
        "charge | Mage=Maren | Name=Bolt | AoE=I",
        "charge | Mage=Ysolde | Name=Bolt | AoE=II",
    )
    assert fates(results[2:]) == ["done", "ruling"]


def test_dispelling_needs_no_particular_magic_and_refunds_nothing(play):
    play.month(f"{BOLT} | AoE=IV", "dispel | Mage=Pip | Name=Bolt")
    assert (play.castings(), play.balance()) == ([], 97)


def test_dispelling_takes_stored_castings_before_those_in_preparation(play):
    play.month(SLOW_BOLT, BOLT, "dispel | Name=Bolt")
    assert play.castings() == ["Bolt preparing"]


@pytest.mark.parametrize("options", ["dormant", "year"])
def test_dispelling_also_ends_a_dormant_or_active_enchantment(play, options):
    play.month(f"enchant | Mage=Orla | Magic=D3 | Unit=Pikes | Name=Edge | Options={options}")
    assert (fates(play.month("dispel | Name=Edge")), play.castings()) == (["done"], [])


def test_a_casting_given_to_another_mage_no_longer_depends_on_its_maker(play):
    play.month(BOLT, "give | Name=Bolt | Target=Maren")
    play.event("kill", "Ysolde")
    assert play.castings() == ["Bolt stored"]
    play.event("kill", "Maren")
    assert play.castings() == []


def test_a_casting_cannot_be_handed_to_a_captive(play):
    play.event("capture", "Maren")
    assert fates(play.month(BOLT, "give | Name=Bolt | Target=Maren"))[1] == "mage-unavailable"


def test_a_casting_given_to_another_power_arrives_at_the_closing_with_its_charge(rivals):
    rivals.send(USE, by="Korr")
    rivals.month(f"{BOLT} | AoE=III", "give | Name=Bolt | Target=Korr")
    assert (fates(rivals.report("Korr").results), rivals.castings()) == (["unknown-casting"], [])
    rivals.send(f"{USE} | AoE=III", by="Korr")
    rivals.month()
    assert rivals.released("Korr") == ["Bolt"]


def test_a_stored_summoning_starts_its_stay_when_it_is_used(play):
    play.month("summon | Mage=Orla | Magic=D2 | Unit=Imps | Name=Host | Options=store, year")
    play.until("Y2 M5")
    play.month("use | Mage=Maren | Name=Host")
    play.until("Y2 M12")
    assert play.castings() == ["Host active"]
    play.month()
    assert play.castings() == []
