from fractions import Fraction

import pytest

from tests.support.harness import BUDGET, Play, costs, fates, warned

DESIGNS = """
    | Name    | Kind          | Base cost | Advancement | Capabilities | Schools     | Living | Draft | WU |
    | Golems  | artificed     | 1         | 3           |              |             |        |       |    |
    | Colossi | artificed     | 2         | 4           | 1            | Destruction |        | 1.5   | 2  |
    | Wisps   | artificed     | 0.5       | 3.5         |              |             |        |       |    |
    | Beasts  | artificed     | 1         | 3           |              |             | yes    |       |    |
    | Gunners | artificed     | 1         | 3           | 1            | Physics     |        |       |    |
    | Flyers  | artificed     | 1         | 3           | 1            | Movement    |        |       |    |
    | Pikes   | technological | 1         | 2           |              |             |        |       |    |
"""
GOLEMS, COLOSSI = "artifice | Unit=Golems", "artifice | Unit=Colossi"  # 3 PP in 5 months; 12 PP in 15


def allot(research):
    return f"allot | Amount={research} Research"


def forge(start="Y1 M1", **more):
    return Play(start, Units=DESIGNS, **more)


def owed(play):
    return [build.owed for build in play.power().builds]


def month_of_arrival(play, unit):
    while not play.batches(unit):
        play.month()
        assert play.world.turn < 40
    return list(play.months)[-1]


def test_a_build_is_started_and_joins_the_army_five_months_a_point_later():
    play = forge()
    results = play.month(allot(20), f"{GOLEMS} | Quantity=2.5")
    assert (fates(results), costs(results)) == (["done", "started"], [{"Research": 20}, {"PP": 7.5}])
    assert (month_of_arrival(play, "Golems"), play.batches("Golems")) == ("Y1 M6", {1: 1, 2: 1, 3: Fraction(1, 2)})


def test_a_geode_for_each_point_of_base_cost_makes_it_three_months_a_point():
    play = forge()
    results = play.month(allot(30), f"{COLOSSI} | Quantity=2 | Options=geodes")
    assert (results[1].cost, month_of_arrival(play, "Colossi")) == ({"PP": 24, "Geodes": 4}, "Y1 M10")


def test_geodes_are_paid_in_full_at_once_or_the_order_is_refused():
    results = forge().month(allot(1), *(f"{GOLEMS} | Quantity={n} | Options=geodes" for n in (21, 20)))
    assert (fates(results)[1], results[2].cost) == ("cannot-afford", {"Geodes": 20, "PP": 1})


def test_time_is_rounded_up_to_whole_months():
    play = forge()
    play.month(allot(5), "artifice | Unit=Wisps")
    assert month_of_arrival(play, "Wisps") == "Y1 M4"


def test_no_named_mage_is_tied_up():
    assert fates(forge().month(allot(5), GOLEMS, "cast | Mage=Orla | Magic=D4 | Quantity=3"))[2] == "done"


@pytest.mark.parametrize(
    ("magic", "unit", "fate"),
    [
        ("Tr3", "Golems", "started"),
        ("Tr2.5, D5", "Golems", "lacks-magic"),
        ("Cr3", "Golems", "lacks-magic"),
        ("Cr3", "Beasts", "started"),
        ("Tr5", "Beasts", "lacks-magic"),
        ("Tr3, Move 3", "Flyers", "started"),
        ("Tr3, Move 2", "Flyers", "lacks-magic"),
        ("Tr3", "Flyers", "lacks-magic"),
        ("Tr3.5", "Wisps", "started"),
        ("Tr3", "Wisps", "ml-too-high"),
        ("Tr3, D4", "Colossi", "started"),
        ("Tr5", "Gunners", "not-applicable"),
        ("Tr5", "Pikes", "not-applicable"),
    ],
)
def test_the_levels_on_the_power_sheet_decide_what_can_be_artificed(magic, unit, fate):
    assert fates(forge(power={"Magic": magic}).month(allot(5), f"artifice | Unit={unit}"))[1] == fate


def test_with_no_levels_on_the_power_sheet_they_are_the_best_of_its_living_mages():
    play = forge(Mages="| Name | Rank | Magic |\n| Smith | Adept | Tr3, Move 1 |\n| Kite | Adept | Move 3 |")
    assert fates(play.month(allot(5), "artifice | Unit=Flyers"))[1] == "started"
    play.event("kill", "Kite")
    assert fates(play.month("artifice | Unit=Flyers")) == ["lacks-magic"]


def test_research_is_allotted_in_m1_only():
    assert fates(forge("Y1 M2").month(allot(5))) == ["not-month-one"]


def test_only_research_is_allotted():
    assert fates(forge().month("allot | Amount=5 PP")) == ["not-applicable"]


def test_the_total_allotted_is_each_months_allowance_and_what_is_unused_is_lost():
    play = forge()
    play.month(allot(2), allot(3))
    assert costs(play.month(COLOSSI)) == [{"PP": 5}]


