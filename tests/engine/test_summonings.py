from decimal import Decimal

import pytest

from tests.support.harness import UNITS, Play, costs, fates, warned

IMPS = "summon | Mage=Orla | Magic=D2 | Unit=Imps | Name=Host"  # 2 Ether, and (1 + 1) × 2 PP
BARGAIN = "summon | Mage=Orla | Magic=D5 | Unit=Imps | Name=Host | Options=bargain"


def test_the_spell_costs_its_level_and_high_magic_and_the_being_costs_pp(play):
    assert costs(play.month("summon | Mage=Orla | Magic=D5 | Unit=Wyrm")) == [{"Ether": 5 + 2, "PP": 6 * 4}]


def test_a_house_rule_pays_for_the_being_in_ether():
    assert costs(Play(summoned_being_currency="Ether").month(IMPS)) == [{"Ether": 2 + 4}]


def test_a_part_batch_is_one_casting_and_lowers_only_the_price_of_the_being(play):
    [result] = play.month(f"{IMPS} | Quantity=1/3")
    assert (result.cost, play.castings()) == ({"Ether": 2, "PP": Decimal("1.3334")}, ["Host preparing"])


@pytest.mark.parametrize(
    ("cells", "code"),
    [
        ("Mage=Orla | Magic=D1 | Unit=Imps", "being-too-advanced"),
        ("Mage=Orla | Magic=D2 | Unit=Imps | Quantity=1.5", "over-one-batch"),
        ("Mage=Orla | Magic=D3 | Unit=Golems", "not-applicable"),
        ("Mage=Ysolde | Magic=D4 | Unit=Wyrm", "rank-too-low"),
        ("Mage=Pip | Magic=D2 | Unit=Imps", "lacks-magic"),
    ],
)
def test_a_summoning_is_limited_by_level_size_kind_rank_and_magic(play, cells, code):
    assert fates(play.month(f"summon | {cells}")) == [code]


def test_the_beings_advancement_stands_in_for_ml_in_the_rank_requirement():
    play = Play(Units=UNITS + "| Shade | summoned | 1 | 4 | | |")
    results = play.month(*(f"summon | Mage=Adair | Magic=D4 | Unit={unit}" for unit in ("Shade", "Imps")))
    assert fates(results) == ["rank-too-low", "started"]


def test_it_takes_its_level_in_months_and_the_beings_stay_for_the_month_of_release_only(play):
    play.month(IMPS)
    play.month()
    assert play.castings() == ["Host preparing"]
    play.month()
    assert (play.released(), play.castings()) == (["Host"], [])


def test_extending_doubles_both_prices_and_keeps_the_beings_to_the_end_of_the_year_of_release():
    play = Play("Y1 M11")
    assert costs(play.month(f"{IMPS} | Options=year")) == [{"Ether": 4, "PP": 8}]
    play.until("Y2 M12")
    assert play.castings() == ["Host active"]
    play.month()
    assert play.castings() == []


@pytest.mark.parametrize(("start", "warnings"), [("Y1 M9", []), ("Y1 M10", ["extension-wasted"])])
def test_extending_beings_who_come_in_m12_is_warned_of(start, warnings):
    assert warned(Play(start).month(f"{IMPS} | Options=year")[0]) == warnings


def test_summoned_beings_are_castings_and_not_batches_and_pay_no_upkeep():
    units = "| Name | Kind | Base cost | Advancement | EU |\n| Imps | summoned | 1 | 2 | 5 |"
    play = Play(Units=units, unit_upkeep="monthly")
    play.month(f"{IMPS} | Options=year")
    play.until("M6")
    assert (play.castings(), play.batches("Imps"), play.balance()) == (["Host active"], {}, 100 - 4)


def test_a_bargain_needs_movement_5_or_mental_5(play):
    assert fates(play.month("summon | Mage=Ysolde | Magic=D5 | Unit=Imps | Options=bargain")) == ["lacks-magic"]


def test_a_bargain_waits_unpaid_for_the_moderator(play):
    assert [question.topic for question in play.questions(BARGAIN)] == ["bargain"]
    assert (fates(play.month()), play.balance(), play.castings()) == (["ruling"], 100, [])


def test_a_bargain_that_succeeds_takes_a_week_at_the_same_price(play):
    [result] = play.ruled("approve", BARGAIN)
    assert (result.cost, result.working[-1], play.released()) == (
        {"Ether": 7, "PP": 4},
        "preparation: 1 week",
        ["Host"],
    )


def test_a_bargain_that_fails_costs_nothing_and_no_time(play):
    results = play.ruled("deny", BARGAIN, "cast | Mage=Orla | Magic=D4 | Quantity=3")
    assert (fates(results), results[0].cost) == (["denied", "done"], {})


def test_a_bargain_can_lose_the_mage_with_what_was_stored_within_her(play):
    results = play.ruled("mage lost", "prepare | Mage=Orla | Magic=D1", BARGAIN, "cast | Mage=Orla | Magic=D1")
    assert (fates(results), play.castings(), play.balance()) == (["done", "denied", "mage-unavailable"], [], 100)


def test_a_circles_bargain_risks_one_member():
    play = Play(Mages="| Name | Rank | Magic | Count |\n| Seers | Master | Me5 | 2 |")
    play.ruled("mage lost", "summon | Mage=Seers | Magic=Me5 | Unit=Imps | Options=bargain")
    assert [mage.status for mage in play.power().mages.values()] == ["dead", "active"]
