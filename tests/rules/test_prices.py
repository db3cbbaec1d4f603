"""What each kind of magic costs, how long it takes, and how the sum is shown."""

from decimal import Decimal
from fractions import Fraction

import pytest

from loe.rules.enchantments import quote_enchantment
from loe.rules.house import HouseRules
from loe.rules.spells import (
    at_speed,
    is_major,
    quote_charge,
    quote_spell,
    quote_summoning,
    spell_weeks,
    summoning_weeks,
)
from loe.rules.units import Design, Kind

RULES = HouseRules()


def design(kind=Kind.ARTIFICED, base=1, advancement=3, **more):
    return Design(kind, Fraction(base), Fraction(advancement), **more)


def enchantment(base, advancement, magic_level, rules=RULES, **more):
    return quote_enchantment(Fraction(base), Fraction(advancement), Fraction(magic_level), rules, level=3, **more)


@pytest.mark.parametrize(("level", "ether"), [(1, 0), (3, 0), (4, 1), (5, 2)])
def test_high_magic_is_one_ether_for_each_level_above_3(level, ether):
    assert quote_spell({"Mental": level}).cost.get("Ether", 0) == ether


def test_the_casting_level_is_the_sum_of_the_categories():
    assert quote_spell({"Destruction": 4, "Transmogrification": 3}).cost == {"Ether": 7 - 3}


@pytest.mark.parametrize(("first", "ether"), [("Mental", 11), ("Destruction", 10)])
def test_level_9_at_class_v_is_11_ether_by_the_formula_and_not_the_printed_14(first, ether):
    assert quote_spell({first: 5, "Movement": 4}, 5).cost == {"Ether": ether}


def test_any_destruction_at_all_brings_the_free_class():
    assert quote_spell({"Mental": 2, "Destruction": 1}, 5).cost == {"Ether": 4}


def test_free_classes_that_are_not_used_are_wasted():
    assert quote_spell({"Destruction": 5}, 1, free_aoe=3).cost == {"Ether": 2}


def test_the_games_doomsday_spell_costs_5_geodes_and_25_ether_whatever_is_free():
    quote = quote_spell({"Destruction": 5}, 5, free_aoe=2, doomsday=True)
    assert quote.cost == {"Geodes": 5, "Ether": 25}
    assert quote.working == ("doomsday level 5: 5 Geodes; 5 × class V = 25 Ether",)


@pytest.mark.parametrize("doomsday", [False, True])
@pytest.mark.parametrize("free", [0, 1, 3])
def test_area_costs_the_same_whether_it_is_paid_at_preparation_or_charged_later(free, doomsday):
    def prepared(aoe):
        return quote_spell({"Mental": 4}, aoe, free_aoe=free, doomsday=doomsday).cost.get("Ether", 0)

    for before in range(5):
        charge = quote_charge(4, before, 5, free, doomsday=doomsday)
        assert prepared(before) + charge.cost["Ether"] == prepared(5)


@pytest.mark.parametrize(
    ("level", "aoe", "free", "doomsday", "major"),
    [
        (3, 0, 0, False, False),
        (4, 0, 0, False, True),
        (1, 1, 0, False, True),
        (3, 1, 1, False, False),
        (1, 0, 0, True, True),
    ],
)
def test_a_spell_is_major_at_level_4_with_a_paid_class_or_as_doomsday(level, aoe, free, doomsday, major):
    assert is_major(level, aoe, free, RULES, doomsday=doomsday) is major


@pytest.mark.parametrize(("level", "weeks"), [(1, 0), (3, 0), (4, 1), (5, 4), (6, 8), (12, 32)])
def test_preparation_is_a_week_at_level_4_and_a_month_for_each_level_above(level, weeks):
    assert spell_weeks(level) == weeks


def test_area_adds_no_time():
    assert quote_spell({"Mental": 4}, 5).weeks == 1


def test_a_summoning_takes_its_level_in_months_or_a_week_by_bargain():
    assert (summoning_weeks(1), summoning_weeks(5), summoning_weeks(5, bargain=True)) == (4, 20, 1)


