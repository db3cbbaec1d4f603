from fractions import Fraction

import pytest

from tests.support.harness import Play, costs, fates, warned

EDGE = "enchant | Mage=Orla | Magic=D3 | Unit=Pikes | Name=Edge"  # 1 × 3 + (3 − 2) = 4 Ether a batch
USE = "use | Mage=Orla | Name=Edge"
PLACED = {
    "Mages": "| Name | Rank | Magic | Place |\n| Orla | Oracle | D5 | Ford |",
    "Units": """
        | Name   | Kind          | Base cost | Advancement | Batches | Place |
        | Pikes  | technological | 1         | 2           | 1.5     | Keep  |
        | Guards | technological | 1         | 2           | 1       | ford  |
        | Scouts | technological | 1         | 2           | 1       |       |
    """,
}


def last_month_active(play):
    while play.castings():
        play.month()
    return list(play.months)[-1]


def test_the_games_musketeers_cost_6_ether_with_no_high_magic(play):
    [result] = play.month("enchant | Mage=Maren | Magic=D4 | Unit=Pikes")
    assert (result.cost, result.working[0]) == ({"Ether": 6}, "base 1 × ML 4 + (ML 4 − TL 2) = 6 Ether")


@pytest.mark.parametrize(("formula", "ether"), [("whole-per-capability", 2 * (3 + 1)), ("gap-per-capability", 3 + 2)])
def test_a_house_rule_says_what_each_capability_multiplies(formula, ether):
    assert costs(Play(enchantment_formula=formula).month(f"{EDGE} | Capabilities=2")) == [{"Ether": ether}]


def test_ml_is_the_highest_category_and_the_time_is_that_of_the_sum(play):
    [result] = play.month("enchant | Mage=Orla | Magic=D3 + Move 2 | Unit=Pikes")
    assert (result.cost, result.status, result.working[-1]) == ({"Ether": 4}, "started", "preparation: 1 month")


def test_ml_may_be_lowered_but_not_raised_nor_put_below_the_units_advancement(play):
    results = play.month(f"{EDGE} | ML=2", f"{EDGE} | ML=4", f"{EDGE} | ML=1")
    assert (results[0].cost, fates(results)[1:]) == ({"Ether": 2}, ["ml-too-high", "ml-below-advancement"])


@pytest.mark.parametrize(
    ("unit", "fate"),
    [("Golems", "done"), ("Skiffs", "done"), ("Pikes", "done"), ("Tanks", "unit-not-enchantable"), ("Imps", "ruling")],
)
def test_the_kind_of_unit_decides_whether_it_can_be_enchanted(play, unit, fate):
    assert fates(play.month(f"enchant | Mage=Orla | Magic=D4 | Unit={unit}")) == [fate]


@pytest.mark.parametrize(("answer", "price", "ether"), [("approve", "", 4), ("price", "9 Ether", 9)])
def test_summoned_beings_are_enchanted_at_the_formulas_price_or_the_moderators(play, answer, price, ether):
    assert costs(play.ruled(answer, "enchant | Mage=Orla | Magic=D3 | Unit=Imps", price=price)) == [{"Ether": ether}]


@pytest.mark.parametrize("order", ["Mage=Adair | Unit=Pikes", "Mage=Maren | Unit=Skiffs"])
def test_ml_4_needs_a_master_and_a_base_cost_over_1_an_archmage(play, order):
    assert fates(play.month(f"enchant | Magic=D4 | {order}")) == ["rank-too-low"]


def test_the_rank_follows_the_ml_and_not_the_casting_level(play):
    assert fates(play.month("enchant | Mage=Adair | Magic=D2 + Move 2 | Unit=Pikes")) == ["done"]


def test_a_house_rule_adds_ranks_for_magic_levels():
    play = Play(rank_for_magic_level={3: "Master"})
    assert fates(play.month("enchant | Mage=Adair | Magic=D3 | Unit=Pikes")) == ["rank-too-low"]


@pytest.mark.parametrize(
    ("unit", "asked"),
    [("Pikes", ["distance"]), ("Pikes | Range=Close", ["distance"]), ("Guards", []), ("Scouts", [])],
)
def test_enchanting_where_the_mage_is_not_is_a_question(unit, asked):
    questions = Play(**PLACED).questions(f"enchant | Mage=Orla | Magic=D3 | Unit={unit}")
    assert [question.topic for question in questions] == asked


