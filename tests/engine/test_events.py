"""What the moderator decides has happened, and what a loss takes with it."""

from fractions import Fraction

import pytest

from loe.rules.problems import Refused
from tests.support.harness import REASON, Play, fates
from tests.support.messages import mentions, suggesting

HER_WORKS = (
    "prepare | Mage=Ysolde | Magic=D1 | Name=Within",
    "prepare | Mage=Ysolde | Magic=D1 | Name=Ringed | Vessel=Ring",
    "enchant | Mage=Ysolde | Magic=D3 | Unit=Pikes | Name=Edge",
    "cast | Mage=Ysolde | Magic=D5 + Tr3 | Name=Comet",
)
EDGE = "enchant | Mage=Orla | Magic=D3 | Unit=Pikes | Name=Edge"
SPARK = "cast | Mage=Ysolde | Magic=D1"


def test_a_mages_death_takes_her_work_and_what_she_was_the_vessel_for_and_refunds_nothing(play):
    play.month(*HER_WORKS)
    play.event("kill", "Ysolde")
    assert (play.castings(), play.balance()) == (["Ringed stored", "Edge active"], 100 - 4 - 5)
    assert fates(play.month(SPARK, "use | Mage=Pip | Name=Ringed")) == ["mage-unavailable", "done"]


def test_a_capture_ends_her_work_and_puts_what_is_within_her_out_of_reach(play):
    play.month(*HER_WORKS)
    play.event("capture", "Ysolde")
    assert play.castings() == ["Within stored", "Ringed stored", "Edge active"]
    results = play.month(SPARK, "use | Mage=Pip | Name=Within", "use | Mage=Pip | Name=Ringed")
    assert fates(results) == ["mage-unavailable", "not-ready", "done"]


def test_a_freed_captive_is_free_to_work_and_has_her_castings_again(play):
    play.month(*HER_WORKS)
    play.event("capture", "Ysolde")
    play.event("free", "Ysolde")
    assert fates(play.month("cast | Mage=Ysolde | Magic=D4", "use | Mage=Pip | Name=Within")) == ["done", "done"]


def test_captors_can_dispel_what_a_captive_has_stored_within_her(play):
    play.month(*HER_WORKS)
    play.event("capture", "Ysolde")
    play.event("destroy", "Ysolde")
    assert (play.castings(), play.power().mages["ysolde"].status) == (["Ringed stored", "Edge active"], "captive")


def test_one_member_of_a_circle_dies_with_her_own_work_only(play):
    play.month("cast | Mage=Choir | Magic=D5 | Quantity=3")
    play.event("kill", "Choir 2")
    play.month()
    assert play.casters() == ["Choir 1", "Choir 3"]


def test_a_promotion_of_a_circle_raises_every_member(play):
    play.event("promote", "Choir", "Expert Specialist")
    assert fates(play.month("cast | Mage=Choir | Magic=D1 | AoE=IV | Quantity=3 | Phase=1")) == ["done"]


def test_a_mage_and_a_unit_can_move(play):
    play.event("move", "Orla", "Ford")
    play.event("move", "Pikes", "Keep")
    [apart] = play.questions(EDGE)
    assert apart.topic == "distance"
    assert mentions(apart.facts, "Orla", "Ford", "Pikes", "Keep")


def test_a_lost_batch_takes_its_enchantments_and_the_others_keep_their_numbers(play):
    play.month(f"{EDGE} | Quantity=3", f"{EDGE} | Target=2 | Options=dormant")
    play.event("lose", "Pikes", "batch 2")
    assert (list(play.batches("Pikes")), play.enchanted()) == ([1, 3], [1, 3])


def test_a_lost_batch_ends_the_work_for_it_and_frees_the_mage(play):
    play.month("enchant | Mage=Orla | Magic=D5 + Me5 | Unit=Pikes")
    play.event("lose", "Pikes", "#1")
    assert (play.castings(), fates(play.month("cast | Mage=Orla | Magic=D4"))) == ([], ["done"])


def test_what_is_left_of_a_batch_keeps_its_enchantments(play):
    play.month(EDGE)
    play.event("lose", "Pikes", "#1 (1/4)")
    assert (play.batches("Pikes")[1], play.enchanted()) == (Fraction(3, 4), [1])


def test_gained_batches_are_numbered_on(play):
    play.event("gain", "Golems", "1.5")
    assert play.batches("Golems") == {1: 1, 2: 1, 3: 1, 4: Fraction(1, 2)}


def test_a_destroyed_vessel_takes_its_castings_whether_stored_or_being_prepared(play):
    play.month(*HER_WORKS[:2], "prepare | Mage=Orla | Magic=D5 + Me5 | Vessel=ring")
    play.event("destroy", "Ring")
    assert play.castings() == ["Within stored"]


@pytest.mark.parametrize(("batches", "left"), [("", []), ("#2", [1, 3])])
def test_an_enchantment_ends_early_everywhere_or_on_some_batches(play, batches, left):
    play.month(f"{EDGE} | Quantity=3 | Options=year")
    play.event("end", "Edge", batches)
    assert play.enchanted() == left