def test_a_power_adopted_in_mid_year_brings_its_allowance():
    assert costs(forge("Y1 M7", power={"Artificing allowance": 4}).month(COLOSSI)) == [{"PP": 4}]


def test_an_order_pays_as_much_as_the_allowance_and_the_balance_permit():
    results = forge().month(allot(10), GOLEMS, "spend | Amount=95 PP", COLOSSI, GOLEMS)
    assert (costs(results)[1], costs(results)[3], fates(results)[4]) == ({"PP": 3}, {"PP": 2}, "cannot-afford")


def test_with_no_allowance_left_the_code_is_no_allowance_whatever_the_balance():
    results = forge().month(GOLEMS, allot(3), GOLEMS, GOLEMS, "spend | Amount=97 PP", GOLEMS)
    assert fates(results) == ["no-allowance", "done", "started", "no-allowance", "done", "no-allowance"]


def test_unpaid_builds_are_paid_oldest_first_at_the_opening_ahead_of_new_orders():
    play = forge()
    play.month(allot(5), COLOSSI, allot(1), "spend | Amount=1 PP")
    assert (fates(play.month(GOLEMS)), owed(play)) == (["no-allowance"], [0])  # 5 + 1, then 6


def test_an_older_build_takes_what_pp_there_are_before_a_younger():
    play = forge()
    play.month(allot(20), "spend | Amount=99 PP", COLOSSI)
    play.event("add", detail="13 PP")
    play.month(COLOSSI)
    play.event("add", detail="4 PP")
    play.month()
    assert owed(play) == [0, 12 - 2 - 4]


def test_instalments_straight_after_an_allot_belong_to_their_build():
    play = forge()
    results = play.month(allot(5), COLOSSI, allot(4))
    assert (costs(results), owed(play)) == ([{"Research": 5}, {"PP": 5}, {"Research": 4}], [3])
    assert play.lines[-1].entry.order == results[1].id


def test_a_build_that_is_not_paid_in_time_joins_at_the_first_opening_at_which_it_is():
    play = forge()
    play.month(allot(1), f"{GOLEMS} | Quantity=3")  # 9 PP at 1 a month
    assert month_of_arrival(play, "Golems") == "Y1 M9"


def test_the_allowance_returns_to_0_with_the_new_year_and_a_build_waits_for_the_next():
    play = forge("Y1 M12", power={"Artificing allowance": 5})
    play.month(COLOSSI)
    play.month("spend | Amount=1 Ether")
    assert (owed(play), play.power().allowance) == ([7], 0)


def test_a_house_rule_keeps_artificing_from_drawing_pp():
    play = forge(Budget="| Resource | Balance |\n| Research | 5 |", artificing_draws_pp=False)
    results = play.month(allot(5), COLOSSI)
    play.month()
    assert (results[1].status, results[1].cost, owed(play), play.balance("PP")) == ("started", {}, [2], 0)


@pytest.mark.parametrize(
    ("budget", "cost"),
    [(BUDGET, {"PP": 5}), (BUDGET + "| Draft | 3 |", {"PP": 5, "Draft": 3}), (BUDGET + "| Draft | 2 |", {})],
)
def test_draft_is_taken_at_once_if_the_budget_has_a_row_for_it(budget, cost):
    assert forge(Budget=budget).month(allot(5), f"{COLOSSI} | Quantity=2")[1].cost == cost


def test_a_design_whose_capabilities_add_unknown_upkeep_is_warned_of():
    results = forge().month(allot(50), "artifice | Unit=Flyers", COLOSSI, GOLEMS)
    assert [warned(result) for result in results[1:]] == [["upkeep-unknown"], [], []]


ARTISAN = "| Name | Rank | Magic |\n| Orla | Oracle | D5 |"
BUILDING = ("allot | Amount=20 Research", "artifice | Unit=Golems")


@pytest.mark.parametrize("loss", ["kill", "capture"])
def test_artificing_needs_an_artisan_whatever_the_power_sheet_says(loss):
    play = Play(power={"Magic": "Cr5, Tr5, Move 5, Me5, D5"}, Mages=ARTISAN)
    play.event(loss, "Orla")
    assert fates(play.month(*BUILDING)) == ["done", "mage-unavailable"]


def test_a_power_that_lists_no_mages_builds_by_its_power_sheet():
    play = Play(power={"Magic": "Cr5, Tr5, Move 5, Me5, D5"}, Mages="| Name | Rank | Magic |")
    assert fates(play.month(*BUILDING)) == ["done", "started"]


def test_with_research_but_no_pp_the_refusal_names_the_house_rule():
    play = Play(Budget="| Resource | Balance |\n| Research | 20 |\n| Ether | 20 |\n| Geodes | 20 |")
    [problem] = play.month(*BUILDING)[1].problems
    assert "artificing_draws_pp" in problem.message