def test_one_casting_covers_one_batch(play):
    [result] = play.month(f"{EDGE} | Quantity=3")
    assert (result.cost, play.enchanted()) == ({"Ether": 12}, [1, 2, 3])


def test_a_part_batch_counts_as_a_whole():
    play = Play(**PLACED)
    assert play.batches("Pikes") == {1: 1, 2: Fraction(1, 2)}
    assert (costs(play.approved(f"{EDGE} | Quantity=1.5")), play.enchanted()) == ([{"Ether": 8}], [1, 2])


def test_a_power_with_too_few_batches_is_refused(play):
    assert fates(play.month(f"{EDGE} | Quantity=4")) == ["enchantment-limit"]


def test_the_batches_that_carry_the_fewest_are_chosen_lowest_number_first(play):
    play.month(f"{EDGE} | Target=2", EDGE, f"{EDGE} | Quantity=2")
    assert play.enchanted() == [2, 1, 3, 1]


def test_target_gives_batch_numbers_in_the_order_that_they_are_enchanted(play):
    results = play.month(f"{EDGE} | Target=#3, #1", f"{EDGE} | Target=#1-2 | Quantity=3", f"{EDGE} | Target=#4")
    assert (play.enchanted(), fates(results)[1:]) == ([3, 1], ["unreadable", "enchantment-limit"])


@pytest.mark.parametrize("first", ["Magic=D3", "Magic=D3 | Options=dormant", "Magic=D5"])
def test_a_batch_carries_two_capabilities_whether_active_dormant_or_being_prepared(play, first):
    on_one = f"{EDGE} | Target=1"
    results = play.month(f"enchant | Mage=Ysolde | Unit=Pikes | {first}", f"{on_one} | Capabilities=2", on_one, on_one)
    assert fates(results)[1:] == ["enchantment-limit", "done", "enchantment-limit"]


def test_an_enchantment_that_has_ended_makes_room(play):
    full = f"{EDGE} | Target=1 | Capabilities=2"
    play.month(full)
    play.until("M3")
    assert fates([*play.month(full), *play.month(full)]) == ["enchantment-limit", "done"]


def test_it_is_active_for_three_months_of_which_the_release_is_the_first(play):
    play.month("enchant | Mage=Orla | Magic=D5 | Unit=Pikes")  # released in M2
    assert last_month_active(play) == "Y1 M4"


@pytest.mark.parametrize(("crosses", "last"), [(True, "Y2 M1"), (False, "Y1 M12")])
def test_a_house_rule_says_whether_three_months_run_over_the_new_year(crosses, last):
    play = Play("Y1 M11", enchantments_cross_new_year=crosses)
    play.month(EDGE)
    assert last_month_active(play) == last


def test_extending_doubles_the_price_and_lasts_to_the_years_end(play):
    assert costs(play.month(f"{EDGE} | Options=year")) == [{"Ether": 8}]
    assert last_month_active(play) == "Y1 M12"


def test_an_extension_counts_from_the_release_and_not_the_order():
    play = Play("Y1 M12")
    [result] = play.month("enchant | Mage=Orla | Magic=D5 | Unit=Pikes | Options=year")
    assert (warned(result), last_month_active(play)) == ([], "Y2 M12")


@pytest.mark.parametrize(
    ("start", "magic", "warnings"),
    [("Y1 M9", "D3", []), ("Y1 M10", "D3", ["extension-wasted"]), ("Y1 M9", "D5", ["extension-wasted"])],
)
def test_extending_what_is_released_in_m10_or_later_is_warned_of(start, magic, warnings):
    [result] = Play(start).month(f"enchant | Mage=Orla | Magic={magic} | Unit=Pikes | Options=year")
    assert warned(result) == warnings


@pytest.mark.parametrize(("crosses", "effect"), [(True, "ends it 1 month sooner"), (False, "adds no time")])
def test_the_warning_in_m11_says_what_extending_does(crosses, effect):
    play = Play("Y1 M11", enchantments_cross_new_year=crosses)
    [result] = play.month("enchant | Mage=Orla | Magic=D3 | Unit=Pikes | Options=year")
    assert result.warnings[0].code == "extension-wasted"
    assert effect in result.warnings[0].cause