@pytest.mark.parametrize(("weeks", "speed", "taken"), [(0, 2, 0), (1, 2, 1), (8, 2, 4), (4, 3, 2), (4, "1/2", 8)])
def test_speed_divides_the_weeks_rounded_up(weeks, speed, taken):
    assert at_speed(weeks, Fraction(speed)) == taken


@pytest.mark.parametrize(
    ("formula", "working"),
    [
        ("whole-per-capability", "2 capabilities × (base 3 × ML 4 + (ML 4 − TL 2)) = 28 Ether"),
        ("gap-per-capability", "base 3 × ML 4 + 2 capabilities × (ML 4 − TL 2) = 16 Ether"),
    ],
)
def test_an_enchantments_working_follows_the_house_formula(formula, working):
    assert enchantment(3, 2, 4, HouseRules(enchantment_formula=formula), capabilities=2).working == (working,)


def test_an_extension_doubles_the_whole_of_an_enchantment():
    assert enchantment(1, 2, 4, batches=3, year=True).working == (
        "base 1 × ML 4 + (ML 4 − TL 2), × 2 to the year's end, × 3 batches = 36 Ether",
    )


def test_a_price_is_rounded_up_to_four_places_once_at_the_end():
    assert enchantment("1/3", 1, 1).cost == {"Ether": Decimal("0.3334")}
    assert enchantment("1/3", 1, 1, batches=3).cost == {"Ether": 1}


def test_a_summoning_shows_the_spell_and_the_being_apart():
    quote = quote_summoning(5, design(Kind.SUMMONED, 2, 4, capabilities=1), RULES, share=Fraction(1, 2), year=True)
    assert quote.working == (
        "spell: level 5 + 2 High Magic, × 2 to the year's end = 14 Ether",
        "being: (base 2 + 1 added) × advancement 4 × 0.5 batch, × 2 to the year's end = 12 PP",
    )


def test_artificing_shows_its_pp_geodes_and_months():
    assert design(base=2, capabilities=1).quote_artifice(Fraction(4), geodes=True).working == (
        "(base 2 + 1 added) × ML 3 × 4 batches = 36 PP",
        "base 2 × 4 batches = 8 Geodes",
        "(base 2 + 1 added) × 3 = 9 months",
    )


def test_batches_are_artificed_side_by_side():
    assert design().quote_artifice(Fraction(10)).weeks == 5 * 4


def test_a_starting_army_is_priced_at_the_powers_highest_level_with_no_wait():
    quote = design(base=2, capabilities=1).quote_starting_army(Fraction(2), Fraction(5))
    assert (quote.cost, quote.weeks) == ({"PP": 3 * 5 * 2}, 0)


@pytest.mark.parametrize(
    ("features", "upkeep"),
    [
        ({"type": "infantry"}, {"Wealth": 1}),
        ({"type": "vehicle"}, {"Wealth": 1, "Ether": 1}),
        ({"type": "infantry", "ranged": "IUU"}, {"Wealth": 1, "Industry": 1}),
        ({"type": "vehicle", "ranged": "EU"}, {"Wealth": 1, "Ether": 2}),
        ({}, {}),
        ({"type": "vehicle", "kind": Kind.TECHNOLOGICAL}, {}),
    ],
)
def test_default_upkeep_is_for_artificed_designs_with_a_type(features, upkeep):
    assert design(**features).upkeep_per_batch == upkeep


def test_any_figure_on_the_sheet_replaces_all_three_defaults():
    assert design(type="vehicle", iuu=Fraction(3)).upkeep_per_batch == {"Industry": 3}
    assert design(type="vehicle", wu=Fraction(0)).upkeep_per_batch == {}


def test_summoned_beings_pay_no_upkeep_whatever_the_sheet_says():
    assert design(Kind.SUMMONED, eu=Fraction(2)).upkeep_per_batch == {}


def test_only_a_first_ranged_weapon_has_a_printed_upkeep():
    designs = [design(capabilities=1, ranged="EU"), design(capabilities=2, ranged="EU"), design(capabilities=1)]
    assert [each.upkeep_is_incomplete for each in designs] == [False, True, True]
