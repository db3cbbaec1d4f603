from fractions import Fraction

import pytest

from loe.rules.house import HouseRules
from loe.rules.ranks import check_area, parse_rank, reach, required_rank
from loe.rules.spells import check_bargain

TABLE = [
    (["Postulant"], 0, "Melee", "Melee"),
    (["Disciple"], 1, "Very Close", "Close"),
    (["Adept", "Specialist"], 2, "Close", "Medium"),
    (["Master", "Trained Specialist"], 3, "Medium", "Far"),
    (["Archmage", "Expert Specialist", "Experienced Specialist"], 4, "Far", "Very Far"),
    (["Oracle"], 5, "Very Far", "Intersystem"),
]


@pytest.mark.parametrize(("names", "highest_class", "offensive", "detection"), TABLE)
def test_a_rank_and_its_equals_have_a_highest_class_and_two_ranges(names, highest_class, offensive, detection):
    [rank] = set(map(parse_rank, names))
    assert [aoe for aoe in range(6) if not check_area(aoe, rank)] == list(range(highest_class + 1))
    assert (str(reach(rank, detection=False)), str(reach(rank, detection=True))) == (offensive, detection)


@pytest.mark.parametrize(
    ("base_cost", "magic_level", "rank"),
    [
        ("1", "3.5", "Postulant"),
        ("1", "4", "Master"),
        ("1", "5", "Master"),
        ("1.5", "1", "Archmage"),
        ("5", "5", "Archmage"),
        ("5.5", "1", "Oracle"),
    ],
)
def test_ml_4_needs_a_master_a_base_cost_over_1_an_archmage_and_over_5_an_oracle(base_cost, magic_level, rank):
    assert str(required_rank(Fraction(base_cost), Fraction(magic_level), HouseRules())) == rank


@pytest.mark.parametrize(("level", "rank"), [(1, "Postulant"), (2, "Adept"), (4, "Adept"), (5, "Oracle")])
def test_each_line_of_a_house_table_of_ranks_holds_from_its_level_up(level, rank):
    rules = HouseRules(rank_for_magic_level={2: "Specialist", 5: "Oracle"})
    assert str(required_rank(Fraction(1), Fraction(level), rules)) == rank


@pytest.mark.parametrize(
    ("skill", "may"), [({"Movement": 5}, True), ({"Mental": 5}, True), ({"Movement": 4.5, "Creation": 5}, False)]
)
def test_a_bargain_needs_movement_5_or_mental_5(skill, may):
    assert (not check_bargain("Orla", skill)) is may