def test_a_dormant_enchantment_starts_its_time_when_it_is_activated(play):
    play.month(f"{EDGE} | Options=dormant")
    play.until("M6")
    assert play.castings() == ["Edge dormant"]
    assert (costs(play.month("activate | Name=Edge")), play.released()) == ([{}], ["Edge"])
    assert last_month_active(play) == "Y1 M8"


def test_activation_takes_its_quantity_oldest_first_or_is_refused(play):
    activate = "activate | Name=Edge | Quantity="
    results = play.month(f"{EDGE} | Options=dormant | Quantity=3", f"{activate}4", f"{activate}2")
    assert fates(results)[1] == "unknown-casting"
    assert play.castings() == ["Edge active", "Edge active", "Edge dormant"]


def test_only_what_is_already_dormant_lapses_at_the_years_end():
    play = Play("Y1 M12")
    play.month(f"{EDGE} | Options=dormant", "enchant | Mage=Orla | Magic=D5 | Unit=Pikes | Name=Late | Options=dormant")
    play.month()
    assert play.castings() == ["Late dormant"]


@pytest.mark.parametrize(("lapse", "left"), [(False, ["Edge stored", "Bolt stored"]), (True, ["Bolt stored"])])
def test_a_house_rule_says_whether_stored_enchantments_lapse(lapse, left):
    play = Play("Y1 M12", stored_enchantments_lapse=lapse)
    play.month(f"{EDGE} | Options=store", "prepare | Mage=Orla | Magic=D1 | Name=Bolt")
    assert play.castings() == left


def test_a_stored_enchantment_fits_only_the_unit_that_it_was_priced_for(play):
    results = play.month(f"{EDGE} | Options=store", f"{USE} | Unit=Golems", f"{USE} | Target=2")
    assert (fates(results)[1:], play.enchanted()) == (["not-applicable", "done"], [2])


def test_the_limit_of_two_is_checked_for_a_stored_enchantment_only_when_it_is_used(play):
    results = play.month(f"{EDGE} | Quantity=3 | Capabilities=2", f"{EDGE} | Options=store | Quantity=5", USE)
    assert fates(results) == ["done", "done", "enchantment-limit"]


def test_a_stored_enchantment_can_be_laid_dormant(play):
    play.month(f"{EDGE} | Options=store", f"{USE} | Options=dormant")
    assert (play.castings(), play.enchanted(), play.released()) == (["Edge dormant"], [1], [])


def test_an_enchantment_is_stored_or_dormant_and_not_both(play):
    assert fates(play.month(f"{EDGE} | Options=store, dormant")) == ["not-applicable"]


@pytest.mark.parametrize(
    ("unit", "fate"),
    [("Pikes", "done"), ("Golems", "done"), ("Skiffs", "not-applicable"), ("Tanks", "unit-not-enchantable")],
)
def test_given_to_another_power_it_fits_any_unit_that_is_no_dearer(rivals, unit, fate):
    """At ML 4, Pikes cost 6, Golems 5 and Skiffs 8."""
    rivals.month(
        "enchant | Mage=Orla | Magic=D4 | Unit=Pikes | Name=Edge | Options=store", "give | Name=Edge | Target=Korr"
    )
    rivals.send(f"{USE} | Unit={unit}", by="Korr")
    rivals.month()
    assert fates(rivals.report("Korr").results) == [fate]


def test_an_enchantment_on_a_place_waits_for_the_moderator_to_set_its_price(play):
    [question] = play.questions("enchant | Mage=Orla | Magic=Me3 | Place=Ford | Name=Ward")
    play.rule(question, "price", "7 Ether, 1 Geode")
    assert (costs(play.month()), play.castings()) == ([{"Ether": 7, "Geodes": 1}], ["Ward active"])


def test_an_ml_typed_too_low_is_faulted_at_its_own_cell(play):
    [result] = play.month(f"{EDGE} | ML=1")
    assert [problem.column for problem in result.problems] == ["ML"]


def test_batch_numbers_on_a_stored_enchantment_are_pointed_out_as_ignored(play):
    assert warned(play.month(f"{EDGE} | Options=store | Target=2")[0]) == ["ignored"]


@pytest.mark.parametrize(("start", "warnings"), [("Y1 M11", []), ("Y1 M12", ["lapses-at-once"])])
def test_laying_one_dormant_in_the_month_that_it_lapses_is_warned_of(start, warnings):
    assert warned(Play(start).month(f"{EDGE} | Options=dormant")[0]) == warnings