def test_year_long_beings_can_leave(play):
    play.month("summon | Mage=Orla | Magic=D2 | Unit=Imps | Name=Host | Options=year")
    play.until("M5")
    play.event("end", "Host")
    assert play.castings() == []


def test_a_resource_goes_up_or_down_even_into_arrears_with_the_reason_in_the_books(play):
    play.event("add", detail="5 Geodes")
    play.event("remove", detail="101 Ether")
    assert (play.balance("Geodes"), play.balance(), play.lines[-1].entry.cause) == (25, -1, REASON)


def test_a_former_name_still_reaches_a_renamed_power(rivals):
    rivals.event("rename", detail="New Korr", power="Korr")
    rivals.month("give | Target=Korr | Amount=1 Ether", "give | Target=New Korr | Amount=1 Ether")
    assert rivals.balance(of="New Korr") == 102


def test_a_retired_power_plays_no_more_and_receives_nothing(rivals):
    rivals.event("retire", power="Korr")
    assert fates(rivals.month("give | Target=Korr | Amount=1 Ether")) == ["unknown-power"]
    assert [report.name for report in rivals.last.reports.values()] == ["Vael"]


def test_a_power_that_has_fought_this_month_retires_only_after_orders(play):
    play.send(f"{SPARK} | Phase=1")
    play.settle("1")
    with pytest.raises(Refused, match="retire it after orders"):
        play.event("retire")


def test_an_event_after_orders_lets_the_months_orders_run_first(play):
    play.event("kill", "Ysolde", when="after orders")
    assert fates(play.month(SPARK, HER_WORKS[3])) == ["done", "started"]
    assert (play.castings(), fates(play.month(SPARK))) == ([], ["mage-unavailable"])


def test_an_event_shows_with_its_reason_to_the_power_that_it_touches_and_no_other(rivals):
    rivals.event("kill", "Pip")
    rivals.month()
    assert rivals.was_told("Pip", "killed", REASON)
    assert "Pip" not in rivals.told("Korr")


@pytest.mark.parametrize(
    ("event", "cell", "advice"),
    [
        (("kil", "Pip"), "B2", suggesting("kill")),
        (("kill", "Isolde"), "C2", suggesting("Ysolde")),
        (("kill", "Choir"), "C2", "name one member, as in Choir 1"),
        (("kill",), "C2", "needs its Subject"),
        (("kill", "Pip", "twice"), "D2", "takes no Detail"),
        (("free", "Pip"), "C2", "Pip is active"),
        (("promote", "Pip", "Archmaeg"), "D2", suggesting("Archmage")),
        (("move", "Piks", "Ford"), "C2", suggesting("Pikes")),
        (("lose", "Pikes", "2"), "D2", "could be a count or a number"),
        (("lose", "Pikes", "#4"), "D2", "it has #1-3"),
        (("gain", "Imps", "1"), "C2", "summon"),
        (("destroy", "Rnig"), "C2", suggesting("Ring")),
        (("end", "Egde"), "C2", suggesting("Edge")),
        (("end", "Edge", "#3"), "D2", "none of those batches"),
        (("add", "", "5 Ehter"), "D2", suggesting("Ether")),
        (("rename", "", "Korr"), "D2", "the name of another power"),
    ],
)
def test_a_faulty_event_names_its_cell_and_what_was_meant(rivals, event, cell, advice):
    rivals.month(*HER_WORKS)
    with pytest.raises(Refused) as refusal:
        rivals.event(*event)
    [problem] = refusal.value.problems
    assert (problem.cell, advice in problem.message) == (cell, True), problem.message


def test_every_event_needs_a_reason(play):
    with pytest.raises(Refused, match="needs its Reason"):
        play.event("kill", "Pip", reason="")


def enchanted_by_the_dice():
    play = Play(Mages="| Name | Rank | Magic | Module |\n| Orla | Oracle | D5 | wild |")
    play.month(EDGE)
    play.event("overrule", "Edge", "success")
    return play


def test_an_outcome_is_overruled_to_a_failure_and_back():
    play = enchanted_by_the_dice()
    play.event("overrule", "Edge", "disrupted")
    assert play.castings() == []
    play.event("overrule", "Edge", "success")
    assert play.castings() == ["Edge active"]
    play.month()
    assert play.was_told("disrupted", "success", "takes effect")


def test_overruling_back_does_not_revive_what_had_ended_for_another_reason():
    play = enchanted_by_the_dice()
    play.event("end", "Edge")
    play.event("overrule", "Edge", "disrupted")
    play.event("overrule", "Edge", "success")
    assert play.castings() == []


@pytest.mark.parametrize(("cast_in", "castings"), [("Y1 M11", ["Edge active"]), ("Y1 M12", [])])
def test_an_overruled_failure_takes_effect_up_to_its_last_month(cast_in, castings):
    """By the house rule it ends with M12, and it is overruled in the month after it was cast."""
    mages = "| Name | Rank | Magic | Module |\n| Orla | Oracle | D5 | wild |"
    play = Play(cast_in, Mages=mages, enchantments_cross_new_year=False)
    play.event("overrule", "Edge", "disrupted", when="after orders")
    play.month(EDGE)
    play.event("overrule", "Edge", "success")
    assert play.castings() == castings
